//! The child processes that run glslang, so that its crash or hang costs one shader and nothing else.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, process, thread};

use parking_lot::Mutex;
use reglow_protocol::SHADER_STACK_BYTES;
use serde::Serialize;

use super::{Job, Reply};
use crate::cancel::is_cancelled;

const ARGUMENT: &str = "--glsl-worker";
const CANCELLED: &str = "was stopped, because the shader has changed";
const TIME_LIMIT: Duration = Duration::from_secs(15);
/// How often a waiting job asks whether its result is still wanted. A quicker compile runs to its end either way, which
/// costs less than a new worker would.
const TICK: Duration = Duration::from_millis(50);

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
    let (jobs, queue) = mpsc::channel::<Job>();
    let work = move || {
        for job in queue {
            let reply = panic::catch_unwind(|| job.run()).unwrap_or_else(Reply::panicked);
            if send(&mut io::stdout().lock(), &reply).is_err() {
                break;
            }
        }
    };
    thread::Builder::new().stack_size(SHADER_STACK_BYTES).spawn(work).expect("a worker can start one thread");

    // Input ends when the parent does, however that happens, and even in the middle of a job.
    while let Some(job) = receive(&mut io::stdin().lock()).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
        _ = jobs.send(job);
    }
    process::exit(0)
}

/// Has a worker do the job. An error says what became of the worker, as in "crashed on this shader".
pub fn run(job: &Job) -> Result<Reply, String> {
    if is_cancelled() {
        return Err(CANCELLED.into());
    }
    if !AVAILABLE.load(Ordering::Relaxed) {
        return Ok(job.run());
    }
    // One that was killed while it waited says nothing about this shader.
    let warm = std::iter::from_fn(|| IDLE.lock().pop()).find_map(Worker::if_alive);
    let mut worker = warm.map_or_else(Worker::start, Ok).map_err(|error| format!("could not start: {error}"))?;
    let reply = worker.ask(job)?;
    let mut idle = IDLE.lock();
    if idle.len() < thread::available_parallelism().map_or(1, usize::from) {
        idle.push(worker);
    }
    Ok(reply)
}

/// It is killed when it is dropped.
struct Worker {
    process: Child,
    replies: mpsc::Receiver<Vec<u8>>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        // On Linux this still leads to the running program after an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
        let mut command = Command::new(program);
        let process =
            command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (sender, replies) = mpsc::channel();
        let mut worker = Self { process, replies };
        let mut output = worker.process.stdout.take().expect("the output is piped");
        // A pipe cannot be read with a time limit, so a thread reads it.
        let forward = move || std::iter::from_fn(|| receive(&mut output).ok()).try_for_each(|it| sender.send(it));
        thread::Builder::new().name("glslang replies".into()).spawn(forward)?;
        Ok(worker)
    }

    fn if_alive(mut self) -> Option<Self> {
        matches!(self.process.try_wait(), Ok(None)).then_some(self)
    }

    fn ask(&mut self, job: &Job) -> Result<Reply, String> {
        let crashed = || "crashed on this shader".to_owned();
        send(self.process.stdin.as_mut().expect("the input is piped"), job).map_err(|_| crashed())?;
        // The limit counts ticks and not the clock, so that it leaves out any time for which Reglow was suspended.
        for _ in 0..TIME_LIMIT.as_millis() / TICK.as_millis() {
            match self.replies.recv_timeout(TICK) {
                Ok(reply) => return postcard::from_bytes(&reply).map_err(|_| crashed()),
                Err(RecvTimeoutError::Disconnected) => return Err(crashed()),
                Err(RecvTimeoutError::Timeout) if is_cancelled() => return Err(CANCELLED.into()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(format!("took more than {} seconds on this shader", TIME_LIMIT.as_secs()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    to.write_all(&[&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat())?;
    to.flush()
}

fn receive(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    from.read_exact(&mut length)?;
    from.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
