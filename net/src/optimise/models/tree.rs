//! The models of a map, a reduction and a reduction by segments.

use super::{Cut, borrowing, combine, name, pack};
use crate::build::{Build, NO_SITE};
use crate::{Access, Axis, Book, Cell, DefId, Index, Op, Par, ParKind, Port, Type, ViewOp};

/// The views of a range of iterations, and what is the same for all.
#[derive(Clone)]
struct Range {
    first: Port,
    count: Port,
    /// For each view: the whole of one that is read, and else the range's own part. A `Write` has none at the start.
    views: Vec<Option<Port>>,
    steps: Vec<Option<Port>>,
    env: Vec<Port>,
    /// If iteration 0 has been done already, its value.
    done: Option<Vec<Port>>,
}

impl Range {
    fn ports(&self) -> Vec<Port> {
        let optional = self.views.iter().chain(&self.steps).flatten();
        let rest = optional.chain(&self.env).chain(self.done.iter().flatten());
        [self.first, self.count].into_iter().chain(rest.copied()).collect()
    }

    /// A range of the same form, on other ports.
    fn on(&self, ports: &[Port]) -> Range {
        let (mut range, mut ports) = (self.clone(), ports.iter());
        let optional = range.views.iter_mut().chain(&mut range.steps).flatten();
        let rest = optional.chain(&mut range.env).chain(range.done.iter_mut().flatten());
        [&mut range.first, &mut range.count].into_iter().chain(rest).zip(&mut ports).for_each(|(old, new)| *old = *new);
        range
    }

    fn arrays(&self, par: &Par) -> Vec<Port> {
        par.views
            .iter()
            .zip(&self.views)
            .filter(|(access, _)| !access.is_read())
            .filter_map(|(_, &view)| view)
            .collect()
    }
}

pub fn whole(book: &mut Book, par: &Par, build: &mut Build, inputs: &[Port]) -> Vec<Port> {
    let inputs = par.split_inputs(inputs);
    let [views, steps] = [0, 1].map(|at| inputs.views.iter().map(|ports| ports.get(at).copied()).collect());
    let mut range =
        Range { first: Port::u32(0), count: inputs.count, views, steps, env: inputs.env.to_vec(), done: None };
    let written = |access: &Access| if let Access::Write(cell) = *access { Some(cell) } else { None };
    let mut samples: Vec<Vec<Port>> = Vec::new();
    // How a term is stored follows from its value, so the first such cell is needed before its slice.
    if par.views.iter().filter_map(written).any(|cell| cell.wires(book).contains(&Type::Any)) {
        (samples, range.done) = first_iteration(book, par, build, &mut range);
    }
    for (index, cell) in par.views.iter().enumerate().filter_map(|(index, access)| Some((index, written(access)?))) {
        let zero = |ty| if let Type::Scalar(scalar) = ty { Some(Port::sample(scalar)) } else { None };
        let sample =
            samples.get(index).cloned().unwrap_or_else(|| cell.wires(book).into_iter().flat_map(zero).collect());
        range.views[index] = Some(build.new_cells(book, cell, range.count, &sample));
    }
    // The tree gets no cells that are left over.
    let mut left_over = Vec::new();
    let written = par.views.iter().zip(&mut range.views).zip(&range.steps).filter(|((access, _), _)| !access.is_read());
    for (place, ((&access, view), &step)) in written.enumerate() {
        if let (Access::Share(axis), Some(array), Some(step)) = (access, view, step) {
            let at = cut_place(build, *array, axis, range.count, step);
            let parts = build.agent(Op::View(ViewOp::Split(axis)), vec![*array, at, NO_SITE], &[Type::Array; 2]);
            *array = parts[0];
            left_over.push((place, axis, parts[1]));
        }
    }
    let mut results = call_tree(book, par, build, &range);
    for (place, axis, rest) in left_over {
        results[place] = build.view(ViewOp::Rejoin(axis), &[results[place], rest, NO_SITE], Type::Array);
    }
    results
}

