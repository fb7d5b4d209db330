//! The boundary between the scheduler and fused rules. `c/native.h` declares the same types.
//!
//! Contract: the rules were emitted from the Book that the machine runs, and compiled with the machine's header. They
//! pass back only the machine that they were given, and join every task that they offer before its frame ends.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

use libloading::Library;

use super::pool::Work;
use super::worker::Worker;
use crate::sync::AtomicU32;
use bend_machine::state::{Cause, Machine};
use bend_machine::term::{Addr, Term};

/// Fires a definition's fused rule, if it has one, on the terms in some slots.
pub type Rule = unsafe extern "C" fn(*mut Machine, u32, Addr) -> bool;

pub struct FusedRules {
    fire: Rule,
    _library: Library,
}

impl FusedRules {
    /// # Safety
    /// `fire` is in `library`, which keeps the module's contract and has been given [`CALLBACKS`].
    pub unsafe fn new(fire: Rule, library: Library) -> FusedRules {
        FusedRules { fire, _library: library }
    }

    pub fn fire(&self, machine: &mut Machine, def: u32, slots: Addr) -> bool {
        // SAFETY: the promise made to `new`.
        unsafe { (self.fire)(machine, def, slots) }
    }
}

/// Where a run gets its fused rules, which need not exist when it starts.
pub trait RuleSource: Send + Sync {
    /// Workers ask between redexes, each saying how much it has done. Once there are rules, there always are.
    fn rules(&self, interactions: u64) -> Option<&FusedRules>;
}

impl RuleSource for FusedRules {
    fn rules(&self, _: u64) -> Option<&FusedRules> {
        Some(self)
    }
}

/// The start of a record in a fused rule's frame, which goes on with one branch's arguments and results.
#[repr(C)]
pub(super) struct TaskHeader {
    pub run: unsafe extern "C" fn(*mut Machine, Task),
    /// A thief releases the results by setting this, and then leaves the task alone.
    pub done: AtomicU32,
    /// These are the owner's, for its [`Throttle`](super::gate::Throttle).
    pub site: u32,
    pub level: u64,
    pub offered_at: u64,
}

/// A latent branch that has been offered to other workers.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Task(pub(super) NonNull<TaskHeader>);

// SAFETY: a task's owner does not touch it between offering and joining it, and the deque gives it to one worker.
unsafe impl Send for Task {}

impl Task {
    pub fn run(self, machine: &mut Machine) {
        let head = self.0.as_ptr();
        // SAFETY: the owner's frame lasts until `done` is set.
        unsafe {
            ((*head).run)(machine, self);
            (*head).done.store(1, Release);
        }
    }

    pub fn site(self) -> usize {
        // SAFETY: only the owner asks, from the frame that holds the task, and nobody writes the field.
        unsafe { (*self.0.as_ptr()).site as usize }
    }

    fn is_done(self) -> bool {
        // SAFETY: only the owner asks, from the frame that holds the task.
        unsafe { (*self.0.as_ptr()).done.load(Acquire) != 0 }
    }
}

#[repr(C)]
pub struct Callbacks {
    new_chunk: extern "C" fn(&mut Machine),
    adopt: extern "C" fn(&mut Machine, u32) -> Addr,
    claim: extern "C" fn(&mut Machine, u64, bool) -> Addr,
    give_back: extern "C" fn(&mut Machine, Addr, u64),
    fail: extern "C" fn(&mut Machine, Cause, u64, u64) -> !,
    offer: extern "C" fn(&mut Machine, Task),
    join: extern "C" fn(&mut Machine, Task) -> bool,
    offload: extern "C" fn(&mut Machine, Term) -> Term,
    trace: extern "C" fn(&mut Machine, Term, u32, u32),
    reduce_closure: extern "C" fn(&mut Machine, Term, Term) -> Term,
    worker_count: extern "C" fn(&mut Machine) -> i64,
}

pub static CALLBACKS: Callbacks =
    Callbacks { new_chunk, adopt, claim, give_back, fail, offer, join, offload, trace, reduce_closure, worker_count };

