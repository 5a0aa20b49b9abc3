//! The listing of a folder, kept current one event at a time, so that a save costs the same however full its folder is.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use reglow_graph::Entry;
use reglow_protocol::FileName;
use rustc_hash::{FxHashMap, FxHashSet};

use super::own::OwnFiles;

/// [`Rules::most_listed`](reglow_graph::Rules::most_listed).
pub type MostListed = Box<dyn Fn(&FileName) -> usize + Send + Sync>;

/// A folder, and what decides which of its files are listed.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub name: &'a FileName,
    pub path: &'a Path,
    pub own: &'a OwnFiles,
    pub most_listed: &'a MostListed,
}

/// Files that compete for places in a listing: their extension, and the number of places.
type Group = (String, usize);

/// Everything in a folder but hidden names, and links to folders, which can form loops.
#[derive(Default)]
pub struct Listing {
    folders: BTreeSet<String>,
    times: FxHashMap<String, SystemTime>,
    /// The files of each group, newest first. One that turns out to be Reglow's own is taken out.
    groups: FxHashMap<Group, BTreeSet<(Reverse<SystemTime>, String)>>,
    /// The files that are known not to be Reglow's own.
    foreign: FxHashSet<String>,
}

impl Listing {
    pub fn scan(folder: Folder) -> io::Result<Self> {
        let mut listing = Self::default();
        for name in fs::read_dir(folder.path)?.flatten().filter_map(|entry| entry.file_name().into_string().ok()) {
            listing.refresh(folder, name);
        }
        Ok(listing)
    }

    /// Takes another look at one name, which need not exist any more.
    pub fn refresh(&mut self, folder: Folder, name: String) {
        let path = folder.path.join(&name);
        if name.starts_with('.') || folder.own.has_path(&path) {
            return;
        }
        // Digits are left out, or each of `log.1`, `log.2`… would have a group to itself.
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let extension = extension.replace(|c: char| c.is_ascii_digit(), "");
        let group = self.groups.entry((extension, (folder.most_listed)(&folder.name.join(&name)))).or_default();
        if let Some((name, time)) = self.times.remove_entry(&name) {
            group.remove(&(Reverse(time), name));
        }
        self.folders.remove(&name);
        self.foreign.remove(&name);

        let Ok(metadata) = fs::symlink_metadata(&path) else { return };
        if metadata.is_dir() {
            self.folders.insert(name);
            return;
        }
        let target = if metadata.is_symlink() { fs::metadata(&path).ok() } else { Some(metadata) };
        if let Some(time) = target.filter(Metadata::is_file).and_then(|file| file.modified().ok()) {
            group.insert((Reverse(time), name.clone()));
            self.times.insert(name, time);
        }
    }

    /// The folders, and the newest files of each group, in the order of their names.
    pub fn entries(&mut self, folder: Folder) -> Vec<Entry> {
        let mut listed = BTreeMap::from_iter(self.folders.iter().map(|name| (name.clone(), None)));
        for ((_, places), files) in &mut self.groups {
            let (end, mut own) = (listed.len().saturating_add(*places), Vec::new());
            for file @ (Reverse(time), name) in files.iter() {
                if listed.len() == end {
                    break;
                }
                if !self.foreign.contains(name) && OwnFiles::has_mark(&folder.path.join(name)) {
                    own.push(file.clone());
                } else {
                    self.foreign.insert(name.clone());
                    listed.insert(name.clone(), Some(*time));
                }
            }
            own.iter().for_each(|file| _ = files.remove(file));
        }
        listed.into_iter().map(|(name, modified)| Entry { name: folder.name.join(&name), modified }).collect()
    }
}
