//! The output folder. Its manifest records which files are Reglow's; no others are ever replaced or deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use reglow_config::MANIFEST_FILE;
use reglow_daemon::real_path;
use reglow_protocol::Digest;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::manifest::Export;

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    version: u32,
    effects: Map<String, Value>,
    /// The digest of each file that Reglow wrote.
    files: BTreeMap<String, String>,
}

pub struct Folder<'a> {
    path: &'a Path,
    /// The real paths of the project's own files.
    sources: BTreeSet<PathBuf>,
    old: Manifest,
}

impl<'a> Folder<'a> {
    pub fn open(path: &'a Path, sources: BTreeSet<PathBuf>) -> anyhow::Result<Self> {
        let file = path.join(MANIFEST_FILE);
        let old = read(&file)?.map(|bytes| serde_json::from_slice::<Manifest>(&bytes)).transpose();
        let old =
            old.with_context(|| format!("`{}` is damaged; delete it and the files that it lists", file.display()))?;
        let old = old.unwrap_or_default();
        ensure!(old.version <= VERSION, "`{}` was written by a newer Reglow", file.display());
        Ok(Self { path, sources, old })
    }

    /// Returns how many files it wrote or deleted. Unless the export `is_whole`, what it lacks stays as it was.
    pub fn update(self, Export { effects, files }: Export, is_whole: bool) -> anyhow::Result<usize> {
        if !is_whole && effects.is_empty() {
            return Ok(0);
        }
        let mut new = Manifest { version: VERSION, ..Manifest::default() };
        if !is_whole {
            (new.effects, new.files) = (self.old.effects.clone(), self.old.files.clone());
        }
        new.effects.extend(effects);
        // Nothing is written until every file is known to be Reglow's to write.
        let mut writes = Vec::new();
        for (name, bytes) in &files {
            let (path, is_own) = (self.path.join(name), self.old.files.contains_key(name));
            match read(&path)? {
                _ if self.is_source(&path) => {
                    bail!("`{}` is one of the project's sources; build into another folder", path.display())
                }
                Some(found) if *found == **bytes && !is_own => continue,
                Some(found) if *found == **bytes => {}
                Some(_) if !is_own => bail!("`{}` is in the way, and Reglow did not write it", path.display()),
                _ => writes.push((path, &**bytes)),
            }
            new.files.insert(name.clone(), digest(bytes));
        }
        // Last, so that whoever sees a new manifest finds its files.
        let (path, manifest) = (self.path.join(MANIFEST_FILE), serde_json::to_string_pretty(&new)? + "\n");
        if read(&path)?.as_deref() != Some(manifest.as_bytes()) {
            writes.push((path, manifest.as_bytes()));
        }
        let failed = |path: &Path| format!("cannot write `{}`", path.display());
        // A full disk shows while they are staged, before anything has changed.
        let staged = writes.iter().map(|(path, bytes)| stage(path, bytes).with_context(|| failed(path)));
        for (file, (path, _)) in staged.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&writes) {
            file.persist(path).with_context(|| failed(path))?;
        }
        let stale =
            self.old.files.iter().filter(|(name, _)| !files.contains_key(*name) && !new.files.contains_key(*name));
        Ok(writes.len() + stale.filter(|(name, digest)| self.delete(name, digest)).count())
    }

    fn is_source(&self, path: &Path) -> bool {
        self.sources.contains(&real_path(path))
    }

    /// A file that has been edited since, or that the project has come to use, is the user's now.
    fn delete(&self, name: &str, written: &str) -> bool {
        let path = self.path.join(name);
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
            && !self.is_source(&path)
            && fs::read(&path).is_ok_and(|bytes| digest(&bytes) == written)
            && fs::remove_file(&path).is_ok()
    }
}

fn digest(bytes: &[u8]) -> String {
    format!("{:?}", Digest::of_bytes(bytes))
}

fn read(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => Ok(Some(result.with_context(|| format!("cannot read `{}`", path.display()))?)),
    }
}

/// A hidden file beside `path`, ready to take its place.
fn stage(path: &Path, bytes: &[u8]) -> anyhow::Result<tempfile::TempPath> {
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    // Made by hand, since a temporary file is for its owner's eyes only.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}
