//! Loops that count from one number to another, as `for (int i = 0; i < 8; i++)` does.

use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction, Statement,
    UnaryOperator,
};

use crate::Id;
use crate::visit::{blocks, contains, root};

/// Drivers unroll no loop of more turns.
pub(crate) const MAX_UNROLLED: f64 = 32.0;

#[derive(Clone, Default)]
pub(crate) struct LoopFacts {
    /// The most turns that the loop can take, if its own code proves that.
    pub turns: Option<f64>,
    /// Whether its own code proves that it gets past its first test.
    pub is_entered: bool,
    /// Whether `bound` only caps another, so that `turns` says little about the usual number.
    pub is_capped: bool,
    /// The literal in its bound, even if that is `AA + min(iFrame, 0)`, which is how people stop a driver's unrolling.
    pub hint: Option<f64>,
    /// The literal that its first test compares with, and that literal's value.
    pub bound: Option<(Id, f64)>,
    /// The literals that its counter starts at and steps by.
    pub counting: Vec<Id>,
}

/// The facts of each loop, in the order of [`statements`](crate::statements).
pub(crate) fn loops(function: &Function) -> Vec<LoopFacts> {
    let mut found = Vec::new();
    search(&function.expressions, &function.body, &mut found);
    found
}

/// The condition of an `if` that does nothing but leave a loop, and the value for which it does.
pub(crate) fn exit_test(statement: &Statement) -> Option<(Id, bool)> {
    let Statement::If { condition, accept, reject } = statement else { return None };
    match (&accept[..], &reject[..]) {
        ([], [Statement::Break]) => Some((*condition, false)),
        ([Statement::Break], []) => Some((*condition, true)),
        _ => None,
    }
}

fn search(expressions: &Arena<Expression>, block: &Block, found: &mut Vec<LoopFacts>) {
    for (index, statement) in block.iter().enumerate() {
        if let Statement::Loop { body, continuing, .. } = statement {
            let mut facts = LoopFacts::default();
            Reader { expressions }.count(&block[..index], body, continuing, &mut facts);
            found.push(facts);
        }
        blocks(statement).for_each(|inner| search(expressions, inner, found));
    }
}

struct Reader<'a> {
    expressions: &'a Arena<Expression>,
}

