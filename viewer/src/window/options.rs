//! How the window is opened.

use reglow_protocol::Bookmark;
use reglow_protocol::net::Address;

pub struct Options {
    pub address: Address,
    pub title: String,
    /// In physical pixels.
    pub size: Option<[u32; 2]>,
    /// The scene's size, as a share of the window's.
    pub scale: f32,
    pub ui: bool,
    pub on_top: bool,
    pub full_screen: bool,
    /// Whether the daemon ends when the window closes, and with it the values that have not been saved.
    pub ends_daemon: bool,
    /// Where the window that this one replaces had got to.
    pub resume: Option<Bookmark>,
}

/// The title of a window that shows this file or folder.
pub fn title(name: &std::ffi::OsStr) -> String {
    format!("{} - Reglow", name.display())
}
