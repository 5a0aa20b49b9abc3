//! `reglow inspect`.

use serde_json::{Value, json};

use super::repository;
use crate::harness::*;

fn inspect(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.succeed(&["inspect", "--json", file])).unwrap()
}

fn effect() -> Project {
    Project::new(&[
        ("a.effect.toml", "vertex = \"a.vert\"\nfragment = \"a.frag\"\nstate = 11\n[uniforms]\ntint = [1, 0, 0]\n"),
        (
            "a.vert",
            "attribute vec3 a_Position;\nuniform mat4 u_MVPMatrix;\nvoid main() { gl_Position = u_MVPMatrix * vec4(a_Position, 1.0); }\n",
        ),
        (
            "a.frag",
            "uniform vec3 tint;\nuniform sampler2D fur;\nvoid main() { gl_FragColor = texture2D(fur, tint.xy); }\n",
        ),
    ])
}

#[test]
fn an_effect_shows_its_uniforms_attributes_and_state() {
    let project = effect();
    let found = inspect(&project, "a.effect.toml");
    assert_eq!(found["state"]["byte"], 11);
    assert_eq!(found["attributes"], json!([{ "name": "a_Position", "location": 0, "semantic": "POSITION" }]));
    assert_eq!(found["uniforms"][0]["supplied"], "model_view_projection");
    let tint = &found["uniforms"][1];
    assert_eq!(
        [&tint["type"], &tint["value"], &tint["declared"]],
        [&json!("vec3"), &json!([1, 0, 0]), &json!("a.frag:1")]
    );
    assert_eq!(found["resources"][0]["dimension"], "2d");
    let text = project.succeed(&["inspect", "a.effect.toml"]);
    assert!(["byte = 11", "u_MVPMatrix", "a_Position", "fur"].iter().all(|word| text.contains(word)), "{text}");
}

#[test]
fn a_shader_is_shown_as_its_project_uses_it() {
    let project = effect();
    project.write("reglow.toml", "[[node]]\nmesh = \"cube\"\neffect = \"a.effect.toml\"\n");
    assert_eq!(inspect(&project, "a.vert")["file"], "a.effect.toml");
}

#[test]
fn a_texture_shows_its_channels_at_each_step() {
    let project = Project::empty();
    project.write("a.png", Picture::from_fn(3, 2, |_, _| RED).png());
    let found = inspect(&project, "a.png");
    assert_eq!([&found["size"], &found["channels"]], [&json!([3, 2]), &json!("RGB")]);
    assert_eq!(found["formats"][1], json!({ "format": "rgb", "gpu": "RGBA", "shader": "RGB1" }));
    assert_eq!(found["formats"][3], json!({ "format": "r", "gpu": "R", "shader": "R001" }));
}

#[test]
fn a_models_mesh_comes_back_from_its_file_unchanged() {
    let (project, model) = (Project::empty(), repository("examples/showcase/models/orrery.gltf"));
    let found = inspect(&project, model.to_str().unwrap());
    assert!(["nodes", "materials", "images", "animations"].iter().all(|list| found[list][0].is_object()), "{found:#}");
    let text = project.succeed(&["inspect", model.to_str().unwrap(), "--mesh", "0"]);
    project.write("a.mesh.toml", &text);
    let (first, again) = (&found["primitives"][0], &inspect(&project, "a.mesh.toml")["primitives"][0]);
    ["vertices", "indices", "min", "max"].iter().for_each(|key| assert_eq!(first[key], again[key]));
    assert_eq!(project.succeed(&["inspect", "a.mesh.toml", "--mesh", "0"]), text);
}

#[test]
fn what_cannot_be_shown_is_explained() {
    let project = effect();
    project.write("b.wgsl", "fn").write("b.png", "PNG").write("b.mesh.toml", "positions = [[0,0,0], [1,0,0], [0,1,0]]");
    for (arguments, code, words) in [
        (&["b.wgsl"][..], 1, "b.wgsl:1"),
        (&["b.png"], 1, "b.png"),
        (&["gone.png"], 2, "gone.png"),
        (&["."], 2, "is a project"),
        (&["a.frag", "--mesh", "0"], 2, "no model"),
        (&["b.mesh.toml", "--mesh", "x"], 2, "no mesh `x`"),
    ] {
        let output = project.run(&[&["inspect"], arguments].concat());
        assert!(output.code == code && output.stderr.contains(words), "{arguments:?}: {}", output.stderr);
    }
}
