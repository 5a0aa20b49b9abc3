//! Leaving out the functions that a shader never calls, before a front end spends time on them.
//!
//! A shader often uses a little of a large library. Without the rest it compiles sooner, and an edit elsewhere in the
//! library leaves its text, and so its place in the cache, as it was.

mod items;

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use self::items::{Item, Kind, items};
use crate::{Expanded, language};

/// With less to leave out, checking that apart would cost more than it saves.
const MIN_BYTES: usize = 1024;

/// Hashing recurses along chains of mentions.
const MAX_NAMES: usize = 20_000;

pub(crate) struct Shaken {
    /// With spaces for the functions that are left out, so that places still hold.
    pub source: Expanded,
    /// For each of those, a hash of all that decides whether it has errors.
    pub fingerprints: Vec<u64>,
}

pub(crate) fn shake(source: &Expanded, dialect: impl Hash) -> Option<Shaken> {
    let text = Some(&source.text).filter(|text| text.len() > MIN_BYTES)?;
    let items = items(text, language(source.file()))?;
    let mut names = Some(Names::new(text, &items)).filter(|names| names.ids.len() <= MAX_NAMES)?;
    let reached = names.reached();
    let unused = |item: &&Item| item.kind == Kind::Function && !reached[names.ids[item.declares[0]]];
    let unused: Vec<_> = items.iter().filter(unused).collect();
    if unused.iter().map(|item| item.range.len()).sum::<usize>() < MIN_BYTES {
        return None;
    }

    let mut bytes = text.clone().into_bytes();
    for item in &unused {
        bytes[item.range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    let mut source = source.clone();
    source.text = String::from_utf8(bytes).expect("only whole tokens are blanked");

    // What declares nothing, such as `precision` or `enable`, bears on everything.
    let settings: Vec<_> = items.iter().filter(|it| it.declares.is_empty()).map(|it| &text[it.range.clone()]).collect();
    let context = hash((dialect, settings));
    let fingerprints = unused.iter().map(|item| hash((context, item.declares[0], names.fingerprint(item)))).collect();
    Some(Shaken { source, fingerprints })
}

fn hash(value: impl Hash) -> u64 {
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

/// The graph of declared names, in which a name leads to those that its declarations mention.
struct Names<'a> {
    text: &'a str,
    items: &'a [Item<'a>],
    ids: FxHashMap<&'a str, usize>,
    declarations: Vec<Vec<&'a Item<'a>>>,
    states: Vec<State>,
    /// Names whose cycle is not yet complete.
    open: Vec<usize>,
}

impl<'a> Names<'a> {
    fn new(text: &'a str, items: &'a [Item<'a>]) -> Self {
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
        Self { text, items, states: vec![State::New; ids.len()], ids, declarations, open: Vec::new() }
    }

    fn reached(&self) -> Vec<bool> {
        let mut reached = vec![false; self.ids.len()];
        let mut pending: Vec<_> = self.items.iter().filter(|item| item.kind == Kind::Root).collect();
        while let Some(item) = pending.pop() {
            for &id in item.mentions.iter().filter_map(|name| self.ids.get(name)) {
                if !std::mem::replace(&mut reached[id], true) {
                    pending.extend(self.declarations[id].iter().filter(|item| item.kind != Kind::Root));
                }
            }
        }
        reached
    }

    fn fingerprint(&mut self, function: &Item) -> u64 {
        self.visit(self.ids[function.declares[0]]).0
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
