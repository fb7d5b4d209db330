//! Finding the way about a nest, and copying it from the outside in, with changes.

use crate::ir::{Builder, Exit, Function, Inst, Op, Operand, Par, ParKind, Region, Renaming, Routine, Type, Value};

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

/// A copy of a loop, which is in no region yet.
pub fn renamed(b: &mut Builder, inst: &Inst, renaming: &mut Renaming) -> Inst {
    let mut own = b.arm(|b| {
        b.copy(inst, renaming, None);
        Vec::new()
    });
    own.insts.pop().expect("it has just been written")
}

pub fn types_of(b: &Builder, values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty(&b.types)).collect()
}

/// Offers `rule` each instruction that passes the test and is in no `par` or schedule. The rule writes what takes its place and
/// gives the results, or else writes only what may be dropped.
pub fn replace_outermost(
    function: &mut Function,
    test: impl Fn(&Inst) -> bool,
    mut rule: impl FnMut(&mut Builder, &Inst) -> Option<Vec<Operand>>,
) {
    let mut b = Builder::over(function);
    function.body = copy(&mut b, &function.body, &mut Renaming::default(), &mut |b, inst, renaming| {
        let is_par = is_launch(inst);
        if !is_par && !test(inst) {
            return Step::Copy;
        }
        let own = renamed(b, inst, renaming);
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

/// Whether it becomes a kernel, unless it is in one.
pub fn is_launch(inst: &Inst) -> bool {
    matches!(inst.op, Op::Par(_) | Op::Schedule(..))
}

pub fn kind(inst: &Inst) -> Option<ParKind> {
    if let Op::Par(par) = &inst.op { Some(par.kind) } else { None }
}

pub fn is_write(inst: &Inst) -> bool {
    matches!(inst.op, Op::Store(_) | Op::Atomic(..) | Op::Routine(Routine::CopyCell))
        || matches!(kind(inst), Some(ParKind::Scan | ParKind::Histogram | ParKind::Scatter))
}

/// The view that it writes itself.
pub fn written_view(inst: &Inst) -> Option<Operand> {
    is_write(inst).then(|| inst.args[usize::from(is_par(inst))])
}

pub fn repeats(inst: &Inst) -> bool {
    has(inst, |inner| inner.is_loop() || is_launch(inner))
}

/// A `par<map>` that is in no region yet.
pub fn map(b: &mut Builder, count: Operand, body: impl FnOnce(&mut Builder, Operand)) -> Inst {
    let body = b.region(&[Type::INDEX], |b, index| (body(b, index[0]), (Exit::Yield, Vec::new())).1);
    let op = Op::Par(Par { kind: ParKind::Map, cell: Vec::new() });
    Inst { op, args: vec![count], results: Vec::new(), regions: vec![body], origin: b.origin }
}

/// A region that takes these values and yields what `write` gives.
pub fn lambda(
    b: &mut Builder,
    params: &[Type],
    write: impl FnOnce(&mut Builder, &[Operand]) -> Vec<Operand>,
) -> Region {
    b.region(params, |b, params| (Exit::Yield, write(b, params)))
}

/// The arms of switches that lead from a region to an instruction, each with its switch.
pub fn way_to<'a>(region: &'a Region, wanted: &Inst) -> Option<Vec<(&'a Inst, usize)>> {
    region.insts.iter().find_map(|inst| match inst.op {
        _ if std::ptr::eq(inst, wanted) => Some(Vec::new()),
        Op::Switch(_) => (inst.regions.iter().enumerate())
            .find_map(|(arm, inner)| Some([vec![(inst, arm)], way_to(inner, wanted)?].concat())),
        _ => None,
    })
}

/// The instructions that run before one, if the switches take the way to it.
pub fn before<'a>(region: &'a Region, way: &[(&'a Inst, usize)], wanted: &Inst) -> Vec<&'a Inst> {
    let regions = [region].into_iter().chain(way.iter().map(|&(switch, arm)| &switch.regions[arm]));
    let ends = way.iter().map(|&(switch, _)| switch).chain([wanted]);
    regions.zip(ends).flat_map(|(own, end)| own.insts.iter().take_while(move |it| !std::ptr::eq(*it, end))).collect()
}

/// The loops of a region that are in no other.
pub fn top_loops(region: &Region) -> Vec<&Inst> {
    region.paths().into_iter().flat_map(|path| &path.insts).filter(|inst| inst.is_loop() || is_launch(inst)).collect()
}

/// Whether the instruction, or any in its regions, passes the test.
pub fn has(inst: &Inst, mut test: impl FnMut(&Inst) -> bool) -> bool {
    test(inst) || inst.regions.iter().any(|region| region.any(&mut test))
}
