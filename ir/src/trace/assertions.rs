//! The probe that finds where assertions fail.

use naga::{Expression, Module, UnaryOperator};

use super::code::Code;
use super::entry::Wrapper;
use super::layout::Location;
use super::memory::{COUNTERS, Memory};
use super::observe::{Observer, observe};
use super::writes::Write;
use crate::ASSERTION;

/// Takes a module from [`decode_annotated`](crate::decode_annotated). Also gives the code line of each assertion. The
/// counter with the same index notes the first position at which that assertion fails.
pub fn check_assertions(mut module: Module) -> (Module, Vec<u32>) {
    let memory = Memory::add_to(&mut module);
    let mut assertions = Assertions { memory, code_lines: Vec::new() };
    observe(&mut module, memory.types, &mut assertions);
    let mut wrapper = Wrapper::new(module, memory.types);
    let position = wrapper.position();
    memory.set_number(&wrapper.code, position);
    wrapper.call();
    (wrapper.finish(None), assertions.code_lines)
}

struct Assertions {
    memory: Memory,
    code_lines: Vec<u32>,
}

impl Observer for Assertions {
    fn write(&mut self, code: &Code, at: Location, write: Write) {
        if let (ASSERTION, [(holds, _)], index @ ..COUNTERS) =
            (&*write.name, &write.numbers[..], self.code_lines.len() as u32)
        {
            let fails = code.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr: *holds });
            code.when(fails, || self.memory.note(code, code.uint(index)));
            self.code_lines.push(at.code_line);
        }
    }
}
