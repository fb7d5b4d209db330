//! Messages between the processes that `mpirun` starts, and the end of all when one fails.
//!
//! Nothing here links to MPI. [`enable`] builds a small library with the user's own, and [`Ranks::join`] opens that if a
//! launcher has started this process. A thread then keeps messages moving while the program computes.

#![deny(unsafe_code)]

mod bridge;
mod install;
mod launcher;
mod post;
mod refusal;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Weak, mpsc};
use std::thread;
use std::time::{Duration, Instant};

pub use install::{enable, installed};
use parking_lot::Mutex;
pub use refusal::say_once;

use self::bridge::{Bridge, Place, WORD};
use self::launcher::Launch;
use self::post::Post;

/// How often messages are moved on while the program computes.
const TICK: Duration = Duration::from_millis(2);
/// A rank with a core to itself spins for so long, and then sleeps for a small part of the time that it has taken.
const SPIN: Duration = Duration::from_millis(2);
/// How often a rank that waits asks whether the other ever will send.
const QUESTIONS_APART: Duration = Duration::from_secs(1);
/// The same, if it has news of who is stuck behind it.
const NEWS_APART: Duration = Duration::from_millis(20);
/// When another has failed, rank 0 has so long to print what comes before that point of the program.
const GRACE: Duration = Duration::from_millis(500);
/// A rank that has failed ends the job itself if rank 0 has not by then.
const LONGEST_REPORT: Duration = Duration::from_secs(10);
/// A launcher may drop the output that it has not passed on when the job is aborted.
const LAST_OUTPUT: Duration = Duration::from_millis(100);
const LONGEST_MESSAGE: usize = (i32::MAX as usize - 1) * WORD;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("MPI is not turned on, so no program can use ranks under a launcher: run `bend enable-mpi` to make {}", .0.display())]
    NotEnabled(PathBuf),
    #[error("there is no folder for the bridge to MPI: set BEND_MPI to one")]
    NoFolder,
    #[error("cannot find {}: install MPICH or Open MPI with its headers, or name its `mpicc`", .0.display())]
    NoCompiler(PathBuf),
    #[error("{} failed:\n{output}", wrapper.display())]
    CompilerFailed { wrapper: PathBuf, output: String },
    #[error("cannot build {}: {cause}", path.display())]
    Build { path: PathBuf, cause: io::Error },
    #[error("cannot load MPI: {0}; run `bend enable-mpi` again")]
    Load(String),
    #[error("this MPI lets only one thread call it, and Bend needs MPI_THREAD_SERIALIZED")]
    OneThread,
    #[error("MPI does not know this launcher's ranks: run `bend enable-mpi` with the `mpicc` that belongs to it")]
    OtherLauncher,
    #[error(
        "the ranks have not all joined after {0} seconds: each must run this program (BEND_MPI_WAIT sets the time)"
    )]
    Absent(u64),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error("there is no rank {rank} among {size}")]
    NoSuchRank { rank: u32, size: u32 },
    #[error("a message of {0} bytes is longer than the 16 GiB that MPI carries")]
    TooLong(usize),
    #[error("deadlock: rank {0} waits for a message from itself")]
    WaitsForItself(u32),
    #[error("deadlock: ranks {0} and {1} each wait for the other")]
    Deadlock(u32, u32),
    #[error("deadlock: rank {0} waits for rank {1}, in a circle of ranks that each wait for the next")]
    Circle(u32, u32),
    #[error("deadlock: rank {waiter} waits for rank {ended}, which has ended")]
    Ended { waiter: u32, ended: u32 },
}

/// Messages from one rank to another keep their order within a channel.
#[derive(Clone, Copy)]
pub enum Channel {
    /// Those that the program sends.
    Program,
    /// Those of the operations in which every rank takes part.
    Collective,
}

/// This process's place among the ranks. By default it is alone.
#[derive(Clone)]
pub struct Ranks(Arc<Member>);

struct Member {
    place: Place,
    post: Mutex<Post>,
    flush: Box<dyn Fn() + Send + Sync>,
}

