//! The engines that a module's calls have finished with. Calls that overlap each take one, and wait for nothing.

use std::mem::ManuallyDrop;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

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
    forks: u32,
}

/// How many lie between this process and the first that counted. To ask for its id would be a fifth of a short call.
static FORKS: AtomicU32 = AtomicU32::new(0);

extern "C" fn count_fork() {
    FORKS.fetch_add(1, Relaxed);
}

impl<T> OfProcess<T> {
    pub fn new(value: T) -> OfProcess<T> {
        static COUNTING: Once = Once::new();
        // SAFETY: the handler only changes an atomic number.
        COUNTING.call_once(|| assert_eq!(unsafe { libc::pthread_atfork(None, None, Some(count_fork)) }, 0));
        OfProcess { value: ManuallyDrop::new(value), forks: FORKS.load(Relaxed) }
    }

    pub fn is_here(&self) -> bool {
        self.forks == FORKS.load(Relaxed)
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
