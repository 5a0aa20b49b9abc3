//! Rewrites of naga modules.

mod builder;
mod canonical;
mod depth;
mod exponents;
mod live;
mod rewrite;
mod tunable;
mod veil;
mod visit;

pub use builder::Builder;
pub use canonical::canonical;
pub use depth::{depth, inlined_size};
pub use rewrite::rewrite;
pub use tunable::{Selection, Tunable};
pub use veil::veil_uniforms;
pub use visit::{functions, operands, statement_operands, statements, walk};

/// The most bytes that one uniform buffer binds on common devices.
pub const MAX_BLOCK_BYTES: u32 = 64 << 10;

type Id = naga::Handle<naga::Expression>;
