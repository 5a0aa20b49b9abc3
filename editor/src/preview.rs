//! Showing unsaved text in running windows.
//!
//! Every daemon gets every text, since any of them may come to include the file. A daemon drops the texts of a
//! connection that ends, so nothing is left behind when the editor dies.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use parking_lot::Mutex;
use reglow_protocol::Request;
use reglow_protocol::net::{Address, Interest, Sender, connect};

/// How often to look for new daemons while there is something to show them.
const SEARCH: Duration = Duration::from_millis(200);

#[derive(Default)]
struct State {
    is_off: bool,
    unsaved: BTreeMap<PathBuf, String>,
    /// Without a sender until the daemon has answered.
    daemons: HashMap<Address, Option<Sender>>,
}

impl State {
    fn tell_all(&self, daemon: &Sender) {
        for (path, text) in &self.unsaved {
            daemon.send(&Request::Overlay(path.clone(), (!self.is_off).then(|| text.clone())));
        }
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn search(&self, sockets: &[Address]) {
        loop {
            if matches!(&*self.0.lock(), state if state.is_off || state.unsaved.is_empty()) {
                thread::park();
                continue;
            }
            for address in Address::announced(|_| true).into_iter().chain(sockets.iter().cloned()) {
                self.0.lock().daemons.entry(address.clone()).or_insert_with(|| {
                    // A daemon that is suspended takes for ever to answer.
                    let shared = self.clone();
                    thread::spawn(move || shared.attend(&address));
                    None
                });
            }
            thread::sleep(SEARCH);
        }
    }

    fn attend(&self, address: &Address) {
        if let Ok((sender, mut receiver)) = connect(address, Interest::Reports) {
            let mut state = self.0.lock();
            if !state.is_off {
                state.tell_all(&sender);
            }
            state.daemons.insert(address.clone(), Some(sender));
            drop(state);
            while receiver.next_snapshot().is_ok() {}
        }
        self.0.lock().daemons.remove(address);
    }
}

pub struct Preview {
    shared: Shared,
    searcher: Thread,
}

impl Preview {
    pub fn new(sockets: Vec<Address>) -> Self {
        let shared = Shared::default();
        let theirs = shared.clone();
        Self { shared, searcher: thread::spawn(move || theirs.search(&sockets)).thread().clone() }
    }

    /// `None` returns to the disk's text. It never waits for a daemon.
    pub fn set(&self, path: &Path, text: Option<&String>) {
        let mut state = self.shared.0.lock();
        if state.unsaved.get(path) == text {
            return;
        }
        let request = Request::Overlay(path.into(), text.cloned());
        state.daemons.values().flatten().filter(|_| !state.is_off).for_each(|daemon| daemon.send(&request));
        match text {
            Some(text) => state.unsaved.insert(path.into(), text.clone()),
            None => state.unsaved.remove(path),
        };
        self.searcher.unpark();
    }

    pub fn turn(&self, is_on: bool) {
        let mut state = self.shared.0.lock();
        if std::mem::replace(&mut state.is_off, !is_on) == is_on {
            state.daemons.values().flatten().for_each(|daemon| state.tell_all(daemon));
            self.searcher.unpark();
        }
    }
}
