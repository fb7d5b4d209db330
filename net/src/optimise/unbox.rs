//! Gives the numbers in generic data fields of their own type, so that a `List<U64>` boxes none and a `Some` of a `U32` is
//! no object.
//!
//! A [class](crate::Classes) that is not exposed may have constructors of its own. It gets them where only numbers of one
//! type reach a field, and either they are wide or that field is the only one. Wires of such wide numbers get their type too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::simplify::without_inlining;
use super::uses::Uses;
use crate::{Agent, Book, Calls, Class, Classes, CtorId, Def, DefId, Net, Op, Port, Type, Wire};

/// What becomes of one definition.
#[derive(Default)]
struct Changes {
    /// The class of each wire, as far as it has constructors of its own. The number that a `Which` gives has that of its input.
    classes: FxHashMap<Wire, Class>,
    wires: Vec<(Wire, Type)>,
    results: Vec<(usize, Type)>,
}

/// A constructor of a class, with new types for its fields.
type Wanted = (Class, CtorId, Vec<Type>);
type Variants = FxHashMap<(Class, CtorId), CtorId>;

pub fn unbox_fields(book: &mut Book) {
    let (wanted, changes) = plan(book);
    if wanted.is_empty() {
        return;
    }
    let (mut declared, mut variants) = (FxHashMap::default(), Variants::default());
    for (class, old, fields) in wanted {
        let declare =
            |(old, fields): &(CtorId, Vec<Type>)| book.declare(book.constructor(*old).name.clone(), fields.clone());
        variants.insert((class, old), *declared.entry((old, fields)).or_insert_with_key(declare));
    }
    let mut changed = Vec::new();
    for (id, changes) in book.ids().zip(changes) {
        let mut def = std::mem::take(&mut book.defs[id.index()]);
        changes.wires.iter().for_each(|&(wire, ty)| def.wires[wire.index()] = ty);
        changes.results.iter().for_each(|&(index, ty)| def.results[index] = ty);
        let (mut net, wires) = (std::mem::take(&mut def.net), def.wires.len());
        rewrite(&mut net, &mut def, book, &|wire, old| variants.get(&(*changes.classes.get(&wire)?, old)).copied());
        changed.extend((def.wires.len() > wires || !changes.wires.is_empty()).then_some(id));
        book.defs[id.index()] = Def { net, ..def };
    }
    // Most of the casts cancel.
    for id in changed {
        book.defs[id.index()] = without_inlining(book, id, book.def(id));
    }
}

/// The wire of the value that an agent makes or takes apart, and its constructor.
fn constructed(agent: &Agent) -> Option<(Wire, CtorId)> {
    match agent.op {
        Op::Make(constructor) => Some((agent.outputs[0], constructor)),
        Op::Open(constructor) => Some((agent.inputs[0].wire()?, constructor)),
        _ => None,
    }
}

/// For each `Which` of a definition: its output, its input, and whether only switches take the output.
fn examined(def: &Def) -> Vec<(Wire, Port, bool)> {
    let (uses, mut switches, mut found) = (Uses::new(def), FxHashMap::<Port, usize>::default(), Vec::new());
    def.net.visit(&mut |agent, _| match agent.op {
        Op::Switch(_) => *switches.entry(agent.inputs[0]).or_default() += 1,
        Op::Which => found.push((agent.outputs[0], agent.inputs[0])),
        _ => {}
    });
    let only_switches = |wire| switches.get(&Port::Wire(wire)).copied().unwrap_or(0) == uses.count(wire);
    found.into_iter().map(|(number, value)| (number, value, only_switches(number))).collect()
}

