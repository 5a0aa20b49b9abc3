//! The tree of nodes, each with a switch.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use egui::{Checkbox, RichText, Ui};
use reglow_protocol::{Geometry, ModelNode, Node, NodeId, Snapshot};

use super::style::{FAINT, INDENT, ROW, TEXT};
use super::widgets::{self, cell, fold, row, rows, toggle};
use crate::frame::player::Player;
use crate::window::session::Session;

/// With more rows than this there is a filter.
const FEW: usize = 12;

const DEEPEST_INDENT: usize = 8;

#[derive(Default)]
pub struct Tree {
    filter: String,
    /// By node, those of it and its parts that the user has folded or unfolded.
    toggled: HashMap<NodeId, HashSet<Option<usize>>>,
}

/// A node of the scene, or a part of it: a node of its model.
#[derive(Clone, Copy)]
struct Entry<'a> {
    node: &'a Node,
    parts: &'a [ModelNode],
    part: Option<usize>,
    depth: usize,
    /// `None` if it has nothing to unfold.
    is_open: Option<bool>,
    is_folded_away: bool,
    is_under_hidden: bool,
}

impl Entry<'_> {
    fn name(&self) -> Cow<'_, str> {
        match self.part.map(|part| (part, self.parts[part].name.as_str())) {
            None => self.node.name.as_str().into(),
            Some((part, "")) => format!("node {part}").into(),
            Some((_, name)) => name.into(),
        }
    }

    fn is_hidden(&self, player: &Player) -> bool {
        let is_hidden = |part| player.hidden.parts.get(&self.node.id).is_some_and(|parts| parts.contains(&part));
        self.part.map_or_else(|| player.hidden.nodes.contains(&self.node.id), is_hidden)
    }

    fn toggle_hidden(&self, player: &mut Player) {
        let Some(first) = self.part else { return toggle(&mut player.hidden.nodes, self.node.id) };
        let (was_hidden, hidden) = (self.is_hidden(player), player.hidden.parts.entry(self.node.id).or_default());
        let descendants = self.parts[first + 1..].iter().take_while(|part| part.parent >= Some(first)).count();
        for part in first..=first + descendants {
            _ = if was_hidden { hidden.remove(&part) } else { hidden.insert(part) };
        }
    }

    fn under(self, parent: &Self, player: &Player) -> Self {
        Self {
            depth: parent.depth + 1,
            is_folded_away: parent.is_folded_away || parent.is_open == Some(false),
            is_under_hidden: parent.is_under_hidden || parent.part.is_none() && parent.is_hidden(player),
            ..self
        }
    }
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let snapshot = session.plan().map(|plan| plan.snapshot.clone()).unwrap_or_default();
        let mut entries = self.entries(&snapshot, &session.live.player);
        if entries.is_empty() {
            ui.weak("This scene has no nodes.");
            return;
        }
        let filter = if entries.len() > FEW { widgets::filter(ui, &mut self.filter) } else { String::new() };
        entries.retain(
            |it| if filter.is_empty() { !it.is_folded_away } else { it.name().to_lowercase().contains(&filter) },
        );
        rows(ui, "nodes", entries.len(), ui.available_height(), |ui, range| {
            entries[range].iter().for_each(|entry| row(ui, |ui| self.row(ui, entry, session)));
        });
    }

    /// Depth first. Parts are left out while their node is folded, since thousands of nodes may share one large model.
    fn entries<'a>(&self, snapshot: &'a Snapshot, player: &Player) -> Vec<Entry<'a>> {
        let nodes = &snapshot.scene.nodes;
        let (mut entries, mut places) = (Vec::<Entry>::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let is_toggled = |part| self.toggled.get(&node.id).is_some_and(|toggled| toggled.contains(&part));
            let has_children = nodes.get(index + 1).is_some_and(|next| next.parent == Some(index));
            let (parts, place) = (parts(snapshot, node), entries.len());
            let is_open =
                (has_children || !parts.is_empty()).then(|| (has_children || nodes.len() == 1) != is_toggled(None));
            let root =
                Entry { node, parts, part: None, depth: 0, is_open, is_folded_away: false, is_under_hidden: false };
            entries.push(node.parent.map_or(root, |parent| root.under(&entries[places[parent]], player)));
            places.push(place);
            for (index, part) in parts.iter().enumerate().take_while(|_| is_open == Some(true)) {
                let has_children = parts.get(index + 1).is_some_and(|next| next.parent == Some(index));
                let entry =
                    Entry { part: Some(index), is_open: has_children.then(|| !is_toggled(Some(index))), ..root };
                entries.push(entry.under(&entries[place + part.parent.map_or(0, |parent| parent + 1)], player));
            }
        }
        entries
    }

    fn row(&mut self, ui: &mut Ui, entry: &Entry, session: &mut Session) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(INDENT * entry.depth.min(DEEPEST_INDENT) as f32 - 6.0);
        match entry.is_open.map(|is_open| fold(ui, is_open).clicked()) {
            Some(true) => toggle(self.toggled.entry(entry.node.id).or_default(), entry.part),
            Some(false) => {}
            None => ui.add_space(ROW),
        }
        let mut is_shown = !entry.is_hidden(&session.live.player);
        let text = RichText::new(entry.name()).color(if is_shown && !entry.is_under_hidden { TEXT } else { FAINT });
        if (ui.add(Checkbox::without_text(&mut is_shown)) | cell(ui, ui.available_width(), text)).clicked() {
            entry.toggle_hidden(&mut session.live.player);
            session.is_dirty = true;
        }
    }
}

/// The nodes of a node's model, if it has several.
fn parts<'a>(snapshot: &'a Snapshot, node: &Node) -> &'a [ModelNode] {
    let Some(Geometry::Model { model, .. }) = node.drawable.as_ref().map(|drawable| &drawable.geometry) else {
        return &[];
    };
    snapshot.models.get(model).filter(|model| model.nodes.len() > 1).map_or(&[], |model| &model.nodes)
}
