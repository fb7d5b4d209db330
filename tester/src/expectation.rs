//! What a program's comments say must happen when it runs.

use similar::TextDiff;

/// | Line | Means |
/// |---|---|
/// | `#\|text` | a line of standard output |
/// | `#!text` | the run fails, and its standard error starts so |
/// | `#= name: N` | a figure of `--stats` |
/// | `#> words` | more words for the command line |
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Expectation<'a> {
    pub output: String,
    pub failure: Option<&'a str>,
    pub figures: Vec<&'a str>,
    pub words: Vec<&'a str>,
}

impl<'a> Expectation<'a> {
    pub fn of(source: &'a str) -> Self {
        let mut expected = Expectation::default();
        // The loader takes a byte-order mark and any line ends, so an expectation must not be lost to them.
        for line in source.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            match line.split_at_checked(2) {
                Some(("#|", text)) => expected.output.extend([text, "\n"]),
                // `#!/usr/bin/env bend` is for the system.
                Some(("#!", text)) if !text.trim_start().starts_with('/') => expected.failure = Some(text),
                Some(("#=", figure)) if figure.starts_with(' ') && figure.contains(": ") => {
                    expected.figures.push(figure.trim());
                }
                Some(("#>", words)) => expected.words.extend(words.split_whitespace()),
                _ => {}
            }
        }
        expected
    }

    pub fn asks_for_a_run(&self) -> bool {
        !self.output.is_empty() || self.failure.is_some() || !self.figures.is_empty()
    }

    /// Says how a run differs. It has no status if a signal ended it.
    pub fn judge(&self, status: Option<i32>, stdout: &str, stderr: &str) -> Result<(), String> {
        let mut complaints = Vec::new();
        if stdout != self.output {
            let diff =
                TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&*self.output, stdout);
            complaints.push(diff.unified_diff().header("expected", "printed").to_string());
        }
        let ending = status.map_or("a signal ended it".into(), |status| format!("it ended with status {status}"));
        match (self.failure, status) {
            (None, Some(0)) => {
                for figure in self.figures.iter().filter(|figure| !stderr.lines().any(|line| line == **figure)) {
                    let name = figure.split_inclusive(':').next().unwrap_or(figure);
                    let found = stderr.lines().find(|line| line.starts_with(name)).unwrap_or("no such figure");
                    complaints.push(format!("expected {figure}, found {found}"));
                }
            }
            (None, _) => complaints.push(format!("{ending}:\n{stderr}")),
            (Some(message), Some(1..)) if stderr.starts_with(message) => {}
            (Some(message), _) => {
                complaints.push(format!("expected a failure that starts `{message}`, but {ending}:\n{stderr}"))
            }
        }
        let complaints: Vec<_> = complaints.iter().map(|complaint| complaint.trim_end()).collect();
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
    }
}
