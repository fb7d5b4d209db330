//! One pass of the abstract interpreter over one context. It interprets every arm of every match.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::pattern::Binding;
use super::region::{Cuts, Region};
use super::solve::{ContextId, Detail, Key, Solver, Source, Summary};
use super::trace::{Branch, Event, Operand, Origin, Trace};
use super::value::{Loans, Tag, Value};
use crate::builtin::Meaning;
use crate::stack::deep;
use crate::typed::{Arm, CtorId, Expr, Shape, Site, Var};

pub(super) struct Frame<'s, 'a> {
    pub solver: &'s mut Solver<'a>,
    pub id: ContextId,
    pub key: &'s Key,
    pub source: Rc<Source<'a>>,
    pub cuts: Cuts,
    pub leaks: Loans,
    pub trace: Trace,
    values: FxHashMap<Var, Value>,
}

impl<'s, 'a> Frame<'s, 'a> {
    /// Gives a summary that covers both `before` and the code.
    pub fn interpret(
        solver: &'s mut Solver<'a>,
        id: ContextId,
        key: &'s Key,
        before: &Summary,
        detail: Detail,
    ) -> (Summary, Trace) {
        let source = solver.source(key.routine.def).expect("only a def with code has contexts");
        let (params, body): (Vec<_>, _) = match key.routine.lambda {
            Some(param) => {
                (source.uses.free[&param].iter().copied().chain([param]).collect(), source.uses.lambdas[&param])
            }
            None => ((0..).map(Var).take(source.signature.params.len()).collect(), source.expr),
        };
        let (trace, values) = Default::default();
        let mut frame =
            Frame { solver, id, key, source, cuts: key.arguments.cuts.clone(), leaks: before.leaks, trace, values };
        for (&param, argument) in params.iter().zip(&key.arguments.values) {
            frame.bind(param, argument.clone());
            let given = frame.values[&param].regions();
            frame.trace.origins.extend(given.into_iter().map(|region| (region, Origin::Given(param))));
        }
        let result = frame.expr(body);
        frame.trace.gives_back = result.regions_in_data();

        let earlier = Binding::identity(&key.arguments).import(&before.result, &mut frame.cuts);
        let result = frame.merge(&earlier, &result);
        let result = frame.coarsen(&result, if key.is_open || frame.is_unsafe() { Detail::Forgotten } else { detail });
        (Summary { result: key.arguments.of_result(&result, &frame.cuts), leaks: frame.leaks }, frame.trace)
    }

    pub fn is_unsafe(&self) -> bool {
        self.source.signature.is_unsafe
    }

    pub fn note(&mut self, region: Region, origin: Origin) {
        self.trace.origins.entry(region).or_insert(origin);
    }

    pub fn root(&mut self, origin: Origin) -> Region {
        let region = self.cuts.root();
        self.note(region, origin);
        region
    }

    fn bind(&mut self, variable: Var, value: Value) {
        let source = self.source.clone();
        let declared = &source.body.variables[variable.0 as usize];
        let mut value = self.refine(value, &declared.shape, Origin::Unknown);
        // An `@unsafe` def can hand out a type that lets a safe one duplicate a view, so the uses are what counts.
        if source.uses.repeated.contains(&variable) && value.is_affine() {
            self.trace.aliased.extend((!value.regions().is_empty()).then_some(variable));
            let shared = self.forget_as(&value, true);
            value = self.refine(shared, &declared.shape, Origin::Unsafe);
        }
        if let Value::View { region, .. } = value
            && super::describe::is_written(&declared.name)
        {
            self.trace.names.entry(region).or_insert(variable);
        }
        self.values.insert(variable, value);
    }

    /// Adds what a shape says. A view that was unknown gets a region of its own, so as to be followed from here on.
    pub fn refine(&mut self, value: Value, shape: &Shape, origin: Origin) -> Value {
        let in_cells =
            |cell: &Shape, loans| if matches!(cell, Shape::Number(_) | Shape::Enum) { Loans::NONE } else { loans };
        match (shape, &value) {
            (_, Value::Never) => Value::Never,
            (Shape::Number(_) | Shape::Enum, _) => Value::Nothing,
            (Shape::Array(cell), &Value::Unknown(loans)) => {
                Value::View { region: self.root(origin), cells: in_cells(cell, loans) }
            }
            (Shape::Frozen(cell), &Value::Unknown(loans)) => {
                Value::Frozen { reads: loans, cells: in_cells(cell, loans) }
            }
            (Shape::Record(constructor, shapes), _) => {
                let tag = self.tag(*constructor);
                let fields = value.fields(tag, shapes.len()).into_iter().zip(&**shapes);
                Value::one(tag, fields.map(|(field, shape)| self.refine(field, shape, origin)).collect())
            }
            _ => value,
        }
    }

