//! Moves code into a function of its own, and writes the recursion that divides a range among workers.

use bend_machine::state::FORK_SITES;
use rustc_hash::FxHashMap;

use super::Workers;
use crate::ir::{Builder, Exit, Function, FunctionId, Module, Op, Operand, Region, Routine, Type, Value, operands};

/// Which of a worker's floors the forks of every parallel loop go by.
const SITE: u32 = FORK_SITES as u32 - 1;

/// A function, and the values of its caller that it takes after its own arguments.
pub struct Outlined {
    id: FunctionId,
    captures: Vec<Operand>,
    results: Vec<Type>,
}

impl Outlined {
    pub fn call(&self, b: &mut Builder, args: &[Operand]) -> Vec<Operand> {
        b.nested(Op::Call(self.id), [args, &self.captures].concat(), &self.results, Vec::new())
    }

    /// Two calls, of which another worker may take the second.
    pub fn fork(&self, b: &mut Builder, args: [&[Operand]; 2]) -> Vec<Operand> {
        let args = [args[0], &self.captures, args[1], &self.captures].concat();
        b.nested(Op::Fork(vec![self.id; 2], SITE), args, &self.results.repeat(2), Vec::new())
    }
}

/// Whether a fork is to be offered.
pub fn offers(b: &mut Builder) -> Operand {
    b.get(Routine::OffersFork, &[Operand::u32(SITE)])
}

/// The first index and the count of each part, where the fixed bracketing cuts a range of two or more.
pub fn halves(b: &mut Builder, first: Operand, count: Operand) -> [[Operand; 2]; 2] {
    let last = b.sub(count, Operand::index(1));
    let height = b.prim("log2", &[last]);
    let half = b.prim("shln", &[Operand::index(1), height]);
    [[first, half], [b.add(first, half), b.sub(count, half)]]
}

/// Likewise, for iterations that may be cut anywhere: near the middle, but at a round number, so that vectors stay whole.
pub fn even_halves(b: &mut Builder, first: Operand, count: Operand) -> [[Operand; 2]; 2] {
    let [half, coarse] = [2, 16].map(|parts| b.prim("div", &[count, Operand::index(parts)]));
    let height = b.prim("log2", &[coarse]);
    let units = b.prim("shrn", &[half, height]);
    let half = b.prim("shln", &[units, height]);
    [[first, half], [b.add(first, half), b.sub(count, half)]]
}

impl Workers<'_> {
    /// `write` may use any value that is in scope, and is given the function itself and its parameters.
    pub(super) fn outline(
        &mut self,
        b: &mut Builder,
        role: &str,
        (params, results): (&[Type], &[Type]),
        write: impl FnOnce(&mut Self, &mut Builder, &Outlined, &[Operand]) -> Vec<Operand>,
    ) -> Outlined {
        let mut outlined = Outlined { id: self.reserve(), captures: Vec::new(), results: results.to_vec() };
        let mut region = b.region(params, |b, params| (Exit::Return, write(self, b, &outlined, params)));
        pass_addresses(b, &mut region);
        let captures = region.captures();
        outlined.captures = operands(&captures);
        region.visit_mut(&mut |inst| {
            if inst.callees().contains(&outlined.id) {
                inst.args = inst.args.chunks(params.len()).flat_map(|own| [own, &outlined.captures].concat()).collect();
            }
        });
        region.params.extend(captures);
        let name = format!("{role}{}_{}", outlined.id.index() - self.first_new, self.name);
        self.module[outlined.id] = Function { name, origin: self.origin, ..Function::of(&region, &b.types, results) };
        outlined
    }
}

/// As [`Builder::outline`], but a view that is only indexed is passed as its address.
pub fn outlined(b: &mut Builder, module: &mut Module, name: String, mut region: Region) -> (FunctionId, Vec<Operand>) {
    pass_addresses(b, &mut region);
    b.outline(module, name, region)
}

/// Has a region take from outside just the address of each view that it only loads from and stores to.
fn pass_addresses(b: &mut Builder, region: &mut Region) {
    let mut other_uses: FxHashMap<Operand, isize> = FxHashMap::default();
    region.visit_uses(&mut |operand| *other_uses.entry(operand).or_default() += 1);
    region.visit(&mut |inst| {
        if let Op::Load(_) | Op::Store(_) | Op::Routine(Routine::FirstCell) = inst.op {
            *other_uses.entry(inst.args[0]).or_default() -= 1;
        }
    });
    let mut views = region.captures();
    views.retain(|&view| b.ty(view.into()).is_view() && other_uses[&view.into()] == 0);
    let addresses: Vec<_> = views.iter().map(|&view| b.get(Routine::FirstCell, &[view.into()])).collect();
    let inside = b.arm(|b| {
        let rebuilt =
            |(&view, &address): (&Value, &Operand)| b.op(Op::Routine(Routine::CellsAt), &[address], b.ty(view.into()));
        views.iter().zip(&addresses).map(rebuilt).collect()
    });
    region.substitute(&views.into_iter().zip(inside.args).collect());
    region.insts.splice(..0, inside.insts);
}
