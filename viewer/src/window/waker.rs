//! Makes the event loop look for what other threads have left it.

use winit::event_loop::EventLoopProxy;

#[derive(Clone)]
pub struct Waker(pub EventLoopProxy<()>);

impl Waker {
    pub fn wake(&self) {
        let _ = self.0.send_event(());
    }
}
