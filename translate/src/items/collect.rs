//! Reads the files and gathers their items.

use std::io;
use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Attribute, Fields, Ident, ImplItem, Meta, Result, Type, Visibility, parse_quote};

use super::{Function, Home, Item, Items, Kind};
use crate::types::Ty;
use crate::{Error, Role, c, refuse};

/// Traits that no portable code can call, so that leaving their impls out changes nothing.
const HOST_TRAITS: [&str; 5] = ["Debug", "Display", "Default", "Send", "Sync"];

struct Collector<'a> {
    items: Items,
    errors: Vec<Error>,
    read: &'a dyn Fn(&Path) -> io::Result<String>,
}

impl Items {
    pub fn collect(
        files: &[(PathBuf, Role)],
        read: &dyn Fn(&Path) -> io::Result<String>,
    ) -> std::result::Result<Self, Vec<Error>> {
        let mut collector = Collector { items: Self::default(), errors: Vec::new(), read };
        let modules = files.iter().flat_map(|(path, _)| path.ancestors()).filter_map(|path| path.file_stem()?.to_str());
        collector.items.flattened = modules.chain(["crate", "super"]).map(str::to_owned).collect();
        // Platform files go last: which of their methods count depends on the portable types.
        for role in [Role::Portable, Role::Platform] {
            for (path, _) in files.iter().filter(|file| file.1 == role) {
                collector.file(&Home { file: path.as_path().into(), module: None, owner: None }, role);
            }
        }
        if collector.errors.is_empty() { Ok(collector.items) } else { Err(collector.errors) }
    }
}

