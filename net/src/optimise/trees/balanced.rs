//! Trees whose leaves are all at one depth, and have parts of one size.
//!
//! At each level, a node's argument is the first node's plus a stride times the node's number. A *prologue* goes down
//! the first nodes, and works out the next level's strides and what must hold for them to be right. It is a loop, which
//! is written out at compile time wherever its tests are decided there.

use rustc_hash::FxHashSet;

use super::descent::descent;
use super::entry::{Argument, Iterations, Root};
use super::linear::{Arith, FALSE, TRUE};
use super::shape::{Step, Tree, require};
use super::strides::{Spread, Strides, as_stride, spreads, stride_type};
use super::walk::{Measures, Nest, Walk, along};
use crate::build::Build;
use crate::{Access, Book, DefId, Irregularity, Op, Port, Scalar, Type, ViewOp, Wire};

pub struct Balanced {
    spreads: Vec<Spread>,
    prologue: DefId,
    /// If some arguments are not linear.
    descent: Option<DefId>,
    leaf: DefId,
    /// Whether it takes no luck to be regular, so that only a tree of over 2^31 leaves is not.
    pub is_plain: bool,
}

/// What is known of one level.
#[derive(Clone)]
struct Level {
    holds: Port,
    count: Port,
    /// For each parameter that is linear.
    strides: Vec<Port>,
    measures: Vec<Measures>,
    /// The first node's arguments, with a number in the place of each array.
    firsts: Vec<Port>,
}

impl Level {
    fn root(tree: &Tree, spreads: &[Spread], root: &Root) -> Level {
        let zero = |param: usize| Port::Number(stride_type(scalar(tree, param)), 0);
        let strides = linear_params(tree, spreads).map(zero).collect();
        Level {
            holds: TRUE,
            count: Port::u32(1),
            strides,
            measures: root.measures.clone(),
            firsts: root.arguments.clone(),
        }
    }

    fn ports(&self) -> Vec<Port> {
        [&[self.holds, self.count], &self.strides[..], self.measures.as_flattened(), &self.firsts].concat()
    }

    fn each(&mut self) -> impl Iterator<Item = &mut Port> {
        let rest = self.strides.iter_mut().chain(self.measures.as_flattened_mut()).chain(&mut self.firsts);
        [&mut self.holds, &mut self.count].into_iter().chain(rest)
    }

    /// What a prologue gives. The rest never changes.
    fn numbers(&self, build: &Build) -> Vec<Port> {
        self.ports().into_iter().filter(|&port| build.def.type_of(port).is_scalar()).collect()
    }

    fn with_numbers(mut self, build: &Build, numbers: Vec<Port>) -> Level {
        self.each().filter(|port| build.def.type_of(**port).is_scalar()).zip(numbers).for_each(|(old, new)| *old = new);
        self
    }
}

fn scalar(tree: &Tree, param: usize) -> Scalar {
    if let Type::Scalar(scalar) = tree.def.wires[param] { scalar } else { Scalar::U32 }
}

fn linear_params(tree: &Tree, spreads: &[Spread]) -> impl Iterator<Item = usize> {
    (0..tree.def.params).filter(|&param| spreads[param] == Spread::Linear)
}

/// The wires on which the shape of the tree depends, or else those and the arguments that are not irregular.
fn needed(tree: &Tree, spreads: Option<&[Spread]>) -> FxHashSet<Port> {
    let cuts = tree.agents().filter(|agent| matches!(agent.op, Op::View(ViewOp::Halves | ViewOp::Split(_))));
    let mut needed: FxHashSet<_> =
        cuts.map(|cut| Port::Wire(cut.outputs[0])).chain(tree.tests().map(|test| test.number)).collect();
    loop {
        let before = needed.len();
        for (param, wire) in tree.def.param_wires().enumerate() {
            if needed.contains(&Port::Wire(wire)) || spreads.is_some_and(|spreads| spreads[param] != Spread::Irregular)
            {
                needed.extend(tree.passed(param));
            }
        }
        for agent in tree.agents().rev() {
            if agent.outputs.iter().any(|&wire| needed.contains(&Port::Wire(wire))) {
                needed.extend(agent.mentions());
            }
        }
        if needed.len() == before {
            return needed;
        }
    }
}

