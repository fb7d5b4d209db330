//! Runs two sides in turn, and holds them to one output.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result};

use crate::measure::{Sample, measure};
use crate::program::{Extra, Program, Size, is_bend};
use crate::workshop::{Runner, Workshop};

/// The outcome of one contest.
pub struct Row {
    pub name: String,
    pub threads: NonZeroUsize,
    pub ours: Sample,
    pub theirs: Sample,
}

impl Row {
    pub fn ratio(&self) -> f64 {
        self.ours.seconds / self.theirs.seconds
    }
}

pub struct Judge {
    pub workshop: Workshop,
    pub threads: Vec<NonZeroUsize>,
    pub runs: NonZeroUsize,
}

const ONE: NonZeroUsize = NonZeroUsize::MIN;

/// `bend run`, once the program's rules are in the cache.
fn warm(workshop: &mut Workshop, path: &Path, size: Size, threads: &[NonZeroUsize]) -> Result<Runner> {
    let most = threads.iter().copied().max().unwrap_or(ONE);
    measure(workshop.bend(path, size, "run-c")?.command(most), &mut None)?;
    workshop.bend(path, size, "run")
}

impl Judge {
    /// One row for each thread count.
    pub fn against_twin(&mut self, program: &Program, size: Size) -> Result<Vec<Row>> {
        let (ours, twin) = (self.warm(&program.path, size)?, self.twin(program, size)?);
        self.on_each_count(program, size, &ours, &twin)
    }

    /// Against the same program under another build of Bend.
    pub fn against_build(&mut self, program: &Program, build: &Path) -> Result<Vec<Row>> {
        let (ours, mut theirs) = (self.warm(&program.path, program.size)?, Workshop::new(build.to_owned())?);
        let Ok(runner) = warm(&mut theirs, &program.path, program.size, &self.threads) else {
            eprintln!("note: left out `{}`, which the baseline cannot run", program.name);
            return Ok(Vec::new());
        };
        self.on_each_count(program, program.size, &ours, &runner)
    }

    /// What the program is compared with, in words, and the rows. A library that is not installed gives none.
    pub fn extra(&mut self, program: &Program, extra: &Extra) -> Result<(String, Vec<Row>)> {
        Ok(match *extra {
            Extra::Again(size) => (format!("its twin, at size {size}"), self.against_twin(program, size)?),
            Extra::Reducer(size) => {
                let (ours, twin) = (self.workshop.bend(&program.path, size, "run-rs")?, self.twin(program, size)?);
                let rows = self.on_each_count(program, size, &ours, &twin)?;
                (format!("its twin, at size {size}, under `run-rs`"), rows)
            }
            Extra::Threads => {
                let ours = self.warm(&program.path, program.size)?;
                let row = |&threads| self.contest(program, program.size, (&ours, threads), (&ours, ONE));
                let rows = self.threads.iter().filter(|&&threads| threads != ONE).map(row).collect::<Result<_>>()?;
                ("itself on one thread".into(), rows)
            }
            Extra::Against { ref path, ref flags } => {
                let rival = format!("`{}`", path.file_name().unwrap_or_default().display());
                let theirs = if is_bend(path) {
                    self.warm(path, program.size)?
                } else {
                    match self.workshop.c(path, program.size, flags) {
                        Ok(theirs) => theirs,
                        Err(error) => {
                            eprintln!("note: left out {rival}: {error}");
                            return Ok((rival, Vec::new()));
                        }
                    }
                };
                let ours = self.warm(&program.path, program.size)?;
                (rival, self.on_each_count(program, program.size, &ours, &theirs)?)
            }
        })
    }

    /// At the tiny size, the fused rules must print what the twin prints, or else what the reducer does.
    pub fn check(&mut self, program: &Program) -> Result<()> {
        let size = program.tiny.with_context(|| format!("`{}` has no tiny size", program.name))?;
        let model = match program.twin() {
            Some(_) => self.twin(program, size)?,
            None => self.workshop.bend(&program.path, size, "run-rs")?,
        };
        let (ours, mut expected) = (self.workshop.bend(&program.path, size, "run-c")?, None);
        for &threads in &self.threads {
            measure(model.command(threads), &mut expected)?;
            measure(ours.command(threads), &mut expected)?;
        }
        println!("{}: agrees", program.name);
        Ok(())
    }

    fn twin(&mut self, program: &Program, size: Size) -> Result<Runner> {
        self.workshop.c(&program.twin().with_context(|| format!("`{}` has no twin", program.name))?, size, &[])
    }

    fn warm(&mut self, path: &Path, size: Size) -> Result<Runner> {
        warm(&mut self.workshop, path, size, &self.threads)
    }

    fn on_each_count(&self, program: &Program, size: Size, ours: &Runner, theirs: &Runner) -> Result<Vec<Row>> {
        self.threads.iter().map(|&threads| self.contest(program, size, (ours, threads), (theirs, threads))).collect()
    }

    fn contest(
        &self,
        program: &Program,
        size: Size,
        (ours, threads): (&Runner, NonZeroUsize),
        (theirs, their_threads): (&Runner, NonZeroUsize),
    ) -> Result<Row> {
        let mut expected = (size == program.size).then(|| program.output.clone());
        let (mut our_runs, mut their_runs) = (Vec::new(), Vec::new());
        for _ in 0..self.runs.get() {
            their_runs.push(measure(theirs.command(their_threads), &mut expected)?);
            our_runs.push(measure(ours.command(threads), &mut expected)?);
        }
        let (ours, theirs) = (Sample::median(&our_runs), Sample::median(&their_runs));
        Ok(Row { name: program.name.clone(), threads, ours, theirs })
    }
}
