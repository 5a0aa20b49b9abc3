//! A running command and what it prints.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};

use serde::Deserialize;

use super::{PATIENCE, eventually};

/// A line of `--json`. The fields of the other kind of event are empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub event: String,
    pub revision: u64,
    pub changed: Vec<String>,
    pub rebuilt: Vec<String>,
    pub diagnostics: Vec<Problem>,
    pub pipelines_compiled: u32,
    pub bytes_uploaded: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Problem {
    pub severity: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Event {
    pub fn errors(&self) -> Vec<Problem> {
        self.diagnostics.iter().filter(|problem| problem.severity == "error").cloned().collect()
    }
}

/// Killed when it is dropped.
pub struct Process {
    child: Child,
    lines: mpsc::Receiver<String>,
    stderr: Arc<Mutex<String>>,
    /// Every event that has been waited for or passed over.
    pub events: Vec<Event>,
}

fn each_line(stream: impl Read + Send + 'static, take: impl FnMut(String) + Send + 'static) {
    std::thread::spawn(|| BufReader::new(stream).lines().map_while(Result::ok).for_each(take));
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let ((sender, lines), stderr) = (mpsc::channel(), Arc::<Mutex<String>>::default());
        let sink = stderr.clone();
        each_line(child.stdout.take().unwrap(), move |line| drop(sender.send(line)));
        each_line(child.stderr.take().unwrap(), move |line| sink.lock().unwrap().push_str(&(line + "\n")));
        Self { child, lines, stderr, events: Vec::new() }
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn line(&mut self) -> String {
        let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
            panic!("no line came after {:?}\n{}", self.events.last(), self.stderr());
        };
        line
    }

    /// The next event of a kind that is `wanted`.
    #[track_caller]
    pub fn next(&mut self, kind: &str, wanted: impl Fn(&Event) -> bool) -> Event {
        loop {
            let event: Event = serde_json::from_str(&self.line()).unwrap();
            self.events.push(event.clone());
            if event.event == kind && wanted(&event) {
                return event;
            }
        }
    }

    #[track_caller]
    pub fn built(&mut self) -> Event {
        self.next("built", |_| true)
    }

    /// The next `built` event, with the counts of its `presented`.
    #[track_caller]
    pub fn presented(&mut self) -> Event {
        let built = self.built();
        let Event { pipelines_compiled, bytes_uploaded, .. } =
            self.next("presented", |it| it.revision >= built.revision);
        Event { pipelines_compiled, bytes_uploaded, ..built }
    }

    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    /// Waits for some text on standard error.
    #[track_caller]
    pub fn says(&self, text: &str) {
        eventually(|| {
            self.stderr().contains(text).then_some(()).ok_or_else(|| format!("no {text:?} in {}", self.stderr()))
        });
    }

    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        eventually(|| self.child.try_wait().unwrap().ok_or("it is still running".into()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(target_os = "linux")]
impl Process {
    pub fn children(&self) -> Vec<u32> {
        let is_child = |process: &u32| status(*process, "PPid") == Some(self.id().into());
        let entries = std::fs::read_dir("/proc").unwrap().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_child).collect()
    }

    /// The child of `watch` that has the window.
    pub fn viewer(&self) -> u32 {
        let line = |process: &u32| std::fs::read_to_string(format!("/proc/{process}/cmdline")).unwrap_or_default();
        self.children().into_iter().find(|process| line(process).contains("--supervised")).unwrap()
    }
}

/// A number that Linux keeps about a process.
#[cfg(target_os = "linux")]
pub fn status(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse().ok())
}
