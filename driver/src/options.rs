//! How programs are to run.

use std::ffi::OsString;
use std::sync::Arc;

use bend_ranks::Ranks;

use crate::DeviceChoice;
use crate::kernels::Built;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Fused rules if they can be built, and otherwise the reducer. After
    /// [`offer_as_builder`](crate::offer_as_builder) it never waits for them, but runs in the reducer until they come.
    #[default]
    Fastest,
    /// Every rule, one at a time.
    Reducer,
    /// The same scheduler, with fused rules.
    Native,
    Cuda(DeviceChoice),
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub backend: Backend,
    /// By default, one for each CPU that the process may use.
    pub threads: Option<usize>,
    /// The most bytes of heap.
    pub max_memory: Option<u64>,
    /// Whether to check each ownership fact as the program runs.
    pub sanitize: bool,
    /// Whether to find out which defs take the time. It uses the process's `SIGPROF`, and needs the CPU.
    pub profile: bool,
    /// The program's name, and then its arguments.
    pub arguments: Vec<OsString>,
    /// The library of fused rules, if it was built beforehand.
    pub(crate) rules: Option<Vec<u8>>,
    /// Likewise the code for a device.
    pub(crate) built: Option<Arc<Built>>,
}

impl Options {
    pub(crate) fn thread_count(&self, ranks: &Ranks) -> usize {
        const MOST_THREADS: usize = 128;
        let available = || ranks.share_of(std::thread::available_parallelism().map_or(1, usize::from));
        self.threads.unwrap_or_else(available).clamp(1, MOST_THREADS)
    }
}
