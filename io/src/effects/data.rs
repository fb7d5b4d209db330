//! Effects that move slices of numbers to and from files.
//!
//! Loading takes two requests. The first finds the cells and answers how many there are; Base then makes a slice in
//! the ordinary way, on whichever back end; and the second reads them straight into it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Handled;
use crate::data::{self, Dtype, Source, npy, png, raw, sink};
use crate::table::{Handle, Kind, Table};
use crate::value::{Encode, Wide};
use crate::{Continuation, EventLoop};
use bend_machine::term::Term;
use bend_runtime::host::wrong_type;

/// The sources that are between their two requests.
#[derive(Clone)]
pub struct Sources(Arc<Mutex<Table<Source>>>);

impl Default for Sources {
    fn default() -> Sources {
        Sources(Arc::new(Mutex::new(Table::new(Kind::Source))))
    }
}

impl Sources {
    /// Gives what Base calls a `$Source`: a handle and a count.
    fn keep(&self, path: &Path, mut source: Source) -> (Handle, u32) {
        source.path = path.to_owned();
        let cells = source.cells;
        (self.0.lock().insert(source), cells)
    }
}

/// Runs `work`, which may block, and names the file in its failure.
fn on_file<T: Encode + Send + 'static>(
    io: &mut EventLoop,
    path: PathBuf,
    then: Continuation,
    work: impl FnOnce(&Path, &Sources) -> data::Result<T> + Send + 'static,
) -> Handled {
    let sources = io.sources.clone();
    io.offload(then, move || work(&path, &sources).map_err(|failure| failure.in_file(&path)))
}

pub fn open_npy(
    io: &mut EventLoop,
    (dtype, path, wanted): (Dtype, PathBuf, Option<Vec<u32>>),
    then: Continuation,
) -> Handled {
    on_file(io, path, then, move |path, sources| {
        npy::open(path, dtype, wanted.as_deref()).map(|(shape, source)| (shape, sources.keep(path, source)))
    })
}

pub fn open_raw(io: &mut EventLoop, (dtype, path): (Dtype, PathBuf), then: Continuation) -> Handled {
    on_file(io, path, then, move |path, sources| Ok(sources.keep(path, raw::open(path, dtype)?)))
}

pub fn open_range(
    io: &mut EventLoop,
    (dtype, path, Wide(offset), cells): (Dtype, PathBuf, Wide, u32),
    then: Continuation,
) -> Handled {
    on_file(io, path, then, move |path, sources| Ok(sources.keep(path, raw::open_range(path, dtype, offset, cells)?)))
}

pub fn open_input(io: &mut EventLoop, (dtype, most): (Dtype, u32), then: Continuation) -> Handled {
    on_file(io, "standard input".into(), then, move |name, sources| {
        Ok(raw::open_input(dtype, most)?.map(|source| sources.keep(name, source)))
    })
}

pub fn length(io: &mut EventLoop, (path,): (PathBuf,), then: Continuation) -> Handled {
    on_file(io, path, then, |path, _| raw::length(path).map(Wide))
}

pub fn fill(io: &mut EventLoop, (handle, slice): (Handle, Term), then: Continuation) -> Handled {
    let (source, view) = (io.sources.0.lock().remove(handle), io.heap.slice(slice)?);
    let source = source.filter(|source| Dtype::of(view.cell) == Some(source.dtype) && view.extent(0) == source.cells);
    let source = source.ok_or_else(wrong_type)?;
    let (threads, mut outcome) = (io.world.threads, Ok(()));
    io.heap.overwrite_cells(view, &mut |block| outcome = source.read_into(block, threads))?;
    if outcome.is_err() {
        io.heap.erase(slice);
    }
    io.resume(then, &outcome.map(|()| slice).map_err(|failure| failure.in_file(&source.path)))
}

/// Gives `write` the bytes of a frozen slice. They are copied only if another computation can run meanwhile.
fn save(
    io: &mut EventLoop,
    (path, frozen): (PathBuf, Term),
    then: Continuation,
    write: impl FnOnce(&Path, Dtype, &[u8]) -> data::Result<()> + Send + 'static,
) -> Handled {
    let view = io.heap.slice(frozen)?;
    let dtype = Dtype::of(view.cell).ok_or_else(wrong_type)?;
    let write = move |bytes: &[u8]| write(&path, dtype, bytes).map_err(|failure| failure.in_file(&path));
    if io.is_alone() {
        io.world.console.flush()?;
        let outcome = write(&io.heap.cell_bytes(view)?);
        io.heap.erase_now(frozen)?;
        return io.resume(then, &outcome);
    }
    let bytes = io.heap.cell_bytes(view)?.into_owned();
    io.heap.erase_now(frozen)?;
    io.offload(then, move || write(&bytes))
}

pub fn save_npy(io: &mut EventLoop, (path, shape, cells): (PathBuf, Vec<u32>, Term), then: Continuation) -> Handled {
    save(io, (path, cells), then, move |path, dtype, bytes| npy::save(path, dtype, &shape, bytes))
}

pub fn save_png(io: &mut EventLoop, (path, shape, cells): (PathBuf, Vec<u32>, Term), then: Continuation) -> Handled {
    save(io, (path, cells), then, move |path, _, bytes| png::save(path, &shape, bytes))
}

pub fn save_raw(io: &mut EventLoop, arguments: (PathBuf, Term), then: Continuation) -> Handled {
    save(io, arguments, then, |path, _, bytes| sink::replace(path, &[bytes]))
}

pub fn save_range(
    io: &mut EventLoop,
    (path, Wide(offset), cells): (PathBuf, Wide, Term),
    then: Continuation,
) -> Handled {
    save(io, (path, cells), then, move |path, _, bytes| sink::overwrite(path, offset, bytes))
}

pub fn write_output(io: &mut EventLoop, (frozen,): (Term,), then: Continuation) -> Handled {
    let view = io.heap.slice(frozen)?;
    io.world.console.write(&io.heap.cell_bytes(view)?)?;
    io.heap.erase_now(frozen)?;
    io.resume(then, &())
}
