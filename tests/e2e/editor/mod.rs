//! Beside an editor, and in a build.

mod build;
mod dap;
mod diagnostics;
mod init;
mod inspect;
mod language;
mod manual;
mod navigation;
mod neovim;
mod pinned;
mod preview;
mod references;
mod schemas;
mod session;
mod subscriber;
mod tutorial;

use std::path::{Path, PathBuf};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
