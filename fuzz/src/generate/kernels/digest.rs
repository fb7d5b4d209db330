//! Mixes values into a hash, so that a program prints one number that depends on all that it has computed.

use super::Writer;
use super::scope::{Hash, Local};
use super::syntax::{Expr, Function, Statement, count};
use super::types::Type;
use crate::generate::code::commas;
use crate::generate::digest::{mix, of_number};
use crate::generate::number::Number;
use crate::generate::value::Value;

pub fn digest(ty: &Type, value: &Value, hash: u32) -> u32 {
    match ty {
        Type::Number(number) => of_number(*number, value, hash),
        Type::Bool => mix(value.is_true().into(), hash),
        Type::Record(fields) => fields.iter().zip(value.opened().1).fold(hash, |hash, (ty, x)| digest(ty, x, hash)),
        Type::List(element) => value.items().iter().fold(hash, |hash, x| digest(element, x, hash)),
        Type::View { cell, .. } => {
            let hash = value.tensor().shape.iter().fold(hash, |hash, &extent| mix(extent as u32, hash));
            value.tensor().cells.iter().fold(hash, |hash, x| digest(cell, x, hash))
        }
    }
}

impl Writer {
    /// Declares the kernel that does what [`digest`] does, and gives its name.
    fn digest_kernel(&mut self, ty: &Type) -> String {
        let name = format!("mix_{}", ty.word());
        let mut step = |ty: &Type, value: &str| format!("h = {}({value}, h)", self.digest_kernel(ty));
        let (parameter, steps) = match ty {
            Type::Number(_) => return name,
            Type::Bool => (ty.clone(), vec!["h = mix_U32(U32(x), h)".to_owned()]),
            Type::Record(fields) => {
                (ty.clone(), fields.iter().enumerate().map(|(field, ty)| step(ty, &format!("x.f{field}"))).collect())
            }
            Type::List(element) => (ty.clone(), vec![format!("for y in x: {}", step(element, "y"))]),
            Type::View { cell, rank: 1, .. } => {
                (cell.view(1, false), vec!["h = mix_U32(len(x), h)".into(), format!("for y in x: {}", step(cell, "y"))])
            }
            Type::View { cell, rank, .. } => {
                let each = |text: &'static str| (0..*rank).map(move |axis| text.replace('#', &axis.to_string()));
                let mut steps = vec![format!("({}) = shape(x)", commas(each("n#")))];
                steps.extend(each("h = mix_U32(n#, h)"));
                let cell_step = step(cell, &format!("x[{}]", commas(each("i#"))));
                steps.push(format!("for {}: {cell_step}", commas(each("i# in 0..n#"))));
                (cell.view(*rank, false), steps)
            }
        };
        let steps = steps.join("\n  ");
        self.declarations.push(format!("@kernel\ndef {name}(x: {parameter}, h: U32) -> U32:\n  {steps}\n  return h"));
        name
    }

    /// Mixes a value into the kernel's hash, if it has one here.
    pub(super) fn absorb(&mut self, ty: &Type, value: Expr) -> Option<Statement> {
        self.digest_kernel(ty);
        let digest = |hash| Function::Digest(ty.clone()).of([value, hash]);
        Some(match self.scope.hash? {
            Hash::Serial(hash) => hash.read().assign(digest(hash.read())),
            Hash::Accumulated(hash) => Statement::Update(hash.read(), "+", Number::U32, digest(count(1))),
        })
    }

    /// Absorbs what is left of the variables from `first` on.
    pub(super) fn absorb_locals(&mut self, first: usize) -> Vec<Statement> {
        let locals: Vec<Local> = self.scope.locals[first..].to_vec();
        let is_result = |local: &Local| local.is_writable() && (local.ty.is_view() || local.ty.is_data());
        let mut absorb =
            |local: Local| self.part(|this| this.choose.chance(95).then(|| this.absorb(&local.ty, local.path))?);
        locals.into_iter().filter(is_result).filter_map(&mut absorb).collect()
    }
}
