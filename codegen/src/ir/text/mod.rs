//! The text form of the IR. An operation is a name, and attributes between angle brackets.

mod parse;
mod print;

use bend_net::{Axis, Prim};
pub use parse::ParseError;

use super::{Entry, Field, For, FunctionId, Level, Measure, Op, Par, Reindex, Routine};

const ROUTINE: &str = "machine.";
/// The operations whose one attribute is an axis.
fn along(axis: Axis) -> [(&'static str, Op); 6] {
    [
        ("extent", Op::Measure(Measure::Extent(axis))),
        ("stride", Op::Measure(Measure::Stride(axis))),
        ("subview", Op::Subview(axis)),
        ("step", Op::Reindex(Reindex::Step(axis))),
        ("without", Op::Reindex(Reindex::Without(axis))),
        ("unit", Op::Reindex(Reindex::Unit(axis))),
    ]
}

const WORDS: [(&str, Op); 7] = [
    ("cast", Op::Cast),
    ("select", Op::Select),
    ("undefined", Op::Undefined),
    ("pack", Op::Pack),
    ("check", Op::Check),
    ("slot", Op::Slot),
    ("loop", Op::Loop),
];

fn words<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn numbers<T: std::str::FromStr>(attributes: &[&str]) -> Option<Vec<T>> {
    attributes.iter().map(|word| word.parse().ok()).collect()
}

fn spell_fields(fields: &[Field]) -> Vec<String> {
    words(fields.iter().flat_map(|field| [field.cell_size, field.offset]))
}

fn read_fields(attributes: &[&str]) -> Option<Vec<Field>> {
    let numbers = numbers(attributes)?;
    let (pairs, []) = numbers.as_chunks() else { return None };
    Some(pairs.iter().map(|&[cell_size, offset]| Field { cell_size, offset }).collect())
}

impl Op {
    fn spell(&self, name_of: impl Fn(FunctionId) -> String) -> (String, Vec<String>) {
        let (name, attributes) = match self {
            Op::Prim(prim) => (prim.name(), Vec::new()),
            Op::Convert(conversion) => return (conversion.to_string(), Vec::new()),
            Op::Measure(Measure::Rank) => ("rank", Vec::new()),
            Op::Reindex(Reindex::Transpose) => ("transpose", Vec::new()),
            Op::Routine(routine) => return (format!("{ROUTINE}{routine}"), Vec::new()),
            Op::Table(entries) => ("table", words(entries.iter())),
            Op::Text(code_points) => ("text", words(code_points.iter())),
            Op::Lane(lane) => ("lane", words([lane])),
            &(Op::Measure(Measure::Extent(axis) | Measure::Stride(axis))
            | Op::Subview(axis)
            | Op::Reindex(Reindex::Step(axis) | Reindex::Without(axis) | Reindex::Unit(axis))) => {
                (along(axis).iter().find(|word| word.1 == *self).expect("these are listed").0, words([axis.0]))
            }
            Op::Load(field) => ("load", spell_fields(&[*field])),
            Op::Store(field) => ("store", spell_fields(&[*field])),
            Op::Atomic(prim, field) => ("atomic", [words([prim.name()]), spell_fields(&[*field])].concat()),
            Op::Schedule(schedule, numbers) => ("schedule", [words([schedule]), words(numbers)].concat()),
            Op::Buffer(bytes) => ("buffer", words([bytes])),
            Op::Call(callee) => ("call", vec![name_of(*callee)]),
            Op::Fork(callees, site) => ("fork", [words([site]), words(callees.iter().map(|&id| name_of(id)))].concat()),
            Op::Switch(keys) => ("switch", words(keys)),
            Op::For(For { level, is_independent, is_entered, is_unrolled }) => {
                let flags = [("independent", is_independent), ("entered", is_entered), ("unrolled", is_unrolled)];
                ("for", [words([level]), words(flags.iter().filter(|flag| *flag.1).map(|flag| flag.0))].concat())
            }
            Op::Par(Par { kind, cell }) => ("par", [words([kind]), spell_fields(cell)].concat()),
            _ => (WORDS.iter().find(|word| word.1 == *self).expect("the rest are listed").0, Vec::new()),
        };
        (name.to_owned(), attributes)
    }

    fn read(name: &str, attributes: &[&str], function: impl Fn(&str) -> Option<FunctionId>) -> Option<Op> {
        let only_field = || read_fields(attributes).filter(|fields| fields.len() == 1)?.pop();
        Some(match (name, attributes) {
            ("table", _) => Op::Table(numbers(attributes)?.into()),
            ("text", _) => Op::Text(numbers(attributes)?.into()),
            ("lane", [lane]) => Op::Lane(lane.parse().ok()?),
            ("rank", []) => Op::Measure(Measure::Rank),
            ("transpose", []) => Op::Reindex(Reindex::Transpose),
            (_, [axis]) if let Some(at) = along(Axis::FIRST).iter().position(|word| word.0 == name) => {
                along(Axis(axis.parse().ok()?))[at].1.clone()
            }
            ("load", _) => Op::Load(only_field()?),
            ("store", _) => Op::Store(only_field()?),
            ("atomic", [prim, field @ ..]) => Op::Atomic(Prim::named(prim)?, read_fields(field)?.pop()?),
            ("schedule", [schedule, rest @ ..]) => Op::Schedule(schedule.parse().ok()?, numbers(rest)?),
            ("buffer", [bytes]) => Op::Buffer(bytes.parse().ok()?),
            ("call", [callee]) => Op::Call(function(callee)?),
            ("fork", [site, callees @ ..]) => {
                Op::Fork(callees.iter().map(|name| function(name)).collect::<Option<_>>()?, site.parse().ok()?)
            }
            ("switch", _) => Op::Switch(numbers(attributes)?),
            ("for", [level, flags @ ..]) => Op::For(For {
                level: level.parse::<Level>().ok()?,
                is_independent: flags.contains(&"independent"),
                is_entered: flags.contains(&"entered"),
                is_unrolled: flags.contains(&"unrolled"),
            }),
            ("par", [kind, cell @ ..]) => Op::Par(Par { kind: kind.parse().ok()?, cell: read_fields(cell)? }),
            (_, []) if let Some(routine) = name.strip_prefix(ROUTINE) => Op::Routine(routine.parse::<Routine>().ok()?),
            (_, []) => (WORDS.iter().find(|word| word.0 == name).map(|word| word.1.clone()))
                .or_else(|| name.parse().ok().map(Op::Convert))
                .or_else(|| Prim::named(name).map(Op::Prim))?,
            _ => return None,
        })
    }
}

impl Entry {
    fn spell(self) -> (&'static str, Vec<String>) {
        match self {
            Entry::Reducer(def) => ("reducer", words([def])),
            Entry::Closure(def) => ("closure", words([def])),
            Entry::Curried(def) => ("curried", words([def])),
            Entry::Named => ("named", Vec::new()),
        }
    }

    fn read(name: &str, attributes: &[&str]) -> Option<Entry> {
        match (name, &numbers(attributes)?[..]) {
            ("reducer", &[def]) => Some(Entry::Reducer(def)),
            ("closure", &[def]) => Some(Entry::Closure(def)),
            ("curried", &[def]) => Some(Entry::Curried(def)),
            ("named", []) => Some(Entry::Named),
            _ => None,
        }
    }
}
