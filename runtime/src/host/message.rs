//! A value on its way from one heap to another.
//!
//! What was shared stays shared. Each boxed view arrives with a block of its own, wherever its cells lay before.

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::tensor::{box_fields, new_block};
use crate::Error;
use bend_machine::cell::TERM_CELL;
use bend_machine::geometry::View;
use bend_machine::number::Scalar;
use bend_machine::object::{ONE_REFERENCE, header_fields, is_bare};
use bend_machine::term::{Addr, Tag, Term};

/// A counted term in a message has the number of a object in place of an address.
pub struct Message {
    root: Term,
    objects: Vec<Object>,
    /// The fields of all the objects, end to end.
    fields: Vec<Term>,
    /// The shape and the cells of each view, in the order of their objects.
    views: Vec<(View, Vec<u8>)>,
}

/// One object.
struct Object {
    /// What it was in the heap that it left.
    term: Term,
    /// With the count of the references from within the message.
    header: u64,
}

impl Message {
    /// Copies a value out of a heap, and gives up the reference to it.
    pub fn pack(heap: &mut dyn Evaluator, value: Term) -> Result<Message, Error> {
        let mut message = Message { root: value, objects: Vec::new(), fields: Vec::new(), views: Vec::new() };
        let mut numbers = FxHashMap::default();
        let mut refer = |objects: &mut Vec<Object>, term: Term| {
            if !term.is_counted() {
                return term;
            }
            let number = *numbers.entry(term.addr().0).or_insert_with(|| {
                objects.push(Object { term, header: 0 });
                objects.len() - 1
            });
            objects[number].header += ONE_REFERENCE;
            Term::pack(term.tag(), term.label(), 8 * number as u64 + term.payload() % 8)
        };
        message.root = refer(&mut message.objects, value);
        let mut next = 0;
        while let Some(&Object { term, .. }) = message.objects.get(next) {
            let bits = heap.read(term.addr())?;
            message.objects[next].header += bits % ONE_REFERENCE;
            if term.is_handle() {
                // Its count here no longer says whether it is in use, which a number with another label records.
                let number = Term(heap.read(term.addr().word(1))?).payload();
                heap.write(term.addr().word(1), Term::pack(Tag::SCALAR, Scalar::U32 as u32, number).0)?;
            }
            if term.tag() == Tag::VIEW {
                let view = heap.read_view(term)?;
                let mut cells = heap.inspect_cells(view)?.into_owned();
                map_terms(view, &mut cells, |cell| refer(&mut message.objects, cell));
                message.views.push((view, cells));
            } else {
                for index in 1..=header_fields(bits) {
                    let field = Term(heap.read(term.addr().word(index))?);
                    message.fields.push(if is_term(term, bits, index - 1) {
                        refer(&mut message.objects, field)
                    } else {
                        field
                    });
                }
            }
            next += 1;
        }
        if value.is_counted() {
            heap.erase(value);
        }
        Ok(message)
    }

    /// Makes the value in a heap.
    pub fn unpack(self, heap: &mut dyn Evaluator) -> Result<Term, Error> {
        let places = self.objects.iter().map(|object| heap.reserve(1 + u64::from(header_fields(object.header))));
        let places: Vec<Addr> = places.collect::<Result<_, _>>()?;
        let place = |term: Term| match term.is_counted() {
            true => Term::pack(term.tag(), term.label(), places[term.payload() as usize / 8].0 + term.payload() % 8),
            false => term,
        };
        let (mut fields, mut views) = (self.fields.into_iter(), self.views.into_iter());
        for (object, &addr) in self.objects.iter().zip(&places) {
            heap.write(addr, object.header)?;
            let words: Vec<_> = if object.term.tag() == Tag::VIEW {
                let (shape, mut cells) = views.next().expect("each view was packed with its cells");
                map_terms(shape, &mut cells, place);
                box_fields(new_block(heap, shape, &cells)?).collect()
            } else {
                let own = (0..header_fields(object.header)).zip(&mut fields);
                own.map(
                    |(index, field)| if is_term(object.term, object.header, index) { place(field).0 } else { field.0 },
                )
                .collect()
            };
            (1..).zip(words).try_for_each(|(index, word)| heap.write(addr.word(index), word))?;
        }
        Ok(place(self.root))
    }
}

/// Whether a field of an object with this header holds a term, and not the bits of a number.
fn is_term(object: Term, header: u64, field: u32) -> bool {
    object.tag() != Tag::WIDE && !is_bare(header, field)
}

fn map_terms(view: View, cells: &mut [u8], mut map: impl FnMut(Term) -> Term) {
    for cell in cells.as_chunks_mut().0.iter_mut().take_while(|_| view.cell == TERM_CELL) {
        *cell = map(Term(u64::from_le_bytes(*cell))).0.to_le_bytes();
    }
}
