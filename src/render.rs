//! `reglow render`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};
use reglow_output::{Writer, check_png_name, png_encoder};
use reglow_protocol::Diagnostic;
use reglow_viewer::{Gpu, Player};

use crate::args::{self, Messages, Paths, WrongCall};
use crate::view::{Size, quieten_mesa};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// The PNG to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The picture's size, in pixels
    #[arg(long, value_name = "WxH", default_value_t = Size::FILE)]
    size: Size,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true, value_parser = finite)]
    time: f64,
    /// Draws this many frames, 1/60 s apart, and writes the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Writes every frame: OUT.png becomes OUT-0000.png, OUT-0001.png…
    #[arg(long, conflicts_with = "animated")]
    sequence: bool,
    /// Writes every frame into one animated PNG
    #[arg(long)]
    animated: bool,
    /// Changes nothing: a rendered picture never has anything over it
    #[arg(long, hide = true)]
    no_ui: bool,
    #[command(flatten)]
    messages: Messages,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("expected a number of seconds")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    quieten_mesa();
    check_png_name(&args.output).map_err(WrongCall)?;
    let (input, printer) = (args.paths.input()?, args.messages.printer());
    let gpu = std::thread::spawn(|| Gpu::open(&Gpu::instance(), None));
    let engine = args::build(input);
    let (mut snapshot, writer) = (engine.snapshot().clone(), Writer::protecting(engine.sources()));
    drop(engine);
    let gpu = gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    if snapshot.report.diagnostics.iter().any(Diagnostic::is_error) {
        return Ok(printer.outcome(&snapshot));
    }
    let (mut player, refusals) = Player::load(&gpu?, snapshot.clone(), args.size.0)?;
    let refusals = refusals.iter().map(|refusal| snapshot.scene.places.locate(refusal));
    Arc::make_mut(&mut snapshot.report).diagnostics.extend(refusals);
    let code = printer.outcome(&snapshot);
    if code == ExitCode::SUCCESS {
        player.clock.time = args.time;
        write(&args, &writer, &mut player)?;
    }
    Ok(code)
}

fn write(args: &Args, writer: &Writer, player: &mut Player) -> anyhow::Result<()> {
    let save = |path: &Path, player: &Player| writer.write(path, |file| player.picture()?.write_png(file));
    if args.animated {
        writer.write(&args.output, |file| {
            let mut encoder = png_encoder(file, args.size.0);
            encoder.set_animated(args.frames, 0)?;
            encoder.set_frame_delay(1, 60)?;
            let mut png = encoder.write_header()?;
            play(args.frames, player, |_, player| Ok(png.write_image_data(&player.picture()?.rgb)?))?;
            Ok(png.finish()?)
        })
    } else if args.sequence {
        (0..args.frames).try_for_each(|frame| writer.check(&numbered(&args.output, frame)))?;
        play(args.frames, player, |frame, player| save(&numbered(&args.output, frame), player))
    } else {
        writer.check(&args.output)?;
        play(args.frames, player, |_, _| Ok(()))?;
        save(&args.output, player)
    }
}

fn play(
    frames: u32,
    player: &mut Player,
    mut each: impl FnMut(u32, &Player) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let bar = if frames > 1 { ProgressBar::new(frames.into()) } else { ProgressBar::hidden() };
    let style = ProgressStyle::with_template("rendering {bar:40} {pos}/{len}, {eta} left")?;
    for frame in (0..frames).progress_with(bar.with_style(style)) {
        player.draw_alone()?;
        each(frame, player)?;
        player.clock.step();
    }
    Ok(())
}

fn numbered(path: &Path, frame: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:04}.png"));
    path.with_file_name(name)
}
