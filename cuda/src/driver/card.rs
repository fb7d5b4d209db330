//! Whether the first GPU, its driver and NVRTC can run our kernels together.

use cust::device::{Device, DeviceAttribute};
use cust::sys::{CUdevice_attribute, CUresult};
use cust::{CudaApiVersion, CudaFlags};

use super::forward::{Driver, checked};
use super::{Error, Image};
use bend_toolchain::nvrtc::{self, Version};

/// Volta: the first to schedule a warp's threads independently, and to have acquire loads and `__nanosleep`.
pub(super) const OLDEST_ARCHITECTURE: u32 = 70;

pub(super) struct Card {
    pub(super) name: String,
    /// The compute capability as an `sm_` number.
    pub(super) architecture: u32,
    pub(super) cooperative: bool,
    /// The major version of CUDA that the driver supports.
    pub(super) cuda: u32,
}

impl Card {
    pub(super) fn query(driver: &Driver) -> Result<Self, Error> {
        let card = driver.call("query the GPU", || {
            cust::init(CudaFlags::empty())?;
            let device = Device::get_device(0)?;
            let major = device.get_attribute(DeviceAttribute::ComputeCapabilityMajor)?;
            let minor = device.get_attribute(DeviceAttribute::ComputeCapabilityMinor)?;
            let (mut cooperative, attribute) = (0, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
            // SAFETY: the pointer leads to an integer for the result.
            checked(unsafe { cust::sys::cuDeviceGetAttribute(&mut cooperative, attribute, device.as_raw()) })?;
            Ok(Self {
                name: device.name()?,
                architecture: (10 * major + minor).cast_unsigned(),
                cooperative: cooperative != 0,
                cuda: CudaApiVersion::get()?.major().cast_unsigned(),
            })
        });
        card.map_err(|error| match error {
            _ if error.is(CUresult::CUDA_ERROR_STUB_LIBRARY) => Error::NoDriver("libcuda.so.1 is only a stub".into()),
            Error::Call { status, detail, .. } => Error::NoDevice(format!("{detail}, CUDA error {status}")),
            _ => error,
        })
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let Self { name, architecture, cuda, .. } = self;
        if *architecture < OLDEST_ARCHITECTURE {
            let hint = format!("use a card of sm_{OLDEST_ARCHITECTURE} (Volta) or later");
            return unsuitable(format!("{name} (sm_{architecture}) is too old"), hint);
        }
        if *cuda < nvrtc::OLDEST.major {
            let hint = format!("update it to one for CUDA {} or later", nvrtc::OLDEST.major);
            return unsuitable(format!("the NVIDIA driver, for CUDA {cuda}, is too old"), hint);
        }
        Ok(())
    }

    /// Only the net evaluator needs it.
    pub(super) fn check_cooperation(&self) -> Result<(), Error> {
        if self.cooperative {
            return Ok(());
        }
        let hint = "use the card directly, not through a virtual GPU that forbids it";
        unsuitable(format!("{} does not offer cooperative launch, which the net evaluator needs", self.name), hint)
    }

    /// A cubin runs on the later cards of its own generation, and the driver compiles PTX for any later one.
    pub(super) fn choose<'a>(&self, images: &'a [Image]) -> Result<&'a Image, Error> {
        let Self { name, architecture, cuda, .. } = self;
        let runs = |image: &&Image| {
            image.architecture <= *architecture && (image.is_ptx || image.architecture / 10 == architecture / 10)
        };
        let refusal = |problem, hint: &str| Error::Unsuitable { problem, hint: hint.into() };
        match images.iter().filter(runs).max_by_key(|image| (!image.is_ptx, image.architecture)) {
            Some(image) if image.cuda <= *cuda => Ok(image),
            Some(image) => Err(refusal(
                format!("the program was built for CUDA {}, and the NVIDIA driver is for CUDA {cuda}", image.cuda),
                "update the driver, or build with an older NVRTC",
            )),
            None => Err(refusal(
                format!("the program has no code for {name} (sm_{architecture})"),
                "build it with `nvidia-cuda-nvrtc-cu12`, which knows older cards",
            )),
        }
    }

    /// A driver loads the cubins of every NVRTC up to its own major version.
    pub(super) fn check_compiler(&self, version: Version, supported: &[u32]) -> Result<(), Error> {
        let Self { name, architecture, cuda, .. } = self;
        let older = "`pip install nvidia-cuda-nvrtc-cu12` and set BEND_NVRTC to its lib folder";
        if version.major > *cuda {
            let problem = format!("NVRTC {version} is too new for the NVIDIA driver, which is for CUDA {cuda}");
            return unsuitable(problem, format!("update the driver, or install NVRTC {cuda} and set BEND_NVRTC to it"));
        }
        if supported.contains(architecture) {
            return Ok(());
        }
        let card_is_older = supported.iter().all(|known| known > architecture);
        let hint = if card_is_older { older } else { "install a newer NVRTC and set BEND_NVRTC to its folder" };
        unsuitable(format!("NVRTC {version} cannot compile for {name} (sm_{architecture})"), hint)
    }
}

fn unsuitable(problem: String, hint: impl Into<String>) -> Result<(), Error> {
    Err(Error::Unsuitable { problem, hint: hint.into() })
}
