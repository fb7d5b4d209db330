//! Defs as source text that checks again: statements on lines of their own, and a name for each variable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Precedence, Printer, mark};
use crate::stack::deep;
use crate::syntax::is_reserved;
use crate::term::{Alias, Binder, Book, Cases, Form, Index, Label, Quantity, Term};
use crate::typed::DefId;

/// What a printer of source text has to remember.
pub(super) struct Layout<'n> {
    indent: usize,
    taken: FxHashSet<String>,
    /// The last number that each name has been given.
    numbers: FxHashMap<String, usize>,
    /// The names of the defs that no program can write as they are.
    pub renamed: &'n FxHashMap<DefId, String>,
}

/// The def of a function that has a body. With `fills_law`, it has no types.
pub(crate) fn print_def(
    book: &Book,
    aliases: &[Alias],
    renamed: &FxHashMap<DefId, String>,
    def: DefId,
    fills_law: bool,
) -> String {
    let layout = Layout { indent: 0, taken: FxHashSet::default(), numbers: FxHashMap::default(), renamed };
    let mut printer =
        Printer { book, aliases, abbreviates: true, layout: Some(layout), scope: Vec::new(), text: String::new() };
    let Some((function, body)) = book.def(def).function().and_then(|function| Some((function, function.body()?)))
    else {
        return String::new();
    };
    printer.push(if function.is_unsafe { "@unsafe\n" } else { "" });
    printer.push(if function.is_in_place { "@in_place\n" } else { "" });
    printer.push(&format!("def {}(", printer.def_name(def)));
    let (mut ty, mut pending) = (&function.ty, Vec::new());
    while let Form::Pi(binder, domain, result) = ty.form()
        && pending.len() < function.arity as usize
    {
        let name = printer.fresh(*binder);
        printer.push(if pending.is_empty() { "" } else { ", " });
        if fills_law {
            printer.push(&name);
        } else {
            let own = if pending.len() < function.templates() { "~" } else { mark(binder.quantity) };
            printer.parts(Precedence::Inner, &[(&format!("{own}{name}: "), domain)]);
        }
        printer.scope.push(name.clone());
        pending.push((name, binder.quantity));
        ty = result;
    }
    printer.push(")");
    if !fills_law {
        printer.parts(Precedence::Inner, &[(" -> ", ty)]);
    }
    printer.scope.clear();
    printer.suite(body, &pending);
    printer.text
}

/// The variables that a case tree has yet to bind or split, the next one first.
type Pending<'a> = &'a [(String, Quantity)];

