//! The textures and buffers that probes write to, and the drawing of a probe.

use std::ops::Range;
use std::sync::Arc;

use reglow_ir::trace::{
    COUNTERS, FIRST_RECORD_ROW, PICTURE_BINDING, PIN_BINDING, Pinned, REPORT_BINDING, ROW_BYTES, SPARE_ROWS,
};
use wgpu::{BufferUsages, CommandEncoder, TextureFormat, TextureView};

use super::probes::{FORMAT, Probe, Probes};
use super::visit::{Drawn, Visit};
use crate::frame::record::{self, Recorder};
use crate::gpu::backup::Backup;
use crate::gpu::device::Gpu;
use crate::gpu::picture::read_buffer;
use crate::gpu::store::{BlitFilter, Blitter, Pipeline, Role, SurfaceSpec, create_surface};
use crate::plan::canvas::Canvas;
use crate::plan::planned::PassOutput;
use crate::plan::prepared::Call;

/// A canvas's size, its format of depth, and whether it is the painting.
type CanvasKey = ([u32; 2], Option<TextureFormat>, bool);

/// The report has room for this many rows until a trace needs more.
const FIRST_ROW_LIMIT: u32 = 1 << 16;

const COUNTER_BYTES: u64 = 4 * COUNTERS as u64;

/// What a probe is drawn on.
#[derive(Clone, Copy)]
pub(super) enum Sheet {
    /// The left, top, right and bottom of the pixels to run. Nobody looks at their colours.
    Scratch([u32; 4]),
    Painting,
}

pub(super) struct Workbench {
    pub gpu: Gpu,
    pub probes: Probes,
    pub backup: Backup,
    /// The uniform buffer and the report, with the report's row limit.
    buffers: Option<(wgpu::Buffer, wgpu::Buffer, u32)>,
    canvases: Vec<(CanvasKey, Canvas)>,
    painting: Option<TextureView>,
    blitter: Blitter,
}

impl Workbench {
    pub fn new(gpu: &Gpu) -> Self {
        let (backup, buffers, canvases, painting) = Default::default();
        Self {
            gpu: gpu.clone(),
            probes: Probes::new(gpu),
            backup,
            buffers,
            canvases,
            painting,
            blitter: Blitter::new(gpu),
        }
    }

    pub fn row_limit(&self) -> u32 {
        self.buffers.as_ref().map_or(FIRST_ROW_LIMIT, |&(.., limit)| limit)
    }

    /// Makes the report larger, as far as the device allows. Returns whether it grew.
    pub fn make_room(&mut self, rows: u32) -> bool {
        let bytes = self.gpu.limits.max_storage_buffer_binding_size.min(self.gpu.limits.max_buffer_size).min(128 << 20);
        let most = ((bytes - COUNTER_BYTES) / ROW_BYTES) as u32 - SPARE_ROWS;
        let limit = rows.min(most).next_power_of_two().min(most);
        let grows = limit > self.row_limit();
        if grows {
            self.buffers = Some(new_buffers(&self.gpu, limit));
        }
        grows
    }

    fn canvas(&mut self, visit: Visit, is_painting: bool) -> Result<Canvas, String> {
        let depth = visit.pass.output.as_ref().and_then(|output| Some(output.depth.as_ref()?.0.texture().format()));
        let key = (visit.pass.size, depth, is_painting);
        if let Some((_, canvas)) = self.canvases.iter().find(|(known, _)| *known == key) {
            return Ok(canvas.clone());
        }
        let spec = |role, format| SurfaceSpec::new(Some("probe".into()), role, visit.pass.size, format);
        let canvas = Canvas {
            color: create_surface(&self.gpu, &spec(Role::Color, FORMAT))?,
            depth: depth.map(|format| create_surface(&self.gpu, &spec(Role::Depth, format))).transpose()?,
            multisampled: None,
            spec: spec(Role::Color, FORMAT),
        };
        // A few serve the passes of one scene. More come from a window that is being resized.
        self.canvases.truncate(3);
        self.canvases.insert(0, (key, canvas.clone()));
        Ok(canvas)
    }

