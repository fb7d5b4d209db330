//! The protocols of wires, counts, joins, sleep and termination, under loom. These run the code that a program runs,
//! over the stand-ins of `crate::sync`. Loom fails a model on a deadlock, or on a write that races with any access.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::engine::Code;
use super::evaluator::Cpu;
use super::fused::{Task, TaskHeader, join, offer};
use super::pool::Pool;
use super::sleep::Sleepers;
use super::worker::Worker;
use crate::host::Evaluator;
use crate::sync::{AtomicBool, AtomicU32, Parker, ThreadBuilder};
use bend_machine::geometry::View;
use bend_machine::host::HeapWord;
use bend_machine::number::Scalar;
use bend_machine::state::Machine;
use bend_machine::term::{Addr, Tag, Term};

/// Runs `model` in every order in which threads are interrupted at most that often.
fn explore(interruptions: usize, model: impl Fn() + Send + Sync + Copy + 'static) {
    let mut explorer = loom::model::Builder::new();
    (explorer.preemption_bound, explorer.max_branches) = (Some(interruptions), 10_000);
    explorer.check(move || {
        HeapWord::forget_all();
        // Loom's first thread has too small a stack.
        ThreadBuilder::new().spawn(model).unwrap().join().unwrap();
    });
}

/// Runs `work` as the first worker, and then sees that every object has been freed.
fn with_workers(threads: usize, work: impl FnOnce(&Worker, &mut Machine)) {
    let ((pool, local), code) = (Pool::new(threads, None), Code::default());
    pool.set_code(&code);
    let worker = Worker::new(pool.clone(), local).unwrap();
    let mut machine = worker.machine();
    work(&worker, &mut machine);
    *worker.remote().counts.lock() = machine.counts;
    pool.close();
    pool.join_threads();
    assert_eq!(pool.remotes.iter().fold(0u64, |live, remote| live.wrapping_add(remote.counts.lock().live())), 0);
}

type Side = Box<dyn FnOnce(&mut Machine) + Send>;

/// Runs each side on a worker of its own, which then reduces the redexes that it has made. Gives their number.
fn race(worker: &Worker, machine: &mut Machine, mut sides: Vec<Side>) -> u64 {
    let finish = |side: Side, worker: &Worker, machine: &mut Machine| {
        side(machine);
        while machine.redexes > 0 {
            let redex = machine.pop_newest();
            machine.interact(redex);
        }
        *worker.remote().counts.lock() = machine.counts;
    };
    let own = sides.remove(0);
    for (local, side) in worker.pool.take_unstarted().into_iter().zip(sides) {
        worker.pool.spawn(local, move |worker| finish(side, worker, &mut worker.machine())).unwrap();
    }
    finish(own, worker, machine);
    worker.pool.join_threads();
    worker.pool.remotes.iter().map(|remote| remote.counts.lock().interactions).sum()
}

/// An object that must be freed exactly once.
fn boxed(machine: &mut Machine) -> Term {
    machine.box_number(Scalar::U64 as u32, 7)
}

fn plug(wire: Term) -> Side {
    Box::new(move |machine| {
        let value = boxed(machine);
        machine.link(wire, value);
    })
}

#[test]
fn the_ends_of_a_wire_make_one_redex() {
    explore(4, || {
        with_workers(2, |worker, machine| {
            let wire = machine.wire();
            assert_eq!(race(worker, machine, vec![plug(wire), plug(wire)]), 1);
        })
    });
}

#[test]
fn two_wires_that_are_joined_meanwhile_make_one_redex() {
    explore(3, || {
        with_workers(3, |worker, machine| {
            let (a, b) = (machine.wire(), machine.wire());
            assert_eq!(race(worker, machine, vec![Box::new(move |machine| machine.link(a, b)), plug(a), plug(b)]), 1);
        })
    });
}

/// One holder of an object opens it, while the other does `other`.
fn share_an_object(other: fn(&mut Machine, Term)) {
    explore(4, move || {
        with_workers(2, |worker, machine| {
            let (object, field) = (machine.object(Tag::CTOR, 0, 1), boxed(machine));
            machine.set_field(object, 0, field);
            machine.retain(object, 1);
            let side = |work: fn(&mut Machine, Term)| -> Side { Box::new(move |machine| work(machine, object)) };
            race(worker, machine, vec![side(open), side(other)]);
        })
    });
}

fn open(machine: &mut Machine, object: Term) {
    let field = machine.field(object, 0);
    machine.dissolve(object, 1);
    assert_eq!(machine.unbox_number(Scalar::U64 as u32, field), 7);
}

