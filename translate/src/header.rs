//! Lays out the header: scalar types, constants, structs, prototypes, bodies.

use std::collections::HashSet;

use syn::Result;

use crate::body::{self, Unit};
use crate::items::{Item, Items, Kind};
use crate::types::Ty;
use crate::{Error, c, refuse};

pub fn write(items: &Items) -> std::result::Result<String, Vec<Error>> {
    // Declarations come first, so that a bad one is reported where it is, and not at each of its uses.
    section(items.all.iter(), |item| check_declaration(items, item).map(|()| None))?;
    let unit = &Unit::new(items);
    let sections = [
        ("Scalar types", section(items.all.iter(), |item| scalar_type(unit, item))?),
        ("Constants", section(items.all.iter(), |item| constant(unit, item))?),
        ("Struct names", section(items.all.iter(), |item| Ok(struct_name(item)))?),
        ("Structs", section(structs_inside_out(items).into_iter(), |item| layout(unit, item))?),
        ("Tables", section(items.all.iter(), |item| table(unit, item))?),
        ("Prototypes", section(items.all.iter(), |item| prototype(unit, item))?),
        ("Functions", section(items.all.iter(), |item| definition(unit, item))?),
    ];
    let sections = sections.into_iter().filter(|(_, text)| !text.is_empty());
    Ok(sections.map(|(title, text)| format!("// ---- {title} ----\n\n{}\n\n", text.trim())).collect())
}

/// Joins the lines that `write` gives for each item, or gathers all its errors.
fn section<'a>(
    items: impl Iterator<Item = &'a Item>,
    write: impl Fn(&'a Item) -> Result<Option<String>>,
) -> std::result::Result<String, Vec<Error>> {
    let (mut text, mut errors) = (String::new(), Vec::new());
    for item in items {
        match write(item).map_err(|error| Error::new(&item.home.file, &error)) {
            Ok(lines) => text.extend(lines.map(|lines| lines + "\n")),
            Err(error) if errors.contains(&error) => {}
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(text) } else { Err(errors) }
}

fn documented(item: &Item, text: &str) -> Option<String> {
    // A backslash that ends a comment would swallow the next line.
    let lines = item.docs.iter().flat_map(|docs| docs.split('\n')).map(|line| line.trim_end_matches(['\\', ' ']));
    Some(lines.map(|line| format!("//{line}\n")).collect::<String>() + text)
}

fn check_declaration(items: &Items, item: &Item) -> Result<()> {
    let resolve = |ty| items.resolve(ty, &item.home);
    match &item.kind {
        Kind::Newtype(ty) => match resolve(ty)? {
            Ty::Int(_) => Ok(()),
            _ => refuse(ty, "a newtype of something other than an integer"),
        },
        Kind::Alias(ty) | Kind::Constant(ty, _) => resolve(ty).map(drop),
        Kind::Struct(fields) => fields.iter().try_for_each(|(_, ty)| resolve(ty).map(drop)),
        Kind::Function(function) => items.signature(&function.signature, &item.home).map(drop),
        Kind::Enum(_) => Ok(()),
    }
}

fn scalar_type(unit: &Unit, item: &Item) -> Result<Option<String>> {
    let ty = match &item.kind {
        Kind::Enum(repr) => repr.clone(),
        Kind::Alias(ty) | Kind::Newtype(ty) if item.home.module.is_none() => unit.items.resolve(ty, &item.home)?,
        Kind::Newtype(_) => return refuse(&item.ident, "a newtype in an inline module"),
        _ => return Ok(None),
    };
    // The output never mentions an alias. Those of numbers are kept for code written in C.
    let is_number = matches!(ty, Ty::Int(_) | Ty::Float(_));
    Ok(documented(item, &format!("typedef {} {};", ty.name(), item.name)).filter(|_| is_number))
}

fn constant(unit: &Unit, item: &Item) -> Result<Option<String>> {
    let Kind::Constant(ty, value) = &item.kind else { return Ok(None) };
    let ty = unit.items.resolve(ty, &item.home)?;
    if matches!(ty, Ty::Array(..)) {
        return Ok(None);
    }
    let value = body::constant(unit, &item.home, value, &ty)?;
    Ok(documented(item, &format!("#define {} {}", item.name, value.c.enclosed())))
}

fn table(unit: &Unit, item: &Item) -> Result<Option<String>> {
    let Kind::Constant(ty, value) = &item.kind else { return Ok(None) };
    let ty @ Ty::Array(..) = unit.items.resolve(ty, &item.home)? else { return Ok(None) };
    let cells = body::table(unit, &item.home, value, &ty)?;
    Ok(documented(item, &format!("TABLE {} = {cells};", unit.declare(&ty, &item.name, &item.home)?)))
}

fn struct_name(item: &Item) -> Option<String> {
    matches!(item.kind, Kind::Struct(_)).then(|| format!("typedef struct {0} {0};", item.name))
}

/// The structs, each after those that it holds.
fn structs_inside_out(items: &Items) -> Vec<&Item> {
    fn visit<'a>(items: &'a Items, item: &'a Item, seen: &mut HashSet<&'a str>, order: &mut Vec<&'a Item>) {
        let Kind::Struct(fields) = &item.kind else { return };
        if seen.insert(&item.name) {
            let types = fields.iter().filter_map(|(_, ty)| items.resolve(ty, &item.home).ok());
            for held in types.filter(|ty| !matches!(ty, Ty::Reference(_))).filter_map(|ty| items.get(ty.name())) {
                visit(items, held, seen, order);
            }
            order.push(item);
        }
    }
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    items.all.iter().for_each(|item| visit(items, item, &mut seen, &mut order));
    order
}

fn layout(unit: &Unit, item: &Item) -> Result<Option<String>> {
    let Kind::Struct(fields) = &item.kind else { return Ok(None) };
    let mut text = format!("struct {} {{\n", item.name);
    for (name, ty) in fields {
        let ty = unit.items.resolve(ty, &item.home)?;
        text += &format!("  {};\n", unit.declare(&ty, &c::identifier(&name.to_string()), &item.home)?);
    }
    Ok(documented(item, &(text + "};\n")))
}

fn prototype(unit: &Unit, item: &Item) -> Result<Option<String>> {
    let Kind::Function(function) = &item.kind else { return Ok(None) };
    let text = body::prototype(unit, item, function)? + ";";
    Ok(if function.body.is_some() { Some(text) } else { documented(item, &text) })
}

fn definition(unit: &Unit, item: &Item) -> Result<Option<String>> {
    let Kind::Function(function) = &item.kind else { return Ok(None) };
    let Some(block) = &function.body else { return Ok(None) };
    Ok(documented(item, &(body::definition(unit, item, function, block)? + "\n")))
}
