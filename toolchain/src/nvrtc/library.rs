//! The calls into `libnvrtc.so`, with the signatures of `nvrtc.h`.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::ptr;

use libloading::Library;

use super::calls::recursive_function;
use super::{Compiled, OLDEST, Version};
use crate::{library_at, loader_message};

type Program = *mut c_void;
type Text = *const c_char;
type Status = i32;
/// The two calls that fetch one of a program's outputs: its size, and then its bytes.
type Output = (unsafe extern "C" fn(Program, *mut usize) -> Status, unsafe extern "C" fn(Program, *mut u8) -> Status);

pub struct Nvrtc {
    path: PathBuf,
    version: Version,
    architectures: Vec<u32>,
    create: unsafe extern "C" fn(*mut Program, Text, Text, i32, *const Text, *const Text) -> Status,
    compile: unsafe extern "C" fn(Program, i32, *const Text) -> Status,
    destroy: unsafe extern "C" fn(*mut Program) -> Status,
    describe: unsafe extern "C" fn(Status) -> Text,
    log: Output,
    ptx: Output,
    cubin: Output,
    /// The functions above are valid while this is open.
    _library: Library,
    _builtins: Option<Library>,
}

impl Nvrtc {
    /// Opens a file, or a bare name on the loader's path.
    pub(super) fn open(file: &Path) -> Result<Self, String> {
        // SAFETY: this is NVIDIA's library, whose initialisers ask nothing of us. Each type is the one in `nvrtc.h`,
        // and the pointers passed lead to integers, or to as many as were counted.
        unsafe {
            let library = Library::new(file).map_err(|error| loader_message(&error))?;
            let get_version: unsafe extern "C" fn(*mut u32, *mut u32) -> Status = symbol(&library, "nvrtcVersion")?;
            let path = library_at(get_version as *const c_void).map_or_else(|| file.to_owned(), |(path, _)| path);
            let mut version = Version { major: 0, minor: 0 };
            get_version(&mut version.major, &mut version.minor);
            if version < OLDEST {
                return Err(format!("{} is version {version}", path.display()));
            }

            type Query = unsafe extern "C" fn(*mut u32) -> Status;
            let mut count = 0;
            symbol::<Query>(&library, "nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            symbol::<Query>(&library, "nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());

            Ok(Self {
                // NVRTC opens this by its bare name, which finds it outside the loader's path only if it is open.
                _builtins: Library::new(path.with_file_name(format!("libnvrtc-builtins.so.{version}"))).ok(),
                path,
                version,
                architectures,
                create: symbol(&library, "nvrtcCreateProgram")?,
                compile: symbol(&library, "nvrtcCompileProgram")?,
                destroy: symbol(&library, "nvrtcDestroyProgram")?,
                describe: symbol(&library, "nvrtcGetErrorString")?,
                log: (symbol(&library, "nvrtcGetProgramLogSize")?, symbol(&library, "nvrtcGetProgramLog")?),
                ptx: (symbol(&library, "nvrtcGetPTXSize")?, symbol(&library, "nvrtcGetPTX")?),
                cubin: (symbol(&library, "nvrtcGetCUBINSize")?, symbol(&library, "nvrtcGetCUBIN")?),
                _library: library,
            })
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// The `sm_` numbers that it compiles for.
    pub fn architectures(&self) -> &[u32] {
        &self.architectures
    }

    /// Fails with the compiler's log.
    pub(super) fn compile(&self, source: &str, options: &[&str]) -> Result<Compiled, String> {
        let c_string = |text: &str| CString::new(text).map_err(|_| "the source holds a zero byte".to_owned());
        let source = c_string(source)?;
        let options = options.iter().copied().map(c_string).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<Text> = options.iter().map(|option| option.as_ptr()).collect();
        let mut program = ptr::null_mut();
        // SAFETY: the strings outlive the calls, and the program is used only between its creation and destruction.
        unsafe {
            let name = c"device.cu".as_ptr();
            self.check((self.create)(&mut program, source.as_ptr(), name, 0, ptr::null(), ptr::null()))?;
            let outcome = self.check((self.compile)(program, options.len() as i32, options.as_ptr()));
            let ptx = outcome.and_then(|()| self.fetch(program, self.ptx));
            let ptx = ptx.map(|ptx| String::from_utf8_lossy(&ptx).replace('\0', ""));
            let cubin = ptx.and_then(|ptx| match recursive_function(&ptx) {
                Some(name) => Err(format!("{name} is recursive, which device code must not be")),
                None => self.fetch(program, self.cubin).map(|cubin| (cubin, ptx.clone())),
            });
            let log = self.fetch(program, self.log).unwrap_or_default();
            (self.destroy)(&mut program);
            let log = String::from_utf8_lossy(&log).replace('\0', "");
            match cubin {
                Ok((cubin, ptx)) => Ok(Compiled { cubin, ptx, log }),
                Err(status) => Err(log + &status),
            }
        }
    }

    /// # Safety
    /// `program` is alive.
    unsafe fn fetch(&self, program: Program, (get_size, get_bytes): Output) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the program is alive, by the caller's promise.
        self.check(unsafe { get_size(program, &mut size) })?;
        let mut bytes = vec![0; size];
        // SAFETY: likewise, and the buffer has the size that was asked for.
        self.check(unsafe { get_bytes(program, bytes.as_mut_ptr()) })?;
        Ok(bytes)
    }

    fn check(&self, status: Status) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: it gives a static C string for any status.
        Err(unsafe { CStr::from_ptr((self.describe)(status)) }.to_string_lossy().into_owned())
    }
}

/// # Safety
/// `F` is the type of the function `name`, and is not called once `library` is closed.
unsafe fn symbol<F: Copy>(library: &Library, name: &str) -> Result<F, String> {
    // SAFETY: by the caller's promise.
    unsafe { library.get(name) }.map(|function| *function).map_err(|error| loader_message(&error))
}
