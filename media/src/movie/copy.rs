//! A private copy of a video. Viewers read that, so a save in progress can neither damage their picture nor, on
//! Windows, find its file held open.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use reglow_protocol::{Digest, Guard, Movie, MovieFrames};
use tempfile::NamedTempFile;

use super::video::probe;

/// As [`probe`], for a copy that lasts as long as the movie does.
pub fn probe_copy(path: &Path, version: Digest) -> anyhow::Result<(Movie, Vec<u8>)> {
    // The folder for temporary files is often held in memory.
    let folder = dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("reglow").join("videos");
    let copy = copy(path, &folder).with_context(|| format!("cannot copy it to `{}`", folder.display()))?;
    let (mut movie, first) = probe(copy.path(), version)?;
    if let MovieFrames::Video(video) = &mut movie.frames {
        video.copy = Guard(Some(Arc::new(copy)));
    }
    Ok((movie, first))
}

fn copy(path: &Path, folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Each copy is locked while it is in use, so any other was left by a process that was killed.
    for entry in fs::read_dir(folder)?.flatten() {
        let is_left = |file: File| file.metadata().is_ok_and(|it| it.len() > 0) && file.try_lock().is_ok();
        if File::open(entry.path()).is_ok_and(is_left) {
            _ = fs::remove_file(entry.path());
        }
    }
    let mut copy = NamedTempFile::with_prefix_in("video-", folder)?;
    // On Windows even a shared lock would refuse the writing.
    if !cfg!(windows) {
        copy.as_file().lock_shared()?;
    }
    io::copy(&mut File::open(path)?, copy.as_file_mut())?;
    copy.as_file().lock_shared()?;
    Ok(copy)
}
