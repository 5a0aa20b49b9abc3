//! Work spread over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Below this many bytes, starting a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 64 << 10;

/// Calls `work` for each index below `count`; together the calls handle about `bytes`.
///
/// The threads are the caller's own. In a shared pool, a small asset would queue behind a large one.
pub fn map<T: Send>(count: usize, bytes: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let wanted = count.min(bytes / BYTES_PER_THREAD);
    if wanted < 2 {
        return (0..count).map(work).collect();
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(wanted);
    let next = AtomicUsize::new(0);
    let run = || -> Vec<(usize, T)> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).map(|index| (index, work(index))).collect()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(run)).collect();
        let mut results = run();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
