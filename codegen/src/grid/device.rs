//! What an ordinary kernel can run: arithmetic, loops, and the cells of views. It has no heap.

use bend_machine::grid::PARTIAL_WORDS;

use super::bins::is_atomic;
use super::copy::{Step, copy, has, is_par, replace_outermost};
use crate::analysis::operators;
use crate::ir::{
    Builder, Conversion, Effect, Function, Inst, Op, Operand, Ownership, ParKind, Renaming, Routine, Type,
};

/// Whether one thread can run an instruction with all that is in it.
pub fn runs_on_device(inst: &Inst, types: &[Type]) -> bool {
    let is_shared = |arg: &Operand| arg.ty(types) == Type::View(Ownership::Shared);
    let is_plain = |inst: &Inst| match inst.op {
        Op::Prim(_) | Op::Cast | Op::Select | Op::Undefined | Op::Table(_) => true,
        Op::Measure(_) | Op::Subview(_) | Op::Reindex(_) | Op::Load(_) | Op::Store(_) => true,
        Op::Switch(_) | Op::Loop | Op::For(_) => true,
        _ if inst.is_test() => true,
        Op::Convert(conversion) => matches!(conversion, Conversion::ToField | Conversion::FromField),
        Op::Routine(Routine::Lent) => true,
        Op::Routine(routine) => {
            use Routine::{CheckNat, IsEnum, Rarely, Shuffle, ShuffleWord, Stop, SyncWarp, Unlikely, Unreachable};
            matches!(
                routine,
                Unlikely | Rarely | Unreachable | Stop | CheckNat | IsEnum | Shuffle | ShuffleWord | SyncWarp
            )
        }
        _ => false,
    };
    !has(inst, |inst| !is_plain(inst) || inst.args.iter().any(is_shared))
}

/// Whether the lanes of a warp work together in it, so that its threads must stay as they are.
pub fn is_for_warps(par: &Inst) -> bool {
    has(par, |inst| matches!(inst.op, Op::Routine(Routine::Shuffle | Routine::ShuffleWord | Routine::SyncWarp)))
}

/// Whether an outermost `par` can be a kernel.
pub fn is_kernel(par: &Inst, types: &[Type]) -> bool {
    let Op::Par(crate::ir::Par { kind, .. }) = par.op else { return false };
    let fits = match kind {
        ParKind::Map => true,
        ParKind::Reduce => {
            par.results.len() <= PARTIAL_WORDS && par.results.iter().all(|it| it.ty(types).scalar().is_some())
        }
        ParKind::Histogram => matches!(operators(&par.regions[1]).as_deref(), Some(&[operator]) if is_atomic(operator)),
        ParKind::Scan | ParKind::Scatter => false,
    };
    fits && runs_on_device(&Inst { op: Op::Loop, ..par.clone() }, types)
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
    replace_outermost(function, is_par, |b, par| {
        let mut renaming = Renaming::default();
        let mut hoisted = read_environment(b, par, &mut renaming).into_iter().peekable();
        let mut rule = |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| match hoisted
            .next_if(|&it| std::ptr::eq(it, inst))
        {
            Some(_) => Step::Replace(renaming.all(&crate::ir::operands(&inst.results))),
            None => match inst.op {
                // The host keeps every frozen view until the kernel has been launched.
                Op::Routine(Routine::CheckStack | Routine::RetainReader | Routine::ReleaseReader) => {
                    Step::Replace(Vec::new())
                }
                // Nothing in a kernel can put a view in a box.
                Op::Routine(Routine::Exclusive | Routine::Unboxed)
                    if b.ty(inst.args[0]) == Type::View(Ownership::Unique) =>
                {
                    Step::Replace(renaming.all(&inst.args))
                }
                _ => Step::Copy,
            },
        };
        let regions = par.regions.iter().map(|region| copy(b, region, &mut renaming, &mut rule)).collect();
        Some(b.nested(par.op.clone(), par.args.clone(), &super::copy::types_of(b, &par.results), regions))
    });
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
