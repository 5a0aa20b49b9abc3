//! What a stage reads, and where it is bound.

mod blocks;
mod defaults;
mod resources;
mod unbound;
mod uses;

pub(crate) use blocks::{Block, merge_uniforms, narrow};
pub(crate) use defaults::{default_source, slider_range};
pub(crate) use resources::{Bound, bind, resource_kind};
pub(crate) use unbound::forget_unbound_variables;
pub(crate) use uses::{Use, Uses};
