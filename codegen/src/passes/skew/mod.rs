//! Tiles a stencil in time. A *sweep* is a parallel loop that a serial one repeats. Instead of running, it joins a queue,
//! and `c/sweeps.h` runs several together, each a little behind the one before, while their cells are in the cache.
//!
//! Dependences are found at run time, from addresses. So it does not matter how the program swaps, remakes or
//! indexes its tensors. Whatever else may touch a cell runs the queue first.

mod footprint;

use std::mem::take;

use rustc_hash::FxHashSet;

use self::footprint::Footprints;
use super::cost::work;
use super::workers::outlined;
use crate::Target;
use crate::ir::{
    Builder, Conversion, Effect, Exit, Field, For, Function, FunctionId, Inst, Level, Module, Op, Operand, Ownership,
    Region, Routine, Type, Value,
};
use crate::report::{Finding, Remarks};

/// As `c/sweeps.h` lays them out.
const QUEUE_BYTES: u32 = 64 << 10;
const MOST_WORDS: usize = 40;
/// The words before a sweep's arguments: its number, and the first index and the count of a range.
const HEAD: usize = 3;
const WORD: Field = Field { cell_size: 8, offset: 0 };
/// In simple operations. A shorter sweep does not outgrow the cache, and is not worth describing.
const LEAST_WORK: i64 = 1 << 21;
const MOST_SWEEPS: usize = 16;

pub fn queue_sweeps(module: &mut Module, id: FunctionId, target: &Target, remarks: &mut Remarks) {
    // The frames of a recursion must stay small.
    if module[id].body.any(|inst| inst.callees().contains(&id)) {
        return;
    }
    let mut function = take(&mut module[id]);
    let mut b = Builder::over(&mut function);
    let mut finder = Finder { module, name: &function.name, target, remarks, loops: 0 };
    finder.search(&mut b, &mut function.body);
    function.types = b.types;
    module[id] = function;
}

/// What an instruction of the serial loop does to pending sweeps.
#[derive(PartialEq)]
enum Role {
    Harmless,
    /// It is harmless unless its view is shared, when it copies the cells.
    Claims,
    Drops,
    Allocates,
    /// It copies one view to another, which is a sweep along their first axis.
    Assigns,
    /// The queue must be run before it.
    Barrier,
}

fn role(inst: &Inst, types: &[Type]) -> Role {
    use Routine::*;
    match inst.op {
        Op::Routine(Exclusive | Freeze) => Role::Claims,
        Op::Routine(ReleaseView | ReleaseReader) => Role::Drops,
        Op::Routine(Assign) => Role::Assigns,
        Op::Routine(BlankTensor) => Role::Allocates,
        Op::Routine(BlankSlice) if inst.args[2] == Operand::FALSE => Role::Allocates,
        Op::Routine(Lent | Unboxed | Reclaim | RetainReader) | Op::Table(_) => Role::Harmless,
        Op::Convert(Conversion::Box) if !inst.args[0].ty(types).is_view() => Role::Harmless,
        _ if inst.regions.is_empty() && matches!(inst.effect(types), Effect::Pure | Effect::Fails) => Role::Harmless,
        _ => Role::Barrier,
    }
}

struct Finder<'a> {
    module: &'a mut Module,
    name: &'a str,
    target: &'a Target,
    remarks: &'a mut Remarks,
    loops: usize,
}

impl Finder<'_> {
    /// A loop inside a `par` has its cells to itself for as long as it runs, and is left alone.
    fn search(&mut self, b: &mut Builder, region: &mut Region) {
        let open = b.begin(&[]);
        for mut inst in take(&mut region.insts) {
            let is_serial = matches!(inst.op, Op::For(For { level: Level::Serial, .. }) | Op::Loop);
            if is_serial && !inst.takes(Exit::Return) {
                let inside = inst.regions[0].own_values();
                if has_long_sweep(b, &inst.regions[0], &inside) {
                    self.defer(b, inst, inside);
                    continue;
                }
            }
            if !matches!(inst.op, Op::Par(_)) {
                inst.regions.iter_mut().for_each(|inner| self.search(b, inner));
            }
            b.append(inst);
        }
        region.insts = b.end(open, Default::default()).insts;
    }

    fn defer(&mut self, b: &mut Builder, mut inst: Inst, inside: FxHashSet<Value>) {
        b.origin = Default::default();
        let words = b.op(Op::Buffer(QUEUE_BYTES), &[], Type::View(Ownership::Unique));
        let queue = b.get(Routine::FirstCell, &[words]);
        b.run(Routine::OpenQueue, &[queue, Operand::index(self.target.second_cache_bytes.into())]);
        let (runner, name) = (self.module.add(Function::default()), format!("{}_{}", self.loops, self.name));
        self.loops += 1;
        let mut deferrer = Deferrer { finder: self, name: &name, inside, words, queue, runner, sweeps: Vec::new() };
        deferrer.region(b, &mut inst.regions[0]);
        // It will look like an innermost loop with calls in it, of which there is nothing to report.
        b.append(Inst { origin: Default::default(), ..inst });
        deferrer.run_queue(b);
        let function = runner_of(&deferrer.sweeps);
        self.module[runner] = Function { name: format!("waves{name}"), ..function };
    }
}

