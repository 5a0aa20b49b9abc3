//! The graph of a text's declared names, in which a name leads to those that its declarations mention.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::items::{Item, Kind};

/// Hashing recurses along chains of mentions.
const MAX_NAMES: usize = 20_000;

/// Puts spaces in the place of code, and keeps its lines.
pub(super) fn blank(code: &mut [u8]) {
    code.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Clone, Copy)]
enum State {
    New,
    /// At this place in [`Names::open`].
    Open(usize),
    Hashed(u64),
}

pub(super) struct Names<'a> {
    text: &'a str,
    items: &'a [Item<'a>],
    ids: FxHashMap<&'a str, usize>,
    declarations: Vec<Vec<&'a Item<'a>>>,
    /// A hash of what bears on every function.
    context: u64,
    states: Vec<State>,
    /// Names whose cycle is not yet complete.
    open: Vec<usize>,
}

impl<'a> Names<'a> {
    /// `None` if there are too many.
    pub fn new(text: &'a str, items: &'a [Item<'a>], dialect: impl Hash) -> Option<Self> {
        let (mut ids, mut declarations) = (FxHashMap::default(), Vec::<Vec<_>>::new());
        for item in items {
            for &name in &item.declares {
                let id = *ids.entry(name).or_insert(declarations.len());
                declarations.resize_with(declarations.len().max(id + 1), Vec::new);
                if declarations[id].last().is_none_or(|last: &&Item| last.range != item.range) {
                    declarations[id].push(item);
                }
            }
        }
        // What declares nothing, such as `precision` or `enable`, bears on everything.
        let settings = items.iter().filter(|item| item.declares.is_empty()).map(|item| &text[item.range.clone()]);
        let (context, states) = (hash((dialect, Vec::from_iter(settings))), vec![State::New; ids.len()]);
        (ids.len() <= MAX_NAMES).then_some(Self { text, items, ids, declarations, context, states, open: Vec::new() })
    }

    pub fn id(&self, function: &Item) -> usize {
        self.ids[function.declares[0]]
    }

    /// By id, whether a root declares or leads to a name. Only the mentions of items that are `followed` count.
    pub fn reached(&self, is_root: impl Fn(&Item) -> bool, is_followed: impl Fn(&Item) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.ids.len()];
        let roots = self.items.iter().filter(|item| is_root(item));
        let mut pending = Vec::from_iter(roots.flat_map(|item| item.mentions.iter()));
        while let Some(name) = pending.pop() {
            if let Some(&id) = self.ids.get(name).filter(|&&id| !std::mem::replace(&mut reached[id], true)) {
                let items = self.declarations[id].iter().filter(|item| item.kind != Kind::Root && is_followed(item));
                pending.extend(items.flat_map(|item| &item.mentions));
            }
        }
        reached
    }

    /// By id, whether a name is declared by, or leads to, an item that `is_goal`.
    pub fn leading_to(&self, is_goal: impl Fn(&Item) -> bool) -> Vec<bool> {
        let (mut leads, mut users) = (vec![false; self.ids.len()], vec![Vec::new(); self.ids.len()]);
        for item in self.items {
            item.mentions.iter().filter_map(|name| self.ids.get(name)).for_each(|&id| users[id].push(item));
        }
        let mut pending = Vec::from_iter(self.items.iter().filter(|item| is_goal(item)));
        while let Some(item) = pending.pop() {
            for id in item.declares.iter().map(|name| self.ids[name]) {
                leads[id] = true;
                pending.append(&mut users[id]);
            }
        }
        leads
    }

    /// A hash of all that decides whether a function has errors.
    pub fn fingerprint(&mut self, function: &Item) -> u64 {
        hash((self.context, function.declares[0], self.visit(self.id(function)).0))
    }

    /// A hash of all the text that a name leads to, and the first open name that it does. The names of a cycle share
    /// the hash of the first of them, as in Tarjan's algorithm.
    fn visit(&mut self, id: usize) -> (u64, usize) {
        let place = match self.states[id] {
            State::Hashed(hash) => return (hash, usize::MAX),
            State::Open(place) => return (0, place),
            State::New => self.open.len(),
        };
        self.states[id] = State::Open(place);
        self.open.push(id);
        let (mut hasher, mut first) = (DefaultHasher::new(), place);
        for item in self.declarations[id].clone() {
            // A declaration of several names is read under the first, and the others lead to that.
            let leader = self.ids[item.declares[0]];
            let mentions = if leader == id { &item.mentions[..] } else { &item.declares[..1] };
            (leader == id).then(|| &self.text[item.range.clone()]).hash(&mut hasher);
            for name in mentions {
                let Some(&next) = self.ids.get(name) else { continue };
                let (hash, open) = self.visit(next);
                // GLSL sees only what is declared above.
                let above = self.declarations[next].partition_point(|other| other.range.start < item.range.start);
                (hash, above).hash(&mut hasher);
                first = first.min(open);
            }
        }
        if first == place {
            self.open.drain(place..).for_each(|id| self.states[id] = State::Hashed(hasher.finish()));
            first = usize::MAX;
        }
        (hasher.finish(), first)
    }
}
