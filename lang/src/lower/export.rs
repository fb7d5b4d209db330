//! The roots of a Book whose defs are called from another language.

use bend_net::interface::{self, Export, RETURN, Signature};
use bend_net::{Book, Known, Op, Port, Type};

use super::Lowering;
use super::builder::Builder;
use super::value::Value;
use crate::ownership::Facts;
use crate::typed::{CtorId, DefId, Program};

/// Its `main` does nothing.
pub(crate) fn lower_exports(
    program: &dyn Program,
    facts: &Facts,
    defs: &[DefId],
    signatures: &[Signature],
    is_for_device: bool,
) -> Book {
    // A value may cross to one heap only, so `f!(..)` is a plain call.
    let mut lowering = Lowering::new(program, facts, defs, false);
    lowering.book.is_for_device = is_for_device;
    lowering.book.main = lowering.define("start".into(), &[], |_, _| vec![Port::constructor(Known::Unit.into())]);
    let perform = signatures.iter().any(|signature| signature.is_action).then(|| lowering.define_perform());
    for (&def, mut signature) in defs.iter().zip(signatures.iter().cloned()) {
        signature.types_mut().for_each(|ty| lowering.number_constructors(ty));
        let params = vec![Type::Any; signature.params.len()];
        let def = lowering.define(format!("{}$export", signature.name), &params, |builder, params| {
            let result = builder.call(def, params.into_iter().map(Value::Port).collect());
            let result = builder.port(&result, Type::Any);
            let perform = perform.filter(|_| signature.is_action);
            vec![perform.map_or(result, |perform| builder.agent(Op::Closure(perform), vec![result], Type::Any))]
        });
        lowering.book.exports.push(Export { def, signature });
    }
    lowering.finish()
}

impl Lowering<'_> {
    fn number_constructors(&mut self, ty: &mut interface::Type) {
        if let interface::Type::Data(data) = ty {
            data.variants.iter_mut().for_each(|it| it.constructor = self.constructor_id(CtorId(it.constructor)).0);
        }
        if let interface::Type::Tensor(tensor) = ty {
            self.number_constructors(&mut tensor.cell);
            let layout = tensor.cell.flat().and_then(|record| self.book.declare_layout(record));
            tensor.stored = layout.map_or(tensor.stored, |layout| self.book.layout(layout).cell);
        }
        ty.parts_mut().into_iter().for_each(|part| self.number_constructors(part));
    }

    /// The closure that runs the action which it has captured, and ends in a request that no other computation makes.
    fn define_perform(&mut self) -> bend_net::DefId {
        self.define_finish();
        let request = self.book.declare(RETURN.into(), vec![Type::Any]);
        let make = |builder: &mut Builder, result| vec![builder.agent(Op::Make(request), result, Type::Any)];
        let last = self.define("return".into(), &[Type::Any], make);
        self.define("perform".into(), &[Type::Any; 2], |builder, params| {
            let continuation = builder.agent(Op::Closure(last), Vec::new(), Type::Any);
            vec![builder.agent(Op::Apply, vec![params[0], continuation], Type::Any)]
        })
    }
}
