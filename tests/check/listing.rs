//! Elaborated code as text. Listing it also holds it to the promises of `bend_lang::typed`.

use std::collections::{BTreeSet, VecDeque};

use bend_lang::typed::{Arm, Body, Code, DefId, Expr, Program, Shape, Var};

/// Lists `roots` and all that they call, and gives the lines of those outside Base.
pub fn listing(program: &dyn Program, roots: impl Iterator<Item = DefId>) -> String {
    let (mut pending, mut seen, mut text) = (roots.collect::<VecDeque<_>>(), BTreeSet::new(), String::new());
    while let Some(def) = pending.pop_front() {
        if !seen.insert(def) {
            continue;
        }
        let (signature, body) = (program.signature(def), program.body(def));
        let states = vec![State::Unbound; body.variables.len()];
        let mut lister = Lister { program, name: &signature.name, body: &body, states, called: &mut pending };
        let params: Vec<_> = (0..signature.params.len() as u32).map(|param| lister.bind(Var(param))).collect();
        let code = match &body.code {
            Code::Expr(expr) => lister.expr(expr),
            Code::Primitive => "primitive".to_owned(),
            Code::Effect => "effect".to_owned(),
        };
        if !signature.in_base {
            text +=
                &format!("{}({}) -> {} = {code}\n", signature.name, params.join(", "), lister.shape(&signature.result));
        }
    }
    text
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Unbound,
    Unused,
    Used,
    /// Out of scope, or taken apart by an enclosing arm.
    Hidden,
}

struct Lister<'a> {
    program: &'a dyn Program,
    name: &'a str,
    body: &'a Body,
    states: Vec<State>,
    called: &'a mut VecDeque<DefId>,
}

impl Lister<'_> {
    fn shape(&self, shape: &Shape) -> String {
        match shape {
            Shape::Number(number) => format!("{number:?}"),
            Shape::Array(cell) => format!("Array<{}>", self.shape(cell)),
            Shape::Frozen(cell) => format!("Frozen<{}>", self.shape(cell)),
            Shape::Record(constructor, fields) => {
                assert!(leaves(shape) <= Shape::MOST_BARE_LEAVES, "{}: a record has too many leaves", self.name);
                let fields: Vec<_> = fields.iter().map(|field| self.shape(field)).collect();
                format!("{}{{{}}}", self.program.constructor(*constructor).name, fields.join(", "))
            }
            Shape::Any | Shape::Param(_) | Shape::Bool | Shape::Enum => format!("{shape:?}"),
        }
    }

    fn set(&mut self, variable: Var, state: State) -> State {
        std::mem::replace(&mut self.states[variable.0 as usize], state)
    }

    fn bind(&mut self, variable: Var) -> String {
        assert_eq!(self.set(variable, State::Unused), State::Unbound, "{}: {variable:?} is bound twice", self.name);
        let declared = &self.body.variables[variable.0 as usize];
        format!("{}.{}: {}", declared.name, variable.0, self.shape(&declared.shape))
    }

    fn mention(&mut self, variable: Var) -> String {
        let state = self.set(variable, State::Used);
        assert!(matches!(state, State::Unused | State::Used), "{}: {variable:?} is used while {state:?}", self.name);
        format!("{}.{}", self.body.variables[variable.0 as usize].name, variable.0)
    }

    fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.expr(expr)).collect::<Vec<_>>().join(", ")
    }

    fn expr(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Var(variable) => self.mention(*variable),
            Expr::Erased => "erased".to_owned(),
            Expr::Number(number, bits) => format!("{number:?}#{bits}"),
            Expr::String(codes) => {
                format!("{:?}", codes.iter().filter_map(|&code| char::from_u32(code)).collect::<String>())
            }
            Expr::Call(call) => {
                let signature = self.program.signature(call.def);
                assert_eq!(call.args.len(), signature.params.len(), "{}: a call of {}", self.name, signature.name);
                self.called.push_back(call.def);
                format!("{}({})", signature.name, self.list(&call.args))
            }
            Expr::Apply(function, arg) => format!("apply({}, {})", self.expr(function), self.expr(arg)),
            Expr::Lambda(variable, body) => {
                let text = format!("({} => {})", self.bind(*variable), self.expr(body));
                self.set(*variable, State::Hidden);
                text
            }
            Expr::Construct(constructor, fields, _) => {
                let constructor = self.program.constructor(*constructor);
                assert_eq!(fields.len(), constructor.fields, "{}: the fields of {}", self.name, constructor.name);
                format!("{}{{{}}}", constructor.name, self.list(fields))
            }
            Expr::Let(bindings, body, _) => {
                let values: Vec<_> = bindings.iter().map(|(_, value)| self.expr(value)).collect();
                let names: Vec<_> = bindings.iter().map(|(variable, _)| self.bind(*variable)).collect();
                let text = format!("let {} = {}; {}", names.join(", "), values.join(", "), self.expr(body));
                for (variable, _) in bindings {
                    assert_eq!(self.set(*variable, State::Hidden), State::Used, "{}: a let is unused", self.name);
                }
                text
            }
            Expr::Match { scrutinee, arms, default, .. } => {
                let name = self.mention(*scrutinee);
                self.set(*scrutinee, State::Hidden);
                let mut arms: Vec<_> = arms.iter().map(|arm| self.arm(arm)).collect();
                self.set(*scrutinee, State::Used);
                arms.extend(default.iter().map(|default| format!("_: {}", self.expr(default))));
                format!("match {name} {{ {} }}", arms.join(" | "))
            }
            Expr::Select { scrutinee, cases, default, .. } => {
                let cases: String = cases.iter().map(|(bits, arm)| format!("{bits}: {} | ", self.expr(arm))).collect();
                format!("select {} {{ {cases}_: {} }}", self.mention(*scrutinee), self.expr(default))
            }
        }
    }

    fn arm(&mut self, arm: &Arm) -> String {
        let constructor = self.program.constructor(arm.constructor);
        assert_eq!(arm.fields.len(), constructor.fields, "{}: the fields of {}", self.name, constructor.name);
        let fields: Vec<_> = arm.fields.iter().map(|&field| self.bind(field)).collect();
        let text = format!("{}{{{}}}: {}", constructor.name, fields.join(", "), self.expr(&arm.body));
        arm.fields.iter().for_each(|&field| _ = self.set(field, State::Hidden));
        text
    }
}

fn leaves(shape: &Shape) -> usize {
    if let Shape::Record(_, fields) = shape { fields.iter().map(leaves).sum() } else { 1 }
}
