//! One thread's loop: reduce, offer, steal, sleep.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::accelerator::Accelerator;
use super::chunks::CHUNK_BYTES;
use super::fused::FusedRules;
use super::gate::Throttle;
use super::limits::STACK_RESERVE;
use super::origin::origin_word;
use super::pool::{Local, Pool, Remote, Work};
use super::sleep::Pace;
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
    pub throttle: Throttle,
    /// What the times in its tasks count from.
    pub started: Instant,
    /// The device on which its rules launch kernels, if they do.
    pub accelerator: RefCell<Option<Box<dyn Accelerator>>>,
    has_offered: Cell<bool>,
    /// The highest that the machine's count of live objects has been seen since it last shed its free lists.
    most_live: Cell<i64>,
}

fn address<T>(place: *const T) -> Addr {
    Addr(place.expose_provenance() as u64)
}

impl Worker {
    /// Makes this thread a worker, with a machine that cannot outlive it.
    pub fn start(pool: Arc<Pool>, local: Local, work: impl FnOnce(&Worker, &mut Machine)) {
        let worker = Worker {
            pool,
            local,
            throttle: Throttle::default(),
            started: Instant::now(),
            accelerator: RefCell::default(),
            has_offered: Cell::new(false),
            most_live: Cell::new(0),
        };
        let services: &dyn Services = &worker;
        let mut machine = Machine {
            free_lists: [Addr::NULL; SMALL_CLASSES],
            fresh: Addr::NULL,
            fresh_end: Addr::NULL,
            newest: Addr::NULL,
            oldest: Addr::NULL,
            redexes: 0,
            fuel: 0,
            site: 0,
            counts: Counts::default(),
            code: address(worker.pool.code.as_ptr()),
            services: address(&services),
            gate: address(&*worker.remote().gate),
            origin: address(origin_word()),
            has_fused_rules: false,
            stack_limit: address(&worker).0 - (worker.pool.stack_size - STACK_RESERVE) as u64,
            shallow_limit: address(&worker).0 - SHALLOW_STACK,
            bounce_closure: Term::EMPTY,
            bounce_argument: Term::EMPTY,
        };
        if catch_unwind(AssertUnwindSafe(|| work(&worker, &mut machine))).is_err() {
            worker.halt(Error::Platform("internal error: a worker panicked".into()));
        }
    }

    pub fn remote(&self) -> &Remote {
        &self.pool.remotes[self.local.index]
    }

    /// Ends the run. The thread stays as it is, since fused rules cannot be unwound and others may be reading its stack.
    pub(super) fn halt(&self, error: Error) -> ! {
        (self.pool.on_failure)(error);
        loop {
            std::thread::park();
        }
    }

    pub fn offer(&self, machine: &mut Machine, work: Work) {
        self.shed_surplus(machine);
        if !self.has_offered.replace(true) {
            for local in self.pool.take_unstarted() {
                let serve =
                    |worker: &Worker, machine: &mut Machine| worker.help_until(machine, || worker.pool.is_closed());
                // If the system has no more threads to give, those that exist do the work.
                let _ = self.pool.spawn(local, move |pool, local| Worker::start(pool, local, serve));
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

    fn fused_rules(&self, machine: &Machine) -> Option<&FusedRules> {
        self.pool.fused.as_ref()?.rules(machine.counts.interactions)
    }

    pub fn run(&self, machine: &mut Machine, work: Work) {
        match work {
            Work::Redex(redex) => {
                machine.fuel = FUEL;
                machine.has_fused_rules = machine.has_fused_rules || self.fused_rules(machine).is_some();
                machine.interact(redex);
            }
            Work::Branch(task, owner) => {
                task.run(machine);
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
            if let Some(work) = self.pool.steal(self.local.index) {
                let start = Instant::now();
                machine.counts.steals += 1;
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

    fn give_back(&self, addr: Addr, bytes: usize) {
        self.pool.memory.give_back(addr, bytes);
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

    fn trace(&self, machine: &Machine, mut text: Term, stops: bool, site: u32) {
        let mut words = String::new();
        while matches!(text.tag(), Tag::CTOR | Tag::PACKED) && text.label() == Known::SCon as u32 {
            words.push(char::from_u32(machine.string_head(text).0 as u32).unwrap_or(char::REPLACEMENT_CHARACTER));
            text = machine.string_tail(text);
        }
        let own = stops.then(|| Error::stated(&words).at(&self.pool.sites, site.into()));
        if let Some(error) = self.earlier_failure().or(own) {
            self.halt(error);
        }
        let place = site.checked_sub(1).and_then(|index| self.pool.sites.get(index as usize));
        let line = place.map_or_else(|| format!("{words}\n"), |place| format!("{place}: {words}\n"));
        // A trace is no part of the result, so the run goes on if it cannot be written.
        _ = std::io::stderr().write_all(line.as_bytes());
    }

    fn fail(&self, cause: Cause, details: [u64; 2], site: u32) -> ! {
        self.halt(
            self.earlier_failure().unwrap_or_else(|| Error::reported(cause, details, &self.pool.sites, site.into())),
        )
    }

    fn fire_fused(&self, machine: &mut Machine, def: u32, slots: Addr) -> bool {
        self.fused_rules(machine).is_some_and(|rules| rules.fire(machine, def, slots))
    }
}
