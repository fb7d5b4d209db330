//! Programs that are made of `@kernel` defs.
//!
//! The writer keeps to the rules of types, moves and parallel loops, so every program checks. It only tries to keep
//! indices inside their extents: the [`model`] runs each statement of the entry as it is written, and one that would
//! stop by accident, or take too long, is dropped.

mod calls;
mod control;
mod digest;
mod domains;
mod extents;
mod generators;
mod literals;
mod model;
mod parallel;
mod parts;
mod print;
mod scalars;
mod scope;
mod statements;
mod stops;
mod syntax;
mod types;
mod views;

pub(super) use model::Tensor;
use model::{Flow, Frame};
use scope::{Access, Hash, Returned, Scope};
use syntax::{Block, Kernel};
use types::{Type, U32};

use super::choices::Chooser;
use super::code::commas;
use super::number::Number;
use super::value::{Value, within};
use super::{INPUTS, Program, Theme};

/// The most steps that the model may take for one statement of the entry, on one input.
const MOST_STEPS: usize = 12_000;
/// The most loops, branches, generators, calls and operations on views in one statement of the entry.
const ROOM: usize = 4;
/// How often, in percent, a program has statements that may stop it.
const RISKY: usize = 4;

struct Writer {
    choose: Chooser,
    /// The few types that this program dwells on.
    numbers: Vec<Number>,
    cells: Vec<Type>,
    scope: Scope,
    declarations: Vec<String>,
    names: usize,
    /// What is left of [`ROOM`].
    room: usize,
    /// How many leaves of expressions are being written, each in the last one's index or field.
    leaves: usize,
}

/// How far the entry has got on one input.
#[derive(Clone)]
enum Run {
    Going(Frame),
    Returned(u32),
    Stopped,
}

impl Run {
    /// Nothing, if the block stops by accident or takes too long.
    fn after(&self, block: &Block) -> Option<Run> {
        let Run::Going(mut frame) = self.clone() else { return Some(self.clone()) };
        match within(MOST_STEPS, || frame.run(block)) {
            Some((Flow::Return(hash), _)) => Some(Run::Returned(hash.integer() as u32)),
            Some(_) => Some(Run::Going(frame)),
            None => frame.has_stopped.then_some(Run::Stopped),
        }
    }
}

/// The entry's statements so far, and what they have done on each input.
struct Entry {
    body: Block,
    runs: Vec<Run>,
}

impl Entry {
    fn runs_after(&self, block: &Block) -> Option<Vec<Run>> {
        self.runs.iter().map(|run| run.after(block)).collect()
    }
}

pub(super) fn program(choose: Chooser, seed: u64) -> Option<Program> {
    let (numbers, cells, declarations) = (Vec::new(), Vec::new(), Vec::new());
    Writer { choose, numbers, cells, scope: Scope::default(), declarations, names: 0, room: 0, leaves: 0 }.program(seed)
}

impl Writer {
    fn program(mut self, seed: u64) -> Option<Program> {
        self.part(Writer::choose_types);
        let (input, hash) = (self.name('x'), self.name('h'));
        self.scope.declare(input, &U32, Access::Write, &[]);
        (self.scope.hash, self.scope.returned) = (Some(Hash::Serial(hash)), vec![Returned::Hash(hash)]);
        self.scope.may_stop = self.choose.chance(RISKY);
        let start = |word: u32| {
            let mut frame = Frame::default();
            *frame.variable(input) = Some(Value::Integer(word.into()));
            Run::Going(frame)
        };
        let mut entry = Entry { body: Vec::new(), runs: INPUTS.map(start).into() };
        self.extend(&mut entry, 100, |_| vec![hash.read().assign(input.read())]);
        for percent in [95, 40] {
            self.extend(&mut entry, percent, |this| this.new_extent(input));
        }
        for percent in [95, 45] {
            self.extend(&mut entry, percent, |this| {
                this.room = 0;
                this.declare_tensor(1)
            });
        }
        self.extend(&mut entry, 50, |this| {
            this.room = 0;
            this.declare_scalar().unwrap_or_default()
        });
        for percent in [99, 70, 20] {
            self.extend(&mut entry, percent, Writer::statement);
        }
        let mut ending = self.part(|this| this.absorb_locals(0));
        ending.extend(self.return_statement());
        let result = |run| if let Run::Returned(hash) = run { Some(hash) } else { None };
        let expected = entry.runs_after(&ending)?.into_iter().map(result).collect();
        entry.body.extend(ending);
        let kernel =
            Kernel { name: "§entry".into(), parameters: vec![(input, U32)], results: vec![U32], body: entry.body };
        self.declarations.push(kernel.to_string());
        Some(Program {
            seed,
            theme: Theme::Kernels,
            choices: self.choose.finish(),
            declarations: self.declarations,
            entry: "§entry(x0)".to_owned(),
            expected,
            suits_the_checker: false,
        })
    }

    /// Adds, this often, the first of a few attempts that the model accepts and that some input gets past.
    fn extend(&mut self, entry: &mut Entry, percent: usize, write: impl Fn(&mut Self) -> Block) {
        let attempt = |this: &mut Self| {
            let before = (this.scope.clone(), this.declarations.len());
            this.room = ROOM;
            let block = write(this);
            let goes_on = |runs: &Vec<Run>| runs.iter().any(|run| !matches!(run, Run::Returned(_)));
            let runs = entry.runs_after(&block).filter(goes_on);
            if runs.is_none() {
                this.scope = before.0;
                this.declarations.truncate(before.1);
            }
            Some((block, runs?))
        };
        let attempts = |this: &mut Self| (0..6).find_map(|_| this.part(attempt));
        if let Some((block, runs)) = self.part(|this| this.choose.chance(percent).then(|| attempts(this))?) {
            entry.body.extend(block);
            entry.runs = runs;
        }
    }

    fn part<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.choose.open();
        let result = write(self);
        self.choose.close();
        result
    }

    /// One of the options, more often a late one: the latest variables are those of the innermost loops.
    fn among<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| options[self.choose.weighted(&Vec::from_iter(2..options.len() + 2))].clone())
    }

    fn has_room(&self) -> bool {
        self.room > 0
    }

    fn spend_room(&mut self) {
        self.room = self.room.saturating_sub(1);
    }

    fn choose_types(&mut self) {
        let common = self.choose.pick(&[Number::U32, Number::F32, Number::F64, Number::I32]);
        self.numbers = vec![Number::U32, common, self.choose.pick(&Number::ALL)];
        self.cells = self.numbers[1..].iter().copied().map(Type::Number).collect();
        for _ in 0..2 {
            match self.choose.weighted(&[14, 2, 4]) {
                0 => {}
                1 => self.cells.push(Type::Bool),
                _ => {
                    let fields = (0..1 + self.choose.below(3)).map(|_| self.cell()).collect();
                    let record = self.record(fields);
                    self.cells.push(record);
                }
            }
        }
    }

    fn record(&mut self, fields: Vec<Type>) -> Type {
        let declared = commas(fields.iter().enumerate().map(|(field, ty)| format!("f{field}: {ty}")));
        let ty = Type::Record(fields);
        let kind = if ty.is_data() { "Data" } else { "Type" };
        self.declarations.push(format!("type {ty} is {kind}:\n  {ty}{{{declared}}}"));
        ty
    }

    fn number(&mut self) -> Number {
        self.choose.pick(&self.numbers)
    }

    fn cell(&mut self) -> Type {
        self.among(&self.cells.clone()).unwrap_or(U32)
    }
}
