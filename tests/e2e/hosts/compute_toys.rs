//! Shaders from compute.toys.

use crate::harness::*;

/// An entry point that stores `colour` at each pixel, `id`.
fn image(colour: &str) -> String {
    format!(
        "@compute @workgroup_size(16, 16)
fn main_image(@builtin(global_invocation_id) id: uint3) {{
    if all(id.xy < textureDimensions(screen)) {{ textureStore(screen, id.xy, float4({colour}, 1)); }}
}}\n"
    )
}

#[test]
fn directives_decide_how_each_entry_point_runs() {
    let shader = "#define CELLS 4
#calcdefine GROUPS CELLS / 3
#storage cells array<u32, CELLS> // counts
#workgroup_count start GROUPS 1 1
#dispatch_once start
#workgroup_count count 1 1 1
#dispatch_count count 3
@compute @workgroup_size(1) fn start() { cells[0] += 1; }
@compute @workgroup_size(1) fn count() { cells[1] += dispatch.id; }
@compute @workgroup_size(8, 8) fn cover(@builtin(num_workgroups) groups: uint3) { cells[2] = groups.x; }\n";
    let shader = shader.to_owned() + &image("f32(cells[0] == 1 && cells[2] == 16), f32(cells[1] == 6), 0");
    let as_saved = format!("\u{feff}{}", shader.replace('\n', "\r\n"));
    for text in [shader, as_saved] {
        Project::new(&[("a.wgsl", &text)]).render(&["a.wgsl", "--frames", "2"]).assert_at(0.5, 0.5, YELLOW);
    }
}

#[test]
fn each_dispatch_reads_the_layers_that_the_one_before_left() {
    let add =
        "#dispatch_count add 2\n@compute @workgroup_size(16, 16) fn add(@builtin(global_invocation_id) id: uint3) {
        passStore(2, int2(id.xy), passLoad(2, int2(id.xy), 0) + 0.25);
    }\n";
    let show = image("passLoad(0, int2(id.xy), 0).r, textureSampleLevel(pass_in, nearest, float2(0.5), 2, 0).r, 0");
    Project::new(&[("a.wgsl", &(add.to_owned() + &show))])
        .render(&["a.wgsl", "--frames", "2"])
        .assert_at(0.5, 0.5, GREEN);
}

#[test]
fn the_json_gives_sliders_and_textures_and_colour_is_linear() {
    let colour = "custom.time * time.elapsed, textureSampleLevel(channel0, bilinear_repeat, float2(0.5, 1.25), 0).g, f32(mouse.click)";
    let json = r#"{"body": {"uniforms": [{"name": "time", "value": 0.25},], "textures": [{"img": "https://example.invalid/t.png?x"}]}}"#;
    let project = Project::new(&[("a.wgsl", &image(colour)), ("a.json", json)]);
    assert!(project.check(&["a.wgsl"]).diagnostics[0].message.contains("not on disk"));
    project.write("t.png", Picture::from_fn(4, 4, |_, y| if y < 2 { [0, 100, 0] } else { GREEN }).png());
    project.render(&["a.wgsl", "--time", "2"]).assert_at(0.5, 0.5, [188, 100, 0]);
}

#[test]
fn the_size_of_the_picture_is_known_at_compile_time() {
    let shader = format!("const_assert SCREEN_HEIGHT == {SIZE};\n{}", image("1, f32(id.x >= SCREEN_WIDTH / 2), 0"));
    let picture = Project::new(&[("a.wgsl", &shader)]).render(&["a.wgsl"]);
    picture.assert_at(0.49, 0.01, RED);
    picture.assert_at(0.51, 0.99, YELLOW);
}

#[test]
fn the_standard_includes_give_strings_and_tests_of_floats() {
    let start = r#"enable subgroups;
diagnostic(off, derivative_uniformity);
#include <string>
#include <float>
fn same(a: String, b: String) -> bool {
    var is_same = a.len == b.len;
    for (var at = 0u; at < a.len; at++) { is_same &= a.chars[at] == b.chars[at]; }
    return is_same;
}
"#;
    let colour = r#"f32(same(itoa(-105), strrev("501-")) && same(itoa(0), "0")), f32("\"é".chars[1] == 233), f32(isnormal(FLT_MAX))"#;
    Project::new(&[("a.wgsl", &(start.to_owned() + &image(colour)))]).render(&["a.wgsl"]).assert_at(0.5, 0.5, WHITE);
}

#[test]
fn an_include_is_taken_from_beside_the_shader_or_else_made_up() {
    let project =
        Project::new(&[("a.wgsl", &("#include \"Dave_Hoskins/hash\"\n".to_owned() + &image("hash32(float2(id.xy))")))]);
    let noise = project.render(&["a.wgsl"]);
    assert!(noise.pixels.windows(2).filter(|pair| pair[0] == pair[1]).count() < 10);
    project.write("Dave_Hoskins/hash.wgsl", "fn hash32(p: float2) -> float3 { return float3(0, 0, 1); }");
    project.render(&["a.wgsl"]).assert_at(0.5, 0.5, BLUE);
}

#[test]
fn it_can_be_one_pass_of_a_project() {
    let scene = "[[pass]]\neffect = \"a.wgsl\"\nuniforms = { \"custom.green\" = 1 }\n";
    let json = r#"{"uniforms": [{"name": "red", "value": 1}, {"name": "green", "value": 0}]}"#;
    let project =
        Project::new(&[("reglow.toml", scene), ("a.wgsl", &image("custom.red, custom.green, 0")), ("a.json", json)]);
    project.render(&[]).assert_at(0.5, 0.5, YELLOW);
}

#[test]
fn a_mistake_is_named_on_its_line() {
    for (line, cause) in [
        ("#workgroup_count main_image 1 1", "#workgroup_count ENTRY X Y Z"),
        ("#dispatch_count main_image 1000", "0 to 256"),
        ("#include \"someone/unknown\"", "downloads nothing"),
        ("const x = nope;", "nope"),
        ("#storage cells array<nope>", "nope"),
    ] {
        let errors = Project::new(&[("a.wgsl", &format!("\n{line}\n{}", image("0, 0, 0")))]).errors(&["a.wgsl"]);
        assert!(errors[0].line == 2 && errors[0].message.contains(cause), "{errors:?}");
    }
}

#[test]
fn the_wgsl_of_2022_runs() {
    let start = "type float3x3 = mat3x3<f32>;\nlet HALF = 0.5;\n";
    let shader = image("smoothStep(0.0, HALF, f32(atomicLoad(&atomic_storage[0]) + 1)), float3x3()[0].xy")
        .replace("@compute", "@stage(compute)");
    Project::new(&[("a.wgsl", &(start.to_owned() + &shader))]).render(&["a.wgsl"]).assert_at(0.5, 0.5, RED);
}
