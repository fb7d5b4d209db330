//! The types of generated programs.

use std::fmt;
use std::rc::Rc;

use super::Generator;
use super::code::{commas, indent};
use super::number::Number;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Number(Number),
    Data(Rc<Datatype>, Vec<Type>),
    Function(Rc<Type>, Rc<Type>),
    View(View, Rc<Type>),
    /// The type parameter of a generic def. It is `Data`.
    Variable,
    /// Only in the fields of a datatype: one of its parameters, and the datatype itself.
    Parameter(usize),
    Itself,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum View {
    Array,
    Slice,
    Tile,
    Frozen,
    FrozenSlice,
}

#[derive(PartialEq)]
pub(super) struct Datatype {
    /// With `$0` and `$1` for the arguments.
    pub spelling: String,
    pub is_data: bool,
    /// The first does not recur.
    pub constructors: Vec<(String, Vec<Type>)>,
}

pub(super) const U32: Type = Type::Number(Number::U32);
pub(super) const NAT: Type = Type::Number(Number::Nat);
const FIRST: Type = Type::Parameter(0);

impl View {
    pub fn is_frozen(self) -> bool {
        matches!(self, View::Frozen | View::FrozenSlice)
    }

    pub fn of(self, cell: &Type) -> Type {
        Type::View(self, Rc::new(cell.clone()))
    }
}

fn base(spelling: &str, is_data: bool, constructors: &[(&str, &[Type])], arguments: &[&Type]) -> Type {
    let constructors = constructors.iter().map(|&(name, fields)| (name.to_owned(), fields.to_vec())).collect();
    let spelling = spelling.replace("$q", if is_data { "&2" } else { "&1" });
    Type::Data(Rc::new(Datatype { spelling, is_data, constructors }), arguments.iter().copied().cloned().collect())
}

impl Type {
    pub fn boolean() -> Type {
        base("Bool", true, &[("False", &[]), ("True", &[])], &[])
    }

    pub fn string() -> Type {
        let character = base("Char", true, &[("Chr", &[U32])], &[]);
        base("String", true, &[("SNil", &[]), ("SCon", &[character, Type::Itself])], &[])
    }

    pub fn list(item: &Type, is_data: bool) -> Type {
        base("List<$q, $0>", is_data, &[("Nil", &[]), ("Con", &[FIRST, Type::Itself])], &[item])
    }

    pub fn maybe(item: &Type, is_data: bool) -> Type {
        base("Maybe<$q, $0>", is_data, &[("None", &[]), ("Some", &[FIRST])], &[item])
    }

    pub fn pair(first: &Type, second: &Type, is_data: bool) -> Type {
        let spelling = if is_data { "Sigma<&2, &2, $0, (_ => $1)>" } else { "($0 & $1)" };
        base(spelling, is_data, &[("Tuple", &[FIRST, Type::Parameter(1)])], &[first, second])
    }

    /// One type, or nested pairs.
    pub fn tuple(parts: &[Type]) -> Type {
        parts.iter().cloned().rev().reduce(|rest, part| Type::pair(&part, &rest, false)).expect("a tuple has parts")
    }

    pub fn function(from: &Type, to: &Type) -> Type {
        Type::Function(Rc::new(from.clone()), Rc::new(to.clone()))
    }

    pub fn is_data(&self) -> bool {
        match self {
            Type::Data(datatype, _) => datatype.is_data,
            Type::View(view, _) => view.is_frozen(),
            Type::Function(..) => false,
            _ => true,
        }
    }

    /// The quantity that Base's generic defs take before a container of this kind.
    pub fn quantity(&self) -> &'static str {
        if self.is_data() { "&2" } else { "&1" }
    }

    /// The argument of a datatype of Base, such as `List`.
    pub fn item_of(&self, name: &str) -> Option<Type> {
        let Type::Data(datatype, arguments) = self else { return None };
        datatype.spelling.starts_with(name).then(|| arguments[0].clone())
    }

    /// This type, and all that are written within it.
    pub fn parts(&self) -> Vec<Type> {
        let inner = match self {
            Type::Data(_, arguments) => arguments.iter().collect(),
            Type::Function(from, to) => vec![&**from, &**to],
            Type::View(_, cell) => vec![&**cell],
            _ => vec![],
        };
        [self.clone()].into_iter().chain(inner.into_iter().flat_map(Type::parts)).collect()
    }

    pub fn is_closed(&self) -> bool {
        !self.parts().contains(&Type::Variable)
    }

    fn rewritten(&self, rule: &impl Fn(&Type) -> Option<Type>) -> Type {
        rule(self).unwrap_or_else(|| match self {
            Type::Data(datatype, arguments) => {
                Type::Data(datatype.clone(), arguments.iter().map(|argument| argument.rewritten(rule)).collect())
            }
            Type::Function(from, to) => Type::function(&from.rewritten(rule), &to.rewritten(rule)),
            Type::View(view, cell) => view.of(&cell.rewritten(rule)),
            _ => self.clone(),
        })
    }

    pub fn replacing(&self, old: &Type, new: &Type) -> Type {
        self.rewritten(&|part| (part == old).then(|| new.clone()))
    }

    /// The names of its constructors and the types of their fields, if it is a datatype.
    pub fn constructors(&self) -> Vec<(String, Vec<Type>)> {
        let Type::Data(datatype, arguments) = self else { return Vec::new() };
        let rule = |part: &Type| match part {
            Type::Parameter(index) => Some(arguments[*index].clone()),
            Type::Itself => Some(self.clone()),
            _ => None,
        };
        let fields = |fields: &[Type]| fields.iter().map(|field| field.rewritten(&rule)).collect();
        datatype.constructors.iter().map(|(name, declared)| (name.clone(), fields(declared))).collect()
    }

    pub fn is_tree(&self) -> bool {
        self.constructors().iter().any(|(_, fields)| fields.iter().filter(|field| *field == self).count() > 1)
    }

    /// Whether a def can recur on it.
    pub fn is_recursive(&self) -> bool {
        matches!(self, &NAT | Type::View(View::Array, _))
            || self.constructors().iter().any(|(_, fields)| fields.contains(self))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Number(number) => write!(f, "{number:?}"),
            Type::Data(datatype, arguments) => {
                let fill = |text: String, (index, argument): (usize, &Type)| {
                    text.replace(&format!("${index}"), &argument.to_string())
                };
                f.write_str(&arguments.iter().enumerate().fold(datatype.spelling.clone(), fill))
            }
            Type::Function(from, to) => write!(f, "({from} -> {to})"),
            Type::View(view, cell) => write!(f, "{view:?}<{cell}>"),
            Type::Variable | Type::Parameter(_) => f.write_str("A"),
            Type::Itself => f.write_str("ITSELF"),
        }
    }
}

