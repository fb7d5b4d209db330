//! Verdicts, diagnostics and elaborated code. Each `.cases` file is one test, with its messages in one snapshot.

mod api;
mod arithmetic;
mod case;
mod listing;
mod scale;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check/cases");
    let files =
        fs::read_dir(folder).expect("the cases are there").map(|entry| entry.expect("the folder is readable").path());
    let topics = files.map(|path| {
        let topic = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Trial::test(topic.clone(), move || run_topic(&topic, &fs::read_to_string(path)?))
    });
    let functions = [api::TESTS, arithmetic::TESTS, scale::TESTS].concat().into_iter().map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), topics.chain(functions).collect()).exit_code()
}

/// A test that is a Rust function, with its name.
type Test = (&'static str, fn());

fn run_topic(topic: &str, text: &str) -> Result<(), Failed> {
    let (mut snapshot, mut failures) = (String::new(), String::new());
    for case in case::cases(text) {
        let formatted = case.formatted();
        if let Some(Err(why)) = (!formatted.has_the_text_of(&case)).then(|| formatted.run()) {
            failures += &format!("=== {}, once formatted\n{why}\n\n", case.heading);
        }
        match case.run() {
            Ok(None) => {}
            Ok(Some(output)) => snapshot += &format!("=== {}\n{}\n\n", case.heading, output.trim_end()),
            Err(why) => failures += &format!("=== {}\n{why}\n\n", case.heading),
        }
    }
    if !failures.is_empty() {
        return Err(failures.into());
    }
    if !snapshot.is_empty() {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(topic, snapshot);
        });
    }
    Ok(())
}
