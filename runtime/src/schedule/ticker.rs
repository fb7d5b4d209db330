//! A thread that summons the first worker now and then during a long call, so that it can ask whether to stop.
//!
//! A short call costs two counts, and the thread sleeps while there are none. It says that it will, and then looks at the
//! count again; a call counts, and then looks whether it sleeps. Both are sequentially consistent, so one sees the other.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::pool::Pool;

/// Soon enough for someone at a keyboard. To ask may take milliseconds, if it needs an interpreter's lock.
pub const TICK: Duration = Duration::from_millis(50);

pub struct Ticker {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    /// Of the starts and the ends of calls, so it is odd during one.
    count: AtomicU64,
    is_asleep: AtomicBool,
    has_ended: AtomicBool,
}

impl Ticker {
    pub fn start(pool: Arc<Pool>) -> io::Result<Ticker> {
        let shared = Arc::<Shared>::default();
        let own = Arc::clone(&shared);
        let thread = thread::Builder::new().name("ticker".into()).spawn(move || own.tick(&pool))?;
        Ok(Ticker { shared, thread: Some(thread) })
    }

    pub fn during<T>(&self, call: impl FnOnce() -> T) -> T {
        self.shared.count.fetch_add(1, SeqCst);
        if self.shared.is_asleep.load(SeqCst) && self.shared.is_asleep.swap(false, Relaxed) {
            self.thread.iter().for_each(|thread| thread.thread().unpark());
        }
        let result = call();
        self.shared.count.fetch_add(1, Relaxed);
        result
    }
}

impl Shared {
    fn tick(&self, pool: &Pool) {
        while !self.has_ended.load(Relaxed) {
            let before = self.count.load(Relaxed);
            thread::park_timeout(TICK);
            self.is_asleep.store(before.is_multiple_of(2), SeqCst);
            match self.count.load(SeqCst) {
                now if now != before || self.has_ended.load(Relaxed) => {}
                now if now.is_multiple_of(2) => thread::park(),
                _ => pool.summon(0),
            }
            self.is_asleep.store(false, Relaxed);
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.shared.has_ended.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
