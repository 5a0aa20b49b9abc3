//! A wgpu program that keeps its pipelines up to date with a running `reglow daemon` or `reglow watch`.
//!
//! `cargo run --example client -- PROJECT`

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::Path;

use reglow_protocol::net::{Address, Interest, connect};
use reglow_protocol::{Program, Stage, VertexInput};

fn main() -> anyhow::Result<()> {
    let project = std::env::args_os().nth(1).unwrap_or(".".into());
    follow(&Address::of(Path::new(&project)), stdout())
}

pub fn follow(address: &Address, mut log: impl Write) -> anyhow::Result<()> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, _queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let (_requests, mut snapshots) = connect(address, Interest::Shaders)?;
    let mut pipelines = HashMap::new();
    // This waits. A program with a frame loop would give it a thread, and swap pipelines between frames.
    while let Ok(snapshot) = snapshots.next_snapshot() {
        pipelines.retain(|id, _| snapshot.programs.contains_key(id));
        for (id, program) in &snapshot.programs {
            let Program::Render { vertex, fragment, inputs, .. } = &**program else { continue };
            // Comments, unused code and broken saves leave the digests as they were.
            let digests = [vertex.module.digest(), fragment.module.digest()];
            if pipelines.get(id).is_none_or(|(known, _)| *known != digests) {
                pipelines.insert(id.clone(), (digests, pipeline(&device, vertex, fragment, inputs)?));
                writeln!(log, "revision {}: new pipeline for {id}", snapshot.revision)?;
            }
        }
    }
    Ok(())
}

fn pipeline(
    device: &wgpu::Device,
    vertex: &Stage,
    fragment: &Stage,
    inputs: &[VertexInput],
) -> anyhow::Result<wgpu::RenderPipeline> {
    let load = |stage: &Stage| -> anyhow::Result<_> {
        let source = wgpu::ShaderSource::Naga(Cow::Owned(stage.decode_module()?));
        Ok(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(stage.file.as_str()), source }))
    };
    let (vertex, fragment) = (load(vertex)?, load(fragment)?);
    let attribute = |(input, index): (&VertexInput, u64)| wgpu::VertexAttribute {
        format: wgpu::VertexFormat::Float32x4,
        offset: 16 * index,
        shader_location: input.location,
    };
    let attributes = Vec::from_iter(inputs.iter().zip(0..).map(attribute));
    let buffer = wgpu::VertexBufferLayout {
        array_stride: 16 * inputs.len() as u64,
        step_mode: Default::default(),
        attributes: &attributes,
    };
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(buffer)],
        },
        fragment: Some(wgpu::FragmentState {
            module: &fragment,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::TextureFormat::Rgba8Unorm.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}
