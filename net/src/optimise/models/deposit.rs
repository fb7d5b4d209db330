//! The model of a histogram or a scatter: one loop, in order.

use super::{borrowing, combine, name, value_at};
use crate::build::Build;
use crate::{Book, Op, Par, Port, Type};

pub fn deposit(book: &mut Book, par: &Par, caller: &mut Build, inputs: &[Port]) -> Vec<Port> {
    let (inputs, itself) = (par.split_inputs(inputs), book.next_id());
    let (target, cell) = inputs.own.zip(par.cell).expect("the kind has a target");
    let arguments = [&[inputs.count, Port::u32(0), target], &inputs.views.concat()[..], inputs.env].concat();
    let (mut build, params) = Build::new(name(book, par, "deposit"), &caller.types(&arguments));
    let (left, index, target, shared) = (params[0], params[1], params[2], &params[3..]);
    let step = |build: &mut Build| {
        let value = value_at(book, par, build, index, shared);
        let place = value[0];
        let old = par.combine.map(|_| build.read_cell(book, cell, target, place)).unwrap_or_default();
        let new = combine(book, par, build, &old, &value[1..]);
        let target = build.write_cell(book, cell, target, place, &new);
        let next = [build.op("U32.sub", &[left, Port::u32(1)]), build.op("U32.inc", &[index]), target];
        build.agent(Op::Call(itself), [&next, shared].concat(), &[Type::Array])
    };
    let results = build.if_equal((left, 0), &[Type::Array], |_| vec![target], step);
    book.add(borrowing(build.finish(results, &[Type::Array])));
    caller.call(book, itself, arguments)
}
