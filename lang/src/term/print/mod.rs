//! Terms as source text, on one line.

mod source;
mod sugar;
mod types;

pub(crate) use source::print_def;

use self::source::Layout;
use super::{Alias, Binder, Book, Form, Label, Level, Notation, Quantity, Term};
use crate::stack::deep;
use crate::typed::{CtorId, DefId};

/// Prints a closed term as a run shows it, with its types spelled out.
pub(crate) fn print(book: &Book, term: &Term) -> String {
    let mut printer =
        Printer { book, aliases: &[], abbreviates: false, layout: None, scope: Vec::new(), text: String::new() };
    printer.term(term, Precedence::Item);
    printer.text
}

/// Prints `term` for a message. Its free variables have the binders in `scope`, outermost first.
/// An imported name appears under one of `aliases` if it can, and otherwise under its module's path.
pub(crate) fn print_as_written(book: &Book, aliases: &[Alias], scope: &[Binder], term: &Term) -> String {
    let mut printer =
        Printer { book, aliases, abbreviates: true, layout: None, scope: Vec::new(), text: String::new() };
    scope.iter().for_each(|&binder| printer.enter(binder));
    printer.term(term, Precedence::Item);
    printer.text
}

/// Where a term stands, which decides whether it needs parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    /// At the top, as a body, or between commas.
    Item,
    /// Inside other syntax, with nothing after it that it could swallow.
    Inner,
    /// To the left of an arrow, a call or an operator.
    Operand,
}

struct Printer<'b> {
    book: &'b Book,
    aliases: &'b [Alias],
    /// Whether types take the short forms that programs write.
    abbreviates: bool,
    /// Only for text that is to be read again.
    layout: Option<Layout<'b>>,
    scope: Vec<String>,
    text: String,
}

