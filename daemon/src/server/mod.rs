//! An engine with clients. What they send back (values, unsaved text, GPU errors) is one more kind of event.

mod blame;
mod connection;
mod listener;
mod outbox;
mod quarantine;
mod relay;
mod requests;
mod values;
mod watchdog;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reglow_graph::Rules;
use reglow_output::Writer;
use reglow_project::{Importer, Input, Scope};
use reglow_protocol::net::{Change, PartId, Update};
use reglow_protocol::{Bookmark, Diagnostic, OutputFile, Presented, Refusal, Report, Snapshot};
use tokio::sync::mpsc;

use crate::{Engine, Exec, Options, Step};
pub use blame::Fate;
use connection::{ClientId, Event};
pub use listener::Listener;
use outbox::{Outbox, Parcel};
use quarantine::Quarantine;
use relay::Pins;
use values::LiveValues;

/// What the user may want to hear of.
#[derive(Clone, Debug)]
pub enum Notice {
    Built(u64, Arc<Report>),
    Progress {
        done: usize,
        total: usize,
    },
    Polling(String),
    /// The supervised viewer has shown a revision.
    Presented(Presented),
    /// The supervised viewer has not finished a frame in time.
    Hung,
    /// The supervised viewer has gone. Another starts at once, or else with the next save.
    ViewerEnded {
        fate: Fate,
        is_replaced_at_once: bool,
    },
    /// The `--exec` command could not be run, or ended with this status.
    ExecFailed(Result<ExitStatus, String>),
}

struct Client {
    process: u32,
    outbox: Arc<Outbox>,
    overlays: BTreeMap<PathBuf, String>,
    refused: Vec<Refusal>,
    /// The files that it writes.
    outputs: BTreeSet<PathBuf>,
}

pub struct Server {
    engine: Engine<Importer>,
    options: Options,
    listener: Listener,
    sender: mpsc::Sender<(ClientId, Event)>,
    events: mpsc::Receiver<(ClientId, Event)>,
    connections: ClientId,
    clients: BTreeMap<ClientId, Client>,
    /// What clients see: the engine's snapshot with knobs, and without fatal programs.
    snapshot: Snapshot,
    values: LiveValues,
    quarantine: Quarantine,
    pins: Pins,
    /// The supervised viewer's process, and how long it may take over one program.
    viewer: Option<(u32, Duration)>,
    bookmark: Option<Bookmark>,
    /// Why the last request failed, until the next edit.
    request_failure: Option<Diagnostic>,
    exec: Option<Exec>,
    notices: VecDeque<Notice>,
}

impl Server {
    pub fn new(input: Input, options: Options, listener: Listener, exec: Option<Exec>) -> Self {
        let (sender, events) = mpsc::channel(64);
        Self {
            engine: Engine::new(Importer::new(input, Scope::Shown), &options),
            options,
            listener,
            sender,
            events,
            connections: 0,
            clients: BTreeMap::new(),
            snapshot: Snapshot::default(),
            values: LiveValues::default(),
            quarantine: Quarantine::default(),
            pins: Pins::default(),
            viewer: None,
            bookmark: None,
            request_failure: None,
            exec,
            notices: VecDeque::new(),
        }
    }

    /// The folder that the names in reports are relative to.
    pub fn folder(&self) -> &Path {
        self.engine.graph().rules().folder()
    }

    /// Serves until there is something to tell. Nothing is lost if the future is dropped.
    pub async fn next(&mut self) -> Notice {
        loop {
            if !self.notices.is_empty() {
                // Viewers come before the terminal.
                tokio::task::yield_now().await;
            }
            if let Some(notice) = self.notices.pop_front() {
                return notice;
            }
            let deadline = self.viewer.and(self.quarantine.next_check());
            tokio::select! {
                step = self.engine.next() => self.take_step(step),
                Some((id, event)) = self.events.recv() => self.take_event(id, event),
                stream = self.listener.accept() => {
                    self.connections += 1;
                    tokio::spawn(connection::serve(self.connections, stream, self.sender.clone()));
                }
                () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => {
                    self.check_for_hang();
                }
                Some(result) = async { Some(self.exec.as_mut()?.next().await) } => {
                    if !result.as_ref().is_ok_and(ExitStatus::success) {
                        self.notices.push_back(Notice::ExecFailed(result.map_err(|error| error.to_string())));
                    }
                }
            }
        }
    }

