//! One rank's messages: those on their way out or in, and those that wait to be asked for.
//!
//! Every message is taken as soon as it arrives, so a send never waits for a receive. A rank that has waited long
//! *asks* the other, with the counts of the messages between them. If the counts show that nothing is on its way, and
//! the other has ended, it can never go on. A question also lists the ranks that are stuck behind the one who asks, so
//! that each rank in a circle comes to find the one that it waits for among them.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::Instant;

use crate::Channel;
use crate::bridge::{Bridge, Transfer, WORD};

/// The tags after those of the [`Channel`]s.
const QUESTION: i32 = 2;
const FAILURE: i32 = 3;

#[derive(Clone, Copy, Default)]
struct Counts {
    sent: u64,
    received: u64,
}

struct Question {
    counts: Counts,
    /// The ranks that cannot go on until the one who asks does.
    behind: Vec<u32>,
}

/// Why a rank has ended the job.
pub struct Failure {
    pub status: u8,
    pub text: String,
    pub heard: Instant,
}

#[derive(Default)]
pub struct Post {
    /// Nothing for a rank that is alone, or has left.
    pub bridge: Option<Bridge>,
    sending: Vec<Transfer>,
    /// With their senders and tags, in the order of their arrival.
    receiving: VecDeque<(u32, i32, Transfer)>,
    inboxes: HashMap<(u32, i32), VecDeque<Vec<u8>>>,
    counts: HashMap<u32, Counts>,
    /// Each rank's last.
    questions: HashMap<u32, Question>,
    pub bytes_sent: u64,
    /// The first that has been reported to this rank.
    pub failure: Option<Failure>,
}

impl Post {
    pub fn send(&mut self, to: u32, channel: Channel, parts: &[&[u8]]) {
        self.counts.entry(to).or_default().sent += 1;
        self.bytes_sent += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        self.transmit(to, channel as i32, parts);
    }

    pub fn send_to_self(&mut self, rank: u32, channel: Channel, parts: &[&[u8]]) {
        self.inboxes.entry((rank, channel as i32)).or_default().push_back(parts.concat());
    }

    pub fn take(&mut self, from: u32, channel: Channel) -> Option<Vec<u8>> {
        self.inboxes.get_mut(&(from, channel as i32))?.pop_front()
    }

    pub fn messages_sent(&self) -> u64 {
        self.counts.values().map(|counts| counts.sent).sum()
    }

    pub fn ask(&mut self, other: u32, behind: &BTreeSet<u32>) {
        let Counts { sent, received } = *self.counts.entry(other).or_default();
        let words = [sent, received].into_iter().chain(behind.iter().map(|&rank| rank.into()));
        self.transmit(other, QUESTION, &[&words.flat_map(u64::to_le_bytes).collect::<Vec<_>>()]);
    }

    pub fn report(&mut self, status: u8, text: &str) {
        self.transmit(0, FAILURE, &[&[status], text.as_bytes()]);
    }

    /// The ranks that have had all that this one sent them, and wait for more. All that they sent has come.
    pub fn waiters(&self) -> impl Iterator<Item = u32> {
        let waits = |(rank, Question { counts: theirs, .. }): (&u32, &Question)| {
            let ours = self.counts.get(rank).copied().unwrap_or_default();
            (theirs.received == ours.sent && theirs.sent == ours.received).then_some(*rank)
        };
        self.questions.iter().filter_map(waits)
    }

    /// The same, and those that are stuck behind them.
    pub fn behind(&self) -> BTreeSet<u32> {
        self.waiters().flat_map(|waiter| self.questions[&waiter].behind.iter().copied().chain([waiter])).collect()
    }

    /// Whether no transfer is under way.
    pub fn is_idle(&self) -> bool {
        self.sending.is_empty() && self.receiving.is_empty()
    }

    /// Each byte of the padding is its length.
    fn transmit(&mut self, to: u32, tag: i32, parts: &[&[u8]]) {
        let padding = WORD - parts.iter().map(|part| part.len()).sum::<usize>() % WORD;
        let bytes = [parts, &[&[padding as u8; WORD][..padding]]].concat().concat();
        self.sending.extend(self.bridge.as_mut().map(|bridge| bridge.send(bytes, to, tag)));
    }

    /// Lets MPI work, and files what has come.
    pub fn advance(&mut self) {
        let Some(bridge) = &mut self.bridge else { return };
        self.receiving.extend(std::iter::from_fn(|| bridge.receive()));
        self.sending.retain_mut(|transfer| bridge.finish(transfer).is_none());
        while let Some(mut bytes) = self.receiving.front_mut().and_then(|(.., transfer)| bridge.finish(transfer)) {
            let Some((from, tag, _)) = self.receiving.pop_front() else { break };
            bytes.truncate(bytes.len() - usize::from(bytes[bytes.len() - 1]));
            match tag {
                QUESTION => {
                    let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
                    let behind = words[2..].iter().map(|&rank| rank as u32).collect();
                    self.questions
                        .insert(from, Question { counts: Counts { sent: words[0], received: words[1] }, behind });
                }
                FAILURE => {
                    let text = String::from_utf8_lossy(&bytes[1..]).into_owned();
                    self.failure.get_or_insert(Failure { status: bytes[0], text, heard: Instant::now() });
                }
                _ => {
                    self.counts.entry(from).or_default().received += 1;
                    self.inboxes.entry((from, tag)).or_default().push_back(bytes);
                }
            }
        }
    }
}
