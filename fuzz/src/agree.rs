//! Holds each way of running a generated program to the model's result.

use std::ops::Range;
use std::process::Command;
use std::time::Duration;

use crate::bend::{Bend, Finished};
use crate::generate::{Program, Theme, output, proofs, source};
use crate::shrink::shrink;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Way {
    /// The checker's evaluator, on the programs that it can compute
    Checker,
    /// run-rs
    Reducer,
    /// gen-net, and then run-net
    Text,
    /// run-rs with the word `parallel` deleted, on the programs that have it
    Serial,
    /// elaborate, and then check and run-rs
    Elaborated,
    /// run-c with gcc
    Gcc,
    /// run-c with clang
    Clang,
    /// run-c with gcc, AddressSanitizer and UBSan
    Asan,
    /// run, which moves from the reducer to fused rules part of the way through
    Swap,
    /// run-cu on the emulator
    Emulator,
}

/// A program on which a way disagrees with the model.
pub struct Fault {
    pub seed: u64,
    /// A file that shows it, with what must be printed in `#|` lines.
    pub source: String,
    pub complaint: String,
}

#[derive(Default)]
pub struct Tally {
    pub agreed: usize,
    /// How many of those stop, as the model says.
    pub stopped: usize,
    pub faults: Vec<Fault>,
}

enum Verdict {
    Agrees,
    /// The checker met one of its limits.
    Undecided,
    Differs(String),
}

pub struct Trial<'a> {
    pub bend: &'a Bend,
    pub way: Way,
    pub theme: Theme,
    /// Whether to pass `--sanitize`. Without it, compiled code trusts the ownership facts.
    pub sanitize: bool,
    /// How long to spend shrinking a fault.
    pub patience: Duration,
}

impl Trial<'_> {
    /// Runs the programs of these seeds, as one file. One that stops has a file of its own.
    pub fn run(&self, seeds: Range<u64>) -> Tally {
        let suits = |program: &Program| match self.way {
            Way::Checker => program.suits_the_checker,
            Way::Serial => source(std::slice::from_ref(program)).contains("parallel "),
            _ => true,
        };
        let programs = seeds.map(|seed| Program::random(seed, self.theme)).filter(suits);
        let (stopping, others): (Vec<_>, Vec<_>) = programs.partition(Program::stops);
        let mut tally = Tally::default();
        stopping.chunks(1).chain([&others[..]]).for_each(|programs| self.search(programs, &mut tally));
        tally
    }

    /// Halves a file that fails, down to the first program at fault.
    fn search(&self, programs: &[Program], tally: &mut Tally) {
        if programs.is_empty() || !tally.faults.is_empty() {
            return;
        }
        match (self.judge(programs), programs) {
            (Verdict::Agrees, _) => {
                tally.agreed += programs.len();
                tally.stopped += programs.iter().filter(|program| program.stops()).count();
            }
            (Verdict::Undecided, [_]) => {}
            (Verdict::Differs(complaint), [program]) => tally.faults.push(self.shrunk(program, complaint)),
            (verdict, _) => {
                let (first, second) = programs.split_at(programs.len() / 2);
                self.search(first, tally);
                self.search(second, tally);
                if let (Verdict::Differs(complaint), []) = (verdict, &tally.faults[..]) {
                    tally.faults.push(self.fault(programs, format!("only together, or only sometimes: {complaint}")));
                }
            }
        }
    }

    fn shrunk(&self, program: &Program, mut complaint: String) -> Fault {
        let kind = |complaint: &str| complaint.lines().next().map(str::to_owned);
        let program =
            shrink(program.clone(), self.patience, |candidate| match self.judge(std::slice::from_ref(candidate)) {
                Verdict::Differs(new) if kind(&new) == kind(&complaint) => {
                    complaint = new;
                    true
                }
                _ => false,
            });
        self.fault(&[program], complaint)
    }

    fn fault(&self, programs: &[Program], complaint: String) -> Fault {
        let promises: String = output(programs).lines().map(|line| format!("#|{line}\n")).collect();
        let source = if self.way == Way::Checker { proofs(programs) } else { source(programs) + "\n" + &promises };
        Fault { seed: programs[0].seed, source, complaint }
    }

    fn judge(&self, programs: &[Program]) -> Verdict {
        if self.way == Way::Checker {
            let finished = self.bend.finish(self.bend.command("check", proofs(programs)).env("BEND_MAX_STEPS", "3M"));
            return match finished.code() {
                Some(0) => Verdict::Agrees,
                Some(1) if finished.stderr.contains("BEND_MAX_") => Verdict::Undecided,
                _ => Verdict::Differs(finished.summary()),
            };
        }
        let text = match self.prepared(source(programs)) {
            Ok(text) => text,
            Err(refusal) => return Verdict::Differs(refusal.summary()),
        };
        let finished = self.bend.finish(&mut self.command(text));
        if programs.iter().any(Program::stops) {
            // A later line may be computed, and stop, before an earlier one is printed.
            let stops = finished.code() == Some(1) && finished.stderr.contains("runtime fail-stop");
            match stops && finished.stderr.contains(".bend:") && output(programs).starts_with(&finished.stdout) {
                true => Verdict::Agrees,
                false => Verdict::Differs(format!("it must stop, with a place: {}", finished.summary())),
            }
        } else if finished.code() != Some(0) {
            Verdict::Differs(finished.summary())
        } else if finished.stdout != output(programs) {
            Verdict::Differs(format!("the output is wrong\n{}", finished.stdout.replace('\n', " ")))
        } else if !finished.stderr.lines().any(|line| line == "live_at_exit: 0") {
            Verdict::Differs(format!("something is live at exit\n{}", finished.stderr))
        } else {
            Verdict::Agrees
        }
    }

    /// The text that this way runs, or the step on the way to it that failed.
    fn prepared(&self, source: String) -> Result<String, Finished> {
        let step = |words, text: &str| match self.bend.finish(&mut self.bend.command(words, text)) {
            finished if finished.code() == Some(0) => Ok(finished.stdout),
            finished => Err(finished),
        };
        match self.way {
            Way::Text => step("gen-net", &source),
            Way::Serial => Ok(source.replace("parallel ", "")),
            Way::Elaborated => step("elaborate", &source).and_then(|text| step("check", &text).and(Ok(text))),
            _ => Ok(source),
        }
    }

    fn command(&self, text: String) -> Command {
        let (words, compiler) = match self.way {
            Way::Checker | Way::Reducer | Way::Serial | Way::Elaborated => ("run-rs", None),
            Way::Text => ("run-net", None),
            Way::Gcc => ("run-c", Some("gcc")),
            Way::Clang => ("run-c", Some("clang")),
            Way::Asan => ("run-c", Some("gcc -fsanitize=address,undefined -fno-sanitize-recover=all")),
            Way::Swap => ("run", None),
            Way::Emulator => ("run-cu --device emulator", None),
        };
        let sanitize = if self.sanitize { "--sanitize" } else { "" };
        let mut command = self.bend.command(&format!("{words} --stats --threads 3 {sanitize}"), text);
        command.env("BEND_SWAP_AT", "500").envs(compiler.map(|compiler| ("CC", compiler)));
        if self.way == Way::Asan {
            // Its run-time library must be loaded before any other.
            let library = Command::new("gcc").arg("-print-file-name=libasan.so").output().expect("gcc is installed");
            command.env("LD_PRELOAD", String::from_utf8_lossy(&library.stdout).trim());
            command.env("ASAN_OPTIONS", "detect_leaks=0:handle_segv=0");
        }
        command
    }
}
