//! Setting values in the daemons that are running for a project, by the names that a user would give them.

use std::io;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use reglow_protocol::net::{Address, Interest, Sender, connect, is_unattended};
use reglow_protocol::{BadSetting, Numbers, Request};

/// Connections that stay open, so that a stream of values costs one small message each.
pub struct Remote(Vec<Connection>);

struct Connection {
    requests: Sender,
    answers: Arc<Mutex<mpsc::Receiver<Result<(), BadSetting>>>>,
    /// This thread ends when the daemon does.
    reader: JoinHandle<()>,
}

impl Remote {
    /// Connects to the daemon at `socket`, or else to each one that has `project` open.
    pub fn find(project: &Path, socket: Option<&Path>) -> anyhow::Result<Self> {
        let mut addresses = vec![socket.map_or_else(|| Address::of(project), Address::at)];
        if let (None, Ok(folder)) = (socket, project.canonicalize()) {
            let others = Address::announced(|other| other.canonicalize().is_ok_and(|other| other == folder));
            addresses.extend(Vec::from_iter(others.into_iter().filter(|other| *other != addresses[0])));
        }
        let (mut connections, mut failure) = (Vec::new(), Ok(()));
        for address in &addresses {
            match Connection::open(address) {
                Ok(connection) => connections.push(connection),
                Err(error) if is_unattended(&error) => {}
                Err(error) => failure = Err(error).with_context(|| format!("cannot connect to {address}")),
            }
        }
        if connections.is_empty() {
            failure?;
        }
        ensure!(!connections.is_empty(), "no `reglow watch` or `reglow daemon` is running for {}", project.display());
        Ok(Self(connections))
    }

    /// Connects to one daemon, and waits for its first build.
    pub fn at(address: &Address) -> io::Result<Self> {
        Ok(Self(vec![Connection::open(address)?]))
    }

    pub fn is_connected(&self) -> bool {
        self.0.iter().any(|connection| !connection.reader.is_finished())
    }

    /// `None` returns to the file's value. It fails if no daemon has such a value.
    pub fn set(&self, name: &str, numbers: Option<&Numbers>) -> Result<(), BadSetting> {
        let results = self.0.iter().filter_map(|Connection { requests, answers, .. }| {
            let answers = answers.lock();
            requests.send(&Request::SetNamed(name.to_owned(), numbers.cloned()));
            answers.recv().ok()
        });
        results.reduce(Result::or).unwrap_or(Ok(()))
    }
}

impl Connection {
    fn open(address: &Address) -> io::Result<Self> {
        let (requests, mut snapshots) = connect(address, Interest::Nothing)?;
        let (sender, answers) = mpsc::channel();
        snapshots.on_answer(move |answer| drop(sender.send(answer)));
        snapshots.next_snapshot()?;
        let answers = Arc::new(Mutex::new(answers));
        let owner = Arc::downgrade(&answers);
        let read = move || while snapshots.next_snapshot().is_ok() && owner.strong_count() > 0 {};
        Ok(Self { requests, answers, reader: std::thread::Builder::new().name("remote".into()).spawn(read)? })
    }
}
