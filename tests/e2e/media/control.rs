//! Values from OSC and from standard input.

use std::io::Write;
use std::net::UdpSocket;
use std::process::Stdio;

use reglow_protocol::net::{Address, Interest, connect};
use reglow_protocol::{MidiControl, MidiLink, Request};

use super::*;

fn project() -> Project {
    let scene = "[params]\ngain = 0\n[[pass]]\nname = 'my pass'\neffect = 'a.frag'\nuniforms = { k.link = 'gain', rb = [1, 0] }";
    Project::new(&[
        ("reglow.toml", scene),
        ("a.frag", "uniform float k; uniform vec2 rb; void main() { gl_FragColor = vec4(rb.x, k, rb.y, 1.0); }"),
    ])
}

#[test]
fn osc_sets_values_and_drops_what_it_cannot_use() {
    let project = project();
    let window = project.window(&words("watch --no-ui --osc 0"), [SIZE; 2]);
    window.shows(RED);
    window.process.says("listening for OSC at 127.0.0.1:");
    let stderr = window.process.stderr();
    let address = stderr.lines().find_map(|line| Some(line.split_once("OSC at ")?.1)).unwrap();
    let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (one, nan) = (1_f32.to_be_bytes(), f32::NAN.to_be_bytes());
    for packet in [
        &[&b"junk"[..]][..],
        &[b"/nope\0\0\0,f\0\0", &one],
        &[b"/gain\0\0\0,f\0\0", &one],
        &[b"/gain\0\0\0,f\0\0", &nan],
        &[b"/gain\0\0\0,\0\0\0"],
    ] {
        sender.send_to(&packet.concat(), address).unwrap();
    }
    sender.send_to(&[&b"/rb\0,if\0\0\0\0\0"[..], &one].concat(), address).unwrap();
    window.shows([0, 255, 255]);
    window.process.says("`/nope`");
    assert_eq!(project.run(&["daemon", "--socket", "../other", "--osc", address]).code, 1);
}

#[test]
fn set_takes_each_line_as_it_comes_and_goes_on_after_a_bad_one() {
    let project = project();
    let window = project.watch();
    window.shows(RED);
    let mut set = project.command(&["set", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for (lines, colour) in
        [("gain 0.5\r\n\ngain\t1\r\n", YELLOW), ("nope 1\nmy pass:rb 1, 1\n", WHITE), ("gain --reset\n", [255, 0, 255])]
    {
        set.stdin.as_mut().unwrap().write_all(lines.as_bytes()).unwrap();
        window.shows(colour);
    }
    let output = set.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("line 4"));
}

#[test]
fn a_learnt_midi_control_is_saved_into_the_project_and_comes_back() {
    let project = project();
    let _daemon = project.daemon(&["--socket", "../own.sock"]);
    let (requests, mut snapshots) = connect(&Address::at(&project.path("../own.sock")), Interest::Shaders).unwrap();
    let link = MidiLink { control: MidiControl::Controller(21), channel: Some(2), ends: [None, Some(4.0)] };
    for saved in [Some(link), None] {
        requests.send(&Request::SaveMidi([("my pass:rb[1]".to_owned(), saved)].into()));
        eventually(|| {
            let text = project.read("reglow.toml");
            if text.contains("{ control = 21, channel = 2, max = 4.0 }") == saved.is_some() {
                Ok(())
            } else {
                Err(text)
            }
        });
        while snapshots.next_snapshot().unwrap().scene.midi.get("my pass:rb[1]") != saved.as_ref() {}
    }
}
