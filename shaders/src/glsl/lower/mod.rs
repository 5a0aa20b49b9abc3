//! glslang's SPIR-V to a naga module in WebGPU's conventions.
//!
//! glslang is run under OpenGL's rules, so its output has what Vulkan's SPIR-V, and so naga's own reader, does not:
//! loose uniforms with initialisers, bools in memory, combined samplers inside structs and arguments, and varyings
//! without locations. In return it is unoptimised, and mirrors the structure of the source.
//!
//! Only what `main` reaches is lowered, in the order that it is reached, and each use of a constant is a literal of its
//! own. So unused code leaves no trace in the module, and editing a number changes nothing else.

mod arithmetic;
mod atomics;
mod calls;
mod declared;
mod flow;
mod images;
mod interface;
mod math;
mod memory;
mod module;
mod packing;
mod points;
mod sampling;
mod spirv;
mod sums;
mod ty;
mod uniforms;
mod unsupported;
mod writer;

use naga::ShaderStage;

use self::module::Lowering;
use self::spirv::Spirv;
use self::unsupported::Result;
pub use self::unsupported::Unsupported;
use crate::Unit;

/// How uniforms and inputs are laid out.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Layout {
    /// Only what the code reads, as Reglow runs it.
    Compact,
    /// All that the source declares, as it declares it.
    Declared,
}

/// The result of lowering one stage.
pub struct Lowered {
    pub unit: Unit,
    /// Whether `double`s were computed as `float`s.
    pub narrowed: bool,
}

/// `source` is what `words` were compiled from, and gives the order of declarations. `lines` has, for each line that
/// glslang read, its offset in `source`. The module's spans point at the first token of their line.
pub fn lower(
    words: &[u32],
    (stage, layout): (ShaderStage, Layout),
    source: &str,
    lines: &[Option<usize>],
) -> Result<Lowered> {
    let spirv = Spirv::parse(words)?;
    let first_token = |start: usize| {
        let line = source.get(start..)?.lines().next()?;
        Some(start + line.len() - line.trim_ascii_start().len())
    };
    let lines = Vec::from_iter(lines.iter().map(|start| start.and_then(first_token)));
    let lowering = Lowering::new(&spirv, stage, &lines);
    let resources = (layout == Layout::Declared).then(|| lowering.declare_blocks(source)).transpose()?;
    let main = lowering.function(spirv.entry, Vec::new())?;
    lowering.add_entry_point(main, source)?;
    let mut unit = lowering.finish();
    if let Some(resources) = resources {
        declared::list_resources(&spirv, &mut unit, resources);
    }
    // This comes so early so that no `else if` chain is too deep for whatever reads the module next.
    reglow_ir::flatten(&mut unit.module);
    Ok(Lowered { unit, narrowed: spirv.has_doubles })
}
