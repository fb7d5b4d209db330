//! The host's end of the process that runs kernels. `cpp/runner.cpp` lists the requests.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use cust::sys::CUresult;

use super::{Failure, Outcome};

pub(super) struct Runner {
    process: Child,
    socket: BufReader<UnixStream>,
    /// What ended the process. As on a GPU, every later call fails with it.
    fault: Option<Failure>,
}

impl Runner {
    pub(super) fn start(program: &Path, memory: &File) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(program);
        command.stdin(OwnedFd::from(theirs)).stdout(memory.try_clone()?);
        let process =
            spawn(&mut command).map_err(|error| io::Error::other(format!("{}: {error}", program.display())))?;
        Ok(Self { process, socket: BufReader::new(ours), fault: None })
    }

    pub(super) fn check_alive(&self) -> Outcome {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Sends a request and waits for the text of its reply.
    pub(super) fn ask(&mut self, request: impl Into<Vec<u8>>) -> Outcome<String> {
        self.check_alive()?;
        match self.exchange(request.into()) {
            Some((0, text)) => Ok(text),
            Some((status, detail)) => Err(Failure { status, detail }),
            None => {
                _ = self.process.kill();
                let detail = format!("the emulator's process ended ({})", self.process.wait()?);
                Err(self.fault.insert(Failure::new(CUresult::CUDA_ERROR_LAUNCH_FAILED, detail)).clone())
            }
        }
    }

    /// Asks for a launch. Any failure but a refusal to start it ends the process.
    pub(super) fn launch(&mut self, request: String) -> Outcome<String> {
        let outcome = self.ask(request);
        self.fault = outcome.clone().err().filter(|it| it.status != CUresult::CUDA_ERROR_INVALID_VALUE as i32);
        outcome
    }

    fn exchange(&mut self, mut message: Vec<u8>) -> Option<(i32, String)> {
        message.push(0);
        self.socket.get_mut().write_all(&message).ok()?;
        message.clear();
        self.socket.read_until(0, &mut message).ok()?;
        let reply = String::from_utf8_lossy(message.strip_suffix(&[0])?);
        let (status, text) = reply.split_once(' ')?;
        Some((status.parse().ok()?, text.to_owned()))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A program just written is busy while a child that another thread forked meanwhile has yet to `exec`.
fn spawn(command: &mut Command) -> io::Result<Child> {
    for _ in 0..100 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
    command.spawn()
}
