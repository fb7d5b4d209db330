//! Which bulk agents get a kernel, and what both targets need to know of one.

use rustc_hash::FxHashMap;

use crate::convention::Conventions;
use crate::number::stored;
use crate::text::{c_type, convert, results_type, unpack_results};
use bend_net::{Book, Bulk, BulkKind, BulkRole, Def, DefId, Op, Port, Prim, Type, ViewOp, Wire};

pub struct Kernel<'a> {
    pub conventions: &'a Conventions<'a>,
    /// The definition that holds the agent.
    pub id: DefId,
    pub bulk: &'a Bulk,
    pub kind: BulkKind,
    /// The wires of a value, and of the environment.
    pub value: &'a [Type],
    pub env: &'a [Type],
    /// The operator, if any order and bracketing gives its result.
    pub reorders: Option<Reordering>,
    /// The agents that one index costs, wiring aside.
    pub size: usize,
}

#[derive(Clone, Copy)]
pub struct Reordering {
    pub prim: Prim,
    /// The bits of the value that leaves the other operand as it is.
    pub neutral: u64,
}

impl<'a> Kernel<'a> {
    pub fn of(conventions: &'a Conventions<'a>, id: DefId) -> Option<Kernel<'a>> {
        let book = conventions.book;
        let bulk = book.def(id).bulk()?;
        let (kind, model) = (bulk.kind, book.def(bulk.model));
        let value = &book.def(bulk.part(BulkRole::Element)?).results[..];
        let env = &model.param_types()[kind.operands().len()..];
        let reorders = bulk.part(BulkRole::Combine).and_then(|combine| reordering(book.def(combine)));
        let mut sizes = FxHashMap::default();
        let size = operators(bulk).map(|part| straight_size(book, part, &mut sizes)).sum::<Option<_>>()?;
        let kernel = Kernel { conventions, id, bulk, kind, value, env, reorders, size };

