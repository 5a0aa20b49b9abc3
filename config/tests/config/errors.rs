use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use reglow_config::{Effect, Mesh, Project, Read};

use crate::parse;

/// In each text, `§` marks where the error is. The text also goes through as Windows would save it.
#[track_caller]
fn assert_errors<T: Read + Debug>(cases: &[(&str, &str)]) {
    for &(marked, words) in cases {
        let before = &marked[..marked.find('§').unwrap()];
        let place = (before.split('\n').count() as u32, before.rsplit('\n').next().unwrap().chars().count() as u32 + 1);
        let text = marked.replace('§', "");
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            let error = parse::<T>(&text).expect_err(marked);
            assert!(error.message.contains(words), "{marked}\ngave: {}", error.message);
            assert_eq!((error.place.line, error.place.column), place, "{marked}");
            assert_eq!(error.place.text, marked.replace('§', "").lines().nth(place.0 as usize - 1).unwrap());
        }
    }
}

#[test]
fn slips_get_the_nearest_word() {
    assert_errors::<Project>(&[
        ("§backgruond = [0, 0, 0]", "did you mean `background`"),
        ("[[§nodes]]\nmesh = 'quad'", "did you mean `node`"),
        ("[[node]]\nname = 'é'\n§translaton = [1, 0, 0]", "did you mean `translation`"),
        ("camera = { near = 1, §Far = 2 }", "did you mean `far`"),
        ("[camera]\n§zoom = 2", "expected `position`, `target`, `up`, `fov`"),
        ("output = §'sRGB'", "did you mean `srgb`"),
        ("[target.a]\nformat = §'rgba16'", "did you mean `rgba16f`"),
        ("[params]\ngain = { value = 1, min = 0, §mx = 2 }", "did you mean `max`"),
        ("[[node]]\nname = 'rig'\n[[node]]\nparent = §'rug'", "did you mean `rig`"),
        ("[[node]]\nname = 'fox'\n[[pass]]\nnodes = [§'fix']", "did you mean `fox`"),
    ]);
    assert_errors::<Effect>(&[
        ("§fragmnet = 'a.frag'", "did you mean `fragment`"),
        ("shader = 'a.wgsl'\nstate.cull = §'bakc'", "did you mean `back`"),
        ("shader = 'a.wgsl'\nstate.blend.color.src_factor = §'src_alpha'", "did you mean `src-alpha`"),
        ("shader = 'a.wgsl'\n[attributes]\n§positon = 'p'", "did you mean `position`"),
    ]);
}

#[test]
fn values_of_the_wrong_shape_are_named() {
    assert_errors::<Project>(&[
        ("background = §[0, 0, 0, 1]", "expected a list of 3, found a list of 4"),
        ("background = [0, §'red', 0]", "expected a number"),
        ("§[node]\nmesh = 'quad'", "expected a list, found a table"),
        ("[[node]]\nscale = §[1, 2]", "a number, or a list of 3"),
        ("[[node]]\nvolume = §{ file = 'a.raw', type = 'u8' }", "`size` is missing"),
        ("[params]\ntint = §'red'", "expected a number"),
        ("[params]\nday = §2027-01-01", "date"),
        ("a = 1\n§a = 2", "duplicate"),
    ]);
    assert_errors::<Mesh>(&[
        ("positions = [[0, 0, 0], §[0, 0]]", "a list of 3"),
        ("positions = []\nindices = [§-1]", "a whole number from 0"),
    ]);
}

#[test]
fn absurd_numbers_are_refused() {
    assert_errors::<Project>(&[
        ("background = [§nan, 0, 0]", "finite"),
        ("[[node]]\nuniforms.k = §-inf", "finite"),
        ("[[node]]\nscale = §1e39", "finite"),
        ("[[node]]\ninstances = §99999999999999999999", "too large"),
        ("[[node]]\ninstances = §4000000000", "from 0 to 67108864"),
        ("[[node]]\nrotation = §[0, 0, 0, 0]", "quaternion"),
        ("[camera]\nfov = §180", "below 180"),
        ("[camera]\nnear = §0", "above 0"),
        ("[camera]\nnear = 2\nfar = §1", "beyond `near`"),
        ("[camera]\nposition = [1, 1, 1]\ntarget = §[1, 1, 1]", "must differ"),
        ("[target.a]\nsize = [§20000, 1]", "16384"),
        ("[target.a]\nscale = §0", "above 0"),
        ("[target.a]\nsamples = §3", "1, 2, 4"),
        ("[buffer.a]\nbytes = §3000000000", "2147483648"),
        ("[buffer.a]\nbytes = §6", "multiple of 4"),
        ("[[pass]]\neffect = 'a.wgsl'\ndispatch = [§70000]", "65535"),
        ("[params]\nk = { value = 1, min = 2, max = §1 }", "above `min`"),
    ]);
    assert_errors::<Effect>(&[("shader = 'a.wgsl'\nstate = §16", "from 0 to 15")]);
}

#[test]
fn keys_that_contradict_each_other_are_refused() {
    assert_errors::<Project>(&[
        ("[camera]\nfov = 30\nheight = §2", "either"),
        ("[[node]]\nmesh = 'quad'\nvertices = §3", "only one"),
        ("[[node]]\neffect = §'a.frag'", "no `mesh`"),
        ("[[node]]\nvertices = §3", "needs an `effect`"),
        ("[[node]]\nname = 'a'\n[[node]]\nname = §'a'", "also called `a`"),
        ("[[node]]\nname = 'a'\nparent = §'a'", "a → a"),
        ("node = [{ parent = 'b' },\n{ name = 'a', parent = §'b' }, { name = 'b', parent = 'a' }]", "a → b → a"),
        ("§[[pass]]\ntarget = 'a'", "`nodes` or an `effect`"),
        ("[[pass]]\nnodes = 'all'\ntarget = ['a', §'a']", "already draws"),
        ("[[pass]]\nnodes = 'all'\nuniforms = { §k = 1 }", "no uniforms"),
    ]);
    assert_errors::<Effect>(&[
        ("§state = 14", "needs a `shader`"),
        ("fragment = 'a.frag'\ncompute = §'a.comp'", "no other shader"),
        ("shader = 'a.wgsl'\ndefines = { §'A B' = 1 }", "macro"),
        ("shader = 'a.wgsl'\ndefines = { A = §\"1\\n#include <x>\" }", "one line"),
    ]);
}

#[test]
fn a_newer_version_is_reported_before_its_keys() {
    assert_errors::<Project>(&[("lights = 3\nversion = §2", "newer Reglow"), ("version = §0", "from 1 to 1")]);
    assert!(parse::<Project>("version = 1").is_ok());
}

const SAMPLE: &str = "background = [0, 0, 1]\n[camera]\nfov = 3\n[params]\nk = { value = 1, max = 2 }\n\
    [[node]]\nname = 'é'\nrotation = [1, 2, 3]\nuniforms.a.b = [1]\n[[node]]\nparent = 'é'\n[[pass]]\nnodes = ['é']\n";

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_gives_a_place_inside_it(
        edits in prop::collection::vec((0..SAMPLE.len(), 0..4_usize, "[\\[\\]{}'\"=.,\n\r#é0-9a-]{0,3}"), 1..4),
    ) {
        let mut text = SAMPLE.to_owned();
        for (at, length, new) in edits {
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), &new);
        }
        if let Err(error) = parse::<Project>(&text) {
            prop_assert!((1..=text.split('\n').count()).contains(&(error.place.line as usize)));
            prop_assert!(!error.message.is_empty());
        }
    }
}
