//! Leaves out the functions that a shader never calls, before a front end spends time on them.
//!
//! A shader often uses a little of a large library. Without the rest it compiles sooner, and an edit elsewhere in the
//! library leaves its text, and so its place in the cache, as it was. `abridge` goes further, for an editor.

mod abridge;
mod items;
mod names;

use std::hash::Hash;

pub(crate) use self::abridge::abridge;
use self::items::{Item, Kind, items};
use self::names::{Names, blank};
use crate::preprocess::{Expanded, language};

/// With less to leave out, checking that apart would cost more than it saves.
const MIN_BYTES: usize = 1024;

pub(crate) struct Shaken {
    /// With spaces for the functions that are left out, so that places still hold.
    pub source: Expanded,
    /// For each of those, a hash of all that decides whether it has errors.
    pub fingerprints: Vec<u64>,
}

pub(crate) fn shake(source: &Expanded, dialect: impl Hash) -> Option<Shaken> {
    let text = Some(&source.text).filter(|text| text.len() > MIN_BYTES)?;
    let items = items(text, language(source.file()))?;
    let mut names = Names::new(text, &items, dialect)?;
    let reached = names.reached(|item| item.kind == Kind::Root, |_| true);
    let unused = |item: &&Item| item.kind == Kind::Function && !reached[names.id(item)];
    let unused: Vec<_> = items.iter().filter(unused).collect();
    if unused.iter().map(|item| item.range.len()).sum::<usize>() < MIN_BYTES {
        return None;
    }

    let mut bytes = text.clone().into_bytes();
    unused.iter().for_each(|item| blank(&mut bytes[item.range.clone()]));
    let mut source = source.clone();
    source.text = String::from_utf8(bytes).expect("only whole tokens are blanked");
    Some(Shaken { source, fingerprints: unused.iter().map(|item| names.fingerprint(item)).collect() })
}
