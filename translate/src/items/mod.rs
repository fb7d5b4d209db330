//! The one namespace of all files, and the meaning of paths and types in it.

mod collect;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use syn::ext::IdentExt;
use syn::{FnArg, ReceiverKind, Result, ReturnType, Type};

use crate::types::Ty;
use crate::{Export, c, refuse};

/// Where an item was written, which decides what its names mean.
#[derive(Clone)]
pub struct Home {
    pub file: Rc<Path>,
    /// The enclosing inline module.
    pub module: Option<String>,
    /// The type that `Self` stands for.
    pub owner: Option<String>,
}

pub struct Item {
    /// Its name in C.
    pub name: String,
    pub ident: syn::Ident,
    pub home: Home,
    pub docs: Vec<String>,
    pub kind: Kind,
}

pub enum Kind {
    Alias(Type),
    Newtype(Type),
    Struct(Vec<(syn::Ident, Type)>),
    Enum(Ty),
    /// A constant or a variant of an enum.
    Constant(Type, Box<syn::Expr>),
    Function(Box<Function>),
}

pub struct Function {
    pub signature: syn::Signature,
    /// The macro that says how to inline it.
    pub marker: &'static str,
    pub public: bool,
    /// A platform function has none.
    pub body: Option<syn::Block>,
}

#[derive(Default)]
pub struct Items {
    pub all: Vec<Item>,
    by_name: HashMap<String, usize>,
    /// The modules that are files or folders, which a path may mention to no effect.
    flattened: HashSet<String>,
}

/// An alias that goes through more aliases than this is taken to be cyclic.
const MAX_ALIASES: usize = 32;

impl Items {
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.by_name.get(name).map(|&index| &self.all[index])
    }

    pub fn member(&self, owner: &str, name: &syn::Ident) -> Option<&Item> {
        self.get(&format!("{owner}_{}", name.unraw()))
    }

    fn unqualified(&self, name: &syn::Ident, home: &Home) -> Option<&Item> {
        if name == "Self" {
            return self.get(home.owner.as_ref()?);
        }
        let local = home.module.as_ref().and_then(|module| self.member(module, name));
        local.or_else(|| self.get(&c::identifier(&name.to_string())))
    }

    pub fn lookup(&self, path: &syn::Path, home: &Home) -> Option<&Item> {
        let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
        let name = names.next()?;
        let Some(qualifier) = names.next().map(ToString::to_string) else { return self.unqualified(name, home) };
        let member = self.member(&qualifier, name).or_else(|| self.member(self.qualifier(path, home)?.name(), name));
        let is_ours = self.flattened.contains(&qualifier);
        member.or_else(|| self.get(&c::identifier(&name.to_string())).filter(|_| is_ours))
    }

    /// The type `T` of a path `T::name`.
    pub fn qualifier(&self, path: &syn::Path, home: &Home) -> Option<Ty> {
        let name = &path.segments.iter().rev().nth(1)?.ident;
        self.path_type(&name.clone().into(), home, 0).ok()
    }

    pub fn resolve(&self, ty: &Type, home: &Home) -> Result<Ty> {
        self.resolve_through(ty, home, 0)
    }

    fn resolve_through(&self, ty: &Type, home: &Home, aliases: usize) -> Result<Ty> {
        let inner = |ty| self.resolve_through(ty, home, aliases).map(Box::new);
        match ty {
            Type::Path(path) if path.qself.is_none() => self.path_type(&path.path, home, aliases),
            Type::Array(array) => Ok(Ty::Array(inner(&array.elem)?, Rc::new(array.len.clone()))),
            Type::Reference(reference) => Ok(Ty::Reference(inner(&reference.elem)?)),
            Type::Ptr(pointer) if !matches!(*pointer.elem, Type::Slice(_) | Type::TraitObject(_)) => Ok(Ty::Pointer),
            Type::Never(_) => Ok(Ty::Never),
            Type::Tuple(tuple) if tuple.elems.is_empty() => Ok(Ty::Unit),
            Type::Tuple(_) => refuse(ty, "a tuple"),
            _ => refuse(ty, "this kind of type"),
        }
    }

    pub fn path_type(&self, path: &syn::Path, home: &Home, aliases: usize) -> Result<Ty> {
        if let Some(primitive) = path.get_ident().and_then(|name| Ty::primitive(&name.to_string())) {
            return Ok(primitive);
        }
        match self.lookup(path, home).map(|item| (item, &item.kind)) {
            Some((_, Kind::Alias(_))) if aliases == MAX_ALIASES => refuse(path, "a cyclic alias"),
            Some((item, Kind::Alias(ty))) => self.resolve_through(ty, &item.home, aliases + 1),
            Some((item, Kind::Newtype(_) | Kind::Struct(_) | Kind::Enum(_))) => Ok(Ty::Named(item.name.clone())),
            _ => refuse(path, "a type from elsewhere"),
        }
    }

    /// The item that defines `ty`, unless it is built in.
    pub fn definition(&self, ty: &Ty) -> Option<&Item> {
        if let Ty::Named(name) = ty { self.get(name) } else { None }
    }

    /// The types of a function's parameters, `self` included, and of its result.
    pub fn signature(&self, signature: &syn::Signature, home: &Home) -> Result<(Vec<Ty>, Ty)> {
        if signature.asyncness.is_some() || signature.generics.params.len() > signature.generics.lifetimes().count() {
            return refuse(signature, "a generic or async function");
        }
        let by_value = |ty: &Type| match self.resolve(ty, home)? {
            Ty::Array(..) => refuse(ty, "an array passed by value"),
            ty => Ok(ty),
        };
        let owner = || Ty::Named(home.owner.clone().unwrap_or_default());
        let inputs = signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => by_value(&typed.ty),
            FnArg::Receiver(receiver) => match receiver.kind {
                ReceiverKind::Value => Ok(owner()),
                ReceiverKind::Reference(..) => Ok(Ty::Reference(Box::new(owner()))),
                _ => refuse(receiver, "this kind of receiver"),
            },
        });
        let output = match &signature.output {
            ReturnType::Default => Ty::Unit,
            ReturnType::Type(_, ty) => by_value(ty)?,
        };
        Ok((inputs.collect::<Result<_>>()?, output))
    }

    pub fn exports(&self) -> Vec<Export> {
        let export = |item: &Item| {
            let Kind::Function(function) = &item.kind else { return None };
            let module = item.home.module.clone().filter(|_| function.public)?;
            let inputs = function.signature.inputs.iter().filter_map(|input| match input {
                FnArg::Typed(typed) => Some(self.outer_name(&typed.ty, &module)),
                FnArg::Receiver(_) => None,
            });
            let output = match &function.signature.output {
                ReturnType::Default => "()".to_owned(),
                ReturnType::Type(_, ty) => self.outer_name(ty, &module),
            };
            Some(Export { inputs: inputs.collect(), output, name: item.ident.unraw().to_string(), module })
        };
        self.all.iter().filter_map(export).collect()
    }

    /// The text of `ty`, seen through the aliases of `module` only.
    fn outer_name(&self, ty: &Type, module: &str) -> String {
        let name = if let Type::Path(path) = ty { path.path.get_ident() } else { None };
        match name.and_then(|name| self.member(module, name)).map(|item| &item.kind) {
            Some(Kind::Alias(target)) => self.outer_name(target, module),
            _ => syn::spanned::Spanned::span(ty).source_text().unwrap_or_default(),
        }
    }
}
