//! The pictures that Reglow draws. Each names Reglow as its maker, so that a folder can tell them from the user's own.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::ensure;

pub const MAKER: &str = "Reglow";

/// EXIF data with one tag, which gives [`MAKER`] as the software. It marks JPEG and WebP files.
pub const EXIF_MARK: &[u8] = b"II*\0\x08\0\0\0\x01\0\x31\x01\x02\0\x07\0\0\0\x1a\0\0\0\0\0\0\0Reglow\0";

/// The maker as EXIF, PNG's text, GIF's comment and OpenEXR's attribute hold it.
const MARKS: [&[u8]; 4] =
    [EXIF_MARK, b"tEXtSoftware\0Reglow", b"\x21\xfe\x06Reglow\0", b"software\0string\0\x06\0\0\0Reglow"];

/// An encoder of eight-bit RGB.
pub fn png_encoder<W: Write>(out: W, [width, height]: [u32; 2]) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk("Software".into(), MAKER.into()).expect("the keyword is valid");
    encoder
}

/// Whether Reglow drew this picture. Only its first and last bytes are read.
pub fn is_rendered(path: &Path) -> bool {
    let ends = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(512).read_to_end(&mut bytes)?;
        // WebP has its EXIF data last.
        if bytes.starts_with(b"RIFF") {
            file.seek(SeekFrom::End(-(EXIF_MARK.len() as i64) - 1))?;
            file.read_to_end(&mut bytes)?;
        }
        io::Result::Ok(bytes)
    };
    let is_marked = |bytes: Vec<u8>| MARKS.iter().any(|mark| bytes.windows(mark.len()).any(|found| found == *mark));
    // Opening a pipe would wait for a writer.
    path.is_file() && ends().is_ok_and(is_marked)
}

/// Refuses a name that promises another format. One without an extension, such as a device's, promises none.
pub fn check_png_name(path: &Path) -> anyhow::Result<()> {
    let fits = path.extension().is_none_or(|found| ["png", "apng"].iter().any(|it| found.eq_ignore_ascii_case(it)));
    ensure!(fits, "the picture is a PNG, so `{}` must end in .png", path.display());
    Ok(())
}
