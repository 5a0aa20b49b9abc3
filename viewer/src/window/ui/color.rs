//! A colour picker that fits a small window.

use egui::ecolor::{gamma_from_linear, hsv_from_rgb, linear_from_gamma, rgb_from_hsv};
use egui::{Color32, Mesh, Popup, PopupCloseBehavior, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::style::{FAINT, ROW};

const SQUARE: Vec2 = vec2(156.0, 110.0);
const HUE_BAR: Vec2 = vec2(156.0, 14.0);

/// The cells a side that a gradient is drawn with. Six would do for the hues.
const CELLS: u32 = 12;

type Hsv = (f32, f32, f32);

/// A swatch that opens the picker. A colour brighter than white keeps its brightness, and the picker works on the rest.
pub fn edit(ui: &mut Ui, numbers: &mut [f64], is_linear: bool) {
    let [encode, decode]: [fn(f32) -> f32; 2] =
        if is_linear { [gamma_from_linear, linear_from_gamma] } else { [|it| it; 2] };
    let (rect, swatch) = ui.allocate_exact_size(Vec2::splat(ROW), Sense::click());
    // Grey has no hue and black no saturation, so they are remembered for as long as the numbers stay as picked.
    let picked = ui.data(|data| data.get_temp::<(Vec<f64>, Hsv, f64)>(swatch.id)).filter(|(old, ..)| old == numbers);
    let (before, brightness) = picked.map(|(_, hsv, brightness)| (hsv, brightness)).unwrap_or_else(|| {
        let brightness = numbers.iter().copied().fold(1.0, f64::max);
        (hsv_from_rgb([0, 1, 2].map(|channel| encode((numbers[channel] / brightness).max(0.0) as f32))), brightness)
    });
    ui.painter().rect(
        rect.shrink(1.0),
        4,
        shown(before),
        Stroke::new(1.0, FAINT.gamma_multiply(0.5)),
        StrokeKind::Inside,
    );
    let (mut hue, mut saturation, mut value) = before;
    Popup::from_toggle_button_response(&swatch).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        if let Some(at) = gradient(ui, SQUARE, vec2(saturation, 1.0 - value), |at| (hue, at.x, 1.0 - at.y)) {
            (saturation, value) = (at.x, 1.0 - at.y);
        }
        hue = gradient(ui, HUE_BAR, vec2(hue, 0.5), |at| (at.x, 1.0, 1.0)).map_or(hue, |at| at.x);
    });
    let hsv = (hue, saturation, value);
    if hsv != before {
        for (number, channel) in numbers.iter_mut().zip(rgb_from_hsv(hsv)) {
            *number = (f64::from(decode(channel)) * brightness * 1000.0).round() / 1000.0;
        }
        ui.data_mut(|data| data.insert_temp(swatch.id, (numbers.to_vec(), hsv, brightness)));
    }
}

/// Places are fractions of `size`. Returns the one that is being pressed.
fn gradient(ui: &mut Ui, size: Vec2, mark: Vec2, color: impl Fn(Vec2) -> Hsv) -> Option<Vec2> {
    let (rect, response) = ui.allocate_exact_size(size, Sense::drag());
    let (mut mesh, side) = (Mesh::default(), CELLS + 1);
    for index in 0..side * side {
        let (column, row) = (index % side, index / side);
        let at = vec2(column as f32, row as f32) / CELLS as f32;
        mesh.colored_vertex(rect.lerp_inside(at), shown(color(at)));
        if column.max(row) < CELLS {
            mesh.add_triangle(index, index + 1, index + side);
            mesh.add_triangle(index + 1, index + side + 1, index + side);
        }
    }
    ui.painter().add(mesh);
    for (width, color) in [(3.5, Color32::BLACK), (1.5, Color32::WHITE)] {
        ui.painter().circle_stroke(rect.lerp_inside(mark), 5.0, Stroke::new(width, color));
    }
    response.interact_pointer_pos().map(|pointer| (rect.clamp(pointer) - rect.min) / rect.size())
}

fn shown(hsv: Hsv) -> Color32 {
    let [red, green, blue] = rgb_from_hsv(hsv).map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}
