//! Draws a fragment stage into a small square of `u32`s.

use std::borrow::Cow;
use std::sync::LazyLock;

use naga::{AddressSpace, Module, StorageAccess};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

/// A row of this many pixels is as long as a copy needs it to be.
pub const SIDE: u32 = 64;
const ROWS: u32 = 8;

const TRIANGLE: &str = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0); }";

static DEVICE: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

pub fn draw(module: &Module) -> Vec<u32> {
    draw_with(module, &[0]).0
}

/// `words` fill the module's buffer, if it has one. Gives the pixels, which start as zero, and that buffer's first word.
pub fn draw_with(module: &Module, words: &[u32]) -> (Vec<u32>, u32) {
    crate::assert_valid(module);
    let (device, queue) = &*DEVICE;
    let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let contents = bytemuck::cast_slice(words);
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let space = module.global_variables.iter().find(|(_, global)| global.binding.is_some()).map(|(_, it)| it.space);
    let ty = match space {
        Some(AddressSpace::Storage { access }) => {
            wgpu::BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) }
        }
        _ => wgpu::BufferBindingType::Uniform,
    };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });

    let size = wgpu::Extent3d { width: SIDE, height: ROWS, depth_or_array_layers: 1 };
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Uint,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let view = &target.create_view(&Default::default());
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
    let mut pass = encoder.begin_render_pass(&descriptor);
    pass.set_pipeline(&pipeline(device, module, &layout));
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);

    let (bytes, usage) = (u64::from(4 * SIDE * ROWS), BufferUsages::COPY_DST | BufferUsages::MAP_READ);
    let copy = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes + 4,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    encoder.copy_texture_to_buffer(target.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer: &copy, layout }, size);
    encoder.copy_buffer_to_buffer(&buffer, 0, &copy, bytes, 4);
    queue.submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    copy.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    let mut pixels: Vec<u32> = bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap());
    let first = pixels.pop().unwrap();
    (pixels, first)
}

fn pipeline(device: &wgpu::Device, module: &Module, layout: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
    let sources = [wgpu::ShaderSource::Wgsl(TRIANGLE.into()), wgpu::ShaderSource::Naga(Cow::Owned(module.clone()))];
    let [vertex, fragment] =
        sources.map(|source| device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
    let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&descriptor)),
        vertex: wgpu::VertexState {
            module: &vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &fragment,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::TextureFormat::R32Uint.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
