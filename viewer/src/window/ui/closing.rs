//! The question before a window closes on values that no file holds.

use egui::{Button, Id, Modal, Ui};

use super::style::{self, CARD_EDGES, GAP, ROW};
use super::widgets::{counted, row, share};
use crate::window::action::{Action, OverlayAction, SceneAction, WindowAction};
use crate::window::session::Session;

const WIDEST: f32 = 300.0;

/// The window closes once the values are in their files. So if a save is refused, it stays open and shows the error.
pub fn show(ui: &Ui, session: &Session, actions: &mut Vec<Action>) {
    let count = session.changed_values().count();
    if count == 0 {
        return actions.push(Action::Window(WindowAction::Close));
    }
    let width = (ui.ctx().content_rect().width() - CARD_EDGES - 2.0 * GAP).clamp(ROW, WIDEST);
    Modal::new(Id::unique("closing")).frame(style::card()).show(ui.ctx(), |ui| {
        ui.set_width(width);
        ui.label(format!("Save {} before closing?", counted(count, "changed value")));
        ui.add_space(4.0);
        row(ui, |ui| {
            let size = [share(ui, 3), ROW];
            for (button, key, action) in [
                (Button::selectable(true, "Save"), "Ctrl S", Action::Scene(SceneAction::SaveValues)),
                (Button::new("Discard"), "Ctrl Q", Action::Window(WindowAction::Close)),
                (Button::new("Cancel"), "Esc", Action::Overlay(OverlayAction::Dismiss)),
            ] {
                if ui.add_sized(size, button).on_hover_text(key).clicked() {
                    actions.push(action);
                }
            }
        });
    });
}
