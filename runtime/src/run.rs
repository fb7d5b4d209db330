//! Runs a program on a back end.

use std::ffi::OsString;

use crate::assemble::assemble;
use crate::cuda::DeviceEvaluator;
use crate::cuda::driver::{Device, DeviceChoice};
use crate::host::{Evaluator, Heap, normal_form, show};
use crate::io::{self, Console, World};
use crate::net::{Book, Program};
use crate::optimise::sanitize;
use crate::schedule::{Settings, evaluate_with};
use crate::{Error, Stats, native};

const MOST_THREADS: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Fused rules if there is a C compiler, and otherwise the reducer.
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
    /// The program's name, and then its arguments.
    pub arguments: Vec<OsString>,
}

/// How a run ended, short of a fail-stop.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub status: u8,
    pub stats: Stats,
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
    let console = Console::new();
    let world = World { console: console.clone(), arguments: options.arguments.clone(), threads };
    let fused = match (options.backend, &program) {
        (Backend::Fastest | Backend::Native, Program::Compiled(book)) => match native::build(book) {
            Err(Error::NoCompiler(reason)) if options.backend == Backend::Fastest => {
                note(&format!("using the reducer, which is slower: {reason}"));
                None
            }
            built => Some(built?),
        },
        _ => None,
    };
    let outcome = if let Backend::Cuda(choice) = options.backend {
        let device = Device::open(choice)?;
        device.fallback_reason().inspect(|reason| note(&format!("emulating a GPU: {reason}")));
        evaluate(&mut DeviceEvaluator::new(device, &program, options.max_memory)?, &program, &world)
    } else {
        let settings = Settings {
            code: assemble(&program),
            fused,
            sites: program.sites(),
            threads,
            max_memory: options.max_memory,
        };
        evaluate_with(settings, move |evaluator| evaluate(evaluator, &program, &world))
    };
    let flushed = console.flush();
    outcome.and_then(|outcome| flushed.map(|()| outcome))
}

fn evaluate(evaluator: &mut dyn Evaluator, program: &Program, world: &World) -> Result<Outcome, Error> {
    match program {
        Program::Compiled(book) | Program::Written(book) => run_main(Heap::new(evaluator)?, book, world),
        Program::Combinators(nets) => {
            let (text, stats) = normal_form(evaluator, nets)?;
            world.console.write((text + "\n").as_bytes())?;
            Ok(Outcome { status: 0, stats })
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
    Ok(Outcome { status, stats: heap.finish()? })
}
