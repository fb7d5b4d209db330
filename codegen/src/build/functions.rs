//! The functions that have been asked for, each built once.

use bend_net::DefId;
use rustc_hash::FxHashMap;

use super::Conventions;
use super::rule::{self, Version};
use crate::ir::{Function, FunctionId, Module};

pub struct Functions<'a> {
    pub conventions: &'a Conventions<'a>,
    pub module: Module,
    ids: FxHashMap<(DefId, Version), FunctionId>,
    pending: Vec<(DefId, Version)>,
}

impl<'a> Functions<'a> {
    pub fn new(conventions: &'a Conventions<'a>) -> Functions<'a> {
        Functions { conventions, module: Module::default(), ids: FxHashMap::default(), pending: Vec::new() }
    }

    pub fn id(&mut self, def: DefId, version: Version) -> FunctionId {
        let key = (def, version.resolve(self.conventions, def));
        *self.ids.entry(key).or_insert_with(|| {
            self.pending.push(key);
            self.module.add(Function::default())
        })
    }

    pub fn finish(mut self) -> Module {
        while let Some((def, version)) = self.pending.pop() {
            let function = rule::define(&mut self, def, version);
            self.module[self.ids[&(def, version)]] = function;
        }
        self.module
    }
}
