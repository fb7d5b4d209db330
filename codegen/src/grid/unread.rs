//! Drops the work that fills a tensor whose cells nothing reads, such as the first element of a generator of views, which is
//! made for its shape.

use petgraph::unionfind::UnionFind;

use super::copy::{has, is_par};
use crate::ir::{Effect, Exit, Function, Inst, Op, Operand, Region, Routine, Type};

/// Says whether it dropped any. More may then be unread, once the function has been simplified.
pub fn drop_unread(function: &mut Function) -> bool {
    // The views that may have the same cells are one set, and the last set is that of all which may be read.
    let (types, read) = (&function.types, function.types.len() as u32);
    let mut views = Views { sets: UnionFind::new(types.len() + 1), types, read };
    views.region(&function.body, None);
    let mut uses = vec![false; types.len()];
    function.body.visit_uses(&mut |operand| operand.value().into_iter().for_each(|it| uses[it.0 as usize] = true));
    let is_unread = |inst: &Inst| match (&inst.op, &inst.args[..]) {
        (Op::Store(_), &[Operand::Value(view), _, value]) => {
            value.ty(types) != Type::Term && !views.sets.equiv(view.0, read)
        }
        _ => false,
    };
    // A value that is never used need not be computed, and then its indices need no test. An assertion does.
    let matters = |inst: &Inst| inst.effect(types) >= Effect::Fails && inst.op != Op::Check && !is_unread(inst);
    let is_idle =
        |inst: &Inst| is_par(inst) && !inst.results.iter().any(|it| uses[it.0 as usize]) && !has(inst, matters);
    let size = function.body.size();
    drop_in(&mut function.body, &|inst| is_unread(inst) || is_idle(inst));
    function.body.size() < size
}

fn drop_in(region: &mut Region, test: &impl Fn(&Inst) -> bool) {
    region.insts.retain(|inst| !test(inst));
    region.insts.iter_mut().flat_map(|inst| &mut inst.regions).for_each(|inner| drop_in(inner, test));
}

struct Views<'a> {
    sets: UnionFind<u32>,
    types: &'a [Type],
    read: u32,
}

impl Views<'_> {
    fn join(&mut self, view: Operand, other: u32) {
        if let Some(view) = view.value().filter(|view| view.ty(self.types).is_view()) {
            self.sets.union(view.0, other);
        }
    }

    /// `switch` is the one that it is an arm of.
    fn region(&mut self, region: &Region, switch: Option<&Inst>) {
        use Routine::*;
        region.params.iter().for_each(|&param| self.join(param.into(), self.read));
        for inst in &region.insts {
            match inst.op {
                Op::Store(_) | Op::Measure(_) | Op::Switch(_) => {}
                Op::Routine(BlankSlice | BlankTensor | NewTensor | ReleaseView | RetainReader | ReleaseReader) => {}
                Op::Subview(_) | Op::Reindex(_) | Op::Routine(Freeze | Exclusive | Lent | Unboxed) => {
                    self.join(inst.args[0], inst.results[0].0)
                }
                _ => {
                    inst.args.iter().for_each(|&arg| self.join(arg, self.read));
                    inst.results.iter().for_each(|&result| self.join(result.into(), self.read));
                }
            }
            inst.regions.iter().for_each(|inner| self.region(inner, matches!(inst.op, Op::Switch(_)).then_some(inst)));
        }
        for (at, &arg) in region.args.iter().enumerate() {
            self.join(arg, switch.filter(|_| region.exit == Exit::Yield).map_or(self.read, |it| it.results[at].0));
        }
    }
}
