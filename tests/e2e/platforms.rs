//! What differs from one system or driver to the next.

use crate::harness::*;

#[test]
fn doctor_describes_the_machine_and_its_checks_pass() {
    let project = Project::empty();
    let report = project.succeed(&["doctor"]);
    for name in ["Reglow", "Watcher", "Adapter", "Driver", "Features", "Limits", "Workarounds", "ok", "All"] {
        assert!(report.lines().any(|line| line.starts_with(name)), "no {name} in {report}");
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 0);
}

#[test]
fn doctor_without_a_driver_says_so_and_still_checks_the_watcher() {
    let output = Project::empty().command(&["doctor"]).env("WGPU_BACKEND", "noop").output().unwrap();
    let [report, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(1));
    assert!(report.contains("Noticing a save (") && error.contains("no graphics driver"), "{report}{error}");
}

/// wgpu makes two of Metal's command buffers for each pass, and loses the device at 4,096 that are not yet submitted.
#[test]
fn no_submission_has_more_passes_than_metal_takes() {
    let pass = |index| {
        format!(
            "[[pass]]\neffect = 'show.frag'\nuniforms = {{ u_image = {{ file = '{index}.png', mipmaps = true }} }}\n"
        )
    };
    let repeated = "[[pass]]\neffect = 'count.wgsl'\ndispatch = [1]\nrepeat = 2100\n";
    let project = Project::new(&[
        ("reglow.toml", &(repeated.to_owned() + &String::from_iter((0..200).map(pass)))),
        ("show.frag", "uniform sampler2D u_image; void main() { gl_FragColor = texture2D(u_image, vec2(0.5), 20.0); }"),
        ("count.wgsl", "var<storage, read_write> count: u32; @compute @workgroup_size(1) fn cs() { count += 1u; }"),
    ]);
    for index in 0..200 {
        project.write(&format!("{index}.png"), Picture::from_fn(2048, 1, |_, _| [0, 255, index]).png());
    }
    let mut command = project.command(&["render", "-o", "../out.png", "--size", "4x4"]);
    let output = command.env("RUST_LOG", "wgpu_core::command=trace,wgpu_core::device::queue=trace").output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    let passes = Vec::from_iter(log.split("Queue::submit").map(|part| part.matches("Finished encoding").count()));
    assert!(passes.iter().sum::<usize>() > 4200 && passes.iter().all(|&count| count < 1024), "{passes:?}");
    Picture::open(&project.path("../out.png")).unwrap().assert_at(0.5, 0.5, [0, 255, 199]);
}

#[cfg(windows)]
#[test]
fn exec_keeps_its_quotes_and_ends_with_all_that_it_started() {
    use reglow_protocol::net::{Address, Interest, connect};
    let (project, program) = (Project::with_include(RED), env!("CARGO_BIN_EXE_reglow"));
    let program = std::path::absolute(program).unwrap();
    // The command is a second daemon, whose pipe shows whether it lives.
    let socket = project.path("../a & b.sock");
    let daemon =
        project.daemon(&["--exec", &format!(r#""{}" daemon --socket "{}""#, program.display(), socket.display())]);
    let lives = || connect(&Address::at(&socket), Interest::Reports).is_ok();
    eventually(|| lives().then_some(()).ok_or_else(|| daemon.stderr()));
    drop(daemon);
    eventually(|| (!lives()).then_some(()).ok_or("the command outlives the daemon".into()));
}
