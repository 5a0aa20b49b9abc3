//! Turns events into frames: a new plan is shown at once, all else at the monitor's pace, and nothing when nothing moves.

use std::path::PathBuf;
use std::time::Instant;

use reglow_protocol::{Presented, Request};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::action::{Action, OverlayAction, WindowAction};
use super::controls::Controls;
use super::display::Display;
use super::inspect::compositor::Compositor;
use super::options::{Options, title};
use super::screenshot;
use super::session::Session;
use super::ui::Overlay;
use super::waker::Waker;

pub struct Viewer {
    pub session: Session,
    pub is_closed: bool,
    /// The revisions that have been shown since this was last emptied.
    pub presented: Vec<Presented>,
    /// `None` with `--no-ui`.
    overlay: Option<Overlay>,
    compositor: Compositor,
    controls: Controls,
    display: Display,
    /// Files dropped together come as one event each.
    dropped: Vec<PathBuf>,
    /// Whether the window lags behind the scene's last frame, or behind the way that it is looked at.
    is_behind: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    /// An edit or a live value has changed the picture, which is shown without waiting for the monitor.
    NewPicture,
    /// The last band of a slow frame has been submitted.
    LastBand,
    /// The window system has asked for a frame.
    Turn,
}

impl Viewer {
    pub fn open(events: &ActiveEventLoop, options: &Options, waker: Waker) -> anyhow::Result<Self> {
        let display = Display::open(events, options)?;
        Ok(Self {
            session: Session::start(&display.gpu, options, display.size(), waker)?,
            is_closed: false,
            presented: Vec::new(),
            overlay: options.ui.then(Overlay::new),
            compositor: Compositor::new(&display.gpu),
            controls: Controls::default(),
            display,
            dropped: Vec::new(),
            is_behind: true,
        })
    }

    /// Takes in what the daemon and the loaders have sent.
    pub fn receive(&mut self) -> anyhow::Result<()> {
        let news = self.session.receive()?;
        if let Some(overlay) = &mut self.overlay {
            news.presented.iter().for_each(|presented| overlay.note(*presented, &mut self.session));
            if news.is_from_daemon && !news.is_picture_new || !news.presented.is_empty() {
                overlay.expect_news();
            }
        }
        self.presented.extend(news.presented);
        match news.is_picture_new && !self.session.is_in_bands() {
            true => self.frame(Occasion::NewPicture),
            false => Ok(()),
        }
    }

    /// While frames are slow, submits the next band once the GPU has finished the last.
    pub fn draw_band(&mut self) -> anyhow::Result<()> {
        let session = &mut self.session;
        let is_seen = self.display.next_frame().is_some();
        let is_wanted = session.live.player.is_halfway() || session.is_dirty || is_seen && session.wants_frame();
        if session.is_in_bands() && is_wanted && session.live.is_idle() {
            session.draw();
            if !session.live.player.is_halfway() {
                return self.frame(Occasion::LastBand);
            }
        }
        Ok(())
    }

    pub fn handle(&mut self, event: WindowEvent) -> anyhow::Result<()> {
        match event {
            WindowEvent::RedrawRequested => {
                self.display.is_minimized = false;
                return self.frame(Occasion::Turn);
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::Resized(size) => {
                self.display.resize(size);
                self.session.resize(self.display.size());
                self.is_behind = true;
            }
            WindowEvent::Occluded(is_occluded) => (self.display.is_occluded, self.is_behind) = (is_occluded, true),
            WindowEvent::Focused(true) => self.display.is_minimized = false,
            WindowEvent::DroppedFile(ref path) => self.dropped.push(path.clone()),
            _ => {}
        }
        let is_taken = self.overlay.as_mut().is_some_and(|overlay| overlay.take(&self.display.window, &event));
        let zoom = self.session.look.zoom;
        if let Some(action) = self.controls.handle(&event, is_taken, &mut self.session) {
            self.act(action);
        }
        self.is_behind |= zoom != self.session.look.zoom;
        Ok(())
    }

    fn act(&mut self, action: Action) {
        self.is_behind = true;
        self.overlay.iter_mut().for_each(Overlay::repaint);
        match action {
            Action::Scene(action) => self.session.act(action),
            Action::Overlay(OverlayAction::Dismiss)
                if !self.overlay.as_ref().is_some_and(Overlay::covers_pin) && self.session.pin.is_some() =>
            {
                self.session.pin = None
            }
            Action::Overlay(action) => self.overlay.iter_mut().for_each(|overlay| overlay.act(action)),
            Action::Window(WindowAction::Screenshot) => {
                let saved = screenshot::save(&self.session, &mut self.compositor);
                let text = saved.map_or_else(|error| format!("{error:#}"), |name| format!("Saved {name}"));
                if self.overlay.is_none() {
                    eprintln!("{text}");
                }
                self.session.say(text);
            }
            Action::Window(WindowAction::OnTop) => {
                self.display.toggle_on_top();
                self.session.say(if self.display.is_on_top { "Always on top" } else { "No longer on top" });
            }
            Action::Window(WindowAction::FullScreen) => self.display.toggle_full_screen(),
            Action::Window(WindowAction::Close) => self.is_closed = true,
        }
    }

    /// Does what is due, and returns when something next will be, if ever.
    pub fn schedule(&mut self) -> Option<Instant> {
        if let Some(name) = self.dropped.first().and_then(|path| path.file_name()) {
            self.display.window.set_title(&title(name));
            self.session.live.send(&Request::Open(std::mem::take(&mut self.dropped)));
        }
        self.session.relay().into_iter().chain(self.schedule_frame()).min()
    }

    fn schedule_frame(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let is_moving = self.session.wants_frame() && !self.session.is_in_bands();
        let wanted = if self.is_behind || is_moving { now } else { self.overlay.as_ref()?.due()? };
        let due = wanted.max(self.display.next_frame()?);
        if due <= now {
            self.display.window.request_redraw();
        }
        (due > now).then_some(due)
    }

    fn frame(&mut self, occasion: Occasion) -> anyhow::Result<()> {
        let _span = tracing::info_span!("frame").entered();
        let is_turn = occasion == Occasion::Turn;
        let frame = if is_turn || self.display.is_ready() { self.display.acquire()? } else { None };
        self.is_behind = frame.is_none();
        // A new picture is drawn even unseen: the daemon waits to hear that its shaders have run.
        if frame.is_none() && is_turn {
            return Ok(());
        }
        let actions = match self.overlay.as_mut().filter(|_| frame.is_some()) {
            Some(overlay) => overlay.update(&self.display, &mut self.session, occasion == Occasion::NewPicture),
            None => Vec::new(),
        };
        actions.into_iter().for_each(|action| self.act(action));
        if !self.session.is_in_bands() {
            self.session.draw();
        }
        if let Some(frame) = frame {
            let mut encoder = self.display.gpu.encoder("window");
            self.compositor.show(&mut encoder, &self.session, &frame.texture);
            self.overlay.iter_mut().for_each(|overlay| overlay.paint(&self.display.gpu, &mut encoder, &frame.texture));
            self.display.gpu.queue.submit([encoder.finish()]);
            self.display.present(frame);
        }
        self.session.frame_done()?;
        if let Some(overlay) = &mut self.overlay {
            overlay.frame_done(&mut self.session, &mut self.compositor)?;
        }
        if is_turn {
            self.display.survey();
        }
        Ok(())
    }
}
