//! One thread's loop: reduce, offer, steal, sleep.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::accelerator::Accelerator;
use super::chunks::CHUNK_BYTES;
use super::fused::FusedRules;
use super::gate::Throttle;
use super::limits::STACK_RESERVE;
use super::origin::origin_word;
use super::pool::{Local, Pool, Remote, Work};
use super::sleep::Pace;
use super::stack::Stack;
use super::summons::unblock_signal;
use crate::Error;
use crate::sync::Backoff;
use bend_machine::heap::SMALL_CLASSES;
use bend_machine::known::Known;
use bend_machine::platform::Services;
use bend_machine::state::{Cause, Counts, Machine};
use bend_machine::term::{Addr, Tag, Term};

/// Calls that the reducer enters directly before it looks at the gate again.
const FUEL: u32 = 1024;
/// In objects: enough that giving them up and adopting some again costs little for each.
const MOST_SURPLUS: i64 = 4096;
/// How far a loop of tail calls may grow the stack, where the C compiler has not made them jumps.
const SHALLOW_STACK: u64 = 256 << 10;

pub struct Worker {
    pub pool: Arc<Pool>,
    pub local: Local,
    pub stack: Stack,
    /// For the handler of a [summons](super::summons).
    pub is_in_rules: AtomicBool,
    pub throttle: Throttle,
    /// What the times in its tasks count from.
    pub started: Instant,
    /// The device on which its rules launch kernels, if they do.
    pub accelerator: RefCell<Option<Box<dyn Accelerator>>>,
    has_offered: Cell<bool>,
    /// The highest that the machine's count of live objects has been seen since it last shed its free lists.
    most_live: Cell<i64>,
    /// Itself, for its machine.
    services: Cell<*const dyn Services>,
}

// SAFETY: the pointer is to the worker itself, which is in a box. An engine that has an accelerator stays on its thread.
unsafe impl Send for Worker {}

pub fn panicked() -> Error {
    Error::Platform("internal error: a worker panicked".into())
}

fn address<T>(place: *const T) -> Addr {
    Addr(place.expose_provenance() as u64)
}

impl Worker {
    pub fn new(pool: Arc<Pool>, local: Local) -> io::Result<Box<Worker>> {
        Ok(Box::new(Worker {
            stack: Stack::new(pool.stack_size)?,
            pool,
            local,
            is_in_rules: AtomicBool::new(false),
            throttle: Throttle::default(),
            started: Instant::now(),
            accelerator: RefCell::default(),
            has_offered: Cell::new(false),
            most_live: Cell::new(0),
            services: Cell::new(ptr::null::<Worker>()),
        }))
    }

    /// A machine that holds nothing. It must not outlive this worker.
    pub fn machine(&self) -> Machine {
        self.services.set(self);
        Machine {
            free_lists: [Addr::NULL; SMALL_CLASSES],
            fresh: Addr::NULL,
            fresh_end: Addr::NULL,
            newest: Addr::NULL,
            oldest: Addr::NULL,
            redexes: 0,
            fuel: 0,
            site: 0,
            counts: Counts::default(),
            code: Addr::NULL,
            services: address(self.services.as_ptr()),
            gate: address(&*self.remote().gate),
            origin: address(origin_word()),
            has_fused_rules: false,
            stack_limit: self.stack.top - (self.stack.bytes - STACK_RESERVE) as u64,
            shallow_limit: self.stack.top - SHALLOW_STACK,
            bounce_closure: Term::EMPTY,
            bounce_argument: Term::EMPTY,
        }
    }

    /// Points a machine at this thread, and at the code of the present call.
    pub fn prepare(&self, machine: &mut Machine) {
        let code = address(self.pool.code().words.as_ptr());
        machine.has_fused_rules &= machine.code == code;
        (machine.code, machine.origin) = (code, address(origin_word()));
    }

    /// The machine with which it goes on after the pool has recovered from a stop.
    pub fn restart(&self) -> Machine {
        // SAFETY: every worker has left its stack, and every task is gone.
        unsafe { self.stack.clear() };
        self.is_in_rules.store(false, Relaxed);
        self.most_live.set(0);
        if self.pool.remotes.len() > 1 {
            self.remote().gate.open_wide();
        }
        self.machine()
    }

