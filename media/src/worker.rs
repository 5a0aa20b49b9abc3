//! A thread that owns a device, because opening one can block and some systems tie it to its thread.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

/// Why a device stopped or never opened. The first reason stays.
pub type Problem = Arc<OnceLock<String>>;

pub struct Worker {
    problem: Problem,
    _keep_running: Sender<()>,
}

impl Worker {
    /// `work` must return once its receiver is disconnected, which happens when the worker is dropped.
    pub fn start(name: &str, work: impl FnOnce(Receiver<()>, &Problem) -> anyhow::Result<()> + Send + 'static) -> Self {
        let (problem, (keep_running, running)) = (Problem::default(), mpsc::channel());
        let report = problem.clone();
        let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
            // ALSA would otherwise print a page of its own for each device that it cannot find.
            #[cfg(target_os = "linux")]
            let _messages = alsa::Output::local_error_handler();
            if let Err(error) = work(running, &report) {
                _ = report.set(format!("{error:#}"));
            }
        });
        if let Err(error) = thread {
            _ = problem.set(format!("cannot start the {name}: {error}"));
        }
        Self { problem, _keep_running: keep_running }
    }

    pub fn problem(&self) -> Option<&str> {
        self.problem.get().map(String::as_str)
    }
}
