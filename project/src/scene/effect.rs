//! One use of an effect, by a node or a pass.

use std::sync::Arc;

use reglow_config::{self as config, Document, Span, Spanned};
use reglow_protocol::{Builtin, Diagnostic, Effect, EffectId, FileName, ImageId, Item, PassId, Scalar};
use reglow_shaders::{BuiltinEffect, Usage, is_builtin};

use super::{Builder, Draft, Settings};
use crate::audit::Unset;
use crate::bind::{Bound, Layer, Scope, Site, bind};
use crate::effect::{self, ProgramKey, Surface};
use crate::hosted::{Hosted, Variant};
use crate::hosts::{HostedEffect, Import, Media};
use crate::interface::{Detail, Fallback, Interface, Type};
use crate::key::Kind;
use crate::load::{Load, Slot};
use crate::{Key, image_id, is_file};

/// What the scene needs of a program. Each part is absent if it has never been good, or is still to come.
#[derive(Clone, Default)]
pub struct Prepared {
    pub document: Option<Arc<Document<config::Effect>>>,
    pub interface: Option<Arc<Interface>>,
    pub hosted: Option<Hosted>,
}

/// Who uses an effect, and how.
pub struct User<'a> {
    pub id: EffectId,
    pub label: String,
    /// The table of the node or pass.
    pub owner: Span,
    pub surface: Surface,
    pub volume: Option<&'a ImageId>,
    /// Values that the effect's own override.
    pub defaults: Option<Layer<'a>>,
    /// Values that override the effect's.
    pub values: &'a [Layer<'a>],
}

pub struct Used {
    pub effect: Effect,
    pub interface: Option<Arc<Interface>>,
    /// Warnings about the user's own values, for names that this program lacks.
    pub unknown: Vec<Diagnostic>,
    /// Uniforms that hold a skin's joints, with their lengths.
    pub joints: Vec<(String, u32)>,
}

impl<'a> Builder<'a> {
    fn need<T: Kind>(&mut self, key: Key) -> Option<Arc<T>> {
        let value = key.need(self.context);
        self.is_pending |= value.is_err();
        value.ok().flatten()
    }

