//! Gives a thread several iterations at once, so that it has enough loads in flight to keep the bus busy.

use super::copy::repeats;
use crate::ir::{Builder, Exit, For, Inst, Op, Operand, Ownership, Region, Renaming, Type};

/// What each thread of a full card must have asked for, to cover the latency of memory.
pub const BYTES_IN_FLIGHT: u32 = 16;
/// In instructions, of all the copies together.
const LONGEST_BATCH: usize = 512;
/// The values that a thread of a reduction or a scan takes at once.
const ORDERED_BATCH: u32 = 8;

/// How many iterations load so many bytes, if they are straight code and not too long.
pub fn size(body: &Region, types: &[Type], wanted: u32) -> u32 {
    let mut bytes = 0;
    let is_global =
        |inst: &Inst| matches!(inst.op, Op::Load(_)) && inst.args[0].ty(types) != Type::View(Ownership::Staged);
    body.visit(&mut |inst| bytes += if is_global(inst) { inst.results[0].ty(types).bytes() } else { 0 });
    if bytes == 0 || body.exit != Exit::Yield || body.insts.iter().any(repeats) {
        return 1;
    }
    let most = (LONGEST_BATCH / body.size()).clamp(1, 16) as u32;
    wanted.div_ceil(bytes).next_power_of_two().min(1 << most.ilog2())
}

/// For the element and the operator of a reduction or a scan.
pub fn ordered(regions: &[Region]) -> u32 {
    let is_short = |region: &Region| {
        region.size() * ORDERED_BATCH as usize <= LONGEST_BATCH
            && region.args.len() <= 4
            && !region.insts.iter().any(repeats)
    };
    if regions.iter().take(2).all(is_short) { ORDERED_BATCH } else { 1 }
}

/// A loop over every `stride`th index below the count, from `first` on.
pub fn each_stride(
    b: &mut Builder,
    count: Operand,
    first: Operand,
    stride: Operand,
    body: impl FnOnce(&mut Builder, Operand),
) {
    b.repeat(&[first], |b, index| {
        let is_done = b.prim("is_le", &[count, index[0]]);
        b.leave_if(is_done, Exit::Break, index.to_vec());
        body(b, index[0]);
        vec![b.add(index[0], stride)]
    });
}

/// The iterations from `start` to `end` that one of some threads takes, with neighbouring threads on neighbouring ones.
pub struct Share {
    pub start: Operand,
    pub end: Operand,
    pub member: Operand,
    pub members: i64,
    pub batch: u32,
}

impl Share {
    /// `is_short` if they are a batch at most.
    pub fn run(&self, b: &mut Builder, body: &Region, is_short: bool) {
        let (stride, window) = (Operand::index(self.members), Operand::index(self.members * i64::from(self.batch)));
        let (count, first) = (b.sub(self.end, self.start), b.add(self.start, self.member));
        let singly =
            |b: &mut Builder, first| each_stride(b, self.end, first, stride, |b, at| _ = b.expand(body, &[at]));
        if self.batch == 1 {
            return singly(b, first);
        }
        if is_short {
            let is_whole = b.prim("is_eq", &[count, window]);
            b.if_else(
                is_whole,
                |b| (self.together(b, body, first), Vec::new()).1,
                |b| (singly(b, first), Vec::new()).1,
            );
            return;
        }
        let windows = b.prim("div", &[count, window]);
        let rest = b.for_loop(For::default(), windows, &[first], |b, _, first| {
            self.together(b, body, first[0]);
            vec![b.add(first[0], window)]
        });
        singly(b, rest[0]);
    }

    /// The iterations are independent, so each instruction can be run for all before the next. No load then waits for a store.
    fn together(&self, b: &mut Builder, body: &Region, first: Operand) {
        let index = |k: u32| Renaming::of(&body.params, &[b.add(first, Operand::index(i64::from(k) * self.members))]);
        let mut copies: Vec<_> = (0..self.batch).map(index).collect();
        body.insts.iter().for_each(|inst| copies.iter_mut().for_each(|renaming| b.copy(inst, renaming, None)));
    }
}
