//! Finds the greatest or the least of many floats among integers that have the same order, which lanes can do in any order.
//!
//! A float's key is its bits, with all but the sign turned over if it is negative. That leaves NaNs at both ends, so the keys are
//! then moved along until those at the losing end have wrapped round to the winning one.

use bend_net::Scalar;
use rustc_hash::FxHashMap;

use crate::ir::{Builder, Definitions, Exit, Function, Inst, Op, Operand, Par, ParKind, Region, Type, Value};

/// For each float that a loop has given, and whether it is a greatest: its key, which a loop around that one goes on with.
type Keys = FxHashMap<(Operand, bool), Operand>;

pub fn compare_keys(function: &mut Function) {
    let mut keys = Keys::default();
    Builder::rewrite(function, |b, inst| match inst.op {
        Op::Par(Par { kind: ParKind::Reduce, .. }) => in_reduction(b, inst, &mut keys),
        Op::For(_) => in_loop(b, inst, &mut keys),
        _ => Err(inst),
    })
}

/// One of the values that a loop gives, which only `minimum` or only `maximum` makes.
#[derive(Clone, Copy)]
struct Extreme {
    place: usize,
    float: Scalar,
    is_greatest: bool,
}

impl Extreme {
    /// If a region yields in this place the extreme of two values, and nothing else uses that or those that are `own`.
    fn at(place: usize, region: &Region, definitions: &Definitions, own: &[Value]) -> Option<Extreme> {
        let result = *region.args.get(place).filter(|_| region.exit == Exit::Yield)?;
        let inst = definitions.get(result).filter(|inst| matches!(inst.verb(), "minimum" | "maximum"))?;
        let Op::Prim(prim) = inst.op else { return None };
        let mut uses = 0;
        region.visit_uses(&mut |used| {
            uses += usize::from(used == result || used.value().is_some_and(|value| own.contains(&value)));
        });
        (uses == 1 + own.len() && own.iter().all(|&value| inst.args.contains(&value.into()))).then(|| Extreme {
            place,
            float: prim.output(),
            is_greatest: inst.verb() == "maximum",
        })
    }

    /// The signed and the unsigned integer of the float's size, and how many NaNs have each sign.
    fn integers(self) -> (Scalar, Scalar, i64) {
        match self.float {
            Scalar::F32 => (Scalar::I32, Scalar::U32, (1 << 23) - 1),
            _ => (Scalar::I64, Scalar::U64, (1 << 52) - 1),
        }
    }

    fn shift(self) -> Operand {
        let (signed, _, nans) = self.integers();
        Operand::integer(signed, if self.is_greatest { -nans } else { nans })
    }

    /// It undoes itself.
    fn turned(self, b: &mut Builder, bits: Operand) -> Operand {
        let top = 8 * u64::from(b.ty(bits).bytes()) - 1;
        let signs = b.prim("shrn", &[bits, Operand::Const(Scalar::Nat, top)]);
        let mask = b.prim("and", &[signs, Operand::Const(self.integers().0, (1 << top) - 1)]);
        b.prim("xor", &[bits, mask])
    }

    fn key(self, b: &mut Builder, float: Operand, known: &Keys) -> Operand {
        if let Some(&key) = known.get(&(float, self.is_greatest)) {
            return key;
        }
        let bits = b.prim("bits", &[float]);
        let bits = b.cast(bits, Type::Scalar(self.integers().0));
        let turned = self.turned(b, bits);
        b.add(turned, self.shift())
    }

    fn float_of(self, b: &mut Builder, key: Operand) -> Operand {
        let turned = b.sub(key, self.shift());
        let bits = self.turned(b, turned);
        let bits = b.cast(bits, Type::Scalar(self.integers().1));
        b.prim("from_bits", &[bits])
    }

    fn winner(self, b: &mut Builder, keys: [Operand; 2]) -> Operand {
        b.prim(if self.is_greatest { "max" } else { "min" }, &keys)
    }

    /// Has a region take keys for its `own` parameters, and yield one.
    fn rewrite(self, b: &mut Builder, region: &mut Region, own: &[Value], known: &Keys) {
        let at = region.insts.iter().position(|inst| region.args[self.place] == result_of(inst));
        let old = region.insts.remove(at.expect("the region makes it"));
        own.iter().for_each(|value| b.types[value.0 as usize] = Type::Scalar(self.integers().0));
        let new = b.arm(|b| {
            let keys = [old.args[0], old.args[1]].map(|side| {
                if side.value().is_some_and(|it| own.contains(&it)) { side } else { self.key(b, side, known) }
            });
            vec![self.winner(b, keys)]
        });
        region.insts.extend(new.insts);
        region.args[self.place] = new.args[0];
    }
}

fn result_of(inst: &Inst) -> Operand {
    inst.results.first().map_or(Operand::FALSE, |&result| result.into())
}

/// Writes the loop, whose results are keys in these places, and gives the floats.
fn finish(b: &mut Builder, inst: Inst, extremes: &[Extreme], known: &mut Keys) -> Result<Vec<Operand>, Inst> {
    if extremes.is_empty() {
        return Err(inst);
    }
    let types = b.types_of(&inst.regions[0].args);
    let mut results = b.nested(inst.op, inst.args, &types, inst.regions);
    for extreme in extremes {
        let key = results[extreme.place];
        results[extreme.place] = extreme.float_of(b, key);
        known.insert((results[extreme.place], extreme.is_greatest), key);
    }
    Ok(results)
}

fn in_reduction(b: &mut Builder, mut inst: Inst, known: &mut Keys) -> Result<Vec<Operand>, Inst> {
    let [body, combine] = &mut inst.regions[..] else { return Err(inst) };
    let (wires, params) = (inst.results.len(), combine.params.clone());
    let (definitions, sides) = (Definitions::of(combine), |place: usize| [params[place], params[wires + place]]);
    let places = (0..wires).filter(|_| body.exit == Exit::Yield);
    let extremes: Vec<_> =
        places.filter_map(|place| Extreme::at(place, combine, &definitions, &sides(place))).collect();
    for extreme in &extremes {
        extreme.rewrite(b, combine, &sides(extreme.place), known);
        let key = b.arm(|b| vec![extreme.key(b, body.args[extreme.place], known)]);
        body.insts.extend(key.insts);
        body.args[extreme.place] = key.args[0];
    }
    finish(b, inst, &extremes, known)
}

fn in_loop(b: &mut Builder, mut inst: Inst, known: &mut Keys) -> Result<Vec<Operand>, Inst> {
    let body = &mut inst.regions[0];
    let carried = body.params[1..].to_vec();
    if !carried.iter().any(|value| value.ty(&b.types).is_float()) {
        return Err(inst);
    }
    let definitions = Definitions::of(body);
    let extremes: Vec<_> =
        (0..carried.len()).filter_map(|place| Extreme::at(place, body, &definitions, &[carried[place]])).collect();
    for extreme in &extremes {
        extreme.rewrite(b, body, &[carried[extreme.place]], known);
        inst.args[1 + extreme.place] = extreme.key(b, inst.args[1 + extreme.place], known);
    }
    finish(b, inst, &extremes, known)
}
