//! What an ordinary kernel can run: arithmetic, loops, the cells of views, and tensors that an iteration makes and drops. It
//! has no heap.

use bend_machine::cell::TERM_CELL;
use bend_machine::grid::PARTIAL_WORDS;
use bend_net::{Axis, MOST_RANK, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::{Step, copy, has, is_launch, is_par, kind, map, replace_outermost, types_of};
use super::nest::{ONE, ZERO};
use crate::analysis::operators;
use crate::ir::{
    Builder, Conversion, Effect, Field, Function, Inst, Measure, Op, Operand, Ownership, ParKind, Region, Renaming,
    Routine, Type, Value, operands,
};

const UNIQUE: Type = Type::View(Ownership::Unique);

fn is_plain(inst: &Inst, types: &[Type]) -> bool {
    use Routine::*;
    let is_known = match inst.op {
        Op::Prim(_) | Op::Cast | Op::Select | Op::Undefined | Op::Table(_) | Op::Check => true,
        Op::Measure(_) | Op::Subview(_) | Op::Reindex(_) | Op::Load(_) | Op::Store(_) | Op::Atomic(..) => true,
        Op::Switch(_) | Op::Loop | Op::For(_) => true,
        Op::Convert(conversion) => matches!(conversion, Conversion::ToField | Conversion::FromField),
        Op::Routine(routine) => {
            matches!(routine, Unlikely | Rarely | Unreachable | Stop | Expect | CheckNat | IsEnum | Lent | Shape)
                || matches!(routine, ExpectCells | CellInOrder)
        }
        _ => false,
    };
    is_known && !inst.args.iter().any(|arg| arg.ty(types) == Type::View(Ownership::Shared))
}

/// Whether one thread can run an instruction with all that is in it, as it stands.
pub fn runs_on_device(inst: &Inst, types: &[Type]) -> bool {
    !has(inst, |inst| !is_plain(inst, types))
}

/// Whether a loop that has been [prepared](for_kernel) can be a kernel.
pub fn is_kernel(root: &Inst, types: &[Type]) -> bool {
    let fits = |inst: &Inst| match kind(inst) {
        Some(ParKind::Reduce) => inst.results.iter().all(|it| it.ty(types).scalar().is_some()),
        Some(ParKind::Histogram) => operators(&inst.regions[1]).is_some(),
        Some(_) => true,
        None => {
            use Routine::{CopyCell, Layout, Owned, Temporary};
            is_plain(inst, types) || matches!(inst.op, Op::Routine(Temporary | Layout | Owned | CopyCell))
        }
    };
    // A temporary has one place, which the next round would use again.
    let carries_temporary = |inst: &Inst| {
        let has_view = |values: &[Value]| values.iter().any(|value| value.ty(types).is_view());
        inst.is_loop() && has(inst, is_temporary) && has_view(&inst.regions[0].params)
    };
    let is_too_wide = |inst: &Inst| is_par(inst) && inst.regions[0].args.len() > PARTIAL_WORDS;
    !has(root, |inst| !fits(inst) || carries_temporary(inst) || is_too_wide(inst))
}

pub fn is_temporary(inst: &Inst) -> bool {
    inst.op == Op::Routine(Routine::Temporary)
}

/// Spells what needs no heap in a way that shows it.
pub fn prepare(function: &mut Function) {
    Builder::rewrite(function, |b, mut inst| {
        let is_immediate =
            |operand: Operand| b.ty(operand).scalar().is_some_and(|it| !bend_net::Type::Scalar(it).is_wide());
        inst.op = match inst.op {
            Op::Convert(Conversion::Box) if is_immediate(inst.args[0]) => Op::Convert(Conversion::ToField),
            Op::Convert(Conversion::Unbox | Conversion::Peek) if is_immediate(inst.results[0].into()) => {
                Op::Convert(Conversion::FromField)
            }
            op => op,
        };
        Err(inst)
    });
    // A number that was made a term before a loop is made one again beside each tensor that it fills, to be seen there.
    let mut numbers = FxHashMap::default();
    Builder::rewrite(function, |b, mut inst| {
        if inst.op == Op::Convert(Conversion::ToField) {
            numbers.insert(Operand::from(inst.results[0]), inst.args[0]);
        } else if is_fill(&inst)
            && let Some(&number) = numbers.get(&inst.args[1])
        {
            inst.args[1] = b.op(Op::Convert(Conversion::ToField), &[number], Type::Term);
        }
        Err(inst)
    });
    replace_outermost(function, is_par, |b, par| Some(for_kernel(b, par, par.args.clone())));
}

fn is_fill(inst: &Inst) -> bool {
    matches!(inst.op, Op::Routine(Routine::NewTensor | Routine::BlankTensor | Routine::NewArray))
}

fn boxed_number(inst: &Inst, types: &[Type]) -> Option<Operand> {
    let boxes = matches!(inst.op, Op::Convert(Conversion::Box | Conversion::ToField));
    // An enum does not say how its cells are stored.
    (boxes && inst.args[0].ty(types).scalar().is_some_and(|scalar| scalar != Scalar::Enum)).then(|| inst.args[0])
}

/// Writes a copy of a loop, with these arguments, that counts no references and makes its tensors as temporaries.
pub fn for_kernel(b: &mut Builder, root: &Inst, args: Vec<Operand>) -> Vec<Operand> {
    let mut renaming = Renaming::default();
    let hoisted = if is_launch(root) { read_environment(b, root, &mut renaming) } else { Vec::new() };
    let (mut hoisted, mut numbers) = (hoisted.into_iter().peekable(), FxHashMap::<Operand, Operand>::default());
    let (mut fills, mut uses) = (FxHashMap::<Operand, usize>::default(), FxHashMap::<Operand, usize>::default());
    root.visit(&mut |inst| {
        numbers.extend(boxed_number(inst, &b.types).map(|number| (inst.results[0].into(), number)));
        if is_fill(inst) {
            *fills.entry(inst.args[1]).or_default() += 1;
        }
    });
    root.regions.iter().for_each(|region| region.visit_uses(&mut |operand| *uses.entry(operand).or_default() += 1));
    let lines = read_as_lines(root);
    let mut rule = |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| {
        use Routine::*;
        if hoisted.next_if(|&it| std::ptr::eq(it, inst)).is_some() {
            return Step::Replace(renaming.all(&operands(&inst.results)));
        }
        let args = renaming.all(&inst.args);
        let made = match inst.op {
            // The host keeps every frozen view until the kernel has been launched, and a temporary has no block.
            Op::Routine(CheckStack | RetainReader | ReleaseReader | ReleaseView) => return Step::Replace(Vec::new()),
            // Nothing in a kernel can put a view in a box.
            Op::Routine(Exclusive | Unboxed) if b.ty(args[0]) == UNIQUE => args[0],
            Op::Routine(Freeze) => b.op(Op::Routine(Lent), &args, Type::View(Ownership::Frozen)),
            Op::Routine(Reclaim) if args[1] == Operand::TRUE => b.op(Op::Routine(Owned), &args[..1], UNIQUE),
            Op::Routine(BlankSlice) if args[2] == Operand::FALSE => {
                let shape = shape_of(b, ONE, &args[..1]);
                b.op(Op::Routine(Temporary), &[shape, args[1]], UNIQUE)
            }
            Op::Routine(routine)
                if is_fill(inst)
                    && let Some(&number) = numbers.get(&inst.args[1]) =>
            {
                new_tensor(b, routine, args[0], renaming.get(number))
            }
            // A wide number needs no box just to fill a temporary.
            Op::Convert(Conversion::Box) if let Some(&fills) = fills.get(&inst.results[0].into()) => {
                if uses[&inst.results[0].into()] > fills || !numbers.contains_key(&inst.results[0].into()) {
                    return Step::Copy;
                }
                b.op(Op::Undefined, &[], Type::Term)
            }
            Op::Routine(ReshapeFrozen) if lines.contains(&inst.results[0].into()) => {
                b.run(ExpectCells, &args);
                args[0]
            }
            Op::Load(field) if lines.contains(&inst.args[0]) => {
                let index = b.get(CellInOrder, &args);
                b.load(field, args[0], index, b.ty(inst.results[0].into()))
            }
            Op::Routine(CloneView) => clone(b, args[0]),
            _ => return Step::Copy,
        };
        Step::Replace(vec![made])
    };
    let regions: Vec<Region> = root.regions.iter().map(|region| copy(b, region, &mut renaming, &mut rule)).collect();
    b.nested(root.op.clone(), args, &types_of(b, &root.results), regions)
}

/// The views that a loop reshapes only to load from, as a `sum` of a tile does. It asks for none of their strides, so an index
/// is a cell's number in C order, and the originals can serve instead.
fn read_as_lines(root: &Inst) -> FxHashSet<Operand> {
    let mut lines = FxHashSet::default();
    root.visit(&mut |inst| {
        lines.extend((inst.op == Op::Routine(Routine::ReshapeFrozen)).then(|| Operand::from(inst.results[0])))
    });
    root.visit(&mut |inst| {
        let only_reads = matches!(inst.op, Op::Load(_) | Op::Routine(Routine::RetainReader | Routine::ReleaseReader));
        let passed = inst.regions.iter().flat_map(|region| &region.args);
        inst.args.iter().filter(|_| !only_reads).chain(passed).for_each(|arg| _ = lines.remove(arg));
    });
    lines
}

fn shape_of(b: &mut Builder, rank: Operand, extents: &[Operand]) -> Operand {
    let mut args = [&[b.cast(rank, Type::U32)], extents].concat();
    args.resize(1 + MOST_RANK, Operand::u32(1));
    b.op(Op::Routine(Routine::Shape), &args, Type::View(Ownership::Frozen))
}

pub fn extents_of(b: &mut Builder, view: Operand) -> Vec<Operand> {
    (0..MOST_RANK as u32).map(|axis| b.measure(Measure::Extent(Axis(axis)), view)).collect()
}

/// Runs `write` for the number of each cell of a temporary.
fn each_cell(b: &mut Builder, view: Operand, write: impl FnOnce(&mut Builder, Operand)) {
    let cells = extents_of(b, view).into_iter().fold(Operand::u32(1), |cells, extent| b.mul(cells, extent));
    let cells = b.cast(cells, Type::INDEX);
    let has_cells = b.less(ZERO, cells);
    b.when(has_cells, |b| {
        let each = map(b, cells, write);
        b.append(each);
    });
}

fn new_tensor(b: &mut Builder, routine: Routine, mut shape: Operand, mut number: Operand) -> Operand {
    if routine == Routine::NewArray {
        let depth = b.min(shape, Operand::Const(Scalar::Nat, 31));
        let length = b.prim("shln", &[Operand::u32(1), depth]);
        shape = shape_of(b, ONE, &[length]);
    }
    let layout = match b.ty(number) {
        Type::NAT => {
            number = b.op(Op::Convert(Conversion::ToField), &[number], Type::Term);
            TERM_CELL
        }
        ty => ty.scalar().expect("it is a number") as u32,
    };
    let view = b.op(Op::Routine(Routine::Temporary), &[shape, Operand::u32(layout)], UNIQUE);
    if routine != Routine::BlankTensor {
        each_cell(b, view, |b, index| b.store(Field::whole(b.ty(number)), view, index, number));
    }
    view
}

fn clone(b: &mut Builder, original: Operand) -> Operand {
    let (rank, extents) = (b.measure(Measure::Rank, original), extents_of(b, original));
    let (shape, layout) = (shape_of(b, rank, &extents), b.get(Routine::Layout, &[original]));
    let view = b.op(Op::Routine(Routine::Temporary), &[shape, layout], UNIQUE);
    each_cell(b, view, |b, number| b.run(Routine::CopyCell, &[view, original, number]));
    view
}

/// Has the host read the records that every iteration reads, and gives the instructions that did.
fn read_environment<'a>(b: &mut Builder, par: &'a Inst, renaming: &mut Renaming) -> Vec<&'a Inst> {
    let mut inside = par.regions[0].own_values();
    let mut hoist = |inst: &&Inst| {
        let reads_record = matches!(inst.op, Op::Routine(Routine::Field | Routine::ConstructorOf) | Op::Convert(_));
        let can_move = inst.effect(&b.types) <= if reads_record { Effect::Reads } else { Effect::Pure };
        let moves = can_move && !inst.args.iter().filter_map(|arg| arg.value()).any(|arg| inside.contains(&arg));
        if moves {
            b.copy(inst, renaming, None);
            inst.results.iter().for_each(|result| _ = inside.remove(result));
        }
        moves
    };
    par.regions[0].insts.iter().filter(&mut hoist).collect()
}
