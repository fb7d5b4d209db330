//! What the workers of one engine share.

use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::{io, ptr};

use crossbeam::channel::Sender;
use crossbeam::utils::CachePadded;
use parking_lot::{Condvar, Mutex};

use super::chunks::Chunks;
use super::engine::Code;
use super::fused::Task;
use super::gate::Gate;
use super::limits::stack_size;
use super::memory::Memory;
use super::sleep::Sleepers;
use super::summons::Summons;
use super::surplus::Surplus;
use super::worker::Worker;
use crate::Error;
use crate::host::Message;
use crate::sync::{AtomicBool, AtomicUsize, Deque, JoinHandle, Parker, Stealer, ThreadBuilder, Unparker, fence};
use bend_machine::state::Counts;
use bend_machine::wire::Redex;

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
    pub summons: Summons,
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
    /// That of the present call. A worker learns of it with its first task.
    code: AtomicPtr<Code>,
    pub memory: Memory,
    pub chunks: Chunks,
    pub surplus: Surplus,
    pub remotes: Vec<CachePadded<Remote>>,
    pub sleepers: Sleepers,
    pub stack_size: usize,
    stop: Mutex<Stop>,
    stop_has_changed: Condvar,
    /// The steals in progress. A thief counts itself before it takes a work, and stays counted until it has finished all
    /// that came of it. So once the first worker has no work of its own, zero means that the net is in normal form.
    thieves: CachePadded<AtomicUsize>,
    closed: AtomicBool,
    /// The other workers start at the first offer, so a sequential program pays for none.
    unstarted: Mutex<Vec<Local>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

/// How a call ends early. One worker gives the cause and summons all. Each of the others leaves its stack, counts itself
/// and waits. The first then empties the heap, and starts the next round.
#[derive(Default)]
struct Stop {
    cause: Option<Error>,
    waiting: usize,
    round: u64,
}

impl Pool {
    /// A pool, and the local of its first worker.
    pub fn new(threads: usize, max_memory: Option<u64>) -> (Arc<Pool>, Local) {
        let local = |index| Local { index, deque: Deque::new_lifo(), parker: Parker::new() };
        let mut locals: Vec<_> = (0..threads).map(local).collect();
        let remote = |local: &Local| Remote {
            stealer: local.deque.stealer(),
            gate: Gate::new(threads > 1).into(),
            unparker: local.parker.unparker().clone(),
            summons: Summons::default(),
            counts: Mutex::default(),
        };
        let remotes = locals.iter().map(remote).map(CachePadded::new).collect();
        let first = locals.remove(0);
        let pool = Pool {
            code: AtomicPtr::default(),
            memory: Memory::new(max_memory),
            chunks: Chunks::new(),
            surplus: Surplus::new(),
            remotes,
            sleepers: Sleepers::default(),
            stack_size: stack_size(threads, max_memory),
            stop: Mutex::default(),
            stop_has_changed: Condvar::new(),
            thieves: CachePadded::default(),
            closed: AtomicBool::new(false),
            unstarted: Mutex::new(locals),
            threads: Mutex::default(),
        };
        (Arc::new(pool), first)
    }

    pub fn spawn(self: &Arc<Pool>, local: Local, work: impl FnOnce(&Worker) + Send + 'static) -> io::Result<()> {
        let builder = ThreadBuilder::new().name(format!("worker {}", local.index));
        let worker = Worker::new(Arc::clone(self), local)?;
        let thread = builder.spawn(move || work(&worker))?;
        self.threads.lock().push(thread);
        Ok(())
    }

    /// It must last until the call has ended.
    pub fn set_code(&self, code: &Code) {
        self.code.store(ptr::from_ref(code).cast_mut(), Relaxed);
    }

    /// Only for a worker that has some of a call's work.
    pub fn code(&self) -> &Code {
        // SAFETY: the call has not ended. Its first worker set this before it offered any task.
        unsafe { &*self.code.load(Relaxed) }
    }

    pub fn summon(&self, worker: usize) {
        self.remotes[worker].summons.send();
        self.remotes[worker].unparker.unpark();
    }

    /// Ends the call, unless something else already has.
    pub fn stop(&self, cause: Error) {
        let mut stop = self.stop.lock();
        if stop.cause.is_none() {
            stop.cause = Some(cause);
            // Under the lock, so that no summons comes after the recovery.
            (0..self.remotes.len()).for_each(|worker| self.summon(worker));
        }
    }

    pub fn cause_of_stop(&self) -> Option<Error> {
        self.stop.lock().cause.clone()
    }

    /// For any worker but the first, once it has left its stack.
    pub fn await_recovery(&self) {
        let mut stop = self.stop.lock();
        let round = stop.round;
        stop.waiting += 1;
        self.stop_has_changed.notify_all();
        self.stop_has_changed.wait_while(&mut stop, |stop| stop.round == round);
    }

    /// For the first, after a stop. Gives its cause.
    pub fn recover(&self) -> Error {
        let (others, mut stop) = (self.threads.lock().len(), self.stop.lock());
        self.stop_has_changed.wait_while(&mut stop, |stop| stop.waiting < others);
        self.memory.clear();
        self.chunks.clear();
        self.surplus.clear();
        self.thieves.store(0, Relaxed);
        for remote in &self.remotes {
            while !remote.stealer.is_empty() {
                _ = remote.stealer.steal();
            }
            remote.summons.withdraw();
            *remote.counts.lock() = Counts::default();
        }
        (stop.waiting, stop.round) = (0, stop.round + 1);
        self.stop_has_changed.notify_all();
        stop.cause.take().expect("a stop has a cause")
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
            // A worker that panicked has stopped its call.
            let _ = thread.join();
        }
    }
}
