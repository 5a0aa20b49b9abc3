//! The child processes that run glslang, so that its crash or hang costs one shader and nothing else.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, panic, process, thread};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Job, Reply};

const ARGUMENT: &str = "--glsl-worker";
const TIME_LIMIT: Duration = Duration::from_secs(15);
/// The exit code of a worker that ran out of time.
const TIMED_OUT: i32 = 124;
/// glslang and the lowering both recurse once for each `else if`. The space is reserved, not used.
const STACK_BYTES: usize = 256 << 20;

/// Whether this program serves as its own worker.
static AVAILABLE: AtomicBool = AtomicBool::new(false);
/// A job takes the worker that was last used, or starts one, so that none waits for another.
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// Call this first in `main`. In a worker it does not return.
///
/// A program that does not call it compiles GLSL in its own process, where glslang's rare crashes are its own.
pub fn serve_if_worker() {
    if env::args_os().nth(1).is_none_or(|argument| argument != ARGUMENT) {
        return AVAILABLE.store(true, Ordering::Relaxed);
    }
    let (jobs, queue) = mpsc::channel::<(Job, mpsc::Sender<()>)>();
    let work = move || {
        for (job, _running) in queue {
            if send(&mut io::stdout().lock(), &panic::catch_unwind(|| job.run()).unwrap_or_else(Reply::panicked))
                .is_err()
            {
                break;
            }
        }
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a worker can start one thread");

    // Input ends when the parent does, however that happens, and even in the middle of a job.
    while let Ok(job) = receive(&mut io::stdin().lock()) {
        let (running, ended) = mpsc::channel();
        _ = jobs.send((job, running));
        thread::spawn(move || {
            if ended.recv_timeout(TIME_LIMIT) == Err(mpsc::RecvTimeoutError::Timeout) {
                process::exit(TIMED_OUT);
            }
        });
    }
    process::exit(0)
}

/// The error says what became of the worker.
pub fn run(job: &Job) -> Result<Reply, String> {
    if !AVAILABLE.load(Ordering::Relaxed) {
        return Ok(job.run());
    }
    // One that was killed while it waited says nothing about this shader.
    let warm = std::iter::from_fn(|| IDLE.lock().pop()).find_map(Worker::if_alive);
    let mut worker = warm.map_or_else(Worker::start, Ok).map_err(|error| format!("could not start: {error}"))?;
    let Ok(reply) = worker.ask(job) else {
        return Err(match worker.0.wait().ok().and_then(|status| status.code()) {
            Some(TIMED_OUT) => format!("took more than {} seconds on this shader", TIME_LIMIT.as_secs()),
            _ => "crashed on this shader".into(),
        });
    };
    let mut idle = IDLE.lock();
    if idle.len() < thread::available_parallelism().map_or(1, usize::from) {
        idle.push(worker);
    }
    Ok(reply)
}

struct Worker(Child);

impl Worker {
    fn start() -> io::Result<Self> {
        // On Linux this still leads to the running program after an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
        let mut command = Command::new(program);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn if_alive(mut self) -> Option<Self> {
        matches!(self.0.try_wait(), Ok(None)).then_some(self)
    }

    fn ask(&mut self, job: &Job) -> io::Result<Reply> {
        let (Some(input), Some(output)) = (&mut self.0.stdin, &mut self.0.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        send(input, job)?;
        receive(output)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    to.write_all(&[&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat())?;
    to.flush()
}

fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    from.read_exact(&mut length)?;
    from.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
