//! The limits that keep the front end from running for ever. A setting, such as `BEND_MAX_STEPS=300M`, moves each.

use crate::diagnostic::Problem;
use crate::source::Sources;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    /// The bytes of one file.
    Source,
    /// The levels of syntax within one another.
    Nesting,
    /// The branches of the case trees of one declaration.
    Cases,
    /// The evaluator's steps for one declaration, its nested calls, and the terms that it holds at once.
    Steps,
    Depth,
    Terms,
}

use Limit::{Cases, Depth, Nesting, Source, Steps, Terms};

const ALL: [Limit; 6] = [Source, Nesting, Cases, Steps, Depth, Terms];

impl Limit {
    pub fn setting(self) -> &'static str {
        match self {
            Source => "BEND_MAX_SOURCE",
            Nesting => "BEND_MAX_NESTING",
            Cases => "BEND_MAX_CASES",
            Steps => "BEND_MAX_STEPS",
            Depth => "BEND_MAX_DEPTH",
            Terms => "BEND_MAX_TERMS",
        }
    }

    /// Reaching any of them takes a few seconds, and two or three gigabytes at most.
    fn by_default(self) -> u64 {
        match self {
            Source => 256_000_000,
            Nesting => 200_000,
            Cases => 400_000,
            Steps => 30_000_000,
            Depth => 1_000_000,
            Terms => 10_000_000,
        }
    }

    /// What has happened, when something goes past `most`.
    pub fn exceeded(self, most: u64) -> String {
        match self {
            Source => format!("the file has more than {most} bytes"),
            Nesting => format!("this is nested more than {most} levels deep"),
            Cases => format!("the tree of cases for this match grows past the size of {most} branches"),
            Steps => format!("evaluation did not end within {most} steps"),
            Depth => format!("evaluation nested more than {most} calls deep"),
            Terms => format!("evaluation holds more than {most} terms at once"),
        }
    }

    pub fn advice(self, most: u64) -> String {
        let raise = format!("to raise the limit, set {}={} or more", self.setting(), most.saturating_mul(4));
        match self {
            Source | Nesting | Cases => raise,
            Steps | Depth | Terms => format!("a term that the checker has to compute here may not terminate; {raise}"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Limits([u64; ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(ALL.map(Limit::by_default))
    }
}

impl Limits {
    pub fn read(sources: &dyn Sources) -> Result<Self, Problem> {
        let mut limits = Self::default();
        for limit in ALL {
            if let Some(text) = sources.setting(limit.setting()).filter(|text| !text.is_empty()) {
                limits.0[limit as usize] = count(&text).ok_or(Problem::BadSetting { name: limit.setting(), text })?;
            }
        }
        Ok(limits)
    }

    #[inline]
    pub fn most(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub fn exceeded(&self, limit: Limit) -> Problem {
        Problem::PastLimit(limit, self.most(limit))
    }
}

/// Digits, and perhaps `K`, `M` or `G` for a power of a thousand.
fn count(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_uppercase();
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "K", "M", "G"].iter().position(|&unit| unit == &text[digits.len()..])?;
    digits.parse::<u64>().ok()?.checked_mul(1000u64.pow(power as u32)).filter(|&count| count > 0)
}
