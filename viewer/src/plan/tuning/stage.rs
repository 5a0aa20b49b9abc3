//! The modules that can stand for one stage.

use std::cell::OnceCell;

use naga::{Module, ResourceBinding};
use reglow_ir::{Device, Selection, Tunable};
use reglow_protocol::{Blob, Digest, ProgramId, Scene, Stage};

use super::budget::{loop_budget, loop_tag, stage_budget};
use crate::gpu::device::Gpu;
use crate::gpu::store::pipeline::BOUNDED_ENTRY_POINT;
use crate::gpu::threads::CORES;
use crate::plan::variant::Extra;

/// How often one core of a software device runs an operation for a pixel, in the time that it takes to compile one.
const CORE_RUNS_PER_COMPILE: f64 = 2.2e6;

/// The same for a whole frame on a GPU. It is far below what a GPU can do, so that a draft is never much slower to draw.
const GPU_RUNS_PER_COMPILE: f64 = 200.0;

/// A tuned variant draws many frames for its one compile, so their time weighs this much more.
const TUNED_FRAMES: f64 = 10.0;

/// How many numbers a tuned variant reads if it is prepared ahead. A software driver takes a millisecond to compile each.
const SOFTWARE_NUMBERS: usize = 384;
const GPU_NUMBERS: usize = 4096;

/// What the modules depend on, besides the stage.
#[derive(Clone, Copy, Default)]
pub struct Conditions {
    /// In millions of operations.
    pub budget: u32,
    ends_loops_early: bool,
    can_vertices_report: bool,
    runs_per_compile: f64,
    pub most_numbers: usize,
}

impl Conditions {
    pub fn new(gpu: &Gpu, scene: &Scene, [width, height]: [u32; 2]) -> Self {
        let pixels = f64::from(width) * f64::from(height);
        let (runs_per_compile, most_numbers) = match gpu.quirks.compiles_at_first_draw {
            true => ((CORE_RUNS_PER_COMPILE * *CORES as f64 / pixels).min(GPU_RUNS_PER_COMPILE), SOFTWARE_NUMBERS),
            false => (GPU_RUNS_PER_COMPILE, GPU_NUMBERS),
        };
        let can_vertices_report = gpu.features.contains(wgpu::Features::VERTEX_WRITABLE_STORAGE);
        Self {
            budget: loop_budget(scene),
            ends_loops_early: gpu.quirks.ends_loops_early,
            can_vertices_report,
            runs_per_compile,
            most_numbers,
        }
    }
}

/// A stage with its tables in a buffer and its loops on a budget.
pub struct ExactStage {
    /// That of the module as it was written.
    pub written: Digest,
    pub module: Blob,
    pub extras: Vec<Extra>,
    /// Where a tuned variant binds its numbers.
    numbers: ResourceBinding,
    /// As in its budget.
    turns: Option<f64>,
    tunable: OnceCell<Tunable>,
}

impl ExactStage {
    /// `index` is the stage's in its program, which is also its bind group.
    pub fn new(program: &ProgramId, index: usize, stage: &Stage, conditions: &Conditions) -> Self {
        let (mut module, mut extras) = (decode(&stage.module), Vec::new());
        let next = |extras: &[Extra]| ResourceBinding {
            group: index as u32,
            binding: (stage.resources.len() + extras.len()) as u32,
        };
        reglow_ir::inline_many_calls(&mut module);
        extras.extend(reglow_ir::move_tables(&mut module, next(&extras)).map(|words| data(&words)));

        let can_report = conditions.can_vertices_report || module.entry_points[0].stage != naga::ShaderStage::Vertex;
        let report = can_report.then(|| next(&extras));
        let budget = stage_budget(conditions.ends_loops_early, conditions.budget, loop_tag(program, index), report);
        if reglow_ir::limit_loops(&mut module, budget) && can_report {
            extras.push(Extra::LoopReport);
        }
        module.entry_points[0].name = BOUNDED_ENTRY_POINT.into();
        let (written, numbers) = (stage.module.digest(), next(&extras));
        Self {
            written,
            module: Stage::encode_module(&module),
            extras,
            numbers,
            turns: budget.turns,
            tunable: OnceCell::new(),
        }
    }

    pub fn tunable(&self) -> &Tunable {
        self.tunable.get_or_init(|| Tunable::of(decode(&self.module)))
    }

    fn device(&self, runs_per_compile: f64) -> Device {
        Device { runs_per_compile, turns: self.turns }
    }

    /// `None` if there is nothing to gain.
    pub fn draft(&self, conditions: &Conditions) -> Option<Blob> {
        let _span = tracing::info_span!("make draft").entered();
        let mut module = decode(&self.module);
        reglow_ir::draft(&mut module, self.device(conditions.runs_per_compile)).then(|| {
            reglow_ir::hoist_uniforms(&mut module);
            Stage::encode_module(&module)
        })
    }

    /// The module that reads the selected numbers from a buffer. An edit that `is_waiting` gets a quicker compile.
    pub fn tuned(&self, selection: &Selection, conditions: &Conditions, is_waiting: bool) -> Blob {
        let runs_per_compile = conditions.runs_per_compile / if is_waiting { 2.0 } else { TUNED_FRAMES };
        let mut module = self.tunable().promote_draft(selection, self.numbers, self.device(runs_per_compile));
        reglow_ir::hoist_uniforms(&mut module);
        Stage::encode_module(&module)
    }

    /// The bindings of a tuned module that is to have this stage's numbers.
    pub fn tuned_extras(&self, selection: &Selection) -> Vec<Extra> {
        let numbers = (!selection.is_empty()).then(|| data(&self.tunable().values(selection)));
        self.extras.iter().cloned().chain(numbers).collect()
    }
}

fn decode(module: &Blob) -> Module {
    Stage::decode(module).expect("the daemon is of this release, so its modules can be read")
}

fn data(words: &[u32]) -> Extra {
    Extra::Data(Blob::new(bytemuck::cast_slice::<_, u8>(words).to_vec()))
}
