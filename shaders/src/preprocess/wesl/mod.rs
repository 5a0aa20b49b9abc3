//! WESL, which is WGSL with imports and conditional attributes.
//!
//! `conditions` removes what an `@if` rules out, `packages` finds a module's file, `modules` collects the declarations
//! that the shader uses, and `names` keeps them apart in the one text that results.
//!
//! The `wesl` crate does the same through a syntax tree, which it prints anew. That loses the lines that errors and the
//! debugger report, and it can read neither directives nor half-typed code.

mod conditions;
mod modules;
mod names;
mod packages;

use self::modules::Linker;
pub use self::packages::{Module, Packages};
use super::expanded::Expanded;
use super::loader::{Job, Loader};
use super::run::Step;

/// Adds what `root` imports to it. After an error, `root` still lists the modules that were read.
pub(super) fn link(loader: &Loader, job: Job, root: &mut Expanded) -> Step {
    conditions::apply(root, &job.spec.defines)?;
    // Every import has a `::`, except that of a whole package, which is of no use without one.
    if !root.text.contains("::") {
        return Ok(());
    }
    let mut linker = Linker::new(loader, job);
    let linked = linker.collect(root);
    let edits = if linked.is_ok() { names::edits(&linker) } else { Vec::new() };
    if let Some(joined) = linker.join(edits) {
        *root = joined;
    }
    linked
}
