//! What is known of a value: where the views, the readers and the closures in it are.

use std::rc::Rc;

use super::loans::Loans;
use super::region::Region;
use crate::typed::{CtorId, DefId, Var};

/// Each claim is conditional: *if* the value has a view in this place, it has this region.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    /// No run computes it.
    Never,
    /// It holds no view, reader or closure.
    Nothing,
    /// `cells` are the loans whose readers its cells may hold.
    View { region: Region, cells: Loans },
    Frozen {
        reads: Loans,
        cells: Loans,
        /// Whether it is the only reader: it was frozen in sight, and no variable has had two uses of it since.
        is_alone: bool,
    },
    /// One of these, sorted by tag.
    OneOf(Rc<[Variant]>),
    /// Anything that holds readers of no other loans. Its closures have been analysed for every argument.
    Unknown(Loans),
}

/// A constructor and its fields, or a lambda and what it has captured.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub tag: Tag,
    pub fields: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Tag {
    Pair,
    Constructor(CtorId),
    /// The lambda of this def that binds this variable.
    Lambda(DefId, Var),
    /// The continuation by which this def's action answers another language. Its fields are the views that the def was given,
    /// which it does not own.
    Answer(DefId),
    /// Stands for [`Value::Nothing`], whatever its constructor.
    Empty,
}

impl Value {
    pub const UNKNOWN: Value = Value::Unknown(Loans::NONE);

    pub fn one(tag: Tag, fields: Vec<Value>) -> Value {
        if fields.contains(&Value::Never) {
            return Value::Never;
        }
        if !matches!(tag, Tag::Lambda(..)) && fields.iter().all(|field| *field == Value::Nothing) {
            return Value::Nothing;
        }
        Value::OneOf([Variant { tag, fields }].into())
    }