    fn tag(&self, constructor: CtorId) -> Tag {
        let declared = self.solver.program.constructor(constructor);
        if declared.in_base && declared.name == "Tuple" { Tag::Pair } else { Tag::Constructor(constructor) }
    }

    fn expr(&mut self, expr: &Expr) -> Value {
        deep(|| match expr {
            Expr::Var(variable) => self.values[variable].clone(),
            Expr::Erased | Expr::Number(..) | Expr::String(_) => Value::Nothing,
            Expr::Call(call) => {
                let arguments = self.all(&call.args);
                self.call(call, arguments)
            }
            Expr::Apply(function, argument) => {
                let (function, argument) = (self.expr(function), self.expr(argument));
                self.apply(&function, argument)
            }
            Expr::Lambda(param, _) => {
                let captured =
                    self.source.uses.free[param].iter().map(|variable| self.values[variable].clone()).collect();
                self.build(Tag::Lambda(self.key.routine.def, *param), captured)
            }
            Expr::Construct(constructor, parts, site) => {
                let fields = self.all(parts);
                match Meaning::of(self.solver.program, *constructor) {
                    Meaning::Leaf(ty) => self.leaf(ty, &fields[0]),
                    Meaning::Node(ty) => self.node(ty, &fields, parts, *site),
                    Meaning::Step | Meaning::Data => self.build(self.tag(*constructor), fields),
                    Meaning::Zero | Meaning::Succ | Meaning::Char | Meaning::Word { .. } => Value::Nothing,
                }
            }
            Expr::Let(bindings, body, site) => {
                if bindings.len() > 1 {
                    self.fork(bindings, *site);
                }
                for (variable, value) in bindings {
                    let value = self.expr(value);
                    self.bind(*variable, value);
                }
                self.expr(body)
            }
            Expr::Match { scrutinee, arms, default } => {
                let value = self.values[scrutinee].clone();
                let tags: Vec<_> = arms.iter().map(|arm| self.tag(arm.constructor)).collect();
                let if_taken = |result, is_taken| if is_taken { result } else { Value::Never };
                let arm = |(arm, &tag)| if_taken(self.arm(arm, &value), value.may_be(|held| held == tag));
                let mut results: Vec<_> = arms.iter().zip(&tags).map(arm).collect();
                let has_other = value.may_be(|held| !tags.contains(&held));
                results.extend(default.iter().map(|body| if_taken(self.expr(body), has_other)));
                self.merge_all(results)
            }
            Expr::Select { cases, default, .. } => {
                let results = self.all(cases.iter().map(|(_, body)| body).chain([&**default]));
                self.merge_all(results)
            }
        })
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Value> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn arm(&mut self, arm: &Arm, value: &Value) -> Value {
        let fields = match Meaning::of(self.solver.program, arm.constructor) {
            Meaning::Leaf(_) => vec![Self::cell(value)],
            Meaning::Node(ty) => self.halves(ty, value).into(),
            Meaning::Step | Meaning::Data => value.fields(self.tag(arm.constructor), arm.fields.len()),
            Meaning::Zero | Meaning::Succ | Meaning::Char | Meaning::Word { .. } => {
                vec![Value::Nothing; arm.fields.len()]
            }
        };
        arm.fields.iter().zip(fields).for_each(|(&variable, field)| self.bind(variable, field));
        self.expr(&arm.body)
    }

    fn fork(&mut self, bindings: &[(Var, Expr)], site: Site) {
        let branch = |&(result, _): &(Var, Expr)| {
            let free = self.source.uses.free[&result].iter().copied();
            let views = |variable| {
                self.values[&variable]
                    .regions()
                    .into_iter()
                    .map(move |region| Operand { variable: Some(variable), region })
            };
            let reads = free.clone().filter(|variable| self.values[variable].holds_frozen()).collect();
            Branch { result, owns: free.flat_map(views).collect(), reads }
        };
        let branches = bindings.iter().map(branch).collect();
        self.trace.events.push((site, Event::Fork(branches)));
    }
}
