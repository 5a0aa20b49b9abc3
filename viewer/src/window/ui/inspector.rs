//! The tab for looking inside: what to show and how, and the time of each pass.

use std::time::Duration;

use egui::{ComboBox, RichText, ScrollArea, Ui};
use reglow_debug::Paint;
use strum::IntoEnumIterator;

use super::buffers;
use super::style::ROW;
use super::widgets::{cell, choice, row};
use crate::window::action::{Action, SceneAction};
use crate::window::inspect::look::{Channel, Subject};
use crate::window::inspect::timer::Timer;
use crate::window::session::{SCALES, Session};

const TIME_WIDTH: f32 = 66.0;

pub fn show(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    if buffers::show(ui, session) {
        return;
    }
    let mut scale = Percent(session.scale);
    let (player, look) = (&session.live.player, &mut session.look);
    let Some(plan) = &player.plan else { return };
    ScrollArea::vertical().max_height(ui.available_height()).min_scrolled_height(ROW).show(ui, |ui| {
        let subjects = ComboBox::from_id_salt("subject").selected_text(look.subject.to_string());
        subjects.width(ui.available_width()).truncate().show_ui(ui, |ui| {
            for subject in Subject::all(player) {
                let name = subject.to_string();
                ui.selectable_value(&mut look.subject, subject, name);
            }
        });
        choice(ui, &mut look.channel, Channel::iter());
        ui.checkbox(&mut look.fits_range, "Fit black and white to the values");
        ui.checkbox(&mut look.probes, "Value under the pointer");
        ui.checkbox(&mut look.marks_invalid, "Mark NaN and infinity");
        if ui.checkbox(&mut look.split.is_some(), "Split against the last edit").clicked() {
            actions.push(Action::Scene(SceneAction::Split));
        }
        if ui.checkbox(&mut look.zoom.is_some(), "Zoom to pixels").clicked() && look.zoom.take().is_none() {
            actions.push(Action::Scene(SceneAction::Zoom));
        }
        for (text, paint, action) in [
            ("Paint the loop turns", Paint::LoopTurns, SceneAction::PaintTurns),
            ("Paint the line of the first NaN", Paint::FirstFault, SceneAction::PaintFaults),
        ] {
            if ui.checkbox(&mut (player.debugger.paint == Some(paint)), text).clicked() {
                actions.push(Action::Scene(action));
            }
        }
        ui.separator();
        ui.weak("Render scale");
        choice(ui, &mut scale, SCALES.map(Percent).into_iter());
        if let Some(taken) = player.pacing.frame_time {
            time(ui, RichText::new("Frame time").weak(), taken, 0.0);
        }
        let (passes, times) = (&plan.snapshot.scene.passes, &session.timer.times);
        if !Timer::is_supported(&session.live.player.gpu) {
            ui.weak("This device cannot time its passes.");
        } else if passes.len() != times.len() {
            ui.weak("The next frame will time the passes.");
        } else {
            let total = times.iter().sum();
            time(ui, RichText::new("GPU time").weak(), total, 0.0);
            for (pass, &taken) in passes.iter().zip(times) {
                time(ui, RichText::new(&pass.label), taken, taken.div_duration_f32(total.max(Duration::from_nanos(1))));
            }
        }
    });
    session.set_scale(scale.0);
}

#[derive(Clone, Copy, PartialEq)]
struct Percent(f32);

impl std::fmt::Display for Percent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}%", self.0 * 100.0)
    }
}

/// A name and its milliseconds, over a bar that fills `share` of the row.
fn time(ui: &mut Ui, name: RichText, time: Duration, share: f32) {
    row(ui, |ui| {
        let bar = ui.max_rect().with_max_x(ui.max_rect().left() + share * ui.max_rect().width());
        ui.painter().rect_filled(bar, 3, ui.visuals().selection.bg_fill.gamma_multiply(0.5));
        ui.add_space(4.0);
        cell(ui, ui.available_width() - TIME_WIDTH - 8.0, name);
        ui.monospace(format!("{:>6.2} ms", time.as_secs_f64() * 1000.0));
    });
}
