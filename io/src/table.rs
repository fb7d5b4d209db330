//! The things that a program holds by number: files, sockets and channels.

use rustc_hash::FxHashMap;

/// No number is given out twice, so a stale handle names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

/// Each has a table, and handles that no other's can be taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Channel,
    File,
    Socket,
}

const KINDS: [Kind; 3] = [Kind::Channel, Kind::File, Kind::Socket];

impl Handle {
    pub fn kind(self) -> Kind {
        KINDS[self.0 as usize % KINDS.len()]
    }
}

pub struct Table<T> {
    entries: FxHashMap<Handle, T>,
    issued: u64,
}

impl<T> Table<T> {
    pub fn new(kind: Kind) -> Table<T> {
        Table { entries: FxHashMap::default(), issued: kind as u64 }
    }

    pub fn insert(&mut self, entry: T) -> Handle {
        self.issued += KINDS.len() as u64;
        self.entries.insert(Handle(self.issued), entry);
        Handle(self.issued)
    }

    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.entries.get(&handle)
    }

    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.entries.get_mut(&handle)
    }

    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        self.entries.remove(&handle)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.values()
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.entries.into_values()
    }
}
