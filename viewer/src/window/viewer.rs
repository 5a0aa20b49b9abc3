//! Turns events into frames: a new plan is shown at once, all else at the monitor's pace, and nothing when nothing moves.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reglow_protocol::{Bookmark, Knob, Presented, Request};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::action::{Action, OverlayAction, WindowAction};
use super::controls::Controls;
use super::display::Display;
use super::inspect::compositor::Compositor;
use super::options::{Options, title};
use super::screenshot;
use super::session::Session;
use super::ui::{self, Overlay};
use super::waker::Waker;

/// How many of the values that are dropped are named on the terminal.
const MOST_DROPPED_VALUES: usize = 50;

/// A pass that cannot be cut into bands may keep the GPU for longer than the first of these. The scene then gives way to
/// the overlay, until that has been left alone for the second.
const LONG_SUBMISSION: Duration = Duration::from_millis(100);
const GIVING_WAY: Duration = Duration::from_millis(400);

/// What a window tells the program that runs it.
pub enum Progress {
    Presented(Presented),
    Bookmark(Bookmark),
}

pub struct Viewer {
    pub session: Session,
    pub is_closed: bool,
    /// All since this was last emptied.
    pub progress: Vec<Progress>,
    ends_daemon: bool,
    /// `None` with `--no-ui`.
    overlay: Option<Overlay>,
    compositor: Compositor,
    controls: Controls,
    display: Display,
    /// Files dropped together come as one event each.
    dropped: Vec<PathBuf>,
    /// Whether the window lags behind the scene's last frame, or behind the way that it is looked at.
    is_behind: bool,
    /// Until when the scene gives way to the overlay.
    held_until: Option<Instant>,
    /// The title without the open devices, those devices, and the status lines about media, as they were last shown.
    title: String,
    devices: Vec<&'static str>,
    media_status: Vec<(egui::Color32, String)>,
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
            progress: Vec::new(),
            ends_daemon: options.ends_daemon,
            overlay: options.ui.then(Overlay::new),
            compositor: Compositor::new(&display.gpu),
            controls: Controls::default(),
            display,
            dropped: Vec::new(),
            is_behind: true,
            held_until: None,
            title: options.title.clone(),
            devices: Vec::new(),
            media_status: Vec::new(),
        })
    }

    /// Takes in what the daemon and the loaders have sent.
    pub fn receive(&mut self) -> anyhow::Result<()> {
        let was_busy = !self.session.live.is_idle();
        let news = self.session.receive()?;
        // The overlay's time begins only when the GPU is free for it.
        if was_busy && self.held_until.is_some() {
            self.give_way();
        }
        if let Some(overlay) = &mut self.overlay {
            news.presented.iter().for_each(|presented| overlay.note(*presented, &mut self.session));
            if news.is_from_daemon && !news.is_picture_new || !news.presented.is_empty() {
                overlay.expect_news();
            }
        }
        self.progress.extend(news.presented.into_iter().map(Progress::Presented));
        self.progress.extend(news.bookmark.map(Progress::Bookmark));
        self.follow_media();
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
        self.held_until.take_if(|until| *until <= Instant::now() && session.live.is_idle());
        // A value that is being dragged still shows, unless its frame would take longer than the wait.
        let is_held =
            self.held_until.is_some() && (!session.is_dirty || session.live.longest_submission() > GIVING_WAY);
        if session.is_in_bands() && is_wanted && !is_held && session.live.is_idle() {
            let traced = session.trace();
            session.draw();
            if !session.live.player.is_halfway() {
                return self.frame(Occasion::LastBand);
            }
            // A trace is taken before its pass's first band, and need not wait for the others.
            if session.trace().as_ref().map(Arc::as_ptr) != traced.as_ref().map(Arc::as_ptr) {
                self.overlay.iter_mut().for_each(Overlay::repaint);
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
            WindowEvent::CloseRequested => self.act(Action::Window(WindowAction::Close)),
            WindowEvent::Destroyed => self.is_closed = true,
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
        if is_taken
            && matches!(
                event,
                WindowEvent::CursorMoved { .. }
                    | WindowEvent::MouseInput { .. }
                    | WindowEvent::MouseWheel { .. }
                    | WindowEvent::KeyboardInput { .. }
            )
        {
            self.give_way();
        }
        let zoom = self.session.look.zoom;
        if let Some(action) = self.controls.handle(&event, is_taken, &mut self.session) {
            self.act(action);
        }
        self.is_behind |= zoom != self.session.look.zoom;
        Ok(())
    }

    fn give_way(&mut self) {
        if self.session.is_in_bands() && self.session.live.longest_submission() > LONG_SUBMISSION {
            self.held_until = Some(Instant::now() + GIVING_WAY);
        }
    }

    fn act(&mut self, action: Action) {
        if matches!(action, Action::Overlay(_)) {
            self.give_way();
        }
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
            Action::Window(WindowAction::Close) => self.close(),
        }
    }

    /// Asks first if changed values would be lost. Those that are dropped all the same are printed.
    fn close(&mut self) {
        let lost = self.session.changed_values().filter(|_| self.ends_daemon).map(|(knob, numbers)| {
            let (Knob::Param(name) | Knob::Uniform { name, .. }) = knob;
            format!("{} = {numbers:?}", name.escape_debug())
        });
        let lost = BTreeSet::from_iter(lost);
        if !lost.is_empty() && self.overlay.as_mut().is_some_and(Overlay::ask_before_closing) {
            // The question has to be seen.
            if std::mem::take(&mut self.display.is_minimized) || self.display.window.is_minimized() == Some(true) {
                self.display.window.set_minimized(false);
            }
            return;
        }
        lost.iter().take(MOST_DROPPED_VALUES).for_each(|value| eprintln!("reglow: not saved: {value}"));
        self.is_closed = true;
    }

    fn follow_media(&mut self) {
        let session = &mut self.session;
        if let Some(remark) = session.media.follow(&session.live) {
            session.say(remark);
        }
        let (status, devices) = (ui::media::status(session, false), session.live.player.live_inputs.open_devices());
        let devices = Vec::from_iter(devices);
        if status != self.media_status {
            self.media_status = status;
            self.overlay.iter_mut().for_each(Overlay::repaint);
        }
        if devices != self.devices {
            devices.iter().filter(|it| !self.devices.contains(it)).for_each(|it| eprintln!("reglow: using {it}"));
            self.devices = devices;
            self.show_title();
        }
    }

    /// The title names the open devices too, because there may be no overlay to do so.
    fn show_title(&self) {
        let devices = String::from_iter(self.devices.iter().map(|device| format!(" - using {device}")));
        self.display.window.set_title(&format!("{}{devices}", self.title));
    }

    /// Does what is due, and returns when something next will be, if ever.
    pub fn schedule(&mut self) -> Option<Instant> {
        if let Some(name) = self.dropped.first().and_then(|path| path.file_name()) {
            self.title = title(name);
            self.show_title();
            self.session.live.send(&Request::Open(std::mem::take(&mut self.dropped)));
        }
        let held_until = self.held_until.filter(|_| self.session.live.is_idle());
        self.session.relay().into_iter().chain(self.schedule_frame()).chain(held_until).min()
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
        // A trace comes with the scene's frame, so with a pin that goes first, and the card shows it in the same frame.
        let is_traced = self.session.pin.is_some() && !self.session.is_in_bands();
        if is_traced {
            self.session.draw();
        }
        let actions = match self.overlay.as_mut().filter(|_| frame.is_some()) {
            Some(overlay) => overlay.update(&self.display, &mut self.session, occasion == Occasion::NewPicture),
            None => Vec::new(),
        };
        actions.into_iter().for_each(|action| self.act(action));
        if !is_traced && !self.session.is_in_bands() {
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
        self.follow_media();
        if let Some(overlay) = &mut self.overlay {
            overlay.frame_done(&mut self.session, &mut self.compositor)?;
        }
        if is_turn {
            self.display.survey();
        }
        Ok(())
    }
}
