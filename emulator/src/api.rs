//! The driver calls that we make, as the emulator answers them. Each pointer is valid as `cuda.h` requires.
//!
//! Every call finishes its work before it returns, so contexts and streams need no state.

#![allow(non_snake_case, reason = "these are the driver's names")]
#![allow(clippy::missing_safety_doc, reason = "each contract is that of `cuda.h`")]

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use cust::sys::{
    CUcontext, CUdevice_attribute, CUfunction, CUjit_option, CUmemPool_attribute, CUmemoryPool, CUmodule, CUresult,
    CUstream,
};

use super::launch::MAX_BLOCK_SIZE;
use super::{Emulator, Failure, Outcome, memory};

/// All the constant memory that a GPU has.
const CONSTANT_BYTES: u64 = 64 << 10;

pub(super) fn invalid<T>(detail: impl Into<String>) -> Outcome<T> {
    Err(Failure::new(CUresult::CUDA_ERROR_INVALID_VALUE, detail))
}

/// # Safety
/// `place` is valid for a write.
unsafe fn answer<T>(place: *mut T, value: T) -> Outcome {
    // SAFETY: by the caller's promise.
    unsafe { place.write(value) };
    Ok(())
}

impl Emulator {
    pub fn cuInit(&mut self, _flags: u32) -> Outcome {
        Ok(())
    }

    pub fn cuDriverGetVersion(&mut self, _version: *mut i32) -> Outcome {
        Err(Failure::new(CUresult::CUDA_ERROR_NOT_SUPPORTED, "the emulator is no version of CUDA"))
    }

    pub unsafe fn cuDeviceGet(&mut self, device: *mut i32, ordinal: i32) -> Outcome {
        // SAFETY: `device` is for the result.
        if ordinal == 0 { unsafe { answer(device, 0) } } else { invalid("the emulator has one device") }
    }

    pub unsafe fn cuDeviceGetName(&mut self, name: *mut c_char, size: i32, _device: i32) -> Outcome {
        const NAME: &CStr = c"emulator";
        if size <= NAME.count_bytes() as i32 {
            return invalid("no room for the name");
        }
        // SAFETY: `name` has room for `size` bytes.
        unsafe { name.copy_from_nonoverlapping(NAME.as_ptr(), NAME.count_bytes() + 1) };
        Ok(())
    }

    pub unsafe fn cuDeviceGetAttribute(
        &mut self,
        value: *mut i32,
        attribute: CUdevice_attribute,
        _device: i32,
    ) -> Outcome {
        let found = match attribute {
            CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => self.settings.blocks,
            _ => return invalid(format!("the emulator lacks {attribute:?}")),
        };
        // SAFETY: `value` is for the result.
        unsafe { answer(value, found as i32) }
    }

    pub unsafe fn cuDevicePrimaryCtxRetain(&mut self, context: *mut CUcontext, _: i32) -> Outcome {
        // SAFETY: `context` is for the result.
        unsafe { answer(context, ptr::dangling_mut()) }
    }

    pub fn cuDevicePrimaryCtxRelease_v2(&mut self, _device: i32) -> Outcome {
        Ok(())
    }

    pub fn cuCtxSetCurrent(&mut self, _context: CUcontext) -> Outcome {
        Ok(())
    }

    pub unsafe fn cuStreamCreateWithPriority(&mut self, stream: *mut CUstream, _flags: u32, _priority: i32) -> Outcome {
        // SAFETY: `stream` is for the result.
        unsafe { answer(stream, ptr::dangling_mut()) }
    }

    pub fn cuStreamSynchronize(&mut self, _stream: CUstream) -> Outcome {
        self.runner.check_alive()
    }

    pub fn cuStreamDestroy_v2(&mut self, _stream: CUstream) -> Outcome {
        Ok(())
    }

    pub unsafe fn cuMemGetInfo_v2(&mut self, free: *mut usize, total: *mut usize) -> Outcome {
        // SAFETY: both are for the results.
        unsafe { answer(free, self.memory.available() as usize).and(answer(total, memory::CAPACITY as usize)) }
    }

    pub unsafe fn cuMemAlloc_v2(&mut self, address: *mut u64, size: usize) -> Outcome {
        let allocated = self.memory.allocate(size as u64, &mut self.runner)?;
        // SAFETY: `address` is for the result.
        unsafe { answer(address, allocated) }
    }

    pub fn cuMemFree_v2(&mut self, address: u64) -> Outcome {
        self.memory.free(address, &mut self.runner)
    }

    pub unsafe fn cuDeviceGetDefaultMemPool(&mut self, pool: *mut CUmemoryPool, _device: i32) -> Outcome {
        // SAFETY: `pool` is for the result.
        unsafe { answer(pool, ptr::dangling_mut()) }
    }

    pub unsafe fn cuMemPoolSetAttribute(&mut self, _: CUmemoryPool, _: CUmemPool_attribute, _: *mut c_void) -> Outcome {
        Ok(())
    }

    pub unsafe fn cuMemAllocAsync(&mut self, address: *mut u64, size: usize, _stream: CUstream) -> Outcome {
        // SAFETY: `address` is for the result.
        unsafe { self.cuMemAlloc_v2(address, size) }
    }

    pub fn cuMemFreeAsync(&mut self, address: u64, _stream: CUstream) -> Outcome {
        self.cuMemFree_v2(address)
    }

