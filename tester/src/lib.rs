//! `bend test`: checks each `.bend` file under some paths, and runs those that say what they should print.
#![forbid(unsafe_code)]

mod discover;
mod expectation;
mod report;
mod trial;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use bend_lang::Colour;
pub use discover::programs;
pub use expectation::Expectation;

use self::report::Report;

pub struct Plan {
    /// Files, and folders to search.
    pub paths: Vec<PathBuf>,
    /// The program that runs a file, and the words that come before the file.
    pub program: PathBuf,
    pub words: Vec<OsString>,
    /// How many files are tried at once.
    pub jobs: usize,
    /// For one run, compilation included.
    pub timeout: Duration,
    pub colour: Colour,
}

/// Reports on standard output, with a progress bar on a terminal. Says whether every file passed.
pub fn run(plan: &Plan) -> io::Result<bool> {
    let files = programs(&plan.paths)?;
    let (mut report, next) = (Report::new(files.len(), plan.colour == Colour::On), AtomicUsize::new(0));
    let (sender, trials) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; plan.jobs.min(files.len())] {
            let pending = std::iter::from_fn(|| files.get(next.fetch_add(1, Ordering::Relaxed)));
            scope.spawn(move || pending.into_iter().try_for_each(|file| sender.send(trial::of(file, plan)).ok()));
        }
        trials.into_iter().try_for_each(|trial| report.add(trial))
    })?;
    report.finish()
}
