//! From addresses in the fused rules to origins, by the line table that the C compiler wrote and binutils can read.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::process::Command;
use std::ptr;

use rustc_hash::FxHashMap;

use bend_net::Origin;
use bend_runtime::Error;
use bend_toolchain::{library_at, memory_file};

/// The number of the origin of each address that has one. `library` is still loaded, from this path.
pub fn origins_of(addresses: impl Iterator<Item = usize>, library: &Path) -> Result<FxHashMap<usize, usize>, Error> {
    let addresses: BTreeSet<_> = addresses.collect();
    let own: Vec<_> = addresses.into_iter().filter_map(|address| Some((address, offset(address, library)?))).collect();
    let question: String = own.iter().map(|(_, offset)| format!("{offset:#x}\n")).collect();
    let input = memory_file(question.as_bytes()).map_err(Error::platform)?;
    let failed = |reason: &dyn Display| {
        Error::Platform(format!(
            "a profile of fused rules needs addr2line, from binutils ({reason}); run-rs needs none"
        ))
    };
    let answer = Command::new("addr2line").args(["-a", "-i", "-s", "-e"]).arg(library).stdin(input).output();
    let answer = answer.map_err(|error| failed(&error))?;
    if !answer.status.success() {
        return Err(failed(&format!("{}: {}", answer.status, String::from_utf8_lossy(&answer.stderr).trim())));
    }
    let answer = String::from_utf8_lossy(&answer.stdout);

    // Each address is followed by its place, and then by the place of each inlined call that led there.
    let origin = |places: &str| {
        places.lines().find_map(|place| {
            place.strip_prefix(Origin::FILE_PREFIX)?.split(':').next()?.parse().ok().filter(|&origin| origin != 0)
        })
    };
    let places = answer.split("\n0x");
    Ok(own.iter().zip(places).filter_map(|(&(address, _), places)| Some((address, origin(places)?))).collect())
}

fn offset(address: usize, library: &Path) -> Option<usize> {
    // SAFETY: no library is unloaded during a run.
    let (file, start) = unsafe { library_at(ptr::without_provenance(address)) }?;
    (file == library).then(|| address - start)
}
