//! A project in memory, built by jobs that finish in a seeded random order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reglow_graph::{Answer, Entry, Graph, Query, Rules, World};
use reglow_project::{Importer, Input, Scope};
use reglow_protocol::net::{Change, Update};
use reglow_protocol::{
    Blob, Diagnostic, Digest, Effect, EffectId, File, FileName, NodeId, PassId, ReadError, Snapshot, Work,
};

/// Each file's content, and when it was saved.
#[derive(Clone, Default)]
struct Disk(BTreeMap<FileName, (Bytes, u64)>);

impl World for Disk {
    fn ask(&self, query: &Query) -> (Answer, Digest) {
        let name = query.name();
        let answer = match (query, self.0.get(name)) {
            (Query::File(_) | Query::Source(_), Some((bytes, _))) => Answer::File(File {
                name: name.clone(),
                identity: Path::new(name.as_str()).into(),
                bytes: bytes.clone(),
            }),
            (Query::Presence(_), Some(_)) => Answer::Present,
            (Query::Listing(_), _) => {
                let entry = |(file, (_, time)): (&FileName, &(Bytes, u64))| {
                    let mut above =
                        std::iter::successors(Some(file.clone()), |it| it.as_str().contains('/').then(|| it.folder()));
                    let item = above.find(|it| it.folder() == *name)?;
                    let modified = (item == *file).then(|| SystemTime::UNIX_EPOCH + Duration::from_secs(*time));
                    Some(Entry { name: item, modified })
                };
                Answer::Listing(self.0.iter().filter_map(entry).collect::<BTreeSet<_>>().into_iter().collect())
            }
            _ => Answer::Failure(ReadError::Missing),
        };
        let digest = Digest::of_bytes(format!("{answer:?}").as_bytes());
        (answer, digest)
    }

    fn offer(&self, _: &Blob) {}
}

pub struct Fixture {
    disk: Disk,
    saves: u64,
    graph: Graph<Importer>,
    scope: Scope,
    pub random: fastrand::Rng,
    /// The keys that ran in the last build.
    pub ran: Vec<String>,
}

