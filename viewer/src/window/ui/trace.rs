//! The card of the pinned pixel: its values by source line, with a control for each loop.

use egui::style::ScrollAnimation;
use egui::text::LayoutJob;
use egui::{
    Align, Align2, Button, Color32, ComboBox, DragValue, Id, Label, Rangef, Rect, RichText, Slider, TextStyle, Ui, vec2,
};
use reglow_debug::{Annotation, LoopTurns, Paint, Pin, SourceLine, Value};

use super::style::{self, ACCENT, CARD_EDGES, ERROR, FAINT, GAP, ROW, TEXT, WARNING};
use super::widgets::{Icon, cell, float, icon, row, rows, swatch};
use super::{link, markers, plot};
use crate::live::Live;
use crate::window::action::{Action, SceneAction};
use crate::window::inspect::pin::{PinnedPixel, Reading, Spot};
use crate::window::session::Session;

/// The card takes this share of the window's width, within these bounds.
const SHARE: f32 = 0.58;
const WIDTHS: [f32; 2] = [260.0, 680.0];
const NUMBER_WIDTH: f32 = 28.0;

/// A narrower row leaves out the code, which then shows when the pointer is on its line's number.
const WIDTH_WITH_CODE: f32 = 400.0;

/// The code gives up its half of a row as far as a value needs, which is about this much for a named vector.
const VALUE_WIDTH: f32 = 270.0;

/// Up to so many lines between two with values are shown too. They hold the conditions that explain those values.
const LONGEST_GAP: u32 = 4;

/// The most lines that the selected value is given.
const DETAIL_LINES: usize = 3;

enum Entry<'a> {
    File(&'a str),
    Loop(LoopTurns),
    Value(&'a Annotation),
    /// A line that wrote nothing, but has the first fault or stands among lines that did.
    Code(SourceLine),
}

/// The left and right of the card, if there is a pin. It keeps out of the pin's way.
pub fn column(ui: &Ui, room: Rect, session: &Session) -> Option<Rangef> {
    session.pin.as_ref()?;
    let pin = markers::pin_rect(ui, session).map_or(f32::INFINITY, |pin| pin.center().x);
    let free = (pin - room.min.x).max(room.max.x - pin) - 2.0 * GAP;
    let width = (ui.ctx().content_rect().width() * SHARE).min(free).clamp(WIDTHS[0], WIDTHS[1]);
    let width = width.min(room.width()).round();
    let left = if pin < room.center().x { room.max.x - width } else { room.min.x };
    Some(Rangef::new(left, left + width))
}

pub fn show(ui: &Ui, room: Rect, session: &mut Session, actions: &mut Vec<Action>) {
    float(ui, "trace", room, Align2::LEFT_TOP, |ui| {
        style::card().show(ui, |ui| {
            ui.set_width((room.width() - CARD_EDGES).max(2.0 * ROW));
            row(ui, |ui| heading(ui, session, actions));
            let (live, player) = (&session.live, &session.live.player);
            let Some(pin) = &mut session.pin else { return };
            let Some(reading) = pin.reading(player) else {
                let reason = player.debugger.trace().and_then(|answer| answer.as_ref().err());
                ui.colored_label(reason.map_or(FAINT, |_| WARNING), reason.map_or("Compiling…", String::as_str));
                return;
            };
            summary(ui, &reading, live);
            ui.separator();
            let selected = reading.annotations.iter().find(|it| pin.selected.as_ref() == Some(&key(&reading, it)));
            let footer = selected.map_or(0.0, |_| 2.0 * ROW + plot::HEIGHT + 3.0 * GAP);
            let entries = entries(&reading);
            ui.spacing_mut().item_spacing.y = 0.0;
            rows(ui, "trace", entries.len(), ui.available_height() - footer, |ui, range| {
                scroll_to_new_fault(ui, &reading, &entries, range.start);
                for index in range {
                    let is_first = index == 0 || line_of(&entries[index - 1]) != line_of(&entries[index]);
                    row(ui, |ui| entry(ui, pin, &reading, &entries[index], is_first, live));
                }
            });
            ui.spacing_mut().item_spacing.y = 4.0;
            if let Some(annotation) = selected {
                ui.separator();
                details(ui, session, &reading, annotation);
            }
        });
    });
}

/// `first` is the index of the entry at the top of `ui`.
fn scroll_to_new_fault(ui: &Ui, reading: &Reading, entries: &[Entry], first: usize) {
    let fault = reading.trace.first_fault().map(|fault| fault.line);
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(Id::unique("fault")), fault));
    if fault.is_some()
        && fault != before
        && let Some(index) = entries.iter().position(|entry| line_of(entry) == fault)
    {
        let corner = ui.max_rect().min + vec2(0.0, (index as f32 - first as f32) * ROW);
        let row = Rect::from_min_size(corner, vec2(ROW, ROW));
        ui.scroll_to_rect_animation(row, Some(Align::Center), ScrollAnimation::none());
    }
}

