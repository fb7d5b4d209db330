//! A node that is matched is rebuilt in place, if the rule goes on to make one of its size.
//!
//! Only the fields that change are stored. A node that proves to be shared is copied first, which costs what making a
//! new one would have.
//!
//! A recursive tree allocates a new node before the calls that make its children. The nodes then lie in the order in
//! which they will be visited, so a pass over a tree that is larger than the caches is prefetched.

use bend_net::{Agent, Book, CtorId, Known, Op, Port, Type, Wire};

use super::Rule;
use crate::ir::{Operand, Routine};

/// How many agents are searched for one that can use a node. It keeps the work linear.
const HORIZON: usize = 300;

/// A node whose fields have been taken out, or never put in. It must be built or freed.
#[derive(Clone)]
pub struct Shell {
    node: Operand,
    size: usize,
    /// The constructor and the fields that are still written in it.
    was: Option<(CtorId, Vec<Wire>)>,
    /// The parameter whose destination holds its term.
    resident: Option<Wire>,
}

/// The most nodes of this size that one path through these agents makes.
fn demand(book: &Book, agents: &[Agent], fields: usize, horizon: &mut usize) -> usize {
    let mut nodes = 0;
    for agent in agents {
        let Some(nearer) = horizon.checked_sub(1) else { break };
        *horizon = nearer;
        nodes += match &agent.op {
            &Op::Make(id) => usize::from(agent.inputs.len() == fields && book.constructor(id).packs().is_none()),
            Op::Switch(switch) => {
                switch.arms().map(|arm| demand(book, &arm.agents, fields, horizon)).max().unwrap_or(0)
            }
            _ => 0,
        };
    }
    nodes
}

impl Rule<'_, '_> {
    fn has_use_for_another(&self, held: &[Shell], fields: usize, ahead: &[Agent]) -> bool {
        let held = held.iter().filter(|shell| shell.size == fields).count();
        demand(self.conventions.book, ahead, fields, &mut { HORIZON }) > held
    }

    /// Whether it would pay to keep a node with this many fields.
    pub(super) fn would_reuse(&self, fields: usize) -> bool {
        // A rule that yields keeps only its wires.
        let stays = self.conventions.yields(self.id).is_none_or(|yields| yields.calls.is_empty());
        stays && self.is_hot() && self.has_use_for_another(&self.shells, fields, self.ahead)
    }

    /// Takes a node apart, and keeps it if that will pay.
    pub(super) fn open(&mut self, constructor: CtorId, port: Port, object: Operand, fields: &[Wire]) {
        let (count, is_string) = (Operand::u32(fields.len() as u32), constructor == Known::SCon.into());
        let is_unique = self.conventions.is_unique(self.id, port) && !is_string;
        if is_unique && self.conventions.book.checks_facts {
            self.b.run(Routine::ExpectUnique, &[object]);
        }
        if !self.would_reuse(fields.len()) {
            self.read_fields(object, fields);
            return self.b.run(if is_unique { Routine::Free } else { Routine::Dissolve }, &[object, count]);
        }
        let resident = port.wire().filter(|&wire| !is_string && self.conventions.recursion(self.id).has_address(wire));
        let node = match resident {
            _ if is_unique => object,
            _ if is_string => self.b.get(Routine::UnshareString, &[object]),
            Some(param) => self.b.get(Routine::UnshareAt, &[self.params[param.index()], object, count]),
            None => self.b.get(Routine::Unshare, &[object, count]),
        };
        self.read_fields(node, fields);
        self.shells.push(Shell { node, size: fields.len(), was: Some((constructor, fields.to_vec())), resident });
    }

    /// The address of a shell's field that still holds a term, if one does. It is about to hold `new`.
    pub(super) fn replace_in_shell(&mut self, term: Port, new: Wire) -> Option<Operand> {
        let old = self.known(term).filter(|_| self.def.type_of(term) == Type::Any)?;
        let (node, index) = self.shells.iter_mut().find_map(|shell| {
            let (_, fields) = shell.was.as_mut()?;
            let index = fields.iter().position(|field| self.values[field.index()] == Some(old))?;
            fields[index] = new;
            Some((shell.node, index))
        })?;
        Some(self.b.get(Routine::FieldAddress, &[node, Operand::u32(index as u32)]))
    }

    /// To precede a call.
    pub(super) fn allocate_parents(&mut self, call: &Agent) {
        if !(self.conventions.recursion(self.id).is_tree && call.callees().contains(&self.id)) {
            return;
        }
        let is_child = |port: &Port| port.wire().is_some_and(|wire| call.outputs.contains(&wire));
        // A character may need no node.
        let makes_node = |agent: &&Agent| matches!(agent.op, Op::Make(id) if id != Known::SCon.into());
        for parent in self.ahead.iter().take(HORIZON).filter(makes_node) {
            let size = parent.inputs.len();
            if parent.inputs.iter().any(is_child) && self.has_use_for_another(&self.shells, size, self.ahead) {
                let node = self.b.get(Routine::Allocate, &[Operand::u64(size as u64 + 1)]);
                self.shells.push(Shell { node, size, was: None, resident: None });
            }
        }
    }

    /// The fields that must be stored to make this node in a shell of its size.
    fn changes(&self, shell: &Shell, constructor: CtorId, fields: &[Port]) -> Vec<usize> {
        let types = &self.conventions.book.constructor(constructor).fields;
        let is_kept = |index: usize| {
            let old =
                shell.was.as_ref().map(|(_, old)| old[index]).filter(|old| self.def.wires[old.index()] == types[index]);
            let (old, new) = (old.and_then(|old| self.values[old.index()]), self.known(fields[index]));
            old.is_some() && (old == new || old == new.and_then(|new| self.terms.get(&new).copied()))
        };
        (0..fields.len()).filter(|&index| !is_kept(index)).collect()
    }

    /// Makes a node in the shell that needs the fewest stores, if there is one.
    pub(super) fn rebuild(&mut self, constructor: CtorId, fields: &[Port]) -> Option<Operand> {
        let types = &self.conventions.book.constructor(constructor).fields;
        let fitting = self.shells.iter().enumerate().filter(|(_, shell)| shell.size == fields.len());
        let changes = fitting.map(|(at, shell)| (at, self.changes(shell, constructor, fields)));
        let (index, changes) = changes.min_by_key(|best| best.1.len())?;
        let Shell { mut node, was, resident, .. } = self.shells.remove(index);
        if was.is_some_and(|(old, _)| old == constructor) {
            self.residents.extend(resident.map(|param| (node, param)));
        } else {
            node = self.b.get(Routine::Relabel, &[node, Operand::u32(constructor.0)]);
            self.write_header(node, constructor);
        }
        changes.into_iter().for_each(|index| self.set_field(node, index, fields[index], types[index]));
        Some(node)
    }

    /// Sets aside, and answers, the shells that these agents can use.
    pub(super) fn reserve_shells(&mut self, agents: &[Agent]) -> Vec<Shell> {
        let mut reserved = Vec::new();
        for shell in std::mem::take(&mut self.shells) {
            let is_wanted = self.has_use_for_another(&reserved, shell.size, agents);
            if is_wanted { &mut reserved } else { &mut self.shells }.push(shell);
        }
        reserved
    }

    /// Frees the shells for which these agents have no use.
    pub(super) fn free_spare_shells(&mut self, agents: &[Agent]) {
        let reserved = self.reserve_shells(agents);
        for shell in std::mem::replace(&mut self.shells, reserved) {
            self.b.run(Routine::Free, &[shell.node, Operand::u32(shell.size as u32)]);
        }
    }
}
