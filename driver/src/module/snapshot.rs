//! A program's files as they were when it was loaded. A checked program cannot leave its thread, and these can.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use bend_lang::{Checked, Disk, Failure, Sources};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Snapshot {
    entry: PathBuf,
    real_paths: FxHashMap<PathBuf, PathBuf>,
    contents: FxHashMap<PathBuf, Vec<u8>>,
}

impl Snapshot {
    pub fn take(file: &Path, text: Option<String>) -> Result<(Snapshot, Checked), Failure> {
        let mut snapshot = Snapshot { entry: file.to_owned(), ..Snapshot::default() };
        if let Some(text) = text {
            let real = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
            snapshot.real_paths.insert(file.to_owned(), real.clone());
            snapshot.contents.insert(real, text.into_bytes());
        }
        let recorder = Recorder(snapshot.into());
        let checked = bend_lang::check_to_run(file, &recorder)?;
        Ok((recorder.0.into_inner(), checked))
    }

    pub fn check(&self) -> Result<Checked, Failure> {
        bend_lang::check_to_run(&self.entry, &Recorder(self.clone().into()))
    }
}

/// Goes to the disk only for what the snapshot lacks, and adds that.
struct Recorder(RefCell<Snapshot>);

fn recall<T: Clone>(known: &mut FxHashMap<PathBuf, T>, path: &Path, find: impl Fn() -> io::Result<T>) -> io::Result<T> {
    if !known.contains_key(path) {
        known.insert(path.to_owned(), find()?);
    }
    Ok(known[path].clone())
}

impl Sources for Recorder {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        recall(&mut self.0.borrow_mut().real_paths, path, || Disk.real_path(path))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        recall(&mut self.0.borrow_mut().contents, path, || Disk.read(path))
    }

    fn library(&self) -> Option<PathBuf> {
        Disk.library()
    }
}
