//! The things that a program holds by number: files, sockets and channels.

use rustc_hash::FxHashMap;

/// A program sees a handle as a Nat. No number is given out twice, so a stale handle names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

pub struct Table<T> {
    entries: FxHashMap<Handle, T>,
    issued: u64,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { entries: FxHashMap::default(), issued: 0 }
    }
}

impl<T> Table<T> {
    pub fn insert(&mut self, entry: T) -> Handle {
        self.issued += 1;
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
