//! The limits on a module that keep drivers, and Reglow's own passes, from running out of stack or time.

use naga::Module;

use crate::entry::Fault;

/// The deepest that blocks, calls and types nest. Everything that reads a module recurses this far.
pub(crate) const MAX_DEPTH: usize = 1024;

/// Past this many operations, a driver takes minutes and gigabytes to compile a stage.
const MAX_INLINED: u64 = 8_000_000;

/// Drivers crash on variables that outgrow their stack.
const MAX_VALUE_BYTES: u32 = 1 << 20;

/// This comes before any pass that recurses.
pub(crate) fn check_depth(module: &Module) -> Result<(), Fault> {
    let Some((name, _)) = reglow_ir::depths(module).find(|&(_, depth)| depth > MAX_DEPTH) else { return Ok(()) };
    let place = name.map_or_else(String::new, |name| format!("in `{name}`, "));
    let message = format!("{place}blocks, calls or types nest deeper than the limit of {MAX_DEPTH}");
    Err(Fault::at(name.unwrap_or_default(), message))
}

/// `module` holds only what its entry point uses.
pub(crate) fn check_size(module: &Module) -> Result<(), Fault> {
    if let Some((name, _)) = reglow_ir::inlined_sizes(module).find(|&(_, size)| size > MAX_INLINED) {
        let name = name.unwrap_or("main");
        let message = format!("with its calls inlined, `{name}` is past the limit of {MAX_INLINED} operations");
        return Err(Fault::at(name, message));
    }
    if let Some((name, _)) = reglow_ir::value_sizes(module).find(|&(_, bytes)| bytes > MAX_VALUE_BYTES) {
        let name = name.unwrap_or("main");
        return Err(Fault::at(
            name,
            format!("`{name}` holds an array that is past the limit of 1 MiB outside a buffer"),
        ));
    }
    Ok(())
}