/// The pass and the coordinates, both of which can be changed.
fn heading(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    let (Some(pin), Some(plan)) = (&session.pin, session.plan()) else { return };
    let (query, mut spot, mut pass) = (pin.query(plan), pin.spot, pin.pass);
    let mut edited = query.pin;
    let (title, numbers): (_, &mut [u32]) = match &mut edited {
        Pin::Pixel(at) => ("Pixel", at),
        Pin::Vertex(index) => ("Vertex", std::slice::from_mut(index)),
        Pin::Invocation(id) => ("Invocation", id),
    };
    ui.colored_label(ACCENT, title);
    numbers.iter_mut().for_each(|number| drop(ui.add(DragValue::new(number).speed(0.25))));
    if edited != query.pin {
        spot = Spot::Exact(edited);
    }
    let passes = ComboBox::from_id_salt("traced pass").selected_text(query.pass.unwrap_or_default());
    passes.width((ui.available_width() - ROW - GAP).max(ROW)).truncate().show_ui(ui, |ui| {
        for other in &plan.snapshot.scene.passes {
            if ui.selectable_value(&mut pass, Some(other.id), &other.label).clicked() {
                spot = pin.fraction(plan).map_or(spot, Spot::Fraction);
            }
        }
    });
    if icon(ui, Icon::Close).on_hover_text("Unpin (Esc)").clicked() {
        actions.push(Action::Scene(SceneAction::Unpin));
    }
    if (spot, pass) != (pin.spot, pin.pass) {
        session.pin_at(spot, pass);
    }
}

fn summary(ui: &mut Ui, Reading { trace, .. }: &Reading, live: &Live) {
    if trace.is_discarded() {
        ui.weak("The fragment was discarded.");
    } else if let Some(output) = trace.output() {
        row(ui, |ui| value(ui, "output", &output, TEXT));
    }
    if let Some(fault) = trace.first_fault() {
        let place = trace.place(fault.line);
        let text = format!("{}:{}: {}", place.file, place.line, fault.message);
        link::around(ui, &place, live, |ui| drop(ui.colored_label(ERROR, text)));
    }
    if trace.is_truncated() {
        ui.colored_label(WARNING, format!("The trace was cut after {} steps.", trace.steps().len()));
    }
}

/// Every line that did something, in order, under the name of its file if there are several.
fn entries(reading: &Reading) -> Vec<Entry<'_>> {
    let (loops, values) =
        (reading.loops.iter().copied().map(Entry::Loop), reading.annotations.iter().map(Entry::Value));
    let fault = reading.trace.first_fault().map(|fault| fault.line);
    let fault = fault.filter(|&line| reading.annotations.iter().all(|it| it.line != line)).map(Entry::Code);
    let mut lines: Vec<_> = loops.chain(values).chain(fault).collect();
    lines.sort_by_key(line_of);
    let code = code_between(reading, &lines);
    lines.extend(code);
    lines.sort_by_key(line_of);
    let file = |entry: Option<&Entry>| entry.and_then(line_of).map(|line| line.file);
    let (has_several, mut entries) = (file(lines.first()) != file(lines.last()), Vec::new());
    for entry in lines {
        if let Some(line) = line_of(&entry).filter(|line| has_several && file(entries.last()) != Some(line.file)) {
            entries.push(Entry::File(reading.trace.file(line).name.as_str()));
        }
        entries.push(entry);
    }
    entries
}

/// The lines of code in the short gaps between these entries, which are in order.
fn code_between<'a>(reading: &'a Reading, entries: &[Entry]) -> Vec<Entry<'a>> {
    let texts = Vec::from_iter(reading.trace.files().iter().map(|file| Vec::from_iter(file.text().lines())));
    let is_code = |line: &SourceLine| {
        let text = texts[line.file as usize].get(line.number as usize - 1);
        text.is_some_and(|text| text.contains(char::is_alphabetic) && !text.trim_start().starts_with("//"))
    };
    let gaps = entries.windows(2).filter_map(|pair| line_of(&pair[0]).zip(line_of(&pair[1])));
    gaps.filter(|(above, below)| above.file == below.file && below.number - above.number <= LONGEST_GAP + 1)
        .flat_map(|(above, below)| (above.number + 1..below.number).map(move |number| SourceLine { number, ..above }))
        .filter(is_code)
        .map(Entry::Code)
        .collect()
}

fn line_of(entry: &Entry) -> Option<SourceLine> {
    match *entry {
        Entry::File(_) => None,
        Entry::Loop(LoopTurns { line, .. }) | Entry::Value(&Annotation { line, .. }) | Entry::Code(line) => Some(line),
    }
}

