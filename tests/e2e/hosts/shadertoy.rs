//! Shadertoy's exports, and their way into a project and out again.

use serde_json::{Value, json};

use super::*;

const NOISE: &str = "/media/a/f735bee5b64ef98879dc618b016ecf7939a5756040c2cde21ccb15e69a6e1cfb.png";

/// An input in the API's form. `sampler` is its filter, its wrap, and "flip" or "srgb" where they are on.
fn input(channel: u32, kind: &str, id: u32, path: &str, sampler: &str) -> Value {
    let words = Vec::from_iter(sampler.split(' '));
    let flag = |word| words.contains(&word).to_string();
    let sampler = json!({ "filter": words[0], "wrap": words[1], "vflip": flag("flip"), "srgb": flag("srgb") });
    json!({ "channel": channel, "ctype": kind, "id": id, "src": path, "sampler": sampler })
}

fn tab(kind: &str, output: u32, code: &str, inputs: &[Value]) -> Value {
    json!({ "type": kind, "name": "", "code": code, "inputs": inputs, "outputs": [{ "id": output, "channel": 0 }] })
}

fn image(expression: &str, inputs: &[Value]) -> Value {
    tab("image", 37, &main_image(expression), inputs)
}

fn export(tabs: &[Value]) -> String {
    json!({ "Shader": { "info": { "name": "A \"test\"", "username": "zoë" }, "renderpass": tabs } }).to_string()
}

fn with_export(tabs: &[Value]) -> Project {
    Project::new(&[("x.json", &export(tabs))])
}

/// Buffer B counts frames in green, and Buffer A, which runs before it, copies the count that it finds into red.
fn counting_tabs() -> Vec<Value> {
    let buffer = |channel, id| input(channel, "buffer", id, "", "linear clamp flip");
    vec![
        image("texture(iChannel0, uv) + texture(iChannel3, uv)", &[buffer(0, 257), buffer(3, 258)]),
        tab("buffer", 258, &main_image("texture(iChannel1, uv) + STEP"), &[buffer(1, 258)]),
        tab("buffer", 257, &main_image("texture(iChannel0, uv).grba"), &[buffer(0, 258)]),
        tab("common", 0, "const vec4 STEP = vec4(0, 0.25, 0, 0);", &[]),
    ]
}

#[test]
fn tabs_run_in_the_site_s_order() {
    with_export(&counting_tabs()).render(&["x.json", "--frames", "4"]).assert_at(0.5, 0.5, [191, 255, 0]);
}