    fn take_step(&mut self, step: Step) {
        match step {
            Step::Built(Update { revision, mut changes, .. }) => {
                if revision == 1 {
                    // Whatever is left of the project that was open before.
                    let ids = BTreeSet::from_iter(changes.iter().map(Change::id));
                    let old = self.snapshot.parts().map(|part| part.id()).filter(|id| !ids.contains(id));
                    changes.extend(old.map(Change::Remove));
                    self.values = LiveValues::default();
                    self.amend(Update { knobs: Some(self.values.applied()), ..Update::default() });
                }
                self.request_failure = None;
                let has_scene = changes.iter().any(|change| change.id() == PartId::Scene);
                changes.retain(|change| self.quarantine.admits(change, &self.snapshot));
                if has_scene {
                    changes.extend(self.quarantine.release(&self.snapshot));
                }
                self.publish(Report::clone(&self.engine.snapshot().report), changes);
            }
            Step::Settled => {}
            Step::Amended(report) => {
                let report = Report { unsaved: report.unsaved.clone(), ..Report::clone(&self.snapshot.report) };
                self.amend(Update { report: Some(report.into()), ..Update::default() });
            }
            Step::Progress { done, total } => self.notices.push_back(Notice::Progress { done, total }),
            Step::Blob(blob) => self.broadcast(&Parcel::Early(blob)),
            Step::Polling(reason) => self.notices.push_back(Notice::Polling(reason)),
        }
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let refused = self.clients.values().flat_map(|client| &client.refused);
        let refused = refused.map(|refusal| self.engine.snapshot().scene.places.locate(refusal));
        let own =
            BTreeSet::from_iter(self.quarantine.diagnostics().chain(&self.request_failure).cloned().chain(refused));
        own.into_iter().chain(self.engine.snapshot().report.diagnostics.iter().cloned()).collect()
    }

    /// The files that clients write, each with whether the project reads it.
    fn outputs(&self) -> Vec<OutputFile> {
        let writer = LazyCell::new(|| Writer::protecting(self.engine.sources()));
        let paths = self.clients.values().flat_map(|client| &client.outputs);
        paths.map(|path| OutputFile { path: path.clone(), is_source: writer.is_source(path) }).collect()
    }

    /// Makes a revision that no edit caused, if it would differ from the last.
    fn revise(&mut self, changes: Vec<Change>) {
        let last = &self.snapshot.report;
        if self.snapshot.revision > 0 && (!changes.is_empty() || self.diagnostics() != last.diagnostics) {
            self.publish(Report { unsaved: last.unsaved.clone(), ..Report::default() }, changes);
        }
    }

    fn publish(&mut self, report: Report, changes: Vec<Change>) {
        let report = Arc::new(Report { diagnostics: self.diagnostics(), outputs: self.outputs(), ..report });
        let mut update =
            Update { revision: self.snapshot.revision + 1, report: Some(report.clone()), knobs: None, changes };
        self.snapshot.apply(update.clone());
        update.knobs = self.values.follow(&self.snapshot).inspect(|applied| self.snapshot.knobs = applied.clone());
        if self.clients.values().any(|client| self.is_viewer(client.process)) {
            self.quarantine.expect(update.revision);
        }
        if let Some(exec) = &mut self.exec {
            exec.built(update.revision, &report, self.engine.graph().rules().folder());
        }
        self.notices.push_back(Notice::Built(update.revision, report));
        self.broadcast(&Parcel::Update(update, self.engine.is_up_to_date()));
    }

    /// Tells clients of a change that is no new revision.
    fn amend(&mut self, update: Update) {
        if self.snapshot.revision > 0 {
            let update = Update { revision: self.snapshot.revision, ..update };
            self.snapshot.apply(update.clone());
            self.broadcast(&Parcel::Update(update, self.engine.is_up_to_date()));
        }
    }

    fn broadcast(&self, parcel: &Parcel) {
        self.clients.values().for_each(|client| client.outbox.put(parcel));
    }
}
