//! What `bend check` says about ownership: one line, an account of each def, or JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value as Json, json};

use super::describe::list;
use crate::diagnostic::placed;
use crate::source::SourceMap;
use crate::term::ParallelLoop;
use crate::typed::Site;

/// What is proved about a program's views. `Display` gives the account of each def that has anything to tell.
#[derive(Default)]
pub struct Report {
    pub(super) sources: SourceMap,
    pub(super) accounts: Vec<Account>,
}

#[derive(Default)]
pub(super) struct Account {
    pub name: String,
    pub site: Site,
    pub is_unsafe: bool,
    pub is_in_place: bool,
    pub findings: BTreeMap<Site, Finding>,
    /// The variables whose view is used more than once.
    pub aliased: BTreeSet<String>,
    /// The views in its result, for each way in which its calls differ.
    pub gives_back: Vec<Vec<String>>,
}

pub(super) enum Finding {
    Fork { branches: Vec<Holdings>, shared: Vec<String>, is_disjoint: bool },
    Join { is_proved: bool, reason: String },
    Loan { is_proved: bool, reason: String },
    Alias(String),
    Loop(ParallelLoop),
}

/// What one branch of a fork has to itself.
pub(super) struct Holdings {
    pub result: String,
    pub owns: Vec<String>,
    pub reads: Vec<String>,
}

impl Account {
    pub fn is_empty(&self) -> bool {
        self.aliased.is_empty() && self.gives_back.is_empty() && !self.findings.values().any(Finding::has_views)
    }
}

impl Finding {
    fn kind(&self) -> &'static str {
        match self {
            Finding::Fork { .. } => "fork",
            Finding::Join { .. } => "join",
            Finding::Loan { .. } => "loan",
            Finding::Alias(_) => "alias",
            Finding::Loop(_) => "loop",
        }
    }

    pub fn is_proved(&self) -> Option<bool> {
        match *self {
            Finding::Fork { is_disjoint: is_proved, .. }
            | Finding::Join { is_proved, .. }
            | Finding::Loan { is_proved, .. } => Some(is_proved),
            Finding::Alias(_) => None,
            Finding::Loop(_) => Some(true),
        }
    }

    fn has_views(&self) -> bool {
        let Finding::Fork { branches, shared, .. } = self else { return true };
        !shared.is_empty() || branches.iter().any(|branch| !branch.owns.is_empty() || !branch.reads.is_empty())
    }

    fn lines(&self) -> Vec<String> {
        match self {
            Finding::Fork { .. } if !self.has_views() => vec!["no view in sight".to_owned()],
            Finding::Fork { branches, shared, is_disjoint } => {
                let shared = (!shared.is_empty()).then(|| format!("they share {}, read-only", list(shared)));
                let warning = (!is_disjoint).then(|| "not proved disjoint: `@unsafe` handles may alias".to_owned());
                branches.iter().map(Holdings::to_string).chain(shared).chain(warning).collect()
            }
            Finding::Join { is_proved, reason } | Finding::Loan { is_proved, reason } => {
                vec![format!("{}: {reason}", if *is_proved { "no copy" } else { "MAY COPY" })]
            }
            Finding::Alias(handles) => vec![handles.clone()],
            Finding::Loop(ParallelLoop { owns, reads, accumulates, scatters, .. }) => {
                let roles =
                    [("owns", owns), ("reads", reads), ("accumulates", accumulates), ("scatters into", scatters)];
                let told = roles.iter().filter(|(_, names)| !names.is_empty());
                let lines: Vec<_> = told.map(|(verb, names)| format!("an iteration {verb} {}", list(names))).collect();
                if lines.is_empty() { vec!["an iteration changes nothing outside it".to_owned()] } else { lines }
            }
        }
    }

    fn json(&self) -> Json {
        let mut object = match self {
            Finding::Fork { branches, shared, .. } => {
                let branch = |branch: &Holdings| json!({ "result": branch.result.trim_matches('`'), "owns": branch.owns, "reads": branch.reads });
                json!({ "branches": branches.iter().map(branch).collect::<Json>(), "shared": shared })
            }
            Finding::Join { reason, .. } | Finding::Loan { reason, .. } | Finding::Alias(reason) => {
                json!({ "reason": reason })
            }
            Finding::Loop(ParallelLoop { owns, reads, accumulates, scatters, .. }) => {
                json!({ "owns": owns, "reads": reads, "accumulates": accumulates, "scatters": scatters })
            }
        };
        object["kind"] = self.kind().into();
        object["proved"] = self.is_proved().into();
        object
    }
}