impl Printer<'_> {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn global(&self, key: &str) -> String {
        self.aliases.iter().find_map(|alias| alias.spell(key)).unwrap_or_else(|| key.to_owned())
    }

    /// A message marks a name of Base that the program has taken for its own.
    fn def_name(&self, def: DefId) -> String {
        let entry = self.book.def(def);
        let is_taken = self.book.defs.declared(&entry.name).is_some_and(|other| other != def.0);
        if let Some(name) = self.layout.as_ref().and_then(|layout| layout.renamed.get(&def)) {
            name.clone()
        } else if self.abbreviates && entry.in_base && is_taken {
            format!("Base.{}", entry.name)
        } else {
            self.global(&entry.name)
        }
    }

    fn constructor_name(&self, constructor: CtorId) -> String {
        let (book, name) = (self.book, &self.book.constructor(constructor).name);
        let is_taken = book.constructors.declared(name).is_some_and(|other| other != constructor.0);
        if self.abbreviates && is_taken { format!("Base.{name}") } else { self.global(name) }
    }

    fn enter(&mut self, binder: Binder) {
        let name = match binder.name.is_empty() {
            true => format!("_{}", self.scope.len()),
            false if self.layout.is_some() => self.fresh(binder),
            false => self.book.name(binder).to_owned(),
        };
        self.scope.push(name);
    }

    /// Prints a binder's name, and then `rest` in its scope.
    fn binding(&mut self, binder: Binder, rest: impl FnOnce(&mut Self)) {
        self.enter(binder);
        self.text.push_str(&self.scope[self.scope.len() - 1]);
        rest(self);
        self.scope.pop();
    }

    /// Puts `inner` in parentheses if `place` is tighter than the tightest in which it may stand `bare`.
    fn group(&mut self, precedence: Precedence, bare: Precedence, inner: impl FnOnce(&mut Self)) {
        let (open, close) = if precedence > bare { ("(", ")") } else { ("", "") };
        self.push(open);
        inner(self);
        self.push(close);
    }

    fn items<'t>(&mut self, open: &str, items: impl IntoIterator<Item = &'t Term>, close: &str) {
        self.push(open);
        for (position, item) in items.into_iter().enumerate() {
            self.push(if position == 0 { "" } else { ", " });
            // The first argument of a type is read as an operand.
            let is_operand = position == 0 && close == ">" && self.layout.is_some();
            self.term(item, if is_operand { Precedence::Operand } else { Precedence::Item });
        }
        self.push(close);
    }

    /// Prints each term after the text that is paired with it.
    fn parts(&mut self, precedence: Precedence, parts: &[(&str, &Term)]) {
        for (before, term) in parts {
            self.push(before);
            self.term(term, precedence);
        }
    }

    fn term(&mut self, term: &Term, precedence: Precedence) {
        deep(|| self.form(term, precedence));
    }

    fn form(&mut self, term: &Term, precedence: Precedence) {
        let book = self.book;
        if self.layout.is_some() && self.source_form(term, precedence) {
            return;
        }
        if self.abbreviates && self.layout.is_none() && book.is_hidden(term) {
            return self.push("..");
        }
        if self.abbreviates && self.abbreviated(term, precedence) {
            return;
        }
        match term.form() {
            Form::Var(index) => {
                let level = index.to_level(Level(self.scope.len() as u32)).0 as usize;
                let name = &self.scope[level];
                let is_hidden = self.layout.is_none() && self.scope[level + 1..].contains(name);
                let text = if is_hidden { format!("{name}^{level}") } else { name.clone() };
                self.push(&text);
            }
            Form::Global(def) => {
                let name = self.def_name(*def);
                self.push(&name);
                self.push(if self.layout.is_none() && self.scope.contains(&name) { "^" } else { "" });
            }
            Form::Kind(quantity) => match quantity.form() {
                Form::Quantity(Quantity::Once) => self.push("Type"),
                Form::Quantity(Quantity::Many) => self.push("Data"),
                _ => self.items("Kind(", [quantity], ")"),
            },
            Form::Quant => self.push("Quant"),
            Form::Quantity(quantity) => self.push(["&0", "&1", "&2"][*quantity as usize]),
            Form::Meet(a, b) => self
                .group(precedence, Precedence::Inner, |this| this.parts(Precedence::Operand, &[("", a), (" <&> ", b)])),
            Form::Pi(binder, domain, result) => self.group(precedence, Precedence::Inner, |this| {
                this.enter(*binder);
                let name = this.scope.pop().unwrap_or_default();
                this.push(&format!("@{}{}:", mark(binder.quantity), if binder.name.is_empty() { "_" } else { &name }));
                this.term(domain, Precedence::Operand);
                this.scope.push(name);
                this.parts(Precedence::Inner, &[(" -> ", result)]);
                this.scope.pop();
            }),
            Form::Lambda(binder, body) => self.group(precedence, Precedence::Item, |this| {
                this.binding(*binder, |this| this.parts(Precedence::Item, &[(" => ", body)]));
            }),
            Form::Apply(head, args)
                if let (Form::Global(def), [a, b]) = (head.form(), &**args)
                    && book.base_def("Pair") == Some(*def) =>
            {
                self.group(precedence, Precedence::Inner, |this| {
                    this.parts(Precedence::Operand, &[("", a), (" & ", b)])
                });
            }
            Form::Apply(head, args) if matches!(*head.form(), Form::Global(def) if book.is_ranked(def)) => {
                self.term(head, Precedence::Operand);
                self.items("<", args, ">");
            }
            Form::Data(datatype, args, _)
                if let [cell, rank] = &**args
                    && self.layout.is_none()
                    && let Some(name) = rank.as_nat(&book.known).and_then(|rank| book.ranked_name(*datatype, rank)) =>
            {
                self.items(&format!("{name}<"), [cell], ">");
            }
            Form::Apply(head, args) => {
                self.term(head, Precedence::Operand);
                self.items("(", args, ")");
            }
            Form::Match { scrutinee, cases, .. } => {
                self.term(cases, Precedence::Operand);
                self.items("(", [scrutinee], ")");
            }
            Form::Data(datatype, args, removed) => {
                let bare = if removed.list().is_empty() { Precedence::Operand } else { Precedence::Inner };
                self.group(precedence, bare, |this| {
                    this.push(&this.def_name(*datatype));
                    if !args.is_empty() || !removed.list().is_empty() {
                        this.items("<", args, ">");
                    }
                    removed
                        .list()
                        .iter()
                        .for_each(|&gone| this.push(&format!(" - {}{{}}", this.global(&book.constructor(gone).name))));
                });
            }
            Form::Constructor(constructor, fields) => self.constructor(term, *constructor, fields, precedence),
            Form::Literal(literal) => self.literal(literal),
            Form::Cases(cases) => {
                self.push("\\{");
                for (position, (label, arm)) in cases.arms.iter().enumerate() {
                    self.push(if position == 0 { "" } else { "; " });
                    match label {
                        Label::Constructor(constructor) => {
                            self.push(&self.global(&book.constructor(*constructor).name))
                        }
                        Label::Literal(literal) => self.literal(literal),
                    }
                    self.parts(Precedence::Item, &[(": ", arm)]);
                }
                if let Some(default) = &cases.default {
                    self.parts(Precedence::Item, &[(if cases.arms.is_empty() { "" } else { "; " }, default)]);
                }
                self.push("}");
            }
            Form::Let(bindings, body) => self.group(precedence, Precedence::Item, |this| this.let_(bindings, body)),
            Form::Equal([left, right, ty]) => {
                self.parts(Precedence::Inner, &[("{", left), (" == ", right), (" : ", ty)]);
                self.push("}");
            }
            Form::Refl => self.push("{==}"),
            Form::Rewrite { evidence, motive, body } => {
                self.group(precedence, Precedence::Item, |this| this.rewrite(evidence, motive, body))
            }
            Form::Annotated(value, ty) => {
                self.parts(Precedence::Inner, &[("{", value), (" : ", ty)]);
                self.push("}");
            }
            Form::Hole => self.push(book.sources.text(term.span())),
            Form::Overloaded(overloaded) => match (overloaded.notation, &*overloaded.operands) {
                (Notation::Operator(_, sign), [a, b]) => {
                    let sign = format!(" {} ", book.sources.text(sign));
                    self.group(precedence, Precedence::Inner, |this| {
                        this.parts(Precedence::Operand, &[("", a), (&sign, b)])
                    });
                }
                (_, operands) => {
                    self.term(&operands[0], Precedence::Operand);
                    self.items("[", &operands[1..2], "]");
                    operands[2..].iter().for_each(|value| self.parts(Precedence::Inner, &[(" <- ", value)]));
                }
            },
        }
    }

    fn let_(&mut self, bindings: &[(Binder, Term)], body: &Term) {
        bindings
            .iter()
            .for_each(|&(binder, _)| self.push(&format!("{}{} ", mark(binder.quantity), self.book.name(binder))));
        self.push("=");
        bindings.iter().for_each(|(_, value)| self.parts(Precedence::Inner, &[(" ", value)]));
        bindings.iter().for_each(|&(binder, _)| self.enter(binder));
        self.parts(Precedence::Item, &[("; ", body)]);
        self.scope.truncate(self.scope.len() - bindings.len());
    }

    fn rewrite(&mut self, evidence: &Term, motive: &Term, body: &Term) {
        let depth = self.scope.len();
        let (mut names, mut motive) = (Vec::new(), motive);
        while let (Form::Lambda(binder, inner), 0..2) = (motive.form(), names.len()) {
            names.push(self.book.name(*binder).to_owned());
            motive = inner;
        }
        let named = names.get(1).filter(|name| *name != "_").map_or(String::new(), |name| format!("{name}@"));
        self.parts(Precedence::Inner, &[(&format!("%{named}"), evidence)]);
        self.scope.extend(
            names.into_iter().enumerate().map(|(at, name)| if at == 1 && name == "_" { String::new() } else { name }),
        );
        self.parts(Precedence::Inner, &[(" : ", motive)]);
        self.scope.truncate(depth);
        self.parts(Precedence::Item, &[("; ", body)]);
    }
}

fn mark(quantity: Quantity) -> &'static str {
    ["-", "", "+"][quantity as usize]
}
