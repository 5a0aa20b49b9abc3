//! A project that is parsed in sections means what it means when parsed whole.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use reglow_config::{Document, Project};
use reglow_protocol::{Diagnostic, File, FileName, Files, MemoryFiles};

fn file(text: &str) -> File {
    MemoryFiles::from_iter([("reglow.toml", text)]).read(&FileName::new("reglow.toml")).unwrap()
}

/// What a document says, and where.
fn summary(parsed: &Result<Document<Project>, Diagnostic>) -> Result<Vec<String>, &Diagnostic> {
    let Document { text, value } = parsed.as_ref()?;
    let nodes = value.node.iter().map(|node| {
        let uniforms = Vec::from_iter(node.uniforms.iter().map(|(key, it)| (&key.value, text.range(it.span))));
        format!("{:?} {:?} {:?} {uniforms:?}", text.range(node.span), node.name.as_deref(), node.scale)
    });
    Ok(nodes.chain([format!("{:?}", Project { node: Vec::new(), ..value.clone() })]).collect())
}

const PIECES: &[&str] = &[
    "[[node]]\n",
    "[[node]]\n",
    "[[node]] # one\r\nscale = 2\r\n\r\n",
    "  [[node]]\nname = 'a'\n",
    "[[node]]\nparent = 'a'\n[node.uniforms]\nk = [\n[true],\n]\n",
    "[[ node ]]\n",
    "[['node']]\n",
    "[node.uniforms]\nj = 1\n",
    "[[node]]\nuniforms.s = '''\n",
    "[[pass]]\neffect = '''\n",
    "[params]\n#'''\n",
    "'''\n",
    "[params]\nk = 1\n",
    "[[pass]]\nnodes = 'a'\n",
    "[target.t]\n",
    "node = []\n",
    "background = [0, 0, 1]\n",
];

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn sections_agree_with_the_whole(versions in prop::collection::vec(prop::collection::vec(prop::sample::select(PIECES), 0..6), 3)) {
        let mut previous = None;
        for pieces in versions {
            let file = file(&pieces.concat());
            let (parsed, whole) = (Document::parse_after(&file, previous.as_ref()), Document::parse(&file));
            prop_assert_eq!(summary(&parsed), summary(&whole));
            previous = parsed.ok().or(previous);
        }
    }
}

#[test]
fn only_edited_nodes_are_parsed_again() {
    let nodes =
        |scales: &[u32]| file(&String::from_iter(scales.iter().map(|it| format!("[[node]]\nscale = {it}\n\n"))));
    let old = Document::parse_after(&nodes(&[1, 2, 2, 3, 4]), None).unwrap();
    let new = Document::parse_after(&nodes(&[9, 1, 3, 2, 2, 2, 4]), Some(&old)).unwrap();
    let origins = new.value.node.iter().map(|new| old.value.node.iter().position(|old| Arc::ptr_eq(&old.0, &new.0)));
    assert_eq!(Vec::from_iter(origins), [None, Some(0), Some(3), Some(1), Some(2), None, Some(4)]);
}
