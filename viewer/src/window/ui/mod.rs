//! All that is drawn over the picture, and when: it stays out of the way of a reload, and costs nothing while blank.

mod buffers;
mod cameras;
mod closing;
mod color;
mod fields;
mod help;
mod inspector;
mod layout;
mod legend;
mod link;
mod markers;
pub mod media;
mod painter;
mod panel;
mod plot;
mod problems;
pub mod settings;
mod status;
mod style;
mod time;
mod trace;
mod tree;
mod values;
mod widgets;

use std::time::{Duration, Instant};

use glam::Vec2;
use reglow_protocol::Presented;
use winit::event::WindowEvent;
use winit::window::Window;

use super::action::{Action, OverlayAction};
use super::display::Display;
use super::inspect::compositor::Compositor;
use super::session::Session;
use crate::gpu::device::Gpu;
use layout::Layout;
use painter::Painter;

/// How long the first picture is waited for before the window says so.
const FIRST_PICTURE: Duration = Duration::from_millis(600);

/// How long a reload is left alone, before and after its frame.
const ROOM: Duration = Duration::from_millis(80);

pub struct Overlay {
    /// Made when it is first needed, since fonts and pipelines would delay the first picture.
    painter: Option<Painter>,
    layout: Layout,
    due: Option<Instant>,
    /// In pixels.
    pointer: Option<Vec2>,
}

impl Overlay {
    pub fn new() -> Self {
        Self { painter: None, layout: Layout::default(), due: Some(Instant::now() + FIRST_PICTURE), pointer: None }
    }

    /// When it next changes by itself.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    pub fn repaint(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Something has come from the daemon. A plan usually follows at once, and must not find a frame in its way.
    pub fn expect_news(&mut self) {
        if self.painter.is_some() {
            self.due = self.due.into_iter().chain([Instant::now() + ROOM]).min();
        }
    }

    pub fn act(&mut self, action: OverlayAction) {
        self.layout.act(action);
    }

    /// Whether something is open that Escape closes before it takes the pin away.
    pub fn covers_pin(&self) -> bool {
        self.layout.covers_pin()
    }

    /// Asks what to do with the changed values. Returns false if that question is already up.
    pub fn ask_before_closing(&mut self) -> bool {
        !std::mem::replace(&mut self.layout.is_closing, true)
    }

    /// True if the event is meant for the overlay, and not for the picture under it.
    pub fn take(&mut self, window: &Window, event: &WindowEvent) -> bool {
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Some(Vec2::new(position.x as f32, position.y as f32));
                self.layout.pointed = Some(Instant::now());
            }
            WindowEvent::CursorLeft { .. } => (self.pointer, self.layout.pointed) = (None, None),
            _ => {}
        }
        let Some(painter) = &mut self.painter else { return false };
        let response = painter.take(window, event, self.pointer);
        if response.repaint {
            self.repaint();
        }
        response.consumed
    }

    /// Lays out a frame, and returns what its buttons ask for. `is_new` if the frame is a plan's first.
    pub fn update(&mut self, display: &Display, session: &mut Session, is_new: bool) -> Vec<Action> {
        let (now, mut actions) = (Instant::now(), Vec::new());
        if is_new && (self.painter.is_none() || !self.layout.has_lasting_parts(session)) {
            self.painter.iter_mut().for_each(Painter::clear);
            self.due = Some(now + ROOM);
        } else if is_new || self.due.is_some_and(|due| due <= now) || self.painter.as_ref().is_some_and(Painter::shows)
        {
            let _span = tracing::info_span!("overlay").entered();
            let painter = self.painter.get_or_insert_with(|| Painter::new(display, self.pointer));
            self.due = now.checked_add(painter.run(display, |ui| self.layout.show(ui, session, &mut actions)));
        }
        actions
    }

    pub fn paint(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, window: &wgpu::Texture) {
        self.painter.iter_mut().for_each(|painter| painter.paint(gpu, encoder, window));
    }

    /// Tells of a revision that has been shown.
    pub fn note(&mut self, presented: Presented, session: &mut Session) {
        self.layout.status.note(presented, session);
    }

    /// Takes note of what only a finished frame can tell.
    pub fn frame_done(&mut self, session: &mut Session, compositor: &mut Compositor) -> anyhow::Result<()> {
        let pointer = self.pointer.filter(|_| session.look.probes);
        let texel = pointer.map(|pointer| compositor.probe(session, pointer)).transpose()?.flatten();
        let has_new_table = session.table.as_mut().is_some_and(|table| table.renew(&session.live.player));
        let has_news =
            has_new_table | std::mem::take(&mut session.timer.is_news) | std::mem::take(&mut session.has_new_answers);
        if std::mem::replace(&mut self.layout.texel, texel) != texel || has_news {
            self.repaint();
        }
        Ok(())
    }
}
