//! What is drawn on the picture itself: the border of a stale one, the split's divider, the pin, and the value of a pixel.

use egui::{Align2, Area, Color32, CursorIcon, Id, Order, Rect, RichText, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::status;
use super::style::{self, ACCENT, ERROR, FAINT, GAP, GOOD, NOTE, TEXT, WARNING};
use crate::live::Connection;
use crate::window::inspect::compositor::Texel;
use crate::window::session::Session;

pub fn border(ui: &Ui, session: &Session) {
    let color = match session.live.connection {
        Connection::Lost | Connection::Incompatible(_) => WARNING,
        _ if status::errors(session) > 0 => ERROR,
        _ => return,
    };
    ui.painter().rect_stroke(ui.ctx().content_rect(), 0, Stroke::new(2.0, color), StrokeKind::Inside);
}

/// Where the pin is in the window, in points, and the size of its texel.
pub fn pin_rect(ui: &Ui, session: &Session) -> Option<Rect> {
    let (placement, at) = (session.placement()?, session.pin.as_ref()?.fraction(session.plan()?)?);
    let centre = placement.corner + ((at * placement.texels.as_vec2()).floor() + 0.5) * placement.texel_size;
    let [centre, size] = [centre, placement.texel_size].map(|pixels| (pixels / ui.ctx().pixels_per_point()).to_array());
    Some(Rect::from_center_size(centre.into(), size.into()))
}

/// A frame around the pinned texel, with four arms that leave the texel itself in sight.
pub fn pin(ui: &Ui, session: &Session) {
    let Some(rect) = pin_rect(ui, session).map(|rect| rect.expand(3.0)) else { return };
    for stroke in [Stroke::new(3.5, Color32::BLACK), Stroke::new(1.5, ACCENT)] {
        ui.painter().rect_stroke(rect, 0, stroke, StrokeKind::Middle);
        for edge in [rect.left_center(), rect.right_center(), rect.center_top(), rect.center_bottom()] {
            ui.painter().line_segment([edge, edge + (edge - rect.center()).normalized() * 7.0], stroke);
        }
    }
}

pub fn split(ui: &Ui, session: &mut Session) {
    let Some(split) = session.look.split.as_mut().filter(|_| session.earlier.player().is_some()) else { return };
    let window = ui.ctx().content_rect();
    let area = Area::new(Id::unique("split")).order(Order::Background).fade_in(false).constrain(false);
    area.fixed_pos(pos2(*split * window.width() - GAP, 0.0)).show(ui.ctx(), |ui| {
        let (_, grip) = ui.allocate_exact_size(vec2(2.0 * GAP, window.height()), Sense::drag());
        if let Some(pointer) = grip.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
            *split = (pointer.x / window.width()).clamp(0.01, 0.99);
        }
    });
    let (painter, middle) = (ui.painter(), pos2(*split * window.width(), window.height() * 0.8));
    painter.vline(middle.x, window.y_range(), Stroke::new(3.0, Color32::from_black_alpha(120)));
    painter.vline(middle.x, window.y_range(), Stroke::new(1.0, Color32::WHITE));
    for (text, align, side) in [("before", Align2::RIGHT_CENTER, -1.0), ("now", Align2::LEFT_CENTER, 1.0)] {
        let text = painter.layout_no_wrap(text.into(), egui::TextStyle::Small.resolve(ui.style()), TEXT);
        let rect = align.anchor_size(middle + vec2(side * 12.0, 0.0), text.size());
        painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), 8, style::card().fill);
        painter.galley(rect.min, text, TEXT);
    }
}

pub fn texel(ui: &Ui, Texel { at, size, format, bits }: &Texel) {
    let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| !ui.ctx().is_pointer_over_egui()) else { return };
    let centre = ui.ctx().content_rect().center();
    let side = |is_past: bool| if is_past { egui::Align::Max } else { egui::Align::Min };
    let pivot = Align2([side(pointer.x > centre.x), side(pointer.y > centre.y)]);
    let area = Area::new(Id::unique("texel")).order(Order::Tooltip).interactable(false).fade_in(false);
    area.pivot(pivot).fixed_pos(pointer - pivot.to_sign() * 14.0).show(ui.ctx(), |ui| {
        style::card().show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.spacing_mut().item_spacing.y = 1.0;
            let line = |ui: &mut Ui, color, text: String| ui.label(RichText::new(text).monospace().color(color));
            line(ui, FAINT, format!("x {}  y ↓{} ↑{}", at.x, at.y, size.y - 1 - at.y));
            let (colors, depth) = ([("R", ERROR), ("G", GOOD), ("B", NOTE), ("A", TEXT)], [("Z", TEXT)]);
            let channels = if format.has_depth_aspect() { &depth[..] } else { &colors[..format.components().into()] };
            for (&(name, color), value) in channels.iter().zip(bits.map(f32::from_bits)) {
                line(ui, color, format!("{name} {:<16}", format!("{value:?}")));
            }
            ui.label(RichText::new(format!("{}×{} {format:?}", size.x, size.y)).small().weak());
        });
    });
}
