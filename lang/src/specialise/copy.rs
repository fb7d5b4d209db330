//! A def's signature and code, with shapes in place of its type parameters.

use crate::stack::deep;
use crate::typed::{Arm, Body, Call, Code, DefId, Expr, Shape, Signature, Variable};

pub(super) fn signature(generic: &Signature, types: &[Shape]) -> Signature {
    Signature {
        types: substituted(&generic.types, types),
        params: substituted(&generic.params, types),
        result: generic.result.substituted(types),
        ..generic.clone()
    }
}

/// `callee` says where each call goes.
pub(super) fn body(generic: &Body, types: &[Shape], callee: &dyn Fn(&Call) -> DefId) -> Body {
    let variable = |old: &Variable| Variable { name: old.name.clone(), shape: old.shape.substituted(types), ..*old };
    let code = match &generic.code {
        Code::Expr(expr) => Code::Expr(Copier { types, callee }.expr(expr)),
        Code::Primitive => Code::Primitive,
        Code::Effect => Code::Effect,
    };
    Body { variables: generic.variables.iter().map(variable).collect(), code, varying: generic.varying.clone() }
}

fn substituted(shapes: &[Shape], types: &[Shape]) -> Vec<Shape> {
    shapes.iter().map(|shape| shape.substituted(types)).collect()
}

struct Copier<'a> {
    types: &'a [Shape],
    callee: &'a dyn Fn(&Call) -> DefId,
}

impl Copier<'_> {
    fn expr(&self, expr: &Expr) -> Expr {
        let boxed = |expr: &Expr| Box::new(self.expr(expr));
        let all = |exprs: &[Expr]| exprs.iter().map(|expr| self.expr(expr)).collect();
        deep(|| match expr {
            Expr::Var(variable) => Expr::Var(*variable),
            Expr::Erased => Expr::Erased,
            Expr::Number(number, bits) => Expr::Number(*number, *bits),
            Expr::String(text) => Expr::String(text.clone()),
            Expr::Call(call) => Expr::Call(Call {
                def: (self.callee)(call),
                types: substituted(&call.types, self.types),
                args: all(&call.args),
                shape: call.shape.substituted(self.types),
                ..*call
            }),
            Expr::Apply(function, argument) => Expr::Apply(boxed(function), boxed(argument)),
            Expr::Lambda(param, body) => Expr::Lambda(*param, boxed(body)),
            Expr::Construct(constructor, fields, site) if fields.is_empty() => {
                Expr::Construct(*constructor, Vec::new(), *site)
            }
            Expr::Construct(..) => {
                let (links, last) = expr.spine();
                links.iter().rfold(self.expr(last), |last, link| {
                    let fields = link.others.iter().map(|field| self.expr(field)).chain([last]).collect();
                    Expr::Construct(link.constructor, fields, link.site)
                })
            }
            Expr::Let(bindings, body, site) => Expr::Let(self.keyed(bindings), boxed(body), *site),
            Expr::Match { scrutinee, arms, default } => {
                let arm = |arm: &Arm| Arm { fields: arm.fields.clone(), body: self.expr(&arm.body), ..*arm };
                let arms = arms.iter().map(arm).collect();
                Expr::Match { scrutinee: *scrutinee, arms, default: default.as_deref().map(boxed) }
            }
            &Expr::Select { scrutinee, number, ref cases, ref default } => {
                Expr::Select { scrutinee, number, cases: self.keyed(cases), default: boxed(default) }
            }
        })
    }

    fn keyed<Key: Copy>(&self, parts: &[(Key, Expr)]) -> Vec<(Key, Expr)> {
        parts.iter().map(|(key, expr)| (*key, self.expr(expr))).collect()
    }
}
