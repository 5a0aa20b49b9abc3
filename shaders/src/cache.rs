//! Results kept within a budget of bytes.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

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
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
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
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        if generations.young_bytes + bytes > self.budget / 2 {
            generations.old = std::mem::take(&mut generations.young);
            generations.young_bytes = 0;
        }
        let replaced = generations.young.insert(key, (value, bytes)).map_or(0, |(_, bytes)| bytes);
        generations.young_bytes = generations.young_bytes + bytes - replaced;
    }
}
