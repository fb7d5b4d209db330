//! From a kernel's syntax to its typed tree, in one pass over the statements.
//!
//! Each expression appends statements to the innermost open block, and gives a variable or a constant.

mod arithmetic;
mod assign;
mod block;
mod builtin;
mod call;
mod cellwise;
mod classify;
mod expr;
mod fork;
mod function;
mod generator;
mod loans;
mod loops;
mod mentions;
mod numbers;
mod parallel;
mod pattern;
mod ranges;
mod records;
mod reduction;
mod scope;
mod select;
mod shapes;
mod statement;
mod text;
mod types;
mod views;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::block::{Barrier, Frame};
use self::call::{Callee, Handing};
use self::loops::Enclosing;
use self::scope::{Local, Role, Scope};
use super::Host;
use super::tree::{Function, Helper, Kernel, Static, Var, Variable};
use super::types::{Head, Reifier, Scheme, Ty, Unknowns};
use crate::diagnostic::{Diagnostic, KernelProblem, Problem, Result};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::{self, Name};
use crate::syntax::kernel::ast::{Block, Node};
use crate::term::{Book, KernelName, Quantity};
use crate::typed::DefId;

struct Typer<'h, 's> {
    host: &'h mut dyn Host<'s>,
    def: DefId,
    header: &'h ast::Def<'s>,
    /// The text that is being elaborated, to which errors and stops are put down.
    at: Span,

    unknowns: Unknowns,
    /// The types that calls have left out, all of which have to be known by the end.
    inferred: Vec<Ty>,
    /// Each quantity that a call has left out, with the types of that kind. It is `&2` if nothing says otherwise.
    quantities: Vec<(Ty, Vec<Ty>)>,
    schemes: FxHashMap<Callee, Rc<Scheme>>,
    /// What [`Typer::default_type`] has found.
    default_types: FxHashMap<*const Node<'s>, Option<Number>>,

    locals: Vec<Local<'s>>,
    scope: Scope<'s>,
    statics: Vec<Static>,
    unmarked: Vec<Var>,
    /// The variable that `return` assigns.
    result: Var,
    is_action: bool,

    frames: Vec<Frame<'s>>,
    /// Each construct that may only read what is outside it, with the depth of its frame.
    barriers: Vec<(usize, Barrier)>,
    loops: Vec<Enclosing>,
    labels: usize,
    handing: Handing<'s>,
    helpers: Vec<Helper<'s>>,
    /// How many helpers of each kind have been named.
    helper_counts: FxHashMap<&'static str, usize>,
}

pub(super) fn check<'s>(
    host: &mut dyn Host<'s>,
    def: DefId,
    header: &ast::Def<'s>,
    body: Block<'s>,
) -> Result<Kernel<'s>> {
    if !host.book().has_base {
        return Err(Problem::Malformed("a kernel needs Base")
            .at(header.name.span)
            .help("start the file with `import Base`"));
    }
    let mut typer = Typer {
        host,
        def,
        header,
        at: header.name.span,
        unknowns: Unknowns::default(),
        inferred: Vec::new(),
        quantities: Vec::new(),
        schemes: FxHashMap::default(),
        default_types: FxHashMap::default(),
        locals: Vec::new(),
        scope: Scope::default(),
        statics: Vec::new(),
        unmarked: Vec::new(),
        result: Var(0),
        is_action: false,
        frames: vec![Frame::default()],
        barriers: Vec::new(),
        loops: Vec::new(),
        labels: 0,
        handing: Handing::Nothing,
        helpers: Vec::new(),
        helper_counts: FxHashMap::default(),
    };
    let main = typer.main(body);
    typer.tell_editor();
    typer.finish(main?)
}

