//! Well-typed programs, each with the numbers that it must print.
//!
//! Generation is directed by types, and keeps track of which variables are spent, so every program checks. Each
//! piece is made together with its meaning ([`code`]), so the expected result owes nothing to the compiler.

mod body;
mod bulk;
mod chains;
mod choices;
mod code;
mod definition;
mod digest;
mod expression;
mod forks;
mod kernels;
mod library;
mod loops;
mod number;
mod scope;
mod source;
mod trees;
mod types;
mod value;
mod views;
mod wrapping;

use std::rc::Rc;

pub use choices::Choices;
use choices::Chooser;
use code::Code;
use definition::{Def, Mark};
use number::Number;
use scope::Scope;
pub use source::{output, proofs, source};
use types::{Type, U32};
use value::{Value, within};

/// Every program is a def from a `U32` to a `U32`, and runs on each of these.
const INPUTS: [u32; 3] = [0, 5, 2654435771];
/// A program that takes the model more steps than this is passed over.
const MOST_STEPS: usize = 150_000;
/// The checker's evaluator works on bits and trees, so it is only given programs that take fewer.
const MOST_STEPS_IN_A_PROOF: usize = 6_000;

/// What programs are made of.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Theme {
    /// Anything
    All,
    /// Only fork trees over views and chains of bulk operations
    Parallel,
    /// `@kernel` defs
    Kernels,
}

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    theme: Theme,
    pub choices: Choices,
    /// Each name that they declare starts with `§`, where a prefix goes when programs share a file, unless any
    /// program would declare it alike.
    declarations: Vec<String>,
    entry: String,
    /// For each input, the result, or nothing if the run stops.
    expected: Vec<Option<u32>>,
    /// Whether the checker's evaluator can compute it: it is short, and has no floats.
    pub suits_the_checker: bool,
}

impl Program {
    pub fn random(seed: u64, theme: Theme) -> Program {
        let mut attempts = fastrand::Rng::with_seed(seed);
        std::iter::repeat_with(|| Program::chosen(Chooser::random(attempts.u64(..)), seed, theme))
            .find_map(|program| program)
            .expect("the attempts do not end")
    }

    /// The program that other choices lead to, unless it takes too long.
    pub fn with_choices(&self, choices: Choices) -> Option<Program> {
        Program::chosen(Chooser::replaying(choices), self.seed, self.theme)
    }

    fn chosen(choose: Chooser, seed: u64, theme: Theme) -> Option<Program> {
        match theme {
            Theme::All => Generator::new(choose).program(seed, theme, Generator::entry),
            Theme::Parallel => Generator::new(choose).program(seed, theme, Generator::parallel_entry),
            Theme::Kernels => kernels::program(choose, seed),
        }
    }

    /// Whether some input stops its run.
    pub fn stops(&self) -> bool {
        self.expected.contains(&None)
    }
}

/// What one program dwells on. A program that has less of everything else has more of that.
#[derive(Default)]
struct Features {
    numbers: Vec<Number>,
    views: bool,
    closures: bool,
    /// How often, in percent, data is reusable, a def is generic, and two recursive calls are forked.
    sharing: usize,
    generics: usize,
    forks: usize,
}

struct Generator {
    choose: Chooser,
    features: Features,
    palette: Vec<Type>,
    scope: Scope,
    declarations: Vec<String>,
    defs: Vec<Rc<Def>>,
    /// The complete defs that take any arguments of their types.
    callable: Vec<Rc<Def>>,
    growers: Vec<Rc<Def>>,
    digests: Vec<(Type, String)>,
    names: usize,
    /// How many defs are being generated, and the most that may be, with those that are callable.
    depth_of_defs: usize,
    most_defs: usize,
    expressions: usize,
}

impl Generator {
    fn new(choose: Chooser) -> Generator {
        Generator {
            choose,
            features: Features { numbers: vec![Number::U32], ..Features::default() },
            palette: Vec::new(),
            scope: Scope::default(),
            declarations: Vec::new(),
            defs: Vec::new(),
            callable: Vec::new(),
            growers: Vec::new(),
            digests: Vec::new(),
            depth_of_defs: 0,
            most_defs: 0,
            names: 0,
            expressions: 0,
        }
    }

    fn part<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        self.choose.open();
        let result = generate(self);
        self.choose.close();
        result
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("§{stem}{}", self.names)
    }

    fn program(mut self, seed: u64, theme: Theme, body: fn(&mut Generator) -> Code) -> Option<Program> {
        wrapping::start_program();
        let choose = &mut self.choose;
        self.features = Features {
            numbers: vec![Number::U32, choose.pick(&Number::ALL), choose.pick(&Number::ALL)],
            views: choose.chance(45),
            closures: choose.chance(50),
            sharing: choose.pick(&[0, 30, 60, 90]),
            generics: choose.pick(&[0, 30, 70]),
            forks: choose.pick(&[0, 50, 90]),
        };
        self.part(|this| {
            for _ in 0..1 + this.choose.below(4) {
                let ty = this.part(Generator::new_type);
                this.palette.push(ty);
            }
        });
        let entry = self.define(vec![(Mark::Reusable, U32)], &U32, |this, _| body(this));
        let call = self.call_with(&entry, vec![Code::variable(0)]);
        let run = |input: u32| call.run(&mut vec![Value::Integer(input.into())]).integer() as u32;
        let (expected, steps) = within(MOST_STEPS, || INPUTS.map(run))?;
        Some(Program {
            seed,
            theme,
            choices: self.choose.finish(),
            declarations: self.declarations.iter().map(|text| wrapping::resolve(text)).collect(),
            entry: call.text,
            expected: expected.map(Some).into(),
            suits_the_checker: steps < MOST_STEPS_IN_A_PROOF && !self.features.numbers.iter().any(|n| n.is_float()),
        })
    }

    /// Each statement of the entry may have as many expressions, and two new defs.
    fn renew_budget(&mut self) {
        (self.expressions, self.most_defs) = (0, self.callable.len() + 3);
    }

    fn parallel_entry(&mut self) -> Code {
        self.renew_budget();
        let statement = self.part(Generator::parallel_statement);
        Code::variable(1).after(vec![statement])
    }

    /// Makes values of the palette's types, works on them, and digests whatever is left. So data that was shared is
    /// read again after any code that might have reused its memory.
    fn entry(&mut self) -> Code {
        let mut lets = Vec::new();
        for ty in self.palette.clone().into_iter().rev() {
            self.renew_budget();
            lets.extend(self.part(|this| {
                let value = this.choose.chance(90).then(|| match &ty {
                    Type::View(view, cell) => this.filled(*view, cell),
                    Type::Data(..) if ty.is_recursive() => this.grown(&ty, if ty.is_tree() { 6 } else { 16 }),
                    _ => this.introduction(&ty, 2),
                })?;
                Some(this.bind(&[ty], value))
            }));
        }
        if let Some(slot) = self.some_variable(|ty| ty.is_tree()).filter(|_| self.choose.chance(60)) {
            self.renew_budget();
            lets.push(self.part(|this| this.tree_statement(slot)));
        }
        for _ in 0..4 {
            self.renew_budget();
            lets.extend(self.part(|this| this.choose.chance(75).then(|| this.statement(3))));
        }
        if self.features.views && self.choose.chance(30) {
            self.renew_budget();
            lets.push(self.part(Generator::parallel_statement));
        }
        let mut hash = Code::count(0);
        for slot in self.scope.available(|_| true) {
            if self.choose.chance(95) {
                hash = self.digest(slot, hash);
            }
        }
        hash.after(lets)
    }
}
