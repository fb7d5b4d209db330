//! The commands that work on programs without being one run of one.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use bend_tester::Plan;
use clap::{Args, CommandFactory, Subcommand, ValueEnum};
use clap_complete::Shell;

use crate::arguments::CommandLine;
use crate::commands::{Failure, print};

#[derive(Subcommand)]
pub enum Tool {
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

impl Tool {
    /// Gives the exit status.
    pub fn execute(self) -> Result<u8, Failure> {
        match self {
            Tool::Test(test) => test
                .plan()
                .and_then(|plan| bend_tester::run(&plan))
                .map(|passed| u8::from(!passed))
                .map_err(Failure::new),
            Tool::Lsp { .. } => bend_lsp::serve().map(|()| 0).map_err(Failure::new),
            Tool::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut CommandLine::command(), "bend", &mut script);
                print(&String::from_utf8_lossy(&script))
            }
        }
    }
}

impl Test {
    fn plan(self) -> io::Result<Plan> {
        let command = self.backend.to_possible_value().map(|value| value.get_name().to_owned());
        let threads = self.threads.map(|threads| format!("--threads={threads}"));
        Ok(Plan {
            paths: self.paths,
            program: std::env::current_exe()?,
            words: command.into_iter().chain(threads).map(OsString::from).collect(),
            jobs: self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from),
            timeout: Duration::from_secs(self.timeout.get().min(u32::MAX.into())),
            has_colour: wants_colour(&io::stdout()),
        })
    }
}

/// Follows the terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` is set.
pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || (stream.is_terminal() && !is_dumb))
}