    pub unsafe fn cuMemHostAlloc(&mut self, host: *mut *mut c_void, size: usize, _: u32) -> Outcome {
        let mapped = self.memory.allocate_for_host(size as u64, &mut self.runner)?;
        // SAFETY: `host` is for the result.
        unsafe { answer(host, mapped) }
    }

    pub unsafe fn cuMemHostGetDevicePointer_v2(
        &mut self,
        address: *mut u64,
        host: *mut c_void,
        _flags: u32,
    ) -> Outcome {
        // SAFETY: `address` is for the result.
        unsafe { answer(address, self.memory.address_of(host)?) }
    }

    /// # Safety
    /// Nothing uses the memory afterwards.
    pub unsafe fn cuMemFreeHost(&mut self, host: *mut c_void) -> Outcome {
        // SAFETY: by the caller's promise.
        unsafe { self.memory.free_for_host(host, &mut self.runner) }
    }

    pub fn cuMemcpyDtoD_v2(&mut self, to: u64, from: u64, size: usize) -> Outcome {
        self.runner.check_alive()?;
        self.memory.copy(to, from, size as u64)
    }

    pub fn cuMemcpyDtoDAsync_v2(&mut self, to: u64, from: u64, size: usize, _stream: CUstream) -> Outcome {
        self.cuMemcpyDtoD_v2(to, from, size)
    }

    pub unsafe fn cuMemcpyHtoD_v2(&mut self, to: u64, from: *const c_void, size: usize) -> Outcome {
        self.runner.check_alive()?;
        // SAFETY: `from` has `size` bytes, and ours are always initialised.
        self.memory.write(to, unsafe { slice::from_raw_parts(from.cast(), size) })
    }

    pub unsafe fn cuMemcpyDtoH_v2(&mut self, to: *mut c_void, from: u64, size: usize) -> Outcome {
        self.runner.check_alive()?;
        // SAFETY: `to` has `size` bytes, and ours are always initialised.
        self.memory.read(from, unsafe { slice::from_raw_parts_mut(to.cast(), size) })
    }

    pub fn cuMemsetD8_v2(&mut self, address: u64, byte: u8, size: usize) -> Outcome {
        self.runner.check_alive()?;
        self.memory.fill(address, size as u64, byte)
    }

    pub fn cuMemsetD32Async(&mut self, address: u64, value: u32, count: usize, stream: CUstream) -> Outcome {
        self.cuMemsetD2D32Async(address, 4, value, 1, count, stream)
    }

    pub fn cuMemsetD2D32Async(
        &mut self,
        address: u64,
        pitch: usize,
        value: u32,
        width: usize,
        height: usize,
        _stream: CUstream,
    ) -> Outcome {
        self.runner.check_alive()?;
        if width != 1 || height == 0 || pitch == 0 || !(address | pitch as u64).is_multiple_of(4) {
            return invalid("the emulator fills one aligned column of words");
        }
        self.memory.fill_words(address, height as u64, pitch as u64, value)
    }

    pub unsafe fn cuModuleLoadDataEx(
        &mut self,
        module: *mut CUmodule,
        image: *const c_void,
        _option_count: u32,
        _options: *mut CUjit_option,
        _option_values: *mut *mut c_void,
    ) -> Outcome {
        // SAFETY: cust ends an image with a zero byte, and `module` is for the result.
        unsafe { answer(module, self.ask_for_handle("load ", CStr::from_ptr(image.cast()))?) }
    }

    /// The code stays mapped until the runner ends.
    pub fn cuModuleUnload(&mut self, _module: CUmodule) -> Outcome {
        Ok(())
    }

    pub unsafe fn cuModuleGetFunction(
        &mut self,
        function: *mut CUfunction,
        module: CUmodule,
        name: *const c_char,
    ) -> Outcome {
        // SAFETY: `name` is a C string, and `function` is for the result.
        unsafe { answer(function, self.ask_for_handle(&format!("find {} ", module.addr()), CStr::from_ptr(name))?) }
    }

    /// The variable gets a buffer of its own, which the runner copies to it before each launch.
    pub unsafe fn cuModuleGetGlobal_v2(
        &mut self,
        address: *mut u64,
        size: *mut usize,
        module: CUmodule,
        name: *const c_char,
    ) -> Outcome {
        let buffer = self.memory.allocate(CONSTANT_BYTES, &mut self.runner)?;
        // SAFETY: `name` is a C string, and the other two are for the results.
        unsafe {
            let request = format!("constant {} {buffer} ", module.addr());
            answer(size, self.ask_for_handle::<u8>(&request, CStr::from_ptr(name))?.addr())?;
            answer(address, buffer)
        }
    }

    pub unsafe fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &mut self,
        blocks: *mut i32,
        _function: CUfunction,
        block_size: i32,
        _shared_bytes: usize,
    ) -> Outcome {
        // SAFETY: `blocks` is for the result.
        unsafe { answer(blocks, (1..=MAX_BLOCK_SIZE).contains(&block_size.cast_unsigned()).into()) }
    }

    /// A handle is an address in the runner.
    fn ask_for_handle<T>(&mut self, request: &str, subject: &CStr) -> Outcome<*mut T> {
        let reply = self.runner.ask([request.as_bytes(), subject.to_bytes()].concat())?;
        reply.parse().map(ptr::without_provenance_mut).or_else(|_| invalid(reply))
    }
}