/// Where the shares of so many iterations end.
fn cut_place(build: &mut Build, array: Port, axis: Axis, count: Port, step: Port) -> Port {
    let extent = build.view(ViewOp::Extent(axis), &[array], Type::U32);
    let [count, step, extent] = [count, step, extent].map(|number| build.op("U32.to_u64", &[number]));
    let product = build.op("U64.mul", &[count, step]);
    let end = build.op("U64.min", &[product, extent]);
    build.op("U64.to_u32", &[end])
}

/// Gives the cells that it makes, for each view, and its value.
fn first_iteration(
    book: &Book,
    par: &Par,
    build: &mut Build,
    range: &mut Range,
) -> (Vec<Vec<Port>>, Option<Vec<Port>>) {
    let made = par.views.iter().filter(|access| matches!(access, Access::Write(_)));
    let mut types = vec![Type::Array; range.arrays(par).len()];
    types.extend(made.flat_map(|&access| par.takes_back(book, access)).chain(par.value_types(book).iter().copied()));
    let alone = |build: &mut Build| iteration(book, par, build, range);
    let among_others = |build: &mut Build| {
        let (head, tail) = split(par, build, range, Port::u32(1));
        let mut results = iteration(book, par, build, &head);
        let joined = join(par, build, &head, &results, &tail.arrays(par));
        results.splice(..joined.len(), joined);
        results
    };
    let results = match range.arrays(par).is_empty() {
        true => alone(build),
        false => build.if_equal((range.count, 1), &types, alone, among_others),
    };
    let mut results = results.into_iter();
    let arrays = par.views.iter().zip(&mut range.views).filter(|(access, view)| !access.is_read() && view.is_some());
    arrays.for_each(|(_, view)| *view = results.next());
    let cells = |&access: &Access| if let Access::Write(cell) = access { cell.wires(book).len() } else { 0 };
    (par.views.iter().map(|access| results.by_ref().take(cells(access)).collect()).collect(), Some(results.collect()))
}

/// Of a range of one. Gives its arrays, then the cells of the slices that are still to be made, and then its value.
fn iteration(book: &Book, par: &Par, build: &mut Build, range: &Range) -> Vec<Port> {
    let mut arguments = vec![range.first];
    for (&access, &view) in par.views.iter().zip(&range.views) {
        match (access, view) {
            (Access::Read(cell), Some(view)) => arguments.extend(build.read_cell(book, cell, view, range.first)),
            (Access::Update(cell), Some(view)) => arguments.extend(build.read_cell(book, cell, view, Port::u32(0))),
            (Access::Part(_) | Access::Share(_) | Access::Ragged(_), _) => arguments.extend(view),
            _ => {}
        }
    }
    let results = build.call(book, par.body, [&arguments[..], &range.env].concat());
    let results = par.split_results(book, &results);
    let (mut arrays, mut cells) = (Vec::new(), Vec::new());
    for ((&access, &view), wires) in par.views.iter().zip(&range.views).zip(results.views) {
        match (access, view) {
            (Access::Write(cell) | Access::Update(cell), Some(view)) => {
                arrays.push(build.write_cell(book, cell, view, Port::u32(0), wires));
            }
            (Access::Part(_) | Access::Share(_) | Access::Ragged(_), _) => arrays.extend(wires),
            _ => cells.extend(wires),
        }
    }
    [&arrays, &cells, results.value].concat()
}

fn axis(access: Access) -> Axis {
    access.axis().map_or(Axis::FIRST, |axis| Axis(axis.number()))
}

/// Cuts the views after this many iterations.
fn split(par: &Par, build: &mut Build, range: &Range, at: Port) -> (Range, Range) {
    let (mut lower, mut upper) = (range.clone(), range.clone());
    for (index, &access) in par.views.iter().enumerate() {
        if let Some(array) = range.views[index].filter(|_| !access.is_read()) {
            let place = match (access, range.steps[index]) {
                (Access::Ragged(_), Some(starts)) => {
                    let ends = [build.op("U32.add", &[range.first, at]), range.first];
                    let ends = ends.map(|end| build.view(ViewOp::Get(Index::Exact), &[starts, end], Type::U32));
                    build.op("U32.sub", &ends)
                }
                (Access::Share(axis), Some(step)) => cut_place(build, array, axis, at, step),
                (_, Some(step)) => build.op("U32.mul", &[at, step]),
                (_, None) => at,
            };
            let parts =
                build.agent(Op::View(ViewOp::Split(axis(access))), vec![array, place, NO_SITE], &[Type::Array; 2]);
            (lower.views[index], upper.views[index]) = (Some(parts[0]), Some(parts[1]));
        }
    }
    (lower, upper)
}

