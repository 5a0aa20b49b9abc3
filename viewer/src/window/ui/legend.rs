//! What the colours of a painting mean.

use egui::{Align2, Color32, Rect, RichText, Ui};
use reglow_debug::Paint;
use reglow_ir::trace::TURN_COLOURS;

use super::style::{self, ACCENT, CARD_EDGES, ROW, WARNING};
use super::widgets::{Icon, cell, float, icon, row, swatch};
use crate::window::inspect::pin::Spot;
use crate::window::session::Session;

const WIDEST: f32 = 380.0;
const MOST_LINES: usize = 6;

/// Returns the space that it took, if anything is being painted.
pub fn show(ui: &Ui, room: Rect, session: &mut Session) -> Option<Rect> {
    let debugger = &session.live.player.debugger;
    let (paint, painting) = (debugger.paint.clone()?, debugger.painting().cloned());
    let title = match &paint {
        Paint::Variable { file, line, name } => format!("Painting {name} at {file}:{line}"),
        Paint::LoopTurns => "Painting the number of loop turns".into(),
        Paint::FirstFault => "Painting the line of the first NaN".into(),
    };
    Some(float(ui, "legend", room, Align2::LEFT_BOTTOM, |ui| {
        style::card().show(ui, |ui| {
            ui.set_width((room.width().min(WIDEST) - CARD_EDGES).max(2.0 * ROW));
            row(ui, |ui| {
                cell(ui, ui.available_width() - ROW - 4.0, RichText::new(title).color(ACCENT));
                if icon(ui, Icon::Close).on_hover_text("Back to the picture").clicked() {
                    session.paint(None);
                }
            });
            match (painting, paint) {
                (None, _) => drop(ui.weak("Compiling…")),
                (Some(Err(reason)), _) => drop(ui.colored_label(WARNING, reason)),
                (Some(Ok(_)), Paint::Variable { .. }) => {}
                (Some(Ok(_)), Paint::LoopTurns) => row(ui, |ui| {
                    for (colour, level) in TURN_COLOURS.into_iter().zip(0..) {
                        swatch(ui, colour);
                        ui.label(format!("{} ", (1 << (2 * level)) - 1));
                    }
                }),
                (Some(Ok(painting)), Paint::FirstFault) => {
                    if painting.faulty_lines.is_empty() {
                        ui.weak("Nothing makes a NaN, an infinity or an undefined result.");
                    }
                    for line in painting.faulty_lines.iter().take(MOST_LINES) {
                        let text = format!("{}:{}  {}", line.place.file, line.place.line, line.place.text.trim());
                        let text = RichText::new(text).monospace().color(Color32::WHITE);
                        let entry = row(ui, |ui| swatch(ui, line.colour) | cell(ui, ui.available_width(), text));
                        if entry.on_hover_text("Pin one of these pixels").clicked() {
                            let mut passes = session.plan().into_iter().flat_map(|plan| &plan.snapshot.scene.passes);
                            let pass = passes.find(|pass| pass.label == painting.pass).map(|pass| pass.id);
                            drop(passes);
                            session.pin_at(Spot::Exact(line.example), pass);
                        }
                    }
                    if painting.faulty_lines.len() > MOST_LINES {
                        ui.weak(format!("and {} more", painting.faulty_lines.len() - MOST_LINES));
                    }
                }
            }
        });
    }))
}
