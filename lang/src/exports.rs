//! The defs of a program's entry file, as functions for another language to call.

use bend_net::interface::{Passing, Signature, Type};

use crate::Checked;
use crate::diagnostic::Failure;
use crate::erase::{Recursions, interface};
use crate::lower::lower_exports;
use crate::ownership::{Scope, from_outside, given_back};
use crate::specialise::Specialised;
use crate::stack::roomy;
use crate::typed::DefId;

/// A def that cannot be called from outside.
#[derive(Clone, Debug)]
pub struct Unexported {
    pub name: String,
    /// A clause, such as "its result has a function in it".
    pub reason: String,
}

impl Checked {
    fn own_defs(&self) -> impl Iterator<Item = DefId> {
        let book = self.book();
        book.order.iter().filter(|step| step.gives_body).map(|step| step.def).filter(|&def| {
            let def = book.def(def);
            let is_in_entry = book.sources.file(def.span).is_some_and(|file| file.namespace.is_empty());
            is_in_entry && !def.in_base && !def.is_helper && def.function().is_some_and(|it| it.body().is_some())
        })
    }

    /// In the order of the file.
    pub fn exports(&self) -> (Vec<Signature>, Vec<Unexported>) {
        let (mut defs, mut signatures, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let mut recursions = Recursions::default();
        for def in self.own_defs() {
            let signature = match self.book().has_base {
                true => roomy(|| interface(self.definitions(), def, &mut recursions)),
                false => Err("the program does not import Base".into()),
            };
            match signature {
                Ok(signature) => {
                    defs.push((def, signature.is_action));
                    signatures.push(signature);
                }
                Err(reason) => others.push(Unexported { name: self.book().def(def).name.to_string(), reason }),
            }
        }
        let given_back = roomy(|| given_back(self, &Scope::of(self.book()), &self.book().sources, &defs));
        for (signature, given_back) in signatures.iter_mut().zip(given_back) {
            for (param, views) in signature.params.iter_mut().zip(given_back) {
                let owned = always_held(&mut param.ty);
                if owned.len() == views.len() {
                    let given_back = owned.into_iter().zip(views).filter(|&(_, is_held)| is_held);
                    given_back.for_each(|(passing, _)| *passing = Passing::InPlace);
                }
            }
        }
        (signatures, others)
    }

    /// The nets of some of the [`Checked::exports`], and of all that they reach.
    pub fn lower_exports(&self, signatures: &[Signature], is_for_device: bool) -> Result<bend_net::Book, Failure> {
        let named = |signature: &Signature| self.own_defs().find(|&def| *self.book().def(def).name == signature.name);
        let defs: Vec<_> = signatures.iter().map(|signature| named(signature).expect("it is an export")).collect();
        let book = roomy(|| {
            // What is proved of the program's own calls need not hold of another caller's.
            let facts = from_outside(self, &Scope::of(self.book()), &self.book().sources, &defs);
            let mut program = Specialised::new(self, &defs);
            program.grid_ways = if is_for_device { self.grid_choices() } else { Vec::new() };
            lower_exports(&program, &facts, &defs, signatures, is_for_device)
        });
        self.all_compiled().map(|()| book)
    }
}

/// The owned tensors that every value of a type has.
fn always_held(ty: &mut Type) -> Vec<&mut Passing> {
    match ty {
        Type::Tensor(tensor) => Vec::from_iter(Some(&mut tensor.passing).filter(|it| **it == Passing::Owned)),
        Type::List(_) | Type::Maybe(_) => Vec::new(),
        Type::Data(data) if data.variants.len() > 1 => Vec::new(),
        _ => ty.parts_mut().into_iter().flat_map(always_held).collect(),
    }
}
