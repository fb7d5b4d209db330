//! A program that has passed the checker.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use crate::check::{Instances, Trust, check_program, incomplete, makes_claims, tainted};
use crate::diagnostic::{Diagnostic, Failure, Problem, Result};
use crate::elaboration::elaborated;
use crate::erase::{Elaborator, declared_shapes, is_action, is_live, is_printable};
use crate::eval::{Definitions, EVERYTHING, Env, Style, Thunk};
use crate::load::{Excerpt, load, load_base};
use crate::lower::{Entry, lower};
use crate::ownership::{Ownership, Report, Scope, analyse};
use crate::source::{Sources, Span};
use crate::specialise::Specialised;
use crate::stack::roomy;
use crate::term::{Book, Def, Function, Level, Term, print};
use crate::typed::{Body, Code, Constructor, CtorId, DefId, Program, Shape, Signature, Site, Variable};

/// Loads the program whose entry file is `path`, and checks it. A program with a `?TODO` or an open law fails,
/// and so does one with an `@in_place` def that may copy.
pub fn check(path: &Path, sources: &dyn Sources) -> std::result::Result<Checked, Failure> {
    check_loaded(|book| load(book, path, sources))
}

/// As [`check`], but sooner, since the result may lack the defs of Base that the program cannot reach.
pub fn check_to_run(path: &Path, sources: &dyn Sources) -> std::result::Result<Checked, Failure> {
    // The advice in a diagnostic draws on all of Base.
    check_with_excerpt(path, sources).map_or_else(|| check(path, sources), Ok)
}

fn check_with_excerpt(path: &Path, sources: &dyn Sources) -> Option<Checked> {
    let excerpt = Excerpt::of(path, sources)?;
    check_loaded(|book| excerpt.load(book, |book| load(book, path, sources))).ok()
}

fn check_loaded(load: impl FnOnce(&mut Book) -> Result<()>) -> std::result::Result<Checked, Failure> {
    let mut checked = Checked::new(Trust::Base, load)?;
    let book = &checked.definitions.book;
    let ownership = roomy(|| analyse(&checked, &Scope::of(book), &book.sources));
    checked.all_compiled()?;
    checked.ownership = ownership.map_err(|broken| Failure::new(&book.sources, broken))?;
    Ok(checked)
}

/// Checks all of Base, which [`check`] takes on trust. It may not use `Array.halves` in a way that would taint.
#[doc(hidden)]
pub fn check_base() -> std::result::Result<Checked, Failure> {
    let base = Checked::new(Trust::Nothing, load_base)?;
    match base.bad_halves.first() {
        Some(&(_, site)) => Err(Failure::new(&base.definitions.book.sources, vec![Problem::HalvesNotData.at(site)])),
        None => Ok(base),
    }
}

/// A complete program that checks, and so may run.
pub struct Checked {
    definitions: Definitions,
    elaborator: RefCell<Elaborator>,
    bad_halves: Vec<(DefId, Span)>,
    ownership: Ownership,
    /// Why a body could not be elaborated. That checks it again, or for Base the first time, and may pass a limit.
    uncompiled: RefCell<Option<Diagnostic>>,
}

/// What running a program means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Main {
    /// The entry file has no `main`.
    Absent,
    /// An `IO` action to perform. The def has no parameters.
    Action(DefId),
    /// A value to compute and print. The def has no parameters.
    Value(DefId),
    /// A function, a type or the like, or any value in a program without Base. Only [`Checked::normal_form`] can print it.
    Symbolic(DefId),
}

impl Checked {
    fn new(trust: Trust, load: impl FnOnce(&mut Book) -> Result<()>) -> std::result::Result<Self, Failure> {
        roomy(|| {
            let mut book = Book::new();
            load(&mut book).map_err(|error| Failure::new(&book.sources, vec![error]))?;
            let (definitions, mut instances) = (Definitions::new(book), Instances::default());
            let bad_halves = check_program(&definitions, &mut instances, trust)
                .and_then(|bad_halves| incomplete(&definitions.book).map_or(Ok(bad_halves), Err))
                .map_err(|error| Failure::new(&definitions.book.sources, vec![error]))?;
            Ok(Self {
                definitions,
                elaborator: Elaborator::new(instances).into(),
                bad_halves,
                ownership: Ownership::default(),
                uncompiled: RefCell::default(),
            })
        })
    }

    pub(crate) fn all_compiled(&self) -> std::result::Result<(), Failure> {
        let error = self.uncompiled.borrow().clone();
        error.map_or(Ok(()), |error| Err(Failure::new(&self.book().sources, vec![error])))
    }

    pub(crate) fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    pub(crate) fn book(&self) -> &Book {
        &self.definitions.book
    }

    /// Whether the program's proofs can be believed: it fails if anything relies on unsafe or foreign code.
    pub fn verdict(&self) -> std::result::Result<(), Failure> {
        let book = &self.definitions.book;
        let errors = tainted(book, &self.bad_halves);
        if errors.is_empty() { Ok(()) } else { Err(Failure::new(&book.sources, errors)) }
    }

    /// Whether it has a law or an equation, and so anything for the verdict to vouch for.
    pub fn makes_claims(&self) -> bool {
        makes_claims(self.book())
    }

    /// The entry file, with each kernel replaced by the ordinary defs that it stands for.
    pub fn elaborated(&self) -> String {
        roomy(|| elaborated(self.book()))
    }

    /// What is proved about the program's forks, joins and loans.
    pub fn ownership(&self) -> &Report {
        &self.ownership.report
    }

