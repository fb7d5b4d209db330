//! Copies each generic def for the shapes that its calls give to its type parameters, so that what follows sees numbers,
//! views and records where the source has a `T`.
//!
//! A copy has its original's code, variables and sites, with other shapes. So what the ownership pass has proved of the
//! original holds of it. Any call may go to the original, whose types are all `Any`, since a value has one form as a term.

mod copy;
mod usage;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::usage::Usages;
use crate::builtin::Callee;
use crate::typed::{Body, Call, Code, Constructor, CtorId, DefId, Expr, Program, Shape, Signature, Site};

/// The copies together have at most this many expressions, and `GROWTH` more for each one of the program's own.
const FIRST_BUDGET: usize = 10_000;
const GROWTH: usize = 8;
/// Copies are numbered from here, far above the program's own defs.
const FIRST_COPY: u32 = 1 << 31;

/// A program in which no shape is a [`Shape::Param`].
pub(crate) struct Specialised<'a> {
    generic: &'a dyn Program,
    usages: Usages<'a>,
    copies: RefCell<FxHashMap<(DefId, Vec<Shape>), DefId>>,
    signatures: RefCell<FxHashMap<DefId, Rc<Signature>>>,
    bodies: RefCell<FxHashMap<DefId, Rc<Body>>>,
    /// The number of expressions in each of the program's own defs that has been reached.
    sizes: RefCell<FxHashMap<DefId, usize>>,
    budget: Cell<usize>,
    /// The calls of `Run.on_grid` that are to give true.
    pub grid_ways: Vec<Site>,
}

impl<'a> Specialised<'a> {
    pub fn new(generic: &'a dyn Program, roots: &[DefId]) -> Self {
        let (copies, signatures, bodies, sizes) = Default::default();
        let (usages, budget) = (Usages::new(generic), FIRST_BUDGET.into());
        let program = Specialised { generic, usages, copies, signatures, bodies, sizes, budget, grid_ways: Vec::new() };
        // Breadth first, so that a family of copies that multiplies cannot take the budget from the calls above it.
        let (mut seen, mut pending) = (FxHashSet::from_iter(roots.iter().copied()), VecDeque::from(roots.to_vec()));
        while let Some(def) = pending.pop_front() {
            for expr in expressions(&program.body(def)) {
                if let Expr::Call(call) = expr
                    && let Callee::Def(callee) = Callee::of(&program, call.def)
                {
                    pending.extend(seen.insert(callee).then_some(callee));
                }
            }
        }
        program
    }

    /// Counts a def into the budget, the first time.
    fn size(&self, def: DefId) -> usize {
        *self.sizes.borrow_mut().entry(def).or_insert_with(|| {
            let size = expressions(&self.generic.body(def)).count();
            self.budget.set(self.budget.get() + GROWTH * size);
            size
        })
    }

    /// What a call in the generic code of `caller` goes to in that copy.
    fn callee(&self, caller: &Signature, call: &Call) -> DefId {
        if call.types.is_empty() {
            return call.def;
        }
        let given = call.types.iter().map(|shape| without_cells(&shape.substituted(&caller.types)));
        let Callee::Def(def) = Callee::of(self.generic, call.def) else {
            return self.copy(call.def, given.collect(), 0);
        };
        // Polymorphic recursion would ask for ever larger shapes.
        let grows = |shape: &Shape| {
            def == caller.original && matches!(shape, Shape::Record(..)) && shape.params().next().is_some()
        };
        let usages = self.usages.of(def);
        let kept = given.zip(&call.types).zip(&*usages).map(|((shape, written), usage)| {
            if usage.gains_from(&shape) && !grows(written) { shape } else { Shape::Any }
        });
        self.copy(def, kept.collect(), self.size(def))
    }

    fn copy(&self, def: DefId, types: Vec<Shape>, cost: usize) -> DefId {
        if types.iter().all(|shape| *shape == Shape::Any) {
            return def;
        }
        let (mut copies, key) = (self.copies.borrow_mut(), (def, types));
        if let Some(&copy) = copies.get(&key) {
            return copy;
        }
        let Some(left) = self.budget.get().checked_sub(cost) else { return def };
        self.budget.set(left);
        let copy = DefId(FIRST_COPY + copies.len() as u32);
        self.signatures.borrow_mut().insert(copy, copy::signature(&self.generic.signature(def), &key.1).into());
        copies.insert(key, copy);
        copy
    }
}

/// Code cannot index a value whose type is a parameter, so one copy serves for views of any cells.
fn without_cells(shape: &Shape) -> Shape {
    match shape {
        Shape::Array(_) => Shape::Array(Shape::Any.into()),
        Shape::Frozen(_) => Shape::Frozen(Shape::Any.into()),
        Shape::Record(constructor, fields) => Shape::Record(*constructor, fields.iter().map(without_cells).collect()),
        _ => shape.clone(),
    }
}

fn expressions(body: &Body) -> impl Iterator<Item = &Expr> {
    let mut pending = if let Code::Expr(expr) = &body.code { vec![expr] } else { Vec::new() };
    std::iter::from_fn(move || {
        let expr = pending.pop()?;
        expr.each_part(&mut |part, _| pending.push(part));
        Some(expr)
    })
}

impl Program for Specialised<'_> {
    fn signature(&self, def: DefId) -> Rc<Signature> {
        let uniform = || copy::signature(&self.generic.signature(def), &[]).into();
        self.signatures.borrow_mut().entry(def).or_insert_with(uniform).clone()
    }

    fn body(&self, def: DefId) -> Rc<Body> {
        if let Some(body) = self.bodies.borrow().get(&def) {
            return body.clone();
        }
        let signature = self.signature(def);
        self.size(signature.original);
        let mut body = self.generic.body(signature.original);
        let is_generic = |expr: &Expr| matches!(expr, Expr::Call(call) if !call.types.is_empty());
        if !signature.types.is_empty() || expressions(&body).any(is_generic) {
            body = copy::body(&body, &signature.types, &|call| self.callee(&signature, call)).into();
        }
        self.bodies.borrow_mut().insert(def, body.clone());
        body
    }

    fn constructor(&self, constructor: CtorId) -> Rc<Constructor> {
        self.generic.constructor(constructor)
    }

    fn field_shapes(&self, constructor: CtorId) -> Vec<Shape> {
        self.generic.field_shapes(constructor)
    }

    fn base_def(&self, name: &str) -> Option<DefId> {
        self.generic.base_def(name)
    }

    fn locate(&self, site: Site) -> Option<String> {
        self.generic.locate(site)
    }

    fn has_bang(&self, call: Site) -> bool {
        self.generic.has_bang(call)
    }

    fn takes_grid_way(&self, call: Site) -> bool {
        self.grid_ways.contains(&call)
    }

    fn relies_on_unsafe(&self, def: DefId) -> bool {
        self.generic.relies_on_unsafe(self.signature(def).original)
    }
}
