//! One use of an effect, by a node or a pass.

use std::sync::Arc;

use reglow_config::{Span, Uniforms};
use reglow_protocol::{Builtin, Diagnostic, Effect, EffectId, Geometry, ImageId, Semantic, TextureSource};
use reglow_shaders::{Usage, is_builtin};

use super::resolver::Resolver;
use crate::bind::{Bound, Layer, Scope, bind};
use crate::files::image_id;
use crate::hosts::{HostedEffect, Media};
use crate::keys::assembly::{EffectUse, ProgramFacts, Record};
use crate::keys::check::{Coverage, Demand, Unset};
use crate::keys::interface::{Fallback, Interface, Type};
use crate::keys::load::{AssetId, Load};
use crate::keys::program::{ProgramKey, Surface, state};

/// Who uses an effect, and how.
pub struct User<'a> {
    pub id: EffectId,
    pub label: String,
    /// The table of the node or pass, and where in it the effect is named.
    pub owner: Span,
    pub span: Span,
    pub surface: Surface,
    pub volume: Option<&'a ImageId>,
    /// Values of Reglow's own making, which the effect's override.
    pub defaults: &'a Uniforms,
    /// Values that override the effect's.
    pub values: &'a Uniforms,
}

pub struct ResolvedEffect {
    pub effect: Effect,
    pub interface: Option<Arc<Interface>>,
    /// Warnings about the user's own values, for names that this program lacks.
    pub unknown: Vec<Diagnostic>,
    /// Uniforms that hold a skin's joints, with their lengths.
    joints: Vec<(String, u32)>,
    span: Span,
}

pub fn resolve_effect(resolver: &mut Resolver, record: &mut Record, program: ProgramKey, user: User) -> ResolvedEffect {
    let facts = resolver.facts(&program);
    let (mut bound, whole_interface) = bind_values(resolver, record, &program, &facts, &user);
    let ProgramFacts { document, interface, hosted } = &facts;
    let optional = hosted.as_ref().map_or(&[][..], |hosted| &hosted.effect.optional);
    let unset = interface.as_ref().map(|it| find_unset(record, it, &mut bound, optional)).unwrap_or_default();
    record.is_broken |= interface.is_none();
    bound.errors.drain(..).for_each(|error| record.fail(error));
    if let Some(hosted) = hosted {
        use_host(record, &hosted.effect, &mut bound);
    }
    for (file, site) in bound.images {
        resolver.require(record, &file, &site);
        record.images.push(file);
    }
    for (file, site) in bound.idle_images {
        resolver.mention(record, &file, &site);
        record.images.push(file);
    }
    record.stacks.extend(bound.stacks.into_values());
    record.links.extend(bound.links);
    record.reads.extend(bound.targets);
    let mut sources = bound.bindings.textures.values().map(|texture| &texture.source);
    record.reads_environment |= sources.any(|source| *source == TextureSource::Environment);
    let is_users = |warning: &Diagnostic| warning.place.file == resolver.text.name;
    let (unknown, of_effect_file): (Vec<_>, Vec<_>) = bound.unknown.into_iter().partition(is_users);
    record.diagnostics.extend(of_effect_file);

    let User { id, label, owner, span, surface, .. } = user;
    let state = state(&program, document.as_ref().map(|document| &document.value), hosted.as_ref(), surface);
    let effect =
        Effect { id: id.clone(), label: label.clone(), program: program.id(), state, bindings: bound.bindings };
    let (interface, literals) = (interface.clone(), bound.literals);
    record.effects.push(EffectUse { id, label, program, facts, whole_interface, span, owner, literals, unset });
    ResolvedEffect { effect, interface, unknown, joints: bound.joints, span }
}

