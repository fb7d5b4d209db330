//! Which `par` agents get a job, and how it calls their parts.

use bend_net::{Access, Book, Cell, DefId, Op, Par, ParKind, Prim, Type, ViewOp};
use rustc_hash::FxHashMap;

use crate::convention::Conventions;
use crate::number::stored;
use crate::text::{c_type, convert, results_type, unpack_results};

/// The kinds that `cuda/bulk/` has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Tabulate,
    Update,
    Reduce,
    ReduceSegments,
    Scan,
    ScanInPlace,
    Histogram,
    Scatter,
}

pub struct Kernel<'a> {
    pub conventions: &'a Conventions<'a>,
    /// The agent's model.
    pub id: DefId,
    pub par: &'a Par,
    pub kind: Kind,
    /// The body's results.
    pub value: &'a [Type],
    /// The view whose cells the job loads itself. The body loads those of the others.
    pub source: Option<usize>,
    /// The inputs that go in the job's environment, by their numbers: those other views, and the agent's environment.
    pub env: Vec<(usize, Type)>,
    /// The operator, if any order and bracketing gives its result.
    pub reorders: Option<Prim>,
    /// The agents that one index costs, wiring aside.
    pub size: usize,
}

fn wire(cell: Option<Cell>) -> Option<Type> {
    if let Some(Cell::Wire(ty)) = cell { Some(ty) } else { None }
}

