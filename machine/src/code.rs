//! The assembled Book: how definitions are laid out in 32-bit words, for the reducer to instantiate.
//!
//! After the positions of two [tables](super::record), a word for each definition gives its position. A definition is a [`Head`] and then its agents, each an [`Opcode`]
//! and its arguments. An *output* is the offset of a slot in the frame; an *input* is that, or a constant.
//!
//! A slot holds a term, except that a wire typed as a 64-bit number has its bare bits there. Only primitives, switches
//! and moves see those: the assembler boxes them for every other agent, and for a call or a return.

use super::state::Machine;
use super::term::{Addr, Term};

/// A frame is its size and position while it waits, the port that its result goes to, and then one slot a wire.
pub const FRAME_RESULT: u32 = 1;
pub const FRAME_SLOTS: u32 = 2;

/// Added to twice the position of a constant's two words, it makes an input.
pub const CONSTANT: u32 = 1;

/// The word that holds the position of the first definition.
pub const DEFS: u32 = 2;

/// The `params` of a definition made of combinators, which takes whatever its root meets.
pub const NO_PARAMS: u32 = 0xFFFF_FFFF;

/// The words at the start of a definition.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Head {
    FrameWords,
    Params,
    /// The position of an agent that returns the frame's first slots, where a fused rule leaves its results.
    AfterFused,
    FirstAgent,
}

/// The arguments follow each name; `..` is a count and then that many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Opcode(pub u32);

impl Opcode {
    /// in; both auxiliary ports are the same slot
    pub const DUP: Opcode = Opcode(0);
    /// in
    pub const ERA: Opcode = Opcode(1);
    /// in, out
    pub const MOVE: Opcode = Opcode(2);
    /// the top 16 bits that the term must have, in
    pub const CHECK: Opcode = Opcode(3);
    /// in, out: makes a `Nat` of the bare result of a primitive that may overflow
    pub const LIMIT: Opcode = Opcode(4);
    /// tag, id, in.., out
    pub const MAKE: Opcode = Opcode(5);
    /// in, out
    pub const WHICH: Opcode = Opcode(6);
    /// id, in, out..
    pub const OPEN: Opcode = Opcode(7);
    /// in, a mask for its high word, (low word, high word, position).., and then the agents of the default
    pub const SWITCH: Opcode = Opcode(8);
    /// position
    pub const JUMP: Opcode = Opcode(9);
    /// whether it is a tail call, definition, in..; and out.. if it is not
    pub const CALL: Opcode = Opcode(10);
    /// whether it is a tail call, in, in; likewise
    pub const APPLY: Opcode = Opcode(11);
    /// definition, in.., out: makes a redex, and leaves in the output the wire on which its results will come
    pub const SPAWN: Opcode = Opcode(12);
    /// in, out..: waits for results to arrive on a wire
    pub const AWAIT: Opcode = Opcode(13);
    /// in..
    pub const RETURN: Opcode = Opcode(14);
    pub const FAIL: Opcode = Opcode(15);
    /// code point.., out
    pub const TEXT: Opcode = Opcode(16);

    /// out
    pub const WIRE: Opcode = Opcode(17);
    /// an input that gives the tag and label, in, in, out
    pub const NODE: Opcode = Opcode(18);
    /// in, in
    pub const LINK: Opcode = Opcode(19);

    /// in.., of which the first is a site
    pub const WATCH: Opcode = Opcode(20);

    /// in, the two words of a payload, position: a `SWITCH` with one case
    pub const IF_EQUAL: Opcode = Opcode(21);
    /// position, (in, out)..: a tail call that keeps its frame. Without fuel it goes on, to the call in full.
    pub const LOOP: Opcode = Opcode(22);
    /// position, of the same branches as plain calls, which serve unless the scheduler wants work
    pub const FORK: Opcode = Opcode(23);
    /// definition, in.., out..: a call that becomes a redex, so that the scheduler has a turn
    pub const YIELD: Opcode = Opcode(24);
    /// a `Scalar`, in, out
    pub const BOX: Opcode = Opcode(25);
    /// in, out
    pub const UNBOX: Opcode = Opcode(26);
    /// id, in, out..
    pub const PEEK: Opcode = Opcode(27);
    /// the top 16 bits that the term must have, those to give it, in, out: packs or unpacks a constructor
    pub const RETAG: Opcode = Opcode(28);
    /// mask, fields, in: marks the bare fields of a constructor that has just been made
    pub const MARK_BARE: Opcode = Opcode(29);
    /// the origin of the agents that follow; only a profiled Book has it
    pub const ORIGIN: Opcode = Opcode(31);
    /// in, in, out: makes an `SCon`
    pub const PREPEND: Opcode = Opcode(32);
    /// whether it only peeks, in, out, out: the fields of an `SCon`
    pub const BEHEAD: Opcode = Opcode(33);
    /// in, which must have no other holder
    pub const CHECK_UNIQUE: Opcode = Opcode(34);
    /// in, in, in, out
    pub const CHECK_INDEX: Opcode = Opcode(35);
    /// the five inputs of `Machine::stop`
    pub const STOP: Opcode = Opcode(36);
    /// the three inputs of `Machine::trace`
    pub const TRACE: Opcode = Opcode(37);
    /// the top 16 bits of the result, a primitive, in, in, in, out
    pub const OPERATE_ON_THREE: Opcode = Opcode(38);
    /// in, out
    pub const OFFLOAD: Opcode = Opcode(39);

