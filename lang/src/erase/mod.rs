//! Checked code to the form that runs: types and proofs are dropped, calls are saturated and variables get shapes.

mod body;
mod call;
mod interface;
mod printable;
mod select;
mod shape;
mod tensor;

use std::rc::Rc;

pub(crate) use interface::{Recursions, interface};
pub(crate) use printable::{is_action, is_printable};
use rustc_hash::FxHashMap;
pub(crate) use shape::{declared_shapes, is_live};

use self::body::Eraser;
use self::shape::Shapes;
use crate::check::{Instances, derive};
use crate::diagnostic::Result;
use crate::eval::{Definitions, Env, Thunk};
use crate::stack::roomy;
use crate::term::{Form, Function, Quantity, Term};
use crate::typed::{Body, Code, DefId, Shape, Signature, Site, Variable};

/// Elaborates defs as they are asked for, and remembers them.
pub(crate) struct Elaborator {
    instances: Instances,
    conventions: FxHashMap<DefId, Rc<Convention>>,
    bodies: FxHashMap<DefId, Rc<Body>>,
    /// The bodies of the defs that may be other names for operations on tensors. One that is being elaborated has none.
    spellings: FxHashMap<DefId, Option<Rc<Body>>>,
}

/// How a def is called.
pub(crate) struct Convention {
    pub signature: Rc<Signature>,
    /// The name of each parameter that a call must supply, or `None` for an erased one.
    params: Vec<Option<String>>,
    /// The positions of the parameters that are types.
    types: Vec<usize>,
    /// Whether its result is a type or a proof, so that it never has to run.
    is_static: bool,
    is_action: bool,
}

impl Drop for Elaborator {
    /// A body is as deep as its source, or as a list literal is long.
    fn drop(&mut self) {
        roomy(|| self.bodies.clear());
    }
}

impl Convention {
    pub fn is_constant(&self) -> bool {
        self.params.is_empty()
    }
}

impl Elaborator {
    pub fn new(instances: Instances) -> Self {
        let (conventions, bodies, spellings) = Default::default();
        Self { instances, conventions, bodies, spellings }
    }

    pub fn convention(&mut self, definitions: &Definitions, def: DefId) -> Rc<Convention> {
        self.conventions.entry(def).or_insert_with(|| Rc::new(convention(definitions, &self.instances, def))).clone()
    }

    pub fn body(&mut self, definitions: &Definitions, def: DefId) -> Result<Rc<Body>> {
        if let Some(body) = self.bodies.get(&def) {
            return Ok(body.clone());
        }
        let convention = self.convention(definitions, def);
        let params = convention.params.iter().flatten().zip(&convention.signature.params);
        let variables = params
            .map(|(name, shape)| Variable { name: name.clone(), site: Site::default(), shape: shape.clone() })
            .collect();
        let body = Rc::new(match derive(definitions, &mut self.instances, def)? {
            Some(derivation) => Eraser::new(definitions, self, variables).def(&convention, &derivation),
            None => {
                let code = if convention.is_action { Code::Effect } else { Code::Primitive };
                Body { variables, code, varying: Vec::new() }
            }
        });
        self.bodies.insert(def, body.clone());
        Ok(body)
    }
}

/// A call supplies the parameters that both the `def` line and the type's own text show. Any more are taken by lambdas.
fn convention(definitions: &Definitions, instances: &Instances, def: DefId) -> Convention {
    let book = &definitions.book;
    let instance = instances.get(book, def);
    let entry = book.def(instance.map_or(def, |(_, instance)| instance.template));
    let function: &Function = entry.function().expect("only defs and laws are called");
    let (name, mut ty, arity): (_, &Term, _) = match instance {
        Some((number, instance)) => (format!("{}~{number}", entry.name), &instance.ty, instance.arity),
        None => (entry.name.to_string(), &function.ty, function.body().map_or(u32::MAX, |_| function.arity)),
    };
    let mut shapes = Shapes::new(definitions);
    let (mut env, mut names, mut params, mut types) = (Env::default(), Vec::new(), Vec::new(), Vec::new());
    while let Form::Pi(binder, domain, result) = ty.form()
        && names.len() < arity as usize
    {
        let (is_live, domain) = (binder.quantity != Quantity::Erased, Thunk::written(domain, &env));
        let is_type = shapes.is_kind(&domain);
        types.extend(is_type.then_some(names.len()));
        names.push(is_live.then(|| book.name(*binder).to_owned()));
        params.extend(is_live.then(|| shapes.of(&domain)));
        (ty, env) = (result, env.with(if is_type { shapes.param() } else { shapes.unknown() }));
    }
    let result = Thunk::written(ty, &env);
    let signature = Signature {
        original: def,
        name,
        site: Site(entry.span),
        in_base: entry.in_base,
        is_helper: entry.is_helper,
        is_unsafe: function.is_unsafe,
        is_in_place: function.is_in_place,
        types: (0..types.len()).map(Shape::Param).collect(),
        params,
        result: shapes.of(&result),
    };
    let is_action = matches!(*ty.spine().0.form(), Form::Global(head) if book.base_def("IO") == Some(head));
    Convention { signature: Rc::new(signature), params: names, types, is_static: shapes.is_static(&result), is_action }
}
