//! Drawing without a window.

use std::path::Path;
use std::sync::mpsc;

use anyhow::Context;
use reglow_protocol::net::Address;
use reglow_protocol::{Presented, Refusal, Request, Snapshot};

use crate::plan::{Loader, Progress};
use crate::{Gpu, Live, Picture, Player, Settings};

impl Player {
    /// A player of one snapshot, and what the device has to say about it.
    pub fn load(gpu: &Gpu, snapshot: Snapshot, size: [u32; 2]) -> anyhow::Result<(Self, Vec<Refusal>)> {
        let limit = gpu.limits.max_texture_dimension_2d;
        anyhow::ensure!(size[0].max(size[1]) <= limit, "the size is past this device's limit of {limit} pixels a side");
        let (sender, reports) = mpsc::channel();
        let loader =
            Loader::start(gpu, Settings { size, precise: false }, move |progress| drop(sender.send(progress)))?;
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
        let mut encoder = self.gpu.encoder();
        self.draw(&mut encoder, None);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.finish()
    }

    /// The last frame.
    pub fn picture(&self) -> anyhow::Result<Picture> {
        Picture::read(&self.gpu, self.plan.as_ref().context("nothing has been drawn")?.screen.color.sampled.texture())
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
    let (wake, woken) = mpsc::channel();
    let mut live = Live::start(gpu, address, Settings { size, precise: false }, move || _ = wake.send(()))?;
    loop {
        woken.recv()?;
        if live.receive()? {
            live.player.draw_alone()?;
            live.send(&Request::Writes(std::path::absolute(path)?));
            live.flush();
            live.player.picture()?.save(path)?;
            live.frame_done()?.map(&mut presented);
        }
    }
}
