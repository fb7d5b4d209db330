//! Runs a program on a back end.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;

use crossbeam::channel::{self, Receiver, select_biased};

use crate::kernels::{Kernels, open_device};
use crate::native::{self, News, Tiered};
use crate::profile::{Profile, Sampler};
use crate::{Backend, Options, ranks};
use bend_cuda::DeviceEvaluator;
use bend_cuda::driver::Device;
use bend_io::{self as io, Console, World};
use bend_net::sanitize;
use bend_net::{Book, Program};
use bend_runtime::assemble::assemble;
use bend_runtime::host::{Evaluator, Heap, normal_form, show};
use bend_runtime::schedule::{DeviceCall, RuleSource, Settings, evaluate_with};
use bend_runtime::{Error, Stats};
use bend_toolchain::Builder;

/// How a run ended, short of a fail-stop.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub status: u8,
    pub stats: Stats,
    pub profile: Option<Profile>,
}

pub fn run(program: Program, options: &Options, warn: &dyn Fn(&str)) -> Result<Outcome, Error> {
    let console = Console::default();
    let ranks = ranks::join(&program, options, &console)?;
    let threads = options.thread_count(&ranks);
    let world = World { console, arguments: options.arguments.clone(), threads, ranks: ranks.clone() };
    ranks::leave(&ranks, run_in(world, program, options, warn))
}

fn run_in(world: World, mut program: Program, options: &Options, warn: &dyn Fn(&str)) -> Result<Outcome, Error> {
    if let (true, Program::Compiled(book) | Program::Written(book)) = (options.sanitize, &mut program) {
        sanitize(book);
    }
    match (&mut program, options.backend) {
        _ if !options.profile => {}
        (Program::Combinators(_), _) => return Err(Error::platform("a net of combinators has no defs to profile")),
        (_, Backend::Cuda(_)) => return Err(Error::platform("a profile samples the CPU, so it cannot be of a device")),
        (Program::Compiled(book) | Program::Written(book), _) => book.track_origins(),
    }
    let console = world.console.clone();
    let outcome = if let Backend::Cuda(choice) = options.backend
        && let Some(kernels) = Kernels::of(&program, options, warn)?
    {
        kernels.run(program, options, choice, world, warn)
    } else if let (Backend::Cuda(_), Some(book)) = (options.backend, program.book())
        && book.traces()
        && !book.offloads()
    {
        warn("running on the CPU, since the net evaluator cannot write a trace");
        on_the_cpu(program, &Options { backend: Backend::Fastest, ..options.clone() }, world, None, warn)
    } else if let Backend::Cuda(choice) = options.backend {
        let device = open_device(choice, options.built.as_deref())?;
        emulation_warning(&device).inspect(|warning| warn(warning));
        let mut evaluator = DeviceEvaluator::new(device, &program, options.max_memory)?;
        if matches!(&program, Program::Compiled(book) if book.offloads()) {
            on_both(program, options, world, Heap::new(&mut evaluator)?, warn)
        } else {
            evaluate(&mut evaluator, &program, &world)
        }
    } else {
        on_the_cpu(program, options, world, None, warn)
    };
    let flushed = console.flush();
    outcome.and_then(|outcome| flushed.map(|()| outcome))
}

pub fn emulation_warning(device: &Device) -> Option<String> {
    device.fallback_reason().map(|reason| format!("emulating a GPU: {reason}"))
}

/// The calls written `f!(..)` run on the device, and the rest in the fastest way on the CPU.
fn on_both(
    program: Program,
    options: &Options,
    world: World,
    mut device: Heap,
    warn: &dyn Fn(&str),
) -> Result<Outcome, Error> {
    let options = Options { backend: Backend::Fastest, ..options.clone() };
    let mut outcome = on_the_cpu(program, &options, world, Some(&mut device), warn)?;
    let Stats { counts, extra } = device.finish()?;
    outcome.stats.counts = [outcome.stats.counts, counts].into_iter().sum();
    outcome.stats.extra.extend(extra);
    Ok(outcome)
}

