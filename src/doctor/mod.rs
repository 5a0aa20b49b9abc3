//! `reglow doctor`: what a bug report should say about the machine, and whether Reglow draws correctly on it.

mod checks;
mod scenes;

use std::env::consts::{ARCH, OS};
use std::fmt::Display;
use std::process::ExitCode;
use std::time::Instant;

use reglow_daemon::Watch;
use reglow_viewer::Gpu;

use crate::print;
use crate::view::quieten_mesa;

/// The beginnings of the names of the variables that change how Reglow draws.
const VARIABLES: [&str; 4] = ["REGLOW_QUIRKS", "REGLOW_BASELINE_GPU", "WGPU_", "VK_"];

pub fn run() -> anyhow::Result<ExitCode> {
    quieten_mesa();
    fact("Reglow", format_args!("{} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")));
    for (name, value) in std::env::vars_os() {
        if VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            fact("Variable", format_args!("{}={}", name.display(), value.display()));
        }
    }
    fact("Watcher", Watch::event_source());
    let gpu = Gpu::open_telling(&Gpu::instance(), None, |adapter, error| {
        fact("Passed over", format_args!("{} ({}): {error:#}", adapter.name, adapter.backend));
    });
    match &gpu {
        Ok(gpu) => gpu.describe().into_iter().for_each(|(name, value)| fact(name, value)),
        Err(_) => fact("Adapter", "none"),
    }
    print::line("");

    let mut passed = vec![check("Noticing a save", checks::notices_a_save)];
    let gpu = gpu?;
    passed.extend(scenes::SCENES.iter().map(|scene| check(scene.name, || checks::draws_green(&gpu, scene))));
    passed.push(check(scenes::ENDLESS_LOOP.name, || checks::stops_an_endless_loop(&gpu)));
    let failures = passed.iter().filter(|&&passed| !passed).count();
    anyhow::ensure!(failures == 0, "{failures} of {} checks failed", passed.len());
    print::line(format_args!("\nAll {} checks passed.", passed.len()));
    Ok(ExitCode::SUCCESS)
}

fn fact(name: &str, value: impl Display) {
    print::line(format_args!("{name:<13}{value}"));
}

/// Runs a check, prints its outcome, and returns whether it passed.
fn check(name: &str, run: impl FnOnce() -> anyhow::Result<()>) -> bool {
    let start = Instant::now();
    let outcome = run();
    match &outcome {
        Ok(()) => fact("ok", format_args!("{name} ({} ms)", start.elapsed().as_millis())),
        Err(error) => fact("FAILED", format_args!("{name}: {error:#}")),
    }
    outcome.is_ok()
}
