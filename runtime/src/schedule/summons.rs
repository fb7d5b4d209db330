//! How a worker is called away from its work: to stop, or to ask its caller whether to.
//!
//! A *summons* is a flag, and then a signal. The scheduler looks at the flag between tasks. Fused rules never do, so that
//! their loops cost nothing; but they hold no lock either, so the signal's handler can leave them at any instruction.
//!
//! None is missed. A worker marks itself as in the rules and then looks at the flag, and the handler runs on the same
//! thread after the flag was set. Either the handler finds the mark, or the worker finds the flag.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};
use std::{mem, ptr};

use parking_lot::Mutex;

use super::worker::Worker;

#[derive(Default)]
pub struct Summons {
    is_due: AtomicBool,
    /// The thread that is this worker at present. The lock keeps it from ending while it is signalled.
    thread: Mutex<Option<libc::pthread_t>>,
}

impl Summons {
    pub fn send(&self) {
        self.is_due.store(true, Release);
        // SAFETY: the thread is alive, and the signal has its handler.
        unsafe {
            let thread = self.thread.lock();
            if let Some(other) = thread.filter(|&thread| thread != libc::pthread_self()) {
                libc::pthread_kill(other, handled_signal());
            }
        }
    }

    pub fn withdraw(&self) {
        self.is_due.store(false, Relaxed);
    }
}

/// While it lasts, this thread is a worker that the signal can reach.
pub struct Presence<'a> {
    worker: &'a Worker,
    /// A worker that has paused on the same thread.
    outer: *const libc::c_void,
}

impl Drop for Presence<'_> {
    fn drop(&mut self) {
        *self.worker.remote().summons.thread.lock() = None;
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(worker_key(), self.outer) };
    }
}

impl Worker {
    pub(super) fn present(&self) -> Presence<'_> {
        // SAFETY: the key exists, and the presence takes the pointer away again.
        unsafe {
            let outer = libc::pthread_getspecific(worker_key());
            libc::pthread_setspecific(worker_key(), ptr::from_ref(self).cast());
            *self.remote().summons.thread.lock() = Some(libc::pthread_self());
            Presence { worker: self, outer }
        }
    }

    /// Whether a summons has come since this was last asked.
    #[inline]
    pub(super) fn is_summoned(&self) -> bool {
        let is_due = &self.remote().summons.is_due;
        is_due.load(Relaxed) && is_due.swap(false, Acquire)
    }

    /// May never return, so no caller on the worker's stack may hold a lock or a value that must be dropped.
    #[inline]
    pub(super) fn heed(&self) {
        if self.is_summoned() {
            self.stack.pause();
        }
    }

    #[inline]
    pub(super) fn in_rules<T>(&self, work: impl FnOnce() -> T) -> T {
        self.enter_rules();
        let result = work();
        self.mark(false);
        result
    }

    /// For all that fused rules may call.
    #[inline]
    pub(super) fn out_of_rules<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_in_rules = self.is_in_rules.load(Relaxed);
        self.mark(false);
        let result = work();
        if was_in_rules {
            self.enter_rules();
        }
        result
    }

    #[inline]
    fn enter_rules(&self) {
        self.mark(true);
        while self.remote().summons.is_due.load(Relaxed) {
            self.mark(false);
            self.heed();
            self.mark(true);
        }
    }

    #[inline]
    fn mark(&self, is_in_rules: bool) {
        compiler_fence(SeqCst);
        self.is_in_rules.store(is_in_rules, Relaxed);
        compiler_fence(SeqCst);
    }
}

/// Of each thread's worker. A thread-local variable of a shared library is not safe to read in a handler.
static WORKER_KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();
/// The handler that ours replaced, which may be that of another copy of this library.
static EARLIER: OnceLock<Option<extern "C" fn(c_int)>> = OnceLock::new();

fn worker_key() -> libc::pthread_key_t {
    *WORKER_KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: it only writes the key.
        assert_eq!(unsafe { libc::pthread_key_create(&mut key, None) }, 0);
        key
    })
}

/// Programs take real-time signals from the lowest up, and Valgrind takes the highest.
fn signal() -> c_int {
    libc::SIGRTMAX() - 2
}

/// The handler is set only once it is needed, which in most processes is never.
fn handled_signal() -> c_int {
    EARLIER.get_or_init(|| {
        // SAFETY: zeros are a valid action. One that takes a number alone has the type that it is given here.
        unsafe {
            let [mut ours, mut earlier]: [libc::sigaction; 2] = mem::zeroed();
            ours.sa_sigaction = handle as *const () as libc::sighandler_t;
            // The handler may never return, so the signal must not be blocked meanwhile.
            ours.sa_flags = libc::SA_RESTART | libc::SA_NODEFER;
            libc::sigaction(signal(), &ours, &mut earlier);
            let is_plain = earlier.sa_sigaction > libc::SIG_IGN && earlier.sa_flags & libc::SA_SIGINFO == 0;
            is_plain.then(|| mem::transmute::<libc::sighandler_t, extern "C" fn(c_int)>(earlier.sa_sigaction))
        }
    });
    signal()
}

/// For a thread of our own, which starts with the mask of the one that made it.
pub fn unblock_signal() {
    // SAFETY: the set is made empty before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal());
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
}

extern "C" fn handle(signal: c_int) {
    if let Some(Some(earlier)) = EARLIER.get() {
        earlier(signal);
    }
    // SAFETY: the key holds this thread's worker for as long as that is present, and `errno` is this thread's own.
    unsafe {
        let worker = WORKER_KEY.get().and_then(|&key| libc::pthread_getspecific(key).cast::<Worker>().as_ref());
        let errno = *libc::__errno_location();
        worker.filter(|worker| worker.is_in_rules.load(Relaxed)).inspect(|worker| worker.enter_rules());
        *libc::__errno_location() = errno;
    }
}
