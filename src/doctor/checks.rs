//! The checks of `reglow doctor`. Each works in a temporary folder of its own.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use reglow_config::PROJECT_FILE;
use reglow_daemon::{Engine, Options, Step, Watch, build_once};
use reglow_output::{Writer, create_all, png_encoder};
use reglow_project::{Importer, Input, Scope};
use reglow_viewer::{Gpu, Player};
use tempfile::TempDir;

use super::scenes::{ENDLESS_LOOP, FRAMES, IMAGE, SCENES, Scene};

const SIDE: u32 = 16;
const GREEN: [u8; 3] = [0, 255, 0];

/// How long to wait for a build, which takes milliseconds if all is well.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn draws_green(gpu: &Gpu, scene: &Scene) -> anyhow::Result<()> {
    let mut player = load(gpu, scene)?;
    for _ in 0..FRAMES {
        player.draw_alone()?;
        player.clock.step();
    }
    let picture = player.picture()?;
    let is_off = |pixel: &&[u8]| pixel.iter().zip(GREEN).any(|(found, wanted)| found.abs_diff(wanted) > 3);
    match picture.rgb.chunks(3).find(is_off) {
        Some(pixel) => bail!("a pixel is {pixel:?}, and should be {GREEN:?}"),
        None => Ok(()),
    }
}

pub fn stops_an_endless_loop(gpu: &Gpu) -> anyhow::Result<()> {
    let mut player = load(gpu, &ENDLESS_LOOP)?;
    player.draw_alone()?;
    player.runaway().map(drop).context("the loop was not reported")
}

pub fn notices_a_save() -> anyhow::Result<()> {
    let (folder, importer) = write(&SCENES[0])?;
    let (name, text) = SCENES[0].shaders[0];
    let reload = async {
        let mut engine = Engine::new(importer, &Options { watch: Watch::Events, ..Options::default() });
        built(&mut engine).await?;
        Writer::default().write(&folder.path().join(name), |file| Ok(writeln!(file, "{text}\nconst SAVED = 1;")?))?;
        built(&mut engine).await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async { tokio::time::timeout(PATIENCE, reload).await.context("no build followed")? })
}

async fn built(engine: &mut Engine<Importer>) -> anyhow::Result<()> {
    loop {
        match engine.next().await {
            Step::Built(_) => return Ok(()),
            Step::Polling(reason) => bail!("Reglow has to poll, because {reason}"),
            _ => {}
        }
    }
}

fn load(gpu: &Gpu, scene: &Scene) -> anyhow::Result<Player> {
    let (_folder, importer) = write(scene)?;
    let snapshot = build_once(importer, |_, _| {}).snapshot().clone();
    let (player, refusals) = Player::load(gpu, snapshot.clone(), [SIDE; 2])?;
    let refusals = refusals.iter().map(|refusal| snapshot.scene.places.locate(refusal));
    let errors = snapshot.report.diagnostics.iter().cloned().chain(refusals).filter(|it| it.is_error());
    let messages = Vec::from_iter(errors.map(|error| error.message));
    ensure!(messages.is_empty(), "{}", messages.join("; "));
    Ok(player)
}

fn write(scene: &Scene) -> anyhow::Result<(TempDir, Importer)> {
    let (folder, mut image) = (tempfile::tempdir()?, Vec::new());
    png_encoder(&mut image, [4, 4]).write_header()?.write_image_data([GREEN; 16].as_flattened())?;
    let mut files = vec![(PROJECT_FILE, scene.project.as_bytes()), (IMAGE, image.as_slice())];
    files.extend(scene.shaders.iter().map(|&(name, text)| (name, text.as_bytes())));
    create_all(folder.path(), &files)?;
    let input = Input::new(&[folder.path().into()])?;
    Ok((folder, Importer::new(input, Scope::Shown)))
}
