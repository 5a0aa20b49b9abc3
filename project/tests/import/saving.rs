use std::fs;

use reglow_daemon::build_once;
use reglow_project::{Importer, Input, Scope, save_knobs};
use reglow_protocol::Knob;

use crate::fixture::fragment;

const EFFECT: &str = "shader = 'a.wgsl'\n[uniforms]\nv = [1, 2] # mine\n";

/// The project and the effect file after saving, or the refusal.
fn saved(project: &str, opened: &str, knobs: &[(&str, &str, &[f64])]) -> Result<[String; 2], String> {
    let folder = tempfile::tempdir().unwrap();
    let shader = fragment("struct U { n: i32 }\nvar<uniform> v: vec2f;\nvar<uniform> u: U;", "v, f32(u.n), 1.0");
    for (name, text) in [("reglow.toml", project), ("a.effect.toml", EFFECT), ("a.wgsl", &shader)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let engine = build_once(Importer::new(Input::new(&[folder.path().join(opened)]).unwrap(), Scope::Shown), |_, _| {});
    let knobs = knobs.iter().map(|&(effect, name, numbers)| {
        let knob = match engine.snapshot().scene.effects().find(|it| it.label == effect) {
            None => Knob::Param(name.into()),
            Some(effect) => Knob::Uniform { effect: effect.id.clone(), name: name.into() },
        };
        (knob, numbers.to_vec())
    });
    let result = save_knobs(engine.graph(), &knobs.collect());
    let texts = ["reglow.toml", "a.effect.toml"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    result.map(|()| texts.clone()).map_err(|error| {
        assert_eq!(texts, [project, EFFECT]);
        error.message
    })
}

#[test]
fn a_value_goes_where_it_is_set() {
    let project = "params.count = 1\n[[pass]]\nname = 'p'\neffect = 'a.effect.toml'\nuniforms = { n.link = 'count', 'v[1]' = 3 }\n";
    let expected = [project.replace("= 1", "= 7").replace("= 3", "= 0.25"), EFFECT.replace("[1,", "[0.5,")];
    assert_eq!(saved(project, "", &[("", "count", &[7.0]), ("p", "v", &[0.5, 0.25])]), Ok(expected));
    assert!(saved(project, "", &[("", "count", &[7.0]), ("p", "u.n", &[1.0])]).unwrap_err().contains("`link`"));
}

#[test]
fn a_value_that_is_shared_or_unset_goes_to_its_user() {
    let project = "[[pass]]\nname = 'p'\neffect = 'a.effect.toml'\n\n[[pass]]\neffect = 'a.effect.toml'\n";
    let expected = project.replace("'\n\n", "'\nuniforms = { \"u.n\" = 3, v = [1.0, 5.0] }\n\n");
    assert_eq!(saved(project, "", &[("p", "v", &[1.0, 5.0]), ("p", "u.n", &[3.0])]), Ok([expected, EFFECT.into()]));
}

#[test]
fn a_loose_effect_takes_values_and_a_loose_shader_cannot() {
    let expected = [String::new(), format!("{EFFECT}\"u.n\" = 3\n")];
    assert_eq!(saved("", "a.effect.toml", &[("a.effect.toml", "u.n", &[3.0])]), Ok(expected));
    assert!(saved("", "a.wgsl", &[("a.wgsl", "u.n", &[3.0])]).unwrap_err().contains("no project"));
}
