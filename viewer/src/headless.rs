//! Drawing without a window.

use std::path::Path;
use std::sync::mpsc;

use anyhow::Context;
use reglow_output::Writer;
use reglow_protocol::net::Address;
use reglow_protocol::{Diagnostic, FileName, Place, Presented, Refusal, Request, Snapshot};

use crate::frame::player::Player;
use crate::gpu::device::Gpu;
use crate::gpu::picture::Picture;
use crate::live::Live;
use crate::plan::loader::{Loader, Progress};
use crate::plan::resources::Settings;

/// Marks an error that came before the viewer could draw, which starting again would not mend.
#[derive(Debug)]
pub struct CannotStart;

impl std::fmt::Display for CannotStart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the viewer cannot start")
    }
}

impl Player {
    /// A player of one snapshot, and what the device has to say about it.
    pub fn load(gpu: &Gpu, snapshot: Snapshot, size: [u32; 2]) -> anyhow::Result<(Self, Vec<Refusal>)> {
        Self::load_with(gpu, snapshot, Settings::new(size))
    }

    /// As [`Player::load`], for a picture that is to be drawn in a special way.
    pub fn load_with(gpu: &Gpu, snapshot: Snapshot, settings: Settings) -> anyhow::Result<(Self, Vec<Refusal>)> {
        let (size, limit) =
            (settings.tile.map_or(settings.size, |tile| tile.size), gpu.limits.max_texture_dimension_2d);
        anyhow::ensure!(size[0].max(size[1]) <= limit, "the size is past this device's limit of {limit} pixels a side");
        let (sender, reports) = mpsc::channel();
        let loader = Loader::start(gpu, settings, move |progress| drop(sender.send(progress)))?;
        loader.show(snapshot);
        loop {
            match reports.recv()? {
                Progress::Planned { update, diagnostics, .. } => {
                    let mut player = Self::new(gpu);
                    player.adopt(*update);
                    return Ok((player, diagnostics));
                }
                Progress::Failed(reason) => anyhow::bail!("the picture cannot be made: {reason}"),
                Progress::Trying(..) => {}
            }
        }
    }

    /// Draws a frame, and waits for it.
    pub fn draw_alone(&mut self) -> anyhow::Result<()> {
        self.draw(None);
        self.gpu.finish()
    }

    /// The last finished frame.
    pub fn picture(&self) -> anyhow::Result<Picture> {
        Picture::read(&self.gpu, self.picture_view().context("nothing has been drawn")?.texture())
    }
}

/// Follows a daemon, and replaces the PNG at `path` after each change. Returns only with an error.
pub fn keep_file(
    gpu: &Gpu,
    address: Address,
    size: [u32; 2],
    path: &Path,
    mut presented: impl FnMut(Presented),
) -> anyhow::Result<()> {
    let (name, path) = (path.display().to_string(), std::path::absolute(path).context(CannotStart)?);
    let (wake, woken) = mpsc::channel();
    let mut live = Live::start(gpu, address, Settings::new(size), move || _ = wake.send(()))?;
    live.introduction = Some(Request::Writes(path.clone()));
    let (mut is_due, mut has_written) = (false, false);
    loop {
        woken.recv()?;
        let news = live.receive()?;
        news.presented.into_iter().for_each(&mut presented);
        is_due |= news.is_picture_new;
        // Only the daemon knows whether the project reads this file.
        let mut outputs = live.latest.iter().flat_map(|latest| &latest.report.outputs);
        let Some(is_source) = outputs.find(|output| output.path == path).map(|output| output.is_source) else {
            continue;
        };
        if !live.player.is_halfway() && !std::mem::take(&mut is_due) {
            continue;
        }
        live.draw(None);
        if live.player.is_halfway() {
            continue;
        }
        let picture = live.player.picture()?;
        let written = match is_source {
            true => Err(anyhow::anyhow!("the project reads {name}, so it is not replaced")),
            false => Writer::default().write(&path, |file| picture.write_png(file)),
        };
        match written {
            Err(error) if is_source && !has_written => return Err(error.context(CannotStart)),
            Err(error) => {
                live.set_failure(Some(Diagnostic::error(Place::file(&FileName::new(&name)), format!("{error:#}"))))
            }
            Ok(()) => live.set_failure(None),
        }
        has_written = true;
    }
}
