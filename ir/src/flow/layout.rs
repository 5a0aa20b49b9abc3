//! A graph turned back into statements.
//!
//! A piece that only one other leads to is nested in that one. Every other stands under `if state == its number`, in an
//! order where jumps go forward. The pieces between one shared call and the next go in a loop around that call.

use naga::BinaryOperator::{Equal, GreaterEqual, Less, Subtract};
use naga::{Block, Expression, Literal, Scalar, Span, Statement, SwitchCase};

use super::graph::{END, Exit, Graph, START};
use super::{Sketch, when};
use crate::Id;
use crate::edit::scalar_type;

/// What is added to the state for each kind of piece. One comparison then tells whether a loop is over, and another
/// whether the call is due.
const IN_LOOP: u32 = 1 << 24;
const IN_INNER_LOOP: u32 = 1 << 25;
const CALLING: u32 = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Before,
    InnerLoop,
    Loop,
    After,
}

impl Exit {
    fn targets(&self) -> Vec<usize> {
        match self {
            Self::None => Vec::new(),
            Self::Jump(target) | Self::Call(target) => vec![*target],
            Self::Branch(_, targets, _) => targets.to_vec(),
            Self::Switch(_, cases, _) => cases.iter().map(|&(_, target)| target).collect(),
        }
    }
}

struct Layout<'a, 'b> {
    graph: &'a mut Graph<'b>,
    state: Id,
    zones: Vec<Zone>,
    /// Whether each piece stands under a test of the state.
    is_tested: Vec<bool>,
    max_depth: usize,
}

impl Graph<'_> {
    /// Pieces nest no deeper than `max_depth`. The loop around a shared call gets `span`. With an `inner` span, the call
    /// and the pieces of the innermost loops get a loop of their own within that one.
    pub fn lay_out(&mut self, max_depth: usize, span: Span, inner: Option<Span>) -> Block {
        let targets: Vec<_> = self.pieces.iter().map(|piece| piece.exit.targets()).collect();
        let is_call: Vec<_> = self.pieces.iter().map(|piece| matches!(piece.exit, Exit::Call(_))).collect();
        let order = forward_order(&targets, &is_call);
        let mut position = vec![0; targets.len()];
        order.iter().enumerate().for_each(|(at, &piece)| position[piece] = at);
        let mut sources = vec![Vec::new(); targets.len()];
        order.iter().for_each(|&from| targets[from].iter().for_each(|&to| sources[to].push(from)));

        // These jumps wait for the loop's next turn.
        let jumps = order.iter().flat_map(|&from| targets[from].iter().map(move |&to| (from, to)));
        let late: Vec<_> =
            jumps.clone().filter(|&(from, to)| is_call[from] || position[to] <= position[from]).collect();
        let follows_late = reachable(&targets, late.iter().map(|&(_, to)| to));
        let leads_to_late = reachable(&sources, late.iter().map(|&(from, _)| from));
        let zone = |piece: usize| match (follows_late[piece] || piece < START, leads_to_late[piece]) {
            (false, _) => Zone::Before,
            (true, true) if inner.is_some() && self.pieces[piece].is_innermost => Zone::InnerLoop,
            (true, true) => Zone::Loop,
            (true, false) => Zone::After,
        };
        let zones: Vec<_> = (0..targets.len()).map(zone).collect();
        let is_tested = (0..targets.len()).map(|piece| match sources[piece][..] {
            [only] => piece < START || is_call[only] || zones[only] != zones[piece],
            _ => true,
        });
        let enters_without_call = |(from, to): (usize, usize)| zones[from] == Zone::Before && zones[to] != Zone::Before;
        let calls_each_turn = inner.is_none()
            && late.iter().all(|&(from, _)| is_call[from])
            && !jumps.filter(|&(from, _)| !is_call[from]).any(enters_without_call);

        let state = self.function.local(scalar_type(self.module, Scalar::U32));
        let mut layout = Layout { is_tested: is_tested.collect(), graph: self, state, zones, max_depth };
        let mut block = layout.nested(START, 0);
        layout.zone(Zone::Before, &order, &mut block);
        if !late.is_empty() {
            let mut body = layout.call(calls_each_turn);
            if let Some(span) = inner {
                layout.zone(Zone::InnerLoop, &order, &mut body);
                body = layout.repeat(body, IN_INNER_LOOP, span);
            }
            layout.zone(Zone::Loop, &order, &mut body);
            block.append(&mut layout.repeat(body, IN_LOOP, span));
        }
        layout.zone(Zone::After, &order, &mut block);
        block
    }
}

