//! What the machine's operations on views do to regions and readers.

use bend_net::{Type, ViewOp};

use super::frame::Frame;
use super::loans::Loans;
use super::region::Way;
use super::trace::{Doubt, Event, Operand, Origin};
use super::value::Value;
use crate::builtin::ArrayOp;
use crate::typed::{Call, Expr, Shape, Site, Var};

impl Frame<'_, '_> {
    pub fn operate(&mut self, op: ArrayOp, call: &Call, arguments: &[Value]) -> Value {
        let signature = self.solver.program.signature(call.def);
        let (view, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        let beside = |answer| Value::pair(view.clone(), answer);
        let way = |axis: &Expr| if let Expr::Number(_, axis) = *axis { Way::of(call.rank, axis) } else { None };
        match op {
            ArrayOp::Shape(ViewOp::New, ..) | ArrayOp::NewTensor => self.leaf(Type::Array, last),
            ArrayOp::Shape(ViewOp::Halves, ..) | ArrayOp::Split | ArrayOp::Cut => {
                let [first, second] = self.split(call.args.get(1).map_or(Some(Way::Halves), way), view);
                Value::pair(first, second)
            }
            ArrayOp::Assign => self.store(view, &Self::cell(last)),
            ArrayOp::Shape(..) => view.clone(),
            ArrayOp::Reshape(Type::Frozen) => arguments[1].shared(),
            ArrayOp::Reshape(_) => match &arguments[1] {
                whole @ Value::View { region, .. } if region.is_whole() => whole.clone(),
                part => self.moved(part, Origin::Reshaped),
            },
            ArrayOp::Select(_) | ArrayOp::Transpose => view.shared(),
            ArrayOp::With(_) => self.with_part(view, last, call),
            ArrayOp::Join => self.join(way(&call.args[0]), &arguments[1..], &call.args[1..], call.site),
            ArrayOp::Node => self.join(Some(Way::Halves), arguments, &call.args, call.site),
            ArrayOp::Extent(Type::Frozen) => Value::Nothing,
            ArrayOp::Extent(_) | ArrayOp::CompareSwap | ArrayOp::Update(_) => beside(Value::Nothing),
            ArrayOp::Get(_, Type::Frozen) => Self::cell(view),
            ArrayOp::Get(..) => beside(Self::cell(view)),
            ArrayOp::Set(_) => self.store(view, last),
            ArrayOp::Swap(_) => Value::pair(self.store(view, last), Self::cell(view)),
            ArrayOp::Clone(Type::Frozen) => self.moved(view, Origin::Cloned),
            ArrayOp::Clone(_) => beside(self.moved(view, Origin::Cloned)),
            ArrayOp::Freeze => frozen(view.cell_loans()),
            ArrayOp::Thaw => {
                self.thaw(view, call.site);
                self.moved(view, Origin::Thawed)
            }
            ArrayOp::Lend => self.lend(view, last, call),
            ArrayOp::Fork => self.alias(view, call),
            ArrayOp::First if signature.is_unsafe => self.moved(view, Origin::Unsafe),
            ArrayOp::First => view.clone(),
        }
    }

    /// What is in a cell is not followed, except for its readers.
    pub fn cell(view: &Value) -> Value {
        if view.is_empty() { Value::Nothing } else { Value::Unknown(view.cell_loans()) }
    }

    /// A new view, frozen if `ty` says so, whose cells hold this value.
    pub fn leaf(&mut self, ty: Type, value: &Value) -> Value {
        let cells = self.forget(value).loans();
        if ty == Type::Frozen { frozen(cells) } else { Value::View { region: self.root(Origin::New), cells } }
    }

    /// The constructor `ANode`, or `FNode`, which thaws its sides.
    pub fn node(&mut self, ty: Type, sides: &[Value], written: &[Expr], site: Site) -> Value {
        if ty != Type::Frozen {
            return self.join(Some(Way::Halves), sides, written, site);
        }
        let operands =
            [0, 1].map(|side| Operand { variable: variable(&written[side]), region: self.root(Origin::Thawed) });
        self.trace.events.push((site, Event::Join(operands, Err(Doubt::FrozenSides))));
        frozen(sides[0].cell_loans() | sides[1].cell_loans())
    }

    /// The pattern `ANode`, or `FNode`, which thaws the whole and freezes each half.
    pub fn halves(&mut self, ty: Type, view: &Value, site: Site) -> [Value; 2] {
        if ty != Type::Frozen {
            return self.split(Some(Way::Halves), view);
        }
        self.thaw(view, site);
        [0, 1].map(|_| frozen(view.cell_loans()))
    }

    fn thaw(&mut self, view: &Value, site: Site) {
        if !view.is_empty() && !matches!(view, Value::Frozen { is_alone: true, .. }) {
            self.trace.events.push((site, Event::SharedThaw));
        }
    }

    /// Nothing if no view can get here.
    fn operand(&mut self, view: &Value, written: Option<&Expr>) -> Option<Operand> {
        let region = match view {
            Value::Never | Value::Nothing => return None,
            Value::View { region, .. } => *region,
            _ => self.root(Origin::Unknown),
        };
        Some(Operand { variable: written.and_then(variable), region })
    }

    /// The same cells, perhaps in another place.
    fn moved(&mut self, view: &Value, origin: Origin) -> Value {
        if view.is_empty() {
            Value::Nothing
        } else {
            Value::View { region: self.root(origin), cells: view.cell_loans() }
        }
    }

    fn store(&mut self, view: &Value, value: &Value) -> Value {
        let stored = self.forget(value).loans();
        self.may_store(stored);
        let stored_in = |Operand { region, .. }| Value::View { region, cells: view.cell_loans() | stored };
        self.operand(view, None).map_or(Value::Nothing, stored_in)
    }

    /// There is no `way` if the axis is computed.
    fn split(&mut self, way: Option<Way>, view: &Value) -> [Value; 2] {
        let Some(whole) = self.operand(view, None) else { return [Value::Nothing, Value::Nothing] };
        let Some(way) = way else { return [0, 1].map(|_| self.moved(view, Origin::Within(whole.region))) };
        let parts = self.cuts.split(way, whole.region);
        [0, 1].map(|side| {
            self.note(parts[side], Origin::Part(whole.region, way, side));
            Value::View { region: parts[side], cells: view.cell_loans() }
        })
    }

    fn join(&mut self, way: Option<Way>, sides: &[Value], written: &[Expr], site: Site) -> Value {
        let [Some(first), Some(second)] = [0, 1].map(|side| self.operand(&sides[side], written.get(side))) else {
            return Value::Nothing;
        };
        let outcome = way
            .ok_or(Doubt::ComputedAxis)
            .and_then(|way| self.cuts.join(way, first.region, second.region).map_err(Doubt::Misfit));
        let outcome = if self.is_unsafe() { Err(Doubt::Unsafe) } else { outcome };
        self.trace.events.push((site, Event::Join([first, second], outcome)));
        let region = outcome.unwrap_or_else(|_| self.root(Origin::Unproved(site)));
        self.note(region, Origin::Joined(first.region, second.region));
        Value::View { region, cells: Loans::of(sides) }
    }

    /// Whatever the call gives ends up in the part's place, so the whole keeps its region.
    fn with_part(&mut self, view: &Value, function: &Value, call: &Call) -> Value {
        let Some(whole) = self.operand(view, call.args.first()) else { return Value::Nothing };
        let part = if call.rank == Some(1) { self.cuts.root() } else { self.cuts.root_with_gaps() };
        self.note(part, Origin::Within(whole.region));
        let given = self.apply(function, Value::View { region: part, cells: view.cell_loans() });
        let doubt = match given {
            _ if self.is_unsafe() => Some(Doubt::Unsafe),
            Value::View { region, .. } if region == part => None,
            Value::Never => None,
            _ => Some(Doubt::OtherPart),
        };
        self.trace.events.push((call.site, Event::PutBack(whole, doubt)));
        self.may_store(given.cell_loans());
        Value::View { region: whole.region, cells: view.cell_loans() | given.cell_loans() }
    }

    /// Code is pure, so a reader outlives the borrower only in its result, or in a cell that another handle shares.
    fn lend(&mut self, view: &Value, borrower: &Value, call: &Call) -> Value {
        let Some(lent) = self.operand(view, call.args.first()) else { return Value::Nothing };
        // The borrower is a context of its own, so this one has at most one loan open that it was not given.
        let loan = Loans::of(&self.key.arguments.values).another().expect("a context is made with a loan to spare");
        let answer = self.apply(borrower, Value::Frozen { reads: loan, cells: view.cell_loans(), is_alone: false });
        let shape = if let Shape::Record(_, parts) = &call.shape { &parts[1] } else { &Shape::Any };
        let answer = self.refine(answer, shape, Origin::Unknown);
        let doubts = [
            (self.is_unsafe(), Doubt::Unsafe),
            (answer.loans().meets(loan), Doubt::ReaderInResult),
            (self.leaks.meets(loan), Doubt::ReaderInSharedCell),
        ];
        let doubt = doubts.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt));
        self.trace.events.push((call.site, Event::Loan(lent, doubt)));
        self.leaks = self.leaks.without(loan);
        let region = if doubt.is_none() { lent.region } else { self.root(Origin::Unproved(call.site)) };
        let answer = answer.rename(&mut |region| region, &|held| held.without(loan));
        Value::pair(Value::View { region, cells: view.cell_loans() }, answer)
    }

    fn alias(&mut self, view: &Value, call: &Call) -> Value {
        let Some(shared) = self.operand(view, call.args.first()) else { return Value::Nothing };
        let handles = [0, 1].map(|_| self.root(Origin::Unsafe));
        self.trace.events.push((call.site, Event::Alias(shared, handles)));
        let [first, second] = handles.map(|region| Value::View { region, cells: view.cell_loans() });
        Value::pair(first, second)
    }
}

/// A view that has just been frozen.
fn frozen(cells: Loans) -> Value {
    Value::Frozen { reads: Loans::NONE, cells, is_alone: true }
}

fn variable(expr: &Expr) -> Option<Var> {
    if let Expr::Var(variable) = expr { Some(*variable) } else { None }
}