impl Balanced {
    pub fn of(book: &mut Book, tree: &Tree) -> Result<Balanced, Irregularity> {
        let (shaping, mut found) = (needed(tree, None), spreads(tree, &[]));
        let is_regular = |port: &Port| port.wire().is_none_or(|wire| found[wire.index()] != Spread::Irregular);
        require(shaping.iter().all(is_regular), Irregularity::Tests)?;
        let mut holds = trial(book, tree, &found);
        if holds == FALSE {
            let is_free = |&param: &usize| !shaping.contains(&Port::Wire(Wire(param as u32)));
            found = spreads(tree, &linear_params(tree, &found).filter(is_free).collect::<Vec<_>>());
            holds = trial(book, tree, &found);
            require(holds != FALSE, Irregularity::Uneven)?;
        }
        let leaf = tree.as_iteration(tree.leaf())?;
        let irregular: Vec<_> = (0..tree.def.params).filter(|&param| found[param] == Spread::Irregular).collect();
        require(irregular.is_empty() || leaf.net.any(|agent, _| agent.is_costly()), Irregularity::Arguments)?;
        let descent = (!irregular.is_empty()).then(|| descent(book, tree, &irregular));
        Ok(Balanced {
            prologue: prologue(book, tree, &found, false),
            spreads: found,
            descent,
            leaf: book.add(leaf),
            is_plain: holds == TRUE,
        })
    }

    /// `start` makes the new definition afresh, since a first try may come to nothing.
    pub fn iterations(&self, book: &Book, tree: &Tree, start: impl Fn() -> (Arith, Root)) -> (Arith, Iterations) {
        let (mut arith, mut root) = start();
        let mut first = Level::root(tree, &self.spreads, &root);
        let numbers = arith.run(book, self.prologue, &first.ports()).unwrap_or_else(|| {
            (arith, root) = start();
            first = Level::root(tree, &self.spreads, &root);
            arith.build.call(book, self.prologue, first.ports())
        });
        let last = first.with_numbers(&arith.build, numbers);
        let mut strides = last.strides.iter().copied();
        let argument = |param: usize| match self.spreads[param] {
            _ if tree.is_invariant(param) => Argument::Same(root.arguments[param]),
            Spread::Uniform => Argument::Same(last.firsts[param]),
            Spread::Linear => Argument::Linear(last.firsts[param], strides.next().expect("it has a stride")),
            Spread::Irregular => Argument::Descended,
        };
        let iterations = Iterations {
            holds: last.holds,
            count: last.count,
            access: Access::Part,
            steps: tree
                .arrays
                .iter()
                .zip(&last.measures)
                .map(|(array, measures)| measures[along(array.axis)])
                .collect(),
            arguments: (0..tree.def.params).map(argument).collect(),
            descent: self
                .descent
                .map(|def| (def, [&[last.count], root.measures.as_flattened(), &root.arguments].concat())),
            leaf: self.leaf,
        };
        (arith, iterations)
    }
}

/// A definition with a parameter for each port of a level, and that level.
fn any_level(tree: &Tree, spreads: &[Spread]) -> (Arith, Level) {
    let (mut build, params) = Build::new(String::new(), tree.def.param_types());
    let root = Root::new(tree, &mut build, &params, None);
    let mut level = Level::root(tree, spreads, &root);
    let (build, params) = Build::new(format!("{}$prologue", tree.def.name), &build.types(&level.ports()));
    level.each().zip(params).for_each(|(old, new)| *old = new);
    (Arith::new(build), level)
}

/// Whether the first few levels are regular: a literal, if that is the same for any arguments.
fn trial(book: &mut Book, tree: &Tree, spreads: &[Spread]) -> Port {
    let trial = prologue(book, tree, spreads, true);
    let (mut arith, any) = any_level(tree, spreads);
    let root = Level::root(tree, spreads, &Root { arguments: any.firsts, measures: any.measures });
    arith.run(book, trial, &root.ports()).map_or(any.holds, |numbers| numbers[0])
}

