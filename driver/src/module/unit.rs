//! Some exported defs, compiled together.

use std::sync::Arc;

use bend_codegen::grid::Unsuited;
use bend_io::World;
use bend_net::interface::{Export, Signature};
use bend_net::{Book, Program, optimise};
use bend_runtime::assemble::assemble;
use bend_runtime::call::{Answer, Arguments};
use bend_runtime::schedule::{Code, Engine, FusedRules, ShouldStop};
use bend_toolchain::{Language, compiler_path};

use super::device::OnDevice;
use super::engines::Engines;
use super::snapshot::Snapshot;
use crate::kernels::{Kernels, grid_of};
use crate::{Backend, Bundle, Error, native};

pub struct Unit {
    book: Book,
    code: Code,
    device: Option<OnDevice>,
    /// Whether it uses ranks under a launcher, where each process would take itself for the only one.
    is_one_of_many: bool,
    /// How it falls short of the back end that was asked for.
    pub(super) warnings: Vec<String>,
}

impl Unit {
    fn new(program: Program, rules: Option<FusedRules>) -> Unit {
        let fused = rules.map(|rules| Arc::new(rules) as _);
        let code = Code { words: assemble(&program), fused, sites: program.sites(), device: None };
        let Program::Compiled(book) = program else { unreachable!("exports come from the compiler") };
        let is_one_of_many = bend_io::uses_ranks(&book) && bend_ranks::is_launched();
        Unit { book, code, device: None, is_one_of_many, warnings: Vec::new() }
    }

    pub(crate) fn of_bundle(bundle: Bundle) -> Result<Unit, Error> {
        Ok(Unit::new(Program::Compiled(bundle.book), Some(native::load(&bundle.rules)?)))
    }

    pub fn exports(&self) -> &[Export] {
        &self.book.exports
    }

    pub(super) fn compile(snapshot: &Snapshot, signature: &Signature, backend: Backend) -> Result<Unit, Error> {
        let checked = snapshot.check().map_err(Error::platform)?;
        let program = |is_for_device| {
            let book = checked.lower_exports(std::slice::from_ref(signature), is_for_device);
            let book = book.map_err(|failure| Error::Limit(failure.to_string()))?;
            optimise(book).map_err(|invalid| Error::Limit(invalid.to_string()))
        };
        let (name, mut warnings) = (&signature.name, Vec::new());
        let has_compiler = compiler_path(Language::C).map_err(Error::platform);
        if let Backend::Cuda(choice) = backend {
            has_compiler.clone()?;
            let program = program(true)?;
            if let Some(kernels) = Kernels::build(&program, &|_| {})? {
                let (rules, open) = kernels.into_parts(choice, program.sites());
                return Ok(Unit { device: Some(OnDevice::new(open)), ..Unit::new(program, Some(rules)) });
            }
            let reason = grid_of(&program)?.err().filter(|reason| *reason != Unsuited::NoLoops.to_string());
            warnings.extend(reason.map(|reason| format!("`{name}` runs on the CPU, since {reason}")));
        }
        let program = program(false)?;
        let rules = match (backend, has_compiler, program.book()) {
            (Backend::Reducer, ..) => None,
            (Backend::Fastest, Err(error), _) => {
                warnings.push(format!("`{name}` runs in the reducer, which is slower: {error}"));
                None
            }
            (.., book) => book.map(native::build).transpose()?,
        };
        Ok(Unit { warnings, ..Unit::new(program, rules) })
    }

    pub(super) fn call(
        &self,
        export: usize,
        engines: &Engines,
        arguments: &Arguments,
        should_stop: Option<ShouldStop>,
    ) -> Result<Answer, Error> {
        if self.is_one_of_many && self.book.exports[export].signature.is_action {
            return Err(Error::platform("a call cannot use the launcher's ranks: start this program by `bend run`"));
        }
        let call = |engine: &mut Engine, should_stop: Option<ShouldStop>| {
            engine.call(
                (&self.code, &self.book, &self.book.exports[export]),
                arguments,
                should_stop,
                &|heap, action| {
                    let (console, arguments, ranks) = Default::default();
                    let world = World { console, arguments, threads: engines.threads, ranks };
                    let (result, flushed) = (bend_io::call(heap, &self.book, &world, action), world.console.flush());
                    result.and_then(|result| flushed.map(|()| result))
                },
            )
        };
        match &self.device {
            Some(device) => device.call(engines.max_memory, should_stop, &call),
            None => engines.with_one(|engine| call(engine, should_stop)),
        }
    }
}
