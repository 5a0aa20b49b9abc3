//! Objects that live as long as plans go on asking for them, or hold a lease on them.

use std::cell::RefCell;
use std::convert::Infallible;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// Keeps an object in its pool, so that whoever reuses it from plan to plan need not ask for it again.
#[derive(Clone, Default)]
pub struct Lease(Rc<()>);

/// The leases on all that was asked of some pools since they were last taken.
#[derive(Clone, Default)]
pub struct Leases(Rc<RefCell<Vec<Lease>>>);

impl Leases {
    pub fn take(&self) -> Vec<Lease> {
        self.0.take()
    }
}

struct Entry<V> {
    value: V,
    /// The last round in which it was in use. Each sweep ends a round.
    used: u64,
    lease: Lease,
}

pub struct Pool<K, V> {
    entries: FxHashMap<K, Entry<V>>,
    round: u64,
    leases: Leases,
}

impl<K: Hash + Eq, V> Pool<K, V> {
    pub fn new(leases: &Leases) -> Self {
        Self { entries: FxHashMap::default(), round: 0, leases: leases.clone() }
    }

    pub fn try_get<E>(&mut self, key: K, make: impl FnOnce(&K) -> Result<V, E>) -> Result<&mut V, E> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};
        let entry = match self.entries.entry(key) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let value = make(entry.key())?;
                entry.insert(Entry { value, used: self.round, lease: Lease::default() })
            }
        };
        entry.used = self.round;
        self.leases.0.borrow_mut().push(entry.lease.clone());
        Ok(&mut entry.value)
    }

    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        let Ok(value) = self.try_get(key, |key| Ok::<_, Infallible>(make(key)));
        value
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, entry)| (key, &entry.value))
    }

    pub fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        self.entries.retain(|_, entry| keep(&entry.value));
    }

    pub fn contains(&self, key: &K) -> bool {
        self.entries.contains_key(key)
    }

    /// Drops what nobody has a lease on, unless it was asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.sweep_beyond(0, |_| 1);
    }

    /// As [`Self::sweep`], but spares the most recently used up to a total `weight` of `budget`.
    pub fn sweep_beyond(&mut self, budget: usize, weight: impl Fn(&K) -> usize) {
        for entry in self.entries.values_mut().filter(|entry| Rc::strong_count(&entry.lease.0) > 1) {
            entry.used = self.round;
        }
        let idle = self.entries.iter().filter(|(_, entry)| entry.used < self.round);
        let mut idle: Vec<_> = idle.map(|(key, entry)| (entry.used, weight(key))).collect();
        idle.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0;
        let first_too_many = idle.into_iter().find(|(_, weight)| {
            total += weight;
            total > budget
        });
        if let Some((round, _)) = first_too_many {
            self.entries.retain(|_, entry| entry.used > round);
        }
        self.round += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::{Leases, Pool};

    #[test]
    fn the_oldest_go_first_and_those_in_use_never() {
        let leases = Leases::default();
        let mut pool = Pool::new(&leases);
        pool.get(100, |_| ());
        let held = leases.take();
        for key in 0..10 {
            pool.get(key, |_| ());
            leases.take();
            pool.sweep_beyond(6, |_| 2);
        }
        let mut keys: Vec<_> = pool.iter().map(|(key, _)| *key).collect();
        keys.sort_unstable();
        assert_eq!(keys, [6, 7, 8, 9, 100]);
        drop(held);
        pool.sweep();
        assert_eq!(pool.iter().count(), 0);
    }
}
