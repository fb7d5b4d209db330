//! The CPU as an [`Evaluator`].

use std::borrow::Cow;
use std::{ptr, slice};

use crossbeam::channel;

use super::accelerator::fetch;
use super::engine::ShouldStop;
use super::worker::Worker;
use crate::host::{Evaluator, ForeignCells, Message};
use crate::{Error, Stats};
use bend_machine::cell::TERM_CELL;
use bend_machine::geometry::View;
use bend_machine::heap::MOST_SMALL;
use bend_machine::mirror::{MIRRORED, SIZE_BITS};
use bend_machine::platform::Services;
use bend_machine::state::Machine;
use bend_machine::term::{Addr, Term};
use bend_machine::wire::Redex;

pub(crate) struct Cpu<'a, 'caller> {
    pub(super) worker: &'a Worker,
    pub machine: &'a mut Machine,
    pub should_stop: Option<ShouldStop<'caller>>,
}

impl Cpu<'_, '_> {
    /// Comes before the host reads the cells of a view, or writes them.
    pub fn fetch_cells(&mut self, view: View, writes: bool) {
        if self.machine.must_fetch(view, writes) {
            let block = self.machine.block_of(view);
            fetch(self.machine, block, writes);
        }
    }

    /// Takes a large block of bare cells out of the heap, if this exclusive view is all that is left of it.
    pub fn take_block(&mut self, view: View) -> Option<impl Send + Sync + use<>> {
        let block = Some(view.owner.addr()).filter(|_| view.cells() != 0 && view.cell != TERM_CELL)?;
        let size = self.machine.load(block.word(1));
        // A small block may be the first object of a chunk.
        if self.machine.load(block) != view.cells() || size & SIZE_BITS <= MOST_SMALL || self.machine.is_foreign(block)
        {
            return None;
        }
        if size & MIRRORED != 0 {
            self.worker.release_mirror(block);
        }
        self.machine.counts.frees += 1;
        self.worker.pool.memory.take(block)
    }
}

/// For a worker that has been summoned.
fn answer(worker: &Worker, should_stop: &mut Option<ShouldStop>) -> Result<(), Error> {
    if worker.pool.cause_of_stop().is_none() && should_stop.as_mut().is_some_and(|ask| ask()) {
        worker.pool.stop(Error::Interrupted);
    }
    worker.pool.cause_of_stop().map_or(Ok(()), Err)
}

/// Sends a closure to the device, and waits for the result. Other workers go on meanwhile.
pub(super) fn offload(worker: &Worker, machine: &mut Machine, closure: Term) -> Result<Term, Error> {
    let no_device = || Error::platform("a call is marked for the device, and this back end has none");
    let (mut heap, (reply, result)) = (Cpu { worker, machine, should_stop: None }, channel::bounded(1));
    let device = worker.pool.code().device.as_ref().ok_or_else(no_device)?;
    device.send((Message::pack(&mut heap, closure)?, reply)).map_err(|_| no_device())?;
    result.recv().map_err(|_| no_device())??.unpack(&mut heap)
}

impl Evaluator for Cpu<'_, '_> {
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
        self.fetch_cells(view, false);
        Ok(view)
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

    fn is_interruptible(&self) -> bool {
        self.should_stop.is_some()
    }

    fn check_in(&mut self) -> Result<(), Error> {
        if self.worker.is_summoned() { answer(self.worker, &mut self.should_stop) } else { Ok(()) }
    }

    fn push(&mut self, a: Term, b: Term) {
        self.machine.push_redex(Redex { a, b });
    }

    /// As a redex it could be stolen, which would wake a thread and strand the memory on that thread's free list.
    fn erase(&mut self, value: Term) {
        self.machine.release(value);
    }

    fn reduce(&mut self) -> Result<(), Error> {
        let Cpu { worker, machine, should_stop } = self;
        let reduce = || {
            worker.drain(machine);
            worker.help_until(machine, || worker.pool.has_no_thieves());
        };
        // SAFETY: the scheduler keeps the rule of `heed`.
        if !unsafe { worker.stack.run(reduce, || answer(worker, should_stop).is_ok()) } {
            return Err(worker.pool.cause_of_stop().expect("a stop has a cause"));
        }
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
