//! Stops and traces.

use bend_net::message::quote;
use bend_net::{Known, Op, Port, Type};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::{RunOp, prim};
use crate::typed::{Call, Expr, Shape, Site};

impl Builder<'_, '_> {
    pub fn run(&mut self, op: RunOp, arguments: &[Value], call: &Call) -> Value {
        let (site, unit) = (call.site, Value::Port(Port::constructor(Known::Unit.into())));
        if let (RunOp::Stop, [Expr::String(text)]) = (op, &call.args[..]) {
            let text: String = text.iter().map(|&code| char::from_u32(code).unwrap_or('\u{fffd}')).collect();
            return self.stop_as(site, &quote(&text), &[], &Shape::Enum);
        }
        let mut numbers = || arguments.iter().map(|argument| self.port(argument, Type::U32)).collect::<Vec<_>>();
        match op {
            RunOp::Stop | RunOp::Trace => {
                let stops = Port::u32(matches!(op, RunOp::Stop).into());
                let inputs = vec![self.port(&arguments[0], Type::Any), stops, self.lowering.site(site)];
                self.agent_with(Op::Trace, inputs, &[]);
                return unit;
            }
            RunOp::Index => {
                let numbers = numbers();
                return Value::Port(self.check_index(numbers[0], numbers[1], site));
            }
            RunOp::Band => {
                let numbers = numbers();
                let message = "index {0} is outside the band {1}..{2} that this iteration owns";
                self.stop_unless_so("U32.is_ge", [numbers[0], numbers[1]], site, message, &numbers);
                self.stop_unless_so("U32.is_lt", [numbers[0], numbers[2]], site, message, &numbers);
            }
            RunOp::Same => {
                let numbers = numbers();
                let message = "the shapes differ: an extent of {0} meets one of {1}";
                self.stop_unless_so("U32.is_eq", [numbers[0], numbers[1]], site, message, &numbers);
            }
            RunOp::OnGrid => {
                let truth = if self.lowering.program.takes_grid_way(site) { Known::True } else { Known::False };
                return Value::Port(Port::constructor(truth.into()));
            }
            RunOp::Divisor => {
                let is_zero = self.port(&arguments[1], Type::ENUM);
                self.stop_if(is_zero, Known::True, site, "an integer is divided by zero", &[]);
            }
        }
        arguments[0].clone()
    }

    /// Stops the run unless a `Bool` holds. The [message](bend_net::message) may name up to three `U32`s.
    pub fn stop_unless(&mut self, holds: Port, site: Site, message: &str, numbers: &[Port]) {
        self.stop_if(holds, Known::False, site, message, numbers);
    }

    /// The same, of a comparison.
    pub fn stop_unless_so(&mut self, comparison: &str, sides: [Port; 2], site: Site, message: &str, numbers: &[Port]) {
        let holds = self.agent(Op::Operate(prim(comparison)), sides.to_vec(), Type::ENUM);
        self.stop_unless(holds, site, message, numbers);
    }

    fn stop_if(&mut self, truth: Port, bad: Known, site: Site, message: &str, numbers: &[Port]) {
        self.switch(truth, (vec![(bad as u64, true)], false), &Shape::Enum, |builder, stops| {
            let unit = Port::constructor(Known::Unit.into());
            if stops { builder.stop_as(site, message, numbers, &Shape::Enum) } else { Value::Port(unit) }
        });
    }

    /// A stop in the place of a value.
    pub fn stop_as(&mut self, site: Site, message: &str, numbers: &[Port], shape: &Shape) -> Value {
        let mut inputs = [&[self.lowering.text(message.into())], numbers].concat();
        inputs.resize(4, Port::u32(0));
        inputs.push(self.lowering.site(site));
        self.agent_of_shape(Op::Fail, inputs, shape)
    }
}
