//! Saves what the window shows, without the overlay.

use std::fs::File;
use std::io::ErrorKind;

use anyhow::Context;

use super::inspect::{Compositor, canvas};
use super::session::Session;
use crate::{Picture, SCREEN_FORMAT};

/// Writes a new file in the current folder, and returns its name.
pub fn save(session: &Session, compositor: &mut Compositor) -> anyhow::Result<String> {
    let gpu = &session.live.player.gpu;
    let texture = canvas(gpu, session.size(), SCREEN_FORMAT);
    let mut encoder = gpu.encoder();
    compositor.show(&mut encoder, session, &texture);
    gpu.queue.submit([encoder.finish()]);
    let picture = Picture::read(gpu, &texture)?;
    let name = claim_name().context("cannot save a screenshot in the current folder")?;
    picture.save(name.as_ref()).inspect_err(|_| drop(std::fs::remove_file(&name)))?;
    Ok(name)
}

/// Makes an empty file, so that no other screenshot can take its name.
fn claim_name() -> std::io::Result<String> {
    let stem = jiff::Zoned::now().strftime("reglow-%Y%m%d-%H%M%S").to_string();
    let (mut name, mut count) = (format!("{stem}.png"), 1);
    loop {
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => count += 1,
            result => return result.map(|_| name),
        }
        name = format!("{stem}-{count}.png");
    }
}
