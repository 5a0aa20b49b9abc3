//! A server with clients on its real socket.

use std::io::{Read, Write};
use std::process::ExitStatus;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use glam::Vec3;
use interprocess::local_socket::Stream;
use interprocess::local_socket::traits::Stream as _;
use reglow_daemon::Options;
use reglow_daemon::server::{Fate, Listener, Notice, Server};
use reglow_project::Input;
use reglow_protocol::net::{Address, GREETING, Interest, Receiver, Sender, connect};
use reglow_protocol::{Bookmark, Diagnostic, Eye, FileName, Knob, Lens, Place, ProgramId, Request, Snapshot};

use crate::live::{Folder, PATIENCE, in_background};

type Order = Box<dyn FnOnce(&mut Server) + Send>;

fn shader(body: &str) -> String {
    format!("@fragment fn fs(@location(0) p: vec2f) -> @location(0) vec4f {{ return vec4f({body}); }}\n")
}

fn passes(count: usize) -> Folder {
    let folder = Folder::new(&[]);
    let passes: String = (0..count).map(|index| format!("[[pass]]\neffect = \"{index}.wgsl\"\n")).collect();
    folder.write("reglow.toml", format!("[params]\ngain = 1\nother = 2\n{passes}"));
    (0..count).for_each(|index| folder.write(&format!("{index}.wgsl"), shader(&format!("p.x + {index}"))));
    folder
}

struct Served {
    address: Address,
    orders: tokio::sync::mpsc::UnboundedSender<Order>,
    notices: mpsc::Receiver<Notice>,
}

impl Served {
    /// Returns after the first build.
    fn new(folder: &Folder) -> Self {
        let ((orders, mut queue), (sender, notices)) =
            (tokio::sync::mpsc::unbounded_channel::<Order>(), mpsc::channel());
        let (address, input) = (Address::at(&folder.path("../socket")), Input::new(&[folder.path("")]).unwrap());
        let served = Self { address: address.clone(), orders, notices };
        in_background(async move || {
            let listener = Listener::bind(&address, input.folder()).unwrap();
            let mut server = Server::new(input, Options::default(), listener, None);
            loop {
                tokio::select! {
                    notice = server.next() => drop(sender.send(notice)),
                    order = queue.recv() => match order {
                        Some(order) => order(&mut server),
                        None => return,
                    },
                }
            }
        });
        served.wait_for(|notice| matches!(notice, Notice::Built(..)));
        served
    }

    fn wait_for(&self, wanted: impl Fn(&Notice) -> bool) {
        while !wanted(&self.notices.recv_timeout(PATIENCE).unwrap()) {}
    }

    fn order(&self, order: impl FnOnce(&mut Server) + Send + 'static) {
        let (done, wait) = mpsc::channel();
        self.orders
            .send(Box::new(move |server| {
                order(server);
                done.send(()).unwrap();
            }))
            .unwrap();
        wait.recv().unwrap();
    }

    fn join(&self) -> Client {
        let (requests, mut snapshots) = connect(&self.address, Interest::Everything).unwrap();
        Client { requests, snapshot: snapshots.next_snapshot().unwrap(), snapshots }
    }

    fn join_supervised(&self, patience: Duration) -> Client {
        self.order(move |server| server.supervise(std::process::id(), patience));
        self.join()
    }
}

struct Client {
    requests: Sender,
    snapshots: Receiver,
    snapshot: Snapshot,
}

impl Client {
    fn until(&mut self, wanted: impl Fn(&Snapshot) -> bool) {
        while !wanted(&self.snapshot) {
            self.snapshot = self.snapshots.next_snapshot().unwrap();
        }
    }

    fn save(&mut self, folder: &Folder, name: &str, text: &str) {
        let revision = self.snapshot.revision;
        folder.write(name, text);
        self.until(|it| it.revision > revision && it.report.changed == [FileName::new(name)]);
    }

    /// Returns once the server has dealt with the request.
    fn ask(&mut self, request: Request) {
        let (knob, mark) = (Knob::Param("other".into()), vec![fastrand::f64()]);
        self.requests.send(&request);
        self.requests.send(&Request::Set(knob.clone(), Some(mark.clone())));
        self.until(|it| it.knobs.get(&knob) == Some(&mark));
    }

