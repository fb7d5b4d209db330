//! A program whose defs are called one at a time, from any thread and from another language.

pub(crate) mod device;
mod engines;
mod snapshot;
mod unit;

use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{process, thread};

use bend_cuda::driver::Device;
use bend_lang::{Failure, Unexported};
use bend_net::interface::Signature;
use bend_runtime::call::{Answer, Arguments};
use bend_runtime::schedule::ShouldStop;

use self::engines::Engines;
use self::snapshot::Snapshot;
pub use self::unit::Unit;
use crate::run::emulation_warning;
use crate::{Backend, Context, Error, Options};

/// Why a program did not become a [`Module`].
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Platform(#[from] Error),
}

type Compile = Box<dyn Fn(&Signature) -> Result<Unit, Error> + Send + Sync>;

pub struct Module {
    signatures: Vec<Signature>,
    unexported: Vec<Unexported>,
    /// For each def.
    versions: Vec<Versions>,
    /// Nothing, if all its code was built beforehand.
    compile: Option<Compile>,
    /// The process in which a thread is compiling, or zero. A lock would stay shut in a child of `fork`.
    compiling: AtomicU32,
    engines: Engines,
}

/// A list that only grows, so a call takes no lock.
type Versions = OnceLock<Box<Version>>;

/// A def's code for some of the strides that its arguments may have.
struct Version {
    unit: Arc<Unit>,
    export: usize,
    next: Versions,
}

impl Context {
    /// Checks a program. Each def is compiled when it is first called, from the files as they are now.
    ///
    /// With `text`, that stands for the file, which need not exist.
    pub fn module(&self, file: &Path, text: Option<String>) -> Result<Module, LoadError> {
        let (snapshot, (signatures, unexported)) = with_large_stack(|| {
            let exports = Snapshot::take(file, text).map(|(snapshot, checked)| (snapshot, checked.exports()));
            exports.map_err(|failure: Failure| LoadError::Refused(failure.to_string()))
        })??;
        let backend = self.options().backend;
        if let Backend::Cuda(choice) = backend {
            emulation_warning(&Device::open(choice).map_err(Error::from)?).inspect(|warning| self.warn(warning));
        }
        let compile = move |signature: &Signature| with_large_stack(|| Unit::compile(&snapshot, signature, backend))?;
        Ok(Module { unexported, compile: Some(Box::new(compile)), ..Module::new(signatures, self.options()) })
    }

    /// The exports of the first unit. The others have some of the same, for other strides.
    pub fn module_of_units(&self, units: &[Arc<Unit>]) -> Module {
        let signatures = units[0].exports().iter().map(|export| export.signature.clone());
        let module = Module::new(signatures.collect(), self.options());
        for unit in units {
            for (index, export) in unit.exports().iter().enumerate() {
                let def = module.signatures.iter().position(|signature| signature.name == export.signature.name);
                def.inspect(|&def| _ = module.add_version(def, Arc::clone(unit), index));
            }
        }
        module
    }
}

impl Module {
    fn new(signatures: Vec<Signature>, options: &Options) -> Module {
        Module {
            versions: signatures.iter().map(|_| OnceLock::new()).collect(),
            signatures,
            unexported: Vec::new(),
            compile: None,
            compiling: AtomicU32::new(0),
            engines: Engines::new(options),
        }
    }

    /// A def's number is its place here.
    pub fn signatures(&self) -> &[Signature] {
        &self.signatures
    }

    pub fn unexported(&self) -> &[Unexported] {
        &self.unexported
    }

    /// After an error, an array that the def writes in place holds whatever had been written.
    pub fn call(
        &self,
        def: usize,
        arguments: &Arguments,
        should_stop: Option<ShouldStop>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Answer, Error> {
        let version = self.find(def, arguments).map_or_else(|| self.compile(def, arguments, warn), Ok)?;
        version.unit.call(version.export, &self.engines, arguments, should_stop)
    }

    /// Code for any stride serves for a stride of one, but only if no better can be made.
    fn find(&self, def: usize, arguments: &Arguments) -> Option<&Version> {
        std::iter::successors(self.versions[def].get(), |version| version.next.get()).map(Box::as_ref).find(|version| {
            let mut params = version.unit.exports()[version.export].signature.params.iter().enumerate();
            params.all(|(index, param)| {
                param.is_strided == arguments.is_strided(index) || (param.is_strided && self.compile.is_none())
            })
        })
    }

    #[cold]
    fn compile(&self, def: usize, arguments: &Arguments, warn: &mut dyn FnMut(&str)) -> Result<&Version, Error> {
        let compile = self.compile.as_ref().expect("a module that was built has code for every stride");
        let mut signature = self.signatures[def].clone();
        signature
            .params
            .iter_mut()
            .enumerate()
            .for_each(|(index, param)| param.is_strided = arguments.is_strided(index));
        while self.compiling.swap(process::id(), Acquire) == process::id() {
            thread::sleep(Duration::from_millis(5));
        }
        let version = self.find(def, arguments).map(Ok).unwrap_or_else(|| {
            let unit = compile(&signature)?;
            unit.warnings.iter().for_each(|warning| warn(warning));
            Ok(self.add_version(def, Arc::new(unit), 0))
        });
        self.compiling.store(0, Release);
        version
    }

    /// One thread at a time.
    fn add_version(&self, def: usize, unit: Arc<Unit>, export: usize) -> &Version {
        let mut end = &self.versions[def];
        while let Some(version) = end.get() {
            end = &version.next;
        }
        end.get_or_init(|| Box::new(Version { unit, export, next: OnceLock::new() }))
    }
}

/// The passes recurse once for each nested match. And loading rules sets the floating-point modes of the thread.
pub(crate) fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("compiler".into()).stack_size(128 << 20).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::Platform(format!("cannot start a thread: {error}")))?;
        thread.join().map_err(|_| Error::platform("internal error: the compiler panicked"))
    })
}
