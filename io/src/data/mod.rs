//! Arrays of numbers in files, as bytes: NumPy's format, raw little-endian cells, and PNG. Nothing here sees the heap.

pub mod npy;
mod npy_header;
mod order;
pub mod png;
pub mod raw;
pub mod sink;
mod source;

use std::fmt::Display;
use std::io;
use std::path::Path;

use rustix::io::Errno;
pub use source::Source;

use super::system::strerror;
use bend_machine::cell::cell_shift;
use bend_net::Scalar;

const _: () = assert!(cfg!(target_endian = "little"), "cells are written as they lie in the heap");

/// A type of number that a file can hold.
#[derive(Clone, Copy, PartialEq)]
pub struct Dtype {
    scalar: Scalar,
    /// As Bend spells it.
    name: &'static str,
    /// As NumPy does, without the byte order.
    code: &'static str,
}

impl Dtype {
    const ALL: [Dtype; 9] = [
        Dtype { scalar: Scalar::U8, name: "U8", code: "u1" },
        Dtype { scalar: Scalar::U16, name: "U16", code: "u2" },
        Dtype { scalar: Scalar::I16, name: "I16", code: "i2" },
        Dtype { scalar: Scalar::U32, name: "U32", code: "u4" },
        Dtype { scalar: Scalar::I32, name: "I32", code: "i4" },
        Dtype { scalar: Scalar::F32, name: "F32", code: "f4" },
        Dtype { scalar: Scalar::U64, name: "U64", code: "u8" },
        Dtype { scalar: Scalar::I64, name: "I64", code: "i8" },
        Dtype { scalar: Scalar::F64, name: "F64", code: "f8" },
    ];

    /// The type whose cells have this layout.
    pub fn of(cell: u32) -> Option<Dtype> {
        Dtype::ALL.into_iter().find(|dtype| dtype.scalar as u32 == cell)
    }

    /// The bytes in one cell.
    pub fn size(self) -> u64 {
        1 << cell_shift(self.scalar as u32)
    }
}

/// What a program gets in `Fail`.
pub struct Failure {
    pub errno: Errno,
    pub text: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    fn mismatch(errno: Errno, expected: impl Display, found: impl Display) -> Failure {
        Failure { errno, text: format!("expected {expected}, found {found}") }
    }

    pub fn in_file(self, path: &Path) -> Failure {
        Failure { text: format!("{}: {}", path.display(), self.text), ..self }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match (Errno::from_io_error(&error), error.kind()) {
            (Some(errno), _) => Failure { errno, text: strerror(errno) },
            (None, io::ErrorKind::InvalidInput) => Failure { errno: Errno::INVAL, text: error.to_string() },
            (None, io::ErrorKind::OutOfMemory) => Failure { errno: Errno::NOMEM, text: error.to_string() },
            (None, _) => Failure { errno: Errno::IO, text: error.to_string() },
        }
    }
}

/// The number of cells in an array of this shape, or `u64::MAX` if it is no fewer.
fn cells_in<N: Copy + Into<u64>>(shape: &[N]) -> u64 {
    shape.iter().fold(1, |cells: u64, &extent| cells.saturating_mul(extent.into()))
}

fn must_fill(shape: &[u32], cells: u64) -> Result<()> {
    if cells_in(shape) == cells {
        return Ok(());
    }
    let expected = format!("{} cells, for the shape {shape:?}", cells_in(shape));
    Err(Failure::mismatch(Errno::INVAL, expected, format!("a slice of {cells}")))
}
