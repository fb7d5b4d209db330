//! Calls of portable functions and methods.

use syn::punctuated::Punctuated;
use syn::{Expr, Result, Token};

use super::Body;
use super::value::{Effect, Operand, Value, greatest_effect};
use crate::c;
use crate::items::{Item, Kind};
use crate::refuse;
use crate::types::Ty;

pub type Arguments = Punctuated<Expr, Token![,]>;

impl Body<'_> {
    pub fn call(&mut self, call: &syn::ExprCall) -> Result<Value> {
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = &*call.func else {
            return refuse(call, "a call of something other than a name");
        };
        let items = self.unit.items;
        match items.lookup(path, self.home).map(|item| (item, &item.kind)) {
            Some((item, Kind::Function(function))) => {
                let (inputs, output) = items.signature(&function.signature, &item.home)?;
                let arguments = self.arguments(None, &call.args, &inputs)?;
                Ok(self.invocation(item, &arguments, output))
            }
            Some((item, Kind::Newtype(inner))) if call.args.len() == 1 => {
                let value = self.typed(&call.args[0], &items.resolve(inner, &item.home)?)?;
                Ok(Value::new(value.c, Ty::Named(item.name.clone()), value.effect))
            }
            _ => self.builtin_function(path, &call.args)?.map_or_else(|| refuse(path, "a function from elsewhere"), Ok),
        }
    }

    pub fn method_call(&mut self, call: &syn::ExprMethodCall) -> Result<Value> {
        let (mut before, given) = self.capture(|body| body.value(&call.receiver))?;
        let receiver = given.clone().fully_dereferenced();
        let items = self.unit.items;
        let method = items.definition(&receiver.ty).and_then(|owner| items.member(&owner.name, &call.method));
        let Some((item, Kind::Function(function))) = method.map(|item| (item, &item.kind)) else {
            let construct = format!("this method of `{}`", receiver.ty.name());
            return self.builtin_method((before, receiver), call)?.map_or_else(|| refuse(&call.method, construct), Ok);
        };
        let (inputs, output) = items.signature(&function.signature, &item.home)?;
        let receiver = match (inputs.first(), &given.ty) {
            (None, _) => return refuse(&call.method, "a method without `self`"),
            (Some(Ty::Reference(_)), Ty::Reference(target)) if matches!(**target, Ty::Named(_)) => given,
            (Some(Ty::Reference(_)), _) => {
                let (saving, reference) = self.capture(|body| body.borrow(receiver))?;
                before.extend(saving);
                reference
            }
            (Some(_), _) => receiver,
        };
        let arguments = self.arguments(Some((before, receiver)), &call.args, &inputs[1..])?;
        Ok(self.invocation(item, &arguments, output))
    }

    /// Evaluates a receiver, if there is one, and then `arguments`, which have the given `types`.
    pub fn arguments(&mut self, receiver: Option<Operand>, arguments: &Arguments, types: &[Ty]) -> Result<Vec<Value>> {
        if arguments.len() != types.len() {
            return refuse(arguments, "a wrong number of arguments");
        }
        let mut operands = Vec::from_iter(receiver);
        for (argument, ty) in arguments.iter().zip(types) {
            operands.push(self.capture(|body| body.typed(argument, ty))?);
        }
        self.in_order(operands)
    }

    fn invocation(&self, function: &Item, arguments: &[Value], output: Ty) -> Value {
        let borrows = arguments.iter().any(|argument| self.holds_reference(&argument.ty));
        let effect = greatest_effect(arguments).max(if borrows { Effect::Writes } else { Effect::Stable });
        Value::new(c::Expr::call(&function.name, arguments.iter().map(|argument| &argument.c)), output, effect)
    }

    /// Whether a value of this type leads to memory outside itself.
    fn holds_reference(&self, ty: &Ty) -> bool {
        let items = self.unit.items;
        match (ty, items.definition(ty).map(|item| (&item.kind, &item.home))) {
            (Ty::Reference(_) | Ty::Pointer, _) => true,
            (Ty::Array(cell, _), _) => self.holds_reference(cell),
            (_, Some((Kind::Struct(fields), home))) => {
                fields.iter().any(|(_, ty)| items.resolve(ty, home).is_ok_and(|ty| self.holds_reference(&ty)))
            }
            _ => false,
        }
    }
}
