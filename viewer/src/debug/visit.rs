//! The run of a pass that a probe is drawn before, and how one is chosen.

use reglow_protocol::{Program, Stage, Work};

use crate::frame::record::{PlacedDraw, Recorder, Run};
use crate::plan::planned::{PassPlan, Plan, effect_of};
use crate::plan::prepared::PreparedDraw;
use crate::plan::tuning::loop_budget;

#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub plan: &'a Plan,
    pub pass: &'a PassPlan,
    pub run: &'a Run,
}

/// One draw or dispatch of a run.
#[derive(Clone, Copy)]
pub(super) struct Drawn<'a> {
    pub placed: &'a PlacedDraw,
    pub prepared: &'a PreparedDraw,
    /// As it was written, where `prepared` may have a draft or a tuned form.
    pub program: &'a Program,
    /// The scene's, in millions of operations.
    pub loop_budget: u32,
}

impl<'a> Drawn<'a> {
    /// The index of the fragment or compute stage.
    pub fn last_stage(self) -> usize {
        self.program.stages().count() - 1
    }

    pub fn record<'pass>(self, recorder: &mut Recorder<'pass>, pipeline: &wgpu::RenderPipeline)
    where
        'a: 'pass,
    {
        self.prepared.batches().for_each(|instances| recorder.draw(pipeline, self.placed, self.prepared, instances));
    }

    pub fn stage(self, index: usize) -> &'a Stage {
        self.program.stages().nth(index).expect("the index is that of a stage")
    }
}

impl<'a> Visit<'a> {
    pub fn new(plan: &'a Plan, run: &'a Run) -> Self {
        Self { plan, pass: &plan.passes[run.pass], run }
    }

    pub fn draws(self) -> impl DoubleEndedIterator<Item = Drawn<'a>> {
        self.run.draws.iter().filter_map(move |placed| {
            let prepared = self.pass.prepared[placed.draw.kind].as_deref()?;
            let program = self.plan.snapshot.programs.get(&prepared.kind.program)?;
            Some(Drawn { placed, prepared, program, loop_budget: loop_budget(&self.plan.snapshot.scene) })
        })
    }

    /// The stages of each kind of draw in the pass.
    pub fn stages(self) -> impl Iterator<Item = &'a Stage> {
        let kinds = self.pass.prepared.iter().flatten();
        kinds.filter_map(|prepared| self.plan.snapshot.programs.get(&prepared.kind.program)).flat_map(|it| it.stages())
    }

    pub fn has_assertions(self) -> bool {
        self.stages().any(|stage| stage.source.has_assertions)
    }

    pub fn node_name(self, drawn: Drawn) -> Option<&'a str> {
        Some(&self.plan.snapshot.scene.nodes[drawn.placed.draw.site?.node].name)
    }

    pub fn effect_label(self, drawn: Drawn) -> String {
        let like = drawn.prepared.kind.effect();
        effect_of(&self.plan.snapshot.scene, self.run.pass, &drawn.placed.draw, like).unwrap_or(like).label.clone()
    }
}

/// The passes that go by a name, which is a label, a target or an effect's file. Without a name they are all those
/// of a frame.
pub(super) fn passes_named(plan: &Plan, name: Option<&str>) -> Result<Vec<usize>, String> {
    let passes = &plan.snapshot.scene.passes;
    let is_in_frame = |index: &usize| !plan.snapshot.scene.makes_sound(&passes[*index]);
    let Some(name) = name else { return Ok((0..passes.len()).filter(is_in_frame).collect()) };
    let matching = |fits: &dyn Fn(&reglow_protocol::Pass) -> bool| {
        let found = Vec::from_iter((0..passes.len()).filter(|&index| fits(&passes[index])));
        (!found.is_empty()).then_some(found)
    };
    let has_file = |pass: &reglow_protocol::Pass| {
        let program = pass.effect().and_then(|effect| plan.snapshot.programs.get(&effect.program));
        program.is_some_and(|program| program.stages().any(|stage| stage.file.as_str() == name))
    };
    matching(&|pass| pass.label == name)
        .or_else(|| matching(&|pass| pass.targets.iter().any(|target| target == name) || has_file(pass)))
        .ok_or_else(|| {
            format!("there is no pass `{name}`; the passes are {}", quoted(passes.iter().map(|it| &it.label)))
        })
}

/// The last pass of that name that draws, or the first that computes, as the index of its run.
pub(super) fn choose_run(plan: &Plan, runs: &[Run], name: Option<&str>, computes: bool) -> Result<usize, String> {
    let passes = &plan.snapshot.scene.passes;
    let mut fitting = passes_named(plan, name)?;
    fitting.retain(|&index| matches!(passes[index].work, Work::Compute { .. }) == computes);
    let chosen = if computes { fitting.first() } else { fitting.last() };
    let chosen = chosen.ok_or_else(|| match (name, computes) {
        (Some(name), true) => format!("the pass `{name}` draws, so it has pixels and vertices but no invocations"),
        (Some(name), false) => format!("the pass `{name}` computes, so it has invocations but no pixels or vertices"),
        (None, true) => "no pass computes, so there are pixels and vertices but no invocations".into(),
        (None, false) if passes.is_empty() => "the scene has no pass".into(),
        (None, false) => "no pass draws, so there are invocations but no pixels or vertices".into(),
    })?;
    run_of(plan, runs, *chosen)
}

/// The first layer of a pass's last repetition.
pub(super) fn run_of(plan: &Plan, runs: &[Run], pass: usize) -> Result<usize, String> {
    let run = runs.iter().rposition(|run| run.pass == pass && run.layer == 0);
    run.ok_or_else(|| format!("the pass `{}` runs only once, and not in this frame", plan.passes[pass].label))
}

/// The first few of some names, each in backticks.
pub(super) fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const MOST: usize = 12;
    let names = Vec::from_iter(names.into_iter().take(MOST + 1).map(|name| format!("`{name}`")));
    if names.len() > MOST { format!("{} and more", names[..MOST].join(", ")) } else { names.join(", ") }
}
