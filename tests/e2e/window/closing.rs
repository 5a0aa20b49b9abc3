//! Closing the window, and what the next one remembers when it had to be replaced.

use super::*;

const SCENE: &str = "[[pass]]\neffect = \"a.frag\"\nuniforms = { k = 0.0 }\n";

/// A yellow window, whose file says green.
fn with_changed_value(arguments: &[&str]) -> (Project, Window) {
    let project = Project::new(&[("reglow.toml", SCENE), ("a.frag", &shader("uniform float k;", "k, 1.0, 0.0"))]);
    let window = open(&project, arguments);
    project.succeed(&["set", "k", "1"]);
    window.shows(YELLOW);
    (project, window)
}

fn close_until_asked(window: &Window) {
    Hands::on(&window.screen).press(&[hands::CONTROL, 'q']);
    until(window, "a question", |picture| has_card(picture, 0.78, 0.46));
}

#[test]
fn closing_with_changed_values_asks_and_can_save_them() {
    let (project, mut window) = with_changed_value(&["watch"]);
    close_until_asked(&window);
    Hands::on(&window.screen).press(&[hands::ESCAPE]);
    window.shows_at(0.78, 0.46, YELLOW);
    close_until_asked(&window);
    Hands::on(&window.screen).click(Button::Left, [140, 192]);
    assert!(window.process.ends().success());
    assert_eq!(project.read("reglow.toml"), SCENE.replace("0.0", "1.0"));
}

#[test]
fn values_that_are_discarded_are_printed() {
    for arguments in [&["watch"][..], &["watch", "--no-ui"]] {
        let (project, mut window) = with_changed_value(arguments);
        if arguments.len() == 1 {
            close_until_asked(&window);
        }
        Hands::on(&window.screen).press(&[hands::CONTROL, 'q']);
        assert!(window.process.ends().success());
        window.process.says("not saved: k = [1.0]");
        assert_eq!(project.read("reglow.toml"), SCENE);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_window_that_dies_comes_back_paused_at_the_same_time() {
    use rustix::process::{Pid, Signal, kill_process};
    // Blue tells that the time is kept, and red that a frame has gone by.
    let text = |red: &str| shader("uniform float u_time; uniform int u_frame;", &format!("{red}, 0.0, u_time > 99.0"));
    for command in ["watch", "view"] {
        let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &text("0.0"))]);
        let _daemon = (command == "view").then(|| project.daemon(&[]));
        let mut window = open(&project, &[command, "--no-ui"]);
        let hands = Hands::on(&window.screen);
        hands.write(" r");
        (0..100).for_each(|_| hands.press(&[hands::RIGHT]));
        window.shows(BLUE);
        project.write("a.frag", text("u_frame > 0"));
        window.process.next("presented", |_| true);
        let is_window = |child: &u32| command == "view" || *child == window.process.viewer();
        let viewer = window.process.children().into_iter().find(is_window).unwrap();
        kill_process(Pid::from_raw(viewer as i32).unwrap(), Signal::KILL).unwrap();
        window.process.says("starting another");
        window.process.next("presented", |_| true);
        project.write("a.frag", text("u_frame > 0").replace("0.0, u_time", "1.0, u_time"));
        window.shows([0, 255, 255]);
        Hands::on(&window.screen).write(".");
        window.shows(WHITE);
    }
}
