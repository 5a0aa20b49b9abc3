//! Long `else if` chains, laid end to end. Nested, they would pass the depth that Metal and naga accept.

use naga::{Block, Expression, Literal, ScalarKind, Statement};

use super::ty::Ty;
use super::writer::Writer;

/// Shorter chains stay as they were written.
const MAX_LINKS: usize = 24;

fn is_long(reject: &Block) -> bool {
    let links = std::iter::successors(Some(reject), |block| match block.last()? {
        Statement::If { reject, .. } => Some(reject),
        _ => None,
    });
    links.take(MAX_LINKS).count() == MAX_LINKS
}

impl Writer<'_> {
    /// Pushes the statements of a block.
    pub fn push_unchained(&self, block: Block) {
        let unchain = |block| self.nested(|| self.push_unchained(block)).0;
        for (statement, span) in block.span_into_iter() {
            self.set_span(span);
            match statement {
                Statement::If { ref reject, .. } if is_long(reject) => {
                    self.push_chain(Block::from_vec(vec![statement]))
                }
                Statement::If { condition, accept, reject } => {
                    self.push(Statement::If { condition, accept: unchain(accept), reject: unchain(reject) });
                }
                Statement::Loop { body, continuing, break_if } => {
                    self.push(Statement::Loop { body: unchain(body), continuing, break_if });
                }
                Statement::Switch { selector, mut cases } => {
                    cases.iter_mut().for_each(|case| case.body = unchain(std::mem::take(&mut case.body)));
                    self.push(Statement::Switch { selector, cases });
                }
                other => self.push(other),
            }
        }
    }

    /// Each link runs only if a flag says that none before it was taken.
    fn push_chain(&self, mut link: Block) {
        let pointer = self.local(None, &Ty::Vector(ScalarKind::Bool, 1));
        let set =
            |value| self.push(Statement::Store { pointer, value: self.add(Expression::Literal(Literal::Bool(value))) });
        set(true);
        while !link.is_empty() {
            let condition = self.add(Expression::Load { pointer });
            let (accept, next) = self.nested(|| {
                let Some(Statement::If { condition, accept, reject }) = link.last_mut() else {
                    self.push_unchained(link);
                    return Block::new();
                };
                let (condition, taken, next) = (*condition, std::mem::take(accept), std::mem::take(reject));
                link.cull(link.len() - 1..);
                self.push_unchained(link);
                let (accept, ()) = self.nested(|| {
                    set(false);
                    self.push_unchained(taken);
                });
                self.push(Statement::If { condition, accept, reject: Block::new() });
                next
            });
            self.push(Statement::If { condition, accept, reject: Block::new() });
            link = next;
        }
    }
}
