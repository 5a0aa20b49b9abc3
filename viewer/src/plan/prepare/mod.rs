//! Makes the pipeline, vertex buffers and bind groups for one kind of draw.

mod bindings;
mod call;
mod opengl;
pub mod subject;
mod textures;
mod uniforms;

use std::sync::Arc;

use reglow_protocol::{Blob, Builtin, PipelineState, Program, Stage, State};
use subject::Subject;
pub use textures::written_targets;
use wgpu::ShaderStages;

use super::prepared::{Feed, Needs, Obstacle, PreparedDraw, Uniforms};
use crate::gpu::store::{Pipeline, PipelineKey, Store};

/// The pipeline of a draw that `is_visible` is compiled before the others.
pub fn prepare(store: &mut Store, subject: &Subject, is_visible: bool) -> Result<PreparedDraw, Obstacle> {
    let (program, state) = (&subject.variant.program, state(subject));
    let visibilities: &[_] = match **program {
        Program::Render { .. } => &[ShaderStages::VERTEX, ShaderStages::FRAGMENT],
        Program::Compute { .. } => &[ShaderStages::COMPUTE],
    };
    let (mut needs, mut uniforms) = (Needs::default(), Uniforms::default());
    let (mut groups, mut stages) = (Vec::new(), Vec::new());
    for (index, (stage, &visibility)) in program.stages().zip(visibilities).enumerate() {
        let binder = bindings::Binder { store, subject, stage, index, needs: &mut needs, uniforms: &mut uniforms };
        let (group, layout) = binder.bind(visibility)?;
        groups.push(group);
        stages.push((module(subject, stage)?, layout));
    }
    let (call, raster) = match &**program {
        Program::Render { inputs, outputs, .. } => {
            call::draw(store, subject, state.pipeline, inputs, outputs).map(|(call, raster)| (call, Some(raster)))?
        }
        Program::Compute { workgroup, .. } => (call::dispatch(store, subject, *workgroup, &mut needs)?, None),
    };
    let key = PipelineKey { stages, raster };
    // Both pipelines are asked for before either is awaited.
    let [plain, mirrored] = [0, 1].map(|side| {
        subject.kind.geometry.handedness[side].then(|| pipeline(store, subject, key.clone(), side == 1, is_visible))
    });
    let has_joint_uniform = uniforms.fed.iter().any(|fed| matches!(fed.feed, Feed::Builtin(Builtin::Joints, _)));
    Ok(PreparedDraw {
        kind: Arc::clone(subject.kind),
        program: Arc::clone(program),
        key,
        pipelines: [plain.transpose()?, mirrored.transpose()?],
        state,
        indirect: call::indirect(store, subject, &call)?,
        call,
        groups,
        skinned: subject.kind.geometry.joints > 0 && (has_joint_uniform || uniforms.joint_bytes > 0),
        uniforms,
        center: subject.primitive.map(|primitive| primitive.bounds.center()).unwrap_or_default(),
        needs,
    })
}

/// A stage's module, made to draw the tile if the pass draws to a picture that is cut into tiles.
fn module(subject: &Subject, stage: &Stage) -> Result<Blob, String> {
    let is_on_screen = |_: &_| {
        let mut passes = subject.snapshot.scene.passes.iter();
        subject.pass.attachments.is_some() && passes.any(|pass| pass.id == subject.pass.id && pass.targets.is_empty())
    };
    let Some((tile, whole)) = subject.scene.resources.tile.filter(is_on_screen) else {
        return Ok(stage.module.clone());
    };
    let mut module = stage.decode_module().map_err(|error| error.to_string())?;
    reglow_ir::draw_tile(&mut module, tile, whole);
    Ok(Stage::encode_module(&module))
}

fn pipeline(
    store: &mut Store,
    subject: &Subject,
    mut key: PipelineKey,
    mirrored: bool,
    is_visible: bool,
) -> Result<Pipeline, Obstacle> {
    if let Some(raster) = key.raster.as_mut().filter(|_| mirrored) {
        raster.state.mirror();
    }
    Ok(store.pipelines.get(&subject.kind.program.0, key, is_visible).ok_or(Obstacle::Pending)??)
}

/// The effect's own state, or else the one that the material asks for.
fn state(subject: &Subject) -> State {
    let material = subject.material.as_deref();
    let mut state = subject.kind.effect().state.unwrap_or_else(|| {
        let is_blended = material.is_some_and(|material| material.is_blended());
        let switches = if is_blended { PipelineState::TRANSPARENT } else { PipelineState::OPAQUE };
        State { follows_double_sided: true, ..PipelineState::from_byte(switches).into() }
    });
    if state.follows_double_sided && material.is_some_and(|material| material.double_sided) {
        state.pipeline.cull = None;
    }
    state
}