impl Collector<'_> {
    fn file(&mut self, home: &Home, role: Role) {
        match (self.read)(&home.file).map(|text| syn::parse_file(&text)) {
            Ok(Ok(file)) => self.each(&file.items, home, role),
            Ok(Err(error)) => self.errors.push(Error::new(&home.file, &error)),
            Err(error) => {
                self.errors.push(Error { file: home.file.to_path_buf(), line: 1, message: error.to_string() })
            }
        }
    }

    fn each(&mut self, items: &[syn::Item], home: &Home, role: Role) {
        for item in items {
            let result = match (role, item) {
                (Role::Portable, _) => self.portable(item, home),
                (Role::Platform, syn::Item::Impl(block)) => self.platform(block, home),
                (Role::Platform, _) => Ok(()),
            };
            self.errors.extend(result.err().map(|error| Error::new(&home.file, &error)));
        }
    }

    fn portable(&mut self, item: &syn::Item, home: &Home) -> Result<()> {
        if is_test_only(item) {
            return Ok(());
        }
        unconditional(|search| match item {
            // Their members are judged one by one.
            syn::Item::Impl(syn::ItemImpl { attrs, .. }) | syn::Item::Mod(syn::ItemMod { attrs, .. }) => {
                attrs.iter().for_each(|attribute| search.visit_attribute(attribute));
            }
            _ => search.visit_item(item),
        })?;
        match item {
            syn::Item::Use(_) => Ok(()),
            syn::Item::Const(item) if item.ident == "_" => Ok(()),
            syn::Item::Const(item) => {
                self.add(&item.ident, &item.attrs, home, Kind::Constant((*item.ty).clone(), item.expr.clone()))
            }
            syn::Item::Type(item) if item.generics.params.is_empty() => {
                self.add(&item.ident, &item.attrs, home, Kind::Alias((*item.ty).clone()))
            }
            syn::Item::Fn(item) => self.add(
                &item.sig.ident,
                &item.attrs,
                home,
                function(&item.attrs, &item.vis, &item.sig, Some(&item.block)),
            ),
            syn::Item::Struct(item) => self.structure(item, home),
            syn::Item::Enum(item) => self.enumeration(item, home),
            syn::Item::Impl(block) => self.implementation(block, home),
            syn::Item::Mod(module) => {
                let Some((_, items)) = &module.content else { return Ok(()) };
                if home.module.is_some() {
                    return refuse(&module.ident, "a nested module");
                }
                self.each(items, &Home { module: Some(module.ident.to_string()), ..home.clone() }, Role::Portable);
                Ok(())
            }
            syn::Item::Macro(item) if item.mac.path.is_ident("include") => {
                let file = home.file.with_file_name(item.mac.parse_body::<syn::LitStr>()?.value());
                self.file(&Home { file: file.into(), ..home.clone() }, Role::Portable);
                Ok(())
            }
            syn::Item::ForeignMod(block) => block.items.iter().try_for_each(|item| match item {
                syn::ForeignItem::Fn(it) if matches!(it.sig.safety, syn::Safety::Safe(_)) => {
                    self.add(&it.sig.ident, &it.attrs, home, function(&it.attrs, &it.vis, &it.sig, None))
                }
                _ => refuse(item, "an external item that is not a `safe fn`"),
            }),
            syn::Item::Static(item) => refuse(&item.ident, "a static"),
            syn::Item::Trait(item) => refuse(&item.ident, "a trait"),
            _ => refuse(item, "this kind of item"),
        }
    }

    fn structure(&mut self, item: &syn::ItemStruct, home: &Home) -> Result<()> {
        let repr = representation(&item.attrs)?;
        let kind = match &item.fields {
            _ if item.generics.params.len() > item.generics.lifetimes().count() => {
                return refuse(&item.generics, "a generic struct");
            }
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => Kind::Newtype(fields.unnamed[0].ty.clone()),
            Fields::Named(fields) if !fields.named.is_empty() && repr.is_some_and(|repr| repr == "C") => Kind::Struct(
                fields.named.iter().filter_map(|field| Some((field.ident.clone()?, field.ty.clone()))).collect(),
            ),
            _ => return refuse(&item.ident, "a struct that is neither a newtype nor #[repr(C)] with named fields"),
        };
        self.add(&item.ident, &item.attrs, home, kind)
    }

    fn enumeration(&mut self, item: &syn::ItemEnum, home: &Home) -> Result<()> {
        let Some(repr) = representation(&item.attrs)?.and_then(|repr| Ty::primitive(&repr.to_string())) else {
            return refuse(&item.ident, "an enum without an integer #[repr]");
        };
        self.add(&item.ident, &item.attrs, home, Kind::Enum(repr))?;
        let home = Home { owner: self.items.all.last().map(|added| added.name.clone()), ..home.clone() };
        let (mut base, mut offset) = (None, 0u64);
        for variant in &item.variants {
            if !variant.fields.is_empty() {
                return refuse(&variant.fields, "a variant with fields");
            }
            if let Some((_, discriminant)) = &variant.discriminant {
                (base, offset) = (Some(discriminant), 0);
            }
            let literal = proc_macro2::Literal::u64_unsuffixed(offset);
            let value = match base {
                None => parse_quote!(#literal),
                Some(base) if offset == 0 => base.clone(),
                Some(base) => parse_quote!((#base) + #literal),
            };
            self.add(&variant.ident, &variant.attrs, &home, Kind::Constant(parse_quote!(Self), Box::new(value)))?;
            offset += 1;
        }
        Ok(())
    }

    fn implementation(&mut self, block: &syn::ItemImpl, home: &Home) -> Result<()> {
        if let Some((path, _)) = &block.trait_ {
            let is_host = path.segments.last().is_some_and(|last| HOST_TRAITS.iter().any(|name| last.ident == name));
            return if is_host { Ok(()) } else { refuse(path, "an impl of a trait") };
        }
        let Some(owner) = owner(block).filter(|_| home.module.is_none()) else {
            return refuse(&block.self_ty, "an impl that is not of a named type at the top of a file");
        };
        let home = &Home { owner: Some(owner), ..home.clone() };
        for member in block.items.iter().filter(|member| !is_test_only(member)) {
            unconditional(|search| search.visit_impl_item(member))?;
            match member {
                ImplItem::Const(item) => self.add(
                    &item.ident,
                    &item.attrs,
                    home,
                    Kind::Constant(item.ty.clone(), Box::new(item.expr.clone())),
                ),
                ImplItem::Fn(item) => self.add(
                    &item.sig.ident,
                    &item.attrs,
                    home,
                    function(&item.attrs, &item.vis, &item.sig, Some(&item.block)),
                ),
                _ => refuse(member, "this kind of associated item"),
            }?;
        }
        Ok(())
    }

    fn platform(&mut self, block: &syn::ItemImpl, home: &Home) -> Result<()> {
        let owner = owner(block).filter(|owner| self.items.get(owner).is_some());
        if owner.is_none() || block.attrs.iter().any(is_test) {
            return Ok(());
        }
        let home = &Home { owner, ..home.clone() };
        for member in &block.items {
            let ImplItem::Fn(item) = member else { continue };
            // Calls are ordered by the references they take, so a function with none must have no effect.
            let borrows_self =
                item.sig.receiver().is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Reference(..)));
            let is_offered = !matches!(item.vis, Visibility::Inherited) && !item.attrs.iter().any(is_test);
            if is_offered && borrows_self && self.items.signature(&item.sig, home).is_ok() {
                self.add(&item.sig.ident, &item.attrs, home, function(&item.attrs, &item.vis, &item.sig, None))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, ident: &Ident, attributes: &[Attribute], home: &Home, kind: Kind) -> Result<()> {
        let name = match home.owner.as_ref().or(home.module.as_ref()) {
            Some(prefix) => format!("{prefix}_{}", ident.unraw()),
            None => c::identifier(&ident.to_string()),
        };
        if let Some(first) = self.items.get(&name) {
            return refuse(ident, format!("a second `{name}` (the first is in {})", first.home.file.display()));
        }
        self.items.by_name.insert(name.clone(), self.items.all.len());
        self.items.all.push(Item { name, ident: ident.clone(), home: home.clone(), docs: docs(attributes), kind });
        Ok(())
    }
}

fn function(
    attributes: &[Attribute],
    visibility: &Visibility,
    signature: &syn::Signature,
    body: Option<&syn::Block>,
) -> Kind {
    let has = |name| attributes.iter().any(|attribute| attribute.path().is_ident(name));
    let is_cold = has("cold") || attributes.iter().any(|attribute| is(attribute, "inline", "never"));
    let marker = match (is_cold, has("inline")) {
        (true, _) => "COLD",
        (false, true) => "HOT",
        (false, false) => "FN",
    };
    let public = matches!(visibility, Visibility::Public(_));
    Kind::Function(Box::new(Function { signature: signature.clone(), marker, public, body: body.cloned() }))
}

fn owner(block: &syn::ItemImpl) -> Option<String> {
    let Type::Path(ty) = &*block.self_ty else { return None };
    Some(c::identifier(&ty.path.segments.last()?.ident.to_string()))
}

fn docs(attributes: &[Attribute]) -> Vec<String> {
    let text = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(text).collect()
}

fn representation(attributes: &[Attribute]) -> Result<Option<Ident>> {
    let mut reprs = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    match (reprs.next(), reprs.next()) {
        (None, _) => Ok(None),
        (Some(repr), None) => repr.parse_args().map(Some).or_else(|_| refuse(repr, "this representation")),
        (Some(_), Some(second)) => refuse(second, "a second representation"),
    }
}

/// Whether `attribute` is `#[name(argument)]`.
fn is(attribute: &Attribute, name: &str, argument: &str) -> bool {
    attribute.path().is_ident(name) && attribute.parse_args::<Ident>().is_ok_and(|given| given == argument)
}

fn is_test(attribute: &Attribute) -> bool {
    is(attribute, "cfg", "test")
}

fn is_test_only(item: &impl quote::ToTokens) -> bool {
    let leading = |input: syn::parse::ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    syn::parse::Parser::parse2(leading, item.to_token_stream()).is_ok_and(|attributes| attributes.iter().any(is_test))
}

/// Refuses a `#[cfg]` in whatever `visit` walks: to ignore one would translate code that Rust leaves out.
fn unconditional<'a>(visit: impl FnOnce(&mut Condition<'a>)) -> Result<()> {
    let mut found = Condition(None);
    visit(&mut found);
    found.0.map_or(Ok(()), |condition| refuse(condition, "conditional compilation"))
}

struct Condition<'a>(Option<&'a Attribute>);

impl<'a> Visit<'a> for Condition<'a> {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        if attribute.path().is_ident("cfg") {
            self.0.get_or_insert(attribute);
        }
    }
}
