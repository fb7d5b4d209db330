//! Shows the optimiser the parts of each instance of `Range.fork`, as definitions on plain lists of wires.

use bend_net::{Known, Port, RangeFork, Type};

use super::Lowering;
use super::builder::Builder;
use super::value::{Value, wire_types};
use crate::builtin::RangeParts;
use crate::typed::{DefId, Shape};

impl Lowering<'_> {
    /// `whole` is the net of an instance of `$Range.all`.
    pub fn describe_range(&mut self, def: DefId, whole: bend_net::DefId, parts: &RangeParts) {
        let (signature, result) = (self.program.signature(def), self.result_shape(def));
        let (state, value) = (&signature.params[2], &self.program.signature(parts.combine).result);
        let (state_types, value_types) = (wire_types(state), wire_types(value));
        let pair = |builder: &mut Builder, both: &Value, second: &Shape| {
            let fields = builder.fields(both, Known::Tuple.into(), 2);
            [builder.flatten(&fields[0], state), builder.flatten(&fields[1], second)].concat()
        };
        let fork = RangeFork {
            whole,
            split: self.spread(parts.split, state_types.repeat(2), |builder, both| pair(builder, both, state)),
            join: self.spread(parts.join, state_types.clone(), |builder, joined| builder.flatten(joined, state)),
            body: self.spread(parts.body, [&state_types[..], &value_types].concat(), |builder, both| {
                pair(builder, both, value)
            }),
            combine: self.spread(parts.combine, value_types.clone(), |builder, both| builder.flatten(both, value)),
            finish: self.define(signature.name.clone(), &[state_types, value_types].concat(), |builder, params| {
                let ports = &mut params.into_iter();
                let fields = [state, value].map(|shape| builder.assemble(shape, ports));
                builder.flatten(&Value::Record(Known::Tuple.into(), fields.into()), &result)
            }),
            origin: self.entry.map(|entry| entry.origin).unwrap_or_default(),
        };
        self.book.defs[fork.finish.index()].results = wire_types(&result);
        self.book.range_forks.push(fork);
    }

    /// A definition that calls `def`, and gives what `spread` makes of its result.
    fn spread(
        &mut self,
        def: DefId,
        results: Vec<Type>,
        spread: impl FnOnce(&mut Builder, &Value) -> Vec<Port>,
    ) -> bend_net::DefId {
        let signature = self.program.signature(def);
        let params: Vec<_> = signature.params.iter().flat_map(wire_types).collect();
        let id = self.define(signature.name.clone(), &params, |builder, params| {
            let ports = &mut params.into_iter();
            let arguments = signature.params.iter().map(|shape| builder.assemble(shape, ports)).collect();
            let result = builder.call(def, arguments);
            spread(builder, &result)
        });
        self.book.defs[id.index()].results = results;
        id
    }
}