    fn program_of(&self, pass: usize) -> ProgramId {
        self.snapshot.scene.effects().nth(pass).unwrap().program.clone()
    }

    fn errors(&self) -> Vec<&str> {
        self.snapshot.report.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.place.file.as_str()).collect()
    }
}

#[test]
fn only_what_changed_is_replaced_and_a_late_client_gets_all() {
    let folder = passes(2);
    let served = Served::new(&folder);
    let mut early = served.join();
    let before = early.snapshot.clone();
    early.save(&folder, "1.wgsl", &shader("p.y"));
    let is_kept = |id| Arc::ptr_eq(&before.programs[&id], &early.snapshot.programs[&id]);
    assert!(is_kept(early.program_of(0)) && !is_kept(early.program_of(1)));
    assert!(Arc::ptr_eq(&before.scene, &early.snapshot.scene));
    early.save(&folder, "0.wgsl", "fn (");
    assert_eq!((early.errors(), early.snapshot.programs.len()), (vec!["0.wgsl"], 2));
    assert_eq!(served.join().snapshot, early.snapshot);
}

#[test]
fn a_stuck_client_slows_no_other_and_catches_up() {
    let folder =
        Folder::new(&[("reglow.toml", "[[node]]\nvolume = { file = \"v\", size = [128, 128, 64], type = \"u8\" }")]);
    let mut voxels = vec![0; 1 << 20];
    folder.write("v", &voxels);
    let served = Served::new(&folder);
    let (mut stuck, mut quick) = (served.join(), served.join());
    for revision in 2..6 {
        fastrand::Rng::with_seed(revision).fill(&mut voxels);
        folder.write("v", &voxels);
        let before = quick.snapshot.images.clone();
        quick.until(|it| it.images != before);
    }
    stuck.until(|it| it.images == quick.snapshot.images);
}

#[test]
fn a_knob_lasts_until_its_own_value_is_edited() {
    let folder = passes(1);
    let served = Served::new(&folder);
    let (mut setter, mut other, gain) = (served.join(), served.join(), Knob::Param("gain".into()));
    setter.ask(Request::Set(gain.clone(), Some(vec![5.0])));
    drop(setter);
    let project = std::fs::read_to_string(folder.path("reglow.toml")).unwrap();
    other.save(&folder, "reglow.toml", &project.replace("other = 2", "other = 3"));
    assert_eq!(*other.snapshot.knobs, [(gain, vec![5.0])].into());
    other.save(&folder, "reglow.toml", &project.replace("gain = 1", "gain = 4"));
    assert!(other.snapshot.knobs.is_empty());
}

#[test]
fn a_live_value_outlasts_versions_that_do_not_use_it() {
    let folder = passes(1);
    let reading = |name: &str| format!("var<uniform> {name}: f32;\n{}", shader(name));
    folder.write("0.wgsl", reading("k"));
    let served = Served::new(&folder);
    let mut client = served.join();
    let knob = client.snapshot.knobs_named("k", Some(1)).unwrap().remove(0);
    client.ask(Request::Set(knob.clone(), Some(vec![5.0])));
    for unused in
        [format!("var<uniform> k: f32;\n{}", shader("1")), reading("kk"), reading("k").replace("f32", "vec4f")]
    {
        client.save(&folder, "0.wgsl", &unused);
        assert_eq!(client.snapshot.knobs.get(&knob), None);
        client.save(&folder, "0.wgsl", &reading("k"));
        assert_eq!(client.snapshot.knobs[&knob], [5.0]);
    }
}

#[test]
fn a_hang_on_a_live_value_withdraws_the_value_and_no_program() {
    let folder = passes(1);
    let served = Served::new(&folder);
    let (mut viewer, gain) = (served.join_supervised(PATIENCE), Knob::Param("gain".into()));
    viewer.ask(Request::Survived(1));
    viewer.ask(Request::Set(gain.clone(), Some(vec![1e9])));
    viewer.ask(Request::Trying(1, Vec::new()));
    viewer.save(&folder, "0.wgsl", &shader("p.y"));
    viewer.ask(Request::Trying(2, vec![viewer.program_of(0)]));
    served.order(|server| assert!(server.blame_viewer(Fate::Hung)));
    let next = served.join();
    assert_eq!((next.errors(), &next.snapshot.programs), (vec![], &viewer.snapshot.programs));
    assert!(!next.snapshot.knobs.contains_key(&gain));
    assert!(next.snapshot.report.diagnostics[0].message.contains("`gain`"));
}

