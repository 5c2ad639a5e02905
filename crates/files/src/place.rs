//! Which file a path stands for.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Equal for all the names of one ordinary file. Pipes and devices have none, as they store nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The hash of a file's identity. Keeping its handle would keep it open, and a job may have thousands.
    Identity(u64),
    /// Where a file will be.
    Path(PathBuf),
}

impl Place {
    pub fn of_file(path: &Path) -> Option<Self> {
        // Opening a named pipe would wait for its writer.
        path.is_file().then(|| Self::of_handle(Handle::from_path(path)))?
    }

    pub fn of_handle(handle: io::Result<Handle>) -> Option<Self> {
        let handle = handle.ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file()))?;
        Some(Self::Identity(BuildHasherDefault::<DefaultHasher>::default().hash_one(handle)))
    }

    /// Of a path that [`resolve`] gave.
    pub fn of_path(path: &Path) -> Self {
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        Self::Path(if ignores_case { path.to_string_lossy().to_lowercase().into() } else { path.into() })
    }
}

/// Where a path's links end.
pub enum Resolved {
    /// At a name in a folder, which need not exist yet.
    Name(PathBuf),
    /// At a file that the process was given open, as `/dev/stdout` and `/dev/fd/3` do.
    Descriptor,
}

pub fn resolve(path: &Path) -> io::Result<Resolved> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let ends_as_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), ends_as_a_folder) else {
            return Err(ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;
        if folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd") {
            return Ok(Resolved::Descriptor);
        }
        match folder.join(name).read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Resolved::Name(folder.join(name))),
        }
    }
    Err(io::Error::other("its links lead in a circle; choose another path"))
}
