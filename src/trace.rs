//! Reglow's account of its own work: log events under `RUST_LOG`, and with `--trace` the spans as Chrome's trace events.
//!
//! `watch` and its viewer append to one file, on one clock. The format allows the closing bracket to be missing, so the
//! trace of a killed process opens too.

use std::fmt::Debug;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use anyhow::{Context as _, ensure};
use reglow_output::Writer;
use serde_json::{Map, Value, json};
use tracing::Subscriber;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

#[derive(clap::Args)]
pub struct TraceArgs {
    /// Writes the stages of each build and reload to a file that Perfetto opens
    #[arg(long, global = true, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Adds to the trace of the process that started this one
    #[arg(long, global = true, hide = true)]
    continue_trace: bool,
}

/// Closes the list of events when it is dropped.
pub struct Trace(Arc<File>);

impl TraceArgs {
    pub fn start(&self) -> anyhow::Result<Option<Trace>> {
        let file = self.trace.as_deref().map(|path| self.open(path).map(Arc::new)).transpose()?;
        let spans = filter_fn(|metadata| metadata.is_span() && metadata.target().starts_with("reglow"));
        let recorder = file.clone().map(|file| Recorder(file).with_filter(spans));
        let levels = std::env::var("RUST_LOG").ok().map(|levels| levels.parse::<Targets>()).transpose();
        let log = levels.context("cannot read RUST_LOG")?;
        let log = log.map(|levels| tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_filter(levels));
        if recorder.is_some() || log.is_some() {
            tracing_subscriber::registry().with(recorder).with(log).try_init()?;
        }
        Ok(file.filter(|_| !self.continue_trace).map(Trace))
    }

    fn open(&self, path: &Path) -> anyhow::Result<File> {
        // The trace starts before the first build has found the sources, so it replaces nothing but an earlier trace.
        if !self.continue_trace && path.is_file() {
            let mut start = String::new();
            let is_read = File::open(path).and_then(|file| file.take(200).read_to_string(&mut start)).is_ok();
            let is_trace = start.is_empty() || start.starts_with("[\n{") && start.contains("process_name");
            ensure!(is_read && is_trace, "`{}` is no earlier trace, so `--trace` does not replace it", path.display());
            Writer::default().write(path, |_| Ok(()))?;
        }
        let file = File::options().append(true).create(true).open(path);
        let file = file.with_context(|| format!("cannot write `{}`", path.display()))?;
        let name = if self.continue_trace { "viewer" } else { "reglow" };
        let lead = if self.continue_trace { "," } else { "[\n" };
        let event = json!({ "ph": "M", "name": "process_name", "pid": std::process::id(), "args": { "name": name } });
        (&file).write_all(format!("{lead}{event}\n").as_bytes())?;
        Ok(file)
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        let _ = (&*self.0).write_all(b"]\n");
    }
}

struct Recorder(Arc<File>);
struct Fields(Map<String, Value>);
struct Entered(f64);

fn microseconds() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as f64
}

impl Recorder {
    fn write(&self, mut event: Value) {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        thread_local!(static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed));
        event["pid"] = std::process::id().into();
        event["tid"] = THREAD.with(|number| *number).into();
        let _ = (&*self.0).write_all(format!(",{event}\n").as_bytes());
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        let mut fields = Map::new();
        attributes.record(&mut |field: &Field, value: &dyn Debug| {
            fields.insert(field.name().into(), format!("{value:?}").into());
        });
        context.span(id).inspect(|span| span.extensions_mut().insert(Fields(fields)));
    }

    fn on_enter(&self, id: &Id, context: Context<S>) {
        context.span(id).inspect(|span| _ = span.extensions_mut().replace(Entered(microseconds())));
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id) else { return };
        let extensions = span.extensions();
        if let (Some(Entered(start)), Some(Fields(fields))) = (extensions.get(), extensions.get()) {
            let (name, duration) = (span.name(), microseconds() - start);
            self.write(json!({ "ph": "X", "name": name, "ts": start, "dur": duration, "args": fields }));
        }
    }
}
