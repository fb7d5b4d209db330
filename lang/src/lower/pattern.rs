//! A match, as a switch on a number: a `Nat` itself, a view's length, or the number of a constructor.

use bend_net::{Axis, Known, Op, Port, Type};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::Meaning;
use crate::typed::{Arm, Expr, Shape, Var};

#[derive(Clone, Copy)]
enum Branch<'a> {
    Arm(&'a Arm),
    /// The default, or a fail-stop if there is none.
    Otherwise,
}

impl Builder<'_, '_> {
    pub fn matcher(&mut self, scrutinee: Var, arms: &[Arm], default: Option<&Expr>, wanted: &Shape) -> Value {
        let value = self.values[&scrutinee].clone();
        let lower = |builder: &mut Self, branch: Branch| match (branch, default) {
            (Branch::Arm(arm), _) => {
                let fields = builder.destructure(arm, &value);
                arm.fields.iter().zip(&fields).for_each(|(&variable, field)| builder.bind(variable, field));
                builder.expr(&arm.body, wanted)
            }
            (Branch::Otherwise, Some(body)) => builder.expr(body, wanted),
            (Branch::Otherwise, None) => builder.fail(wanted),
        };
        let Some(first) = arms.first() else { return lower(self, Branch::Otherwise) };
        let meaning = self.meaning(first.constructor);
        let is_only_choice = match meaning {
            Meaning::Char | Meaning::Word { .. } => true,
            Meaning::Step => false,
            _ => arms.len() == 1 && (default.is_none() || self.lowering.program.constructor(first.constructor).is_only),
        };
        if is_only_choice {
            return lower(self, Branch::Arm(first));
        }

        let arm_for = |wanted: Meaning| {
            arms.iter().find(|arm| self.meaning(arm.constructor) == wanted).map_or(Branch::Otherwise, Branch::Arm)
        };
        let (number, branches) = match meaning {
            Meaning::Zero | Meaning::Succ => {
                let branches = (vec![(0, arm_for(Meaning::Zero))], arm_for(Meaning::Succ));
                (self.port(&value, Type::NAT), branches)
            }
            Meaning::Leaf(ty) | Meaning::Node(ty) => {
                let branches = (vec![(1, arm_for(Meaning::Leaf(ty)))], arm_for(Meaning::Node(ty)));
                let view = self.port(&value, ty);
                (self.extent(view, Axis::FIRST), branches)
            }
            _ => (self.which(&value), self.by_constructor(arms, default.is_none() && meaning != Meaning::Step)),
        };
        self.switch(number, branches, wanted, lower)
    }

    fn which(&mut self, value: &Value) -> Port {
        let whole = self.port(value, Type::Any);
        self.agent(Op::Which, vec![whole], Type::ENUM)
    }

    fn by_constructor<'a>(&mut self, arms: &'a [Arm], is_exhaustive: bool) -> (Vec<(u64, Branch<'a>)>, Branch<'a>) {
        let case = |arm: &'a Arm| (self.lowering.constructor_id(arm.constructor).0.into(), Branch::Arm(arm));
        let mut cases: Vec<_> = arms.iter().map(case).collect();
        // A constructor with no fields is told by one comparison, so those come first.
        // `True` leads, so that a match on a `Bool` has the net of an `if`, in whichever order it is written.
        cases.sort_by_key(|(id, branch)| match branch {
            Branch::Arm(arm) => (arm.fields.len().min(2), *id != Known::True as u64),
            Branch::Otherwise => (0, true),
        });
        let last = cases.pop_if(|_| is_exhaustive).map_or(Branch::Otherwise, |(_, branch)| branch);
        (cases, last)
    }
}
