//! The constructors that the runtime itself builds or reads.

/// Every Book numbers these first, in this order. The primitives rely on the first five.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Known {
    False,
    True,
    Less,
    Equal,
    Greater,
    /// A type or a proof.
    Erased,
    Unit,
    Tuple,
    Nil,
    Con,
    SNil,
    SCon,
    None,
    Some,
    Fail,
    Done,
    Emit,
    Halt,
    /// A file, a socket or a channel: its number, in an object that the event loop holds a reference to.
    Handle,
}
