//! The manual's examples. A fence with `file=NAME` is a whole file, and the files of one `##` section are a project that
//! must pass `reglow check`. Any other TOML fence must at least hold only keys and values that Reglow knows.

use std::fs;

use reglow_config::{Document, Effect, Mesh, Read};
use reglow_protocol::{Diagnostic, FileName, Files, MemoryFiles};

use super::repository;
use crate::harness::*;

pub struct Fence {
    /// What follows the backticks.
    pub info: String,
    pub text: String,
}

/// Each section's page and heading, with its fences.
pub fn sections() -> Vec<(String, Vec<Fence>)> {
    let pages =
        fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([repository("README.md")]);
    let mut sections = Vec::new();
    for page in pages.filter(|page| page.extension().is_some_and(|it| it == "md") && page.exists()) {
        let (name, text) = (page.file_name().unwrap().display(), fs::read_to_string(&page).unwrap());
        sections.push((name.to_string(), Vec::new()));
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            if line.starts_with("## ") {
                sections.push((format!("{name} {line}"), Vec::new()));
            } else if let Some(info) = line.trim_start().strip_prefix("```") {
                let text =
                    lines.by_ref().take_while(|line| line.trim() != "```").flat_map(|line| [line, "\n"]).collect();
                sections.last_mut().unwrap().1.push(Fence { info: info.into(), text });
            }
        }
    }
    sections
}

#[test]
fn whole_examples_pass_the_check() {
    let (mut failures, mut checked) = (Vec::new(), 0);
    for (section, fences) in sections() {
        let files =
            Vec::from_iter(fences.iter().filter_map(|it| Some((it.info.split_once(" file=")?.1, it.text.as_str()))));
        if !files.is_empty() {
            let output = Project::new(&files).run(&["check", "--message-format", "short"]);
            failures.extend((output.code != 0).then(|| format!("{section}\n{}", output.stderr)));
            checked += 1;
        }
    }
    assert!(checked > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

fn fault<T: Read>(text: &str) -> Option<Diagnostic> {
    Document::<T>::parse(&MemoryFiles::from_iter([("example", text)]).read(&FileName::new("example")).unwrap()).err()
}

#[test]
fn excerpts_are_parts_of_some_file() {
    let mut failures = Vec::new();
    for (section, fences) in sections() {
        for Fence { text, .. } in fences.iter().filter(|fence| fence.info == "toml") {
            let under = |above: &str| format!("{above}\n{text}");
            let faults = [
                fault::<reglow_config::Project>(text),
                fault::<reglow_config::Project>(&under("[[node]]\nmesh = \"quad\"")),
                fault::<Effect>(text),
                fault::<Effect>(&under("shader = \"a.wgsl\"")),
                fault::<Mesh>(text),
            ];
            let messages: Option<Vec<_>> = faults.into_iter().map(|fault| Some(fault?.message)).collect();
            failures.extend(messages.map(|messages| format!("{section}\n{text}{messages:#?}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
