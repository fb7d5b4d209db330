//! A node that is matched is rebuilt in place, if the rule goes on to make one of its size.
//!
//! Only the fields that change are stored. A node that proves to be shared is copied first, which costs what making a
//! new one would have.
//!
//! A recursive tree allocates a new node before the calls that make its children. The nodes then lie in the order in
//! which they will be visited, so a pass over a tree that is larger than the caches is prefetched.

use super::Rule;
use super::places::Place;
use bend_net::{Agent, Book, CtorId, Known, Op, Port, Type, Wire};

/// How many agents are searched for one that can use a node. It keeps the work linear.
const HORIZON: usize = 300;

/// A node whose fields have been taken out, or never put in. It must be built or freed.
#[derive(Clone)]
pub struct Shell {
    name: String,
    size: usize,
    /// The constructor and the fields that are still written in it.
    was: Option<(CtorId, Vec<Wire>)>,
    /// The one that holds its term.
    place: Option<Place>,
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

impl Rule<'_> {
    fn has_use_for_another(&self, held: &[Shell], fields: usize, ahead: &[Agent]) -> bool {
        let held = held.iter().filter(|shell| shell.size == fields).count();
        demand(self.conventions.book, ahead, fields, &mut { HORIZON }) > held
    }

    /// Whether it would pay to keep a node with this many fields.
    pub(super) fn would_reuse(&self, fields: usize) -> bool {
        // A rule that yields keeps only its wires.
        let stays = self.conventions.yields(self.id).is_none_or(|yields| yields.calls.is_empty());
        stays && self.conventions.is_hot(self.id) && self.has_use_for_another(&self.shells, fields, self.ahead)
    }

    /// Takes a node apart, and keeps it if that will pay.
    pub(super) fn open(&mut self, constructor: CtorId, node: Port, fields: &[Wire]) {
        let (object, count, is_string) = (self.term(node), fields.len(), constructor == Known::SCon.into());
        let is_unique = self.conventions.is_unique(self.id, node) && !is_string;
        if is_unique && self.conventions.book.checks_facts {
            self.out.line(format!("Machine_expect_unique(m, {object});"));
        }
        if !self.would_reuse(count) {
            self.read_fields(&object, fields);
            let dissolve = if is_unique { "dissolve_unique" } else { "Machine_dissolve" };
            return self.out.line(format!("{dissolve}(m, {object}, {count});"));
        }
        let (name, place) = (format!("shell_{}", fields[0]), self.place_of(node).filter(|_| !is_string));
        let own = match place {
            _ if is_unique => object,
            _ if is_string => format!("Machine_unshare_string(m, {object})"),
            Some(place) => format!("unshare_at(m, {}, {object}, {count})", place.address()),
            None => format!("Machine_unshare(m, {object}, {count})"),
        };
        self.out.line(format!("Term {name} = {own};"));
        self.read_fields(&name, fields);
        self.shells.push(Shell { name, size: count, was: Some((constructor, fields.to_vec())), place });
    }

    /// The address of a shell's field that still holds a term, if one does. It is about to hold `new`.
    pub(super) fn replace_in_shell(&mut self, term: Port, new: Wire) -> Option<String> {
        let old = self.origins.of(term).wire().filter(|old| self.def.wires[old.index()] == Type::Any)?;
        self.shells.iter_mut().find_map(|shell| {
            let (_, fields) = shell.was.as_mut()?;
            let index = fields.iter().position(|&field| field == old)?;
            fields[index] = new;
            Some(format!("Addr_word(Term_addr({}), {})", shell.name, index + 1))
        })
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
                let name = format!("shell_{}_{}", call.outputs[0], parent.outputs[0]);
                self.out.line(format!("Term {name} = Machine_allocate(m, {});", size + 1));
                self.shells.push(Shell { name, size, was: None, place: None });
            }
        }
    }

    /// The fields that must be stored to make this node in a shell of its size.
    fn changes(&self, shell: &Shell, constructor: CtorId, fields: &[Port]) -> Vec<usize> {
        let types = &self.conventions.book.constructor(constructor).fields;
        let is_kept = |index: usize| {
            let old = shell.was.as_ref().map(|(_, old)| Port::Wire(old[index]));
            old.is_some_and(|old| self.origins.term_of(fields[index]) == old && self.def.type_of(old) == types[index])
        };
        (0..fields.len()).filter(|&index| !is_kept(index)).collect()
    }

    /// If there is one shell, and an agent makes that node again but for one field: which, and what it holds now.
    pub(super) fn only_change(&self, make: &Agent) -> Option<(usize, Wire)> {
        let [shell @ Shell { was: Some((constructor, old)), .. }] = &self.shells[..] else { return None };
        let changes = (make.op == Op::Make(*constructor)).then(|| self.changes(shell, *constructor, &make.inputs))?;
        (changes.len() == 1).then(|| (changes[0], old[changes[0]]))
    }

    /// Answers its term, which the caller must give an owner.
    pub(super) fn take_only_shell(&mut self) -> String {
        self.shells.pop().expect("there is one").name
    }

    /// Makes a node in the shell that needs the fewest stores, and says whether there was one.
    pub(super) fn rebuild(&mut self, wire: Wire, constructor: CtorId, fields: &[Port]) -> bool {
        let types = &self.conventions.book.constructor(constructor).fields;
        let changes = |shell| self.changes(shell, constructor, fields);
        let fitting = self.shells.iter().enumerate().filter(|(_, shell)| shell.size == fields.len());
        let Some((index, changes)) = fitting.map(|(at, shell)| (at, changes(shell))).min_by_key(|best| best.1.len())
        else {
            return false;
        };
        let shell = self.shells.remove(index);
        if shell.was.is_some_and(|(old, _)| old == constructor) {
            self.bind(wire, shell.name);
            self.residents.extend(shell.place.map(|place| (wire, place.param)));
        } else {
            self.bind(wire, format!("object_term(Tag_CTOR, {}, Term_addr({}))", constructor.0, shell.name));
            self.write_header(wire, constructor);
        }
        changes.into_iter().for_each(|index| self.set_field(wire, index, fields[index], types[index]));
        true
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
            self.out.line(format!("Machine_deallocate(m, Term_addr({}), {});", shell.name, shell.size + 1));
        }
    }
}
