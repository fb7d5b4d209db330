//! A safe interface to a GPU or its emulator. Both are driven by the same calls to cust.
//!
//! Device source is one text without `#include`. `emulator/cpp/device.h` lists what it may use of CUDA.

mod buffer;
mod card;
mod error;
mod forward;
mod image;
mod kernel;
mod pinned;
mod pooled;
pub mod settings;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cust::context::Context;
use cust::device::DeviceAttribute;
use cust::stream::{Stream, StreamFlags};

pub use bend_emulator::EmulatorSettings;
use bend_emulator::{self as emulator, Emulator, KernelCounts};
use bend_toolchain::nvrtc::{self, Nvrtc};
pub use buffer::Buffer;
use card::Card;
pub use error::Error;
use forward::Driver;
pub use image::Image;
pub use kernel::{Kernel, Module, Shape};
pub use pinned::Pinned;
pub use pooled::PooledBuffer;

/// What runs the CUDA back end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if one is usable, and otherwise the emulator.
    #[default]
    Auto,
    Gpu,
    Emulator,
}

/// The traffic between the host and a device since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub launches: u64,
    /// One for each wait for the stream, and for each copy to or from the host.
    pub host_waits: u64,
    pub bytes_to_device: u64,
    pub bytes_to_host: u64,
}

/// An open device. It stays on the thread that opened it, and lives as long as its buffers and kernels.
pub struct Device {
    connection: Rc<Connection>,
    /// The emulator has none.
    card: Option<(Card, Code)>,
    fallback_reason: Option<String>,
}

/// Where a card's code comes from.
enum Code {
    Compiler(&'static Nvrtc),
    Built(Vec<u8>),
}

/// What a device shares with its buffers and kernels. The fields are dropped in this order.
struct Connection {
    /// A blocking stream: its launches are ordered with the copies and fills of the default stream.
    stream: Stream,
    _context: Context,
    driver: Driver,
    multiprocessors: u32,
    counters: Cell<Counters>,
}

impl Device {
    /// Opens the first GPU, or an emulator shaped by `BEND_EMULATOR_BLOCKS` and `BEND_EMULATOR_SEED`.
    pub fn open(choice: DeviceChoice) -> Result<Self, Error> {
        let emulated = || Self::emulated(settings::emulator_from(settings::environment)?);
        match choice {
            DeviceChoice::Gpu => Self::gpu(),
            DeviceChoice::Emulator => emulated(),
            DeviceChoice::Auto => {
                Self::gpu().or_else(|reason| Ok(Self { fallback_reason: Some(reason.to_string()), ..emulated()? }))
            }
        }
    }

    /// Opens an emulator, whatever the environment says.
    pub fn emulated(settings: EmulatorSettings) -> Result<Self, Error> {
        let program = Emulator::program()?;
        let emulator = Emulator::start(&program, settings).map_err(|it| Error::call("start the emulator", it))?;
        Self::connect(Driver::Emulator(Rc::new(RefCell::new(emulator))), None)
    }

    fn gpu() -> Result<Self, Error> {
        let driver = Driver::nvidia()?;
        let card = Card::query(&driver)?;
        card.check()?;
        let compiler = nvrtc::for_driver(card.cuda)?;
        card.check_compiler(compiler.version(), compiler.architectures())?;
        Self::connect(driver, Some((card, Code::Compiler(compiler))))
    }

    /// Opens the first GPU for code that has been built, which then stands for whatever source is loaded.
    pub fn for_images(images: &[Image]) -> Result<Self, Error> {
        let driver = Driver::nvidia()?;
        let card = Card::query(&driver)?;
        card.check()?;
        let code = Code::Built(card.choose(images)?.bytes.clone());
        Self::connect(driver, Some((card, code)))
    }

    pub fn require_cooperation(&self) -> Result<(), Error> {
        self.card.as_ref().map_or(Ok(()), |(card, _)| card.check_cooperation())
    }

    /// Has the driver's pool keep the memory that is freed. It would otherwise give it back at every wait.
    pub fn keep_pooled_memory(&self) -> Result<(), Error> {
        let (mut pool, mut most) = (std::ptr::null_mut(), u64::MAX);
        // SAFETY: `pool` is for the result, and the attribute takes a `u64`.
        self.connection.driver.call("open the device's pool of memory", || unsafe {
            forward::checked(cust::sys::cuDeviceGetDefaultMemPool(&mut pool, 0))?;
            let attribute = cust::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            forward::checked(cust::sys::cuMemPoolSetAttribute(pool, attribute, (&raw mut most).cast()))
        })
    }

