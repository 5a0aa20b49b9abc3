//! The pointer and the keys, as shaders see them.

use glam::{DVec2, DVec4};
use reglow_protocol::Origin;

/// Positions are fractions of the window, from its top left.
#[derive(Clone, Default)]
pub struct Input {
    pointer: Option<DVec2>,
    /// Where the pointer was last dragged to, and from.
    drag: Option<(DVec2, DVec2)>,
    held: bool,
    just_pressed: bool,
    keys: Box<Keys>,
}

/// The rows held, just pressed and toggled, each with a column for every key code.
#[derive(Clone)]
struct Keys([[u8; 256]; 3]);

impl Default for Keys {
    fn default() -> Self {
        Self([[0; 256]; 3])
    }
}

impl Input {
    pub fn move_pointer(&mut self, to: DVec2) {
        self.pointer = Some(to);
        if let Some((end, _)) = self.drag.as_mut().filter(|_| self.held) {
            *end = to;
        }
    }

    pub fn set_button(&mut self, down: bool) {
        self.held = down;
        if down {
            self.just_pressed = true;
            self.drag = self.pointer.map(|at| (at, at));
        }
    }

    pub fn set_key(&mut self, code: u8, down: bool) {
        let [held, pressed, toggled] = self.keys.0.each_mut().map(|row| &mut row[usize::from(code)]);
        if down && *held == 0 {
            (*pressed, *toggled) = (u8::MAX, !*toggled);
        }
        *held = if down { u8::MAX } else { 0 };
    }

    /// Forgets a click, and if the frame `was_new_step`, which keys were just pressed. True if there was a click.
    pub(crate) fn end_frame(&mut self, was_new_step: bool) -> bool {
        if was_new_step {
            self.keys.0[1] = [0; 256];
        }
        std::mem::take(&mut self.just_pressed)
    }

    pub(crate) fn keyboard(&self) -> &[u8] {
        self.keys.0.as_flattened()
    }

    pub(crate) fn mouse(&self, size: [u32; 2], origin: Origin) -> DVec2 {
        self.pointer.map_or(DVec2::ZERO, |at| pixels(at, size, origin))
    }

    /// Z is negative once the button is released, and W from the frame after it was pressed.
    pub(crate) fn mouse_drag(&self, size: [u32; 2], origin: Origin) -> DVec4 {
        let Some((end, start)) = self.drag else { return DVec4::ZERO };
        let (end, start) = (pixels(end, size, origin).floor(), pixels(start, size, origin).floor());
        let sign = |positive| if positive { 1.0 } else { -1.0 };
        DVec4::new(end.x, end.y, start.x * sign(self.held), start.y * sign(self.just_pressed))
    }
}

fn pixels(at: DVec2, size: [u32; 2], origin: Origin) -> DVec2 {
    let y = if origin == Origin::BottomLeft { 1.0 - at.y } else { at.y };
    DVec2::new(at.x, y) * DVec2::from(size.map(f64::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mouse_is_signed_as_on_shadertoy() {
        let mut input = Input::default();
        let seen = |input: &Input| input.mouse_drag([100, 100], Origin::BottomLeft).to_array();
        input.move_pointer(DVec2::new(0.25, 0.25));
        assert_eq!(seen(&input), [0.0; 4]);
        input.set_button(true);
        assert_eq!(seen(&input), [25.0, 75.0, 25.0, 75.0]);
        input.end_frame(true);
        input.move_pointer(DVec2::new(0.5, 0.5));
        assert_eq!(seen(&input), [50.0, 50.0, 25.0, -75.0]);
        input.set_button(false);
        input.move_pointer(DVec2::ONE);
        assert_eq!(seen(&input), [50.0, 50.0, -25.0, -75.0]);
    }
}
