//! Operators on integers that give one result in any order and bracketing.

use bend_net::Prim;

use crate::ir::{Definitions, Exit, Op, Operand, Region, Type, Value};

/// Whether a primitive's two operands may change places.
pub fn commutes(prim: Prim) -> bool {
    prim.neutral().is_some() || matches!(prim.verb(), "add" | "mul" | "and" | "or" | "xor" | "is_eq" | "is_ne")
}

/// If a region combines two values wire by wire, each with such an operator: those.
pub fn operators(combine: &Region) -> Option<Vec<Prim>> {
    operators_among(combine, |prim| prim.neutral().is_some())
}

/// The same, for any operators that pass a test. Each has the left side first, unless it commutes.
pub fn operators_among(combine: &Region, test: impl Fn(Prim) -> bool) -> Option<Vec<Prim>> {
    let (definitions, (left, right)) = (Definitions::of(combine), combine.params.split_at(combine.args.len()));
    let operator = |(&result, (&a, &b)): (&Operand, (&Value, &Value))| {
        let inst = definitions.get(result)?;
        let Op::Prim(prim) = inst.op else { return None };
        let takes = |sides: [Value; 2]| inst.args == sides.map(Operand::from);
        (test(prim) && (takes([a, b]) || commutes(prim) && takes([b, a]))).then_some(prim)
    };
    let operators = combine.args.iter().zip(left.iter().zip(right)).map(operator).collect::<Option<Vec<_>>>()?;
    (combine.insts.len() == operators.len()).then_some(operators)
}

/// Whether a loop's body makes `next` of `carried` by one such operator alone, on any of its paths.
pub fn is_reduction(definitions: &Definitions, carried: Value, next: Operand) -> bool {
    fn chain(
        definitions: &Definitions,
        carried: Value,
        next: Operand,
        operator: &mut Option<&str>,
        fuel: &mut u32,
    ) -> bool {
        let Some(inst) = definitions.get(next).filter(|_| *fuel > 0) else { return next == carried.into() };
        *fuel -= 1;
        match inst.op {
            Op::Switch(_) => inst.results.iter().position(|&result| next == result.into()).is_some_and(|index| {
                let follows = |arm: &Region| {
                    arm.exit == Exit::Yield && chain(definitions, carried, arm.args[index], operator, fuel)
                };
                inst.regions.iter().all(follows)
            }),
            Op::Prim(prim)
                if prim.neutral().is_some() || (prim.verb() == "sub" && !Type::Scalar(prim.output()).is_float()) =>
            {
                let (verb, sides) = if prim.verb() == "sub" { ("add", 1) } else { (prim.verb(), 2) };
                *operator.get_or_insert(verb) == verb
                    && inst.args[..sides].iter().any(|&side| chain(definitions, carried, side, operator, fuel))
            }
            _ => false,
        }
    }
    chain(definitions, carried, next, &mut None, &mut 200)
}
