//! Runs the examples in the README and the manual.
//!
//! A `bend` code block that imports Base is a whole program. If a line has an `# error:` comment, the checker must
//! refuse that line. Otherwise it must print its `#|` lines and report its `#=` figures, or, with no `#|` line, pass
//! the checker.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bend_tester::Expectation;
use libtest_mimic::{Arguments, Trial};
use support::{Finished, bend, repository, run, scratch};

fn main() -> ExitCode {
    let trials: Vec<Trial> = pages().iter().flat_map(|page| trials_of(page)).collect();
    assert!(!trials.is_empty(), "the manual has no examples");
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn pages() -> Vec<PathBuf> {
    let root = repository();
    let entries = [root.to_owned(), root.join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn trials_of(page: &Path) -> Vec<Trial> {
    let name = page.file_stem().unwrap().to_string_lossy();
    let text = fs::read_to_string(page).unwrap();
    let mut lines = text.lines().zip(1..);
    let mut trials = Vec::new();
    while let Some((_, fence)) = lines.find(|(line, _)| *line == "```bend") {
        let block: Vec<&str> = lines.by_ref().map(|(line, _)| line).take_while(|line| *line != "```").collect();
        if block.contains(&"import Base") {
            let program = block.join("\n");
            let file_name = format!("{name}_line_{fence}.bend");
            trials.push(Trial::test(file_name.clone(), move || {
                try_example(&file_name, &program);
                Ok(())
            }));
        }
    }
    trials
}

fn try_example(file_name: &str, program: &str) {
    let path = scratch(file_name, program);
    let expected = Expectation::of(program);
    if let Some((_, line)) = program.lines().zip(1..).find(|(line, _)| line.contains("# error:")) {
        let finished = run("check", &path);
        assert_eq!(finished.status, Some(1));
        assert!(finished.stderr.contains(&format!("{file_name}:{line}:")), "{}", finished.stderr);
    } else if !expected.asks_for_a_run() {
        run("check", &path).success();
    } else {
        let folder = tempfile::tempdir().unwrap();
        let finished = Finished::of(bend("run-rs --stats").arg(&path).current_dir(&folder));
        expected.judge(finished.status, &finished.stdout, &finished.stderr).unwrap_or_else(|why| panic!("{why}"));
    }
}
