//! Defs, which are made when a call needs one: plain, recursive, generic, or templates.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Generator;
use super::body::open;
use super::code::{Code, commas, indent};
use super::expression::construct;
use super::number::{Number, natural_below};
use super::types::{NAT, Type, U32};

const BODY_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Once,
    Reusable,
    Template,
}

pub(super) struct Def {
    name: String,
    /// Those of a template come first. A generic def's last is a value of its type parameter, so it can always make one.
    parameters: Vec<(Mark, Type)>,
    pub result: Type,
    is_generic: bool,
    body: OnceCell<Code>,
}

impl Def {
    /// The parameter that it may recur on.
    pub fn subject(&self) -> usize {
        self.parameters.iter().take_while(|(mark, _)| *mark == Mark::Template).count()
    }

    fn is_template(&self) -> bool {
        self.subject() > 0
    }

    /// `instance` stands for the type parameter.
    fn applied(self: &Rc<Self>, instance: &Type, arguments: Vec<Code>) -> Code {
        let tilde = if self.is_template() { "~" } else { "" };
        let instance = if self.is_generic { format!("{tilde}{instance}, ") } else { String::new() };
        let def = Rc::downgrade(self);
        Code::call(format!("{}({instance}", self.name), arguments, move |arguments| {
            let def = def.upgrade().expect("the generator holds every def");
            def.body.get().expect("the def is complete").run(&mut arguments.to_vec())
        })
    }
}

impl Generator {
    /// Declares a def. `body` is given it, and finds its parameters in the first slots.
    pub(super) fn define(
        &mut self,
        mut parameters: Vec<(Mark, Type)>,
        result: &Type,
        body: impl FnOnce(&mut Self, &Rc<Def>) -> Code,
    ) -> Rc<Def> {
        let is_generic = !result.is_closed() || parameters.iter().any(|(_, ty)| !ty.is_closed());
        parameters.extend(is_generic.then_some((Mark::Reusable, Type::Variable)));
        let (name, result) = (self.fresh_name("f"), result.clone());
        let def = Rc::new(Def { name, parameters, result, is_generic, body: OnceCell::new() });
        self.defs.push(def.clone());

        let caller = std::mem::take(&mut self.scope);
        let mut header =
            Vec::from_iter(is_generic.then(|| format!("{}A: Data", if def.is_template() { '~' } else { '-' })));
        for (mark, ty) in &def.parameters {
            let binder = self.scope.declare(ty, *mark != Mark::Once);
            header.push(format!("{}: {ty}", if *mark == Mark::Template { binder.replace('+', "~") } else { binder }));
        }
        self.depth_of_defs += 1;
        let code = self.part(|this| body(this, &def));
        self.depth_of_defs -= 1;
        self.scope = caller;
        self.declarations.push(format!(
            "def {}({}) -> {}:\n{}",
            def.name,
            commas(header),
            def.result,
            indent(&code.text)
        ));
        def.body.get_or_init(|| code);
        def
    }

    /// Calls a def whose types are the caller's own.
    pub(super) fn call_with(&mut self, def: &Rc<Def>, mut arguments: Vec<Code>) -> Code {
        arguments.extend(def.is_generic.then(|| self.leaf(&Type::Variable)));
        def.applied(&Type::Variable, arguments)
    }

    pub(super) fn can_recur(&self, goal: &Type) -> bool {
        self.scope.itself.as_ref().is_some_and(|def| def.result == *goal)
            && !self.scope.available(|variable| variable.is_smaller).is_empty()
    }

    pub(super) fn recursive_call(&mut self, subject: Option<usize>, depth: usize) -> Code {
        let def = self.scope.itself.clone().expect("the def recurs");
        let subject = subject.unwrap_or_else(|| self.favoured(&self.scope.available(|variable| variable.is_smaller)));
        let mut arguments: Vec<_> =
            (0..def.subject()).map(|slot| Code::variable(slot).respelled(format!("~x{slot}"))).collect();
        arguments.push(self.scope.take(subject));
        arguments.extend(def.parameters[def.subject() + 1..].iter().map(|(_, ty)| self.expression(ty, depth.min(2))));
        def.applied(&Type::Variable, arguments)
    }

