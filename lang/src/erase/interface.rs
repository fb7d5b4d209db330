//! The signature of a def as another language sees it, or the reason why it has none.

use std::collections::BTreeMap;

use bend_net::interface::{Data, Param, Passing, Signature, Tensor, Type, Variant};
use bend_net::{MOST_RANK, Scalar};

use super::is_action;
use super::shape::{Shapes, is_live};
use crate::eval::{Definitions, Env, Thunk, Value};
use crate::term::{Book, Form, Quantity};
use crate::typed::DefId;

/// Records that each hold two of the one before make a type that is exponentially large.
const MOST_PARTS: usize = 1000;
const DEEPEST: usize = 32;
/// Base's other datatypes are models of what the machine holds in another form, or keep an invariant.
const PLAIN_IN_BASE: [&str; 4] = ["Cmp", "Either", "Maybe", "Result"];

const FIX_THEM: &str = "so write a def that calls it with fixed ones";

/// The recursive datatypes that a program's signatures have shown so far, each with its arguments.
#[derive(Default)]
pub(crate) struct Recursions(Vec<(DefId, Thunk)>);

/// No parameter is yet [`Passing::InPlace`].
pub(crate) fn interface(definitions: &Definitions, def: DefId, known: &mut Recursions) -> Result<Signature, String> {
    let book = &definitions.book;
    let function = book.def(def).function().expect("only a def is exported");
    if function.templates() > 0 {
        return Err(format!("it has `~` parameters, {FIX_THEM}"));
    }
    let (path, recursive) = Default::default();
    let mut reader =
        Reader { book, shapes: Shapes::new(definitions), path, parts: 0, has_dependent_field: false, known, recursive };
    let (mut ty, mut env, mut params) = (&function.ty, Env::default(), Vec::new());
    while let Form::Pi(binder, domain, result) = ty.form()
        && params.len() < function.arity as usize
    {
        let name = book.name(*binder).to_owned();
        if binder.quantity == Quantity::Erased {
            return Err(format!("it has generic parameters, such as `{name}`, {FIX_THEM}"));
        }
        let domain = reader.ty(&Thunk::written(domain, &env));
        let domain = domain.map_err(|what| format!("its parameter `{name}` has {what}"))?;
        params.push(Param { name, ty: domain, is_strided: false });
        (ty, env) = (result, env.with(reader.shapes.unknown()));
    }
    let whole = Thunk::written(ty, &env);
    let answer = is_action(definitions, &whole).then(|| reader.answer_of(&whole)).flatten();
    let result = reader.ty(answer.as_ref().unwrap_or(&whole)).map_err(|what| format!("its result has {what}"))?;
    let name = book.def(def).name.to_string();
    Ok(Signature { name, params, result, is_action: answer.is_some(), recursive: reader.recursive })
}

struct Reader<'p> {
    book: &'p Book,
    shapes: Shapes<'p>,
    /// The datatypes around the one at hand, each with its arguments.
    path: Vec<(DefId, Thunk)>,
    parts: usize,
    /// Whether the type of a field has mentioned an earlier one. Such a record may not lie flat.
    has_dependent_field: bool,
    known: &'p mut Recursions,
    recursive: BTreeMap<u32, Type>,
}

fn position(shapes: &mut Shapes, types: &[(DefId, Thunk)], datatype: DefId, ty: &Thunk) -> Option<usize> {
    types.iter().position(|(other, other_ty)| *other == datatype && shapes.same(other_ty, ty))
}