/// What tells a value from the others, also in the trace of another pixel.
fn key(reading: &Reading, annotation: &Annotation) -> (reglow_protocol::FileName, u32, String) {
    (reading.trace.file(annotation.line).name.clone(), annotation.line.number, annotation.name.clone())
}

/// The code is shown only beside the first of a line's entries.
fn entry(ui: &mut Ui, pin: &mut PinnedPixel, reading: &Reading, entry: &Entry, is_first: bool, live: &Live) {
    let whole = ui.max_rect();
    if let Entry::Value(annotation) = entry {
        let (key, is_pointed) = (key(reading, annotation), ui.rect_contains_pointer(whole));
        let is_selected = pin.selected.as_ref() == Some(&key);
        if is_selected || is_pointed {
            ui.painter().rect_filled(
                whole,
                3,
                ui.visuals().selection.bg_fill.gamma_multiply(if is_selected { 0.6 } else { 0.25 }),
            );
        }
        if is_pointed && ui.input(|input| input.pointer.primary_clicked()) {
            pin.selected = Some(key).filter(|_| !is_selected);
            ui.ctx().request_repaint();
        }
    }
    if let Some(line) = line_of(entry) {
        let is_fault = reading.trace.first_fault().is_some_and(|fault| fault.line == line);
        let (place, color) = (reading.trace.place(line), if is_fault { ERROR } else { FAINT });
        let text = |text: &str| RichText::new(if is_first { text } else { "" }).monospace().color(color);
        let number = cell(ui, NUMBER_WIDTH, text(&line.number.to_string()));
        link::to(&place, live, number.on_hover_text(place.text.trim()));
        if matches!(entry, Entry::Code(_)) {
            cell(ui, ui.available_width(), text(place.text.trim()));
        } else if whole.width() >= WIDTH_WITH_CODE {
            cell(
                ui,
                (ui.available_width() * 0.5).min(ui.available_width() - VALUE_WIDTH).round(),
                text(place.text.trim()),
            );
        }
    }
    match *entry {
        Entry::File(name) => drop(cell(ui, whole.width(), name)),
        Entry::Loop(LoopTurns { line, turns }) => {
            let mut turn = reading.turns.get(&line).map_or(turns, |turn| turn + 1);
            ui.spacing_mut().slider_width = (ui.available_width() - 84.0).max(ROW);
            if ui
                .add(Slider::new(&mut turn, 1..=turns.max(1)).show_value(false))
                .on_hover_text("The turn to show")
                .changed()
            {
                pin.turns.insert(line, turn - 1);
            }
            cell(ui, ui.available_width(), RichText::new(format!("{turn} of {turns}")).color(ACCENT));
        }
        Entry::Value(annotation) => value(ui, &annotation.name, &annotation.value, Color32::WHITE),
        Entry::Code(_) => {}
    }
}

/// A name and its value, with a swatch if that could be a colour.
fn value(ui: &mut Ui, name: &str, value: &Value, color: Color32) {
    let numbers = value.numbers();
    let is_vector = matches!(value, Value::List(items) if matches!(items[..], [Value::Float(_), _, _] | [Value::Float(_), _, _, _]));
    if is_vector && numbers.iter().all(|number| (0.0..=1.0).contains(number)) {
        swatch(ui, [0, 1, 2].map(|channel| numbers[channel] as f32));
    }
    let color = if numbers.iter().all(|number| number.is_finite()) { color } else { ERROR };
    let text = if numbers.len() > 1 { format!("{name} = {value:.3}") } else { format!("{name} = {value:.6}") };
    cell(ui, ui.available_width(), RichText::new(text).monospace().color(color));
}

/// The selected value with all its digits, a button that paints it, and its course over the loop around it.
fn details(ui: &mut Ui, session: &mut Session, reading: &Reading, annotation: &Annotation) {
    let (file, line, name) = key(reading, annotation);
    // Other invocations write other parts of a buffer, so it is painted by its own name.
    let paint = Paint::Variable { file, line, name: name.split('[').next().unwrap_or_default().into() };
    ui.horizontal(|ui| {
        let is_painted = session.live.player.debugger.paint.as_ref() == Some(&paint);
        if ui
            .add(Button::new("Paint").selected(is_painted))
            .on_hover_text("Draw this value in place of the picture")
            .clicked()
        {
            session.toggle_paint(paint);
        }
        let (text, font) =
            (format!("{} = {}", annotation.name, annotation.value), TextStyle::Monospace.resolve(ui.style()));
        let mut job = LayoutJob::simple(text, font, TEXT, ui.available_width());
        job.wrap.max_rows = DETAIL_LINES;
        ui.add(Label::new(job).wrap());
    });
    if let Some((line, values)) = reading.trace.step(annotation.step).and_then(|step| reading.trace.over_turns(step))
        && let Some(turn) = plot::show(ui, &values, reading.turns.get(&line).copied())
        && let Some(pin) = &mut session.pin
    {
        pin.turns.insert(line, turn);
    }
}
