//! Threads for work that blocks, such as reading a FIFO or waiting for a child.

use std::sync::Arc;
use std::{io, thread};

use crossbeam::channel::{Receiver, Sender, unbounded};
use mio::Waker;

use super::value::Answer;

pub type Work = Box<dyn FnOnce() -> Answer + Send>;

type Queue<T> = (Sender<T>, Receiver<T>);

/// There is a thread for each piece of unfinished work, since any piece may be waiting for any other. Threads are
/// reused, and end once this is dropped.
pub struct Threads<K> {
    work: Queue<(K, Work)>,
    answers: Queue<(K, Answer)>,
    waker: Arc<Waker>,
    started: usize,
    /// Work that was given out, and whose answer has not been collected.
    outstanding: usize,
}

impl<K: Send + 'static> Threads<K> {
    /// `waker` is woken after each answer.
    pub fn new(waker: Waker) -> Threads<K> {
        Threads { work: unbounded(), answers: unbounded(), waker: Arc::new(waker), started: 0, outstanding: 0 }
    }

    pub fn is_busy(&self) -> bool {
        self.outstanding > 0
    }

    pub fn start(&mut self, waiter: K, work: Work) -> io::Result<()> {
        if self.outstanding - self.answers.1.len() >= self.started {
            self.add_thread()?;
        }
        self.outstanding += 1;
        self.work.0.send((waiter, work)).expect("we hold a receiver");
        Ok(())
    }

    fn add_thread(&mut self) -> io::Result<()> {
        let (queue, answers, waker) = (self.work.1.clone(), self.answers.0.clone(), Arc::clone(&self.waker));
        thread::Builder::new().name("effects".into()).spawn(move || {
            for (waiter, work) in queue {
                if answers.send((waiter, work())).is_err() || waker.wake().is_err() {
                    return;
                }
            }
        })?;
        self.started += 1;
        Ok(())
    }

    pub fn collect(&mut self) -> impl Iterator<Item = (K, Answer)> {
        self.answers.1.try_iter().inspect(|_| self.outstanding -= 1)
    }
}
