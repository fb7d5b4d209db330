//! All the declarations of a program, Base's included. Fixed once loading ends.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binder, KernelName, ParallelLoop, Term};
use crate::limits::Limits;
use crate::number::Number;
use crate::source::{SourceMap, Span};
use crate::typed::{CtorId, DefId};

pub(crate) struct Book {
    pub sources: SourceMap,
    pub limits: Limits,
    pub defs: Table<Def>,
    pub constructors: Table<Constructor>,
    /// What is to be checked, each import ahead of its importer.
    pub order: Vec<Step>,
    pub known: Known,
    /// Sorted.
    pub todos: Vec<Span>,
    /// The calls written `f!(..)`.
    pub bangs: FxHashSet<Span>,
    /// The calls of `Run.on_grid` that the elaboration of kernels has made.
    pub grid_choices: FxHashSet<Span>,
    pub has_base: bool,
    /// While a program is loaded with an excerpt of Base: the names that it lacks, and one of them that was sought.
    pub left_out: FxHashSet<&'static str>,
    pub missed: Cell<Option<&'static str>>,
    /// The def that each `a[i]` was found to call, with the type of its cells if that is closed. It serves where the
    /// checker has seen only a copy of the notation.
    pub indexings: RefCell<FxHashMap<Span, (DefId, Option<Term>)>>,
    /// For the start of each file, the namespaces that it imports and its aliases for them.
    pub aliases: FxHashMap<u32, Vec<Alias>>,
    /// The text of each kernel, and the steps of its helpers and then its own.
    pub kernels: Vec<(Span, Range<usize>)>,
    pub parallel_loops: Vec<ParallelLoop>,
    /// They are kept only for an editor.
    pub kernel_names: Option<Vec<(Span, KernelName)>>,
}

#[derive(Clone)]
pub(crate) struct Alias {
    pub name: Rc<str>,
    pub namespace: Rc<str>,
}

/// Entries by number and by name. A name gets its entry when it is first mentioned, which may be before it is declared.
pub(crate) struct Table<T> {
    pub entries: Vec<T>,
    pub names: FxHashMap<Rc<str>, u32>,
    /// The names of Base that give way to a program's own.
    pub weak_names: FxHashMap<Rc<str>, u32>,
}

pub(crate) trait Entry {
    fn undeclared(name: Rc<str>) -> Self;
    /// Where it is declared. `None` as long as it is only mentioned.
    fn declared_at(&self) -> Option<Span>;
}

impl<T: Entry> Table<T> {
    fn new() -> Self {
        Self { entries: Vec::new(), names: FxHashMap::default(), weak_names: FxHashMap::default() }
    }

    pub fn intern(&mut self, key: &str, is_weak: bool) -> u32 {
        let names = if is_weak { &mut self.weak_names } else { &mut self.names };
        if let Some(&id) = names.get(key) {
            return id;
        }
        let (name, id) = (Rc::<str>::from(key), self.entries.len() as u32);
        names.insert(name.clone(), id);
        self.entries.push(T::undeclared(name));
        id
    }

    pub fn declared(&self, key: &str) -> Option<u32> {
        self.names.get(key).copied().filter(|&id| self.entries[id as usize].declared_at().is_some())
    }
}

pub(crate) struct Def {
    pub name: Rc<str>,
    pub span: Span,
    pub in_base: bool,
    /// Whether the elaboration of a kernel made it.
    pub is_helper: bool,
    pub kind: DefKind,
}

pub(crate) enum DefKind {
    Undeclared,
    Datatype(Datatype),
    /// A def or a law.
    Function(Function),
    /// Stands for a template's `~` parameter in the instances that its own text asks for.
    Constant {
        template: DefId,
        position: u32,
    },
}

pub(crate) struct Datatype {
    /// The function type from its parameters to its kind.
    pub ty: Term,
    pub params: u32,
    /// How many of the first parameters are quantities, which `D<..>` may leave out.
    pub quantities: u32,
    pub constructors: Vec<CtorId>,
}

