//! The event loop, which performs the effects that a program's actions ask for.
//!
//! An action is a closure that takes a continuation and answers `Emit` when it is done, `Halt` when it dies, or a
//! request: a constructor named after an effect, whose fields are the effect's arguments and then a continuation.
//!
//! [`effects`] says what each request does. A computation that cannot go on leaves its continuation with [`channels`]
//! or the [`reactor`]. [`system`] makes the system calls and [`data`] knows the file formats. Neither sees the heap;
//! [`value`] translates for them.

#![deny(unsafe_code)]

mod channels;
mod console;
mod data;
mod effects;
mod handles;
mod reactor;
mod system;
mod table;
mod threads;
mod value;

use std::collections::VecDeque;
use std::ffi::OsString;

pub use console::Console;

use self::channels::Channels;
use self::handles::Handles;
use self::reactor::Reactor;
use self::system::Files;
use self::value::Encode;
use bend_machine::term::Term;
use bend_net::{Book, DefId};
use bend_ranks::Ranks;
use bend_runtime::Error;
use bend_runtime::host::{Heap, expect, wrong_type};

/// What a program can ask about its surroundings.
pub struct World {
    pub console: Console,
    /// The program's name, and then its arguments.
    pub arguments: Vec<OsString>,
    pub threads: usize,
    pub ranks: Ranks,
}

impl World {
    /// Every rank runs the whole program, so only the first is heard.
    fn speaker(&self) -> Option<&Console> {
        (self.ranks.rank() == 0).then_some(&self.console)
    }
}

/// Whether a program has an effect that involves the other ranks.
pub fn uses_ranks(book: &Book) -> bool {
    book.constructors.iter().any(|request| effects::ranks::handler(&request.name).is_some())
}

/// Runs an action, and all that it spawns, to the end. Gives the exit status.
pub fn run(heap: &mut Heap, book: &Book, world: &World, action: Term, finish: DefId) -> Result<u8, Error> {
    run_to(&mut Ending::default(), heap, book, world, action, finish)
}

/// The same for the action of an exported def. Gives its result; to exit is an error.
pub fn call(heap: &mut Heap, book: &Book, world: &World, action: Term) -> Result<Term, Error> {
    let (mut ending, finish) = (Ending::default(), book.finish.ok_or_else(wrong_type)?);
    let status = run_to(&mut ending, heap, book, world, action, finish)?;
    let exited = || Error::FailStop(format!("the def exited with status {status}{}", ending.last_words));
    ending.result.ok_or_else(exited)
}

/// What an exported action leaves for its caller.
#[derive(Default)]
struct Ending {
    result: Option<Term>,
    /// Empty, or a colon and the message of `IO.die`.
    last_words: String,
}

fn run_to(
    ending: &mut Ending,
    heap: &mut Heap,
    book: &Book,
    world: &World,
    action: Term,
    finish: DefId,
) -> Result<u8, Error> {
    let (ready, channels, files) = Default::default();
    let reactor = Reactor::new()?;
    let mut event_loop =
        EventLoop { ending, heap, book, world, finish, ready, channels, files, reactor, handles: Handles::new() };
    event_loop.spawn(action)?;
    event_loop.run()
}

/// The rest of a computation: a closure that takes the answer to a request.
#[must_use = "a computation is lost unless it is resumed or left to wait"]
struct Continuation(Term);

/// A computation that can run: an action and its continuation, or a continuation and its answer.
struct Task {
    closure: Term,
    argument: Term,
}

/// What the loop does after a request.
enum Next {
    Run(Task),
    /// The computation has ended or is waiting, so another has its turn.
    GiveWay,
    Exit(u8),
}

struct EventLoop<'a, 'heap> {
    ending: &'a mut Ending,
    heap: &'a mut Heap<'heap>,
    book: &'a Book,
    world: &'a World,
    finish: DefId,
    ready: VecDeque<Task>,
    channels: Channels<Continuation, Term>,
    files: Files,
    reactor: Reactor<Continuation>,
    handles: Handles,
}

impl EventLoop<'_, '_> {
    fn run(mut self) -> Result<u8, Error> {
        let handlers: Vec<_> = self.book.constructors.iter().map(|request| effects::handler(&request.name)).collect();
        while let Some(mut task) = self.next_task()? {
            loop {
                let request = self.heap.apply(task.closure, task.argument)?;
                self.watch_new_handles()?;
                let id = self.heap.constructor(request)?;
                expect((id.0 as usize) < handlers.len())?;
                let handler = handlers[id.0 as usize].ok_or_else(|| unsupported(&self.book.constructor(id).name))?;
                let fields = self.heap.open(request)?;
                match handler(&mut self, &fields)? {
                    Next::Run(next) => task = next,
                    Next::GiveWay => break,
                    Next::Exit(status) => {
                        self.ending.result = None;
                        return self.end(status);
                    }
                }
            }
        }
        if self.channels.has_waiters() {
            return Err(Error::FailStop("deadlock: every computation waits on a channel".into()));
        }
        self.end(0)
    }

    fn end(self, status: u8) -> Result<u8, Error> {
        self.channels.into_values().chain(self.handles.into_terms()).for_each(|value| self.heap.erase(value));
        self.files.close_all().map(|()| status)
    }

    /// The world outside is examined only when the queue is empty. Gives nothing if no computation can ever run.
    fn next_task(&mut self) -> Result<Option<Task>, Error> {
        while self.ready.is_empty() && self.reactor.has_waiters() {
            self.world.console.flush()?;
            self.heap.check_in()?;
            let latest = self.close_dropped()?;
            for (continuation, answer) in self.reactor.wait(latest)? {
                self.wake(continuation, &*answer)?;
            }
        }
        Ok(self.ready.pop_front())
    }

    fn spawn(&mut self, action: Term) -> Result<(), Error> {
        self.ready.push_back(Task { closure: action, argument: self.heap.closure(self.finish)? });
        Ok(())
    }

    /// Answers a computation that was waiting, which joins the back of the queue.
    fn wake(&mut self, Continuation(closure): Continuation, answer: &dyn Encode) -> Result<(), Error> {
        self.ready.push_back(Task { closure, argument: answer.encode(self.heap)? });
        Ok(())
    }

    /// Answers the running computation, which keeps its turn.
    fn resume(&mut self, Continuation(closure): Continuation, answer: &dyn Encode) -> Result<Next, Error> {
        Ok(Next::Run(Task { closure, argument: answer.encode(self.heap)? }))
    }

    /// Whether the running computation is the only one that anything can wake.
    fn is_alone(&self) -> bool {
        self.ready.is_empty() && !self.reactor.has_waiters()
    }

    /// Answers with the result of work that may block its thread, and lets other computations run meanwhile.
    fn offload<T: Encode + Send + 'static>(
        &mut self,
        continuation: Continuation,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Next, Error> {
        self.world.console.flush()?;
        self.close_dropped()?;
        // With nobody else to run, handing the work to another thread would only add two context switches.
        if self.is_alone() && !self.heap.is_interruptible() {
            return self.resume(continuation, &work());
        }
        self.reactor.await_work(continuation, Box::new(|| Box::new(work())))?;
        Ok(Next::GiveWay)
    }
}

fn unsupported(name: &str) -> Error {
    Error::FailStop(match (name.strip_prefix("foreign."), name.split_once('.')) {
        (Some(name), _) => format!("the foreign effect `{name}` is not supported: C and JavaScript imports do not run"),
        (_, Some(("Window" | "Audio", _))) => {
            format!("the effect `{name}` is not supported: this implementation has no windows or audio")
        }
        _ => format!("the effect `{name}` is not supported"),
    })
}
