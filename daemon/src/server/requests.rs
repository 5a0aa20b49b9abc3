//! Clients coming, asking and going.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reglow_project::{Importer, Input, Scope, save_camera, save_knobs, save_midi};
use reglow_protocol::net::{Change, Pinned, Relayed, Reveal, Update, Variable};
use reglow_protocol::{Diagnostic, FileName, Place, Report, Request, Snapshot};

use super::connection::{ClientId, Event};
use super::outbox::Parcel;
use super::{Client, Notice, Server};
use crate::Engine;

impl Server {
    pub(super) fn take_event(&mut self, id: ClientId, event: Event) {
        match event {
            Event::Joined(hello, outbox) => {
                if let Some(bookmark) = self.bookmark.filter(|_| self.is_viewer(hello.process)) {
                    outbox.put(&Parcel::Resume(bookmark));
                }
                let Snapshot { revision, report, knobs, .. } = &self.snapshot;
                if *revision > 0 {
                    let changes = self.snapshot.parts().map(Change::Put).collect();
                    let (report, knobs) = (Some(report.clone()), Some(knobs.clone()));
                    outbox.put(&Parcel::Update(Update { revision: *revision, report, knobs, changes }, false));
                }
                if !self.pins.is_empty() {
                    outbox.put(&Parcel::Relayed(self.pins.message(self.folder())));
                }
                let (overlays, refused, outputs) = Default::default();
                self.clients.insert(id, Client { process: hello.process, outbox, overlays, refused, outputs });
            }
            Event::Asked(request) => self.answer(id, request),
            Event::Left => {
                let Some(client) = self.clients.remove(&id) else { return };
                client.overlays.keys().for_each(|path| self.fall_back(path));
                self.pin(id, None);
                self.revise(Vec::new());
            }
        }
    }

    fn answer(&mut self, id: ClientId, request: Request) {
        let is_viewer = self.is_viewer(self.clients[&id].process);
        let client = self.clients.get_mut(&id).expect("a client joins before it asks");
        match request {
            Request::Set(knob, numbers) => self.answer(id, Request::SetAll(vec![knob], numbers)),
            Request::SetAll(knobs, numbers) => {
                let knobs = Some(self.values.set(knobs, numbers.as_ref(), &self.snapshot));
                self.amend(Update { knobs, ..Update::default() });
            }
            Request::SetNamed(name, numbers) => {
                let (outbox, knobs) =
                    (client.outbox.clone(), self.snapshot.knobs_named(&name, numbers.as_ref().map(Vec::len)));
                outbox.put(&Parcel::Answer(knobs.map(|knobs| self.answer(id, Request::SetAll(knobs, numbers)))));
            }
            Request::SaveKnobs => {
                self.request_failure = save_knobs(self.engine.graph(), &self.snapshot.knobs).err();
                self.revise(Vec::new());
            }
            Request::SaveCamera(eye) => {
                self.request_failure = save_camera(self.engine.graph(), &eye).err();
                self.revise(Vec::new());
            }
            Request::SaveMidi(links) => {
                self.request_failure = save_midi(self.engine.graph(), &links).err().or(self.request_failure.take());
                self.revise(Vec::new());
            }
            Request::Overlay(path, Some(text)) => {
                self.engine.set_overlay(&path, Some(text.clone()));
                client.overlays.insert(path, text);
            }
            Request::Overlay(path, None) => {
                client.overlays.remove(&path);
                self.fall_back(&path);
            }
            Request::Open(paths) => self.open(&paths),
            Request::Refused(diagnostics) => {
                self.answer(id, Request::RefusedItems(diagnostics.into_iter().map(Into::into).collect()));
            }
            Request::RefusedItems(refusals) => {
                client.refused = refusals;
                self.revise(Vec::new());
            }
            Request::Writes(path) => {
                if client.outputs.insert(path) {
                    let report = Report { outputs: self.outputs(), ..Report::clone(&self.snapshot.report) };
                    self.amend(Update { report: Some(report.into()), ..Update::default() });
                }
            }
            Request::Pinned(pinned) => self.pin(id, pinned),
            Request::Paint(variable) => self.paint(variable),
            Request::Reveal(place) => self.reveal(&place),
            _ if !is_viewer => {}
            Request::Trying(revision, programs) => self.quarantine.trying(revision, programs),
            Request::Survived(revision) => {
                self.values.survived();
                let changes = self.quarantine.survived(revision, &self.snapshot);
                if !changes.is_empty() {
                    self.revise(changes);
                }
            }
            Request::Presented(presented) => self.notices.push_back(Notice::Presented(presented)),
            Request::Bookmark(bookmark) => self.bookmark = Some(bookmark),
        }
    }

    fn pin(&mut self, window: ClientId, pinned: Option<Arc<Pinned>>) {
        if self.pins.set(window, pinned) {
            self.broadcast(&Parcel::Relayed(self.pins.message(self.folder())));
        }
    }

    /// An editor asks every daemon, so one whose project does not read the variable's file does nothing.
    fn paint(&mut self, mut variable: Option<Variable>) {
        if let Some(Variable { file, .. }) = &mut variable {
            let identity = crate::real_path(Path::new(file.as_str()));
            let Some(source) = self.engine.sources().find(|source| crate::real_path(source) == identity) else {
                return;
            };
            *file = FileName::new(&source.strip_prefix(self.folder()).unwrap_or(&source).to_string_lossy());
        }
        self.broadcast(&Parcel::Relayed(Relayed::Paint(variable)));
    }

    /// Reglow's own shaders and a host's prelude have names, but no file that an editor could open.
    fn reveal(&self, &Place { ref file, line, column, .. }: &Place) {
        let (folder, path) = (crate::real_path(self.folder()), crate::real_path(&self.folder().join(file.as_str())));
        if path.is_file() {
            let reveal = Reveal { folder, path, line: line.max(1), column: column.max(1) };
            self.broadcast(&Parcel::Relayed(Relayed::Reveal(reveal)));
        }
    }

    pub(super) fn is_viewer(&self, process: u32) -> bool {
        self.viewer.is_some_and(|(viewer, _)| viewer == process)
    }

    /// Returns a file to another editor's text, or to the disk's.
    fn fall_back(&mut self, path: &Path) {
        self.engine.set_overlay(path, self.clients.values().find_map(|client| client.overlays.get(path)).cloned());
    }

    fn open(&mut self, paths: &[PathBuf]) {
        match Input::new(paths) {
            Ok(mut input) => {
                input.options = self.engine.graph().rules().input().options.clone();
                self.engine = Engine::new(Importer::new(input, Scope::Shown), &self.options);
                for (path, text) in self.clients.values().flat_map(|client| &client.overlays) {
                    self.engine.set_overlay(path, Some(text.clone()));
                }
            }
            Err(error) => {
                let file = paths.first().map_or_else(FileName::default, |path| crate::name_of(self.folder(), path));
                self.request_failure = Some(Diagnostic::error(Place::file(&file), error.to_string()));
                self.revise(Vec::new());
            }
        }
    }
}
