//! Which def's text each agent came from, for a profile or a report.

use crate::{Book, DefId, Origin};

/// What an [`Origin`] stands for.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Source {
    pub def: String,
    /// `FILE:LINE:COLUMN`, in the program's own files: of a call of one of Base's templates, or else of the def's name.
    pub place: Option<String>,
}

impl Book {
    pub fn source(&self, origin: Origin) -> Option<&Source> {
        self.origins.get((origin.0 as usize).checked_sub(1)?)
    }

    pub fn add_origin(&mut self, source: Source) -> Origin {
        self.origins.push(source);
        Origin(self.origins.len() as u32)
    }

    /// Gives every agent an origin, and has the back ends keep track of them.
    pub fn track_origins(&mut self) {
        self.is_profiled = true;
        self.origins.extend(self.defs.iter().map(|def| Source { def: def.name.clone(), place: None }));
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
