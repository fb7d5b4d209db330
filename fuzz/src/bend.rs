//! Runs the `bend` binary under test, and ends it if it goes on too long.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Long enough for a compiler on a busy machine.
const PATIENCE: Duration = Duration::from_secs(600);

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

    /// The command `bend WORDS FILE`, for a file that holds `text`.
    pub fn command(&self, words: &str, text: impl AsRef<[u8]>) -> Command {
        fs::write(self.scratch.path().join("main.bend"), text).expect("the scratch folder is writable");
        let mut command = Command::new(&self.binary);
        command.args(words.split_whitespace()).arg("main.bend").current_dir(&self.scratch);
        command.env("BEND_CACHE", "cache").env("NO_COLOR", "1").env("RUST_BACKTRACE", "0").stdin(Stdio::null());
        command
    }

    pub fn finish(&self, command: &mut Command) -> Finished {
        let paths = ["stdout", "stderr"].map(|name| self.scratch.path().join(name));
        let [stdout, stderr] = paths.each_ref().map(|path| File::create(path).expect("the scratch folder is writable"));
        let mut child = command.stdout(stdout).stderr(stderr).spawn().expect("bend starts");
        let start = Instant::now();
        let status = loop {
            match child.try_wait().expect("bend can be waited for") {
                None if start.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(2).max(start.elapsed() / 20))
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
