//! Seeded random programs of splits, swaps, drops, loans and joins, judged by a model that shares no code with Bend.
//!
//! `BEND_TEST_SEEDS=5000 cargo test --test ownership random` tries more of them.

mod model;
mod program;
mod source;

use std::collections::BTreeMap;
use std::path::PathBuf;

use model::{Expected, Site};
use program::Program;

use crate::json_of;
use crate::support::{run, scratch};

/// For each join and loan, whether the report says "no copy".
type Claims = BTreeMap<Site, bool>;

struct Subject {
    program: Program,
    path: PathBuf,
    expected: Expected,
}

impl Subject {
    fn new(test: &str, seed: u64, trials: usize) -> Subject {
        let program = Program::random(seed, trials);
        let path = scratch(&format!("ownership_{test}_{seed}.bend"), &source::source(&program));
        Subject { path, expected: model::expected(&program), program }
    }

    fn claims(&self) -> Claims {
        let report = json_of(&run("check --json", &self.path));
        let defs = report["ownership"]["defs"].as_array().unwrap_or_else(|| panic!("{report:#}"));
        let mut claims = Claims::new();
        for def in defs {
            let name = def["name"].as_str().unwrap();
            let Ok(id) = name.trim_start_matches('f').trim_end_matches(".go").parse() else { continue };
            let findings = def["findings"].as_array().unwrap().iter().filter(|finding| finding["kind"] != "fork");
            claims.extend(findings.enumerate().map(|(index, finding)| ((id, index), finding["proved"] == true)));
        }
        claims
    }

    /// The places that ran but are not in the report, or that copied though it says that they do not.
    fn false_claims(&self, claims: &Claims) -> Vec<Site> {
        let is_false =
            |&(site, &copied): &(&Site, &bool)| claims.get(site).is_none_or(|&is_proved| is_proved && copied);
        self.expected.copies.iter().filter(is_false).map(|(&site, _)| site).collect()
    }

    fn judge(&self, modes: &[&str]) -> Claims {
        let (claims, file) = (self.claims(), self.path.display());
        assert_eq!(self.false_claims(&claims), [], "{file}");
        assert!(!self.program.is_tame || claims.values().all(|&is_proved| is_proved), "{file} is not all proved");
        for mode in modes {
            let finished = run(&format!("{mode} --stats"), &self.path);
            assert_eq!(
                (finished.status, &finished.stdout),
                (Some(0), &self.expected.output),
                "{mode} {file}: {}",
                finished.stderr
            );
            let figures = (finished.stat("cells_copied"), finished.stat("live_at_exit"));
            assert_eq!(figures, (self.expected.cells_copied, 0), "{mode} {file}");
        }
        claims
    }
}

#[test]
fn in_the_reducer() {
    let seeds = std::env::var("BEND_TEST_SEEDS").map_or(40, |seeds| seeds.parse().expect("a number of seeds"));
    let (mut proved, mut copied) = (0, 0);
    for seed in 0..seeds {
        let subject = Subject::new("reducer", seed, 3);
        let claims = subject.judge(&["run-rs --sanitize --threads 2"]);
        proved += subject.expected.copies.keys().filter(|site| claims[site]).count() as u64;
        copied += subject.expected.copies.values().filter(|&&copied| copied).count() as u64;
        std::fs::remove_file(subject.path).unwrap();
    }
    println!("of the joins and loans that ran, {proved} were proved and {copied} copied");
    assert!(proved > seeds && copied > seeds, "the programs test too little");
}

/// Without `--sanitize`, fused rules trust the facts.
#[test]
fn in_fused_rules() {
    Subject::new("fused", 0, 6).judge(&["run-c --threads 2", "run-c --sanitize --threads 2"]);
    Subject::new("fused", 1, 6).judge(&["run-c --threads 2"]);
}

/// A program in which a join copies.
fn with_a_copy(test: &str) -> (Subject, Site) {
    let copying_join = |subject: &Subject| {
        let is_join = |(id, _): Site| !matches!(subject.program.defs[id].code, program::Code::Lend { .. });
        subject.expected.copies.iter().find_map(|(&site, &copied)| (copied && is_join(site)).then_some(site))
    };
    (0..)
        .map(|seed| Subject::new(test, seed, 3))
        .find_map(|subject| copying_join(&subject).map(|site| (subject, site)))
        .unwrap()
}

#[test]
fn a_fact_planted_in_the_report_is_caught() {
    let (subject, site) = with_a_copy("report");
    let mut claims = subject.claims();
    assert_eq!(claims.insert(site, true), Some(false));
    assert_eq!(subject.false_claims(&claims), [site]);
}

#[test]
fn a_fact_planted_in_the_nets_is_caught() {
    let plants = [
        (with_a_copy("nets").0.path, " join_", " rejoin_"),
        (PathBuf::from(crate::case("in_place_kept")), " join_halves", " rejoin_halves"),
    ];
    for (path, honest, planted) in plants {
        let nets = run("gen-net", path).success().to_owned();
        run("run-net --sanitize", scratch("ownership_honest.net", &nets)).success();
        let caught = run("run-net --sanitize", scratch("ownership_planted.net", &nets.replace(honest, planted)));
        assert!(caught.status == Some(1) && caught.stderr.contains("are not neighbours"), "{caught:?}");
    }
}
