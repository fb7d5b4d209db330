//! Register tiles: sums that a loop carries side by side, as the lanes of vectors.
//!
//! The sums are parameters, or cells at steady indices. Where neighbouring sums are worked out alike, from neighbouring
//! cells, one vector operation does it for all (Larsen and Amarasinghe's superword parallelism). Each lane keeps the
//! order of its own terms. C compilers try this too, but lose their way in large tiles, or vectorise the loop instead.
//!
//! The iteration's scalar code stays as it is, reading the sums from their lanes. What the vectors make needless there
//! is dead, and the C compiler drops it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::course::Course;
use super::set_up::Position;
use super::verb::verb;
use super::{Access, Indices};
use crate::text::c_type;
use bend_net::{Op, Port, Scalar, Type, ViewOp, Wire};

/// In bytes.
const NARROWEST: usize = 16;
/// Cells in more runs than this are too costly to tell apart.
const MOST_RUNS: usize = 8;

/// Statements for the strip's function.
#[derive(Default)]
pub struct Tile {
    pub before: Vec<String>,
    /// For the end of an iteration.
    pub step: Vec<String>,
    pub after: Vec<String>,
    /// Where each sum is at the start of an iteration. A cell's is named by the wire that reads it.
    pub lanes: FxHashMap<Wire, String>,
    /// The views whose cells are all in lanes, so that the iteration writes none.
    pub held: Vec<Port>,
}

#[derive(Clone, Copy)]
struct Sum<'a> {
    now: Wire,
    next: Port,
    /// Nothing, for a parameter.
    cell: Option<(Port, &'a Position)>,
}

fn widest_vector() -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return 32;
    }
    NARROWEST
}

/// The size of a number whose arithmetic in a C vector is Bend's.
fn lane_bytes(ty: Type) -> Option<usize> {
    match ty {
        Type::Scalar(Scalar::F32 | Scalar::U32) => Some(4),
        Type::Scalar(Scalar::F64 | Scalar::U64) => Some(8),
        _ => None,
    }
}

impl Tile {
    /// `carried` are the parameters that are neither steady nor linear.
    pub(super) fn plan(course: &Course, carried: &[Wire], indices: &Indices, may_alias: bool) -> Option<Tile> {
        let [call] = course.calls[..] else { return None };
        let accesses = course.agents.iter().filter_map(|agent| Access::of(agent, course));
        let written: FxHashSet<_> = accesses.filter(|access| access.writes).map(|access| access.view).collect();
        if course.branches || (may_alias && !written.is_empty()) {
            return None;
        }
        let mut packer =
            Packer { course, indices, written, vectors: FxHashMap::default(), loads: 0, tile: Tile::default() };
        let params: Vec<_> = carried.iter().map(|&now| Sum { now, next: call[now.index()], cell: None }).collect();
        let mut groups: Vec<_> =
            params.chunk_by(|a, b| packer.are_alike(a, b)).flat_map(|run| packer.vectors_of(run)).collect();
        for view in course.def.param_wires().map(Port::Wire) {
            groups.extend(packer.hold(view).unwrap_or_default());
        }

        let names: Vec<_> = groups.iter().map(|group| packer.start(group)).collect();
        let next = |group: &Vec<Sum>| packer.pack(group.iter().map(|sum| course.origin(sum.next)).collect());
        let next: Vec<_> = groups.iter().map(next).collect();
        for (name, next) in names.iter().zip(&next) {
            packer.tile.step.push(format!("__typeof__({name}) next_{name} = {next};"));
        }
        packer.tile.step.extend(names.iter().map(|name| format!("{name} = next_{name};")));
        (packer.loads > 0).then_some(packer.tile)
    }
}

struct Packer<'a> {
    course: &'a Course<'a>,
    indices: &'a Indices,
    written: FxHashSet<Port>,
    /// The variable that holds each vector that has been made.
    vectors: FxHashMap<Vec<Port>, String>,
    loads: usize,
    tile: Tile,
}

impl<'a> Packer<'a> {
    fn type_of(&self, sum: &Sum) -> Type {
        self.course.def.wires[sum.now.index()]
    }