impl fmt::Display for Holdings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Holdings { result, owns, reads } = self;
        match (owns.is_empty(), reads.is_empty()) {
            (true, true) => write!(f, "{result} owns no view"),
            (true, false) => write!(f, "{result} reads {}", list(reads)),
            (false, true) => write!(f, "{result} owns {}", list(owns)),
            (false, false) => write!(f, "{result} owns {}, and reads {}", list(owns), list(reads)),
        }
    }
}

impl Report {
    /// How many findings of a kind are proved, and how many there are.
    fn count(&self, kind: &str) -> (usize, usize) {
        let findings = self.accounts.iter().flat_map(|account| account.findings.values());
        let of_kind = findings.filter(|finding| finding.kind() == kind && finding.has_views());
        (of_kind.clone().filter(|finding| finding.is_proved() == Some(true)).count(), of_kind.count())
    }

    /// One line, without a newline.
    pub fn summary(&self) -> String {
        let claims = [("loop", "free of races"), ("fork", "disjoint"), ("join", "in place"), ("loan", "in place")];
        let tally = |&(kind, claim)| match self.count(kind) {
            (_, 0) => None,
            (proved, all) => Some(format!("{proved} of {all} {kind}{} {claim}", if all == 1 { "" } else { "s" })),
        };
        let tallies: Vec<_> = claims.iter().filter_map(tally).collect();
        if tallies.is_empty() {
            return "Ownership: no view is forked, joined or lent".to_owned();
        }
        let has_doubt = claims.iter().map(|(kind, _)| self.count(kind)).any(|(proved, all)| proved < all);
        let hint = if has_doubt { " (`bend check --ownership` says why not all)" } else { "" };
        format!("Ownership: proved {}{hint}", tallies.join(", "))
    }

    /// All that the summary and the accounts say, for tools.
    pub fn json(&self) -> Json {
        let tally = |kind| {
            let (proved, total) = self.count(kind);
            json!({ "proved": proved, "total": total })
        };
        let account = |account: &Account| {
            let findings = account.findings.iter().map(|(site, finding)| placed(&self.sources, site.0, finding.json()));
            let fields = json!({
                "name": account.name,
                "unsafe": account.is_unsafe,
                "in_place": account.is_in_place,
                "findings": findings.collect::<Json>(),
                "aliased": account.aliased,
                "gives_back": account.gives_back,
            });
            placed(&self.sources, account.site.0, fields)
        };
        json!({
            "summary": self.summary(),
            "loops": tally("loop"),
            "forks": tally("fork"),
            "joins": tally("join"),
            "loans": tally("loan"),
            "defs": self.accounts.iter().map(account).collect::<Json>(),
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, account: &Account) -> fmt::Result {
        let position =
            |site: Site| self.sources.position(site.0).map_or(("", 0), |(file, line, _)| (&*file.name, line));
        let (file, line) = position(account.site);
        let promise = if account.is_in_place { "@in_place " } else { "" };
        writeln!(f, "{promise}{} ({file}:{line})", account.name)?;
        if account.is_unsafe {
            writeln!(f, "  is `@unsafe`: nothing is proved")?;
        }
        for variable in &account.aliased {
            writeln!(f, "  {variable} is used more than once, and its uses alias")?;
        }
        for (&site, finding) in &account.findings {
            let head = format!("  line {:<4} {:<5} ", position(site).1, finding.kind());
            for (index, line) in finding.lines().iter().enumerate() {
                writeln!(f, "{:width$}{line}", if index == 0 { &head } else { "" }, width = head.len())?;
            }
        }
        for (index, views) in account.gives_back.iter().enumerate() {
            writeln!(f, "  {}gives back {}", if index == 0 { "" } else { "in other calls, " }, list(views))?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.accounts.iter().try_for_each(|account| self.write(f, account))
    }
}
