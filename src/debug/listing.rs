//! A trace as source text, with the values of each line beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use reglow_debug::{SourceLine, Trace, Turns};

use crate::print::count;

/// How many lines without values are shown before and after each line that has some.
const CONTEXT: u32 = 2;
/// Values start in one column, which is after the longest line up to this length.
const WIDEST: usize = 72;
const DIGITS: usize = 6;

/// What to write beside each line.
fn notes(trace: &Trace, turns: &Turns) -> BTreeMap<SourceLine, Vec<String>> {
    let mut notes = BTreeMap::<_, Vec<_>>::new();
    for run in trace.loops(turns) {
        notes.entry(run.line).or_default().push(match turns.get(&run.line) {
            Some(turn) => format!("turn {turn} of {}", run.turns),
            None => count(run.turns as usize, "turn"),
        });
    }
    for it in trace.annotations(turns) {
        let times = if it.count > 1 && turns.is_empty() { format!(" (last of {})", it.count) } else { String::new() };
        let sign = if it.name == "return" { "" } else { " =" };
        notes.entry(it.line).or_default().push(format!("{}{sign} {:.DIGITS$}{times}", it.name, it.value));
    }
    if let Some(fault) = trace.first_fault() {
        notes.entry(fault.line).or_default().push(format!("<- {}", fault.message));
    }
    notes
}

pub fn listing(trace: &Trace, turns: &Turns) -> String {
    let (recording, notes) = (&trace.recording, notes(trace, turns));
    let steps = count(trace.steps().len(), "step");
    let mut text = format!("{} of `{}` in the pass `{}`: {steps}\n", recording.pin, recording.effect, recording.pass);
    for (source, file) in trace.files().iter().zip(0..) {
        let noted = notes.keys().filter(|line| line.file == file).map(|line| line.number);
        let shown = BTreeSet::from_iter(noted.flat_map(|number| number.saturating_sub(CONTEXT)..=number + CONTEXT));
        let lines = source.text().lines().zip(1..).filter(|(_, number)| shown.contains(number));
        let lines = Vec::from_iter(lines.map(|(line, number)| (number, line.trim_end().replace('\t', "    "))));
        let Some(width) = lines.iter().map(|(_, line)| line.chars().count().min(WIDEST)).max() else { continue };
        _ = writeln!(text, "\n{}", source.name);
        for (index, (number, line)) in lines.iter().enumerate() {
            if index > 0 && lines[index - 1].0 + 1 != *number {
                text += "      ⋮\n";
            }
            _ = match notes.get(&SourceLine { file, number: *number }) {
                Some(notes) => writeln!(text, "{number:5} │ {line:width$}  │ {}", notes.join("; ")),
                None => writeln!(text, "{}", format!("{number:5} │ {line}").trim_end()),
            };
        }
    }

    text += "\n";
    if trace.is_truncated() {
        _ = writeln!(text, "cut: the invocation went on after these {steps}");
    }
    if let Some(output) = trace.output() {
        _ = writeln!(text, "output: {output}");
    } else if trace.is_discarded() {
        text += "output: none, since the fragment was discarded\n";
    }
    match trace.first_fault() {
        Some(fault) => {
            text + &format!("first fault: {}:{}: {}", trace.file(fault.line).name, fault.line.number, fault.message)
        }
        None => text + "first fault: none",
    }
}
