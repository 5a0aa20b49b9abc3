//! What a stage reads, and where it is bound.

mod blocks;
mod declarations;
mod defaults;
mod resources;
mod uses;

pub(crate) use blocks::{Block, merge_uniforms};
pub(crate) use declarations::Declarations;
pub(crate) use defaults::{default_source, slider_range};
pub(crate) use resources::{Bound, bind};
pub(crate) use uses::uses;
