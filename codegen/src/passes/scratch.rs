//! Gives a buffer in the frame to each tensor that one iteration of a loop makes and drops, so that it costs no allocation.
//!
//! Whether it fits is known only at run time. So the routines that make it, freeze it and release it become ones that take
//! a view of either kind, which `c/scratch.h` has.

use rustc_hash::FxHashSet;

use crate::ir::{Builder, Exit, Function, FunctionId, Inst, Op, Operand, Ownership, Region, Routine, Type, Value};

/// A row of 4,096 of the widest numbers. Beside the work on a longer one, its allocation hardly shows.
const BYTES: u32 = 32 << 10;
/// In one function, which bounds its frame.
const MOST_BUFFERS: usize = 16;
/// In one loop, which keeps the work linear.
const MOST_TRIED: usize = 32;

pub fn use_frame(function: &mut Function, id: FunctionId) {
    // The frames of a recursion must stay small. The body of a `par` gets a function of its own.
    let may_recur = function.body.any(|inst| {
        inst.callees().contains(&id) || matches!(inst.op, Op::Routine(Routine::Enter | Routine::EnterTwice))
    });
    let mut room = MOST_BUFFERS;
    Builder::rewrite(function, |b, mut inst| {
        if matches!(inst.op, Op::Par(_)) || (inst.is_loop() && !may_recur) {
            let body = &mut inst.regions[0];
            let made = body.paths().into_iter().flat_map(|path| &path.insts).filter(|inst| in_buffer(inst).is_some());
            let names = made.take(MOST_TRIED).filter_map(|inst| Some((inst.results[0], Names::of(inst, body)?)));
            for (tensor, names) in names.take(room).collect::<Vec<_>>() {
                room -= 1;
                give_buffer(b, body, tensor, &names);
            }
        }
        Err(inst)
    });
}

/// What stands for a routine that makes a tensor.
fn in_buffer(inst: &Inst) -> Option<Routine> {
    match inst.op {
        Op::Routine(Routine::BlankSlice) => Some(Routine::ScratchSlice),
        Op::Routine(Routine::BlankTensor) => Some(Routine::ScratchBlank),
        Op::Routine(Routine::NewTensor) => Some(Routine::ScratchFilled),
        Op::Routine(Routine::CloneView) => Some(Routine::ScratchClone),
        _ => None,
    }
}

fn give_buffer(b: &mut Builder, body: &mut Region, tensor: Value, names: &Names) {
    let buffer = b.arm(|b| vec![b.op(Op::Buffer(BYTES), &[], Type::View(Ownership::Unique))]);
    body.visit_mut(&mut |inst| {
        let routine = match inst.op {
            _ if inst.results.contains(&tensor) => {
                inst.args.splice(..0, [buffer.args[0], Operand::u32(BYTES)]);
                in_buffer(inst)
            }
            Op::Routine(Routine::Freeze) if names.has(inst.args[0]) => Some(Routine::FreezeScratch),
            Op::Routine(Routine::Reclaim) if names.has(inst.args[0]) => Some(Routine::ReclaimScratch),
            Op::Routine(Routine::ReleaseView) if names.has(inst.args[0]) => Some(Routine::ReleaseScratch),
            _ => None,
        };
        if let Some(routine) = routine {
            inst.op = Op::Routine(routine);
        }
    });
    body.insts.splice(..0, buffer.insts);
}

/// The views that may be of one tensor's cells.
struct Names(FxHashSet<Value>);

/// The values that each exit gives its arguments to. One that has none leaves the iteration.
#[derive(Clone, Copy, Default)]
struct Receivers<'a> {
    yields: [&'a [Value]; 2],
    continues: &'a [Value],
    breaks: &'a [Value],
}

impl Names {
    /// Nothing if one may outlive the iteration, or goes to code that needs it to have a block.
    fn of(made: &Inst, body: &Region) -> Option<Names> {
        // An empty tensor takes no memory as it is.
        let is_empty = |inst: &Inst| {
            inst.op == Op::Routine(Routine::Shape)
                && made.args[0] == inst.results[0].into()
                && inst.args.contains(&Operand::u32(0))
        };
        (!body.any(is_empty)).then_some(())?;
        let mut names = Names(FxHashSet::from_iter([made.results[0]]));
        loop {
            let known = names.0.len();
            names.region(body, Receivers::default())?;
            if names.0.len() == known {
                return Some(names);
            }
        }
    }

    fn has(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.0.contains(&value))
    }

    fn pass(&mut self, args: &[Operand], receivers: &[Value]) -> Option<()> {
        for (place, &arg) in args.iter().enumerate() {
            if self.has(arg) {
                self.0.insert(*receivers.get(place)?);
            }
        }
        Some(())
    }

    fn region(&mut self, region: &Region, receivers: Receivers) -> Option<()> {
        region.insts.iter().try_for_each(|inst| self.inst(inst, receivers))?;
        match region.exit {
            Exit::Yield => receivers.yields.iter().try_for_each(|values| self.pass(&region.args, values)),
            Exit::Continue => self.pass(&region.args, receivers.continues),
            Exit::Break => self.pass(&region.args, receivers.breaks),
            Exit::Return | Exit::Unreachable => self.pass(&region.args, &[]),
        }
    }

    fn inst(&mut self, inst: &Inst, outside: Receivers) -> Option<()> {
        use Routine::*;
        let inside = match (&inst.op, &inst.regions[..]) {
            (Op::Switch(_), _) => Receivers { yields: [&inst.results; 2], ..outside },
            (Op::For(_), [body]) => {
                let yields = [&body.params[1..], &inst.results];
                yields.iter().try_for_each(|values| self.pass(&inst.args[1..], values))?;
                Receivers { yields, ..Receivers::default() }
            }
            (Op::Loop, [body]) => {
                self.pass(&inst.args, &body.params)?;
                Receivers { continues: &body.params, breaks: &inst.results, ..Receivers::default() }
            }
            (Op::Subview(_) | Op::Reindex(_), _)
            | (Op::Routine(Freeze | FreezeScratch | Exclusive | Lent | Unboxed), _) => {
                return self.pass(&inst.args, &inst.results);
            }
            (Op::Routine(Reclaim | ReclaimScratch), _) if inst.args[1] == Operand::TRUE => {
                return self.pass(&inst.args, &inst.results);
            }
            (Op::Load(_) | Op::Store(_) | Op::Measure(_), _)
            | (Op::Routine(RetainReader | ReleaseReader | ReleaseView | ReleaseScratch), _)
            | (Op::Routine(Assign | CloneView | ScratchClone), _) => return Some(()),
            _ => self.pass(&inst.args, &[]).map(|()| Receivers::default())?,
        };
        inst.regions.iter().try_for_each(|region| self.region(region, inside))
    }
}
