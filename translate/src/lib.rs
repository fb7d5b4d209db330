//! Translates *portable Rust* to a header that is both C11 and CUDA C++, so that the runtime's core is written once
//! for all back ends. The output needs `machine/c/prelude.h` before it.
//!
//! The input must be Rust that compiles: the translator infers types but does not check them. It keeps the meaning of
//! every run that would not panic in a debug build, order of evaluation included. Whatever lies outside the subset
//! is an [`Error`] that names the file, the line and the construct.
//!
//! # Items
//!
//! All files form one namespace. `use`, `mod name;`, visibility, `#[cfg(test)]` items, `const _` and impls of
//! `Debug`, `Display`, `Default`, `Send` and `Sync` are skipped.
//!
//! | Rust | C |
//! |---|---|
//! | integers up to 64 bits, `f32`, `f64`, `bool` | the same names |
//! | `&T`, `&mut T`; raw pointers, which cannot be followed | `T *`; `void *` |
//! | `[T; N]`, which cannot be copied, passed or returned by itself | an array |
//! | `type Name = T`, `struct Term(u64)` | a typedef |
//! | `#[repr(C)] struct` with named fields | a struct of the same layout |
//! | fieldless `#[repr(u32)] enum Tag` (any integer type) | a typedef, and a macro `Tag_Con` for each variant |
//! | `const`, also `Term::ERA` | a macro, `Term_ERA`; an array is a `TABLE` |
//! | `fn`, also `Term::tag` | `Term_tag`, marked `HOT` (`#[inline]`), `COLD` (`#[inline(never)]`, `#[cold]`) or `FN` |
//! | `safe fn` in an `extern` block, which may have effects only through its arguments | a prototype |
//! | `mod U32 { type T = u32; include!("integer.rs"); }` | the items of that file, as `U32_add` and so on |
//!
//! A [`Role::Platform`] file gives only prototypes, for which each back end has its own bodies.
//!
//! # Bodies
//!
//! - `let` with a name, `_` or a struct pattern; assignment; blocks; `return`; `unreachable!`, which traps.
//!   `debug_assert*!` is skipped.
//! - `if`, `match` and `matches!` anywhere. A pattern is a literal, a constant, a variant, a range, a name, `_`, or
//!   several joined by `|`, and may have a guard.
//! - `while`, `loop`, and `for` over `a..b`, `a..=b` or `(a..b).rev()`, with labels, `break` and `continue`.
//! - Operators, fields, indexing, struct and array literals, `size_of`, `T::from`, `T::{MIN, MAX, BITS}` of an integer,
//!   `T::{INFINITY, NAN}`, and `as`, except from a float to an integer, where `to_int_unchecked` is C's cast.
//! - The methods of numbers that `body/builtin.rs` lists.

mod body;
mod c;
mod header;
mod items;
mod types;

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// What a source file contributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// All of it is translated.
    Portable,
    /// Any Rust. Its `pub` methods on portable types give prototypes, if their signatures are in the subset.
    Platform,
}

/// The result of [`translate`].
#[derive(Debug)]
pub struct Translation {
    pub header: String,
    /// The `pub` functions of inline modules, in order.
    pub exports: Vec<Export>,
}

/// A `pub` function of an inline module. Its types are named as the code outside the module knows them.
#[derive(Debug)]
pub struct Export {
    pub module: String,
    pub name: String,
    pub inputs: Vec<String>,
    pub output: String,
}

/// Something that cannot be translated.
#[derive(Debug, PartialEq, Eq)]
pub struct Error {
    pub file: PathBuf,
    pub line: usize,
    pub message: String,
}

impl Error {
    fn new(file: &Path, error: &syn::Error) -> Self {
        Self { file: file.to_owned(), line: error.span().start().line, message: error.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file.display(), self.line, self.message)
    }
}

impl std::error::Error for Error {}

/// Translates `files`, getting their text, and that of the files they `include!`, from `read`.
pub fn translate(
    files: &[(PathBuf, Role)],
    read: &dyn Fn(&Path) -> io::Result<String>,
) -> Result<Translation, Vec<Error>> {
    let items = items::Items::collect(files, read)?;
    Ok(Translation { header: header::write(&items)?, exports: items.exports() })
}

/// The error for a construct outside the subset.
fn refuse<T>(at: &impl syn::spanned::Spanned, construct: impl fmt::Display) -> syn::Result<T> {
    let source = at.span().source_text().unwrap_or_default();
    let excerpt = source.lines().next().unwrap_or_default();
    Err(syn::Error::new(at.span(), format!("not in portable Rust: {construct}, in `{excerpt}`")))
}
