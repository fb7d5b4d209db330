//! The agent for a parallel loop: an index space, what each iteration reads and owns, a body, and how results combine.
//!
//! ```text
//! inputs:   count, those of the views, the kind's own, the environment
//! body:     index, what the views pass, the environment -> what the views take back, the value
//! outputs:  those of the views, the kind's own
//! ```

use strum::{EnumString, IntoStaticStr};

use super::{Axis, Book, DefId, LayoutId, Op, Origin, Port, Prim, Type, Wire};

/// Its count is at least one; until the pass `empty`, only a reduction's need be.
/// The environment holds numbers, frozen views and terms, never an array that can be written.
/// The agent only reads those, and the views of [`Access::Read`]. The body may or may not borrow each of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Par {
    pub kind: ParKind,
    /// A map or a reduction may have any. The other kinds only read, but that a scan in place has one [`Access::Update`],
    /// whose cell the body does not give back.
    pub views: Vec<Access>,
    pub body: DefId,
    /// value, value -> value. A histogram's combines two cells.
    pub combine: Option<DefId>,
    /// value -> the wires of a cell
    pub pack: Option<DefId>,
    /// Of the array that the kind gives, if it gives one.
    pub cell: Option<Cell>,
    /// See [`Par::model`].
    pub model: Option<DefId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ParKind {
    /// There is no value.
    Map,
    /// Gives the values, combined. A range is cut at the largest power of two below its length.
    Reduce,
    /// Takes a length of at least one, and gives a new slice with the reduction of each run of that many values.
    Segments,
    /// Gives a slice of prefixes. Each folds, from the left, the reductions of its maximal aligned blocks of a power of two.
    Scan,
    /// Takes an array and gives it back. A value is a place, which is in range, and a cell to combine with the one there.
    Histogram,
    /// The same, but the cell replaces the one there. The highest index wins.
    Scatter,
}

/// What iteration `i` reads or owns of one view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Of a frozen view of at least `count` cells, the body gets cell `i`.
    Read(Cell),
    /// The body gives cell `i` of a new slice.
    Write(Cell),
    /// Of an array of `count` cells, the body gets cell `i` and gives the new one.
    Update(Cell),
    /// The inputs are an array and a `step`, and the array's extent along the axis is `count * step`. The body gets the
    /// part from `i * step` to `(i + 1) * step`, and gives it back.
    Part(Axis),
    /// The same, whatever the extent. A part ends there at the latest, so it may be empty, and cells may be left over.
    Share(Axis),
    /// Like `Part`, with a frozen view of `U32` in the place of the step. Part `i` goes from its cell `i` to the next, and
    /// is not empty. Cell 0 is zero, and cell `count` is the array's extent.
    Ragged(Axis),
}

/// One instance of Base's `Range.fork`, which may become a `par`. Its environment, state and value are each a list of wires.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct RangeFork {
    /// environment, a count of at least one, state -> what `finish` gives. The agent would take its place.
    pub whole: DefId,
    /// environment, count, state -> state, state
    pub split: DefId,
    /// state, state -> state
    pub join: DefId,
    /// environment, index, state -> state, value
    pub body: DefId,
    /// value, value -> value
    pub combine: DefId,
    /// state, value -> their pair
    pub finish: DefId,
    pub origin: Origin,
}

/// How a cell lies on wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// A scalar other than an enum, or any term.
    Wire(Type),
    /// The leaves of a flat record.
    Record(LayoutId),
}

impl Cell {
    /// That of a value on a wire of this type. An enum does not say how the other values of its datatype are stored.
    pub fn of(ty: Type) -> Cell {
        Cell::Wire(if ty == Type::ENUM { Type::Any } else { ty })
    }

    pub fn wires(self, book: &Book) -> Vec<Type> {
        match self {
            Cell::Wire(ty) => vec![ty],
            Cell::Record(layout) => book.layout(layout).wires(),
        }
    }
}