impl Reader<'_> {
    /// Fills in `facts` for as long as the loop fits the pattern. `before` are the statements that lead up to it.
    fn count(&self, before: &[Statement], body: &Block, continuing: &Block, facts: &mut LoopFacts) -> Option<()> {
        let test =
            body.iter().position(|statement| !matches!(statement, Statement::Emit(_) | Statement::Store { .. }))?;
        self.count_by(self.goes_on_while(&body[test])?, before, [body, continuing], facts)
    }

    /// The same for a loop that goes on only while `condition` holds.
    fn count_by(&self, condition: Id, before: &[Statement], blocks: [&Block; 2], facts: &mut LoopFacts) -> Option<()> {
        use BinaryOperator::{Greater, GreaterEqual, Less, LessEqual};
        let Expression::Binary { op, left, right } = self.expressions[condition] else { return None };
        if op == BinaryOperator::LogicalAnd {
            let counted = |part| self.count_by(part, before, blocks, facts).and(facts.turns);
            let found = [right, left].into_iter().find_map(counted);
            facts.is_entered = false;
            return found.map(drop);
        }
        let ([body, continuing], is_swapped) = (blocks, self.number(left).is_some());
        let (counter, written_bound) = if is_swapped { (right, left) } else { (left, right) };
        let bound = self.cap(written_bound).filter(|_| op == Less && !is_swapped).unwrap_or(written_bound);
        let terms = match self.expressions[bound] {
            Expression::Binary { op: BinaryOperator::Add, left, right } => [left, right],
            _ => [bound; 2],
        };
        facts.hint = terms.into_iter().find_map(|term| self.number(term)).map(|(value, _)| value.abs());
        let (end, range) = self.number(bound)?;
        (facts.bound, facts.is_capped) = (Some((bound, end)), bound != written_bound);
        let is_rising = match op {
            Less | LessEqual => !is_swapped,
            Greater | GreaterEqual => is_swapped,
            _ => return None,
        };

        let variable = self.loaded(counter)?;
        let is_fresh = |block: &[Statement], load: Id| block.iter().any(|statement| emits(statement, load));
        let writes = |statement: &&Statement| contains(statement, &|inner| self.writes(inner, variable));
        if !is_fresh(body, counter) || body.iter().any(|statement| writes(&statement)) {
            return None;
        }
        let [update] = continuing.iter().filter(writes).collect::<Vec<_>>()[..] else { return None };
        let Expression::Binary { op: step_op, left: old, right: step } = self.expressions[self.stored(update)?] else {
            return None;
        };
        let start = self.stored(before.iter().rfind(writes)?)?;
        facts.counting = vec![start, step];
        let (start, _) = self.number(start)?;
        let step = match step_op {
            _ if self.loaded(old) != Some(variable) || !is_fresh(continuing, old) => return None,
            // A counter that grows by a factor takes no smaller step than its first.
            BinaryOperator::Multiply if range.is_none() && start > 0.0 && is_rising => {
                start * (self.number(step)?.0 - 1.0)
            }
            BinaryOperator::Add => self.number(step)?.0,
            BinaryOperator::Subtract => -self.number(step)?.0,
            _ => return None,
        };

        // An integer must not wrap around before it passes the bound, and a float must not be too large to step.
        let last =
            if matches!(op, Less | Greater) && range.is_some() { end + step - step.signum() } else { end + step };
        let arrives = match range {
            Some([low, high]) => (low..=high).contains(&last),
            None => start.abs().max(end.abs()) < step.abs() * f64::from(1 << 20),
        };
        let steps = ((end - start) / step).max(0.0);
        let turns = if matches!(op, Less | Greater) { steps.ceil() } else { steps.floor() + 1.0 };
        facts.turns = (arrives && step != 0.0 && (step > 0.0) == is_rising).then_some(turns);
        facts.is_entered = !facts.is_capped && facts.turns.is_some() && steps > 0.0;
        Some(())
    }

    /// The condition under which a loop gets past `test`, if that is an `if` which does nothing but leave it.
    fn goes_on_while(&self, test: &Statement) -> Option<Id> {
        match exit_test(test)? {
            (condition, false) => Some(condition),
            (condition, true) => match self.expressions[condition] {
                Expression::Unary { op: UnaryOperator::LogicalNot, expr } => Some(expr),
                _ => None,
            },
        }
    }

    /// The literal in `min(value, literal)`.
    fn cap(&self, id: Id) -> Option<Id> {
        let Expression::Math { fun: MathFunction::Min, arg, arg1: Some(other), .. } = self.expressions[id] else {
            return None;
        };
        [arg, other].into_iter().find(|&id| self.number(id).is_some_and(|(_, range)| range.is_some()))
    }

    /// A literal's value, with the range of its type if it is an integer.
    fn number(&self, id: Id) -> Option<(f64, Option<[f64; 2]>)> {
        match self.expressions[id] {
            Expression::Literal(Literal::F32(value)) => Some((value.into(), None)),
            Expression::Literal(Literal::I32(value)) => Some((value.into(), Some([i32::MIN.into(), i32::MAX.into()]))),
            Expression::Literal(Literal::U32(value)) => Some((value.into(), Some([0.0, u32::MAX.into()]))),
            _ => None,
        }
    }

    fn variable(&self, pointer: Id) -> Option<Handle<LocalVariable>> {
        match self.expressions[pointer] {
            Expression::LocalVariable(variable) => Some(variable),
            _ => None,
        }
    }

    fn loaded(&self, id: Id) -> Option<Handle<LocalVariable>> {
        match self.expressions[id] {
            Expression::Load { pointer } => self.variable(pointer),
            _ => None,
        }
    }

    fn stored(&self, statement: &Statement) -> Option<Id> {
        match *statement {
            Statement::Store { value, .. } => Some(value),
            _ => None,
        }
    }

    fn writes(&self, statement: &Statement, variable: Handle<LocalVariable>) -> bool {
        let leads_there = |&pointer: &Id| self.variable(root(self.expressions, pointer)) == Some(variable);
        match statement {
            Statement::Store { pointer, .. } => leads_there(pointer),
            Statement::Call { arguments, .. } => arguments.iter().any(leads_there),
            _ => false,
        }
    }
}

fn emits(statement: &Statement, id: Id) -> bool {
    matches!(statement, Statement::Emit(range) if range.index_range().contains(&(id.index() as u32)))
}
