//! Which `par` agents get a job, and how it calls their parts.

use bend_net::{Access, Book, Cell, DefId, Op, Par, ParInputs, ParKind, ParOutputs, Prim, Type, ViewOp};
use rustc_hash::FxHashMap;

use super::cells::{cell_type, load, store};
use super::wires::{c_type, results_type};
use crate::build::{Conventions, Version};
use crate::print::unpack_results;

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
    /// What the job makes of an index: the agent's value, or the cell of its `target`.
    pub value: Vec<Type>,
    /// The view whose cells the job loads itself, and that of a map whose cells it stores. Those of the others go with
    /// the call of the body.
    pub source: Option<usize>,
    pub target: Option<usize>,
    /// The numbers of the agent's inputs, and then of its outputs.
    numbers: Vec<usize>,
    /// The operator, if any order and bracketing gives its result.
    pub reorders: Option<Prim>,
    /// The agents that one index costs, wiring aside.
    pub size: usize,
}

impl<'a> Kernel<'a> {
    pub fn of(conventions: &'a Conventions<'a>, par: &'a Par) -> Option<Kernel<'a>> {
        let book = conventions.book;
        let position = |test: fn(&Access) -> bool| par.views.iter().position(test);
        let updated = position(|view| matches!(view, Access::Update(_)));
        let kind = match (par.kind, updated) {
            (ParKind::Map, None) => Kind::Tabulate,
            (ParKind::Map, Some(_)) => Kind::Update,
            (ParKind::Reduce, _) => Kind::Reduce,
            (ParKind::Segments, _) => Kind::ReduceSegments,
            (ParKind::Scan, None) => Kind::Scan,
            (ParKind::Scan, Some(_)) => Kind::ScanInPlace,
            (ParKind::Histogram, _) => Kind::Histogram,
            (ParKind::Scatter, _) => Kind::Scatter,
        };
        let source = updated.or_else(|| position(|view| view.is_read()));
        let target = updated.or_else(|| position(|view| !view.is_read())).filter(|_| par.kind == ParKind::Map);
        let mut sizes = FxHashMap::default();
        let size = par.parts().map(|part| straight_size(book, part, &mut sizes)).sum::<Option<_>>()?;
        let (body, reorders) = (book.def(par.body), par.reordering(book));
        let suits = body.results.iter().all(|ty| ty.is_scalar())
            && par.views.iter().all(|view| view.cell().is_some())
            && !(kind == Kind::Scatter && matches!(par.cell, Some(Cell::Record(_))))
            && (kind != Kind::Histogram || reorders.is_some());
        let results = par.split_results(book, &body.results);
        let value = target.map_or(results.value, |target| results.views[target]).to_vec();
        let model = book.def(par.model());
        let numbers = (0..model.params.max(model.results.len())).collect();
        suits.then_some(Kernel {
            conventions,
            id: par.model(),
            par,
            kind,
            value,
            source,
            target,
            numbers,
            reorders,
            size,
        })
    }

    /// The numbers of the slots that have the agent's inputs.
    pub fn inputs(&self) -> ParInputs<'_, usize> {
        self.par.split_inputs(&self.numbers[..self.conventions.book.def(self.id).params])
    }

