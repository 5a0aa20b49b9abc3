//! The choice of camera.

use egui::{Button, ComboBox, Ui};

use super::style::ROW;
use super::widgets::{self, row};
use crate::window::action::{Action, MediaAction, SceneAction};
use crate::window::session::Session;

pub fn show(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    row(ui, |ui| {
        let size = [widgets::share(ui, 3), ROW];
        for (text, tip, action) in [
            ("Frame all", "Fit the whole scene (F)", SceneAction::FrameAll),
            ("Reset view", "Return to the project's camera (H)", SceneAction::ProjectCamera),
            ("Save view", "Make this the project's camera (K)", SceneAction::Media(MediaAction::SaveCamera)),
        ] {
            if ui.add_sized(size, Button::new(text)).on_hover_text(tip).clicked() {
                actions.push(Action::Scene(action));
            }
        }
    });
    let (cameras, ridden) = (session.cameras(), session.ridden.map(|(index, _)| index));
    if !cameras.is_empty() {
        let name = ridden.and_then(|index| cameras.get(index)).map_or("The models' cameras", |(name, _)| name);
        ComboBox::from_id_salt("camera").selected_text(name).width(ui.available_width()).truncate().show_ui(ui, |ui| {
            for (index, (name, _)) in cameras.iter().enumerate() {
                if ui.selectable_label(ridden == Some(index), name).clicked() {
                    session.ride(index);
                }
            }
        });
    }
}
