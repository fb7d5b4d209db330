//! The definition that is called in place of a tree: it finds the iterations, and has the `par`.

use rustc_hash::FxHashMap;

use super::balanced::Balanced;
use super::halving::Halving;
use super::linear::{Arith, FALSE, TRUE};
use super::ragged::Ragged;
use super::ragged::in_table;
use super::shape::Tree;
use super::strides::as_stride;
use super::walk::{Measures, Nest};
use crate::build::{Build, NO_SITE};
use crate::optimise::guard::guard;
use crate::optimise::lengths::Lengths;
use crate::{
    Access, Axis, Book, DefId, Finding, Index, Irregularity, MOST_RANK, Op, Origin, Par, ParKind, Port, Scalar, Type,
    ViewOp,
};

/// In agents. A larger leaf is called, so that each site does not copy it.
const LARGEST_COPIED: usize = 300;

/// For each argument of a call, what is a literal: itself, and its extents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Known(Vec<[Option<Port>; 1 + MOST_RANK]>);

impl Known {
    pub fn at(lengths: &Lengths, caller: DefId, arguments: &[Port]) -> Known {
        let known = |&port: &Port| {
            std::array::from_fn(|index| match index.checked_sub(1) {
                None => port.bits().and(Some(port)),
                Some(axis) => lengths.literal(caller, port, Axis(axis as u32)).map(Port::u32),
            })
        };
        Known(arguments.iter().map(known).collect())
    }
}

/// What the root of a tree is given, with a number in the place of each array.
pub struct Root {
    pub arguments: Vec<Port>,
    pub measures: Vec<Measures>,
}

impl Root {
    pub fn new(tree: &Tree, build: &mut Build, params: &[Port], known: Option<&Known>) -> Root {
        let known = |param: usize, index: usize| known.and_then(|known| *known.0[param].get(index)?);
        let argument = |(param, &port): (usize, &Port)| match build.def.type_of(port) {
            Type::Array => Port::u32(0),
            Type::Scalar(_) => known(param, 0).unwrap_or(port),
            _ => port,
        };
        let arguments = params.iter().enumerate().map(argument).collect();
        let mut measure = |param: usize, index: usize| {
            known(param, 1 + index)
                .unwrap_or_else(|| build.view(ViewOp::Extent(Axis(index as u32)), &[params[param]], Type::U32))
        };
        Root {
            arguments,
            measures: tree
                .arrays
                .iter()
                .map(|array| std::array::from_fn(|index| measure(array.param, index)))
                .collect(),
        }
    }
}

/// The leaves of a tree, as the iterations of a loop.
pub struct Iterations {
    /// A `Bool`. Unless it is true, the rest means nothing.
    pub holds: Port,
    pub count: Port,
    pub access: fn(Axis) -> Access,
    /// For each array, the input that says where its parts lie.
    pub steps: Vec<Port>,
    pub arguments: Vec<Argument>,
    /// What gives the arguments that are `Descended`, from a leaf's number and these inputs.
    pub descent: Option<(DefId, Vec<Port>)>,
    /// It has the tree's parameters, and the results of a body.
    pub leaf: DefId,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Same(Port),
    /// The first, and the stride.
    Linear(Port, Port),
    Descended,
    /// A frozen view, with a cell for each leaf.
    Tabled(Port),
}

pub struct Entries<'a> {
    tree: &'a Tree<'a>,
    origin: Origin,
    halving: Option<Halving>,
    balanced: Result<Balanced, Irregularity>,
    ragged: Option<Ragged>,
    combine: Option<DefId>,
    /// The recursion, with calls in the place of its forks.
    serial: DefId,
    made: FxHashMap<Known, Result<(DefId, Finding), Irregularity>>,
}

