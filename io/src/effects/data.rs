//! Effects that move tensors of numbers to and from files.
//!
//! A load finds the cells, away from the heap if another computation can run meanwhile, and then reads them straight
//! into a new block.

use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::Handled;
use crate::data::{self, Array, Dtype, Entries, Named, Source, WriteCells, csv, npy, npz, png, raw, safetensors, sink};
use crate::value::{Decode, Encode, Sample, Text, Wide, shape_of, view_of};
use crate::{Continuation, EventLoop};
use bend_machine::term::Term;
use bend_runtime::Error;
use bend_runtime::host::{Heap, wrong_type};

/// Makes tensors of what has been found in one file.
struct Loader {
    dtype: Dtype,
    threads: usize,
    path: PathBuf,
}

/// A failure that the program gets, within one that ends it.
type Loaded<T> = Result<data::Result<T>, Error>;

/// An answer whose tensors are made when it is encoded.
struct Found<F, T> {
    loader: Loader,
    found: data::Result<F>,
    make: fn(&Loader, &mut Heap, &F) -> Loaded<T>,
}

impl<F, T: Encode> Encode for Found<F, T> {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        let made = match &self.found {
            Ok(found) => (self.make)(&self.loader, heap, found)?,
            Err(failure) => Err(failure.clone()),
        };
        made.map_err(|failure| failure.in_file(&self.loader.path)).encode(heap)
    }
}

/// A source with one axis, and the shape that it had.
type Flat = (Vec<u32>, Source);

fn flat(source: Source) -> data::Result<Flat> {
    Ok((source.shape.clone(), source.flattened()?))
}

impl Loader {
    fn tensor(&self, heap: &mut Heap, source: &Source) -> Loaded<Term> {
        let shape = view_of(self.dtype.cell(), &source.shape);
        match source.mapped(self.dtype) {
            Some(cells) => heap.tensor_over(shape, Box::new(cells)).map(Ok),
            None => heap.new_tensor(shape, |block| source.read_into(block, self.dtype, self.threads)),
        }
    }

    fn shape_and_cells(&self, heap: &mut Heap, (shape, source): &Flat) -> Loaded<(Vec<u32>, Term)> {
        Ok(self.tensor(heap, source)?.map(|cells| (shape.clone(), cells)))
    }
}

/// Runs `find`, which may block, and answers with what `make` makes of its result.
fn load<F: Send + 'static, T: Encode + 'static>(
    io: &mut EventLoop,
    (dtype, path): (Dtype, PathBuf),
    then: Continuation,
    find: impl FnOnce(&Path) -> data::Result<F> + Send + 'static,
    make: fn(&Loader, &mut Heap, &F) -> Loaded<T>,
) -> Handled {
    let loader = Loader { dtype, threads: io.world.threads, path };
    io.offload(then, move || Found { found: find(&loader.path), loader, make })
}

fn read_tensor(
    io: &mut EventLoop,
    (sample, path): (Sample, PathBuf),
    then: Continuation,
    find: impl FnOnce(&Path) -> data::Result<Source> + Send + 'static,
) -> Handled {
    load(io, (sample.dtype, path), then, move |path| find(path)?.with_rank(sample.rank), Loader::tensor)
}

pub fn read_npy(io: &mut EventLoop, arguments: (Sample, PathBuf), then: Continuation) -> Handled {
    read_tensor(io, arguments, then, npy::open)
}

pub fn read_png(io: &mut EventLoop, (sample, path): (Sample, PathBuf), then: Continuation) -> Handled {
    read_tensor(io, (sample, path), then, move |path| png::open(path, sample.rank))
}

pub fn read_csv(
    io: &mut EventLoop,
    (sample, path, names): (Sample, PathBuf, Vec<String>),
    then: Continuation,
) -> Handled {
    read_tensor(io, (sample, path), then, move |path| csv::open(path, sample.dtype, sample.rank, &names))
}

/// A format that holds several arrays, by name.
pub struct Archive {
    open: fn(&Path, Option<&str>) -> data::Result<Entries>,
    save: fn(&Path, &[Named], WriteCells) -> data::Result<()>,
}

pub const NPZ: Archive = Archive { open: npz::open, save: npz::save };
pub const SAFETENSORS: Archive = Archive { open: safetensors::open, save: safetensors::save };

impl Archive {
    pub fn read(
        self,
        io: &mut EventLoop,
        (sample, path, name): (Sample, PathBuf, String),
        then: Continuation,
    ) -> Handled {
        let find = move |path: &Path| {
            let (name, source) = (self.open)(path, Some(&name))?.remove(0);
            let source = source.and_then(|source| source.with_rank(sample.rank));
            Ok((source.map_err(|failure| failure.in_entry(&name))?, name))
        };
        load(io, (sample.dtype, path), then, find, |loader, heap, (source, name)| {
            Ok(loader.tensor(heap, source)?.map_err(|failure| failure.in_entry(name)))
        })
    }

    pub fn read_all(self, io: &mut EventLoop, arguments: (Dtype, PathBuf), then: Continuation) -> Handled {
        let find = move |path: &Path| {
            Ok((self.open)(path, None)?.into_iter().map(|(name, source)| (name, source.and_then(flat))).collect())
        };
        load(io, arguments, then, find, |loader, heap, entries: &Vec<(String, data::Result<Flat>)>| {
            let mut all = Vec::new();
            for (name, found) in entries {
                let made = match found {
                    Ok(found) => loader.shape_and_cells(heap, found)?,
                    Err(failure) => Err(failure.clone()),
                };
                all.push((Text(name.clone().into()), made.map_err(|failure| failure.in_entry(name))));
            }
            Ok(Ok(all))
        })
    }

