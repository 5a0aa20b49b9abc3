//! Replacing the text of several files, each only if it is still as it was read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use reglow_output::Writer;
use reglow_protocol::{Diagnostic, FileName, Place};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file's text before and after, without any byte-order mark.
pub struct Replacement {
    pub file: FileName,
    pub old: String,
    pub new: String,
}

pub fn refusal(file: &FileName, error: &anyhow::Error) -> Diagnostic {
    Diagnostic::warning(Place::file(file), format!("the values were not saved: {error:#}"))
}

/// A file's byte-order mark, or "", and the rest of its text.
pub fn read(path: &Path) -> anyhow::Result<(&'static str, String)> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read `{}`", path.display()))?;
    Ok(match text.strip_prefix(BYTE_ORDER_MARK) {
        Some(rest) => (BYTE_ORDER_MARK, rest.to_owned()),
        None => ("", text),
    })
}

/// Every new text is ready on the disk before the first file is replaced.
pub fn replace_all(folder: &Path, replacements: &[Replacement]) -> Result<(), Diagnostic> {
    let changed = replacements.iter().filter(|it| it.old != it.new);
    let staged = changed.map(|it| {
        let stage = || {
            let mark = it.check_unchanged(folder)?;
            Writer::default().stage(&it.path(folder), |out| Ok(write!(out, "{mark}{}", it.new)?))
        };
        Ok((it, stage().map_err(|error| refusal(&it.file, &error))?))
    });
    staged.collect::<Result<Vec<_>, Diagnostic>>()?.into_iter().try_for_each(|(it, staged)| {
        it.check_unchanged(folder).and_then(|_| staged.commit()).map_err(|error| refusal(&it.file, &error))
    })
}

impl Replacement {
    fn path(&self, folder: &Path) -> PathBuf {
        folder.join(self.file.as_str())
    }

    /// Returns the file's byte-order mark.
    fn check_unchanged(&self, folder: &Path) -> anyhow::Result<&'static str> {
        let (mark, text) = read(&self.path(folder))?;
        ensure!(text == self.old, "the file has changed since it was last read without errors");
        Ok(mark)
    }
}
