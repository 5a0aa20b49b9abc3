//! The controls for one line of numbers: switches, a slider, fields to drag, a colour picker.

use std::ops::RangeInclusive;

use egui::{DragValue, Slider, SliderClamping, TextStyle, Ui};
use reglow_protocol::Scalar;

use super::color;
use super::settings::Setting;
use super::style::ROW;
use super::widgets::share;

/// Of the number beside a slider.
const FIELD_WIDTH: f32 = 46.0;

/// The points that a field is dragged across its whole range.
const DRAG_LENGTH: f64 = 200.0;

/// True if `numbers` were changed. `is_linear` if the project's colours are.
pub fn edit(ui: &mut Ui, setting: &Setting, numbers: &mut [f64], written: &[f64], is_linear: bool) -> bool {
    let before = numbers.to_vec();
    let scalar = setting.scalar();
    let range = slider_range(scalar, setting.limits(), written);
    let span = range.end() - range.start();
    ui.spacing_mut().button_padding.x = 2.0;
    match &mut *numbers {
        switches if scalar == Scalar::Bool => switches.iter_mut().for_each(|number| switch(ui, number)),
        [number] => {
            ui.spacing_mut().slider_width = ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x;
            let slider = Slider::new(number, range).clamping(SliderClamping::Edits).show_value(false);
            ui.add(if scalar == Scalar::Float { slider } else { slider.integer() });
            field(ui, FIELD_WIDTH, number, setting, span);
        }
        vector => {
            ui.spacing_mut().item_spacing.x = 2.0;
            if setting.is_color(written) {
                color::edit(ui, &mut vector[..3], is_linear);
            }
            let width = share(ui, vector.len());
            for number in vector {
                field(ui, width, number, setting, span);
            }
        }
    }
    before != numbers
}

fn switch(ui: &mut Ui, number: &mut f64) {
    let mut is_on = *number != 0.0;
    if ui.add(egui::Checkbox::without_text(&mut is_on)).changed() {
        *number = is_on.into();
    }
}

/// A number to drag or type. `span` is the length of its range.
fn field(ui: &mut Ui, width: f32, number: &mut f64, setting: &Setting, span: f64) {
    let (scalar, [low, high]) = (setting.scalar(), setting.limits());
    let low = low.unwrap_or(if scalar == Scalar::Uint { 0.0 } else { f64::NEG_INFINITY });
    let is_narrow = width < FIELD_WIDTH * 0.8;
    ui.style_mut().drag_value_text_style = if is_narrow { TextStyle::Small } else { TextStyle::Button };
    let text = move |number| brief(number, if is_narrow { 2 } else { 3 });
    // A field that is entered and left again must not round its number to what it showed.
    let shown = text(*number);
    let parse = move |typed: &str| typed.trim().parse().ok().filter(|_| typed != shown);
    let field = DragValue::new(number).range(low..=high.unwrap_or(f64::INFINITY)).clamp_existing_to_range(false);
    let field = field.speed(span / DRAG_LENGTH).clip_text(true).custom_formatter(|number, _| text(number));
    if ui.add_sized([width, ROW], field.custom_parser(parse)).changed() && scalar != Scalar::Float {
        *number = number.round();
    }
}

/// So many significant digits, or all those before the point, without zeros at the end.
fn brief(number: f64, digits: usize) -> String {
    let rounded: f64 = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    match rounded.abs() {
        0.0 | 0.001..100.0 => format!("{rounded}"),
        100.0..1e6 => format!("{number:.0}"),
        _ => format!("{rounded:e}"),
    }
}

/// Where the files give no end, one that leaves room around their value. It never moves during a drag.
pub fn slider_range(scalar: Scalar, [low, high]: [Option<f64>; 2], written: &[f64]) -> RangeInclusive<f64> {
    let known = || written.iter().copied().chain(low).chain(high);
    let size = known().map(f64::abs).fold(0.0, f64::max);
    let reach = match size {
        ..=5.0 if scalar != Scalar::Float => 10.0,
        0.0 => 1.0,
        _ => {
            let decade = 10f64.powf((2.0 * size).log10().floor());
            let ends = [1.0, 2.0, 5.0].map(|step| step * decade);
            let end = ends.into_iter().find(|end| *end >= 2.0 * size).unwrap_or(10.0 * decade);
            if (0.05..1.0).contains(&size) { 1.0 } else { end }
        }
    };
    let is_signed = known().any(|number| number < 0.0) || high == Some(0.0);
    low.unwrap_or(if is_signed { -reach } else { 0.0 })..=high.unwrap_or(reach)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slider_has_room_around_the_value() {
        for (scalar, limits, written, expected) in [
            (Scalar::Float, [Some(-3.0), Some(7.0)], 9.0, -3.0..=7.0),
            (Scalar::Float, [None, None], 0.0, 0.0..=1.0),
            (Scalar::Float, [None, None], 0.8, 0.0..=1.0),
            (Scalar::Float, [None, None], 1.0, 0.0..=2.0),
            (Scalar::Float, [None, None], -30.0, -100.0..=100.0),
            (Scalar::Float, [Some(8.0), None], 9.0, 8.0..=20.0),
            (Scalar::Int, [None, None], 3.0, 0.0..=10.0),
        ] {
            assert_eq!(slider_range(scalar, limits, &[written]), expected, "{written}");
        }
    }
}
