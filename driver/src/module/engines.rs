//! The engines that a module's calls have finished with. Calls that overlap each take one, and wait for nothing.

use std::mem::ManuallyDrop;
use std::process;

use bend_ranks::Ranks;
use bend_runtime::schedule::Engine;
use crossbeam::atomic::AtomicCell;

use crate::{Error, Options};

/// Any more are dropped after their calls.
const MOST_IDLE: usize = 32;

pub struct Engines {
    pub threads: usize,
    pub max_memory: Option<u64>,
    /// No lock guards them, since a child of `fork` might find it shut.
    idle: [AtomicCell<Option<Box<OfProcess<Engine>>>>; MOST_IDLE],
}

impl Engines {
    pub fn new(options: &Options) -> Engines {
        Engines {
            threads: options.thread_count(&Ranks::default()),
            max_memory: options.max_memory,
            idle: Default::default(),
        }
    }

    pub fn with_one<T>(&self, call: impl FnOnce(&mut Engine) -> Result<T, Error>) -> Result<T, Error> {
        let idle = self.idle.iter().filter_map(AtomicCell::take).find(|engine| engine.is_here());
        let new = || Engine::new(self.threads, self.max_memory).map(|engine| Box::new(OfProcess::new(engine)));
        let mut engine = idle.map_or_else(new, Ok)?;
        let outcome = call(&mut engine.value);
        self.idle.iter().try_fold(engine, |engine, place| place.swap(Some(engine)));
        outcome
    }
}

/// Something that has threads. A child of `fork` has none of them, so it must neither use it nor drop it.
pub struct OfProcess<T> {
    pub value: ManuallyDrop<T>,
    process: u32,
}

impl<T> OfProcess<T> {
    pub fn new(value: T) -> OfProcess<T> {
        OfProcess { value: ManuallyDrop::new(value), process: process::id() }
    }

    pub fn is_here(&self) -> bool {
        self.process == process::id()
    }
}

impl<T> Drop for OfProcess<T> {
    fn drop(&mut self) {
        if self.is_here() {
            // SAFETY: nothing uses it afterwards.
            unsafe { ManuallyDrop::drop(&mut self.value) }
        }
    }
}
