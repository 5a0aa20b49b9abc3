//! Loops that count from one number to another, as `for (int i = 0; i < 8; i++)` does.

use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Statement, UnaryOperator,
};

use crate::Id;
use crate::visit::{blocks, contains, root};

/// Drivers unroll no loop of more turns.
pub(crate) const MAX_UNROLLED: f64 = 32.0;

#[derive(Clone, Default)]
pub(crate) struct LoopFacts {
    /// The most turns that the loop can take, if its own code proves that.
    pub turns: Option<f64>,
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
        use BinaryOperator::{Greater, GreaterEqual, Less, LessEqual};
        let test =
            body.iter().position(|statement| !matches!(statement, Statement::Emit(_) | Statement::Store { .. }))?;
        let Expression::Binary { op, left, right } = self.expressions[self.goes_on_while(&body[test])?] else {
            return None;
        };
        let is_swapped = self.number(left).is_some();
        let (counter, bound) = if is_swapped { (right, left) } else { (left, right) };
        let (end, range) = self.number(bound)?;
        facts.bound = Some((bound, end));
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
        let step = match step_op {
            _ if self.loaded(old) != Some(variable) || !is_fresh(continuing, old) => return None,
            BinaryOperator::Add => self.number(step)?.0,
            BinaryOperator::Subtract => -self.number(step)?.0,
            _ => return None,
        };
        let (start, _) = self.number(start)?;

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
        Some(())
    }

    /// The condition under which a loop gets past `test`, if that is an `if` which does nothing but leave it.
    fn goes_on_while(&self, test: &Statement) -> Option<Id> {
        let Statement::If { condition, accept, reject } = test else { return None };
        match (&accept[..], &reject[..], &self.expressions[*condition]) {
            ([], [Statement::Break], _) => Some(*condition),
            ([Statement::Break], [], Expression::Unary { op: UnaryOperator::LogicalNot, expr }) => Some(*expr),
            _ => None,
        }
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
