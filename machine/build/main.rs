//! Translates `src` to C, and derives the table of primitives from the signatures in `src/number`.
//!
//! | In `OUT_DIR` | Holds |
//! |---|---|
//! | `machine.h` | the whole machine and `evaluate`, to follow `c/prelude.h` |
//! | `number.h` | the same with only the numbers, which need no platform |
//! | `primitives.rs` | `PRIMITIVES` and `evaluate` |

mod primitives;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use bend_translate::{Role, Translation};
use primitives::{Primitive, evaluate_in_c, evaluate_in_rust, table};

/// Portable code may call `evaluate`, which this script writes, so the translator is given its declaration as a file.
const GENERATED: (&str, &str) = (
    "generated.rs",
    "unsafe extern {
        safe fn evaluate(primitive: u32, a: u64, b: u64) -> u64;
        safe fn evaluate_three(primitive: u32, a: u64, b: u64, c: u64) -> u64;
    }",
);

fn main() -> ExitCode {
    generate().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn generate() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = sources("src/number", Role::Portable)?;
    let numbers = translate(&files)?;
    // A conversion to a type's own self comes with the file that it shares with the others.
    let exports = numbers.exports.iter().filter(|it| it.name != format!("to_{}", it.module.to_lowercase()));
    let primitives = exports.map(Primitive::new).collect::<Result<Vec<_>, _>>()?;
    let header = |translation: &Translation| format!("{}{}", translation.header, evaluate_in_c(&primitives));

    files.push((GENERATED.0.into(), Role::Portable));
    files.extend(sources("src", Role::Portable)?);
    files.extend(sources("src/platform", Role::Platform)?);
    let mut rust = table(&primitives) + &evaluate_in_rust(&primitives);
    let machine = translate(&files).map(|machine| header(&machine)).unwrap_or_else(|errors| {
        // Failing here would hide rustc's own, better, account of code that is not even Rust.
        rust += &format!("const _: () = panic!(\"{{}}\", {:?});\n", format!("\n{errors}"));
        String::new()
    });
    fs::write(out.join("machine.h"), machine)?;
    fs::write(out.join("number.h"), header(&numbers))?;
    Ok(fs::write(out.join("primitives.rs"), rust)?)
}

/// The Rust files directly in `folder`. Its `tests.rs`, and a portable folder's root module, are for the host alone.
fn sources(folder: &str, role: Role) -> io::Result<Vec<(PathBuf, Role)>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let is_root = |path: &Path| path.ends_with("mod.rs") || path.ends_with("lib.rs");
    let is_for_host = |path: &Path| path.ends_with("tests.rs") || (role == Role::Portable && is_root(path));
    paths.retain(|path| path.extension().is_some_and(|it| it == "rs") && !is_for_host(path));
    paths.sort();
    Ok(paths.into_iter().map(|path| (path, role)).collect())
}

fn translate(files: &[(PathBuf, Role)]) -> Result<Translation, String> {
    let read = |path: &Path| if path == GENERATED.0 { Ok(GENERATED.1.to_owned()) } else { fs::read_to_string(path) };
    bend_translate::translate(files, &read)
        .map_err(|errors| errors.iter().map(|error| format!("machine/{error}\n")).collect())
}
