//! The model of a scan. It goes up the tree of a reduction, and keeps the totals of each node's two sides. On the way
//! down, the prefix that ends in the middle of a node is the one before the node, combined with its left total.

use super::{Cut, borrowing, combine, name, pack, value_at};
use crate::build::{Build, NO_SITE};
use crate::{Axis, Book, DefId, Known, Op, Par, Port, Type, ViewOp};

pub fn scan(book: &mut Book, par: &Par, build: &mut Build, inputs: &[Port]) -> Vec<Port> {
    let (inputs, cell) = (par.split_inputs(inputs), par.cell.expect("the kind gives an array"));
    let mut shared = [&inputs.views.concat()[..], inputs.env].concat();
    let in_place = par.views.iter().position(|view| !view.is_read());
    if let Some(index) = in_place {
        shared[index] = build.view(ViewOp::Freeze, &[shared[index]], Type::Frozen);
    }
    let range = [Port::u32(0), inputs.count];
    let (up, down) = (up(book, par, &build.types(&shared)), down(book, par));
    let results = build.call(book, up, [&range, &shared[..]].concat());
    let (node, total) = results.split_at(1);
    let out = if let Some(index) = in_place {
        build.view(ViewOp::EndLoan, &[shared[index]], Type::Array)
    } else {
        let sample = pack(book, par, build, total);
        build.new_cells(book, cell, inputs.count, &sample)
    };
    build.call(book, down, [&range, &[out][..], node, total, total].concat())
}

/// Zero if a count is a power of two.
fn lower_bits(build: &mut Build, count: Port) -> Port {
    let less = build.op("U32.sub", &[count, Port::u32(1)]);
    build.op("U32.and", &[count, less])
}

/// first, count, views, environment -> node, total. No prefix needs the total unless the count is a power of two, so any
/// value stands in for it then.
fn up(book: &mut Book, par: &Par, shared: &[Type]) -> DefId {
    let (itself, value) = (book.next_id(), par.value_types(book));
    let results = [&[Type::Any], value].concat();
    let (mut build, params) = Build::new(name(book, par, "up"), &[&[Type::U32; 2], shared].concat());
    let (first, count, shared) = (params[0], params[1], &params[2..]);
    let unit = Port::constructor(Known::Unit.into());
    let leaf = |build: &mut Build| [vec![unit], value_at(book, par, build, first, shared)].concat();
    let outputs = build.if_equal((count, 1), &results, leaf, |build| {
        let Cut { half, middle, rest } = Cut::new(build, first, count);
        let inputs = [&[first, half], shared, &[middle, rest], shared].concat();
        let both = build.agent(Op::Fork(vec![itself; 2]), inputs, &results.repeat(2));
        let (lower, upper) = (&both[1..results.len()], &both[results.len() + 1..]);
        let bits = lower_bits(build, count);
        let total =
            build.if_equal((bits, 0), value, |build| combine(book, par, build, lower, upper), |_| lower.to_vec());
        let pair = |rest, &field| build.agent(Op::Make(Known::Tuple.into()), vec![field, rest], &[Type::Any])[0];
        [vec![both.iter().rfold(unit, pair)], total].concat()
    });
    book.add(borrowing(build.finish(outputs, &results)))
}

/// first, count, cells, node, the prefix before it unless `first` is 0, its last if the count is a power of two -> cells
fn down(book: &mut Book, par: &Par) -> DefId {
    let (itself, value, cell) = (book.next_id(), par.value_types(book), par.cell.expect("the kind gives an array"));
    let types = [&[Type::U32, Type::U32, Type::Array, Type::Any], value, value].concat();
    let (mut build, params) = Build::new(name(book, par, "down"), &types);
    let (first, count, cells, mut node) = (params[0], params[1], params[2], params[3]);
    let (before, last) = params[4..].split_at(value.len());
    let leaf = |build: &mut Build| {
        let wires = pack(book, par, build, last);
        vec![build.write_cell(book, cell, cells, Port::u32(0), &wires)]
    };
    let outputs = build.if_equal((count, 1), &[Type::Array], leaf, |build| {
        let field = |ty| {
            let pair = build.agent(Op::Open(Known::Tuple.into()), vec![node], &[Type::Any; 2]);
            node = pair[1];
            build.cast(pair[0], ty)
        };
        let both: Vec<_> = [&[Type::Any], value].concat().repeat(2).into_iter().map(field).collect();
        let (lower, upper) = both.split_at(1 + value.len());
        let Cut { half, middle, rest } = Cut::new(build, first, count);
        let carried = |build: &mut Build| combine(book, par, build, before, &lower[1..]);
        let between = build.if_equal((first, 0), value, |_| lower[1..].to_vec(), carried);
        let uneven = |build: &mut Build| {
            let bits = lower_bits(build, rest);
            let whole = |build: &mut Build| combine(book, par, build, &between, &upper[1..]);
            build.if_equal((bits, 0), value, whole, |_| between.clone())
        };
        let bits = lower_bits(build, count);
        let last = build.if_equal((bits, 0), value, |_| last.to_vec(), uneven);
        let parts = build.agent(Op::View(ViewOp::Split(Axis::FIRST)), vec![cells, half, NO_SITE], &[Type::Array; 2]);
        let inputs = [
            &[first, half, parts[0], lower[0]],
            before,
            &between,
            &[middle, rest, parts[1], upper[0]],
            &between,
            &last,
        ];
        let parts = build.agent(Op::Fork(vec![itself; 2]), inputs.concat(), &[Type::Array; 2]);
        vec![build.view(ViewOp::Rejoin(Axis::FIRST), &[parts[0], parts[1], NO_SITE], Type::Array)]
    });
    book.add(build.finish(outputs, &[Type::Array]))
}
