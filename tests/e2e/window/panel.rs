//! The panel's sliders, switches and scene tree.

use super::*;

/// Heights in the panel.
const TABS: i16 = 27;
const FIRST_VALUE: i16 = 85;
const SECOND_VALUE: i16 = 109;
const THIRD_VALUE: i16 = 133;

const SCENE: &str = "# Mine.\n[params]\ngain = { value = 0.0, min = 0, max = 1 }  # how red\n\n\
    [[pass]]\neffect = \"a.frag\"\nuniforms = { k = { link = \"gain\" } }\n";

fn open_panel(window: &Window) -> Hands<'_> {
    let hands = Hands::on(&window.screen);
    hands.press(&[hands::TAB]);
    until(window, "a panel", |picture| has_card(picture, 0.975, 0.1));
    hands
}

#[track_caller]
fn holds(project: &Project, text: &str) {
    eventually(|| {
        Some(project.read("reglow.toml")).filter(|now| now == text).ok_or_else(|| project.read("reglow.toml"))
    });
}

#[test]
fn a_slider_shows_in_every_viewer_and_is_saved_on_request() {
    let project = Project::new(&[("reglow.toml", SCENE), ("a.frag", &shader("uniform float k;", "k, 1.0, 0.0"))]);
    let mut window = open(&project, &["watch"]);
    let other = open(&project, &["view", "--no-ui"]);
    let hands = open_panel(&window);
    hands.point([340, FIRST_VALUE]);
    hands.set_button(Button::Left, true);
    until(&other, "a change", |picture| picture.at(0.5, 0.5) != GREEN);
    hands.point([479, FIRST_VALUE]);
    window.shows_at(0.2, 0.5, YELLOW);
    other.shows(YELLOW);
    hands.set_button(Button::Left, false);
    assert_eq!(project.read("reglow.toml"), SCENE);
    hands.press(&[hands::CONTROL, 's']);
    holds(&project, &SCENE.replace("value = 0.0", "value = 1.0"));
    assert_eq!(window.process.presented().pipelines_compiled, 0);
    window.shows_at(0.2, 0.5, YELLOW);
}

#[test]
fn uniforms_of_structs_and_arrays_are_switched_typed_and_reset() {
    let scene = format!("{ONE_PASS}uniforms = {{ lamp.on = false, weights = [0.0, 0.0] }}\n");
    let declarations = "struct Lamp { bool on; }; uniform Lamp lamp; uniform float weights[2];";
    let project = Project::new(&[
        ("reglow.toml", &scene),
        ("a.frag", &shader(declarations, "lamp.on, weights[0], 1.0 - weights[1]")),
    ]);
    let window = open(&project, &["watch"]);
    let hands = open_panel(&window);
    hands.click(Button::Left, [326, SECOND_VALUE]);
    window.shows_at(0.2, 0.5, [255, 0, 255]);
    let field = |picture: &Picture| picture.at(0.955, f32::from(THIRD_VALUE) / 360.0);
    hands.click(Button::Left, [440, THIRD_VALUE]);
    until(&window, "a field to type in", |picture| field(picture)[2] < 30);
    hands.write("0.4");
    hands.press(&[hands::ENTER]);
    window.shows_at(0.2, 0.5, [255, 102, 255]);
    hands.click(Button::Left, [250, SECOND_VALUE]);
    window.shows_at(0.2, 0.5, [0, 102, 255]);
    hands.press(&[hands::CONTROL, 's']);
    holds(&project, &scene.replace("[0.0, 0.0]", "[0.4, 0.0]"));
}

#[test]
fn a_node_is_hidden_with_its_descendants_among_thousands() {
    let mut scene = format!("background = [0, 0, 1]\n{FRONT_CAMERA}[[node]]\nname = \"group\"\n");
    scene += "[[node]]\nparent = \"group\"\nmesh = \"quad\"\neffect = \"a.frag\"\n";
    scene += &"[[node]]\n".repeat(3000);
    let project = Project::new(&[("reglow.toml", &scene), ("a.frag", &shader("", "0.0, 1.0, 0.0"))]);
    let window = open(&project, &["watch"]);
    let hands = open_panel(&window);
    hands.click(Button::Left, [335, TABS]);
    until(&window, "the tree", |picture| has_card(picture, 0.975, 0.8));
    for colour in [BLUE, GREEN] {
        hands.click(Button::Left, [252, 119]);
        window.shows_at(0.3, 0.5, colour);
    }
}

#[test]
fn a_colour_is_picked() {
    let project = Project::new(&[
        ("reglow.toml", ONE_PASS),
        ("a.frag", &shader("uniform vec3 u_tint = vec3(0, 1, 0);", "u_tint")),
    ]);
    let window = open(&project, &["watch"]);
    let hands = open_panel(&window);
    hands.click(Button::Left, [326, FIRST_VALUE]);
    until(&window, "a picker", |picture| picture.at(0.37, 0.3).iter().all(|channel| *channel > 180));
    for (corner, colour) in [([0, 0], WHITE), ([0, 359], BLACK), ([479, 0], GREEN)] {
        hands.drag(Button::Left, [250, 150], corner);
        window.shows_at(0.2, 0.5, colour);
    }
    // The press and the release come within one frame, and the pointer moves on at once.
    hands.click(Button::Left, [250, 150]);
    hands.point([20, 340]);
    until(&window, "a dull green", |picture| matches!(picture.at(0.2, 0.5), [30..200, 60..230, 30..200]));
}

#[test]
fn in_a_small_window_the_panel_and_an_error_leave_most_of_the_picture() {
    let project = Project::new(&[("reglow.toml", SCENE), ("a.frag", &shader("uniform float k;", "k, 1.0, 0.0"))]);
    let window = project.window(&["watch"], [420, 260]);
    let share = |picture: &Picture| picture.pixels.iter().filter(|it| **it == GREEN).count() * 100 / (420 * 260);
    window.shows(GREEN);
    project.write("a.frag", "void main() { gl_FragColor = oops; }");
    until(&window, "the error", |picture| has_card(picture, 0.03, 0.94));
    let hands = open_panel(&window);
    until(&window, "two thirds of the picture", |picture| share(picture) > 60 && picture.at(0.4, 0.75) == GREEN);
    hands.write("e");
    until(&window, "the whole error", |picture| picture.at(0.4, 0.75) != GREEN);
}

#[test]
fn a_part_of_a_model_is_hidden() {
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 2]}],
        "nodes": [{"children": [1]}, {"mesh": 0, "translation": [-1, 0, 0]}, {"mesh": 0, "translation": [-1, -1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "m.bin", "byteLength": 36}]}"#;
    let scene = format!("{FRONT_CAMERA}[[node]]\nmesh = \"m.gltf\"\neffect = \"a.frag\"\n");
    let project = Project::new(&[("reglow.toml", &scene), ("m.gltf", model), ("a.frag", &shader("", "0.0, 1.0, 0.0"))]);
    project.write("m.bin", [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).as_flattened());
    let window = open(&project, &["watch"]);
    window.shows_at(0.2, 0.4, GREEN);
    let hands = open_panel(&window);
    hands.click(Button::Left, [335, TABS]);
    until(&window, "the tree", |picture| has_card(picture, 0.975, 0.45));
    hands.click(Button::Left, [264, 119]);
    window.shows_at(0.2, 0.4, BLACK);
    window.shows_at(0.2, 0.8, GREEN);
}
