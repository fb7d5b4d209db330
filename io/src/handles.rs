//! Releases the channels, files and sockets whose handles the program has dropped.
//!
//! The loop keeps a reference to each handle, and looks for those of which it has the last. It looks at a few for each
//! new one, so that the dropped never outnumber the others by much. Someone may be waiting for a descriptor to close, so
//! it also looks at all of those before it sleeps, or soon after if there are many.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::EventLoop;
use super::table::{Handle, Kind};
use bend_machine::term::Term;
use bend_runtime::Error;

const LOOKS_FOR_EACH_NEW: usize = 3;
/// So many descriptors are looked at before every sleep.
const FEW: usize = 32;
/// The time between looks at more, for each of them: over a hundred times what a look takes.
const PAUSE_FOR_EACH: Duration = Duration::from_micros(20);

/// Each queue has the handle that was looked at longest ago first.
pub struct Handles {
    /// Channels, and then descriptors.
    queues: [VecDeque<(Handle, Term)>; 2],
    next_full_look: Instant,
    /// Whether the program has run since the last.
    pub may_have_dropped: bool,
}

const DESCRIPTORS: usize = 1;

impl Handles {
    pub fn new() -> Handles {
        Handles { queues: Default::default(), next_full_look: Instant::now(), may_have_dropped: false }
    }

    pub fn into_terms(self) -> impl Iterator<Item = Term> {
        self.queues.into_iter().flatten().map(|(_, term)| term)
    }
}

impl EventLoop<'_, '_> {
    /// To follow each turn of a computation.
    pub(super) fn watch_new_handles(&mut self) -> Result<(), Error> {
        self.handles.may_have_dropped = true;
        for (number, term) in self.heap.take_new_handles() {
            let queue = usize::from(Handle(number).kind() != Kind::Channel);
            self.handles.queues[queue].push_back((Handle(number), term));
            self.look_at(queue, LOOKS_FOR_EACH_NEW)?;
        }
        Ok(())
    }

    /// Closes every dropped descriptor, or else says when to ask again.
    pub(super) fn close_dropped(&mut self) -> Result<Option<Instant>, Error> {
        let count = self.handles.queues[DESCRIPTORS].len();
        if !self.handles.may_have_dropped || count == 0 {
            return Ok(None);
        }
        if count > FEW && Instant::now() < self.handles.next_full_look {
            return Ok(Some(self.handles.next_full_look));
        }
        self.look_at(DESCRIPTORS, count)?;
        (self.handles.may_have_dropped, self.handles.next_full_look) =
            (false, Instant::now() + PAUSE_FOR_EACH * count as u32);
        Ok(None)
    }

    fn look_at(&mut self, queue: usize, most: usize) -> Result<(), Error> {
        for _ in 0..most.min(self.handles.queues[queue].len()) {
            let Some((handle, term)) = self.handles.queues[queue].pop_front() else { break };
            if !self.heap.is_last_use(term)? {
                self.handles.queues[queue].push_back((handle, term));
                continue;
            }
            self.heap.erase(term);
            match handle.kind() {
                Kind::Channel => self.channels.abandon(handle).for_each(|value| self.heap.erase(value)),
                Kind::File => self.files.close(handle)?,
                Kind::Socket => self.reactor.close_socket(handle),
            }
        }
        Ok(())
    }
}
