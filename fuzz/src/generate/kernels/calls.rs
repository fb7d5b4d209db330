//! Calls. Each callee is a kernel that is written for its call.

use std::rc::Rc;

use super::Writer;
use super::extents::Extent;
use super::scalars::Typing;
use super::scope::{Access, Hash, Returned, Scope};
use super::syntax::{Block, Expr, Function, Kernel, Statement, WHOLE, count};
use super::types::{Type, U32};

struct Argument {
    value: Expr,
    ty: Type,
    shape: Vec<Extent>,
}

impl Writer {
    /// Scalars, and views that are lent.
    fn arguments(&mut self, depth: usize) -> Vec<Argument> {
        let argument = |this: &mut Self| match this.local(|local| local.is_readable() && !local.shape().is_empty()) {
            Some(local) if this.choose.chance(45) => {
                let (value, shape) = this.any_part(&local);
                Argument { value, ty: local.ty.cell().view(shape.len(), false), shape }
            }
            _ => {
                let ty = this.scalar_type();
                Argument { value: this.scalar(&ty, Typing::Wanted, depth), ty, shape: Vec::new() }
            }
        };
        (0..1 + self.choose.below(2)).map(|_| self.part(argument)).collect()
    }

    /// A kernel that returns its owned parameter, if it has one, and then `result`. A `U32` is its hash.
    pub(super) fn kernel(&mut self, signature: Vec<(Type, Vec<Extent>)>, result: Option<&Type>) -> Rc<Kernel> {
        self.spend_room();
        let leaves = std::mem::take(&mut self.leaves);
        let kernel = self.scoped(|this| {
            this.scope = Scope { depth: 1, ..Scope::default() };
            let (mut body, mut parameters, mut results) = (Vec::new(), Vec::new(), Vec::new());
            for (ty, mut shape) in signature {
                let name = this.name('a');
                if ty.is_view() {
                    body.extend(this.measure(name, &mut shape));
                }
                let local = this.scope.declare(name, &ty, Access::Write, &shape);
                if !ty.is_data() {
                    local.owner = None;
                    this.scope.returned.push(Returned::View(name));
                    results.push(ty.clone());
                }
                parameters.push((name, ty));
            }
            results.extend(result.cloned());
            if result == Some(&U32) {
                let hash = this.name('h');
                body.push(hash.read().assign(count(0)));
                this.scope.hash = Some(Hash::Serial(hash));
                this.scope.returned.push(Returned::Hash(hash));
            } else {
                this.scope.returned.extend(result.cloned().map(Returned::Any));
            }
            body.extend(this.statements());
            body.extend(this.absorb_locals(0));
            body.extend(this.return_statement());
            Kernel { name: format!("§{}", this.name('f')), parameters, results, body }
        });
        self.leaves = leaves;
        self.declarations.push(kernel.to_string());
        Rc::new(kernel)
    }

    fn new_call(&mut self, arguments: Vec<Argument>, result: Option<&Type>) -> Expr {
        let (values, signature): (Vec<_>, _) =
            arguments.into_iter().map(|Argument { value, ty, shape }| (value, (ty, shape))).unzip();
        Function::Kernel(self.kernel(signature, result)).of(values)
    }

    pub(super) fn call(&mut self, result: &Type, depth: usize) -> Expr {
        self.spend_room();
        let arguments = self.arguments(depth);
        self.new_call(arguments, Some(result))
    }

    fn call_on(&mut self, view: &Expr, cell: &Type, shape: &[Extent], result: Option<&Type>) -> Expr {
        let mut arguments = self.arguments(1);
        let owned = Argument { value: view.clone(), ty: cell.view(shape.len(), true), shape: shape.to_vec() };
        arguments.insert(self.choose.below(arguments.len() + 1), owned);
        self.new_call(arguments, result)
    }

    /// A call that takes a view and gives it back. The caller has hidden the view from the other arguments.
    pub(super) fn updated(&mut self, view: &Expr, cell: &Type, shape: &[Extent]) -> Expr {
        if shape.len() == 1 && self.choose.chance(20) {
            return self.sorted(cell, view.clone());
        }
        self.call_on(view, cell, shape, None)
    }

    pub(super) fn hand_over(&mut self) -> Option<Block> {
        let local = self.local(|local| local.is_writable() && local.is_owned_view() && !local.shape().is_empty())?;
        let (cell, (mut target, shape)) = (local.ty.cell(), self.any_part(&local));
        if let Expr::Field(..) = target {
            target = Expr::Index(Box::new(target), vec![WHOLE]);
        }
        let gives_two = matches!(target, Expr::Variable(_)) && self.choose.chance(50);
        let call = self.scoped(|this| {
            this.scope.restrict(local.name, Access::Hidden);
            if gives_two {
                this.call_on(&target, cell, &shape, Some(&U32))
            } else {
                this.updated(&target, cell, &shape)
            }
        });
        if gives_two {
            let name = self.name('x');
            self.scope.declare(name, &U32, Access::Write, &[]);
            target = Function::Tuple.of([target, name.read()]);
        }
        Some(vec![target.assign(call)])
    }

    pub(super) fn parallel_let(&mut self) -> Option<Block> {
        let declared: Vec<_> = (0..2 + self.choose.below(2)).map(|_| (self.name('x'), self.scalar_type())).collect();
        let values = declared.iter().map(|(_, ty)| self.call(ty, 0)).collect();
        let targets = declared.iter().map(|(name, ty)| self.scope.declare(*name, ty, Access::Write, &[]).path.clone());
        Some(vec![Statement::Assign { targets: targets.collect(), values, is_parallel: true }])
    }
}