impl ParKind {
    /// Whether a value is a place and a cell to put there.
    pub fn deposits(self) -> bool {
        matches!(self, ParKind::Histogram | ParKind::Scatter)
    }

    /// Whether its iterations may write views.
    pub fn takes_any_views(self) -> bool {
        matches!(self, ParKind::Map | ParKind::Reduce)
    }

    fn own_input(self) -> Option<Type> {
        match self {
            ParKind::Segments => Some(Type::U32),
            ParKind::Histogram | ParKind::Scatter => Some(Type::Array),
            _ => None,
        }
    }
}

impl Access {
    /// The types of the agent's inputs for it.
    pub fn inputs(self) -> &'static [Type] {
        match self {
            Access::Read(_) => &[Type::Frozen],
            Access::Write(_) => &[],
            Access::Update(_) => &[Type::Array],
            Access::Part(_) | Access::Share(_) => &[Type::Array, Type::U32],
            Access::Ragged(_) => &[Type::Array, Type::Frozen],
        }
    }

    /// The types of the body's parameters for it.
    pub fn passes(self, book: &Book) -> Vec<Type> {
        match self {
            Access::Read(cell) | Access::Update(cell) => cell.wires(book),
            Access::Write(_) => Vec::new(),
            Access::Part(_) | Access::Share(_) | Access::Ragged(_) => vec![Type::Array],
        }
    }

    pub fn cell(self) -> Option<Cell> {
        match self {
            Access::Read(cell) | Access::Write(cell) | Access::Update(cell) => Some(cell),
            Access::Part(_) | Access::Share(_) | Access::Ragged(_) => None,
        }
    }

    /// The one along which it is cut, if each iteration gets a part.
    pub fn axis(self) -> Option<Axis> {
        if let Access::Part(axis) | Access::Share(axis) | Access::Ragged(axis) = self { Some(axis) } else { None }
    }

    pub fn is_read(self) -> bool {
        matches!(self, Access::Read(_))
    }
}

/// The inputs of an agent, or the parameters of its model.
pub struct ParInputs<'a, T> {
    pub count: T,
    /// For each view: nothing, the view, or the view and what says where its parts lie.
    pub views: Vec<&'a [T]>,
    /// The length of a segment, or the target of a histogram or a scatter.
    pub own: Option<T>,
    pub env: &'a [T],
}

/// The parameters of [`Par::range_model`].
pub struct ParRange<'a, T> {
    pub first: T,
    pub count: T,
    /// For each view: the whole of one that is read, or else the range's own part, and then its step if it has one.
    pub views: Vec<Vec<T>>,
    pub env: &'a [T],
}

/// The outputs of an agent, or the results of its model.
pub struct ParOutputs<'a, T> {
    /// For each view, its array, unless it is only read or is scanned in place.
    pub views: Vec<Option<T>>,
    /// Nothing for a map, the value for a reduction, and else one array.
    pub own: &'a [T],
}

/// The parameters of a body.
pub struct BodyParams<'a, T> {
    pub index: T,
    /// For each view: nothing, the wires of its cell, or its part.
    pub views: Vec<&'a [T]>,
    pub env: &'a [T],
}

/// The results of a body.
pub struct BodyResults<'a, T> {
    /// For each view: nothing, the wires of its cell, or its part.
    pub views: Vec<&'a [T]>,
    pub value: &'a [T],
}

fn take<'a, T>(items: &mut &'a [T], count: usize) -> &'a [T] {
    items.split_off(..count).expect("a valid agent has every wire")
}

impl Par {
    pub fn new(kind: ParKind, views: Vec<Access>, body: DefId) -> Par {
        Par { kind, views, body, combine: None, pack: None, cell: None, model: None }
    }

    /// What the agent means, as plain calls and forks: a definition with its inputs and outputs, which borrows what it
    /// only reads. The reducer calls this, and so may any back end. It is made last, so the optimiser sees none.
    pub fn model(&self) -> DefId {
        self.model.expect("each `par` of a Program has its model")
    }

