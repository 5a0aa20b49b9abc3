//! Save writes each value where the present one was written.

use std::fs;
use std::path::Path;

use reglow_daemon::build_once;
use reglow_project::{Importer, Input, Scope, save_knobs};
use reglow_protocol::{Numbers, Stage};

use crate::fixture::fragment;

type Settings<'a> = &'a [(&'a str, &'a [f64])];

/// Opens a file, sets values as `reglow set` would, runs `meanwhile`, and saves.
fn save(opened: &Path, settings: Settings, meanwhile: impl FnOnce()) -> Result<(), String> {
    let engine = build_once(Importer::new(Input::new(&[opened.into()]).unwrap(), Scope::Shown), |_, _| {});
    let knobs = settings.iter().flat_map(|&(name, numbers)| {
        engine
            .snapshot()
            .knobs_named(name, Some(numbers.len()))
            .unwrap()
            .into_iter()
            .map(|knob| (knob, numbers.to_vec()))
    });
    let knobs = knobs.collect();
    meanwhile();
    save_knobs(engine.graph(), &knobs).map_err(|refusal| {
        assert!(!refusal.is_error());
        refusal.message
    })
}

/// The files after the first has been opened and saved, or the refusal.
fn saved<const N: usize>(files: [(&str, &str); N], settings: Settings) -> Result<[String; N], String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let result = save(&folder.path().join(files[0].0), settings, || {});
    let texts = files.map(|(name, _)| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(result.is_ok() || texts == files.map(|(_, text)| text));
    result.map(|()| texts)
}

const EFFECT: &str = "shader = 'a.wgsl'\n[uniforms]\nv = [1, 2] # mine\n";

fn wgsl() -> String {
    fragment("struct U {\n  n: i32,\n}\nvar<uniform> v: vec2f;\nvar<uniform> u: U;", "v, f32(u.n), 1.0")
}

fn glsl(declaration: &str, colour: &str) -> String {
    format!("#version 330\n{declaration} // 0..9\nout vec4 o;\nvoid main() {{ o = vec4({colour}); }}\n")
}

#[test]
fn a_value_goes_where_it_is_set() {
    let project = "params.count = 1\n[[pass]]\nname = 'p'\neffect = 'a.effect.toml'\nuniforms = { n.link = 'count', 'v[1]' = 3 }\n";
    let files = [("reglow.toml", project), ("a.effect.toml", EFFECT), ("a.wgsl", &wgsl())];
    let expected = [project.replace("= 1", "= 7").replace("= 3", "= 0.25"), EFFECT.replace("[1,", "[0.5,"), wgsl()];
    assert_eq!(saved(files, &[("count", &[7.0]), ("v", &[0.5, 0.25])]), Ok(expected));
    assert!(saved(files, &[("count", &[7.0]), ("u.n", &[1.0])]).unwrap_err().contains("`link`"));
}

#[test]
fn a_value_that_is_shared_or_unset_goes_to_its_user() {
    let project = "[[pass]]\nname = 'p'\neffect = 'a.effect.toml'\n\n[[pass]]\neffect = 'a.effect.toml'\n";
    let files = [("reglow.toml", project), ("a.effect.toml", EFFECT), ("a.wgsl", &wgsl())];
    let expected = project.replace("'\n\n", "'\nuniforms = { \"u.n\" = 3, v = [1.0, 5.0] }\n\n");
    assert_eq!(saved(files, &[("p:v", &[1.0, 5.0]), ("p:n", &[3.0])]), Ok([expected, EFFECT.into(), wgsl()]));
}

#[test]
fn a_loose_effect_takes_values() {
    let result = saved([("a.effect.toml", EFFECT), ("a.wgsl", &wgsl())], &[("n", &[3.0])]);
    assert_eq!(result, Ok([format!("{EFFECT}\"u.n\" = 3\n"), wgsl()]));
}

