//! Built executables. Each is a copy of `bend` with a bundle at its end, which it runs in place of its own commands.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bend_driver::{Backend, Bundle, Context, Options};
use bend_net::Book;

use crate::output::{Failure, note, print};

const HELP: &str = "This program was built by Bend. These options are Bend's, and every other word is the program's.
  --threads N     worker threads, at most 128 [default: one for each CPU]
  --gpu off|on    accepted for upstream's scripts; a program runs where it was built to
  --bend-help     print this
  --              give all the remaining words to the program";

/// Upstream chooses what to build by these endings.
const OTHER_PRODUCTS: [(&[&str], &str); 3] = [
    (&["c"], "the C is not a whole program; `bend gen-c` prints it"),
    (&["js", "cjs", "mjs"], "there is no JavaScript back end"),
    (&["bendtt"], "there is no second kernel"),
];

pub fn build(
    book: &Book,
    outputs: &[PathBuf],
    source: &Path,
    is_native: bool,
    backend: Backend,
) -> Result<u8, Failure> {
    for output in outputs {
        objection(output, source).map_or(Ok(()), |reason| Err(cannot_write(output, &reason)))?;
    }
    let device = if let Backend::Cuda(choice) = backend { Some(choice) } else { None };
    let bundle = Bundle::build_for(book, is_native, device)?;
    outputs.iter().try_for_each(|output| write(output, &bundle).map_err(|error| cannot_write(output, &error)))?;
    Ok(0)
}

pub fn cannot_write(output: &Path, reason: &dyn std::fmt::Display) -> Failure {
    Failure::new(format!("cannot write {}: {reason}", output.display()))
}

pub fn objection(output: &Path, source: &Path) -> Option<&'static str> {
    let real = output.canonicalize().unwrap_or_else(|_| output.to_owned());
    let ends_in = |ending: &&str| real.extension().is_some_and(|own| own == *ending);
    if ends_in(&"bend") || source.canonicalize().is_ok_and(|source| source == real) {
        Some("it names a source file")
    } else if real.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        Some("it is not a regular file")
    } else if std::path::absolute(output).is_ok_and(|path| !path.with_file_name("").is_dir()) {
        Some("there is no such folder")
    } else {
        OTHER_PRODUCTS.iter().find(|(endings, _)| endings.iter().any(ends_in)).map(|(_, reason)| *reason)
    }
}

fn write(output: &Path, bundle: &[u8]) -> io::Result<()> {
    replace(output, 0o777, File::open("/proc/self/exe")?.chain(bundle))
}

/// By a rename, which leaves an old file whole if this fails, and works while that one is running.
pub fn replace(output: &Path, mode: u32, mut contents: impl Read) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".bend-").permissions(Permissions::from_mode(mode));
    let mut new = builder.tempfile_in(std::path::absolute(output)?.with_file_name(""))?;
    io::copy(&mut contents, new.as_file_mut())?;
    Ok(new.into_temp_path().persist(output)?)
}

/// `words` starts with the executable's own name. Gives the exit status.
pub fn run(bundle: Bundle, mut words: impl Iterator<Item = OsString>) -> Result<u8, Failure> {
    let mut options = Options::default();
    options.arguments.extend(words.next());
    let wants = |what: &str| Failure::new(format!("{what} (see --bend-help)"));
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--") => options.arguments.extend(words.by_ref()),
            Some("--bend-help") => return print(HELP),
            Some("--threads") => {
                let count = words.next().and_then(|count| count.to_str()?.parse::<NonZeroUsize>().ok());
                options.threads = Some(count.ok_or_else(|| wants("--threads takes a number, at least 1"))?.into());
            }
            Some("--gpu") => match words.next().as_ref().and_then(|value| value.to_str()) {
                Some("off") if bundle.is_for_device() => note("this program was built for a GPU, and runs there"),
                Some("off") => {}
                Some(value) if value == "on" || crate::arguments::size(value).is_ok() => {
                    if !bundle.is_for_device() {
                        note("this program runs on the CPU; `bend build --device gpu` makes one for a GPU");
                    }
                }
                _ => return Err(wants("--gpu takes on, off or a size")),
            },
            Some("--gpu-build") => return Err(wants("`bend build --device gpu` builds the code for a GPU")),
            _ => options.arguments.push(word),
        }
    }
    Ok(Context::new(options, note).run_bundle(bundle)?.status)
}