    /// Calls an earlier def, perhaps at another type, or a new one.
    pub(super) fn call(&mut self, goal: &Type, depth: usize) -> Code {
        let mut earlier = Vec::new();
        let instances: Vec<_> = goal.parts().into_iter().chain(self.palette.clone()).filter(Type::is_data).collect();
        for def in &self.callable {
            let fits = |instance: &&Type| {
                def.result.replacing(&Type::Variable, instance) == *goal && (instance.is_closed() || !def.is_template())
            };
            earlier.extend(instances.iter().chain([&U32]).find(fits).map(|instance| (def.clone(), instance.clone())));
        }
        let has_room = usize::from(self.callable.len() + self.depth_of_defs < self.most_defs);
        let (def, instance) = match self.choose.weighted(&[1, 16 * has_room, 5 * earlier.len().min(1)]) {
            0 => return self.introduction(goal, depth),
            1 => self.part(|this| this.new_def(goal)),
            _ => self.choose.pick(&earlier),
        };
        let argument = |(index, (mark, ty)): (usize, &(Mark, Type))| match ty.replacing(&Type::Variable, &instance) {
            Type::Function(from, to) if *mark == Mark::Template => self.closed_function(&[(*from).clone()], &to),
            NAT if index == def.subject() => self.recursion_count(&def.result),
            ty => self.expression(&ty, depth),
        };
        let arguments = def.parameters.iter().enumerate().map(argument).collect();
        def.applied(&instance, arguments)
    }

    /// A value of a recursive datatype, of up to that many levels.
    pub(super) fn grown(&mut self, ty: &Type, levels: usize) -> Code {
        let known = self.growers.iter().find(|def| def.result == *ty).cloned();
        let def = known.unwrap_or_else(|| {
            let def = self.define(vec![(Mark::Once, NAT), (Mark::Reusable, U32)], ty, |this, def| this.growth(def));
            self.growers.push(def.clone());
            def
        });
        let count = self.choose.below(levels).max(self.choose.below(levels));
        let arguments = vec![Number::Nat.literal(count as i128), self.leaf(&U32)];
        self.call_with(&def, arguments)
    }

    /// The body of a def from a number of levels and a key to a value that takes its constructors by the key.
    fn growth(&mut self, def: &Rc<Def>) -> Code {
        let (ty, levels) = (&def.result, self.scope.take(0));
        let (key, constructors) = (self.scope.take(1), ty.constructors());
        let node = |this: &mut Self, index: usize, left: usize| {
            let field = |(place, field): (usize, &Type)| match field {
                _ if field == ty => {
                    let key = Number::U32.verb("mul", [key.clone(), Code::count(5)]);
                    this.call_with(
                        def,
                        vec![Code::variable(left), Number::U32.verb("add", [key, Code::count(place + 1)])],
                    )
                }
                Type::Number(number) => number.conversion(Number::U32, key.clone()),
                _ => this.leaf(field),
            };
            construct(ty, index, constructors[index].1.iter().enumerate().map(field).collect())
        };
        let last = self.scoped(|this| node(this, 0, 0));
        let (binder, left) = (self.scope.declare(&NAT, true), self.scope.newest());
        let recurs = |index: &usize| constructors[*index].1.contains(ty);
        let mut inner = node(self, (0..constructors.len()).find(recurs).expect("it is recursive"), left);
        for index in 1..constructors.len() * usize::from(constructors.len() > 2) {
            let turn = Number::U32.verb("mod", [key.clone(), Code::count(if recurs(&index) { 3 } else { 7 })]);
            let is_its_turn = Number::U32.comparison("eq", [turn, Code::count(index % 3)]);
            inner = Code::choice(is_its_turn, node(self, index, left), inner);
        }
        Code::cases(levels, vec![("0n".into(), last), (format!("1n+{binder}"), inner)], open)
    }

