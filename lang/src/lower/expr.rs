//! Expressions, lowered in the order in which they are evaluated.

use bend_net::{Known, Op, Origin, Port, Type};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::{BulkCall, Callee};
use crate::stack::deep;
use crate::typed::{Call, DefId, Expr, Shape, Site};

impl Builder<'_, '_> {
    /// The value may come in any layout. `wanted` is the one that would need no conversion.
    pub fn expr(&mut self, expr: &Expr, wanted: &Shape) -> Value {
        deep(|| match expr {
            Expr::Var(variable) => self.values[variable].clone(),
            Expr::Erased => Value::Port(Port::constructor(Known::Erased.into())),
            Expr::Number(number, bits) => Value::Port(Port::Number(number.scalar(), *bits)),
            Expr::String(text) if text.is_empty() => Value::Port(Port::constructor(Known::SNil.into())),
            Expr::String(text) => Value::Port(self.agent(Op::Text(text[..].into()), Vec::new(), Type::Any)),
            Expr::Call(call) if let Some(bulk) = BulkCall::of(self.lowering.program, call) => self.bulk(&bulk),
            Expr::Call(call) => self.saturated(call),
            Expr::Apply(function, argument) => {
                let (function, argument) = (self.expr(function, &Shape::Any), self.expr(argument, &Shape::Any));
                self.apply(&function, &argument)
            }
            Expr::Lambda(param, body) => self.lambda(*param, body),
            Expr::Construct(constructor, fields, site) if fields.is_empty() => {
                self.construct(*constructor, Vec::new(), *site, wanted)
            }
            Expr::Construct(..) => self.constructors(expr, wanted),
            Expr::Let(bindings, body, _) => {
                if let [(variable, value)] = &bindings[..] {
                    let value = self.expr(value, self.shape_of(*variable));
                    self.bind(*variable, &value);
                } else {
                    self.fork(bindings);
                }
                self.expr(body, wanted)
            }
            Expr::Match { scrutinee, arms, default } => self.matcher(*scrutinee, arms, default.as_deref(), wanted),
            Expr::Select { scrutinee, number, cases, default } => {
                let number = self.port(&self.values[scrutinee].clone(), Type::Scalar(number.scalar()));
                let cases = cases.iter().map(|(bits, body)| (*bits, body)).collect();
                self.switch(number, (cases, default), wanted, |builder, body| builder.expr(body, wanted))
            }
        })
    }

    pub fn apply(&mut self, function: &Value, argument: &Value) -> Value {
        let inputs = vec![self.port(function, Type::Any), self.port(argument, Type::Any)];
        Value::Port(self.agent(Op::Apply, inputs, Type::Any))
    }

    fn saturated(&mut self, call: &Call) -> Value {
        let program = self.lowering.program;
        let shapes = &program.signature(call.def).params;
        let callee = Callee::of(program, call.def);
        let lower = if matches!(callee, Callee::Array(_)) { Self::operand } else { Self::expr };
        let arguments: Vec<_> =
            call.args.iter().zip(shapes).map(|(argument, shape)| lower(self, argument, shape)).collect();
        match callee {
            Callee::Number(prim) => self.operate(prim, &arguments),
            Callee::Array(op) => self.array(op, &arguments, call),
            Callee::Run(op) => self.run(op, &arguments, call),
            Callee::Def(def) => {
                let outer = self.lowering.enter_base(def, call.site);
                let value = if self.lowering.offloads && program.has_bang(call.site) {
                    self.call_on_device(def, &arguments)
                } else {
                    self.call_at(def, arguments, call.site)
                };
                self.lowering.entry = outer;
                value
            }
        }
    }

    /// The agents of one of Base's templates, such as a bulk operation, take the call's origin once they are inlined.
    fn call_at(&mut self, def: DefId, arguments: Vec<Value>, site: Site) -> Value {
        let (signature, outer) = (self.lowering.program.signature(def), self.lowering.origin);
        if signature.in_base && signature.declared_name() != signature.name && outer != Origin::default() {
            self.lowering.origin = self.lowering.origin_at(site);
        }
        let value = self.call(def, arguments);
        self.lowering.origin = outer;
        value
    }

    pub fn call(&mut self, def: DefId, arguments: Vec<Value>) -> Value {
        let shapes = &self.lowering.program.signature(def).params;
        let inputs = arguments.iter().zip(shapes).flat_map(|(argument, shape)| self.flatten(argument, shape)).collect();
        let (id, shape) = (self.lowering.def_id(def), self.lowering.result_shape(def));
        self.agent_of_shape(Op::Call(id), inputs, &shape)
    }
}
