//! The connections to running daemons: unsaved text goes out, and pinned values and clicked places come back.
//!
//! Every daemon gets every text, since any of them may come to include the file. A daemon drops the texts of a
//! connection that ends, so nothing is left behind when the editor dies.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reglow_protocol::Request;
use reglow_protocol::net::{Address, Interest, Pinned, Relayed, Reveal, Sender, Variable, connect, is_unattended};
use tokio::sync::mpsc::UnboundedSender;

/// How often to look for new daemons, with and without unsaved text to show them.
const EAGER_SEARCH: Duration = Duration::from_millis(200);
const IDLE_SEARCH: Duration = Duration::from_secs(1);

/// What a window has told its daemon.
pub enum News {
    Pin(PinNews),
    Click(Reveal),
}

/// A daemon's pinned values with the folder of its project, or that it has none any more.
pub struct PinNews {
    pub daemon: Address,
    pub pinned: Option<(PathBuf, Arc<Pinned>)>,
}

#[derive(Default)]
struct State {
    hides_unsaved: bool,
    is_painting: bool,
    unsaved: BTreeMap<PathBuf, String>,
    /// A daemon has no sender until it has answered.
    daemons: HashMap<Address, Option<Sender>>,
    /// A daemon that was killed leaves its announcement behind. These are the times of those that led nowhere.
    abandoned: HashMap<Address, SystemTime>,
}

impl State {
    fn send_texts(&self, daemon: &Sender) {
        for (path, text) in &self.unsaved {
            daemon.send(&Request::Overlay(path.clone(), (!self.hides_unsaved).then(|| text.clone())));
        }
    }

    fn connected(&self) -> impl Iterator<Item = &Sender> {
        self.daemons.values().flatten()
    }
}

#[derive(Clone)]
struct Shared {
    state: Arc<Mutex<State>>,
    news: UnboundedSender<News>,
}

impl Shared {
    fn search(&self, sockets: &[Address]) {
        loop {
            for address in Address::announced(|_| true).into_iter().chain(sockets.iter().cloned()) {
                let (announced, mut state) = (address.announced_at(), self.state.lock());
                if announced.is_some() && state.abandoned.get(&address) == announced.as_ref() {
                    continue;
                }
                state.daemons.entry(address.clone()).or_insert_with(|| {
                    // A daemon that is suspended takes for ever to answer.
                    let shared = self.clone();
                    thread::spawn(move || shared.stay_connected(&address, announced));
                    None
                });
            }
            thread::sleep(EAGER_SEARCH);
            if self.state.lock().unsaved.is_empty() {
                thread::park_timeout(IDLE_SEARCH);
            }
        }
    }

    fn stay_connected(&self, address: &Address, announced: Option<SystemTime>) {
        let connection = connect(address, Interest::Reports);
        if connection.as_ref().is_err_and(is_unattended) {
            self.state.lock().abandoned.extend(announced.map(|time| (address.clone(), time)));
        }
        if let Ok((sender, mut receiver)) = connection {
            let mut state = self.state.lock();
            if !state.hides_unsaved {
                state.send_texts(&sender);
            }
            state.daemons.insert(address.clone(), Some(sender));
            drop(state);
            let (news, daemon) = (self.news.clone(), address.clone());
            let tell = move |pinned| _ = news.send(News::Pin(PinNews { daemon: daemon.clone(), pinned }));
            let (on_pinned, news) = (tell.clone(), self.news.clone());
            receiver.on_relayed(move |relayed| match relayed {
                Relayed::Pinned(folder, pinned) => on_pinned(pinned.map(|pinned| (folder, pinned))),
                Relayed::Reveal(place) => _ = news.send(News::Click(place)),
                _ => {}
            });
            while receiver.next_snapshot().is_ok() {}
            tell(None);
        }
        self.state.lock().daemons.remove(address);
    }
}

/// No method waits for a daemon.
pub struct Daemons {
    state: Arc<Mutex<State>>,
    searcher: Thread,
}

impl Daemons {
    pub fn new(sockets: Vec<Address>, news: UnboundedSender<News>) -> Self {
        let shared = Shared { state: Arc::default(), news };
        Self { state: shared.state.clone(), searcher: thread::spawn(move || shared.search(&sockets)).thread().clone() }
    }

    /// `None` returns to the disk's text.
    pub fn set_unsaved(&self, path: &Path, text: Option<&String>) {
        let mut state = self.state.lock();
        if state.unsaved.get(path) == text {
            return;
        }
        let request = Request::Overlay(path.into(), text.cloned());
        state.connected().filter(|_| !state.hides_unsaved).for_each(|daemon| daemon.send(&request));
        match text {
            Some(text) => state.unsaved.insert(path.into(), text.clone()),
            None => state.unsaved.remove(path),
        };
        self.searcher.unpark();
    }

    pub fn show_unsaved(&self, is_on: bool) {
        let mut state = self.state.lock();
        if std::mem::replace(&mut state.hides_unsaved, !is_on) == is_on {
            state.connected().for_each(|daemon| state.send_texts(daemon));
        }
    }

    pub fn paint(&self, variable: Option<Variable>) {
        let mut state = self.state.lock();
        state.is_painting = variable.is_some();
        let request = Request::Paint(variable);
        state.connected().for_each(|daemon| daemon.send(&request));
    }

    pub fn is_painting(&self) -> bool {
        self.state.lock().is_painting
    }

    pub fn is_connected(&self) -> bool {
        self.state.lock().connected().next().is_some()
    }
}
