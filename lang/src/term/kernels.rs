//! What the elaboration of kernels has found out, for the tools that tell of it.

use crate::source::Span;
use crate::typed::DefId;

/// What an iteration of a `parallel for` does with the variables outside it, each in words.
#[derive(Clone, Default)]
pub(crate) struct ParallelLoop {
    /// The name of its kernel.
    pub kernel: Span,
    pub span: Span,
    /// Whether the source says `parallel for`, and it is not the loop of a generator or of arithmetic on views.
    pub is_written: bool,
    pub owns: Vec<String>,
    pub reads: Vec<String>,
    pub accumulates: Vec<String>,
    pub scatters: Vec<String>,
}

/// What a name in a kernel's body stands for.
pub(crate) enum KernelName {
    Variable {
        binder: Span,
        ty: String,
    },
    /// The def that a name such as `sqrt` was taken for.
    Def(DefId),
    /// A function such as `sum`, with what it takes.
    Builtin {
        usage: &'static str,
    },
}