    pub fn outputs(&self) -> ParOutputs<'_, usize> {
        self.par.split_outputs(&self.numbers[..self.conventions.book.def(self.id).results.len()])
    }

    /// The views that the job's environment holds, by their numbers, with their cells. A record is too wide
    /// to be transposed, so a source of those is one too.
    pub fn other_views(&self) -> impl Iterator<Item = (usize, Access, Cell)> {
        let is_other = |&(index, view): &(usize, &Access)| match view {
            Access::Read(Cell::Record(_)) | Access::Update(Cell::Record(_)) => true,
            Access::Read(_) => Some(index) != self.source,
            _ => self.par.kind.takes_any_views() && Some(index) != self.target,
        };
        let views = self.par.views.iter().enumerate().filter(is_other);
        views.filter_map(|(index, &view)| Some((index, view, view.cell()?)))
    }

    pub fn env(&self) -> &'a [Type] {
        self.par.env_types(self.conventions.book)
    }

    /// The cell of the source, if the job loads that.
    pub fn cell_read(&self) -> Option<Cell> {
        self.par.views[self.source?].cell().filter(|cell| matches!(cell, Cell::Wire(_)))
    }

    /// The cell that the job stores, if the operation gives an array.
    pub fn cell_written(&self) -> Option<Cell> {
        self.par.cell.or_else(|| self.par.views[self.target?].cell())
    }

    /// Whether the body uses memory of its own, and gives the same results if it runs twice for an index.
    pub fn reads_env(&self) -> bool {
        let updates =
            |(index, view, _): (usize, Access, Cell)| matches!(view, Access::Update(_)) && Some(index) != self.source;
        (self.other_views().next().is_some() || !self.env().iter().all(|ty| ty.is_scalar()))
            && !self.other_views().any(updates)
    }

    /// The names of a value's wires in a variable that holds one.
    pub fn wires(&self, variable: &str) -> Vec<String> {
        (0..self.value.len()).map(|index| format!("{variable}.r{index}")).collect()
    }

    /// The fields of a record that holds the environment.
    pub fn env_fields(&self) -> String {
        let views = self.other_views().map(|(index, ..)| format!("View v{index}; "));
        views.chain(self.env().iter().enumerate().map(|(index, &ty)| format!("{} e{index}; ", c_type(ty)))).collect()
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
        format!("{}(m, {})", Version::Plain.name(self.conventions, part), arguments.collect::<Vec<_>>().join(", "))
    }

    /// Statements that return, as a `Value`, what a part gives.
    pub fn give_value(&self, part: DefId, arguments: Vec<String>) -> String {
        let wires = unpack_results("results", self.value.len()).join(", ");
        let results = results_type(&self.value);
        format!("{results} results = {}; return STRUCT(Value, {wires});", self.call(part, arguments))
    }

    /// Likewise for the value at `index`, where the source has `cell`.
    pub fn give_element(&self) -> String {
        let (book, body) = (self.conventions.book, self.conventions.book.def(self.par.body));
        let at_index = |view: usize, cell| format!("CELLS({}, env->v{view})[index]", cell_type(book, cell));
        let mut arguments = vec!["index".to_owned()];
        for (index, &view) in self.par.views.iter().enumerate() {
            if let Access::Read(cell) | Access::Update(cell) = view {
                let is_loaded = Some(index) == self.source && self.cell_read().is_some();
                arguments.extend(load(book, cell, &if is_loaded { "cell".into() } else { at_index(index, cell) }));
            }
        }
        arguments.extend((0..self.env().len()).map(|index| format!("env->e{index}")));
        let wires = unpack_results("results", body.results.len());
        let wires = self.par.split_results(book, &wires);
        let others = self.other_views().filter(|&(index, ..)| Some(index) != self.target);
        let stores: String =
            others.map(|(index, _, cell)| store(book, cell, &at_index(index, cell), wires.views[index])).collect();
        let value = self.target.map_or(wires.value, |target| wires.views[target]).join(", ");
        let (results, call) = (results_type(&body.results), self.call(self.par.body, arguments));
        format!("{results} results = {call}; {stores}return STRUCT(Value, {value});")
    }

    /// Statements that write the variable `value` to a cell.
    pub fn store(&self, cell: &str) -> String {
        let (book, written) = (self.conventions.book, self.cell_written().expect("the operation gives an array"));
        let (mut statements, mut wires) = (String::new(), self.wires("value"));
        if let Some(pack) = self.par.pack {
            let types = written.wires(book);
            statements = format!("{} packed = {}; ", results_type(&types), self.call(pack, wires));
            wires = unpack_results("packed", types.len());
        }
        if self.kind == Kind::ScanInPlace && written == Cell::Wire(Type::Any) {
            statements += &format!("Machine_release(m, {cell}); ");
        }
        statements + &store(book, written, cell, &wires[usize::from(self.par.kind.deposits())..])
    }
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
            Op::Loop(_) | Op::Next(_) => None,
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
