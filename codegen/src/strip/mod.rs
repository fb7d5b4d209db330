//! Splits a loop into strips in which no index wraps and no test on a counter changes its answer.
//!
//! Every index is wrapped by its view's length, and programs mask, divide, clamp and compare their counters too. A C
//! compiler cannot vectorise through any of those. But between two wraps each is a linear function of the iteration.
//! So at the start of a strip the rule works out where each index stands, how it moves, and how many iterations remain
//! until the first of them wraps, and runs that many with plain `start + k * stride` indices. An iteration that no
//! strip covers runs as it was written, so nothing here need be likely for the result to be right.
//!
//! | Module | Finds |
//! |---|---|
//! | `course` | the agents of an iteration, if its switches go the way that they usually do |
//! | `motion` | the wires that are steady or linear on that course |
//! | `condition` | what must hold of those wires for the switches to go that way |
//! | `set_up`, `line`, `limit` | the C that works all this out before a strip |
//! | `tile` | the sums that can be carried as vectors |
//! | `function`, `iteration` | the rest of the C |
//! | `whole` | the C that first tries to run all of an inner loop as one strip |

mod condition;
mod course;
mod function;
mod iteration;
mod limit;
mod line;
mod motion;
mod set_up;
mod sum;
mod tile;
mod verb;
mod whole;

use condition::Condition;
use course::Course;
use limit::Statement;
use motion::{Motion, Motions};
use rustc_hash::{FxHashMap, FxHashSet};
use set_up::{Position, SetUp};
use tile::Tile;

use super::rule::Origins;
use bend_net::{Agent, Book, DefId, Index, Op, Port, Scalar, Type, ViewOp, Wire};

/// In agents. A longer body gains too little to be compiled twice.
const LONGEST_BODY: usize = 3000;

/// For a view and an index, where that is at iteration `k`.
type Indices = FxHashMap<(Port, Port), Position>;

/// What a strip does about an index that would wrap round its view.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It ends there.
    NextWrap,
    /// It does not start. That is cheaper to test, and most loops never wrap.
    Whole,
}

pub struct Strip<'a> {
    course: Course<'a>,
    /// Statements that shorten `strip` to the loop's end. They are few, so they go first.
    pub to_end: Vec<Statement>,
    /// Statements that shorten it further, and define what `indices` and `values` use.
    pub set_up: Vec<Statement>,
    indices: Indices,
    /// The results of primitives that are simpler within a strip.
    values: FxHashMap<Wire, String>,
    /// The parameters whose cells are read or written.
    pub views: Vec<Wire>,
    /// Whether two of those may name the same cells.
    may_alias: bool,
    /// Whether no iteration touches a cell that another writes.
    is_independent: bool,
    /// If the iterations may run in any order: each parameter that changes, with its value at iteration `k`.
    pub at_iteration: Option<Vec<(Wire, String)>>,
    tile: Option<Tile>,
}

struct Access {
    view: Port,
    index: Port,
    mode: Index,
    writes: bool,
}

impl Access {
    fn of(agent: &Agent, course: &Course) -> Option<Access> {
        let Op::View(op @ (ViewOp::Get(mode) | ViewOp::Set(mode) | ViewOp::Swap(mode))) = agent.op else { return None };
        let (view, index) = (course.origin(agent.inputs[0]), course.origin(agent.inputs[1]));
        Some(Access { view, index, mode, writes: !op.only_reads() })
    }
}

impl<'a> Strip<'a> {
    /// Plans a definition that tail-calls itself.
    pub fn plan(book: &'a Book, id: DefId, origins: &'a Origins, reach: Reach) -> Option<Strip<'a>> {
        if book.def(id).net.size() > LONGEST_BODY {
            return None;
        }
        // A guess can make a wire linear, and so bear out another. So all are made, and those that fail are taken back.
        let mut refuted = FxHashSet::default();
        loop {
            let course = Course::new(book, id, origins, &refuted)?;
            let mut motions = Motions::new(&course, book.aliases_arrays);
            let (mut ends, mut others, known) = (Vec::new(), Vec::new(), refuted.len());
            for guess in &course.guesses {
                match Condition::for_guess(guess, &mut motions) {
                    Some(conditions) if guess.avoids_exit() => ends.extend(conditions),
                    Some(conditions) => others.extend(conditions),
                    None => _ = refuted.insert(guess.id()),
                }
            }
            if refuted.len() == known {
                return Strip::on_course(book, motions, reach, &ends, &others);
            }
        }
    }

    fn on_course(
        book: &Book,
        mut motions: Motions<'a, '_>,
        reach: Reach,
        ends: &[Condition],
        others: &[Condition],
    ) -> Option<Self> {
        let course = motions.course;
        let accesses: Vec<_> = course.agents.iter().filter_map(|agent| Access::of(agent, course)).collect();
        if course.leaves_after_write || accesses.iter().any(|access| motions.of(access.view) != Motion::Steady) {
            return None;
        }
        let mut views: Vec<_> = accesses.iter().filter_map(|access| access.view.wire()).collect();
        views.sort();
        views.dedup();

        let carried: Vec<_> =
            course.def.param_wires().filter(|&param| motions.of(Port::Wire(param)) == Motion::Irregular).collect();
        // Told that a loop is independent, clang also feels free to reorder the sums that it carries.
        let carries_float = carried
            .iter()
            .any(|param| matches!(course.def.wires[param.index()], Type::Scalar(Scalar::F32 | Scalar::F64)));
        let mut is_independent = !book.aliases_arrays && !carries_float && are_independent(&accesses, &mut motions);

        let mut set_up = SetUp::new(motions, reach);
        ends.iter().for_each(|condition| set_up.require(condition));
        let first_statements = set_up.limits.count();
        others.iter().for_each(|condition| set_up.require(condition));
        let mut indices = FxHashMap::default();
        for Access { view, index, mode, writes } in accesses {
            if !indices.contains_key(&(view, index)) {
                indices.extend(set_up.index(view, index, mode).map(|position| ((view, index), position)));
            }
            // An index that may wrap within the strip comes back to the same cell.
            is_independent &= !writes || indices.contains_key(&(view, index));
        }
        let saves_division = set_up.simplify_arithmetic();
        // A plain loop with one test is as good as it gets.
        if indices.is_empty() && !saves_division && (course.leaves || course.guesses.len() < 2) {
            return None;
        }

        let changing = course.def.param_wires().filter(|&param| course.changes(param));
        let at_iteration = (is_independent && !course.leaves)
            .then(|| changing.map(|param| Some((param, set_up.at_iteration(param)?))).collect())
            .flatten();
        let tile = Tile::plan(course, &carried, &indices, book.aliases_arrays);
        let ([to_end, set_up], values) = set_up.finish(first_statements);
        Some(Strip {
            course: course.clone(),
            to_end,
            set_up,
            indices,
            values,
            views,
            may_alias: book.aliases_arrays,
            is_independent,
            at_iteration,
            tile,
        })
    }
}

/// Two views never share a cell that either may write. So it is enough that each view which is written is only ever
/// touched at one index, which moves on at every iteration.
fn are_independent(accesses: &[Access], motions: &mut Motions) -> bool {
    accesses.iter().filter(|access| access.writes).all(|write| {
        matches!(motions.of(write.index), Motion::Linear(Some(stride)) if stride != 0)
            && accesses.iter().all(|other| other.view != write.view || other.index == write.index)
    })
}
