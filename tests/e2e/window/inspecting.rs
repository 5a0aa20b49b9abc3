//! Looking inside a scene.

use super::*;

#[test]
fn depth_targets_and_textures_are_shown_upright_and_by_channel() {
    let scene = format!(
        "{FRONT_CAMERA}[[node]]\nmesh = \"quad\"\neffect = \"node.frag\"\nrotation = [0, 30, 0]\n\
        [[pass]]\nnodes = \"all\"\ntarget = \"t\"\n\
        [[pass]]\neffect = \"a.frag\"\nuniforms = {{ image = \"image.png\" }}\n[target.t]\nsamples = 4\n"
    );
    let project = Project::new(&[
        ("reglow.toml", &scene),
        ("node.frag", &shader("", "1.0, step(0.5, p.y), 0.0")),
        ("a.frag", &shader("uniform sampler2D image;", "0.0, 1.0, texture2D(image, p).g")),
    ]);
    project.write("image.png", Picture::from_fn(2, 2, |_, y| [BLUE, RED][y as usize]).png());
    let window = open(&project, &["watch", "--no-ui"]);
    let hands = Hands::on(&window.screen);
    for (keys, top, bottom) in [("v", YELLOW, RED), ("2", WHITE, BLACK), ("0vv", BLUE, RED), ("v", GREEN, GREEN)] {
        hands.write(keys);
        window.shows_at(0.5, 0.25, top);
        window.shows_at(0.5, 0.75, bottom);
    }
    hands.write("vv");
    until(&window, "depth", |picture| {
        let [near, far] = [0.2, 0.8].map(|x| picture.at(x, 0.5));
        near[0] == near[2] && near[1] < 40 && far[0] > 215
    });
}

#[test]
fn nan_and_infinity_stand_out() {
    let rgb = "p.x < 0.3 ? vec3(zero / other) : p.x < 0.6 ? vec3(-1.0 / zero) : vec3(0.0, 1.0, 0.0)";
    let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &shader("uniform float zero, other;", rgb))]);
    let window = open(&project, &["watch", "--no-ui"]);
    Hands::on(&window.screen).write("n");
    window.shows_at(0.1, 0.5, [255, 0, 255]);
    window.shows_at(0.5, 0.5, [0, 255, 255]);
    window.shows_at(0.9, 0.5, [89; 3]);
}

#[test]
fn the_value_under_the_pointer_has_more_than_eight_bits() {
    let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &shader("", "0.0, 2.0, 0.0"))]);
    let mut window = open(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    hands.point([100, 100]);
    hands.write("i");
    let lower = |picture: &Picture| picture.pixels[480 * 100..].to_vec();
    until(&window, "a value", |picture| has_card(picture, 0.245, 0.4));
    // The picture is the same for any green past 1, so only the number can change.
    let mut seen = Vec::new();
    for green in ["3.0", "3.0001", "3.0"] {
        let before = lower(&window.screen.picture());
        project.write("a.frag", shader("", &format!("0.0, {green}, 0.0")));
        window.process.presented();
        until(&window, "another value", |picture| lower(picture) != before);
        seen.push(before);
    }
    until(&window, "the same value again", |picture| lower(picture) == seen[1]);
}

#[test]
fn the_split_shows_the_shader_before_its_last_edit() {
    let project = Project::with_include(RED);
    let window = open(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    project.write(COLOUR_FILE, colour_function(GREEN));
    window.shows(GREEN);
    hands.write("d");
    window.shows_at(0.3, 0.9, RED);
    window.shows_at(0.7, 0.9, GREEN);
    project.write(COLOUR_FILE, colour_function(BLUE));
    window.shows_at(0.3, 0.9, GREEN);
    window.shows_at(0.7, 0.9, BLUE);
    hands.point([240, 300]);
    hands.set_button(Button::Left, true);
    hands.point([400, 300]);
    window.shows_at(0.7, 0.9, GREEN);
    hands.set_button(Button::Left, false);
    hands.write("d");
    window.shows_at(0.3, 0.9, BLUE);
}
