//! What Reglow offers to editors: the language server in [`lsp`] and the debug adapter in [`dap`].
//!
//! It speaks the editors' protocols, and holds no knowledge of its own. Diagnostics come from the same engine as those of
//! `reglow check`, names and types from `reglow_syntax`, what another tool declares from that tool's host, and values
//! from a trace. It opens no GPU.

pub mod dap;
mod identity;
pub mod lsp;