    /// The life of any worker but the first.
    fn serve(&self) {
        unblock_signal();
        let (_presence, mut machine) = (self.present(), self.machine());
        loop {
            let help = || self.help_until(&mut machine, || self.pool.is_closed());
            // SAFETY: the scheduler keeps the rule of `heed`. Only a stop summons this worker.
            match catch_unwind(AssertUnwindSafe(|| unsafe { self.stack.run(help, || false) })) {
                Ok(true) => return,
                Ok(false) => {}
                Err(_) => self.pool.stop(panicked()),
            }
            self.pool.await_recovery();
            machine = self.restart();
        }
    }

    pub fn remote(&self) -> &Remote {
        &self.pool.remotes[self.local.index]
    }

    /// Ends the call. The rule of [`Worker::heed`] holds here too.
    pub(super) fn halt(&self, error: Error) -> ! {
        self.pool.stop(error);
        self.stack.pause();
        // The host itself has met the error, so there are only frames of Rust.
        resume_unwind(Box::new(()))
    }

    pub fn offer(&self, machine: &mut Machine, work: Work) {
        self.shed_surplus(machine);
        if !self.has_offered.replace(true) {
            for local in self.pool.take_unstarted() {
                // If the system has no more threads to give, those that exist do the work.
                let _ = self.pool.spawn(local, Worker::serve);
            }
        }
        let site = if let Work::Branch(task, _) = &work { Some(task.site()) } else { None };
        self.local.deque.push(work);
        self.throttle.pushed(&self.remote().gate, self.local.deque.len(), site);
        self.pool.sleepers.wake_one();
    }

    /// Gives up the free lists once they have grown. The count of live objects tells, so freeing pays nothing for this.
    pub fn shed_surplus(&self, machine: &mut Machine) {
        let live = machine.counts.live().cast_signed();
        if live < self.most_live.get() - MOST_SURPLUS {
            self.pool.surplus.give(machine);
            self.most_live.set(live);
        }
        self.most_live.set(self.most_live.get().max(live));
    }

    /// Takes back the newest work that no thief has taken.
    pub fn retract(&self) -> Option<Work> {
        let work = self.local.deque.pop()?;
        self.throttle.popped(&self.remote().gate, self.local.deque.len());
        Some(work)
    }

    /// A kernel that is still queued comes earlier in the program than what this worker is at.
    fn earlier_failure(&self) -> Option<Error> {
        self.accelerator.borrow_mut().as_mut().and_then(|device| device.check().err())
    }

    fn write_trace(&self, machine: &Machine, mut text: Term, stops: bool, site: u32) -> Result<(), Error> {
        let (sites, mut words) = (&self.pool.code().sites, String::new());
        while matches!(text.tag(), Tag::CTOR | Tag::PACKED) && text.label() == Known::SCon as u32 {
            words.push(char::from_u32(machine.string_head(text).0 as u32).unwrap_or(char::REPLACEMENT_CHARACTER));
            text = machine.string_tail(text);
        }
        let own = stops.then(|| Error::stated(&words).at(sites, site.into()));
        self.earlier_failure().or(own).map_or(Ok(()), Err)?;
        let place = site.checked_sub(1).and_then(|index| sites.get(index as usize));
        let line = place.map_or_else(|| format!("{words}\n"), |place| format!("{place}: {words}\n"));
        // A trace is no part of the result, so the run goes on if it cannot be written.
        _ = io::stderr().write_all(line.as_bytes());
        Ok(())
    }

    fn fused_rules(&self, machine: &Machine) -> Option<&FusedRules> {
        self.pool.code().fused.as_ref()?.rules(machine.counts.interactions)
    }

    pub fn run(&self, machine: &mut Machine, work: Work) {
        self.heed();
        match work {
            Work::Redex(redex) => {
                machine.fuel = FUEL;
                machine.has_fused_rules = machine.has_fused_rules || self.fused_rules(machine).is_some();
                machine.interact(redex);
            }
            Work::Branch(task, owner) => {
                self.in_rules(|| task.run(machine));
                self.pool.remotes[owner].unparker.unpark();
            }
        }
    }

