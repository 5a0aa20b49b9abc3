//! Reads GLSL and WGSL as text, for the compiler, the hosts and the language server alike.
//!
//! The [`Lexer`] cuts text into tokens. An [`Outline`] lists what a text declares and which declaration each name
//! refers to. A [`Resolver`] joins the outlines of several files, and works out types. All accept any text, before or
//! after preprocessing, because code that is being typed seldom compiles.
//!
//! This crate does not decide whether a shader is valid, which is the job of glslang and naga. It reads no files and
//! expands no macros, so it sees every branch of an `#if`, and no name that a macro declares.

mod advice;
mod builtins;
mod comments;
mod entry;
mod lexer;
mod outline;
mod resolver;
mod suggest;
mod types;
mod typing;

pub use advice::{MISSING_BRACE, Mismatch, STILL_OPEN, conversion};
pub use builtins::{Builtin, Signature, WGSL_ATTRIBUTES, WGSL_BUILTIN_VALUES, builtin, builtins, keywords, type_names};
pub use comments::{DEFAULT_MARK, asserted_condition};
pub use entry::entry_stages;
pub use lexer::{
    Lexer, Token, TokenKind, block_comment_length, continuation_length, is_name, line_comment_length, mentions,
};
pub use outline::{Call, Declaration, DeclarationKind, Import, Outline, Target, Use};
pub use reglow_protocol::Language;
pub use resolver::{LinkedFile, Resolver};
pub use suggest::{did_you_mean, nearest, offered_name};
pub use types::{Scalar, Symbol, Type};
pub use typing::Candidate;
