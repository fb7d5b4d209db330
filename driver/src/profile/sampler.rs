//! Interrupts whichever thread is using the CPU, at even intervals of the process's CPU time, and notes where it was.
//!
//! The handler may not allocate or lock, so it writes each sample to a pipe, from which a thread counts them.

use std::ffi::{c_int, c_void};
use std::io::{self, PipeWriter, Read, Write};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustc_hash::FxHashMap;
use rustix::time::{ClockId, clock_gettime};

use bend_runtime::Error;
use bend_runtime::schedule::current_origin;

/// The kernel rounds this up to its own tick.
const PERIOD_MICROSECONDS: libc::suseconds_t = 1000;
/// Enough to get from the allocator or the scheduler back to the rule that called it.
const DEPTH: usize = 23;
const WORD: usize = size_of::<usize>();
/// The origin of the record that follows the last sample.
const END: usize = usize::MAX;

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Sample {
    /// The number of the origin that the thread's reducer was at, or zero.
    pub origin: usize,
    /// An address in the instruction at hand of each frame, innermost first, and then zeros.
    pub stack: [usize; DEPTH],
}

type Record = [[u8; WORD]; 1 + DEPTH];

impl Sample {
    /// A write this short is never split, nor mixed with another's.
    fn send(&self, mut pipe: &PipeWriter) -> io::Result<usize> {
        let record: Record = std::array::from_fn(|index| {
            index.checked_sub(1).map_or(self.origin, |frame| self.stack[frame]).to_ne_bytes()
        });
        pipe.write(record.as_flattened())
    }

    fn receive(pipe: &mut impl Read) -> Option<Sample> {
        let mut record: Record = Default::default();
        pipe.read_exact(record.as_flattened_mut()).ok()?;
        let [origin, stack @ ..] = record.map(usize::from_ne_bytes);
        (origin != END).then_some(Sample { origin, stack })
    }
}

/// Never closed, since a handler may still be running when the timer has stopped.
static PIPE: OnceLock<(io::PipeReader, PipeWriter)> = OnceLock::new();
static IS_SAMPLING: AtomicBool = AtomicBool::new(false);

pub struct Sampler {
    counter: Option<JoinHandle<FxHashMap<Sample, u64>>>,
    pipe: &'static PipeWriter,
    start: Duration,
}

impl Sampler {
    pub fn start() -> Result<Sampler, Error> {
        let ends = io::pipe().map_err(Error::platform)?;
        rustix::io::ioctl_fionbio(&ends.1, true).map_err(Error::platform)?;
        let (reader, pipe) = PIPE.get_or_init(|| ends);
        if IS_SAMPLING.swap(true, Relaxed) {
            return Err(Error::Platform("a process can profile only one run at a time".into()));
        }
        let mut sampler = Sampler { counter: None, pipe, start: cpu_time() };
        let count = move || {
            let (mut counts, mut reader) = (FxHashMap::default(), reader);
            std::iter::from_fn(|| Sample::receive(&mut reader))
                .for_each(|sample| *counts.entry(sample).or_default() += 1);
            counts
        };
        sampler.counter = Some(thread::Builder::new().name("sampler".into()).spawn(count).map_err(Error::platform)?);
        // The unwinder sets itself up on its first use, which must not be in the handler.
        this_thread();
        // SAFETY: the handler only walks its own thread's stack and writes to a pipe. `signal` asks for restarted calls.
        unsafe { libc::signal(libc::SIGPROF, take_sample as *const () as libc::sighandler_t) };
        set_timer(PERIOD_MICROSECONDS);
        Ok(sampler)
    }

    /// How often each sample was seen, and the CPU time that they stand for.
    pub fn stop(mut self) -> (FxHashMap<Sample, u64>, Duration) {
        (self.finish(), cpu_time().saturating_sub(self.start))
    }

    fn finish(&mut self) -> FxHashMap<Sample, u64> {
        let Some(counter) = self.counter.take() else { return FxHashMap::default() };
        set_timer(0);
        while !counter.is_finished() && (Sample { origin: END, ..Sample::default() }).send(self.pipe).is_err() {
            thread::yield_now();
        }
        counter.join().unwrap_or_default()
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.finish();
        IS_SAMPLING.store(false, Relaxed);
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

fn set_timer(microseconds: libc::suseconds_t) {
    let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: `timer` is valid, and the old value is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()) };
}

extern "C" fn take_sample(_: c_int) {
    // SAFETY: `errno` is this thread's own, and the interrupted code may be about to read it.
    unsafe {
        let errno = *libc::__errno_location();
        _ = PIPE.get().map(|(_, pipe)| this_thread().send(pipe));
        *libc::__errno_location() = errno;
    }
}

// The system's unwinder, which Rust's own panics use.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &mut Walk) -> c_int, walk: &mut Walk) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, was_interrupted: &mut c_int) -> usize;
}

#[repr(C)]
struct Walk {
    stack: [usize; DEPTH],
    frames: usize,
}

fn this_thread() -> Sample {
    extern "C" fn visit(frame: *mut c_void, walk: &mut Walk) -> c_int {
        let mut was_interrupted = 0;
        // SAFETY: `frame` is the one that the unwinder has just given.
        let next_instruction = unsafe { _Unwind_GetIPInfo(frame, &mut was_interrupted) };
        // The frames before the interrupted one are the handler's, and those after it are in the middle of a call.
        if was_interrupted != 0 || walk.frames > 0 {
            walk.stack[walk.frames] = next_instruction.saturating_sub((was_interrupted == 0).into());
            walk.frames += 1;
        }
        (walk.frames == DEPTH).into()
    }
    let mut walk = Walk { stack: [0; DEPTH], frames: 0 };
    // SAFETY: `visit` has the type that the unwinder expects, and stops it before `walk` is full.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    Sample { origin: current_origin() as usize, stack: walk.stack }
}