pub(super) fn worker_of<'worker>(machine: &Machine) -> &'worker Worker {
    // SAFETY: `Worker::machine` makes every machine, with itself as the services, and outlives it.
    unsafe { &*ptr::from_ref(machine.services()).cast::<Worker>() }
}

extern "C" fn worker_count(machine: &mut Machine) -> i64 {
    worker_of(machine).pool.remotes.len() as i64
}

/// Each call from the rules that takes a lock, or may, goes through this.
fn called<T>(machine: &mut Machine, work: impl FnOnce(&mut Machine) -> T) -> T {
    worker_of(machine).out_of_rules(|| work(machine))
}

extern "C" fn new_chunk(machine: &mut Machine) {
    called(machine, Machine::new_chunk);
}

extern "C" fn adopt(machine: &mut Machine, class: u32) -> Addr {
    called(machine, |machine| machine.adopt(class))
}

extern "C" fn claim(machine: &mut Machine, words: u64, zeroed: bool) -> Addr {
    called(machine, |machine| machine.claim(words, zeroed))
}

extern "C" fn give_back(machine: &mut Machine, addr: Addr, words: u64) {
    called(machine, |machine| machine.give_back(addr, words));
}

extern "C" fn offload(machine: &mut Machine, closure: Term) -> Term {
    called(machine, |machine| machine.offload(closure))
}

extern "C" fn trace(machine: &mut Machine, text: Term, stops: u32, site: u32) {
    called(machine, |machine| machine.trace(text, stops, site));
}

extern "C" fn fail(machine: &mut Machine, cause: Cause, first: u64, second: u64) -> ! {
    called(machine, |machine| machine.fail(cause, first, second))
}

pub(super) extern "C" fn offer(machine: &mut Machine, task: Task) {
    called(machine, |machine| offer_branch(machine, task));
}

/// Answers true if no thief took the task, so that the caller must run the branch itself.
pub(super) extern "C" fn join(machine: &mut Machine, task: Task) -> bool {
    called(machine, |machine| join_branch(machine, task))
}

extern "C" fn reduce_closure(machine: &mut Machine, closure: Term, argument: Term) -> Term {
    called(machine, |machine| apply_in_reducer(machine, closure, argument))
}

fn offer_branch(machine: &mut Machine, task: Task) {
    let worker = worker_of(machine);
    worker.offer(machine, Work::Branch(task, worker.local.index));
    // SAFETY: the caller's frame holds the task, and a thief never touches this field.
    unsafe { (*task.0.as_ptr()).offered_at = worker.started.elapsed().as_nanos() as u64 };
}

fn join_branch(machine: &mut Machine, task: Task) -> bool {
    let worker = worker_of(machine);
    worker.shed_surplus(machine);
    // SAFETY: the caller's frame holds the task, and a thief never touches these fields.
    let (level, offered_at) = unsafe { ((*task.0.as_ptr()).level, (*task.0.as_ptr()).offered_at) };
    let first_branch = worker.started.elapsed().saturating_sub(Duration::from_nanos(offered_at));
    if worker.throttle.judge(&worker.remote().gate, task.site(), level, first_branch) {
        worker.pool.sleepers.wake_one();
    }
    while !task.is_done() {
        match worker.retract() {
            Some(Work::Branch(newest, _)) if newest == task => return true,
            Some(work) => worker.run(machine, work),
            None => worker.help_until(machine, || task.is_done()),
        }
    }
    false
}

/// Applies a closure that has no fused rule. It makes no fork, so until it has its result, it is the newest redex.
fn apply_in_reducer(machine: &mut Machine, closure: Term, argument: Term) -> Term {
    let result = machine.wire();
    let node = machine.con(result, argument);
    machine.link(closure, node);
    while machine.term_at(result.addr()) == Term::EMPTY {
        let redex = machine.pop_newest();
        worker_of(machine).run(machine, Work::Redex(redex));
    }
    machine.follow(result)
}
