//! What the workers of one run share.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crossbeam::channel::Sender;
use crossbeam::utils::CachePadded;
use parking_lot::Mutex;

use super::fused::{Note, RuleSource};
use super::gate::Gate;
use super::limits::stack_size;
use super::memory::Memory;
use super::sleep::Sleepers;
use super::surplus::Surplus;
use crate::Error;
use crate::host::Parcel;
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
    pub device: Option<Sender<Errand>>,
}

/// A closure for the device to apply, and where to send the result.
pub type Errand = (Parcel, Sender<Result<Parcel, Error>>);

/// Work that any worker may take.
pub enum Task {
    Redex(Redex),
    /// A branch of a fork in a fused rule, and the worker that waits for it.
    Branch(Note, usize),
}

/// The side of a worker that the others see.
pub struct Seat {
    pub stealer: Stealer<Task>,
    pub gate: CachePadded<Gate>,
    pub unparker: Unparker,
    /// Up to date whenever the worker is idle.
    pub counts: Mutex<Counts>,
}

/// The side of a worker that only its thread uses.
pub struct Kit {
    pub index: usize,
    pub deque: Deque<Task>,
    pub parker: Parker,
}

pub struct Pool {
    pub code: Vec<u32>,
    pub fused: Option<Arc<dyn RuleSource>>,
    pub sites: Vec<String>,
    pub device: Option<Sender<Errand>>,
    pub memory: Memory,
    pub surplus: Surplus,
    pub seats: Vec<CachePadded<Seat>>,
    pub sleepers: Sleepers,
    pub stack_size: usize,
    /// Reports a fail-stop to the thread that started the run.
    pub on_failure: Box<dyn Fn(Error) + Send + Sync>,
    /// The steals in progress. A thief counts itself before it takes a task, and stays counted until it has finished all
    /// that came of it. So once the first worker has no work of its own, zero means that the net is in normal form.
    thieves: CachePadded<AtomicUsize>,
    closed: AtomicBool,
    /// The other workers start at the first offer, so a sequential program pays for none.
    unstarted: Mutex<Vec<Kit>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl Pool {
    /// A pool, and the kit of its first worker.
    pub fn new(settings: Settings, on_failure: Box<dyn Fn(Error) + Send + Sync>) -> (Arc<Pool>, Kit) {
        let Settings { code, fused, sites, threads, max_memory, device } = settings;
        let kit = |index| Kit { index, deque: Deque::new_lifo(), parker: Parker::new() };
        let mut kits: Vec<_> = (0..threads).map(kit).collect();
        let seat = |kit: &Kit| Seat {
            stealer: kit.deque.stealer(),
            gate: Gate::new(threads > 1).into(),
            unparker: kit.parker.unparker().clone(),
            counts: Mutex::default(),
        };
        let seats = kits.iter().map(seat).map(CachePadded::new).collect();
        let first = kits.remove(0);
        let pool = Pool {
            code,
            fused,
            sites,
            memory: Memory::new(max_memory),
            device,
            surplus: Surplus::new(),
            seats,
            sleepers: Sleepers::default(),
            stack_size: stack_size(threads, max_memory),
            on_failure,
            thieves: CachePadded::default(),
            closed: AtomicBool::new(false),
            unstarted: Mutex::new(kits),
            threads: Mutex::default(),
        };
        (Arc::new(pool), first)
    }

    pub fn spawn(self: &Arc<Pool>, kit: Kit, work: impl FnOnce(Arc<Pool>, Kit) + Send + 'static) -> Result<(), Error> {
        let pool = Arc::clone(self);
        let builder = ThreadBuilder::new().name(format!("worker {}", kit.index)).stack_size(self.stack_size);
        let thread = builder.spawn(move || work(pool, kit));
        self.threads.lock().push(thread.map_err(|error| Error::Platform(format!("cannot start a thread: {error}")))?);
        Ok(())
    }

    pub fn take_unstarted(&self) -> Vec<Kit> {
        std::mem::take(&mut self.unstarted.lock())
    }

    /// Whether an idle worker has anything to do.
    pub fn needs_thief(&self) -> bool {
        self.seats.iter().any(|seat| !seat.stealer.is_empty() || seat.gate.is_throttled())
    }

    /// Takes another worker's oldest task. On success the caller must call [`Pool::end_steal`] later.
    pub fn steal(&self, thief: usize) -> Option<Task> {
        let (before, after) = self.seats.split_at(thief);
        let victim = after[1..].iter().chain(before).find(|seat| !seat.stealer.is_empty())?;
        self.thieves.fetch_add(1, AcqRel);
        let task = victim.stealer.steal().success();
        match task {
            Some(_) => victim.gate.open_wide(),
            None => self.end_steal(),
        }
        task
    }

    pub fn end_steal(&self) {
        if self.thieves.fetch_sub(1, AcqRel) == 1 {
            self.seats[0].unparker.unpark();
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
        self.seats.iter().for_each(|seat| seat.unparker.unpark());
    }

    pub fn join_threads(&self) {
        let threads = std::mem::take(&mut *self.threads.lock());
        for thread in threads {
            // A worker that panicked has reported it through `on_failure`.
            let _ = thread.join();
        }
    }
}
