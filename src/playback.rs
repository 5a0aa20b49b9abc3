//! What `render` and `debug` share: a scene that is built once, and played for some frames without a window.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};
use reglow_output::Writer;
use reglow_protocol::{Diagnostic, Numbers};
use reglow_viewer::{Gpu, Player};

use crate::args::{self, Paths, WrongCall};
use crate::print::Printer;
use crate::view::{Size, quieten_mesa};

#[derive(clap::Args)]
pub struct Playback {
    #[command(flatten)]
    pub paths: Paths,
    /// The picture's size, in pixels
    #[arg(long, value_name = "WxH", default_value_t = Size::FILE)]
    pub size: Size,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true, value_parser = finite)]
    time: f64,
    /// Draws this many frames, 1/60 s apart, and takes the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Sets a parameter or uniform, as `reglow set` does
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, Numbers)>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("expected a number of seconds")
}

fn setting(text: &str) -> anyhow::Result<(String, Numbers)> {
    let (name, value) = text.rsplit_once('=').context("expected NAME=VALUE")?;
    Ok((name.into(), crate::set::parse(value)?))
}

impl Playback {
    /// A player before the first frame, and a writer that spares the scene's files. There are none after an error in the
    /// scene, which has then been printed.
    pub fn load(&self, printer: &Printer) -> anyhow::Result<Option<(Player, Writer)>> {
        quieten_mesa();
        let input = self.paths.input()?;
        let gpu = std::thread::spawn(|| Gpu::open(&Gpu::instance(), None));
        let engine = args::build(input);
        let (mut snapshot, writer) = (engine.snapshot().clone(), Writer::protecting(engine.sources()));
        drop(engine);
        let gpu = gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if snapshot.report.diagnostics.iter().any(Diagnostic::is_error) {
            printer.outcome(&snapshot);
            return Ok(None);
        }
        for (name, numbers) in &self.settings {
            let knobs = snapshot.knobs_named(name, Some(numbers.len())).map_err(|error| WrongCall(error.into()))?;
            Arc::make_mut(&mut snapshot.knobs).extend(knobs.into_iter().map(|knob| (knob, numbers.clone())));
        }
        let (mut player, refusals) = Player::load(&gpu?, snapshot.clone(), self.size.0)?;
        let refusals = refusals.iter().map(|refusal| snapshot.scene.places.locate(refusal));
        Arc::make_mut(&mut snapshot.report).diagnostics.extend(refusals);
        player.clock.time = self.time;
        Ok((printer.outcome(&snapshot) == ExitCode::SUCCESS).then_some((player, writer)))
    }

    /// Has `draw` draw each frame, given its number, and steps the clock in between.
    pub fn play(
        &self,
        player: &mut Player,
        mut draw: impl FnMut(u32, &mut Player) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let bar = if self.frames > 1 { ProgressBar::new(self.frames.into()) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("rendering {bar:40} {pos}/{len}, {eta} left")?;
        for frame in (0..self.frames).progress_with(bar.with_style(style)) {
            draw(frame, player)?;
            player.clock.step();
        }
        Ok(())
    }
}
