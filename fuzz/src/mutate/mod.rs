//! Damages files, and sees that Bend either refuses each in good order or runs it safely.

mod edit;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use fastrand::Rng;

use crate::bend::{Bend, Finished};
use crate::generate::{Program, Theme, proofs, source};

/// What Base's effects on files, processes, the network and the clock are called. No mutant that has one is run.
const EFFECTS: [&str; 16] = [
    "File",
    "Process",
    "TCP",
    "UDP",
    "Socket",
    "Listener",
    "Npy",
    "Raw",
    "Png",
    "Npz",
    "Csv",
    "Safetensors",
    "Spread",
    "Ranks",
    "IO.sleep",
    "IO.within",
];
/// The stops that the types of a checked program rule out.
const IMPOSSIBLE_STOPS: [&str; 3] = ["no case for its value", "wrong type", "ownership fact is false"];
/// Seconds of CPU. A checker that takes longer hangs, but a program may rightly run for longer.
const SECONDS_TO_CHECK: u64 = 60;
const SECONDS_TO_RUN: u64 = 2;

const LOAD_DATA: &str = "import Base
def main() -> IO(Unit):
  do IO<Unit>:
    (shape, cells): +List<U32> & Slice<T> <- IO.try(+List<U32> & Slice<T>, Npy.load(T, T.dtype(), \"data.npy\"))
    IO.print(\"loaded\")
";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Programs and proofs: the parser, the checker, and then the back ends
    Bend,
    /// Nets as text
    Net,
    /// NumPy's files
    Npy,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Refused,
    Accepted,
    Fault(String),
}

pub struct Mutator<'a> {
    bend: &'a Bend,
    format: Format,
    samples: Vec<Vec<u8>>,
}

fn has(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window == part.as_bytes())
}

fn has_effects(text: &[u8]) -> bool {
    EFFECTS.iter().any(|name| has(text, name))
}

/// Programs that fail to prove `Empty` for one reason each.
pub fn paradoxes() -> Vec<Vec<u8>> {
    cases(include_str!("paradoxes.cases"))
}

/// The programs of a file in which each follows a line that starts with `===`.
fn cases(text: &str) -> Vec<Vec<u8>> {
    let program = |(title, rest): (&str, &str)| {
        format!("{}{rest}\n", if title.ends_with("without Base") { "" } else { "import Base\n" }).into_bytes()
    };
    text.split("\n===").skip(1).filter_map(|case| case.split_once('\n')).map(program).collect()
}

