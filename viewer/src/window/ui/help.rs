//! The list of keys.

use egui::{Area, Id, Order, RichText, ScrollArea, Ui};

use super::style::{self, ACCENT, CARD_EDGES, GAP, NOTE};
use super::widgets::{cell, row};
use crate::window::keys::HELP;

const WIDEST: f32 = 480.0;
const KEYS: f32 = 72.0;

pub fn show(ui: &Ui, scene_reads_keys: bool) {
    let room = ui.ctx().content_rect().shrink(GAP + CARD_EDGES / 2.0);
    let area = Area::new(Id::unique("help")).order(Order::Foreground).fade_in(false);
    area.anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]).show(ui.ctx(), |ui| {
        ui.set_max_height(room.height() + CARD_EDGES);
        style::card().show(ui, |ui| {
            ui.set_width(room.width().clamp(4.0 * KEYS, WIDEST));
            ui.spacing_mut().item_spacing.y = 0.0;
            ScrollArea::vertical().max_height(room.height()).show(ui, |ui| {
                if scene_reads_keys {
                    ui.colored_label(NOTE, "This scene reads the keyboard: hold Alt for letters, digits and arrows.");
                }
                ui.columns(2, |columns| {
                    for (index, (title, keys)) in HELP.iter().enumerate() {
                        let ui = &mut columns[index / 2];
                        ui.add_space(GAP * (index % 2) as f32);
                        row(ui, |ui| ui.weak(*title));
                        for (key, meaning) in *keys {
                            row(ui, |ui| {
                                cell(ui, KEYS, RichText::new(*key).color(ACCENT));
                                cell(ui, ui.available_width(), *meaning);
                            });
                        }
                    }
                });
            });
        });
    });
}
