//! The tab of cameras and nodes.

use std::collections::HashSet;

use egui::{Button, Checkbox, ComboBox, RichText, Ui};
use reglow_protocol::Node;

use super::style::{FAINT, ROW, TEXT};
use super::widgets::{self, cell, fold, row, rows};
use crate::window::action::{Action, SceneAction};
use crate::window::session::Session;

/// With more nodes than this there is a filter.
const FEW: usize = 12;

const INDENT: f32 = 12.0;
const DEEPEST_INDENT: usize = 8;

#[derive(Default)]
pub struct Tree {
    filter: String,
    folded: HashSet<String>,
}

/// What a node gets from its ancestors.
#[derive(Clone, Copy, Default)]
struct Lineage {
    depth: usize,
    is_folded_away: bool,
    is_hidden: bool,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        cameras(ui, session, actions);
        ui.separator();
        let scene = session.plan().map(|plan| plan.snapshot.scene.clone()).unwrap_or_default();
        let (nodes, hidden) = (&scene.nodes, &mut session.live.player.hidden);
        if nodes.is_empty() {
            ui.weak("This scene has no nodes.");
            return;
        }
        let filter = if nodes.len() > FEW { widgets::filter(ui, &mut self.filter) } else { String::new() };
        let lineages = self.lineages(nodes, hidden);
        let is_listed = |&index: &usize| match filter.is_empty() {
            true => !lineages[index].is_folded_away,
            false => nodes[index].name.to_lowercase().contains(&filter),
        };
        let listed: Vec<_> = (0..nodes.len()).filter(is_listed).collect();
        rows(ui, "nodes", listed.len(), ui.available_height(), |ui, range| {
            for &index in &listed[range] {
                let has_children = nodes.get(index + 1).is_some_and(|next| next.parent == Some(index));
                session.is_dirty |=
                    row(ui, |ui| self.node(ui, &nodes[index].name, lineages[index], has_children, hidden));
            }
        });
    }

    fn lineages(&self, nodes: &[Node], hidden: &HashSet<String>) -> Vec<Lineage> {
        let mut lineages = Vec::<Lineage>::with_capacity(nodes.len());
        for node in nodes {
            lineages.push(node.parent.map_or_else(Lineage::default, |parent| Lineage {
                depth: lineages[parent].depth + 1,
                is_folded_away: lineages[parent].is_folded_away || self.folded.contains(&nodes[parent].name),
                is_hidden: lineages[parent].is_hidden || hidden.contains(&nodes[parent].name),
            }));
        }
        lineages
    }

    /// True if the node was shown or hidden.
    fn node(
        &mut self,
        ui: &mut Ui,
        name: &str,
        lineage: Lineage,
        has_children: bool,
        hidden: &mut HashSet<String>,
    ) -> bool {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(INDENT * lineage.depth.min(DEEPEST_INDENT) as f32 - 6.0);
        if !has_children {
            ui.add_space(ROW);
        } else if fold(ui, !self.folded.contains(name)).clicked() {
            widgets::toggle(&mut self.folded, name);
        }
        let mut is_shown = !hidden.contains(name);
        let text = RichText::new(name).color(if is_shown && !lineage.is_hidden { TEXT } else { FAINT });
        let is_clicked =
            (ui.add(Checkbox::without_text(&mut is_shown)) | cell(ui, ui.available_width(), text)).clicked();
        if is_clicked {
            widgets::toggle(hidden, name);
        }
        is_clicked
    }
}

fn cameras(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    row(ui, |ui| {
        let size = [widgets::share(ui, 2), ROW];
        for (text, tip, action) in [
            ("Frame all", "Fit the whole scene (F)", SceneAction::FrameAll),
            ("Reset camera", "Return to the project's camera (H)", SceneAction::ProjectCamera),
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
