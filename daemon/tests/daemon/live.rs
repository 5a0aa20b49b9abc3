//! An engine on real files, running on a thread of its own.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use reglow_daemon::{Engine, Options, Step, Watch};
use reglow_protocol::Snapshot;
use tempfile::TempDir;

use crate::toy::{Toy, value};

pub const PATIENCE: Duration = Duration::from_secs(20);

/// The project is a subfolder, so that names may begin with `../`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let (base, name) = name.strip_prefix("../").map_or(("above/project", name), |name| ("above", name));
        self.0.path().join(base).join(name).components().collect()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(".link")).unwrap();
        self.rename(".link", name);
    }
}

pub fn in_background(work: impl AsyncFnOnce() + Send + 'static) {
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work()));
}

pub struct Live {
    overlays: tokio::sync::mpsc::UnboundedSender<(PathBuf, Option<String>)>,
    steps: mpsc::Receiver<(Step, Snapshot)>,
    pub snapshot: Snapshot,
    pub has_seen_error: bool,
    pub polls_because: Option<String>,
}

impl Live {
    pub fn new(folder: &Folder) -> Self {
        Self::with(folder, Options { watch: Watch::Events, ignored: vec![folder.path("own-output")] })
    }

    /// Returns after the first build.
    pub fn with(folder: &Folder, options: Options) -> Self {
        let ((overlays, mut texts), (sender, steps)) = (tokio::sync::mpsc::unbounded_channel(), mpsc::channel());
        let mut live =
            Self { overlays, steps, snapshot: Snapshot::default(), has_seen_error: false, polls_because: None };
        let mut engine = Engine::new(Toy(folder.path("")), &options);
        in_background(async move || {
            loop {
                tokio::select! {
                    step = engine.next() => drop(sender.send((step, engine.snapshot().clone()))),
                    text = texts.recv() => match text {
                        Some((path, text)) => engine.set_overlay(&path, text),
                        None => return,
                    },
                }
            }
        });
        live.until(|snapshot| snapshot.revision == 1);
        live
    }

    pub fn overlay(&self, path: PathBuf, text: Option<&str>) {
        self.overlays.send((path, text.map(String::from))).unwrap();
    }

    #[track_caller]
    pub fn until(&mut self, wanted: impl Fn(&Snapshot) -> bool) {
        while !wanted(&self.snapshot) {
            let Ok((step, snapshot)) = self.steps.recv_timeout(PATIENCE) else {
                panic!("stuck at {:?} with {:?}", value(&self.snapshot, "0"), self.snapshot.report);
            };
            self.has_seen_error |= !snapshot.report.diagnostics.is_empty();
            self.snapshot = snapshot;
            if let Step::Polling(reason) = step {
                self.polls_because = Some(reason);
            }
        }
    }

    /// Waits for the root to take a value, which events alone must bring about.
    #[track_caller]
    pub fn shows(&mut self, text: &str) {
        self.until(|snapshot| value(snapshot, "0") == Some(text) && snapshot.report.diagnostics.is_empty());
        assert_eq!(self.polls_because, None);
    }

    pub fn changed(&self) -> Vec<&str> {
        self.snapshot.report.changed.iter().map(|name| name.as_str()).collect()
    }
}
