//! Checks scopes, types and exits, so that a pass that breaks one is named at once.

use rustc_hash::FxHashSet;

use super::{
    Conversion, Exit, Function, Inst, Module, Op, Operand, Ownership, ParKind, Parameter, Region, Reindex, Type, Value,
};

impl Module {
    pub fn validate(&self) -> Result<(), String> {
        let mut names = FxHashSet::default();
        self.functions.iter().try_for_each(|function| {
            let values = function.types.len();
            let mut checker = Checker { module: self, function, state: vec![State::Unseen; values] };
            let exits = Exits { returns: Some(&function.results), ..Exits::default() };
            let checked = checker.region(&function.body, &function.param_types(), exits);
            let checked = checked.and_then(|()| require(names.insert(&function.name), || "the name is taken".into()));
            checked.map_err(|fault| format!("{fault}, in\n{}", self.show(function)))
        })
    }
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    InScope,
    Ended,
}

/// What each exit takes, if it may be taken.
#[derive(Clone, Copy, Default)]
struct Exits<'a> {
    yields: Option<&'a [Type]>,
    continues: Option<&'a [Type]>,
    breaks: Option<&'a [Type]>,
    returns: Option<&'a [Type]>,
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    state: Vec<State>,
}

impl Checker<'_> {
    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|value| value.ty(&self.function.types)).collect()
    }

    fn define(&mut self, values: &[Value]) -> Result<(), String> {
        values.iter().try_for_each(|value| {
            let was = std::mem::replace(&mut self.state[value.0 as usize], State::InScope);
            require(was == State::Unseen, || format!("{value} is defined twice"))
        })
    }

    fn uses(&self, operands: &[Operand]) -> Result<Vec<Type>, String> {
        for value in operands.iter().filter_map(|operand| operand.value()) {
            require(self.state.get(value.0 as usize) == Some(&State::InScope), || format!("{value} is not in scope"))?;
        }
        Ok(operands.iter().map(|operand| operand.ty(&self.function.types)).collect())
    }

    fn region(&mut self, region: &Region, params: &[Type], exits: Exits) -> Result<(), String> {
        require(self.types(&region.params) == params, || format!("a region should take {params:?}"))?;
        self.define(&region.params)?;
        region.insts.iter().try_for_each(|inst| self.inst(inst, exits))?;
        let wanted = match region.exit {
            Exit::Yield => exits.yields,
            Exit::Continue => exits.continues,
            Exit::Break => exits.breaks,
            Exit::Return => exits.returns,
            Exit::Unreachable => Some(&[][..]),
        };
        let given = self.uses(&region.args)?;
        require(wanted == Some(&given), || format!("`{}` of {given:?} cannot be here: {wanted:?}", region.exit))?;
        let own = region.insts.iter().flat_map(|inst| &inst.results).chain(&region.params);
        own.for_each(|value| self.state[value.0 as usize] = State::Ended);
        Ok(())
    }

    fn inst(&mut self, inst: &Inst, exits: Exits) -> Result<(), String> {
        let (args, results) = (self.uses(&inst.args)?, self.types(&inst.results));
        let fits = if inst.regions.is_empty() {
            self.fits(&inst.op, &args, &results)
        } else {
            self.regions(inst, &args, &results, exits)?
        };
        require(fits, || format!("{:?} does not take {args:?} to {results:?}", inst.op))?;
        self.define(&inst.results)
    }

    /// Says whether the instruction itself is well formed.
    fn regions(&mut self, inst: &Inst, args: &[Type], results: &[Type], exits: Exits) -> Result<bool, String> {
        let yields = |types| Exits { yields: Some(types), ..Exits::default() };
        match (&inst.op, args, &inst.regions[..]) {
            (Op::Switch(keys), [number], arms) if number.is_integer() && arms.len() == keys.len() + 1 => {
                arms.iter().try_for_each(|arm| self.region(arm, &[], Exits { yields: Some(results), ..exits }))?;
            }
            (Op::Loop, _, [body]) => {
                self.region(body, args, Exits { yields: None, continues: Some(args), breaks: Some(results), ..exits })?;
            }
            (Op::For(_), [Type::INDEX, carried @ ..], [body]) if carried == results => {
                self.region(body, args, yields(results))?;
            }
            (Op::Par(par), [Type::INDEX, target @ ..], [body, combine @ ..]) => {
                let given: Vec<_> = body.args.iter().map(|arg| arg.ty(&self.function.types)).collect();
                self.region(body, &[Type::INDEX], yields(&given))?;
                let value = match par.kind {
                    ParKind::Histogram | ParKind::Scatter => given.strip_prefix(&[Type::INDEX]).unwrap_or(&[]),
                    _ => &given,
                };
                combine.iter().try_for_each(|combine| self.region(combine, &value.repeat(2), yields(value)))?;
                let has_target = matches!(target, [view] if is_writable(*view)) && par.cell.len() == value.len();
                return Ok(combine.len() == usize::from(!matches!(par.kind, ParKind::Map | ParKind::Scatter))
                    && match par.kind {
                        ParKind::Map => target.is_empty() && value.is_empty() && results.is_empty(),
                        ParKind::Reduce => target.is_empty() && value == results,
                        _ => has_target && !value.is_empty() && results.is_empty(),
                    });
            }
            (Op::Schedule(schedule, _), _, regions) if regions.len() <= schedule.parameters().len() => {
                let types = &self.function.types;
                let given = |region: &Region| -> Vec<_> { region.args.iter().map(|arg| arg.ty(types)).collect() };
                for (region, parameters) in regions.iter().zip(schedule.parameters()) {
                    let params = parameters.iter().flat_map(|parameter| match *parameter {
                        Parameter::Index => vec![Type::INDEX],
                        Parameter::Like(other) => given(&regions[other]),
                    });
                    let own = given(region);
                    self.region(region, &params.collect::<Vec<_>>(), Exits { yields: Some(&own), ..Exits::default() })?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn fits(&self, op: &Op, args: &[Type], results: &[Type]) -> bool {
        use Type::{Addr, Scalar, Term, Vector, View};
        match (op, args, results) {
            (Op::Prim(prim), _, &[Vector(scalar, lanes)]) => {
                let is_uniform = prim.inputs().iter().all(|&input| input == scalar) && prim.output() == scalar;
                is_uniform && args.len() > 1 && args == vec![Vector(scalar, lanes); prim.inputs().len()]
            }
            (Op::Prim(prim), _, &[Scalar(output)]) => {
                output == prim.output() && prim.inputs().iter().map(|&input| Scalar(input)).eq(args.iter().copied())
            }
            (Op::Cast, [from], [to]) => from.is_integer() && to.is_integer(),
            (Op::Select, [Type::BOOL, a, b], [result]) => a == result && b == result,
            (Op::Convert(Conversion::Box), [Scalar(_) | View(_)], [Term])
            | (Op::Convert(Conversion::Unbox), [Term], [Scalar(_) | View(_)])
            | (Op::Convert(Conversion::Peek | Conversion::FromField), [Term], [Scalar(_)])
            | (Op::Convert(Conversion::ToField), [Scalar(_)], [Term])
            | (Op::Undefined, [], [_])
            | (Op::Table(_), [Type::U32], [Type::U32])
            | (Op::Text(_), [Type::BOOL], [Term])
            | (Op::Check, [Type::U32, Type::U32, Type::U32], [Type::U32])
            | (Op::Buffer(_), [], [View(Ownership::Unique)])
            | (Op::Slot, [], [Addr]) => true,
            (Op::Pack, _, &[Vector(scalar, lanes)]) => args == vec![Scalar(scalar); lanes.into()],
            (&Op::Lane(lane), &[Vector(scalar, lanes)], &[result]) => lane < lanes && result == Scalar(scalar),
            (Op::Measure(measure), [View(_)], &[number]) => number == measure.ty(),
            (Op::Reindex(Reindex::Step(_)), [whole @ View(_), Type::U32], [part]) => whole == part,
            (Op::Reindex(reindex), [whole @ View(_)], [part]) => whole == part && !matches!(reindex, Reindex::Step(_)),
            (Op::Subview(_), [whole @ View(_), Type::U32 | Type::INDEX, Type::U32], [part]) => whole == part,
            (Op::Load(_), [View(_), Type::INDEX], [cell]) => matches!(cell, Scalar(_) | Vector(..) | Term | Addr),
            (Op::Store(_), [view, Type::INDEX, Scalar(_) | Vector(..) | Term | Addr], []) => is_writable(*view),
            (Op::Atomic(prim, _), &[view, Type::INDEX, value], []) => {
                is_writable(view) && value == Scalar(prim.output())
            }
            (Op::Routine(routine), ..) => {
                let agree = |wanted: &[Type], given: &[Type]| {
                    let same = |(a, b): (&Type, &Type)| a == b || (a.is_view() && b.is_view());
                    wanted.len() == given.len() && wanted.iter().zip(given).all(same)
                };
                agree(routine.signature().0, args) && agree(routine.signature().1, results)
            }
            (Op::Call(callee), ..) => self.calls_fit(&[*callee], args, results),
            (Op::Fork(callees, _), ..) => callees.len() > 1 && self.calls_fit(callees, args, results),
            _ => false,
        }
    }

    fn calls_fit(&self, callees: &[super::FunctionId], args: &[Type], results: &[Type]) -> bool {
        let callees: Option<Vec<_>> = callees.iter().map(|id| self.module.functions.get(id.index())).collect();
        callees.is_some_and(|callees| {
            callees.iter().flat_map(|callee| callee.param_types()).eq(args.iter().copied())
                && callees.iter().flat_map(|callee| &callee.results).eq(results)
        })
    }
}

fn is_writable(ty: Type) -> bool {
    matches!(ty, Type::View(Ownership::Unique | Ownership::Shared | Ownership::Staged))
}
