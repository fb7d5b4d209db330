//! Kernels: lends the elaborator this file's names, and declares the defs that it makes.

use bumpalo::Bump;

use super::{Resolver, Tally};
use crate::diagnostic::Result;
use crate::kernel::{Helper, Host, close_arguments, elaborate};
use crate::syntax::ast::{self, Expr, Name};
use crate::syntax::kernel::ast::Block;
use crate::term::{Book, Implementation, Step, Term};
use crate::typed::{CtorId, DefId};

impl<'s> Resolver<'_, 's> {
    /// The body of a kernel, once its helpers have taken their places before it.
    pub(super) fn kernel(&mut self, def: DefId, header: &ast::Def<'s>, block: Block<'s>) -> Result<Term> {
        let elaboration = elaborate(self, def, header, block)?;
        // All are declared first, since a loop may hold a generator and a generator a loop.
        for helper in &elaboration.helpers {
            let ty = self.scoped(|this| this.signature(helper.params, helper.result))?;
            let templates = helper.params.iter().take_while(|param| param.is_template).count();
            self.declare_function(helper.def, header.name, ty, &helper.params[..templates])?;
            self.book.defs.entries[helper.def.0 as usize].is_helper = true;
        }
        let first = self.book.order.len();
        let signature = std::mem::take(&mut self.tally);
        elaboration.helpers.iter().try_for_each(|helper| self.helper(helper, header))?;
        self.tally = signature;
        self.book.kernels.push((header.span, first..self.book.order.len() + 1));
        self.case_tree(elaboration.params, elaboration.body)
    }

    fn helper(&mut self, helper: &Helper<'s>, kernel: &ast::Def<'s>) -> Result<()> {
        self.tally = Tally::default();
        let mut term = self.scoped(|this| this.case_tree(helper.params, helper.body))?;
        if helper.captured > 0 {
            term = close_arguments(self.book, helper.def, helper.captured, &term)?;
        }
        let implementation = Implementation::Body { term, position: self.book.order.len() as u32 };
        self.implement(helper.def, kernel, helper.params.len(), implementation);
        self.book.order.push(Step {
            def: helper.def,
            name: kernel.name.span,
            gives_type: true,
            gives_body: true,
            is_overloaded: false,
        });
        Ok(())
    }
}

impl<'s> Host<'s> for Resolver<'_, 's> {
    fn book(&self) -> &Book {
        self.book
    }

    fn book_mut(&mut self) -> &mut Book {
        self.book
    }

    fn arena(&self) -> &'s Bump {
        self.arena
    }

    fn declared(&self, name: Name<'_>) -> Result<Option<DefId>> {
        self.book.note_sought(name.text);
        self.visible_global(name)
    }

    fn declared_constructor(&self, name: Name<'_>) -> Result<Option<CtorId>> {
        self.visible_constructor(name)
    }

    fn own_declaration(&self, name: &str) -> Option<Name<'s>> {
        self.names.own.get(name).copied()
    }

    fn term(&mut self, expr: Expr<'s>, scope: &[Name<'s>]) -> Result<Term> {
        self.scoped(|this| {
            scope.iter().for_each(|&name| _ = this.scope.bind(name));
            this.expr(expr)
        })
    }

    fn reserve(&mut self, name: &str) -> Option<DefId> {
        // The helpers of Base's kernels are hidden. No name may be declared under an alias, as a law of another module is.
        let name = if self.file.in_base { format!("${}", name.trim_start_matches('$')) } else { name.to_owned() };
        let name = if self.names.is_aliased(&name) { name.replace('.', "_") } else { name };
        let text = Some(name).filter(|name| self.own_declaration(name).is_none())?;
        self.claim_global(Name { text: &text, span: crate::source::Span::NOWHERE }).ok()
    }
}
