//! Either half may be killed, and nothing is left behind.
#![cfg(target_os = "linux")]

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::*;

fn send(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

fn is_alive(process: u32) -> bool {
    fs::read(format!("/proc/{process}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[test]
fn a_viewer_starts_first_and_outlives_its_daemon() {
    let project = Project::with_include(RED);
    let window = project.window(&["view", "--no-ui"], [SIZE; 2]);
    for colour in [GREEN, BLUE] {
        project.write(COLOUR_FILE, colour_function(colour));
        let daemon = project.daemon(&[]);
        window.shows(colour);
        drop(daemon);
        window.shows(colour);
    }
}

#[test]
fn a_killed_viewer_is_replaced() {
    let project = Project::with_include(RED);
    let mut window = project.watch();
    window.process.presented();
    send(window.process.viewer(), Signal::KILL);
    window.process.says("starting another");
    project.write(COLOUR_FILE, colour_function(GREEN));
    window.shows(GREEN);
}

#[test]
fn a_viewer_restarts_in_a_folder_that_was_made_anew() {
    let project = Project::with_include(RED);
    let mut window = project.watch();
    window.process.presented();
    let files = ["reglow.toml", "main.wgsl"].map(|name| (name, project.read(name)));
    fs::remove_dir_all(project.path("")).unwrap();
    files.iter().for_each(|(name, text)| _ = project.write(name, text));
    project.write(COLOUR_FILE, colour_function(GREEN));
    window.shows(GREEN);
    send(window.process.viewer(), Signal::KILL);
    window.process.says("starting another");
    project.write(COLOUR_FILE, colour_function(BLUE));
    window.shows(BLUE);
}

#[test]
fn a_suspended_viewer_is_not_taken_for_a_hung_one() {
    let project = Project::with_include(RED);
    let mut window = project.window(&["watch", "--no-ui", "--hang-timeout", "3"], [SIZE; 2]);
    window.process.presented();
    let viewer = window.process.viewer();
    send(viewer, Signal::STOP);
    project.write(COLOUR_FILE, colour_function(GREEN));
    window.process.built();
    // That nothing happens in this time is what the test is about.
    std::thread::sleep(std::time::Duration::from_secs(4));
    send(viewer, Signal::CONT);
    window.shows(GREEN);
    assert_eq!(window.process.viewer(), viewer);
}

#[test]
fn a_shader_that_hangs_the_viewer_is_named_and_left_out() {
    let project = Project::with_include(RED);
    project.write("reglow.toml", format!("loop_budget = 1000000\n{}", project.read("reglow.toml")));
    let mut window = project.window(&["watch", "--no-ui", "--hang-timeout", "3"], [512; 2]);
    window.process.presented();
    let steps = "x = sin(x * 3.0 + p.y);".repeat(100);
    let endless = format!("var x = p.x; while x < 2.0 {{ {steps} }} return vec4f(x);");
    project.write("main.wgsl", format!("@fragment fn fs(@location(0) p: vec2f) -> @location(0) vec4f {{ {endless} }}"));
    let errors = window.process.next("built", |event| !event.errors().is_empty()).errors();
    assert!(errors[0].file == "main.wgsl" && errors[0].message.contains("the viewer"), "{errors:?}");
    window.process.next("presented", |_| true);
    window.shows(RED);
    project.write("main.wgsl", shader_including(COLOUR_FILE)).write(COLOUR_FILE, colour_function(GREEN));
    window.shows(GREEN);
}

#[test]
fn no_signal_leaves_a_process_behind() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let project = Project::new(&[("a.frag", "void main() { gl_FragColor = vec4(1.0); }")]);
        let mut window = project.window(&["watch", "a.frag", "--no-ui"], [SIZE; 2]);
        window.shows(WHITE);
        let children = window.process.children();
        assert!(!children.is_empty());
        send(window.process.id(), signal);
        assert_eq!(window.process.ends().success(), signal != Signal::KILL);
        eventually(|| {
            children.iter().find(|&&child| is_alive(child)).map_or(Ok(()), |child| Err(format!("{child} lives")))
        });
    }
}

#[test]
fn without_a_display_watch_ends_and_says_why() {
    let output = Project::with_include(RED).run(&["watch"]);
    assert!(output.code == 1 && output.stderr.contains("--output"), "{}", output.stderr);
}

#[test]
fn a_second_watch_works_and_a_second_daemon_is_refused() {
    let project = Project::with_include(RED);
    let first = project.watch();
    first.shows(RED);
    let second = project.watch();
    second.process.says("already being watched");
    let refused = project.run(&["daemon"]);
    assert!(refused.code == 1 && refused.stderr.contains("another daemon"), "{}", refused.stderr);
    drop(first);
    project.write(COLOUR_FILE, colour_function(GREEN));
    second.shows(GREEN);
}

#[test]
fn events_lost_to_a_full_queue_are_made_up_for() {
    let project = Project::with_include(RED);
    let mut daemon = project.daemon(&[]);
    let queue: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    send(daemon.id(), Signal::STOP);
    (0..queue.min(1 << 16) / 2).for_each(|index| _ = project.write(&format!("lib/{}.txt", index % 100), "x"));
    fs::remove_dir_all(project.path("lib")).unwrap();
    project.write(COLOUR_FILE, colour_function(GREEN));
    send(daemon.id(), Signal::CONT);
    for colour in [BLUE, YELLOW] {
        let built = daemon.built();
        assert_eq!((built.changed, built.diagnostics), (vec![COLOUR_FILE.to_owned()], vec![]));
        project.write(COLOUR_FILE, colour_function(colour));
    }
}

#[test]
fn only_folders_with_files_in_use_are_watched() {
    let project = Project::with_include(RED);
    (0..50).for_each(|index| _ = project.write(&format!("node_modules/{index}/a.wgsl"), ""));
    let mut daemon = project.daemon(&[]);
    let descriptors = format!("/proc/{}/fdinfo", daemon.id());
    let watches_are = |wanted: usize| {
        eventually(|| {
            let infos = fs::read_dir(&descriptors).unwrap().flat_map(|entry| fs::read_to_string(entry?.path()));
            let count: usize = infos.map(|info| info.matches("inotify wd").count()).sum();
            (count == wanted).then_some(()).ok_or(format!("{count} watches"))
        });
    };
    watches_are(2);
    project.write("main.wgsl", colour_function(RED) + shader_including("").lines().last().unwrap());
    daemon.built();
    watches_are(1);
}
