//! The options of `render`, and which of them go together.

use std::path::PathBuf;

use anyhow::ensure;
use reglow_media::encode::{Encoding, Format};

use crate::args::{Messages, Warnings};
use crate::debug::Inspection;
use crate::playback::Playback;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write: .png, .jpg, .webp or .exr for the last frame; .gif, .mp4 or .webm for all of them
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub playback: Playback,
    /// Writes every frame: OUT.png becomes OUT-0000.png, OUT-0001.png…
    #[arg(long, conflicts_with = "animated")]
    pub sequence: bool,
    /// Writes every frame into one animated PNG
    #[arg(long)]
    animated: bool,
    /// Keeps the picture's alpha, and leaves the background clear
    #[arg(long)]
    alpha: bool,
    /// The bits in each channel of a PNG
    #[arg(long, value_name = "N", default_value = "8", value_parser = ["8", "16"])]
    bits: String,
    /// Draws N times as wide and as high, and averages
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=16))]
    pub supersample: u32,
    /// Writes this target, at its own size, in place of the picture
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
    /// Exits with 1 if the picture differs from this image, and then writes OUT-difference.png
    #[arg(long, value_name = "REFERENCE", conflicts_with_all = ["sequence", "animated"])]
    pub compare: Option<PathBuf>,
    /// How far a channel may be from the reference's, of 255
    #[arg(long, value_name = "N", default_value_t = 2, requires = "compare")]
    pub tolerance: u8,
    /// Changes nothing: a rendered picture never has anything over it
    #[arg(long, hide = true)]
    no_ui: bool,
    #[command(flatten)]
    pub inspection: Inspection,
    #[command(flatten)]
    pub warnings: Warnings,
    #[command(flatten)]
    pub messages: Messages,
}

impl Args {
    /// An error means a wrong call.
    pub fn encoding(&self) -> anyhow::Result<Encoding> {
        let (format, name, is_deep) = (Format::of(&self.output)?, self.output.display(), self.bits == "16");
        ensure!(!self.alpha || format.has_alpha(), "`{name}` cannot hold alpha; use .png, .webp, .exr, .gif or .webm");
        ensure!(!is_deep || format == Format::Png, "only a PNG has 16 bits a channel, and `{name}` is none");
        ensure!(!self.animated || format == Format::Png || format.is_moving(), "`{name}` cannot be animated");
        ensure!(!self.sequence || !format.is_video(), "a sequence is made of pictures, and `{name}` is a video");
        ensure!(self.compare.is_none() || !format.is_moving(), "only a still picture can be compared");
        Ok(Encoding { format, alpha: self.alpha, is_deep })
    }

    pub fn takes_every_frame(&self, format: Format) -> bool {
        self.sequence || self.animated || format.is_moving()
    }
}
