//! egui, between winit's events and wgpu's passes.

use std::time::Duration;

use egui::{ClippedPrimitive, Event, LayerId, ViewportId};
use egui_winit::EventResponse;
use glam::{UVec2, Vec2};
use winit::event::{DeviceId, WindowEvent};
use winit::keyboard::NamedKey;
use winit::window::Window;

use super::style;
use crate::gpu::device::Gpu;
use crate::window::display::Display;
use crate::window::inspect::compositor::begin;

/// The points that the layout needs. In a smaller window on a dense screen it shrinks, down to one pixel a point.
const LEAST_ROOM: Vec2 = Vec2::new(420.0, 315.0);

pub struct Painter {
    state: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    shapes: Vec<ClippedPrimitive>,
}

impl Painter {
    /// `pointer` is in pixels.
    pub fn new(display: &Display, pointer: Option<Vec2>) -> Self {
        let (context, limit) = (egui::Context::default(), display.gpu.limits.max_texture_dimension_2d as usize);
        style::apply(&context);
        let mut state = egui_winit::State::new(context, ViewportId::ROOT, &display.window, None, None, Some(limit));
        if let Some(pointer) = pointer {
            let moved = WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position: pointer.to_array().into() };
            let _ = state.on_window_event(&display.window, &moved);
        }
        Self {
            state,
            renderer: egui_wgpu::Renderer::new(&display.gpu.device, display.format(), Default::default()),
            shapes: Vec::new(),
        }
    }

    pub fn shows(&self) -> bool {
        !self.shapes.is_empty()
    }

    pub fn clear(&mut self) {
        self.shapes.clear();
    }

    /// `pointer` is in pixels. egui's own answer is as of its last frame, which a quick click outruns.
    pub fn take(&mut self, window: &Window, event: &WindowEvent, pointer: Option<Vec2>) -> EventResponse {
        let context = self.state.egui_ctx().clone();
        let has_popup = egui::Popup::is_any_open(&context);
        let consumed = if let WindowEvent::KeyboardInput { event, .. } = event {
            let is_ours = context.text_edit_focused() || has_popup && event.logical_key == NamedKey::Escape;
            // Given Tab or an arrow, egui would move its focus and keep the keys from then on.
            if !is_ours && event.state.is_pressed() {
                return EventResponse { consumed: false, repaint: false };
            }
            is_ours
        } else {
            let layer = pointer.and_then(|at| context.layer_id_at((at / context.pixels_per_point()).to_array().into()));
            has_popup || context.egui_is_using_pointer() || layer.is_some_and(|layer| layer != LayerId::background())
        };
        EventResponse { consumed, ..self.state.on_window_event(window, event) }
    }

    /// Lays out a frame. Returns the time until egui wants another.
    pub fn run(&mut self, display: &Display, layout: impl FnMut(&mut egui::Ui)) -> Duration {
        let (context, gpu, scale) = (self.state.egui_ctx().clone(), &display.gpu, display.window.scale_factor() as f32);
        let fitting = (UVec2::from(display.size()).as_vec2() / LEAST_ROOM).min_element();
        // In steps, since each new size draws every glyph anew.
        let fitting = ((fitting * 4.0).floor() / 4.0).max(1.0);
        context.options_mut(|options| options.zoom_factor = (fitting / scale).min(1.0));
        let mut input = self.state.take_egui_input(&display.window);
        self.state.egui_input_mut().events = split_after_button(&mut input.events);
        let mut output = context.run_ui(input, layout);
        self.state.handle_platform_output(&display.window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&gpu.device, &gpu.queue, id, delta));
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        self.shapes = context.tessellate(output.shapes, output.pixels_per_point);
        output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |viewport| viewport.repaint_delay)
    }

    pub fn paint(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, window: &wgpu::Texture) {
        if self.shows() {
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: [window.width(), window.height()],
                pixels_per_point: self.state.egui_ctx().pixels_per_point(),
            };
            self.renderer.update_buffers(&gpu.device, &gpu.queue, encoder, &self.shapes, &screen);
            let mut pass = begin(encoder, window, wgpu::LoadOp::Load).forget_lifetime();
            self.renderer.render(&mut pass, &self.shapes, &screen);
        }
    }
}

/// Takes out all that follows a button's press or release, for the next frame. egui sees the pointer only as it is at the
/// end of a frame, so it would miss a click that is quicker than one, or look for it where the pointer has gone since.
fn split_after_button(events: &mut Vec<Event>) -> Vec<Event> {
    let button = events.iter().position(|event| matches!(event, Event::PointerButton { .. }));
    events.split_off(button.map_or(events.len(), |index| index + 1))
}