impl Default for Ranks {
    fn default() -> Ranks {
        let place = Place { size: 1, ..Place::default() };
        Ranks(Arc::new(Member { place, post: Mutex::default(), flush: Box::new(|| ()) }))
    }
}

impl Ranks {
    /// Meets the other ranks, if a launcher has started any, and ends the job unless all have the same `program`.
    ///
    /// `flush` writes the output that is due before a failure's message. A process joins at most once.
    pub fn join<P: Hash>(
        program: impl FnOnce() -> P,
        flush: impl Fn() + Send + Sync + 'static,
    ) -> Result<Ranks, Error> {
        let Some(launch) = Launch::of_this_process() else { return Ok(Ranks::default()) };
        let (mut bridge, place) = start(install::open()?, launch.patience())?;
        if !launch.agrees_with(place) {
            return Err(Error::OtherLauncher);
        }
        let mut digest = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), program()).hash(&mut digest);
        let is_same = bridge.is_same_everywhere(digest.finish());
        let mut post = Post::default();
        post.bridge = Some(bridge);
        let ranks = Ranks(Arc::new(Member { place, post: post.into(), flush: Box::new(flush) }));
        if !is_same {
            ranks.fail(1, "bend: the ranks were given different programs, or different arguments");
        }
        let member = Arc::downgrade(&ranks.0);
        thread::Builder::new().name("ranks".into()).spawn(move || keep_moving(&member)).map_err(Error::Thread)?;
        Ok(ranks)
    }

    pub fn rank(&self) -> u32 {
        self.0.place.rank.cast_unsigned()
    }

    pub fn size(&self) -> u32 {
        self.0.place.size.cast_unsigned()
    }

    /// What `--stats` prints of this rank, if it is one of several.
    pub fn stats(&self) -> Vec<(&'static str, u64)> {
        let post = self.0.post.lock();
        let all =
            [("rank", self.rank().into()), ("messages_sent", post.messages_sent()), ("bytes_sent", post.bytes_sent)];
        if self.size() > 1 { all.into() } else { Vec::new() }
    }

    /// This rank's share of the CPUs that the process may use.
    pub fn share_of(&self, available: usize) -> usize {
        let Place { size: 2.., local_size, cpus, share, .. } = self.0.place else { return available };
        // Fewer than it may run on are a quota, which the ranks on this machine are taken to have in common.
        let quota = if available < cpus as usize { available / local_size as usize } else { available };
        ((share + 1e-6) as usize).min(quota).max(1)
    }

    fn check(&self, rank: u32) -> Result<(), Error> {
        if rank < self.size() { Ok(()) } else { Err(Error::NoSuchRank { rank, size: self.size() }) }
    }

    /// Sends a copy of these bytes, end to end, and does not wait.
    pub fn send(&self, to: u32, channel: Channel, parts: &[&[u8]]) -> Result<(), Error> {
        self.check(to)?;
        match parts.iter().map(|part| part.len()).sum() {
            length if length > LONGEST_MESSAGE => return Err(Error::TooLong(length)),
            _ if to == self.rank() => self.0.post.lock().send_to_self(to, channel, parts),
            _ => self.0.post.lock().send(to, channel, parts),
        }
        Ok(())
    }

    pub fn receive(&self, from: u32, channel: Channel) -> Result<Vec<u8>, Error> {
        self.check(from)?;
        let (rank, mut asked, mut told) = (self.rank(), Instant::now(), 0);
        self.0.wait(|post| match post.take(from, channel) {
            Some(bytes) => Some(Ok(bytes)),
            None if from == rank => Some(Err(Error::WaitsForItself(rank))),
            None if post.waiters().any(|waiter| waiter == from) => {
                Some(Err(Error::Deadlock(rank.min(from), rank.max(from))))
            }
            None if asked.elapsed() < NEWS_APART => None,
            None => {
                let behind = post.behind();
                if behind.len() > told || asked.elapsed() >= QUESTIONS_APART {
                    post.ask(from, &behind);
                    (asked, told) = (Instant::now(), behind.len());
                }
                behind.contains(&from).then_some(Err(Error::Circle(rank, from)))
            }
        })
    }

    /// Gives every rank the bytes of `root`, down a binomial tree. Those of the others are ignored.
    pub fn broadcast(&self, root: u32, mut bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
        self.check(root)?;
        let size = self.size();
        let own = (self.rank() + size - root) % size;
        // A rank is the root of as many as its lowest bit says.
        let below = if own == 0 { size.next_power_of_two() } else { 1 << own.trailing_zeros() };
        if own != 0 {
            bytes = self.receive((own - below + root) % size, Channel::Collective)?;
        }
        let mut children = (0..below.ilog2()).rev().map(|level| own + (1 << level)).filter(|&child| child < size);
        children.try_for_each(|child| self.send((child + root) % size, Channel::Collective, &[&bytes]))?;
        Ok(bytes)
    }

    /// Ends every rank with this status. Of the ranks that fail, only one has its `text` printed.
    ///
    /// It does nothing to a process that no launcher has started.
    pub fn fail(&self, status: u8, text: &str) {
        let mut post = self.0.post.lock();
        if post.bridge.is_some() && self.rank() != 0 {
            post.report(status, text);
            let start = Instant::now();
            while start.elapsed() < LONGEST_REPORT {
                post.advance();
                thread::sleep(TICK);
            }
        }
        self.0.abort(&mut post, status, text);
    }

    /// Waits until every rank has ended, and leaves MPI.
    pub fn leave(&self) -> Result<(), Error> {
        let (ended, mut barrier) = (self.rank(), None);
        // A send is done only when it has been met, so after the barrier nothing more can arrive.
        self.0.wait(|post| {
            if let Some(waiter) = post.waiters().next() {
                return Some(Err(Error::Ended { waiter, ended }));
            }
            let (is_idle, Some(bridge)) = (post.is_idle(), &mut post.bridge) else { return Some(Ok(())) };
            is_idle.then(|| barrier.get_or_insert_with(|| bridge.barrier())).and_then(|it| bridge.finish(it))?;
            post.bridge.take()?.end();
            Some(Ok(()))
        })
    }
}

