//! However files are saved, moved or linked, the result follows them.

use std::fs::{self, File};
use std::io::Write;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use reglow_daemon::{Options, Watch};

use crate::live::{Folder, Live};
use crate::toy::value;

const FILE: &str = "lib/deep/a";

fn start() -> (Folder, Live) {
    let folder = Folder::new(&[("0", "include lib/deep/a\n"), (FILE, "start\n")]);
    // With a project file, macOS and Windows watch the folder as one tree.
    folder.write("reglow.toml", "");
    let live = Live::new(&folder);
    (folder, live)
}

/// Saves several times in a row, since a way of saving may also end a watch.
fn saves_cleanly(save: impl Fn(&Folder, &str)) {
    let (folder, mut live) = start();
    for word in ["first", "again", "third"] {
        save(&folder, &format!("{word}\n"));
        live.shows(word);
        assert_eq!(live.changed(), [FILE]);
    }
    assert!(!live.has_seen_error);
}

#[test]
fn truncate_then_write() {
    saves_cleanly(|folder, text| {
        folder.write(FILE, "");
        folder.write(FILE, text);
    });
}

#[test]
fn rename_over() {
    saves_cleanly(|folder, text| {
        folder.write("lib/deep/a.tmp", text);
        folder.rename("lib/deep/a.tmp", FILE);
    });
}

#[test]
fn move_away_first() {
    saves_cleanly(|folder, text| {
        folder.rename(FILE, "lib/deep/a~");
        folder.write(FILE, text);
    });
}