impl Layout<'_, '_> {
    fn zone(&mut self, zone: Zone, order: &[usize], block: &mut Block) {
        let falls_through = order.contains(&END);
        for &piece in order {
            if self.zones[piece] != zone || !self.is_tested[piece] || piece == START || piece == END {
                continue;
            }
            let mut body = self.nested(piece, 0);
            // Compilers want to see that a function ends in a `return`.
            if !falls_through && piece < START && order.last() == Some(&piece) {
                block.append(&mut body);
            } else {
                let is_due = self.graph.function.test(self.state, Equal, Literal::U32(self.number(piece)));
                block.push(when(is_due, body), Span::UNDEFINED);
            }
        }
    }

    fn number(&self, piece: usize) -> u32 {
        match self.zones[piece] {
            Zone::InnerLoop => piece as u32 + IN_INNER_LOOP,
            Zone::Loop => piece as u32 + IN_LOOP,
            Zone::Before | Zone::After => piece as u32,
        }
    }

    /// A loop that runs `body` until the state is below `least`.
    fn repeat(&mut self, mut body: Block, least: u32, span: Span) -> Block {
        let is_over = self.graph.function.test(self.state, Less, Literal::U32(least));
        body.push(when(is_over, Block::from_vec(vec![Statement::Break])), Span::UNDEFINED);
        let mut block = Block::new();
        block.push(Statement::Loop { body, continuing: Block::new(), break_if: None }, span);
        block
    }

    fn set_state(&mut self, number: u32) -> Block {
        Block::from_vec(vec![self.graph.function.store(self.state, Literal::U32(number))])
    }

    fn go_to(&mut self, piece: usize, depth: usize) -> Block {
        self.is_tested[piece] |= depth > self.max_depth;
        if self.is_tested[piece] { self.set_state(self.number(piece)) } else { self.nested(piece, depth) }
    }

    /// A piece, with those that are nested in it.
    fn nested(&mut self, piece: usize, depth: usize) -> Block {
        let mut block = std::mem::take(&mut self.graph.pieces[piece].body);
        match std::mem::take(&mut self.graph.pieces[piece].exit) {
            Exit::None => {}
            Exit::Jump(next) => block.append(&mut self.go_to(next, depth)),
            Exit::Call(next) => block.append(&mut self.set_state(CALLING + self.number(next))),
            Exit::Branch(condition, targets, span) => {
                let [accept, reject] = targets.map(|target| self.go_to(target, depth + 1));
                block.push(Statement::If { condition, accept, reject }, span);
            }
            Exit::Switch(selector, cases, span) => {
                let case =
                    |(value, target)| SwitchCase { value, body: self.go_to(target, depth + 1), fall_through: false };
                block.push(Statement::Switch { selector, cases: cases.into_iter().map(case).collect() }, span);
            }
        }
        block
    }

    fn call(&mut self, is_always_due: bool) -> Block {
        let (function, Some(shared)) = (&mut *self.graph.function, &self.graph.shared) else { return Block::new() };
        let argument =
            |&(variable, is_pointer): &(Id, bool)| if is_pointer { variable } else { function.load(variable) };
        let arguments = shared.arguments.iter().map(argument).collect();
        let result = shared.result.map(|_| function.add(Expression::CallResult(shared.callee)));
        let mut call = vec![Statement::Call { function: shared.callee, arguments, result }];
        call.extend(shared.result.zip(result).map(|(pointer, value)| Statement::Store { pointer, value }));
        let value = function.test(self.state, Subtract, Literal::U32(CALLING));
        call.push(Statement::Store { pointer: self.state, value });
        let call = Block::from_vec(call);
        if is_always_due {
            return call;
        }
        Block::from_vec(vec![when(function.test(self.state, GreaterEqual, Literal::U32(CALLING)), call)])
    }
}

/// The pieces that can run, ordered so that as many jumps as possible go forward, and with the ways out last.
fn forward_order(targets: &[Vec<usize>], is_call: &[bool]) -> Vec<usize> {
    let (mut seen, mut order, mut roots) = (vec![false; targets.len()], Vec::new(), vec![START]);
    while let Some(root) = roots.pop() {
        let mut path = vec![(root, false)];
        while let Some((piece, is_done)) = path.pop() {
            if is_done {
                order.push(piece);
            } else if !std::mem::replace(&mut seen[piece], true) {
                path.push((piece, true));
                if is_call[piece] {
                    roots.extend(&targets[piece]);
                } else {
                    path.extend(targets[piece].iter().map(|&target| (target, false)));
                }
            }
        }
    }
    let inner = order.into_iter().rev().filter(|&piece| piece >= START);
    inner.chain((0..START).filter(|&piece| seen[piece])).collect()
}

fn reachable(edges: &[Vec<usize>], from: impl Iterator<Item = usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; edges.len()], Vec::from_iter(from));
    while let Some(piece) = pending.pop() {
        if !std::mem::replace(&mut seen[piece], true) {
            pending.extend(&edges[piece]);
        }
    }
    seen
}
