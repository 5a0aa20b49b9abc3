//! Whatever the order of edits, events and jobs, the graph ends where a cold build does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use reglow_graph::{Answer, Done, Graph, Job, Query, World};
use reglow_protocol::{Blob, Digest, File, FileName, ReadError};

use crate::toy::Toy;

const FILES: usize = 8;

#[derive(Clone, Default)]
struct Memory(BTreeMap<FileName, String>);

impl World for Memory {
    fn ask(&self, query: &Query) -> (Answer, Digest) {
        let (name, identity) = (query.name().clone(), Path::new("").into());
        match (query, self.0.get(&name)) {
            (_, None) => (Answer::Failure(ReadError::Missing), Digest::default()),
            (Query::File(_), Some(text)) => {
                (Answer::File(File { name, identity, bytes: text.clone().into() }), Digest::of(text))
            }
            _ => (Answer::Present, Digest::of(&())),
        }
    }

    fn offer(&self, _: &Blob) {}
}

/// A graph whose every step is taken by hand.
struct Bench {
    graph: Graph<Toy>,
    files: Memory,
    unseen: BTreeSet<FileName>,
    started: Vec<Job<Toy>>,
    ended: Vec<Done<Toy>>,
    published: BTreeMap<FileName, Arc<String>>,
}

impl Bench {
    fn new(files: Memory) -> Self {
        let graph = Graph::new(Arc::new(Toy(PathBuf::new())));
        Self { graph, files, unseen: [].into(), started: Vec::new(), ended: Vec::new(), published: [].into() }
    }

    fn settled(files: &[(&str, &str)]) -> Self {
        let mut bench =
            Self::new(Memory(files.iter().map(|(name, text)| (FileName::new(name), (*text).into())).collect()));
        bench.settle();
        bench
    }

    fn edit(&mut self, name: &str, text: Option<String>) {
        let name = FileName::new(name);
        self.files.0.remove(&name);
        self.files.0.extend(text.map(|text| (name.clone(), text)));
        self.unseen.insert(name);
    }

    fn observe(&mut self) -> bool {
        let Some(name) = self.unseen.pop_first() else { return false };
        for query in [Query::File(name.clone()), Query::Presence(name)] {
            self.graph.observe(&query, self.files.ask(&query).1);
        }
        true
    }

    /// Returns the keys that ran.
    fn publish(&mut self, hold_errors: bool) -> Vec<String> {
        let changes = self.graph.take(hold_errors);
        changes.removed.iter().for_each(|key| _ = self.published.remove(key));
        self.published.extend(changes.ran.iter().filter_map(|(key, value)| Some((key.clone(), value.clone()?))));
        changes.ran.iter().map(|(key, _)| key.to_string()).collect()
    }

    fn settle(&mut self) -> Vec<String> {
        while self.observe() {}
        self.ended.extend(self.started.drain(..).map(|job| job.run(&self.files)));
        self.ended.drain(..).for_each(|done| self.graph.finish(done));
        while let Some(job) = self.graph.next_job(1) {
            self.graph.finish(job.run(&self.files));
        }
        assert!(self.graph.is_at_rest());
        self.publish(false)
    }

    fn take_random_step(&mut self, rng: &mut Rng) {
        match rng.u8(..16) {
            0 | 1 => {
                let index = rng.usize(..FILES);
                self.edit(&index.to_string(), (rng.u8(..8) > 0).then(|| random_text(index, rng, true)));
            }
            2..=4 => _ = self.observe(),
            5..=7 => self.started.extend(self.graph.next_job(3)),
            8..=10 if !self.started.is_empty() => {
                self.ended.push(self.started.swap_remove(rng.usize(..self.started.len())).run(&self.files));
            }
            11..=13 if !self.ended.is_empty() => {
                self.graph.finish(self.ended.swap_remove(rng.usize(..self.ended.len())))
            }
            14 => _ = self.publish(rng.bool()),
            15 => self.graph.begin_burst(),
            _ => {}
        }
    }
}

/// Needs and includes lead only to later files, so that they form no cycle.
fn random_text(index: usize, rng: &mut Rng, may_break: bool) -> String {
    let line = |_| match rng.u8(..20) {
        0 if may_break => "broken\n".into(),
        1..=4 => format!("{} {}\n", rng.choice(["want", "want-if-odd", "exists"]).unwrap(), rng.usize(..FILES)),
        5..=14 if index + 1 < FILES => {
            format!("{} {}\n", rng.choice(["include", "need", "need", "peek"]).unwrap(), rng.usize(index + 1..FILES))
        }
        _ => format!("{}\n", rng.choice(["a", "b", "cc"]).unwrap()),
    };
    (0..3).map(line).collect()
}