impl<'n> Printer<'n> {
    fn layout(&mut self) -> &mut Layout<'n> {
        self.layout.as_mut().expect("it prints source text")
    }

    /// A name that is like the binder's, and that nothing else in the def or outside it has.
    pub(super) fn fresh(&mut self, binder: Binder) -> String {
        let book = self.book;
        let own = book.name(binder).replace('.', "_");
        let stem = if own.starts_with(|c: char| c.is_ascii_alphabetic()) { own } else { String::new() };
        let is_global = |name: &str| {
            book.defs.names.contains_key(name)
                || book.defs.weak_names.contains_key(name)
                || book.constructors.names.contains_key(name)
        };
        let layout = self.layout();
        loop {
            let number = layout.numbers.entry(stem.clone()).and_modify(|number| *number += 1).or_insert(1);
            let name = if *number == 1 && !stem.is_empty() { stem.clone() } else { format!("{stem}_{number}") };
            if !is_reserved(&name)
                && !matches!(&*name, "if" | "elif" | "else" | "f64")
                && !is_global(&name)
                && layout.taken.insert(name.clone())
            {
                return name;
            }
        }
    }

    fn line(&mut self, text: &str) {
        let indent = self.layout().indent;
        self.push(&format!("\n{:indent$}{text}", ""));
    }

    fn indented(&mut self, inner: impl FnOnce(&mut Self)) {
        self.layout().indent += 2;
        inner(self);
        self.layout().indent -= 2;
    }

    fn suite(&mut self, body: &Term, pending: Pending<'_>) {
        self.push(":");
        self.indented(|this| this.statements(body, pending));
    }

    /// Prints the forms that take several lines or other marks here than in a message, and says whether it has.
    pub(super) fn source_form(&mut self, term: &Term, precedence: Precedence) -> bool {
        match term.form() {
            Form::Let(..) | Form::Match { .. } => {
                self.push("(");
                self.indented(|this| this.statements(term, &[]));
                self.line(")");
            }
            Form::Global(def)
                if self
                    .book
                    .def(*def)
                    .function()
                    .is_some_and(|function| !matches!(function.ty.form(), Form::Pi(..))) =>
            {
                self.push(&format!("{}()", self.def_name(*def)))
            }
            Form::Lambda(..) | Form::Cases(_) => {
                self.group(precedence, Precedence::Item, |this| this.function(term, true))
            }
            Form::Apply(head, args)
                if let Form::Global(def) = *head.form()
                    && !self.book.is_ranked(def)
                    && self.book.base_name(def) != Some("Pair") =>
            {
                let templates = self.book.def(def).function().map_or(0, |function| function.templates());
                let has_bang = self.book.bangs.contains(&term.span());
                self.push(&format!("{}{}(", self.def_name(def), if has_bang { "!" } else { "" }));
                for (position, arg) in args.iter().enumerate() {
                    self.push(if position == 0 { "" } else { ", " });
                    match arg.form() {
                        _ if position < templates => self.parts(Precedence::Operand, &[("~", arg)]),
                        // What follows an action stands under it, as in a `do` block.
                        Form::Lambda(..) if self.book.base_name(def) == Some("IO.bind") => self.function(arg, false),
                        _ => self.term(arg, Precedence::Item),
                    }
                }
                self.push(")");
            }
            _ => return false,
        }
        true
    }

    fn function(&mut self, term: &Term, indents: bool) {
        let binder =
            if let Form::Lambda(binder, _) = term.form() { *binder } else { Binder::plain(term.span().point()) };
        let name = self.fresh(binder);
        self.push(&format!("{}{name} =>", if binder.quantity == Quantity::Many { "+" } else { "" }));
        match term.form() {
            Form::Lambda(_, body)
                if indents && !matches!(body.form(), Form::Let(..) | Form::Match { .. } | Form::Cases(_)) =>
            {
                self.scope.push(name);
                self.parts(Precedence::Item, &[(" ", body)]);
                self.scope.pop();
            }
            _ if indents => self.indented(|this| this.statements(term, &[(name, binder.quantity)])),
            _ => self.statements(term, &[(name, binder.quantity)]),
        }
    }

    /// `term`, applied to the pending variables.
    fn statements(&mut self, term: &Term, pending: Pending<'_>) {
        let depth = self.scope.len();
        deep(|| match (term.form(), pending) {
            (Form::Lambda(binder, body), [(name, quantity), rest @ ..]) => {
                let needs_mark = (binder.quantity, *quantity) == (Quantity::Many, Quantity::Once);
                needs_mark.then(|| self.line(&format!("+{name} = {name}")));
                self.scope.push(name.clone());
                self.statements(body, rest);
            }
            (Form::Cases(cases), [(name, _), rest @ ..]) => self.cases(cases, rest, |this| this.push(name)),
            (Form::Match { scrutinee, cases, .. }, _) if let Form::Cases(cases) = cases.form() => {
                self.cases(cases, pending, |this| this.term(scrutinee, Precedence::Inner));
            }
            // The let that the resolver makes for a scrutinee which is not a variable.
            (Form::Let(bindings, body), _)
                if let ([(Binder { quantity: Quantity::Once, name }, value)], Form::Match { scrutinee, cases, .. }) =
                    (&**bindings, body.form())
                    && let (true, Form::Var(Index(0)), Form::Cases(cases)) =
                        (name.is_empty(), scrutinee.form(), cases.form()) =>
            {
                self.scope.push("_".to_owned());
                self.cases(cases, pending, |this| {
                    this.scope.pop();
                    this.term(value, Precedence::Inner);
                    this.scope.push("_".to_owned());
                });
            }
            (Form::Let(bindings, body), _) => {
                self.let_line(bindings);
                self.statements(body, pending);
            }
            _ => {
                self.line("");
                // At the start of a line, a sign would continue the line before.
                let is_negative = matches!(term.form(), Form::Literal(crate::term::Literal::Number(number, bits)) if number.scalar().literal(*bits).starts_with('-'));
                self.group(Precedence::Inner, if is_negative { Precedence::Item } else { Precedence::Inner }, |this| {
                    this.term(term, if pending.is_empty() { Precedence::Item } else { Precedence::Operand });
                });
                pending.iter().for_each(|(name, _)| self.push(&format!("({name})")));
            }
        });
        self.scope.truncate(depth);
    }

    fn let_line(&mut self, bindings: &[(Binder, Term)]) {
        // `+x = x` only marks a variable, which keeps its name.
        let name = |(binder, value): &(Binder, Term)| match *value.form() {
            Form::Var(Index(index)) if value.span() == binder.name && !binder.name.is_empty() => {
                self.scope[self.scope.len() - 1 - index as usize].clone()
            }
            _ => self.fresh(*binder),
        };
        let names: Vec<_> = bindings.iter().map(name).collect();
        let marked: Vec<_> =
            bindings.iter().zip(&names).map(|((binder, _), name)| format!("{}{name}", mark(binder.quantity))).collect();
        self.line(&format!("{} =", marked.join(" ")));
        match bindings {
            [(_, value)] => self.parts(Precedence::Inner, &[(" ", value)]),
            _ => self.indented(|this| {
                for (_, value) in bindings {
                    this.line("");
                    this.term(value, Precedence::Inner);
                }
            }),
        }
        self.scope.extend(names);
    }

    fn cases(&mut self, cases: &Cases, pending: Pending<'_>, scrutinee: impl FnOnce(&mut Self)) {
        let (depth, truth) = (self.scope.len(), |value| Label::Constructor(self.book.known.bool(value)));
        match (&*cases.arms, &cases.default) {
            ([(first, then), (second, otherwise)], None) if (first, second) == (&truth(true), &truth(false)) => {
                self.line("if ");
                scrutinee(self);
                self.suite(then, pending);
                self.line("else");
                self.suite(otherwise, pending);
            }
            ([(label @ Label::Constructor(_), arm)], None) => {
                let mut open = Vec::new();
                let (pattern, rest) = self.pattern(label, arm, &mut open);
                let fields = self.scope.split_off(depth);
                self.line(&format!("{pattern} = "));
                scrutinee(self);
                self.scope.extend(fields);
                self.statements(rest, &[&open, pending].concat());
            }
            (arms, default) => {
                self.line("match ");
                scrutinee(self);
                self.push(":");
                self.indented(|this| {
                    for (label, arm) in
                        arms.iter().map(|(label, arm)| (Some(label), arm)).chain(default.iter().map(|arm| (None, arm)))
                    {
                        let mut open = Vec::new();
                        let (pattern, rest) = if let Some(label) = label {
                            this.pattern(label, arm, &mut open)
                        } else {
                            this.field(arm, &mut open)
                        };
                        this.line(&format!("case {pattern}"));
                        this.suite(rest, &[&open, pending].concat());
                        this.scope.truncate(depth);
                    }
                });
            }
        }
    }

    /// The pattern for an arm, and what is left of the arm. The fields that it has yet to take are added to `open`.
    fn pattern<'t>(
        &mut self,
        label: &Label,
        mut arm: &'t Term,
        open: &mut Vec<(String, Quantity)>,
    ) -> (String, &'t Term) {
        let constructor = match label {
            Label::Constructor(constructor) => *constructor,
            Label::Literal(literal) => {
                let start = self.text.len();
                self.literal(literal);
                return (self.text.split_off(start), arm);
            }
        };
        let mut fields = Vec::new();
        for _ in self.book.constructor(constructor).fields.iter() {
            let (field, rest) = deep(|| self.field(arm, open));
            fields.push(field);
            arm = rest;
        }
        let known = &self.book.known;
        let text = match &fields[..] {
            [first, rest] if constructor == known.tuple => {
                format!("({first}, {}", rest.strip_prefix('(').map_or_else(|| format!("{rest})"), String::from))
            }
            [] if constructor == known.zero => "0n".to_owned(),
            [below] if constructor == known.wrapper(crate::number::Number::Nat) => format!("1n+{below}"),
            _ => format!("{}{{{}}}", self.constructor_name(constructor), fields.join(", ")),
        };
        (text, arm)
    }

    fn field<'t>(&mut self, arm: &'t Term, open: &mut Vec<(String, Quantity)>) -> (String, &'t Term) {
        match arm.form() {
            Form::Lambda(binder, body) if open.is_empty() => {
                let name = self.fresh(*binder);
                self.scope.push(name.clone());
                (format!("{}{name}", if binder.quantity == Quantity::Many { "+" } else { "" }), body)
            }
            Form::Cases(Cases { arms, default: None })
                if let ([(label @ Label::Constructor(_), inner)], []) = (&**arms, &open[..]) =>
            {
                self.pattern(label, inner, open)
            }
            _ => {
                let name = self.fresh(Binder::plain(arm.span().point()));
                open.push((name.clone(), Quantity::Once));
                (name, arm)
            }
        }
    }
}
