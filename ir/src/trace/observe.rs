//! Walks the user's code, and lets an observer add code of its own wherever something happens.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Arena, Block, Expression, Function, FunctionArgument, LocalVariable, Module, Span, Statement, TypeInner};

use super::checks::{Hazard, Hazards};
use super::code::{Code, Types};
use super::layout::{Location, Role};
use super::writes::Write;
use crate::{Id, blocks_mut, position};

/// What a probe does about the events in the user's code. Code that it adds runs at the event.
#[allow(unused_variables)]
pub(super) trait Observer {
    /// Whether [`Self::hazard`] does anything.
    const WANTS_HAZARDS: bool = false;

    /// Before each statement.
    fn reach(&mut self, code: &Code, at: Location) {}
    fn write(&mut self, code: &Code, at: Location, write: Write) {}
    /// Before a call of the function with this index.
    fn call(&mut self, code: &Code, at: Location, function: u32) {}
    /// At the start of a loop's body, once its condition has held.
    fn turn(&mut self, code: &Code, at: Location) {}
    fn hazard(&mut self, code: &Code, at: Location, hazard: Hazard) {}
    /// Before anything that may jump, and at the end of each block.
    fn end_run(&mut self, code: &Code) {}
    fn discard(&mut self, code: &Code) {}
}

/// A function as it was before any code was added.
pub(super) struct Original<'a> {
    pub module: &'a Module,
    pub arguments: &'a [FunctionArgument],
    pub locals: &'a Arena<LocalVariable>,
    pub expressions: &'a Arena<Expression>,
    typifier: Typifier,
}

impl Original<'_> {
    pub fn ty(&self, expression: Id) -> &TypeInner {
        self.typifier.get(expression, &self.module.types)
    }
}

/// Gives the name of each function and the location of each loop, as locations count them.
pub(super) fn observe(module: &mut Module, types: Types, observer: &mut impl Observer) -> (Vec<String>, Vec<Location>) {
    let mut loops = Vec::new();
    let called = module.functions.iter().map(|(handle, function)| (function, module.functions.get_span(handle)));
    let all = called.chain([(&module.entry_points[0].function, Span::UNDEFINED)]);
    let observed = all.zip(0..).map(|((function, span), index)| {
        let Function { arguments, local_variables: locals, expressions, .. } = function;
        let mut typifier = Typifier::new();
        if let Some((last, _)) = expressions.iter().next_back() {
            let context = ResolveContext::with_locals(module, locals, arguments);
            typifier.grow(last, expressions, &context).expect("a linked module is valid");
        }
        let original = Original { module, arguments, locals, expressions, typifier };
        let code = Code::new(Function { body: Block::new(), ..function.clone() }, types);
        let here = Location { code_line: 0, function: index, in_loop: None, in_header: false };
        let hazards = Hazards::of(&original);
        let mut walker = Walker { code: &code, original: &original, hazards, observer, loops: &mut loops, here };
        if let Some(at) = walker.at(span) {
            original.parameters(&code).into_iter().for_each(|write| walker.observer.write(&code, at, write));
        }
        walker.statements(function.body.clone(), None);
        code.finish()
    });
    let observed = Vec::from_iter(observed);
    let names = Vec::from_iter(observed.iter().map(|function| function.name.clone().unwrap_or_default()));
    crate::functions(module).zip(observed).for_each(|(function, observed)| *function = observed);
    (names, loops)
}

struct Walker<'a, O> {
    code: &'a Code,
    original: &'a Original<'a>,
    hazards: Hazards,
    observer: &'a mut O,
    loops: &'a mut Vec<Location>,
    /// The function and loop that are being walked.
    here: Location,
}

impl<O: Observer> Walker<'_, O> {
    /// `None` in code that the user did not write.
    fn at(&self, span: Span) -> Option<Location> {
        position(span).map(|code_line| Location { code_line, ..self.here })
    }

    /// Pushes a block's statements. If it is a loop's body, `turn` has the loop's span and how many of the statements
    /// test its condition.
    fn statements(&mut self, block: Block, turn: Option<(Span, usize)>) {
        let continued = Vec::from_iter((0..block.len()).map(|index| self.original.is_continued(&block, index)));
        let mut statements = block.span_into_iter().zip(continued);
        if let Some((span, header)) = turn {
            self.here.in_header = true;
            statements.by_ref().take(header).for_each(|((it, span), continued)| self.statement(it, span, continued));
            self.here.in_header = false;
            self.at(span).into_iter().for_each(|at| self.observer.turn(self.code, at));
        }
        statements.for_each(|((statement, span), is_continued)| self.statement(statement, span, is_continued));
        self.observer.end_run(self.code);
    }

    fn nested(&mut self, block: &mut Block, turn: Option<(Span, usize)>) {
        *block = self.code.block(|| self.statements(std::mem::take(block), turn));
    }

    /// `is_continued` marks a store that the next one completes.
    fn statement(&mut self, mut statement: Statement, span: Span, is_continued: bool) {
        let (code, original, at) = (self.code, self.original, self.at(span));
        if let Statement::Emit(range) = statement {
            code.push(Statement::Emit(range.clone()));
            for expression in range.filter(|_| O::WANTS_HAZARDS) {
                let Some(at) = self.at(original.expressions.get_span(expression)) else { continue };
                for hazard in self.hazards.at(code, original, expression) {
                    self.observer.hazard(code, at, hazard);
                }
            }
            return;
        }
        if let Some(at) = at {
            self.observer.reach(code, at);
            match statement {
                Statement::Call { function, .. } => self.observer.call(code, at, function.index() as u32),
                Statement::Return { value: Some(value) } => {
                    let write = original.whole(code, "return".into(), Role::Return, value, original.ty(value));
                    write.into_iter().for_each(|write| self.observer.write(code, at, write));
                }
                _ => {}
            }
        }
        if let Statement::Store { .. } | Statement::Atomic { .. } | Statement::ImageStore { .. } = statement {
            code.push(statement.clone());
            if let Some(at) = at.filter(|_| !is_continued) {
                original.written(code, &statement).into_iter().for_each(|write| self.observer.write(code, at, write));
            }
            return;
        }
        self.observer.end_run(code);
        match &mut statement {
            Statement::Kill => self.observer.discard(code),
            Statement::Loop { body, continuing, .. } if let Some(at) = at => {
                let outer = self.here;
                self.here.in_loop = Some(self.loops.len() as u32);
                self.loops.push(at);
                let header = header_length(body, span);
                self.nested(body, Some((span, header)));
                self.here.in_header = true;
                self.nested(continuing, None);
                self.here = outer;
            }
            other => blocks_mut(other).for_each(|block| self.nested(block, None)),
        }
        // Later rewrites may need to know where a loop is.
        code.builder.borrow_mut().span = span;
        code.push(statement);
    }
}

/// How many statements at the start of a loop's body come from its `for` or `while`: those on that line, up to the one
/// that does nothing but leave the loop.
fn header_length(body: &Block, of_loop: Span) -> usize {
    let is_test = |statement: &Statement| match statement {
        Statement::If { accept, reject, .. } => {
            matches!((&accept[..], &reject[..]), ([Statement::Break], []) | ([], [Statement::Break]))
        }
        _ => false,
    };
    let on_line =
        |&(statement, &span): &(&Statement, &Span)| span == of_loop || matches!(statement, Statement::Emit(_));
    body.span_iter().take_while(on_line).position(|(statement, _)| is_test(statement)).map_or(0, |index| index + 1)
}