/// This thread waits for the workers, and drives the device for them.
fn on_the_cpu(
    program: Program,
    options: &Options,
    world: World,
    mut device: Option<&mut Heap>,
    warn: &dyn Fn(&str),
) -> Result<Outcome, Error> {
    let fall_back = |error: Error| {
        let reason = error.to_string();
        warn(&format!("using the reducer, which is slower: {}", reason.lines().take(2).collect::<Vec<_>>().join(" ")));
    };
    let (messenger, news) = channel::unbounded();
    let (mut tiered, mut library) = (None, None);
    let fused: Option<Arc<dyn RuleSource>> = match (options.backend, &program) {
        _ if let Some(rules) = &options.rules => Some(Arc::new(native::load(rules)?)),
        (Backend::Fastest | Backend::Native, Program::Compiled(book)) if options.profile => {
            let built = native::build_for_profile(book);
            let built = if options.backend == Backend::Native { Some(built?) } else { built.map_err(fall_back).ok() };
            library = built.map(|(rules, file)| (Arc::new(rules), file));
            library.as_ref().map(|(rules, _)| Arc::clone(rules) as _)
        }
        (Backend::Native, Program::Compiled(book)) => Some(Arc::new(native::build(book)?)),
        (Backend::Fastest, Program::Compiled(book)) if Builder::is_offered() => {
            tiered = Tiered::new(book, messenger.clone()).map_err(fall_back).ok().map(Arc::new);
            tiered.clone().map(|tiered| tiered as _)
        }
        (Backend::Fastest, Program::Compiled(book)) => {
            native::build(book).map_err(fall_back).ok().map(|rules| Arc::new(rules) as _)
        }
        _ => None,
    };
    let (threads, max_memory) = (world.threads, options.max_memory);
    let (to_device, device_calls) = channel::unbounded::<DeviceCall>();
    let (code, sites) = (assemble(&program), program.sites());
    let settings =
        Settings { code, fused, sites, threads, max_memory, device: device.is_some().then(|| to_device.clone()) };
    let wait = |outcome: &Receiver<_>| loop {
        select_biased! {
            recv(news) -> news => match news {
                Ok(News::Failed(error)) => fall_back(error),
                Ok(News::Compiling) if stderr().is_terminal() => warn("compiling; the next run will start at once"),
                _ => {}
            },
            recv(outcome) -> outcome => break outcome.ok(),
            recv(device_calls) -> call => if let (Ok((closure, reply)), Some(device)) = (call, &mut device) {
                _ = reply.send(device.apply_message(closure));
            },
        }
    };
    let origins = program.book().filter(|_| options.profile).map(|book| book.origins.clone());
    let sampler = origins.is_some().then(Sampler::start).transpose()?;
    let outcome = evaluate_with(settings, None, move |evaluator| evaluate(evaluator, &program, &world), wait);
    tiered.inspect(|tiered| tiered.end(outcome.is_ok()));
    let (outcome, file) = (outcome?, library.as_ref().map(|(_, file)| file.path()));
    let profile = sampler.zip(origins).map(|(sampler, origins)| Profile::gather(sampler, &origins, file));
    Ok(Outcome { profile: profile.transpose()?, ..outcome })
}

pub fn evaluate(evaluator: &mut dyn Evaluator, program: &Program, world: &World) -> Result<Outcome, Error> {
    match program {
        Program::Compiled(book) | Program::Written(book) => run_main(Heap::new(evaluator)?, book, world),
        Program::Combinators(nets) => {
            let (text, stats) = normal_form(evaluator, nets)?;
            world.console.write((text + "\n").as_bytes())?;
            Ok(Outcome { status: 0, stats, profile: None })
        }
    }
}

fn run_main(mut heap: Heap, book: &Book, world: &World) -> Result<Outcome, Error> {
    let value = heap.call(book.main)?;
    let status = match book.finish {
        Some(finish) => io::run(&mut heap, book, world, value, finish)?,
        None => {
            world.console.write((show(&mut heap, book, value)? + "\n").as_bytes())?;
            heap.erase(value);
            0
        }
    };
    Ok(Outcome { status, stats: heap.finish()?, profile: None })
}