#[test]
fn the_site_s_own_form_opens_as_people_save_it() {
    let buffer = json!({ "channel": 0, "type": "buffer", "id": "XsXGR8", "filepath": "/media/previz/buffer01.png" });
    let feeder = json!({ "type": "buffer", "outputs": [{ "id": "XsXGR8" }], "code": main_image("vec4(0, 1, 0, 1)") });
    let text = format!("{:#}", json!([{ "renderpass": [image("texture(iChannel0, uv)", &[buffer]), feeder] }]));
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("\r\n]", ",\r\n]"));
    Project::new(&[("my shadér.json", &text)]).render(&["my shadér.json"]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn every_sampler_setting_counts() {
    let project = Project::empty();
    project.write("media/a/t.png", red_over_blue()).write("media/a/grey.png", plain([128; 3]));
    for (file, sampler, expression, colour) in [
        ("t", "linear clamp flip", "texture(iChannel0, vec2(0.5, 0.25))", BLUE),
        ("t", "linear clamp", "texture(iChannel0, vec2(0.5, 0.25))", RED),
        ("t", "linear clamp", "texture(iChannel0, vec2(0.5, 1.25))", BLUE),
        ("t", "linear repeat", "texture(iChannel0, vec2(0.5, 1.25))", RED),
        ("t", "linear clamp", "texture(iChannel0, vec2(0.5))", [128, 0, 128]),
        ("t", "nearest clamp", "texture(iChannel0, vec2(0.5, 0.49))", RED),
        ("t", "linear clamp", "textureLod(iChannel0, vec2(0.25), 9.0)", RED),
        ("t", "mipmap clamp", "textureLod(iChannel0, vec2(0.25), 9.0)", [128, 0, 128]),
        ("grey", "linear clamp srgb", "texture(iChannel0, uv)", [55; 3]),
    ] {
        let channel = input(0, "texture", 1, &format!("/media/a/{file}.png"), sampler);
        let picture = project.write("x.json", export(&[image(expression, &[channel])])).render(&["x.json"]);
        assert_eq!(picture.has(0.5, 0.5, colour), Ok(()), "{sampler}: {expression}");
    }
}

#[test]
fn stock_noise_has_a_stand_in_with_one_warning_until_the_file_is_there() {
    let noise = |channel| input(channel, "texture", 30, NOISE, "nearest repeat");
    let related = "vec4(texelFetch(iChannel0, ivec2(p), 0).r == texelFetch(iChannel1, ivec2(p) + ivec2(37, 17), 0).g, \
        iChannelResolution[0].x == 256.0, texture(iChannel2, uv).r, 1)";
    let project = with_export(&[image(related, &[noise(0), noise(1)])]);
    project.render(&["x.json"]).assert_like(&Picture::from_fn(SIZE, SIZE, |_, _| YELLOW), 0, 0.0);
    let output = project.run(&["check", "x.json"]);
    assert_eq!(output.stderr.matches("warning:").count(), 1, "{}", output.stderr);
    assert!(output.stderr.contains(&NOISE[1..]), "{}", output.stderr);

    project.write(&NOISE[1..], plain(RED));
    assert_eq!(project.check(&["x.json"]).diagnostics, []);
}

#[test]
fn the_cubemap_tab_is_read_by_direction() {
    let cube = "void mainCubemap(out vec4 o, vec2 p, vec3 from, vec3 to) { o = vec4(0.5 + 0.5 * to, 1); }";
    let channel = input(0, "cubemap", 41, "/media/a//media/previz/cubemap00.png", "linear clamp flip");
    let code = format!(
        "#define SKY(at) texture(iChannel0, at)\n\
        vec3 towards(vec2 uv) {{ uv *= vec2(6.283, 3.142); return vec3(sin(uv.y) * vec2(cos(uv.x), sin(uv.x)), cos(uv.y)); }}\n{}",
        main_image("abs(SKY(towards(uv)) - vec4(0.5 + 0.5 * towards(uv), 1))")
    );
    let picture =
        with_export(&[tab("image", 37, &code, &[channel]), tab("cubemap", 41, cube, &[])]).render(&["x.json"]);
    picture.assert_like(&Picture::from_fn(SIZE, SIZE, |_, _| BLACK), 2, 0.0);
}

#[test]
fn cubes_and_volumes_come_from_files_beside_the_export() {
    let inputs = [
        input(0, "cubemap", 22, "/media/a/c.png", "linear clamp"),
        input(1, "volume", 39, "/media/a/v.bin", "nearest repeat"),
    ];
    let project =
        with_export(&[image("texture(iChannel0, vec3(0, -1, 0)) + texture(iChannel1, vec3(0.5, 0.5, 1.75))", &inputs)]);
    for face in ["", "_1", "_2", "_3", "_4", "_5"] {
        project.write(&format!("media/a/c{face}.png"), plain(if face == "_3" { GREEN } else { BLUE }));
    }
    let header = [*b"BIN\0", 1_u32.to_le_bytes(), 1_u32.to_le_bytes(), 2_u32.to_le_bytes(), [1, 0, 0, 0]].concat();
    project.write("media/a/v.bin", [&header[..], &[0, 255]].concat()).render(&["x.json"]).assert_at(0.5, 0.5, YELLOW);
    project.write("media/a/v.bin", header);
    assert_eq!(errors(&project, &["x.json"]), ["media/a/v.bin:1: the file ends before its 1×1×2 samples do"]);
}

#[test]
fn a_lone_shader_s_cube_is_found_through_macros() {
    let code = format!(
        "#define SKY iChannel1\n#define LOOK(at) (texture(iChannel0, at.xy) + texture(SKY, at))\n{}",
        main_image("LOOK(vec3(1, 0, 0))")
    );
    let uniforms =
        "{ iChannel0 = 'r.png', iChannel1 = { cube = ['g.png', 'r.png', 'r.png', 'r.png', 'r.png', 'r.png'] } }";
    let project = Project::new(&[
        ("a.glsl", &code),
        ("reglow.toml", &format!("[[pass]]\neffect = 'a.glsl'\nuniforms = {uniforms}")),
    ]);
    project.write("r.png", plain(RED)).write("g.png", plain(GREEN)).render(&[]).assert_at(0.5, 0.5, YELLOW);
}

#[test]
fn errors_name_the_tab_and_its_own_line() {
    let project = Project::empty();
    for (code, expected) in [
        ("void mainImage(out vec4 c, vec2 p) {\n c = vec4(iTme); }", "2: cannot find `iTme` in this scope"),
        (
            "\nvoid mainImage(out vec4 c) { c = vec4(1); }",
            "2: `mainImage` must take `(out vec4 color, in vec2 position)`",
        ),
        ("void mainImage(out vec4 c, vec2 p) {\n c = vec4(1);", "2: the file ends too early"),
    ] {
        project
            .write("x.json", export(&[tab("image", 37, code, &[]), tab("common", 0, "\n\n\n", &[])]))
            .write("a.glsl", code);
        assert_eq!(errors(&project, &["x.json"]), [format!("x.json/image.glsl:{expected}")]);
        assert_eq!(errors(&project, &["a.glsl"]), [format!("a.glsl:{expected}")]);
    }
    project.write("a.glsl", main_image("vec4(iTme)"));
    assert!(project.run(&["check", "a.glsl"]).stderr.contains("did you mean `iTime`?"));
}

#[test]
fn nothing_in_an_export_leads_out_of_its_folder() {
    let project = Project::empty();
    project.write("../secret.png", plain(RED)).write("../secret.glsl", "");
    for path in ["/../secret.png", "media/../../secret.png", "..\\secret.png", "//secret.png", "C:/secret.png"] {
        let channel = input(0, "texture", 1, path, "linear clamp");
        project.write("x.json", export(&[image("texture(iChannel0, uv)", &[channel])]));
        let expected =
            format!("x.json:1: iChannel0 of the tab `image` names `{path}`, which is no file in the export's folder");
        assert_eq!(errors(&project, &["x.json"]), [expected]);
    }
    project.write(
        "x.json",
        export(&[tab("image", 37, &format!("#include \"../../secret.glsl\"\n{}", main_image("vec4(1)")), &[])]),
    );
    assert!(errors(&project, &["x.json"])[0].contains("reads no other file"));
}

#[test]
fn a_damaged_export_keeps_its_last_picture() {
    let project = with_export(&[image("vec4(1, 0, 0, 1)", &[])]);
    let mut window = project.window(&["watch", "--no-ui", "x.json"], [SIZE; 2]);
    window.shows(RED);
    project.write("x.json", "{ \"renderpass\": [\n{ \"type\": ");
    let event = window.process.next("built", |event| !event.errors().is_empty());
    assert_eq!((event.errors()[0].file.as_str(), event.errors()[0].line), ("x.json", 2));
    window.shows(RED);
    project.write("x.json", export(&counting_tabs()));
    window.shows(YELLOW);
}

#[test]
fn an_export_unpacks_and_packs_again() {
    let mut tabs = counting_tabs();
    tabs[0]["inputs"].as_array_mut().unwrap().push(input(1, "texture", 1, "/media/a/t.png", "nearest clamp"));
    tabs[0]["code"] = main_image("texture(iChannel0, uv) + texture(iChannel3, uv) * texture(iChannel1, uv).r").into();
    tabs.push(tab("sound", 38, "vec2 mainSound(int at, float time) { return vec2(0); }", &[]));
    let project = with_export(&tabs);
    let picture = project.write("media/a/t.png", red_over_blue()).render(&["x.json", "--frames", "3"]);

    project.succeed(&["init", "--from", "x.json", "toy"]);
    project.render(&["toy", "--frames", "3"]).assert_like(&picture, 0, 0.0);
    project
        .write("toy/step.glsl", project.read("toy/common.glsl"))
        .write("toy/common.glsl", "#include \"step.glsl\" // moved");
    project.succeed(&["build", "toy", "-o", "out"]);
    project.write("packed.json", project.read("out/shadertoy.json"));
    project.render(&["packed.json", "--frames", "3"]).assert_like(&picture, 0, 0.0);
    let packed: Value = serde_json::from_str(&project.read("packed.json")).unwrap();
    assert_eq!([&packed["info"]["name"], &packed["info"]["username"]], ["A \"test\"", "zoë"]);
    assert!(project.read("packed.json").contains("mainSound"));
}
