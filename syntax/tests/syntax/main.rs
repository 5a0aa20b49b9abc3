//! The syntax layer, through its public interface.

mod lexer;
mod outline;
mod typing;