impl Generator {
    /// A type of the program's palette or a simple one. Few types in a program make for many values of each.
    pub(super) fn some_type(&mut self, must_be_data: bool) -> Type {
        let fits = |ty: &Type| !must_be_data || ty.is_data();
        let mut known: Vec<_> = self.palette.iter().filter(|ty| fits(ty)).cloned().collect();
        known.extend(self.scope.types().filter(|ty| !ty.is_closed() && fits(ty)));
        match self.choose.weighted(&[2, usize::from(self.palette.len() > 1), if known.is_empty() { 0 } else { 14 }]) {
            0 => Type::Number(self.some_number()),
            1 => Type::boolean(),
            _ => self.choose.pick(&known),
        }
    }

    /// A type for the palette, made of those that are there already.
    pub(super) fn new_type(&mut self) -> Type {
        let (views, closures) = (self.features.views, self.features.closures);
        let is_data = !self.choose.chance(30);
        match self.choose.weighted(&[3, 8, 1, 1, 1, 4 * usize::from(closures), 14 * usize::from(views)]) {
            0 => Type::list(&self.some_type(is_data), is_data),
            1 => self.new_datatype(is_data),
            2 => Type::maybe(&self.some_type(is_data), is_data),
            3 => Type::pair(&self.some_type(is_data), &self.some_type(is_data), is_data),
            4 => Type::string(),
            5 => Type::function(&self.some_type(false), &self.some_type(false)),
            _ => {
                let view = [View::Array, View::Slice, View::Tile, View::Frozen, View::FrozenSlice];
                let view = view[self.choose.weighted(&[4, 4, 2, 1, 1])];
                view.of(&match self.choose.chance(30) {
                    true => self.some_type(view != View::Array),
                    false => Type::Number(self.some_number()),
                })
            }
        }
    }

    fn new_datatype(&mut self, is_data: bool) -> Type {
        let name = self.fresh_name("T");
        let arguments = if self.choose.chance(40) { vec![self.some_type(true)] } else { vec![] };
        let mut constructors = Vec::new();
        for index in 0..1 + self.choose.weighted(&[1, 7, 4, 1, 1]) {
            // A record of more than 16 fields is spread over wires only if they are all numbers.
            let count =
                [0, 1, 2, 3, 4, 6, 17][self.choose.weighted(&[if index == 0 { 16 } else { 3 }, 12, 20, 20, 8, 3, 1])];
            let field = |_| match self.choose.weighted(&[4, 4 * arguments.len(), 8 * index.min(1), 2]) {
                0 => Type::Number(self.some_number()),
                1 => FIRST,
                2 if count < 6 => Type::Itself,
                2 => U32,
                _ => self.some_type(is_data),
            };
            constructors.push((format!("{name}{}", char::from(b'a' + index as u8)), (0..count).map(field).collect()));
        }
        let [spelling, head, itself] = ["<$0>", "<-A: Data>", "<A>"]
            .map(|parameters| format!("{name}{}", if arguments.is_empty() { "" } else { parameters }));
        let line = |(name, fields): &(String, Vec<Type>)| {
            let fields = commas(fields.iter().enumerate().map(|(index, field)| format!("f{index}: {field}")));
            indent(&format!("{name}{{{fields}}}").replace("ITSELF", &itself))
        };
        let lines: Vec<_> = constructors.iter().map(line).collect();
        let kind = if is_data { "Data" } else { "Type" };
        self.declarations.push(format!("type {head} is {kind}:\n{}", lines.join("\n")));
        Type::Data(Rc::new(Datatype { spelling, is_data, constructors }), arguments)
    }
}
