//! Checks that a Book is well typed and, once it is linear, that each wire has one producer and one consumer.

use rustc_hash::FxHashMap;

use super::{Agent, Book, CtorId, Def, Index, Net, Op, Port, Scalar, Selection, Switch, Type, ViewOp, Wire};
use bend_machine::object::{MOST_FIELDS, MOST_ID};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(String);

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Book {
    /// Checks what an object's header can hold.
    pub fn check_limits(&self) -> Result<(), Invalid> {
        if self.defs.len().max(self.constructors.len()) > MOST_ID as usize {
            return Err(Invalid(format!("a program may use at most {MOST_ID} definitions and as many constructors")));
        }
        let constructors = self.constructors.iter().map(|constructor| (&constructor.name, constructor.fields.len()));
        let defs = self.defs.iter().map(|def| (&def.name, def.params));
        match constructors.chain(defs).find(|&(_, count)| count > MOST_FIELDS as usize) {
            Some((name, count)) => {
                Err(Invalid(format!("`{name}` has {count} fields or parameters, and the limit is {MOST_FIELDS}")))
            }
            None => Ok(()),
        }
    }

    pub fn validate(&self, linear: bool) -> Result<(), Invalid> {
        let exports = self.exports.iter().map(|export| export.signature.params.len());
        for (root, params) in self.roots().zip([0].into_iter().chain(self.finish.map(|_| 1)).chain(exports)) {
            let def = self.def(root);
            if def.params != params || def.results.len() != 1 || def.param_types().iter().any(|&ty| ty != Type::Any) {
                return Err(Invalid(format!("`{}` must take {params} of type `any` and give one result", def.name)));
            }
        }
        for def in &self.defs {
            let states = vec![State::Unborn; def.wires.len()];
            let mut checker = Checker { book: self, def, linear, states, log: vec![], lenders: FxHashMap::default() };
            checker.def().map_err(|problem| Invalid(format!("in `{}`: {problem}", def.name)))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unborn,
    Live,
    Gone,
}

struct Checker<'a> {
    book: &'a Book,
    def: &'a Def,
    linear: bool,
    states: Vec<State>,
    /// The wires produced or consumed so far, with their new states.
    log: Vec<(Wire, State)>,
    /// For a field that has been peeked at, the outermost value that holds it.
    lenders: FxHashMap<Wire, Wire>,
}

impl Checker<'_> {
    fn def(&mut self) -> Checked {
        require(!self.def.results.is_empty(), || "there is no result".into())?;
        for wire in self.def.param_wires() {
            self.produce(wire)?;
        }
        let is_data = |wire: &Wire| matches!(self.def.wires[wire.index()], Type::Any | Type::Frozen);
        require(self.def.borrowed.iter().all(is_data), || "only `any` and `frozen` can be borrowed".into())?;
        let is_astray = |agent: &Agent, is_tail: bool| matches!(agent.op, Op::Next(_)) && !is_tail;
        require(!self.def.net.any(is_astray), || "nothing may follow `next` but the `return` of its outputs".into())?;
        self.net(&self.def.net, &self.def.results)?;
        self.close_scope(0).map(drop)
    }

    fn net(&mut self, net: &Net, results: &[Type]) -> Checked {
        for agent in &net.agents {
            self.agent(agent)?;
        }
        self.fit(&net.results, results)?;
        net.results.iter().try_for_each(|&port| self.consume(port))
    }

    /// Ends the wires produced since `start`, and brings back those from outside that were consumed.
    fn close_scope(&mut self, start: usize) -> Checked<Vec<Wire>> {
        let (born, mut consumed): (Vec<_>, Vec<_>) = self.log.drain(start..).partition(|entry| entry.1 == State::Live);
        consumed.iter().for_each(|(wire, _)| self.states[wire.index()] = State::Unborn);
        for (wire, _) in born {
            let unused = self.states[wire.index()] == State::Live && !self.is_borrowed(wire);
            require(!(self.linear && unused), || format!("{wire} has no consumer"))?;
            self.states[wire.index()] = State::Gone;
        }
        consumed.retain(|(wire, _)| self.states[wire.index()] == State::Unborn);
        consumed.iter().for_each(|(wire, _)| self.states[wire.index()] = State::Live);
        let mut consumed: Vec<_> = consumed.into_iter().map(|(wire, _)| wire).collect();
        consumed.sort();
        Ok(consumed)
    }

    fn is_borrowed(&self, wire: Wire) -> bool {
        self.def.borrowed.contains(&wire) || self.lenders.contains_key(&wire)
    }

    fn set(&mut self, wire: Wire, state: State) {
        self.states[wire.index()] = state;
        self.log.push((wire, state));
    }

    fn produce(&mut self, wire: Wire) -> Checked {
        require(self.states[wire.index()] == State::Unborn, || format!("{wire} has two producers"))?;
        self.set(wire, State::Live);
        Ok(())
    }

    fn read(&self, port: Port) -> Checked {
        let Some(wire) = port.wire() else { return Ok(()) };
        match self.states[wire.index()] {
            State::Live => match self.lenders.get(&wire) {
                Some(lender) if self.states[lender.index()] != State::Live => {
                    Err(format!("{wire} is used after {lender}, from which it is borrowed, has been consumed"))
                }
                _ => Ok(()),
            },
            State::Unborn => Err(format!("{wire} is used before it is produced")),
            State::Gone => Err(format!("{wire} is used after it has been consumed, or outside its arm")),
        }
    }

    fn consume(&mut self, port: Port) -> Checked {
        self.read(port)?;
        if let Some(wire) = port.wire().filter(|_| self.linear) {
            require(!self.is_borrowed(wire), || format!("{wire} is borrowed, so it cannot be consumed"))?;
            self.set(wire, State::Gone);
        }
        Ok(())
    }

    fn fit(&self, ports: &[Port], wanted: &[Type]) -> Checked {
        let found: Vec<_> = ports.iter().map(|&port| self.def.type_of(port)).collect();
        let fits = found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| a == b || *b == Type::Any);
        require(fits, || format!("expected inputs ({}), found ({})", list(wanted), list(&found)))
    }

    fn agent(&mut self, agent: &Agent) -> Checked {
        let outputs: Vec<_> = agent.outputs.iter().map(|wire| self.def.wires[wire.index()]).collect();
        let (wanted, given) = self.signature(agent, &outputs)?;
        self.fit(&agent.inputs, &wanted)?;
        require(given == outputs, || format!("expected outputs ({}), found ({})", list(&given), list(&outputs)))?;

        let inputs = || agent.inputs.iter().zip(agent.reads(self.book));
        let (read, consumed): (Vec<_>, Vec<_>) = inputs().partition(|&(_, is_read)| is_read);
        consumed.into_iter().try_for_each(|(&port, _)| self.consume(port))?;
        read.into_iter().try_for_each(|(&port, _)| self.read(port))?;
        if let Op::Switch(switch) = &agent.op {
            self.switch(switch, &outputs)?;
        }
        if let (true, Some(&Port::Wire(value))) = (agent.peeks(), agent.inputs.first()) {
            let lender = self.lenders.get(&value).copied().unwrap_or(value);
            let terms = agent.outputs.iter().filter(|field| self.def.wires[field.index()] == Type::Any);
            self.lenders.extend(terms.map(|&field| (field, lender)));
        }
        agent.outputs.iter().try_for_each(|&wire| self.produce(wire))
    }

    fn switch(&mut self, switch: &Switch, outputs: &[Type]) -> Checked {
        let mut keys: Vec<_> = switch.cases.iter().map(|case| case.0).collect();
        keys.sort_unstable();
        require(keys.windows(2).all(|pair| pair[0] != pair[1]), || "a switch has two arms for one number".into())?;
        require(!outputs.is_empty(), || "a switch has no output".into())?;
        let mut common: Option<Vec<Wire>> = None;
        for arm in switch.arms() {
            let start = self.log.len();
            self.net(arm, outputs)?;
            let consumed = self.close_scope(start)?;
            let first = common.get_or_insert_with(|| consumed.clone());
            require(*first == consumed, || "the arms of a switch consume different wires".into())?;
        }
        common.into_iter().flatten().for_each(|wire| self.set(wire, State::Gone));
        Ok(())
    }

    fn fields(&self, id: CtorId) -> Checked<Vec<Type>> {
        let constructor = self.book.constructor(id);
        require(!constructor.fields.is_empty(), || format!("`{}` has no fields, so it is a number", constructor.name))?;
        Ok(constructor.fields.clone())
    }

    /// The types that the agent takes and gives. Where it allows several, those that it was written with.
    fn signature(&self, agent: &Agent, outputs: &[Type]) -> Checked<(Vec<Type>, Vec<Type>)> {
        use Type::{Any, Array, Frozen};
        let first = agent.inputs.first().map_or(Any, |&port| self.def.type_of(port));
        let last_output = outputs.last().copied().unwrap_or(Any);
        let view = if first == Frozen { Frozen } else { Array };
        let cell = if last_output.is_scalar() { last_output } else { Any };
        let (index, site) = (Type::U32, Type::U32);
        let indices = |count: u32| vec![index; count as usize];
        let at = |view, mode: &Index, rest| [vec![view], indices(mode.rank()), rest].concat();
        let selected = |view, selection: &Selection| {
            [vec![view], indices(if matches!(selection, Selection::Index(_)) { 1 } else { 3 })].concat()
        };
        Ok(match &agent.op {
            Op::Dup => (vec![first], vec![if first == Any { cell } else { first }]),
            Op::Era => (vec![Any], vec![]),
            Op::Cast => (vec![Any], vec![last_output]),
            Op::Operate(prim) => {
                (prim.inputs().iter().map(|&scalar| Type::Scalar(scalar)).collect(), vec![Type::Scalar(prim.output())])
            }
            Op::CheckIndex => (vec![index, index, site], vec![index]),
            Op::Make(id) => (self.fields(*id)?, vec![Any]),
            Op::Which => (vec![Any], vec![Type::ENUM]),
            Op::Open(id) | Op::Peek(id) => (vec![Any], self.fields(*id)?),
            Op::Text(_) => (vec![], vec![Any]),
            Op::Closure(def) => {
                let def = self.book.def(*def);
                match def.param_types().split_last() {
                    Some((Any, captures)) if def.results == [Any] && def.borrowed.is_empty() => {
                        (captures.to_vec(), vec![Any])
                    }
                    _ => {
                        return Err(format!(
                            "`{}` must end in `any) -> any` and borrow nothing to be a closure",
                            def.name
                        ));
                    }
                }
            }
            Op::Apply => (vec![Any, Any], vec![Any]),
            Op::Offload => (vec![Any], vec![Any]),
            Op::Par(par) => {
                par.check(self.book)?;
                let types = par.input_types(self.book);
                // Nothing would free a box that was made for an agent which only reads it.
                let is_exact = agent.inputs.iter().map(|&port| self.def.type_of(port)).eq(types.iter().copied());
                require(is_exact || !self.linear, || format!("`par` takes just these types: ({})", list(&types)))?;
                (types, par.output_types(self.book))
            }
            Op::Call(_) | Op::Loop(_) | Op::Next(_) | Op::Fork(_) => {
                let callees = || agent.callees().iter().map(|&def| self.book.def(def));
                let params = callees().flat_map(|def| def.param_types().to_vec()).collect();
                (params, callees().flat_map(|def| def.results.clone()).collect())
            }
            Op::Switch(_) => (vec![if first.is_scalar() { first } else { Type::ENUM }], outputs.to_vec()),
            Op::Watch => {
                require(matches!(agent.inputs.first(), Some(Port::Number(..))), || {
                    "a watch starts with its site".into()
                })?;
                ([vec![site], vec![Any; agent.inputs.len() - 1]].concat(), vec![])
            }
            Op::Trace => (vec![Any, Type::U32, site], vec![]),
            Op::Fail => (vec![Type::U32; if agent.inputs.is_empty() { 0 } else { 5 }], outputs.to_vec()),
            Op::View(op) => match op {
                ViewOp::New => (vec![Type::NAT, Any, site], vec![Array]),
                ViewOp::NewTensor(rank) => ([indices(*rank), vec![Any, site]].concat(), vec![Array]),
                ViewOp::Extent(_) | ViewOp::Rank => (vec![view], vec![index]),
                ViewOp::Get(mode) => (at(view, mode, vec![]), vec![cell]),
                ViewOp::Peek(mode) => (at(view, mode, vec![]), vec![Any]),
                ViewOp::Set(mode) => (at(Array, mode, vec![Any]), vec![Array]),
                ViewOp::Swap(mode) => (at(Array, mode, vec![Any]), vec![Array, cell]),
                ViewOp::GetFields(mode, layout) => (at(view, mode, vec![]), self.book.layout(*layout).wires()),
                ViewOp::SetFields(mode, layout) => (at(Array, mode, self.book.layout(*layout).wires()), vec![Array]),
                ViewOp::Clone => (vec![view], vec![Array]),
                ViewOp::Assign => (vec![Array, Frozen, site], vec![Array]),
                ViewOp::Select(selection) => (selected(Frozen, selection), vec![Frozen]),
                ViewOp::Transpose => (vec![Frozen], vec![Frozen]),
                ViewOp::Take { selection, .. } => (selected(Array, selection), vec![Array, Array]),
                ViewOp::PutBack { .. } => (vec![Array, Array, site], vec![Array]),
                ViewOp::Halves => (vec![Array, site], vec![Array, Array]),
                ViewOp::Split(_) => (vec![Array, index, site], vec![Array, Array]),
                ViewOp::Join(_) | ViewOp::Rejoin(_) => (vec![Array, Array, site], vec![Array]),
                ViewOp::Reshape(rank) => ([vec![view], indices(*rank), vec![site]].concat(), vec![view]),
                ViewOp::AsArray => (vec![Array, site], vec![Array]),
                ViewOp::Leaf => (vec![Array], vec![Array, Any]),
                ViewOp::Refill => (vec![Array, Any], vec![Array]),
                ViewOp::Freeze => (vec![Array], vec![Frozen]),
                ViewOp::Thaw | ViewOp::EndLoan => (vec![Frozen], vec![Array]),
                ViewOp::Reclaim => (vec![Frozen, site], vec![Array]),
                ViewOp::CompareSwap => (vec![Array, index, index, index], vec![Array, index]),
                ViewOp::Update(prim) => {
                    let scalar = prim.output();
                    let combines = prim.inputs() == [scalar; 2] && matches!(scalar, Scalar::U32 | Scalar::F32);
                    require(combines, || format!("`{}` cannot update a cell", prim.entry().name))?;
                    (vec![Array, index, Type::Scalar(scalar)], vec![Array, Type::Scalar(scalar)])
                }
            },
        })
    }
}

fn list(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