    fn operation(&self, port: Port) -> Option<&'a Op> {
        self.course.producer(port).map(|agent| &agent.op)
    }

    fn are_alike(&self, a: &Sum, b: &Sum) -> bool {
        self.type_of(a) == self.type_of(b) && self.operation(a.next) == self.operation(b.next)
    }

    /// Cuts a run of sums into the widest vectors that it can. Some may be left over.
    fn vectors_of(&self, mut run: &[Sum<'a>]) -> Vec<Vec<Sum<'a>>> {
        let Some(bytes) = lane_bytes(self.type_of(&run[0])).filter(|_| self.operator(run[0].next).is_some()) else {
            return Vec::new();
        };
        let mut groups = Vec::new();
        for lanes in [widest_vector() / bytes, NARROWEST / bytes] {
            while let Some(group) = run.split_off(..lanes) {
                groups.push(group.to_vec());
            }
        }
        groups
    }

    /// The vectors for a view of which each iteration reads and then writes the same cells, once each.
    fn hold(&mut self, view: Port) -> Option<Vec<Vec<Sum<'a>>>> {
        let (mut read, mut sums) = (FxHashMap::default(), Vec::new());
        for agent in &self.course.agents {
            let Some(access) = Access::of(agent, self.course).filter(|access| access.view == view) else { continue };
            let position = self.indices.get(&(view, access.index)).filter(|position| position.is_steady())?;
            let place = (position.start, position.offset);
            match agent.op {
                Op::View(ViewOp::Get(_)) => read.insert(place, Some(agent.outputs[0])).is_none().then_some(())?,
                Op::View(ViewOp::Set(_)) => {
                    let now = read.get_mut(&place)?.take()?;
                    sums.push(Sum { now, next: agent.inputs[2], cell: Some((view, position)) });
                }
                _ => return None,
            }
        }
        let place = |sum: &Sum| sum.cell.map_or((0, 0), |(_, position)| (position.start, position.offset));
        sums.sort_by_key(place);
        let follows = |a: &Sum, b: &Sum| place(b) == (place(a).0, place(a).1 + 1) && self.are_alike(a, b);
        let runs: Vec<_> = sums.chunk_by(follows).collect();
        let groups: Vec<_> = runs.iter().flat_map(|run| self.vectors_of(run)).collect();
        if sums.is_empty() || runs.len() > MOST_RUNS || groups.iter().map(Vec::len).sum::<usize>() != read.len() {
            return None;
        }
        // Indices wrap, so runs that look apart may not be.
        let first = |run: &[Sum]| format!("start{} + {}", place(&run[0]).0, place(&run[0]).1);
        for (index, a) in runs.iter().enumerate() {
            self.tile.before.extend(runs[..index].iter().map(|b| {
                format!("if (RARELY(runs_overlap({}, {}, {}, {}))) return false;", first(a), a.len(), first(b), b.len())
            }));
        }
        self.tile.held.push(view);
        Some(groups)
    }

    fn vector_type(&self, ports: &[Port]) -> String {
        format!("VECTOR({}, {})", c_type(self.course.def.type_of(ports[0])), ports.len())
    }

    fn address(&self, ports: &[Port], view: Port, position: &Position) -> String {
        format!("({} *)cells_{} + ({position})", c_type(self.course.def.type_of(ports[0])), self.course.name(view))
    }

    /// Makes the variable that carries some sums through the strip.
    fn start(&mut self, group: &[Sum]) -> String {
        let ports: Vec<_> = group.iter().map(|sum| Port::Wire(sum.now)).collect();
        let (name, ty) = (format!("sums_{}", group[0].now), self.vector_type(&ports));
        self.tile.lanes.extend(group.iter().enumerate().map(|(lane, sum)| (sum.now, format!("{name}[{lane}]"))));
        if let Some((view, position)) = group[0].cell {
            let address = self.address(&ports, view, position);
            self.tile.before.push(format!("{ty} {name}; LOAD({name}, {address});"));
            self.tile.after.push(format!("STORE({address}, {name});"));
        } else {
            self.tile.before.push(format!("{ty} {name} = {{{}}};", self.list(&ports)));
            self.tile.after.extend(group.iter().map(|sum| format!("{} = {};", sum.now, self.tile.lanes[&sum.now])));
        }
        self.vectors.insert(ports, name.clone());
        name
    }

    fn list(&self, ports: &[Port]) -> String {
        ports.iter().map(|&port| self.course.name(port)).collect::<Vec<_>>().join(", ")
    }

    /// C's operator for the primitive that gives this port, if it has one that means the same.
    fn operator(&self, port: Port) -> Option<&'static str> {
        let ty = self.course.def.type_of(port);
        lane_bytes(ty)?;
        Some(match verb(self.course.producer(port)?) {
            "add" => "+",
            "sub" => "-",
            "mul" => "*",
            "div" if matches!(ty, Type::Scalar(Scalar::F32 | Scalar::F64)) => "/",
            "and" => "&",
            "or" => "|",
            "xor" => "^",
            _ => return None,
        })
    }

    /// A variable with these ports in its lanes.
    fn pack(&mut self, ports: Vec<Port>) -> String {
        if let Some(name) = self.vectors.get(&ports) {
            return name.clone();
        }
        let ty = self.vector_type(&ports);
        let (value, address) = (self.combination(&ports), self.first_of_row(&ports));
        let name = format!("vector{}", self.vectors.len());
        self.loads += usize::from(address.is_some());
        self.tile.step.push(match (value, address) {
            (Some(value), _) => format!("{ty} {name} = {value};"),
            (_, Some(address)) => format!("{ty} {name}; LOAD({name}, {address}); IN_REGISTER({name});"),
            _ => format!("{ty} {name} = {{{}}};", self.list(&ports)),
        });
        self.vectors.insert(ports, name.clone());
        name
    }

    /// One operation on two vectors, if one operation gives each of the ports.
    fn combination(&mut self, ports: &[Port]) -> Option<String> {
        let operator = self.operator(ports[0])?;
        if ports.iter().all(|&port| port == ports[0]) || ports.iter().any(|&port| self.operator(port) != Some(operator))
        {
            return None;
        }
        let course = self.course;
        let side = |side: usize| {
            ports.iter().filter_map(move |&port| Some(course.origin(course.producer(port)?.inputs[side])))
        };
        Some(format!("{} {operator} {}", self.pack(side(0).collect()), self.pack(side(1).collect())))
    }

    /// The address of the first port's cell, if the ports are read from cells side by side that do not change.
    fn first_of_row(&self, ports: &[Port]) -> Option<String> {
        let cell = |&port: &Port| {
            let access = Access::of(self.course.producer(port)?, self.course)?;
            Some((access.view, self.indices.get(&(access.view, access.index))?))
        };
        let (view, first) = cell(&ports[0]).filter(|(view, _)| !self.written.contains(view))?;
        let in_place = |(port, lane): (&Port, i32)| {
            cell(port)
                .is_some_and(|(other, at)| other == view && (at.start, at.offset) == (first.start, first.offset + lane))
        };
        ports.iter().zip(0..).all(in_place).then(|| self.address(ports, view, first))
    }
}
