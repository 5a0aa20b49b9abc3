//! The built-in material, on a square that fills the picture.

use serde_json::{Value, json};

use crate::harness::*;

/// `top` begins the project file, and `lights` shine from one unit in front of the square's middle.
fn square(top: &str, material: Value, lights: &[Value]) -> Project {
    let corners = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let uvs = [0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    let lamp = |light| json!({"translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": light}}});
    let model = json!({
        "asset": {"version": "2.0"},
        "extensions": {"KHR_lights_punctual": {"lights": lights}},
        "nodes": (0..lights.len()).map(lamp).chain([json!({"mesh": 0})]).collect::<Value>(),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": "map.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "type": "VEC2", "count": 4},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 80}],
        "buffers": [{"uri": "m.bin", "byteLength": 80}],
    });
    let scene = format!("{top}\n{FRONT_CAMERA}[[node]]\nmesh = \"m.gltf\"\n");
    let project = Project::new(&[("reglow.toml", &scene), ("m.gltf", &model.to_string())]);
    project.write("m.bin", corners.into_iter().chain(uvs).flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    project
}

/// Lights a project with a panorama that has these colours above and below the horizon.
fn under(project: Project, above: Rgb, below: Rgb) -> Project {
    project.write("sky.png", Picture::from_fn(8, 4, |_, y| if y < 2 { above } else { below }).png());
    project.write("reglow.toml", format!("environment = \"sky.png\"\n{}", project.read("reglow.toml")));
    project
}

fn plastic(color: [f32; 4]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}})
}

fn with(mut material: Value, key: &str, value: Value) -> Value {
    material[key] = value;
    material
}

#[track_caller]
fn assert_near(found: Rgb, wanted: Rgb, tolerance: u8) {
    assert!((0..3).all(|channel| found[channel].abs_diff(wanted[channel]) <= tolerance), "{found:?} is not {wanted:?}");
}

#[test]
fn white_light_shows_the_base_colour_under_either_output_and_workflow() {
    let color = [0.5, 0.2, 0.1, 1.0];
    let glossy = json!({"diffuseFactor": color, "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0});
    for (top, material) in [
        ("", plastic(color)),
        ("output = \"srgb\"", plastic(color)),
        ("", json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})),
    ] {
        let picture = under(square(top, material, &[]), WHITE, WHITE).render(&[]);
        assert_near(picture.at(0.5, 0.5), [188, 124, 89], 14);
    }
}

#[test]
fn alpha_modes_keep_cut_or_blend() {
    for (mode, alpha, wanted) in
        [("OPAQUE", 0.0, RED), ("MASK", 0.4, BLUE), ("MASK", 0.6, RED), ("BLEND", 0.4, [102, 0, 153])]
    {
        let unlit = with(plastic([1.0, 0.0, 0.0, alpha]), "extensions", json!({"KHR_materials_unlit": {}}));
        let project = square("background = [0, 0, 1]", with(unlit, "alphaMode", mode.into()), &[]);
        project.render(&[]).assert_at(0.5, 0.5, wanted);
    }
}

#[test]
fn a_normal_map_and_a_back_face_turn_to_the_right_light() {
    let mapped = with(plastic([1.0; 4]), "normalTexture", json!({"index": 0}));
    let project = under(square("", with(mapped, "doubleSided", true.into()), &[]), RED, BLUE);
    project.write("map.png", Picture::from_fn(1, 1, |_, _| [128, 238, 192]).png());
    let [red, _, blue] = project.render(&[]).at(0.5, 0.5);
    assert!(red > 200 && blue < 100, "green in the map must tilt the surface up");
    project.write("reglow.toml", project.read("reglow.toml") + "rotation = [0, 180, 0]\n");
    let [red, _, blue] = project.render(&[]).at(0.5, 0.5);
    assert!(blue > 200 && red < 100, "the back of a surface that is tilted up looks down");
}

#[test]
fn each_kind_of_light_falls_off_as_it_should() {
    // In the middle and one unit to the side, a white Lambertian surface gives back 0.5 and 0.5 / √8 of a point light.
    let strength = std::f32::consts::FRAC_PI_2;
    for (light, middle, side) in [
        (json!({"type": "directional"}), 178, 178),
        (json!({"type": "point"}), 178, 102),
        (json!({"type": "point", "range": 1.4}), 153, 0),
        (json!({"type": "spot", "spot": {"outerConeAngle": 0.5}}), 178, 0),
    ] {
        let project = square("", plastic([1.0; 4]), &[with(light, "intensity", strength.into())]);
        let picture = under(project, BLACK, BLACK).render(&[]);
        assert_near(picture.at(0.5, 0.5), [middle; 3], 4);
        assert_near(picture.at(0.0, 0.5), [side; 3], 4);
    }
}

#[test]
fn the_middle_of_a_panorama_lies_towards_minus_z() {
    let shader = "#include <reglow/environment.wgsl>\n@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
        let directions = array(vec3f(0, 0, 1), vec3f(-1, 0, 0), vec3f(0, 0, -1), vec3f(1, 0, 0));
        return vec4f(environment_radiance(directions[u32(4.0 * uv.x)], 0.0), 1.0);
    }";
    let scene = "environment = \"sky.png\"\n[[pass]]\neffect = \"a.wgsl\"\n";
    let colours = [RED, GREEN, BLUE, YELLOW];
    let project = Project::new(&[("reglow.toml", scene), ("a.wgsl", shader)]);
    project.write("sky.png", Picture::from_fn(8, 4, |x, _| colours[(x as usize).div_ceil(2) % 4]).png());
    let picture = project.render(&[]);
    for (index, colour) in colours.into_iter().enumerate() {
        picture.assert_at(0.125 + 0.25 * index as f32, 0.5, colour);
    }
}
