//! From checked code to nets.
//!
//! Numbers and views get typed wires. Small records, tuples among them, become one wire a field wherever their shape is
//! known, so they cost no allocation. Lambdas and the branches of a parallel let are lifted to definitions. Only what
//! `main` reaches is lowered.

mod array;
mod builder;
mod bulk;
mod call_graph;
mod cell;
mod constructor;
mod export;
mod expr;
mod lift;
mod pattern;
mod range;
mod run;
mod tail_calls;
mod tensor;
mod value;

use bend_net::{Book, Known, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::RangeParts;
use crate::ownership::Facts;
use crate::typed::{Code, CtorId, DefId, Program, Shape, Signature, Site, Uses, Var};
use builder::Builder;
use call_graph::CallGraph;
pub(crate) use export::lower_exports;

/// What `main` gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    Value,
    Action,
}

/// A Book in which a wire may still have any number of consumers. Unless it `offloads`, `f!(..)` is a plain call.
pub(crate) fn lower(program: &dyn Program, facts: &Facts, main: DefId, entry: Entry, offloads: bool) -> Book {
    let mut lowering = Lowering::new(program, facts, &[main], offloads);
    lowering.book.is_for_device = offloads;
    lowering.book.main = lowering.define("start".into(), &[], |builder, _| {
        let value = builder.call(main, Vec::new());
        vec![builder.port(&value, Type::Any)]
    });
    if entry == Entry::Action {
        lowering.define_finish();
    }
    lowering.finish()
}

/// A call of a def of Base in the program's own text. A def of Base that may stop the run is lowered once for each
/// that leads to it, so that the stop names that call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BaseCall {
    site: Site,
    callee: DefId,
    origin: bend_net::Origin,
}

struct Lowering<'a> {
    program: &'a dyn Program,
    facts: &'a Facts,
    offloads: bool,
    /// The def whose code is being lowered.
    current: Option<DefId>,
    /// The call that leads to it, if it is such a def of Base.
    entry: Option<BaseCall>,
    /// Of its lambdas and branches: see [`Uses::free`].
    free_variables: FxHashMap<Var, Vec<Var>>,
    /// Of that def's agents. Base's have none, so that once inlined they count as their caller's.
    origin: bend_net::Origin,
    origins: FxHashMap<(DefId, Site), bend_net::Origin>,
    book: Book,
    defs: FxHashMap<(DefId, Option<BaseCall>), bend_net::DefId>,
    pending: Vec<(DefId, Option<BaseCall>)>,
    constructors: FxHashMap<CtorId, bend_net::CtorId>,
    sites: FxHashMap<(Option<BaseCall>, Site), bend_net::Port>,
    texts: FxHashMap<String, bend_net::Port>,
    call_graph: CallGraph,
    gives_term: FxHashSet<DefId>,
}

impl<'a> Lowering<'a> {
    fn new(program: &'a dyn Program, facts: &'a Facts, roots: &[DefId], offloads: bool) -> Self {
        let call_graph = CallGraph::of(program, roots);
        let mut lowering = Lowering {
            program,
            facts,
            offloads,
            current: None,
            entry: None,
            free_variables: FxHashMap::default(),
            origin: bend_net::Origin::default(),
            origins: FxHashMap::default(),
            book: Book::default(),
            defs: FxHashMap::default(),
            pending: Vec::new(),
            constructors: FxHashMap::default(),
            sites: FxHashMap::default(),
            texts: FxHashMap::default(),
            gives_term: tail_calls::must_give_term(&call_graph),
            call_graph,
        };
        lowering.book.aliases_arrays = roots.iter().any(|&root| program.relies_on_unsafe(root));
        lowering
    }

    fn define_finish(&mut self) {
        let emit = |builder: &mut Builder, result| vec![builder.agent(Op::Make(Known::Emit.into()), result, Type::Any)];
        self.book.finish = Some(self.define("finish".into(), &[Type::Any], emit));
    }

    /// Lowers all that the roots reach.
    fn finish(mut self) -> Book {
        while let Some((def, entry)) = self.pending.pop() {
            self.entry = entry;
            self.lower_def(def);
        }
        self.book
    }

    /// The number of a def's net, which will be lowered if it has not been.
    fn def_id(&mut self, def: DefId) -> bend_net::DefId {
        let copy = (def, self.entry.filter(|_| self.call_graph.may_stop.contains(&def)));
        *self.defs.entry(copy).or_insert_with(|| {
            self.pending.push(copy);
            self.book.defs.push(bend_net::Def::default());
            bend_net::DefId(self.book.defs.len() as u32 - 1)
        })
    }

    fn result_shape(&self, def: DefId) -> Shape {
        if self.gives_term.contains(&def) { Shape::Any } else { self.program.signature(def).result.clone() }
    }

