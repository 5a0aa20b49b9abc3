//! Follows the tutorial. A `console` fence has commands with parts of what they print, and a `diff` fence edits the shader.

use super::manual::sections;
use crate::harness::*;

const SHADER: &str = "main.frag";

/// The lines of a diff that are there before it (`'-'`) or after it (`'+'`).
fn side(diff: &str, sign: char) -> String {
    diff.split_inclusive('\n').filter_map(|line| line.strip_prefix([' ', sign])).collect()
}

#[test]
fn its_commands_do_what_it_says() {
    let (project, mut window, mut printed) = (Project::empty(), None, String::new());
    let tutorial = sections().into_iter().filter(|(section, _)| section.starts_with("tutorial.md"));
    for fence in tutorial.flat_map(|(_, fences)| fences) {
        if fence.info == "diff" {
            let (old, before) = (project.read(SHADER), side(&fence.text, '-'));
            assert!(old.contains(&before), "{SHADER} lacks {before}");
            project.write(SHADER, old.replace(&before, &side(&fence.text, '+')));
            let window: &mut Window = window.as_mut().expect("the window is open before the first edit");
            assert_eq!(window.process.presented().diagnostics, []);
            continue;
        }
        for line in fence.text.lines().filter(|line| *line != "…") {
            match line.strip_prefix("$ reglow ") {
                Some("watch") => _ = window.insert(project.window(&["watch"], [SIZE; 2])).process.presented(),
                Some(arguments) => {
                    let output = project.run(&Vec::from_iter(arguments.split(' ')));
                    printed = output.stdout + &output.stderr;
                    assert_eq!(output.code, 0, "{line}\n{printed}");
                }
                None => assert!(printed.contains(line), "{line:?} is not in\n{printed}"),
            }
        }
    }
    let picture = Picture::open(&project.path("dusk.png")).unwrap();
    assert!(picture.pixels.iter().all(|pixel| *pixel != BLACK), "a wedge is left");
    assert_eq!(&std::fs::read(project.path("dusk.mp4")).unwrap()[4..8], b"ftyp");
}
