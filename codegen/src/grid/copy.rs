//! Copying code from the outside in, with changes.

use crate::ir::{Builder, Function, Inst, Op, Operand, Region, Renaming, Value};

/// What becomes of an instruction.
pub enum Step {
    /// It is copied, and the rule is offered those in its regions.
    Copy,
    /// The rule has written what takes its place, and these stand for its results.
    Replace(Vec<Operand>),
    /// The contents of the region with this number take its place, with these parameters.
    Splice(usize, Vec<Operand>),
}

/// It sees each instruction as it was, and what its values have become.
pub type Rule<'a> = dyn FnMut(&mut Builder, &Inst, &mut Renaming) -> Step + 'a;

/// Writes a copy of a region's instructions, for these parameters, and gives the arguments of its exit.
pub fn expand(
    b: &mut Builder,
    region: &Region,
    params: &[Operand],
    renaming: &mut Renaming,
    rule: &mut Rule,
) -> Vec<Operand> {
    let outer = b.origin;
    renaming.bind(&region.params, params);
    for inst in &region.insts {
        b.origin = inst.origin;
        let results = match rule(b, inst, renaming) {
            Step::Replace(results) => results,
            Step::Splice(number, params) => expand(b, &inst.regions[number], &params, renaming, rule),
            Step::Copy => {
                let regions = inst.regions.iter().map(|inner| copy(b, inner, renaming, rule)).collect();
                b.nested(inst.op.clone(), renaming.all(&inst.args), &types_of(b, &inst.results), regions)
            }
        };
        renaming.bind(&inst.results, &results);
    }
    b.origin = outer;
    renaming.all(&region.args)
}

pub fn copy(b: &mut Builder, region: &Region, renaming: &mut Renaming, rule: &mut Rule) -> Region {
    b.region(&types_of(b, &region.params), |b, params| (region.exit, expand(b, region, params, renaming, rule)))
}

/// Writes an exact copy, and gives its results.
pub fn repeat(b: &mut Builder, inst: &Inst) -> Vec<Operand> {
    let mut renaming = Renaming::default();
    b.copy(inst, &mut renaming, None);
    inst.results.iter().map(|&result| renaming.get(result.into())).collect()
}

pub fn types_of(b: &Builder, values: &[Value]) -> Vec<crate::ir::Type> {
    values.iter().map(|value| value.ty(&b.types)).collect()
}

/// Offers `rule` each instruction that passes the test and is in no `par`. The rule writes what takes its place and
/// gives the results, or else writes only what may be dropped.
pub fn replace_outermost(
    function: &mut Function,
    test: impl Fn(&Inst) -> bool,
    mut rule: impl FnMut(&mut Builder, &Inst) -> Option<Vec<Operand>>,
) {
    let mut b = Builder::over(function);
    function.body = copy(&mut b, &function.body, &mut Renaming::default(), &mut |b, inst, renaming| {
        let is_par = matches!(inst.op, Op::Par(_));
        if !is_par && !test(inst) {
            return Step::Copy;
        }
        let mut own = b.arm(|b| {
            b.copy(inst, renaming, None);
            Vec::new()
        });
        let own = own.insts.pop().expect("it has just been written");
        b.origin = own.origin;
        match test(inst).then(|| rule(b, &own)).flatten() {
            Some(results) => Step::Replace(results),
            None if is_par => Step::Replace(repeat(b, &own)),
            None => Step::Copy,
        }
    });
    function.types = b.types;
}

pub fn is_par(inst: &Inst) -> bool {
    matches!(inst.op, Op::Par(_))
}

/// Whether the instruction, or any in its regions, passes the test.
pub fn has(inst: &Inst, mut test: impl FnMut(&Inst) -> bool) -> bool {
    test(inst) || inst.regions.iter().any(|region| region.any(&mut test))
}

/// The values from outside that an instruction uses, in its regions too.
pub fn inputs(inst: &Inst) -> Vec<Value> {
    let direct = inst.args.iter().filter_map(|arg| arg.value());
    direct.chain(inst.regions.iter().flat_map(Region::captures)).collect()
}
