//! The guard, on files and links in a scratch folder.
#![cfg(unix)]

use std::fs;
use std::io::{Error as IoError, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};

use collinear_files::{Error, Guard};
use tempfile::TempDir;

#[test]
fn every_name_of_a_file_is_that_file_in_either_order() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("data"), "1").unwrap();
    fs::hard_link(path("data"), path("hard")).unwrap();
    symlink("data", path("soft")).unwrap();
    symlink(".", path("here")).unwrap();
    for name in ["data", "hard", "soft", "here/here/data"] {
        let (mut reads_first, mut writes_first) = (Guard::new(), Guard::new());
        reads_first.input("a", &path("data")).unwrap();
        assert!(matches!(reads_first.output("b", &path(name)), Err(Error::OverInput { .. })), "{name}");
        writes_first.output("b", &path(name)).unwrap();
        assert!(matches!(writes_first.input("a", &path("data")), Err(Error::OverInput { .. })), "{name}");
    }
    symlink("new", path("ahead")).unwrap();
    for name in ["./new", "here/new", "ahead"] {
        let mut guard = Guard::new();
        guard.output("a", &path("new")).unwrap();
        assert!(matches!(guard.output("b", &path(name)), Err(Error::Shared { .. })), "{name}");
    }
}

#[test]
fn links_stay_links_and_read_only_files_stay_as_they_are() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    let write = |name: &str| Guard::new().output("a", &path(name)).and_then(|it| it.write("new"));
    symlink("target", path("dangling")).unwrap();
    write("dangling").unwrap();
    assert!(path("dangling").is_symlink() && fs::read(path("target")).unwrap() == b"new");

    symlink("no/folder", path("lost")).unwrap();
    symlink("circle", path("circle")).unwrap();
    fs::write(path("kept"), "old").unwrap();
    fs::set_permissions(path("kept"), fs::Permissions::from_mode(0o444)).unwrap();
    for (name, cause) in
        [("lost", "not exist"), ("circle", "circle"), ("kept", "read-only"), ("x/", "directory")]
    {
        assert!(write(name).unwrap_err().to_string().contains(cause), "{name}");
    }
    assert!(path("lost").is_symlink() && fs::read(path("kept")).unwrap() == b"old");
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_no_other() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("fit");
    fs::write(&path, "old").unwrap();
    let failure = Guard::new().output("a", &path).unwrap().write_with(|file| {
        file.write_all(&[0; 1 << 20])?;
        Err(IoError::from(ErrorKind::StorageFull))
    });
    assert!(failure.unwrap_err().to_string().contains("the disk is full"));
    assert_eq!((fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (b"old".to_vec(), 1));
}
