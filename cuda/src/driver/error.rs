use cust::sys::CUresult;

use bend_emulator::Failure;
use bend_toolchain as toolchain;
use bend_toolchain::nvrtc;

/// Why a device could not be opened or used. Each reason for having no GPU is one line, with its hint.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no NVIDIA driver ({0}); install one, or put libcuda.so.1 on LD_LIBRARY_PATH")]
    NoDriver(String),
    #[error("the NVIDIA driver finds no usable GPU ({0}); check nvidia-smi and CUDA_VISIBLE_DEVICES")]
    NoDevice(String),
    /// The card, its driver and NVRTC do not suit the kernels or each other.
    #[error("{problem}; {hint}")]
    Unsuitable { problem: String, hint: String },
    #[error(transparent)]
    Nvrtc(#[from] nvrtc::Error),
    #[error("the CUDA emulator cannot build its code: {0}")]
    Toolchain(#[from] toolchain::Error),
    #[error("{name} must be a whole number from {least} to {most}, not {value:?}")]
    Setting { name: &'static str, value: String, least: u64, most: u64 },
    #[error("the device has no room for {bytes} more bytes")]
    OutOfMemory { bytes: u64 },
    #[error("{bytes} bytes at offset {offset} are not within a device buffer of {size}")]
    OutOfBounds { offset: u64, bytes: u64, size: u64 },
    #[error("the device cannot run a block of {0} threads of this kernel")]
    BlockSize(u32),
    /// A driver call failed with this `CUresult`. After a kernel's fault, every later call does too.
    #[error("cannot {action}: {detail} (CUDA error {status})")]
    Call { action: &'static str, status: i32, detail: String },
}

impl Error {
    pub(super) fn call(action: &'static str, Failure { status, detail }: Failure) -> Self {
        Self::Call { action, status, detail }
    }

    pub(super) fn is(&self, wanted: CUresult) -> bool {
        matches!(self, Self::Call { status, .. } if *status == wanted as i32)
    }
}

impl From<Error> for bend_runtime::Error {
    fn from(error: Error) -> bend_runtime::Error {
        match error {
            Error::OutOfMemory { .. } => bend_runtime::Error::FailStop(format!("out of memory: {error}")),
            _ => bend_runtime::Error::platform(error),
        }
    }
}
