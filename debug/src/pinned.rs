//! A trace as editors show it beside their lines.

use reglow_protocol::net::{Pinned, PinnedFile, PinnedValue};

use crate::{Annotation, Trace, Turns};

const SIGNIFICANT_DIGITS: usize = 4;

/// A line that ran several times lists this many of its values, from among this many steps before the one that is shown.
const LISTED_VALUES: usize = 8;
const SEARCHED_STEPS: usize = 2048;

impl Trace {
    pub fn for_editors(&self, turns: &Turns) -> Pinned {
        let file = |source: &crate::SourceFile| PinnedFile {
            name: source.name.clone(),
            text: source.text().into(),
            ..Default::default()
        };
        let mut files = Vec::from_iter(self.files().iter().map(file));
        for Annotation { line, name, step, count, .. } in self.annotations(turns) {
            let before = (0..=step).rev().take(SEARCHED_STEPS).filter_map(|index| self.step(index));
            let alike =
                before.filter(|other| other.line() == line && other.name() == name).take(count.min(LISTED_VALUES));
            let mut latest = Vec::from_iter(alike.map(|step| format!("{:.SIGNIFICANT_DIGITS$}", step.value())));
            latest.reverse();
            files[line.file as usize].values.push(PinnedValue { line: line.number, name, count: count as u32, latest });
        }
        if let Some(fault) = self.first_fault() {
            files[fault.line.file as usize].fault = Some((fault.line.number, fault.message.clone()));
        }
        files.retain(|file| !file.values.is_empty() || file.fault.is_some());
        Pinned { subject: self.recording.pin.to_string(), files }
    }
}
