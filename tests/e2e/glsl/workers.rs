//! The processes that run glslang.
#![cfg(target_os = "linux")]

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::*;

const SCENE: &str = "[[pass]]\neffect = 'a.frag'\n[[pass]]\neffect = 'b.frag'";

fn shader(level: f32) -> String {
    format!("void main() {{ gl_FragColor = vec4({level:?}); }}")
}

/// glslang walks each of the 2⁶⁰ members.
fn endless() -> String {
    let structs: String = (1..=60)
        .map(|level| {
            format!(
                "struct S{level} {{ S{} a, b; }};
",
                level - 1
            )
        })
        .collect();
    format!(
        "struct S0 {{ float a; }};
{structs}void main() {{ S60 s; }}"
    )
}

fn kill(process: u32) {
    kill_process(Pid::from_raw(process as i32).unwrap(), Signal::KILL).unwrap();
}

/// Whether it is gone, or has come as far as its parent can tell that it has ended.
fn has_ended(process: u32) -> Result<(), String> {
    let Ok(status) = std::fs::read_to_string(format!("/proc/{process}/status")) else { return Ok(()) };
    (status.contains("State:\tZ") && status.contains("Threads:\t1\n")).then_some(()).ok_or(format!("{process} lives"))
}

/// A worker is started only for a job, so after [`start`] any living one is busy.
fn busy(daemon: &Process) -> u32 {
    eventually(|| {
        daemon.children().into_iter().find(|&child| has_ended(child).is_err()).ok_or("no worker is busy".into())
    })
}

fn start() -> (Project, Process) {
    let project = Project::new(&[("reglow.toml", SCENE), ("a.frag", &shader(0.1)), ("b.frag", &shader(0.2))]);
    let daemon = project.daemon(&[]);
    // With none left from the first build, the only busy worker is the one that a test makes so.
    for worker in daemon.children() {
        kill(worker);
        eventually(|| has_ended(worker));
    }
    (project, daemon)
}

#[test]
fn wgsl_starts_none() {
    let project = Project::with_include(RED);
    assert!(project.daemon(&[]).children().is_empty());
}

#[test]
fn one_that_died_while_idle_is_replaced_unnoticed() {
    let (project, mut daemon) = start();
    project.write("a.frag", shader(0.3));
    assert!(daemon.built().errors().is_empty());
}

#[test]
fn a_stuck_shader_delays_no_other_and_its_crash_is_its_own() {
    let (project, mut daemon) = start();
    project.write("a.frag", endless());
    let stuck = busy(&daemon);
    project.write("b.frag", "void main() { nope; }");
    daemon.next("built", |event| matches!(&event.errors()[..], [error] if error.file == "b.frag"));
    kill(stuck);
    let crashed = |error: &Problem| error.file == "a.frag" && error.message.contains("crashed");
    daemon.next("built", |event| event.errors().iter().any(crashed));
}

#[test]
fn a_busy_one_ends_with_its_parent() {
    let (project, daemon) = start();
    project.write("a.frag", endless());
    let stuck = busy(&daemon);
    drop(daemon);
    eventually(|| has_ended(stuck));
}

#[test]
fn a_newer_save_ends_the_compile_of_an_older_one() {
    let (project, mut daemon) = start();
    project.write("a.frag", endless());
    for round in 0..3 {
        let stuck = busy(&daemon);
        project.write("a.frag", format!("{} float f{round};", endless()));
        eventually(|| has_ended(stuck));
    }
    project.write("a.frag", shader(0.3));
    let first = daemon.built();
    assert_eq!((first.rebuilt, first.diagnostics), (vec!["a.frag".to_owned()], vec![]));
}
