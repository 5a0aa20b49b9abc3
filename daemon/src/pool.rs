//! Threads for jobs. There is always one free: it is the graph that limits how many run.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use parking_lot::Mutex;

type Task = Box<dyn FnOnce(&AtomicUsize) + Send>;

pub struct Pool {
    tasks: mpsc::Sender<Task>,
    queue: Arc<Mutex<mpsc::Receiver<Task>>>,
    free: Arc<AtomicUsize>,
}

impl Pool {
    pub fn new() -> Self {
        let (tasks, queue) = mpsc::channel();
        Self { tasks, queue: Arc::new(Mutex::new(queue)), free: Arc::default() }
    }

    /// The thread counts as free before `report` runs, so that it is the one to take the task that the report leads to.
    pub fn spawn<T>(&self, work: impl FnOnce() -> T + Send + 'static, report: impl FnOnce(T) + Send + 'static) {
        if self.free.fetch_update(Ordering::AcqRel, Ordering::Acquire, |free| free.checked_sub(1)).is_err() {
            let (queue, free) = (self.queue.clone(), self.free.clone());
            let next = move || queue.lock().recv().ok();
            // If the system has no more threads to give, the task waits for one that exists.
            let _ = reglow_shaders::spawn("job", move || {
                while let Some(task) = next() {
                    task(&free);
                }
            });
        }
        let _ = self.tasks.send(Box::new(move |free| {
            let result = work();
            free.fetch_add(1, Ordering::AcqRel);
            report(result);
        }));
    }
}
