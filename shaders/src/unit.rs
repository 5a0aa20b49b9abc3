//! One stage as a front end leaves it, before it is linked and bound.

use std::collections::BTreeMap;

use naga::{GlobalVariable, Handle};
use reglow_protocol::{Numbers, Uniform};
use serde::{Deserialize, Serialize};

/// A module with one entry point, in WebGPU's conventions. It need not be compact, and has no overrides.
///
/// Inputs are the entry point's arguments, or members of them; outputs are its result, or members of that. Those with a
/// location are scalars or vectors, and carry the names that they are matched by (`list[1]`, `m[2]`, `Block.member`).
/// An input that is never read is dropped, and so is a varying that the fragment stage does not read.
///
/// Textures, samplers and buffers go by the names of their global variables, under any group and binding. The sampler
/// `NAME_sampler` belongs to the texture `NAME`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unit {
    /// Its spans count bytes of the preprocessed text. Its named variables are the user's.
    #[serde(with = "reglow_ir::with_spans")]
    pub module: naga::Module,
    /// What each global in the uniform space holds, with offsets from its own start. Where there is no default, the
    /// name gives one later.
    pub uniforms: Vec<(Handle<GlobalVariable>, Vec<Uniform>)>,
    /// The attributes and varyings whose locations the user wrote, by name.
    pub locations: BTreeMap<String, u32>,
    /// The initialiser of each uniform that has one, read or not, by its flattened name.
    pub initialisers: BTreeMap<String, Numbers>,
    /// The flattened names of uniforms, textures and buffers that the source declares, and the above lack.
    pub unused: Vec<String>,
    /// Every resource in the order of the source, used or not. Only a unit that is made as declared lists them.
    pub resources: Vec<Declared>,
}

/// A block of uniforms, a buffer, a texture or a sampler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    /// That of its global variable.
    pub name: String,
    pub class: ResourceClass,
    /// The group and binding, if the source states them.
    pub place: Option<[u32; 2]>,
    /// For a sampler that GLSL declares together with a texture: the texture's name.
    pub combined_with: Option<String>,
    pub is_push_constant: bool,
}

impl Declared {
    pub fn new(name: String, class: ResourceClass, place: Option<[u32; 2]>) -> Self {
        Self { name, class, place, combined_with: None, is_push_constant: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ResourceClass {
    Buffer,
    Texture,
    Sampler,
}
