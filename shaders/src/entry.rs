//! An entry point made ready to link. It holds no places, so it serves any source with the same tokens.

use std::collections::{BTreeMap, BTreeSet};

use naga::{AddressSpace, EntryPoint, Module, ShaderStage, TypeInner};
use reglow_protocol::{Digest, Packed};

use crate::Unit;
use crate::link::Ports;
use crate::reflect::{Block, merge_uniforms};

/// The deepest that blocks, calls and types nest. Everything that reads a module recurses this far.
pub(crate) const MAX_DEPTH: usize = 1024;

/// Past this many operations, a driver takes minutes and gigabytes to compile a stage.
const MAX_INLINED: u64 = 8_000_000;

/// Drivers crash on variables that outgrow their stack.
const MAX_VALUE_BYTES: u32 = 1 << 20;

/// An error that is yet to be given its place.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// What it is about, or nothing for the file as a whole.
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
    /// Only what the entry point uses, with its uniforms in `blocks`.
    pub module: Module,
    pub blocks: Vec<Block>,
    /// Of `module` and `blocks`.
    pub digest: Digest,
    /// About what it takes in memory.
    pub bytes: usize,
    pub ports: Ports,
    pub locations: BTreeMap<String, u32>,
    /// The flattened name of every uniform, texture and buffer in the source, used or not.
    pub declared: BTreeSet<String>,
    pub shadertoy: bool,
}

impl Prepared {
    pub fn new(unit: &Unit, entry: &EntryPoint) -> Result<Self, Fault> {
        if reglow_ir::depth(&unit.module) > MAX_DEPTH {
            return Err(Fault::whole(format!("blocks, calls or types nest deeper than the limit of {MAX_DEPTH}")));
        }
        let (mut module, origins) = reglow_ir::canonical(&unit.module, entry);
        if reglow_ir::inlined_size(&module) > MAX_INLINED {
            let message = format!("with its calls inlined, the code is past the limit of {MAX_INLINED} operations");
            return Err(Fault::whole(message));
        }
        if reglow_ir::largest_value(&module) > MAX_VALUE_BYTES {
            return Err(Fault::whole("an array outside a buffer is past the limit of 1 MiB".into()));
        }
        let ports = Ports::of(&mut module);
        let held: BTreeMap<_, _> = unit.uniforms.iter().map(|(global, held)| (global, held.as_slice())).collect();
        let blocks = merge_uniforms(&mut module, |global| held.get(&origins[global.index()]).copied())?;
        let encoded = Packed::new(&(&module, &blocks)).bytes;
        let declared = BTreeSet::from_iter(unit.declared());
        Ok(Self {
            digest: Digest::of_bytes(&encoded),
            bytes: 24 * encoded.len() + 64 * declared.len(),
            module,
            blocks,
            ports,
            locations: unit.locations.clone(),
            declared,
            shadertoy: unit.shadertoy,
        })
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
