//! Rewrites of naga modules.

mod builder;
mod canonical;
mod exponents;
mod live;
mod rewrite;
mod size;
mod tunable;
mod veil;
mod visit;

pub use builder::Builder;
pub use canonical::canonical;
pub use rewrite::rewrite;
pub use size::{depth, inlined_size, largest_value};
pub use tunable::{Selection, Tunable};
pub use veil::veil_uniforms;
pub use visit::{functions, operands, statement_operands, statements, walk};

/// The most bytes that one uniform buffer binds on common devices.
pub const MAX_BLOCK_BYTES: u32 = 64 << 10;

type Id = naga::Handle<naga::Expression>;
