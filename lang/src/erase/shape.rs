//! What a type says about the representation of its values.

use crate::eval::{Definitions, EVERYTHING, Env, Evaluator, Head, Style, Thunk, Value};
use crate::term::{Book, Field, Level, Quantity};
use crate::typed::{CtorId, DefId, Shape};

/// A type may take any time to compute, or for ever. One that takes longer than this has the shape `Any`.
const STEPS: u64 = 20_000;

pub(super) struct Shapes<'p> {
    definitions: &'p Definitions,
    book: &'p Book,
    eval: Evaluator<'p>,
    /// The next variable for a value that is not known. They start above those of any scope.
    fresh: Level,
    /// The variables in scope that are type parameters of the def, each with its index among those.
    pub params: Vec<(Level, usize)>,
}

impl<'p> Shapes<'p> {
    pub fn new(definitions: &'p Definitions) -> Self {
        let eval = definitions.evaluator(EVERYTHING);
        Self { definitions, book: &definitions.book, eval, fresh: Level(1 << 30), params: Vec::new() }
    }

    pub fn unknown(&mut self) -> Thunk {
        self.fresh = self.fresh.plus(1);
        Thunk::variable(self.fresh)
    }

    /// A variable for the def's next type parameter.
    pub fn param(&mut self) -> Thunk {
        let variable = self.unknown();
        self.params.push((self.fresh, self.params.len()));
        variable
    }

    pub fn head(&mut self, ty: &Thunk) -> Option<Value> {
        self.eval.force(ty).ok()
    }

    pub fn same(&mut self, a: &Thunk, b: &Thunk) -> bool {
        self.eval.same(a, b, self.fresh.plus(1)).unwrap_or(false)
    }

    /// Gives the next question steps of its own, so that its answer does not depend on the earlier ones.
    pub fn restart(&mut self) {
        self.eval = self.definitions.evaluator(EVERYTHING).limited(STEPS);
    }

    /// Whether the values of `ty` carry no data: types, quantities and proofs of equations.
    pub fn is_static(&mut self, ty: &Thunk) -> bool {
        self.restart();
        matches!(self.head(ty), Some(Value::Kind(_) | Value::Quant | Value::Equal(_)))
    }

    /// Whether the values of `ty` are types.
    pub fn is_kind(&mut self, ty: &Thunk) -> bool {
        self.restart();
        matches!(self.head(ty), Some(Value::Kind(_)))
    }

    /// A `Nat`, if it is known and small.
    pub fn natural(&mut self, value: &Thunk) -> Option<u32> {
        self.restart();
        let term = self.eval.quote(value, Style::Normal, self.fresh.plus(1)).ok()?;
        term.as_nat(&self.book.known).and_then(|number| u8::try_from(number).ok()).map(u32::from)
    }

    pub fn of(&mut self, ty: &Thunk) -> Shape {
        Shape::largest(|room| {
            self.restart();
            self.shape(ty, room, &mut Vec::new())
        })
    }

