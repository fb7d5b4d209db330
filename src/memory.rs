//! The compiler's own memory. When the system refuses it more, it stops with one line, as a program does.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::io::{self, Write};

use mimalloc::MiMalloc;

thread_local! {
    /// The threads that run a program handle a refusal themselves.
    static STOPS_IF_REFUSED: Cell<bool> = const { Cell::new(false) };
}

pub struct Allocator;

/// Makes a refusal of heap or stack on this thread end the process with status 1.
pub fn stop_if_refused() {
    STOPS_IF_REFUSED.set(true);
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // This is how `stacker` says that it could not map a segment.
        if panic.payload_as_str().is_some_and(|reason| reason.contains("failed to allocate stack")) {
            stop();
        }
        report(panic);
    }));
}

fn stop() -> ! {
    let _ = io::stderr().write_all(b"bend: out of memory: the system gave the compiler no more (see ulimit -v)\n");
    std::process::exit(1)
}

#[inline]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && STOPS_IF_REFUSED.replace(false) {
        stop();
    }
    memory
}

// SAFETY: each method is mimalloc's, and either gives its answer or ends the process without unwinding.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that mimalloc needs.
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`, and `memory` came from mimalloc.
        granted(unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as in `realloc`.
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