#[test]
fn a_shared_object_is_freed_once_after_every_read() {
    share_an_object(open);
    share_an_object(|machine, object| {
        machine.retain(object, 1);
        (0..2).for_each(|_| machine.release(object));
    });
}

#[test]
fn a_node_is_reused_only_after_the_other_holder_has_read() {
    share_an_object(|machine, object| {
        let own = machine.unshare(object, 1);
        machine.release(machine.field(own, 0));
        machine.set_field(own, 0, Term::era());
        machine.release(own);
    });
}

#[test]
fn a_block_is_freed_once_after_the_writes_to_both_halves() {
    explore(4, || {
        with_workers(2, |worker, machine| {
            let zero = machine.box_number(Scalar::U64 as u32, 0);
            let whole = machine.new_tensor(View::line(2, 0), zero, 0);
            let halves = [0, 1].map(|from| whole.part(0, from, 1));
            (0..2).for_each(|index| machine.store(whole.cell_at(index), 1));
            let side = |half: View| -> Side {
                Box::new(move |machine| {
                    machine.store(half.cell_at(0), 2);
                    machine.release_view(half);
                })
            };
            race(worker, machine, halves.map(side).into());
            // Whoever is given the memory next writes to it.
            (0..2).for_each(|index| machine.store(whole.cell_at(index), 3));
        })
    });
}

#[test]
fn a_thaw_writes_only_after_the_other_reader_has_read() {
    explore(4, || {
        with_workers(2, |worker, machine| {
            let seven = boxed(machine);
            let array = machine.new_tensor(View::line(1, 0), seven, 0);
            let frozen = machine.freeze(array);
            machine.retain(frozen.owner, 1);
            let reads = move |machine: &mut Machine| {
                assert_eq!(machine.load(frozen.first), 7);
                machine.release_view(frozen);
            };
            let writes = move |machine: &mut Machine| {
                let own = machine.exclusive(frozen);
                machine.store(own.cell_at(0), 8);
                machine.release_view(own);
            };
            race(worker, machine, vec![Box::new(reads), Box::new(writes)]);
        })
    });
}

#[test]
fn no_offer_goes_unnoticed() {
    explore(4, || {
        let (shared, parker) = (Arc::new((Sleepers::default(), AtomicBool::new(false))), Parker::new());
        let offerer = shared.clone();
        let offer = move || {
            offerer.1.store(true, Release);
            offerer.0.wake_one();
        };
        let offerer = ThreadBuilder::new().spawn(offer).unwrap();
        while !shared.1.load(Acquire) {
            shared.0.sleep(0, &parker, None, || shared.1.load(Acquire));
        }
        offerer.join().unwrap();
    });
}

#[test]
fn reduction_ends_only_once_stolen_work_is_done() {
    explore(3, || {
        with_workers(2, |worker, machine| {
            let wires = [machine.wire(), machine.wire()];
            let mut cpu = Cpu { worker, machine, should_stop: None };
            wires.iter().for_each(|&wire| cpu.push(wire, Term::era()));
            cpu.reduce().unwrap();
            assert_eq!(wires.map(|wire| cpu.machine.follow(wire)), [Term::era(); 2]);
        })
    });
}

/// A fork's record, as a fused rule lays it out. Its branch adds one to a word.
#[repr(C)]
struct Record {
    head: TaskHeader,
    word: Addr,
}

unsafe extern "C" fn branch(machine: *mut Machine, task: Task) {
    // SAFETY: a task is run with a machine of the caller's own, and is the head of a `Record` that has not been joined.
    let (machine, word) = unsafe { (&mut *machine, task.0.cast::<Record>().as_ref().word) };
    machine.store(word, machine.load(word) + 1);
}

#[test]
fn each_branch_runs_once_and_its_join_sees_the_result() {
    explore(2, || {
        with_workers(2, |worker, machine| {
            let mut records = [(); 2].map(|()| Record {
                head: TaskHeader { run: branch, done: AtomicU32::new(0), site: 0, level: 0, offered_at: 0 },
                word: machine.allocate_zeroed(1),
            });
            let tasks = records.each_mut().map(|record| (record.word, Task(std::ptr::NonNull::from(record).cast())));
            tasks.iter().for_each(|&(_, task)| offer(machine, task));
            for (word, task) in tasks.into_iter().rev() {
                if join(machine, task) {
                    task.run(machine);
                }
                assert_eq!(machine.load(word), 1);
                machine.deallocate(word, 1);
            }
            Cpu { worker, machine, should_stop: None }.reduce().unwrap();
        })
    });
}