fn footprints(inst: &Inst, inside: &FxHashSet<Value>, types: &[Type]) -> Option<Footprints> {
    (inst.op == Op::MAP).then_some(())?;
    let captures = inst.regions[0].captures();
    let is_word = |value: &Value| !matches!(value.ty(types), Type::Vector(..));
    (HEAD + captures.len() <= MOST_WORDS && captures.iter().all(is_word)).then_some(())?;
    // A view is passed as an address.
    let has_geometry = |inner: &Inst| {
        !matches!(inner.op, Op::Load(_) | Op::Store(_)) && inner.args.iter().any(|arg| arg.ty(types).is_view())
    };
    (!inst.regions[0].any(has_geometry)).then_some(())?;
    Footprints::of(inst, types, |view| view.value().is_some_and(|view| inside.contains(&view)))
}

fn is_long(b: &mut Builder, sweep: &Inst) -> Operand {
    let Some(each) = work(b, &sweep.regions[0]) else { return Operand::TRUE };
    let [count, each] = [sweep.args[0], each].map(|factor| b.min(factor, Operand::index(LEAST_WORK)));
    let all = b.mul(count, each);
    b.prim("is_le", &[Operand::index(LEAST_WORK), all])
}

/// Whether some path through a loop's body meets no barrier, and has a sweep that may be long.
fn has_long_sweep(b: &mut Builder, region: &Region, inside: &FxHashSet<Value>) -> bool {
    fn on_clear_path(b: &mut Builder, region: &Region, inside: &FxHashSet<Value>) -> Option<bool> {
        region.insts.iter().try_fold(false, |found, inst| {
            let own = match inst.op {
                Op::Switch(_) => inst.regions.iter().filter_map(|arm| on_clear_path(b, arm, inside)).max()?,
                _ if footprints(inst, inside, &b.types).is_some() => {
                    b.arm(|b| vec![is_long(b, inst)]).args[0] != Operand::FALSE
                }
                _ => (role(inst, &b.types) != Role::Barrier).then_some(false)?,
            };
            Some(found || own)
        })
    }
    on_clear_path(b, region, inside) == Some(true)
}

struct Deferrer<'f, 'a> {
    finder: &'f mut Finder<'a>,
    name: &'f str,
    /// The values of the serial loop.
    inside: FxHashSet<Value>,
    /// The queue, which starts with the words of the next sweep, and its address.
    words: Operand,
    queue: Operand,
    runner: FunctionId,
    /// The function that runs a range of each, and the types of its further arguments.
    sweeps: Vec<(FunctionId, Vec<Type>)>,
}

impl Deferrer<'_, '_> {
    fn run_queue(&self, b: &mut Builder) {
        let is_needed = b.get(Routine::HasPending, &[self.queue]);
        b.when(is_needed, |b| _ = b.nested(Op::Call(self.runner), vec![self.queue], &[], Vec::new()));
    }

    fn region(&mut self, b: &mut Builder, region: &mut Region) {
        let open = b.begin(&[]);
        for mut inst in take(&mut region.insts) {
            b.origin = inst.origin;
            let described = footprints(&inst, &self.inside, &b.types).filter(|_| self.sweeps.len() < MOST_SWEEPS);
            if let Some(footprints) = described {
                self.sweep(b, inst, &footprints);
                continue;
            }
            match role(&inst, &b.types) {
                _ if matches!(inst.op, Op::Switch(_)) => inst.regions.iter_mut().for_each(|arm| self.region(b, arm)),
                Role::Harmless => {}
                Role::Barrier => self.run_queue(b),
                Role::Claims => {
                    let is_alone = b.get(Routine::IsUnboxed, &inst.args);
                    let is_shared = b.prim("not", &[is_alone]);
                    b.when(is_shared, |b| self.run_queue(b));
                }
                Role::Drops => {
                    let is_kept = b.get(Routine::KeepSpare, &[self.queue, inst.args[0]]);
                    let is_dropped = b.prim("not", &[is_kept]);
                    b.when(is_dropped, |b| {
                        self.run_queue(b);
                        b.append(inst);
                    });
                    continue;
                }
                Role::Assigns => {
                    let is_queued = b.get(Routine::EnqueueCopy, &[self.queue, inst.args[0], inst.args[1]]);
                    let is_refused = b.prim("not", &[is_queued]);
                    b.when(is_refused, |b| {
                        self.run_queue(b);
                        b.append(inst);
                    });
                    continue;
                }
                Role::Allocates => inst = self.recycled(b, inst),
            }
            b.append(inst);
        }
        region.insts = b.end(open, Default::default()).insts;
    }