pub(crate) struct Function {
    pub ty: Term,
    /// The constants for its `~` parameters.
    pub constants: Range<u32>,
    /// The parameters in its `def` line.
    pub arity: u32,
    pub is_unsafe: bool,
    pub is_in_place: bool,
    pub implementation: Implementation,
}

pub(crate) enum Implementation {
    /// A law that no def has filled.
    Open,
    Foreign,
    /// `position` is the place in [`Book::order`] at which the body is checked.
    Body {
        term: Term,
        position: u32,
    },
}

impl Function {
    pub fn templates(&self) -> usize {
        self.constants.len()
    }

    pub fn body(&self) -> Option<&Term> {
        self.body_before(u32::MAX)
    }

    /// The body, if it is checked before `horizon`.
    pub fn body_before(&self, horizon: u32) -> Option<&Term> {
        match &self.implementation {
            Implementation::Body { term, position } if *position < horizon => Some(term),
            _ => None,
        }
    }
}

impl Def {
    /// Whether it is `@unsafe`. Base's hidden defs are so only where a safe def is proved to give the same values.
    pub fn taints(&self) -> bool {
        self.function().is_some_and(|function| function.is_unsafe) && !self.name.starts_with('$')
    }

    pub fn function(&self) -> Option<&Function> {
        if let DefKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn datatype(&self) -> Option<&Datatype> {
        if let DefKind::Datatype(datatype) = &self.kind { Some(datatype) } else { None }
    }
}

impl Entry for Def {
    fn undeclared(name: Rc<str>) -> Self {
        Self { name, span: Span::NOWHERE, in_base: false, is_helper: false, kind: DefKind::Undeclared }
    }

    fn declared_at(&self) -> Option<Span> {
        (!matches!(self.kind, DefKind::Undeclared)).then_some(self.span)
    }
}

pub(crate) struct Constructor {
    pub name: Rc<str>,
    pub span: Span,
    /// `None` until it is declared.
    pub datatype: Option<DefId>,
    pub fields: Rc<[Field]>,
}

/// Its type is in the scope of the datatype's parameters and the earlier fields.
pub(crate) struct Field {
    pub binder: Binder,
    pub ty: Term,
}

impl Entry for Constructor {
    fn undeclared(name: Rc<str>) -> Self {
        Self { name, span: Span::NOWHERE, datatype: None, fields: Rc::new([]) }
    }

    fn declared_at(&self) -> Option<Span> {
        self.datatype.map(|_| self.span)
    }
}

/// One declaration in the source, as the parts of `def` that it gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub def: DefId,
    /// Where this declaration names it.
    pub name: Span,
    pub gives_type: bool,
    pub gives_body: bool,
    /// Whether it has notation that only checking can give a meaning.
    pub is_overloaded: bool,
}

/// What literals and sugar are made of: Base's names, or in a program without Base its own.
pub(crate) struct Known {
    number_types: [DefId; Number::ALL.len()],
    wrappers: [CtorId; Number::ALL.len()],
    bools: [CtorId; 2],
    pub string: DefId,
    pub array_get: DefId,
    pub array_set: DefId,
    pub zero: CtorId,
    pub word_nil: CtorId,
    pub word_cons: CtorId,
    pub string_nil: CtorId,
    pub string_cons: CtorId,
    pub nil: CtorId,
    pub cons: CtorId,
    pub tuple: CtorId,
    pub array_leaf: CtorId,
    pub array_node: CtorId,
    /// `LT`, `EQ` and `GT`.
    pub orderings: [CtorId; 3],
}

impl Known {
    pub fn number_type(&self, number: Number) -> DefId {
        self.number_types[number as usize]
    }

    /// The constructor with one field: `Succ`, `Chr`, `U32` and so on.
    pub fn wrapper(&self, number: Number) -> CtorId {
        self.wrappers[number as usize]
    }

