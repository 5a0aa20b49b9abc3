//! The job that turns a project into a scene.
//!
//! Each node and pass is resolved by itself, into its part of the scene and a [`Record`] of all else that this found.
//! A node whose text and inputs are untouched keeps both from the previous run. The records are then checked against
//! the targets, broken nodes and passes fall back on their last good versions, and [`Wants`] asks for what they need.

mod effect;
mod fallback;
mod instances;
mod joined;
mod node;
mod pass;
mod resolver;
mod settings;
mod sound;
mod target;
mod wants;

use std::sync::Arc;

use reglow_config::{self as config, Either, Hierarchy, Span, Spanned, Uniforms, nearest};
use reglow_graph::Pending;
use reglow_protocol::{EffectId, Files, ImageId, Item, Outcome, PassId, Scene};
use reglow_shaders::Usage;

use self::effect::{User, resolve_effect};
use self::node::Items;
use self::resolver::Resolver;
use self::wants::Wants;
use crate::identity::Traits;
use crate::jobs::outcome::missing_files;
use crate::jobs::plan::Plan;
use crate::keys::assembly::{Assembly, Record, Surroundings};
use crate::keys::check::{Unset, UnsetName};
use crate::keys::load::{AssetId, Load};
use crate::keys::program::Surface;
use crate::keys::{Context, FromValue};
use crate::labels::Labels;

pub fn assemble(context: &Context, plan: &Plan) -> Result<Outcome<Assembly>, Pending> {
    let (empty, text, project) = (Assembly::default(), &plan.document.text, &plan.document.value);
    let previous = context.previous().and_then(Assembly::of).map_or(&empty, Arc::as_ref);
    let hierarchy = match Hierarchy::new(&project.node) {
        Ok(hierarchy) => hierarchy,
        Err(fault) => return Ok(Err(text.error(fault)).into()),
    };
    let all = config::Pass { nodes: Some(Either::Short("all".to_owned().into())), ..config::Pass::default() };
    let default_pass = [Spanned::from(all)];
    let sources = if project.pass.is_empty() { &default_pass[..] } else { &project.pass };
    let traits = sources.iter().map(|pass| Traits::of_pass(pass)).collect();
    let (pass_ids, pass_origins) = previous.pass_ids.follow(traits, vec![None; sources.len()]);
    let (pass_names, name_errors) = pass::name_passes(&plan.document, &pass_ids);
    let mut buffer_errors = Vec::new();
    let buffers = settings::buffers(context, &plan.document, &mut buffer_errors)?;
    let surroundings = Surroundings {
        params: project.params.0.iter().map(|(name, param)| (name.clone(), param.numbers.len())).collect(),
        buffers: buffers.iter().map(|(name, buffer)| (name.clone(), buffer.bytes)).collect(),
        environment: project.environment.as_deref().cloned(),
        passes: pass_names,
    };
    let mut resolver = Resolver::new(context, plan, previous, surroundings);
    resolver
        .diagnostics
        .extend(missing_files(context, &plan.files).into_iter().chain(name_errors).chain(buffer_errors));
    check_include_dirs(&mut resolver);

    let mut labels = Labels::reserving(project.node.iter().filter_map(|node| Some(node.name.as_ref()?.as_str())));
    let mut nodes = node::resolve_nodes(&mut resolver, &hierarchy, &mut labels, previous);
    let passes = sources.iter().enumerate().map(|(index, source)| {
        let names = (PassId(pass_ids.id(index)), pass::label_of(source, &mut labels));
        pass::resolve_pass(&mut resolver, source, names, &hierarchy, &nodes.items)
    });
    let (items, records) = passes.unzip();
    let mut passes = Items { items, records, origins: pass_origins, ids: pass_ids };
    let mut unshown = resolve_unshown(&mut resolver);
    if resolver.is_pending {
        let mut wants = Wants::new(context, text);
        nodes.records.iter().chain(&passes.records).for_each(|record| wants.add(record));
        wants.start_early();
        return Err(Pending);
    }

    let views = sources
        .iter()
        .zip(&passes.items)
        .zip(&passes.records)
        .map(|((source, pass), record)| (source, pass, &**record));
    let targets = target::find_targets(&mut resolver, &nodes.records, &Vec::from_iter(views));
    let has_broken_pass = passes.records.iter().any(|record| record.is_broken);
    for record in nodes.records.iter_mut().chain(&mut passes.records) {
        target::check_reads(&resolver, &targets, record, has_broken_pass);
    }
    let mut scene = Scene {
        background: project.background.unwrap_or_default(),
        loop_budget: project.loop_budget.map(|budget| budget.0),
        output: project.output.map(|output| output.0).unwrap_or_default(),
        camera: settings::camera(project),
        params: settings::params(project),
        exposure: project.exposure.map(|exposure| exposure.0),
        keeps_hdr: project.tone_map == Some(false),
        buffers,
        targets: targets.iter().map(|(name, (target, _))| (name.clone(), target.clone())).collect(),
        nodes: nodes.items,
        passes: passes.items,
        ..Scene::default()
    };
    fallback::restore_nodes(&mut scene, &mut nodes.records, &nodes.origins, previous);
    fallback::restore_passes(&mut scene, &mut passes.records, &passes.origins, previous);
    scene.joined_programs = joined::join_programs(context, &scene.passes, &passes.records, &nodes.records);
    scene.multisampled = project.samples.map_or_else(|| settings::shows_material(&scene), |samples| samples.0 > 1);

    sound::resolve(&mut resolver, &mut unshown, &mut scene);
    let environment = project.environment.as_ref().map(|name| resolver.locate(&mut unshown, name));
    let records = Vec::from_iter(nodes.records.iter().chain(&passes.records).cloned());
    let mut wants = Wants::new(context, text);
    records.iter().for_each(|record| wants.add(record));
    if wants.reads_environment {
        let id = scene.environment.insert(ImageId("<environment>".into()));
        wants.loads.insert(AssetId::Image(id.clone()), Load::Environment(environment));
    }
    wants.add(&unshown);
    wants.finish(|unset| cure(unset, &scene));
    let Wants { loads, links, material_programs, mut diagnostics, .. } = wants;
    settings::type_params(&mut scene.params, &links);
    diagnostics.append(&mut resolver.diagnostics);

    // The same `Arc` tells the daemon that there is nothing to send.
    let scene = if *text == previous.document.text && is_same_scene(&scene, &previous.scene) {
        previous.scene.clone()
    } else {
        let pass_spans =
            scene.passes.iter().zip(sources).map(|(pass, source)| (Item::Pass(pass.id), source.span)).collect();
        let target_places = targets.into_iter().map(|(name, (_, place))| (Item::Target(name), place)).collect();
        let places = settings::places(plan.document.clone(), records, pass_spans, target_places).into();
        Arc::new(Scene { places, ..scene })
    };
    let assembly = Assembly {
        scene,
        loads,
        material_programs,
        document: plan.document.clone(),
        is_implied: plan.is_implied,
        nodes: hierarchy.branches.iter().map(|branch| branch.node.clone()).zip(nodes.records).collect(),
        passes: passes.records,
        node_ids: nodes.ids,
        pass_ids: passes.ids,
        surroundings: resolver.surroundings,
    };
    Ok(Outcome { value: Some(assembly), diagnostics })
}

