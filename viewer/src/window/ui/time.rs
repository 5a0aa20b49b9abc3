//! The bar along the bottom: restart, pause, step, scrub and speed.

use egui::{Align2, DragValue, Rect, Slider, SliderClamping, Ui};

use super::media;
use super::style::{self, CARD_EDGES, ROW};
use super::widgets::{Icon, float, icon, row};
use crate::window::action::{Action, SceneAction};
use crate::window::session::{SPEEDS, Session};

const WIDEST: f32 = 640.0;
const TIME_WIDTH: f32 = 64.0;
const SPEED_WIDTH: f32 = 48.0;

/// A narrower bar has no fields for the time and the speed.
const WIDTH_WITH_FIELDS: f32 = 260.0;

/// The seconds that the slider spans at first.
const FIRST_SPAN: f64 = 10.0;

#[derive(Default)]
pub struct Transport {
    /// It doubles whenever time runs past its end.
    span: f64,
}

impl Transport {
    /// Returns the space that it took.
    pub fn show(&mut self, ui: &Ui, room: Rect, session: &mut Session, actions: &mut Vec<Action>) -> Rect {
        float(ui, "time", room, Align2::CENTER_BOTTOM, |ui| {
            style::card().inner_margin(egui::Margin::symmetric(8, 4)).show(ui, |ui| {
                ui.set_width((room.width().min(WIDEST) - CARD_EDGES).max(ROW));
                if media::has_transport(session) {
                    row(ui, |ui| media::transport(ui, session, actions));
                }
                row(ui, |ui| self.controls(ui, session, actions));
            });
        })
    }

    fn controls(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        let (clock, has_fields) = (&mut session.live.player.clock, ui.available_width() >= WIDTH_WITH_FIELDS);
        let play = if clock.paused { (Icon::Play, "Play (Space)") } else { (Icon::Pause, "Pause (Space)") };
        for ((sign, tip), action) in [
            ((Icon::Restart, "Restart (R)"), SceneAction::Restart),
            (play, SceneAction::Pause),
            ((Icon::Step, "One frame on (.)"), SceneAction::Step),
        ] {
            if icon(ui, sign).on_hover_text(tip).clicked() {
                actions.push(Action::Scene(action));
            }
        }
        let mut time = clock.time;
        ui.add_space(4.0);
        let fields_width = if has_fields { TIME_WIDTH + SPEED_WIDTH + 12.0 } else { 0.0 };
        ui.spacing_mut().slider_width = (ui.available_width() - fields_width).max(ROW);
        self.span = if clock.frame == 0 && time == 0.0 { FIRST_SPAN } else { self.span.max(FIRST_SPAN) };
        let slider = Slider::new(&mut time, 0.0..=self.span).clamping(SliderClamping::Edits);
        let slider = ui.add(slider.show_value(false).smart_aim(false));
        let mut is_sought = slider.changed() || slider.is_pointer_button_down_on();
        if has_fields {
            ui.add_space(4.0);
            let field = DragValue::new(&mut time).speed(0.01).fixed_decimals(2).suffix(" s");
            let field = ui.add_sized([TIME_WIDTH, ROW], field.update_while_editing(false));
            is_sought |= field.on_hover_text(format!("Frame {}", clock.frame)).changed();
            let speed = DragValue::new(&mut clock.speed).range(SPEEDS).speed(0.01).max_decimals(2).suffix("×");
            ui.add_sized([SPEED_WIDTH, ROW], speed).on_hover_text("Speed (↓ ↑)");
        }
        if is_sought && time.is_finite() {
            session.seek(time.min(f32::MAX.into()));
        } else if time > self.span && !slider.drag_stopped() {
            self.span = FIRST_SPAN * (time / FIRST_SPAN).log2().ceil().exp2();
        }
    }
}
