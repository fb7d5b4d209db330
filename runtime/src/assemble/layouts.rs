//! The tables by which the machine turns a flat record into a term and back: see [`bend_machine::record`].

use bend_machine::record::{ENUMS, LAYOUTS, NodeKind};
use bend_net::{Book, Flat, Layout, Type};

use super::Code;

pub fn assemble(code: &mut Code, book: &Book) {
    code.arrive(ENUMS as usize);
    for constructors in book.constructors.chunks(32) {
        code.words.push(constructors.iter().rfold(0, |bits, constructor| bits << 1 | u32::from(constructor.is_enum)));
    }
    code.arrive(LAYOUTS as usize);
    code.words.push(book.layouts.len() as u32);
    let blanks: Vec<_> = book.layouts.iter().map(|_| code.blank()).collect();
    for (blank, layout) in blanks.into_iter().zip(&book.layouts) {
        let mut nodes = Nodes { book, layout, leaves: 0, words: Vec::new() };
        nodes.add(&layout.record, Type::Any, 0, 0);
        code.arrive(blank);
        code.words.extend([layout.cell, nodes.words.len() as u32]);
        code.words.extend(nodes.words.concat());
    }
}

struct Nodes<'a> {
    book: &'a Book,
    layout: &'a Layout,
    /// How many have been added.
    leaves: usize,
    words: Vec<[u32; 6]>,
}

impl Nodes<'_> {
    /// `declared` is the type of the field that holds the part.
    fn add(&mut self, part: &Flat, declared: Type, level: u32, field: u32) {
        let (kind, constructor) = match part {
            Flat::Leaf(_) => (if declared.is_wide() { NodeKind::Bare } else { NodeKind::Term }, 0),
            Flat::Record(id, _) if self.book.constructor(*id).packs().is_some() => (NodeKind::Packed, id.0),
            Flat::Record(id, fields) => {
                let constructor = self.book.constructor(*id);
                let count = fields.len() as u32;
                self.words.push([NodeKind::Object as u32, level, field, id.0, count, constructor.bare_fields()]);
                for (index, (part, &ty)) in (0..).zip(fields.iter().zip(&constructor.fields)) {
                    self.add(part, ty, level + 1, index);
                }
                return;
            }
        };
        let (scalar, offset) = self.layout.leaves[self.leaves];
        self.leaves += 1;
        self.words.push([kind as u32, level, field, constructor, scalar as u32, offset]);
    }
}
