//! The command line.

use std::ffi::OsString;
use std::io;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use bend_driver::{Backend, DeviceChoice, Options};
use bend_lang::Colour;
use bend_tester::Plan;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

/// The Bend 2 language, with fork trees that write one array in place.
///
/// `bend FILE` is short for `bend run FILE`.
#[derive(Parser)]
#[command(version, arg_required_else_help = true, override_usage = "bend [COMMAND] [OPTIONS] <FILE> [-- ARGUMENTS]")]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program in the fastest way available
    Run {
        #[command(flatten)]
        run: Run,
        /// Print the verdict, and run nothing
        #[arg(long, conflicts_with = "arguments")]
        check_only: bool,
        /// Build this executable, as `bend build` does, and run nothing
        #[arg(short, value_name = "OUT", conflicts_with_all = ["arguments", "check_only", "sanitize", "stats"])]
        output: Vec<PathBuf>,
    },
    /// Run a program in the reducer, one rule at a time
    RunRs(Run),
    /// Run a program with fused rules, built by the C compiler
    RunC(Run),
    /// Run a program on a CUDA device
    RunCu {
        #[command(flatten)]
        run: Run,
        /// What to run it on
        #[arg(long, value_enum, default_value = "auto")]
        device: Device,
    },
    /// Reduce a net given as text, and print its normal form
    RunNet {
        #[command(flatten)]
        run: Run,
        /// Reduce on a CUDA device, not on the CPU
        #[arg(long, value_enum)]
        device: Option<Device>,
    },
    /// Check a program's types and proofs
    Check {
        file: PathBuf,
        /// Print what is proved about each fork, join and loan
        #[arg(long)]
        ownership: bool,
        /// Print the verdict, the ownership proofs and the errors as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Build an executable or a library that needs neither Bend nor a C compiler
    Build {
        file: PathBuf,
        /// Where to put it [default: the file's name without `.bend`, in this folder]
        #[arg(short, long, value_name = "OUT")]
        output: Vec<PathBuf>,
        /// Use all of this machine's instructions, which another may lack
        #[arg(long)]
        native: bool,
        /// Build a shared library of the file's defs, `libNAME.so`, and the C header `NAME.h` beside it
        #[arg(long)]
        library: bool,
        /// Run the parallel work on a GPU, which then needs only NVIDIA's driver, or on the emulator
        #[arg(long, conflicts_with = "library", value_parser = PossibleValuesParser::new(["gpu", "emulator"])
            .try_map(|name| Device::from_str(&name, false)))]
        device: Option<Device>,
    },
    /// Format files in place
    Fmt {
        /// Files, folders to search, or `-` for standard input and output
        #[arg(default_value = ".")]
        paths: Vec<PathBuf>,
        /// Change nothing, and fail if a file is not formatted
        #[arg(long)]
        check: bool,
    },
    /// Print a file with its kernels written out as the ordinary defs that they stand for
    Elaborate { file: PathBuf },
    /// Print a program's nets
    GenNet {
        file: PathBuf,
        /// Draw them, for Graphviz's `dot`
        #[arg(long)]
        dot: bool,
        /// Draw only this def
        #[arg(long, value_name = "NAME", requires = "dot")]
        def: Option<String>,
    },
    /// Print the loop IR that `run-c` makes its C of
    GenIr {
        file: PathBuf,
        /// Print it as it is once its loops have been found, before they are fitted to a processor
        #[arg(long)]
        portable: bool,
        /// Print that of `run-cu`: the functions that launch kernels, and then those of the kernels
        #[arg(long, conflicts_with = "portable")]
        device: bool,
    },
    /// Say, by source line, which loops run in parallel, are vectorised or were fused, and why the others are not
    Loops { file: PathBuf },
    /// Print the C that `run-c` builds
    GenC { file: PathBuf },
    /// Print the CUDA that `run-cu` builds
    GenCu {
        file: PathBuf,
        /// Compile it with NVRTC for a GPU such as sm_90, and print the compiler's report; needs no GPU
        #[arg(long, value_name = "ARCH", value_parser = architecture)]
        compile: Option<u32>,
    },
    /// Check every .bend file, and run those that have `#|` lines against them
    Test(Test),
    /// Serve an editor, with the Language Server Protocol on the standard streams
    Lsp {
        /// Some editors pass this; it is the only way
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that completes `bend`'s commands in a shell
    Completions { shell: Shell },
    /// Print the Base library, or one name and those under it
    Base { name: Option<String> },
    /// Build the bridge to this machine's MPI, so that programs can run on ranks under `mpirun`
    EnableMpi {
        /// MPI's C compiler
        #[arg(default_value = "mpicc")]
        mpicc: PathBuf,
    },
    /// Report the compilers, the cache and the GPU that were found, and what to do about any that are missing
    Doctor,
    /// Print the version
    Version,
}

