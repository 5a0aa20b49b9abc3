//! Beside an editor, and in a build.

mod build;
mod diagnostics;
mod init;
mod inspect;
mod manual;
mod navigation;
mod neovim;
mod preview;
mod schemas;
mod session;
mod subscriber;

use std::path::{Path, PathBuf};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