impl Fixture {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::in_scope(Scope::Shown, files)
    }

    /// The files count as saved in this order.
    pub fn in_scope(scope: Scope, files: &[(&str, &str)]) -> Self {
        let files =
            files.iter().zip(0..).map(|((name, text), time)| (FileName::new(name), (text.to_string().into(), time)));
        Self::on(Disk(files.collect()), scope)
    }

    fn on(disk: Disk, scope: Scope) -> Self {
        let input = Input::new(&[tempfile::tempdir().unwrap().path().to_owned()]).unwrap();
        let graph = Graph::new(Arc::new(Importer::new(input, scope.clone())));
        let mut fixture =
            Self { disk, saves: 1000, graph, scope, random: fastrand::Rng::with_seed(1), ran: Vec::new() };
        fixture.build();
        fixture
    }

    /// A first build of the files as they are now.
    pub fn cold(&self) -> Self {
        Self::on(self.disk.clone(), self.scope.clone())
    }

    pub fn save(&mut self, name: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.change(name, Some(content.as_ref())).build()
    }

    pub fn delete(&mut self, name: &str) -> &mut Self {
        self.change(name, None).build()
    }

    /// Replaces a part of a text file.
    #[track_caller]
    pub fn edit(&mut self, name: &str, old: &str, new: &str) -> &mut Self {
        let text = String::from_utf8(self.disk.0[&FileName::new(name)].0.to_vec()).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        self.save(name, text.replace(old, new))
    }

    /// Writes or deletes a file, without building.
    pub fn change(&mut self, name: &str, content: Option<&[u8]>) -> &mut Self {
        let name = FileName::new(name);
        self.saves += 1;
        match content {
            Some(bytes) => self.disk.0.insert(name.clone(), (Bytes::copy_from_slice(bytes), self.saves)),
            None => self.disk.0.remove(&name),
        };
        self.graph.begin_burst();
        let of_file = [Query::Presence, Query::File, Query::Source].map(|query| query(name.clone()));
        for query in of_file.into_iter().chain([Query::Listing(name.folder())]) {
            self.graph.observe(&query, self.disk.ask(&query).1);
        }
        self
    }

    pub fn build(&mut self) -> &mut Self {
        let mut finished = Vec::new();
        while !self.graph.is_idle() || !finished.is_empty() {
            finished.extend(std::iter::from_fn(|| self.graph.next_job(3)).map(|job| job.run(&self.disk)));
            self.graph.finish(finished.swap_remove(self.random.usize(..finished.len())));
        }
        self.ran = self.graph.take(false).ran.iter().map(|(key, _)| key.to_string()).collect();
        self.ran.sort();
        self
    }

    pub fn snapshot(&self) -> Snapshot {
        let parts: Vec<_> = self.graph.values().flat_map(|(key, value)| self.graph.rules().parts(key, value)).collect();
        assert_eq!(
            parts.iter().map(|part| part.id()).collect::<BTreeSet<_>>().len(),
            parts.len(),
            "two keys share a part"
        );
        let mut snapshot = Snapshot::default();
        snapshot.apply(Update { changes: parts.into_iter().map(Change::Put).collect(), ..Update::default() });
        snapshot
    }

    /// The snapshot with ids that count from 0, since the real ones depend on the edits that came before.
    pub fn renumbered(&self) -> Snapshot {
        let mut snapshot = self.snapshot();
        let scene = Arc::make_mut(&mut snapshot.scene);
        for (node, id) in scene.nodes.iter_mut().map(Arc::make_mut).zip((0..).map(NodeId)) {
            node.id = id;
            if let Some(drawable) = &mut node.drawable {
                drawable.effect.id = EffectId::Node(id);
                drawable
                    .materials
                    .iter_mut()
                    .for_each(|(name, it)| it.id = EffectId::Material(id, name.as_str().into()));
            }
        }
        for (pass, id) in scene.passes.iter_mut().zip((0..).map(PassId)) {
            pass.id = id;
            if let Work::Nodes { effect: Some(effect), .. } | Work::FullScreen(effect) | Work::Compute { effect, .. } =
                &mut pass.work
            {
                effect.id = EffectId::Pass(id);
            }
        }
        snapshot
    }

    #[track_caller]
    pub fn effect(&self, label: &str) -> Effect {
        self.snapshot().scene.effects().find(|effect| effect.label == label).expect(label).clone()
    }

    /// As `file:line: severity: message`.
    pub fn problems(&self) -> Vec<String> {
        let line = |it: Diagnostic| format!("{}:{}: {}: {}", it.place.file, it.place.line, it.severity, it.message);
        self.graph.diagnostics().into_iter().map(line).collect()
    }

    /// Each pattern stands for one problem, with `…` for any text.
    #[track_caller]
    pub fn assert_problems(&self, patterns: &[&str]) -> &Self {
        let matches = |problem: &String, pattern: &&str| {
            let mut pieces = pattern.split('…');
            let rest = problem.strip_prefix(pieces.next().unwrap());
            rest.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
        };
        let problems = self.problems();
        let is_match = problems.len() == patterns.len() && problems.iter().zip(patterns).all(|(a, b)| matches(a, b));
        assert!(is_match, "expected {patterns:#?}, found {problems:#?}");
        self
    }
}

/// A one-pixel Radiance image, which is the kind that can be written as text. Each letter gives another colour.
pub fn image(letter: char) -> String {
    format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n{letter}{letter}{letter}~")
}

/// A WGSL fragment shader with these declarations, whose colour is `expression`.
pub fn fragment(declarations: &str, expression: &str) -> String {
    format!("{declarations}\n@fragment fn fs() -> @location(0) vec4f {{ return vec4f({expression}); }}\n")
}

/// A triangle with two joints, the materials "Skin" (which it uses) and "Eyes", and the animation "Run". It needs
/// [`MODEL_DATA`] as `m.bin`. `images` goes in its list of images, of which "Skin" shows the first.
pub fn model(images: &str) -> String {
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "mesh": 0, "skin": 0 }}, {{}}, {{}}],
        "skins": [{{ "joints": [1, 2] }}], "images": [{images}], "textures": [{{ "source": 0 }}],
        "materials": [{{ "name": "Skin", "emissiveTexture": {{ "index": 0 }} }}, {{ "name": "Eyes" }}],
        "meshes": [{{ "primitives": [{{ "material": 0,
            "attributes": {{ "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2, "TEXCOORD_0": 5 }} }}] }}],
        "animations": [{{ "name": "Run", "samplers": [{{ "input": 3, "output": 4 }}],
            "channels": [{{ "sampler": 0, "target": {{ "node": 1, "path": "scale" }} }}] }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }},
            {{ "componentType": 5121, "count": 3, "type": "VEC4" }}, {{ "componentType": 5126, "count": 3, "type": "VEC4" }},
            {{ "componentType": 5126, "count": 1, "type": "SCALAR" }}, {{ "componentType": 5126, "count": 1, "type": "VEC3" }},
            {{ "componentType": 5126, "count": 3, "type": "VEC2" }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}], "buffers": [{{ "uri": "m.bin", "byteLength": 36 }}] }}"#
    )
}

pub const MODEL_DATA: &str = "????@@@@????@@@@????????????????@@@@";
