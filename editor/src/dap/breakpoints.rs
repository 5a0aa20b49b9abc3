//! The lines to stop at, and their conditions.

use std::collections::BTreeMap;

use reglow_debug::{SourceLine, Step};
use serde_json::{Value, json};

use super::expression;
use super::protocol::{SetBreakpoints, SourceBreakpoint};
use super::stepping::Traced;
use super::variables::Writes;
use crate::identity::Identity;

/// The conditions on each line. One that is `None` always holds.
#[derive(Default)]
pub struct Breakpoints(BTreeMap<SourceLine, Vec<Option<String>>>);

impl Breakpoints {
    /// Replaces those of one file, and describes each to the editor, whose lines count from `first_line`.
    ///
    /// One on a line that gives no variable a value moves down to the next that does.
    pub fn set(&mut self, Traced { trace, folder }: &Traced, request: SetBreakpoints, first_line: u32) -> Vec<Value> {
        let identity = request.source.path.as_deref().map(Identity::of);
        let by_path =
            trace.files().iter().position(|it| Some(Identity::of(&folder.join(it.name.as_str()))) == identity);
        let file = request.source.source_reference.and_then(|it| it.checked_sub(1)).or(by_path.map(|it| it as u32));
        self.0.retain(|line, _| Some(line.file) != file);
        let lines = trace.lines_with_steps();
        let mut place = |SourceBreakpoint { line, condition }| {
            let file = file.ok_or("the traced stage has no code in this file")?;
            let wanted = SourceLine { file, number: line.saturating_add(1 - first_line) };
            let line = lines.range(wanted..).next().filter(|line| line.file == file);
            let line = line.ok_or("no line from here on gives a variable a value")?;
            let condition = condition.filter(|condition: &String| !condition.trim().is_empty());
            condition.as_deref().map(expression::check).transpose()?;
            self.0.entry(*line).or_default().push(condition);
            Ok::<_, String>(line.number - 1 + first_line)
        };
        let describe = |breakpoint| match place(breakpoint) {
            Ok(line) => json!({ "verified": true, "line": line }),
            Err(message) => json!({ "verified": false, "message": message }),
        };
        request.breakpoints.into_iter().map(describe).collect()
    }

    /// Whether to stop at a step. An error is about a condition that cannot be worked out there.
    pub fn is_hit(&self, step: Step, writes: &Writes) -> Result<bool, String> {
        for condition in self.0.get(&step.line()).into_iter().flatten() {
            let Some(condition) = condition else { return Ok(true) };
            let value = expression::evaluate(condition, &|name| writes.value(step, step.call(), name));
            if expression::is_true(&value.map_err(|cause| format!("the condition `{condition}` fails: {cause}"))?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
