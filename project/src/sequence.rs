//! The name of a numbered sequence of images, such as `shot-####.png` or `shot-%04d.png`.

use reglow_protocol::FileName;

use crate::files::FileKind;

pub struct Sequence<'a> {
    before: &'a str,
    /// The least number of digits.
    width: usize,
    after: &'a str,
}

impl<'a> Sequence<'a> {
    /// Where a sequence may start. Film work counts from 1001.
    pub const FIRST_NUMBERS: [u32; 4] = [0, 1, 1000, 1001];

    /// The place for the number must come last before the extension.
    pub fn of(name: &'a FileName) -> Option<Self> {
        let text = Some(name.as_str()).filter(|_| FileKind::of(name) == Some(FileKind::Image))?;
        let (stem, after) = text.split_at(text.rfind('.')?);
        let (before, width) = match stem.trim_end_matches('#') {
            before if before.len() < stem.len() => (before, stem.len() - before.len()),
            _ => match stem.strip_suffix('d')?.rsplit_once('%')? {
                (before, "") => (before, 1),
                (before, digits) => (before, digits.strip_prefix('0')?.parse::<u8>().ok()?.into()),
            },
        };
        Some(Self { before, width, after })
    }

    pub fn file(&self, number: u32) -> FileName {
        let Self { before, width, after } = self;
        FileName::new(&format!("{before}{number:0width$}{after}"))
    }
}