impl<'a> Mutator<'a> {
    /// It starts from the files under `folders`, and from generated programs.
    pub fn new(bend: &'a Bend, format: Format, folders: &[impl AsRef<Path>]) -> io::Result<Mutator<'a>> {
        let mut mutator = Mutator { bend, format, samples: Vec::new() };
        folders.iter().try_for_each(|folder| mutator.gather(folder.as_ref()))?;
        for program in (0..40).map(|seed| [Program::random(seed, Theme::All)]) {
            match format {
                Format::Bend => mutator.samples.extend([source(&program), proofs(&program)].map(String::into_bytes)),
                Format::Net => mutator.add_nets(source(&program).as_bytes()),
                Format::Npy => break,
            }
        }
        if format == Format::Bend {
            // A fifth of the mutants are of these.
            mutator.samples.extend(paradoxes().into_iter().cycle().take(mutator.samples.len() / 4));
        }
        if mutator.samples.is_empty() { Err(io::Error::other("there are no samples")) } else { Ok(mutator) }
    }

    fn gather(&mut self, path: &Path) -> io::Result<()> {
        if path.is_dir() {
            let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
            paths.sort();
            return paths.iter().try_for_each(|path| self.gather(path));
        }
        match (self.format, path.extension().and_then(|extension| extension.to_str())) {
            (Format::Bend, Some("bend")) | (Format::Npy, Some("npy")) => self.samples.push(fs::read(path)?),
            (Format::Bend, Some("cases")) => self.samples.extend(cases(&fs::read_to_string(path)?)),
            (Format::Net, Some("bend")) => self.add_nets(&fs::read(path)?),
            // There are few of these.
            (Format::Net, Some("net")) => self.samples.extend(vec![fs::read(path)?; 10]),
            _ => {}
        }
        Ok(())
    }

    fn add_nets(&mut self, program: &[u8]) {
        let finished = self.finish("gen-net", program, SECONDS_TO_CHECK);
        if finished.code() == Some(0) && !has_effects(program) {
            self.samples.push(finished.stdout.into_bytes());
        }
    }

    pub fn mutant(&self, seed: u64) -> Vec<u8> {
        let mut random = Rng::with_seed(seed);
        let [text, other] = [(); 2].map(|()| &self.samples[random.usize(..self.samples.len())]);
        let edits = [1, 1, 1, 1, 2, 2, 3, 6][random.usize(..8)];
        let edited = (0..edits).fold(text.clone(), |text, _| edit::edit(&text, other, &mut random));
        if edited == *text { self.mutant(random.u64(..)) } else { edited }
    }

    fn finish(&self, words: &str, text: &[u8], seconds: u64) -> Finished {
        self.bend.finish_within(&mut self.bend.command(words, text), Some(seconds))
    }

    /// `compiles` asks for a program that passes to be run with the C compiler too.
    pub fn judge(&self, text: &[u8], compiles: bool) -> Outcome {
        let outcome = match self.format {
            Format::Bend => self.judge_program(text, compiles),
            Format::Net if has_effects(text) => Ok(false),
            Format::Net => {
                self.run("run-net", text, SECONDS_TO_RUN).map(|finished| !finished.stderr.contains("main.bend:"))
            }
            Format::Npy => self.judge_data(text),
        };
        outcome
            .map_or_else(Outcome::Fault, |is_accepted| if is_accepted { Outcome::Accepted } else { Outcome::Refused })
    }

    fn run(&self, command: &str, text: &[u8], seconds: u64) -> Result<Finished, String> {
        let finished =
            self.finish(&format!("{command} --sanitize --stats --threads 2 --max-memory 256MB"), text, seconds);
        if finished.ran_out_of_time() { Ok(finished) } else { orderly(command, finished) }
    }

    fn judge_program(&self, text: &[u8], compiles: bool) -> Result<bool, String> {
        let checked = orderly("check", self.finish("check", text, SECONDS_TO_CHECK))?;
        if checked.code() != Some(0) {
            if checked.stderr.contains("on unsafe or foreign code") {
                orderly("gen-c", self.finish("gen-c", text, SECONDS_TO_CHECK))?;
            }
            return Ok(false);
        }
        if text.starts_with(b"import Base\n") && has(text, "\ndef absurd() -> Empty:") {
            return Err("it proves `Empty`".into());
        }
        if has_effects(text) || !has(text, "def main") {
            return Ok(true);
        }
        let reduced = self.run("run-rs", text, SECONDS_TO_RUN)?;
        let leaks = |line: &str| line.starts_with("live_at_exit") && line != "live_at_exit: 0";
        if IMPOSSIBLE_STOPS.iter().any(|stop| reduced.stderr.contains(stop)) || reduced.stderr.lines().any(leaks) {
            return Err(format!("run-rs is not safe: {}", reduced.summary()));
        }
        let is_repeatable = !["IO.random", "IO.now"].iter().any(|effect| has(text, effect));
        if compiles && is_repeatable && reduced.code() == Some(0) {
            let compiled = self.run("run-c", text, SECONDS_TO_CHECK)?;
            if (compiled.code(), &compiled.stdout) != (Some(0), &reduced.stdout) {
                return Err(format!("run-c differs from run-rs: {}", compiled.summary()));
            }
        }
        Ok(true)
    }

    fn judge_data(&self, bytes: &[u8]) -> Result<bool, String> {
        let types = [("u1", "U8"), ("u4", "U32"), ("i4", "I32"), ("u8", "U64"), ("i8", "I64"), ("f8", "F64")];
        let cell = types.iter().find(|(code, _)| has(bytes, code)).map_or("F32", |(_, cell)| cell);
        let program = LOAD_DATA.replace("<T>", &format!("<{cell}>")).replace("T, T.", &format!("{cell}, {cell}."));
        self.bend.write("data.npy", bytes);
        let finished =
            orderly("run-rs", self.finish("run-rs --max-memory 256MB", program.as_bytes(), SECONDS_TO_CHECK))?;
        match finished.code() {
            Some(0) => Ok(true),
            _ if finished.stderr.lines().count() == 1 && finished.stderr.contains("data.npy") => Ok(false),
            _ => Err(format!("the refusal is not one line that names the file: {}", finished.summary())),
        }
    }

    /// Drops lines, for as long as the first line of the complaint stays the same.
    pub fn shrink(&self, text: &[u8], complaint: &str, compiles: bool, patience: Duration) -> Vec<u8> {
        let deadline = Instant::now() + patience;
        let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let still_fails = |lines: &[&[u8]]| match self.judge(&lines.concat(), compiles) {
            Outcome::Fault(new) => new.lines().next() == complaint.lines().next(),
            _ => false,
        };
        for size in (0..lines.len().ilog2() + 1).rev().map(|power| 1 << power) {
            for start in (0..lines.len()).step_by(size).rev().take_while(|_| Instant::now() < deadline) {
                let fewer = [&lines[..start], &lines[lines.len().min(start + size)..]].concat();
                if still_fails(&fewer) {
                    lines = fewer;
                }
            }
        }
        lines.concat()
    }
}

/// It must end by itself, without a panic, and within the limits that it knows of.
fn orderly(command: &str, finished: Finished) -> Result<Finished, String> {
    match finished.code() {
        Some(_) if !["panicked", "gave the compiler no more"].iter().any(|words| finished.stderr.contains(words)) => {
            Ok(finished)
        }
        _ => Err(format!("{command}: {}", finished.summary())),
    }
}
