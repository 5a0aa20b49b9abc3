//! Names that differ from each other: "cube", "cube 2".

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Labels<'a> {
    reserved: FxHashSet<&'a str>,
    /// For each stem, the highest number that is taken.
    counts: FxHashMap<String, usize>,
}

impl<'a> Labels<'a> {
    pub fn reserving(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { reserved: names.into_iter().collect(), counts: FxHashMap::default() }
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        let mut count = self.counts.get(stem).copied().unwrap_or(0) + 1;
        let label = loop {
            let label = if count == 1 { stem.to_owned() } else { format!("{stem} {count}") };
            // "cube 2" is both the second of the stem "cube" and the first of the stem "cube 2".
            let is_numbered = || {
                let (shorter, number) = stem.rsplit_once(' ')?;
                Some((2..=*self.counts.get(shorter)?).contains(&number.parse().ok()?))
            };
            let is_taken = if count == 1 { is_numbered() == Some(true) } else { self.counts.contains_key(&label) };
            if !is_taken && !self.reserved.contains(label.as_str()) {
                break label;
            }
            count += 1;
        };
        match self.counts.get_mut(stem) {
            Some(highest) => *highest = count,
            None => drop(self.counts.insert(stem.to_owned(), count)),
        }
        label
    }

    /// A label for something that has no name but its file's.
    pub fn after_file(&mut self, path: &str) -> String {
        self.fresh(path.rsplit(['/', '\\']).next().unwrap_or(path))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_label_is_given_twice() {
        let mut labels = super::Labels::reserving(["a 3"]);
        let given = ["a", "a", "a 2", "a", "a 5", "a"].map(|stem| labels.fresh(stem));
        assert_eq!(given, ["a", "a 2", "a 2 2", "a 4", "a 5", "a 6"]);
    }
}
