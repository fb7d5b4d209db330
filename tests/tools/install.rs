//! What a new user does first: unpack a release, and follow the README.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::copy_of;
use crate::support::{EMULATOR, Finished, bend, promised_output, repository};

pub const BINARY: &str = env!("CARGO_BIN_EXE_bend");

/// Runs a script with the tests' settings, where `bend` is found in `binaries`.
pub fn shell(script: &str, folder: &Path, binaries: &Path) -> Finished {
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.envs(bend("").get_envs().filter_map(|(name, value)| Some((name, value?))));
    Finished::of(command.args(["-ec", script]).env("PATH", path).current_dir(folder))
}

#[test]
fn a_release_runs_the_stencil_on_every_back_end() {
    let folder = TempDir::new().unwrap();
    let archive = Finished::of(Command::new(repository().join("scripts/release")).arg(folder.path()).arg(BINARY));
    let stencil = fs::read_to_string(repository().join("tests/run/stencil.bend")).unwrap();
    fs::write(folder.path().join("stencil.bend"), &stencil).unwrap();
    let script = format!(
        "sha256sum --check --quiet *.sha256; tar -xf '{}' --strip-components 1; test -f LICENSE-MIT
        for mode in run-rs run-c '{EMULATOR}'; do bin/bend $mode stencil.bend; done",
        archive.success().trim_end()
    );
    assert_eq!(shell(&script, folder.path(), folder.path()).success(), promised_output(&stencil).repeat(3));
}

pub fn first_block(page: &str, language: &str) -> String {
    page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap().to_owned()
}

/// Cargo's commands are left out: they are what is running this.
#[test]
fn the_readme_commands_work() {
    let (readme, folder) = (fs::read_to_string(repository().join("README.md")).unwrap(), TempDir::new().unwrap());
    fs::rename(copy_of("examples").path(), folder.path().join("examples")).unwrap();
    fs::write(folder.path().join("blur.bend"), first_block(&readme, "bend")).unwrap();
    let run = |script: &str| shell(script, folder.path(), Path::new(BINARY).parent().unwrap()).success().to_owned();

    let session = first_block(&readme, "console");
    let (command, output) = session.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
    assert_eq!(run(command), output);

    let commands = first_block(&readme, "sh");
    let commands: Vec<_> = commands.lines().filter(|line| !line.starts_with("cargo ")).collect();
    assert!(run(&commands.join("\n")).contains("9 passed, 0 failed") && folder.path().join("heat.png").exists());
}