    /// Reduces until this worker has nothing of its own left.
    pub fn drain(&self, machine: &mut Machine) {
        loop {
            while machine.redexes > 1 && self.remote().gate.is_open() {
                let oldest = machine.pop_oldest();
                self.offer(machine, Work::Redex(oldest));
            }
            let own = (machine.redexes > 0).then(|| Work::Redex(machine.pop_newest()));
            let Some(work) = own.or_else(|| self.retract()) else { break };
            self.run(machine, work);
        }
        machine.store32(machine.origin, 0);
        *self.remote().counts.lock() = machine.counts;
    }

    /// Steals, or sleeps, until `is_done`. Whoever makes that true must unpark this worker.
    pub fn help_until(&self, machine: &mut Machine, is_done: impl Fn() -> bool) {
        let backoff = Backoff::new();
        let mut pace = Pace::default();
        while !is_done() {
            self.heed();
            if let Some(work) = self.pool.steal(self.local.index) {
                let start = Instant::now();
                machine.counts.steals += 1;
                self.prepare(machine);
                self.run(machine, work);
                self.drain(machine);
                self.shed_surplus(machine);
                self.pool.end_steal();
                if let Some(rest) = pace.rest_after(start.elapsed()).filter(|_| !is_done()) {
                    self.local.parker.park_timeout(rest);
                }
                backoff.reset();
            } else if !backoff.is_completed() {
                backoff.snooze();
            } else if let Some(throttled) = self.pool.remotes.iter().find(|remote| remote.gate.undertake()) {
                let has_task = || is_done() || self.pool.remotes.iter().any(|remote| !remote.stealer.is_empty());
                self.pool.sleepers.sleep(self.local.index, &self.local.parker, Some(pace.rest_in_vain()), has_task);
                throttled.gate.open_wide();
                backoff.reset();
            } else {
                self.pool
                    .sleepers
                    .sleep(self.local.index, &self.local.parker, None, || is_done() || self.pool.needs_thief());
            }
        }
    }
}

impl Services for Worker {
    fn claim(&self, machine: &mut Machine, bytes: usize, zeroed: bool) -> Option<Addr> {
        self.pool.chunks.make_room(&self.pool.memory, &self.pool.surplus, machine, bytes as u64);
        self.pool.memory.claim(bytes, zeroed)
    }

    fn give_back(&self, addr: Addr) {
        self.pool.memory.give_back(addr);
    }

    fn release_mirror(&self, block: Addr) {
        self.accelerator.borrow_mut().iter_mut().for_each(|device| device.release(block));
    }

    fn release_foreign(&self, block: Addr) {
        self.pool.memory.release_foreign(block);
    }

    fn new_chunk(&self, machine: &mut Machine) {
        let Some(run) = self.pool.chunks.next(&self.pool.memory, &self.pool.surplus, machine) else {
            machine.fail(Cause::OutOfMemory, CHUNK_BYTES, 0)
        };
        (machine.fresh, machine.fresh_end) = (Addr(run.start), Addr(run.end));
    }

    fn adopt(&self, machine: &mut Machine, class: u32) -> Addr {
        self.pool.surplus.adopt(machine, class)
    }

    fn offload(&self, machine: &mut Machine, closure: Term) -> Term {
        super::evaluator::offload(self, machine, closure).unwrap_or_else(|error| self.halt(error))
    }

    fn trace(&self, machine: &Machine, text: Term, stops: bool, site: u32) {
        self.write_trace(machine, text, stops, site).unwrap_or_else(|error| self.halt(error));
    }

    fn fail(&self, cause: Cause, details: [u64; 2], site: u32) -> ! {
        self.halt(
            self.earlier_failure()
                .unwrap_or_else(|| Error::reported(cause, details, &self.pool.code().sites, site.into())),
        )
    }

    fn fire_fused(&self, machine: &mut Machine, def: u32, slots: Addr) -> bool {
        self.fused_rules(machine).is_some_and(|rules| self.in_rules(|| rules.fire(machine, def, slots)))
    }
}
