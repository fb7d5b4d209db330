//! Calls whose loops run on a device. An open device stays on one thread, so they are made there.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use bend_runtime::call::Answer;
use bend_runtime::schedule::{Accelerator, Engine, ShouldStop, TICK};
use crossbeam::channel::{self, RecvTimeoutError, Sender};
use parking_lot::Mutex;

use super::engines::OfProcess;
use crate::Error;

pub type Open = Arc<dyn Fn() -> Result<Box<dyn Accelerator>, Error> + Send + Sync>;
type Call<'a> = &'a (dyn Fn(&mut Engine, Option<ShouldStop>) -> Result<Answer, Error> + Sync);

pub struct OnDevice {
    open: Open,
    /// A call that finds none starts one. It keeps none after an error, since a fail-stop leaves a device unusable.
    server: OfProcess<Mutex<Option<Server>>>,
}

struct Server {
    /// Dropping it ends the thread.
    requests: Option<Sender<Request>>,
    thread: Option<JoinHandle<()>>,
}

struct Request {
    call: Call<'static>,
    is_cancelled: Arc<AtomicBool>,
    reply: Sender<Result<Answer, Error>>,
}

impl OnDevice {
    pub fn new(open: Open) -> OnDevice {
        OnDevice { open, server: OfProcess::new(Mutex::default()) }
    }

    pub fn call(
        &self,
        max_memory: Option<u64>,
        mut should_stop: Option<ShouldStop>,
        call: Call,
    ) -> Result<Answer, Error> {
        if !self.server.is_here() {
            return Err(Error::platform("a child of `fork` cannot use its parent's device: start it by `spawn`"));
        }
        let idle = self.server.value.lock().take();
        let running = idle.map_or_else(|| Server::start(Arc::clone(&self.open), max_memory), Ok)?;
        let ((reply, outcome), is_cancelled) = (channel::bounded(1), Arc::<AtomicBool>::default());
        // SAFETY: this waits below until the server has finished with it. If it unwinds, dropping `running` does.
        let call = unsafe { std::mem::transmute::<Call, Call<'static>>(call) };
        let request = Request { call, is_cancelled: Arc::clone(&is_cancelled), reply };
        _ = running.requests.as_ref().map(|requests| requests.send(request));
        let value = loop {
            match outcome.recv_timeout(TICK) {
                Ok(outcome) => break outcome?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::platform("internal error: a worker panicked"));
                }
                Err(RecvTimeoutError::Timeout) if should_stop.take_if(|ask| ask()).is_some() => {
                    is_cancelled.store(true, Relaxed);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        self.server.value.lock().get_or_insert(running);
        if is_cancelled.load(Relaxed) { Err(Error::Interrupted) } else { Ok(value) }
    }
}

impl Server {
    fn start(open: Open, max_memory: Option<u64>) -> Result<Server, Error> {
        let (requests, received) = channel::unbounded::<Request>();
        let serve = move || {
            let mut engine = Engine::new(1, max_memory).and_then(|mut engine| {
                engine.attach(open()?);
                Ok(engine)
            });
            for Request { call, is_cancelled, reply } in received {
                let engine = engine.as_mut().map_err(|error| error.clone());
                _ = reply.send(engine.and_then(|engine| call(engine, Some(&mut || is_cancelled.load(Relaxed)))));
            }
        };
        let thread = thread::Builder::new().name("device".into()).spawn(serve);
        let thread = thread.map_err(|error| Error::Platform(format!("cannot start a thread: {error}")))?;
        Ok(Server { requests: Some(requests), thread: Some(thread) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.requests = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
