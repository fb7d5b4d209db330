//! The way from a file to a finished run.

use std::path::Path;
use std::{fs, io};

use bend_codegen::passes::FIND_LOOPS;
use bend_codegen::{EvaluatorSource, Rules};
use bend_lang::{Checked, Disk, Failure, Main};
use bend_net::{Invalid, ParseError, Program, optimise};
use bend_toolchain::nvrtc;

use crate::kernels::grid_of;
use crate::native::{self, Processor};
use crate::{Backend, Bundle, DeviceChoice, Error, Options, Outcome, run};

/// Why a file did not become a [`Program`].
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("there is no `main` to compile")]
    NoMain,
    #[error(
        "`main` cannot be compiled: it needs `import Base`, and a value that holds no function, type, or erased or \
         dependent field"
    )]
    SymbolicMain,
    /// A body that had passed met a limit when it was checked again, to be compiled.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    TooLarge(#[from] Invalid),
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file}:{line}:{column}: {cause}")]
    Malformed { file: String, line: usize, column: usize, cause: ParseError },
}

pub struct Context {
    options: Options,
    warn: Box<dyn Fn(&str)>,
}

impl Context {
    /// `warn` hears of each fall-back to a slower way of running and, if standard error is a terminal, of a build that a
    /// run has started.
    pub fn new(options: Options, warn: impl Fn(&str) + 'static) -> Context {
        Context { options, warn: Box::new(warn) }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn warn(&self, warning: &str) {
        (self.warn)(warning);
    }

    /// Reads a Bend file and its imports, and checks what a run needs.
    pub fn load(&self, file: &Path) -> Result<Checked, Failure> {
        bend_lang::check_to_run(file, &Disk)
    }

    /// Reads nets in their text form.
    pub fn load_nets(&self, path: &Path) -> Result<Program, CompileError> {
        let file = || path.display().to_string();
        let text = fs::read_to_string(path).map_err(|cause| CompileError::Unreadable { file: file(), cause })?;
        text.parse().map_err(|cause: ParseError| {
            let before = &text[..cause.offset];
            let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
            CompileError::Malformed { file: file(), line: before.split('\n').count(), column, cause }
        })
    }

    /// The optimised nets of `main` and all that it reaches.
    pub fn compile(&self, checked: &Checked) -> Result<Program, CompileError> {
        let is_for_device = matches!(self.options.backend, Backend::Cuda(_));
        if is_for_device
            && let Ok(Some(book)) = checked.lower_for_grids()
            && let Ok(program) = optimise(book)
            && matches!(grid_of(&program), Ok(Ok(_)))
        {
            return Ok(program);
        }
        let lowered = if is_for_device { checked.lower_for_device() } else { checked.lower() };
        match lowered.map_err(|failure| CompileError::Refused(failure.to_string()))? {
            Some(book) => Ok(optimise(book)?),
            None if matches!(checked.main(), Main::Absent) => Err(CompileError::NoMain),
            None => Err(CompileError::SymbolicMain),
        }
    }

    /// The C that the native back end compiles.
    pub fn c_source(&self, program: &Program) -> String {
        program.book().map(|book| native::source(book, Processor::Native)).unwrap_or_default()
    }

    /// The loop IR as it goes to the C printer, or else as it is before any pass that depends on the back end.
    pub fn ir(&self, program: &Program, is_portable: bool) -> String {
        let target = Processor::Native.target();
        let rules =
            |book| if is_portable { Rules::after(book, &target, FIND_LOOPS) } else { Rules::new(book, &target) };
        program.book().map(|book| rules(book).module.to_string()).unwrap_or_default()
    }

    /// What becomes of each loop on the CPU, by its place in the source.
    pub fn loops(&self, program: &Program) -> String {
        program
            .book()
            .map(|book| Rules::new(book, &Processor::Native.target()).report().to_string())
            .unwrap_or_default()
    }

    /// The CUDA that the device back end compiles.
    pub fn cuda_source(&self, program: &Program) -> Result<String, Error> {
        Ok(match grid_of(program)? {
            Ok(grid) => grid.cuda_source(),
            Err(reason) => {
                format!("// This program runs in the net evaluator: {reason}.\n{}", EvaluatorSource::new(program).text)
            }
        })
    }

    /// The loop IR of a program that runs as kernels: the host's functions, and then those of the kernels.
    pub fn device_ir(&self, program: &Program) -> Result<String, Error> {
        let grid = grid_of(program)?.map_err(|reason| Error::Limit(format!("the program has no kernels: {reason}")))?;
        Ok(format!("{}\n{}", grid.host.module, grid.kernels.module))
    }

    /// Compiles that for `sm_{architecture}`, and gives NVRTC's account of its registers and stack.
    pub fn cuda_report(&self, program: &Program, architecture: u32) -> Result<String, Error> {
        nvrtc::compile(&self.cuda_source(program)?, architecture).map(|compiled| compiled.log).map_err(Error::platform)
    }

    /// Runs a program, which prints to the process's own streams.
    pub fn run(&self, program: Program) -> Result<Outcome, Error> {
        run::run(program, &self.options, &self.warn)
    }

    /// As [`Context::run`], but it needs no compiler. The rules cannot check ownership facts.
    pub fn run_bundle(&self, bundle: Bundle) -> Result<Outcome, Error> {
        let mut options = Options { rules: Some(bundle.rules), sanitize: false, ..self.options.clone() };
        if let Some(built) = bundle.device {
            let choice = if built.images.is_empty() { DeviceChoice::Emulator } else { DeviceChoice::Gpu };
            (options.backend, options.built) = (Backend::Cuda(choice), Some(built.into()));
        }
        run::run(Program::Compiled(bundle.book), &options, &self.warn)
    }
}