#[test]
#[cfg(unix)]
fn a_viewer_that_is_killed_from_outside_blames_no_program() {
    use std::os::unix::process::ExitStatusExt;
    let folder = passes(1);
    let served = Served::new(&folder);
    for (signal, is_blamed) in [(9, false), (15, false), (11, true)] {
        let mut viewer = served.join_supervised(PATIENCE);
        viewer.ask(Request::Trying(1, vec![viewer.program_of(0)]));
        let fate = Fate::of(ExitStatus::from_raw(signal));
        served.order(move |server| assert_eq!(server.blame_viewer(fate), is_blamed));
    }
}

#[test]
fn a_client_learns_when_its_output_becomes_a_source() {
    let folder = passes(1);
    folder.write("out", "");
    let served = Served::new(&folder);
    let mut client = served.join();
    client.ask(Request::Writes(folder.path("out")));
    assert!(!client.snapshot.report.outputs[0].is_source);
    client.save(&folder, "0.wgsl", &format!("#include \"out\"\n{}", shader("1")));
    assert!(client.snapshot.report.outputs[0].is_source);
}

#[test]
fn overlays_and_refusals_end_with_their_client() {
    let folder = passes(1);
    let served = Served::new(&folder);
    let (mut editor, mut viewer) = (served.join(), served.join());
    editor.ask(Request::Overlay(folder.path("0.wgsl"), Some("fn (".into())));
    editor.ask(Request::Refused(vec![Diagnostic::error(Place::file(&FileName::new("gpu")), "too large")]));
    viewer.until(|it| it.report.diagnostics.len() == 2 && it.report.unsaved.len() == 1);
    drop(editor);
    viewer.until(|it| it.report.diagnostics.is_empty() && it.report.unsaved.is_empty());
}

#[test]
fn opening_other_files_replaces_the_project() {
    let folder = passes(3);
    let served = Served::new(&folder);
    let mut client = served.join();
    client.requests.send(&Request::Open(vec![folder.path("notes.txt")]));
    client.until(|it| it.report.diagnostics.len() == 1);
    client.requests.send(&Request::Open(vec![folder.path("2.wgsl")]));
    client.until(|it| it.programs.len() == 1 && it.report.diagnostics.is_empty() && it.scene.params.is_empty());
}

#[test]
fn a_fatal_edit_is_withdrawn_until_its_code_changes() {
    let folder = passes(2);
    let served = Served::new(&folder);
    let mut viewer = served.join_supervised(Duration::ZERO);
    let good = viewer.snapshot.programs.clone();
    viewer.ask(Request::Survived(1));
    viewer.save(&folder, "1.wgsl", &shader("p.y"));
    viewer.ask(Request::Trying(2, vec![viewer.program_of(1)]));
    served.wait_for(|notice| matches!(notice, Notice::Hung));
    served.order(|server| assert!(server.blame_viewer(Fate::Hung)));
    let mut viewer = served.join_supervised(PATIENCE);
    assert_eq!((viewer.errors(), &viewer.snapshot.programs), (vec!["1.wgsl"], &good));
    viewer.save(&folder, "1.wgsl", &shader("sin(p.y)"));
    let mended = viewer.snapshot.programs.clone();
    assert!(viewer.errors().is_empty() && mended != good);
    viewer.save(&folder, "1.wgsl", &shader("p.y"));
    assert_eq!((viewer.errors(), &viewer.snapshot.programs), (vec!["1.wgsl"], &mended));
}

#[test]
fn the_next_viewer_resumes_where_the_last_one_was() {
    let folder = passes(1);
    let served = Served::new(&folder);
    let eye = Eye { position: Vec3::ONE, target: Vec3::ZERO, up: Vec3::Y, lens: Lens::default(), near: 0.1, far: 9.0 };
    let bookmark = Bookmark { eye, time: 12.5, paused: true };
    served.join_supervised(PATIENCE).ask(Request::Bookmark(bookmark));
    served.order(|server| assert!(!server.blame_viewer(Fate::Crashed(ExitStatus::default()))));
    assert_eq!(served.join().snapshots.take_bookmark(), None);
    assert_eq!(served.join_supervised(PATIENCE).snapshots.take_bookmark(), Some(bookmark));
}

