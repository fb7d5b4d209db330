//! Where each wire of a definition is used, for passes that walk it forwards and ask what lies ahead.

use std::ops::Range;

use crate::{Def, Net, Op, Port, Wire};

/// Places number a definition's agents in order, with a switch before its arms, and each net's results after its agents.
pub struct Uses {
    places: Vec<Vec<usize>>,
    /// For the place at which a net starts, the first place after it.
    ends: Vec<usize>,
}

impl Uses {
    pub fn new(def: &Def) -> Uses {
        let mut uses = Uses { places: vec![Vec::new(); def.wires.len()], ends: Vec::new() };
        uses.net(&def.net);
        uses
    }

    fn net(&mut self, net: &Net) {
        let start = self.ends.len();
        for agent in &net.agents {
            self.place(&agent.inputs);
            if let Op::Switch(switch) = &agent.op {
                switch.arms().for_each(|arm| self.net(arm));
            }
        }
        self.place(&net.results);
        self.ends[start] = self.ends.len();
    }

    fn place(&mut self, ports: &[Port]) {
        ports.iter().filter_map(|port| port.wire()).for_each(|wire| self.places[wire.index()].push(self.ends.len()));
        self.ends.push(0);
    }

    pub fn end_of_net(&self, start: usize) -> usize {
        self.ends[start]
    }

    pub fn count(&self, wire: Wire) -> usize {
        self.places[wire.index()].len()
    }

    pub fn is_within(&self, wire: Wire, range: &Range<usize>) -> bool {
        let places = &self.places[wire.index()];
        places.get(places.partition_point(|&place| place < range.start)).is_some_and(|&place| place < range.end)
    }
}