    // From here on, the agents on views. Each has one word of detail, and the inputs and then the outputs of its `ViewOp`.
    pub const NEW: Opcode = Opcode(40);
    /// the detail of these three is a rank
    pub const NEW_TENSOR: Opcode = Opcode(41);
    pub const RESHAPE: Opcode = Opcode(42);
    pub const RESHAPE_FROZEN: Opcode = Opcode(43);
    /// that of these six is an `Axis`, with the flags of [`fire_view`](super::fire_view)
    pub const EXTENT: Opcode = Opcode(44);
    pub const SPLIT: Opcode = Opcode(45);
    pub const JOIN: Opcode = Opcode(46);
    pub const SELECT: Opcode = Opcode(47);
    pub const TAKE: Opcode = Opcode(48);
    pub const PUT_BACK: Opcode = Opcode(49);
    pub const RANK: Opcode = Opcode(50);
    pub const CLONE: Opcode = Opcode(51);
    pub const ASSIGN: Opcode = Opcode(52);
    pub const HALVES: Opcode = Opcode(53);
    pub const TRANSPOSE: Opcode = Opcode(54);
    pub const AS_ARRAY: Opcode = Opcode(55);
    pub const LEAF: Opcode = Opcode(56);
    pub const REFILL: Opcode = Opcode(57);
    pub const FREEZE: Opcode = Opcode(58);
    pub const THAW: Opcode = Opcode(59);
    pub const RECLAIM: Opcode = Opcode(60);

    // From here on, those on one cell. The detail is the number of indices.
    pub const GET: Opcode = Opcode(61);
    /// a `GET` that counts no reference
    pub const PEEK_CELL: Opcode = Opcode(62);
    pub const SET: Opcode = Opcode(63);
    pub const SWAP: Opcode = Opcode(64);
    pub const COMPARE_SWAP: Opcode = Opcode(65);
    /// followed by a primitive
    pub const UPDATE: Opcode = Opcode(66);
    /// after the indices: a `View::cell`, (scalar, offset, out)..
    pub const GET_FIELDS: Opcode = Opcode(67);
    /// after the indices: a `View::cell`, (scalar, offset, in).., out
    pub const SET_FIELDS: Opcode = Opcode(68);

    /// Each other primitive has an opcode of its own, this plus its index: the top 16 bits of the result, in, in, out
    pub const OPERATE: Opcode = Opcode(256);
}

/// A place in one instance of a definition.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cursor {
    pub frame: Addr,
    pub position: u32,
}

impl Cursor {
    #[inline]
    pub fn advanced(self, words: u32) -> Cursor {
        Cursor { frame: self.frame, position: self.position + words }
    }
}

impl Machine {
    #[inline]
    pub fn head(&self, def: u32, word: Head) -> u32 {
        self.code_word(self.code_word(def, DEFS), word as u32)
    }

    /// The word that lies `offset` after the cursor's opcode.
    #[inline(always)]
    pub fn argument(&self, at: Cursor, offset: u32) -> u32 {
        self.code_word(at.position, offset)
    }

    #[inline(always)]
    pub fn two_words(&self, position: u32, offset: u32) -> u64 {
        u64::from(self.code_word(position, offset)) | (u64::from(self.code_word(position, offset + 1)) << 32)
    }

    #[inline(always)]
    pub fn input(&self, at: Cursor, offset: u32) -> Term {
        let word = self.argument(at, offset);
        if word & CONSTANT == 0 {
            self.term_at(at.frame.byte(u64::from(word)))
        } else {
            Term(self.two_words(word >> 1, 0))
        }
    }

    #[inline(always)]
    pub fn output(&mut self, at: Cursor, offset: u32, value: Term) {
        self.store(at.frame.byte(u64::from(self.argument(at, offset))), value.0);
    }
}
