//! Makes a `par` of each `Range.fork` whose split cuts tensors, and whose join is proved to put the same parts back.
//!
//! Lowering says which definitions those are, so nothing here depends on what other passes make of the recursion. The
//! proof of the joins also shows that the body gives its shares back, since they are what is joined.

use super::prune::is_inert;
use super::simplify::without_inlining;
use crate::build::{Build, Copy};
use crate::{
    Access, Agent, Axis, Book, Calls, Def, DefId, Finding, Irregularity, Known, Net, Op, Par, ParKind, Port, RangeFork,
    Type, ViewOp, Wire,
};

const UNIT: Port = Port::Number(crate::Scalar::Enum, Known::Unit as u64);

pub fn make_loops(book: &mut Book) {
    let forks = std::mem::take(&mut book.range_forks);
    if forks.is_empty() {
        return;
    }
    // A part that has been copied to a device and back no longer lies beside its sibling.
    let offloads = book.offloads();
    let copies = |id| offloads && book.def(id).net.any(|agent, _| matches!(agent.op, Op::Offload | Op::Apply));
    let may_copy = Calls::new(book).reaching(copies);
    for fork in forks {
        let (split, join) = (written_out(book, fork.split), written_out(book, fork.join));
        match shares(&split, &join) {
            Ok(shares) if may_copy[fork.body.index()] && shares.iter().any(Option::is_some) => {
                book.remark(fork.origin, Finding::StaysForks(Irregularity::Join));
            }
            Ok(shares) => replace(book, &fork, &split, &shares),
            Err(why) => book.remark(fork.origin, Finding::StaysForks(why)),
        }
    }
}

/// A small definition with its calls expanded.
fn written_out(book: &Book, id: DefId) -> Def {
    const DEEPEST: usize = 12;
    const MOST_WIRES: usize = 4000;
    let mut def = without_inlining(book, id, book.def(id));
    for _ in 0..DEEPEST {
        if !def.net.agents.iter().any(|agent| agent.op.callee().is_some()) {
            break;
        }
        let (mut build, params) = Build::new(def.name.clone(), def.param_types());
        let mut copy = Copy::new(&def, &params);
        for agent in &def.net.agents {
            let Some(callee) = agent.op.callee().filter(|_| build.def.wires.len() < MOST_WIRES) else {
                build.copy(&mut copy, agent);
                continue;
            };
            let results = build.inline(book.def(callee), &copy.ports(&agent.inputs));
            agent.outputs.iter().zip(results).for_each(|(&wire, port)| copy.set(wire, port));
        }
        def = without_inlining(book, id, &build.finish(copy.ports(&def.net.results), &def.results));
    }
    def
}

/// How one tensor of the state is cut.
struct Share {
    axis: Axis,
    /// In the split, where it depends on the environment alone.
    width: Port,
}

fn producer(net: &Net, port: Port) -> Option<&Agent> {
    net.agents.iter().find(|agent| port.wire().is_some_and(|wire| agent.outputs.contains(&wire)))
}

fn ports(wires: impl IntoIterator<Item = usize>) -> Vec<Port> {
    wires.into_iter().map(|wire| Port::Wire(Wire(wire as u32))).collect()
}

/// The inputs of the primitive of this name, if that gives the port.
fn operands<'a>(net: &'a Net, name: &str, port: Port) -> Option<&'a [Port]> {
    let agent = producer(net, port)?;
    matches!(agent.op, Op::Operate(prim) if prim.name() == name).then_some(&agent.inputs[..])
}

/// Of a place that is `min(count * width, extent)`, as `Tensor.cut` works that out.
fn width_and_extent(net: &Net, place: Port, count: Port) -> Option<(Port, Port)> {
    if let Some(&[end, extent]) = operands(net, "U32.min", place) {
        return (end == count).then_some((Port::u32(1), extent));
    }
    let narrow = |wide: Port| match wide {
        Port::Number(_, bits) => bits.try_into().ok().map(Port::u32),
        Port::Wire(_) => Some(operands(net, "U32.to_u64", wide)?[0]),
    };
    let &[end, extent] = operands(net, "U64.min", operands(net, "U64.to_u32", place)?[0])? else { return None };
    let (iterations, width) = match operands(net, "U64.mul", end) {
        Some(factors) => (narrow(factors[0])?, narrow(factors[1])?),
        None => (narrow(end)?, Port::u32(1)),
    };
    (iterations == count).then_some((width, narrow(extent)?))
}

/// For each wire of the state, unless it is a `Unit`.
fn shares(split: &Def, join: &Def) -> Result<Vec<Option<Share>>, Irregularity> {
    let wires = join.results.len();
    let count = split.params - wires - 1;
    let only_cuts = |agent: &Agent| is_inert(&agent.op) || matches!(agent.op, Op::View(ViewOp::Split(_)));
    let only_joins = |agent: &Agent| matches!(agent.op, Op::View(ViewOp::Join(_) | ViewOp::Rejoin(_)));
    let of_env = environment(split, count);
    let share = |wire: usize| {
        let (parts, joined) = ([split.net.results[wire], split.net.results[wires + wire]], join.net.results[wire]);
        if parts.contains(&UNIT) || joined == UNIT {
            return Some(None);
        }
        let (cut, join) = (producer(&split.net, parts[0])?, producer(&join.net, joined)?);
        let Op::View(ViewOp::Split(axis)) = cut.op else { return None };
        let (width, extent) = width_and_extent(&split.net, cut.inputs[1], ports([count])[0])?;
        let measure = producer(&split.net, extent)?;
        let is_cut = cut.inputs[..1] == ports([count + 1 + wire])
            && width.wire().is_none_or(|wire| of_env[wire.index()])
            && measure.op == Op::View(ViewOp::Extent(axis))
            && measure.inputs[0] == cut.inputs[0]
            && cut.outputs.iter().map(|&wire| Port::Wire(wire)).eq(parts);
        let is_undone = matches!(join.op, Op::View(ViewOp::Join(own) | ViewOp::Rejoin(own)) if own == axis)
            && join.inputs[..2] == ports([wire, wires + wire]);
        (is_cut && is_undone).then_some(Some(Share { axis, width }))
    };
    let shares: Vec<_> = (0..wires).map(share).collect::<Option<_>>().ok_or(Irregularity::Shares)?;
    let splits = split.net.agents.iter().filter(|agent| !is_inert(&agent.op)).count();
    let tensors = shares.iter().flatten().count();
    if !split.net.agents.iter().all(only_cuts) || !join.net.agents.iter().all(only_joins) || splits != tensors {
        return Err(Irregularity::Shares);
    }
    let is_proved = !join.net.any(|agent, _| matches!(agent.op, Op::View(ViewOp::Join(_))));
    if is_proved { Ok(shares) } else { Err(Irregularity::Join) }
}