    /// Of a map or a reduction that makes no slice of terms: the recursion over ranges of indices that its model calls.
    pub fn range_model(&self, book: &Book) -> DefId {
        let mut called = None;
        book.def(self.model()).net.visit(&mut |agent, _| called = agent.callees().last().copied().or(called));
        called.expect("the model ends in a call")
    }

    /// The definitions that work on one index or one pair of values.
    pub fn parts(&self) -> impl Iterator<Item = DefId> + use<> {
        [self.body].into_iter().chain(self.combine).chain(self.pack)
    }

    /// The types of the body's results for a view.
    pub fn takes_back(&self, book: &Book, view: Access) -> Vec<Type> {
        match view {
            _ if !self.gives(view) => Vec::new(),
            Access::Write(cell) => cell.wires(book),
            _ => view.passes(book),
        }
    }

    /// Whether a view has an output of its own.
    fn gives(&self, view: Access) -> bool {
        self.kind.takes_any_views() && !view.is_read()
    }

    /// Each of these takes ports, wires or types.
    pub fn split_inputs<'a, T: Copy>(&self, mut inputs: &'a [T]) -> ParInputs<'a, T> {
        let count = take(&mut inputs, 1)[0];
        let views = self.views.iter().map(|view| take(&mut inputs, view.inputs().len())).collect();
        let own = self.kind.own_input().map(|_| take(&mut inputs, 1)[0]);
        ParInputs { count, views, own, env: inputs }
    }

    pub fn split_range<'a, T: Copy>(&self, mut params: &'a [T]) -> ParRange<'a, T> {
        let [first, count] = [(); 2].map(|()| take(&mut params, 1)[0]);
        let mut views: Vec<_> = take(&mut params, self.views.len()).iter().map(|&view| vec![view]).collect();
        for (access, view) in self.views.iter().zip(&mut views) {
            view.extend(take(&mut params, access.inputs().len().saturating_sub(1)));
        }
        ParRange { first, count, views, env: params }
    }

    pub fn split_outputs<'a, T: Copy>(&self, mut outputs: &'a [T]) -> ParOutputs<'a, T> {
        let views = self.views.iter().map(|&view| self.gives(view).then(|| take(&mut outputs, 1)[0])).collect();
        ParOutputs { views, own: outputs }
    }

    pub fn split_params<'a, T: Copy>(&self, book: &Book, mut params: &'a [T]) -> BodyParams<'a, T> {
        let index = take(&mut params, 1)[0];
        let views = self.views.iter().map(|view| take(&mut params, view.passes(book).len())).collect();
        BodyParams { index, views, env: params }
    }

    pub fn split_results<'a, T>(&self, book: &Book, mut results: &'a [T]) -> BodyResults<'a, T> {
        let views = self.views.iter().map(|&view| take(&mut results, self.takes_back(book, view).len())).collect();
        BodyResults { views, value: results }
    }

    /// Those of the agent's outputs that have one cell for each index.
    pub fn slices(&self, outputs: &[Wire]) -> Vec<Wire> {
        let outputs = self.split_outputs(outputs);
        let views = self.views.iter().zip(outputs.views).filter_map(|(view, output)| view.cell().and(output));
        views.chain(outputs.own.first().copied().filter(|_| self.kind == ParKind::Scan)).collect()
    }

    pub fn env_types<'a>(&self, book: &'a Book) -> &'a [Type] {
        self.split_params(book, book.def(self.body).param_types()).env
    }

    pub fn value_types<'a>(&self, book: &'a Book) -> &'a [Type] {
        self.split_results(book, &book.def(self.body).results).value
    }

    pub fn input_types(&self, book: &Book) -> Vec<Type> {
        let views = self.views.iter().flat_map(|view| view.inputs()).copied();
        let own = self.kind.own_input();
        [Type::U32].into_iter().chain(views).chain(own).chain(self.env_types(book).iter().copied()).collect()
    }

    pub fn output_types(&self, book: &Book) -> Vec<Type> {
        let own = match self.kind {
            ParKind::Map | ParKind::Reduce => self.value_types(book),
            _ => &[Type::Array],
        };
        self.views.iter().filter(|&&view| self.gives(view)).map(|_| Type::Array).chain(own.iter().copied()).collect()
    }

    /// For each input, whether the agent only reads it.
    pub fn reads(&self, book: &Book) -> Vec<bool> {
        self.input_types(book).into_iter().map(|ty| matches!(ty, Type::Any | Type::Frozen)).collect()
    }

    /// The primitive that `combine` is, if any order and bracketing gives its result.
    pub fn reordering(&self, book: &Book) -> Option<Prim> {
        let combine = book.def(self.combine?);
        let [agent] = &combine.net.agents[..] else { return None };
        let Op::Operate(prim) = agent.op else { return None };
        let takes_both =
            combine.params == 2 && combine.param_wires().all(|wire| agent.inputs.contains(&Port::Wire(wire)));
        (takes_both && combine.net.ends_in_tail() && prim.neutral().is_some()).then_some(prim)
    }

    /// Checks that the parts are those of the kind, and have the types that their roles give them.
    pub(crate) fn check(&self, book: &Book) -> Result<(), String> {
        use ParKind::{Histogram, Map, Reduce, Scan, Scatter, Segments};
        let (kind, name) = (self.kind, <&str>::from(self.kind));
        let wanted = match kind {
            Map => (false, false, false),
            Reduce => (true, false, false),
            Segments | Scan => (true, true, true),
            Histogram => (true, false, true),
            Scatter => (false, false, true),
        };
        if wanted != (self.combine.is_some(), self.pack.is_some(), self.cell.is_some()) {
            let parts = [(wanted.0, ", `combine`"), (wanted.1, ", `pack`"), (wanted.2, ", `cell`")];
            let parts: String = parts.iter().filter(|part| part.0).map(|part| part.1).collect();
            return Err(format!("`par {name}` has just these: `body`{parts}"));
        }
        let written: Vec<_> = self.views.iter().copied().filter(|view| !view.is_read()).collect();
        let is_in_place = kind == Scan && self.cell.is_some_and(|cell| written == [Access::Update(cell)]);
        if !(kind.takes_any_views() || written.is_empty() || is_in_place) {
            return Err(format!("`par {name}` cannot write these views"));
        }
        let cells = self.views.iter().filter_map(|view| view.cell());
        if cells.chain(self.cell).flat_map(|cell| cell.wires(book)).any(Type::is_view) {
            return Err("a cell that holds a view has the type `any`".into());
        }

        let misfit = |part| format!("`{}` has the wrong type for its part in `par {name}`", book.def(part).name);
        let body = book.def(self.body);
        let passed: Vec<_> = [Type::U32].into_iter().chain(self.views.iter().flat_map(|v| v.passes(book))).collect();
        let taken: Vec<_> = self.views.iter().flat_map(|&view| self.takes_back(book, view)).collect();
        let (env, value) = (body.param_types().strip_prefix(&passed[..]), body.results.strip_prefix(&taken[..]));
        let (env, value) = env.zip(value).ok_or_else(|| misfit(self.body))?;
        let cell = self.cell.map(|cell| cell.wires(book)).unwrap_or_default();
        let is_deposit = || value.split_first() == Some((&Type::U32, &cell));
        if env.contains(&Type::Array) || value.is_empty() != (kind == Map) || (kind.deposits() && !is_deposit()) {
            return Err(misfit(self.body));
        }
        let combined = if kind.deposits() { &cell } else { value };
        for (part, params, results) in [(self.combine, &combined.repeat(2)[..], combined), (self.pack, value, &cell)] {
            if let Some(part) = part
                && (book.def(part).param_types() != params || book.def(part).results != results)
            {
                return Err(misfit(part));
            }
        }
        Ok(())
    }
}
