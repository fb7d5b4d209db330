//! Device code that is compiled beforehand, so that a run needs only the driver.

use std::thread;

use bend_toolchain::nvrtc;

use super::Error;
use super::card::OLDEST_ARCHITECTURE;

/// The first of each generation that gets a cubin, besides the oldest that NVRTC knows. Later ones take the last's PTX.
const GENERATIONS: [u32; 2] = [80, 90];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its `sm_` number.
    pub architecture: u32,
    pub is_ptx: bool,
    /// The major version of CUDA that a driver must have for it.
    pub cuda: u32,
    pub bytes: Vec<u8>,
}

impl Image {
    /// Enough for every card that NVRTC and the kernels both allow.
    pub fn compile_all(source: &str) -> Result<Vec<Image>, Error> {
        let compiler = nvrtc::installed()?;
        let known = compiler.architectures().iter().copied();
        let oldest = known.filter(|known| (OLDEST_ARCHITECTURE..GENERATIONS[0]).contains(known)).min();
        let image = |architecture, is_ptx, bytes| Image { architecture, is_ptx, cuda: compiler.version().major, bytes };
        thread::scope(|scope| {
            let build = |architecture| (architecture, scope.spawn(move || nvrtc::compile(source, architecture)));
            let mut images = Vec::new();
            for (architecture, build) in oldest.into_iter().chain(GENERATIONS).map(build).collect::<Vec<_>>() {
                let compiled = build.join().expect("a build does not panic")?;
                images.push(image(architecture, false, compiled.cubin));
                if GENERATIONS.ends_with(&[architecture]) {
                    images.push(image(architecture, true, compiled.ptx.into_bytes()));
                }
            }
            Ok(images)
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&[self.architecture as u8, self.is_ptx.into(), self.cuda as u8], &self.bytes[..]].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Image> {
        let (&[architecture, is_ptx, cuda], bytes) = bytes.split_first_chunk()?;
        Some(Image { architecture: architecture.into(), is_ptx: is_ptx != 0, cuda: cuda.into(), bytes: bytes.to_vec() })
    }
}
