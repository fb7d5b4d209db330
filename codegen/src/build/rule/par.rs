//! A `par` agent as a `par` operation. Its views become loads, stores and subviews round a call of its body.

use bend_machine::cell::TERM_CELL;
use bend_net::{self as net, Access, Agent, Axis, Book, Cell, DefId, ParKind as Kind, Port};
use rustc_hash::FxHashMap;

use super::views::{leaves, stored};
use super::{Ending, Rule, convert};
use crate::ir::{Exit, Field, Measure, Op, Operand, Par, ParKind, Region, Routine, Type, operands};

/// An agent with the values of its inputs.
struct Bound<'a> {
    par: &'a net::Par,
    /// For each view: the view, and its step if it has one.
    views: Vec<Vec<Operand>>,
    /// For each view, the port that it came on, unless it is new.
    ports: Vec<Option<Port>>,
    env: Vec<Operand>,
    /// The index at which the views that are not only read begin.
    first: Operand,
}

impl Bound<'_> {
    fn written(&self) -> Vec<Operand> {
        self.par
            .views
            .iter()
            .zip(&self.views)
            .filter(|(access, _)| !access.is_read())
            .map(|(_, view)| view[0])
            .collect()
    }
}

/// What is left of an agent that the reducer has begun.
pub struct Rest {
    pub par: net::Par,
    /// For each view, its step, if every agent with this model gives the same literal.
    steps: Vec<Option<Operand>>,
}

/// The agents that can be loops, by the recursions of their models. A run that is in the reducer when the rules arrive
/// may have most of one of these still to do.
pub fn par_ranges(book: &Book) -> FxHashMap<DefId, Rest> {
    let mut ranges = FxHashMap::default();
    for def in &book.defs {
        def.net.visit(&mut |agent, _| {
            let Some(par) = agent.par().filter(|par| par.kind.takes_any_views() && !needs_model(book, par)) else {
                return;
            };
            let literal = |ports: &[Port]| match ports {
                &[_, Port::Number(scalar, bits)] => Some(Operand::Const(scalar, bits)),
                _ => None,
            };
            let steps: Vec<_> = par.split_inputs(&agent.inputs).views.iter().map(|ports| literal(ports)).collect();
            let first = || Rest { par: par.clone(), steps: steps.clone() };
            let rest = ranges.entry(par.range_model(book)).or_insert_with(first);
            rest.steps.iter_mut().zip(steps).for_each(|(known, own)| *known = known.filter(|_| *known == own));
        });
    }
    ranges
}

fn needs_model(book: &Book, par: &net::Par) -> bool {
    // The layout of a new array of terms follows from its first value.
    let is_untyped = |cell: Cell| cell == Cell::Wire(net::Type::Any);
    let is_cell = |pack: DefId| {
        let pack = book.def(pack);
        match &pack.net.agents[..] {
            [] => pack.param_wires().map(Port::Wire).eq(pack.net.results.iter().copied()),
            [only] => only.op == net::Op::Cast && pack.params == 1 && pack.net.results == [Port::Wire(only.outputs[0])],
            _ => false,
        }
    };
    par.cell.is_some_and(is_untyped)
        || par.views.iter().any(|&view| match view {
            Access::Write(cell) => is_untyped(cell),
            Access::Part(_) | Access::Share(_) | Access::Ragged(_) => book.checks_facts,
            _ => false,
        })
        || (par.kind == Kind::Scan && !par.pack.is_some_and(is_cell))
        || (par.kind == Kind::Histogram && par.reordering(book).is_none())
}

impl Rule<'_, '_> {
    pub(super) fn par(&mut self, par: &net::Par, agent: &Agent) {
        let book = self.conventions.book;
        let inputs = self.values_as(&agent.inputs, &self.conventions.types(&par.input_types(book)));
        self.check_stack();
        let ports = par.split_inputs(&agent.inputs);
        let scanned = par.views.iter().zip(&ports.views).filter(|(view, _)| par.kind == Kind::Scan && !view.is_read());
        let mut targets = scanned.map(|(_, view)| view[0]).chain(ports.own);
        // The passes take the cells of a target to lie side by side.
        let results = if needs_model(book, par) || !targets.all(|port| self.is_unit(Some(port))) {
            self.plain_call(par.model(), inputs)
        } else {
            self.parallel_loop(par, &inputs, ports.views.iter().map(|view| view.first().copied()).collect())
        };
        self.bind_all(&agent.outputs, &results);
    }

