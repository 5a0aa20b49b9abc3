//! Puts the picture, or whatever is looked at in its place, into the window.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

use super::look::{Channel, Look, Placement, Shown};
use crate::frame::player::Player;
use crate::gpu::device::{Gpu, whole_view};
use crate::gpu::picture::read_texels;
use crate::gpu::store::CopyShader;
use crate::window::session::Session;

/// The probe writes a value's bits, which no device may round or tidy up.
const PROBE_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

/// From this magnification on, a line parts each texel from the next.
const GRID_ZOOM: f32 = 16.0;

const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::BLACK);

/// As `compositor.wgsl` declares it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    corner: Vec2,
    texel_size: Vec2,
    texel: UVec2,
    channel: u32,
    is_flipped: u32,
    is_linear: u32,
    is_depth: u32,
    fits_range: u32,
    marks_invalid: u32,
    has_grid: u32,
    padding: [u32; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub struct Texel {
    /// From the top left.
    pub at: UVec2,
    /// The size of the whole texture.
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
        if let Some(screen) = session.live.player.picture_view().map(wgpu::TextureView::texture)
            && look.is_plain()
            && (screen.size(), screen.format().remove_srgb_suffix()) == (window.size(), window.format())
            && window.usage().contains(TextureUsages::COPY_DST)
        {
            return encoder.copy_texture_to_texture(screen.as_image_copy(), window.as_image_copy(), screen.size());
        }
        let mut pass = begin(encoder, window, CLEAR);
        for (player, width) in sides(session) {
            let Some(source) = look.subject.shown(player) else { continue };
            let Placement { corner, texel_size, .. } = source.place([window.width(), window.height()], look.zoom);
            pass.set_scissor_rect(0, 0, width.min(window.width()), window.height());
            self.draw(
                &mut pass,
                window.format(),
                &source,
                Parameters { corner, texel_size, ..parameters(&source, look) },
            );
        }
    }

    /// The texel that a pixel of the window shows. Waits for the GPU.
    pub fn probe(&mut self, session: &Session, pixel: Vec2) -> anyhow::Result<Option<Texel>> {
        let side = sides(session).filter(|(_, width)| pixel.x < *width as f32).last();
        let Some(source) = side.and_then(|(player, _)| session.look.subject.shown(player)) else { return Ok(None) };
        let placement = source.place(session.size(), session.look.zoom);
        let Some(at) = placement.texel_at(pixel) else { return Ok(None) };
        let texture = canvas(&self.gpu, "probe", [1, 1], PROBE_FORMAT);
        let mut encoder = self.gpu.encoder("probe");
        let parameters = Parameters { texel: at, ..parameters(&source, &session.look) };
        self.draw(&mut begin(&mut encoder, &texture, CLEAR), PROBE_FORMAT, &source, parameters);
        self.gpu.queue.submit([encoder.finish()]);
        let bits = bytemuck::pod_read_unaligned(&read_texels(&self.gpu, &texture, [0, 0], [1, 1])?);
        Ok(Some(Texel { at, size: placement.texels, format: source.view.texture().format(), bits }))
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass, format: TextureFormat, source: &Shown, parameters: Parameters) {
        let (device, is_multisampled) = (&self.gpu.device, source.view.texture().sample_count() > 1);
        let pipeline = self
            .pipelines
            .entry((is_multisampled, format))
            .or_insert_with(|| pipeline(device, is_multisampled, format));
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("compositor"),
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
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("compositor"), layout, entries }),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}

/// The players in the window, the uppermost last, each with the pixels that it covers from the left.
fn sides(session: &Session) -> impl Iterator<Item = (&Player, u32)> {
    let width = session.size()[0];
    let split = session.look.split.map(|split| (split * width as f32).round() as u32);
    std::iter::once((&session.live.player, width)).chain(session.earlier.player().zip(split))
}

fn parameters(source: &Shown, look: &Look) -> Parameters {
    Parameters {
        channel: if source.is_depth() { Channel::Red } else { look.channel } as u32,
        is_flipped: source.is_flipped.into(),
        is_linear: source.is_linear.into(),
        is_depth: source.is_depth().into(),
        fits_range: (look.fits_range || source.is_depth()).into(),
        marks_invalid: look.marks_invalid.into(),
        has_grid: look.zoom.is_some_and(|zoom| zoom.factor >= GRID_ZOOM).into(),
        ..Parameters::default()
    }
}

/// A texture to draw to and read back.
pub fn canvas(gpu: &Gpu, label: &str, [width, height]: [u32; 2], format: TextureFormat) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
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
    let view = &whole_view("window", texture);
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("window"),
        color_attachments: &[Some(color)],
        ..Default::default()
    })
}

fn pipeline(device: &wgpu::Device, multisampled: bool, format: TextureFormat) -> wgpu::RenderPipeline {
    let entry_point = if format == PROBE_FORMAT { "probe" } else { "show" };
    let shader = CopyShader {
        wgsl: include_str!("compositor.wgsl"),
        entry_point,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
        has_uniforms: true,
    };
    shader.pipeline(device, format, 1)
}
