//! Objects that live as long as plans go on asking for them.

use std::convert::Infallible;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct Pool<K, V> {
    /// Each with the round in which it was last asked for.
    entries: FxHashMap<K, (V, u64)>,
    round: u64,
}

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), round: 0 }
    }
}

impl<K: Hash + Eq, V> Pool<K, V> {
    pub fn try_get<E>(&mut self, key: K, make: impl FnOnce(&K) -> Result<V, E>) -> Result<&mut V, E> {
        use std::collections::hash_map::Entry;
        let (value, used) = match self.entries.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let value = make(entry.key())?;
                entry.insert((value, self.round))
            }
        };
        *used = self.round;
        Ok(value)
    }

    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        let Ok(value) = self.try_get(key, |key| Ok::<_, Infallible>(make(key)));
        value
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, (value, _))| (key, value))
    }

    pub fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        self.entries.retain(|_, (value, _)| keep(value));
    }

    /// Drops what was not asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.sweep_beyond(0, |_| 1);
    }

    /// As [`Self::sweep`], but spares the most recently used up to a total `weight` of `budget`.
    pub fn sweep_beyond(&mut self, budget: usize, weight: impl Fn(&K) -> usize) {
        let idle = self.entries.iter().filter(|(_, (_, used))| *used < self.round);
        let mut idle: Vec<_> = idle.map(|(key, (_, used))| (*used, weight(key))).collect();
        idle.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0;
        let first_too_many = idle.into_iter().find(|(_, weight)| {
            total += weight;
            total > budget
        });
        if let Some((round, _)) = first_too_many {
            self.entries.retain(|_, (_, used)| *used > round);
        }
        self.round += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::Pool;

    #[test]
    fn the_oldest_go_first_and_those_in_use_never() {
        let mut pool = Pool::default();
        for key in 0..10 {
            pool.get(100, |_| ());
            pool.get(key, |_| ());
            pool.sweep_beyond(6, |_| 2);
        }
        let mut keys: Vec<_> = pool.iter().map(|(key, _)| *key).collect();
        keys.sort_unstable();
        assert_eq!(keys, [6, 7, 8, 9, 100]);
        pool.sweep();
        assert_eq!(pool.iter().count(), 0);
    }
}
