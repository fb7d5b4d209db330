//! First-in, first-out channels of values `V`, and the computations `K` that wait on them.

use std::collections::VecDeque;

use super::table::{Handle, Kind, Table};

/// A channel that is closed and empty leaves the table: a handle that names nothing behaves just as it would.
pub struct Channels<K, V>(Table<Channel<K, V>>);

/// Receivers wait only while the buffer is empty, senders only while it is full, and nobody once it is closed.
struct Channel<K, V> {
    room: usize,
    is_closed: bool,
    buffer: VecDeque<V>,
    senders: VecDeque<(K, V)>,
    receivers: VecDeque<K>,
}

pub enum Sent<K, V> {
    Refused { sender: K, value: V },
    Delivered { sender: K, receiver: K, value: V },
    Buffered { sender: K },
    Waiting,
}

pub enum Received<K, V> {
    /// `sender` is one that no longer has to wait.
    Value {
        receiver: K,
        value: V,
        sender: Option<K>,
    },
    Closed {
        receiver: K,
    },
    Waiting,
}

impl<K, V> Default for Channels<K, V> {
    fn default() -> Self {
        Channels(Table::new(Kind::Channel))
    }
}

impl<K, V> Channels<K, V> {
    pub fn open(&mut self, room: usize) -> Handle {
        let (buffer, senders, receivers) = Default::default();
        self.0.insert(Channel { room, is_closed: false, buffer, senders, receivers })
    }

    pub fn send(&mut self, handle: Handle, sender: K, value: V) -> Sent<K, V> {
        let Some(channel) = self.0.get_mut(handle).filter(|channel| !channel.is_closed) else {
            return Sent::Refused { sender, value };
        };
        if let Some(receiver) = channel.receivers.pop_front() {
            Sent::Delivered { sender, receiver, value }
        } else if channel.buffer.len() < channel.room {
            channel.buffer.push_back(value);
            Sent::Buffered { sender }
        } else {
            channel.senders.push_back((sender, value));
            Sent::Waiting
        }
    }

    pub fn receive(&mut self, handle: Handle, receiver: K) -> Received<K, V> {
        let Some(channel) = self.0.get_mut(handle) else { return Received::Closed { receiver } };
        let (sender, offered) = channel.senders.pop_front().unzip();
        channel.buffer.extend(offered);
        let Some(value) = channel.buffer.pop_front() else {
            channel.receivers.push_back(receiver);
            return Received::Waiting;
        };
        self.forget_if_spent(handle);
        Received::Value { receiver, value, sender }
    }

    /// Gives the senders and the receivers that were waiting. One of the two lines is empty.
    pub fn close(&mut self, handle: Handle) -> (VecDeque<(K, V)>, VecDeque<K>) {
        let Some(channel) = self.0.get_mut(handle) else { return Default::default() };
        channel.is_closed = true;
        let waiters = (std::mem::take(&mut channel.senders), std::mem::take(&mut channel.receivers));
        self.forget_if_spent(handle);
        waiters
    }

    /// Forgets a channel that nothing names, and gives its values. One that has waiters stays, to be a deadlock.
    pub fn abandon(&mut self, handle: Handle) -> impl Iterator<Item = V> + use<K, V> {
        let is_idle =
            self.0.get(handle).is_some_and(|channel| channel.senders.is_empty() && channel.receivers.is_empty());
        is_idle.then(|| self.0.remove(handle)).flatten().into_iter().flat_map(|channel| channel.buffer)
    }

    fn forget_if_spent(&mut self, handle: Handle) {
        if self.0.get(handle).is_some_and(|channel| channel.is_closed && channel.buffer.is_empty()) {
            self.0.remove(handle);
        }
    }

    pub fn has_waiters(&self) -> bool {
        self.0.values().any(|channel| !channel.senders.is_empty() || !channel.receivers.is_empty())
    }

    /// The values that nobody received.
    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.0.into_values().flat_map(|channel| channel.buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_channel_is_forgotten_with_its_last_value_and_stays_closed() {
        let mut channels = Channels::default();
        let (empty, full) = (channels.open(1), channels.open(1));
        channels.send(full, (), 7);
        channels.close(empty);
        channels.close(full);
        assert_eq!(channels.0.values().count(), 1);
        assert!(matches!(channels.receive(full, ()), Received::Value { value: 7, .. }));
        assert_eq!(channels.0.values().count(), 0);

        channels.open(1);
        for stale in [empty, full] {
            assert!(matches!(channels.send(stale, (), 8), Sent::Refused { .. }));
            assert!(matches!(channels.receive(stale, ()), Received::Closed { .. }));
        }
    }
}
