//! A kernel once it is typed: assignments, matches and serial loops, over expressions that change nothing.

use super::types::{Ty, Unknowns};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::term::Quantity;
use crate::typed::{CtorId, DefId};

pub(super) struct Kernel<'s> {
    pub variables: Vec<Variable>,
    /// The parameters that types and `~` arguments may mention. Every helper takes them first.
    pub statics: Vec<Static>,
    /// The parameters whose types allow one use.
    pub unmarked: Vec<Var>,
    pub main: Function<'s>,
    /// Whether its type is `IO(..)`. The variable for its result then has the type inside that.
    pub is_action: bool,
    /// Each comes after those that it calls.
    pub helpers: Vec<Helper<'s>>,
    /// The types of values may still mention these, which are all solved.
    pub unknowns: Unknowns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Var(pub usize);

pub(super) struct Variable {
    /// It is empty for a temporary.
    pub name: Span,
    pub ty: Ty,
    pub is_data: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Static {
    pub var: Var,
    pub quantity: Quantity,
    pub is_template: bool,
}

pub(super) struct Helper<'s> {
    pub def: DefId,
    pub function: Function<'s>,
    /// How many of its first parameters the `~` arguments in it mention, if they may mention any variable.
    pub captured: Option<usize>,
}

/// Its body assigns `result`.
#[derive(Clone)]
pub(super) struct Function<'s> {
    pub params: Vec<Var>,
    pub body: Block<'s>,
    pub result: Var,
}

#[derive(Clone)]
pub(super) struct Value<'s> {
    pub span: Span,
    pub ty: Ty,
    pub form: Form<'s>,
}

