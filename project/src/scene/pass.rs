//! Passes.

use std::sync::Arc;

use reglow_config::{self as config, Either, Hierarchy, Spanned};
use reglow_protocol::{Diagnostic, EffectId, Item, Node, Pass, PassId, Scene, TextureClass, Work};
use reglow_shaders::{BuiltinEffect, Usage};

use super::effect::{Used, User};
use super::{Builder, Draft};
use crate::audit::Coverage;
use crate::effect::{ProgramKey, Surface};

impl Builder<'_> {
    /// A pass goes by its name, or else by its target's.
    pub(super) fn name_passes(&mut self) {
        let passes = || self.project.pass.iter().zip((0..).map(PassId));
        for (name, index) in passes().filter_map(|(pass, index)| Some((pass.name.as_ref()?, index))) {
            if self.pass_indices.insert(name, index).is_some() {
                self.diagnostics
                    .push(self.site(name.span).error(format!("an earlier pass is also called `{}`", name.value)));
            }
        }
        for (target, index) in passes().filter_map(|(pass, index)| Some((pass.targets().first()?, index))) {
            self.pass_indices.entry(target).or_insert(index);
        }
    }

    pub(super) fn passes(&mut self, hierarchy: &Hierarchy, nodes: &[Arc<Node>]) -> Vec<(Pass, Draft)> {
        let all = config::Pass { nodes: Some(Either::Short("all".to_owned().into())), ..config::Pass::default() };
        let default = self.project.pass.is_empty().then(|| Spanned::from(all));
        let passes = self.project.pass.iter().chain(&default).zip((0..).map(PassId));
        passes.map(|(pass, id)| self.pass(id, pass, hierarchy, nodes)).collect()
    }

    fn pass(
        &mut self,
        id: PassId,
        pass: &Spanned<config::Pass>,
        hierarchy: &Hierarchy,
        nodes: &[Arc<Node>],
    ) -> (Pass, Draft) {
        let mut draft = Draft { draws: pass.targets().iter().map(|name| name.span).collect(), ..Draft::default() };
        let label = match (&pass.name, &pass.effect) {
            (Some(name), _) => self.labels.fresh(name),
            (None, Some(effect)) => self.labels.after_file(effect),
            (None, None) => self.labels.fresh(pass.targets().first().map_or("nodes", |target| target)),
        };
        let (usage, surface) = match (&pass.nodes, &pass.dispatch) {
            (Some(_), _) => (Usage::Mesh, Surface::Geometry),
            (None, Some(_)) => (Usage::Compute, Surface::Screen),
            (None, None) => (Usage::FullScreen, Surface::Screen),
        };
        let mut used = pass.effect.as_ref().map(|name| {
            let values = [self.layer(&pass.uniforms)];
            let program = self.program(&mut draft, name, usage, surface);
            let user = User {
                id: EffectId::Pass(id),
                label: label.clone(),
                owner: pass.span,
                surface,
                volume: None,
                defaults: None,
                values: &values,
            };
            (self.effect(&mut draft, program, name.span, user), name.span)
        });
        self.diagnostics.extend(used.iter_mut().flat_map(|(used, _)| std::mem::take(&mut used.unknown)));
        let work = match (&pass.nodes, used) {
            (None, Some((used, _))) => self.screen_work(&mut draft, pass, used),
            (names, used) => {
                // The names were checked when the file was read.
                let selected = names.as_ref().and_then(|names| hierarchy.select(names).ok()).unwrap_or_default();
                if let Some((used, span)) = &used {
                    for drawable in selected.iter().filter_map(|&index| nodes[index].drawable.as_ref()) {
                        self.demand_inputs(&drawable.geometry, used, &Coverage::Except(Vec::new()), *span);
                    }
                }
                Work::Nodes {
                    nodes: selected,
                    effect: used.map(|(used, _)| used.effect),
                    camera: pass.camera.as_ref().map(|camera| camera.resolve()),
                    order: pass
                        .order
                        .map(|order| order.value)
                        .or(self.project.order)
                        .map(|it| it.0)
                        .unwrap_or_default(),
                }
            }
        };
        let is_compute = matches!(work, Work::Compute { .. });
        let targets: Vec<_> = pass.targets().iter().filter(|_| !is_compute).map(|name| name.to_string()).collect();
        // In a target, alpha then tells what the pass drew from what it left.
        let [red, green, blue] = self.project.background.unwrap_or_default();
        let clear = pass.clear_colour([red, green, blue, f32::from(targets.is_empty())]).filter(|_| !is_compute);
        self.places.0.insert(Item::Pass(id), self.text.place(pass.span));
        (Pass { targets, clear, ..Pass::new(id, label, work) }, draft)
    }

    fn screen_work(&mut self, draft: &mut Draft, pass: &Spanned<config::Pass>, used: Used) -> Work {
        let Used { effect, interface, .. } = used;
        if interface.is_none_or(|interface| interface.usage != Usage::Compute) && pass.dispatch.is_none() {
            return Work::FullScreen(effect);
        }
        if let Some(target) = pass.targets().first() {
            let message = "a compute pass has no `target`; give its storage texture `{ target = \"…\" }` in `uniforms`";
            self.spoil(draft, self.site(target.span).error(message));
        }
        let has_storage = draft.reads.iter().any(|read| matches!(read.class, TextureClass::Storage { .. }));
        if pass.dispatch.is_none() && !has_storage && !draft.is_spoilt {
            let message = "this compute pass needs a `dispatch`, since it has no storage texture to cover";
            self.spoil(draft, Diagnostic::error(self.places.of(&Item::Effect(effect.id.clone())), message));
        }
        Work::Compute { effect, dispatch: pass.workgroups() }
    }
}

/// Whether the built-in material draws to the window.
pub fn shows_material(scene: &Scene) -> bool {
    let material = ProgramKey::new(BuiltinEffect::Material.file(), Usage::Mesh).id();
    scene.passes.iter().filter(|pass| pass.targets.is_empty()).any(|pass| match &pass.work {
        Work::Nodes { effect: Some(effect), .. } => effect.program == material,
        Work::Nodes { nodes, .. } => {
            let mut drawables = nodes.iter().filter_map(|&index| scene.nodes[index].drawable.as_ref());
            drawables.any(|drawable| drawable.effect.program == material)
        }
        Work::FullScreen(_) | Work::Compute { .. } => false,
    })
}
