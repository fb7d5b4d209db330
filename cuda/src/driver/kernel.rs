use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::rc::Rc;

use cust::sys::{self, CUfunction, CUmodule};

use super::forward::checked;
use super::{Connection, Error};

/// Loaded device code.
pub struct Module {
    handle: CUmodule,
    connection: Rc<Connection>,
}

/// A kernel of a module.
pub struct Kernel {
    /// Valid as long as the module.
    function: CUfunction,
    module: Rc<Module>,
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    /// Of dynamic shared memory, for each block.
    pub shared_bytes: u32,
}

impl Shape {
    pub fn linear(blocks: u32, threads: u32) -> Shape {
        Shape { blocks: [blocks, 1, 1], threads: [threads, 1, 1], shared_bytes: 0 }
    }
}

impl Module {
    pub(super) fn load(connection: &Rc<Connection>, image: &[u8]) -> Result<Rc<Module>, Error> {
        let (image, mut handle) = ([image, &[0]].concat(), ptr::null_mut());
        // SAFETY: the image ends in a zero byte, and there are no options. cust's own loader passes dangling pointers
        // for those, which a profiler follows.
        let load = || unsafe {
            checked(sys::cuModuleLoadDataEx(&mut handle, image.as_ptr().cast(), 0, ptr::null_mut(), ptr::null_mut()))
        };
        connection.driver.call("load the kernel", load)?;
        Ok(Rc::new(Module { handle, connection: Rc::clone(connection) }))
    }

    /// An `extern "C"` kernel.
    pub fn kernel(self: &Rc<Module>, name: &str) -> Result<Kernel, Error> {
        let (name, mut function) = (CString::new(name).expect("a kernel's name is an identifier"), ptr::null_mut());
        // SAFETY: the module is loaded, and `function` is for the result.
        let find = || checked(unsafe { sys::cuModuleGetFunction(&mut function, self.handle, name.as_ptr()) });
        self.connection.driver.call("load the kernel", find)?;
        Ok(Kernel { function, module: Rc::clone(self) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.connection.driver.select();
        // SAFETY: no kernel of it is left. The driver lets those that are queued finish.
        unsafe { sys::cuModuleUnload(self.handle) };
    }
}

impl Kernel {
    /// The most blocks of so many threads that run at once, and so the largest cooperative grid.
    pub fn resident_blocks(&self, threads: u32) -> Result<u32, Error> {
        let (connection, mut blocks) = (&self.module.connection, 0);
        // SAFETY: the function is loaded, and `blocks` is for the result.
        connection.driver.call("load the kernel", || unsafe {
            checked(sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, self.function, threads as i32, 0))
        })?;
        if blocks > 0 { Ok(blocks as u32 * connection.multiprocessors) } else { Err(Error::BlockSize(threads)) }
    }

    /// Sets a `__constant__` variable of exactly this size, for all later launches.
    pub fn set_constant(&self, name: &CStr, words: &[u64]) -> Result<(), Error> {
        let (connection, mut address, mut size) = (&self.module.connection, 0, 0);
        connection.count(|counters| {
            counters.host_waits += 1;
            counters.bytes_to_device += size_of_val(words) as u64;
        });
        // SAFETY: the module is loaded, the first two pointers are for results, and the copy reads only `words`.
        connection.driver.call("set a constant", || unsafe {
            checked(sys::cuModuleGetGlobal_v2(&mut address, &mut size, self.module.handle, name.as_ptr()))?;
            assert_eq!(size, size_of_val(words));
            checked(sys::cuMemcpyHtoD_v2(address, words.as_ptr().cast(), size))
        })
    }

    /// Queues a launch, and does not wait. A narrow parameter gets its argument's low bytes.
    ///
    /// # Safety
    /// There is an argument for each parameter, none of which is wider than 8 bytes, and the kernel follows no host
    /// pointer. The emulator checks all this, but a GPU's driver does not.
    pub unsafe fn enqueue(&self, shape: Shape, arguments: &[u64]) -> Result<(), Error> {
        let Shape { blocks: [x, y, z], threads: [i, j, k], shared_bytes } = shape;
        // SAFETY: the function and stream are alive, and the caller vouches for the arguments.
        self.launch(arguments, |stream, arguments| unsafe {
            sys::cuLaunchKernel(self.function, x, y, z, i, j, k, shared_bytes, stream, arguments, ptr::null_mut())
        })
    }

    /// Runs blocks that are all resident at once, and waits for them.
    ///
    /// # Safety
    /// As for [`Kernel::enqueue`].
    pub unsafe fn run_cooperatively(&self, shape: Shape, arguments: &[u64]) -> Result<(), Error> {
        let Shape { blocks: [x, y, z], threads: [i, j, k], shared_bytes } = shape;
        // SAFETY: as in `enqueue`.
        self.launch(arguments, |stream, arguments| unsafe {
            sys::cuLaunchCooperativeKernel(self.function, x, y, z, i, j, k, shared_bytes, stream, arguments)
        })?;
        self.module.connection.wait()
    }

    fn launch(
        &self,
        arguments: &[u64],
        start: impl FnOnce(sys::CUstream, *mut *mut c_void) -> sys::CUresult,
    ) -> Result<(), Error> {
        let connection = &self.module.connection;
        // The driver only reads them, during the call. The emulator counts them by the null pointer after them.
        let pointers = arguments.iter().map(|argument| ptr::from_ref(argument).cast_mut().cast());
        let mut pointers: Vec<*mut c_void> = pointers.chain([ptr::null_mut()]).collect();
        connection.count(|counters| counters.launches += 1);
        connection.driver.call("run the kernel", || checked(start(connection.stream.as_inner(), pointers.as_mut_ptr())))
    }
}
