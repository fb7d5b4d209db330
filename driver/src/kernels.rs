//! Runs a program whose parallel loops are ordinary kernels, which fused rules on the CPU launch.

use std::sync::Arc;

use bend_codegen::grid::{Grid, Unsuited};
use bend_cuda::GridDevice;
use bend_cuda::driver::{Device, DeviceChoice, settings};
use bend_io::World;
use bend_net::Program;
use bend_runtime::assemble::assemble;
use bend_runtime::schedule::{FusedRules, OpenAccelerator, Settings, evaluate_with};
use bend_toolchain as toolchain;
use crossbeam::channel::{self, Receiver, select_biased};

use crate::module::device::Open;
use crate::native::{self, Processor};
use crate::run::{emulation_warning, evaluate};
use crate::{Error, Options, Outcome};

/// The program as kernels, or else why it runs in the net evaluator.
pub fn grid_of(program: &Program) -> Result<Result<Grid<'_>, String>, Error> {
    Ok(match program {
        _ if settings::always_evaluates()? => Err("BEND_EVALUATOR is set".into()),
        Program::Compiled(book) => Grid::new(book, &Processor::Native.target()).map_err(|it: Unsuited| it.to_string()),
        _ => Err("it is a net in text form".into()),
    })
}

pub struct Kernels {
    rules: FusedRules,
    source: String,
    /// Each with whether it may stop the run.
    names: Vec<(String, bool)>,
}

impl Kernels {
    /// Nothing, if the program is for the net evaluator, which needs no C compiler.
    pub fn build(program: &Program, warn: &dyn Fn(&str)) -> Result<Option<Kernels>, Error> {
        let Ok(grid) = grid_of(program)? else { return Ok(None) };
        let names = grid.kernels.list.iter().map(|kernel| (kernel.name.clone(), kernel.may_fail)).collect();
        match native::build_launching(&grid.host.c_source()) {
            Ok(rules) => Ok(Some(Kernels { rules, source: grid.cuda_source(), names })),
            Err(error @ toolchain::Error::NoCompiler { .. }) => {
                warn(&format!("using the net evaluator, which is slower: {error}"));
                Ok(None)
            }
            Err(error) => Err(Error::platform(error)),
        }
    }

    /// The rules, and the way to open a device for them.
    pub fn into_parts(self, choice: DeviceChoice, sites: Vec<String>) -> (FusedRules, Open) {
        let Kernels { rules, source, names } = self;
        (rules, Arc::new(move || Ok(Box::new(GridDevice::new(Device::open(choice)?, &source, &names, sites.clone())?))))
    }

    pub fn run(
        self,
        program: Program,
        options: &Options,
        choice: DeviceChoice,
        world: World,
        warn: &dyn Fn(&str),
    ) -> Result<Outcome, Error> {
        let (Kernels { rules, source, names }, sites) = (self, program.sites());
        let (warner, warnings) = channel::unbounded();
        let settings = Settings {
            code: assemble(&program),
            fused: Some(Arc::new(rules)),
            sites: sites.clone(),
            threads: 1,
            max_memory: options.max_memory,
            device: None,
        };
        let open: OpenAccelerator = Box::new(move || {
            let device = Device::open(choice)?;
            emulation_warning(&device).into_iter().for_each(|warning| _ = warner.send(warning));
            drop(warner);
            Ok(Box::new(GridDevice::new(device, &source, &names, sites)?))
        });
        let wait = |outcome: &Receiver<_>| {
            select_biased! {
                recv(warnings) -> warning => warning.into_iter().for_each(|warning| warn(&warning)),
                recv(outcome) -> outcome => return outcome.ok(),
            }
            outcome.recv().ok()
        };
        evaluate_with(settings, Some(open), move |evaluator| evaluate(evaluator, &program, &world), wait)
    }
}
