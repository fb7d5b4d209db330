//! Runs a program whose parallel loops are ordinary kernels, which fused rules on the CPU launch.

use std::sync::Arc;

use bend_codegen::grid::{Grid, Unsuited};
use bend_cuda::GridDevice;
use bend_cuda::driver::{Device, DeviceChoice, Image, settings};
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
    grid_for(program, Processor::Native)
}

/// The same, for this host.
pub fn grid_for(program: &Program, host: Processor) -> Result<Result<Grid<'_>, String>, Error> {
    Ok(match program {
        _ if settings::always_evaluates()? => Err("BEND_EVALUATOR is set".into()),
        Program::Compiled(book) => Grid::new(book, &host.target()).map_err(|it: Unsuited| it.to_string()),
        _ => Err("it is a net in text form".into()),
    })
}

/// The device's part of an executable.
#[derive(Debug, Default)]
pub struct Built {
    /// None, if it is for the emulator.
    pub images: Vec<Image>,
    /// Of its kernels, for the emulator.
    pub source: String,
    /// None, if it runs in the net evaluator.
    pub names: Vec<(String, bool)>,
}

pub fn names_of(grid: &Grid) -> Vec<(String, bool)> {
    grid.kernels.list.iter().map(|kernel| (kernel.name.clone(), kernel.may_fail)).collect()
}

pub fn open_device(choice: DeviceChoice, built: Option<&Built>) -> Result<Device, Error> {
    let images = built.map(|built| &built.images[..]).filter(|images| !images.is_empty());
    Ok(images.map_or_else(|| Device::open(choice), Device::for_images)?)
}

pub struct Kernels {
    rules: FusedRules,
    source: String,
    /// Each with whether it may stop the run.
    names: Vec<(String, bool)>,
}

impl Kernels {
    /// Those of an executable, or else as [`Kernels::build`].
    pub fn of(program: &Program, options: &Options, warn: &dyn Fn(&str)) -> Result<Option<Kernels>, Error> {
        let Some(Built { source, names, .. }) = options.built.as_deref() else { return Kernels::build(program, warn) };
        let rules = options.rules.as_deref().filter(|_| !names.is_empty()).map(native::load_launching).transpose()?;
        Ok(rules.map(|rules| Kernels { rules, source: source.clone(), names: names.clone() }))
    }

    /// Nothing, if the program is for the net evaluator, which needs no C compiler.
    pub fn build(program: &Program, warn: &dyn Fn(&str)) -> Result<Option<Kernels>, Error> {
        let Ok(grid) = grid_of(program)? else { return Ok(None) };
        match native::build_launching(&grid.host.c_source()) {
            Ok(rules) => Ok(Some(Kernels { rules, source: grid.cuda_source(), names: names_of(&grid) })),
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
        let built = options.built.clone();
        let open: OpenAccelerator = Box::new(move || {
            let device = open_device(choice, built.as_deref())?;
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
