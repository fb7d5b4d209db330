//! The CPU as an [`Evaluator`].

use std::borrow::Cow;
use std::{ptr, slice};

use crossbeam::channel::{self, Receiver};

use super::accelerator::{OpenAccelerator, to_host};
use super::pool::{Pool, Settings};
use super::worker::Worker;
use crate::host::{Evaluator, ForeignCells, Message};
use crate::{Error, Stats};
use bend_machine::geometry::View;
use bend_machine::state::Machine;
use bend_machine::term::{Addr, Term};
use bend_machine::wire::Redex;

/// Runs `host` on the first worker's thread, so that a call needs no hand-over.
///
/// The calling thread is given to `wait`, which returns what it receives.
///
/// After a fail-stop the other workers may be deep in fused rules. They are left there, and so is the heap.
pub fn evaluate_with<T: Send + 'static>(
    settings: Settings,
    accelerator: Option<OpenAccelerator>,
    host: impl FnOnce(&mut dyn Evaluator) -> Result<T, Error> + Send + 'static,
    wait: impl FnOnce(&Receiver<Result<T, Error>>) -> Option<Result<T, Error>>,
) -> Result<T, Error> {
    let (outcomes, outcome) = channel::unbounded();
    let failures = outcomes.clone();
    let (pool, first) = Pool::new(settings, Box::new(move |error| drop(failures.send(Err(error)))));
    pool.spawn(first, move |pool, local| {
        Worker::start(pool, local, |worker, machine| {
            let outcome = accelerator.map(|open| open()).transpose().and_then(|accelerator| {
                worker.accelerator.replace(accelerator);
                host(&mut Cpu { worker, machine })
            });
            _ = outcomes.send(outcome);
        });
    })?;
    let outcome = wait(&outcome).expect("the pool holds a sender");
    pool.close();
    if outcome.is_ok() {
        pool.join_threads();
    }
    outcome
}

pub(super) struct Cpu<'a> {
    pub worker: &'a Worker,
    pub machine: &'a mut Machine,
}

/// Sends a closure to the device, and waits for the result. Other workers go on meanwhile.
pub(super) fn offload(worker: &Worker, machine: &mut Machine, closure: Term) -> Result<Term, Error> {
    let no_device = || Error::platform("a call is marked for the device, and this back end has none");
    let (mut heap, (reply, result)) = (Cpu { worker, machine }, channel::bounded(1));
    let device = worker.pool.device.as_ref().ok_or_else(no_device)?;
    device.send((Message::pack(&mut heap, closure)?, reply)).map_err(|_| no_device())?;
    result.recv().map_err(|_| no_device())??.unpack(&mut heap)
}

impl Evaluator for Cpu<'_> {
    fn read(&mut self, addr: Addr) -> Result<u64, Error> {
        Ok(self.machine.load(addr))
    }

    fn write(&mut self, addr: Addr, word: u64) -> Result<(), Error> {
        self.machine.store(addr, word);
        Ok(())
    }

    /// Whatever the host does with cells starts here.
    fn read_view(&mut self, boxed: Term) -> Result<View, Error> {
        let view = self.machine.contents(boxed);
        if self.machine.must_fetch(view, false) {
            let block = self.machine.block_of(view);
            to_host(self.machine, block, false);
        }
        Ok(view)
    }

    fn prepare_to_write(&mut self, view: View) {
        if self.machine.must_fetch(view, true) {
            let block = self.machine.block_of(view);
            to_host(self.machine, block, true);
        }
    }

    fn inspect(&mut self, addr: Addr, bytes: usize) -> Result<Cow<'_, [u8]>, Error> {
        // SAFETY: the bytes lie in a live object, and no rule fires while the evaluator is borrowed.
        Ok(Cow::Borrowed(unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(addr.0 as usize), bytes) }))
    }

    fn overwrite(&mut self, addr: Addr, bytes: usize, fill: &mut dyn FnMut(&mut [u8])) -> Result<(), Error> {
        // SAFETY: as for `inspect`, and the same borrow keeps the host from reaching them in any other way.
        fill(unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(addr.0 as usize), bytes) });
        Ok(())
    }

    fn reserve(&mut self, words: u64) -> Result<Addr, Error> {
        Ok(self.machine.allocate(words))
    }

    /// A device keeps copies of whole blocks, which it finds by their heads.
    fn takes_foreign_cells(&self) -> bool {
        self.worker.accelerator.borrow().is_none()
    }

    fn foreign_block(&mut self, place: View, owner: Option<ForeignCells>) -> View {
        let view = self.machine.foreign_block(place);
        if let Some(owner) = owner {
            self.worker.pool.memory.keep_foreign(view.owner.addr(), owner);
        }
        view
    }

    fn push(&mut self, a: Term, b: Term) {
        self.machine.push_redex(Redex { a, b });
    }

    /// As a redex it could be stolen, which would wake a thread and strand the memory on that thread's free list.
    fn erase(&mut self, value: Term) {
        self.machine.release(value);
    }

    fn reduce(&mut self) -> Result<(), Error> {
        self.worker.drain(self.machine);
        self.worker.help_until(self.machine, || self.worker.pool.has_no_thieves());
        // No effect may follow a kernel's fail-stop.
        self.worker.accelerator.borrow_mut().as_mut().map_or(Ok(()), |device| device.check())
    }

    fn stats(&mut self) -> Result<Stats, Error> {
        *self.worker.remote().counts.lock() = self.machine.counts;
        let counts = self.worker.pool.remotes.iter().map(|remote| *remote.counts.lock()).sum();
        let extra = self.worker.accelerator.borrow_mut().as_mut().map(|device| device.finish()).transpose()?;
        Ok(Stats { counts, extra: extra.unwrap_or_default() })
    }
}
