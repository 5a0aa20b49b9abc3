//! Runs compiles on a stack that is deep enough for naga's recursion, and turns their panics into errors.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, Builder, JoinHandle};

use reglow_protocol::{Diagnostic, FileName, Outcome, Place, SHADER_STACK_BYTES, panic_text};

thread_local! {
    static HAS_ROOM: Cell<bool> = const { Cell::new(false) };
}

/// Starts a thread that compiles on its own stack. Any other thread starts one for each compile, and waits for it.
pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.into()).stack_size(SHADER_STACK_BYTES).spawn(|| {
        HAS_ROOM.set(true);
        work()
    })
}

/// Runs `work` on a large stack, and turns a panic into an error on `file`.
pub(crate) fn guarded<T: Send>(
    file: FileName,
    work: impl FnOnce(&mut Vec<Diagnostic>) -> Option<T> + Send,
) -> Outcome<T> {
    let span = tracing::info_span!("compile", file = %file);
    let mut diagnostics = Vec::new();
    let work = || span.in_scope(|| work(&mut diagnostics));
    let result = if HAS_ROOM.get() {
        catch_unwind(AssertUnwindSafe(work))
    } else {
        thread::scope(|scope| match Builder::new().stack_size(SHADER_STACK_BYTES).spawn_scoped(scope, work) {
            Ok(thread) => thread.join(),
            Err(error) => Err(Box::new(error.to_string()) as _),
        })
    };
    let value = result.unwrap_or_else(|panic| {
        let message = format!("the shader compiler failed on this file: {}", panic_text(&*panic));
        diagnostics.push(Diagnostic::error(Place::file(&file), message));
        None
    });
    // Two stages may include the same faulty file.
    let mut seen = BTreeSet::new();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.place.clone(), diagnostic.message.clone())));
    Outcome { value, diagnostics }
}
