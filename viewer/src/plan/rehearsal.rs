//! Records each pass without submitting it, since one command that wgpu refuses would void a whole frame.

use std::sync::Arc;

use reglow_protocol::{EffectId, Item, Refusal};

use super::fallback::Omission;
use super::listing::Draw;
use super::planned::{PassPlan, Plan};
use crate::frame::record::{PlacedDraw, Run, record};
use crate::gpu::device::Gpu;

/// Empties each pass that wgpu refuses, and tells of it. One draw of each kind stands for all.
pub fn rehearse(gpu: &Gpu, plan: &mut Plan) -> Vec<Omission> {
    let mut omissions = Vec::new();
    for (planned, pass) in plan.passes.iter_mut().zip(&plan.snapshot.scene.passes) {
        let draws = (0..planned.prepared.len()).map(|kind| PlacedDraw::new(Draw { site: None, kind }));
        let run = Run { draws: draws.collect(), ..Run::default() };
        let outcome = gpu.checked(|| {
            let mut encoder = gpu.encoder("rehearsal");
            record(&mut encoder, planned, &run, 0..planned.size[1], None);
            encoder.finish()
        });
        if let Err(reason) = outcome {
            let refusal = Refusal::error(Item::Pass(pass.id), format!("`{}` cannot run here: {reason}", pass.label));
            let programs = planned.prepared.iter().flatten().map(|prepared| prepared.kind.program.clone()).collect();
            let effects = plan.snapshot.scene.effects_of(pass).map(|effect| effect.id.clone());
            let effects = effects.chain([EffectId::Pass(pass.id)]).collect();
            omissions.push(Omission { programs, effects, ..refusal.into() });
            *planned =
                PassPlan { output: None, draws: Arc::default(), renewals: Vec::new(), ..std::mem::take(planned) };
        }
    }
    omissions
}