#[derive(Clone)]
pub(super) enum Form<'s> {
    Var(Var),
    Number(Number, u64),
    String(&'s [u32]),
    Type(Ty),
    Construct(CtorId, Vec<Value<'s>>),
    Call {
        def: DefId,
        args: Vec<Value<'s>>,
    },
    /// A helper, with the statics and these arguments. If it has `remaining` parameters more, a function of those.
    Helper {
        def: DefId,
        args: Vec<Value<'s>>,
        remaining: usize,
    },
    Apply(Var, Vec<Value<'s>>),
    Lambda(Box<Function<'s>>),
}

#[derive(Clone)]
pub(super) enum Pattern<'s> {
    Var(Var),
    Anything,
    Number(Number, u64),
    String(&'s [u32]),
    Construct(CtorId, Vec<Pattern<'s>>),
}

#[derive(Clone)]
pub(super) enum Statement<'s> {
    /// The pattern always fits. Unless it is a variable, the value is computed even if nothing uses it.
    Assign(Pattern<'s>, Value<'s>),
    /// Runs an action.
    Run(Var, Value<'s>),
    Match {
        span: Span,
        scrutinees: Vec<Value<'s>>,
        arms: Vec<(Vec<Pattern<'s>>, Block<'s>)>,
    },
    Loop(Box<Loop<'s>>),
    /// A block that `Continue` with this label leaves.
    Labelled(Label, Block<'s>),
    Loan(Box<Loan<'s>>),
    /// Blocks that may run at the same time.
    Fork(Span, Vec<Block<'s>>),
    Exit(Exit),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(pub usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Return,
    Break(Label),
    Continue(Label),
}

/// Runs its body for as long as its first variable, a `Nat` or a list, fits `more`, which assigns it something smaller.
#[derive(Clone)]
pub(super) struct Loop<'s> {
    pub span: Span,
    pub def: DefId,
    pub label: Label,
    /// That variable, and the counter if it has one; and what they start as.
    pub own: Vec<Var>,
    pub starts: Vec<Value<'s>>,
    pub done: Pattern<'s>,
    pub more: Pattern<'s>,
    /// The counter in the next iteration.
    pub next: Option<Value<'s>>,
    /// The variables from outside that it reads or changes.
    pub inputs: Vec<Var>,
    pub body: Block<'s>,
}

/// While its body runs, `reader` is the read-only form of `owner`.
#[derive(Clone)]
pub(super) struct Loan<'s> {
    pub span: Span,
    pub owner: Var,
    pub reader: Var,
    /// Base's `lend`, `freeze` and `thaw` for this kind of view.
    pub verbs: [DefId; 3],
    pub body: Block<'s>,
}

#[derive(Clone, Default)]
pub(super) struct Block<'s> {
    pub statements: Vec<Statement<'s>>,
    pub flow: Flow,
}

/// How some code can end, and what it does besides computing.
#[derive(Clone, Default)]
pub(super) struct Flow {
    /// Whether it never goes on to what follows it.
    pub diverges: bool,
    pub exits: Vec<Exit>,
    pub has_effect: bool,
    /// Whether it has an `assert` or the like, which runs although it gives nothing.
    pub must_run: bool,
}

impl Flow {
    pub fn of(statements: &[Statement<'_>]) -> Flow {
        let mut flow = Flow::default();
        for own in statements.iter().map(Statement::flow) {
            flow.include(&own);
            flow.diverges |= own.diverges;
        }
        flow
    }

    fn include(&mut self, other: &Flow) {
        for exit in &other.exits {
            self.exits.extend((!self.exits.contains(exit)).then_some(*exit));
        }
        self.has_effect |= other.has_effect;
        self.must_run |= other.must_run;
    }
}

impl<'s> Block<'s> {
    pub fn new(statements: Vec<Statement<'s>>) -> Self {
        Block { flow: Flow::of(&statements), statements }
    }

    pub fn each_variable(&self, visit: &mut Visit<'_>) {
        deep(|| self.statements.iter().for_each(|statement| statement.each_variable(visit)));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occurrence {
    Used,
    Assigned,
}

pub(super) type Visit<'a> = dyn FnMut(Var, Occurrence) + 'a;

impl<'s> Statement<'s> {
    pub fn blocks(&self) -> Vec<&Block<'s>> {
        match self {
            Self::Assign(..) | Self::Run(..) | Self::Exit(_) => Vec::new(),
            Self::Match { arms, .. } => arms.iter().map(|(_, block)| block).collect(),
            Self::Loop(inner) => vec![&inner.body],
            Self::Labelled(_, block) => vec![block],
            Self::Loan(loan) => vec![&loan.body],
            Self::Fork(_, blocks) => blocks.iter().collect(),
        }
    }

    pub fn flow(&self) -> Flow {
        let (mut flow, blocks) = (Flow::default(), self.blocks());
        blocks.iter().for_each(|block| flow.include(&block.flow));
        let mut leave = |label| flow.exits.retain(|&exit| exit != Exit::Break(label) && exit != Exit::Continue(label));
        match self {
            Self::Loop(inner) => leave(inner.label),
            Self::Labelled(label, _) => leave(*label),
            Self::Assign(Pattern::Construct(_, fields), _) => flow.must_run = fields.is_empty(),
            Self::Assign(..) | Self::Fork(..) => {}
            Self::Run(..) => flow.has_effect = true,
            Self::Match { .. } | Self::Loan(_) => flow.diverges = blocks.iter().all(|block| block.flow.diverges),
            Self::Exit(exit) => (flow.diverges, flow.exits) = (true, vec![*exit]),
        }
        flow
    }

    pub fn each_variable(&self, visit: &mut Visit<'_>) {
        match self {
            Self::Assign(pattern, value) => {
                value.each_variable(visit);
                pattern.each_variable(visit);
            }
            Self::Run(variable, action) => {
                action.each_variable(visit);
                visit(*variable, Occurrence::Assigned);
            }
            Self::Match { scrutinees, arms, .. } => {
                scrutinees.iter().for_each(|scrutinee| scrutinee.each_variable(visit));
                arms.iter().flat_map(|(patterns, _)| patterns).for_each(|pattern| pattern.each_variable(visit));
            }
            Self::Loop(inner) => {
                inner.starts.iter().for_each(|start| start.each_variable(visit));
                inner.inputs.iter().for_each(|&input| visit(input, Occurrence::Used));
                inner.more.each_variable(visit);
            }
            Self::Loan(loan) => {
                visit(loan.owner, Occurrence::Used);
                visit(loan.reader, Occurrence::Assigned);
            }
            Self::Labelled(..) | Self::Fork(..) | Self::Exit(_) => {}
        }
        self.blocks().into_iter().for_each(|block| block.each_variable(visit));
    }
}

impl Pattern<'_> {
    pub fn each_variable(&self, visit: &mut Visit<'_>) {
        match self {
            Self::Var(variable) => visit(*variable, Occurrence::Assigned),
            Self::Construct(_, fields) => deep(|| fields.iter().for_each(|field| field.each_variable(visit))),
            Self::Anything | Self::Number(..) | Self::String(_) => {}
        }
    }
}

impl<'s> Value<'s> {
    pub fn operands(&self) -> &[Value<'s>] {
        match &self.form {
            Form::Construct(_, args) | Form::Call { args, .. } | Form::Helper { args, .. } | Form::Apply(_, args) => {
                args
            }
            Form::Var(_) | Form::Number(..) | Form::String(_) | Form::Type(_) | Form::Lambda(_) => &[],
        }
    }

    pub fn each_variable(&self, visit: &mut Visit<'_>) {
        match &self.form {
            Form::Var(variable) | Form::Apply(variable, _) => visit(*variable, Occurrence::Used),
            Form::Lambda(function) => function.body.each_variable(visit),
            _ => {}
        }
        deep(|| self.operands().iter().for_each(|operand| operand.each_variable(visit)));
    }

    /// The bits of a literal number.
    pub fn literal(&self) -> Option<u64> {
        if let Form::Number(_, bits) = self.form { Some(bits) } else { None }
    }
}
