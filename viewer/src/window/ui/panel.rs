//! The panel and its tabs.

use egui::{Align2, Rect, Ui};
use strum::IntoEnumIterator;

use super::style::{self, CARD_EDGES, ROW};
use super::tree::Tree;
use super::values::Values;
use super::widgets::{Icon, choice, float, icon, row};
use super::{cameras, inspector};
use crate::window::action::{Action, OverlayAction};
use crate::window::session::Session;

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
enum Tab {
    #[default]
    Values,
    Scene,
    Inspect,
}

#[derive(Default)]
pub struct Panel {
    tab: Tab,
    values: Values,
    tree: Tree,
}

impl Panel {
    pub fn is_inspecting(&self) -> bool {
        self.tab == Tab::Inspect
    }

    /// Returns the space that it took.
    pub fn show(&mut self, ui: &Ui, room: Rect, session: &mut Session, actions: &mut Vec<Action>) -> Rect {
        let (share, widest) =
            if self.tab == Tab::Inspect && session.table.is_some() { (0.4, 560.0) } else { (0.3, 320.0) };
        let width = (room.width() * share).clamp(250.0, widest).min(room.width().max(180.0)).round() - CARD_EDGES;
        float(ui, "panel", room, Align2::RIGHT_TOP, |ui| {
            style::card().show(ui, |ui| {
                ui.set_width(width);
                row(ui, |ui| {
                    ui.allocate_ui(egui::vec2(width - ROW - 4.0, ROW), |ui| choice(ui, &mut self.tab, Tab::iter()));
                    if icon(ui, Icon::Close).on_hover_text("Close (Tab)").clicked() {
                        actions.push(Action::Overlay(OverlayAction::Panel));
                    }
                });
                ui.separator();
                match self.tab {
                    Tab::Values => self.values.show(ui, &session.live, &mut session.media.midi, actions),
                    Tab::Scene => {
                        cameras::show(ui, session, actions);
                        ui.separator();
                        self.tree.show(ui, session);
                    }
                    Tab::Inspect => inspector::show(ui, session, actions),
                }
            });
        })
    }
}
