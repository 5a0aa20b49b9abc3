//! The output folder. Its manifest records which files are Reglow's; no others are ever replaced or deleted,
//! and neither is one that has been edited since.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};

use anyhow::{Context, bail, ensure};
use reglow_config::MANIFEST_FILE;
use reglow_output::Writer;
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
    /// The digest of the manifest without this key, which shows an edit by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    /// Reglow writes none, so these are edits too.
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

impl Manifest {
    fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

pub struct Folder<'a> {
    path: &'a Path,
    writer: Writer,
    old: Manifest,
}

impl<'a> Folder<'a> {
    pub fn open(path: &'a Path, writer: Writer) -> anyhow::Result<Self> {
        let file = path.join(MANIFEST_FILE);
        let old = read(&file)?.map(|bytes| serde_json::from_slice::<Manifest>(&bytes)).transpose();
        let old =
            old.with_context(|| format!("`{}` is damaged; delete it and the files that it lists", file.display()))?;
        let mut old = old.unwrap_or_default();
        ensure!(old.version <= VERSION, "`{}` was written by a newer Reglow", file.display());
        let is_unedited = old.digest.take().is_none_or(|written| written == digest(old.text().as_bytes()));
        ensure!(is_unedited, "`{}` was edited by hand; remove its `digest` to have it replaced", file.display());
        Ok(Self { path, writer, old })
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
            let (path, written) = (self.path.join(name), self.old.files.get(name));
            let is_own = written.is_some();
            match read(&path)? {
                _ if self.writer.is_source(&path) => {
                    bail!("`{}` is one of the project's sources; build into another folder", path.display())
                }
                Some(found) if *found == **bytes && !is_own => continue,
                Some(found) if *found == **bytes => {}
                Some(_) if !is_own => bail!("`{}` is in the way, and Reglow did not write it", path.display()),
                Some(found) if written != Some(&digest(&found)) => {
                    bail!("`{}` was edited by hand; move or delete it to have it built again", path.display())
                }
                _ => writes.push((path, &**bytes)),
            }
            new.files.insert(name.clone(), digest(bytes));
        }
        // Last, so that whoever sees a new manifest finds its files.
        new.digest = Some(digest(new.text().as_bytes()));
        let (path, manifest) = (self.path.join(MANIFEST_FILE), new.text());
        if read(&path)?.as_deref() != Some(manifest.as_bytes()) {
            writes.push((path, manifest.as_bytes()));
        }
        // A full disk shows while they are staged, before anything has changed.
        let staged = writes.iter().map(|(path, bytes)| {
            let folder = path.parent().unwrap_or(self.path);
            fs::create_dir_all(folder).with_context(|| format!("cannot make `{}`", folder.display()))?;
            self.writer.stage(path, |file| Ok(file.write_all(bytes)?))
        });
        for file in staged.collect::<Result<Vec<_>, _>>()? {
            file.commit()?;
        }
        let stale =
            self.old.files.iter().filter(|(name, _)| !files.contains_key(*name) && !new.files.contains_key(*name));
        Ok(writes.len() + stale.filter(|(name, digest)| self.delete(name, digest)).count())
    }

    /// A file that has been edited since, or that the project has come to use, is the user's now.
    fn delete(&self, name: &str, written: &str) -> bool {
        let path = self.path.join(name);
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
            && !self.writer.is_source(&path)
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
