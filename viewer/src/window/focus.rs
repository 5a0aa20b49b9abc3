//! Opens the window and leaves the keyboard with the editor. A viewer may be started again in the middle of a word.

use winit::error::{EventLoopError, OsError};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowAttributes};

pub fn event_loop() -> Result<EventLoop<()>, EventLoopError> {
    let mut builder = EventLoop::builder();
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_activate_ignoring_other_apps(&mut builder, false);
    builder.build()
}

/// An inactive program's new window opens behind the active one. A window that changes its level, though, goes in front
/// of all others in the new level.
#[cfg(not(target_os = "linux"))]
pub fn open_inactive(events: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Window, OsError> {
    let level = attributes.window_level;
    let attributes = attributes.with_active(false).with_window_level(winit::window::WindowLevel::AlwaysOnTop);
    events.create_window(attributes).inspect(|window| window.set_window_level(level))
}

/// On Wayland the compositor alone decides.
#[cfg(target_os = "linux")]
pub fn open_inactive(events: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Window, OsError> {
    use winit::platform::x11::{ActiveEventLoopExtX11, WindowAttributesExtX11};
    let window = events.create_window(attributes.with_name("reglow", "reglow").with_visible(!events.is_x11()))?;
    if events.is_x11() {
        // A window that takes the focus is better than none.
        let _ = decline_focus(&window);
        window.set_visible(true);
    }
    Ok(window)
}

/// X11's window managers do not focus a new window whose user time is zero.
#[cfg(target_os = "linux")]
fn decline_focus(window: &Window) -> anyhow::Result<()> {
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, PropMode};
    use x11rb::wrapper::ConnectionExt as _;
    let (connection, _) = x11rb::connect(None)?;
    let time = connection.intern_atom(false, b"_NET_WM_USER_TIME")?.reply()?.atom;
    let id = u64::from(window.id()).try_into()?;
    Ok(connection.change_property32(PropMode::REPLACE, id, time, AtomEnum::CARDINAL, &[0])?.check()?)
}
