//! Defs that are called from C and from Python.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use bend_net::interface::Passing;
use tempfile::TempDir;

use crate::install::{BINARY, first_block, shell};
use crate::support::{Finished, bend, repository};

fn run_in(folder: &TempDir, script: &str) -> Finished {
    shell(script, folder.path(), Path::new(BINARY).parent().unwrap())
}

#[test]
fn the_manuals_c_program_runs() {
    let (page, folder) = (fs::read_to_string(repository().join("docs/c.md")).unwrap(), TempDir::new().unwrap());
    fs::write(folder.path().join("heat.bend"), first_block(&page, "bend")).unwrap();
    fs::write(folder.path().join("main.c"), first_block(&page, "c")).unwrap();
    let session = first_block(&page, "console");
    let (command, output) = session.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
    assert_eq!(run_in(&folder, command).success(), output);
    assert_eq!(run_in(&folder, "rm heat.bend; PATH=/nowhere BEND_CACHE=/nowhere ./a.out").success(), output);

    fs::write(folder.path().join("own.bend"), first_block(&page, "bend")).unwrap();
    let refused = run_in(&folder, "echo '// Mine' >own.h; bend build --library own.bend");
    assert_eq!(refused.stderr, "bend: cannot write own.h: it exists, and Bend did not write it\n");
}

#[test]
fn every_type_crosses_to_c_and_every_error_is_a_value() {
    let folder = TempDir::new().unwrap();
    for file in ["python/tests/defs.bend", "tests/tools/library.c"] {
        fs::copy(repository().join(file), folder.path().join(Path::new(file).file_name().unwrap())).unwrap();
    }
    let finished = run_in(
        &folder,
        "bend build --library --native defs.bend
        cc -std=c11 -Wall -Wextra -pedantic -Werror library.c ./libdefs.so -lm
        c++ -Wall -Werror -fsyntax-only -x c++ library.c
        ./a.out",
    );
    finished.success();
    assert!(finished.stderr.starts_with("bend: `same` is left out: it has generic parameters, such as `A`, so "));
    assert_eq!(finished.stderr.lines().count(), 1);
}

#[test]
fn only_what_always_comes_back_is_written_in_place() {
    let checked = bend_lang::check(&repository().join("tests/tools/given_back.bend"), &bend_lang::Disk).unwrap();
    let (signatures, others) = checked.exports();
    assert!(others.is_empty() && signatures.len() > 8, "{others:?}");
    for signature in &signatures {
        for param in &signature.params {
            let passes = |wanted| signature.tensors(&param.ty).iter().any(|tensor| tensor.passing == wanted);
            let expected = [param.name.contains("kept"), param.name.contains("copied")];
            assert_eq!([Passing::InPlace, Passing::Owned].map(passes), expected, "`{}` of {signature}", param.name);
        }
    }
}

/// The package is put together as a wheel has it, around the module that Cargo has built for these tests.
#[test]
#[ignore = "needs Python 3.11 with NumPy, as `python3` or `$BEND_PYTHON`"]
fn the_python_package_passes_its_tests() {
    let folder = TempDir::new().unwrap();
    Finished::of(Command::new("cp").arg("-R").arg(repository().join("python/bend")).arg(folder.path())).success();
    let module = env::current_exe().unwrap().with_file_name("libbend_python.so");
    symlink(module, folder.path().join("bend/_native.abi3.so")).unwrap();
    let mut python = Command::new(env::var_os("BEND_PYTHON").unwrap_or_else(|| "python3".into()));
    python.envs(bend("").get_envs().filter_map(|(name, value)| Some((name, value?))));
    python.args(["-B", "-m", "unittest", "discover"]).arg(repository().join("python/tests"));
    Finished::of(python.env("PYTHONPATH", folder.path()).current_dir(&folder)).success();
}