    pub fn bool(&self, value: bool) -> CtorId {
        self.bools[usize::from(value)]
    }
}

impl Book {
    pub fn new() -> Self {
        let (mut defs, mut constructors) = (Table::new(), Table::new());
        let is_added = |number| !matches!(number, Number::Nat | Number::Char | Number::U32 | Number::F32);
        let wrapper = |number| match number {
            Number::Nat => "Succ",
            Number::Char => "Chr",
            _ => number.type_name(),
        };
        let wrappers = Number::ALL.map(|number| CtorId(constructors.intern(wrapper(number), is_added(number))));
        let mut constructor = |name| CtorId(constructors.intern(name, false));
        let known = Known {
            number_types: Number::ALL.map(|number| DefId(defs.intern(number.type_name(), is_added(number)))),
            wrappers,
            bools: ["False", "True"].map(&mut constructor),
            string: DefId(defs.intern("String", false)),
            array_get: DefId(defs.intern("Array.get", false)),
            array_set: DefId(defs.intern("Array.set", false)),
            zero: constructor("Zero"),
            word_nil: constructor("WNil"),
            word_cons: constructor("WCon"),
            string_nil: constructor("SNil"),
            string_cons: constructor("SCon"),
            nil: constructor("Nil"),
            cons: constructor("Con"),
            tuple: constructor("Tuple"),
            array_leaf: constructor("ALeaf"),
            array_node: constructor("ANode"),
            orderings: ["LT", "EQ", "GT"].map(constructor),
        };
        Self {
            sources: SourceMap::default(),
            limits: Limits::default(),
            defs,
            constructors,
            order: Vec::new(),
            known,
            todos: Vec::new(),
            bangs: FxHashSet::default(),
            grid_choices: FxHashSet::default(),
            has_base: false,
            left_out: FxHashSet::default(),
            missed: Cell::default(),
            indexings: RefCell::default(),
            aliases: FxHashMap::default(),
            kernels: Vec::new(),
            parallel_loops: Vec::new(),
            kernel_names: None,
        }
    }

    pub fn def(&self, def: DefId) -> &Def {
        &self.defs.entries[def.0 as usize]
    }

    pub fn constructor(&self, constructor: CtorId) -> &Constructor {
        &self.constructors.entries[constructor.0 as usize]
    }

    /// Adds the constants that stand for a template's `~` parameters, which have these names.
    pub fn add_constants(&mut self, template: DefId, names: Vec<Span>) -> Range<u32> {
        let first = self.defs.entries.len() as u32;
        for (position, span) in (0..).zip(names) {
            let name = format!("{}~{}", self.def(template).name, self.sources.text(span)).into();
            let (in_base, kind) = (self.sources.in_base(span), DefKind::Constant { template, position });
            self.defs.entries.push(Def { name, span, in_base, is_helper: false, kind });
        }
        first..self.defs.entries.len() as u32
    }

    /// What Base declares under this name, whatever the program hides.
    pub fn base_def(&self, name: &str) -> Option<DefId> {
        self.note_sought(name);
        let candidates = [&self.defs.weak_names, &self.defs.names].into_iter().filter_map(|names| names.get(name));
        candidates.map(|&id| DefId(id)).find(|&def| self.def(def).in_base)
    }

    pub fn note_sought(&self, name: &str) {
        if let Some(&name) = self.left_out.get(name) {
            self.missed.set(Some(name));
        }
    }

    /// The machine number that a datatype of Base is.
    pub fn number(&self, datatype: DefId) -> Option<Number> {
        Number::ALL.into_iter().find(|&number| self.known.number_type(number) == datatype && self.has_base)
    }

    /// A binder's name, for a message.
    pub fn name(&self, binder: Binder) -> &str {
        if binder.name.is_empty() { "_" } else { self.sources.text(binder.name) }
    }
}
