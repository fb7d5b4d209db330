//! One call of an exported def: its arguments go into the heap, and its result comes out.
//!
//! Each language converts to and from [`Value`], and all the rules for a caller's arrays are here.

mod arguments;
mod nodes;
mod overlap;
mod read;
mod write;

pub use arguments::{Arguments, Array, Description, Refusal, dtype_name, wanted_dtype};
pub use nodes::{Node, Walk};

use crate::Error;
use crate::host::Heap;
use crate::schedule::{Code, Engine, ShouldStop};
use bend_machine::geometry::View;
use bend_machine::term::Term;
use bend_net::Book;
use bend_net::interface::Export;

/// Its [`Type`](bend_net::interface::Type) says what it means.
pub enum Value {
    /// A `Bool` as 0 or 1, or a number's bits, with zeros above them.
    Bits(u64),
    String(String),
    /// The parts of a tuple, the elements of a list, a `Maybe`'s value if it has one, or nothing for `Unit`.
    Items(Vec<Value>),
    /// The position of a constructor in its datatype, and its fields.
    Variant(usize, Vec<Value>),
    /// A value of a recursive type: its place among the nodes of the [`Arguments`] or the [`Answer`].
    Node(usize),
    /// One of the caller's arrays, numbered as [`Arguments::add_array`] took them.
    Given(usize),
    /// A tensor that the call has made. Its cells last as long as the other field, whatever becomes of the engine.
    Made(Box<Array>, Box<dyn Send + Sync>),
}

/// What a call gives.
pub struct Answer {
    pub value: Value,
    pub nodes: Vec<Node>,
}

/// Runs an action to its end, for its result.
pub type Perform<'a> = &'a dyn Fn(&mut Heap, Term) -> Result<Term, Error>;

impl Engine {
    /// `code` is that of `book`, and `arguments` are for the signature of `export`.
    pub fn call(
        &mut self,
        (code, book, export): (&Code, &Book, &Export),
        arguments: &Arguments,
        should_stop: Option<ShouldStop>,
        perform: Perform,
    ) -> Result<Answer, Error> {
        let signature = &export.signature;
        self.evaluate(code, should_stop, |cpu| {
            let (in_place, readers, written, walk) = Default::default();
            let mut crossing = Crossing { book, arguments, in_place, readers, written, walk };
            for Node { ty, value } in arguments.nodes.iter().rev() {
                let term = crossing.write(cpu, &signature.recursive[ty], value);
                crossing.written.push(term);
            }
            let values = signature.params.iter().zip(&arguments.values);
            let terms: Vec<_> = values.map(|(param, value)| crossing.write(cpu, &param.ty, value)).collect();
            let mut heap = Heap::new(cpu)?;
            let mut result = heap.call_with(export.def, &terms)?;
            if signature.is_action {
                result = perform(&mut heap, result)?;
            }
            let root = heap.into_root();
            cpu.machine.deallocate(root, 1);
            let value = crossing.read(cpu, &signature.result, result);
            while let Some((ty, term)) = crossing.walk.resume() {
                let value = crossing.read(cpu, &signature.recursive[&ty], term);
                crossing.walk.finish(value);
            }
            crossing.readers.into_iter().for_each(|reader| cpu.machine.release(reader));
            Ok(Answer { value, nodes: crossing.walk.nodes })
        })
    }
}

struct Crossing<'a> {
    book: &'a Book,
    arguments: &'a Arguments<'a>,
    /// The number of each array that is to be given back, and the view that stands for it.
    in_place: Vec<(usize, View)>,
    /// A reader of each array that is lent. While it lives, a thaw copies.
    readers: Vec<Term>,
    /// The terms of the arguments' nodes, from the last.
    written: Vec<Term>,
    walk: Walk<Term>,
}
