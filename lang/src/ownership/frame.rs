//! One pass of the abstract interpreter over one context. It interprets every arm of every match.

use std::rc::Rc;

use bend_net::Type;
use rustc_hash::FxHashMap;

use super::loans::Loans;
use super::pattern::Binding;
use super::region::{Cuts, Region};
use super::solve::{ContextId, Detail, Key, Solver, Source, Summary};
use super::trace::{Branch, Event, Operand, Origin, Trace};
use super::value::{Tag, Value};
use crate::builtin::Meaning;
use crate::number::Number;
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
    /// The leaf that a pattern emptied last on this path, if it is known and held a number. Lowering puts the next new
    /// leaf in its place, where it stays if it holds the same kind of number.
    emptied: Option<(Region, Number)>,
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
        let mut frame = Frame {
            solver,
            id,
            key,
            source,
            cuts: key.arguments.cuts.clone(),
            leaks: before.leaks,
            trace,
            values,
            emptied: None,
        };
        for (&param, argument) in params.iter().zip(&key.arguments.values) {
            frame.bind(param, argument.clone());
            let given = frame.values[&param].regions();
            frame.trace.origins.extend(given.iter().map(|&region| (region, Origin::Given(param))));
            frame.trace.given.push(given);
        }
        let mut result = frame.expr(body);
        if key.is_performed {
            let given = frame.trace.given.iter().flatten().map(|&region| Value::View { region, cells: Loans::NONE });
            result = frame.apply(&result, Value::one(Tag::Answer(key.routine.def), given.collect()));
        }
        frame.trace.gives_back = result.regions_in_data();
        frame.trace.always_gives_back = result.certain_regions();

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
        if source.uses.repeated.contains(&variable) {
            value = value.shared();
        }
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
            self.trace.views.push(Operand { variable: Some(variable), region });
        }
        self.values.insert(variable, value);
    }

    /// Adds what a shape says. A view that was unknown gets a region of its own, so as to be followed from here on.
    pub fn refine(&mut self, value: Value, shape: &Shape, origin: Origin) -> Value {
        let in_cells = |cell: &Shape, loans| if cell.is_scalar() { Loans::NONE } else { loans };
        match (shape, &value) {
            (_, Value::Never) => Value::Never,
            _ if shape.is_scalar() => Value::Nothing,
            (Shape::Array(cell), &Value::Unknown(loans)) => {
                Value::View { region: self.root(origin), cells: in_cells(cell, loans) }
            }
            (Shape::Frozen(cell), &Value::Unknown(loans)) => {
                Value::Frozen { reads: loans, cells: in_cells(cell, loans), is_alone: false }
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
            Expr::Construct(constructor, parts, site) if parts.is_empty() => {
                self.construct(*constructor, parts, Vec::new(), *site)
            }
            Expr::Construct(..) => {
                let (links, last) = expr.spine();
                let others: Vec<_> = links.iter().map(|link| self.all(link.others)).collect();
                let last = self.expr(last);
                links.iter().zip(others).rfold(last, |last, (link, mut fields)| {
                    fields.push(last);
                    self.construct(link.constructor, link.fields, fields, link.site)
                })
            }
            Expr::Let(bindings, body, site) => {
                if let [(variable, value)] = &bindings[..] {
                    let value = self.expr(value);
                    self.bind(*variable, value);
                } else {
                    self.fork(bindings, *site);
                }
                self.expr(body)
            }
            Expr::Match { scrutinee, arms, default } => self.match_(*scrutinee, arms, default.as_deref()),
            Expr::Select { cases, default, .. } => {
                self.any_of(cases.iter().map(|(_, body)| body).chain([&**default]), Self::expr)
            }
        })
    }

    fn construct(&mut self, constructor: CtorId, parts: &[Expr], fields: Vec<Value>, site: Site) -> Value {
        match Meaning::of(self.solver.program, constructor) {
            Meaning::Leaf(ty) => match self.emptied.take() {
                Some((region, number)) if ty == Type::Array && self.number_in(&parts[0]) == Some(number) => {
                    Value::View { region, cells: Loans::NONE }
                }
                _ => self.leaf(ty, &fields[0]),
            },
            Meaning::Node(ty) => self.node(ty, &fields, parts, site),
            Meaning::Step | Meaning::Data => self.build(self.tag(constructor), fields),
            Meaning::Zero | Meaning::Succ | Meaning::Char | Meaning::Word { .. } => Value::Nothing,
        }
    }

    /// The kind of number that an expression plainly gives.
    fn number_in(&self, mut expr: &Expr) -> Option<Number> {
        while let Expr::Let(_, body, _) = expr {
            expr = body;
        }
        let shape = match expr {
            Expr::Number(number, _) => return Some(*number),
            Expr::Var(variable) => &self.source.body.variables[variable.0 as usize].shape,
            Expr::Call(call) => &call.shape,
            _ => return None,
        };
        if let Shape::Number(number) = *shape { Some(number) } else { None }
    }

    /// Follows each path from the same state.
    fn any_of<Path>(&mut self, paths: impl Iterator<Item = Path>, follow: impl Fn(&mut Self, Path) -> Value) -> Value {
        let (before, mut after) = (self.emptied, self.emptied);
        let mut results = Vec::new();
        for path in paths {
            self.emptied = before;
            results.push(follow(self, path));
            after = after.filter(|_| self.emptied == before);
        }
        self.emptied = after;
        self.merge_all(results)
    }

    /// An arm that cannot be taken is still interpreted, for the report, but adds nothing to the result.
    fn match_(&mut self, scrutinee: Var, arms: &[Arm], default: Option<&Expr>) -> Value {
        let value = self.values[&scrutinee].clone();
        let tags: Vec<_> = arms.iter().map(|arm| self.tag(arm.constructor)).collect();
        let paths = arms.iter().zip(&tags).map(|(arm, &tag)| (Some(arm), &arm.body, value.may_be(|held| held == tag)));
        let otherwise = default.map(|body| (None, body, value.may_be(|held| !tags.contains(&held))));
        self.any_of(paths.chain(otherwise), |frame, (arm, body, may_be_taken)| {
            arm.into_iter().for_each(|arm| frame.destructure(arm, &value));
            let result = frame.expr(body);
            if may_be_taken { result } else { Value::Never }
        })
    }

    fn all(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn destructure(&mut self, arm: &Arm, value: &Value) {
        let fields = match Meaning::of(self.solver.program, arm.constructor) {
            Meaning::Leaf(Type::Frozen) => vec![Self::cell(value)],
            Meaning::Leaf(_) => {
                let region = if let Value::View { region, .. } = *value { Some(region) } else { None };
                self.emptied = region.zip(self.number_in(&Expr::Var(arm.fields[0])));
                vec![Self::cell(value)]
            }
            Meaning::Node(ty) => self.halves(ty, value, arm.site).into(),
            Meaning::Step | Meaning::Data => value.fields(self.tag(arm.constructor), arm.fields.len()),
            Meaning::Zero | Meaning::Succ | Meaning::Char | Meaning::Word { .. } => {
                vec![Value::Nothing; arm.fields.len()]
            }
        };
        arm.fields.iter().zip(fields).for_each(|(&variable, field)| self.bind(variable, field));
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

        // Each branch is lowered as a def of its own.
        let emptied = self.emptied.take();
        for (variable, value) in bindings {
            let value = self.expr(value);
            self.bind(*variable, value);
            self.emptied = None;
        }
        self.emptied = emptied;
    }
}
