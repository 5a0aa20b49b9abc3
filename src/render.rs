//! `reglow render`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use reglow_output::{Writer, check_png_name, png_encoder};
use reglow_viewer::Player;

use crate::args::{Messages, WrongCall};
use crate::debug::Inspection;
use crate::playback::Playback;
use crate::print::Printer;

#[derive(clap::Args)]
pub struct Args {
    /// The PNG to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    playback: Playback,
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
    inspection: Inspection,
    #[command(flatten)]
    messages: Messages,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    check_png_name(&args.output).map_err(WrongCall)?;
    let printer = args.messages.printer();
    let Some((mut player, writer)) = args.playback.load(&printer)? else { return Ok(ExitCode::FAILURE) };
    args.inspection.prepare(&mut player, &writer)?;
    write(&args, &printer, &writer, &mut player)?;
    args.inspection.finish(&player, &writer)?;
    Ok(ExitCode::SUCCESS)
}

fn write(args: &Args, printer: &Printer, writer: &Writer, player: &mut Player) -> anyhow::Result<()> {
    let (frames, size) = (args.playback.frames, args.playback.size.0);
    let save = |path: &Path, player: &Player| writer.write(path, |file| player.picture()?.write_png(file));
    let play = |player: &mut Player, each: &mut dyn FnMut(u32, &Player) -> anyhow::Result<()>| {
        args.playback.play(player, |frame, player| {
            args.inspection.draw(frame, player, printer)?;
            each(frame, player)
        })
    };
    if args.animated {
        writer.write(&args.output, |file| {
            let mut encoder = png_encoder(file, size);
            encoder.set_animated(frames, 0)?;
            encoder.set_frame_delay(1, 60)?;
            let mut png = encoder.write_header()?;
            play(player, &mut |_, player| Ok(png.write_image_data(&player.picture()?.rgb)?))?;
            Ok(png.finish()?)
        })
    } else if args.sequence {
        (0..frames).try_for_each(|frame| writer.check(&numbered(&args.output, frame)))?;
        play(player, &mut |frame, player| save(&numbered(&args.output, frame), player))
    } else {
        writer.check(&args.output)?;
        play(player, &mut |_, _| Ok(()))?;
        save(&args.output, player)
    }
}

fn numbered(path: &Path, frame: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:04}.png"));
    path.with_file_name(name)
}