    fn constructor_id(&mut self, constructor: CtorId) -> bend_net::CtorId {
        if let Some(&id) = self.constructors.get(&constructor) {
            return id;
        }
        let declared = self.program.constructor(constructor);
        let known = Book::known(&declared.name).filter(|_| declared.in_base);
        let id = known.unwrap_or_else(|| {
            if declared.is_enum {
                return self.book.declare_enum(declared.name.clone());
            }
            // The event loop reads and makes some of Base's constructors, and knows only their plain form.
            let shapes = if declared.in_base {
                vec![Shape::Any; declared.fields]
            } else {
                self.program.field_shapes(constructor)
            };
            self.book.declare(declared.name.clone(), shapes.iter().map(value::wire_type).collect())
        });
        self.constructors.insert(constructor, id);
        id
    }

    /// Comes before a call is made. It gives the entry to go back to.
    fn enter_base(&mut self, callee: DefId, site: Site) -> Option<BaseCall> {
        let outer = self.entry;
        if self.call_graph.may_stop.contains(&callee) && self.program.locate(site).is_some() {
            self.entry = Some(BaseCall { site, callee, origin: self.origin_at(site) });
        }
        outer
    }

    /// The number by which a fail-stop names a place in the source.
    fn site(&mut self, site: Site) -> bend_net::Port {
        if let Some(&number) = self.sites.get(&(self.entry, site)) {
            return number;
        }
        let from_outside = || {
            let BaseCall { site, callee, .. } = self.entry?;
            let signature = self.program.signature(callee);
            let name = signature.declared_name().trim_start_matches("$run.").trim_end_matches('$');
            Some(format!("{} (inside `{name}`)", self.program.locate(site)?))
        };
        let place = self.program.locate(site).or_else(from_outside);
        // No site at all would say that the agent cannot fail.
        let number = self.text(place.unwrap_or_else(|| "a place in Base".into()));
        self.sites.insert((self.entry, site), number);
        number
    }

    /// The number of a place or of a message.
    fn text(&mut self, text: String) -> bend_net::Port {
        *self.texts.entry(text).or_insert_with_key(|text| {
            self.book.sites.push(text.clone());
            bend_net::Port::u32(self.book.sites.len() as u32)
        })
    }

    /// For the agents of the current def that a report puts at this site. The copies of a def share it.
    fn origin_at(&mut self, site: Site) -> bend_net::Origin {
        let Some(signature) = self.current.map(|def| self.program.signature(def)) else { return self.origin };
        *self.origins.entry((signature.original, site)).or_insert_with(|| {
            self.book.add_origin(bend_net::Source { def: signature.name.clone(), place: self.program.locate(site) })
        })
    }

    fn add(&mut self, def: bend_net::Def) -> bend_net::DefId {
        self.book.defs.push(def);
        bend_net::DefId(self.book.defs.len() as u32 - 1)
    }

    /// Adds a definition that no source text has, and that gives one term.
    fn define(
        &mut self,
        name: String,
        params: &[Type],
        body: impl FnOnce(&mut Builder, Vec<bend_net::Port>) -> Vec<bend_net::Port>,
    ) -> bend_net::DefId {
        let mut builder = Builder::new(self, name, &[]);
        let params = params.iter().map(|&ty| builder.param(ty)).collect();
        let results = body(&mut builder, params);
        let def = builder.finish(results, &Shape::Any);
        self.add(def)
    }

    /// A copy's name ends in the shapes of its types, as `mirror$U32` does.
    fn name_of(&self, def: DefId, signature: &Signature) -> String {
        let suffix = |shape: &Shape| match shape {
            Shape::Any | Shape::Param(_) => "$any".to_owned(),
            Shape::Number(number) => format!("${}", number.type_name()),
            Shape::Bool => "$Bool".to_owned(),
            Shape::Enum => "$enum".to_owned(),
            Shape::Array(_) => "$array".to_owned(),
            Shape::Frozen(_) => "$frozen".to_owned(),
            Shape::Record(constructor, _) => format!("${}", self.program.constructor(*constructor).name),
        };
        let types = signature.types.iter().filter(|_| def != signature.original);
        signature.name.clone() + &types.map(suffix).collect::<String>()
    }

    fn lower_def(&mut self, def: DefId) {
        let (signature, body, shape) = (self.program.signature(def), self.program.body(def), self.result_shape(def));
        self.current = Some(def);

        self.origin = if signature.in_base { bend_net::Origin::default() } else { self.origin_at(signature.site) };
        let name = self.name_of(def, &signature);
        let mut builder = Builder::new(self, name, &body.variables);
        let params: Vec<_> = signature.params.iter().map(|shape| builder.params(shape)).collect();
        let result = match &body.code {
            Code::Expr(expr) => {
                builder.lowering.free_variables = Uses::of(expr).free;
                builder.body(params, expr, &shape)
            }
            Code::Effect => builder.effect(&signature, &params),
            // Base uses such a law only in the model of an operation that the machine has.
            Code::Primitive => builder.fail(&shape),
        };
        let results = builder.flatten(&result, &shape);
        let lowered = builder.finish(results, &shape);
        let id = self.defs[&(def, self.entry)];
        self.book.defs[id.index()] = lowered;
        if let Some(parts) = RangeParts::of(self.program, def) {
            self.describe_range(def, id, &parts);
        }
    }
}
