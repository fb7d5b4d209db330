//! NVIDIA's run-time compiler, opened on first use. It needs no driver or GPU.

mod calls;
mod library;
mod locate;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::{fmt, fs};

pub use library::Nvrtc;

use crate::{Cache, Key};

/// The first with `__nv_atomic_load_n`.
pub const OLDEST: Version = Version { major: 12, minor: 8 };
/// From here on NVRTC has a cache of its own, for which it starts the driver. Ours makes that needless.
const FIRST_WITH_CACHE: Version = Version { major: 12, minor: 9 };

const OPTIONS: &[&str] = &[
    "--std=c++17",
    "--device-as-default-execution-space",
    // Floats get the CPU's bits: nothing is fused, flushed or approximated.
    "--fmad=false",
    "--ftz=false",
    "--prec-div=true",
    "--prec-sqrt=true",
    // Generated code has variables that it never reads.
    "--diag-suppress=177,550",
    "--ptxas-options=-v",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "no NVRTC, NVIDIA's run-time compiler, of version {OLDEST} or later ({0}); run `pip install \
         nvidia-cuda-nvrtc==13.0.88` (`nvidia-cuda-nvrtc-cu12` for a driver before 580), or set BEND_NVRTC to the \
         folder of libnvrtc.so"
    )]
    Missing(String),
    #[error("BEND_NVRTC does not name a folder with NVRTC {OLDEST} or later: {0}")]
    BadSetting(String),
    #[error("NVRTC cannot compile the device code for sm_{architecture}:\n{log}")]
    Failed { architecture: u32, log: String },
}

pub struct Compiled {
    pub cubin: Vec<u8>,
    pub ptx: String,
    /// Warnings, and each function's registers, stack frame, spills and shared memory.
    pub log: String,
}

/// The NVRTC in `$BEND_NVRTC` or, if that is not set, the first in the usual places.
pub fn installed() -> Result<&'static Nvrtc, Error> {
    static INSTALLED: LazyLock<Result<Nvrtc, Error>> = LazyLock::new(|| locate::find(u32::MAX));
    INSTALLED.as_ref().map_err(Error::clone)
}

/// The first whose cubins a driver for this major version of CUDA can load, or else any.
pub fn for_driver(cuda: u32) -> Result<&'static Nvrtc, Error> {
    static OLDER: LazyLock<Result<Nvrtc, Error>> = LazyLock::new(|| locate::find(OLDEST.major));
    let first = installed()?;
    Ok(if first.version().major > cuda { OLDER.as_ref().unwrap_or(first) } else { first })
}

pub fn compile_with(nvrtc: &Nvrtc, source: &str, architecture: u32) -> Result<Compiled, Error> {
    compile_in(&Cache::of_user(), nvrtc, source, architecture)
}

/// Compiles `source` for `sm_{architecture}`, or finds it compiled.
pub fn compile(source: &str, architecture: u32) -> Result<Compiled, Error> {
    compile_with(installed()?, source, architecture)
}

fn compile_in(cache: &Cache, nvrtc: &Nvrtc, source: &str, architecture: u32) -> Result<Compiled, Error> {
    let target = format!("--gpu-architecture=sm_{architecture}");
    let mut options = [OPTIONS, &[&target]].concat();
    if nvrtc.version() >= FIRST_WITH_CACHE {
        options.push("--no-cache");
    }
    let key = Key::new("nvrtc and ptx").with(nvrtc.version().to_string()).with_tool(nvrtc.path());
    let key = key.with_all(options.iter()).with(source);
    if let Some(compiled) = cache.get(key.clone()).and_then(|entry| Compiled::from_entry(entry.contents())) {
        return Ok(compiled);
    }
    let compiled = nvrtc.compile(source, &options).map_err(|log| Error::Failed { architecture, log })?;
    // The result is in memory, so a cache that cannot be written costs only time.
    _ = cache.insert(key, |path| Ok(fs::write(path, compiled.to_entry())?));
    Ok(compiled)
}

/// A cache entry is the log, the PTX and the cubin, with a zero byte after each text.
impl Compiled {
    fn to_entry(&self) -> Vec<u8> {
        [self.log.as_bytes(), &[0], self.ptx.as_bytes(), &[0], &self.cubin].concat()
    }

    fn from_entry(entry: &[u8]) -> Option<Self> {
        let mut parts = entry.splitn(3, |&byte| byte == 0);
        let [log, ptx] = [parts.next()?, parts.next()?].map(|text| String::from_utf8_lossy(text).into_owned());
        Some(Self { log, ptx, cubin: parts.next()?.to_vec() })
    }
}
