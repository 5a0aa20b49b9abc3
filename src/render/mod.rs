//! `reglow render`.

mod compare;
mod interruption;
mod options;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use reglow_config::unknown;
use reglow_media::encode::{Frame, Timeline};
use reglow_viewer::export::{Shot, encode_while_drawing, sound_track};
use reglow_viewer::{Player, Settings};

use self::compare::Comparison;
pub use self::options::Args;
use crate::args::WrongCall;
use crate::playback::{Progress, Stage};

/// One run of the command, once its scene is built.
struct Render<'a> {
    args: &'a Args,
    stage: Stage<'a>,
    shot: Shot,
    timeline: Timeline,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let encoding = args.encoding().map_err(WrongCall)?;
    let comparison = args.compare.as_deref().map(|path| Comparison::open(path, args.tolerance)).transpose()?;
    let size = args.playback.size_or(comparison.as_ref().map(Comparison::size));
    let shot = Shot { size, supersample: args.supersample, target: args.target.clone(), encoding };
    let printer = args.messages.printer().denying_warnings(args.warnings.deny_warnings);
    let Some(mut stage) = args.playback.build(&printer, args.compare.as_deref())? else { return Ok(ExitCode::FAILURE) };
    let targets = &stage.snapshot.scene.targets;
    if let Some(name) = shot.target.as_ref().filter(|name| !targets.contains_key(*name)) {
        return Err(WrongCall(anyhow!(unknown("target", name, targets.keys().map(String::as_str)))).into());
    }
    stage.snapshot = shot.staged(stage.snapshot);
    let is_still = !args.takes_every_frame(encoding.format);
    let tiles = shot.settings(&stage.gpu, &stage.snapshot.scene, is_still && !args.inspection.is_painting())?;
    let Some(mut player) = stage.first_player(tiles[0])? else { return Ok(ExitCode::FAILURE) };
    args.inspection.prepare(&mut player, &stage.writer)?;
    let timeline = args.playback.timeline(encoding.format.is_moving().then_some(&stage.snapshot));
    let render = Render { args: &args, stage, shot, timeline };
    let (writer, mut verdict) = (&render.stage.writer, Ok(()));
    if is_still {
        writer.check(&args.output)?;
        let picture = render.last_frame(&mut player, &tiles)?;
        verdict = comparison.map_or(Ok(()), |it| it.judge(&picture, encoding.alpha, &args.output, writer));
        writer.write(&args.output, |file| encoding.write_still(picture, file))?;
    } else {
        interruption::listen();
        render.write_every_frame(&mut player)?;
    }
    args.inspection.finish(&player, writer)?;
    verdict.map(|()| ExitCode::SUCCESS)
}

impl Render<'_> {
    fn draw(&self, player: &mut Player, frame: u32, progress: &Progress) -> anyhow::Result<()> {
        player.set_frame(&self.timeline, frame);
        self.args.inspection.draw(frame, player, self.stage.printer)?;
        if let Some(problem) = player.live_inputs.problems().next() {
            bail!("{problem}");
        }
        progress.step();
        interruption::check()
    }

    /// `player` is that of the first tile. Each further one plays all the frames anew.
    fn last_frame(&self, player: &mut Player, tiles: &[Settings]) -> anyhow::Result<Frame> {
        let progress = Progress::new(u64::from(self.timeline.frames) * tiles.len() as u64);
        let draw_tile = |player: &mut Player, settings: Settings, picture: Option<Frame>| {
            (0..self.timeline.frames).try_for_each(|frame| self.draw(player, frame, &progress))?;
            anyhow::Ok(self.shot.assemble(picture, self.shot.read(player)?, settings))
        };
        let mut picture = draw_tile(player, tiles[0], None)?;
        for &settings in &tiles[1..] {
            *player = Player::load_with(&self.stage.gpu, self.stage.snapshot.clone(), settings)?.0;
            picture = draw_tile(player, settings, Some(picture))?;
        }
        Ok(picture)
    }

    fn write_every_frame(&self, player: &mut Player) -> anyhow::Result<()> {
        let (Stage { gpu, snapshot, writer, .. }, timeline) = (&self.stage, self.timeline);
        let (output, encoding, is_sequence) = (&self.args.output, self.shot.encoding, self.args.sequence);
        let numbered = |frame: u32| sibling(output, &format!("{frame:04}"), output.extension());
        match is_sequence {
            true => (0..timeline.frames).try_for_each(|frame| writer.check(&numbered(frame)))?,
            false => writer.check(output)?,
        }
        let sound = if encoding.format.is_video() { sound_track(gpu, snapshot, timeline)? } else { Vec::new() };
        let progress = Progress::new(timeline.frames.into());
        let draw = |frame| self.draw(player, frame, &progress).and_then(|()| self.shot.read(player));
        let write_one = |(frame, number)| writer.write(&numbered(number), |file| encoding.write_still(frame, file));
        encode_while_drawing(timeline.frames, draw, |frames| match is_sequence {
            true => frames.zip(0..).try_for_each(write_one),
            false => writer.write(output, |file| encoding.write_movie(timeline, &sound, frames, file)),
        })
    }
}

/// `OUT-suffix.extension` beside `OUT.png`. The default extension is "png".
fn sibling(path: &Path, suffix: &str, extension: Option<&OsStr>) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.extend([format!("-{suffix}.").as_ref(), extension.unwrap_or("png".as_ref())]);
    path.with_file_name(name)
}
