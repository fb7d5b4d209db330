//! Code that runs later or elsewhere becomes a definition of its own, so that nothing reduces in it too early.

use bend_net::{Op, Port, Type};

use super::builder::Builder;
use super::value::{Value, wire_types};
use crate::builtin::Callee;
use crate::typed::{DefId, Expr, Shape, Signature, Var};

#[derive(Clone, Copy, PartialEq)]
enum Lifted {
    Lambda,
    Branch,
}

impl Builder<'_, '_> {
    pub fn lambda(&mut self, param: Var, body: &Expr) -> Value {
        let (def, captures) = self.lift(Lifted::Lambda, param, body, &Shape::Any);
        Value::Port(self.agent(Op::Closure(def), captures, Type::Any))
    }

    /// A parallel let. The optimiser later finds which branches are worth a fork.
    pub fn fork(&mut self, bindings: &[(Var, Expr)]) {
        let shapes: Vec<_> = bindings.iter().map(|(variable, value)| self.branch_shape(*variable, value)).collect();
        let lifted = bindings
            .iter()
            .zip(&shapes)
            .map(|((variable, value), shape)| self.lift(Lifted::Branch, *variable, value, shape));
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

    /// `f!(..)` under `run-cu`: a closure of the call's arguments, which the host hands to the device.
    pub fn call_on_device(&mut self, callee: DefId, arguments: &[Value]) -> Value {
        let name = format!("{}$device", self.lowering.program.signature(callee).name);
        let (mut inner, mut captures) = (Builder::new(self.lowering, name, &[]), Vec::new());
        let arguments = arguments.iter().map(|argument| inner.capture(argument, &self.def, &mut captures)).collect();
        inner.param(Type::Any);
        let result = inner.call(callee, arguments);
        let def = inner.add_giving(&result, &Shape::Any);
        let closure = self.agent(Op::Closure(def), captures, Type::Any);
        Value::Port(self.agent(Op::Offload, vec![closure], Type::Any))
    }

    /// A definition that takes the wires which `body` uses from here, and then a lambda's argument; and those wires.
    /// `variable` is the one that the lambda or the branch binds.
    fn lift(&mut self, lifted: Lifted, variable: Var, body: &Expr, shape: &Shape) -> (bend_net::DefId, Vec<Port>) {
        let free = self.lowering.free_variables[&variable].clone();
        let source_name = self.def.name.trim_end_matches("$lambda").trim_end_matches("$branch");
        let role = if lifted == Lifted::Lambda { "lambda" } else { "branch" };
        let mut inner = Builder::new(self.lowering, format!("{source_name}${role}"), self.variables);
        let mut captures = Vec::new();
        for captured in free {
            let value = inner.capture(&self.values[&captured], &self.def, &mut captures);
            inner.values.insert(captured, value);
        }
        if lifted == Lifted::Lambda {
            let argument = Value::Port(inner.param(Type::Any));
            inner.bind(variable, &argument);
        }
        let result = inner.expr(body, shape);
        (inner.add_giving(&result, shape), captures)
    }

    /// A value of the `outer` definition, here. Each of its wires becomes a parameter, and is added to `captures`.
    fn capture(&mut self, value: &Value, outer: &bend_net::Def, captures: &mut Vec<Port>) -> Value {
        value.map(&mut |port| match port {
            Port::Number(..) => port,
            Port::Wire(_) => {
                captures.push(port);
                self.param(outer.type_of(port))
            }
        })
    }

    /// Ends the definition with this result, and adds it to the Book.
    fn add_giving(mut self, result: &Value, shape: &Shape) -> bend_net::DefId {
        let results = self.flatten(result, shape);
        let def = self.finish(results, shape);
        self.lowering.add(def)
    }
}
