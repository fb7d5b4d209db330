//! A device that runs a program's parallel loops as ordinary kernels, which the CPU queues on one stream.

mod mirrors;

use std::ops::Range;

use bend_machine::grid::{GRID_BLOCK_SIZE, Report, Workspace};
use bend_machine::term::Addr;
use bend_runtime::Error;
use bend_runtime::schedule::{Accelerator, Validity};

use self::mirrors::Mirrors;
use crate::driver::{self, Device, Kernel, Pinned, PooledBuffer, Shape};

pub struct GridDevice {
    /// Each with whether it may stop the run.
    kernels: Vec<(Kernel, bool)>,
    mirrors: Mirrors,
    workspace: PooledBuffer,
    report: Pinned<{ size_of::<Report>() / 8 }>,
    /// The number of waits so far at the last launch, and at the last that may stop the run. Each wait is for all that
    /// was queued before it.
    launched_at: Option<u64>,
    may_have_failed_at: Option<u64>,
    sites: Vec<String>,
    device: Device,
}

impl GridDevice {
    /// `kernels` names those of `source` in the order of their numbers, and says whether each may stop the run.
    pub fn new(device: Device, source: &str, kernels: &[(String, bool)], sites: Vec<String>) -> Result<Self, Error> {
        let names: Vec<_> = kernels.iter().map(|(name, _)| name.as_str()).collect();
        let module = device.load(&(driver::settings::chunk_limit()? + source), &names)?;
        let kernels = kernels.iter().map(|(name, may_fail)| Ok((module.kernel(name)?, *may_fail)));
        device.keep_pooled_memory()?;
        let workspace = device.allocate_pooled(size_of::<Workspace>() / 8)?;
        workspace.fill(&[0])?;
        Ok(GridDevice {
            kernels: kernels.collect::<Result<_, driver::Error>>()?,
            mirrors: Mirrors::default(),
            workspace,
            report: device.allocate_pinned()?,
            launched_at: None,
            may_have_failed_at: None,
            sites,
            device,
        })
    }

    fn waits(&self) -> Option<u64> {
        Some(self.device.counters().host_waits)
    }

    /// The fail-stop of a kernel that the host has waited for.
    fn reported(&self) -> Result<(), Error> {
        if self.may_have_failed_at == self.waits() {
            return Ok(());
        }
        let [cause, first, second, site] = self.report.read();
        Error::from_code(cause, [first, second], &self.sites, site).map_or(Ok(()), Err)
    }

    fn wait_if(&self, is_due: bool) -> Result<(), Error> {
        if is_due {
            self.device.wait()?;
        }
        self.reported()
    }
}

impl Accelerator for GridDevice {
    fn defer_fill(&mut self, block: Addr, pattern: &[u8]) {
        self.mirrors.defer_fill(block, pattern);
    }

    fn to_device(&mut self, block: Addr, cells: &[u64], writes: bool) -> Result<(u64, Validity), Error> {
        Ok(self.mirrors.move_to_device(&self.device, block, cells, writes)?)
    }

    fn to_host(&mut self, block: Addr, cells: &mut [u64], writes: bool) -> Result<Validity, Error> {
        let validity = self.mirrors.move_to_host(block, cells, writes)?;
        self.reported().map(|()| validity)
    }

    fn peek(&mut self, block: Addr, cells: &mut [u64], words: Range<usize>) -> Result<Validity, Error> {
        let validity = self.mirrors.peek(block, cells, words)?;
        self.reported().map(|()| validity)
    }

    fn release(&mut self, block: Addr) {
        self.mirrors.release(block);
    }

    unsafe fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Error> {
        // SAFETY: by the caller's promise.
        Ok(unsafe { self.device.enqueue_copy(to, from, bytes) }?)
    }

    unsafe fn launch(&mut self, kernel: u32, blocks: u32, shared_bytes: u32, arguments: &[u64]) -> Result<(), Error> {
        self.reported()?;
        let (kernel, may_fail) = &self.kernels[kernel as usize];
        let arguments = [&[self.workspace.address(), self.report.address()], arguments].concat();
        // SAFETY: every kernel of `grid.cuh` starts with these two parameters, and the caller vouches for the rest.
        unsafe { kernel.enqueue(Shape { shared_bytes, ..Shape::linear(blocks, GRID_BLOCK_SIZE) }, &arguments) }?;
        self.launched_at = self.waits();
        if *may_fail {
            self.may_have_failed_at = self.launched_at;
        }
        Ok(())
    }

    fn check(&mut self) -> Result<(), Error> {
        self.wait_if(self.may_have_failed_at == self.waits())
    }

    fn finish(&mut self) -> Result<Vec<(&'static str, u64)>, Error> {
        self.wait_if(self.launched_at == self.waits())?;
        let mut figures = self.device.counters().figures();
        if let Some(counts) = self.device.kernel_counts() {
            figures.extend([("block_barriers", counts.block_barriers), ("sectors", counts.sectors)]);
            figures.push(("bank_conflicts", counts.bank_conflicts));
        }
        Ok(figures)
    }
}
