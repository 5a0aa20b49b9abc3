//! Puts the picture, or whatever is looked at in its place, into the window.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

use super::look::Source;
use super::{Channel, Look};
use crate::gpu::store::Copier;
use crate::window::session::Session;
use crate::{Gpu, Plan, read_texels};

/// The probe writes a value's bits, which no device may round or tidy up.
const PROBE_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::BLACK);

/// As `compositor.wgsl` declares it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    texel: UVec2,
    channel: u32,
    is_flipped: u32,
    is_linear: u32,
    is_depth: u32,
    fits_range: u32,
    marks_invalid: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Texel {
    /// From the top left.
    pub at: UVec2,
    /// Of the whole texture.
    pub size: UVec2,
    pub format: TextureFormat,
    pub bits: [u32; 4],
}

/// It compiles nothing until a plain copy will not do.
pub struct Compositor {
    gpu: Gpu,
    /// By whether the source is multisampled, and by the destination's format.
    pipelines: FxHashMap<(bool, TextureFormat), wgpu::RenderPipeline>,
}

impl Compositor {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), pipelines: FxHashMap::default() }
    }

    pub fn show(&mut self, encoder: &mut wgpu::CommandEncoder, session: &Session, window: &wgpu::Texture) {
        let look = &session.look;
        if let Some(screen) = session.plan().map(|plan| plan.screen.color.sampled.texture())
            && look.is_plain()
            && (screen.size(), screen.format().remove_srgb_suffix()) == (window.size(), window.format())
            && window.usage().contains(TextureUsages::COPY_DST)
        {
            return encoder.copy_texture_to_texture(screen.as_image_copy(), window.as_image_copy(), screen.size());
        }
        let mut pass = begin(encoder, window, CLEAR);
        for (plan, width) in sides(session) {
            let Some(source) = look.subject.source(plan) else { continue };
            let (corner, size) = source.place([window.width(), window.height()]);
            pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
            pass.set_scissor_rect(0, 0, width.min(window.width()), window.height());
            self.draw(&mut pass, window.format(), &source, parameters(&source, look));
        }
    }

    /// The texel that a pixel of the window shows. Waits for the GPU.
    pub fn probe(&mut self, session: &Session, pixel: Vec2) -> anyhow::Result<Option<Texel>> {
        let side = sides(session).filter(|(_, width)| pixel.x < *width as f32).last();
        let Some(source) = side.and_then(|(plan, _)| session.look.subject.source(plan)) else { return Ok(None) };
        let (corner, size) = source.place(session.size());
        let fraction = (pixel.floor() + 0.5 - corner) / size;
        if fraction.min_element() < 0.0 || fraction.max_element() >= 1.0 {
            return Ok(None);
        }
        let at = (fraction * source.size().as_vec2()).as_uvec2();
        let texture = canvas(&self.gpu, [1, 1], PROBE_FORMAT);
        let mut encoder = self.gpu.encoder();
        let parameters = Parameters { texel: at, ..parameters(&source, &session.look) };
        self.draw(&mut begin(&mut encoder, &texture, CLEAR), PROBE_FORMAT, &source, parameters);
        self.gpu.queue.submit([encoder.finish()]);
        let bits = bytemuck::pod_read_unaligned(&read_texels(&self.gpu, &texture, [0, 0], [1, 1])?);
        Ok(Some(Texel { at, size: source.size(), format: source.view.texture().format(), bits }))
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass, format: TextureFormat, source: &Source, parameters: Parameters) {
        let (device, is_multisampled) = (&self.gpu.device, source.view.texture().sample_count() > 1);
        let pipeline = self
            .pipelines
            .entry((is_multisampled, format))
            .or_insert_with(|| pipeline(device, is_multisampled, format));
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&parameters),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(source.view) },
            wgpu::BindGroupEntry { binding: 1, resource: buffer.as_entire_binding() },
        ];
        let layout = &pipeline.get_bind_group_layout(0);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}

/// The plans in the window, the uppermost last, each with the pixels that it covers from the left.
fn sides(session: &Session) -> impl Iterator<Item = (&Plan, u32)> {
    let width = session.size()[0];
    let split = session.look.split.map(|split| (split * width as f32).round() as u32);
    session.plan().map(|plan| (plan, width)).into_iter().chain(session.earlier.plan().zip(split))
}

fn parameters(source: &Source, look: &Look) -> Parameters {
    Parameters {
        texel: UVec2::ZERO,
        channel: if source.is_depth() { Channel::Red } else { look.channel } as u32,
        is_flipped: source.is_flipped.into(),
        is_linear: source.is_linear.into(),
        is_depth: source.is_depth().into(),
        fits_range: (look.fits_range || source.is_depth()).into(),
        marks_invalid: look.marks_invalid.into(),
    }
}

/// A texture to draw to and read back.
pub fn canvas(gpu: &Gpu, [width, height]: [u32; 2], format: TextureFormat) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

pub fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    texture: &wgpu::Texture,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let view = &texture.create_view(&Default::default());
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() })
}

fn pipeline(device: &wgpu::Device, multisampled: bool, format: TextureFormat) -> wgpu::RenderPipeline {
    let entry_point = if format == PROBE_FORMAT { "probe" } else { "show" };
    let shader = Copier { wgsl: include_str!("compositor.wgsl"), entry_point, multisampled, has_uniforms: true };
    shader.pipeline(device, format, 1)
}