    pub fn main(&self) -> Main {
        let book = &self.definitions.book;
        let main = book.defs.declared("main").map(DefId);
        let Some((def, function)) = main.and_then(|def| Some((def, book.def(def).function()?))) else {
            return Main::Absent;
        };
        let ty = Thunk::written(&function.ty, &Env::default());
        let takes_nothing =
            function.templates() == 0 && self.elaborator.borrow_mut().convention(&self.definitions, def).is_constant();
        match book.has_base && takes_nothing {
            true if is_action(&self.definitions, &ty) => Main::Action(def),
            true if is_printable(&self.definitions, &ty) => Main::Value(def),
            _ => Main::Symbolic(def),
        }
    }

    /// The value of `main` as the checker's evaluator computes it, under binders too, in source syntax.
    pub fn normal_form(&self, main: DefId) -> std::result::Result<String, Failure> {
        let book = &self.definitions.book;
        let (span, mut eval) = (book.def(main).span, self.definitions.evaluator(EVERYTHING));
        // The body itself, since a def with parameters does not unfold without arguments.
        let body = book.def(main).function().and_then(Function::body);
        let value = Thunk::written(body.unwrap_or(&Term::call(span, main, [])), &Env::default());
        roomy(|| eval.quote(&value, Style::Normal, Level(0)).map(|term| print(book, &term)))
            .map_err(|halt| Failure::new(&book.sources, vec![Diagnostic::from(halt).or_at(span)]))
    }

    /// The nets of `main` and all that it reaches, ready for `bend_net::optimise`.
    /// Nothing, unless it is an action or a value.
    pub fn lower(&self) -> std::result::Result<Option<bend_net::Book>, Failure> {
        self.lower_with(false, Vec::new())
    }

    /// The same for the CUDA back end, which alone can run it: each call written `f!(..)` goes to the device.
    pub fn lower_for_device(&self) -> std::result::Result<Option<bend_net::Book>, Failure> {
        self.lower_with(true, Vec::new())
    }

    /// The same, with its kernels' loops in the forms that suit a GPU's grids. Nothing, if no loop has two forms.
    pub fn lower_for_grids(&self) -> std::result::Result<Option<bend_net::Book>, Failure> {
        let choices = self.grid_choices();
        if choices.is_empty() { Ok(None) } else { self.lower_with(true, choices) }
    }

    pub(crate) fn grid_choices(&self) -> Vec<Site> {
        self.definitions.book.grid_choices.iter().copied().map(Site).collect()
    }

    fn lower_with(&self, offloads: bool, grid_ways: Vec<Site>) -> std::result::Result<Option<bend_net::Book>, Failure> {
        let (main, entry) = match self.main() {
            Main::Action(main) => (main, Entry::Action),
            Main::Value(main) => (main, Entry::Value),
            Main::Absent | Main::Symbolic(_) => return Ok(None),
        };
        let book = roomy(|| {
            let mut program = Specialised::new(self, &[main]);
            program.grid_ways = grid_ways;
            lower(&program, &self.ownership.facts, main, entry, offloads)
        });
        self.all_compiled().map(|()| Some(book))
    }

    /// Every def and law that is not a template, Base's included, in order of first declaration.
    #[doc(hidden)]
    pub fn defs(&self) -> impl Iterator<Item = DefId> {
        let book = &self.definitions.book;
        let declared = book.order.iter().filter(|step| step.gives_type).map(|step| step.def);
        declared.filter(|&def| book.def(def).function().is_some_and(|function| function.templates() == 0))
    }
}

impl Program for Checked {
    fn signature(&self, def: DefId) -> Rc<Signature> {
        self.elaborator.borrow_mut().convention(&self.definitions, def).signature.clone()
    }

    fn body(&self, def: DefId) -> Rc<Body> {
        let body = roomy(|| self.elaborator.borrow_mut().body(&self.definitions, def));
        body.unwrap_or_else(|error| {
            let signature = self.signature(def);
            let note = format!(
                "`{}` was being compiled",
                signature.declared_name().trim_start_matches("$run.").trim_start_matches('$')
            );
            self.uncompiled.borrow_mut().get_or_insert(error.or_at(signature.site.0).note(note));
            let param = |shape: &Shape| Variable { name: "_".into(), site: signature.site, shape: shape.clone() };
            let variables = signature.params.iter().map(param).collect();
            Rc::new(Body { variables, code: Code::Primitive, varying: Vec::new() })
        })
    }

    fn constructor(&self, constructor: CtorId) -> Rc<Constructor> {
        let book = &self.definitions.book;
        let declared = book.constructor(constructor);
        let owner = declared.datatype.map(|datatype| book.def(datatype));
        let in_base = owner.is_some_and(|owner| owner.in_base);
        let siblings = owner.and_then(Def::datatype).map_or(&[][..], |datatype| &datatype.constructors);
        let fields = declared.fields.iter().filter(|field| is_live(field)).count();
        let is_enum = fields == 0 && !siblings.iter().any(|&other| book.constructor(other).fields.iter().any(is_live));
        Rc::new(Constructor { name: declared.name.to_string(), in_base, is_only: siblings.len() == 1, is_enum, fields })
    }

    fn field_shapes(&self, constructor: CtorId) -> Vec<Shape> {
        roomy(|| declared_shapes(&self.definitions, constructor))
    }

    fn base_def(&self, name: &str) -> Option<DefId> {
        let book = &self.definitions.book;
        book.base_def(name).filter(|&def| book.def(def).function().is_some())
    }

    fn has_bang(&self, call: Site) -> bool {
        self.definitions.book.bangs.contains(&call.0)
    }

    fn relies_on_unsafe(&self, def: DefId) -> bool {
        self.definitions.book.relies_on_unsafe(def)
    }

    fn locate(&self, site: Site) -> Option<String> {
        let (file, line, column) = self.definitions.book.sources.position(site.0)?;
        (!file.in_base).then(|| format!("{}:{line}:{column}", file.name))
    }
}
