//! The window: the scene's picture, the means to look inside it, and what is drawn over it.

mod action;
mod controls;
mod display;
mod file_name;
mod focus;
mod inspect;
mod keys;
mod media;
mod midi;
mod options;
mod orbit;
mod recording;
mod screenshot;
mod session;
mod sound;
mod ui;
mod viewer;
mod waker;

use anyhow::Context;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use crate::headless::CannotStart;
pub use options::{Options, title};
pub use viewer::Progress;
use viewer::Viewer;
use waker::Waker;

const NO_DISPLAY: &str = "there is no display. `reglow watch --output live.png` and `reglow render` need none";

/// Runs until the window is closed.
pub fn run(options: Options, tell: impl FnMut(Progress)) -> anyhow::Result<()> {
    let events = focus::event_loop().ok().context(NO_DISPLAY).context(CannotStart)?;
    let mut app = App { options, tell, waker: Waker(events.create_proxy()), viewer: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

struct App<F> {
    options: Options,
    tell: F,
    waker: Waker,
    viewer: Option<Viewer>,
    result: anyhow::Result<()>,
}

impl<F: FnMut(Progress)> App<F> {
    fn step(&mut self, events: &ActiveEventLoop, work: impl FnOnce(&mut Viewer) -> anyhow::Result<()>) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        self.result = work(viewer);
        viewer.progress.drain(..).for_each(&mut self.tell);
        if viewer.is_closed || self.result.is_err() {
            events.exit();
        }
    }
}

impl<F: FnMut(Progress)> ApplicationHandler for App<F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.viewer.is_none() {
            match Viewer::open(events, &self.options, self.waker.clone()).context(CannotStart) {
                Ok(viewer) => self.viewer = Some(viewer),
                Err(error) => {
                    self.result = Err(error);
                    events.exit();
                }
            }
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        self.step(events, Viewer::receive);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.step(events, |viewer| viewer.handle(event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, Viewer::draw_band);
        let until = self.viewer.as_mut().and_then(Viewer::schedule);
        events.set_control_flow(until.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the connection to the display is still open.
        if let Some(viewer) = self.viewer.take() {
            viewer.session.live.flush();
        }
    }
}