    /// The rule of a model's recursion over ranges, as the same loop over one range.
    pub(super) fn par_range(&mut self, Rest { par, steps }: &Rest) -> Ending {
        let params = self.params.clone();
        let net::ParRange { first, count, views, env } = par.split_range(&params);
        let owned = |((access, mut view), &step): ((&Access, Vec<Operand>), &Option<Operand>)| {
            step.inspect(|&step| view[1] = step);
            view[0] = if access.is_read() { view[0] } else { self.detach(view[0], count) };
            view
        };
        let views = par.views.iter().zip(views).zip(steps).map(owned).collect();
        let [first, count] = [first, count].map(|it| self.b.cast(it, Type::INDEX));
        let ports: Vec<_> = self.def.param_wires().map(Port::Wire).collect();
        let ports = par.split_range(&ports).views.iter().map(|view| Some(view[0])).collect();
        let bound = Bound { par, views, ports, env: env.to_vec(), first };
        self.check_stack();
        let value = self.reduce(&bound, Operand::index(0), count);
        (Exit::Return, [bound.written(), value].concat())
    }

    fn parallel_loop(&mut self, par: &net::Par, inputs: &[Operand], ports: Vec<Option<Port>>) -> Vec<Operand> {
        let inputs = par.split_inputs(inputs);
        let views = par.views.iter().zip(&inputs.views).map(|(&access, given)| match access {
            Access::Read(_) => given.to_vec(),
            Access::Write(cell) => vec![self.blank(inputs.count, cell)],
            Access::Update(_) | Access::Part(_) | Access::Share(_) | Access::Ragged(_) => {
                [&[self.detach(given[0], inputs.count)], &given[1..]].concat()
            }
        });
        let bound = Bound { par, views: views.collect(), ports, env: inputs.env.to_vec(), first: Operand::index(0) };
        let mut results = bound.written();
        let count = self.b.cast(inputs.count, Type::INDEX);
        match (par.kind, par.cell, inputs.own) {
            (Kind::Map | Kind::Reduce, ..) => results.extend(self.reduce(&bound, Operand::index(0), count)),
            (Kind::Segments, Some(cell), Some(length)) => results.push(self.segments(&bound, cell, count, length)),
            (Kind::Scan, Some(cell), _) => {
                let target = results.pop().unwrap_or_else(|| self.blank(inputs.count, cell));
                results.push(self.fill_target(&bound, ParKind::Scan, cell, count, target));
            }
            (kind, Some(cell), Some(target)) => {
                let kind = if kind == Kind::Histogram { ParKind::Histogram } else { ParKind::Scatter };
                results.push(self.fill_target(&bound, kind, cell, count, target));
            }
            _ => unreachable!("the Book is valid"),
        }
        results
    }

    /// The model splits the view, which parts it from any other handle.
    fn detach(&mut self, view: Operand, count: Operand) -> Operand {
        let splits =
            if self.conventions.book.aliases_arrays { self.b.less(Operand::u32(1), count) } else { Operand::TRUE };
        self.b.if_else(splits, |b| vec![b.op(Op::Routine(Routine::Exclusive), &[view], b.ty(view))], |_| vec![view])[0]
    }

    fn blank(&mut self, length: Operand, cell: Cell) -> Operand {
        let layout = match cell {
            Cell::Wire(ty) => stored(self.conventions.ty(ty)).scalar().map_or(TERM_CELL, |scalar| scalar as u32),
            Cell::Record(layout) => self.conventions.book.layout(layout).cell,
        };
        let args = [length, Operand::u32(layout), Operand::FALSE];
        self.b.op(Op::Routine(Routine::BlankSlice), &args, self.conventions.ty(net::Type::Array))
    }

    /// Where each wire of a cell lies, and the type that is stored there.
    fn fields(&self, cell: Cell) -> Vec<(Field, Type)> {
        match cell {
            Cell::Wire(ty) => vec![(Field::whole(stored(self.conventions.ty(ty))), stored(self.conventions.ty(ty)))],
            Cell::Record(layout) => leaves(self.conventions.book.layout(layout)),
        }
    }

    /// Whether the stride of a slice is known to be one, as that of a new one is.
    fn is_unit(&self, port: Option<Port>) -> bool {
        port.is_none_or(|port| self.conventions.strides.ends_in_unit(self.id, port, 1))
    }

