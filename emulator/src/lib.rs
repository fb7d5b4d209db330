//! A stand-in for NVIDIA's driver, which runs device code on the CPU. It shows a kernel's logic, never its speed.
//!
//! Kernels run in a process of their own (`cpp/runner.cpp`), so a wild pointer is an error and not a
//! crash, and neither side can follow the other's pointers.

mod api;
mod build;
mod launch;
mod memory;
mod runner;

use cust::sys::CUresult;

pub use build::compile;
use memory::Memory;
use runner::Runner;

use bend_toolchain as toolchain;

/// The shape of the emulated device.
#[derive(Clone, Copy, Debug)]
pub struct EmulatorSettings {
    /// How many blocks are resident at once: one on each multiprocessor.
    pub blocks: u32,
    /// Decides the order in which the threads of a block run. The OS orders the blocks.
    pub seed: u64,
}

impl EmulatorSettings {
    pub const MAX_BLOCKS: u32 = 1024;
}

impl Default for EmulatorSettings {
    fn default() -> Self {
        Self { blocks: 4, seed: 0 }
    }
}

/// A failed driver call. The status stays a number, since newer drivers have codes that `CUresult` lacks.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: i32,
    pub detail: String,
}

impl Failure {
    pub fn new(status: CUresult, detail: impl Into<String>) -> Self {
        Self { status: status as i32, detail: detail.into() }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::new(CUresult::CUDA_ERROR_OPERATING_SYSTEM, error.to_string())
    }
}

type Outcome<T = ()> = Result<T, Failure>;

/// One emulated device with one context.
pub struct Emulator {
    settings: EmulatorSettings,
    memory: Memory,
    runner: Runner,
    launches: u64,
    counts: KernelCounts,
}

/// What all launches so far have done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelCounts {
    /// The sectors of 32 bytes that each load or store of a warp touched, of those that call `emulator_access`.
    pub sectors: u64,
    /// Each `__syncthreads` that each block passed.
    pub block_barriers: u64,
    /// The turns that such loads and stores of shared memory lost, as their lanes met in a bank.
    pub bank_conflicts: u64,
}

impl Emulator {
    /// Builds the program that `start` needs.
    pub fn program() -> Result<toolchain::Artifact, toolchain::Error> {
        build::runner()
    }

    pub fn start(program: &toolchain::Artifact, settings: EmulatorSettings) -> Outcome<Self> {
        let memory = Memory::new()?;
        let runner = Runner::start(program.path(), memory.file())?;
        Ok(Self { settings, memory, runner, launches: 0, counts: KernelCounts::default() })
    }

    pub fn counts(&self) -> KernelCounts {
        self.counts
    }
}
