//! The built-in volume marchers.

use crate::harness::*;

const MARCHERS: [&str; 3] = ["first-hit", "accumulate", "mip"];

/// A volume of 16³ voxels before a green background. `rest` follows its node.
fn render(top: &str, marcher: &str, voxel: impl Fn([usize; 3]) -> u8, rest: &str) -> Picture {
    let volume = r#"volume = { file = "v.raw", size = [16, 16, 16], type = "u8", range = [0, 255] }"#;
    let scene = format!("background = [0, 1, 0]\n{top}\n[[node]]\n{volume}\neffect = \"{marcher}\"\n{rest}");
    let project = Project::new(&[("reglow.toml", &scene)]);
    project.write("blue.wgsl", "@fragment fn fs() -> @location(0) vec4f { return vec4f(0, 0, 1, 1); }");
    project.write("v.raw", (0..4096).map(|at| voxel([at % 16, at / 16 % 16, at / 256])).collect::<Vec<_>>());
    project.render(&[])
}

fn quad_at(z: f32) -> String {
    format!("[[node]]\nmesh = \"quad\"\neffect = \"blue.wgsl\"\ntranslation = [0, 0, {z}]\n")
}

#[test]
fn the_first_voxel_is_top_left_front_and_its_surface_hides_meshes() {
    let corner = |[x, y, z]: [usize; 3]| if x < 8 && y < 8 && (4..8).contains(&z) { 255 } else { 0 };
    for marcher in MARCHERS {
        render(FRONT_CAMERA, marcher, corner, &quad_at(0.35)).assert_at(0.375, 0.375, BLUE);
        let picture = render(FRONT_CAMERA, marcher, corner, &quad_at(0.15));
        assert!(picture.at(0.375, 0.375)[0] > 100, "{marcher}");
        picture.assert_at(0.625, 0.375, BLUE);
        picture.assert_at(0.375, 0.625, BLUE);
    }
}

#[test]
fn a_camera_inside_sees_what_lies_between_its_planes() {
    let walls = |[_, _, z]: [usize; 3]| match z {
        0..2 => 255,
        11..13 => 153,
        _ => 0,
    };
    let camera =
        |lens, far| format!("[camera]\nposition = [0, 0, 0.2]\ntarget = [0, 0, -1]\nnear = 0.01\nfar = {far}\n{lens}");
    for lens in ["fov = 60", "height = 0.5"] {
        // The box's own back is beyond the far plane.
        render(&camera(lens, 0.6), "mip", walls, "").assert_at(0.3, 0.6, [153; 3]);
        render(&camera(lens, 0.3), "mip", walls, "").assert_at(0.3, 0.6, GREEN);
    }
}

#[test]
fn a_mirrored_volume_is_still_drawn_and_both_outputs_agree() {
    let ramp = |[x, _, _]: [usize; 3]| if x < 8 { 102 } else { 204 };
    for output in ["raw", "srgb"] {
        let picture = render(&format!("output = \"{output}\"\n{FRONT_CAMERA}"), "mip", ramp, "scale = [-1, 1, 1]");
        picture.assert_at(0.35, 0.5, [204; 3]);
        picture.assert_at(0.65, 0.5, [102; 3]);
    }
}

#[test]
fn fog_thickens_with_its_density() {
    let [thin, thick] = [0.1, 1.0].map(|density| {
        render(FRONT_CAMERA, "accumulate", |_| 51, &format!("uniforms = {{ u_density = {density} }}")).at(0.5, 0.5)
    });
    assert!(thin[1] < 250 && thick[1] < thin[1] - 50, "{thin:?} {thick:?}");
}