/// As `==`, without looking into the nodes that both share.
fn is_same_scene(new: &Scene, old: &Scene) -> bool {
    let without_nodes = |scene: &Scene| Scene { nodes: Vec::new(), ..scene.clone() };
    new.nodes.len() == old.nodes.len()
        && new.nodes.iter().zip(&old.nodes).all(|(new, old)| Arc::ptr_eq(new, old) || new == old)
        && without_nodes(new) == without_nodes(old)
}

fn check_include_dirs(resolver: &mut Resolver) {
    let (context, text) = (resolver.context, resolver.text);
    let missing =
        resolver.project.include_dirs.iter().filter(|name| !context.exists(&context.resolve(&text.folder, name)));
    resolver
        .diagnostics
        .extend(missing.map(|name| text.warning(name.span.fault(format!("there is no folder `{}`", name.value)))));
}

/// Looks at the programs that the scene does not show, as if it did.
fn resolve_unshown(resolver: &mut Resolver) -> Record {
    let (plan, mut record, none) = (resolver.plan, Record::default(), &Uniforms::default());
    plan.compiled.iter().for_each(|program| drop(resolver.facts(program)));
    for program in plan.checked.iter().filter(|&program| Some(program) != plan.shown.as_ref()) {
        // No compute shader runs without a project, so it lacks nothing yet.
        if resolver.facts(program).interface.is_some_and(|interface| interface.usage != Usage::Compute) {
            let (id, label, span) = (EffectId::Pass(PassId::default()), program.effect.to_string(), Span::default());
            let user = User {
                id,
                label,
                owner: span,
                span,
                surface: Surface::Geometry,
                volume: None,
                defaults: none,
                values: none,
            };
            resolve_effect(resolver, &mut record, program.clone(), user);
        }
    }
    Record { loads: Vec::new(), ..record }
}

/// The value that would give an unset name the scene's parameter, target or buffer of a like name.
fn cure(unset: &UnsetName, scene: &Scene) -> Option<String> {
    let (key, known): (_, Vec<_>) = match unset.kind {
        Unset::Uniform => ("link", scene.params.keys().collect()),
        Unset::Texture => ("target", scene.targets.keys().collect()),
        Unset::Buffer => ("buffer", scene.buffers.keys().collect()),
    };
    let known = known.into_iter().map(String::as_str);
    let name = known.clone().find(|name| *name == unset.name).or_else(|| nearest(&unset.name, known));
    name.map(|name| format!("{{ {key} = \"{name}\" }}"))
}
