//! The part of Rust's standard library that portable code may use.

use syn::{GenericArgument, PathArguments, Result};

use super::Body;
use super::call::Arguments;
use super::operator::converted;
use super::value::{Effect, Operand, Value, greatest_effect};
use crate::c;
use crate::types::{Int, Ty};

/// What a method of a number is in C.
enum Form {
    /// A function of the prelude, named after the type and the method.
    Prelude,
    /// A function of `<math.h>`.
    Math(String),
    /// An operator, applied in an unsigned type.
    Wrapping(Int, &'static str),
}

/// The form of a method of `ty`, the types of its arguments after `self`, and the type of its result.
fn method(ty: &Ty, name: &str) -> Option<(Form, Vec<Ty>, Ty)> {
    let unary = |form| Some((form, vec![], ty.clone()));
    let binary = |form| Some((form, vec![ty.clone()], ty.clone()));
    let count = Ty::Int(Int::U32);
    match ty.or_default() {
        Ty::Int(int) => match name {
            "wrapping_add" => binary(Form::Wrapping(int, "+")),
            "wrapping_sub" => binary(Form::Wrapping(int, "-")),
            "wrapping_mul" => binary(Form::Wrapping(int, "*")),
            "wrapping_neg" | "wrapping_abs" => unary(Form::Prelude),
            "wrapping_div" | "wrapping_rem" | "min" | "max" => binary(Form::Prelude),
            "wrapping_shl" | "wrapping_shr" => Some((Form::Prelude, vec![count], ty.clone())),
            "leading_zeros" | "trailing_zeros" | "count_ones" | "ilog2" => Some((Form::Prelude, vec![], count)),
            _ if int.signed => None,
            "div_ceil" | "next_multiple_of" | "saturating_add" | "saturating_sub" | "saturating_mul" => {
                binary(Form::Prelude)
            }
            "next_power_of_two" => unary(Form::Prelude),
            "is_power_of_two" => Some((Form::Prelude, vec![], Ty::Bool)),
            "is_multiple_of" => Some((Form::Prelude, vec![ty.clone()], Ty::Bool)),
            _ => None,
        },
        Ty::Float(float) => {
            let math = |name: &str| Form::Math(format!("{name}{}", if float == "f32" { "f" } else { "" }));
            match name {
                "to_bits" => Some((Form::Prelude, vec![], Ty::Int(bits_of(float)))),
                "abs" => unary(math("fabs")),
                "sqrt" | "floor" | "ceil" | "trunc" => unary(math(name)),
                "round_ties_even" => unary(math("rint")),
                "mul_add" => Some((math("fma"), vec![ty.clone(); 2], ty.clone())),
                "copysign" => binary(math(name)),
                // Libraries disagree about the inexact functions.
                _ => None,
            }
        }
        _ => None,
    }
}

fn bits_of(float: &str) -> Int {
    if float == "f32" { Int::U32 } else { Int::U64 }
}

/// The least value of `int`. C has no literal for that of a signed type.
pub fn minimum(int: Int) -> String {
    if int.signed { format!("(-{:#x}{} - 1)", int.max(), int.suffix()) } else { format!("0{}", int.suffix()) }
}

impl Body<'_> {
    pub fn builtin_constant(&self, path: &syn::Path) -> Option<Value> {
        let (ty, name) = (self.unit.items.qualifier(path, self.home)?, path.segments.last()?.ident.to_string());
        match (&ty, name.as_str()) {
            (Ty::Float(float), "INFINITY" | "NAN") => Some(Value::constant(format!("{float}_{name}"), ty)),
            (&Ty::Int(int), "MIN") => Some(Value::constant(minimum(int), Ty::Int(int))),
            (&Ty::Int(int), "MAX") => Some(Value::constant(format!("{:#x}{}", int.max(), int.suffix()), Ty::Int(int))),
            (&Ty::Int(int), "BITS") => Some(Value::constant(format!("{}u", int.bits), Ty::Int(Int::U32))),
            _ => None,
        }
    }

    pub fn builtin_function(&mut self, path: &syn::Path, arguments: &Arguments) -> Result<Option<Value>> {
        let Some(last) = path.segments.last() else { return Ok(None) };
        let owner = self.unit.items.qualifier(path, self.home);
        Ok(match (owner, last.ident.to_string().as_str(), arguments.first(), &last.arguments) {
            (Some(ty @ (Ty::Int(_) | Ty::Float(_))), "from", Some(argument), _) => {
                Some(converted(self.copied(argument)?, ty))
            }
            (Some(Ty::Float(float)), "from_bits", Some(argument), _) => {
                let bits = self.typed(argument, &Ty::Int(bits_of(float)))?;
                Some(pure_call(&format!("{float}_from_bits"), &[bits], Ty::Float(float)))
            }
            (None, "size_of", None, PathArguments::AngleBracketed(given)) => match self.type_argument(given)? {
                Some(ty) => {
                    Some(Value::constant(format!("sizeof({})", self.declare(&ty, "")?.trim_end()), Ty::Int(Int::USIZE)))
                }
                None => None,
            },
            _ => None,
        })
    }

    pub fn builtin_method(&mut self, receiver: Operand, call: &syn::ExprMethodCall) -> Result<Option<Value>> {
        let (ty, name) = (receiver.1.ty.clone(), call.method.to_string());
        if let (Ty::Float(_), "to_int_unchecked", Some(given)) = (&ty, name.as_str(), &call.turbofish) {
            self.statements.extend(receiver.0);
            return Ok(self.type_argument(given)?.map(|target| converted(receiver.1, target)));
        }
        let Some((form, inputs, output)) = method(&ty, &name) else { return Ok(None) };
        let values = self.arguments(Some(receiver), &call.args, &inputs)?;
        Ok(Some(match form {
            Form::Prelude => pure_call(&format!("{}_{name}", ty.name()), &values, output),
            Form::Math(function) => pure_call(&function, &values, output),
            Form::Wrapping(int, symbol) => {
                let unsigned = Ty::Int(int.wrapping());
                let operand = |index: usize| converted(values[index].clone(), unsigned.clone()).c;
                let c = operand(0).binary(symbol, &operand(1));
                converted(Value::new(c, unsigned, greatest_effect(&values)), output)
            }
        }))
    }

    fn type_argument(&self, given: &syn::AngleBracketedGenericArguments) -> Result<Option<Ty>> {
        let Some(GenericArgument::Type(ty)) = given.args.first() else { return Ok(None) };
        self.unit.items.resolve(ty, self.home).map(Some)
    }
}

fn pure_call(function: &str, arguments: &[Value], output: Ty) -> Value {
    let c = c::Expr::call(function, arguments.iter().map(|argument| &argument.c));
    Value::new(c, output, greatest_effect(arguments).max(Effect::Stable))
}
