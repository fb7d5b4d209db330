//! Code that runs later or elsewhere becomes a definition of its own, so that nothing reduces in it too early.

use bend_runtime::net::{self, Op, Port, Type};

use super::builder::Builder;
use super::value::{Value, wire_types};
use crate::builtin::Callee;
use crate::typed::{Expr, Shape, Signature, Var};

impl Builder<'_, '_> {
    pub fn lambda(&mut self, param: Var, body: &Expr) -> Value {
        let (def, captures) = self.lift("lambda", Some(param), body, &Shape::Any);
        Value::Port(self.agent(Op::Closure(def), captures, Type::Any))
    }

    /// A parallel let. The optimiser later finds which branches are worth a fork.
    pub fn fork(&mut self, bindings: &[(Var, Expr)]) {
        let shapes: Vec<_> = bindings.iter().map(|(variable, value)| self.branch_shape(*variable, value)).collect();
        let lifted = bindings.iter().zip(&shapes).map(|((_, value), shape)| self.lift("branch", None, value, shape));
        let (defs, inputs): (Vec<_>, Vec<_>) = lifted.unzip();
        let types: Vec<_> = shapes.iter().flat_map(wire_types).collect();
        let mut outputs = self.agent_with(Op::Fork(defs), inputs.concat(), &types).into_iter();
        for ((variable, _), shape) in bindings.iter().zip(&shapes) {
            let value = self.assemble(shape, &mut outputs);
            self.bind(*variable, &value);
        }
    }

    /// A branch that is a call gives just what the call does, so that the fork can make that call directly.
    fn branch_shape(&self, variable: Var, value: &Expr) -> Shape {
        match value {
            Expr::Call(call) if let Callee::Def(def) = Callee::of(self.lowering.program, call.def) => {
                self.lowering.result_shape(def)
            }
            _ => self.shape_of(variable).clone(),
        }
    }

    /// An effect is an action that hands its arguments and its continuation to the event loop.
    pub fn effect(&mut self, signature: &Signature, arguments: &[Value]) -> Value {
        let name = if signature.in_base { signature.name.clone() } else { format!("foreign.{}", signature.name) };
        let fields = arguments.len() + 1;
        let request = self.lowering.book.declare(name.clone(), vec![Type::Any; fields]);
        let make = |builder: &mut Builder, params| vec![builder.agent(Op::Make(request), params, Type::Any)];
        let action = self.lowering.define(format!("{name}$request"), &vec![Type::Any; fields], make);
        let captures = arguments.iter().map(|argument| self.port(argument, Type::Any)).collect();
        Value::Port(self.agent(Op::Closure(action), captures, Type::Any))
    }

    /// A definition that takes the wires which `body` uses from here, and then `param`; and those wires.
    fn lift(&mut self, role: &str, param: Option<Var>, body: &Expr, shape: &Shape) -> (net::DefId, Vec<Port>) {
        let free = self.lowering.free_variables.of(body);
        let free: Vec<_> = free.into_iter().filter_map(|name| Some((name, self.values.get(&name)?))).collect();
        let source_name = self.def.name.trim_end_matches("$lambda").trim_end_matches("$branch");
        let mut inner = Builder::new(self.lowering, format!("{source_name}${role}"), self.variables);
        let mut captures = Vec::new();
        for (variable, value) in free {
            let value = value.map(&mut |port| match port {
                Port::Number(..) => port,
                Port::Wire(_) => {
                    captures.push(port);
                    inner.param(self.def.type_of(port))
                }
            });
            inner.values.insert(variable, value);
        }
        if let Some(variable) = param {
            let argument = Value::Port(inner.param(Type::Any));
            inner.bind(variable, &argument);
        }
        let result = inner.expr(body, shape);
        let results = inner.flatten(&result, shape);
        let def = inner.finish(results, shape);
        (self.lowering.add(def), captures)
    }
}