    /// The project's own values, as a layer.
    pub(super) fn layer<'l>(&self, uniforms: &'l config::Uniforms) -> Layer<'l>
    where
        'a: 'l,
    {
        Layer { text: self.text, uniforms, is_implied: self.plan.is_implied }
    }

    /// The program that the project means by `name`.
    pub(super) fn program(
        &mut self,
        draft: &mut Draft,
        name: &Spanned<String>,
        usage: Usage,
        surface: Surface,
    ) -> ProgramKey {
        if let Some(shown) = &self.plan.shown {
            return shown.clone();
        }
        if let Some(hosted) = self.plan.programs.get(name.as_str()) {
            return ProgramKey { usage, ..hosted.clone() };
        }
        let file = effect::resolve(self.context, self.text, name).and_then(|file| {
            let is_for_volumes = !is_file(name) && file != BuiltinEffect::Material.file();
            match (is_file(name), is_for_volumes, surface) {
                (false, true, Surface::Geometry | Surface::Screen) => {
                    Err(name.span.fault(format!("`{}` draws a node with a `volume`", name.value)))
                }
                (false, false, _) if usage != Usage::Mesh => {
                    Err(name.span.fault("`material` draws a node with a `mesh`"))
                }
                _ => Ok(file),
            }
        });
        let file = match file {
            Ok(file) => {
                self.require(draft, &file, &self.site(name.span));
                file
            }
            Err(fault) => {
                self.spoil(draft, self.text.error(fault));
                // No file has this name, so there is no program and nothing more to report.
                FileName::new(&format!("<{}>", name.value))
            }
        };
        ProgramKey::new(file, usage)
    }

    /// Looks at the programs that the scene does not show, as if it did.
    pub(super) fn check_unshown(&mut self) {
        let plan = self.plan;
        plan.compiled.iter().for_each(|program| drop(self.prepare(program)));
        for program in plan.checked.iter().filter(|&program| Some(program) != plan.shown.as_ref()) {
            // No compute shader runs without a project, so it lacks nothing yet.
            if self.prepare(program).interface.is_some_and(|interface| interface.usage != Usage::Compute) {
                let (mut draft, owner, label) = (Draft::default(), Span::default(), program.effect.to_string());
                let id = EffectId::Pass(PassId(u64::MAX));
                let user =
                    User { id, label, owner, surface: Surface::Geometry, volume: None, defaults: None, values: &[] };
                self.effect(&mut draft, program.clone(), owner, user);
                draft.unit.want(self.context);
            }
        }
    }

    fn prepare(&mut self, key: &ProgramKey) -> Prepared {
        if let Some(prepared) = self.programs.get(key) {
            return prepared.clone();
        }
        let document =
            key.has_effect_file().then(|| self.need::<Document<config::Effect>>(Key::Effect(key.effect.clone())));
        let (document, interface) = (document.flatten(), self.need(Key::Interface(key.clone(), Detail::Needs)));
        let variant = Variant::of(self.context, key, document.as_deref());
        let hosted = variant.as_ref().and_then(|variant| variant.find_in(&*self.need::<Import>(variant.key())?));
        if let Some((Hosted { text, effect, .. }, variant)) = hosted.as_ref().zip(variant) {
            for name in effect.effect.shaders().chain(&effect.common) {
                let file = FileName::new(name);
                if file != variant.opening.file && !effect.texts.contains_key(&file) {
                    self.require(&mut Draft::default(), &file, &Site { text: text.clone(), span: name.span });
                }
            }
        }
        let prepared = Prepared { document, interface, hosted };
        if let Some(Document { text, value }) = prepared.document.as_deref() {
            for name in value.shaders() {
                if let Ok(file) = effect::resolve(self.context, text, name) {
                    self.require(&mut Draft::default(), &file, &Site { text: text.clone(), span: name.span });
                }
            }
        }
        self.programs.insert(key.clone(), prepared.clone());
        prepared
    }

    pub(super) fn effect(&mut self, draft: &mut Draft, program: ProgramKey, span: Span, user: User) -> Used {
        let Prepared { document, interface, hosted } = self.prepare(&program);
        let of_host =
            hosted.as_ref().map(|it| Layer { text: &it.text, uniforms: &it.effect.effect.uniforms, is_implied: true });
        let own = document.as_ref().map(|it| Layer { text: &it.text, uniforms: &it.value.uniforms, is_implied: false });
        let layers: Vec<_> =
            user.defaults.into_iter().chain(of_host).chain(own).chain(user.values.iter().copied()).collect();
        let mut bound = Bound::default();
        match &interface {
            None => {
                draft.is_spoilt = true;
                // Images are decoded while their shader compiles, or is being mended.
                for layer in &layers {
                    let values = layer.uniforms.iter();
                    values.for_each(|(_, value)| layer.find_images(self.context, value, &mut bound.idle_images));
                }
            }
            Some(interface) => {
                let scope = Scope {
                    files: self.context,
                    project: self.project,
                    passes: &self.pass_indices,
                    volume: user.volume,
                    hosted: hosted.as_ref().map(|hosted| &*hosted.effect),
                    is_full_screen: user.surface == Surface::Screen && interface.usage != Usage::Compute,
                };
                bound = bind(interface, scope, &layers);
                if bound.has_missed || !bound.errors.is_empty() {
                    let whole = Key::Interface(program.clone(), Detail::Everything).need::<Interface>(self.context);
                    self.is_pending |= whole.is_err();
                    bound = whole.ok().flatten().map_or(bound, |whole| bind(&whole, scope, &layers));
                }
                bound.attempted.extend(hosted.iter().flat_map(|hosted| &hosted.effect.optional).cloned());
                self.note_gaps(draft, &program, interface, &mut bound, &user.label);
            }
        }
        bound.errors.into_iter().for_each(|error| self.spoil(draft, error));
        if let Some(hosted) = &hosted {
            self.use_host(draft, &hosted.effect, &mut bound.images);
            bound.idle_images.retain(|(file, _)| !is_builtin(file));
            bound.stacks.retain(|_, stack| !stack.files.iter().any(is_builtin));
        }
        for (file, site) in bound.images {
            self.require(draft, &file, &site);
            draft.unit.images.push(file);
        }
        for (file, site) in bound.idle_images {
            self.require(&mut Draft::default(), &file, &site);
            draft.unit.images.push(file);
        }
        bound.stacks.into_values().for_each(|stack| self.context.want(Key::Stack(stack.into())));
        for (name, scalar) in bound.links {
            let widest = self.links.entry(name).or_insert(scalar);
            if scalar == Scalar::Float || *widest == Scalar::Bool {
                *widest = scalar;
            }
        }
        draft.reads.extend(bound.targets);
        let is_users = |warning: &Diagnostic| warning.place.file == self.text.name;
        let (unknown, of_effect): (Vec<_>, Vec<_>) = bound.unknown.into_iter().partition(is_users);
        self.diagnostics.extend(of_effect);
        self.places.0.insert(Item::Effect(user.id.clone()), self.text.place(span));
        let effect = Effect {
            id: user.id,
            label: user.label.clone(),
            program: program.id(),
            state: effect::state(
                &program,
                document.as_ref().map(|document| &document.value),
                hosted.as_ref(),
                user.surface,
            ),
            bindings: bound.bindings,
        };
        draft.unit.effects.push(Settings { label: user.label, program, owner: user.owner, literals: bound.literals });
        Used { effect, interface, unknown, joints: bound.joints }
    }

    /// Takes on a host's defaults for targets, and has the images that it supplies made in place of read.
    fn use_host(&mut self, draft: &mut Draft, hosted: &HostedEffect, images: &mut Vec<(FileName, Site)>) {
        (draft.target_format, draft.target_resize) = (hosted.target_format, hosted.target_resize);
        images.retain(|(file, _)| {
            let Some(Media { source, warning }) = hosted.media.get(file) else { return true };
            draft.unit.loads.push((Slot::Image(image_id(file)), Load::Media(source.clone())));
            let is_new = |new: &Diagnostic| {
                !self.diagnostics.iter().any(|old| (&old.message, &old.hint) == (&new.message, &new.hint))
            };
            let warning = warning.clone().filter(is_new);
            self.diagnostics.extend(warning);
            false
        });
    }

    /// Looks at what the program reads and no file sets.
    fn note_gaps(
        &mut self,
        draft: &mut Draft,
        program: &ProgramKey,
        interface: &Interface,
        bound: &mut Bound,
        label: &str,
    ) {
        bound.attempted.sort_unstable();
        let mut note = |name: &String, unset: Unset| {
            self.unset.entry(program.clone()).or_default().entry(name.clone()).or_insert(unset);
        };
        for member in interface.members() {
            match (member.fallback, member.kind) {
                _ if bound.attempted.binary_search(&member.name).is_ok() => {}
                (Fallback::Environment, _) => draft.unit.reads_environment = true,
                (Fallback::Reserved(Builtin::Joints), Type::Numbers(shape)) => {
                    bound.joints.push((member.name.clone(), shape.items.unwrap_or(1)));
                }
                (Fallback::Nothing, Type::Numbers(_)) => note(&member.name, Unset::Uniform(label.to_owned())),
                (Fallback::Nothing, Type::Texture(_)) => note(&member.name, Unset::Texture(label.to_owned())),
                (Fallback::Nothing, Type::Buffer { .. }) => note(&member.name, Unset::Buffer(label.to_owned())),
                _ => {}
            }
        }
    }
}
