//! The probe that draws something about each invocation in place of the picture.

use std::collections::BTreeSet;

use naga::BinaryOperator::{Add, And, Divide, Subtract};
use naga::{
    AddressSpace, Expression, ImageClass, ImageDimension, MathFunction, Module, Scalar, ScalarKind, ShaderStage,
    Statement, StorageAccess, StorageFormat, TypeInner, VectorSize,
};

use super::checks::Hazard;
use super::code::{Code, Global, Types, add_type};
use super::entry::Wrapper;
use super::layout::{Location, Role};
use super::memory::{COUNTERS, Memory, PICTURE_BINDING, add_bound, add_private};
use super::observe::{Observer, observe};
use super::writes::Write;
use crate::{ASSERTION, Id, smooth_location};

/// The varying in which a vertex stage hands its paint on. It is the last that every device has.
const PAINT_LOCATION: u32 = 15;

/// The colours of 0, 3, 15, 63, 255 and 1,023 or more loop turns. Other counts lie between.
pub const TURN_COLOURS: [[f32; 3]; 6] =
    [[0.0, 0.0, 0.0], [0.1, 0.1, 0.7], [0.0, 0.7, 0.5], [0.9, 0.9, 0.0], [1.0, 0.1, 0.0], [1.0, 1.0, 1.0]];

/// The colour of the faults on a line. Neighbouring lines get distant hues.
pub fn line_colour(code_line: u32) -> [f32; 3] {
    let hue = code_line as f32 * 0.618_034;
    [0.0, 1.0, 2.0].map(|third| 0.6 + 0.4 * (std::f32::consts::TAU * (hue + third / 3.0)).cos())
}

/// What to paint.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Brush {
    /// Black, for surfaces that only hide others.
    Nothing,
    /// The last value that one of these code lines writes to a name. If none of them does, it is the value that the
    /// name has when they are last reached.
    Variable {
        code_lines: BTreeSet<u32>,
        name: String,
    },
    LoopTurns,
    /// The [`line_colour`] of the first fault.
    FirstFault,
    /// For a fragment stage: what its vertex stage paints.
    FromVertexStage,
}

/// `cells` for `cells[{}].mass`.
fn variable(name: &str) -> &str {
    name.split(['[', '.']).next().unwrap_or(name)
}

/// The names that some code lines write to, and the other names that have a value in their functions.
pub fn written_names(mut module: Module, code_lines: &BTreeSet<u32>) -> (BTreeSet<String>, BTreeSet<String>) {
    let (types, mut survey) = (Types::add_to(&mut module), Survey::default());
    observe(&mut module, types, &mut survey);
    let functions = survey.functions_on(code_lines);
    let names = |is_wanted: &dyn Fn(&Location, Role) -> bool| {
        let writes = survey.writes.iter().filter(|(at, role, name)| name != ASSERTION && is_wanted(at, *role));
        writes.map(|(.., name)| name.replace("{}", "…")).collect()
    };
    let is_near =
        |at: &Location, role| role == Role::Global && !functions.is_empty() || functions.contains(&at.function);
    (names(&|at, _| code_lines.contains(&at.code_line)), names(&is_near))
}

#[derive(Default)]
struct Survey {
    writes: Vec<(Location, Role, String)>,
    reached: Vec<Location>,
}

impl Survey {
    fn functions_on(&self, code_lines: &BTreeSet<u32>) -> BTreeSet<u32> {
        self.reached.iter().filter(|at| code_lines.contains(&at.code_line)).map(|at| at.function).collect()
    }
}

impl Observer for Survey {
    fn reach(&mut self, _: &Code, at: Location) {
        self.reached.push(at);
    }

    fn write(&mut self, _: &Code, at: Location, write: Write) {
        self.writes.push((at, write.role, write.name));
    }
}

/// Takes a module from [`decode_annotated`](crate::decode_annotated). A compute stage paints the pixel at the X and Y of
/// its invocation. For [`Brush::FirstFault`] this also gives code lines: the counter with the same index notes the
/// first position whose first fault is on that line.
pub fn paint(mut module: Module, brush: &Brush) -> (Module, Vec<u32>) {
    let memory = Memory::add_to(&mut module);
    let types = memory.types;
    let [colour, latest] = [(); 2].map(|()| add_private(&mut module, types.colour));
    let count = add_private(&mut module, types.word);
    let mut fault_lines = Vec::new();
    match brush {
        Brush::Nothing | Brush::FromVertexStage => {}
        Brush::Variable { code_lines, name } => {
            let mut survey = Survey::default();
            observe(&mut module.clone(), types, &mut survey);
            let mut painter = VariablePainter { code_lines, name, colour, latest, read_in: BTreeSet::new() };
            if !survey.writes.iter().any(|(at, _, name)| code_lines.contains(&at.code_line) && painter.is_named(name)) {
                painter.read_in = survey.functions_on(code_lines);
            }
            observe(&mut module, types, &mut painter);
        }
        Brush::LoopTurns => _ = observe(&mut module, types, &mut TurnCounter(count)),
        Brush::FirstFault => {
            let mut finder = FaultFinder { first: count, code_lines: Vec::new() };
            observe(&mut module, types, &mut finder);
            fault_lines = finder.code_lines;
        }
    }

    let mut wrapper = Wrapper::new(module, types);
    wrapper.call();
    let painted = match brush {
        Brush::Nothing | Brush::Variable { .. } => {
            let code = &wrapper.code;
            code.colour([0, 1, 2].map(|channel| code.part(code.get(colour), channel)))
        }
        Brush::FromVertexStage => wrapper
            .input(smooth_location(PAINT_LOCATION), TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 }),
        Brush::LoopTurns => turn_colour(&wrapper.code, wrapper.code.get(count)),
        Brush::FirstFault => {
            let (position, code) = (wrapper.position(), &wrapper.code);
            let first = code.get(count);
            memory.set_number(code, position);
            code.when(code.differs(first, 0), || memory.note(code, code.binary(first, Subtract, code.uint(1))));
            let choose = |other, (&line, index)| {
                code.select(code.equals(first, index), constant(code, line_colour(line)), other)
            };
            fault_lines.iter().zip(1..).fold(constant(code, [0.0; 3]), choose)
        }
    };
    match wrapper.stage {
        ShaderStage::Vertex => wrapper.output(smooth_location(PAINT_LOCATION), painted),
        ShaderStage::Compute => store_pixel(&mut wrapper, memory, painted),
        _ => {}
    }
    (wrapper.finish(Some(painted)), fault_lines)
}