    fn recursion_count(&mut self, result: &Type) -> Code {
        let most = if result.is_tree() || self.choose.chance(50) { 6 } else { 24 };
        match self.choose.chance(30) {
            true => natural_below(most, self.word(1)),
            false => Number::Nat.literal(2 + self.choose.below(most - 2) as i128),
        }
    }

    /// Gives the def, and the type that its type parameter stands for at this call.
    fn new_def(&mut self, goal: &Type) -> (Rc<Def>, Type) {
        let held = self.some_variable(|ty| ty.is_recursive() && *ty != NAT).map(|slot| self.scope.type_of(slot));
        let weights = [2, 3, 16 * held.iter().len(), 6 * usize::from(goal.is_recursive())];
        let subject = [None, Some(NAT), held, Some(goal.clone())][self.choose.weighted(&weights)].clone();
        let mut types: Vec<_> = subject.iter().cloned().chain([U32]).collect();
        for _ in 0..self.choose.weighted(&[3, 4, 2, 1]) {
            types.push(match (self.choose.weighted(&[2, 2, 3]), self.some_variable(|ty| *ty != U32)) {
                (1, _) => goal.clone(),
                (2, Some(slot)) => self.scope.type_of(slot),
                _ => self.some_type(false),
            });
        }

        let is_closed = goal.is_closed() && types.iter().all(Type::is_closed);
        let parts = types.iter().chain([goal]).flat_map(|ty| ty.parts().split_off(1));
        let candidates: Vec<_> = parts.filter(|part| part.is_data() && Some(part) != subject.as_ref()).collect();
        let abstracts = is_closed && !candidates.is_empty() && self.choose.chance(self.features.generics);
        let instance = if abstracts { self.choose.pick(&candidates) } else { Type::Variable };
        let general = |ty: &Type| ty.replacing(&instance, &Type::Variable);

        let mut parameters = Vec::new();
        if is_closed && self.choose.chance(self.features.generics / 2) {
            let ends = [U32, goal.clone(), if abstracts { instance.clone() } else { U32 }].map(|ty| general(&ty));
            parameters.push((Mark::Template, Type::function(&self.choose.pick(&ends), &self.choose.pick(&ends))));
        }
        for ty in types.iter().map(general) {
            parameters.push((if self.may_share(&ty) { Mark::Reusable } else { Mark::Once }, ty));
        }
        let def = self.define(parameters, &general(goal), |this, def| {
            if subject.is_none() {
                return this.body(&def.result, BODY_DEPTH);
            }
            this.scope.itself = Some(def.clone());
            this.match_variable(def.subject(), &def.result, BODY_DEPTH)
        });
        self.callable.push(def.clone());
        (def, instance)
    }

    /// The argument of a template, which takes its own arguments one at a time. The types must be closed.
    pub(super) fn closed_function(&mut self, from: &[Type], to: &Type) -> Code {
        self.closed_function_by(from, to, |this| {
            this.scope.is_plain = !this.choose.chance(30);
            if this.scope.is_plain { this.introduction(to, 2) } else { this.body(to, 2) }
        })
    }

    pub(super) fn closed_function_by(
        &mut self,
        from: &[Type],
        to: &Type,
        body: impl FnOnce(&mut Self) -> Code,
    ) -> Code {
        let mark = |this: &mut Self, ty| if this.may_share(ty) { Mark::Reusable } else { Mark::Once };
        let parameters = from.iter().map(|ty| (mark(self, ty), ty.clone())).collect();
        let def = self.define(parameters, to, |this, _| body(this));
        Code::template(from.len(), def.applied(&Type::Variable, (0..from.len()).map(Code::variable).collect()))
    }
}
