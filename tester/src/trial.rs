//! Tests one file.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use bend_lang::{Disk, Sources};
use wait_timeout::ChildExt;

use crate::{Expectation, Plan};

/// How much more than it promised a program may print before its pipe is closed.
const SLACK: u64 = 1 << 20;

pub struct Trial {
    pub file: PathBuf,
    /// The real paths of the file, and then of those that it imports.
    pub sources: Vec<PathBuf>,
    pub asks_for_a_run: bool,
    pub outcome: Result<(), String>,
}

/// The disk, with a record of each file that is read and its text.
#[derive(Default)]
struct Recorder(RefCell<Vec<(PathBuf, String)>>);

impl Sources for Recorder {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.real_path(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path).inspect(|bytes| self.0.borrow_mut().push((path.into(), String::from_utf8_lossy(bytes).into())))
    }

    fn library(&self) -> Option<PathBuf> {
        Disk.library()
    }
}

pub fn of(file: &Path, plan: &Plan) -> Trial {
    let recorder = Recorder::default();
    let checked = bend_lang::check(file, &recorder);
    let (sources, texts): (Vec<_>, Vec<_>) = recorder.0.take().into_iter().unzip();
    let expected = Expectation::of(texts.first().map_or("", String::as_str));
    // `@unsafe` code is no failure in itself, but no proof can be believed beside it.
    let outcome = match checked.map(|checked| if checked.makes_claims() { checked.verdict() } else { Ok(()) }) {
        // This is what a run would say.
        Err(refusal) if expected.failure.is_some() => expected.judge(Some(1), "", &refusal.to_string()),
        Err(failure) | Ok(Err(failure)) => Err(failure.render(plan.colour)),
        Ok(Ok(())) if expected.asks_for_a_run() => {
            run(file, &expected, plan).unwrap_or_else(|error| Err(format!("cannot run it: {error}")))
        }
        Ok(Ok(())) => Ok(()),
    };
    Trial { file: file.to_owned(), sources, asks_for_a_run: expected.asks_for_a_run(), outcome }
}

/// It runs in its own folder, so that it finds the files beside it.
fn run(file: &Path, expected: &Expectation, plan: &Plan) -> io::Result<Result<(), String>> {
    let mut command = Command::new(&plan.program);
    command.args(&plan.words).args((!expected.figures.is_empty()).then_some("--stats"));
    command.arg(Path::new(".").join(file.file_name().unwrap_or_default())).args(&expected.words);
    command.current_dir(std::path::absolute(file)?.with_file_name(""));
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;

    let most = expected.output.len() as u64 + SLACK;
    let [stdout, stderr] = [collect(child.stdout.take(), most), collect(child.stderr.take(), most)];
    let Some(status) = child.wait_timeout(plan.timeout)? else {
        child.kill().and_then(|()| child.wait())?;
        return Ok(Err(format!("it did not end within {} s (see --timeout)", plan.timeout.as_secs())));
    };
    let [mut stdout, stderr] = [stdout, stderr].map(|reader| reader.join().unwrap_or_default());
    // A `#|` line cannot say that it lacks its newline.
    if !stdout.is_empty() && !stdout.ends_with('\n') {
        stdout.push('\n');
    }
    Ok(expected.judge(status.code(), &stdout, &stderr))
}

fn collect(pipe: Option<impl Read + Send + 'static>, most: u64) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // What came before an error is still worth showing.
        let _ = pipe.map(|pipe| pipe.take(most).read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