    fn read_cell(&mut self, cell: Cell, view: Operand, port: Option<Port>, index: Operand) -> Vec<Operand> {
        let index = self.offset(view, Axis::FIRST, index, self.is_unit(port));
        if cell == Cell::Wire(net::Type::Any) {
            return vec![self.b.get(Routine::GetCell, &[view, index])];
        }
        self.fields(cell).into_iter().map(|(field, ty)| self.b.load(field, view, index, ty)).collect()
    }

    fn write_cell(&mut self, cell: Cell, view: Operand, port: Option<Port>, index: Operand, wires: &[Operand]) {
        let index = self.offset(view, Axis::FIRST, index, self.is_unit(port));
        if cell == Cell::Wire(net::Type::Any) {
            let old = self.swap([view, index], wires[0]);
            return self.erase(old);
        }
        for ((field, ty), &wire) in self.fields(cell).into_iter().zip(wires) {
            let value = convert(&mut self.b, wire, ty);
            self.b.store(field, view, index, value);
        }
    }

    /// Calls a part with the arguments that it is given, and then those that the caller keeps.
    fn call_part(&mut self, part: DefId, given: &[Operand], kept: &[Operand]) -> Vec<Operand> {
        let def = self.conventions.book.def(part);
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        let params = self.conventions.types(def.param_types()).into_iter().zip(def.borrowed_params());
        for (at, (&value, (ty, is_borrowed))) in given.iter().chain(kept).zip(params).enumerate() {
            let value = convert(&mut self.b, value, ty);
            lent.extend((is_borrowed && at < given.len()).then_some(value));
            arguments.push(if is_borrowed || at < given.len() { value } else { self.duplicate(value, ty) });
        }
        let results = self.plain_call(part, arguments);
        lent.into_iter().for_each(|value| self.erase(value));
        results
    }

    /// The start and the extent of an iteration's share. Where an empty one starts does not matter.
    fn share(&mut self, view: Operand, axis: Axis, number: Operand, step: Operand) -> (Operand, Operand) {
        let extent = self.b.measure(Measure::Extent(axis), view);
        if step == Operand::u32(1) {
            let is_inside = self.b.less(number, extent);
            return (number, self.b.cast(is_inside, Type::U32));
        }
        let [wide_number, wide_step, end] = [number, step, extent].map(|it| self.b.cast(it, Type::U64));
        let start = self.b.mul(wide_number, wide_step);
        let start = self.b.min(start, end);
        let start = self.b.cast(start, Type::U32);
        let left = self.b.sub(extent, start);
        (start, self.b.min(left, step))
    }

    /// One iteration, which gives its value.
    fn iteration(&mut self, bound: &Bound, index: Operand) -> Vec<Operand> {
        let overall = self.b.add(bound.first, index);
        let (number, mut given) = (self.b.cast(index, Type::U32), vec![self.b.cast(overall, Type::U32)]);
        for ((&access, view), &port) in bound.par.views.iter().zip(&bound.views).zip(&bound.ports) {
            match access {
                Access::Read(cell) => given.extend(self.read_cell(cell, view[0], port, overall)),
                Access::Update(cell) => given.extend(self.read_cell(cell, view[0], port, index)),
                Access::Write(_) => {}
                Access::Part(axis) | Access::Share(axis) | Access::Ragged(axis) => {
                    let (start, extent) = if let Access::Part(_) = access {
                        (self.b.mul(number, view[1]), view[1])
                    } else if let Access::Share(_) = access {
                        self.share(view[0], axis, number, view[1])
                    } else {
                        let places = [bound.first, overall, self.b.add(overall, Operand::index(1))];
                        let [origin, start, end] =
                            places.map(|at| self.b.load(Field::whole(Type::U32), view[1], at, Type::U32));
                        // The whole table starts at zero.
                        let origin = if bound.first == Operand::index(0) { Operand::u32(0) } else { origin };
                        (self.b.sub(start, origin), self.b.sub(end, start))
                    };
                    let whole = port.map_or(view[0], |port| self.with_known_stride(port, view[0]));
                    given.push(self.b.subview(axis, whole, start, extent));
                }
            }
        }
        let results = self.call_part(bound.par.body, &given, &bound.env);
        let results = bound.par.split_results(self.conventions.book, &results);
        let views = bound.par.views.iter().zip(&bound.views).zip(&bound.ports);
        for (((&access, view), &port), wires) in views.zip(results.views) {
            match access {
                _ if wires.is_empty() => {}
                Access::Write(cell) | Access::Update(cell) => self.write_cell(cell, view[0], port, index, wires),
                // The part may have come back in a box.
                _ => _ = self.exclusive(wires[0]),
            }
        }
        results.value.to_vec()
    }

