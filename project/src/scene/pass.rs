//! Passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{self as config, Document, Either, Hierarchy, Project, Spanned, Uniforms};
use reglow_protocol::{Diagnostic, EffectId, Geometry, Node, Pass, PassId, TextureClass, Work};
use reglow_shaders::Usage;
use rustc_hash::FxHashSet;

use super::effect::{ResolvedEffect, User, resolve_effect};
use super::instances;
use super::resolver::Resolver;
use crate::identity::Identities;
use crate::keys::assembly::Record;
use crate::keys::check::Coverage;
use crate::keys::program::Surface;
use crate::labels::Labels;

/// What values can call each pass: its name, or else its target's. Also returns the errors about names.
pub fn name_passes(document: &Document<Project>, ids: &Identities) -> (BTreeMap<String, PassId>, Vec<Diagnostic>) {
    let passes = || document.value.pass.iter().enumerate().map(|(index, pass)| (pass, PassId(ids.id(index))));
    let (mut names, mut errors) = (BTreeMap::new(), Vec::new());
    for (name, id) in passes().filter_map(|(pass, id)| Some((pass.name.as_ref()?, id))) {
        if names.insert(name.to_string(), id).is_some() {
            errors
                .push(document.text.error(name.span.fault(format!("an earlier pass is also called `{}`", name.value))));
        }
    }
    for (target, id) in passes().filter_map(|(pass, id)| Some((pass.targets().first()?, id))) {
        names.entry(target.to_string()).or_insert(id);
    }
    (names, errors)
}

pub fn label_of(pass: &config::Pass, labels: &mut Labels) -> String {
    match (&pass.name, &pass.effect) {
        (Some(name), _) => labels.fresh(name),
        (None, Some(effect)) => labels.after_file(effect),
        (None, None) => labels.fresh(pass.targets().first().map_or("nodes", |target| target)),
    }
}

pub fn resolve_pass(
    resolver: &mut Resolver,
    pass: &Spanned<config::Pass>,
    (id, label): (PassId, String),
    hierarchy: &Hierarchy,
    nodes: &[Arc<Node>],
) -> (Pass, Arc<Record>) {
    let mut record = Record::default();
    let (usage, surface) = match (&pass.nodes, pass.dispatch.is_some() || pass.cover.is_some()) {
        (Some(_), _) => (Usage::Mesh, Surface::Geometry),
        (None, true) => (Usage::Compute, Surface::Screen),
        (None, false) => (Usage::FullScreen, Surface::Screen),
    };
    let mut resolved = pass.effect.as_ref().map(|name| {
        let program = resolver.program(&mut record, name, usage, surface);
        let (id, label, defaults, values) = (EffectId::Pass(id), label.clone(), &Uniforms::default(), &pass.uniforms);
        let user = User { id, label, owner: pass.span, span: name.span, surface, volume: None, defaults, values };
        resolve_effect(resolver, &mut record, program, user)
    });
    record.diagnostics.extend(resolved.iter_mut().flat_map(|resolved| std::mem::take(&mut resolved.unknown)));
    let work = match (&pass.nodes, resolved) {
        (None, Some(resolved)) => screen_work(resolver, &mut record, pass, resolved),
        (names, resolved) => {
            // The names were checked when the file was read.
            let selected = names.as_ref().and_then(|names| hierarchy.select(names).ok()).unwrap_or_default();
            if let Some(resolved) = &resolved {
                let mut seen = FxHashSet::default();
                for drawable in selected.iter().filter_map(|&index| nodes[index].drawable.as_ref()) {
                    if matches!(&drawable.geometry, Geometry::Model { model, .. } if seen.insert(model)) {
                        resolved.demand_inputs(&mut record, &drawable.geometry, &Coverage::Except(Vec::new()));
                    }
                }
            }
            let order = pass.order.map(|order| order.value).or(resolver.project.order);
            Work::Nodes {
                nodes: selected,
                effect: resolved.map(|resolved| resolved.effect),
                camera: pass.camera.as_ref().map(|camera| camera.resolve()),
                order: order.map(|order| order.0).unwrap_or_default(),
            }
        }
    };
    let is_compute = matches!(work, Work::Compute { .. });
    let targets: Vec<_> = pass.targets().iter().filter(|_| !is_compute).map(|name| name.to_string()).collect();
    // In a target, alpha then tells what the pass drew from what it left.
    let [red, green, blue] = resolver.project.background.unwrap_or_default();
    let clear = pass.clear_colour([red, green, blue, f32::from(targets.is_empty())]).filter(|_| !is_compute);
    let (once, repeat) = (pass.once.unwrap_or(false), pass.repeat.map_or(1, |count| count.0));
    let covers = pass.cover.as_ref().map(|name| name.to_string());
    (Pass { targets, clear, once, repeat, covers, ..Pass::new(id, label, work) }, Arc::new(record))
}

fn screen_work(resolver: &Resolver, record: &mut Record, pass: &config::Pass, resolved: ResolvedEffect) -> Work {
    let ResolvedEffect { mut effect, interface, .. } = resolved;
    let has_size = pass.dispatch.is_some() || pass.cover.is_some();
    if interface.is_none_or(|interface| interface.usage != Usage::Compute) && !has_size {
        return Work::FullScreen(effect);
    }
    if let Some(target) = pass.targets().first() {
        let message = "a compute pass has no `target`; give its storage texture `{ target = \"…\" }` in `uniforms`";
        record.fail(resolver.text.error(target.span.fault(message)));
    }
    let has_storage = record.reads.iter().any(|read| matches!(read.class, TextureClass::Storage { .. }));
    if !has_size && !has_storage && !record.is_broken {
        let message = "this compute pass needs a `dispatch`, since it has no storage texture to cover";
        record.fail(resolver.text.error(record.effects[0].span.fault(message)));
    }
    if let Some(Either::Long(keys)) = pass.dispatch.as_deref() {
        let place = instances::counts(keys, 3, &resolver.surroundings.buffers);
        effect.bindings.indirect = place.map_err(|fault| record.fail(resolver.text.error(fault))).ok();
    }
    Work::Compute { effect, dispatch: pass.workgroups() }
}
