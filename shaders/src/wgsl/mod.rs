//! The front end for WGSL: naga parses and checks it, and `returns` and `swizzles` add what naga does not accept.

mod errors;
mod front_end;
mod limits;
mod returns;
mod swizzles;
mod uniforms;
mod variables;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ResourceBinding, WithSpan};
use reglow_protocol::{Diagnostic, Language, Uniform};
use reglow_syntax::Outline;

pub(crate) use self::front_end::Wgsl;
use self::swizzles::Rewritten;
use crate::entry::{Entry, Fault, Prepared};
use crate::unit::{Declared, ResourceClass};
use crate::{Expanded, Unit};

/// Accepts what some device may run and Reglow can bind. The viewer reports what its own device lacks.
pub(crate) fn validate(module: &Module) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    let unbound = Capabilities::IMMEDIATES
        | Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY
        | Capabilities::BUFFER_BINDING_ARRAY
        | Capabilities::STORAGE_TEXTURE_BINDING_ARRAY
        | Capabilities::STORAGE_BUFFER_BINDING_ARRAY
        | Capabilities::TEXTURE_EXTERNAL
        | Capabilities::RAY_QUERY
        | Capabilities::RAY_TRACING_PIPELINE
        | Capabilities::MESH_SHADER;
    Ok(Validator::new(ValidationFlags::all(), unbound.complement()).validate(module)?)
}

/// Checks the whole file, used or not, and prepares each of its entry points.
pub(crate) fn compile(source: &Expanded) -> Result<Vec<Entry>, Diagnostic> {
    let _span = tracing::info_span!("wgsl", file = %source.file()).entered();
    let mut module = parse(source)?;
    let info = number_and_validate(source, &mut module)?;

    let unit = |module| Unit { uniforms: uniforms::of_module(&module), module, ..Unit::default() };
    let outline = Outline::new(source.text.as_str(), Language::Wgsl);
    if module.overrides.is_empty() {
        variables::store_named_values(&mut module, &info, &outline);
    }
    let whole = unit(module);
    let entry = |point: &naga::EntryPoint| {
        let prepared = if whole.module.overrides.is_empty() {
            Prepared::new(&whole, point)
        } else {
            let resolved =
                process_overrides(&whole.module, &info, Some((point.stage, &point.name)), &Default::default());
            resolved.map_err(override_fault).and_then(|(module, info)| {
                let mut module = module.into_owned();
                variables::store_named_values(&mut module, &info, &outline);
                let unit = Unit { unused: whole.declared(), ..unit(module) };
                Prepared::new(&unit, &unit.module.entry_points[0])
            })
        };
        Entry { stage: point.stage, name: point.name.clone(), prepared }
    };
    Ok(whole.module.entry_points.iter().map(entry).collect())
}

fn is_resource(global: &naga::GlobalVariable) -> bool {
    matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle)
}

/// The user's own bindings may clash or be missing, and are replaced later in any case.
fn number_and_validate(source: &Expanded, module: &mut Module) -> Result<ModuleInfo, Diagnostic> {
    for (binding, (_, global)) in (0..).zip(module.global_variables.iter_mut()).filter(|(_, (_, it))| is_resource(it)) {
        global.binding = Some(ResourceBinding { group: 0, binding });
    }
    validate(module).map_err(|error| errors::invalid(source, module, &error))
}

fn as_declared(source: &Expanded, stage: naga::ShaderStage, entry: &str) -> Result<Unit, Diagnostic> {
    let mut module = parse(source)?;
    let mut globals = Vec::from_iter(module.global_variables.iter().filter(|(_, global)| is_resource(global)));
    // naga lists a variable before the first function that uses it.
    globals.sort_by_key(|&(handle, _)| module.global_variables.get_span(handle).to_range().map(|range| range.start));
    let resources = Vec::from_iter(globals.into_iter().map(|(_, global)| {
        let class = match module.types[global.ty].inner {
            naga::TypeInner::Image { .. } => ResourceClass::Texture,
            naga::TypeInner::Sampler { .. } => ResourceClass::Sampler,
            _ => ResourceClass::Buffer,
        };
        Declared::new(global.name.clone().unwrap_or_default(), class, global.binding.map(|it| [it.group, it.binding]))
    }));
    number_and_validate(source, &mut module)?;
    module.entry_points.retain(|point| point.stage == stage && point.name == entry);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    Ok(Unit { uniforms: uniforms::of_module(&module), module, resources, ..Unit::default() })
}

fn parse(source: &Expanded) -> Result<Module, Diagnostic> {
    limits::check(source)?;
    let rewritten = Rewritten::new(&source.text);
    let original = |span| rewritten.as_ref().map_or(span, |rewritten| rewritten.original(span));
    // naga has the subgroup functions, but refuses the directive that browsers want for them.
    let (text, directive) = (rewritten.as_ref().map_or(&source.text, |rewritten| &rewritten.text), "enable subgroups;");
    let parsed = naga::front::wgsl::parse_str(&text.replace(directive, &" ".repeat(directive.len())));
    let mut module = parsed.map_err(|error| errors::unparsed(source, &error, original))?;
    if let Some(rewritten) = &rewritten {
        swizzles::restore_spans(&mut module, rewritten);
        let added = swizzles::add_stores(&mut module, &rewritten.statements);
        added.map_err(|(range, message)| source.error(range, message))?;
    }
    swizzles::functions(&mut module).for_each(returns::mend);
    Ok(module)
}

fn override_fault(error: PipelineConstantError) -> Fault {
    match error {
        PipelineConstantError::MissingValue(name) => {
            Fault::at(&name, format!("the override `{name}` needs a default, or a value in the effect's `[defines]`"))
        }
        error => Fault::whole(format!("with these overrides: {}", errors::cause(&error))),
    }
}

/// A variable with the group and binding that its source gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenBinding {
    pub name: String,
    pub group: u32,
    pub binding: u32,
    /// For a `var<uniform>`: its size in bytes, and what it holds.
    pub block: Option<(u32, Vec<Uniform>)>,
}

pub(crate) fn written_bindings(source: &Expanded) -> Result<Vec<WrittenBinding>, Diagnostic> {
    let module = parse(source)?;
    let written = module.global_variables.iter().filter_map(|(_, global)| {
        let ResourceBinding { group, binding } = global.binding?;
        let block = module.types[global.ty].inner.try_size(module.to_ctx()).zip(uniforms::of_global(&module, global));
        Some(WrittenBinding { name: global.name.clone()?, group, binding, block })
    });
    Ok(written.collect())
}

pub(crate) use errors::cause;
