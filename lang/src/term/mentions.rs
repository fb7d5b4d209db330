//! Which declarations mention which, in any part, live or dead.

use rustc_hash::FxHashSet;

use super::{Book, DefKind, Form, Term};
use crate::typed::DefId;

impl Book {
    /// The defs that the program declares, in order of first declaration.
    pub fn own_defs(&self) -> impl Iterator<Item = DefId> {
        self.order.iter().filter(|step| step.gives_type && !self.def(step.def).in_base).map(|step| step.def)
    }

    /// The types and the body that make up a declaration.
    pub fn terms_of(&self, def: DefId) -> Vec<&Term> {
        match &self.def(def).kind {
            DefKind::Function(function) => [&function.ty].into_iter().chain(function.body()).collect(),
            DefKind::Datatype(datatype) => {
                let fields = datatype.constructors.iter().flat_map(|&id| self.constructor(id).fields.iter());
                fields.map(|field| &field.ty).chain([&datatype.ty]).collect()
            }
            DefKind::Constant { .. } | DefKind::Undeclared => Vec::new(),
        }
    }

    /// Visits each name in a declaration, with the term that has it. A constructor stands for its datatype.
    pub fn each_mention(&self, def: DefId, mut visit: impl FnMut(DefId, &Term)) {
        for whole in self.terms_of(def) {
            whole.visit(|term, _| match *term.form() {
                Form::Global(other) | Form::Data(other, ..) => visit(other, term),
                Form::Constructor(id, _) if let Some(datatype) = self.constructor(id).datatype => visit(datatype, term),
                _ => {}
            });
        }
    }

    /// Whether a def is `@unsafe`, or mentions one that is, however indirectly.
    pub fn relies_on_unsafe(&self, root: DefId) -> bool {
        let (mut pending, mut seen) = (vec![root], FxHashSet::from_iter([root]));
        while let Some(def) = pending.pop() {
            if self.def(def).taints() {
                return true;
            }
            self.each_mention(def, |other, _| pending.extend(seen.insert(other).then_some(other)));
        }
        false
    }

    /// For each def, those that mention it. Covers all that the program's own defs reach. A def also counts as
    /// mentioning its `twin`.
    pub fn mentioned_by(&self, twin: impl Fn(DefId) -> Option<DefId>) -> Vec<Vec<DefId>> {
        let mut mentioned_by = vec![Vec::new(); self.defs.entries.len()];
        let mut is_walked = vec![false; self.defs.entries.len()];
        let mut pending: Vec<_> = self.own_defs().collect();
        while let Some(def) = pending.pop() {
            if std::mem::replace(&mut is_walked[def.0 as usize], true) {
                continue;
            }
            let mut mention = |other: DefId| {
                if mentioned_by[other.0 as usize].last() != Some(&def) {
                    mentioned_by[other.0 as usize].push(def);
                    pending.push(other);
                }
            };
            twin(def).into_iter().for_each(&mut mention);
            self.each_mention(def, |other, _| mention(other));
        }
        mentioned_by
    }
}
