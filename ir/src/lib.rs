//! Rewrites of naga modules.

mod builder;
mod canonical;
mod exponents;
mod live;
mod rewrite;
mod size;
mod spans;
pub mod trace;
mod tunable;
mod veil;
mod visit;

pub use builder::Builder;
pub use canonical::{Form, canonical, canonical_as};
pub use live::{ASSERTION, Keep, live_expressions};
pub use rewrite::{rewrite, rewrite_keeping};
pub use size::{depths, inlined_size, inlined_sizes, value_sizes};
pub use spans::{
    blocks_mut, decode_annotated, encode_annotated, loop_spans, position, span_at, walk_spans, with_spans,
};
pub use tunable::{Selection, Tunable};
pub use veil::veil_uniforms;
pub use visit::{functions, operands, root, statement_operands, statements, walk};

/// The most bytes that one uniform buffer binds on common devices.
pub const MAX_BLOCK_BYTES: u32 = 64 << 10;

type Id = naga::Handle<naga::Expression>;
