//! Structs and arrays: building them and reaching into them.

use std::rc::Rc;

use syn::{Expr, Member, Result, parse_quote};

use super::Body;
use super::statement::Target;
use super::value::{Effect, Value, greatest_effect};
use crate::c::{self, Statement};
use crate::items::Kind;
use crate::refuse;
use crate::types::{Int, Ty};

impl Body<'_> {
    pub fn field(&mut self, base: Value, member: &Member) -> Result<Value> {
        let is_pointer = matches!(&base.ty, Ty::Reference(target) if matches!(**target, Ty::Named(_)));
        let whole = base.clone().fully_dereferenced();
        let Some(item) = self.unit.items.definition(&whole.ty) else { return refuse(member, "a field of this type") };
        let (c, ty) = match (&item.kind, member) {
            (Kind::Newtype(ty), Member::Unnamed(_)) => (whole.c, ty),
            (Kind::Struct(fields), Member::Named(name)) => {
                let Some((_, ty)) = fields.iter().find(|field| field.0 == *name) else {
                    return refuse(member, "an unknown field");
                };
                let name = c::identifier(&name.to_string());
                (
                    if is_pointer {
                        base.c.postfix(&format!("->{name}"))
                    } else {
                        whole.c.postfix(&format!(".{name}"))
                    },
                    ty,
                )
            }
            _ => return refuse(member, "an unknown field"),
        };
        Ok(Value { c, ty: self.unit.items.resolve(ty, &item.home)?, ..whole })
    }

    pub fn index(&mut self, expr: &syn::ExprIndex) -> Result<Value> {
        let array = self.value(&expr.expr)?.fully_dereferenced();
        let Ty::Array(cell, _) = &array.ty else { return refuse(expr, "an index into something other than an array") };
        let (before, index) = self.capture(|body| body.typed(&expr.index, &Ty::Int(Int::USIZE)))?;
        let index_effect = if before.is_empty() { index.effect } else { Effect::Writes };
        if array.place.unwrap_or(array.effect).conflicts_with(index_effect) {
            return refuse(expr, "an index that could change which array is meant");
        }
        self.statements.extend(before);
        Ok(Value {
            c: array.c.postfix(&format!("[{}]", index.c)),
            ty: (**cell).clone(),
            effect: array.effect.max(index.effect),
            place: array.place.map(|place| place.max(index.effect)),
        })
    }

    pub fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Result<Value> {
        let ty = self.unit.items.path_type(&literal.path, self.home, 0)?;
        let Some(Kind::Struct(fields)) = self.unit.items.definition(&ty).map(|item| &item.kind) else {
            return refuse(&literal.path, "a literal of this type");
        };
        let any = Value::variable("", ty.clone());
        let types = literal.fields.iter().map(|given| Ok(self.field(any.clone(), &given.member)?.ty));
        let types = types.collect::<Result<Vec<_>>>()?;
        if types.iter().any(|ty| matches!(ty, Ty::Array(..))) {
            return self.struct_by_fields(literal, ty);
        }

        let given = literal.fields.iter().map(|given| &given.expr).zip(&types);
        let operands = given.chain(literal.rest.as_deref().map(|base| (base, &ty)));
        let operands = operands.map(|(expr, ty)| self.capture(|body| body.typed(expr, ty))).collect::<Result<_>>()?;
        let mut values = self.in_order(operands)?;
        if let Some(base) = values.pop_if(|_| literal.rest.is_some()) {
            let copy = self.save(base)?;
            for (given, value) in literal.fields.iter().zip(values) {
                let field = self.field(copy.clone(), &given.member)?;
                self.emit(format!("{} = {}", field.c, value.c));
            }
            return Ok(copy);
        }
        // C++17 has no designators, so the fields go in the order of their declaration.
        let position =
            |name| literal.fields.iter().position(|given| matches!(&given.member, Member::Named(it) if it == name));
        let ordered = fields.iter().filter_map(|(name, _)| Some(&values[position(name)?].c));
        let text = format!("STRUCT({}, {})", ty.name(), c::list(ordered));
        Ok(Value::new(c::Expr::atom(text), ty, greatest_effect(&values).max(Effect::Stable)))
    }

    /// Builds a struct that holds an array, which no C expression can give.
    fn struct_by_fields(&mut self, literal: &syn::ExprStruct, ty: Ty) -> Result<Value> {
        if let Some(base) = &literal.rest {
            return refuse(base, "a base beside an array field");
        }
        let name = self.temporary();
        self.emit(self.declare(&ty, &name)?);
        let whole = Value::variable(&name, ty);
        for given in &literal.fields {
            let field = self.field(whole.clone(), &given.member)?;
            let ty = self.deliver(&given.expr, &Target::Assign(field.c))?;
            self.inference.unify(&field.ty, &ty);
        }
        Ok(whole)
    }

    /// Stores `[a, b, c]` in `array`, which the cells' expressions cannot see.
    pub fn store_cells(&mut self, literal: &syn::ExprArray, array: &c::Expr) -> Result<Ty> {
        let mut cell = Ty::Never;
        for (index, expr) in literal.elems.iter().enumerate() {
            let ty = self.deliver(expr, &Target::Assign(array.postfix(&format!("[{index}]"))))?;
            cell = self.inference.unify(&cell, &ty);
        }
        let length = proc_macro2::Literal::usize_unsuffixed(literal.elems.len());
        let length: Expr = parse_quote!(#length);
        Ok(Ty::Array(Box::new(cell), Rc::new(length)))
    }

    /// Stores `[value; length]` in `array`.
    pub fn fill(&mut self, literal: &syn::ExprRepeat, array: &c::Expr) -> Result<Ty> {
        let value = self.copied(&literal.expr)?;
        let value = self.stabilize(value)?;
        let (index, length) = (self.temporary(), self.unit.length(&literal.len, self.home)?.enclosed());
        let store = Statement::Simple(format!("{} = {}", array.postfix(&format!("[{index}]")), value.c));
        let head = format!("for (usize {index} = 0; {index} < {length}; {index}++)");
        self.statements.push(Statement::Block(head, vec![store]));
        Ok(Ty::Array(Box::new(value.ty), Rc::new((*literal.len).clone())))
    }
}
