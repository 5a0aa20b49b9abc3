//! The small parts that the overlay is made of.

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use egui::{
    Align, Align2, Area, Color32, Id, Label, Layout, Pos2, Rect, Response, ScrollArea, Sense, Shape, Stroke, Ui,
};
use egui::{WidgetText, vec2};

use super::style::{self, ROW};

/// Shows `content` over the picture, against one side or corner of `room`. Returns the space that it took.
pub fn float(ui: &Ui, name: &str, room: Rect, align: Align2, content: impl FnOnce(&mut Ui)) -> Rect {
    let id = Id::unique(name);
    let before = ui.ctx().memory(|memory| memory.area_rect(id));
    let area = Area::new(id).pivot(align).fixed_pos(align.pos_in_rect(&room)).fade_in(false).constrain(false);
    let shown = area.show(ui.ctx(), |ui| {
        ui.set_max_size(room.size().max(vec2(ROW, ROW)));
        content(ui);
    });
    // An area is placed by the size that it had in the frame before.
    if before.is_none_or(|before| (before.size() - shown.response.rect.size()).length() > 1.0) {
        ui.ctx().request_repaint();
    }
    shown.response.rect
}

/// One line of controls, as wide as there is room.
pub fn row<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    content(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}

/// A scrolling list that lays out only the rows in sight.
pub fn rows(ui: &mut Ui, name: &str, count: usize, height: f32, content: impl FnOnce(&mut Ui, Range<usize>)) {
    let area = ScrollArea::vertical().id_salt(name).max_height(height.max(ROW)).min_scrolled_height(ROW);
    area.auto_shrink([false, true]).show_rows(ui, ROW, count, content);
}

/// Text in a column of `width`, cut short if need be.
pub fn cell(ui: &mut Ui, width: f32, text: impl Into<WidgetText>) -> Response {
    let (size, layout) = (vec2(width.max(0.0), ROW), Layout::left_to_right(Align::Center));
    let cell = ui.allocate_ui_with_layout(size, layout, |ui| {
        ui.set_min_size(size);
        ui.add(Label::new(text).truncate().sense(Sense::click()))
    });
    cell.inner
}

/// A field for narrowing a long list. Returns what it holds, in lower case.
pub fn filter(ui: &mut Ui, text: &mut String) -> String {
    ui.add(egui::TextEdit::singleline(text).hint_text("Filter").desired_width(f32::INFINITY));
    text.to_lowercase()
}

/// Buttons of one width that fill a row, of which one is on.
pub fn choice<T: Copy + PartialEq + ToString>(ui: &mut Ui, chosen: &mut T, options: impl ExactSizeIterator<Item = T>) {
    row(ui, |ui| {
        let width = share(ui, options.len());
        ui.spacing_mut().button_padding.x = 0.0;
        for option in options {
            if ui.add_sized([width, ROW], egui::Button::selectable(*chosen == option, option.to_string())).clicked() {
                *chosen = option;
            }
        }
    });
}

/// The width of each of `count` controls that share what is left of a row.
pub fn share(ui: &Ui, count: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / count as f32 - gap).floor().max(0.0)
}

/// A small square of a colour, whose channels are clamped to 0…1.
pub fn swatch(ui: &mut Ui, rgb: [f32; 3]) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::click());
    let [red, green, blue] = rgb.map(|channel| (channel * 255.0).round() as u8);
    ui.painter().rect(
        rect,
        2,
        Color32::from_rgb(red, green, blue),
        Stroke::new(1.0, style::FAINT),
        egui::StrokeKind::Outside,
    );
    response
}

/// "1 error", "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Restart,
    Close,
    Sliders,
    Folded,
    Unfolded,
}

/// A square button. The fonts have no such signs, so they are drawn.
pub fn icon(ui: &mut Ui, icon: Icon) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ROW, ROW), Sense::click());
    let (painter, color) = (ui.painter(), if response.hovered() { Color32::WHITE } else { style::TEXT });
    if response.hovered() {
        painter.rect_filled(rect, 4, ui.visuals().widgets.hovered.bg_fill);
    }
    let at = |[x, y]: [f32; 2]| -> Pos2 { rect.center() + vec2(x, y) };
    let triangle = |corners: [[f32; 2]; 3], color| Shape::convex_polygon(corners.map(at).into(), color, Stroke::NONE);
    let bar = |from, to| Shape::rect_filled(Rect::from_two_pos(at(from), at(to)), 0, color);
    let line = |from, to| Shape::line_segment([at(from), at(to)], Stroke::new(1.3, color));
    painter.extend(match icon {
        Icon::Play => vec![triangle([[-4.0, -5.5], [5.5, 0.0], [-4.0, 5.5]], style::ACCENT)],
        Icon::Pause => vec![bar([-4.0, -5.0], [-1.0, 5.0]), bar([1.0, -5.0], [4.0, 5.0])],
        Icon::Step => vec![triangle([[-4.0, -5.0], [3.0, 0.0], [-4.0, 5.0]], color), bar([3.0, -5.0], [5.0, 5.0])],
        Icon::Restart => vec![triangle([[4.0, -5.0], [4.0, 5.0], [-3.0, 0.0]], color), bar([-5.0, -5.0], [-3.0, 5.0])],
        Icon::Close => vec![line([-4.0, -4.0], [4.0, 4.0]), line([-4.0, 4.0], [4.0, -4.0])],
        Icon::Sliders => {
            let slider = |[x, y]: [f32; 2]| [line([-6.0, y], [6.0, y]), Shape::circle_filled(at([x, y]), 2.0, color)];
            [[2.0, -4.5], [-2.5, 0.5], [1.0, 5.5]].into_iter().flat_map(slider).collect()
        }
        Icon::Folded => vec![triangle([[-2.0, -4.0], [3.0, 0.0], [-2.0, 4.0]], style::FAINT)],
        Icon::Unfolded => vec![triangle([[-4.0, -2.0], [4.0, -2.0], [0.0, 3.0]], style::FAINT)],
    });
    response
}

/// The triangle before something that can be folded.
pub fn fold(ui: &mut Ui, is_open: bool) -> Response {
    icon(ui, if is_open { Icon::Unfolded } else { Icon::Folded })
}

/// Puts an item into a set, or takes it out.
pub fn toggle<T: Eq + Hash>(set: &mut HashSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

/// Whether `moment` is less than `span` ago. If so, there will be a frame when it no longer is.
pub fn is_recent(ui: &Ui, moment: Option<Instant>, span: Duration) -> bool {
    let left = moment.and_then(|moment| span.checked_sub(moment.elapsed()));
    // egui takes the length of a frame off the delay.
    left.inspect(|left| ui.ctx().request_repaint_after(*left + Duration::from_millis(20))).is_some()
}