    fn region(&mut self, params: &[Type], write: impl FnOnce(&mut Self, &[Operand]) -> Vec<Operand>) -> Region {
        let open = self.b.begin(params);
        let values = write(self, &operands(&open.params));
        self.b.end(open, (Exit::Yield, values))
    }

    fn converted(&mut self, values: Vec<Operand>, types: &[Type]) -> Vec<Operand> {
        values.into_iter().zip(types).map(|(value, &ty)| convert(&mut self.b, value, ty)).collect()
    }

    /// The operator, on values of these types.
    fn combine(&mut self, bound: &Bound, types: &[Type]) -> Option<Region> {
        bound.par.combine.map(|combine| {
            self.region(&types.repeat(2), |rule, params| {
                let combined = rule.call_part(combine, params, &[]);
                rule.converted(combined, types)
            })
        })
    }

    /// A map or a reduction of some of the indices.
    fn reduce(&mut self, bound: &Bound, first: Operand, count: Operand) -> Vec<Operand> {
        let body = self.region(&[Type::INDEX], |rule, params| {
            let index = rule.b.add(first, params[0]);
            rule.iteration(bound, index)
        });
        let types = self.b.types_of(&body.args);
        let regions: Vec<_> = [body].into_iter().chain(self.combine(bound, &types)).collect();
        let kind = if regions.len() == 1 { ParKind::Map } else { ParKind::Reduce };
        self.b.nested(Op::Par(Par { kind, cell: Vec::new() }), vec![count], &types, regions)
    }

    /// A map over the segments, with a reduction in each.
    fn segments(&mut self, bound: &Bound, cell: Cell, count: Operand, length: Operand) -> Operand {
        let length = self.b.cast(length, Type::INDEX);
        let last = self.b.sub(count, Operand::index(1));
        let before_last = self.b.prim("div", &[last, length]);
        let segments = self.b.add(before_last, Operand::index(1));
        let cells = self.b.cast(segments, Type::U32);
        let target = self.blank(cells, cell);
        let segment = |rule: &mut Self, number: Operand, is_whole: bool| {
            let first = rule.b.mul(number, length);
            let rest = rule.b.sub(count, first);
            let own = if is_whole { length } else { rule.b.min(length, rest) };
            let value = rule.reduce(bound, first, own);
            let wires = rule.call_part(bound.par.pack.expect("segments are packed"), &value, &[]);
            rule.write_cell(cell, target, None, number, &wires);
            Vec::new()
        };
        // Whole segments of a literal length get code apart from a short last one, so that their count is a literal.
        let is_fixed = length.constant().is_some();
        let mapped = if is_fixed { self.b.prim("div", &[count, length]) } else { segments };
        let map = self.region(&[], |rule, _| {
            let body = rule.region(&[Type::INDEX], |rule, params| segment(rule, params[0], is_fixed));
            rule.b.nested(Op::Par(Par { kind: ParKind::Map, cell: Vec::new() }), vec![mapped], &[], vec![body])
        });
        let (has_some, nothing) = (self.b.less(Operand::index(0), mapped), self.b.arm(|_| Vec::new()));
        self.b.branch(has_some, map, nothing);
        if is_fixed {
            let last = self.region(&[], |rule, _| segment(rule, mapped, false));
            let (is_short, nothing) = (self.b.less(mapped, segments), self.b.arm(|_| Vec::new()));
            self.b.branch(is_short, last, nothing);
        }
        target
    }

    /// A scan, a histogram or a scatter, whose values have the types that the target's cells store.
    fn fill_target(&mut self, bound: &Bound, kind: ParKind, cell: Cell, count: Operand, target: Operand) -> Operand {
        let (cell, types): (Vec<_>, Vec<_>) = self.fields(cell).into_iter().unzip();
        let body = self.region(&[Type::INDEX], |rule, params| {
            let mut value = rule.iteration(bound, params[0]);
            let index = (kind != ParKind::Scan).then(|| rule.b.cast(value.remove(0), Type::INDEX));
            index.into_iter().chain(rule.converted(value, &types)).collect()
        });
        let regions = [body].into_iter().chain(self.combine(bound, &types)).collect();
        self.b.nested(Op::Par(Par { kind, cell }), vec![count, target], &[], regions);
        target
    }
}
