use serde_json::{Value, json};

use super::{assert_near, scene, square, unlit};
use crate::harness::*;

fn smooth([red, green, blue]: [f32; 3], extensions: Value) -> Value {
    let surface = json!({"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": 0});
    json!({"pbrMetallicRoughness": surface, "extensions": extensions})
}

/// The square in an environment of one colour.
fn under(light: Rgb, top: &str, keys: &str, material: Value) -> Project {
    let project = scene(&format!("environment = \"sky.png\"\n{top}"), keys, square(material), &[]);
    project.write("sky.png", Picture::from_fn(8, 4, |_, _| light).png());
    project
}

/// A wall behind the square, red on the left and blue on the right.
fn before_a_wall(top: &str, keys: &str, material: Value) -> Picture {
    let wall = "[[node]]\nmesh = \"quad\"\neffect = \"wall.frag\"\ntranslation = [0, 0, -2]";
    let shader = "varying vec2 v_texcoord; void main() { gl_FragColor = v_texcoord.x < 0.5 ? vec4(1, 0, 0, 1) : vec4(0, 0, 1, 1); }";
    under(BLACK, top, &format!("{keys}\n{wall}"), material).write("wall.frag", shader).render(&[])
}

#[test]
fn glass_shows_tints_bends_and_blurs_what_is_behind_it() {
    let clear = json!({"transmissionFactor": 1});
    let glass =
        |volume: Value| smooth([1.0; 3], json!({"KHR_materials_transmission": clear, "KHR_materials_volume": volume}));
    for top in ["", "output = \"srgb\"", "samples = 1"] {
        assert_near(before_a_wall(top, "", glass(json!({}))).at(0.25, 0.5), [250, 0, 0], 4);
    }
    let tinted = glass(json!({"thicknessFactor": 2, "attenuationDistance": 1, "attenuationColor": [0.5, 1, 1]}));
    assert_near(before_a_wall("", "", tinted).at(0.25, 0.5), [134, 0, 0], 4);
    // A thick pane that is turned shifts the wall's edge to one side.
    let [thin, thick] = [0, 1]
        .map(|thickness| before_a_wall("", "rotation = [0, 45, 0]", glass(json!({"thicknessFactor": thickness}))));
    assert!(thin.at(0.55, 0.5)[2] > 200 && thick.at(0.55, 0.5)[0] > 200);
    let mut frosted = glass(json!({}));
    frosted["pbrMetallicRoughness"]["roughnessFactor"] = 0.7.into();
    let [red, _, blue] = before_a_wall("", "", frosted).at(0.48, 0.5);
    assert!(red > 90 && blue > 90, "{red}, {blue}");
}

#[test]
fn each_layer_reflects_what_its_equations_say() {
    // Black plastic under an even white light, seen head on, without a tone map: the colour is the reflectance.
    let film = json!({"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": 69});
    for (extensions, wanted) in [
        (json!({}), [60; 3]),
        (json!({"KHR_materials_ior": {"ior": 3}}), [138; 3]),
        (json!({"KHR_materials_specular": {"specularFactor": 0}}), [0; 3]),
        (json!({"KHR_materials_specular": {"specularColorFactor": [10, 1, 0]}}), [170, 60, 17]),
        (
            json!({"KHR_materials_specular": {"specularFactor": 0}, "KHR_materials_clearcoat": {"clearcoatFactor": 1}}),
            [56; 3],
        ),
        (json!({"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 1}}), [122, 55, 55]),
        // A film of a quarter of green's wavelength reflects ((2² − 1.5) / (2² + 1.5))² of it.
        (json!({"KHR_materials_iridescence": film}), [124, 126, 120]),
    ] {
        let picture = under(WHITE, "tone_map = false", "", smooth([0.0; 3], extensions)).render(&[]);
        assert_near(picture.at(0.5, 0.5), wanted, 6);
    }
}

#[test]
fn anisotropy_stretches_a_highlight_along_the_grain() {
    let lamp = "[[node]]\nlight = { type = \"point\", intensity = 0.3 }\ntranslation = [0, 0, 1]";
    let [along_u, along_v] = [0.0, std::f32::consts::FRAC_PI_2].map(|rotation| {
        let brushed = json!({"KHR_materials_anisotropy": {"anisotropyStrength": 0.9, "anisotropyRotation": rotation}});
        let picture =
            under(BLACK, "", lamp, json!({"pbrMetallicRoughness": {"roughnessFactor": 0.3}, "extensions": brushed}))
                .render(&[]);
        i32::from(picture.at(0.8, 0.5)[0]) - i32::from(picture.at(0.5, 0.8)[0])
    });
    assert!(along_u > 60 && along_v < -60, "{along_u}, {along_v}");
}

#[test]
fn light_above_one_reaches_a_later_pass() {
    let glowing = json!({"emissiveFactor": [1, 0, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}});
    let passes =
        "[[pass]]\nnodes = \"all\"\ntarget = \"hdr\"\n[[pass]]\neffect = \"a.frag\"\nuniforms.t = { target = \"hdr\" }";
    let project = under(BLACK, "output = \"srgb\"\ntone_map = false\nexposure = 2", passes, glowing);
    project.write("a.frag", "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0.5)) / 16.0; }");
    assert_near(project.render(&[]).at(0.5, 0.5), [188, 0, 0], 2);
}

#[test]
fn the_sky_is_the_environment_behind_everything() {
    let project = under(BLACK, "tone_map = false", "scale = 0.2\n[[node]]\neffect = \"sky\"", unlit([0.0, 1.0, 0.0]));
    project.write("sky.png", Picture::from_fn(64, 32, |_, y| if y < 16 { RED } else { BLUE }).png());
    let picture = project.render(&[]);
    assert_eq!([0.1, 0.5, 0.9].map(|y| picture.at(0.5, y)), [RED, GREEN, BLUE]);
}

#[test]
fn a_blinding_lamp_is_dimmed_unless_the_project_sets_an_exposure() {
    let mut model = square(json!({"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0, 0, 1], "metallicFactor": 0}}));
    model["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 54_351}]}});
    model["nodes"] =
        json!([{"mesh": 0}, {"translation": [4, 1, 6], "extensions": {"KHR_lights_punctual": {"light": 0}}}]);
    let [dimmed, physical] =
        ["", "exposure = 1"].map(|top| scene(top, "", model.clone(), &[]).render(&[]).at(0.5, 0.5));
    assert!(dimmed[0] > 200 && dimmed[1] < 90 && physical[1] > 240, "{dimmed:?}, {physical:?}");
}
