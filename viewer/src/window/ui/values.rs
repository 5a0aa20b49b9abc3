//! The tab of parameters and uniforms.

use std::collections::HashSet;

use egui::{Button, RichText, Ui};
use reglow_protocol::{Knob, Numbers, Output, Request, Snapshot};

use super::settings::{Group, Setting};
use super::style::{ACCENT, INDENT, ROW, TEXT};
use super::widgets::{self, cell, counted, fold, row, rows, share};
use super::{fields, media};
use crate::live::{Connection, Live};
use crate::window::action::{Action, SceneAction};
use crate::window::midi::Controls;

/// With more groups than this, all but the first start folded, and there is a filter.
const FEW: usize = 10;

#[derive(Default)]
pub struct Values {
    filter: String,
    /// The labels of the groups that the user has folded or unfolded.
    toggled: HashSet<String>,
    /// The last edit, with the revision that it was made in, until the daemon sends it back.
    sent: Option<(Knob, Option<Numbers>, u64)>,
}

enum Row<'a> {
    Heading(&'a str, bool),
    Struct(&'a str),
    Line(Setting<'a>, usize),
}

impl Values {
    pub fn show(&mut self, ui: &mut Ui, live: &Live, midi: &mut Controls, actions: &mut Vec<Action>) {
        let groups: Vec<_> = live.latest.iter().flat_map(Group::all).collect();
        let Some(snapshot) = live.latest.as_ref().filter(|_| !groups.is_empty()) else {
            ui.weak("Nothing to set. Uniforms of your own and [params] appear here.");
            return;
        };
        self.sent.take_if(|(knob, numbers, made)| {
            *made != snapshot.revision || snapshot.knobs.get(knob) == numbers.as_ref()
        });
        let filter = if groups.len() > FEW { widgets::filter(ui, &mut self.filter) } else { String::new() };
        let list = self.list(&groups, &filter);
        if live.connection != Connection::Connected {
            ui.disable();
        }
        let unsaved = snapshot.knobs.len() + midi.unsaved.len();
        let footer = if unsaved == 0 { 0.0 } else { ROW + ui.spacing().item_spacing.y };
        rows(ui, "values", list.len(), ui.available_height() - footer, |ui, range| {
            for entry in &list[range] {
                row(ui, |ui| match *entry {
                    Row::Heading(label, is_open) => self.heading(ui, label, is_open),
                    Row::Struct(name) => drop(cell(ui, ui.available_width(), name)),
                    Row::Line(setting, line) => self.line(ui, (live, midi), snapshot, setting, line),
                });
            }
        });
        if unsaved > 0 {
            row(ui, |ui| {
                let size = [share(ui, 2), ROW];
                let save = Button::selectable(true, format!("Save {}", counted(unsaved, "value")));
                if ui.add_sized(size, save).on_hover_text("Write each where its old value is written").clicked() {
                    actions.push(Action::Scene(SceneAction::SaveValues));
                }
                if ui.add_sized(size, Button::new("Reset")).on_hover_text("Return to the files' values").clicked() {
                    live.send(&Request::SetAll(snapshot.knobs.keys().cloned().collect(), None));
                    self.sent = None;
                    midi.unsaved.clear();
                }
            });
        }
    }

    fn list<'a>(&self, groups: &[Group<'a>], filter: &str) -> Vec<Row<'a>> {
        let matches = |text: &str| filter.is_empty() || text.to_lowercase().contains(filter);
        let mut list = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let is_named = matches(group.label());
            let is_open =
                (groups.len() <= FEW || index == 0 || !filter.is_empty()) != self.toggled.contains(group.label());
            let settings = || group.settings().filter(|setting| is_named || matches(setting.name));
            if is_named || settings().next().is_some() {
                list.push(Row::Heading(group.label(), is_open));
            }
            let mut owner = None;
            for setting in is_open.then(settings).into_iter().flatten() {
                if std::mem::replace(&mut owner, setting.path().0) != owner {
                    list.extend(owner.map(Row::Struct));
                }
                list.extend((0..setting.shape().0).map(|line| Row::Line(setting, line)));
            }
        }
        list
    }

    fn heading(&mut self, ui: &mut Ui, label: &str, is_open: bool) {
        ui.add_space(-6.0);
        ui.spacing_mut().item_spacing.x = 0.0;
        let heading = fold(ui, is_open) | cell(ui, ui.available_width(), RichText::new(label).weak());
        if heading.clicked() {
            widgets::toggle(&mut self.toggled, label.into());
        }
    }

    fn line(
        &mut self,
        ui: &mut Ui,
        (live, midi): (&Live, &mut Controls),
        snapshot: &Snapshot,
        setting: Setting,
        line: usize,
    ) {
        let (knob, written, width) = (setting.knob(), setting.written(), setting.shape().1);
        let sent = self.sent.as_ref().filter(|(other, ..)| *other == knob).map(|(_, numbers, _)| numbers.as_ref());
        let set = sent.unwrap_or(snapshot.knobs.get(&knob)).filter(|set| set.len() == written.len());
        let (mut numbers, span) = (set.unwrap_or(&written).clone(), line * width..(line + 1) * width);
        let (own, written_own) = (&mut numbers[span.clone()], &written[span]);
        let name = RichText::new(setting.line_name(line)).color(if own == written_own { TEXT } else { ACCENT });
        let (column, indent) = ((ui.available_width() * 0.35).round(), setting.path().0.map_or(0.0, |_| INDENT));
        ui.add_space(indent);
        let name = cell(ui, column - indent, name);
        media::midi_menu(&name, midi, snapshot, &setting, line);
        let is_reset = own != written_own && name.on_hover_text("Click for the file's value").clicked();
        let is_linear = snapshot.scene.output == Output::Srgb;
        let is_edited = ui.push_id((&knob, line), |ui| fields::edit(ui, &setting, own, written_own, is_linear)).inner;
        if is_reset {
            own.copy_from_slice(written_own);
        }
        if (is_edited || is_reset) && numbers.iter().all(|number| number.is_finite()) {
            let numbers = Some(numbers).filter(|numbers| *numbers != written);
            live.send(&Request::Set(knob.clone(), numbers.clone()));
            self.sent = Some((knob, numbers, snapshot.revision));
        }
    }
}
