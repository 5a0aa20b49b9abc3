//! What an encoder writes, a receiver reads back; and no damage to it does worse than an error.

use std::io::Cursor;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use reglow_protocol::net::{Change, Encoder, GREETING, Hello, Part, PartId, Receiver, Update, decode, frame};
use reglow_protocol::*;

fn random_blob(rng: &mut Rng) -> Blob {
    Blob::new(vec![rng.u8(..6); if rng.u8(..30) == 0 { 40_000 } else { 5 }])
}

fn image(bands: Vec<Blob>) -> Arc<Image> {
    Arc::new(Image::new([1; 3], Channels::R, Sample::U8, bands))
}

fn node(id: u64, version: u8) -> Arc<Node> {
    let name = format!("{id}.{version}");
    Arc::new(Node { id: NodeId(id), name, parent: None, transform: Default::default(), drawable: None, light: None })
}

fn random_change(rng: &mut Rng) -> Change {
    let name: Arc<str> = rng.u8(..3).to_string().into();
    match rng.u8(..6) {
        0 => Change::Remove(PartId::Image(ImageId(name))),
        1 => {
            let (file, module) = (FileName::new(&name), random_blob(rng));
            let conventions = reglow_protocol::Conventions::WEBGPU;
            let stage = Stage {
                file,
                language: Language::Wgsl,
                conventions,
                flat_from_last_vertex: false,
                module,
                resources: Vec::new(),
                source: Default::default(),
            };
            Change::Put(Part::Program(ProgramId(name), Arc::new(Program::Compute { stage, workgroup: [1; 3] })))
        }
        2 => {
            let mut nodes = Vec::from_iter((0..rng.u64(..6)).map(|id| node(id, rng.u8(..2))));
            rng.shuffle(&mut nodes);
            Change::Put(Part::Scene(Arc::new(Scene { nodes, multisampled: rng.bool(), ..Scene::default() })))
        }
        3 => {
            let model =
                Model { nodes: vec![ModelNode::default()], materials: vec![Material::default()], ..Model::default() };
            Change::Put(Part::Model(ModelId(name), Arc::new(model)))
        }
        _ => Change::Put(Part::Image(ImageId(name), image((0..3).map(|_| random_blob(rng)).collect()))),
    }
}

/// A daemon's side of a connection, and the snapshots that it stands for.
fn random_stream(rng: &mut Rng) -> (Vec<u8>, Vec<Snapshot>) {
    let (mut encoder, mut snapshot, mut snapshots) = (Encoder::default(), Snapshot::default(), Vec::new());
    for revision in 1..8 {
        encoder.blob(&random_blob(rng));
        let error = Diagnostic::error(Place::default(), "é").with_trace("here", Place::default());
        let report = Report { diagnostics: vec![error], noticed: Some(std::time::UNIX_EPOCH), ..Report::default() };
        let update = Update {
            revision,
            report: rng.bool().then(|| report.into()),
            knobs: rng.bool().then(|| Arc::new([(Knob::Param("gain".into()), vec![rng.f64()])].into())),
            changes: (0..rng.u8(..4)).map(|_| random_change(rng)).collect(),
        };
        snapshot.apply(update.clone());
        snapshots.push(snapshot.clone());
        encoder.update(update, rng.bool());
    }
    ([&GREETING[..], &encoder.take().concat()].concat(), snapshots)
}

fn receive(bytes: Vec<u8>) -> Vec<Snapshot> {
    let Ok(mut receiver) = Receiver::new(Cursor::new(bytes)) else { return Vec::new() };
    std::iter::from_fn(|| receiver.next_snapshot().ok()).collect()
}

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let (at, length) = (rng.usize(..bytes.len()), rng.usize(1..12));
    match rng.u8(..4) {
        0 => bytes[at] = rng.u8(..),
        1 => bytes[at] ^= 1 << rng.u8(..8),
        2 => drop(bytes.splice(at..at, vec![rng.choice([0, 0x7f, 0xff]).unwrap(); length])),
        _ => drop(bytes.drain(at..(at + length).min(bytes.len() - 1))),
    }
}

