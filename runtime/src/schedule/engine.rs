//! A heap and its workers, which serve one call after another. The calling thread is the first worker.
//!
//! Nothing stays in the heap between calls. So a call that fails need not work out what it held: every worker leaves its
//! stack, and all of the heap is freed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crossbeam::channel::{self, Receiver, Sender};

use super::accelerator::{Accelerator, OpenAccelerator};
use super::evaluator::Cpu;
use super::floats::DefaultModes;
use super::fused::RuleSource;
use super::limits::stack_size;
use super::pool::{DeviceCall, Pool};
use super::ticker::Ticker;
use super::worker::{Worker, panicked};
use crate::Error;
use crate::host::Evaluator;
use bend_machine::state::Machine;

/// A program, as workers run it.
#[derive(Default)]
pub struct Code {
    /// The assembled Book.
    pub words: Vec<u32>,
    pub fused: Option<Arc<dyn RuleSource>>,
    pub sites: Vec<String>,
    /// Where closures go that are to be applied on the device.
    pub device: Option<Sender<DeviceCall>>,
}

/// Asked on the calling thread, about every [`TICK`](super::TICK) of a call. It may make calls of its own.
pub type ShouldStop<'a> = &'a mut dyn FnMut() -> bool;

pub struct Engine {
    /// The machine points at it.
    worker: Box<Worker>,
    machine: Machine,
    ticker: Option<Ticker>,
}

impl Engine {
    /// The other workers start when there is first work for them.
    pub fn new(threads: usize, max_memory: Option<u64>) -> Result<Engine, Error> {
        let (pool, first) = Pool::new(threads, max_memory);
        let worker = Worker::new(pool, first).map_err(no_thread)?;
        Ok(Engine { machine: worker.machine(), worker, ticker: None })
    }

    /// For rules that launch kernels. The engine has one worker, and must then stay on this thread until it is dropped.
    pub fn attach(&mut self, accelerator: Box<dyn Accelerator>) {
        self.worker.accelerator.replace(Some(accelerator));
    }

    /// `host` must leave no object in the heap, unless it fails. No worker touches a cell after this has returned.
    pub(crate) fn evaluate<T>(
        &mut self,
        code: &Code,
        should_stop: Option<ShouldStop>,
        host: impl FnOnce(&mut Cpu) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (worker, machine) = (&*self.worker, &mut self.machine);
        let _modes = DefaultModes::set();
        if should_stop.is_some() && self.ticker.is_none() {
            self.ticker = Some(Ticker::start(Arc::clone(&worker.pool)).map_err(no_thread)?);
        }
        let ticker = self.ticker.as_ref().filter(|_| should_stop.is_some());
        worker.pool.set_code(code);
        worker.prepare(machine);
        let call = || {
            let _presence = worker.present();
            catch_unwind(AssertUnwindSafe(|| host(&mut Cpu { worker, machine, should_stop })))
        };
        let outcome = match ticker {
            Some(ticker) => ticker.during(call),
            None => call(),
        };
        outcome.unwrap_or_else(|_| Err(panicked())).map_err(|error| {
            worker.pool.stop(error);
            let first = worker.pool.recover();
            *machine = worker.restart();
            first
        })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.ticker = None;
        self.worker.pool.close();
        self.worker.pool.join_threads();
    }
}

fn no_thread(error: std::io::Error) -> Error {
    Error::Platform(format!("cannot start a thread: {error}"))
}

pub struct Settings {
    pub code: Vec<u32>,
    pub fused: Option<Arc<dyn RuleSource>>,
    pub sites: Vec<String>,
    pub threads: usize,
    pub max_memory: Option<u64>,
    pub device: Option<Sender<DeviceCall>>,
}

/// One call of an engine, on a thread of its own. The calling thread is given to `wait`, which returns what it receives.
pub fn evaluate_with<T: Send + 'static>(
    settings: Settings,
    accelerator: Option<OpenAccelerator>,
    host: impl FnOnce(&mut dyn Evaluator) -> Result<T, Error> + Send + 'static,
    wait: impl FnOnce(&Receiver<Result<T, Error>>) -> Option<Result<T, Error>>,
) -> Result<T, Error> {
    let Settings { code: words, fused, sites, threads, max_memory, device } = settings;
    let (code, (outcomes, outcome)) = (Code { words, fused, sites, device }, channel::unbounded());
    let run = move || {
        let engine = Engine::new(threads, max_memory).and_then(|mut engine| {
            accelerator.map(|open| open()).transpose()?.into_iter().for_each(|device| engine.attach(device));
            Ok(engine)
        });
        _ = outcomes.send(engine.and_then(|mut engine| engine.evaluate(&code, None, |cpu| host(cpu))));
    };
    // The host recurses over a net's normal form, and over its Book.
    let builder = std::thread::Builder::new().name("worker 0".into()).stack_size(stack_size(threads, max_memory));
    let thread = builder.spawn(run).map_err(no_thread)?;
    let outcome = wait(&outcome).unwrap_or_else(|| Err(panicked()));
    _ = thread.join();
    outcome
}
