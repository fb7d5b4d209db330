//! Runs the `bend` binary under test, and ends it if it goes on too long.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};
use tempfile::TempDir;

/// Long enough for a compiler on a busy machine.
const PATIENCE: Duration = Duration::from_secs(1200);

pub struct Bend {
    binary: PathBuf,
    scratch: TempDir,
}

pub struct Finished {
    /// Nothing, if it had to be ended.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    pub fn ran_out_of_time(&self) -> bool {
        self.status.and_then(|status| status.signal()) == Some(Signal::XCPU.as_raw())
    }

    /// How it ended, and the start of what it said.
    pub fn summary(&self) -> String {
        let status = self.status.map_or("it did not end".to_owned(), |status| status.to_string());
        let said: String = self.stderr.lines().take(16).flat_map(|line| line.chars().take(240).chain(['\n'])).collect();
        format!("{status}\n{said}")
    }
}

impl Bend {
    pub fn new(binary: &Path) -> std::io::Result<Bend> {
        Ok(Bend { binary: fs::canonicalize(binary)?, scratch: tempfile::tempdir()? })
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.scratch.path().join(name), contents).expect("the scratch folder is writable");
    }

    /// The command `bend WORDS FILE`, for a file that holds `text`.
    pub fn command(&self, words: &str, text: impl AsRef<[u8]>) -> Command {
        self.write("main.bend", text);
        self.command_on(words, "main.bend".as_ref())
    }

    /// `file` is absolute, or in the scratch folder.
    pub fn command_on(&self, words: &str, file: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(words.split_whitespace()).arg(file).current_dir(&self.scratch);
        command.env("BEND_CACHE", "cache").env("NO_COLOR", "1").env("RUST_BACKTRACE", "0").stdin(Stdio::null());
        command
    }

    pub fn finish(&self, command: &mut Command) -> Finished {
        self.finish_within(command, None)
    }

    /// With a limit on time come others, on memory and output. Seconds of CPU, unlike those of the clock, do not depend
    /// on what else the machine is doing.
    pub fn finish_within(&self, command: &mut Command, seconds: Option<u64>) -> Finished {
        let paths = ["stdout", "stderr"].map(|name| self.scratch.path().join(name));
        let [stdout, stderr] = paths.each_ref().map(|path| File::create(path).expect("the scratch folder is writable"));
        let mut child = command.stdout(stdout).stderr(stderr).spawn().expect("bend starts");
        for (resource, current) in [
            (Resource::Cpu, seconds),
            (Resource::Core, Some(0)),
            (Resource::Fsize, seconds.and(Some(1 << 28))),
            (Resource::As, seconds.and(Some(6 << 30))),
        ] {
            // It fails only if the process has ended already.
            let _ = prlimit(
                Some(Pid::from_child(&child)),
                resource,
                Rlimit { current, maximum: current.map(|most| most + 5) },
            );
        }
        let start = Instant::now();
        let status = loop {
            match child.try_wait().expect("bend can be waited for") {
                None if start.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(1).max(start.elapsed() / 20))
                }
                None => break child.kill().and_then(|()| child.wait()).ok().and(None),
                status => break status,
            }
        };
        let [stdout, stderr] =
            paths.map(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned());
        Finished { status, stdout, stderr }
    }
}