#[test]
fn snapshots_arrive_whole() {
    for seed in 0..200 {
        let (bytes, snapshots) = random_stream(&mut Rng::with_seed(seed));
        assert_eq!(receive(bytes), snapshots, "seed {seed}");
    }
}

#[test]
fn a_blob_is_sent_once_until_nothing_refers_to_it() {
    let ([large, other], mut encoder) = ([1, 2].map(|byte| Blob::new(vec![byte; 100_000])), Encoder::default());
    let mut blobs_sent = |blob: &Blob| {
        let changes = vec![Change::Put(Part::Image(ImageId("a".into()), image(vec![blob.clone(); 2])))];
        encoder.blob(blob);
        encoder.update(Update { changes, ..Update::default() }, true);
        encoder.take().concat().len() / 100_000
    };
    assert_eq!([&large, &large, &other, &large].map(&mut blobs_sent), [1, 0, 1, 1]);
}

#[test]
fn only_the_nodes_that_changed_are_sent() {
    let first = Scene { nodes: (0..1000).map(|id| node(id, 0)).collect(), ..Scene::default() };
    let mut edited = first.clone();
    edited.nodes[500] = node(500, 1);
    edited.nodes.insert(3, node(1000, 0));
    let place = (Item::Pass(PassId(0)), Place { line: 7, ..Place::default() });
    let moved_down = Scene { places: Arc::new(Places::lazy(|| [place].into_iter().collect())), ..edited.clone() };
    let mut encoder = Encoder::default();
    let sent = [first, edited.clone(), moved_down].map(|scene| {
        encoder.update(Update { changes: vec![Change::Put(Part::Scene(scene.into()))], ..Update::default() }, true);
        encoder.take().concat()
    });
    assert!(sent[0].len() > 60_000 && sent[1].len() < 250, "{} and {} bytes", sent[0].len(), sent[1].len());
    let got = receive([&GREETING[..], &sent.concat()].concat());
    assert_eq!(*got[1].scene, edited);
    assert!(Arc::ptr_eq(&got[0].scene.nodes[999], &got[1].scene.nodes[1000]));
    assert!(Arc::ptr_eq(&got[1].scene, &got[2].scene), "a line number is no change");
}

#[cfg(unix)]
#[test]
fn a_path_need_not_be_utf8() {
    let path = std::path::PathBuf::from(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9"));
    for request in [Request::Writes(path.clone()), Request::Overlay(path.clone(), None), Request::Open(vec![path])] {
        let mut bytes = Vec::new();
        frame(&request, &mut bytes);
        assert_eq!(decode::<Request>(&bytes[4..]).unwrap(), request);
    }
}

#[test]
fn another_version_is_named() {
    let error = Receiver::new(Cursor::new(*b"reglow\x01\x00")).err().unwrap();
    assert!(error.kind() == std::io::ErrorKind::Unsupported && error.to_string().contains("version 256"), "{error}");
}

/// `REGLOW_FUZZ_SECONDS` makes it go on for longer.
#[test]
fn damaged_frames_cause_no_panic() {
    let seconds = std::env::var("REGLOW_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let requests = [
        Request::Overlay("a/é".into(), Some("text".into())),
        Request::Set(Knob::Uniform { effect: EffectId::Node(NodeId(1)), name: "b".into() }, Some(vec![1.0; 3])),
        Request::Refused(vec![Diagnostic::error(Place::default(), "no").with_hint("why")]),
        Request::Trying(7, vec![ProgramId("a".into())]),
    ];
    let (mut cases, mut cut_short) = (0, 0);
    while cases < 2000 || Instant::now() < end {
        let mut rng = Rng::with_seed(cases);
        let ((mut stream, snapshots), mut request) = (random_stream(&mut rng), Vec::new());
        frame(rng.choice(&requests).unwrap(), &mut request);
        for _ in 0..rng.u8(1..4) {
            damage(&mut stream, &mut rng);
            damage(&mut request, &mut rng);
        }
        cut_short += u64::from(receive(stream).len() < snapshots.len());
        let body = request.get(4..).unwrap_or_default();
        let _ = (decode::<Request>(body), decode::<Hello>(body));
        cases += 1;
    }
    println!("{cases} cases");
    assert!(cut_short > cases / 4, "the damage went unnoticed");
}
