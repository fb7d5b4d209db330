use std::ffi::{CStr, c_void};
use std::ptr;
use std::rc::Rc;

use cust::memory::CopyDestination;
use cust::module::Module;
use cust::sys::CUfunction;

use super::forward::checked;
use super::{Connection, Device, Error};

/// A loaded kernel, launched cooperatively in blocks of one size.
pub struct Kernel {
    /// Valid as long as the module.
    function: CUfunction,
    module: Module,
    block_size: u32,
    resident_blocks: u32,
    connection: Rc<Connection>,
}

impl Kernel {
    pub(super) fn load(device: &Device, image: &[u8], name: &str, block_size: u32) -> Result<Self, Error> {
        let connection = Rc::clone(&device.connection);
        let (function, occupancy, module) = connection.driver.call("load the kernel", || {
            let module = Module::from_cubin(image, &[])?;
            let function = module.get_function(name)?;
            Ok((function.to_raw(), function.max_active_blocks_per_multiprocessor(block_size.into(), 0)?, module))
        })?;
        match occupancy * device.multiprocessors {
            0 => Err(Error::BlockSize(block_size)),
            resident_blocks => Ok(Self { function, module, block_size, resident_blocks, connection }),
        }
    }

    /// The most blocks that run at once, and so the largest grid that `launch` accepts.
    pub fn resident_blocks(&self) -> u32 {
        self.resident_blocks
    }

    /// Sets a `__constant__` variable of exactly this size, for all later launches.
    pub fn set_constant<const WORDS: usize>(&self, name: &CStr, words: [u64; WORDS]) -> Result<(), Error> {
        self.connection.count(|counters| {
            counters.host_waits += 1;
            counters.bytes_to_device += size_of_val(&words) as u64;
        });
        self.connection.driver.call("set a constant", || self.module.get_global(name)?.copy_from(&words))
    }

    /// Runs `blocks` blocks, all resident at once, and waits for them. A narrow parameter gets its argument's low bytes.
    ///
    /// # Safety
    /// There is an argument for each parameter, none of which is wider than 8 bytes, and the kernel follows no host
    /// pointer. The emulator checks all this, but a GPU's driver does not.
    pub unsafe fn launch(&self, blocks: u32, arguments: &[u64]) -> Result<(), Error> {
        let Connection { driver, stream, .. } = &*self.connection;
        // The emulator counts the arguments by the null pointer after them.
        let pointers = arguments.iter().map(|argument| ptr::from_ref(argument).cast_mut().cast());
        let mut pointers: Vec<*mut c_void> = pointers.chain([ptr::null_mut()]).collect();
        self.connection.count(|counters| {
            counters.launches += 1;
            counters.host_waits += 1;
        });
        driver.call("run the kernel", || {
            let (function, threads, arguments) = (self.function, self.block_size, pointers.as_mut_ptr());
            // SAFETY: the function and stream are alive, and the driver only reads the arguments, during the call.
            // The caller vouches that they suit the kernel.
            checked(unsafe {
                cust::sys::cuLaunchCooperativeKernel(
                    function,
                    blocks,
                    1,
                    1,
                    threads,
                    1,
                    1,
                    0,
                    stream.as_inner(),
                    arguments,
                )
            })?;
            stream.synchronize()
        })
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.connection.driver.select();
    }
}
