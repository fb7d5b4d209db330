//! Everything that can be wrong with a program, and how each thing is worded.

use std::fmt;

use thiserror::Error;

use super::KernelProblem;
use crate::limits::Limit;

/// A term as the program wrote it and, where that reads differently, as it computes.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    pub written: String,
    pub computed: Option<String>,
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.written)
    }
}

#[derive(Clone, Debug, Error)]
pub(crate) enum Problem {
    // Files and imports.
    #[error("cannot read `{path}`: {reason}")]
    Unreadable { path: String, reason: String },
    #[error("this file is saved as {0}, not as UTF-8")]
    WideEncoding(&'static str),
    #[error("this is not valid UTF-8: the byte {0:#04X} suggests Latin-1, Windows-1252 or a file that is not text")]
    NotUtf8(u8),
    #[error("this comment goes on past a carriage return, which some editors show as a new line")]
    ReturnInComment,
    #[error("the files of a program may have 4 GiB in all")]
    TooMuchText,
    #[error("the package `{package}` is not on disk: looked for `{path}`")]
    MissingPackage { package: String, path: String },
    #[error("`{0}` imports itself, directly or through other files")]
    ImportCycle(String),
    #[error("`{0}` cannot name a module")]
    BadNamespace(String),
    #[error("a package may import only Base and other packages")]
    PackageImportsLocal,
    #[error("`{0}` does not import the `LAWS.bend` beside it")]
    LawsNotImported(String),

    // Syntax.
    #[error("expected {wanted}, found {found}")]
    Expected { wanted: String, found: String },
    #[error("{0}")]
    Malformed(&'static str),

    // Names and patterns.
    #[error("{what} `{name}` is declared twice")]
    Duplicate { what: &'static str, name: String },
    #[error("`{0}` starts with the alias of an import, and is not an open law of that module")]
    DeclaredUnderAlias(String),
    #[error("`{0}` names both a declaration of the aliased module and another one")]
    Ambiguous(String),
    #[error("`{0}` is not defined")]
    Undefined(String),
    #[error("no datatype declares the constructor `{0}`")]
    UnknownConstructor(String),
    #[error("`{0}` is a constructor, so it cannot name a variable")]
    BinderIsConstructor(String),
    #[error("`{name}` has {}, but is given {given}", count(*.wanted, .noun))]
    Arity { name: String, noun: &'static str, wanted: usize, given: usize },
    #[error("a pattern is a name, a literal, or a constructor around patterns")]
    BadPattern,
    #[error("this case has {} for {}", count(*.patterns, "pattern"), count(*.scrutinees, "scrutinee"))]
    PatternCount { patterns: usize, scrutinees: usize },
    #[error("`{0}` has no return type, and there is no open law of that name to fill")]
    NothingToFill(String),
    #[error("`{0}` fills a law, so it takes bare names, without marks, types or `->`")]
    TypedFilling(String),
    #[error("{0} grows too large")]
    TooLarge(&'static str),

    // Types.
    #[error("expected {expected}, found {found}")]
    Mismatch { expected: Shown, found: Shown },
    #[error("expected {expected}, found {found}")]
    WrongForm { expected: Shown, found: String },
    #[error("expected {expected}, found a literal of type `{found}`")]
    WrongLiteral { expected: Shown, found: String },
    #[error("this has type {found}, which is not {wanted}")]
    WrongType { wanted: &'static str, found: Shown },
    #[error("the type of {0} cannot be inferred")]
    CannotInfer(&'static str),
    #[error("`{0}` is not a datatype, so it takes no `<..>`")]
    NotDatatype(String),
    #[error("`{0}` needs its arguments in angle brackets")]
    BareDatatype(String),
    #[error("the two sides are not equal by computation")]
    Unequal { left: Shown, right: Shown },
    #[error("the motive gives {motive}, but the goal is {goal}")]
    MotiveMissesGoal { motive: Shown, goal: Shown },
    #[error("the goal {0} is ill-typed once the scrutinee is abstracted from it")]
    IllTypedMotive(Shown),
    #[error("this match has no case for {}", .0.join(", "))]
    MissingCases(Vec<String>),
    #[error("the hole `{name}` has the goal {goal}")]
    Hole { name: String, goal: Shown },
    #[error("the type of this operator's operands cannot be inferred")]
    UntypedOperator,
    #[error("{ty} has no operator `{symbol}`")]
    NoOperator { symbol: String, ty: Shown, method: Option<String> },
    #[error("the type of a foreign def must end in Base's `IO(..)`")]
    ForeignWithoutIo,

    // Usage and kinds.
    #[error("`{name}` is used twice")]
    UsedTwice { name: String, is_data: bool, hint: Option<String> },
    #[error("`{0}` is erased, so running code cannot use it")]
    ErasedUse(String),
    #[error("running code cannot match an erased value")]
    ErasedScrutinee,
    #[error("`{name}` cannot be marked `+`: its type {ty} is not `Data`")]
    NotData { name: String, ty: Shown },
    #[error("{0} is not `Data`, but a type that is `Data` is wanted here")]
    DataWanted(Shown),
    #[error("the field `{name}` has type {ty}, which is not of its datatype's kind {kind}")]
    FieldKind { name: String, ty: Shown, kind: Shown },

    // Recursion, order and templates.
    #[error("`{0}` calls itself on nothing smaller")]
    NoDescent(String),
    #[error("running code uses `{0}` before its body has been checked")]
    UsedEarly(String),
    #[error("running code uses `{0}`, a law that no def fills")]
    OpenLawUsed(String),
    #[error("a `~` argument must be closed, but this one uses `{0}`")]
    OpenArgument(String),
    #[error("an instance of `{0}` is reached again through another instance")]
    InstanceCycle(String),
    #[error("instances of `{0}` keep making further instances")]
    EndlessInstances(String),

    #[error("{0}")]
    Kernel(KernelProblem),

    // Limits.
    #[error("{}", .0.exceeded(*.1))]
    PastLimit(Limit, u64),
    #[error("{name} is `{text}`, which is not a count such as 500000 or 300M")]
    BadSetting { name: &'static str, text: String },
    #[error("this depends on ill-typed code: a later declaration, or an arm that is never reached")]
    Unchecked,

    // Ownership.
    #[error("this {what} may copy, but `{def}` is `@in_place`")]
    MayCopy { what: &'static str, def: String, hint: &'static str },

    // Verdicts.
    #[error("{} found.", count(*.0, "TODO"))]
    Incomplete(usize),
    #[error("{} on unsafe or foreign code:", if .0.len() == 1 { "1 def relies".to_owned() } else { format!("{} defs rely", .0.len()) })]
    Tainted(Vec<String>),
    #[error("`Array.halves` is used on cells that may not be `Data`")]
    HalvesNotData,
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Problem {
    /// What is written under the place that is blamed.
    pub(super) fn label(&self) -> Option<&'static str> {
        match self {
            Self::UsedTwice { .. } => Some("used again here"),
            Self::Duplicate { .. } => Some("declared again here"),
            _ => None,
        }
    }

    /// The items of a problem that is a plain list, with no place in the source.
    pub(super) fn list(&self) -> Option<&[String]> {
        match self {
            Self::Tainted(names) => Some(names),
            _ => None,
        }
    }

    /// What the terms in the message compute to.
    pub(super) fn facts(&self) -> Vec<String> {
        let terms = match self {
            Self::Unequal { left, right } => {
                let side =
                    |name, shown: &Shown| format!("{name} `{}`", shown.computed.as_ref().unwrap_or(&shown.written));
                return vec![side(" the left is", left), side("the right is", right)];
            }
            Self::Mismatch { expected: a, found: b } | Self::MotiveMissesGoal { motive: a, goal: b } => vec![a, b],
            Self::WrongForm { expected: shown, .. }
            | Self::WrongLiteral { expected: shown, .. }
            | Self::WrongType { found: shown, .. }
            | Self::Hole { goal: shown, .. }
            | Self::NotData { ty: shown, .. } => vec![shown],
            _ => Vec::new(),
        };
        terms
            .into_iter()
            .filter_map(|shown| Some(format!("{shown} computes to `{}`", shown.computed.as_ref()?)))
            .collect()
    }

    pub(super) fn help(&self) -> Option<String> {
        let help = match self {
            Self::Kernel(problem) => return problem.help(),
            Self::MissingPackage { .. } => "nothing is fetched: copy the package there, or set BEND_LIB",
            Self::BadNamespace(_) => "each folder and file name must match `[A-Za-z_][A-Za-z0-9_-]*`",
            Self::BinderIsConstructor(name) => return Some(format!("to match the constructor, write `{name}{{}}`")),
            Self::NothingToFill(_) => "give the type of its result after the parameters: `-> U32`",
            Self::CannotInfer(_) => "give it one: `x : T = value`, or `{value : T}`",
            Self::UntypedOperator => "name the type: `(a + b : T)`",
            Self::NoOperator { method: Some(method), .. } => return Some(format!("define `{method}`")),
            Self::MotiveMissesGoal { .. } => "`_` in the motive marks where the goal has the equation's right side",
            Self::UsedTwice { hint: Some(hint), .. } => hint,
            Self::UsedTwice { is_data: true, .. } => "its type is `Data`, so a `+` on its binder makes it reusable",
            Self::UsedTwice { .. } => "only a value whose type is `Data` can be used more than once",
            Self::NoDescent(_) => {
                "from left to right, each argument must be its parameter unchanged, until one is a part that a match \
                 took out of it; `@unsafe` lifts this rule, at the price of the verdict"
            }
            Self::UsedEarly(_) => "a def may call only earlier defs and itself",
            Self::OpenArgument(_) => "pass the variable as an ordinary argument",
            Self::PastLimit(limit, most) => return Some(limit.advice(*most)),
            Self::TooLarge(_) => "this limit is fixed; give the part that is repeated a def of its own",
            Self::WideEncoding(_) | Self::NotUtf8(_) => "save the file as UTF-8",
            Self::ReturnInComment => "end every line with LF or with CRLF",
            Self::Incomplete(_) => "a program is complete once it has no `?TODO` and a def fills each law",
            Self::MayCopy { hint, .. } => hint,
            Self::HalvesNotData => {
                "halving one cell would make two values from one, which could prove anything; \
                 use `match` with the cases `ALeaf{x}` and `ANode{l, r}`"
            }
            _ => return None,
        };
        Some(help.to_owned())
    }
}