/// The constructors that classes want, and what becomes of each definition.
fn plan(book: &Book) -> (Vec<Wanted>, Vec<Changes>) {
    let classes = Classes::of(book);
    let examined: Vec<_> = book.defs.iter().map(examined).collect();
    // A constructor's number may not change if it is used as a value.
    let numbered = book.ids().zip(&examined).flat_map(|(id, all)| all.iter().map(move |it| (id, it)));
    let numbered = numbered.filter(|(_, it)| !it.2).filter_map(|(id, it)| classes.port(id, it.1));
    let is_exposed = classes.with_fields(classes.exposed().chain(numbered));
    let mut types = FxHashMap::default();
    for (class, ty) in classes.sources() {
        types.entry(class).and_modify(|known| *known = if *known == ty { ty } else { Type::Any }).or_insert(ty);
    }
    types.retain(|&class, ty| ty.is_number() && !is_exposed(class));

    let (mut seen, mut wanted) = (FxHashSet::default(), Vec::new());
    for id in book.ids() {
        book.def(id).net.visit(&mut |agent, _| {
            let Some((class, old)) = constructed(agent).and_then(|(wire, old)| Some((classes.wire(id, wire)?, old)))
            else {
                return;
            };
            let declared = &book.constructor(old).fields;
            let inferred = |(index, &ty): (usize, &Type)| {
                classes.field(class, old, index).and_then(|field| types.get(&field).copied()).unwrap_or(ty)
            };
            if seen.insert((class, old)) {
                let fields: Vec<_> = declared.iter().enumerate().map(inferred).collect();
                let gains = |(new, old): (&Type, &Type)| new != old && (new.is_wide() || fields.len() == 1);
                if fields.iter().zip(declared).any(gains) {
                    wanted.push((class, old, fields));
                }
            }
        });
    }
    if wanted.is_empty() {
        return Default::default();
    }

    // A closure takes and gives terms, and so do the definitions that tail-call each other in constant space.
    let is_mutual = Calls::new(book).mutual_tail_callers();
    let bouncing = book.ids().filter(|id| is_mutual[id.index()]).filter_map(|id| classes.result(id, 0));
    classes.applied().chain(bouncing).for_each(|class| _ = types.remove(&class));
    let typed = |class: Option<Class>| types.get(&class?).copied().filter(|ty| ty.is_wide());
    let changes = |(id, examined): (DefId, &Vec<(Wire, Port, bool)>)| {
        let def = book.def(id);
        let wires = || (0..def.wires.len() as u32).map(Wire);
        let numbers = examined.iter().filter_map(|&(number, value, _)| Some((number, classes.port(id, value)?)));
        Changes {
            classes: wires().filter_map(|wire| Some((wire, classes.wire(id, wire)?))).chain(numbers).collect(),
            wires: wires().filter_map(|wire| Some((wire, typed(classes.wire(id, wire))?))).collect(),
            results: (0..def.results.len()).filter_map(|at| Some((at, typed(classes.result(id, at))?))).collect(),
        }
    };
    (wanted, book.ids().zip(&examined).map(changes).collect())
}

/// `variant` gives the constructor that stands for another on a wire, if one does.
fn rewrite(net: &mut Net, def: &mut Def, book: &Book, variant: &impl Fn(Wire, CtorId) -> Option<CtorId>) {
    for mut agent in std::mem::take(&mut net.agents) {
        let mut after = Vec::new();
        if let Some((wire, old)) = constructed(&agent) {
            let new = variant(wire, old).unwrap_or(old);
            let fields = &book.constructor(new).fields;
            if agent.op == Op::Make(old) {
                agent.op = Op::Make(new);
                for (input, &ty) in agent.inputs.iter_mut().zip(fields) {
                    if ty != Type::Any && def.type_of(*input) != ty {
                        let number = def.new_wire(ty);
                        net.agents.push(Agent::connect(std::mem::replace(input, Port::Wire(number)), number));
                    }
                }
            } else {
                agent.op = Op::Open(new);
                for (output, &ty) in agent.outputs.iter_mut().zip(fields) {
                    if def.wires[output.index()] != ty {
                        let field = def.new_wire(ty);
                        after.push(Agent::connect(Port::Wire(field), std::mem::replace(output, field)));
                    }
                }
            }
        } else if let Op::Switch(switch) = &mut agent.op {
            for (key, _) in &mut switch.cases {
                let new = agent.inputs[0].wire().and_then(|number| variant(number, CtorId(*key as u32)));
                *key = new.map_or(*key, |new| new.0.into());
            }
            switch.arms_mut().for_each(|arm| rewrite(arm, def, book, variant));
        }
        net.agents.push(agent);
        net.agents.extend(after);
    }
}
