//! New files, which replace nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::cannot_write;

/// Makes a file whole or not at all. It fails with [`io::ErrorKind::AlreadyExists`] if the name is taken.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(bytes);
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

/// Makes all of these files in `folder`, or none of them, so that a failed attempt does not block the next.
pub fn create_all(folder: &Path, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> anyhow::Result<()> {
    let names = files.iter().map(|(name, _)| name.as_ref());
    let taken = Vec::from_iter(names.clone().filter(|name| folder.join(name).symlink_metadata().is_ok())).join("`, `");
    ensure!(taken.is_empty(), "`{}` already has `{taken}`, so nothing was written", folder.display());
    for (done, (name, bytes)) in files.iter().enumerate() {
        let path = folder.join(name.as_ref());
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| create(&path, bytes.as_ref()));
        if written.is_err() {
            names.clone().take(done).for_each(|name| drop(fs::remove_file(folder.join(name))));
        }
        written.with_context(|| cannot_write(&path))?;
    }
    Ok(())
}
