//! Finds faults in Bend, by running its binary on programs that nobody wrote. `docs/trust.md` has the method.
#![forbid(unsafe_code)]

pub mod agree;
pub mod bend;
pub mod generate;
pub mod mutate;
pub mod repeat;
pub mod shrink;

/// The model recurs as deeply as the programs do.
pub fn with_a_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        thread.expect("a thread starts").join().unwrap_or_else(|reason| std::panic::resume_unwind(reason))
    })
}
