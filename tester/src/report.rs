//! What the user sees: a line for each file as it ends, then each failure in full, and a count.

use std::io::{self, Write};

use console::Style;
use indicatif::{ProgressBar, ProgressStyle};

use crate::trial::Trial;

/// Of one failure. A runaway program's output would bury the others.
const MOST_LINES: usize = 200;

pub struct Report {
    bar: ProgressBar,
    style: Style,
    passed: Vec<Trial>,
    failed: Vec<Trial>,
}

impl Report {
    pub fn new(files: usize, has_colour: bool) -> Report {
        let template = ProgressStyle::with_template("[{bar:40}] {pos}/{len} {elapsed}").expect("the template is valid");
        let bar = ProgressBar::new(files as u64).with_style(template.progress_chars("=> "));
        bar.enable_steady_tick(std::time::Duration::from_millis(250));
        Report { bar, style: Style::new().force_styling(has_colour), passed: Vec::new(), failed: Vec::new() }
    }

    /// A module's failure is held back, since it may be one whose laws its importer proves.
    pub fn add(&mut self, trial: Trial) -> io::Result<()> {
        self.bar.inc(1);
        if trial.outcome.is_ok() || trial.asks_for_a_run {
            self.announce(&trial)?;
        }
        if trial.outcome.is_ok() { &mut self.passed } else { &mut self.failed }.push(trial);
        Ok(())
    }

    fn announce(&self, trial: &Trial) -> io::Result<()> {
        let word = match (&trial.outcome, trial.asks_for_a_run) {
            (Ok(()), true) => self.style.clone().green().apply_to("    ran"),
            (Ok(()), false) => self.style.clone().green().apply_to("checked"),
            (Err(_), _) => self.style.clone().red().bold().apply_to(" FAILED"),
        };
        self.bar.suspend(|| writeln!(io::stdout(), "{word} {}", trial.file.display()))
    }

    /// Says whether all passed.
    pub fn finish(mut self) -> io::Result<bool> {
        self.bar.finish_and_clear();
        self.failed.sort_by(|a, b| a.file.cmp(&b.file));
        for mut module in self.failed.extract_if(.., |trial| !trial.asks_for_a_run).collect::<Vec<_>>() {
            let imports_it = |other: &Trial| module.sources.first().is_some_and(|own| other.sources.contains(own));
            if self.passed.iter().any(imports_it) {
                module.outcome = Ok(());
            }
            self.announce(&module)?;
            if module.outcome.is_ok() { &mut self.passed } else { &mut self.failed }.push(module);
        }
        let mut out = io::stdout().lock();
        for trial in &self.failed {
            writeln!(out, "\n{}", self.style.clone().bold().apply_to(format!("=== {}", trial.file.display())))?;
            self.explain(&mut out, trial.outcome.as_ref().err().map_or("", String::as_str))?;
        }
        writeln!(out, "\n{} passed, {} failed", self.passed.len(), self.failed.len())?;
        Ok(self.failed.is_empty())
    }

    fn explain(&self, out: &mut impl Write, why: &str) -> io::Result<()> {
        for line in why.lines().take(MOST_LINES) {
            let style = match line.chars().next() {
                Some('-') => self.style.clone().red(),
                Some('+') => self.style.clone().green(),
                _ => self.style.clone(),
            };
            writeln!(out, "{}", style.apply_to(line))?;
        }
        match why.lines().skip(MOST_LINES).count() {
            0 => Ok(()),
            more => writeln!(out, "... and {more} more lines"),
        }
    }
}
