//! Projects of Ramses Composer.

use serde_json::{Value, json};

use super::{errors, red_over_blue};
use crate::harness::*;

const VERTEX: &str = "#version 310 es\nin vec3 a_Position; out vec2 at; uniform mat4 u_MVPMatrix;\n\
    void main() { at = a_Position.xy * 0.5 + 0.5; gl_Position = u_MVPMatrix * vec4(a_Position, 1.0); }";
const QUAD: &str = "positions = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]\nindices = [0, 1, 2, 0, 2, 3]";

fn fragment(declaration: &str, colour: &str) -> String {
    format!(
        "#version 310 es\nprecision highp float; in vec2 at; out vec4 o;\n{declaration}\nvoid main() {{ o = {colour}; }}"
    )
}

/// The object's id is its name.
fn object(kind: &str, name: &str, mut properties: Value) -> Value {
    (properties["objectID"], properties["objectName"]) = (name.into(), name.into());
    json!({ "typeName": kind, "properties": properties })
}

fn vector([x, y, z]: [f64; 3]) -> Value {
    json!({ "x": { "value": x }, "y": { "value": y }, "z": { "value": z } })
}

fn material(name: &str, uniforms: Value) -> Value {
    let options = json!({ "cullmode": 2, "depthFunction": 0, "blendOperationColor": 0 });
    let (fragment, uniforms) = (format!("{name}.frag"), json!({ "properties": uniforms }));
    object(
        "Material",
        name,
        json!({ "uriVertex": "a.vert", "uriFragment": fragment, "options": options, "uniforms": uniforms }),
    )
}

/// A quad with a private colour, if it is given one.
fn quad(name: &str, material: &str, tag: &str, colour: Option<Rgb>, translation: [f64; 3]) -> Value {
    let colour =
        colour.map(|it| json!({ "typeName": "Vec3f", "properties": vector(it.map(|part| f64::from(part) / 255.0)) }));
    let slot = json!({
        "material": { "typeName": "Material", "value": material },
        "private": { "typeName": "Bool", "value": colour.is_some() },
        "options": { "properties": { "cullmode": 2, "depthFunction": 0 } },
        "uniforms": { "typeName": "Table", "properties": { "colour": colour } },
    });
    let materials =
        json!({ "order": ["material"], "properties": { "material": { "typeName": "Table", "properties": slot } } });
    let tags = json!({ "properties": [{ "typeName": "String", "value": tag }] });
    object(
        "MeshNode",
        name,
        json!({ "mesh": "mesh", "materials": materials, "tags": tags, "translation": vector(translation) }),
    )
}

fn layer(name: &str, priorities: Value) -> Value {
    object(
        "RenderLayer",
        name,
        json!({ "renderableTags": { "properties": priorities }, "materialFilterMode": 1, "sortOrder": 0 }),
    )
}

/// These objects, with a camera that sees from −1 to 1 and a pass that draws the layer "main" to the window.
fn file(objects: &[Value]) -> String {
    let frustum =
        json!({ "nearPlane": 0.1, "farPlane": 9, "leftPlane": -1, "rightPlane": 1, "bottomPlane": -1, "topPlane": 1 });
    let common = [
        object("OrthographicCamera", "camera", json!({ "frustum": frustum, "translation": vector([0.0, 0.0, 5.0]) })),
        object("Mesh", "mesh", json!({ "uri": "quad.mesh.toml", "bakeMeshes": true })),
        object("RenderPass", "pass", json!({ "camera": "camera", "layers": ["main", null], "renderOrder": 5 })),
        material("plain", json!({})),
    ];
    format!("{:#}", json!({ "fileVersion": 2001, "instances": ([&common[..], objects].concat()) }))
}

fn project(objects: &[Value]) -> Project {
    let plain = fragment("uniform vec3 colour;", "vec4(colour, 1)");
    Project::new(&[("a.rca", &file(objects)), ("a.vert", VERTEX), ("plain.frag", &plain), ("quad.mesh.toml", QUAD)])
}

fn red_and_green(priorities: Value) -> [Value; 3] {
    let [red, green] = [("red", RED), ("green", GREEN)].map(|(name, it)| quad(name, "plain", name, Some(it), [0.0; 3]));
    [red, green, layer("main", priorities)]
}

#[test]
fn layers_give_the_order_and_every_file_reloads() {
    let project = project(&red_and_green(json!({ "red": 2, "green": 1 })));
    let window = project.window(&["watch", "a.rca", "--no-ui"], [SIZE; 2]);
    window.shows(RED);
    project.write(
        "a.rca",
        format!("\u{feff}{}", file(&red_and_green(json!({ "red": 0, "green": 1 }))).replace('\n', "\r\n")),
    );
    window.shows(GREEN);
    project.write("plain.frag", fragment("uniform vec3 colour;", "vec4(colour.rbg, 1)"));
    window.shows(BLUE);
}

