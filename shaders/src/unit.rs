//! One stage as a front end leaves it, before it is linked and bound.

use reglow_protocol::Numbers;
use rustc_hash::{FxHashMap, FxHashSet};

/// A module with one entry point, in WebGPU's conventions. It need not be compact, and has no overrides.
///
/// Inputs are the entry point's arguments, or members of them; outputs are its result, or members of that. Those with a
/// location are scalars or vectors, and carry the names that they are matched by (`list[1]`, `m[2]`, `Block.member`).
/// Only the locations of colour outputs are kept, and those of varyings between two WGSL stages. An input that is never
/// read is dropped, and so is a varying that the fragment stage does not read.
///
/// Resources go by the names of their global variables, under any group and binding. The members of a uniform struct
/// without a name stand alone (`tint`), and otherwise follow it (`u.tint`). A block that Reglow fills by position is
/// known by the name of its variable or its type. The sampler `NAME_sampler` belongs to the texture `NAME`.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub module: naga::Module,
    /// By flattened name, as in [`Uniform::name`](reglow_protocol::Uniform::name).
    pub initialisers: FxHashMap<String, Numbers>,
    /// The flattened names of the `u32` uniforms that the user wrote as `bool`.
    pub bools: FxHashSet<String>,
    /// Resources that the source declares and the module lacks.
    pub unused: Vec<String>,
    /// Whether the source is a `mainImage`.
    pub shadertoy: bool,
}