#[test]
fn same_size_and_time() {
    saves_cleanly(|folder, text| {
        let modified = fs::metadata(folder.path(FILE)).unwrap().modified().unwrap();
        let mut file = File::options().write(true).open(folder.path(FILE)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.set_modified(modified).unwrap();
    });
}

#[test]
fn folder_deleted_and_made_again() {
    saves_cleanly(|folder, text| {
        fs::remove_dir_all(folder.path("lib")).unwrap();
        folder.write(FILE, text);
    });
}

#[test]
fn folder_swapped_for_another() {
    saves_cleanly(|folder, text| {
        folder.write("new/deep/a", text);
        folder.rename("lib", &format!("old-{}", text.trim()));
        folder.rename("new", "lib");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn half_written_file_shows_no_error_and_holds_back_no_other() {
    let folder = Folder::new(&[("0", "want 1\nroot\n"), ("1", "old\n")]);
    let mut live = Live::new(&folder);
    let mut exporter = File::create(folder.path("1")).unwrap();
    exporter.write_all(b"ne").unwrap();
    for word in ["one", "two", "three", "four", "five"] {
        folder.write("0", format!("want 1\n{word}\n"));
        live.shows(word);
    }
    exporter.write_all(b"w\n").unwrap();
    drop(exporter);
    live.until(|snapshot| value(snapshot, "1") == Some("new"));
    assert!(!live.has_seen_error);
}

#[test]
fn file_that_changes_all_the_time_hides_no_error() {
    let folder = Folder::new(&[("0", "want 1\n"), ("1", "start\n")]);
    let mut live = Live::new(&folder);
    folder.write("0", "want 1\nbroken\n");
    let (_running, stop) = std::sync::mpsc::channel::<()>();
    let path = folder.path("1");
    std::thread::spawn(move || {
        while stop.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
            let _ = fs::write(&path, format!("{}\n", fastrand::u32(..)));
        }
    });
    live.until(|snapshot| !snapshot.report.diagnostics.is_empty());
}

#[test]
fn writer_that_never_closes() {
    let (folder, mut live) = start();
    let mut file = File::create(folder.path(FILE)).unwrap();
    file.write_all(b"open\n").unwrap();
    live.shows("open");
}

#[test]
fn last_of_many_saves() {
    let (folder, mut live) = start();
    (0..500).for_each(|number| folder.write(FILE, format!("{number}\n")));
    live.shows("499");
    folder.write(FILE, "end\n");
    live.shows("end");
    assert!(!live.has_seen_error);
}

#[test]
fn large_file() {
    let (folder, mut live) = start();
    for letter in ["a", "b"] {
        folder.write(FILE, letter.repeat(2 << 20) + "\n");
        live.shows(&letter.repeat(2 << 20));
    }
    // Its content has been let go by now, and is read again.
    folder.write("0", "include lib/deep/a\n!\n");
    live.shows(&("b".repeat(2 << 20) + "!"));
}

#[test]
fn deleted_or_emptied_file_is_an_error_in_the_end() {
    let (folder, mut live) = start();
    for damage in [|path| fs::remove_file(path), |path| fs::write(path, "")] {
        damage(folder.path(FILE)).unwrap();
        live.until(|snapshot| !snapshot.report.diagnostics.is_empty());
        assert_eq!((value(&live.snapshot, "0"), live.changed()), (Some("start"), vec![FILE]));
        folder.write(FILE, "start\n");
        live.shows("start");
    }
}

#[test]
fn missing_file_appears_in_new_nested_folders() {
    let folder = Folder::new(&[("0", "exists x/y\ninclude ../outside/b/c/d\n")]);
    let mut live = Live::new(&folder);
    assert!(live.has_seen_error);
    folder.write("../outside/b/c/d", "found\n");
    live.shows("nofound");
    folder.write("x/y", "");
    live.shows("yesfound");
}

#[test]
fn project_folder_is_replaced() {
    let (folder, mut live) = start();
    for (word, is_moved) in [("deleted", false), ("moved", true)] {
        match is_moved {
            true => folder.rename("", "../old"),
            false => fs::remove_dir_all(folder.path("")).unwrap(),
        }
        live.until(|snapshot| !snapshot.report.diagnostics.is_empty());
        folder.write("0", "include lib/deep/a\n");
        folder.write(FILE, format!("{word}\n"));
        live.shows(word);
        folder.write(FILE, "edited\n");
        live.shows("edited");
    }
}

#[test]
#[cfg(unix)]
fn links_are_retargeted() {
    let folder =
        Folder::new(&[("0", "include lib/a\n"), ("../one/a", "one\n"), ("../real", "real\n"), ("../two/b", "")]);
    folder.link("../two/a", "../real");
    folder.link("lib", "../one");
    let mut live = Live::new(&folder);
    folder.write("../one/a", "edited\n");
    live.shows("edited");
    folder.link("lib", "../two");
    live.shows("real");
    folder.write("../real.tmp", "renamed\n");
    folder.rename("../real.tmp", "../real");
    live.shows("renamed");
    folder.link("../two/a", "a");
    live.until(|snapshot| !snapshot.report.diagnostics.is_empty());
    folder.link("../two/a", "../one/a");
    live.shows("edited");
}

#[test]
#[cfg(unix)]
fn file_reached_by_two_paths() {
    let folder = Folder::new(&[("0", "include a\ninclude b\n"), ("a", "x\n")]);
    folder.link("b", "a");
    let mut live = Live::new(&folder);
    folder.write("b", "y\n");
    live.shows("yy");
    live.overlay(folder.path("a"), Some("z\n"));
    live.shows("zz");
}

#[test]
#[cfg(unix)]
fn dot_dot_leaves_the_target_of_a_linked_folder() {
    let files = [("0", "include lib/a\n"), ("../x/lib/a", "include ../b\n"), ("../x/b", "beside\n"), ("b", "wrong\n")];
    let folder = Folder::new(&files);
    folder.link("lib", "../x/lib");
    let mut live = Live::new(&folder);
    live.shows("beside");
    folder.write("../y/lib/a", "include ../b\n");
    folder.write("../y/b", "other\n");
    folder.link("lib", "../y/lib");
    live.shows("other");
}

#[test]
#[cfg(target_os = "linux")]
fn change_without_an_event_starts_polling() {
    let (folder, mut live) = start();
    fs::hard_link(folder.path(FILE), folder.path("../unwatched")).unwrap();
    for word in ["first", "again"] {
        folder.write("../unwatched", format!("{word}\n"));
        live.until(|snapshot| value(snapshot, "0") == Some(word));
    }
    assert!(live.polls_because.is_some_and(|reason| reason.contains(FILE)));
}

#[test]
fn polling_alone() {
    let folder = Folder::new(&[("0", "include a/b\nnewest c\n")]);
    let mut live = Live::with(&folder, Options { watch: Watch::Polling, ..Options::default() });
    for word in ["first", "again"] {
        folder.write("a/b", format!("{word}\n"));
        live.shows(word);
    }
    folder.write("c/d", "");
    live.shows("againc/d");
}

#[test]
fn listing_follows_saves_but_not_hidden_files_or_own_output() {
    let folder = Folder::new(&[("0", "newest .\n")]);
    let mut live = Live::new(&folder);
    File::open(folder.path("0")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    folder.write("a", "a");
    folder.write(".a.swp", "a");
    folder.write("own-output", "a");
    live.shows("a");
    assert_eq!(live.changed(), [""; 0]);
}

#[test]
fn a_listing_holds_the_newest_files_of_each_kind_through_every_change() {
    let folder = Folder::new(&[("0", "list d\n")]);
    for (seconds, name) in (1..).zip(["d/z.b", "d/1.a", "d/2.a", "d/3.a", "d/4.a"]) {
        folder.write(name, "x");
        let file = File::options().write(true).open(folder.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }
    let mut live = Live::new(&folder);
    live.shows("d/2.a d/3.a d/4.a d/z.b ");
    folder.write("d/1.a", "y");
    live.shows("d/1.a d/3.a d/4.a d/z.b ");
    fs::remove_file(folder.path("d/4.a")).unwrap();
    live.shows("d/1.a d/2.a d/3.a d/z.b ");
    folder.rename("d/3.a", "d/3.b");
    live.shows("d/1.a d/2.a d/3.b d/z.b ");
    folder.write("e/new.a", "x");
    folder.rename("d", "old");
    folder.rename("e", "d");
    live.shows("d/new.a ");
}

#[test]
fn code_that_is_too_large_is_refused_until_it_shrinks() {
    let folder = Folder::new(&[("0", "code a\n")]);
    File::create(folder.path("a")).unwrap().set_len(1 << 30).unwrap();
    let mut live = Live::new(&folder);
    live.shows("it is larger than the limit of 16 MiB for source code");
    folder.write("a", "small");
    live.shows("small");
}

#[test]
fn same_content_and_own_output_make_no_revision() {
    let folder = Folder::new(&[("0", "include own-output\ninclude a\n"), ("own-output", "x\n"), ("a", "a\n")]);
    let mut live = Live::new(&folder);
    folder.write("0", "include own-output\ninclude a\n");
    folder.write("own-output", "y\n");
    folder.write("a", "b\n");
    live.shows("xb");
    assert_eq!((live.snapshot.revision, live.changed()), (2, vec!["a"]));
}

#[test]
fn stalled_jobs_on_every_core_delay_no_edit() {
    let names = Vec::from_iter((0..std::thread::available_parallelism().unwrap().get() + 2).map(|it| format!("{it}x")));
    let wants: String = names.iter().map(|name| format!("want {name}\n")).collect();
    let folder = Folder::new(&[("0", &format!("{wants}include a\n")), ("a", "a\n"), ("shared", "quick\n")]);
    names.iter().for_each(|name| folder.write(name, "include shared\n"));
    let mut live = Live::new(&folder);
    folder.write("shared", "stall\n");
    for word in ["b", "c"] {
        folder.write("a", format!("{word}\n"));
        live.shows(word);
    }
    folder.write("shared", "done\n");
    live.until(|snapshot| names.iter().all(|name| value(snapshot, name) == Some("done")));
}

#[test]
fn unsaved_text_wins_until_it_is_withdrawn() {
    let (folder, mut live) = start();
    live.overlay(folder.path(FILE), Some("typed\n"));
    live.shows("typed");
    assert_eq!(live.snapshot.report.unsaved.len(), 1);
    folder.write(FILE, "typed\n");
    live.until(|snapshot| snapshot.report.unsaved.is_empty());
    assert_eq!(live.snapshot.revision, 2);
    folder.write(FILE, "disk\n");
    live.until(|snapshot| !snapshot.report.unsaved.is_empty());
    live.overlay(folder.path(FILE), None);
    live.shows("disk");
}
