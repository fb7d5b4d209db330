//! How long a worker with nothing to do stays awake.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// About what it costs to park a thread and wake it in a virtual machine. Staying up as long bridges the gap between one
/// short parallel loop and the next, and at worst doubles the cost of going to sleep.
const PATIENCE: Duration = Duration::from_micros(50);

/// Spins, and then yields the processor until its patience ends.
#[derive(Default)]
pub struct Backoff {
    spins: crossbeam::utils::Backoff,
    yielding_since: Cell<Option<Instant>>,
}

impl Backoff {
    pub fn new() -> Backoff {
        Backoff::default()
    }

    pub fn is_completed(&self) -> bool {
        self.yielding_since.get().is_some_and(|start| start.elapsed() >= PATIENCE)
    }

    pub fn snooze(&self) {
        self.spins.snooze();
        if self.spins.is_completed() && self.yielding_since.get().is_none() {
            self.yielding_since.set(Some(Instant::now()));
        }
    }

    pub fn reset(&self) {
        self.spins.reset();
        self.yielding_since.set(None);
    }
}
