//! The one way in which Reglow writes a user's files.
//!
//! A [`Writer`] replaces a file's content and nothing else about it, and refuses the files that the project reads.
//! [`create_all`] makes files that must not exist yet. Either way, a write that fails leaves the disk as it was.
//!
//! This crate is not for reading projects, and knows nothing of them: its callers say which files are sources.

mod create;
mod picture;
mod replace;

pub use create::{create, create_all};
pub use picture::{EXIF_MARK, MAKER, check_png_name, is_rendered, png_encoder};
pub use replace::{Staged, Writer};

fn cannot_write(path: &std::path::Path) -> String {
    format!("cannot write `{}`", path.display())
}