    /// A spare stands for a new tensor. If none fits they are freed, so the loop never holds more than it would have.
    fn recycled(&self, b: &mut Builder, made: Inst) -> Inst {
        let (ty, is_slice) = (made.results[0].ty(&b.types), made.op == Op::Routine(Routine::BlankSlice));
        let shaping = if is_slice { Routine::SliceShape } else { Routine::ShapeFor };
        let shape = b.op(Op::Routine(shaping), &made.args[..2], Type::View(Ownership::Frozen));
        let fits = b.get(Routine::HasSpareLike, &[self.queue, shape]);
        let spare = b.arm(|b| {
            if !is_slice {
                b.run(Routine::Release, &made.args[1..2]);
            }
            vec![b.op(Op::Routine(Routine::TakeSpare), &[self.queue, shape], ty)]
        });
        let new = b.arm(|b| {
            let has_spares = b.get(Routine::HasSpares, &[self.queue]);
            b.when(has_spares, |b| self.run_queue(b));
            vec![b.op(made.op.clone(), &made.args, ty)]
        });
        Inst { op: Op::Switch(vec![0]), args: vec![fits], regions: vec![new, spare], ..made }
    }

    fn sweep(&mut self, b: &mut Builder, sweep: Inst, footprints: &Footprints) {
        let (count, number) = (sweep.args[0], self.sweeps.len());
        let range = b.region(&[Type::INDEX; 2], |b, range| {
            let body = b.region(&[Type::INDEX], |b, k| {
                let index = b.add(range[0], k[0]);
                (Exit::Yield, b.expand(&sweep.regions[0], &[index]))
            });
            b.nested(Op::MAP, vec![range[1]], &[], vec![body]);
            (Exit::Return, Vec::new())
        });
        let (id, captures) = outlined(b, self.finder.module, format!("sweep{number}_{}", self.name), range);
        self.sweeps.push((id, b.types_of(&captures)));
        self.finder.remarks.add(sweep.origin, Finding::Skewed);

        let (is_long, follows) = (is_long(b, &sweep), b.get(Routine::HasPending, &[self.queue]));
        let waits = b.prim("or", &[is_long, follows]);
        let enqueue = b.arm(|b| {
            b.run(Routine::BeginSweep, &[self.queue, count]);
            footprints.describe(b, self.queue);
            b.store(WORD, self.words, Operand::index(0), Operand::index(number as i64));
            (HEAD as i64..).zip(&captures).for_each(|(at, &word)| b.store(WORD, self.words, Operand::index(at), word));
            let is_queued = b.get(Routine::Enqueue, &[self.queue]);
            let is_refused = b.prim("not", &[is_queued]);
            b.when(is_refused, |b| {
                self.run_queue(b);
                b.get(Routine::Enqueue, &[self.queue]);
            });
            Vec::new()
        });
        let run = b.arm(|b| b.nested(Op::Call(id), [&[Operand::index(0), count], &captures[..]].concat(), &[], vec![]));
        b.branch(waits, enqueue, run);
    }
}

/// The function that runs a queue, and empties it.
fn runner_of(sweeps: &[(FunctionId, Vec<Type>)]) -> Function {
    let mut b = Builder::default();
    let body = b.region(&[Type::Addr], |b, queue| {
        let in_turn = For { level: Level::Remainder, ..For::default() };
        b.for_loop(in_turn, Operand::index(2), &[], |b, phase, _| {
            let parts = b.get(Routine::PlanPhase, &[queue[0], phase]);
            let part = b.region(&[Type::INDEX], |b, part| {
                run_part(b, sweeps, [queue[0], phase, part[0]]);
                (Exit::Yield, Vec::new())
            });
            let has_parts = b.less(Operand::index(0), parts);
            b.when(has_parts, |b| _ = b.nested(Op::MAP, vec![parts], &[], vec![part]));
            Vec::new()
        });
        b.run(Routine::EmptyQueue, queue);
        (Exit::Return, Vec::new())
    });
    Function::of(&body, &b.types, &[])
}

fn run_part(b: &mut Builder, sweeps: &[(FunctionId, Vec<Type>)], part: [Operand; 3]) {
    let words = b.op(Op::Buffer(8 * MOST_WORDS as u32), &[], Type::View(Ownership::Unique));
    b.repeat(&[Operand::index(0)], |b, step| {
        let next = b.get(Routine::NextRange, &[&part[..], &[step[0], words]].concat());
        let is_done = b.prim("is_eq", &[next, Operand::index(0)]);
        b.leave_if(is_done, Exit::Break, vec![next]);
        let number = b.load(WORD, words, Operand::index(0), Type::INDEX);
        let arms = sweeps.iter().map(|(id, types)| {
            b.arm(|b| {
                let types = (1..).zip([Type::INDEX; 2].iter().chain(types));
                let args = types.map(|(at, &ty)| b.load(WORD, words, Operand::index(at), ty)).collect();
                b.nested(Op::Call(*id), args, &[], Vec::new())
            })
        });
        let mut arms: Vec<_> = arms.collect();
        arms.push(b.arm(|b| b.nested(Op::Routine(Routine::CopyRange), vec![words], &[], Vec::new())));
        b.nested(Op::Switch((0..sweeps.len() as u64).collect()), vec![number], &[], arms);
        vec![next]
    });
}
