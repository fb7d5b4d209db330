//! A program's defs as a shared library with a C header.
//!
//! The library is a few lines of C for each def, around a payload: the run time, which is a shared library itself, and the
//! [bundles](Bundle) of the defs. The C compiler only leaves room for that, so what it builds can be cached.

mod header;

use std::sync::Arc;

use bend_lang::{Checked, Unexported};
use bend_net::interface::{Passing, Signature};
use bend_net::optimise;
use bend_toolchain::{Language, Product};

use self::header::Header;
use crate::module::with_large_stack;
use crate::{Bundle, Context, Error, Unit};

pub const HEADER_START: &str = "// Made by `bend build --library`.";
const MARK: &str = "Bend puts its payload here";
/// The run time's threads and its signal handler may outlive any handle on the library.
const FLAGS: &[&str] =
    &["-std=gnu11", "-D_GNU_SOURCE", "-O1", "-shared", "-fPIC", "-pthread", "-ldl", "-Wl,-z,nodelete"];

pub struct Library {
    pub header: String,
    pub contents: Vec<u8>,
    /// The defs that it lacks.
    pub unexported: Vec<Unexported>,
}

impl Context {
    /// Every def but `main` that can be called from outside, with `name` at the start of its C name.
    pub fn library(&self, checked: &Checked, name: &str, run_time: &[u8], is_native: bool) -> Result<Library, Error> {
        let (mut dense, unexported) = checked.exports();
        dense.retain(|signature| signature.name != "main");
        if dense.is_empty() {
            let why = unexported.iter().map(|def| format!("\n  `{}`: {}", def.name, def.reason));
            return Err(Error::Limit(format!("the file has no def that C can call{}", why.collect::<String>())));
        }
        let mut payload = run_time.to_vec();
        for signatures in [&dense, &strided(&dense)].into_iter().filter(|signatures| !signatures.is_empty()) {
            let book = checked.lower_exports(signatures, false).map_err(|failure| Error::Limit(failure.to_string()))?;
            let program = optimise(book).map_err(|invalid| Error::Limit(invalid.to_string()))?;
            let bundle = Bundle::build(program.book().expect("the compiler gives a Book"), is_native)?;
            payload.extend((bundle.len() as u64).to_le_bytes().into_iter().chain(bundle));
        }
        let header = Header::new(name, &dense, &unexported);
        let source = library_source(&header, run_time.len(), payload.len());
        // As a library, the toolchain would divide it as it does rules.
        let built = bend_toolchain::build(Language::C, Product::Executable, &source, FLAGS).map_err(Error::platform)?;
        let mut contents = built.contents().to_vec();
        let start = contents.windows(MARK.len()).position(|bytes| bytes == MARK.as_bytes());
        let room = start.and_then(|start| contents.get_mut(start..start + payload.len()));
        room.ok_or_else(|| Error::platform("the C compiler left no room for the run time"))?.copy_from_slice(&payload);
        Ok(Library { header: header.declarations, contents, unexported })
    }
}

fn library_source(header: &Header, run_time_bytes: usize, payload_bytes: usize) -> String {
    let sizes = format!("#define RUN_TIME_BYTES {run_time_bytes}\n#define PAYLOAD_BYTES {payload_bytes}");
    let mark = format!("#define PAYLOAD_MARK \"{MARK}\"");
    [&header.declarations, &sizes, &mark, include_str!("../../c/library.h"), &header.definitions].join("\n")
}

/// Those that may use a caller's cells where they lie, for any strides.
fn strided(dense: &[Signature]) -> Vec<Signature> {
    let mut signatures = dense.to_vec();
    for (signature, original) in signatures.iter_mut().zip(dense) {
        for param in &mut signature.params {
            param.is_strided = original.tensors(&param.ty).iter().any(|tensor| tensor.passing != Passing::Owned);
        }
    }
    signatures.retain(|signature| signature.params.iter().any(|param| param.is_strided));
    signatures
}

/// Loads what follows the run time in a library's payload.
pub fn load_units(mut bundles: &[u8]) -> Result<Vec<Arc<Unit>>, Error> {
    let next = move || {
        let (length, rest) = bundles.split_first_chunk()?;
        let bundle;
        (bundle, bundles) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        Some(Bundle::from_bytes(bundle).and_then(Unit::of_bundle).map(Arc::new))
    };
    with_large_stack(|| std::iter::from_fn(next).collect())?
}
