//! Wires, nodes and the private stack of redexes.
//!
//! A net is stored as trees: a node holds its two auxiliary ports, and a principal port is a term that points at its
//! node. Whoever holds a redex owns both its nodes. Only a wire's cell is shared, by the wire's two ends.
//!
//! The protocol: a cell goes from empty, to holding what the first end to arrive was connected to, to freed by the
//! second end. The exchange releases the first end's term to the second, which acquires it.

use super::state::Machine;
use super::term::{Addr, Tag, Term};

/// Two principal ports that face each other.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Redex {
    pub a: Term,
    pub b: Term,
}

/// A stack entry is a redex and the addresses of its older and newer neighbours.
const ENTRY_WORDS: u64 = 4;
const OLDER: u32 = 2;
const NEWER: u32 = 3;

impl Machine {
    /// A term for both ends of a new wire.
    #[inline]
    pub fn wire(&mut self) -> Term {
        let cell = self.allocate(1);
        self.store(cell, Term::EMPTY.0);
        Term::at(Tag::VAR, cell)
    }

    /// Follows, and frees, the wires whose other end has already arrived.
    #[inline]
    pub fn follow(&mut self, port: Term) -> Term {
        let mut current = port;
        while current.tag() == Tag::VAR {
            let parked = Term(self.load_acquire(current.addr()));
            if parked == Term::EMPTY {
                break;
            }
            self.deallocate(current.addr(), 1);
            current = parked;
        }
        current
    }

    pub fn link(&mut self, first: Term, second: Term) {
        let mut a = first;
        let mut b = second;
        loop {
            a = self.follow(a);
            b = self.follow(b);
            if a.tag() != Tag::VAR && b.tag() != Tag::VAR {
                self.push_redex(Redex { a, b });
                return;
            }
            // A wire's tag is the lowest.
            let cell = Term(a.0.min(b.0)).addr();
            // A wire linked to itself is a closed loop, which nothing can reach.
            if a == b {
                self.deallocate(cell, 1);
                return;
            }
            b = Term(a.0.max(b.0));
            a = Term(self.exchange(cell, b.0));
            if a == Term::EMPTY {
                return;
            }
            self.deallocate(cell, 1);
        }
    }

    /// A node with the tag and label of `kind`.
    #[inline]
    pub fn node(&mut self, kind: Term, left: Term, right: Term) -> Term {
        let addr = self.allocate(2);
        self.store(addr, left.0);
        self.store(addr.word(1), right.0);
        Term::pack(kind.tag(), kind.label(), addr.0)
    }

    #[inline]
    pub fn con(&mut self, left: Term, right: Term) -> Term {
        self.node(Term::at(Tag::CON, Addr::NULL), left, right)
    }

    /// Frees a node, for its auxiliary ports.
    #[inline]
    pub fn open_node(&mut self, node: Term) -> Redex {
        let ports = self.pair_at(node.addr());
        self.deallocate(node.addr(), 2);
        ports
    }

    #[inline]
    pub fn pair_at(&self, addr: Addr) -> Redex {
        Redex { a: self.term_at(addr), b: self.term_at(addr.word(1)) }
    }

    #[inline]
    pub fn push_redex(&mut self, redex: Redex) {
        let entry = self.allocate(ENTRY_WORDS);
        self.store(entry, redex.a.0);
        self.store(entry.word(1), redex.b.0);
        if self.redexes == 0 {
            self.oldest = entry;
        } else {
            self.store(entry.word(OLDER), self.newest.0);
            self.store(self.newest.word(NEWER), entry.0);
        }
        self.newest = entry;
        self.redexes += 1;
    }

    /// The redex to reduce next: depth first keeps the net small. The stack must not be empty.
    #[inline]
    pub fn pop_newest(&mut self) -> Redex {
        let entry = self.newest;
        if self.redexes > 1 {
            self.newest = Addr(self.load(entry.word(OLDER)));
        }
        self.take_entry(entry)
    }

    /// The redex to give away: the oldest stands for the most work. The stack must not be empty.
    pub fn pop_oldest(&mut self) -> Redex {
        let entry = self.oldest;
        if self.redexes > 1 {
            self.oldest = Addr(self.load(entry.word(NEWER)));
        }
        self.take_entry(entry)
    }

    #[inline]
    fn take_entry(&mut self, entry: Addr) -> Redex {
        let redex = self.pair_at(entry);
        self.deallocate(entry, ENTRY_WORDS);
        self.redexes -= 1;
        redex
    }
}
