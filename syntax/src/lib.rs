//! Reads GLSL and WGSL as text, for the compiler, the hosts and the language server alike.
//!
//! The [`Lexer`] cuts text into tokens. An [`Outline`] lists what a text declares and which declaration each name
//! refers to. Both accept any text, before or after preprocessing, because code that is being typed seldom compiles.
//!
//! This crate does not decide whether a shader is valid, which is the job of glslang and naga. It reads no files and
//! expands no macros, so it sees every branch of an `#if`, and no name that a macro declares.

mod entry;
mod lexer;
mod outline;
mod suggest;

pub use entry::entry_stages;
pub use lexer::{
    Lexer, Token, TokenKind, block_comment_length, continuation_length, is_name, line_comment_length, mentions,
};
pub use outline::{Declaration, DeclarationKind, Import, Outline, Target, Use};
pub use reglow_protocol::Language;
pub use suggest::{did_you_mean, nearest};