    /// Each element of the list has a name, a sample and a tensor.
    pub fn write(self, io: &mut EventLoop, (path, list): (PathBuf, Term), then: Continuation) -> Handled {
        let (mut arrays, mut views, mut fault) = (Vec::new(), Vec::new(), None);
        for named in io.heap.elements(list)? {
            let [.., name, sample, tensor] = io.heap.fields(named)?[..] else { return Err(wrong_type()) };
            let (name, dtype) = (String::read(io.heap, name)?, Sample::read(io.heap, sample)?.dtype);
            let view = io.heap.tensor(tensor, dtype.cell())?;
            arrays.push(Named { name, dtype, shape: shape_of(view) });
            views.push(view);
        }
        io.world.console.flush()?;
        let outcome = (self.save)(&path, &arrays, &mut |position, file| {
            let cells = io.heap.cell_bytes(views[position]).map_err(|error| fault = Some(error));
            Ok(file.write_all(&cells.map_err(|()| std::io::Error::from(Errno::IO))?)?)
        });
        fault.map_or(Ok(()), Err)?;
        io.heap.erase_now(list)?;
        io.resume(then, &outcome.map_err(|failure| failure.in_file(&path)))
    }
}

pub fn load_npy(
    io: &mut EventLoop,
    (dtype, path, wanted): (Dtype, PathBuf, Option<Vec<u32>>),
    then: Continuation,
) -> Handled {
    let find = move |path: &Path| {
        let source = npy::open(path)?;
        wanted.map_or(Ok(()), |wanted| npy::must_have_shape(&source.shape, &wanted)).and_then(|()| flat(source))
    };
    load(io, (dtype, path), then, find, Loader::shape_and_cells)
}

pub fn load_raw(io: &mut EventLoop, (dtype, path): (Dtype, PathBuf), then: Continuation) -> Handled {
    load(io, (dtype, path), then, move |path| raw::open(path, dtype), Loader::tensor)
}

pub fn load_range(
    io: &mut EventLoop,
    (dtype, path, Wide(offset), cells): (Dtype, PathBuf, Wide, u32),
    then: Continuation,
) -> Handled {
    load(io, (dtype, path), then, move |path| raw::open_range(path, dtype, offset, cells), Loader::tensor)
}

pub fn read_input(io: &mut EventLoop, (dtype, most): (Dtype, u32), then: Continuation) -> Handled {
    let find = move |_: &Path| raw::open_input(dtype, most);
    load(io, (dtype, "standard input".into()), then, find, |loader, heap, source| {
        Ok(source.as_ref().map(|source| loader.tensor(heap, source)).transpose()?.transpose())
    })
}

pub fn length(io: &mut EventLoop, (path,): (PathBuf,), then: Continuation) -> Handled {
    io.offload(then, move || raw::length(&path).map(Wide).map_err(|failure| failure.in_file(&path)))
}

/// What a save of one frozen tensor takes.
type Saved = (Dtype, PathBuf, Term);

/// Gives `write` the cells. They are copied only if they have gaps, or another computation can run meanwhile.
fn save(
    io: &mut EventLoop,
    (dtype, path, frozen): Saved,
    then: Continuation,
    write: impl FnOnce(&Path, Array) -> data::Result<()> + Send + 'static,
) -> Handled {
    let write = move |array: Array| write(&path, array).map_err(|failure| failure.in_file(&path));
    let (view, is_alone) = (io.heap.tensor(frozen, dtype.cell())?, io.is_alone());
    let array = Array { dtype, shape: shape_of(view), bytes: io.heap.cell_bytes(view)? };
    if is_alone {
        io.world.console.flush()?;
        let outcome = write(array);
        io.heap.erase_now(frozen)?;
        return io.resume(then, &outcome);
    }
    let array = array.into_owned();
    io.heap.erase_now(frozen)?;
    io.offload(then, move || write(array))
}

/// With a shape for the cells, unless they keep their own.
type Shaped = (Dtype, PathBuf, Term, Option<Vec<u32>>);

fn shaped(array: Array, shape: Option<Vec<u32>>) -> data::Result<Array> {
    if let Some(shape) = shape { array.reshaped(shape) } else { Ok(array) }
}

pub fn write_npy(io: &mut EventLoop, (dtype, path, tensor, shape): Shaped, then: Continuation) -> Handled {
    save(io, (dtype, path, tensor), then, |path, array| npy::save(path, &shaped(array, shape)?))
}

pub fn write_png(io: &mut EventLoop, (dtype, path, tensor, shape): Shaped, then: Continuation) -> Handled {
    save(io, (dtype, path, tensor), then, |path, array| png::save(path, shaped(array, shape)?))
}

pub fn write_csv(
    io: &mut EventLoop,
    (dtype, path, tensor, names): (Dtype, PathBuf, Term, Vec<String>),
    then: Continuation,
) -> Handled {
    save(io, (dtype, path, tensor), then, move |path, array| csv::save(path, &names, &array))
}

pub fn save_raw(io: &mut EventLoop, arguments: Saved, then: Continuation) -> Handled {
    save(io, arguments, then, |path, array| sink::replace(path, &[&array.bytes]))
}

pub fn save_range(
    io: &mut EventLoop,
    (dtype, path, Wide(offset), cells): (Dtype, PathBuf, Wide, Term),
    then: Continuation,
) -> Handled {
    save(io, (dtype, path, cells), then, move |path, array| sink::overwrite(path, offset, &array.bytes))
}

pub fn write_output(io: &mut EventLoop, (dtype, frozen): (Dtype, Term), then: Continuation) -> Handled {
    let view = io.heap.tensor(frozen, dtype.cell())?;
    io.world.speaker().map_or(Ok(()), |console| console.write(&io.heap.cell_bytes(view)?))?;
    io.heap.erase_now(frozen)?;
    io.resume(then, &())
}
