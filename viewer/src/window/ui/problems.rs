//! Errors and warnings, over the last good picture.

use egui::text::LayoutJob;
use egui::{
    Align2, Color32, Frame, Label, Margin, Rect, RichText, ScrollArea, Sense, Stroke, TextFormat, TextStyle, Ui,
};
use reglow_protocol::{Diagnostic, Place};

use super::link;
use super::style::{self, CARD_EDGES, ERROR, FAINT, NOTE, TEXT, WARNING, WELL};
use super::widgets::float;
use crate::live::Live;

const WIDEST: f32 = 720.0;

/// The rest are in the terminal.
const MOST: usize = 30;

/// Of a message, which may quote a name of any length.
const MOST_CHARACTERS: usize = 600;

/// Returns the space that it took.
pub fn show(ui: &Ui, room: Rect, diagnostics: &[Diagnostic], live: &Live) -> Rect {
    let errors_first =
        [true, false].into_iter().flat_map(|wanted| diagnostics.iter().filter(move |it| it.is_error() == wanted));
    // Half of the picture stays in sight, unless the window is small.
    let height = room.height().min((room.height() / 2.0).max(170.0)) - CARD_EDGES;
    float(ui, "problems", room, Align2::LEFT_BOTTOM, |ui| {
        style::card().show(ui, |ui| {
            ui.set_width((room.width().min(WIDEST) - CARD_EDGES).max(style::ROW));
            ScrollArea::vertical().max_height(height).show(ui, |ui| {
                for (index, diagnostic) in errors_first.take(MOST).enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    link::around(ui, &diagnostic.place, live, |ui| entry(ui, diagnostic, live));
                }
                if diagnostics.len() > MOST {
                    ui.weak(format!("and {} more", diagnostics.len() - MOST));
                }
            });
        });
    })
}

/// The first error's place and message, in a strip of at most two lines. Returns the space that it took.
pub fn show_brief(ui: &Ui, room: Rect, diagnostics: &[Diagnostic], live: &Live) -> Rect {
    float(ui, "first problem", room, Align2::LEFT_BOTTOM, |ui| {
        let Some(error) = diagnostics.iter().find(|it| it.is_error()) else { return };
        let (font, mut job) = (TextStyle::Small.resolve(ui.style()), LayoutJob::default());
        job.append(&position(&error.place), 0.0, TextFormat::simple(font.clone(), ERROR));
        job.append(&message(error), 6.0, TextFormat::simple(font, Color32::WHITE));
        job.wrap.max_rows = 2;
        style::card().inner_margin(Margin::symmetric(8, 3)).show(ui, |ui| {
            link::to(&error.place, live, ui.add(Label::new(job).wrap().sense(Sense::click())));
        });
    })
}

fn message(diagnostic: &Diagnostic) -> String {
    diagnostic.message.chars().take(MOST_CHARACTERS).collect()
}

fn entry(ui: &mut Ui, diagnostic: &Diagnostic, live: &Live) {
    let color = if diagnostic.is_error() { ERROR } else { WARNING };
    ui.label(RichText::new(position(&diagnostic.place)).monospace().color(color));
    ui.label(RichText::new(message(diagnostic)).color(Color32::WHITE));
    snippet(ui, &diagnostic.place, color);
    for (label, place) in &diagnostic.trace {
        link::around(ui, place, live, |ui| drop(ui.weak(format!("{}  {label}", position(place)))));
    }
    if let Some(hint) = &diagnostic.hint {
        ui.colored_label(NOTE, format!("hint: {hint}"));
    }
}

fn position(place: &Place) -> String {
    match place.text.is_empty() && place.line <= 1 {
        true => place.file.to_string(),
        false => format!("{}:{}:{}", place.file, place.line, place.column),
    }
}

fn snippet(ui: &mut Ui, place: &Place, color: Color32) {
    if place.text.trim().is_empty() {
        return;
    }
    Frame::new().fill(WELL).corner_radius(4).inner_margin(Margin::symmetric(6, 4)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let (font, number) = (TextStyle::Monospace.resolve(ui.style()), format!("{}  ", place.line));
        let columns = (ui.available_width() / ui.ctx().fonts_mut(|fonts| fonts.glyph_width(&font, 'm'))) as usize;
        let [before, marked, after] = excerpt(place, columns.saturating_sub(number.len()));
        let (plain, mut job) = (|color| TextFormat::simple(font.clone(), color), LayoutJob::default());
        job.append(&number, 0.0, plain(FAINT));
        job.append(&before, 0.0, plain(TEXT));
        job.append(&marked, 0.0, TextFormat { underline: Stroke::new(1.0, color), ..plain(color) });
        job.append(&after, 0.0, plain(TEXT));
        ui.add(Label::new(job).truncate());
    });
}

/// The line before, at and after the place, without its indent, and begun late enough for the place to fit in `columns`.
fn excerpt(place: &Place, columns: usize) -> [String; 3] {
    let (start, length) = (place.column.saturating_sub(1) as usize, place.length.max(1) as usize);
    let indent = place.text.chars().take(start).take_while(|character| character.is_whitespace()).count();
    let skipped = indent.max((start + length.min(columns / 2) + columns / 6).saturating_sub(columns).min(start));
    let part = |from: usize, count: usize| -> String {
        let characters = place.text.chars().chain([' ']).skip(from).take(count.min(columns));
        characters.map(|character| if character.is_control() { ' ' } else { character }).collect()
    };
    let before = format!("{}{}", if skipped > indent { "…" } else { "" }, part(skipped, start - skipped));
    [before, part(start, length), part(start + length, columns).trim_end().into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_place_stays_in_sight() {
        let long = format!("{}é = bad;", "x".repeat(100));
        for (text, column, length, expected) in [
            ("\t  a = bad;", 8, 3, ["a = ", "bad", ";"]),
            (long.as_str(), 105, 3, ["…xxxé = ", "bad", ";"]),
            ("a = 1", 6, 0, ["a = 1", " ", ""]),
        ] {
            assert_eq!(excerpt(&Place { text: text.into(), column, length, ..Place::default() }, 12), expected);
        }
    }
}
