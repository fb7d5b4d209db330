//! Makes the host fetch a block before it touches its cells, and leaves a new block unfilled until a side needs it.

use rustc_hash::FxHashMap;

use super::calls::may_call;
use super::copy::has;
use crate::ir::{Builder, Function, Inst, Op, Operand, Ownership, Region, Routine, Type, Value};

/// `launches` says of each function whether a call of it may launch a kernel.
pub fn keep_coherent(function: &mut Function, launches: &[bool]) {
    let mut b = Builder::over(function);
    fetch_in(&mut b, &mut function.body, launches, &mut FxHashMap::default());
    function.types = b.types;
}

/// The views whose cells an instruction itself touches, each with whether it may write them.
fn touched<'a>(inst: &'a Inst, types: &'a [Type]) -> impl Iterator<Item = (Value, bool)> + 'a {
    use Routine::*;
    let writes = match inst.op {
        Op::Load(_) | Op::Routine(GetCell) => Some(false),
        // These leave the cells alone unless they copy them, which they tell the platform first.
        Op::Routine(AsArray | CloneView | Exclusive | Freeze | Join | NewTensor | Reshape | ReshapeFrozen | Thaw) => {
            None
        }
        Op::Routine(Assign | PutBack) => None,
        Op::Routine(PassView | ReadyToSplit | Reclaim | ReleaseView | ShareView | TakePart | TakenPart) => None,
        Op::Routine(BlankTensor | IsNear | Layout | Span | Lent | Unboxed | RetainReader | ReleaseReader) => None,
        Op::Store(_) | Op::Routine(_) => Some(true),
        _ => None,
    };
    let views = inst.args.iter().filter_map(|arg| arg.value()).filter(|view| view.ty(types).is_view());
    views.filter_map(move |view| Some((view, writes? && view.ty(types) != Type::View(Ownership::Frozen))))
}

/// Whether it may leave some block up to date on the device alone.
pub fn may_launch(inst: &Inst) -> bool {
    matches!(inst.op, Op::Routine(Routine::Launch | Routine::Assign | Routine::PutBack))
}

/// `fetched` has the views that a loop around this region has fetched, and what they have become. A fetch gives the view
/// anew, so that no later pass moves a load ahead of it.
fn fetch_in(b: &mut Builder, region: &mut Region, launches: &[bool], fetched: &mut FxHashMap<Value, Operand>) {
    let open = b.begin(&[]);
    for mut inst in std::mem::take(&mut region.insts) {
        let is_quiet = |inst: &Inst| !has(inst, |inner| may_launch(inner) || may_call(inner, launches));
        let mut needed: Vec<_> = touched(&inst, &b.types).collect();
        let own_args = !needed.is_empty();
        if inst.is_loop() && is_quiet(&inst) {
            let own = inst.regions[0].own_values();
            inst.regions[0]
                .visit(&mut |inner| needed.extend(touched(inner, &b.types).filter(|(view, _)| !own.contains(view))));
        }
        // Of a view's entries the one that writes, if there is one, comes first.
        needed.sort_by_key(|&(view, writes)| (view, !writes));
        needed.dedup_by_key(|(view, _)| *view);
        needed.retain(|(view, _)| !fetched.contains_key(view));
        b.origin = inst.origin;
        for &(view, writes) in &needed {
            let (routine, detail) = match inst.op {
                Op::Load(_) => (Routine::FetchCell, inst.args[1]),
                _ => (Routine::Fetch, Operand::bool(writes)),
            };
            fetched.insert(view, b.op(Op::Routine(routine), &[view.into(), detail], b.ty(view.into())));
        }
        for arg in inst.args.iter_mut().filter(|_| own_args) {
            *arg = arg.value().and_then(|view| fetched.get(&view).copied()).unwrap_or(*arg);
        }
        inst.regions.iter_mut().for_each(|inner| fetch_in(b, inner, launches, fetched));
        needed.iter().for_each(|(view, _)| _ = fetched.remove(view));
        inst.op = match inst.op {
            Op::Routine(Routine::NewArray) => Op::Routine(Routine::LazyArray),
            Op::Routine(Routine::NewTensor) => Op::Routine(Routine::LazyTensor),
            Op::Routine(Routine::BlankTensor) => Op::Routine(Routine::LazyBlankTensor),
            Op::Routine(Routine::BlankSlice) => Op::Routine(Routine::LazyBlank),
            Op::Routine(Routine::Assign) => Op::Routine(Routine::AssignOnEither),
            Op::Routine(Routine::PutBack) => Op::Routine(Routine::PutBackOnEither),
            op => op,
        };
        b.append(inst);
    }
    region.insts = b.end(open, Default::default()).insts;
}