    fn connect(driver: Driver, card: Option<(Card, Code)>) -> Result<Self, Error> {
        let (multiprocessors, stream, context) = driver.call("open the device", || {
            cust::init(cust::CudaFlags::empty())?;
            let device = cust::device::Device::get_device(0)?;
            let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)?.cast_unsigned();
            let context = Context::new(device)?;
            Ok((multiprocessors, Stream::new(StreamFlags::DEFAULT, None)?, context))
        })?;
        let connection =
            Rc::new(Connection { stream, _context: context, driver, multiprocessors, counters: Cell::default() });
        Ok(Self { connection, card, fallback_reason: None })
    }

    /// Why `DeviceChoice::Auto` found no GPU, if it found none.
    pub fn fallback_reason(&self) -> Option<&str> {
        self.fallback_reason.as_deref()
    }

    pub fn counters(&self) -> Counters {
        self.connection.counters.get()
    }

    /// In bytes.
    pub fn free_memory(&self) -> Result<u64, Error> {
        let (free, _total) = self.connection.driver.call("measure device memory", cust::memory::mem_get_info)?;
        Ok(free as u64)
    }

    /// The contents are undefined.
    pub fn allocate(&self, bytes: u64) -> Result<Buffer, Error> {
        Buffer::allocate(&self.connection, bytes)
    }

    pub fn allocate_pinned<const WORDS: usize>(&self) -> Result<Pinned<WORDS>, Error> {
        Pinned::allocate(&self.connection)
    }

    pub fn allocate_pooled(&self, words: usize) -> Result<PooledBuffer, Error> {
        PooledBuffer::allocate(&self.connection, words)
    }

    /// Compiles `source`, or finds it compiled, and loads it. `kernels` are the ones that will be asked for.
    pub fn load(&self, source: &str, kernels: &[&str]) -> Result<Rc<Module>, Error> {
        let load = |image: &[u8]| Module::load(&self.connection, image);
        match &self.card {
            Some((card, Code::Compiler(compiler))) => {
                load(&nvrtc::compile_with(compiler, source, card.architecture)?.cubin)
            }
            Some((_, Code::Built(image))) => load(image),
            None => load(emulator::compile(source, kernels)?.path().as_os_str().as_encoded_bytes()),
        }
    }

    /// Queues a copy behind the launches.
    ///
    /// # Safety
    /// Both ranges are device memory, and they do not overlap.
    pub unsafe fn enqueue_copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), Error> {
        let Connection { driver, stream, .. } = &*self.connection;
        // SAFETY: by the caller's promise.
        driver.call("copy device memory", || unsafe {
            forward::checked(cust::sys::cuMemcpyDtoDAsync_v2(to, from, bytes as usize, stream.as_inner()))
        })
    }

    /// Waits for all that has been queued.
    pub fn wait(&self) -> Result<(), Error> {
        self.connection.wait()
    }

    /// What the kernels have done, which only the emulator can tell.
    pub fn kernel_counts(&self) -> Option<KernelCounts> {
        match &self.connection.driver {
            Driver::Emulator(emulator) => Some(emulator.borrow().counts()),
            Driver::Nvidia => None,
        }
    }
}

impl Counters {
    /// For `--stats`.
    pub fn figures(self) -> Vec<(&'static str, u64)> {
        let Counters { launches, host_waits, bytes_to_device, bytes_to_host } = self;
        vec![
            ("launches", launches),
            ("host_waits", host_waits),
            ("bytes_to_device", bytes_to_device),
            ("bytes_to_host", bytes_to_host),
        ]
    }
}

impl Connection {
    fn wait(&self) -> Result<(), Error> {
        self.count(|counters| counters.host_waits += 1);
        self.driver.call("run the kernel", || self.stream.synchronize())
    }

    fn count(&self, change: impl FnOnce(&mut Counters)) {
        let mut counters = self.counters.get();
        change(&mut counters);
        self.counters.set(counters);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.select();
    }
}

/// The first GPU and its driver, if they suit the kernels.
pub fn describe_card() -> Result<String, Error> {
    let card = Card::query(&Driver::nvidia()?)?;
    card.check()?;
    Ok(format!("{} (sm_{}), with a driver for CUDA {}", card.name, card.architecture, card.cuda))
}

/// Whether NVIDIA's driver can be loaded.
pub fn find_driver() -> Result<(), Error> {
    Driver::nvidia().map(drop)
}
