//! Saves what the window shows, without the overlay.

use std::io::ErrorKind;

use anyhow::Context;

use super::file_name::fresh_names;
use super::inspect::compositor::{Compositor, canvas};
use super::session::Session;
use crate::gpu::picture::Picture;
use crate::plan::resources::SCREEN_FORMAT;

/// Writes a new file in the current folder, and returns its name.
pub fn save(session: &Session, compositor: &mut Compositor) -> anyhow::Result<String> {
    let gpu = &session.live.player.gpu;
    let texture = canvas(gpu, "screenshot", session.size(), SCREEN_FORMAT);
    let mut encoder = gpu.encoder("screenshot");
    compositor.show(&mut encoder, session, &texture);
    gpu.queue.submit([encoder.finish()]);
    let mut png = Vec::new();
    Picture::read(gpu, &texture)?.write_png(&mut png)?;
    create(&png).context("cannot save a screenshot in the current folder")
}

/// Makes a file under a name that no other has, and returns that.
fn create(png: &[u8]) -> std::io::Result<String> {
    for name in fresh_names("png") {
        match reglow_output::create(name.as_ref(), png) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            result => return result.map(|()| name),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}