impl<'s> Typer<'_, 's> {
    fn main(&mut self, body: Block<'s>) -> Result<Function<'s>> {
        let params = self.signature()?;
        let (body, ()) = self.framed(|this| {
            if this.statements(body)? {
                return Ok(());
            }
            if !this.is_action || this.type_of(this.result) != this.unit_type() {
                return Err(KernelProblem::NoReturn(this.header.name.text.into())
                    .at(this.header.name.span)
                    .help("end every path in `return`; any loop counts as one that may end, even `while true`"));
            }
            this.set(this.result, this.unit());
            Ok(())
        })?;
        Ok(Function { params, body, result: self.result })
    }

    /// Declares the parameters, which are the first variables, and the result.
    fn signature(&mut self) -> Result<Vec<Var>> {
        let (written, at) = (self.header.params, self.at);
        let scheme =
            Reifier::new(self.book()).of_def(self.def, Some(written.len())).map_err(|error| error.or_at(at))?;
        if scheme.params.len() != written.len() {
            let (name, wanted, given) = (self.header.name.text.into(), scheme.params.len(), written.len());
            return Err(Problem::Arity { name, noun: "parameter", wanted, given }.at(at));
        }
        let params: Vec<_> = (0..written.len()).map(Var).collect();
        let types: Vec<Ty> = params.iter().map(|&param| Head::Param(param).into()).collect();
        for (param, written) in scheme.params.iter().zip(written) {
            let is_static = param.is_index || param.binder.quantity == Quantity::Erased;
            let role = if is_static { Role::Static } else { Role::Variable };
            let var = self.declare(written.binder.name, param.ty.instantiated(&types), role);
            self.unmarked.extend((param.binder.quantity == Quantity::Once).then_some(var));
            self.statics.extend(is_static.then_some(Static {
                var,
                quantity: param.binder.quantity,
                is_template: param.is_template,
            }));
        }
        let result = scheme.result.instantiated(&types);
        self.is_action = result.head == Head::Action;
        self.result = self.temporary(if self.is_action { result.args[0].clone() } else { result });
        Ok(params)
    }

    fn finish(mut self, main: Function<'s>) -> Result<Kernel<'s>> {
        for (quantity, types) in std::mem::take(&mut self.quantities) {
            self.settle_quantity(&quantity, &types)?;
        }
        if let Some(span) =
            self.inferred.iter().find_map(|ty| self.unknowns.origin_of_unknown(&self.unknowns.known(ty)))
        {
            self.at = span;
            return Err(self.unknown_type());
        }
        let mut variables = Vec::with_capacity(self.locals.len());
        for var in (0..self.locals.len()).map(Var) {
            let ty = self.type_of(var);
            variables.push(Variable { name: self.locals[var.0].name, is_data: self.is_data(&ty)?, ty });
        }
        let Typer { statics, unmarked, is_action, helpers, unknowns, .. } = self;
        Ok(Kernel { variables, statics, unmarked, main, is_action, helpers, unknowns })
    }

    /// Says what each name in the kernel is, as far as the kernel could be read.
    fn tell_editor(&mut self) {
        if self.book().kernel_names.is_none() {
            return;
        }
        let describe = |&(span, var): &(Span, Var)| {
            let name = KernelName::Variable { binder: self.locals[var.0].name, ty: self.show_type(&self.type_of(var)) };
            (span, name)
        };
        let names: Vec<_> = self.scope.mentions.iter().map(describe).collect();
        self.host.book_mut().kernel_names.get_or_insert_default().extend(names);
    }

    /// Says what a name that is not in scope has been taken for.
    fn note_meaning(&mut self, name: Name<'_>, meaning: KernelName) {
        if let Some(names) = &mut self.host.book_mut().kernel_names {
            names.insert(0, (name.span, meaning));
        }
    }

    fn book(&self) -> &Book {
        self.host.book()
    }

    fn text(&self, span: Span) -> &str {
        self.book().sources.text(span)
    }

    /// Runs `inner` with errors and stops put down to `span`.
    fn at<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.at, span);
        let result = deep(|| inner(self)).map_err(|error| error.or_at(span));
        self.at = outer;
        result
    }

    fn refuse(&self, why: &'static str) -> Diagnostic {
        Problem::Malformed(why).at(self.at)
    }
}
