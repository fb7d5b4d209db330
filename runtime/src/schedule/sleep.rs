//! How idle workers stop using the CPU, and how they are woken.
//!
//! No offer goes unnoticed. A sleeper lists itself, fences, and then looks for work; a worker that offers a task
//! pushes it, fences, and then looks at the list. Whichever fence comes second sees the other's write. A wake that
//! comes before the park is not lost either, because a parker keeps its token.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use crate::sync::{AtomicUsize, Mutex, Parker, Unparker, fence};

/// The workers that would take a task if there were one.
#[derive(Default)]
pub struct Sleepers {
    list: Mutex<Vec<(usize, Unparker)>>,
    /// The list's length, readable without the lock.
    count: AtomicUsize,
}

impl Sleepers {
    /// Parks the worker, unless `has_reason_to_stay_up` once it is on the list.
    pub fn sleep(
        &self,
        worker: usize,
        parker: &Parker,
        most: Option<Duration>,
        has_reason_to_stay_up: impl Fn() -> bool,
    ) {
        self.edit(|list| list.push((worker, parker.unparker().clone())));
        fence(SeqCst);
        if !has_reason_to_stay_up() {
            most.map_or_else(|| parker.park(), |time| parker.park_timeout(time));
        }
        self.edit(|list| list.retain(|&(sleeper, _)| sleeper != worker));
    }

    /// To be called after a task has been pushed.
    pub fn wake_one(&self) {
        fence(SeqCst);
        if self.count.load(Relaxed) > 0
            && let Some((_, sleeper)) = self.edit(Vec::pop)
        {
            sleeper.unpark();
        }
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Vec<(usize, Unparker)>) -> T) -> T {
        let mut list = self.list.lock();
        let result = change(&mut list);
        self.count.store(list.len(), Relaxed);
        result
    }
}

/// Limits the rate at which a thief takes tasks that cost their owner more to hand over than to run.
#[derive(Default)]
pub struct Pace {
    wasted_steals: u32,
}

impl Pace {
    /// A few times what waking a thread costs.
    const WORTH_STEALING: Duration = Duration::from_micros(20);
    /// The end of every fork tree has a few small tasks, and those are no reason to slow down.
    const TOLERATED: u32 = 8;

    /// How long to rest when a worker has found its forks too short to offer.
    pub fn rest_in_vain(&mut self) -> Duration {
        self.rest_after(Duration::ZERO).unwrap_or(Self::WORTH_STEALING)
    }

    /// How long to rest after a stolen task that took `time`. It doubles up to about a millisecond.
    pub fn rest_after(&mut self, time: Duration) -> Option<Duration> {
        self.wasted_steals = if time < Self::WORTH_STEALING { self.wasted_steals.saturating_add(1) } else { 0 };
        self.wasted_steals.checked_sub(Self::TOLERATED).map(|excess| Self::WORTH_STEALING * (1 << excess.min(6)))
    }
}