    /// The fields of `constructor` in a datatype at `params`, each with its type.
    pub fn fields(&mut self, constructor: CtorId, params: &[Thunk]) -> Vec<(&'p Field, Thunk)> {
        let (book, mut env) = (self.book, Env::of(params));
        let typed = |field: &'p Field| {
            let ty = Thunk::written(&field.ty, &env);
            env = env.clone().with(self.unknown());
            (field, ty)
        };
        book.constructor(constructor).fields.iter().map(typed).collect()
    }

    /// The shape of each field of `constructor` in a value of type `ty`, or `None` for an erased one.
    pub fn of_fields(&mut self, constructor: CtorId, ty: &Thunk) -> Vec<Option<Shape>> {
        self.restart();
        let fields = self.book.constructor(constructor).fields.iter();
        let Some(Value::Data(_, params, _)) = self.head(ty) else {
            return fields.map(|field| is_live(field).then_some(Shape::Any)).collect();
        };
        self.fields(constructor, &params).into_iter().map(|(field, ty)| is_live(field).then(|| self.of(&ty))).collect()
    }

    /// Whether two records of type `ty` may hold different kinds of scalar, because of what their earlier fields are.
    pub fn varies(&mut self, constructor: CtorId, ty: &Thunk) -> bool {
        let depends = |(position, field): (u32, &Field)| {
            is_live(field) && field.ty.first_free_variable(|index| index.0 < position).is_some()
        };
        if !(0..).zip(self.book.constructor(constructor).fields.iter()).any(depends) {
            return false;
        }
        self.restart();
        let Some(Value::Data(_, params, _)) = self.head(ty) else { return true };
        let [one, other] = [(); 2].map(|()| self.fields(constructor, &params));
        one.iter().zip(&other).filter(|((field, _), _)| is_live(field)).any(|((_, one), (_, other))| {
            let is_known = match self.of(one) {
                Shape::Any => matches!(self.head(one), Some(Value::Equal(_) | Value::Pi(_) | Value::Kind(_))),
                shape => !shape.leaves().contains(&&Shape::Any),
            };
            !is_known && !self.same(one, other)
        })
    }

    /// A shape of at most `room` leaves, for a type that lies inside the types in `path`.
    fn shape(&mut self, ty: &Thunk, room: usize, path: &mut Vec<(DefId, Thunk)>) -> Shape {
        let (datatype, params) = match self.head(ty) {
            Some(Value::Data(datatype, params, _)) => (datatype, params),
            Some(Value::Stuck(stuck)) if let Head::Var(level) = stuck.head => {
                let param = self.params.iter().find(|param| param.0 == level);
                return param.map_or(Shape::Any, |param| Shape::Param(param.1));
            }
            _ => return Shape::Any,
        };
        if let Some(number) = self.book.number(datatype) {
            return Shape::Number(number);
        }
        if path.len() == Shape::DEEPEST
            || path.iter().any(|(outer, outer_ty)| *outer == datatype && self.same(outer_ty, ty))
        {
            return Shape::Any;
        }
        path.push((datatype, ty.clone()));
        let shape = self.of_datatype(datatype, &params, room, path);
        path.pop();
        shape
    }

    fn of_datatype(&mut self, datatype: DefId, params: &[Thunk], room: usize, path: &mut Vec<(DefId, Thunk)>) -> Shape {
        let book = self.book;
        let def = book.def(datatype);
        let constructors = def.datatype().map_or(&[][..], |datatype| &datatype.constructors);
        let has_no_data = |&constructor: &CtorId| !book.constructor(constructor).fields.iter().any(is_live);
        match (def.in_base.then_some(&*def.name), params, constructors) {
            (Some("Array" | "Tensor"), [cell, ..], _) => {
                Shape::Array(self.shape(cell, Shape::MOST_LEAVES, path).into())
            }
            (Some("Frozen" | "FrozenTensor"), [cell, ..], _) => {
                Shape::Frozen(self.shape(cell, Shape::MOST_LEAVES, path).into())
            }
            // A word is a list of bits in all but its type.
            (Some("Word.Con"), ..) => Shape::Any,
            (Some("Bool"), ..) => Shape::Bool,
            _ if constructors.iter().all(has_no_data) => Shape::Enum,
            (_, _, &[constructor]) => self.record(constructor, params, room, path),
            _ => Shape::Any,
        }
    }

    fn record(&mut self, constructor: CtorId, params: &[Thunk], room: usize, path: &mut Vec<(DefId, Thunk)>) -> Shape {
        let mut fields = self.fields(constructor, params);
        fields.retain(|(field, _)| is_live(field));
        Shape::record(constructor, &fields, room, |(_, ty), room| {
            if self.eval.spend().is_ok() { self.shape(ty, room, path) } else { Shape::Any }
        })
    }
}

/// The shapes of a constructor's run-time fields, for any parameters of its datatype.
pub(crate) fn declared_shapes(definitions: &Definitions, constructor: CtorId) -> Vec<Shape> {
    let (book, mut shapes) = (&definitions.book, Shapes::new(definitions));
    let datatype = book.constructor(constructor).datatype.and_then(|datatype| book.def(datatype).datatype());
    let params: Vec<_> = (0..datatype.map_or(0, |datatype| datatype.params)).map(|_| shapes.unknown()).collect();
    let fields = shapes.fields(constructor, &params);
    fields.iter().filter(|(field, _)| is_live(field)).map(|(_, ty)| shapes.of(ty)).collect()
}

pub(crate) fn is_live(field: &Field) -> bool {
    field.binder.quantity != Quantity::Erased
}
