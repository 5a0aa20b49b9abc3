//! Gives each resource the place that its source states, or else one that no edit of a function's body can change.

use std::collections::{BTreeMap, BTreeSet};

use naga::ResourceBinding;
use reglow_protocol::{Diagnostic, Language, ResourceKind, Severity};

use super::{Draft, EmittedBinding};
use crate::entry::Fault;
use crate::reflect::resource_kind;
use crate::unit::{Declared, ResourceClass};
use crate::{Unit, is_builtin, wgsl};

/// Returns the bindings of each stage, and the first index of a Metal buffer that none of them has.
pub(super) fn place(drafts: &mut [Draft], warnings: &mut Vec<Diagnostic>) -> (Vec<Vec<EmittedBinding>>, u8) {
    let is_library = |draft: &Draft, name: &str| {
        let loaded = &draft.chosen.loaded;
        draft.is_added || loaded.declaration(name).is_some_and(|range| is_builtin(&loaded.source.place(range).file))
    };
    let is_used =
        |unit: &Unit, name: &str| unit.module.global_variables.iter().any(|(_, it)| it.name.as_deref() == Some(name));
    // The author's own declarations come first, so that the library's give way to them.
    let mut all: Vec<(usize, &Declared, bool)> = Vec::new();
    for (stage, draft) in drafts.iter().enumerate() {
        let resources = draft.unit.resources.iter().map(|it| (stage, it, is_library(draft, &it.name)));
        all.extend(resources.filter(|(_, it, is_library)| !is_library || is_used(&draft.unit, &it.name)));
    }
    all.sort_by_key(|&(stage, _, is_library)| (is_library, drafts[stage].is_added));

    let stated = |&(stage, it, _): &(usize, &Declared, bool)| it.place.filter(|_| !drafts[stage].is_added);
    let own: BTreeSet<_> = all.iter().filter(|(.., is_library)| !is_library).filter_map(stated).collect();
    let mut next =
        all.iter().filter_map(stated).filter(|[group, _]| *group == 0).map(|[_, at]| at + 1).max().unwrap_or(0);
    let (mut holders, mut chosen, mut metal) = (BTreeMap::new(), BTreeMap::new(), MetalIndices::default());
    let mut bindings = vec![Vec::new(); drafts.len()];
    for item @ &(stage, declared, is_library) in &all {
        let (draft, name) = (&drafts[stage], declared.name.as_str());
        let mut place = stated(item).filter(|place| !(is_library && own.contains(place)));
        // Entry points may share a binding between variables that no one of them uses together.
        if let Some(wanted) = place.filter(|_| is_used(&draft.unit, name))
            && let Some(holder) = Some(*holders.entry((stage, wanted)).or_insert(name)).filter(|holder| *holder != name)
        {
            place = None;
            // The flattened source of WGSL has a warning of its own.
            if draft.chosen.front_end().language() == Language::Glsl {
                let fault = Fault::at(
                    name,
                    format!("`{name}` has the binding of `{holder}`, so the emitted stages give it another"),
                );
                warnings.push(Diagnostic { severity: Severity::Warning, ..draft.chosen.loaded.locate(&fault) });
            }
        }
        let place = place.unwrap_or_else(|| {
            *chosen.entry((name, declared.class, draft.is_added)).or_insert_with(|| {
                next += 1;
                [0, next - 1]
            })
        });
        let texture =
            bindings[stage].iter().find(|it: &&EmittedBinding| Some(&it.name) == declared.combined_with.as_ref());
        let stated_textures =
            || draft.unit.resources.iter().filter(|it| Some(&it.name) == declared.combined_with.as_ref());
        let combined_place =
            texture.map(|it| it.place).filter(|place| stated_textures().any(|it| it.place == Some(*place)));
        let metal_index = metal.index(declared.class, combined_place.unwrap_or(place));
        let is_push_constant = declared.is_push_constant;
        bindings[stage].push(EmittedBinding {
            name: name.into(),
            place,
            kind: None,
            combined_place,
            is_push_constant,
            metal_index,
        });
    }
    for (draft, bindings) in drafts.iter_mut().zip(&bindings) {
        for (_, global) in draft.unit.module.global_variables.iter_mut().filter(|(_, global)| global.binding.is_some())
        {
            let found = bindings.iter().find(|it| Some(&it.name) == global.name.as_ref());
            global.binding =
                found.map(|&EmittedBinding { place: [group, binding], .. }| ResourceBinding { group, binding });
        }
    }
    (bindings, metal.index(ResourceClass::Buffer, [u32::MAX; 2]))
}

/// Metal has no groups. A resource has its binding as its index, unless an earlier one took that or it is too large.
#[derive(Default)]
struct MetalIndices(BTreeMap<(ResourceClass, [u32; 2]), u8>);

impl MetalIndices {
    fn index(&mut self, class: ResourceClass, place: [u32; 2]) -> u8 {
        let count = match class {
            ResourceClass::Buffer => 31,
            ResourceClass::Texture => 128,
            ResourceClass::Sampler => 16,
        };
        let is_free = |index: &u8| !self.0.iter().any(|((other, _), taken)| *other == class && taken == index);
        let wanted = u8::try_from(place[1]).ok().filter(|index| *index < count);
        let free = wanted.into_iter().chain(0..u8::MAX).find(is_free).unwrap_or(u8::MAX);
        *self.0.entry((class, place)).or_insert(free)
    }
}

/// Fills in the kind of each binding that the module uses.
pub(super) fn describe(unit: &Unit, bindings: &mut [EmittedBinding]) -> Result<(), Fault> {
    let module = &unit.module;
    let invalid = |error: Box<naga::WithSpan<_>>| {
        Fault::whole(format!("this cannot keep its interface: {}", wgsl::cause(error.as_inner())))
    };
    let info = wgsl::validate(module).map_err(invalid)?;
    let names =
        Vec::from_iter(module.global_variables.iter().map(|(_, global)| global.name.as_deref().unwrap_or_default()));
    for (handle, global) in module.global_variables.iter().filter(|(_, global)| global.binding.is_some()) {
        let Some(binding) = bindings.iter_mut().find(|it| it.name == names[handle.index()]) else { continue };
        let bytes = module.types[global.ty].inner.size(module.to_ctx());
        binding.kind = match unit.uniforms.iter().find(|(block, _)| *block == handle) {
            Some((_, uniforms)) => Some(ResourceKind::Block { bytes, uniforms: uniforms.clone() }),
            None => resource_kind(module, &names, info.get_entry_point(0), handle),
        };
    }
    Ok(())
}
