//! The PNGs that Reglow draws. Each names Reglow as its maker, so that a folder can tell them from the user's images.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::ensure;

/// An encoder of eight-bit RGB.
pub fn png_encoder<W: Write>(out: W, [width, height]: [u32; 2]) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk("Software".into(), "Reglow".into()).expect("the keyword is valid");
    encoder
}

/// Whether [`png_encoder`] made this file. Only its first bytes are read.
pub fn is_rendered(path: &Path) -> bool {
    const CHUNK: &[u8] = b"tEXtSoftware\0Reglow";
    let mut start = Vec::new();
    // Opening a pipe would wait for a writer.
    path.is_file()
        && File::open(path).and_then(|file| file.take(128).read_to_end(&mut start)).is_ok()
        && start.windows(CHUNK.len()).any(|bytes| bytes == CHUNK)
}

/// Refuses a name that promises another format. One without an extension, such as a device's, promises none.
pub fn check_png_name(path: &Path) -> anyhow::Result<()> {
    let fits = path.extension().is_none_or(|found| ["png", "apng"].iter().any(|it| found.eq_ignore_ascii_case(it)));
    ensure!(fits, "the picture is a PNG, so `{}` must end in .png", path.display());
    Ok(())
}
