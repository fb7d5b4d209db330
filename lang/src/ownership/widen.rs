//! Knowing less: where paths meet, where a value grows too large, and where it goes out of sight.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::region::Cut;
use super::solve::Detail;
use super::trace::Origin;
use super::value::{Tag, Value, Variant};

/// The most parts that are followed in one value.
const LARGEST: usize = 256;

/// For a cut on one path and a different one on the other, the cut that stands for whichever was taken.
type Pairs = FxHashMap<[Cut; 2], Cut>;

impl Frame<'_, '_> {
    pub fn forget(&mut self, value: &Value) -> Value {
        self.forget_as(value, self.solver.scope.has_unsafe)
    }

    /// The only way in which a closure is lost. Unknown code may call it, so it is analysed for any argument. If that
    /// code `may_duplicate` it, the views that it holds are not its own either.
    pub fn forget_as(&mut self, value: &Value, may_duplicate: bool) -> Value {
        for Variant { tag, fields } in value.variants() {
            let fields = match tag {
                Tag::Lambda(..) if !may_duplicate => fields.clone(),
                _ => fields.iter().map(|field| self.forget_as(field, may_duplicate)).collect(),
            };
            match *tag {
                Tag::Lambda(def, param) => self.release(def, param, fields),
                Tag::Answer(def) => self.answer(def, &fields, &Value::UNKNOWN),
                _ => {}
            }
        }
        if value.is_empty() { value.clone() } else { Value::Unknown(value.loans()) }
    }

    pub fn forget_all(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.forget(value)).collect()
    }

    /// A constructor or a closure.
    pub fn build(&mut self, tag: Tag, fields: Vec<Value>) -> Value {
        let mut room = LARGEST;
        let mut fit = |field: Value| match room.checked_sub(field.size()) {
            Some(left) if field.is_followed() => {
                room = left;
                field
            }
            _ => self.forget(&field),
        };
        Value::one(tag, fields.into_iter().map(&mut fit).collect())
    }

    pub fn coarsen(&mut self, value: &Value, detail: Detail) -> Value {
        match detail {
            Detail::Exact => value.clone(),
            Detail::NoRecursion => self.cut_recursion(value, &mut Vec::new()),
            Detail::Forgotten => self.forget(value),
        }
    }

    /// Forgets each constructor that is inside itself, and each closure inside another. Pairs nest with no recursion.
    fn cut_recursion(&mut self, value: &Value, around: &mut Vec<Tag>) -> Value {
        let recurs = |inner: Tag, outer: Tag| match (inner, outer) {
            (Tag::Constructor(inner), Tag::Constructor(outer)) => inner == outer,
            pair => matches!(pair, (Tag::Lambda(..), Tag::Lambda(..))),
        };
        if value.variants().iter().any(|variant| around.iter().any(|&outer| recurs(variant.tag, outer))) {
            return self.forget(value);
        }
        value.map_fields(|tag, field| {
            around.push(tag);
            let field = self.cut_recursion(field, around);
            around.pop();
            field
        })
    }

    pub fn merge_all(&mut self, values: Vec<Value>) -> Value {
        values.into_iter().reduce(|all, value| self.merge(&all, &value)).unwrap_or(Value::Never)
    }

    /// What is true of both. Views that touch on both paths still touch, even if they were cut in different places.
    pub fn merge(&mut self, first: &Value, second: &Value) -> Value {
        let mut pairs = Pairs::default();
        let merged = self.generalise(first, second, &mut pairs);
        let either = |a, b| if a == b { Some(a) } else { pairs.get(&[a, b]).copied() };
        for (&[a, b], &cut) in &pairs {
            let ranges = self.cuts.halved_by(a).zip(self.cuts.halved_by(b));
            let range = ranges.and_then(|(a, b)| Some([either(a[0], b[0])?, either(a[1], b[1])?]));
            self.cuts.set_halved_by(cut, range);
        }
        if merged.size() > 2 * LARGEST { self.forget(&merged) } else { merged }
    }

    fn generalise(&mut self, first: &Value, second: &Value, pairs: &mut Pairs) -> Value {
        match (first, second) {
            (Value::Never, only) | (only, Value::Never) => only.clone(),
            (Value::Nothing, only) | (only, Value::Nothing) => only.or_nothing(),
            (&Value::View { region: a, cells }, &Value::View { region: b, cells: more }) => {
                let region = a.zip_with(b, |a, b| match [a, b] {
                    [a, b] if a == b => a,
                    pair => *pairs.entry(pair).or_insert_with(|| self.cuts.fresh()),
                });
                if region != a && region != b {
                    self.note(region, Origin::Either(a, b));
                }
                Value::View { region, cells: cells | more }
            }
            (
                &Value::Frozen { reads, cells, is_alone },
                &Value::Frozen { reads: others, cells: more, is_alone: also },
            ) => Value::Frozen { reads: reads | others, cells: cells | more, is_alone: is_alone && also },
            (Value::OneOf(firsts), Value::OneOf(seconds)) => {
                let mut by_tag: BTreeMap<_, _> =
                    firsts.iter().map(|variant| (variant.tag, variant.fields.clone())).collect();
                for Variant { tag, fields } in &**seconds {
                    let merged = match by_tag.get(tag) {
                        Some(others) => others.iter().zip(fields).map(|(a, b)| self.generalise(a, b, pairs)).collect(),
                        None => fields.clone(),
                    };
                    by_tag.insert(*tag, merged);
                }
                Value::OneOf(by_tag.into_iter().map(|(tag, fields)| Variant { tag, fields }).collect())
            }
            _ => Value::Unknown(self.forget(first).loans() | self.forget(second).loans()),
        }
    }
}
