//! The computations `K` that wait for the world outside: for a time, for a socket, or for work on another thread.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use mio::{Events, Poll, Token, Waker};
use rustc_hash::FxHashMap;

use super::system::Sockets;
use super::table::Handle;
use super::threads::{Threads, Work};
use super::value::Answer;
use bend_runtime::Error;

/// A socket's token is its handle, which is never zero.
const THREADS: Token = Token(0);

/// Tries an operation on a socket, and gives nothing if it would block.
pub type Attempt = Box<dyn FnMut(&mut Sockets) -> Option<Answer>>;

/// A deadline, and a serial number that keeps equal deadlines in the order in which they were set.
type TimerKey = (Instant, u64);

enum Timer<K> {
    Sleep(K),
    /// The deadline of an operation on this socket.
    Timeout(Handle),
}

struct SocketWaiter<K> {
    waiter: K,
    attempt: Attempt,
    timer: Option<TimerKey>,
}

pub struct Reactor<K> {
    poll: Poll,
    events: Events,
    pub sockets: Sockets,
    timers: BTreeMap<TimerKey, Timer<K>>,
    timers_set: u64,
    /// A socket has several waiters only if `@unsafe` code has copied its handle.
    socket_waiters: FxHashMap<Handle, Vec<SocketWaiter<K>>>,
    /// The system reports only changes, so these sockets must be tried without a word from it.
    unexamined: Vec<Handle>,
    threads: Threads<K>,
}

fn broken(error: io::Error) -> Error {
    Error::Platform(format!("the event loop cannot wait: {error}"))
}

impl<K: Send + 'static> Reactor<K> {
    pub fn new() -> Result<Reactor<K>, Error> {
        let poll = Poll::new().map_err(broken)?;
        Ok(Reactor {
            events: Events::with_capacity(256),
            sockets: Sockets::new(poll.registry().try_clone().map_err(broken)?),
            timers: BTreeMap::new(),
            timers_set: 0,
            socket_waiters: FxHashMap::default(),
            unexamined: Vec::new(),
            threads: Threads::new(Waker::new(poll.registry(), THREADS).map_err(broken)?),
            poll,
        })
    }

    pub fn has_waiters(&self) -> bool {
        !self.timers.is_empty() || self.expects_events()
    }

    fn expects_events(&self) -> bool {
        !self.socket_waiters.is_empty() || self.threads.is_busy()
    }

    pub fn await_time(&mut self, waiter: K, deadline: Instant) {
        self.set_timer(deadline, Timer::Sleep(waiter));
    }

    pub fn await_work(&mut self, waiter: K, work: Work) -> Result<(), Error> {
        self.threads.start(waiter, work).map_err(|error| Error::Platform(format!("cannot start a thread: {error}")))
    }

    /// Until it gives an answer, `attempt` is made at the next wait, at each change of the socket, and at the deadline.
    pub fn await_socket(&mut self, waiter: K, socket: Handle, deadline: Option<Instant>, attempt: Attempt) {
        let timer = deadline.map(|deadline| self.set_timer(deadline, Timer::Timeout(socket)));
        self.socket_waiters.entry(socket).or_default().push(SocketWaiter { waiter, attempt, timer });
        self.unexamined.push(socket);
    }

    /// Whoever still waits on the socket will find that it is gone.
    pub fn close_socket(&mut self, socket: Handle) {
        self.sockets.close(socket);
        if self.socket_waiters.contains_key(&socket) {
            self.unexamined.push(socket);
        }
    }

    fn set_timer(&mut self, deadline: Instant, timer: Timer<K>) -> TimerKey {
        self.timers_set += 1;
        self.timers.insert((deadline, self.timers_set), timer);
        (deadline, self.timers_set)
    }

    /// Sleeps until something happens or it is `latest`, and gives those who can now go on, if any.
    pub fn wait(&mut self, latest: Option<Instant>) -> Result<Vec<(K, Answer)>, Error> {
        self.sleep(latest).map_err(broken)?;
        let mut woken = self.threads.collect().collect();
        for socket in std::mem::take(&mut self.unexamined) {
            self.examine(socket, &mut woken);
        }
        let now = Instant::now();
        while let Some(due) = self.timers.first_entry().filter(|timer| timer.key().0 <= now) {
            match due.remove() {
                Timer::Sleep(waiter) => woken.push((waiter, Box::new(()))),
                Timer::Timeout(socket) => self.examine(socket, &mut woken),
            }
        }
        Ok(woken)
    }

    fn sleep(&mut self, latest: Option<Instant>) -> io::Result<()> {
        let until_timer = self.timers.keys().next().map(|key| key.0).into_iter().chain(latest).min();
        let until_timer = until_timer.map(|time| time.saturating_duration_since(Instant::now()));
        let timeout = if self.unexamined.is_empty() { until_timer } else { Some(Duration::ZERO) };
        if timeout == Some(Duration::ZERO) && !self.expects_events() {
            return Ok(());
        }
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result?,
        }
        let tokens = self.events.iter().map(|event| event.token()).filter(|&token| token != THREADS);
        self.unexamined.extend(tokens.map(|token| Handle(token.0 as u64)));
        Ok(())
    }

    fn examine(&mut self, socket: Handle, woken: &mut Vec<(K, Answer)>) {
        for mut waiting in self.socket_waiters.remove(&socket).unwrap_or_default() {
            let Some(answer) = (waiting.attempt)(&mut self.sockets) else {
                self.socket_waiters.entry(socket).or_default().push(waiting);
                continue;
            };
            if let Some(timer) = waiting.timer {
                self.timers.remove(&timer);
            }
            woken.push((waiting.waiter, answer));
        }
    }
}
