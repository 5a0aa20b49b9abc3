//! The pointer and the keys over the picture: they go to the shaders, the camera and the shortcuts.

use glam::{DVec2, Vec2};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::ModifiersState;

use super::action::Action;
use super::session::Session;
use super::{keys, orbit};

/// A touchpad's pixels that count as one notch of a wheel.
const NOTCH_PIXELS: f64 = 50.0;

/// How much nearer one notch comes.
const NOTCH_ZOOM: f32 = 0.88;

/// The pixels that the pointer may move during a click.
const CLICK_SLACK: f64 = 3.0;

#[derive(Default)]
pub struct Controls {
    modifiers: ModifiersState,
    /// In pixels.
    pointer: Option<DVec2>,
    /// The button that was pressed on the picture, and is still held.
    drag: Option<MouseButton>,
    /// While a pixel is pinned: where the left button was pressed. Unless this becomes a drag, it moves the pin.
    click: Option<DVec2>,
}

impl Controls {
    /// `is_taken` if the event is meant for the overlay. Releases count either way, so that nothing stays held.
    pub fn handle(&mut self, event: &WindowEvent, is_taken: bool, session: &mut Session) -> Option<Action> {
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // The presses that come with the focus were meant for another window.
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. }
                if !(event.state.is_pressed() && (is_taken || is_synthetic)) =>
            {
                return self.key(event, session);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.point(DVec2::new(position.x, position.y), is_taken, session)
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. }
                if !is_taken && self.drag.is_none() =>
            {
                self.click = self.pointer.filter(|_| button == MouseButton::Left && session.pin.is_some());
                if self.click.is_none() {
                    self.set_drag(Some(button), session);
                }
            }
            WindowEvent::MouseInput { state: ElementState::Released, button: MouseButton::Left, .. }
                if self.click.take().is_some() =>
            {
                session.pin_pointed()
            }
            WindowEvent::MouseInput { state: ElementState::Released, button, .. } if self.drag == Some(button) => {
                self.set_drag(None, session);
            }
            WindowEvent::Focused(false) => self.set_drag(None, session),
            WindowEvent::MouseWheel { delta, .. } if !is_taken => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / NOTCH_PIXELS) as f32,
                };
                self.zoom(NOTCH_ZOOM.powf(notches), session);
            }
            WindowEvent::PinchGesture { delta, .. } if !is_taken && delta.is_finite() => {
                self.zoom((-delta as f32).exp(), session);
            }
            _ => {}
        }
        None
    }

    /// Comes nearer by a factor: with the camera, or while the picture is magnified or Ctrl is held, in the picture.
    fn zoom(&self, nearer: f32, session: &mut Session) {
        match session.look.zoom.is_some() || self.modifiers.control_key() || self.modifiers.super_key() {
            true => session.zoom_to(|factor| factor / nearer.powi(3)),
            false => session.move_camera(|eye, camera| orbit::zoom(eye, camera, nearer)),
        }
    }

    fn key(&self, event: &KeyEvent, session: &mut Session) -> Option<Action> {
        let (is_down, is_read) = (event.state.is_pressed(), session.reads_keys());
        let action = keys::shortcut(event, self.modifiers, is_read).filter(|_| is_down);
        if let Some(code) = keys::code(event).filter(|_| action.is_none() && !event.repeat && (is_read || !is_down)) {
            session.live.player.input.set_key(code, is_down);
            session.is_dirty |= is_read && !session.live.player.clock.paused;
        }
        action
    }

    fn point(&mut self, to: DVec2, is_taken: bool, session: &mut Session) {
        if self.click.take_if(|pressed| pressed.distance(to) > CLICK_SLACK).is_some() {
            self.set_drag(Some(MouseButton::Left), session);
        }
        let from = self.pointer.replace(to).unwrap_or(to);
        let size = DVec2::from(session.size().map(f64::from));
        session.pointer = Some(to.as_vec2());
        if let Some(zoom) = &mut session.look.zoom {
            zoom.corner += self.drag.map_or(Vec2::ZERO, |_| (to - from).as_vec2());
            return;
        }
        // A paused picture must hold still while the pointer looks at it, so there only a drag reaches the shaders.
        if self.drag.is_some() || !is_taken && !session.live.player.clock.paused {
            session.live.player.input.move_pointer(to / size);
            session.is_dirty |= session.reads_pointer();
        }
        let by = ((to - from) / size.y).as_vec2();
        match self.drag.filter(|_| by != Vec2::ZERO) {
            Some(MouseButton::Left) if !self.modifiers.shift_key() => {
                session.move_camera(|eye, _| orbit::turn(eye, by))
            }
            Some(_) => session.move_camera(|eye, _| orbit::pan(eye, by)),
            None => {}
        }
    }

    fn set_drag(&mut self, drag: Option<MouseButton>, session: &mut Session) {
        if [std::mem::replace(&mut self.drag, drag), drag].contains(&Some(MouseButton::Left))
            && (drag.is_none() || session.look.zoom.is_none())
        {
            if let Some(pointer) = self.pointer.filter(|_| drag.is_some()) {
                session.live.player.input.move_pointer(pointer / DVec2::from(session.size().map(f64::from)));
            }
            session.live.player.input.set_button(drag.is_some());
            session.is_dirty |= session.reads_pointer();
        }
    }
}