#[test]
fn a_prefab_is_drawn_at_each_visible_instance() {
    let instance = |name, x: f64, is_visible: bool| {
        let (translation, scaling, tags) = (vector([x, 0.0, 0.0]), vector([0.25; 3]), json!({ "properties": ["all"] }));
        let rotation = vector([0.0, 0.0, 90.0]);
        object(
            "PrefabInstance",
            name,
            json!({ "template": "prefab", "translation": translation, "rotation": rotation, "scaling": scaling, "tags": tags, "visibility": is_visible }),
        )
    };
    let project = project(&[
        object("Prefab", "prefab", json!({ "children": ["part"] })),
        quad("part", "plain", "all", Some(GREEN), [2.0, 0.0, 0.0]),
        instance("left", -0.5, true),
        instance("right", 0.5, false),
        layer("main", json!({ "all": 0 })),
        object("LuaScript", "script", json!({})),
        object("LuaScript", "other script", json!({})),
    ]);
    let picture = project.render(&["a.rca"]);
    picture.assert_at(0.25, 0.25, GREEN);
    [(0.75, 0.25), (0.25, 0.75)].into_iter().for_each(|(x, y)| picture.assert_at(x, y, [0; 3]));
    assert!(matches!(&project.check(&["a.rca"]).diagnostics[..], [only] if only.message.contains("Lua")));
}

#[test]
fn a_render_target_is_upright_with_one_sample_or_four() {
    for (samples, declaration, colour) in [
        (1, "uniform sampler2D picture;", "texture(picture, at)"),
        (4, "uniform highp sampler2DMS picture;", "texelFetch(picture, ivec2(at * 16.0), 0)"),
    ] {
        let clear = json!({ "x": 0, "y": 0, "z": 1, "w": 1 });
        let project = project(&[
            object(
                "RenderBufferMS",
                "buffer",
                json!({ "width": 16, "height": 16, "format": 4, "sampleCount": samples }),
            ),
            object("RenderTarget", "target", json!({ "buffer0": "buffer" })),
            object(
                "RenderPass",
                "first",
                json!({ "camera": "camera", "layer0": "inner", "target": "target", "order": 1, "enableClearColor": true, "clearColor": clear }),
            ),
            layer("inner", json!({ "upper": 0 })),
            quad("upper", "plain", "upper", Some(RED), [0.0, 1.0, 0.0]),
            layer("main", json!({ "screen": 0 })),
            material("shown", json!({ "picture": { "typeName": "RenderBufferMS", "value": "buffer" } })),
            quad("screen", "shown", "screen", None, [0.0; 3]),
        ]);
        let picture = project.write("shown.frag", fragment(declaration, colour)).render(&["a.rca"]);
        picture.assert_at(0.5, 0.25, RED);
        picture.assert_at(0.5, 0.75, BLUE);
    }
}

#[test]
fn a_texture_starts_at_its_top_row_unless_it_is_flipped() {
    for (is_flipped, upper) in [(false, BLUE), (true, RED)] {
        let project = project(&[
            object("Texture", "texture", json!({ "uri": "t.png", "flipTexture": is_flipped })),
            material("shown", json!({ "picture": { "value": "texture" } })),
            quad("screen", "shown", "screen", None, [0.0; 3]),
            layer("main", json!({ "screen": 0 })),
        ]);
        project.write("shown.frag", fragment("uniform sampler2D picture;", "texture(picture, at)"));
        project.write("t.png", red_over_blue()).render(&["a.rca"]).assert_at(0.5, 0.25, upper);
    }
}

#[test]
fn what_cannot_be_drawn_is_an_error_that_names_the_part() {
    let good = file(&red_and_green(json!({ "red": 0 })));
    let tagged = |mut object: Value| {
        object["properties"]["tags"] = json!({ "properties": ["again"] });
        object
    };
    let instance =
        |name: &str, prefab: usize| object("PrefabInstance", name, json!({ "template": format!("p{prefab}") }));
    let doubling = (0..40).flat_map(|at| {
        let (one, other) = (format!("a{at}"), format!("b{at}"));
        [
            object("Prefab", &format!("p{at}"), json!({ "children": [one, other] })),
            instance(&one, at + 1),
            instance(&other, at + 1),
        ]
    });
    for (text, expected) in [
        (good.replace("\"a.vert\"", "\"../a.vert\""), "`../a.vert` lies outside"),
        (good.replace("\"quad.mesh.toml\"", "\"absent.gltf\""), "absent.gltf"),
        (
            good.replace("\"uriVertex\"", "\"uriGeometry\": \"a.geom\", \"uriVertex\""),
            "the Material `plain` has a geometry",
        ),
        (good.replace("\"cullmode\": 2", "\"cullmode\": 77"), "`cullmode` 77"),
        (good[..good.len() / 2].to_owned(), "damaged"),
        (file(&[tagged(layer("main", json!({ "again": 0 })))]), "`main` contains itself"),
        (file(&Vec::from_iter(doubling.chain([instance("root", 0)]))), "limit of 100000 nodes"),
        ("PK\u{3}\u{4}".to_owned(), "zip"),
    ] {
        let found = errors(project(&[]).write("a.rca", text), &["a.rca"]);
        assert!(
            found.first().is_some_and(|it| it.starts_with("a.rca:") && it.contains(expected)),
            "{expected}: {found:?}"
        );
    }
}
