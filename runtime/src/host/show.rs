//! Prints the value of a `main` that is not an action. It needs no type, since every term carries its own.

use std::slice::Iter;

use super::heap::{Content, Heap, expect, wrong_type};
use crate::Error;
use bend_machine::geometry::View;
use bend_machine::host::{number_text, quoted};
use bend_machine::known::Known;
use bend_machine::record::{is_record, layout_of, leaf_size};
use bend_machine::term::{Addr, Tag, Term};
use bend_net::{Book, CtorId, Flat, LayoutId, Scalar, Type};

/// What is left to print, last first. A value may be far deeper than any stack.
enum Step {
    Text(&'static str),
    Value(Term),
    Number(Scalar, u64),
    /// What lies along a view's first axis, from an index on.
    Cells(Box<View>, u32),
}

/// Only reads the value.
pub fn show(heap: &mut Heap, book: &Book, value: Term) -> Result<String, Error> {
    let mut printer = Printer { heap, book, text: String::new(), steps: vec![Step::Value(value)] };
    while let Some(step) = printer.steps.pop() {
        let content = match step {
            Step::Text(text) => {
                printer.text += text;
                continue;
            }
            Step::Value(value) => printer.heap.content(value)?,
            Step::Number(scalar, bits) => Content::Number(scalar as u32, bits),
            Step::Cells(view, index) if index == view.extent(0) => continue,
            Step::Cells(view, index) => {
                let part = view.part(0, index, 1);
                printer.text += if index > 0 { ", " } else { "" };
                printer.steps.push(Step::Cells(view, index + 1));
                if part.rank > 1 {
                    printer.view(part.without(0));
                    continue;
                }
                if is_record(part.cell) {
                    let layout = book.layout(LayoutId(layout_of(part.cell)));
                    printer.flat(&layout.record, part.first, &mut layout.leaves.iter())?;
                    continue;
                }
                printer.heap.cell(part.cell, part.first)?
            }
        };
        match content {
            Content::Number(scalar, bits) => printer.text += &number_text(scalar, bits),
            Content::Term(term) => printer.structure(term)?,
        }
    }
    Ok(printer.text)
}

struct Printer<'a, 'heap> {
    heap: &'a mut Heap<'heap>,
    book: &'a Book,
    text: String,
    steps: Vec<Step>,
}

impl Printer<'_, '_> {
    fn view(&mut self, view: View) {
        self.text.push('[');
        self.steps.extend([Step::Text("]"), Step::Cells(view.into(), 0)]);
    }

    fn structure(&mut self, term: Term) -> Result<(), Error> {
        if term.tag() == Tag::VIEW {
            let view = self.heap.view(term)?;
            self.view(view);
            return Ok(());
        }
        let id = self.heap.constructor(term)?;
        expect((id.0 as usize) < self.book.constructors.len())?;
        let is = |known: Known| id == CtorId::from(known);
        if is(Known::Erased) {
            self.text += "{==}";
        } else if is(Known::SNil) || is(Known::SCon) {
            let characters = self.heap.elements(term)?.into_iter().map(|character| character.payload() as u32);
            self.text += &quoted(characters, '"');
        } else if is(Known::Nil) || is(Known::Con) {
            let elements = self.heap.elements(term)?;
            self.sequence("[", elements, "]");
        } else if is(Known::Tuple) {
            let mut parts = vec![term];
            while let Some(&last) = parts.last().filter(|last| last.tag() == Tag::CTOR)
                && self.heap.constructor(last)? == id
            {
                parts.pop();
                parts.extend(self.heap.fields(last)?);
            }
            self.sequence("(", parts, ")");
        } else {
            let constructor = self.book.constructor(id);
            self.text += &constructor.name;
            let fields = if term.tag() == Tag::PACKED { vec![term] } else { self.heap.fields(term)? };
            let step = |(field, &ty): (Term, &Type)| match ty {
                Type::Scalar(scalar) if ty.is_wide() => Step::Number(scalar, field.0),
                Type::Scalar(scalar) => Step::Value(Term::pack(Tag::SCALAR, scalar as u32, field.payload())),
                _ => Step::Value(field),
            };
            self.steps_between("{", fields.into_iter().zip(&constructor.fields).map(step).collect(), "}");
        }
        Ok(())
    }

    /// Prints part of the record in a cell at once, as its term would be printed.
    fn flat(&mut self, part: &Flat, cell: Addr, leaves: &mut Iter<(Scalar, u32)>) -> Result<(), Error> {
        let Flat::Record(id, fields) = part else {
            let &(scalar, offset) = leaves.next().expect("a layout lists every leaf");
            let bits = self.heap.bits(cell.byte(offset.into()), leaf_size(scalar as u32))?;
            if scalar == Scalar::Enum {
                let constructor = self.book.constructors.get(bits as usize).ok_or_else(wrong_type)?;
                self.text.extend([&constructor.name, "{}"]);
            } else {
                self.text += &number_text(scalar as u32, bits);
            }
            return Ok(());
        };
        let (is_tuple, mut fields) = (*id == Known::Tuple.into(), fields.iter().collect::<Vec<_>>());
        while is_tuple
            && let Some(Flat::Record(_, rest)) =
                fields.pop_if(|last| matches!(last, Flat::Record(inner, _) if inner == id))
        {
            fields.extend(rest);
        }
        self.text.extend(if is_tuple { ["", "("] } else { [&self.book.constructor(*id).name, "{"] });
        for (index, field) in fields.into_iter().enumerate() {
            self.text += if index > 0 { ", " } else { "" };
            self.flat(field, cell, leaves)?;
        }
        self.text.push(if is_tuple { ')' } else { '}' });
        Ok(())
    }

    fn sequence(&mut self, open: &str, values: Vec<Term>, close: &'static str) {
        self.steps_between(open, values.into_iter().map(Step::Value).collect(), close);
    }

    fn steps_between(&mut self, open: &str, values: Vec<Step>, close: &'static str) {
        self.text += open;
        self.steps.push(Step::Text(close));
        for (index, value) in values.into_iter().enumerate().rev() {
            self.steps.push(value);
            self.steps.extend((index > 0).then_some(Step::Text(", ")));
        }
    }
}
