//! What the workers of one run share.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crossbeam::channel::Sender;
use crossbeam::utils::CachePadded;
use parking_lot::Mutex;

use super::chunks::Chunks;
use super::fused::{RuleSource, Task};
use super::gate::Gate;
use super::limits::stack_size;
use super::memory::Memory;
use super::sleep::Sleepers;
use super::surplus::Surplus;
use crate::Error;
use crate::host::Message;
use crate::sync::{AtomicBool, AtomicUsize, Deque, JoinHandle, Parker, Stealer, ThreadBuilder, Unparker, fence};
use bend_machine::state::Counts;
use bend_machine::wire::Redex;

pub struct Settings {
    pub code: Vec<u32>,
    pub fused: Option<Arc<dyn RuleSource>>,
    pub sites: Vec<String>,
    pub threads: usize,
    pub max_memory: Option<u64>,
    /// Where closures go that are to be applied on the device.
    pub device: Option<Sender<DeviceCall>>,
}

/// A closure for the device to apply, and where to send the result.
pub type DeviceCall = (Message, Sender<Result<Message, Error>>);

/// Work that any worker may take.
pub enum Work {
    Redex(Redex),
    /// A branch of a fork in a fused rule, and the worker that waits for it.
    Branch(Task, usize),
}

/// The side of a worker that the others see.
pub struct Remote {
    pub stealer: Stealer<Work>,
    pub gate: CachePadded<Gate>,
    pub unparker: Unparker,
    /// Up to date whenever the worker is idle.
    pub counts: Mutex<Counts>,
}

/// The side of a worker that only its thread uses.
pub struct Local {
    pub index: usize,
    pub deque: Deque<Work>,
    pub parker: Parker,
}

pub struct Pool {
    pub code: Vec<u32>,
    pub fused: Option<Arc<dyn RuleSource>>,
    pub sites: Vec<String>,
    pub device: Option<Sender<DeviceCall>>,
    pub memory: Memory,
    pub chunks: Chunks,
    pub surplus: Surplus,
    pub remotes: Vec<CachePadded<Remote>>,
    pub sleepers: Sleepers,
    pub stack_size: usize,
    /// Reports a fail-stop to the thread that started the run.
    pub on_failure: Box<dyn Fn(Error) + Send + Sync>,
    /// The steals in progress. A thief counts itself before it takes a work, and stays counted until it has finished all
    /// that came of it. So once the first worker has no work of its own, zero means that the net is in normal form.
    thieves: CachePadded<AtomicUsize>,
    closed: AtomicBool,
    /// The other workers start at the first offer, so a sequential program pays for none.
    unstarted: Mutex<Vec<Local>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.chunks.give_back(&self.memory);
    }
}

impl Pool {
    /// A pool, and the local of its first worker.
    pub fn new(settings: Settings, on_failure: Box<dyn Fn(Error) + Send + Sync>) -> (Arc<Pool>, Local) {
        let Settings { code, fused, sites, threads, max_memory, device } = settings;
        let local = |index| Local { index, deque: Deque::new_lifo(), parker: Parker::new() };
        let mut locals: Vec<_> = (0..threads).map(local).collect();
        let remote = |local: &Local| Remote {
            stealer: local.deque.stealer(),
            gate: Gate::new(threads > 1).into(),
            unparker: local.parker.unparker().clone(),
            counts: Mutex::default(),
        };
        let remotes = locals.iter().map(remote).map(CachePadded::new).collect();
        let first = locals.remove(0);
        let pool = Pool {
            code,
            fused,
            sites,
            memory: Memory::new(max_memory),
            device,
            chunks: Chunks::new(),
            surplus: Surplus::new(),
            remotes,
            sleepers: Sleepers::default(),
            stack_size: stack_size(threads, max_memory),
            on_failure,
            thieves: CachePadded::default(),
            closed: AtomicBool::new(false),
            unstarted: Mutex::new(locals),
            threads: Mutex::default(),
        };
        (Arc::new(pool), first)
    }

    pub fn spawn(
        self: &Arc<Pool>,
        local: Local,
        work: impl FnOnce(Arc<Pool>, Local) + Send + 'static,
    ) -> Result<(), Error> {
        let pool = Arc::clone(self);
        let builder = ThreadBuilder::new().name(format!("worker {}", local.index)).stack_size(self.stack_size);
        let thread = builder.spawn(move || work(pool, local));
        self.threads.lock().push(thread.map_err(|error| Error::Platform(format!("cannot start a thread: {error}")))?);
        Ok(())
    }

    pub fn take_unstarted(&self) -> Vec<Local> {
        std::mem::take(&mut self.unstarted.lock())
    }

    /// Whether an idle worker has anything to do.
    pub fn needs_thief(&self) -> bool {
        self.remotes.iter().any(|remote| !remote.stealer.is_empty() || remote.gate.is_throttled())
    }

    /// Takes another worker's oldest work. On success the caller must call [`Pool::end_steal`] later.
    pub fn steal(&self, thief: usize) -> Option<Work> {
        let (before, after) = self.remotes.split_at(thief);
        let victim = after[1..].iter().chain(before).find(|remote| !remote.stealer.is_empty())?;
        self.thieves.fetch_add(1, AcqRel);
        let work = victim.stealer.steal().success();
        match work {
            Some(_) => victim.gate.open_wide(),
            None => self.end_steal(),
        }
        work
    }

    pub fn end_steal(&self) {
        if self.thieves.fetch_sub(1, AcqRel) == 1 {
            self.remotes[0].unparker.unpark();
        }
    }

    pub fn has_no_thieves(&self) -> bool {
        // A deque's owner finds it empty with a relaxed load. This makes it see the count of the thief who emptied it.
        fence(Acquire);
        self.thieves.load(Acquire) == 0
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Acquire)
    }

    /// Tells the idle workers to end.
    pub fn close(&self) {
        self.closed.store(true, Release);
        self.remotes.iter().for_each(|remote| remote.unparker.unpark());
    }

    pub fn join_threads(&self) {
        let threads = std::mem::take(&mut *self.threads.lock());
        for thread in threads {
            // A worker that panicked has reported it through `on_failure`.
            let _ = thread.join();
        }
    }
}
