//! Colours, type and spacing.

use egui::{Color32, FontData, FontDefinitions, FontFamily, FontId, Frame, Shadow, Stroke, TextStyle, vec2};

pub const TEXT: Color32 = Color32::from_rgb(226, 228, 234);
pub const FAINT: Color32 = Color32::from_rgb(150, 155, 168);
pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 84);
pub const ERROR: Color32 = Color32::from_rgb(255, 104, 104);
pub const WARNING: Color32 = Color32::from_rgb(240, 208, 96);
pub const GOOD: Color32 = Color32::from_rgb(112, 214, 148);
pub const NOTE: Color32 = Color32::from_rgb(120, 180, 255);
pub const WELL: Color32 = Color32::from_rgb(12, 13, 16);
const CARD: Color32 = Color32::from_rgb(24, 25, 31);
const LINE: Color32 = Color32::from_rgb(54, 56, 66);

/// The space around and between the things that float over the picture.
pub const GAP: f32 = 8.0;

/// The height of every control.
pub const ROW: f32 = 20.0;

/// Of each level in a tree.
pub const INDENT: f32 = 12.0;

/// The padding and the border of a [`card`], on both sides together.
pub const CARD_EDGES: f32 = 18.0;

pub fn card() -> Frame {
    Frame::new().fill(CARD.gamma_multiply(0.96)).stroke(Stroke::new(1.0, LINE)).corner_radius(7).inner_margin(8)
}

pub fn apply(context: &egui::Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", epaint_default_fonts::HACK_REGULAR)] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "code".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "text".into()]);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| (options.zoom_with_keyboard, options.sync_window_theme) = (false, false));
    // egui times a click by frames, and a heavy scene's are long.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.global_style_mut(|style| {
        for (kind, size) in [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.5)] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        // Each frame of an animation would copy the whole picture again.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(4.0, 4.0);
        style.spacing.interact_size = vec2(ROW, ROW);
        style.spacing.button_padding = vec2(6.0, 1.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.scroll = egui::style::ScrollStyle { bar_width: 4.0, ..egui::style::ScrollStyle::solid() };
        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.window_stroke, visuals.popup_shadow) =
            (CARD, Stroke::new(1.0, LINE), Shadow::NONE);
        (visuals.extreme_bg_color, visuals.weak_text_color) = (WELL, Some(FAINT));
        (visuals.slider_trailing_fill, visuals.handle_shape) =
            (true, egui::style::HandleShape::Rect { aspect_ratio: 0.45 });
        visuals.selection.bg_fill = Color32::from_rgb(158, 98, 36);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        widgets.noninteractive.fg_stroke.color = TEXT;
        let states = [
            (&mut widgets.inactive, 46),
            (&mut widgets.hovered, 64),
            (&mut widgets.active, 78),
            (&mut widgets.open, 64),
        ];
        for (widget, grey) in states {
            let fill = Color32::from_rgb(grey, grey + 2, grey + 11);
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, Stroke::NONE);
            (widget.fg_stroke, widget.corner_radius, widget.expansion) = (Stroke::new(1.2, TEXT), 4.into(), 0.0);
        }
    });
}
