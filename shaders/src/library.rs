//! The shader files inside the binary.

mod glsl;
mod printer;

use reglow_protocol::FileName;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// The folder that diagnostics show built-in files in.
const FOLDER: &str = FileName::BUILTIN_FOLDER;

/// The name of a file inside the binary, such as one of [`library_paths`].
pub fn builtin_file(path: &str) -> FileName {
    FileName::new(&format!("{FOLDER}{path}"))
}

/// Whether `file` would be inside the binary, and not on a disk.
pub fn is_builtin(file: &FileName) -> bool {
    file.is_builtin()
}

pub fn builtin_text(file: &FileName) -> Option<&'static str> {
    let path = file.as_str().strip_prefix(FOLDER)?;
    stored_text(path).or_else(|| glsl::text(path))
}

fn stored_text(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}

/// The paths that `#include <…>` finds in the built-in library.
pub fn library_paths() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name).filter(|name| name.starts_with("reglow/")).chain(glsl::TWINS)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum BuiltinEffect {
    /// A model's own glTF materials.
    Material,
    /// The environment, behind everything else.
    Sky,
    FirstHit,
    Accumulate,
    Mip,
}

impl BuiltinEffect {
    /// For [`ProgramSpec::shader`](crate::ProgramSpec::shader).
    pub fn file(self) -> FileName {
        builtin_file(&format!("reglow/effects/{self}.wgsl"))
    }
}
