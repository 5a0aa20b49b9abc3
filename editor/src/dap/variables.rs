//! The values of variables at a step.

use std::cell::OnceCell;

use reglow_debug::{Role, Step, Trace, Value};
use rustc_hash::FxHashMap;
use serde_json::json;

/// The indices of the steps that write each variable, by its call and its name.
type StepsByVariable = FxHashMap<(Option<u32>, String), Vec<usize>>;

/// The steps that write each name, by the call that it is local to. A condition in a long loop looks up the same names
/// over and over.
pub struct Writes<'a> {
    trace: &'a Trace,
    steps: OnceCell<StepsByVariable>,
}

impl<'a> Writes<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Self { trace, steps: OnceCell::new() }
    }

    /// The value that a name has in a call, just after a step.
    pub fn value(&self, after: Step, call: u32, name: &str) -> Option<Value> {
        let all = self.steps.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for step in self.trace.steps() {
                all.entry(((step.role() != Role::Global).then(|| step.call()), step.name()))
                    .or_default()
                    .push(step.index);
            }
            all
        });
        let last = |call| {
            let steps = all.get(&(call, name.to_owned()))?;
            steps[..steps.partition_point(|&index| index <= after.index)].last().copied()
        };
        Some(self.trace.step(last(Some(call)).or_else(|| last(None))?)?.value())
    }
}

/// The lists that the editor may ask for until the debugger moves on. A list's reference is one more than its index.
#[derive(Default)]
pub struct Lists(Vec<Vec<(String, Value)>>);

impl Lists {
    pub fn add(&mut self, list: Vec<(String, Value)>) -> usize {
        self.0.push(list);
        self.0.len()
    }

    /// The reference of a value's parts, which is 0 if it has none.
    pub fn add_parts(&mut self, value: Value) -> usize {
        match value {
            Value::Struct(members) => self.add(members),
            Value::List(items) => {
                self.add(items.into_iter().enumerate().map(|(at, it)| (format!("[{at}]"), it)).collect())
            }
            _ => 0,
        }
    }

    pub fn describe(&mut self, reference: usize) -> Option<Vec<serde_json::Value>> {
        let list = self.0.get(reference.checked_sub(1)?)?.clone();
        let describe = |(name, value): (String, Value)| json!({ "name": name, "value": value.to_string(), "variablesReference": self.add_parts(value) });
        Some(list.into_iter().map(describe).collect())
    }
}
