//! Nodes and passes keep their ids through edits, and untouched nodes are not made again.

use std::sync::Arc;

use reglow_protocol::{EffectId, Item, Source, Work};

use crate::fixture::{Fixture, fragment};

fn quads(places: &[u32]) -> String {
    places
        .iter()
        .map(|x| format!("[[node]]\nmesh = 'quad'\neffect = 'a.wgsl'\ntranslation = [{x}, 0, 0]\nuniforms.k = 1\n"))
        .collect()
}

fn start(project: &str) -> Fixture {
    Fixture::new(&[("reglow.toml", project), ("a.wgsl", &fragment("var<uniform> k: f32;", "k"))])
}

fn node_ids(fixture: &Fixture) -> Vec<u64> {
    fixture.snapshot().scene.nodes.iter().map(|node| node.id.0).collect()
}

#[test]
fn an_unnamed_node_keeps_its_id() {
    let with_k = |x: u32| quads(&[x]).replace("k = 1", "k = 2");
    let inline = |x: u32| format!("{{ mesh = 'quad', effect = 'a.wgsl', translation = [{x}, 0, 0], uniforms.k = 1 }}");
    for (edit, text, expected) in [
        ("one is inserted", quads(&[9, 1, 2, 3]), vec![4, 1, 2, 3]),
        ("one is removed", quads(&[2, 3]), vec![2, 3]),
        ("they are reordered", quads(&[3, 1, 2]), vec![3, 1, 2]),
        ("one is moved", quads(&[1, 7, 3]), vec![1, 2, 3]),
        ("all are moved", quads(&[4, 5, 6]), vec![1, 2, 3]),
        ("one is edited and one inserted", quads(&[1, 9]) + &with_k(2) + &quads(&[3]), vec![1, 4, 2, 3]),
        ("one is edited and one removed", with_k(2) + &quads(&[3]), vec![2, 3]),
        ("a path has a slip", quads(&[1]) + &quads(&[2]).replace("a.wgsl", "b.wgsl") + &quads(&[3]), vec![1, 2, 3]),
        ("they are written anew", format!("node = [{}]", [9, 1, 2, 3].map(inline).join(", ")), vec![4, 1, 2, 3]),
    ] {
        assert_eq!(node_ids(start(&quads(&[1, 2, 3])).save("reglow.toml", text)), expected, "{edit}");
    }
}

#[test]
fn a_node_that_comes_back_is_itself_again() {
    let mut fixture = start(&quads(&[1, 2, 3]));
    assert_eq!(node_ids(fixture.save("reglow.toml", quads(&[1, 3])).save("reglow.toml", quads(&[2, 1, 3]))), [2, 1, 3]);
}

#[test]
fn an_edit_makes_only_its_own_node_anew_and_moves_the_lines_of_others() {
    let mut fixture = start(&quads(&[1, 2, 3]));
    let before = fixture.snapshot().scene;
    let after = fixture.save("reglow.toml", format!("background = [1, 0, 0]\n{}", quads(&[1, 7, 3]))).snapshot().scene;
    let kept = before.nodes.iter().zip(&after.nodes).map(|(old, new)| Arc::ptr_eq(old, new));
    assert_eq!(Vec::from_iter(kept), [true, false, true]);
    let last = Item::Effect(EffectId::Node(after.nodes[2].id));
    assert_eq!([&before, &after].map(|scene| scene.places.of(&last).line), [13, 14]);
}

#[test]
fn a_broken_pass_keeps_its_own_last_version_when_an_earlier_one_goes() {
    let pass = |rest: &str| format!("[[pass]]\neffect = 'a.wgsl'\n{rest}\n");
    let mut fixture = start(&(pass("target = 't'\nuniforms.k = 1") + &pass("uniforms.k = 2")));
    fixture.edit("reglow.toml", "k = 2", "k = [2, 2]");
    let scene = fixture.save("reglow.toml", pass("uniforms.k = [2, 2]")).snapshot().scene;
    let Work::FullScreen(effect) = &scene.passes[0].work else { panic!("{scene:?}") };
    assert!(scene.passes[0].targets.is_empty());
    assert_eq!(
        (effect.label.as_str(), &effect.bindings.uniforms["k"][0].source),
        ("a.wgsl", &Source::Value(vec![2.0]))
    );
}
