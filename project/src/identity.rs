//! Which node or pass of the previous scene each new one continues.
//!
//! A file does not say that, so it is inferred: from untouched text, then from names, then from what is most alike.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use reglow_config::{self as config, Spanned, Uniforms};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// So many removed items are remembered, so that one which is cut and pasted, or commented out and in, is itself again.
const MOST_REMOVED: usize = 256;
/// Above this many pairs of leftovers, items are not compared each with each.
const MOST_COMPARISONS: usize = 1 << 16;

/// Hashes of the things that tell one item from another. None depends on where the item is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    name: Option<u64>,
    /// What it draws, and with what.
    kind: u64,
    /// The first says most about which one it is, and counts twice.
    details: [u64; 4],
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn hash_uniforms(uniforms: &Uniforms) -> u64 {
    hash(Vec::from_iter(uniforms.iter().map(|(key, value)| (&key.value, &value.value))))
}

impl Traits {
    pub fn of_node(node: &config::Node) -> Self {
        let volume = node.volume.as_ref().map(|volume| &volume.file.value);
        let [linear @ .., x, y, z, _] = node.transform().to_cols_array().map(f32::to_bits);
        Self {
            name: node.name.as_deref().map(hash),
            kind: hash((node.mesh.as_deref(), volume, node.effect.as_deref())),
            details: [hash([x, y, z]), hash(linear), hash(node.parent.as_deref()), hash_uniforms(&node.uniforms)],
        }
    }

    pub fn of_pass(pass: &config::Pass) -> Self {
        let names = |names: &[Spanned<String>]| hash(Vec::from_iter(names.iter().map(|name| &name.value)));
        let nodes = names(pass.nodes.as_ref().map_or(&[], |nodes| nodes.as_slice()));
        Self {
            name: pass.name.as_deref().map(hash),
            kind: hash(pass.effect.as_deref()),
            details: [names(pass.targets()), hash(pass.workgroups()), nodes, hash_uniforms(&pass.uniforms)],
        }
    }

    fn likeness(&self, other: &Self) -> usize {
        let weights = self.details.iter().zip(&other.details).zip([2, 1, 1, 1]);
        weights.filter(|((one, other), _)| one == other).map(|(_, weight)| weight).sum()
    }
}

/// The ids of one scene's nodes, or of its passes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identities {
    /// In the scene's order.
    items: Vec<(u64, Traits)>,
    removed: VecDeque<(u64, Traits)>,
    last_id: u64,
}

impl Identities {
    pub fn id(&self, index: usize) -> u64 {
        self.items[index].0
    }

    pub fn traits(&self, index: usize) -> Traits {
        self.items[index].1
    }

    /// The identities of the next scene's items, and for each the index of the item that it continues. `known` has that
    /// index already for the items whose text is untouched.
    pub fn follow(&self, new: Vec<Traits>, known: Vec<Option<usize>>) -> (Self, Vec<Option<usize>>) {
        let mut is_taken = vec![false; self.items.len()];
        known.iter().flatten().for_each(|&old| is_taken[old] = true);
        let mut matcher = Matcher { old: &self.items, new: &new, origins: known, is_taken };
        matcher.match_by(|traits| traits.name);
        matcher.match_by(|traits| Some(hash((traits.kind, traits.details))));

        let (mut removed, mut last_id) = (self.removed.clone(), self.last_id);
        let mut returned = FxHashMap::default();
        for index in matcher.new_left() {
            let is_same =
                |(_, old): &(u64, Traits)| *old == new[index] || old.name.is_some() && old.name == new[index].name;
            returned.extend(removed.iter().position(is_same).and_then(|at| Some((index, removed.remove(at)?.0))));
        }
        matcher.match_alike(|index| !returned.contains_key(&index));
        matcher.match_in_place(|index| !returned.contains_key(&index));

        matcher.old_left().into_iter().for_each(|old| removed.push_front(self.items[old]));
        removed.truncate(MOST_REMOVED);
        let origins = matcher.origins;
        let items = new.into_iter().enumerate().map(|(index, traits)| {
            let id = origins[index].map(|old| self.id(old)).or_else(|| returned.get(&index).copied());
            last_id += u64::from(id.is_none());
            (id.unwrap_or(last_id), traits)
        });
        (Self { items: items.collect(), removed, last_id }, origins)
    }
}

struct Matcher<'a> {
    old: &'a [(u64, Traits)],
    new: &'a [Traits],
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matcher<'_> {
    fn old_left(&self) -> Vec<usize> {
        (0..self.old.len()).filter(|&old| !self.is_taken[old]).collect()
    }

    fn new_left(&self) -> Vec<usize> {
        (0..self.new.len()).filter(|&new| self.origins[new].is_none()).collect()
    }

    fn pair(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.origins[new].is_none() {
            (self.is_taken[old], self.origins[new]) = (true, Some(old));
        }
    }

    /// Pairs items that have the same key, in their order.
    fn match_by(&mut self, key: impl Fn(&Traits) -> Option<u64>) {
        let mut waiting = FxHashMap::<u64, Vec<usize>>::default();
        for old in self.old_left().into_iter().rev() {
            key(&self.old[old].1).into_iter().for_each(|key| waiting.entry(key).or_default().push(old));
        }
        for new in self.new_left() {
            if let Some(old) = key(&self.new[new]).and_then(|key| waiting.get_mut(&key)?.pop()) {
                self.pair(old, new);
            }
        }
    }

    /// Pairs items of one kind, the most alike first. Two different names mean two different items.
    fn match_alike(&mut self, is_open: impl Fn(usize) -> bool) {
        let (old_left, mut new_left) = (self.old_left(), self.new_left());
        new_left.retain(|&new| is_open(new));
        if old_left.len() * new_left.len() > MOST_COMPARISONS {
            return;
        }
        let mut pairs = Vec::new();
        for (old, new) in old_left.iter().flat_map(|&old| new_left.iter().map(move |&new| (old, new))) {
            let (was, is) = (&self.old[old].1, &self.new[new]);
            if was.kind == is.kind && (was.name.is_none() || is.name.is_none()) {
                pairs.push((std::cmp::Reverse(was.likeness(is)), old.abs_diff(new), old, new));
            }
        }
        pairs.sort_unstable();
        pairs.into_iter().for_each(|(.., old, new)| self.pair(old, new));
    }

    /// Pairs items that follow the same item. That keeps one whose path or name is being retyped.
    fn match_in_place(&mut self, is_open: impl Fn(usize) -> bool) {
        for new in self.new_left().into_iter().filter(|&new| is_open(new)) {
            let old = if new == 0 { Some(0) } else { self.origins[new - 1].map(|before| before + 1) };
            if let Some(old) = old.filter(|&old| old < self.old.len()) {
                self.pair(old, new);
            }
        }
    }
}
