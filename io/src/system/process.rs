//! Runs a child process to its end, which blocks the thread.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossbeam::channel;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read, retry_on_intr, write};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

/// How often to ask whether a child that has closed its outputs has exited, since a grandchild may keep its input open.
const EXIT_CHECKS: Duration = Duration::from_millis(10);

/// Gives the exit status, and what the child wrote to standard output and to standard error.
pub fn run_process(
    program: &[u8],
    arguments: &[Vec<u8>],
    input: &[u8],
    max_output: usize,
    timeout: Duration,
) -> io::Result<(u32, [Vec<u8>; 2])> {
    let has_nul = program.contains(&0) || arguments.iter().any(|argument| argument.contains(&0));
    if max_output == 0 || timeout.is_zero() || has_nul {
        return Err(Errno::INVAL.into());
    }
    let deadline = Instant::now() + timeout;
    let mut child = Command::new(OsStr::from_bytes(program))
        .args(arguments.iter().map(|argument| OsStr::from_bytes(argument)))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let outputs = exchange(&mut child, input, max_output, deadline)
        .and_then(|outputs| await_exit(&mut child, deadline).map(|()| outputs));
    if outputs.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    Ok((status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u32, outputs?))
}

/// Feeds the child and reads from it at once, since it may fill one pipe before it empties another.
fn exchange(child: &mut Child, mut input: &[u8], max_output: usize, deadline: Instant) -> io::Result<[Vec<u8>; 2]> {
    let mut sink = child.stdin.take().map(OwnedFd::from);
    let mut sources = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    sink.iter().chain(sources.iter().flatten()).try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
    let mut outputs = [Vec::new(), Vec::new()];
    let mut buffer = vec![0; 64 << 10];
    loop {
        if let Some(pipe) = &sink {
            match write(pipe, input) {
                Ok(written) if written < input.len() => input = &input[written..],
                Err(Errno::AGAIN | Errno::INTR) => {}
                // A child is free not to read its input.
                Ok(_) | Err(_) => sink = None,
            }
        }
        for (source, output) in sources.iter_mut().zip(&mut outputs) {
            match source.as_ref().map(|pipe| read(pipe, &mut buffer[..])) {
                None | Some(Err(Errno::AGAIN | Errno::INTR)) => {}
                Some(Ok(0)) => *source = None,
                Some(count) => output.extend(&buffer[..count?]),
            }
        }
        if outputs.iter().map(Vec::len).sum::<usize>() > max_output {
            return Err(Errno::FBIG.into());
        }
        let writable = sink.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT));
        let readable = sources.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let mut pipes: Vec<_> = writable.chain(readable).collect();
        let only_feeds = sources.iter().all(Option::is_none);
        if pipes.is_empty() || (only_feeds && child.try_wait()?.is_some()) {
            return Ok(outputs);
        }
        retry_on_intr(|| {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Errno::TIMEDOUT)?;
            let wait = if only_feeds { left.min(EXIT_CHECKS) } else { left };
            poll(&mut pipes, Some(&Timespec::try_from(wait).map_err(|_| Errno::INVAL)?))
        })?;
    }
}

/// A child may close its pipes and live on. No portable call waits for it with a timeout, so another thread watches.
fn await_exit(child: &mut Child, deadline: Instant) -> io::Result<()> {
    if child.try_wait()?.is_some() {
        return Ok(());
    }
    let pid = Pid::from_child(child);
    let (exited, exit) = channel::bounded(1);
    // The watcher does not reap the child, so its number cannot pass to another process before we kill it.
    let watch = move || retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
    thread::Builder::new().spawn(move || exited.send(watch().map(drop)))?;
    Ok(exit.recv_deadline(deadline).unwrap_or(Err(Errno::TIMEDOUT))?)
}