#[derive(Args)]
#[group(skip)]
pub struct Run {
    pub file: PathBuf,
    /// The program's own arguments; those that start with `-` go after `--`
    arguments: Vec<OsString>,
    /// Worker threads on the CPU, at most 128 [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The largest heap, such as 512MB or 4GB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// Check each ownership fact as the program runs
    #[arg(long)]
    sanitize: bool,
    /// Print counts of the work done, on standard error
    #[arg(long)]
    pub stats: bool,
    /// Print which defs took the time, and what became of each loop, on standard error
    #[arg(long)]
    pub profile: bool,
}

impl Run {
    pub fn options(&self, backend: Backend) -> Options {
        let mut options = Options::default();
        options.backend = backend;
        options.threads = self.threads.map(usize::from);
        options.max_memory = self.max_memory;
        options.sanitize = self.sanitize;
        options.profile = self.profile;
        options.arguments = [self.file.clone().into()].into_iter().chain(self.arguments.clone()).collect();
        options
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Device {
    /// A GPU, or else the emulator and a note that says why
    Auto,
    /// A GPU, or else an error
    Gpu,
    /// The emulator, which shows what a GPU would compute but not how fast
    Emulator,
}

impl From<Device> for Backend {
    fn from(device: Device) -> Backend {
        Backend::Cuda(match device {
            Device::Auto => DeviceChoice::Auto,
            Device::Gpu => DeviceChoice::Gpu,
            Device::Emulator => DeviceChoice::Emulator,
        })
    }
}

#[derive(Args)]
pub struct Test {
    /// Files, and folders to search
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// The command that runs each program
    #[arg(long, value_enum, default_value = "run")]
    backend: Runner,
    /// Worker threads for each program [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// How many files to test at once [default: one for each CPU]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The longest that one program may take, compilation included
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: NonZeroU64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Runner {
    Run,
    #[value(name = "run-rs", alias = "rs")]
    Reducer,
    #[value(name = "run-c", alias = "c")]
    Native,
    #[value(name = "run-cu", alias = "cu")]
    Cuda,
}

impl Test {
    pub fn plan(self, colour: Colour) -> io::Result<Plan> {
        let command = self.backend.to_possible_value().map(|value| value.get_name().to_owned());
        let threads = self.threads.map(|threads| format!("--threads={threads}"));
        Ok(Plan {
            paths: self.paths,
            program: std::env::current_exe()?,
            words: command.into_iter().chain(threads).map(OsString::from).collect(),
            jobs: self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from),
            timeout: Duration::from_secs(self.timeout.get().min(u32::MAX.into())),
            colour,
        })
    }
}

/// Reads the words after the program's name, supplying `run` if they name a file and no command.
pub fn parse(mut words: Vec<OsString>) -> Result<Command, clap::Error> {
    let is_command = |word: &OsString| {
        let asks_about_bend = |word| ["help", "-h", "--help", "-V", "--version"].contains(&word);
        word.to_str().is_some_and(|word| Command::has_subcommand(word) || asks_about_bend(word))
    };
    // A lone word with no dot or slash in it is more likely a mistyped command than a file.
    let could_be_file = |word: &OsString| word.to_string_lossy().contains(['.', '/']) || PathBuf::from(word).exists();
    if words
        .first()
        .is_some_and(|first| !is_command(first) && (could_be_file(first) || first.as_encoded_bytes().starts_with(b"-")))
    {
        words.insert(0, "run".into());
    }
    CommandLine::try_parse_from([OsString::from("bend")].into_iter().chain(words)).map(|line| line.command)
}

/// The units are powers of 1024, however they are spelled.
pub fn size(text: &str) -> Result<u64, String> {
    let upper = text.to_ascii_uppercase();
    let digits = upper.trim_end_matches(char::is_alphabetic);
    let unit = upper[digits.len()..].trim_end_matches("IB").trim_end_matches('B');
    let power = ["", "K", "M", "G", "T"].iter().position(|&name| name == unit);
    let bytes = power.zip(digits.trim().parse::<f64>().ok()).map(|(power, count)| count * 1024f64.powi(power as i32));
    bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as u64).ok_or("expected a size such as 512MB or 4GB".into())
}

fn architecture(text: &str) -> Result<u32, String> {
    text.trim_start_matches("sm_").parse().map_err(|_| "expected an architecture such as sm_90".into())
}
