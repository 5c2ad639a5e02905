//! A folder in which the program chooses the names, and so replaces only what it wrote itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use collinear_files::{Guard, Output, remove_leftovers};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const LOCK: &str = ".collinear.lock";
const LEDGER_VERSION: u32 = 1;

/// A file's name within a folder, and its contents.
pub type Named = (String, Vec<u8>);

/// A locked folder, with the ledger of what one kind of job wrote there.
pub struct Folder {
    path: PathBuf,
    guard: Guard,
    /// Whether the user allows files that are not in the ledger to be replaced.
    force: bool,
    outputs: BTreeMap<String, Output>,
    ledger: Ledger,
    ledger_file: Output,
    /// Keeps a second process out for as long as this one lives.
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    /// While files are being replaced, each has both its old and its new fingerprint.
    files: BTreeMap<String, BTreeSet<String>>,
}

fn fingerprint(contents: &[u8]) -> String {
    format!("{} bytes, CRC-32 {:08x}", contents.len(), crc32fast::hash(contents))
}

impl Folder {
    /// Creates and locks the folder. `job` names the ledger, so that different jobs can share a folder.
    pub fn open(path: &Path, job: &str, mut guard: Guard, force: bool) -> Result<Self> {
        guard.folder(path)?;
        let lock = lock(path)?;
        remove_leftovers(path);
        let ledger_file = guard.output("the list of files", &path.join(format!(".collinear-{job}.json")))?;
        // Without a ledger that can be read, nothing counts as written here, and so nothing is lost.
        let stored =
            fs::read(ledger_file.path()).ok().and_then(|it| serde_json::from_slice::<Ledger>(&it).ok());
        let files = stored.filter(|it| it.version == LEDGER_VERSION).map(|it| it.files).unwrap_or_default();
        let ledger = Ledger { version: LEDGER_VERSION, files };
        Ok(Self {
            path: path.into(),
            guard,
            force,
            outputs: BTreeMap::new(),
            ledger,
            ledger_file,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What an ordinary file in the folder holds.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.path.join(name);
        path.is_file().then(|| fs::read(path).ok())?
    }

    /// Counts these files as written here, if the folder dates from before ledgers were kept.
    pub fn adopt(&mut self, names: impl IntoIterator<Item: Into<String>>) {
        if !self.ledger_file.path().exists() {
            for name in names.into_iter().map(Into::into) {
                let fingerprints = self.read(&name).map(|contents| [fingerprint(&contents)].into());
                self.ledger.files.extend(fingerprints.map(|it| (name, it)));
            }
        }
    }

    /// A file that stays out of the ledger, for a caller that can tell its own by reading it.
    pub fn output(&mut self, name: &str) -> Result<Output> {
        if !self.outputs.contains_key(name) {
            let path = self.path.join(name);
            if let Some(inner) = path.parent().filter(|inner| !inner.is_dir()) {
                self.guard.folder(inner)?;
            }
            self.outputs.insert(name.into(), self.guard.output(&format!("the new {name}"), &path)?);
        }
        Ok(self.outputs[name].clone())
    }

    /// Checks that a file can be published, so that a job need not find out after its work.
    pub fn reserve(&mut self, name: &str) -> Result<Output> {
        let output = self.output(name)?;
        let history = match self.ledger.files.contains_key(name) {
            true => "has been changed since this command wrote it",
            false => "already exists, and this command did not write it",
        };
        ensure!(
            self.force || !output.path().is_file() || self.is_as_written(name),
            "{} {history}; move it, choose another folder, or add --force to replace it",
            output.path().display()
        );
        Ok(output)
    }

    /// Writes these files, or none if any is refused. Those of an earlier run that they do not
    /// replace are removed, unless they have been changed.
    pub fn publish(&mut self, files: &[Named]) -> Result<()> {
        let outputs = files.iter().map(|(name, _)| self.reserve(name)).collect::<Result<Vec<_>>>()?;
        let new: BTreeMap<String, BTreeSet<String>> =
            files.iter().map(|(name, contents)| (name.clone(), [fingerprint(contents)].into())).collect();
        let is_outdated = |name: &&String| !new.contains_key(*name) && self.is_as_written(name);
        let outdated: Vec<String> = self.ledger.files.keys().filter(is_outdated).cloned().collect();
        // One that the guard refuses, as an input or as read-only, simply stays.
        let outdated: Vec<Output> = outdated.iter().filter_map(|name| self.output(name).ok()).collect();

        for (name, fingerprints) in &new {
            self.ledger.files.entry(name.clone()).or_default().extend(fingerprints.iter().cloned());
        }
        self.store_ledger()?;
        outputs.par_iter().zip(files).try_for_each(|(output, (_, contents))| output.write(contents))?;
        outdated.iter().try_for_each(Output::remove)?;
        self.ledger.files = new;
        self.store_ledger()
    }

    fn is_as_written(&self, name: &str) -> bool {
        let is_inside = Path::new(name).components().all(|it| matches!(it, std::path::Component::Normal(_)));
        let known = self.ledger.files.get(name).filter(|_| is_inside);
        known.is_some_and(|known| self.read(name).is_some_and(|it| known.contains(&fingerprint(&it))))
    }

    fn store_ledger(&self) -> Result<()> {
        Ok(self.ledger_file.write(serde_json::to_string_pretty(&self.ledger)? + "\n")?)
    }
}

/// Locks a file that is open for writing: on NFS and Lustre no other lock reaches past one node.
fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK);
    let file = File::options().create(true).append(true).open(&path);
    let file = file.with_context(|| format!("cannot open {}", path.display()))?;
    // Some cluster file systems have no locks, and there the run goes ahead without one.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!(
            "another collinear process is using {}; wait for it, or choose another folder",
            folder.display()
        );
    }
    Ok(file)
}
