//! Shortens a GLSL shader that is compiled only for its diagnostics, as an editor's is at each keystroke.
//!
//! A function that has compiled before, as has everything that it uses, has no errors of its own. If it also touches no
//! uniform, input or output, its body cannot bear on any other diagnostic, and a stub can stand for it. The program then
//! has the right interface and the wrong code. Only the limits on a program's size go unchecked.

use std::hash::Hash;

use reglow_ir::ASSERTION;
use reglow_syntax::{Language, Lexer};

use super::items::{Item, Kind, items};
use super::names::{Names, blank, hash};
use crate::preprocess::{Expanded, language};

pub(crate) struct Abridged {
    /// With stubs and blanks of the same length as what they stand for, so that places still hold.
    pub source: Expanded,
    /// The functions that are known to have no errors once `source` has compiled without any.
    pub fingerprints: Vec<u64>,
}

/// `is_known` tells whether a fingerprint has come from an earlier text that compiled.
pub(crate) fn abridge(source: &Expanded, dialect: impl Hash, is_known: impl Fn(u64) -> bool) -> Option<Abridged> {
    let text = Some(&source.text).filter(|_| language(source.file()) == Language::Glsl)?;
    let items = items(text, Language::Glsl)?;
    let mut names = Names::new(text, &items, dialect)?;
    let reached = names.reached(|item| item.kind == Kind::Root, |_| true);
    let touching = names.leading_to(|item| touches_interface(text, item));

    let (mut fingerprints, mut stubs, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    for item in items.iter().filter(|item| item.kind == Kind::Function) {
        // An unused function is only parsed, so it has to be compiled anew when it comes into use.
        let id = names.id(item);
        let fingerprint = hash((names.fingerprint(item), reached[id]));
        fingerprints.push(fingerprint);
        if !is_known(fingerprint) {
            unknown.push(item.range.start);
        } else if let Some(stub) = stub(text, item).filter(|_| !touching[id]) {
            stubs.push((item.range.start, stub));
        }
    }
    let stub_of = |item: &Item| stubs.binary_search_by_key(&item.range.start, |it| it.0).ok().map(|at| &stubs[at].1);
    let is_root = |item: &Item| item.kind == Kind::Root || unknown.binary_search(&item.range.start).is_ok();
    let needed = names.reached(is_root, |item| stub_of(item).is_none());

    let mut bytes = text.clone().into_bytes();
    for item in items.iter().filter(|item| item.kind == Kind::Function) {
        if !needed[names.id(item)] {
            blank(&mut bytes[item.range.clone()]);
        } else if let Some(stub) = stub_of(item) {
            blank(&mut bytes[item.range.clone()]);
            bytes[item.range.start..][..stub.len()].copy_from_slice(stub.as_bytes());
        }
    }
    let mut source = source.clone();
    source.text = String::from_utf8(bytes).expect("only whole functions are replaced");
    Some(Abridged { source, fingerprints })
}

/// Whether a piece may declare a global variable, or uses something that decides what a program reads and writes.
fn touches_interface(text: &str, item: &Item) -> bool {
    let is_plain_struct = || text[item.range.clone()].trim_end_matches(';').trim_end().ends_with('}');
    let is_variable = match item.mentions.first() {
        _ if item.kind != Kind::Root => false,
        Some(&"const") => false,
        Some(&"struct") => !is_plain_struct(),
        _ => true,
    };
    let is_special = |name: &&str| {
        name.starts_with("gl_")
            || name.contains("sampler")
            || name.contains("image")
            || ["discard", ASSERTION].contains(name)
    };
    is_variable || item.mentions.iter().any(is_special)
}

/// The function with a body that does nothing, if that is no longer than the function.
fn stub(text: &str, function: &Item) -> Option<String> {
    let code = &text[function.range.clone()];
    let name = Lexer::new(code, Language::Glsl).find(|token| token.text == function.declares[0])?;
    let (result, header) = (code[..name.start].trim(), &code[..code.find('{')?]);
    let stub = if result == "void" { format!("{header}{{}}") } else { format!("{header}{{{result} r_;return r_;}}") };
    (stub.len() <= code.len()).then_some(stub)
}
