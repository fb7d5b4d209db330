//! What a def does with the values of each of its type parameters, and so whether a copy of it gains anything.
//!
//! A copy can lose. `List.replicate` shares one box among all its elements, where a copy for `F64` would make one for
//! each, and a copy of a search for a record would take apart every record that it passes.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::builtin::Callee;
use crate::stack::deep;
use crate::typed::{Body, Call, Code, DefId, Expr, Program, Shape};

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// It reads or writes cells of the type.
    in_cells: bool,
    /// It takes or gives such values, and they are better off on typed wires.
    on_wires: bool,
}

impl Usage {
    pub fn gains_from(self, shape: &Shape) -> bool {
        if self.in_cells { shape.is_flat() } else { self.on_wires }
    }
}

pub(super) struct Usages<'a> {
    program: &'a dyn Program,
    known: RefCell<FxHashMap<DefId, Rc<[Usage]>>>,
}

/// Where the values of one type parameter go.
#[derive(Clone, Copy, Default)]
struct Flow {
    in_cells: bool,
    /// Into or out of a constructor on the heap, or a closure.
    in_terms: bool,
    /// To or from a callee that has them on typed wires, and one that has them as terms.
    is_passed: bool,
    is_passed_as_term: bool,
}

impl<'a> Usages<'a> {
    pub fn new(program: &'a dyn Program) -> Self {
        Usages { program, known: RefCell::default() }
    }

    /// One for each type parameter.
    pub fn of(&self, def: DefId) -> Rc<[Usage]> {
        if let Some(known) = self.known.borrow().get(&def) {
            return known.clone();
        }
        let (signature, body) = (self.program.signature(def), self.program.body(def));
        let count = signature.types.len();
        // This stands while the def is looked into, for a cycle of `@unsafe` defs to find.
        self.known.borrow_mut().insert(def, vec![Usage { in_cells: false, on_wires: true }; count].into());
        let mut walk = Walk { usages: self, def, body: &body, flows: vec![Flow::default(); count], recurs: false };
        let gives_term = match &body.code {
            Code::Expr(expr) => walk.expr(expr, false, false),
            Code::Primitive | Code::Effect => walk.mark_all(),
        };
        let usage = |(index, flow): (usize, &Flow)| {
            let is_given = has_leaf(&signature.result, index) && !gives_term;
            let is_taken = signature.params.iter().any(|shape| has_leaf(shape, index));
            let pays = match flow {
                Flow { in_terms: false, is_passed_as_term: false, .. } => is_given || is_taken,
                _ if walk.recurs => false,
                Flow { is_passed: true, .. } => is_given || is_taken,
                Flow { is_passed_as_term, .. } => is_given && !is_passed_as_term,
            };
            Usage { in_cells: flow.in_cells, on_wires: pays }
        };
        let usages: Rc<[Usage]> = walk.flows.iter().enumerate().map(usage).collect();
        self.known.borrow_mut().insert(def, usages.clone());
        usages
    }
}

fn has_leaf(shape: &Shape, param: usize) -> bool {
    shape.params().any(|index| index == param)
}

struct Walk<'a> {
    usages: &'a Usages<'a>,
    def: DefId,
    body: &'a Body,
    flows: Vec<Flow>,
    recurs: bool,
}

impl Walk<'_> {
    fn mark_all(&mut self) -> bool {
        self.flows.iter_mut().for_each(|flow| flow.in_terms = true);
        true
    }

    fn mark_in_terms(&mut self, shape: &Shape) {
        shape.params().for_each(|index| self.flows[index].in_terms = true);
    }

    /// Says whether the value may be a closure's result. `as_term` is whether it goes into a term.
    fn expr(&mut self, expr: &Expr, as_term: bool, in_lambda: bool) -> bool {
        let variables = &self.body.variables;
        let mut parts_are_terms = false;
        match expr {
            Expr::Var(variable) if as_term || in_lambda => self.mark_in_terms(&variables[variable.0 as usize].shape),
            Expr::Call(call) => self.call(call, as_term),
            Expr::Apply(..) | Expr::Lambda(..) => parts_are_terms = true,
            Expr::Construct(constructor, ..) => {
                parts_are_terms = as_term || !self.usages.program.constructor(*constructor).is_only;
            }
            Expr::Match { scrutinee, arms, .. } if variables[scrutinee.0 as usize].shape == Shape::Any => {
                let fields = arms.iter().flat_map(|arm| &arm.fields);
                fields.for_each(|field| self.mark_in_terms(&variables[field.0 as usize].shape));
            }
            _ => {}
        }
        let (mut is_applied, in_lambda) =
            (matches!(expr, Expr::Apply(..)), in_lambda || matches!(expr, Expr::Lambda(..)));
        expr.each_part(&mut |part, is_result| {
            let as_term = if is_result { as_term } else { parts_are_terms };
            is_applied |= deep(|| self.expr(part, as_term, in_lambda)) && is_result;
        });
        is_applied
    }

    fn call(&mut self, call: &Call, as_term: bool) {
        if as_term {
            self.mark_in_terms(&call.shape);
        }
        match Callee::of(self.usages.program, call.def) {
            Callee::Def(def) if def == self.def => {
                self.recurs = true;
                // Copies that call one another in turn are no longer a loop.
                for (index, shape) in call.types.iter().enumerate() {
                    self.flows[index].is_passed_as_term |= *shape != Shape::Param(index);
                }
            }
            Callee::Def(def) if call.types.iter().any(|shape| shape.params().next().is_some()) => {
                let (signature, usages) = (self.usages.program.signature(def), deep(|| self.usages.of(def)));
                for (theirs, (shape, usage)) in call.types.iter().zip(&*usages).enumerate() {
                    let crosses = signature.params.iter().chain([&signature.result]).any(|own| has_leaf(own, theirs));
                    for index in shape.params() {
                        let flow = &mut self.flows[index];
                        flow.in_cells |= usage.in_cells;
                        flow.is_passed |= usage.on_wires;
                        flow.is_passed_as_term |= crosses && !usage.on_wires;
                    }
                }
            }
            Callee::Array(op) if op.moves_a_cell() => {
                call.types[0].params().for_each(|index| self.flows[index].in_cells = true);
            }
            _ => {}
        }
    }
}
