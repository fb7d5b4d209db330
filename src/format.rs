//! `bend fmt`: formats files in place.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bend_lang::{Disk, Sources};

use crate::output::{Failure, eprint, write};

/// With `checks_only`, it changes nothing, and fails if it would. A file that cannot be formatted does not stop the others.
pub fn format(paths: &[PathBuf], checks_only: bool) -> Result<u8, Failure> {
    if paths == [Path::new("-")] {
        let mut bytes = Vec::new();
        io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|error| Failure::new(format!("cannot read standard input: {error}")))?;
        let text = bend_lang::format("<stdin>", &bytes)?;
        return if checks_only { Ok((text.as_bytes() != bytes).into()) } else { write(&text) };
    }
    let files = bend_tester::programs(paths).map_err(Failure::new)?;
    Ok(files.iter().map(|file| format_file(file, checks_only).unwrap_or_else(Failure::report)).fold(0, u8::max))
}

fn format_file(file: &Path, checks_only: bool) -> Result<u8, Failure> {
    let name = file.display().to_string();
    let bytes = Disk.read(file).map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
    // `Disk` stops at the limit on a source's size, and a part of a file must never replace the whole.
    if file.metadata().is_ok_and(|metadata| metadata.len() > bytes.len() as u64) {
        return Err(Failure::new(format!("{name} is too large to format")));
    }
    let text = bend_lang::format(&name, &bytes)?;
    match (text.as_bytes() == bytes, checks_only) {
        (true, _) => Ok(0),
        (false, true) => {
            eprint(format_args!("{name} is not formatted\n"));
            Ok(1)
        }
        (false, false) => {
            replace(file, &text).map(|()| 0).map_err(|error| Failure::new(format!("cannot write {name}: {error}")))
        }
    }
}

/// At once, so that a failure leaves the old text. A link still leads to the file.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let file = file.canonicalize()?;
    let permissions = fs::OpenOptions::new().write(true).open(&file)?.metadata()?.permissions();
    let mut new = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
    new.write_all(text.as_bytes())?;
    new.as_file().set_permissions(permissions)?;
    new.as_file().sync_all()?;
    new.persist(file).map(drop).map_err(io::Error::from)
}
