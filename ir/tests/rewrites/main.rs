//! Each rewrite keeps a module valid, and keeps what it draws.

mod budget;
mod device;
mod drafts;
mod maths;
mod nesting;
mod programs;
mod promotion;
mod tables;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, ResourceBinding};

/// Where the tests bind the one buffer that a rewrite adds.
const BUFFER: ResourceBinding = ResourceBinding { group: 0, binding: 0 };

#[track_caller]
fn assert_valid(module: &Module) {
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).unwrap();
}

fn canonical(module: &Module) -> Module {
    reglow_ir::canonical(module, &module.entry_points[0]).0
}

#[track_caller]
fn compile(source: &str) -> Module {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    assert_valid(&module);
    canonical(&module)
}

/// A stage that runs `body`, which sees the pixel's index as `n` and sets `out`. Both are `u32`s.
fn stage(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\n@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) u32 {{\n\
         let n = u32(at.y) * {}u + u32(at.x); var out = 0u;\n{body}\nreturn out; }}",
        device::SIDE
    )
}
