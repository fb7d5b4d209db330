//! The agents on numbers, objects and views, each as a statement or a few.

use super::Rule;
use crate::number::{operate, stored, wrapped};
use crate::text::{bits_of, c_type, convert, measure};
use bend_net::{Agent, Axis, Index, Op, Port, Scalar, Type, ViewOp, Wire};

impl Rule<'_> {
    pub(super) fn data(&mut self, agent: &Agent) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        let first = inputs.first().map(|&port| self.value(port)).unwrap_or_default();
        let first_type = inputs.first().map_or(Type::Any, |&port| self.def.type_of(port));
        match &agent.op {
            Op::Dup | Op::Era if first_type.is_scalar() => {}
            Op::Dup if first_type.is_view() => {
                self.bind(outputs[0], format!("{first} = Machine_share_view(m, {first})"))
            }
            Op::Dup if self.origins.is_own(outputs[0]) => {
                self.bind(outputs[0], format!("peek_{}(m, {first})", self.def.wires[outputs[0].index()]));
            }
            Op::Dup => self.out.line(format!("Machine_retain(m, {first}, 1);")),
            Op::Era if first_type.is_view() => self.out.line(format!("Machine_release_view(m, {first});")),
            Op::Era if self.conventions.is_hot(self.id) => self.out.line(format!("Machine_release(m, {first});")),
            Op::Era => self.out.line(format!("release(m, {first});")),
            Op::Cast => self.bind(outputs[0], self.value_as(inputs[0], self.def.wires[outputs[0].index()])),
            Op::Operate(prim) => {
                let operands: Vec<_> = inputs.iter().map(|&port| self.value(port)).collect();
                self.bind(outputs[0], operate(*prim, &operands));
            }
            Op::Make(id) | Op::Open(id) | Op::Peek(id) => self.constructor(agent, *id),
            Op::Closure(def) => self.closure(outputs[0], def.0, inputs),
            Op::Which => self.bind(outputs[0], format!("Machine_id_of(m, {})", self.term(inputs[0]))),
            Op::Text(text) => self.text(outputs[0], text),
            Op::Offload => self.bind(outputs[0], format!("Machine_offload(m, {first})")),
            Op::Watch => self.watch(&first, &inputs[1..]),
            Op::View(op) => self.view(*op, inputs, outputs),
            Op::Apply | Op::Call(_) | Op::Fork(_) | Op::Par(_) | Op::Switch(_) | Op::Fail => {
                unreachable!("control flow is not data")
            }
        }
    }

    /// The place of a cell that is known to hold a number of this type, and the type that is stored there.
    fn cell(&self, view: Port, index: Port, mode: Index, ty: Type) -> (String, Type) {
        let (name, stored) = (self.value(view), stored(ty));
        let index = wrapped(&name, &self.value(index), mode);
        (format!("CELLS({}, {name})[{index}]", c_type(stored)), stored)
    }

    fn view(&mut self, op: ViewOp, inputs: &[Port], outputs: &[Wire]) {
        let values: Vec<_> = inputs.iter().map(|&port| self.value(port)).collect();
        let view = &values[0];
        let last = outputs[outputs.len() - 1];
        let last_type = self.def.wires[last.index()];
        let call = |function: &str| format!("Machine_{function}(m, {})", values.join(", "));
        let trusts = !self.conventions.book.checks_facts;
        match op {
            ViewOp::New => self.bind(last, format!("Machine_new_array(m, {view}, {})", self.term(inputs[1]))),
            ViewOp::NewSlice => {
                self.bind(last, format!("Machine_new_slice(m, {view}, {}, {})", self.term(inputs[1]), values[2]));
            }
            ViewOp::Size | ViewOp::Rows | ViewOp::Stride => self.bind(last, measure(op, view)),
            ViewOp::Get(mode) if last_type.is_scalar() => {
                let (cell, stored) = self.cell(inputs[0], inputs[1], mode, last_type);
                self.bind(last, convert(&cell, stored, last_type));
            }
            ViewOp::Peek(mode) => self.bind(last, self.cell(inputs[0], inputs[1], mode, Type::Any).0),
            ViewOp::Get(_) => self.bind(last, call("get_cell")),
            ViewOp::Set(mode) | ViewOp::Swap(mode) => self.write(inputs, mode, outputs.get(1).copied()),
            ViewOp::GetFields(mode, layout) | ViewOp::SetFields(mode, layout) => {
                let (layout, index) = (self.conventions.book.layout(layout), wrapped(view, &values[1], mode));
                for (number, &(scalar, offset)) in layout.leaves.iter().enumerate() {
                    let (ty, size) = (c_type(Type::Scalar(scalar)), layout.size);
                    let leaf = format!("*({ty} *)heap_at({view}.first + (u64)({index}) * {size} + {offset})");
                    match values.get(2 + number) {
                        Some(value) => self.out.line(format!("{leaf} = {value};")),
                        None => self.bind(outputs[number], leaf),
                    }
                }
            }
            ViewOp::Clone => self.bind(last, call("clone_view")),
            ViewOp::Halves => self.split(Axis::Halves, view, &format!("{view}.length / 2"), &values[1], outputs),
            ViewOp::Split(axis) => self.split(axis, view, &values[1], &values[2], outputs),
            ViewOp::Join(axis) | ViewOp::Rejoin(axis) => {
                let fact = match op {
                    ViewOp::Join(_) => "Unknown",
                    _ if trusts => "Trusted",
                    _ => "Checked",
                };
                self.bind(
                    last,
                    format!("Machine_join(m, Axis_{axis:?}, {view}, {}, Fact_{fact}, {})", values[1], values[2]),
                );
            }
            ViewOp::AsTile => self.bind(last, call("as_tile")),
            ViewOp::AsSlice => self.bind(last, call("as_slice")),
            ViewOp::AsArray => self.bind(last, call("as_array")),
            ViewOp::Leaf => {
                self.bind(outputs[0], call("exclusive"));
                self.bind(last, format!("Machine_empty_leaf(m, {})", outputs[0]));
            }
            ViewOp::Refill => self.bind(last, format!("Machine_refill_leaf(m, {view}, {})", self.term(inputs[1]))),
            ViewOp::Freeze => self.bind(last, call("freeze")),
            ViewOp::Thaw | ViewOp::EndLoan => self.bind(last, call("exclusive")),
            ViewOp::Reclaim => self.bind(last, format!("Machine_reclaim(m, {view}, {trusts}, {})", values[1])),
            ViewOp::CompareSwap => self.bind(last, call("compare_swap_cell")),
            ViewOp::Update(prim) => {
                let old = format!(
                    "Machine_update_cell(m, {view}, {}, {}, {})",
                    values[1],
                    prim.0,
                    bits_of(last_type, &values[2])
                );
                self.bind(last, if prim.output() == Scalar::F32 { format!("f32_from_bits({old})") } else { old });
            }
        }
    }

    fn split(&mut self, axis: Axis, view: &str, at: &str, site: &str, parts: &[Wire]) {
        self.out.line(format!("{view} = Machine_ready_to_split(m, Axis_{axis:?}, {view}, {at}, {site});"));
        self.bind(parts[0], format!("View_before({view}, Axis_{axis:?}, {at})"));
        self.bind(parts[1], format!("View_after({view}, Axis_{axis:?}, {at})"));
    }

    fn watch(&mut self, site: &str, values: &[Port]) {
        let add = |seen, &port: &Port| {
            let function = if self.def.type_of(port).is_view() { "watch_view" } else { "watch" };
            format!("Machine_{function}(m, {seen}, {}, {site})", self.value(port))
        };
        let seen = values.iter().fold("Term_era()".to_owned(), add);
        self.out.line(format!("Machine_end_watch(m, {seen});"));
    }

    fn write(&mut self, inputs: &[Port], mode: Index, old: Option<Wire>) {
        let &[view, index, value] = inputs else { unreachable!("a write has three inputs") };
        let ty = self.def.type_of(value);
        let (replaced, stored) = if ty.is_scalar() {
            self.cell(view, index, mode, ty)
        } else {
            (
                format!("Machine_swap_cell(m, {}, {}, {})", self.value(view), self.value(index), self.term(value)),
                Type::Any,
            )
        };
        match old {
            Some(old) => self.bind(old, convert(&replaced, stored, self.def.wires[old.index()])),
            None if ty.is_number() => {}
            None => self.out.line(format!("Machine_release(m, {replaced});")),
        }
        if ty.is_scalar() {
            self.out.line(format!("{replaced} = {};", self.value_as(value, stored)));
        }
    }
}