        let gives_value = matches!(kind, BulkKind::Reduce | BulkKind::ReduceRange);
        let suits = model.results == if gives_value { value } else { &[Type::Array] }
            && (kind == BulkKind::Update || value.iter().all(|ty| ty.is_scalar()))
            && (kind != BulkKind::Histogram || reorders.is_some())
            // Its strip reads the array as if it were frozen, which it can only do as a borrower.
            && (kind != BulkKind::ScanInPlace || kernel.def(BulkRole::Strip).borrowed.contains(&Wire(3)));
        suits.then_some(kernel)
    }

    fn part(&self, role: BulkRole) -> DefId {
        self.bulk.part(role).expect("the kind has this role")
    }

    pub fn def(&self, role: BulkRole) -> &'a Def {
        self.conventions.book.def(self.part(role))
    }

    /// The type on which a cell is read, if the operation reads one.
    pub fn cell_read(&self) -> Option<Type> {
        self.kind.reads_cells().then(|| self.def(BulkRole::Element).wires[1])
    }

    /// The type on which a cell is written, if the operation gives an array.
    pub fn cell_written(&self) -> Option<Type> {
        match self.kind {
            BulkKind::Reduce | BulkKind::ReduceRange => None,
            _ if self.bulk.part(BulkRole::Pack).is_some() => Some(self.def(BulkRole::Pack).results[0]),
            _ => self.value.last().copied(),
        }
    }

    /// Whether the value at an index is just the number that the cell there holds.
    pub fn maps_nothing(&self) -> bool {
        let element = self.def(BulkRole::Element);
        self.cell_read().is_some_and(|cell| stored(cell) != Type::Any)
            && element.net.results == [Port::Wire(Wire(1))]
            && element.net.agents.iter().all(|agent| agent.op == Op::Era)
    }

    /// Whether the environment has more than numbers.
    pub fn reads_env(&self) -> bool {
        !self.env.iter().all(|ty| ty.is_scalar())
    }

    /// The type of a cell, if that is a number and its value needs no other memory and no index. A strip would then
    /// have nothing to simplify.
    pub fn pointwise_cell(&self) -> Option<Type> {
        let (net, index) = (&self.def(BulkRole::Element).net, Port::Wire(Wire(0)));
        let uses_index = net.any(|agent, _| agent.op != Op::Era && agent.inputs.contains(&index));
        self.cell_read().filter(|&cell| stored(cell) != Type::Any && !uses_index && !self.reads_env())
    }

    /// The names of a value's wires in a variable that holds one.
    pub fn wires(&self, variable: &str) -> Vec<String> {
        (0..self.value.len()).map(|index| format!("{variable}.r{index}")).collect()
    }

    /// The fields of a record that holds the environment.
    pub fn env_fields(&self) -> String {
        self.env.iter().enumerate().map(|(index, &ty)| format!("{} e{index}; ", c_type(ty))).collect()
    }

    pub fn env_wires(&self) -> impl Iterator<Item = String> + use<> {
        (0..self.env.len()).map(|index| format!("env->e{index}"))
    }

    /// A call of a part, which leaves the caller its references. An `array` is the exception: the part hands it back.
    pub fn call(&self, role: BulkRole, arguments: impl IntoIterator<Item = String>) -> String {
        let def = self.def(role);
        let lend = |((argument, &ty), is_borrowed): ((String, &Type), bool)| match ty {
            Type::Any if !is_borrowed => format!("retained(m, {argument})"),
            Type::Frozen if !is_borrowed => format!("Machine_share_view(m, {argument})"),
            _ => argument,
        };
        let arguments = arguments.into_iter().zip(def.param_types()).zip(def.borrowed_params()).map(lend);
        self.conventions.call(self.part(role), &arguments.collect::<Vec<_>>())
    }

    /// Statements that return, as this record, the value that a part gives.
    pub fn give_value(&self, record: &str, role: BulkRole, arguments: Vec<String>) -> String {
        let wires = unpack_results("results", self.value.len()).join(", ");
        let results = results_type(self.value);
        format!("{results} results = {}; return STRUCT({record}, {wires});", self.call(role, arguments))
    }

    /// Likewise for the value at an index. `cell` is as it is stored, and unused if the operation reads none.
    pub fn give_element(&self, record: &str, index: &str, cell: &str) -> String {
        let cell = self.cell_read().map(|ty| convert(cell, stored(ty), ty));
        let arguments = [index.to_owned()].into_iter().chain(cell).chain(self.env_wires());
        self.give_value(record, BulkRole::Element, arguments.collect())
    }

    /// Statements that write the variable `value` to a cell.
    pub fn store(&self, cell: &str) -> String {
        let written = self.cell_written().expect("the operation gives an array");
        let packed = match self.bulk.part(BulkRole::Pack) {
            Some(_) => self.call(BulkRole::Pack, self.wires("value")),
            None => format!("value.r{}", self.value.len() - 1),
        };
        let store = format!("{cell} = {};", convert(&packed, written, stored(written)));
        let replaces_reference = self.kind == BulkKind::ScanInPlace && written == Type::Any;
        if replaces_reference { format!("Machine_release(m, {cell}); {store}") } else { store }
    }
}

/// The parts that work on one index or one pair of values.
pub fn operators(bulk: &Bulk) -> impl Iterator<Item = DefId> {
    [BulkRole::Element, BulkRole::Combine, BulkRole::Pack].into_iter().filter_map(|role| bulk.part(role))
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
            Op::Apply | Op::Offload | Op::Closure(_) | Op::Fork(_) | Op::Bulk(_) | Op::Text(_) => None,
            _ => Some(1),
        };
        total = total.zip(size).map(|(total, size)| total + size).filter(|&total| total <= LARGEST);
    });
    known.insert(id, total);
    total
}

/// Recognises one integer primitive that is associative and commutative, applied to the two parameters.
fn reordering(combine: &Def) -> Option<Reordering> {
    let [agent] = &combine.net.agents[..] else { return None };
    let Op::Operate(prim) = agent.op else { return None };
    let takes_both = combine.params == 2 && combine.param_wires().all(|wire| agent.inputs.contains(&Port::Wire(wire)));
    (takes_both && combine.net.ends_in_tail()).then_some(Reordering { prim, neutral: prim.neutral()? })
}
