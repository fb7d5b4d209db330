//! Sums up a value of any closed type in a `U32`, so that a program prints one number that depends on all of it.

use super::Generator;
use super::choices::{Choices, Chooser};
use super::code::{Code, indent};
use super::number::Number;
use super::scope::Scope;
use super::types::{Type, View};
use super::value::{Value, spend};

/// As in `prelude.bend`.
pub(super) fn mix(word: u32, hash: u32) -> u32 {
    let product = (word ^ hash).wrapping_mul(2654435761).wrapping_add(1);
    product ^ (product >> 15)
}

pub(super) fn of_number(number: Number, value: &Value, hash: u32) -> u32 {
    let wide = |bits: u64| mix((bits >> 32) as u32, mix(bits as u32, hash));
    match number {
        Number::F32 | Number::F64 if value.float().is_nan() => hash,
        Number::F32 => mix((value.float() as f32).to_bits(), hash),
        Number::F64 => wide(value.float().to_bits()),
        Number::U64 | Number::I64 | Number::Nat => wide(value.integer() as u64),
        _ => mix(value.integer() as u32, hash),
    }
}

/// The least value of a type, which is what a function is tried on.
fn sample(ty: &Type) -> Code {
    let mut generator = Generator::new(Chooser::replaying(Choices::default()));
    generator.scope = Scope { is_plain: true, ..Scope::default() };
    if let Type::Number(number) = ty { number.literal(3) } else { generator.leaf(ty) }
}

fn digest(ty: &Type, value: &Value, hash: u32) -> u32 {
    spend(2);
    match ty {
        Type::Number(number) => of_number(*number, value, hash),
        Type::Function(from, to) => digest(to, &value.apply(sample(from).run(&mut Vec::new())), hash),
        Type::View(view, cell) => {
            let hash = if *view == View::Tile { mix(value.columns() as u32, hash) } else { hash };
            value.cells().iter().fold(hash, |hash, value| digest(cell, value, hash))
        }
        _ => {
            let (index, fields) = value.opened();
            let types = ty.constructors().swap_remove(index).1;
            types.iter().zip(fields).fold(mix(index as u32, hash), |hash, (ty, field)| digest(ty, field, hash))
        }
    }
}

impl Generator {
    pub(super) fn digestible(&self) -> Vec<usize> {
        self.scope.available(|variable| {
            variable.ty.is_closed() && !variable.is_smaller && !matches!(variable.ty, Type::Number(_))
        })
    }

    /// Mixes the variable in `slot` into `hash`.
    pub(super) fn digest(&mut self, slot: usize, hash: Code) -> Code {
        let ty = self.scope.type_of(slot);
        Code::call(format!("{}(", self.digest_def(&ty)), [self.scope.take(slot), hash], move |a| {
            Value::Integer(digest(&ty, &a[0], a[1].integer() as u32).into())
        })
    }

    fn digest_def(&mut self, ty: &Type) -> String {
        if let Type::Number(number) = ty {
            return format!("mix_{number:?}");
        }
        if let Some((_, name)) = self.digests.iter().find(|(known, _)| known == ty) {
            return name.clone();
        }
        let name = self.fresh_name("digest");
        self.digests.push((ty.clone(), name.clone()));
        let body = match ty {
            Type::Function(from, to) => format!("{}(x({}), h)", self.digest_def(to), sample(from).text),
            Type::View(View::Array, cell) => format!(
                "match x:\n  case ALeaf{{v}}: {}(v, h)\n  case ANode{{l, r}}: {name}(r, {name}(l, h))",
                self.digest_def(cell)
            ),
            Type::View(View::Frozen, cell) => {
                format!("{}(Array.thaw({cell}, x), h)", self.digest_def(&View::Array.of(cell)))
            }
            Type::View(View::Slice, cell) => {
                format!("{}(Slice.freeze({cell}, x), h)", self.digest_def(&View::FrozenSlice.of(cell)))
            }
            Type::View(View::Tile, cell) => format!(
                "(t, n) = Tile.columns({cell}, x)\n{}(Tile.to_slice({cell}, t), mix_U32(n, h))",
                self.digest_def(&View::Slice.of(cell))
            ),
            Type::View(View::FrozenSlice, cell) => format!(
                "+s = x\nmix_cells(~{cell}, ~(v => g => {}(v, g)), U32.to_nat(FrozenSlice.size({cell}, s)), 0, s, h)",
                self.digest_def(cell)
            ),
            _ => {
                let arm = |(index, (constructor, fields)): (usize, (String, Vec<Type>))| {
                    let names: Vec<_> = (0..fields.len()).map(|field| format!("f{field}")).collect();
                    let mix_in = |hash, (ty, name)| format!("{}({name}, {hash})", self.digest_def(ty));
                    let hash = fields.iter().zip(&names).fold(format!("mix_U32({index}, h)"), mix_in);
                    format!("\n  case {constructor}{{{}}}: {hash}", names.join(", "))
                };
                "match x:".to_owned() + &ty.constructors().into_iter().enumerate().map(arm).collect::<String>()
            }
        };
        self.declarations.push(format!("def {name}(x: {ty}, h: U32) -> U32:\n{}", indent(&body)));
        name
    }
}