#[test]
fn any_history_ends_as_a_cold_build_does() {
    let cases = std::env::var("REGLOW_CASES").map_or(300, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let (mut rng, mut live) = (Rng::with_seed(seed), Bench::new(Memory::default()));
        for round in 0..6 {
            (0..rng.usize(..150)).for_each(|_| live.take_random_step(&mut rng));
            for index in (0..FILES).filter(|_| round % 2 == 1) {
                if live.files.0.get(&FileName::new(&index.to_string())).is_none_or(|text| text.contains("broken")) {
                    live.edit(&index.to_string(), Some(random_text(index, &mut rng, false)));
                }
            }
            let mut cold = Bench::new(live.files.clone());
            live.settle();
            cold.settle();
            if cold.graph.diagnostics().is_empty() {
                assert_eq!(live.published, cold.published, "seed {seed}");
                assert_eq!(live.graph.diagnostics(), [], "seed {seed}");
                assert_eq!(live.graph.vertices(), cold.graph.vertices(), "seed {seed}");
            }
            // A "?" stands for a broken key, of which only the live graph has a last good value.
            for (key, value) in cold.published.iter().filter(|(_, value)| !value.contains('?')) {
                assert_eq!(live.published.get(key).unwrap_or(value), value, "seed {seed}, key {key}");
            }
        }
    }
}

#[test]
fn an_equal_value_ends_the_rebuild() {
    let mut bench = Bench::settled(&[("0", "need 1\nneed 2\n"), ("1", "ab\n"), ("2", "c\n")]);
    bench.edit("1", Some("a\nb\n".into()));
    assert_eq!(bench.settle(), ["1"]);
    bench.edit("1", Some("b\n".into()));
    assert_eq!(bench.settle(), ["0", "1"]);
}

#[test]
fn a_slow_job_that_ends_after_a_newer_one_is_dropped() {
    let mut bench = Bench::settled(&[("0", "first\n")]);
    bench.edit("0", Some("second\n".into()));
    bench.observe();
    let slow = bench.graph.next_job(1).unwrap().run(&bench.files);
    bench.edit("0", Some("third\n".into()));
    bench.observe();
    let fast = bench.graph.next_job(1).unwrap().run(&bench.files);
    bench.graph.finish(fast);
    bench.graph.finish(slow);
    bench.settle();
    assert_eq!(*bench.published[&FileName::new("0")], "third");
}

#[test]
fn a_value_waits_for_the_keys_that_need_it() {
    let mut bench = Bench::settled(&[("0", "need 1\n"), ("1", "a\n")]);
    bench.edit("1", Some("b\n".into()));
    bench.observe();
    let job = bench.graph.next_job(1).unwrap();
    bench.graph.finish(job.run(&bench.files));
    assert_eq!(bench.publish(false), [""; 0]);
    assert_eq!(bench.settle(), ["0", "1"]);
}

#[test]
fn a_broken_key_keeps_its_value_and_the_keys_that_it_held() {
    let mut bench = Bench::settled(&[("0", "want 1\ngood\n"), ("1", "a\n")]);
    let before = bench.published.clone();
    bench.edit("0", Some("broken\n".into()));
    bench.settle();
    assert_eq!((&bench.published, bench.graph.diagnostics().len()), (&before, 1));
    bench.edit("0", Some("alone\n".into()));
    bench.settle();
    assert_eq!(bench.published.len(), 1);
    assert_eq!(bench.graph.take_unread(), [Query::File(FileName::new("1"))]);
}

#[test]
fn a_panic_becomes_an_error_on_the_file() {
    let errors = Bench::settled(&[("0", "want 1\n"), ("1", "panic\n")]).graph.diagnostics();
    assert!(errors[0].place.file.as_str() == "1" && errors[0].message.contains("on purpose"), "{errors:?}");
}

#[test]
fn links_aside_paths_resolve_as_written() {
    let bench = Bench::settled(&[("0", "include a/b/../../c\\d\n"), ("c/d", "include ../../e\n"), ("../e", "found\n")]);
    assert_eq!(*bench.published[&FileName::new("0")], "found");
}
