//! The campaigns, which are too long for the tests.

use std::fs;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use bend_fuzz::agree::{Trial, Way};
use bend_fuzz::bend::Bend;
use bend_fuzz::generate::{Program, Theme, source};
use bend_fuzz::mutate::{Format, Mutator, Outcome};
use bend_fuzz::repeat::repeat;
use clap::{Args, Parser};

/// Finds faults in Bend.
#[derive(Parser)]
enum Command {
    /// Run generated programs, and compare each result with the model's
    Generate {
        #[command(flatten)]
        campaign: Campaign,
        #[arg(long, value_enum, value_delimiter = ',', default_value = "reducer")]
        ways: Vec<Way>,
        #[arg(long, value_enum, default_value = "all")]
        theme: Theme,
        /// How many programs share one file
        #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
        batch: u64,
    },
    /// Damage files, and see that each is refused in good order or runs safely
    Mutate {
        #[command(flatten)]
        campaign: Campaign,
        #[arg(long, value_enum, default_value = "bend")]
        format: Format,
        /// Where the samples are
        #[arg(long, default_value = "tests")]
        samples: Vec<PathBuf>,
        /// Stop after this many seconds
        #[arg(long)]
        seconds: Option<u64>,
    },
    /// Run programs again and again, with 1 to 64 threads, and compare the output with their `#|` lines
    Repeat {
        /// The binary to test
        bend: PathBuf,
        /// How many runs to make, of the programs in turn
        runs: usize,
        #[arg(required = true)]
        programs: Vec<PathBuf>,
    },
    /// Print the file of these seeds' programs
    Show {
        #[arg(value_parser = seeds)]
        seeds: Range<u64>,
        #[arg(long, value_enum, default_value = "all")]
        theme: Theme,
    },
}

#[derive(Args)]
struct Campaign {
    /// The binary to test
    bend: PathBuf,
    /// Such as 0..1000, or 7
    #[arg(value_parser = seeds)]
    seeds: Range<u64>,
    /// The folder for the programs that show faults
    #[arg(long, default_value = "target/faults")]
    faults: PathBuf,
    /// Stop after this many faults
    #[arg(long, default_value_t = 3)]
    most_faults: usize,
    /// How many seconds to spend shrinking a fault
    #[arg(long, default_value_t = 60)]
    shrink: u64,
}

impl Campaign {
    fn record(&self, name: &str, text: &[u8], complaint: &str) -> io::Result<()> {
        fs::create_dir_all(&self.faults)?;
        let path = self.faults.join(name);
        println!("{}: {}", path.display(), complaint.trim_end());
        fs::write(path, text)
    }
}

fn seeds(text: &str) -> Result<Range<u64>, std::num::ParseIntError> {
    match text.split_once("..") {
        Some((first, end)) => Ok(first.parse()?..end.parse()?),
        None => text.parse().map(|seed| seed..seed + 1),
    }
}

/// Gives the number of faults.
fn generate(campaign: &Campaign, ways: &[Way], theme: Theme, batch: u64) -> io::Result<usize> {
    let patience = Duration::from_secs(campaign.shrink);
    let (bend, seeds, mut faults) = (Bend::new(&campaign.bend)?, &campaign.seeds, 0);
    for &way in ways {
        let (name, mut agreed, mut stopped) = (format!("{way:?}").to_lowercase(), 0, 0);
        for first in seeds.clone().step_by(batch as usize) {
            if faults >= campaign.most_faults {
                break;
            }
            // Every other file has `--sanitize`, except in the reducer, where it costs nothing.
            let sanitize = way == Way::Reducer || first / batch % 2 == 1;
            let tally = Trial { bend: &bend, way, theme, sanitize, patience }.run(first..seeds.end.min(first + batch));
            agreed += tally.agreed;
            stopped += tally.stopped;
            for fault in tally.faults {
                let name = format!("{name}{}_{}.bend", if sanitize { "_sanitize" } else { "" }, fault.seed);
                campaign.record(&name, fault.source.as_bytes(), &fault.complaint)?;
                faults += 1;
            }
        }
        println!("{name}: {agreed} programs agree, of which {stopped} stop");
    }
    Ok(faults)
}

/// Gives the number of faults.
fn mutate(campaign: &Campaign, format: Format, samples: &[PathBuf], seconds: Option<u64>) -> io::Result<usize> {
    let (bend, start) = (Bend::new(&campaign.bend)?, Instant::now());
    let (mutator, extension) = (Mutator::new(&bend, format, samples)?, format!("{format:?}").to_lowercase());
    let (mut refused, mut accepted, mut faults) = (0, 0, 0);
    for seed in campaign.seeds.clone() {
        if faults >= campaign.most_faults || seconds.is_some_and(|most| start.elapsed().as_secs() >= most) {
            break;
        }
        let (text, compiles) = (mutator.mutant(seed), seed % 20 == 0);
        match mutator.judge(&text, compiles) {
            Outcome::Refused => refused += 1,
            Outcome::Accepted => accepted += 1,
            Outcome::Fault(complaint) => {
                let text = mutator.shrink(&text, &complaint, compiles, Duration::from_secs(campaign.shrink));
                campaign.record(&format!("mutant_{seed}.{extension}"), &text, &complaint)?;
                faults += 1;
            }
        }
    }
    println!("{extension}: {refused} mutants refused, {accepted} accepted, {faults} faults");
    Ok(faults)
}

fn main() -> ExitCode {
    let faults = bend_fuzz::with_a_large_stack(|| match Command::parse() {
        Command::Generate { campaign, ways, theme, batch } => generate(&campaign, &ways, theme, batch),
        Command::Mutate { campaign, format, samples, seconds } => mutate(&campaign, format, &samples, seconds),
        Command::Repeat { bend, runs, programs } => {
            repeat(&Bend::new(&bend)?, &programs, runs)?;
            println!("{runs} runs agree");
            Ok(0)
        }
        Command::Show { seeds, theme } => {
            print!("{}", source(&seeds.map(|seed| Program::random(seed, theme)).collect::<Vec<_>>()));
            Ok(0)
        }
    });
    let is_clean = faults.inspect_err(|error| eprintln!("fuzz: {error}")).is_ok_and(|faults| faults == 0);
    if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
