//! Arrays of numbers in files, as bytes. Nothing here sees the heap.
//!
//! Each format finds a [`Source`], which knows how its cells are stored and converts them as they are read. Each writes
//! an [`Array`] through [`sink`].

pub mod csv;
mod encoding;
pub mod npy;
mod npy_header;
pub mod npz;
mod order;
pub mod png;
pub mod raw;
pub mod safetensors;
pub mod sink;
mod source;

use std::borrow::Cow;
use std::fmt::Display;
use std::io;
use std::path::Path;

pub use encoding::Dtype;
use rustix::io::Errno;
pub use source::Source;

use super::system::strerror;

const _: () = assert!(cfg!(target_endian = "little"), "cells are written as they lie in the heap");

/// A compressed file may expand to so many bytes, or to [`MOST_EXPANSION`] times its size if that is more.
const ALWAYS_EXPANDED: u64 = 1 << 30;
const MOST_EXPANSION: u64 = 100;
/// How many of an archive's names a failure lists.
const NAMES_SHOWN: usize = 8;

/// Cells that are to be written, in C order.
pub struct Array<'a> {
    pub dtype: Dtype,
    pub shape: Vec<u32>,
    pub bytes: Cow<'a, [u8]>,
}

/// An array that is to be written to an archive.
pub struct Named {
    pub name: String,
    pub dtype: Dtype,
    pub shape: Vec<u32>,
}

/// Writes the cells of the [`Named`] that has this position. So only one need be at hand at a time.
pub type WriteCells<'a> = &'a mut dyn FnMut(usize, &mut dyn io::Write) -> Result<()>;

/// Each array of an archive, with its name. One that cannot be read does not keep a program from the others.
pub type Entries = Vec<(String, Result<Source>)>;

/// What a program gets in `Fail`.
#[derive(Clone, Debug)]
pub struct Failure {
    pub errno: Errno,
    pub text: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    fn mismatch(errno: Errno, expected: impl Display, found: impl Display) -> Failure {
        Failure { errno, text: format!("expected {expected}, found {found}") }
    }

    fn damaged(expected: impl Display, found: impl Display) -> Failure {
        Failure::mismatch(Errno::BADMSG, expected, found)
    }

    fn within(self, place: impl Display) -> Failure {
        Failure { text: format!("{place}: {}", self.text), ..self }
    }

    pub fn in_file(self, path: &Path) -> Failure {
        self.within(path.display())
    }

    pub fn in_entry(self, name: &str) -> Failure {
        self.within(quoted(name))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        let errno = match (Errno::from_io_error(&error), error.kind()) {
            (Some(errno), _) => return Failure { errno, text: strerror(errno) },
            (None, io::ErrorKind::InvalidInput) => Errno::INVAL,
            (None, io::ErrorKind::InvalidData) => Errno::BADMSG,
            (None, io::ErrorKind::OutOfMemory) => Errno::NOMEM,
            (None, io::ErrorKind::UnexpectedEof) => {
                return Failure { errno: Errno::NODATA, text: "the file ends before its cells do".into() };
            }
            (None, _) => Errno::IO,
        };
        Failure { errno, text: error.to_string() }
    }
}

/// Text from a file, made fit for a message.
fn quoted(text: &str) -> String {
    format!("`{}`", text.chars().filter(|character| !character.is_control()).take(200).collect::<String>())
}

/// The number of cells in an array of this shape, or `u64::MAX` if it is no fewer.
fn cells_in<N: Copy + Into<u64>>(shape: &[N]) -> u64 {
    shape.iter().fold(1, |cells: u64, &extent| cells.saturating_mul(extent.into()))
}

impl Array<'_> {
    /// The same cells, which have one axis, in another shape.
    pub fn reshaped(self, shape: Vec<u32>) -> Result<Self> {
        let (wanted, found) = (cells_in(&shape), cells_in(&self.shape));
        if wanted != found {
            let expected = format!("{wanted} cells, for the shape {shape:?}");
            return Err(Failure::mismatch(Errno::INVAL, expected, format!("a slice of {found}")));
        }
        Ok(Array { shape, ..self })
    }

    pub fn into_owned(self) -> Array<'static> {
        Array { bytes: self.bytes.into_owned().into(), ..self }
    }
}

/// A small file must not be able to claim the machine's memory.
fn check_expansion(stored: u64, expanded: u64) -> Result<()> {
    if expanded <= ALWAYS_EXPANDED.max(stored.saturating_mul(MOST_EXPANSION)) {
        return Ok(());
    }
    let expected = format!("a file that expands to at most 1 GiB, or {MOST_EXPANSION} times its size");
    let found = format!("{stored} bytes that expand to {expanded}: save it without compression");
    Err(Failure::mismatch(Errno::FBIG, expected, found))
}

fn no_such_name<'a>(kind: &str, wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Failure {
    let mut names: Vec<_> = names.into_iter().collect();
    // A name most often lacks only a prefix.
    names.sort_by_key(|name| !name.contains(wanted));
    let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| quoted(name)).collect();
    let found = match names.len() {
        0 => "none".to_owned(),
        1..=NAMES_SHOWN => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - NAMES_SHOWN),
    };
    Failure::mismatch(Errno::NOKEY, format!("{kind} named {}", quoted(wanted)), found)
}

fn must_differ(arrays: &[Named]) -> Result<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    match arrays.iter().map(|array| &array.name).find(|&name| !seen.insert(name)) {
        Some(name) => Err(Failure::mismatch(Errno::INVAL, "different names", format!("{} twice", quoted(name)))),
        None => Ok(()),
    }
}
