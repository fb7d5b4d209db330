//! The passes over the IR, and their order. Debug builds validate the module after each.

mod angles;
mod branches;
mod collapse;
mod compose;
pub(crate) mod contraction;
mod cost;
mod count;
mod dense;
mod economise;
mod extremes;
mod hoist;
mod independence;
mod induction;
mod inline;
mod interchange;
mod interleave;
mod jam;
mod literals;
mod lockstep;
mod merge;
mod overlap;
mod pretest;
mod promote;
mod prune;
mod scratch;
mod simplify;
mod skew;
mod split;
mod superword;
mod transpose;
mod unroll;
mod vectorise;
mod workers;

pub(crate) use hoist::hoist;
pub(crate) use inline::yielding;
use rustc_hash::FxHashSet;
pub(crate) use simplify::simplify;

use crate::ir::{Entry, Function, FunctionId, Inst, Linkage, Module, Op, Region, Value};
use crate::report::Remarks;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Pass {
    Inline,
    Simplify,
    Hoist,
    Count,
    Contraction,
    Extremes,
    Literals,
    Skew,
    Scratch,
    Transpose,
    Collapse,
    Independence,
    Pretest,
    Workers,
    Unroll,
    Lockstep,
    Interchange,
    Interleave,
    Jam,
    Split,
    Promote,
    Superword,
    Dense,
    Angles,
    Vectorise,
    Branches,
    Overlap,
    Induction,
    Merge,
    Economise,
    Prune,
}

use Pass::*;

/// These bring out a program's loops, however it spelled them. They know nothing of the target.
pub const FIND_LOOPS: &[Pass] = &[Inline, Prune, Hoist, Simplify, Count, Simplify, Hoist, Simplify];
/// These fit the loops to a CPU.
pub const FOR_CPU: &[Pass] = &[
    Contraction,
    Extremes,
    Literals,
    Skew,
    Scratch,
    Transpose,
    Collapse,
    Independence,
    Pretest,
    Simplify,
    Hoist,
    Promote,
    Literals,
    Simplify,
    Workers,
    Simplify,
    Unroll,
    Simplify,
    Hoist,
    Lockstep,
    Interchange,
    Simplify,
    Hoist,
    Simplify,
    Interleave,
    Jam,
    Simplify,
    Split,
    Simplify,
    Hoist,
    Simplify,
    Promote,
    Simplify,
    Superword,
    Dense,
    Angles,
    Simplify,
    Vectorise,
    Branches,
    Overlap,
    Induction,
    Simplify,
    Prune,
];
/// These save the C compiler's time.
pub const FOR_COMPILER: &[Pass] = &[Merge, Prune, Economise, Merge, Prune];
/// A device's net evaluator has no vectors, and numbers its yields by the calls as they are.
pub const FOR_EVALUATOR: &[Pass] = &[Simplify];

/// Runs passes over a module, and keeps what they have to say.
pub struct Optimiser<'a> {
    pub target: &'a Target,
    /// The definitions by which the reducer enters a module that it has had from the start of the run. Its other entries
    /// serve only as it arrives, so what they alone reach is kept small, and left out of the remarks.
    pub usual_entries: Option<Vec<u32>>,
    /// Those of the others that may have much of a run before them, and are optimised in full all the same.
    pub lasting_entries: Vec<u32>,
    pub remarks: Remarks,
}