/// Also returns the program's whole interface, if the values called for that.
fn bind_values(
    resolver: &mut Resolver,
    record: &mut Record,
    program: &ProgramKey,
    ProgramFacts { document, interface, hosted }: &ProgramFacts,
    user: &User,
) -> (Bound, Option<Arc<Interface>>) {
    let (text, paths) = (resolver.text, resolver.paths());
    let of_project = |uniforms, is_implied| Some(Layer { text, is_project: true, uniforms, is_implied });
    let of_file = |text, uniforms, is_implied| Layer { text, is_project: false, uniforms, is_implied };
    let layers = [
        of_project(user.defaults, true),
        hosted.as_ref().map(|it| of_file(&it.text, &it.effect.effect.uniforms, true)),
        document.as_ref().map(|it| of_file(&it.text, &it.value.uniforms, false)),
        of_project(user.values, resolver.plan.is_implied),
    ];
    let layers = Vec::from_iter(layers.into_iter().flatten());
    let bind_to = |interface: &Interface, resolver: &Resolver| {
        let scope = Scope {
            files: &paths,
            project: resolver.project,
            passes: &resolver.surroundings.passes,
            buffers: &resolver.surroundings.buffers,
            volume: user.volume,
            devices: resolver.plan.devices,
            hosted: hosted.as_ref().map(|hosted| &*hosted.effect),
            is_full_screen: user.surface == Surface::Screen && interface.usage != Usage::Compute,
        };
        bind(interface, scope, &layers)
    };
    let mut bound = interface.as_ref().map(|interface| bind_to(interface, resolver)).unwrap_or_default();
    if interface.is_none() {
        // Images are decoded while their shader compiles, or is being mended.
        for layer in &layers {
            layer.uniforms.iter().for_each(|(_, value)| layer.find_images(&paths, value, &mut bound.idle_images));
        }
    }
    let whole = (bound.has_missed || !bound.errors.is_empty()).then(|| resolver.whole_interface(program)).flatten();
    if let Some(whole) = &whole {
        bound = bind_to(whole, resolver);
    }
    paths.note_in(record);
    (bound, whole)
}

/// Takes on a host's defaults for targets, and has the images that it supplies made in place of read.
fn use_host(record: &mut Record, hosted: &HostedEffect, bound: &mut Bound) {
    bound.bindings.samplers.extend(hosted.samplers.clone());
    (record.target_format, record.target_resize) = (hosted.target_format, hosted.target_resize);
    bound.images.retain(|(file, _)| {
        let Some(Media { source, warning }) = hosted.media.get(file) else { return true };
        record.loads.push((AssetId::Image(image_id(file)), Load::Media(source.clone())));
        record.media_warnings.extend(warning.clone());
        false
    });
    bound.idle_images.retain(|(file, _)| !is_builtin(file));
    bound.stacks.retain(|_, stack| !stack.files.iter().any(is_builtin));
}

/// Goes through what the program reads and no file sets, and returns what Reglow does not supply either.
fn find_unset(
    record: &mut Record,
    interface: &Interface,
    bound: &mut Bound,
    optional: &[String],
) -> Vec<(String, Unset)> {
    bound.attempted.sort_unstable();
    let mut unset = Vec::new();
    for member in interface.members() {
        let name = &member.name;
        match (member.fallback, member.kind) {
            _ if bound.attempted.binary_search(name).is_ok() || optional.contains(name) => {}
            (Fallback::Environment, _) => record.reads_environment = true,
            (Fallback::Reserved(Builtin::Joints), Type::Numbers(shape)) => {
                bound.joints.push((name.clone(), shape.items.unwrap_or(1)));
            }
            (Fallback::Nothing, Type::Numbers(_)) => unset.push((name.clone(), Unset::Uniform)),
            (Fallback::Nothing, Type::Texture(_)) => unset.push((name.clone(), Unset::Texture)),
            (Fallback::Nothing, Type::Buffer { .. }) => unset.push((name.clone(), Unset::Buffer)),
            _ => {}
        }
    }
    unset
}

impl ResolvedEffect {
    /// Notes what the effect reads from a model.
    pub fn demand_inputs(&self, record: &mut Record, geometry: &Geometry, coverage: &Coverage) {
        let Geometry::Model { model, .. } = geometry else { return };
        let mut demand = |demand| record.demands.push((model.clone(), demand, self.span));
        let Some(interface) = &self.interface else { return demand(Demand::Unknown) };
        // Whether it reads them is not asked, or else the edit that starts to would load the model again.
        demand(Demand::Normals);
        for (name, &semantic) in &interface.inputs {
            if matches!(semantic, Semantic::Custom(name) if self.effect.bindings.attributes.contains_key(&name)) {
                continue;
            }
            demand(match semantic {
                Semantic::Tangent | Semantic::Bitangent => Demand::Tangents,
                _ => Demand::Attribute { name: name.clone(), semantic, coverage: coverage.clone() },
            });
        }
        for (uniform, items) in self.joints.iter().cloned() {
            demand(Demand::Joints { uniform, items, coverage: coverage.clone() });
        }
    }
}
