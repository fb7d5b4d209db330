//! `f!(..)` under `run-cu`: a closure of the call's arguments, which the host hands to the device.

use bend_runtime::net::{Op, Port, Type};

use super::builder::Builder;
use super::value::Value;
use crate::typed::{DefId, Shape};

impl Builder<'_, '_> {
    pub fn call_on_device(&mut self, callee: DefId, arguments: &[Value]) -> Value {
        let name = format!("{}$device", self.lowering.program.signature(callee).name);
        let (mut inner, mut captures) = (Builder::new(self.lowering, name, &[]), Vec::new());
        let mut capture = |port| match port {
            Port::Number(..) => port,
            Port::Wire(_) => {
                captures.push(port);
                inner.param(self.def.type_of(port))
            }
        };
        let arguments = arguments.iter().map(|argument| argument.map(&mut capture)).collect();
        inner.param(Type::Any);
        let result = inner.call(callee, arguments);
        let results = inner.flatten(&result, &Shape::Any);
        let def = inner.finish(results, &Shape::Any);
        let def = self.lowering.add(def);
        let closure = self.agent(Op::Closure(def), captures, Type::Any);
        Value::Port(self.agent(Op::Offload, vec![closure], Type::Any))
    }
}
