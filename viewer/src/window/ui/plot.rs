//! A small plot of a value over the turns of a loop.

use egui::{Align2, Color32, Sense, Shape, Stroke, TextStyle, Ui, pos2, vec2};
use reglow_debug::Value;

use super::style::{ACCENT, ERROR, FAINT, GOOD, NOTE, TEXT, WELL};

pub const HEIGHT: f32 = 56.0;

/// One curve for each of a value's first four numbers. Returns the turn that is being pressed.
pub fn show(ui: &mut Ui, values: &[(u32, Value)], chosen: Option<u32>) -> Option<u32> {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    let (painter, inner) = (ui.painter(), rect.shrink(5.0));
    painter.rect_filled(rect, 4, WELL);
    // A long loop has more turns than the plot has points across.
    let step = values.len().div_ceil(rect.width().max(1.0) as usize).max(1);
    let points: Vec<_> =
        values.iter().step_by(step).chain(values.last()).map(|(turn, value)| (*turn, value.numbers())).collect();
    let (last, width) = points.last().map(|(turn, numbers)| ((*turn).max(1), numbers.len()))?;
    let finite = || points.iter().flat_map(|(_, numbers)| numbers.iter().take(4)).copied().filter(|it| it.is_finite());
    let (low, high) = (finite().reduce(f64::min).unwrap_or(0.0), finite().reduce(f64::max).unwrap_or(0.0));
    let x = |turn: u32| inner.left() + inner.width() * turn as f32 / last as f32;
    let y = |number: f64| {
        inner.bottom() - inner.height() * if high > low { ((number - low) / (high - low)) as f32 } else { 0.5 }
    };
    if let Some(turn) = chosen {
        painter.vline(x(turn), rect.y_range(), Stroke::new(1.0, Color32::WHITE));
    }
    let colors = if width == 1 { &[ACCENT][..] } else { &[ERROR, GOOD, NOTE, TEXT] };
    for (index, &color) in colors.iter().enumerate() {
        let numbers = points.iter().filter_map(|(turn, numbers)| Some((*turn, *numbers.get(index)?)));
        let (good, bad): (Vec<_>, Vec<_>) = numbers.partition(|(_, number)| number.is_finite());
        painter.add(Shape::line(
            good.iter().map(|&(turn, number)| pos2(x(turn), y(number))).collect(),
            Stroke::new(1.5, color),
        ));
        painter.extend(
            bad.iter().map(|&(turn, _)| Shape::circle_filled(pos2(x(turn), inner.top()), 2.0, Color32::MAGENTA)),
        );
    }
    for (number, corner) in [(high, Align2::RIGHT_TOP), (low, Align2::RIGHT_BOTTOM)] {
        let text = format!("{:.4}", Value::Float(number as f32));
        painter.text(corner.pos_in_rect(&rect.shrink(3.0)), corner, text, TextStyle::Small.resolve(ui.style()), FAINT);
    }
    let pressed = response.interact_pointer_pos()?;
    Some((((pressed.x - inner.left()) / inner.width()).clamp(0.0, 1.0) * last as f32).round() as u32)
}
