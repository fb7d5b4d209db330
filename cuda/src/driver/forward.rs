//! The `cu*` symbols that cust links against. Each forwards to NVIDIA's library, opened on first use, or to an
//! emulator, so the binary starts without CUDA. A call that is missing here is a link error.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::rc::{Rc, Weak};
use std::sync::{LazyLock, OnceLock};

use cust::error::CudaResult;
use cust::sys::{
    CUcontext, CUdevice_attribute, CUfunction, CUjit_option, CUmemPool_attribute, CUmemoryPool, CUmodule, CUresult,
    CUstream,
};
use libloading::Library;

use super::Error;
use bend_emulator::{Emulator, Failure};
use bend_toolchain::loader_message;

static NVIDIA: LazyLock<Result<Library, String>> = LazyLock::new(|| {
    // SAFETY: this is NVIDIA's driver, whose initialisers ask nothing of us. It is never unloaded.
    unsafe { Library::new("libcuda.so.1") }.map_err(|error| loader_message(&error))
});

thread_local! {
    /// The emulator that answers this thread's calls. Without one, NVIDIA's library does.
    static SELECTED: RefCell<Weak<RefCell<Emulator>>> = const { RefCell::new(Weak::new()) };
    /// cust's statuses are enums that lack the newer codes, so it is only told that a call failed. Here is why.
    static LAST_FAILURE: Cell<Option<Failure>> = const { Cell::new(None) };
}

pub(super) enum Driver {
    Nvidia,
    Emulator(Rc<RefCell<Emulator>>),
}

impl Driver {
    pub(super) fn nvidia() -> Result<Self, Error> {
        NVIDIA.as_ref().map(|_| Self::Nvidia).map_err(|cause| Error::NoDriver(cause.clone()))
    }

    /// Sends this thread's calls here, from now on. It must precede the drop of anything that cust made.
    pub(super) fn select(&self) {
        SELECTED.set(match self {
            Self::Nvidia => Weak::new(),
            Self::Emulator(emulator) => Rc::downgrade(emulator),
        });
    }

    /// Runs calls to cust against this driver. `action` completes "cannot ...".
    pub(super) fn call<T>(&self, action: &'static str, calls: impl FnOnce() -> CudaResult<T>) -> Result<T, Error> {
        self.select();
        LAST_FAILURE.take();
        calls().map_err(|error| {
            // Debug, because cust's Display calls the driver, and panics without one.
            let unforwarded = || Failure { status: error as i32, detail: format!("{error:?}") };
            Error::call(action, LAST_FAILURE.take().unwrap_or_else(unforwarded))
        })
    }
}

/// The outcome of a call through `cust::sys`, for what cust does not wrap.
pub(super) fn checked(status: CUresult) -> CudaResult<()> {
    if status == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(cust::error::CudaError::UnknownError) }
}

/// # Safety
/// `F` is the type of the driver's function `name`.
unsafe fn symbol<F: Copy>(name: &str) -> Result<F, Failure> {
    // SAFETY: by the caller's promise. The pointer stays valid, as the library stays open.
    let found = NVIDIA.as_ref().ok().and_then(|library| unsafe { library.get::<F>(name) }.ok());
    found.map(|f| *f).ok_or_else(|| Failure::new(CUresult::CUDA_ERROR_NOT_FOUND, format!("the driver lacks {name}")))
}

fn nvidia_outcome(status: i32) -> Result<(), Failure> {
    if status == 0 {
        return Ok(());
    }
    let mut text = std::ptr::null();
    // SAFETY: this is the signature in `cuda.h`. The call leaves `text` null, or points it at a static C string.
    let detail = unsafe {
        _ = symbol::<unsafe extern "C" fn(i32, *mut *const c_char) -> i32>("cuGetErrorString")
            .map(|describe| describe(status, &mut text));
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    Err(Failure { status, detail: detail.to_string_lossy().into_owned() })
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        // The signature must be the one that cust calls.
        const _: [unsafe extern "C" fn($($type),*) -> CUresult; 2] = [$name, cust::sys::$name];

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            static REAL: OnceLock<Result<unsafe extern "C" fn($($type),*) -> i32, Failure>> = OnceLock::new();
            // SAFETY: the signature is checked above, and the caller keeps the call's contract in `cuda.h`.
            let outcome = unsafe {
                match SELECTED.with_borrow(Weak::upgrade) {
                    Some(emulator) => emulator.borrow_mut().$name($($argument),*),
                    None => {
                        let real = REAL.get_or_init(|| symbol(stringify!($name))).clone();
                        real.and_then(|real| nvidia_outcome(real($($argument),*)))
                    }
                }
            };
            let Err(failure) = outcome else { return CUresult::CUDA_SUCCESS };
            LAST_FAILURE.set(Some(failure));
            CUresult::CUDA_ERROR_UNKNOWN
        }
    )*};
}

forward! {
    cuInit(flags: u32);
    cuDriverGetVersion(version: *mut i32);
    cuDeviceGet(device: *mut i32, ordinal: i32);
    cuDeviceGetName(name: *mut c_char, size: i32, device: i32);
    cuDeviceGetAttribute(value: *mut i32, attribute: CUdevice_attribute, device: i32);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: i32);
    cuDevicePrimaryCtxRelease_v2(device: i32);
    cuCtxSetCurrent(context: CUcontext);
    cuStreamCreateWithPriority(stream: *mut CUstream, flags: u32, priority: i32);
    cuStreamSynchronize(stream: CUstream);
    cuStreamDestroy_v2(stream: CUstream);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut u64, size: usize);
    cuMemFree_v2(address: u64);
    cuDeviceGetDefaultMemPool(pool: *mut CUmemoryPool, device: i32);
    cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void);
    cuMemAllocAsync(address: *mut u64, size: usize, stream: CUstream);
    cuMemFreeAsync(address: u64, stream: CUstream);
    cuMemHostAlloc(host: *mut *mut c_void, size: usize, flags: u32);
    cuMemHostGetDevicePointer_v2(address: *mut u64, host: *mut c_void, flags: u32);
    cuMemFreeHost(host: *mut c_void);
    cuMemcpyDtoD_v2(to: u64, from: u64, size: usize);
    cuMemcpyDtoDAsync_v2(to: u64, from: u64, size: usize, stream: CUstream);
    cuMemcpyHtoD_v2(to: u64, from: *const c_void, size: usize);
    cuMemcpyDtoH_v2(to: *mut c_void, from: u64, size: usize);
    cuMemsetD8_v2(address: u64, byte: u8, size: usize);
    cuMemsetD32Async(address: u64, value: u32, count: usize, stream: CUstream);
    cuMemsetD2D32Async(address: u64, pitch: usize, value: u32, width: usize, height: usize, stream: CUstream);
    cuModuleLoadDataEx(
        module: *mut CUmodule, image: *const c_void, count: u32, options: *mut CUjit_option, values: *mut *mut c_void
    );
    cuModuleUnload(module: CUmodule);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetGlobal_v2(address: *mut u64, size: *mut usize, module: CUmodule, name: *const c_char);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut i32, function: CUfunction, threads: i32, shared: usize);
    cuLaunchKernel(
        function: CUfunction, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared: u32, stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
    cuLaunchCooperativeKernel(
        function: CUfunction, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared: u32, stream: CUstream, arguments: *mut *mut c_void
    );
}