impl<'a> Kernel<'a> {
    pub fn of(conventions: &'a Conventions<'a>, par: &'a Par) -> Option<Kernel<'a>> {
        let book = conventions.book;
        let written: Vec<_> = par.views.iter().copied().filter(|view| !view.is_read()).collect();
        let kind = match (par.kind, &written[..]) {
            (ParKind::Map, [Access::Write(_)]) => Kind::Tabulate,
            (ParKind::Map, [Access::Update(_)]) => Kind::Update,
            (ParKind::Reduce, []) => Kind::Reduce,
            (ParKind::Segments, _) => Kind::ReduceSegments,
            (ParKind::Scan, []) => Kind::Scan,
            (ParKind::Scan, _) => Kind::ScanInPlace,
            (ParKind::Histogram, _) => Kind::Histogram,
            (ParKind::Scatter, _) => Kind::Scatter,
            _ => return None,
        };
        let position = |test: fn(&Access) -> bool| par.views.iter().position(test);
        let source = position(|view| matches!(view, Access::Update(_))).or_else(|| position(|view| view.is_read()));
        let types: Vec<_> = par.input_types(book).into_iter().enumerate().collect();
        let inputs = par.split_inputs(&types);
        let others = inputs.views.iter().enumerate().filter(|&(index, _)| Some(index) != source);
        let env = others.flat_map(|(_, view)| *view).chain(inputs.env).copied().collect();

        let mut sizes = FxHashMap::default();
        let size = par.parts().map(|part| straight_size(book, part, &mut sizes)).sum::<Option<_>>()?;
        let (value, reorders) = (&book.def(par.body).results[..], par.reordering(book));
        let suits = value.iter().all(|ty| ty.is_scalar())
            && par.views.iter().map(|view| view.cell()).chain(par.cell.map(Some)).all(|cell| wire(cell).is_some())
            && (kind != Kind::Histogram || reorders.is_some());
        suits.then_some(Kernel { conventions, id: par.model(), par, kind, value, source, env, reorders, size })
    }

    /// The numbers of the inputs that are the source and the kind's own.
    pub fn slots(&self) -> (Option<usize>, Option<usize>) {
        let slots: Vec<_> = (0..self.conventions.book.def(self.id).params).collect();
        let slots = self.par.split_inputs(&slots);
        (self.source.map(|source| slots.views[source][0]), slots.own)
    }

    /// The type on which a cell of the source is read.
    pub fn cell_read(&self) -> Option<Type> {
        wire(self.par.views[self.source?].cell())
    }

    /// The type on which a cell is written, if the operation gives an array.
    pub fn cell_written(&self) -> Option<Type> {
        wire(self.par.cell.or_else(|| self.par.views.iter().find(|view| !view.is_read())?.cell()))
    }

    /// Whether the environment has more than numbers.
    pub fn reads_env(&self) -> bool {
        !self.env.iter().all(|(_, ty)| ty.is_scalar())
    }

    /// The names of a value's wires in a variable that holds one.
    pub fn wires(&self, variable: &str) -> Vec<String> {
        (0..self.value.len()).map(|index| format!("{variable}.r{index}")).collect()
    }

    /// The fields of a record that holds the environment.
    pub fn env_fields(&self) -> String {
        self.env.iter().enumerate().map(|(index, &(_, ty))| format!("{} e{index}; ", c_type(ty))).collect()
    }

    /// A call of a part, which leaves the caller its references.
    fn call(&self, part: DefId, arguments: impl IntoIterator<Item = String>) -> String {
        let def = self.conventions.book.def(part);
        let lend = |((argument, &ty), is_borrowed): ((String, &Type), bool)| match ty {
            Type::Any if !is_borrowed => format!("retained(m, {argument})"),
            Type::Frozen if !is_borrowed => format!("Machine_share_view(m, {argument})"),
            _ => argument,
        };
        let arguments = arguments.into_iter().zip(def.param_types()).zip(def.borrowed_params()).map(lend);
        self.conventions.call(part, &arguments.collect::<Vec<_>>())
    }

    /// Statements that return, as a `Value`, what a part gives.
    pub fn give_value(&self, part: DefId, arguments: Vec<String>) -> String {
        let wires = unpack_results("results", self.value.len()).join(", ");
        let results = results_type(self.value);
        format!("{results} results = {}; return STRUCT(Value, {wires});", self.call(part, arguments))
    }

    /// Likewise for the value at `index`, where the source has `cell`.
    pub fn give_element(&self) -> String {
        let mut env = (0..self.env.len()).map(|index| format!("env->e{index}"));
        let mut arguments = vec!["index".to_owned()];
        for (index, view) in self.par.views.iter().enumerate().filter(|(_, view)| !matches!(view, Access::Write(_))) {
            let ty = wire(view.cell()).expect("a job's cells are single wires");
            let other = (Some(index) != self.source).then(|| env.next()).flatten();
            let cell = other.map_or("cell".into(), |view| format!("CELLS({}, {view})[index]", c_type(stored(ty))));
            arguments.push(convert(&cell, stored(ty), ty));
        }
        arguments.extend(env);
        self.give_value(self.par.body, arguments)
    }

    /// Statements that write the variable `value` to a cell.
    pub fn store(&self, cell: &str) -> String {
        let written = self.cell_written().expect("the operation gives an array");
        let packed = match self.par.pack {
            Some(pack) => self.call(pack, self.wires("value")),
            None => format!("value.r{}", self.value.len() - 1),
        };
        let store = format!("{cell} = {};", convert(&packed, written, stored(written)));
        let replaces_reference = self.kind == Kind::ScanInPlace && written == Type::Any;
        if replaces_reference { format!("Machine_release(m, {cell}); {store}") } else { store }
    }
}

/// The machine's name for the layout of such cells.
pub fn layout(ty: Type) -> String {
    if let Type::Scalar(scalar) = stored(ty) { format!("Scalar_{scalar:?}") } else { "TERM_CELL".into() }
}

/// The size of a definition with all its calls expanded, if it takes a bounded time and only a few small objects.
fn straight_size(book: &Book, id: DefId, known: &mut FxHashMap<DefId, Option<usize>>) -> Option<usize> {
    /// Calls can double the size at each level. Past this many agents, an index is worth a fork of its own.
    const LARGEST: usize = 20_000;
    if let Some(&size) = known.get(&id) {
        return size;
    }
    // A recursion meets this entry.
    known.insert(id, None);
    let mut total = Some(0);
    book.def(id).net.visit(&mut |agent, _| {
        let size = match agent.op {
            Op::Dup | Op::Era => Some(0),
            Op::Call(callee) => straight_size(book, callee, known),
            Op::View(op) if !op.only_reads() || op == ViewOp::Clone => None,
            Op::Apply | Op::Offload | Op::Closure(_) | Op::Fork(_) | Op::Par(_) | Op::Text(_) => None,
            _ => Some(1),
        };
        total = total.zip(size).map(|(total, size)| total + size).filter(|&total| total <= LARGEST);
    });
    known.insert(id, total);
    total
}
