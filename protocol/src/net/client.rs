//! A blocking client.

use std::io::{self, BufReader, Read, Write};
use std::sync::{Arc, mpsc};

use interprocess::local_socket::Stream;
use interprocess::local_socket::traits::Stream as _;

use super::delta::SceneDelta;
use super::wire::damaged;
use super::{
    Address, Change, GREETING, Hello, Interest, Message, Part, Relayed, Update, check_greeting, decode, frame,
    frame_length,
};
use crate::{BadSetting, Blob, Blobs, Bookmark, Packed, Request, Scene, Snapshot};

/// Connects to a daemon. An error of the kind `Unsupported` means that it is of another release; any other, that none
/// is listening (yet). The connection ends when the receiver and every sender are dropped.
pub fn connect(address: &Address, interest: Interest) -> io::Result<(Sender, Receiver)> {
    let stream = Arc::new(Stream::connect(address.name()?)?);
    let mut opening = GREETING.to_vec();
    frame(&Hello { interest, process: std::process::id() }, &mut opening);
    (&*stream).write_all(&opening)?;
    let receiver = Receiver::new(Shared(stream.clone()))?;
    let (sender, tasks) = mpsc::channel();
    std::thread::Builder::new().name("requests".into()).spawn(move || {
        for task in tasks {
            match task {
                Task::Write(bytes) => (&*stream).write_all(&bytes)?,
                Task::Confirm(done) => drop(done),
            }
        }
        io::Result::Ok(())
    })?;
    Ok((Sender(sender), receiver))
}

/// Whether an error of [`connect`] means that no daemon is at the address.
pub fn is_unattended(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused)
}

struct Shared(Arc<Stream>);

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

enum Task {
    Write(Vec<u8>),
    Confirm(mpsc::Sender<()>),
}

#[derive(Clone)]
pub struct Sender(mpsc::Sender<Task>);

impl Sender {
    /// Never blocks. Once the daemon is gone, requests are dropped; the [`Receiver`] tells of that.
    pub fn send(&self, request: &Request) {
        let mut bytes = Vec::new();
        frame(request, &mut bytes);
        let _ = self.0.send(Task::Write(bytes));
    }

    /// Waits until the requests so far would reach the daemon even if this process died.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        let _ = self.0.send(Task::Confirm(done));
        let _ = wait.recv();
    }
}

pub struct Receiver {
    input: BufReader<Box<dyn Read + Send>>,
    blobs: Blobs,
    snapshot: Snapshot,
    /// The last scene that was received, to which the next difference applies.
    scene: Arc<Scene>,
    bookmark: Option<Bookmark>,
    on_relayed: Box<dyn FnMut(Relayed) + Send>,
    on_answer: Box<dyn FnMut(Result<(), BadSetting>) + Send>,
}

impl Receiver {
    /// Reads a daemon's side of a connection, from its greeting on.
    pub fn new(input: impl Read + Send + 'static) -> io::Result<Self> {
        let mut input = BufReader::new(Box::new(input) as Box<dyn Read + Send>);
        let mut greeting = [0; 8];
        input.read_exact(&mut greeting)?;
        check_greeting(greeting)?;
        Ok(Self {
            input,
            blobs: Blobs::default(),
            snapshot: Snapshot::default(),
            scene: Arc::default(),
            bookmark: None,
            on_relayed: Box::new(drop),
            on_answer: Box::new(drop),
        })
    }

    /// Waits for the next state of the project; the first is the current one. A client that falls behind skips
    /// revisions. Any error ends the connection.
    pub fn next_snapshot(&mut self) -> io::Result<Snapshot> {
        let mut changes = Vec::new();
        loop {
            match decode(&self.read_frame()?)? {
                Message::Blob(digest) => {
                    let blob = Blob::with_digest(digest, self.read_frame()?.into());
                    self.blobs.insert(digest, blob);
                }
                Message::Change => {
                    changes.push(Packed::unpack::<Change>(&self.read_frame()?, &mut self.blobs).map_err(damaged)?);
                }
                Message::Scene => {
                    let delta = Packed::unpack::<SceneDelta>(&self.read_frame()?, &mut self.blobs).map_err(damaged)?;
                    let scene = delta.apply(&self.scene);
                    self.scene = scene.ok_or_else(|| damaged("it keeps nodes that the last scene lacks"))?;
                    changes.push(Change::Put(Part::Scene(Arc::clone(&self.scene))));
                }
                Message::Update => {
                    let update = decode(&self.read_frame()?)?;
                    self.snapshot.apply(Update { changes, ..update });
                    return Ok(self.snapshot.clone());
                }
                Message::Forget(digests) => digests.iter().for_each(|digest| drop(self.blobs.remove(digest))),
                Message::Resume(bookmark) => self.bookmark = Some(bookmark),
                Message::Relayed(relayed) => (self.on_relayed)(relayed),
                Message::Answer(answer) => (self.on_answer)(answer),
            }
        }
    }

    /// Has `take` called, from within [`next_snapshot`](Self::next_snapshot), with what other clients say to this one.
    pub fn on_relayed(&mut self, take: impl FnMut(Relayed) + Send + 'static) {
        self.on_relayed = Box::new(take);
    }

    /// Likewise for the result of each [`Request::SetNamed`].
    pub fn on_answer(&mut self, take: impl FnMut(Result<(), BadSetting>) + Send + 'static) {
        self.on_answer = Box::new(take);
    }

    /// Where the viewer that this one replaces had got to. It comes with the first snapshot.
    pub fn take_bookmark(&mut self) -> Option<Bookmark> {
        self.bookmark.take()
    }

    fn read_frame(&mut self) -> io::Result<Vec<u8>> {
        let mut header = [0; 4];
        self.input.read_exact(&mut header)?;
        // Zeroed pages cost nothing until they are written, so a false length takes no memory.
        let mut bytes = vec![0; frame_length(header)? as usize];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
