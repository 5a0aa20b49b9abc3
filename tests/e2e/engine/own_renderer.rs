//! An engine in miniature. It has no part of Reglow, reads no manifest, and has its layout and its struct fixed in its code.

use std::borrow::Cow;

use wgpu::util::DeviceExt;
use wgpu::{BindingType, BufferUsages, ShaderSource, ShaderStages, TextureFormat, TextureUsages};

use super::{bytes, emitted};
use crate::harness::*;

/// `struct Material { vec4 tint; float gloss; float rim; }`, for group 1 and binding 5.
const MATERIAL: [f32; 8] = [1.0, 0.0, 0.0, 1.0, 0.2, 0.6, 0.0, 0.0];
/// One triangle over the picture, for location 3.
const CORNERS: [f32; 6] = [-1.0, -1.0, 3.0, -1.0, -1.0, 3.0];

fn draw([vertex, fragment]: [ShaderSource; 2]) -> Rgb {
    let instance = reglow_viewer::Gpu::instance();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let material = buffer(&bytes(&MATERIAL, f32::to_le_bytes), BufferUsages::UNIFORM);
    let corners = buffer(&bytes(&CORNERS, f32::to_le_bytes), BufferUsages::VERTEX);
    let result = buffer(&[0; 4], BufferUsages::MAP_READ | BufferUsages::COPY_DST);

    let ty =
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    let entries = &[wgpu::BindGroupLayoutEntry { binding: 5, visibility: ShaderStages::FRAGMENT, ty, count: None }];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[wgpu::BindGroupEntry { binding: 5, resource: material.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[None, Some(&layout)], ..Default::default() };
    let module = |source| device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let attributes = &wgpu::vertex_attr_array![3 => Float32x2];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module: &module(vertex),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout { array_stride: 8, step_mode: Default::default(), attributes })],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module(fragment),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::Rgba8Unorm.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });

    let picture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: Default::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let (mut encoder, view) =
        (device.create_command_encoder(&Default::default()), picture.create_view(&Default::default()));
    let color = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(1, &group, &[]);
    pass.set_vertex_buffer(0, corners.slice(..));
    pass.draw(0..3, 0..1);
    drop(pass);
    let destination = wgpu::TexelCopyBufferInfo { buffer: &result, layout: Default::default() };
    encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, picture.size());
    queue.submit([encoder.finish()]);
    result.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let texel = result.get_mapped_range(..).unwrap();
    [texel[0], texel[1], texel[2]]
}

#[test]
fn an_edit_of_a_body_breaks_no_fixed_layout() {
    let vertex =
        "#version 450\nlayout(location = 3) in vec2 a_Position; void main() { gl_Position = vec4(a_Position, 0, 1); }";
    let block = "#version 450\nlayout(set = 1, binding = 5) uniform Material { vec4 tint; float gloss; float rim; }; layout(location = 0) out vec4 color;";
    for (colour, wanted) in [("vec4(rim)", [153; 3]), ("tint + vec4(0, gloss, rim, 0)", [255, 51, 153])] {
        let project =
            Project::new(&[("a.vert", vertex), ("a.frag", &format!("{block} void main() {{ color = {colour}; }}"))]);
        emitted::build(&project, &["a.vert", "a.frag"]);
        let wgsl =
            ["vert", "frag"].map(|stage| ShaderSource::Wgsl(project.read(&format!("out/wgsl/a.{stage}.wgsl")).into()));
        let spirv = ["vert", "frag"].map(|stage| {
            let words = std::fs::read(project.path(&format!("out/spirv/a.{stage}.spv"))).unwrap();
            ShaderSource::Naga(Cow::Owned(naga::front::spv::parse_u8_slice(&words, &Default::default()).unwrap()))
        });
        assert_eq!([draw(wgsl), draw(spirv)], [wanted; 2]);
    }
}
