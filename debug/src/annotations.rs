//! A trace seen by source line: the value to show beside each, for a choice of loop turns.

use std::collections::BTreeMap;

use reglow_protocol::SourceLine;
use rustc_hash::FxHashMap;

use crate::decode::ScopeKind;
use crate::{Step, Trace, Value};

/// The turn to show, from 0, by the line of its loop. A loop without a choice shows the last of all its values.
pub type Turns = BTreeMap<SourceLine, u32>;

/// What one line did to one name.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub line: SourceLine,
    pub name: String,
    /// The last value in the chosen turns, and the index of its step.
    pub value: Value,
    pub step: usize,
    /// How often the line wrote the name in the whole trace.
    pub count: usize,
}

/// A loop that ran.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoopTurns {
    pub line: SourceLine,
    /// How many turns it took. Of a loop that ran several times, it is the last time in the turns chosen for others.
    pub turns: u32,
}

impl Trace {
    /// For each scope, how many of the chosen turns it is in. It is `None` in any other turn of a loop with a choice.
    fn ranks(&self, turns: &Turns) -> Vec<Option<u32>> {
        let mut ranks: Vec<Option<u32>> = Vec::with_capacity(self.decoded.scopes.len());
        for scope in &self.decoded.scopes {
            let outer = scope.parent.map_or(Some(0), |parent| ranks[parent as usize]);
            ranks.push(match scope.kind {
                ScopeKind::Turn { execution, index } if let Some(&chosen) = turns.get(&self.loop_line(execution)) => {
                    outer.filter(|_| index == chosen).map(|rank| rank + 1)
                }
                _ => outer,
            });
        }
        ranks
    }

    fn loop_line(&self, execution: u32) -> SourceLine {
        self.line(self.decoded.executions[execution as usize].code_line)
    }

    /// In the order of files and lines, and on one line in the order of their first steps. A function that a chosen turn
    /// calls shows that call, even if it is called again later.
    pub fn annotations(&self, turns: &Turns) -> Vec<Annotation> {
        #[derive(Clone, Copy, Default)]
        struct Tally {
            first: usize,
            count: usize,
            /// The rank and the index of the step to show.
            best: Option<(u32, usize)>,
        }
        let (ranks, mut by_site) = (self.ranks(turns), vec![Tally::default(); self.recording.layout.sites.len()]);
        for (index, step) in self.decoded.steps.iter().enumerate() {
            let tally = &mut by_site[step.site as usize];
            let best = tally.best.max(ranks[step.scope as usize].map(|rank| (rank, index)));
            *tally = Tally { first: if tally.count == 0 { index } else { tally.first }, count: tally.count + 1, best };
        }
        let mut by_name = FxHashMap::<_, Tally>::default();
        for (tally, step) in
            by_site.into_iter().filter_map(|it| Some((it, self.step(it.first).filter(|_| it.count > 0)?)))
        {
            let all = by_name.entry((step.line(), step.write().0)).or_insert(Tally { count: 0, ..tally });
            *all = Tally {
                first: all.first.min(tally.first),
                count: all.count + tally.count,
                best: all.best.max(tally.best),
            };
        }
        let mut tallies = Vec::from_iter(by_name.into_iter().map(|((line, _), tally)| (line, tally)));
        tallies.sort_by_key(|(line, tally)| (*line, tally.first));
        let annotation = |(line, Tally { count, best, .. })| {
            let step = self.step(best?.1)?;
            Some(Annotation { line, name: step.name(), value: step.value(), step: step.index, count })
        };
        tallies.into_iter().filter_map(annotation).collect()
    }

    /// The loops that ran in the chosen turns, in the order of files and lines.
    pub fn loops(&self, turns: &Turns) -> Vec<LoopTurns> {
        let (ranks, mut best) = (self.ranks(turns), BTreeMap::new());
        for scope in &self.decoded.scopes {
            if let (ScopeKind::Turn { execution, index: 0 }, Some(parent)) = (scope.kind, scope.parent)
                && let Some(rank) = ranks[parent as usize]
            {
                let known = best.entry(self.loop_line(execution)).or_insert((rank, execution));
                *known = (rank, execution).max(*known);
            }
        }
        let turns = |execution: u32| self.decoded.executions[execution as usize].turns;
        best.into_iter().map(|(line, (_, execution))| LoopTurns { line, turns: turns(execution) }).collect()
    }

    /// What a step's line wrote to its name in each turn of the innermost loop around it, for a plot: that loop's line,
    /// and the last value of each turn that has one, with the turn's index.
    pub fn over_turns(&self, step: Step) -> Option<(SourceLine, Vec<(u32, Value)>)> {
        let turns_around = |step: Step| {
            self.scopes(step.raw().scope).filter_map(|(_, scope)| match scope.kind {
                ScopeKind::Turn { execution, index } => Some((execution, index)),
                ScopeKind::Call { .. } => None,
            })
        };
        let (execution, _) = turns_around(step).next()?;
        let alike = self.steps().filter(|other| other.line() == step.line() && other.write().0 == step.write().0);
        let turn = |other| Some((turns_around(other).find(|&(of, _)| of == execution)?.1, other));
        let last: BTreeMap<_, _> = alike.filter_map(turn).collect();
        Some((self.loop_line(execution), last.into_iter().map(|(turn, step)| (turn, step.value())).collect()))
    }
}