/// level -> the numbers of the level of the leaves. A trial takes no test to end the tree, and goes down three levels.
fn prologue(book: &mut Book, tree: &Tree, spreads: &[Spread], is_trial: bool) -> DefId {
    let (mut arith, level) = any_level(tree, spreads);
    let (needed, types) = (needed(tree, Some(spreads)), arith.build.types(&level.numbers(&arith.build)));
    let mut walk = Walk::new(tree, &level.firsts, &level.measures);
    let params = linear_params(tree, spreads).map(|param| Wire(param as u32));
    let mut strides = Strides::new(params.zip(level.strides.iter().copied()).collect(), level.count, level.holds);
    let mut nest = Nest::default();
    let stop = |holds| {
        let level = Level { holds, ..level.clone() };
        move |build: &mut Build| level.numbers(build)
    };
    for step in &tree.path {
        match *step {
            Step::Fire(agent) if agent.outputs.iter().any(|&wire| needed.contains(&Port::Wire(wire))) => {
                walk.fire(book, &mut arith, agent);
                strides.follow(&mut arith, &walk, agent);
                // Too few cells to halve show in the step.
                if let Op::View(ViewOp::Split(_)) = agent.op
                    && let Some(is_inside) = walk.cuts_inside(&mut arith, agent)
                {
                    strides.expect_uniform(&mut arith, agent.inputs[1]);
                    strides.holds = arith.op("and", &[strides.holds, is_inside]);
                }
            }
            Step::Fire(_) => {}
            Step::Test(own) => {
                strides.expect_uniform(&mut arith, own.number);
                if !is_trial {
                    nest.enter(&mut arith.build, walk.port(own.number), own.cases(), stop(strides.holds));
                }
            }
        }
    }
    let branches = tree.children.len() as u32;
    let most = if is_trial { branches.saturating_mul(branches) } else { (1 << 31) / branches };
    let has_room = arith.op("is_le", &[level.count, Port::u32(most)]);
    nest.enter_if(&mut arith.build, has_room, stop(if is_trial { strides.holds } else { FALSE }));
    let next = next_level(&mut arith, tree, spreads, &level, &walk, strides);

    let mut build = arith.build;
    let results = build.agent(Op::Call(book.next_id()), next.ports(), &types);
    let results = nest.close(&mut build, results, &types);
    book.add(build.finish(results, &types))
}

fn next_level(
    arith: &mut Arith,
    tree: &Tree,
    spreads: &[Spread],
    level: &Level,
    walk: &Walk,
    mut strides: Strides,
) -> Level {
    let branches = tree.children.len() as u64;
    let count = arith.op("mul", &[level.count, Port::Number(Scalar::U32, branches)]);
    let children: Vec<_> = tree.children.iter().map(|arguments| walk.child(tree, arguments)).collect();
    let (mut firsts, measures) = children[0].clone();
    for (index, array) in tree.arrays.iter().enumerate() {
        let extent = |measures: &[Measures]| measures[index][along(array.axis)];
        children[1..].iter().for_each(|(_, other)| strides.expect(arith, "is_eq", &[extent(&measures), extent(other)]));
    }
    (0..firsts.len())
        .filter(|&param| spreads[param] == Spread::Irregular)
        .for_each(|param| firsts[param] = level.firsts[param]);

    let is_root = arith.op("is_eq", &[level.count, Port::u32(1)]);
    let mut next = Vec::new();
    for param in linear_params(tree, spreads) {
        let own = scalar(tree, param);
        let values: Vec<_> = children.iter().map(|(arguments, _)| as_stride(arith, arguments[param])).collect();
        let gaps: Vec<_> = values.windows(2).map(|pair| arith.op("sub", &[pair[1], pair[0]])).collect();
        gaps[1..].iter().for_each(|&gap| strides.expect(arith, "is_eq", &[gap, gaps[0]]));
        // The next node's children go on where this one's end.
        let family = gaps[1..].iter().fold(arith.op("shl", &[gaps[0]]), |sum, _| arith.op("add", &[sum, gaps[0]]));
        for port in tree.passed(param) {
            let is_linear = arith.op("is_eq", &[strides.of(port, own), family]);
            strides.expect(arith, "or", &[is_root, is_linear]);
        }
        if own == Scalar::Nat {
            strides.expect_range(arith, firsts[param], gaps[0], count);
        }
        next.push(gaps[0]);
    }
    Level { holds: strides.holds, count, strides: next, measures, firsts }
}