impl<'a> Entries<'a> {
    pub fn new(book: &mut Book, tree: &'a Tree<'a>, origin: Origin) -> Entries<'a> {
        let combine = tree.combine.as_ref().map(|combine| book.add(combine.def.clone()));
        let (halving, balanced) = (Halving::of(book, tree), Balanced::of(book, tree));
        let (ragged, mut def, serial) = (Ragged::of(book, tree), tree.def.clone(), book.next_id());
        def.net.visit_mut(&mut |agent| {
            if agent.op == Op::Call(tree.id) {
                agent.op = Op::Call(serial);
            }
        });
        book.add(def);
        Entries { tree, origin, halving, balanced, ragged, serial, combine, made: FxHashMap::default() }
    }

    pub fn entry(&mut self, book: &mut Book, known: Known) -> Result<(DefId, Finding), Irregularity> {
        let made = self.made.get(&known).copied().unwrap_or_else(|| self.make(book, &known));
        self.made.insert(known, made);
        made
    }

    /// A new definition with the tree's parameters.
    fn start(&self, known: &Known) -> (Arith, Root) {
        let (mut build, params) = Build::new(format!("{}$entry", self.tree.def.name), self.tree.def.param_types());
        build.origin = self.origin;
        let root = Root::new(self.tree, &mut build, &params, Some(known));
        (Arith::new(build), root)
    }

    /// Also says whether only a rare call can fail its test.
    fn regular(&self, book: &Book, known: &Known) -> Result<(Arith, Iterations, bool), Irregularity> {
        if let Some(halving) = &self.halving {
            let (mut arith, root) = self.start(known);
            let iterations = halving.iterations(self.tree, &mut arith, &root);
            if iterations.holds != FALSE {
                return Ok((arith, iterations, false));
            }
        }
        let balanced = self.balanced.as_ref().map_err(|&why| why)?;
        let (arith, iterations) = balanced.iterations(book, self.tree, || self.start(known));
        super::shape::require(iterations.holds != FALSE, Irregularity::Uneven)?;
        Ok((arith, iterations, balanced.is_plain))
    }

    fn make(&self, book: &mut Book, known: &Known) -> Result<(DefId, Finding), Irregularity> {
        let inspected = |book: &mut Book, ragged: &Ragged| {
            let (mut arith, root) = self.start(known);
            let iterations = ragged.iterations(book, self.tree, &mut arith, &root);
            self.finish(book, arith, &iterations, if book.is_for_device { self.serial } else { self.tree.id })
        };
        match (self.regular(book, known), &self.ragged) {
            (Ok((arith, iterations, is_plain)), ragged) => {
                let is_certain = is_plain || iterations.holds == TRUE;
                let otherwise = match ragged {
                    _ if is_certain => self.serial,
                    // One fork, even on a path that never runs, keeps a whole program from being kernels.
                    Some(ragged) if book.is_for_device => inspected(book, ragged),
                    _ => self.tree.id,
                };
                let finding = if is_certain { Finding::Parallel } else { Finding::ParallelIfRegular };
                Ok((self.finish(book, arith, &iterations, otherwise), finding))
            }
            (Err(_), Some(ragged)) if ragged.pays => Ok((inspected(book, ragged), Finding::ParallelByTables)),
            (Err(why), _) => Err(why),
        }
    }

    /// `otherwise` is called if the iterations do not hold.
    fn finish(&self, book: &mut Book, mut arith: Arith, iterations: &Iterations, otherwise: DefId) -> DefId {
        let (def, mut holds) = (self.tree.def, iterations.holds);
        // A root that is a leaf splits nothing, so it writes through any alias.
        if book.aliases_arrays && !self.tree.arrays.is_empty() {
            let splits = arith.op("is_gt", &[iterations.count, Port::u32(1)]);
            holds = arith.op("and", &[holds, splits]);
        }
        let (mut build, params) = (arith.build, def.param_wires().map(Port::Wire).collect::<Vec<_>>());
        let mut nest = Nest::default();
        nest.enter_if(&mut build, holds, |build| build.call(book, otherwise, params.clone()));
        let results = self.parallel(book, &mut build, iterations, &params);
        let results = nest.close(&mut build, results, &def.results);
        book.add(build.finish(results, &def.results))
    }

    /// Gives the tree's results.
    fn parallel(&self, book: &mut Book, build: &mut Build, iterations: &Iterations, params: &[Port]) -> Vec<Port> {
        let (tree, mut inputs) = (self.tree, vec![iterations.count]);
        for (array, &step) in tree.arrays.iter().zip(&iterations.steps) {
            inputs.extend([params[array.param], step]);
            // Halves are alike, so with too few cells the first path down would have stopped the run.
            if (iterations.access)(array.axis) == Access::Part(Axis::HALVES) {
                let has_cells = build.op("U32.is_ne", &[step, Port::u32(0)]);
                guard(build, has_cells, |build| {
                    let cell = build.view(ViewOp::NEW_SLICE, &[Port::u32(1), Port::u32(0), NO_SITE], Type::Array);
                    build.agent(Op::View(ViewOp::Halves), vec![cell, array.site], &[Type::Array; 2]);
                });
            }
        }
        let mut env = iterations.descent.as_ref().map(|(_, inputs)| inputs.clone()).unwrap_or_default();
        for argument in &iterations.arguments {
            match *argument {
                Argument::Same(port) | Argument::Tabled(port) => env.push(port),
                Argument::Linear(first, stride) => env.extend([first, stride]),
                Argument::Descended => {}
            }
        }
        let kind = if self.combine.is_some() { ParKind::Reduce } else { ParKind::Map };
        let views = tree.arrays.iter().map(|array| (iterations.access)(array.axis)).collect();
        let par =
            Par { combine: self.combine, ..Par::new(kind, views, self.body(book, iterations, &build.types(&env))) };
        let types = par.output_types(book);
        let outputs = build.agent(Op::Par(Box::new(par)), [inputs, env].concat(), &types);

        let mut results = vec![NO_SITE; tree.def.results.len()];
        let places = tree.arrays.iter().map(|array| array.result).chain(tree.values.iter().copied().map(Some));
        places
            .zip(outputs)
            .filter_map(|(place, output)| Some((place?, output)))
            .for_each(|(place, output)| results[place] = output);
        results
    }

    fn body(&self, book: &mut Book, iterations: &Iterations, env: &[Type]) -> DefId {
        let tree = self.tree;
        let types = [&[Type::U32], &vec![Type::Array; tree.arrays.len()][..], env].concat();
        let (mut build, params) = Build::new(format!("{}$body", tree.def.name), &types);
        build.origin = self.origin;
        let (index, parts) = (params[0], &params[1..=tree.arrays.len()]);
        let mut env = params[1 + parts.len()..].iter().copied();
        let descend = |(def, inputs): &(DefId, Vec<Port>)| {
            build.call(book, *def, [index].into_iter().chain(env.by_ref().take(inputs.len())).collect())
        };
        let mut descended = iterations.descent.as_ref().map(descend).unwrap_or_default().into_iter();
        let mut arith = Arith::new(build);
        let argument = |(argument, &ty): (&Argument, &Type)| match argument {
            Argument::Same(_) => env.next(),
            Argument::Linear(..) => Some(at_index(&mut arith, env.next()?, env.next()?, index)),
            Argument::Descended => descended.next(),
            Argument::Tabled(_) => {
                let cell = arith.build.view(ViewOp::Get(Index::Exact), &[env.next()?, index], in_table(ty));
                Some(arith.build.cast(cell, ty))
            }
        };
        let mut arguments: Vec<_> =
            iterations.arguments.iter().zip(tree.def.param_types()).filter_map(argument).collect();
        tree.arrays.iter().zip(parts).for_each(|(array, &part)| arguments[array.param] = part);
        let (mut build, leaf) = (arith.build, book.def(iterations.leaf));
        let results = if leaf.net.size() <= LARGEST_COPIED {
            build.inline(leaf, &arguments)
        } else {
            build.call(book, iterations.leaf, arguments)
        };
        book.add(build.finish(results, &leaf.results))
    }
}

fn at_index(arith: &mut Arith, first: Port, stride: Port, index: Port) -> Port {
    let ring = arith.scalar(stride);
    let index = if ring == Scalar::U32 { index } else { arith.op(&format!("to_{ring:?}").to_lowercase(), &[index]) };
    let terms = [as_stride(arith, first), arith.op("mul", &[index, stride])];
    let sum = arith.op("add", &terms);
    if arith.scalar(first) == Scalar::Nat { arith.op("to_nat", &[sum]) } else { sum }
}