/// Whether a launcher has started this process as one of several.
pub fn is_launched() -> bool {
    Launch::of_this_process().is_some()
}

/// On a thread of its own, so that it can be given up.
fn start(mut bridge: Bridge, patience: Duration) -> Result<(Bridge, Place), Error> {
    let (sender, started) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send((bridge.start(), bridge))).map_err(Error::Thread)?;
    let (place, bridge) = started.recv_timeout(patience).map_err(|_| Error::Absent(patience.as_secs()))?;
    Ok((bridge, place.ok_or(Error::OneThread)?))
}

fn keep_moving(member: &Weak<Member>) {
    while let Some(member) = member.upgrade() {
        if let Some(mut post) = member.post.try_lock() {
            member.advance(&mut post);
        }
        drop(member);
        thread::sleep(TICK);
    }
}

impl Member {
    fn advance(&self, post: &mut Post) {
        post.advance();
        if let Some(failure) = post.failure.take_if(|failure| failure.heard.elapsed() > GRACE) {
            self.abort(post, failure.status, &failure.text);
        }
    }

    fn abort(&self, post: &mut Post, status: u8, text: &str) {
        let Some(bridge) = &mut post.bridge else { return };
        (self.flush)();
        if !text.is_empty() {
            _ = io::stderr().write_all(format!("{text}\n").as_bytes());
        }
        thread::sleep(LAST_OUTPUT);
        bridge.abort(status)
    }

    /// MPI's own waits spin for as long as they last, which starves the other ranks where there are more than cores.
    fn wait<T>(&self, mut outcome: impl FnMut(&mut Post) -> Option<T>) -> T {
        let (start, mut post) = (Instant::now(), self.post.lock());
        loop {
            self.advance(&mut post);
            if let Some(outcome) = outcome(&mut post) {
                return outcome;
            }
            let (waited, has_core) = (start.elapsed(), self.place.share >= 1.0);
            if has_core && (waited < SPIN || !post.is_idle()) {
                thread::yield_now();
            } else {
                thread::sleep(TICK.min(waited / 32));
            }
        }
    }
}
