//! Lists `builtin/`, so that every file in it is part of the binary.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn list(folder: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().to_string_lossy());
        if path.is_dir() {
            list(&path, &format!("{name}/"), entries)?;
        } else if path.extension().is_some_and(|extension| extension == "wgsl" || extension == "glsl") {
            entries.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=builtin");
    let folder = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let mut entries = Vec::new();
    list(&folder("CARGO_MANIFEST_DIR").join("builtin"), "", &mut entries)?;
    entries.sort();
    fs::write(folder("OUT_DIR").join("builtin.rs"), format!("&[{}]", entries.join(",\n")))
}