/// Of two lists that start with the arrays of a range of this form.
fn join(par: &Par, build: &mut Build, range: &Range, lower: &[Port], upper: &[Port]) -> Vec<Port> {
    let cut = par.views.iter().zip(&range.views).filter(|(access, view)| !access.is_read() && view.is_some());
    let sides = cut.zip(lower.iter().zip(upper));
    let join = |((&access, _), (&lower, &upper))| {
        build.view(ViewOp::Rejoin(axis(access)), &[lower, upper, NO_SITE], Type::Array)
    };
    sides.map(join).collect()
}

fn call_tree(book: &mut Book, par: &Par, caller: &mut Build, whole: &Range) -> Vec<Port> {
    let (itself, results) = (book.next_id(), par.output_types(book));
    let (mut build, params) = Build::new(name(book, par, "tree"), &caller.types(&whole.ports()));
    let range = whole.on(&params);
    let leaf = |build: &mut Build| {
        let run = |build: &mut Build| iteration(book, par, build, &range);
        let Some(value) = &range.done else { return run(build) };
        build.if_equal((range.first, 0), &results, |_| [&range.arrays(par)[..], value].concat(), run)
    };
    let outputs = build.if_equal((range.count, 1), &results, leaf, |build| {
        let Cut { half, middle, rest } = Cut::new(build, range.first, range.count);
        let (lower, upper) = split(par, build, &range, half);
        let inputs = [Range { count: half, ..lower }.ports(), Range { first: middle, count: rest, ..upper }.ports()];
        let both = build.agent(Op::Fork(vec![itself; 2]), inputs.concat(), &results.repeat(2));
        let (lower, upper) = both.split_at(results.len());
        let arrays = join(par, build, &range, lower, upper);
        [&arrays[..], &combine(book, par, build, &lower[arrays.len()..], &upper[arrays.len()..])].concat()
    });
    book.add(borrowing(build.finish(outputs, &results)));
    caller.call(book, itself, whole.ports())
}

/// A map, whose body is a reduction.
pub fn segments(book: &mut Book, par: &Par, caller: &mut Build, inputs: &[Port]) -> Vec<Port> {
    let cell: Cell = par.cell.expect("the kind gives an array");
    let map = Par::new(ParKind::Map, vec![Access::Write(cell)], segment(book, par, cell));
    let operands = par.split_inputs(inputs);
    let last = caller.op("U32.sub", &[operands.count, Port::u32(1)]);
    let before = caller.op("U32.div", &[last, operands.own.expect("a segment has a length")]);
    let count = caller.op("U32.inc", &[before]);
    whole(book, &map, caller, &[&[count], inputs].concat())
}

/// number, the agent's inputs -> cell
fn segment(book: &mut Book, par: &Par, cell: Cell) -> DefId {
    let (mut build, params) =
        Build::new(name(book, par, "segment"), &[&[Type::U32], &par.input_types(book)[..]].concat());
    let inputs = par.split_inputs(&params[1..]);
    let length = inputs.own.expect("a segment has a length");
    let first = build.op("U32.mul", &[params[0], length]);
    let left = build.op("U32.sub", &[inputs.count, first]);
    let count = build.op("U32.min", &[length, left]);
    let views = inputs.views.iter().map(|ports| ports.first().copied()).collect();
    let range = Range { first, count, views, steps: Vec::new(), env: inputs.env.to_vec(), done: None };
    let value = call_tree(book, &Par { kind: ParKind::Reduce, ..par.clone() }, &mut build, &range);
    let wires = pack(book, par, &mut build, &value);
    book.add(borrowing(build.finish(wires, &cell.wires(book))))
}
