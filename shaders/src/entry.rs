//! An entry point made ready to link.

use std::collections::{BTreeMap, BTreeSet};

use naga::{AddressSpace, Binding, EntryPoint, Interpolation, Module, ShaderStage, TypeInner};
use reglow_ir::{Form, functions};
use reglow_protocol::Numbers;

use crate::link::Ports;
use crate::reflect::{Block, Uses, forget_unbound_variables, merge_uniforms};
use crate::{Unit, limits};

/// An error that is yet to be given its place.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// The declaration that it is about. An empty name stands for the file as a whole.
    pub name: String,
    pub message: String,
}

impl Fault {
    pub fn at(name: &str, message: String) -> Self {
        Self { name: name.into(), message }
    }

    pub fn whole(message: String) -> Self {
        Self::at("", message)
    }
}

pub(crate) struct Entry {
    pub stage: ShaderStage,
    pub name: String,
    /// A fault counts only for the programs that use this entry point.
    pub prepared: Result<Prepared, Fault>,
}

pub(crate) struct Prepared {
    /// What the entry point uses, and the variables that it never reads. Its uniforms are in `blocks`.
    pub module: Module,
    pub blocks: Vec<Block>,
    pub ports: Ports,
    /// As in [`Unit`].
    pub locations: BTreeMap<String, u32>,
    pub initialisers: BTreeMap<String, Numbers>,
    /// The flattened name of every uniform, texture and buffer in the source, used or not.
    pub declared: BTreeSet<String>,
}

impl Prepared {
    pub fn new(unit: &Unit, entry: &EntryPoint) -> Result<Self, Fault> {
        limits::check_depth(&unit.module)?;
        let (mut module, origins) = reglow_ir::canonical_as(Form::Annotated, &unit.module, entry);
        limits::check_size(&module)?;
        reglow_ir::flatten(&mut module);
        let uses = Vec::from_iter(functions(&mut module).map(Uses::of));
        let ports = Ports::of(&module, &uses[module.functions.len()].live);
        forget_unbound_variables(&mut module, &uses, &ports);
        let held: BTreeMap<_, _> = unit.uniforms.iter().map(|(global, held)| (global, held.as_slice())).collect();
        let blocks = merge_uniforms(&mut module, &uses, |global| held.get(&origins[global.index()]).copied())?;
        Ok(Self {
            module,
            blocks,
            ports,
            locations: unit.locations.clone(),
            initialisers: unit.initialisers.clone(),
            declared: BTreeSet::from_iter(unit.declared()),
        })
    }

    pub fn reads_flat_varying(&self) -> bool {
        let is_flat =
            |binding: &Binding| matches!(binding, Binding::Location { interpolation: Some(Interpolation::Flat), .. });
        self.module.entry_points[0].stage == ShaderStage::Fragment
            && self.ports.inputs.iter().any(|port| port.is_read && is_flat(&port.binding))
    }

    /// An estimate of the memory that it takes, for a cache.
    pub fn bytes(&self) -> usize {
        let Module { functions, entry_points, global_expressions, .. } = &self.module;
        let all = functions.iter().map(|(_, function)| function).chain(entry_points.iter().map(|it| &it.function));
        let expressions = global_expressions.len() + all.map(|it| it.expressions.len() + 4).sum::<usize>();
        128 * expressions + 256 * self.declared.len()
    }
}

impl Unit {
    /// The flattened name of every uniform, texture and buffer.
    pub(crate) fn declared(&self) -> Vec<String> {
        let others = self.module.global_variables.iter().filter(|(_, global)| {
            matches!(global.space, AddressSpace::Storage { .. })
                || matches!(self.module.types[global.ty].inner, TypeInner::Image { .. })
        });
        let uniforms = self.uniforms.iter().flat_map(|(_, uniforms)| uniforms).map(|uniform| &uniform.name);
        others.filter_map(|(_, global)| global.name.as_ref()).chain(uniforms).chain(&self.unused).cloned().collect()
    }
}