impl Reader<'_> {
    /// The `A` of an `IO(A)`, which is what its continuation takes.
    fn answer_of(&mut self, action: &Thunk) -> Option<Thunk> {
        let Value::Pi(outer) = self.shapes.head(action)? else { return None };
        let rest = outer.result.apply(self.shapes.unknown());
        let Value::Pi(inner) = self.shapes.head(&rest)? else { return None };
        let Value::Pi(continuation) = self.shapes.head(&inner.domain)? else { return None };
        Some(continuation.domain.clone())
    }

    fn ty(&mut self, ty: &Thunk) -> Result<Type, String> {
        self.parts += 1;
        self.shapes.restart();
        let (datatype, params) = match self.shapes.head(ty) {
            Some(Value::Data(datatype, params, _)) => (datatype, params),
            Some(Value::Pi(_)) => return Err("a function in it".into()),
            Some(Value::Kind(_) | Value::Quant | Value::Equal(_)) => return Err("a type or a proof in it".into()),
            _ => return Err("a type that is opaque, or depends on a value".into()),
        };
        let def = self.book.def(datatype);
        let reference = |key: usize| Type::Recursive(key as u32, def.name.to_string());
        // Every circle goes through one of the program's own types, so a list or a `Maybe` on it stays what it is.
        if !def.in_base && position(&mut self.shapes, &self.path, datatype, ty).is_some() {
            return Ok(reference(position(&mut self.shapes, &self.known.0, datatype, ty).unwrap_or_else(|| {
                self.known.0.push((datatype, ty.clone()));
                self.known.0.len() - 1
            })));
        }
        if self.parts > MOST_PARTS || self.path.len() == DEEPEST {
            return Err(format!("a type of more than {MOST_PARTS} parts, or {DEEPEST} levels"));
        }
        self.path.push((datatype, ty.clone()));
        let read = self.datatype(datatype, &params);
        self.path.pop();
        let Some(key) = position(&mut self.shapes, &self.known.0, datatype, ty) else { return read };
        self.recursive.insert(key as u32, read?);
        Ok(reference(key))
    }

    fn datatype(&mut self, datatype: DefId, params: &[Thunk]) -> Result<Type, String> {
        if let Some(number) = self.book.number(datatype) {
            return Ok(Type::Number(number.scalar()));
        }
        let def = self.book.def(datatype);
        match (def.in_base.then_some(&*def.name), params) {
            (Some("Unit"), _) => Ok(Type::Unit),
            (Some("Bool"), _) => Ok(Type::Bool),
            (Some("String"), _) => Ok(Type::String),
            (Some("List"), [.., element]) => Ok(Type::List(self.ty(element)?.into())),
            (Some("Array"), [cell]) => self.tensor(cell, None, Passing::Owned),
            (Some("Frozen"), [cell]) => self.tensor(cell, None, Passing::Lent),
            (Some("Tensor"), [cell, rank]) => self.tensor(cell, Some(rank), Passing::Owned),
            (Some("FrozenTensor"), [cell, rank]) => self.tensor(cell, Some(rank), Passing::Lent),
            (Some("Sigma"), _) => {
                let pair = self.data(datatype, params)?.variants.remove(0).fields;
                let mut parts: Vec<_> = pair.into_iter().map(|(_, ty)| ty).collect();
                if let Some(Type::Tuple(rest)) = parts.pop_if(|last| matches!(last, Type::Tuple(_))) {
                    parts.extend(rest);
                }
                Ok(Type::Tuple(parts))
            }
            (Some(name), _) if !PLAIN_IN_BASE.contains(&name) => Err(format!("Base's type `{name}`")),
            (name, _) => {
                let data = self.data(datatype, params)?;
                Ok(match Type::Data(data.clone()).parts()[..] {
                    [Type::Maybe(_) | Type::Unit] => Type::Data(data),
                    [value] if name == Some("Maybe") => Type::Maybe(value.clone().into()),
                    _ => Type::Data(data),
                })
            }
        }
    }

    fn tensor(&mut self, cell: &Thunk, rank: Option<&Thunk>, passing: Passing) -> Result<Type, String> {
        self.has_dependent_field = false;
        let cell = self.ty(cell)?;
        let stored =
            if cell == Type::Bool { Some(Scalar::Flag as u32) } else { cell.flat().and_then(|it| it.stored()) };
        let stored = stored.filter(|_| !self.has_dependent_field).ok_or_else(|| {
            format!("a tensor of `{cell}`, and only those of `Bool`, fixed-width numbers and records of numbers cross")
        })?;
        let axes = rank.map_or(Some(1), |rank| self.shapes.natural(rank));
        let axes = axes.filter(|axes| (1..=MOST_RANK as u32).contains(axes)).ok_or("a tensor of no fixed rank")?;
        Ok(Type::Tensor(Tensor { cell: cell.into(), stored, rank: axes, passing, is_array: rank.is_none() }))
    }

    fn data(&mut self, datatype: DefId, params: &[Thunk]) -> Result<Data, String> {
        let (book, mut variants) = (self.book, Vec::new());
        let def = book.def(datatype);
        for &constructor in def.datatype().into_iter().flat_map(|datatype| &datatype.constructors) {
            let mut fields = Vec::new();
            for (field, ty) in self.shapes.fields(constructor, params) {
                if !is_live(field) {
                    return Err(format!("the type `{}`, which has an erased field", def.name));
                }
                let earlier = fields.len() as u32;
                self.has_dependent_field |= field.ty.first_free_variable(|index| index.0 < earlier).is_some();
                fields.push((book.name(field.binder).to_owned(), self.ty(&ty)?));
            }
            let name = book.constructor(constructor).name.to_string();
            variants.push(Variant { name, constructor: constructor.0, fields });
        }
        if variants.is_empty() {
            return Err(format!("the type `{}`, which has no values", def.name));
        }
        Ok(Data { name: def.name.to_string(), variants })
    }
}
