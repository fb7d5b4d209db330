//! Which def's text each agent came from, for a profile.

use crate::{Book, DefId, Origin};

impl Book {
    /// Gives every agent an origin, and has the back ends keep track of them.
    pub fn track_origins(&mut self) {
        self.is_profiled = true;
        self.origins.extend(self.defs.iter().map(|def| def.name.clone()));
        for id in self.ids() {
            let own = self.own_origin(id);
            self.defs[id.index()].net.visit_mut(&mut |agent| agent.origin = agent.origin.or(own));
        }
    }

    /// The origin that has a definition's own name. Only a profiled Book has these.
    pub fn own_origin(&self, def: DefId) -> Origin {
        if self.is_profiled {
            Origin((self.origins.len() - self.defs.len()) as u32 + def.0 + 1)
        } else {
            Origin::default()
        }
    }
}

impl Origin {
    /// The file name under which a rule's lines of one origin are compiled, before that origin's number.
    pub const FILE_PREFIX: &str = "origin-";
}
