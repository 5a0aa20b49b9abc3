//! The scene's buffers, and the table of the one that is open.

use egui::{Label, RichText, ScrollArea, Sense, Ui};
use reglow_debug::Pin;

use super::style::{FAINT, ROW, TEXT, WARNING};
use super::widgets::{cell, fold, row};
use crate::window::inspect::buffer_table::{BufferTable, Row};
use crate::window::inspect::pin::{Spot, user_of};
use crate::window::session::Session;

/// The characters in a column: at least the first, and at most the second.
const COLUMN: [usize; 2] = [4, 40];

/// The rows from which the width of the columns is taken.
const MEASURED_ROWS: usize = 64;

/// Lists the buffers. One that is open stands alone, with its table. Returns whether there is such a one.
pub fn show(ui: &mut Ui, session: &mut Session) -> bool {
    let buffers = session.live.player.buffers();
    session.table.take_if(|table| buffers.iter().all(|(name, _)| *name != table.name));
    let open = session.table.as_ref().map(|table| table.name.clone());
    for (name, bytes) in buffers.into_iter().filter(|(name, _)| open.as_ref().is_none_or(|open| open == name)) {
        let title = format!("Buffer {name} · {bytes} bytes");
        if row(ui, |ui| fold(ui, open.is_some()) | cell(ui, ui.available_width(), title)).clicked() {
            session.table = open.is_none().then(|| BufferTable::new(name));
        }
    }
    let Some(table) = &mut session.table else { return false };
    if let Some(index) = rows(ui, table) {
        let name = table.name.clone();
        let pass = session.plan().and_then(|plan| user_of(plan, &name));
        session.pin_at(Spot::Exact(Pin::Invocation([index as u32, 0, 0])), pass);
    }
    true
}

fn texts(row: &Row) -> Vec<String> {
    let name = row.index.map_or_else(|| row.member.clone(), |index| format!("{}[{index}]", row.member));
    std::iter::once(name).chain(row.cells.iter().map(|cell| format!("{cell:.4}"))).collect()
}

/// Returns the index of the item that was clicked.
fn rows(ui: &mut Ui, table: &mut BufferTable) -> Option<usize> {
    let rows = table.rows.as_ref().inspect_err(|reason| drop(ui.colored_label(WARNING, *reason))).ok()?;
    let heading: Vec<_> = std::iter::once(String::new()).chain(table.columns.iter().cloned()).collect();
    let measured: Vec<_> =
        rows.iter().take(MEASURED_ROWS).chain(rows.last()).map(texts).chain([heading.clone()]).collect();
    let width = |column: usize| {
        measured.iter().filter_map(|row| Some(row.get(column)?.len())).max().unwrap_or(0).clamp(COLUMN[0], COLUMN[1])
    };
    let widths: Vec<_> = (0..heading.len().max(2)).map(width).collect();
    let line = |ui: &mut Ui, texts: Vec<String>, color| {
        let text: String = texts.iter().zip(&widths).map(|(text, &width)| format!("{text:<width$}  ")).collect();
        ui.add(Label::new(RichText::new(text).monospace().color(color)).extend().sense(Sense::click()))
    };
    let (headings, mut clicked, mut is_at_end) = (usize::from(heading.len() > 1), None, false);
    let area =
        ScrollArea::both().id_salt(&table.name).max_height(ui.available_height().max(ROW)).auto_shrink([false, true]);
    area.show_rows(ui, ui.text_style_height(&egui::TextStyle::Monospace), headings + rows.len(), |ui, range| {
        is_at_end = range.end >= rows.len();
        for index in range {
            match index.checked_sub(headings).map(|index| &rows[index]) {
                None => drop(line(ui, heading.clone(), FAINT)),
                Some(row)
                    if line(ui, texts(row), TEXT).on_hover_text("Trace the invocation with this index").clicked() =>
                {
                    clicked = row.index
                }
                Some(_) => {}
            }
        }
    });
    if is_at_end {
        table.read_more();
    }
    clicked
}
