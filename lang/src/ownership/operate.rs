//! What the machine's operations on views do to regions and readers.

use bend_net::{Axis, Type, ViewOp};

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
        let way = |axis| match axis {
            Axis::Halves => Way::Halves,
            Axis::Rows => Way::Rows,
            Axis::Columns if signature.name.starts_with("Tile.") => Way::Columns,
            Axis::Columns => Way::Along,
        };
        let (view, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        let beside = |answer| Value::pair(view.clone(), answer);
        match op {
            ArrayOp::Shape(ViewOp::New | ViewOp::NewSlice, ..) => self.leaf(Type::Array, last),
            ArrayOp::Shape(op @ (ViewOp::Halves | ViewOp::Split(_)), ..) => {
                let [first, second] =
                    self.split(if let ViewOp::Split(axis) = op { way(axis) } else { Way::Halves }, view);
                Value::pair(first, second)
            }
            ArrayOp::Shape(ViewOp::AsTile | ViewOp::AsArray, ..) => view.clone(),
            ArrayOp::Shape(..) if matches!(view, Value::View { region, .. } if region.is_whole()) => view.clone(),
            ArrayOp::Shape(..) => self.moved(view, Origin::Flattened),
            ArrayOp::Join(axis) => self.join(way(axis), arguments, &call.args, call.site),
            ArrayOp::Measure(_, Type::Frozen) => Value::Nothing,
            ArrayOp::Measure(..) | ArrayOp::CompareSwap | ArrayOp::Update(_) => beside(Value::Nothing),
            ArrayOp::Get(_, Type::Frozen) => Self::cell(view),
            ArrayOp::Get(..) => beside(Self::cell(view)),
            ArrayOp::Set(_) => self.store(view, last),
            ArrayOp::Swap(_) => Value::pair(self.store(view, last), Self::cell(view)),
            ArrayOp::Clone => beside(self.moved(view, Origin::Cloned)),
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
            return self.join(Way::Halves, sides, written, site);
        }
        let operands =
            [0, 1].map(|side| Operand { variable: variable(&written[side]), region: self.root(Origin::Thawed) });
        self.trace.events.push((site, Event::Join(operands, Err(Doubt::FrozenSides))));
        frozen(sides[0].cell_loans() | sides[1].cell_loans())
    }

    /// The pattern `ANode`, or `FNode`, which thaws the whole and freezes each half.
    pub fn halves(&mut self, ty: Type, view: &Value, site: Site) -> [Value; 2] {
        if ty != Type::Frozen {
            return self.split(Way::Halves, view);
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

    fn split(&mut self, way: Way, view: &Value) -> [Value; 2] {
        let Some(whole) = self.operand(view, None) else { return [Value::Nothing, Value::Nothing] };
        let parts = self.cuts.split(way, whole.region);
        [0, 1].map(|side| {
            self.note(parts[side], Origin::Part(whole.region, way, side));
            Value::View { region: parts[side], cells: view.cell_loans() }
        })
    }

    fn join(&mut self, way: Way, sides: &[Value], written: &[Expr], site: Site) -> Value {
        let [Some(first), Some(second)] = [0, 1].map(|side| self.operand(&sides[side], written.get(side))) else {
            return Value::Nothing;
        };
        let outcome = self.cuts.join(way, first.region, second.region).map_err(Doubt::Misfit);
        let outcome = if self.is_unsafe() { Err(Doubt::Unsafe) } else { outcome };
        self.trace.events.push((site, Event::Join([first, second], outcome)));
        let region = outcome.unwrap_or_else(|_| self.root(Origin::Unproved(site)));
        self.note(region, Origin::Joined(first.region, second.region));
        Value::View { region, cells: Loans::of(sides) }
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