    /// Copies aside the storage that these draws can write.
    pub fn save_storage<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        draws: impl Iterator<Item = Drawn<'a>>,
        also: &[wgpu::Texture],
    ) {
        let (mut textures, mut buffers) = (also.to_vec(), Vec::new());
        for Drawn { prepared, .. } in draws {
            add_new(&mut textures, &prepared.needs.written_textures);
            add_new(&mut buffers, &prepared.needs.written_buffers);
        }
        self.backup.save(&self.gpu, encoder, &textures, &buffers);
    }

    /// Draws with probes that share a layout for their own group. The report starts as zeros up to its records.
    pub fn draw(
        &mut self,
        visit: Visit,
        draws: &[(Drawn, Arc<Probe>)],
        pinned: Pinned,
        sheet: Sheet,
    ) -> Result<(), String> {
        let Some((first, probe)) = draws.first() else { return Ok(()) };
        let is_painting = matches!(sheet, Sheet::Painting);
        let is_compute = matches!(first.prepared.call, Call::Dispatch { .. });
        let canvas = (is_painting || !is_compute).then(|| self.canvas(visit, is_painting)).transpose()?;
        let gpu = self.gpu.clone();
        let (pin, report, _) = self.buffers.get_or_insert_with(|| new_buffers(&gpu, FIRST_ROW_LIMIT)).clone();
        gpu.checked(|| {
            let picture = canvas.as_ref().filter(|_| probe.stores_picture).map(|canvas| &canvas.color.sampled);
            let picture = picture.map(|view| (PICTURE_BINDING, wgpu::BindingResource::TextureView(view)));
            let bound = [(PIN_BINDING, pin.as_entire_binding()), (REPORT_BINDING, report.as_entire_binding())];
            let entries =
                bound.into_iter().chain(picture).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
            let (index, layout) = &probe.group;
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some("probe"), layout, entries: &Vec::from_iter(entries) };
            let group = gpu.device.create_bind_group(&descriptor);

            let mut encoder = gpu.encoder("probe");
            gpu.queue.write_buffer(&pin, 0, bytemuck::cast_slice(&pinned.words()));
            encoder.clear_buffer(&report, 0, Some(row_offset(FIRST_RECORD_ROW)));
            self.save_storage(&mut encoder, draws.iter().map(|(drawn, _)| *drawn), &[]);
            draws.iter().for_each(|(drawn, _)| record::read_counts(&mut encoder, drawn.prepared));
            if let Some(canvas) = &canvas {
                let depth = canvas.depth.as_ref().map(|depth| (depth.layers[0].clone(), true));
                let output = PassOutput { canvases: vec![canvas.clone()], clear: Some([0.0, 0.0, 0.0, 1.0]), depth };
                let mut pass = record::begin(&mut encoder, "probe", &output, (0, is_painting), None);
                if !is_compute {
                    pass.set_bind_group(*index, &group, &[]);
                }
                let whole = [0, 0, visit.pass.size[0], visit.pass.size[1]];
                let mut recorder = Recorder::new(pass, if let Sheet::Scratch(area) = sheet { area } else { whole });
                for (drawn, probe) in draws {
                    if let Pipeline::Render(pipeline) = &probe.pipeline {
                        drawn.record(&mut recorder, pipeline);
                    }
                }
            }
            if let Pipeline::Compute(pipeline) = &probe.pipeline {
                let mut pass = record::begin_compute(&mut encoder, "probe", None);
                pass.set_bind_group(*index, &group, &[]);
                record::dispatch(&mut pass, pipeline, first.placed, first.prepared);
            }
            self.backup.restore(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
        })?;
        if is_painting {
            self.painting = canvas.map(|canvas| canvas.color.sampled);
        }
        Ok(())
    }

    fn read<T: bytemuck::Pod>(&self, bytes: Range<u64>) -> anyhow::Result<Vec<T>> {
        let Some((_, report, _)) = self.buffers.as_ref().filter(|_| !bytes.is_empty()) else { return Ok(Vec::new()) };
        Ok(bytemuck::pod_collect_to_vec(&read_buffer(&self.gpu, report, bytes)?))
    }

    /// Waits for the last probe, and gives the first of its counters.
    pub fn counters(&self, count: usize) -> anyhow::Result<Vec<u32>> {
        self.read(0..4 * count as u64)
    }

    /// The same for some of its rows.
    pub fn rows(&self, rows: Range<u32>) -> anyhow::Result<Vec<[u32; 4]>> {
        self.read(row_offset(rows.start)..row_offset(rows.end))
    }

    pub fn show_painting(&mut self, encoder: &mut CommandEncoder, screen: &TextureView) {
        if let Some(painting) = &self.painting {
            self.blitter.blit(painting, screen, BlitFilter::Nearest, false).record(encoder);
        }
    }
}

fn row_offset(row: u32) -> u64 {
    COUNTER_BYTES + u64::from(row) * ROW_BYTES
}

fn new_buffers(gpu: &Gpu, row_limit: u32) -> (wgpu::Buffer, wgpu::Buffer, u32) {
    let pin = gpu.buffer(
        "pin",
        size_of_val(&Pinned::default().words()) as u64,
        BufferUsages::UNIFORM | BufferUsages::COPY_DST,
    );
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    (pin, gpu.buffer("probe report", row_offset(row_limit + SPARE_ROWS), usage), row_limit)
}

fn add_new<T: Clone + PartialEq>(known: &mut Vec<T>, items: &[T]) {
    for item in items {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}

/// How a stage's invocations are numbered, with nothing pinned.
pub(super) fn grid(visit: Visit, drawn: Drawn, stage: usize) -> Pinned {
    let grid = match (&drawn.prepared.call, drawn.program) {
        (Call::Dispatch { workgroups, .. }, reglow_protocol::Program::Compute { workgroup, .. }) => {
            [0, 1].map(|axis| workgroups[axis].saturating_mul(workgroup[axis]))
        }
        // An index may be greater than the number of indices, so a vertex has all the room, and its instance none.
        _ if stage == 0 => [0, 0],
        _ => visit.pass.size,
    };
    Pinned { grid, ..Pinned::default() }
}