/// For each wire, whether it follows from so many first parameters.
fn environment(def: &Def, params: usize) -> Vec<bool> {
    let mut follows: Vec<_> = (0..def.wires.len()).map(|wire| wire < params).collect();
    for agent in &def.net.agents {
        let all = agent.inputs.iter().filter_map(|port| port.wire()).all(|wire| follows[wire.index()]);
        agent.outputs.iter().for_each(|wire| follows[wire.index()] = all && is_inert(&agent.op));
    }
    follows
}

fn replace(book: &mut Book, fork: &RangeFork, split: &Def, shares: &[Option<Share>]) {
    let whole = book.def(fork.whole).clone();
    let (mut build, params) = Build::new(whole.name.clone(), whole.param_types());
    let (env, rest) = params.split_at(params.len() - shares.len() - 1);
    let (of_env, mut copy) = (environment(split, env.len()), Copy::new(split, env));
    let widths = split.net.agents.iter().filter(|agent| agent.outputs.iter().all(|wire| of_env[wire.index()]));
    widths.for_each(|agent| build.copy(&mut copy, agent));

    let (mut views, mut inputs) = (Vec::new(), vec![rest[0]]);
    for (share, &tensor) in shares.iter().zip(&rest[1..]).filter_map(|(share, port)| Some((share.as_ref()?, port))) {
        views.push(Access::Share(share.axis));
        inputs.extend([tensor, copy.port(share.width)]);
    }
    let has_tensor: Vec<_> = shares.iter().map(Option::is_some).collect();
    let combined = written_out(book, fork.combine);
    let mut has_value: Vec<_> = combined.net.results.iter().map(|&result| result != UNIT).collect();
    if !combined.net.agents.iter().all(|agent| is_inert(&agent.op)) {
        has_value.fill(true);
    }
    let body = iteration(book, fork.body, &has_tensor, &has_value);
    let combine = if has_value.contains(&true) {
        Some(combination(book, fork.combine, &has_value))
    } else {
        views.is_empty().then(|| nothing_combined(book, fork.combine))
    };
    let kind = if combine.is_some() { ParKind::Reduce } else { ParKind::Map };
    let par = Par { combine, ..Par::new(kind, views, body) };
    let types = par.output_types(book);
    let outputs = build.agent(Op::Par(Box::new(par)), [&inputs, env].concat(), &types);
    let results = build.call(book, fork.finish, with_units(&[has_tensor, has_value].concat(), &outputs));
    book.defs[fork.whole.index()] = build.finish(results, &whole.results);
}

/// The ports in the places that are kept, and `Unit{}` in the others.
fn with_units(are_kept: &[bool], ports: &[Port]) -> Vec<Port> {
    let mut ports = ports.iter().copied();
    are_kept.iter().map(|&is_kept| if is_kept { ports.next().unwrap_or(UNIT) } else { UNIT }).collect()
}

fn without_units<T: std::marker::Copy>(are_kept: &[bool], all: &[T]) -> Vec<T> {
    all.iter().zip(are_kept).filter(|(_, is_kept)| **is_kept).map(|(&item, _)| item).collect()
}

/// The body, as the agent wants it. An agent must give something, so one that would not adds up zeros.
fn iteration(book: &mut Book, body: DefId, has_tensor: &[bool], has_value: &[bool]) -> DefId {
    let def = book.def(body);
    let (env, state) = def.param_types().split_at(def.params - has_tensor.len() - 1);
    let tensors = without_units(has_tensor, &state[1..]);
    let (mut build, params) = Build::new(def.name.clone(), &[&[Type::U32], &tensors[..], env].concat());
    let (shares, env) = params[1..].split_at(tensors.len());
    let results = build.call(book, body, [env, &params[..1], &with_units(has_tensor, shares)].concat());
    let mut results = without_units(&[has_tensor, has_value].concat(), &results);
    results.extend(results.is_empty().then_some(Port::u32(0)));
    let types = build.types(&results);
    book.add(build.finish(results, &types))
}

fn combination(book: &mut Book, combine: DefId, has_value: &[bool]) -> DefId {
    let types = without_units(has_value, &book.def(combine).results);
    let (mut build, params) = Build::new(book.def(combine).name.clone(), &types.repeat(2));
    let results = build.call(book, combine, with_units(&has_value.repeat(2), &params));
    book.add(build.finish(without_units(has_value, &results), &types))
}

fn nothing_combined(book: &mut Book, combine: DefId) -> DefId {
    let (mut build, params) = Build::new(book.def(combine).name.clone(), &[Type::U32; 2]);
    let sum = build.op("U32.add", &params);
    book.add(build.finish(vec![sum], &[Type::U32]))
}
