//! Caches that stay within a budget of bytes.

use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use reglow_protocol::{Digest, FileName};
use rustc_hash::FxHashMap;

/// Two generations: when the young one has spent half the budget, the old one goes. A hit makes an entry young again.
pub(crate) struct Cache<K, V> {
    generations: Mutex<Generations<K, V>>,
    budget: usize,
}

struct Generations<K, V> {
    young: FxHashMap<K, (Arc<V>, usize)>,
    old: FxHashMap<K, (Arc<V>, usize)>,
    young_bytes: usize,
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn new(budget: usize) -> Self {
        let generations = Generations { young: FxHashMap::default(), old: FxHashMap::default(), young_bytes: 0 };
        Self { generations: Mutex::new(generations), budget }
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        let mut generations = self.generations.lock();
        if let Some((value, _)) = generations.young.get(key) {
            return Some(value.clone());
        }
        let (key, (value, bytes)) = generations.old.remove_entry(key)?;
        drop(generations);
        self.insert(key, value.clone(), bytes);
        Some(value)
    }

    pub fn insert(&self, key: K, value: Arc<V>, bytes: usize) {
        if bytes > self.budget / 2 {
            return;
        }
        let mut generations = self.generations.lock();
        if generations.young_bytes + bytes > self.budget / 2 {
            generations.old = std::mem::take(&mut generations.young);
            generations.young_bytes = 0;
        }
        let replaced = generations.young.insert(key, (value, bytes)).map_or(0, |(_, bytes)| bytes);
        generations.young_bytes = generations.young_bytes + bytes - replaced;
    }
}

/// This many versions serve a file's variants and a run of undos, and memory still levels off soon.
const VERSIONS: usize = 32;

/// The last few results for each file.
pub(crate) struct Versions<V>(Cache<FileName, Vec<(Digest, Arc<V>, usize)>>);

impl<V> Versions<V> {
    pub fn new(budget: usize) -> Self {
        Self(Cache::new(budget))
    }

    pub fn get(&self, file: &FileName, key: Digest) -> Option<Arc<V>> {
        self.0.get(file)?.iter().find(|(known, ..)| *known == key).map(|(_, value, _)| value.clone())
    }

    /// Of two threads that insert for one file at once, one may lose its result, which costs only a compile.
    pub fn insert(&self, file: &FileName, key: Digest, value: Arc<V>, bytes: usize) {
        let (mut versions, mut total) = (vec![(key, value, bytes)], bytes);
        for version in self.0.get(file).iter().flat_map(|older| older.iter().take(VERSIONS - 1)) {
            if total + version.2 <= self.0.budget / 8 {
                total += version.2;
                versions.push(version.clone());
            }
        }
        self.0.insert(file.clone(), Arc::new(versions), total);
    }
}
