//! A folder of compiled code that any number of processes may use at once, without locks.
//!
//! An entry is one file, named by its key. It is made in a scratch folder, sealed with a digest of its key and
//! contents, and renamed into place, so a reader sees all of it or none. An entry whose seal does not match is
//! made again. Two processes that miss together both compile, and either result serves.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::process::geteuid;
use tempfile::TempDir;

use super::{Error, Key};

const DEFAULT_CAPACITY: u64 = 512 << 20;
const SCRATCH_PREFIX: &str = "bend-scratch-";
/// An entry used this recently is never evicted: its finder may be about to open it.
const IN_USE: Duration = Duration::from_secs(60);
/// A scratch folder this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(6 * 60 * 60);

pub struct Cache {
    /// Absent when there is no place that only this user can write.
    folder: Option<PathBuf>,
    capacity: u64,
}

/// A compiled file. Use it promptly, and keep this value until it is open.
pub struct Artifact {
    path: PathBuf,
    contents: Vec<u8>,
    /// Holds the file when the cache could not.
    _scratch: Option<TempDir>,
}

impl Artifact {
    /// The file may have a seal after its contents, which loaders ignore.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn contents(&self) -> &[u8] {
        &self.contents
    }
}

impl Cache {
    /// The cache under `$BEND_CACHE`, `$XDG_CACHE_HOME/bend` or `~/.cache/bend`.
    pub fn of_user() -> Self {
        let chosen = std::env::var_os("BEND_CACHE").filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("bend")));
        Self::under(root.as_deref(), DEFAULT_CAPACITY)
    }

    /// Entries go in a folder of their own, so that eviction never meets a file of the user's.
    pub fn under(root: Option<&Path>, capacity: u64) -> Self {
        Self { folder: root.and_then(|root| private_folder(&root.join("compiled"))), capacity }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Finds the entry for `key`, or has `make` write it to the path that it is given.
    ///
    /// If the cache cannot be written, `make` is called (perhaps again) for a temporary file.
    pub fn get_or_make(&self, key: Key, make: impl Fn(&Path) -> Result<(), Error>) -> Result<Artifact, Error> {
        if let Some(found) = self.get(key.clone()) {
            return Ok(found);
        }
        match self.insert(key, &make) {
            Err(Error::Storage(_)) => {}
            outcome => return outcome,
        }
        let scratch = scratch_in(&std::env::temp_dir())?;
        let path = scratch.path().join("output");
        make(&path)?;
        Ok(Artifact { contents: fs::read(&path)?, path, _scratch: Some(scratch) })
    }

    pub fn get(&self, key: Key) -> Option<Artifact> {
        let path = self.folder.as_ref()?.join(entry_name(&key));
        // The time of last use orders eviction. A read-only cache still serves without it.
        _ = File::open(&path).ok()?.set_modified(SystemTime::now());
        let mut contents = fs::read(&path).ok()?;
        let (body, found) = contents.split_last_chunk()?;
        (seal(key, body) == *found).then_some(())?;
        contents.truncate(body.len());
        Some(Artifact { path, contents, _scratch: None })
    }

    /// A file through which processes may agree on who makes an entry.
    pub(super) fn lock_path(&self, key: &Key) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(entry_name(key) + ".lock"))
    }

    pub fn insert(&self, key: Key, make: impl Fn(&Path) -> Result<(), Error>) -> Result<Artifact, Error> {
        let folder = self.folder.as_ref().ok_or_else(|| io::Error::other("there is no cache folder"))?;
        let scratch = scratch_in(folder)?;
        let draft = scratch.path().join("output");
        make(&draft)?;
        let contents = fs::read(&draft)?;
        let path = folder.join(entry_name(&key));
        File::options().append(true).open(&draft)?.write_all(&seal(key, &contents))?;
        fs::rename(&draft, &path)?;
        evict(folder, self.capacity);
        Ok(Artifact { path, contents, _scratch: None })
    }
}

fn entry_name(key: &Key) -> String {
    key.clone().digest().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn seal(key: Key, contents: &[u8]) -> [u8; 32] {
    key.with(contents).digest()
}

/// Creates `path` if need be. What it holds will be run, so it must be ours and closed to everyone else.
fn private_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    DirBuilder::new().recursive(true).mode(0o700).create(&path).ok()?;
    let folder = fs::symlink_metadata(&path).ok()?;
    (folder.is_dir() && folder.uid() == geteuid().as_raw() && folder.mode() & 0o077 == 0).then_some(path)
}

fn scratch_in(folder: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(SCRATCH_PREFIX).permissions(fs::Permissions::from_mode(0o700)).tempdir_in(folder)
}

/// Keeps the most recently used entries that fit. Failures are ignored: another process may be doing the same.
fn evict(folder: &Path, capacity: u64) {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(file) = entry.metadata() else { continue };
        let age = file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        if file.is_file() {
            entries.push((age, file.len(), entry.path()));
        } else if age > ABANDONED && entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    entries.sort();
    let mut total = 0;
    for (age, size, path) in entries {
        total += size;
        if total > capacity && age > IN_USE {
            _ = fs::remove_file(path);
        }
    }
}
