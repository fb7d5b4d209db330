//! Runs a program on a back end.

use std::ffi::OsString;
use std::sync::Arc;

use crossbeam::channel::{self, Receiver, select_biased};

use crate::assemble::assemble;
use crate::cuda::DeviceEvaluator;
use crate::cuda::driver::{Device, DeviceChoice};
use crate::host::{Evaluator, Heap, normal_form, show};
use crate::io::{self, Console, World};
use crate::native::{self, Tiered};
use crate::profile::{Profile, Sampler};
use crate::schedule::{Errand, RuleSource, Settings, evaluate_with};
use crate::toolchain::Builder;
use crate::{Error, Stats};
use bend_net::sanitize;
use bend_net::{Book, Program};

const MOST_THREADS: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Fused rules if they can be built, and otherwise the reducer. After
    /// [`offer_as_builder`](crate::offer_as_builder) it never waits for them, but runs in the reducer until they come.
    #[default]
    Fastest,
    /// Every rule, one at a time.
    Reducer,
    /// The same scheduler, with fused rules.
    Native,
    Cuda(DeviceChoice),
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub backend: Backend,
    /// By default, one for each CPU that the process may use.
    pub threads: Option<usize>,
    /// The most bytes of heap.
    pub max_memory: Option<u64>,
    /// Whether to check each ownership fact as the program runs.
    pub sanitize: bool,
    /// Whether to find out which defs take the time. It uses the process's `SIGPROF`, and needs the CPU.
    pub profile: bool,
    /// The program's name, and then its arguments.
    pub arguments: Vec<OsString>,
    /// The library of fused rules, if it was built beforehand.
    pub(crate) rules: Option<Vec<u8>>,
}

/// How a run ended, short of a fail-stop.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub status: u8,
    pub stats: Stats,
    pub profile: Option<Profile>,
}

/// Runs a program, which prints to the process's own streams. `note` hears of a fall-back to a slower way.
///
/// After an error other threads may still be working, so the process should end.
pub fn run(mut program: Program, options: &Options, note: impl Fn(&str)) -> Result<Outcome, Error> {
    let threads = options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let threads = threads.clamp(1, MOST_THREADS);
    if let (true, Program::Compiled(book) | Program::Written(book)) = (options.sanitize, &mut program) {
        sanitize(book);
    }
    match (&mut program, options.backend) {
        _ if !options.profile => {}
        (Program::Combinators(_), _) => return Err(Error::platform("a net of combinators has no defs to profile")),
        (_, Backend::Cuda(_)) => return Err(Error::platform("a profile samples the CPU, so it cannot be of a device")),
        (Program::Compiled(book) | Program::Written(book), _) => book.track_origins(),
    }
    let console = Console::new();
    let world = World { console: console.clone(), arguments: options.arguments.clone(), threads };
    let outcome = if let Backend::Cuda(choice) = options.backend {
        let device = Device::open(choice)?;
        device.fallback_reason().inspect(|reason| note(&format!("emulating a GPU: {reason}")));
        let mut evaluator = DeviceEvaluator::new(device, &program, options.max_memory)?;
        if matches!(&program, Program::Compiled(book) if book.offloads()) {
            on_both(program, options, world, Heap::new(&mut evaluator)?, &note)
        } else {
            evaluate(&mut evaluator, &program, &world)
        }
    } else {
        on_the_cpu(program, options, world, None, &note)
    };
    let flushed = console.flush();
    outcome.and_then(|outcome| flushed.map(|()| outcome))
}

/// The calls written `f!(..)` run on the device, and the rest in the fastest way on the CPU.
fn on_both(
    program: Program,
    options: &Options,
    world: World,
    mut device: Heap,
    note: &dyn Fn(&str),
) -> Result<Outcome, Error> {
    let options = Options { backend: Backend::Fastest, ..options.clone() };
    let mut outcome = on_the_cpu(program, &options, world, Some(&mut device), note)?;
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
    note: &dyn Fn(&str),
) -> Result<Outcome, Error> {
    let fall_back = |error: Error| {
        let reason = error.to_string();
        note(&format!("using the reducer, which is slower: {}", reason.lines().take(2).collect::<Vec<_>>().join(" ")));
    };
    let (failed, failures) = channel::unbounded();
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
            tiered = Tiered::new(book, failed.clone()).map_err(fall_back).ok().map(Arc::new);
            tiered.clone().map(|tiered| tiered as _)
        }
        (Backend::Fastest, Program::Compiled(book)) => {
            native::build(book).map_err(fall_back).ok().map(|rules| Arc::new(rules) as _)
        }
        _ => None,
    };
    let (threads, max_memory) = (world.threads, options.max_memory);
    let (to_device, errands) = channel::unbounded::<Errand>();
    let (code, sites) = (assemble(&program), program.sites());
    let settings =
        Settings { code, fused, sites, threads, max_memory, device: device.is_some().then(|| to_device.clone()) };
    let wait = |outcome: &Receiver<_>| loop {
        select_biased! {
            recv(failures) -> failure => failure.into_iter().for_each(fall_back),
            recv(outcome) -> outcome => break outcome.ok(),
            recv(errands) -> errand => if let (Ok((closure, reply)), Some(device)) = (errand, &mut device) {
                _ = reply.send(device.run_errand(closure));
            },
        }
    };
    let origins = program.book().filter(|_| options.profile).map(|book| book.origins.clone());
    let sampler = origins.is_some().then(Sampler::start).transpose()?;
    let outcome = evaluate_with(settings, move |evaluator| evaluate(evaluator, &program, &world), wait);
    tiered.inspect(|tiered| tiered.end(outcome.is_ok()));
    let (outcome, file) = (outcome?, library.as_ref().map(|(_, file)| file.path()));
    let profile = sampler.zip(origins).map(|(sampler, origins)| Profile::gather(sampler, &origins, file));
    Ok(Outcome { profile: profile.transpose()?, ..outcome })
}

fn evaluate(evaluator: &mut dyn Evaluator, program: &Program, world: &World) -> Result<Outcome, Error> {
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