#[test]
fn a_save_that_came_after_the_hang_is_not_blamed() {
    let folder = passes(1);
    let served = Served::new(&folder);
    let mut viewer = served.join_supervised(PATIENCE);
    for (revision, code) in [(2, "p.y"), (3, "sin(p.y)")] {
        viewer.save(&folder, "0.wgsl", &shader(code));
        viewer.ask(Request::Trying(revision, vec![viewer.program_of(0)]));
    }
    served.order(|server| assert!(!server.blame_viewer(Fate::Hung)));
    assert_eq!(served.join().snapshot.programs, viewer.snapshot.programs);
}

#[test]
fn a_program_that_hangs_on_a_value_comes_back_with_the_next_scene() {
    let folder = passes(1);
    let project = std::fs::read_to_string(folder.path("reglow.toml")).unwrap();
    let served = Served::new(&folder);
    let mut viewer = served.join_supervised(Duration::ZERO);
    viewer.ask(Request::Survived(1));
    viewer.save(&folder, "reglow.toml", &project.replace("gain = 1", "gain = 1e9"));
    served.wait_for(|notice| matches!(notice, Notice::Hung));
    served.order(|server| assert!(!server.blame_viewer(Fate::Hung)));
    let mut viewer = served.join_supervised(PATIENCE);
    viewer.ask(Request::Trying(2, vec![viewer.program_of(0)]));
    served.order(|server| assert!(server.blame_viewer(Fate::Hung)));
    viewer.until(|it| it.programs.is_empty());
    assert_eq!(viewer.errors(), ["0.wgsl"]);
    viewer.save(&folder, "reglow.toml", &project);
    assert_eq!((viewer.errors().len(), viewer.snapshot.programs.len()), (0, 1));
}

#[test]
fn the_fatal_programs_among_many_are_found() {
    let folder = passes(9);
    let served = Served::new(&folder);
    let mut viewer = served.join_supervised(PATIENCE);
    let fatal = [viewer.program_of(2), viewer.program_of(7)];
    let mut compiled = Vec::new();
    for _ in 0..40 {
        let revision = viewer.snapshot.revision;
        let new = Vec::from_iter(viewer.snapshot.programs.keys().filter(|id| !compiled.contains(*id)).cloned());
        viewer.ask(Request::Trying(revision, new.clone()));
        if new.iter().any(|id| fatal.contains(id)) {
            served.order(|server| assert!(server.blame_viewer(Fate::Crashed(ExitStatus::default()))));
            (viewer, compiled) = (served.join_supervised(PATIENCE), Vec::new());
        } else {
            compiled.extend(new);
            viewer.ask(Request::Survived(revision));
        }
    }
    assert_eq!((viewer.errors(), compiled.len()), (vec!["2.wgsl", "7.wgsl"], 7));
}

#[test]
fn other_versions_and_damaged_frames_end_only_their_connection() {
    let folder = passes(1);
    let served = Served::new(&folder);
    for rest in [&b"\xff\xff"[..], b"\x00\x01\xff\xff\xff\xff", b"\x00\x01\x01\x00\x00\x00\x09"] {
        let (mut stream, mut answer) = (Stream::connect(served.address.name().unwrap()).unwrap(), Vec::new());
        stream.write_all(&[b"reglow", rest].concat()).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        assert_eq!(answer, GREETING);
    }
    assert_eq!(served.join().snapshot.programs.len(), 1);
}

#[test]
#[cfg(unix)]
fn a_socket_is_private_and_replaces_only_a_stale_one() {
    use std::io::ErrorKind;
    use std::os::unix::fs::PermissionsExt;
    let folder = passes(1);
    drop(std::os::unix::net::UnixListener::bind(folder.path("../socket")).unwrap());
    let served = Served::new(&folder);
    assert_eq!(std::fs::metadata(served.address.path()).unwrap().permissions().mode() & 0o777, 0o600);
    let bind = |name| Listener::bind(&Address::at(&folder.path(name)), &folder.path("")).err().unwrap().kind();
    assert_eq!(bind("../socket"), ErrorKind::AddrInUse);
    assert_ne!(bind("0.wgsl"), ErrorKind::AddrInUse);
    assert!(folder.path("0.wgsl").is_file());
}
