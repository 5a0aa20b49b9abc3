//! A shader whose frames take too long for the window.

use super::*;

fn slow_shader(blue: f32) -> String {
    format!(
        "uniform int turns = 16; uniform float u_time;
        void main() {{
            float x = gl_FragCoord.x + u_time;
            for (int i = 0; i < turns; i++) x = sin(x + gl_FragCoord.y);
            gl_FragColor = vec4(x > 2.0, 1.0, {blue:?}, 1.0);
        }}"
    )
}

#[test]
fn slow_frames_are_drawn_in_bands_between_which_the_panel_and_saves_get_through() {
    let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &slow_shader(0.0))]);
    let screen = Screen::new(ROOM[0], ROOM[1]);
    let mut command = project.command(&["watch", "--json", "--size", "480x360"]);
    let process = Process::start(command.env("DISPLAY", &screen.display).env("RUST_LOG", "reglow_viewer=info"));
    let window = Window { process, screen };
    window.shows(GREEN);
    project.succeed(&["set", "turns", "2000"]);
    window.process.says("drawn in bands");
    Hands::on(&window.screen).press(&[hands::TAB]);
    until(&window, "a panel", |picture| has_card(picture, 0.975, 0.1));
    project.write("a.frag", slow_shader(1.0));
    until(&window, "the save", |picture| {
        let [top, bottom] = [0.0, 0.999].map(|y| picture.at(0.005, y));
        assert!(top == bottom || top != [0, 255, 255], "a frame was shown halfway");
        bottom == [0, 255, 255]
    });
}