fn constant(code: &Code, colour: [f32; 3]) -> Id {
    code.colour(colour.map(|channel| code.float(channel)))
}

fn turn_colour(code: &Code, turns: Id) -> Id {
    let turns = code.binary(code.convert(turns, ScalarKind::Float), Add, code.float(1.0));
    let level = code.binary(code.math(MathFunction::Log2, &[turns]), Divide, code.float(2.0));
    TURN_COLOURS[1..].iter().zip(0_u8..).fold(constant(code, TURN_COLOURS[0]), |below, (&next, step)| {
        let share = code.math(MathFunction::Saturate, &[code.binary(level, Subtract, code.float(step.into()))]);
        code.math(MathFunction::Mix, &[below, constant(code, next), share])
    })
}

fn store_pixel(wrapper: &mut Wrapper, memory: Memory, value: Id) {
    let class = ImageClass::Storage { format: StorageFormat::Rgba16Float, access: StorageAccess::STORE };
    let module = &mut wrapper.module;
    let ty = add_type(module, TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class });
    let picture = add_bound(module, AddressSpace::Handle, PICTURE_BINDING, ty);
    let ty = add_type(module, TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 });
    let ([x, y, z], code) = (wrapper.position(), &wrapper.code);
    let height = memory.flipped_height(code);
    let y = code.select(code.equals(height, 0), y, code.binary(height, Subtract, code.binary(y, Add, code.uint(1))));
    let coordinate = code.add(Expression::Compose { ty, components: vec![x, y] });
    code.when(code.equals(z, 0), || {
        code.push(Statement::ImageStore { image: code.pointer(picture), coordinate, array_index: None, value });
    });
}

struct VariablePainter<'a> {
    code_lines: &'a BTreeSet<u32>,
    name: &'a str,
    colour: Global,
    /// The variable's value so far, where the lines only read it.
    latest: Global,
    /// The functions of the lines, if they only read it.
    read_in: BTreeSet<u32>,
}

impl VariablePainter<'_> {
    fn is_named(&self, name: &str) -> bool {
        name == self.name || variable(name) == self.name
    }
}

impl Observer for VariablePainter<'_> {
    fn reach(&mut self, code: &Code, at: Location) {
        if !self.read_in.is_empty() && self.code_lines.contains(&at.code_line) {
            code.set(self.colour, code.get(self.latest));
        }
    }

    fn write(&mut self, code: &Code, at: Location, write: Write) {
        let target = match self.read_in.is_empty() {
            _ if !self.is_named(&write.name) => return,
            true if self.code_lines.contains(&at.code_line) => self.colour,
            false if write.role == Role::Global || self.read_in.contains(&at.function) => self.latest,
            _ => return,
        };
        let channel = |index: usize| match write.numbers.get(if write.numbers.len() == 1 { 0 } else { index }) {
            Some(&(number, _)) => code.convert(number, ScalarKind::Float),
            None => code.float(0.0),
        };
        code.set(target, code.colour([0, 1, 2].map(channel)));
    }
}

struct TurnCounter(Global);

impl Observer for TurnCounter {
    fn turn(&mut self, code: &Code, _: Location) {
        code.set(self.0, code.binary(code.get(self.0), Add, code.uint(1)));
    }
}

struct FaultFinder {
    /// An index into `code_lines`, plus one.
    first: Global,
    code_lines: Vec<u32>,
}

impl Observer for FaultFinder {
    const WANTS_HAZARDS: bool = true;

    fn hazard(&mut self, code: &Code, at: Location, hazard: Hazard) {
        // Past the last counter, lines share the one before them.
        if self.code_lines.last() != Some(&at.code_line) && self.code_lines.len() < COUNTERS as usize {
            self.code_lines.push(at.code_line);
        }
        let first = code.get(self.first);
        let is_first = code.binary(hazard.occurred, And, code.equals(first, 0));
        code.set(self.first, code.select(is_first, code.uint(self.code_lines.len() as u32), first));
    }
}
