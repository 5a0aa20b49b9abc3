//! `--trace`: tracing spans as Chrome's trace events, which Perfetto opens.
//!
//! `watch` and its viewer append to one file, on one clock. The format allows the closing bracket to be missing, so the
//! trace of a killed process opens too.

use std::fmt::Debug;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use anyhow::Context as _;
use serde_json::{Map, Value, json};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing::{Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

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
        let Some(path) = &self.trace else { return Ok(None) };
        let file = Arc::new(self.open(path).with_context(|| format!("cannot write {}", path.display()))?);
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Recorder(file.clone())))?;
        Ok((!self.continue_trace).then(|| Trace(file)))
    }

    fn open(&self, path: &Path) -> std::io::Result<File> {
        if !self.continue_trace {
            std::fs::write(path, "[\n")?;
        }
        let file = File::options().append(true).open(path)?;
        let name = if self.continue_trace { "viewer" } else { "reglow" };
        let comma = if self.continue_trace { "," } else { "" };
        let event = json!({ "ph": "M", "name": "process_name", "pid": std::process::id(), "args": { "name": name } });
        (&file).write_all(format!("{comma}{event}\n").as_bytes())?;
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
    fn enabled(&self, metadata: &Metadata, _: Context<S>) -> bool {
        metadata.is_span() && metadata.target().starts_with("reglow")
    }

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
