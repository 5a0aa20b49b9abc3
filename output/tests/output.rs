use std::fs;
use std::path::Path;

use reglow_output::{Writer, create_all, is_rendered, png_encoder};

fn write(writer: &Writer, path: &Path, text: &str) -> Result<(), String> {
    writer.write(path, |file| Ok(file.write_all(text.as_bytes())?)).map_err(|error| format!("{error:#}"))
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn hard_links_stay_one_file_as_it_grows_and_shrinks() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = ["one", "other"].map(|name| folder.path().join(name));
    fs::write(&one, "old").unwrap();
    fs::hard_link(&one, &other).unwrap();
    for text in ["much longer", "x", ""] {
        write(&Writer::default(), &one, text).unwrap();
        assert_eq!(read(&other), text);
    }
}

#[test]
fn a_source_is_refused_under_any_name_and_so_is_a_read_only_file() {
    let folder = tempfile::tempdir().unwrap();
    let [source, alias, locked] = ["source", "alias", "locked"].map(|name| folder.path().join(name));
    fs::write(&source, "mine").unwrap();
    fs::hard_link(&source, &alias).unwrap();
    fs::write(&locked, "mine").unwrap();
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();
    for (path, cause) in [(&source, "sources"), (&alias, "sources"), (&locked, "read-only")] {
        assert!(write(&Writer::protecting([&source]), path, "new").unwrap_err().contains(cause));
        assert_eq!(read(path), "mine");
    }
}

#[test]
fn a_failed_write_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "mine").unwrap();
    for name in ["old", "new"] {
        let written = Writer::default().write(&folder.path().join(name), |file| {
            file.write_all(&[0; 1 << 16])?;
            anyhow::bail!("the disk is full")
        });
        assert!(written.is_err());
    }
    // The second file cannot be made, since its folder is a file.
    assert!(create_all(folder.path(), &[("first", "1"), ("old/second", "2")]).is_err());
    assert_eq!((fs::read_dir(&folder).unwrap().count(), read(&folder.path().join("old"))), (1, "mine".into()));
}

#[test]
fn a_rendered_picture_is_told_from_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let [still, animated, other] = ["a.png", "b.png", "c.png"].map(|name| folder.path().join(name));
    let file = |path| fs::File::create(path).unwrap();
    png_encoder(file(&still), [1, 1]).write_header().unwrap().write_image_data(&[0; 3]).unwrap();
    let mut encoder = png_encoder(file(&animated), [1, 1]);
    encoder.set_animated(1, 0).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0; 3]).unwrap();
    png::Encoder::new(file(&other), 1, 1).write_header().unwrap().write_image_data(&[0]).unwrap();
    assert_eq!([still, animated, other].map(|path| is_rendered(&path)), [true, true, false]);
}

#[cfg(unix)]
#[test]
fn links_modes_owners_and_pipes_are_kept() {
    use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [real, link, pipe] = ["real", "link", "pipe"].map(|name| folder.path().join(name));
    symlink("real", &link).unwrap();
    write(&Writer::default(), &link, "first").unwrap();
    assert_eq!(read(&real), "first");

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away. For anyone else, the owner to keep is their own.
    let _ = chown(&real, Some(4321), Some(4321));
    let traits = || real.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = traits();
    write(&Writer::default(), &link, "second").unwrap();
    assert_eq!((link.is_symlink(), read(&real), traits()), (true, "second".into(), before));

    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| read(&pipe));
        write(&Writer::default(), &pipe, "third").unwrap();
        assert_eq!(reader.join().unwrap(), "third");
    });
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_has_open_is_replaced_unless_that_forbids_it() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ: u32 = 1;
    const SHARE_WRITE: u32 = 2;
    const SHARE_DELETE: u32 = 4;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("live.png");
    fs::write(&path, "old").unwrap();
    let open = |shared| fs::File::options().read(true).share_mode(shared).open(&path).unwrap();
    for (shared, text) in [(SHARE_READ | SHARE_WRITE | SHARE_DELETE, "first"), (SHARE_READ | SHARE_WRITE, "2nd")] {
        let _viewer = open(shared);
        write(&Writer::default(), &path, text).unwrap();
        assert_eq!(read(&path), text);
    }

    let scanner = open(SHARE_READ);
    assert!(write(&Writer::default(), &path, "refused").unwrap_err().contains("live.png"));
    assert_eq!(read(&path), "2nd");
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        drop(scanner);
    });
    write(&Writer::default(), &path, "third").unwrap();
    assert_eq!((read(&path), fs::read_dir(&folder).unwrap().count()), ("third".into(), 1));
}
