//! Copies that flip, scale or change the format, and the mip levels made with them.

use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureView, TextureViewDimension};

use crate::gpu::device::Gpu;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlitFilter {
    Nearest,
    Bilinear,
    /// From a volume, to a slice of its next mip level.
    Trilinear,
}

pub struct Blitter {
    device: wgpu::Device,
    pipelines: FxHashMap<Key, wgpu::RenderPipeline>,
}

/// The filter, whether the source is multisampled, and the destination's format and samples.
type Key = (BlitFilter, bool, TextureFormat, u32);

/// One copy, ready to be recorded any number of times.
#[derive(Clone)]
pub struct Blit {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    destination: TextureView,
    /// The slice to draw, if the destination is a volume.
    slice: Option<u32>,
    flip: bool,
}

impl Blitter {
    pub fn new(gpu: &Gpu) -> Self {
        Self { device: gpu.device.clone(), pipelines: FxHashMap::default() }
    }

    /// How many pipelines it has compiled.
    pub fn compiled(&self) -> u32 {
        self.pipelines.len() as u32
    }

    pub fn blit(&mut self, source: &TextureView, destination: &TextureView, filter: BlitFilter, flip: bool) -> Blit {
        let key = (
            filter,
            source.texture().sample_count() > 1,
            destination.texture().format(),
            destination.texture().sample_count(),
        );
        let pipeline = self.pipelines.entry(key).or_insert_with(|| pipeline(&self.device, key)).clone();
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("copy"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(source) }],
        });
        Blit { pipeline, group, destination: destination.clone(), slice: None, flip }
    }

    /// The copies that make every level of every layer from the first level.
    pub fn mipmaps(&mut self, texture: &wgpu::Texture) -> Vec<Blit> {
        if texture.dimension() == wgpu::TextureDimension::D3 {
            let level = |level| {
                let [source, destination] = [level - 1, level].map(|level| level_view(texture, 0, level));
                let blit = self.blit(&source, &destination, BlitFilter::Trilinear, false);
                let slices = 0..(texture.depth_or_array_layers() >> level).max(1);
                slices.map(move |slice| Blit { slice: Some(slice), ..blit.clone() })
            };
            return (1..texture.mip_level_count()).flat_map(level).collect();
        }
        let layers = 0..texture.depth_or_array_layers();
        let levels = layers.flat_map(|layer| (1..texture.mip_level_count()).map(move |level| (layer, level)));
        let view = |layer, level| level_view(texture, layer, level);
        levels
            .map(|(layer, level)| self.blit(&view(layer, level - 1), &view(layer, level), BlitFilter::Bilinear, false))
            .collect()
    }
}

/// The type of a format's samples and WGSL's name for it, if they are integers.
pub fn integer_type(format: TextureFormat) -> Option<(wgpu::TextureSampleType, &'static str)> {
    match format.sample_type(None, None)? {
        sample @ wgpu::TextureSampleType::Uint => Some((sample, "u32")),
        sample @ wgpu::TextureSampleType::Sint => Some((sample, "i32")),
        _ => None,
    }
}

pub fn level_view(texture: &wgpu::Texture, layer: u32, level: u32) -> TextureView {
    let is_volume = texture.dimension() == wgpu::TextureDimension::D3;
    texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some(&format!("layer {layer}, level {level}")),
        dimension: Some(if is_volume { TextureViewDimension::D3 } else { TextureViewDimension::D2 }),
        base_mip_level: level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

impl Blit {
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let view = &self.destination;
        let is_depth = view.texture().format().has_depth_aspect();
        let color = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: self.slice,
            resolve_target: None,
            ops: Default::default(),
        };
        let depth =
            wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(Default::default()), stencil_ops: None };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("copy"),
            color_attachments: &[Some(color)][..usize::from(!is_depth)],
            depth_stencil_attachment: is_depth.then_some(depth),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        let instance = self.slice.unwrap_or(self.flip.into());
        pass.draw(0..3, instance..instance + 1);
    }
}

/// The one entry point whose source holds integers, of the same type as its output.
const COPY_INTEGERS: &str = "copy_integers";

fn pipeline(device: &wgpu::Device, (filter, multisampled, format, count): Key) -> wgpu::RenderPipeline {
    let flat = |entry_point| (include_str!("blit.wgsl"), entry_point, TextureViewDimension::D2);
    let (wgsl, entry_point, view_dimension) = match filter {
        _ if format.has_depth_aspect() => flat("depth"),
        _ if integer_type(format).is_some() => {
            (include_str!("blit_integers.wgsl"), COPY_INTEGERS, TextureViewDimension::D2)
        }
        BlitFilter::Nearest => flat("nearest"),
        BlitFilter::Bilinear => flat("bilinear"),
        BlitFilter::Trilinear => (include_str!("blit_volume.wgsl"), "halve", TextureViewDimension::D3),
    };
    CopyShader { wgsl, entry_point, view_dimension, multisampled, has_uniforms: false }.pipeline(device, format, count)
}

/// A shader that loads the texels of binding 0, whose type it calls `Source`.
pub struct CopyShader {
    pub wgsl: &'static str,
    /// The name of the fragment stage, which also labels the pipeline.
    pub entry_point: &'static str,
    pub view_dimension: TextureViewDimension,
    pub multisampled: bool,
    /// Whether it has a uniform buffer at binding 1.
    pub has_uniforms: bool,
}

impl CopyShader {
    pub fn pipeline(self, device: &wgpu::Device, format: TextureFormat, count: u32) -> wgpu::RenderPipeline {
        let Self { wgsl, entry_point, view_dimension, multisampled, has_uniforms } = self;
        let label = Some(entry_point);
        let source = match view_dimension {
            TextureViewDimension::D3 => "texture_3d",
            _ if multisampled => "texture_multisampled_2d",
            _ => "texture_2d",
        };
        let (sample_type, scalar) = integer_type(format)
            .filter(|_| entry_point == COPY_INTEGERS)
            .unwrap_or((wgpu::TextureSampleType::Float { filterable: false }, "f32"));
        let aliases = format!("alias Source = {source}<{scalar}>;\nalias Texel = vec4<{scalar}>;\n");
        let source = wgpu::ShaderSource::Wgsl((aliases + wgsl).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let ty = wgpu::BufferBindingType::Uniform;
        let entries = &[
            entry(0, wgpu::BindingType::Texture { sample_type, view_dimension, multisampled }),
            entry(1, wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }),
        ][..=usize::from(has_uniforms)];
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], ..Default::default() };
        let is_depth = format.has_depth_aspect();
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &[Some(format.into())][..usize::from(!is_depth)],
            }),
            primitive: Default::default(),
            depth_stencil: is_depth.then(|| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
