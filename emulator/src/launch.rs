//! Launches. Beyond `cuda.h`, each argument has 8 bytes and a null pointer ends them, so that their number can be checked.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "these are the driver's signatures")]

use std::ffi::c_void;
use std::fmt::Write;

use cust::sys::{CUfunction, CUresult, CUstream};

use super::api::invalid;
use super::{Emulator, Failure, Outcome};

/// The limits of every GPU from sm_70 on.
pub(super) const MAX_BLOCK_SIZE: u32 = 1024;
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_SHARED_BYTES: u32 = 48 << 10;

fn volume(shape: [u32; 3]) -> u64 {
    shape.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

impl Emulator {
    /// # Safety
    /// The arguments are as the module says.
    pub unsafe fn cuLaunchKernel(
        &mut self,
        function: CUfunction,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        _stream: CUstream,
        arguments: *mut *mut c_void,
        _extra: *mut *mut c_void,
    ) -> Outcome {
        // SAFETY: by the caller's promise.
        unsafe { self.launch(function, [grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes, arguments) }
    }

    /// # Safety
    /// Likewise.
    pub unsafe fn cuLaunchCooperativeKernel(
        &mut self,
        function: CUfunction,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        _stream: CUstream,
        arguments: *mut *mut c_void,
    ) -> Outcome {
        let (grid, most) = ([grid_x, grid_y, grid_z], self.settings.blocks);
        if volume(grid) > most.into() {
            let detail = format!("too many blocks in a cooperative launch: {}, of {most}", volume(grid));
            return Err(Failure::new(CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, detail));
        }
        // SAFETY: by the caller's promise.
        unsafe { self.launch(function, grid, [block_x, block_y, block_z], shared_bytes, arguments) }
    }

    unsafe fn launch(
        &mut self,
        function: CUfunction,
        grid: [u32; 3],
        block: [u32; 3],
        shared_bytes: u32,
        arguments: *mut *mut c_void,
    ) -> Outcome {
        let fits =
            |shape: [u32; 3], most: [u32; 3]| shape.iter().zip(most).all(|(size, most)| (1..=most).contains(size));
        if !fits(grid, MAX_GRID) || !fits(block, MAX_BLOCK) || volume(block) > MAX_BLOCK_SIZE.into() {
            return invalid(format!("{grid:?} blocks of {block:?} threads are no grid"));
        }
        if shared_bytes > MAX_SHARED_BYTES {
            return invalid("more than 48 KiB of dynamic shared memory");
        }
        // Each launch gets its own order of threads.
        let seed = self.settings.seed ^ self.launches.reverse_bits();
        self.launches += 1;
        let ([x, y, z], [i, j, k], resident) = (grid, block, volume(grid).min(self.settings.blocks.into()));
        let mut request =
            format!("launch {} {x} {y} {z} {i} {j} {k} {resident} {shared_bytes} {seed}", function.addr());
        // SAFETY: the list is read as far as its null pointer, and each pointer before that leads to a `u64`.
        for argument in (0..).map_while(|index| unsafe { arguments.add(index).read().cast::<u64>().as_ref() }) {
            _ = write!(request, " {argument}");
        }
        self.memory.poison()?;
        let reply = self.runner.launch(request)?;
        for (total, count) in
            [&mut self.counts.sectors, &mut self.counts.block_barriers, &mut self.counts.bank_conflicts]
                .into_iter()
                .zip(reply.split(' '))
        {
            *total += count.parse::<u64>().or_else(|_| invalid(&*reply))?;
        }
        Ok(())
    }
}
