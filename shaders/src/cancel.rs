//! Stopping a compile whose result nobody waits for any more.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// Runs `work`, whose compiles end early with an error once `flag` is set. That takes a thread from
/// [`spawn`](crate::spawn), because any other hands its compiles on.
pub fn cancellable<T>(flag: Arc<AtomicBool>, work: impl FnOnce() -> T) -> T {
    let outer = FLAG.replace(Some(flag));
    let result = work();
    FLAG.set(outer);
    result
}

pub(crate) fn is_cancelled() -> bool {
    FLAG.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)))
}