    pub fn pair(first: Value, second: Value) -> Value {
        Value::one(Tag::Pair, vec![first, second])
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Value::Never | Value::Nothing)
    }

    /// This value, or one that holds nothing.
    pub fn or_nothing(&self) -> Value {
        match self {
            Value::Never => Value::Nothing,
            Value::OneOf(variants) if self.variant(Tag::Empty).is_none() => Value::OneOf(
                variants.iter().cloned().chain([Variant { tag: Tag::Empty, fields: Vec::new() }]).collect(),
            ),
            _ => self.clone(),
        }
    }

    /// Whether it may have a constructor that is `wanted`.
    pub fn may_be(&self, wanted: impl Fn(Tag) -> bool) -> bool {
        match self {
            Value::Never => false,
            Value::OneOf(variants) => variants.iter().any(|variant| variant.tag == Tag::Empty || wanted(variant.tag)),
            _ => true,
        }
    }

    /// Its `count` fields, if it has this tag.
    pub fn fields(&self, tag: Tag, count: usize) -> Vec<Value> {
        let fields = match self {
            Value::Never | Value::OneOf(_) => {
                self.variant(tag).map_or(vec![Value::Never; count], |variant| variant.fields.clone())
            }
            Value::Nothing => vec![Value::Nothing; count],
            _ => vec![Value::Unknown(self.loans()); count],
        };
        if self.variant(Tag::Empty).is_some() { fields.iter().map(Value::or_nothing).collect() } else { fields }
    }

    fn variant(&self, tag: Tag) -> Option<&Variant> {
        self.variants().iter().find(|variant| variant.tag == tag)
    }

    pub fn variants(&self) -> &[Variant] {
        if let Value::OneOf(variants) = self { variants } else { &[] }
    }

    /// Visits this value and all that are inside it.
    pub fn visit(&self, visit: &mut impl FnMut(&Value)) {
        visit(self);
        self.variants().iter().flat_map(|variant| &variant.fields).for_each(|field| field.visit(visit));
    }

    pub fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |_| size += 1);
        size
    }

    /// The loans of which it may hold a reader.
    pub fn loans(&self) -> Loans {
        let mut all = Loans::NONE;
        self.visit(&mut |part| match *part {
            Value::View { cells: loans, .. } | Value::Unknown(loans) => all |= loans,
            Value::Frozen { reads, cells, .. } => all |= reads | cells,
            Value::Never | Value::Nothing | Value::OneOf(_) => {}
        });
        all
    }

    /// The loans of which a cell of this view, frozen or not, may hold a reader.
    pub fn cell_loans(&self) -> Loans {
        if let Value::Frozen { cells, .. } = *self { cells } else { self.loans() }
    }

    pub fn regions(&self) -> Vec<Region> {
        let mut regions = Vec::new();
        self.visit(&mut |part| {
            if let Value::View { region, .. } = part {
                regions.push(*region);
            }
        });
        regions
    }

    /// Leaves out those that a closure has captured.
    pub fn regions_in_data(&self) -> Vec<Region> {
        let Value::OneOf(variants) = self else { return self.regions() };
        let data = variants.iter().filter(|variant| !matches!(variant.tag, Tag::Lambda(..)));
        data.flat_map(|variant| &variant.fields).flat_map(Value::regions_in_data).collect()
    }

    /// Also leaves out those that one of its constructors lacks.
    pub fn certain_regions(&self) -> Vec<Region> {
        let Value::OneOf(variants) = self else { return self.regions() };
        let held = |variant: &Variant| match variant.tag {
            Tag::Lambda(..) => Vec::new(),
            _ => variant.fields.iter().flat_map(Value::certain_regions).collect(),
        };
        let common = |all: Vec<Region>, own: Vec<Region>| all.into_iter().filter(|it| own.contains(it)).collect();
        variants.iter().map(held).reduce(common).unwrap_or_default()
    }

    pub fn lambdas(&self) -> Vec<Tag> {
        let mut lambdas = Vec::new();
        self.visit(&mut |part| {
            lambdas
                .extend(part.variants().iter().map(|variant| variant.tag).filter(|tag| matches!(tag, Tag::Lambda(..))));
        });
        lambdas
    }

    pub fn holds_frozen(&self) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= matches!(part, Value::Frozen { .. }));
        found || self.loans() != Loans::NONE
    }

    /// Whether it has a view or a closure, which only `@unsafe` code can duplicate.
    pub fn is_affine(&self) -> bool {
        !self.regions().is_empty() || !self.lambdas().is_empty()
    }

    /// Whether anything is lost by calling it unknown.
    pub fn is_followed(&self) -> bool {
        self.is_affine() || self.holds_frozen()
    }

    /// The same variants, with other fields.
    pub fn map_fields(&self, mut map: impl FnMut(Tag, &Value) -> Value) -> Value {
        let Value::OneOf(variants) = self else { return self.clone() };
        let variant = |&Variant { tag, ref fields }| Variant {
            tag,
            fields: fields.iter().map(|field| map(tag, field)).collect(),
        };
        Value::OneOf(variants.iter().map(variant).collect())
    }

    /// What each of several uses of this value has.
    pub fn shared(&self) -> Value {
        match *self {
            Value::Frozen { reads, cells, .. } => Value::Frozen { reads, cells, is_alone: false },
            _ => self.map_fields(|_, field| field.shared()),
        }
    }

    pub fn rename(&self, region: &mut impl FnMut(Region) -> Region, loans: &impl Fn(Loans) -> Loans) -> Value {
        match *self {
            Value::View { region: old, cells } => Value::View { region: region(old), cells: loans(cells) },
            Value::Frozen { reads, cells, is_alone } => {
                Value::Frozen { reads: loans(reads), cells: loans(cells), is_alone }
            }
            Value::Unknown(held) => Value::Unknown(loans(held)),
            Value::Never | Value::Nothing | Value::OneOf(_) => self.map_fields(|_, field| field.rename(region, loans)),
        }
    }
}

impl Loans {
    /// Those of which any of these values may hold a reader.
    pub fn of(values: &[Value]) -> Loans {
        values.iter().fold(Loans::NONE, |all, value| all | value.loans())
    }
}