impl<'a> Optimiser<'a> {
    pub fn new(target: &'a Target) -> Optimiser<'a> {
        Optimiser { target, usual_entries: None, lasting_entries: Vec::new(), remarks: Remarks::default() }
    }

    pub fn run(&mut self, module: &mut Module, passes: &[Pass]) {
        assert_valid(module, "building");
        for &pass in passes {
            self.run_one(module, pass);
            assert_valid(module, &pass.to_string());
        }
    }

    fn run_one(&mut self, module: &mut Module, pass: Pass) {
        match pass {
            Inline => return inline::inline(module, self.usual_entries.is_some(), |module| self.thorough(module)),
            Merge => return merge::merge_equal(module, &self.thorough(module)),
            Economise => return economise::economise(module, &self.thorough(module)),
            Prune => return prune::drop_unreachable_functions(module),
            _ => {}
        }
        let has_remarks = matches!(pass, Contraction | Skew | Workers | Superword | Vectorise);
        let is_usual = if has_remarks { self.usual(module) } else { vec![true; module.functions.len()] };
        let is_costly = matches!(pass, Contraction | Skew | Collapse | Pretest | Dense);
        let is_thorough = is_costly.then(|| self.thorough(module));
        let mut unheard = Remarks::default();
        for id in module.ids() {
            let remarks = if is_usual[id.index()] { &mut self.remarks } else { &mut unheard };
            let function: &mut Function = &mut module[id];
            match pass {
                _ if pass != Simplify && !function.body.any(Inst::is_loop) => {}
                Transpose | Collapse | Pretest | Dense | Unroll | Lockstep | Interchange | Interleave | Jam | Split
                | Promote | Superword | Angles | Vectorise
                    if function.linkage == Linkage::Light => {}
                Simplify => simplify::simplify(function),
                _ if is_thorough.as_ref().is_some_and(|is_thorough| !is_thorough[id.index()]) => {}
                Contraction => contraction::block_contractions(module, id, self.target, remarks),
                Extremes => extremes::compare_keys(function),
                Literals => literals::name_tested_literals(function),
                Scratch => scratch::use_frame(function, id),
                Skew => skew::queue_sweeps(module, id, self.target, remarks),
                Transpose => transpose::block_transpositions(function),
                Collapse => collapse::collapse_rows(function),
                Independence => independence::mark_independent(function),
                Pretest => pretest::test_first_iteration(function),
                Workers => workers::share_out(module, id, remarks),
                Hoist => hoist::hoist(function),
                Count => count::count_loops(function),
                Unroll => unroll::unroll(function),
                Lockstep => lockstep::run_in_lockstep(function),
                Interchange => interchange::interchange(function),
                Interleave => interleave::interleave_rows(function),
                Jam => jam::jam_rows(function),
                Split => split::split_loops(function),
                Promote => promote::promote_cells(function),
                Superword => superword::pack_sums(function, self.target, remarks),
                Dense => dense::version_for_dense_rows(function),
                Angles => angles::test_angles_first(function),
                Vectorise => vectorise::assign_lanes(function, remarks),
                Branches => branches::convert_branches(function),
                Overlap => overlap::overlap_tails(function, self.target),
                Induction => induction::reduce_strength(function),
                Inline | Merge | Economise | Prune => unreachable!("these take the whole module"),
            }
        }
    }

    fn usual(&self, module: &Module) -> Vec<bool> {
        self.reached(module, &[])
    }

    fn thorough(&self, module: &Module) -> Vec<bool> {
        self.reached(module, &self.lasting_entries)
    }

    /// By the usual entries, and by these.
    fn reached(&self, module: &Module, others: &[u32]) -> Vec<bool> {
        let is_root = |&id: &FunctionId| match (module[id].entry, &self.usual_entries) {
            (Some(Entry::Reducer(def)), Some(usual)) => [usual, others].iter().any(|it| it.binary_search(&def).is_ok()),
            (entry, _) => entry.is_some(),
        };
        prune::reached(module, module.ids().filter(is_root))
    }
}

/// The counters of the `for` and `par` loops that lie in other loops.
fn nested_loops(body: &Region) -> FxHashSet<Value> {
    let mut nested = FxHashSet::default();
    for inst in &body.insts {
        match inst.op {
            Op::Switch(_) => nested.extend(inst.regions.iter().flat_map(nested_loops)),
            _ => inst.regions.iter().for_each(|region| {
                region.visit(&mut |inner| {
                    nested.extend(matches!(inner.op, Op::For(_) | Op::Par(_)).then(|| inner.regions[0].params[0]));
                });
            }),
        }
    }
    nested
}

fn assert_valid(module: &Module, after: &str) {
    if cfg!(debug_assertions)
        && let Err(invalid) = module.validate()
    {
        panic!("after {after}: {invalid}");
    }
}
