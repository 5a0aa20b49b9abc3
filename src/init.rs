//! `reglow init`.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use reglow_project::hosts;
use reglow_protocol::{Diagnostic, File, FileName, Files, ReadError};

use crate::args::WrongCall;
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// What to start from
    #[arg(value_enum, default_value_t)]
    template: Template,
    /// The folder to write to, which is made if need be
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Unpacks a Shadertoy export into its tabs, in place of a template
    #[arg(long, num_args = 1..=2, value_names = ["FILE", "DIR"])]
    from: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Template {
    /// A full-screen GLSL shader with an include
    #[default]
    Glsl,
    /// A full-screen WGSL shader with an include
    Wgsl,
    /// A glTF model under a WGSL effect
    Model,
    /// Shadertoy's Common, Buffer A and Image tabs
    Shadertoy,
    /// A raw volume under a ray marcher
    Volume,
}

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        vec![$(($name, Cow::from(&include_bytes!(concat!("../", $folder, "/", $name))[..]))),*]
    };
}

impl Template {
    /// The first is the one to start editing.
    fn files(self) -> Vec<(&'static str, Cow<'static, [u8]>)> {
        match self {
            Self::Glsl => files!("templates/glsl": "main.frag", "noise.glsl", "reglow.toml"),
            Self::Wgsl => files!("templates/wgsl": "main.wgsl", "shapes.wgsl", "reglow.toml"),
            Self::Shadertoy => {
                files!("templates/shadertoy": "buffer_a.glsl", "image.glsl", "common.glsl", "reglow.toml")
            }
            Self::Model => [
                files!("templates/model": "surface.wgsl", "surface.effect.toml", "reglow.toml"),
                files!("examples/showcase": "models/orrery.gltf", "models/orrery.bin", "models/scale.png"),
            ]
            .concat(),
            Self::Volume => {
                [files!("templates/volume": "march.wgsl", "reglow.toml"), vec![("gyroid.raw", gyroid().into())]]
                    .concat()
            }
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some(export) = args.from.first() else { return write(&args.folder, &args.template.files()) };
    export.metadata().with_context(|| format!("cannot open `{}`", export.display())).map_err(WrongCall)?;
    let name = FileName::new(&export.file_name().unwrap_or_default().to_string_lossy());
    let unpacked = hosts::unpack(&Folder(export.parent().unwrap_or(export)), &name);
    let explain = |Diagnostic { place, message, .. }| anyhow::anyhow!("{}:{}: {message}", export.display(), place.line);
    write(args.from.get(1).unwrap_or(&args.folder), &unpacked.map_err(explain)?)
}

fn write(folder: &Path, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> anyhow::Result<ExitCode> {
    reglow_output::create_all(folder, files)?;
    files.iter().for_each(|(name, _)| print::line(format_args!("wrote {}", name.as_ref())));
    let place = if folder.as_os_str() == "." { String::new() } else { format!(" in {}", folder.display()) };
    print::line(format_args!("\nRun `reglow watch`{place}, then edit {} and save it.", files[0].0.as_ref()));
    Ok(ExitCode::SUCCESS)
}

/// The files beside an export.
struct Folder<'a>(&'a Path);

impl Files for Folder<'_> {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        let path = self.0.join(name.as_str());
        let bytes = fs::read(&path).map_err(|error| ReadError::Other(error.to_string()))?;
        Ok(File { name: name.clone(), identity: path.into(), bytes: bytes.into() })
    }
}

/// A ball of Schoen's gyroid, in as many bytes as `templates/volume/reglow.toml` says.
fn gyroid() -> Vec<u8> {
    const SIDE: usize = 96;
    let sample = |index: usize| {
        let point =
            [1, SIDE, SIDE * SIDE].map(|stride| ((index / stride % SIDE) as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0);
        let [x, y, z] = point.map(|coordinate| coordinate * 8.0);
        let from_sheet = (x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos()).abs();
        let radius = point.iter().map(|coordinate| coordinate * coordinate).sum::<f32>().sqrt();
        ((1.0 - (from_sheet * 0.7).hypot((radius - 0.85).max(0.0) * 3.0)) * 255.0) as u8
    };
    (0..SIDE.pow(3)).map(sample).collect()
}
