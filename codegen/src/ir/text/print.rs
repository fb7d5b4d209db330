//! Writes the text form.

use std::fmt::{self, Display, Formatter};

use bend_net::Scalar;
use itertools::Itertools;

use crate::ir::{Function, Inst, Module, Operand, Region, Type, Value};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Type::Scalar(scalar) => bend_net::Type::Scalar(scalar).fmt(f),
            Type::Vector(scalar, lanes) => write!(f, "{}x{lanes}", Type::Scalar(scalar)),
            Type::Term => f.write_str("term"),
            Type::Addr => f.write_str("addr"),
            Type::View(ownership) => ownership.fmt(f),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (scalar, bits) = match *self {
            Operand::Value(value) => return value.fmt(f),
            Operand::Const(scalar, bits) => (scalar, bits),
        };
        let ty = Type::Scalar(scalar);
        match (scalar, self.constant()) {
            (Scalar::F32, _) if f32::from_bits(bits as u32).is_finite() => {
                write!(f, "{:?}", f32::from_bits(bits as u32))
            }
            (Scalar::F64, _) if f64::from_bits(bits).is_finite() => write!(f, "{:?}", f64::from_bits(bits)),
            (_, None) => write!(f, "{bits:#x}"),
            (_, Some(number)) if ty.is_signed() => write!(f, "{number}"),
            _ => write!(f, "{bits}"),
        }?;
        write!(f, ":{ty}")
    }
}

impl Module {
    pub fn show<'a>(&'a self, function: &'a Function) -> impl Display + 'a {
        fmt::from_fn(move |f| Printer { module: self, function, f }.function())
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.functions.iter().try_for_each(|function| self.show(function).fmt(f))
    }
}

struct Printer<'a, 'f> {
    module: &'a Module,
    function: &'a Function,
    f: &'a mut Formatter<'f>,
}

fn attributed(name: &str, attributes: &[String]) -> String {
    if attributes.is_empty() { name.to_owned() } else { format!("{name}<{}>", attributes.join(", ")) }
}

impl Printer<'_, '_> {
    fn typed(&self, values: &[Value]) -> String {
        values.iter().map(|value| format!("{value}: {}", value.ty(&self.function.types))).join(", ")
    }

    fn indent(&mut self, depth: usize) -> fmt::Result {
        write!(self.f, "{:1$}", "", 2 * depth.min(30))
    }

    fn function(&mut self) -> fmt::Result {
        let Function { name, linkage, entry, results, body, .. } = self.function;
        write!(self.f, "fn {name}({}) -> ({}) {linkage}", self.typed(&body.params), results.iter().join(", "))?;
        entry
            .iter()
            .map(|entry| entry.spell())
            .try_for_each(|(kind, def)| write!(self.f, " {}", attributed(kind, &def)))?;
        self.block(body, 0)?;
        self.f.write_str("\n\n")
    }

    fn block(&mut self, region: &Region, depth: usize) -> fmt::Result {
        self.f.write_str(" {\n")?;
        region.insts.iter().try_for_each(|inst| self.inst(inst, depth + 1))?;
        self.indent(depth + 1)?;
        writeln!(self.f, "{}({})", region.exit, region.args.iter().join(", "))?;
        self.indent(depth)?;
        self.f.write_str("}")
    }

    fn inst(&mut self, inst: &Inst, depth: usize) -> fmt::Result {
        self.indent(depth)?;
        if !inst.results.is_empty() {
            write!(self.f, "{} = ", self.typed(&inst.results))?;
        }
        let name_of = |id: crate::ir::FunctionId| self.module.functions.get(id.index()).map(|it| it.name.clone());
        let (name, attributes) = inst.op.spell(|id| name_of(id).unwrap_or_default());
        write!(self.f, "{}({})", attributed(&name, &attributes), inst.args.iter().join(", "))?;
        for region in &inst.regions {
            if !region.params.is_empty() {
                write!(self.f, " ({})", self.typed(&region.params))?;
            }
            self.block(region, depth)?;
        }
        self.f.write_str("\n")
    }
}
