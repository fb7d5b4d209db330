//! Keeps the reducer off the cores that the compiler needs.
//!
//! What the reducer does in a second, the rules do in a few hundredths. So once a build has begun, the sooner it ends the
//! better. The workers only slow down, since the run may be all but over, or may have someone to answer.

use std::cell::OnceCell;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

/// A worker that gives way works for the first part of each period.
const PERIOD: Duration = Duration::from_millis(20);
const WORKING: Duration = Duration::from_micros(1500);

#[derive(Default)]
pub struct Pause {
    /// When the build began, and how many workers need not give way.
    begun: OnceLock<(Instant, usize)>,
    has_ended: AtomicBool,
    arrivals: AtomicUsize,
}

impl Pause {
    /// The build has this many units.
    pub fn begin(&self, units: usize) {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        _ = self.begun.set((Instant::now(), spare_cores(cores, units)));
    }

    pub fn end(&self) {
        self.has_ended.store(true, Relaxed);
    }

    /// A worker calls this between redexes.
    pub fn give_way(&self) {
        thread_local!(static PLACE: OnceCell<usize> = const { OnceCell::new() });
        let Some(&(start, spare)) = self.begun.get().filter(|_| !self.has_ended.load(Relaxed)) else { return };
        if PLACE.with(|place| *place.get_or_init(|| self.arrivals.fetch_add(1, Relaxed))) >= spare {
            thread::sleep(rest_at(start.elapsed()));
        }
    }
}

/// A build hardly misses an eighth of the machine.
fn spare_cores(cores: usize, units: usize) -> usize {
    cores.saturating_sub(units).max(cores / 8)
}

fn rest_at(elapsed: Duration) -> Duration {
    let phase = Duration::from_nanos((elapsed.as_nanos() % PERIOD.as_nanos()) as u64);
    if phase < WORKING { Duration::ZERO } else { PERIOD - phase }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_workers_that_have_no_core_of_their_own_give_way() {
        let spare = [(1, 1), (2, 1), (2, 5), (16, 3), (16, 40)].map(|(cores, units)| spare_cores(cores, units));
        assert_eq!(spare, [0, 1, 0, 13, 2]);
    }

    #[test]
    fn a_rest_ends_with_its_period() {
        let rests = [0, 1, 2, 19, 20, 45].map(|at| rest_at(Duration::from_millis(at)).as_millis());
        assert_eq!(rests, [0, 0, 18, 1, 0, 15]);
    }
}