#[test]
fn an_initialiser_takes_the_value_that_it_gave() {
    for (old, colour, numbers, new) in [
        ("float k = .5;", "k", &[-2.0][..], "float k = -2.0;"),
        ("float j, k = -1e0, l;", "k", &[0.25], "float j, k = 0.25, l;"),
        ("float k = 2.0 * 3.0;", "k", &[1.0], "float k = 1.0;"),
        ("float k = sqrt(4.0);", "k", &[9.0], "float k = 9.0;"),
        ("vec3 k = vec3(1, /* g */ .50, 0);", "k, 1", &[1.0, 0.5, 0.25], "vec3 k = vec3(1, /* g */ .50, 0.25);"),
        ("vec2 k = vec2(1.0);", "k, k", &[1.0, 2.0], "vec2 k = vec2(1.0, 2.0);"),
        ("uint k = 1u;", "k", &[3.0], "uint k = 3u;"),
        ("bool k = true;", "k", &[0.0], "bool k = false;"),
        ("float k[2] = float[2](1.0, 2.0);", "k[0] + k[1]", &[1.0, 3.0], "float k[2] = float[2](1.0, 3.0);"),
        ("vec2 k[1] = vec2[](vec2(0));", "k[0], 0, 0", &[1.0, 3.0], "vec2 k[1] = vec2[1](vec2(1.0, 3.0));"),
    ] {
        let [old, new] = [old, new].map(|it| glsl(&format!("uniform {it}"), colour));
        assert_eq!(saved([("a.frag", &old)], &[("k", numbers)]), Ok([new.clone()]));
        let project = "[[pass]]\neffect = 'a.frag'\n";
        assert_eq!(saved([("reglow.toml", project), ("a.frag", &old)], &[("k", numbers)]), Ok([project.into(), new]));
    }
}

#[test]
fn a_shared_initialiser_changes_only_if_all_its_users_do() {
    let (project, include) = ("[[node]]\nmesh = 'quad'\neffect = 'a.frag'\n".repeat(2), "uniform float k = 1.0;\n");
    let shader = glsl("#include \"k.glsl\"", "k");
    let files = [("reglow.toml", &*project), ("k.glsl", include), ("a.frag", &shader)];
    assert_eq!(saved(files, &[("k", &[2.0])]), Ok([project.clone(), include.replace('1', "2"), shader.clone()]));
    let expected = [format!("{project}uniforms = {{ k = 2.0 }}\n"), include.into(), shader.clone()];
    assert_eq!(saved(files, &[("quad 2:k", &[2.0])]), Ok(expected));
}

#[test]
fn a_loose_shader_without_an_initialiser_keeps_its_values_in_comments() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("a.wgsl"), format!("\u{feff}{}", wgsl().replace('\n', "\r\n")));
    fs::write(&path, &text).unwrap();
    for n in [3.0, -4.0] {
        save(&path, &[("n", &[n]), ("v", &[0.5, 2.0])], || {}).unwrap();
        let expected = text.replace("  n:", &format!("  // @default u.n = {n}\r\n  n:"));
        let expected = expected.replace("var<uniform> v", "// @default v = 0.5 2.0\r\nvar<uniform> v");
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    }
    let engine = build_once(Importer::new(Input::new(&[path]).unwrap(), Scope::Shown), |_, _| {});
    let uniforms = engine.snapshot().programs.values().flat_map(|program| program.stages()).flat_map(Stage::uniforms);
    assert_eq!(
        Vec::<Numbers>::from_iter(uniforms.filter_map(|it| it.initialiser().cloned())),
        [vec![-4.0], vec![0.5, 2.0]]
    );
    assert_eq!(engine.snapshot().report.diagnostics, []);
}

#[test]
fn a_file_that_has_changed_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("reglow.toml", "params.k = 1".into()), ("a.frag", glsl("uniform float k = 1.0;", "k"))] {
        let (path, edited) = (folder.path().join(name), format!("\n{text}"));
        fs::write(&path, &text).unwrap();
        save(&path, &[("k", &[2.0])], || fs::write(&path, &edited).unwrap()).unwrap_err();
        assert_eq!(fs::read_to_string(&path).unwrap(), edited);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [real, hard, link] = ["real.toml", "hard.toml", "a.toml"].map(|name| folder.path().join(name));
    fs::write(&real, "params.k = 1").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    fs::hard_link(&real, &hard).and_then(|()| symlink(&real, &link)).unwrap();
    save(&link, &[("k", &[2.0])], || {}).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&hard).unwrap(), "params.k = 2.0");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
}
