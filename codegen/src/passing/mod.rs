//! Passes views to a rule as words, and spares it returning those that its caller has.
//!
//! C passes and returns a record of four words through memory, and often reads it back in other pieces than it wrote.
//! Such a read waits for every store before it, which in a kernel is a row of cache misses. So the rule's name goes to
//! an inlined wrapper, which takes its views apart for the real function. It gets back only the owner of a view that is
//! handed back, which also shows the C compiler that the rest has not changed.

pub mod handed_back;

use super::convention::Conventions;
use super::text::{Lines, after_machine, c_type, pack_results, results_type, unpack_results};
use bend_net::{DefId, Type, Wire};

/// A function with a rule's parameters and results.
pub struct Function<'a> {
    pub conventions: &'a Conventions<'a>,
    pub id: DefId,
    pub name: &'a str,
    pub linkage: &'a str,
}

/// How a parameter reaches the real function.
struct Passage {
    arguments: String,
    params: String,
    /// The parameter again, from those.
    value: String,
}

impl Function<'_> {
    /// `write` gives its statements.
    pub fn define(&self, out: &mut Lines, write: impl FnOnce(&mut Lines)) {
        out.open(self.conventions.signature(self.id, "HOT", &format!("body_{}", self.name)));
        write(out);
        out.close();
        let passages: Vec<_> =
            self.conventions.book.def(self.id).param_wires().map(|wire| self.passage(wire)).collect();
        self.define_real(out, &passages);
        self.define_wrapper(out, &passages);
    }

    fn passage(&self, wire: Wire) -> Passage {
        match self.conventions.book.def(self.id).wires[wire.index()] {
            // Its owner is a box that holds the rest. Where the function may be inlined, loads would hide what is
            // steady. That includes the strip of a scan in place, whose view has no box.
            Type::Frozen if self.linkage != "FN" => Passage {
                arguments: format!("{wire}.owner"),
                params: format!("Term box_{wire}"),
                value: format!("Machine_unbox_view(m, box_{wire})"),
            },
            Type::Frozen | Type::Array => Passage {
                arguments: format!("{wire}.owner, {wire}.first, View_shape({wire}), View_layout({wire})"),
                params: format!("Term owner_{wire}, Addr first_{wire}, u64 shape_{wire}, u64 layout_{wire}"),
                value: format!("View_from_fields(owner_{wire}, first_{wire}, shape_{wire}, layout_{wire})"),
            },
            ty => Passage {
                arguments: wire.to_string(),
                params: format!("{} {wire}", c_type(ty)),
                value: wire.to_string(),
            },
        }
    }

    fn define_real(&self, out: &mut Lines, passages: &[Passage]) {
        let Function { conventions, id, name, linkage } = *self;
        let types = returned_types(conventions, id);
        let params = after_machine(passages.iter().map(|passage| &passage.params));
        let values = after_machine(passages.iter().map(|passage| &passage.value));
        let returned = |(result, param): (String, &Option<Wire>)| result + param.map_or("", |_| ".owner");
        let results = unpack_results("results", types.len()).into_iter().zip(conventions.handed_back(id)).map(returned);

        out.open(format!("{linkage} {} real_{name}(Machine *m{params})", results_type(&types)));
        out.line(format!("{} results = body_{name}(m{values});", results_type(&conventions.book.def(id).results)));
        out.line(format!("return {};", pack_results(&types, &results.collect::<Vec<_>>())));
        out.close();
    }

    fn define_wrapper(&self, out: &mut Lines, passages: &[Passage]) {
        let Function { conventions, id, name, .. } = *self;
        let types = returned_types(conventions, id);
        let arguments = after_machine(passages.iter().map(|passage| &passage.arguments));
        let mut results = unpack_results("results", types.len());

        out.open(conventions.signature(id, "HOT", name));
        out.line(format!("{} results = real_{name}(m{arguments});", results_type(&types)));
        for (result, param) in results.iter_mut().zip(conventions.handed_back(id)) {
            if let Some(param) = param {
                out.line(format!("{param}.owner = {};", std::mem::replace(result, param.to_string())));
            }
        }
        out.line(format!("return {};", pack_results(&conventions.book.def(id).results, &results)));
        out.close();
    }
}

/// What the real function gives.
pub fn returned_types(conventions: &Conventions, id: DefId) -> Vec<Type> {
    let results = conventions.book.def(id).results.iter().zip(conventions.handed_back(id));
    results.map(|(&ty, param)| if param.is_some() { Type::Any } else { ty }).collect()
}
