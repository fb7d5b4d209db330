//! A build in a process of its own, which stops the compiler if the run is killed, and can outlast a run that ends well.
//!
//! The *builder* is this executable again, with [`MARK`], the language, the product and the flags as its arguments. It
//! has a socket, the *line*, as its standard output, and holds nothing else of the run's. It is sent the source's length
//! and the source. It answers with what it has built and succeeds, or with the reason and fails.
//!
//! A run that ends well says so on the line, and the builder then has [`GRACE`] to finish. If the line closes without
//! that, the run was interrupted or killed: the builder stops the compiler at once, and removes what it had written.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, thread};

use rustix::process::{Signal, getpid, kill_process_group};

use super::{Cache, Compiler, Error, Key, Language, Product};

const MARK: &str = "__builder";
const GRACE: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(20);

/// Set once this executable is known to answer to [`MARK`].
static EXECUTABLE: OnceLock<PathBuf> = OnceLock::new();

/// Lets the runtime start this executable again, to run compilers for it. Call it before reading arguments or opening
/// files. If it gives a status, this process was such a *builder*, and must now exit with that.
///
/// Without builders, a run waits for the compiler, and a process that is killed
/// leaves its compiler running.
#[must_use]
pub fn offer_as_builder() -> Option<u8> {
    if env::args_os().nth(1).is_some_and(|word| word == MARK) {
        return Some((!serve()).into());
    }
    _ = env::current_exe().map(|path| EXECUTABLE.set(path));
    None
}

pub struct Builder {
    process: Child,
    line: UnixStream,
}

/// Stops a builder when it is dropped.
pub struct CancelGuard(UnixStream);

impl Builder {
    pub fn is_offered() -> bool {
        EXECUTABLE.get().is_some()
    }

    pub fn start(
        language: Language,
        product: Product,
        source: &str,
        flags: &[&str],
    ) -> io::Result<(Builder, CancelGuard)> {
        let program = EXECUTABLE.get().ok_or(io::ErrorKind::Unsupported)?;
        let (mut line, far_end) = UnixStream::pair()?;
        let guard = CancelGuard(line.try_clone()?);
        // In a process group of its own, it can signal every part of the compiler and nothing else.
        let process = Command::new(program)
            .args([MARK, &language.to_string(), &product.to_string()])
            .args(flags)
            .stdin(Stdio::null())
            .stdout(OwnedFd::from(far_end))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        // A builder that stops reading says why in its status.
        _ = line.write_all(&source.len().to_ne_bytes()).and_then(|()| line.write_all(source.as_bytes()));
        Ok((Builder { process, line }, guard))
    }

    /// The contents of what it has built.
    pub fn wait(mut self) -> Result<Vec<u8>, Error> {
        let mut answer = Vec::new();
        let read = self.line.read_to_end(&mut answer);
        Err(Error::Builder(match self.process.wait().and_then(|status| read.map(|_| status)) {
            Ok(status) if status.success() => return Ok(answer),
            Ok(status) if answer.is_empty() => format!("the build was stopped ({status})"),
            Ok(_) => String::from_utf8_lossy(&answer).into_owned(),
            Err(error) => format!("the build was lost: {error}"),
        }))
    }
}

impl CancelGuard {
    /// Lets the builder outlive this process.
    pub fn release(mut self) {
        _ = self.0.write_all(&[0]);
    }
}

impl Drop for CancelGuard {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Write);
    }
}

/// The whole life of a builder. Says whether it succeeded.
fn serve() -> bool {
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the process has only just started, so nothing in it owns these descriptors; and the handler does nothing.
    // Unlike an ignored signal, a handled one is not inherited, so it ends the compiler and leaves us to clear up.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0);
        libc::signal(libc::SIGHUP, carry_on as *const () as libc::sighandler_t);
    }
    let (answer, is_built) = match build() {
        Ok(contents) => (contents, true),
        Err(error) => (error.to_string().into_bytes(), false),
    };
    line().and_then(|mut line| line.write_all(&answer)).is_ok() && is_built
}

fn line() -> io::Result<UnixStream> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

fn build() -> Result<Vec<u8>, Error> {
    let words: Vec<_> = env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let order = words
        .split_first_chunk()
        .and_then(|([language, product], flags)| Some((language.parse().ok()?, product.parse().ok()?, flags)));
    let (language, product, flags) =
        order.ok_or_else(|| Error::Builder(format!("{words:?} is no order for a builder")))?;
    let mut line = line()?;
    let source = receive_source(&mut line)?;
    let (compiler, cache) = (Compiler::find(language)?, Cache::of_user());
    let turn = wait_for_turn(&cache, &compiler.key_of(product, &source, flags), &mut line)?;
    // With no cache to fill, there is nothing to stay for.
    let grace = if turn.is_some() { GRACE } else { Duration::ZERO };
    thread::Builder::new().spawn(move || stop_when_unwanted(line, grace))?;
    Ok(compiler.build(&cache, product, &source, flags)?.contents().to_vec())
}

fn receive_source(line: &mut UnixStream) -> io::Result<String> {
    let mut length = [0; _];
    line.read_exact(&mut length)?;
    let mut source = vec![0; usize::from_ne_bytes(length)];
    line.read_exact(&mut source)?;
    String::from_utf8(source).map_err(io::Error::other)
}

/// Holds a lock file, and removes it.
struct Turn {
    path: PathBuf,
    _file: File,
}

impl Drop for Turn {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}

/// A script that runs one program many times must not start as many compilers. The cache is sound without this lock.
fn wait_for_turn(cache: &Cache, key: &Key, line: &mut UnixStream) -> io::Result<Option<Turn>> {
    let Some(path) = cache.lock_path(key) else { return Ok(None) };
    line.set_read_timeout(Some(TICK))?;
    let turn = loop {
        let Ok(file) = File::create(&path) else { break None };
        if !matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            break Some(Turn { path, _file: file });
        }
        if line.read(&mut [0]).is_ok() {
            return Err(io::Error::other("the run has ended"));
        }
    };
    line.set_read_timeout(None)?;
    Ok(turn)
}

/// The signal is repeated, since the compiler may not have started yet. The process ends when the build has failed.
fn stop_when_unwanted(mut line: UnixStream, grace: Duration) {
    if line.read_exact(&mut [0]).is_ok() {
        thread::sleep(grace);
    }
    for signal in [Signal::HUP; 100].into_iter().chain([Signal::KILL]) {
        _ = kill_process_group(getpid(), signal);
        thread::sleep(TICK);
    }
}
