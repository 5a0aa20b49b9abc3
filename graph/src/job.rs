//! One run of one key, and its result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use reglow_protocol::{Diagnostic, Digest, Outcome, Place, panic_text};
use rustc_hash::FxHashMap;

use crate::context::{Context, Edge, Pending, Record, Tick, Values};
use crate::rules::Rules;
use crate::world::{Query, World};

/// One run of one key, for any thread.
pub struct Job<R: Rules> {
    pub(super) started: Tick,
    pub(super) key: R::Key,
    pub(super) rules: Arc<R>,
    pub(super) values: Arc<Values<R::Key, R::Value>>,
    pub(super) previous: Option<Arc<R::Value>>,
    pub(super) superseded: Arc<AtomicBool>,
}

/// The result of a [`Job`]. A value that equals the previous one is absent.
pub struct Done<R: Rules> {
    pub(super) started: Tick,
    pub(super) result: Result<Outcome<R::Value>, Pending>,
    pub(super) is_good: bool,
    pub(super) reads: Vec<(Query, Digest)>,
    pub(super) edges: Vec<(R::Key, Edge)>,
}

impl<R: Rules> Job<R> {
    pub fn run(self, world: &dyn World) -> Done<R> {
        let _span = tracing::info_span!("job", key = %self.key).entered();
        let record = Mutex::new(Record { reads: FxHashMap::default(), edges: Vec::new() });
        let context = Context {
            values: &self.values,
            previous: self.previous.as_deref(),
            superseded: &self.superseded,
            world,
            record,
        };
        let result = catch_unwind(AssertUnwindSafe(|| self.rules.run(&self.key, &context)));
        let Record { reads, edges } = context.record.into_inner();
        let reads: Vec<_> = reads.into_iter().map(|(query, (_, digest))| (query, digest)).collect();
        let mut result = result.unwrap_or_else(|panic| {
            let file = self.rules.asset(&self.key).or_else(|| reads.first().map(|(query, _)| query.name().clone()));
            let message = format!("Reglow failed on {}: {}", self.key, panic_text(&*panic));
            tracing::error!(message);
            let error = Diagnostic::error(Place::file(&file.unwrap_or_default()), message);
            Ok(Err(error.with_hint("this is a bug in Reglow")).into())
        });
        let is_good = result.as_ref().is_ok_and(|outcome| outcome.value.is_some());
        if let Ok(outcome) = &mut result {
            outcome.value.take_if(|value| Some(&*value) == self.previous.as_deref());
        }
        Done { started: self.started, result, is_good, reads, edges }
    }
}
