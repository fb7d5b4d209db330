//! Bodies: lets, forks, matches and conditions.

use super::Generator;
use super::code::{Code, Let};
use super::expression::construct;
use super::number::Number;
use super::scope::Variable;
use super::types::{NAT, Type, U32, View};
use super::value::Value;

fn can_match(ty: &Type) -> bool {
    matches!(ty, &NAT | Type::Data(..) | Type::View(View::Array, _))
}

/// The constructors of a type that [`can_match`].
fn patterns(ty: &Type) -> Vec<(String, Vec<Type>)> {
    match ty {
        &NAT => vec![("Zero".into(), vec![]), ("Succ".into(), vec![NAT])],
        Type::View(_, cell) => vec![("ALeaf".into(), vec![(**cell).clone()]), ("ANode".into(), vec![ty.clone(); 2])],
        _ => ty.constructors(),
    }
}

pub(super) fn open(value: &Value) -> (usize, Vec<Value>) {
    match value {
        Value::Integer(0) => (0, vec![]),
        Value::Integer(natural) => (1, vec![Value::Integer(natural - 1)]),
        Value::View(cells, 1) => (0, cells.to_vec()),
        Value::View(cells, length) => (1, cells.chunks(length / 2).map(|half| Value::row(half.to_vec())).collect()),
        _ => (value.opened().0, value.opened().1.to_vec()),
    }
}

impl Generator {
    pub(super) fn body(&mut self, goal: &Type, depth: usize) -> Code {
        self.scoped(|this| {
            let Some(depth) = this.descend(depth) else { return this.conclusion(goal, 1) };
            let matchable = this.scope.available(|variable| can_match(&variable.ty) && !variable.is_matched);
            match this.choose.weighted(&[5, 8, 6 * matchable.len().min(1), 1, 2, usize::from(depth > 1)]) {
                0 => this.conclusion(goal, depth + 1),
                1 => {
                    let statement = this.statement(depth + 1);
                    this.body(goal, depth).after(vec![statement])
                }
                2 => {
                    let slot = this.favoured(&matchable);
                    this.match_variable(slot, goal, depth)
                }
                3 => {
                    let ty = Some(this.some_type(false)).filter(can_match).unwrap_or(NAT);
                    let scrutinee = this.expression(&ty, depth + 1).typed(&ty);
                    this.match_value(scrutinee, &ty, false, goal, depth)
                }
                4 => {
                    let condition = this.expression(&Type::boolean(), 2).typed("Bool");
                    this.either(condition, |this, _| this.body(goal, depth))
                }
                _ => {
                    let scrutinee = Number::U32.verb("mod", [this.word(1), Code::count(4)]);
                    let arms = this.arms(3, |this, index| (["0", "2", "_"][index].into(), this.body(goal, depth)));
                    Code::cases(scrutinee, arms, |value| ([0, 2, 1, 2][value.index()], vec![]))
                }
            }
        })
    }

    /// The expression that ends a body. What it could make no use of is mostly digested first, so that little is dead.
    fn conclusion(&mut self, goal: &Type, depth: usize) -> Code {
        let fields = goal.constructors().into_iter().flat_map(|(_, fields)| fields);
        let wanted: Vec<_> = fields.chain([goal.clone()]).collect();
        let is_dead = |variable: &Variable| {
            !variable.is_used && !variable.is_smaller && variable.ty.is_closed() && !wanted.contains(&variable.ty)
        };
        let dead = self.scope.available(is_dead);
        if dead.is_empty() || self.scope.is_plain || !self.choose.chance(70) {
            return self.expression(goal, depth);
        }
        let hash = dead.into_iter().fold(Code::count(0), |hash, slot| self.digest(slot, hash));
        let statement = self.bind(&[U32], hash);
        self.expression(goal, depth).after(vec![statement])
    }

    /// It leaves its variables in scope.
    pub(super) fn statement(&mut self, depth: usize) -> Let {
        self.part(|this| {
            let closures = this.scope.available(|variable| matches!(variable.ty, Type::Function(..)));
            let views = this.scope.available(|variable| matches!(variable.ty, Type::View(..)));
            let recursion = this.scope.itself.as_ref().map(|def| def.result.clone()).filter(|ty| this.can_recur(ty));
            let weights = [6, 2, 4 * closures.len().min(1), 12 * views.len().min(1), 8 * recursion.iter().len()];
            match this.choose.weighted(&weights) {
                0 => {
                    let ty = this.some_type(false);
                    let value = this.call(&ty, depth - 1);
                    this.bind(&[ty], value)
                }
                1 => {
                    let types: Vec<_> = (0..2 + this.choose.weighted(&[5, 1])).map(|_| this.some_type(false)).collect();
                    let values = types.iter().map(|ty| this.call(ty, depth - 1)).collect();
                    this.fork(&types, values)
                }
                2 => {
                    let slot = this.favoured(&closures);
                    let Type::Function(_, to) = this.scope.type_of(slot) else { unreachable!("not a function") };
                    let value = this.application(slot, depth - 1);
                    this.bind(&[(*to).clone()], value)
                }
                3 => {
                    let slot = this.favoured(&views);
                    this.view_statement(slot, depth - 1)
                }
                _ => this.recursive_statement(depth - 1),
            }
        })
    }

    pub(super) fn fork(&mut self, types: &[Type], values: Vec<Code>) -> Let {
        let values = values.into_iter().zip(types).map(|(value, ty)| value.typed(ty)).collect();
        Let::parallel(&types.iter().map(|ty| self.binder(ty)).collect::<Vec<_>>(), values)
    }

    /// One recursive call, or a fork of two.
    fn recursive_statement(&mut self, depth: usize) -> Let {
        let ty = self.scope.itself.as_ref().expect("the def recurs").result.clone();
        let first = self.recursive_call(None, depth);
        if self.can_recur(&ty) && self.choose.chance(self.features.forks) {
            let second = self.recursive_call(None, depth);
            return self.fork(&[ty.clone(), ty], vec![first, second]);
        }
        self.bind(&[ty], first)
    }

    pub(super) fn match_variable(&mut self, slot: usize, goal: &Type, depth: usize) -> Code {
        let (ty, scrutinee) = (self.scope.type_of(slot), self.scope.take(slot));
        let descends = self.scope.variables[slot].is_smaller
            || self.scope.itself.as_ref().is_some_and(|def| def.subject() == slot);
        self.scope.variables[slot].is_matched = true;
        let cases = self.match_value(scrutinee, &ty, descends, goal, depth);
        self.scope.variables[slot].is_matched = false;
        cases
    }

    fn match_value(&mut self, scrutinee: Code, ty: &Type, descends: bool, goal: &Type, depth: usize) -> Code {
        let patterns = patterns(ty);
        // The last constructors may share a default arm.
        let named = patterns.len() - if patterns.len() > 2 { self.choose.weighted(&[4, 1, 1]) } else { 0 };
        let arms = self.arms(patterns.len().min(named + 1), |this, index| {
            if index == named {
                return ("_".to_owned(), this.body(goal, depth));
            }
            let ((name, fields), first) = (&patterns[index], this.scope.variables.len());
            let binders: Vec<_> = fields.iter().map(|field| this.binder(field)).collect();
            this.scope.variables[first..].iter_mut().for_each(|field| field.is_smaller = descends && field.ty == *ty);
            let recurs = this.scope.variables[first..].iter().any(|field| field.is_smaller);
            let is_alike = ty.constructors().get(index).is_some()
                && goal.constructors().get(index).map(|own| &own.0) == Some(name);
            let tail = usize::from(recurs && this.can_recur(goal));
            let arm = match this.choose.weighted(&[2, 10 * usize::from(is_alike), 3 * tail, 5 * tail, 6 * tail]) {
                0 => this.body(goal, if recurs { depth } else { depth.min(1) }),
                1 => this.rebuild(goal, index, first, depth),
                2 => this.recursive_call(None, depth.max(1)),
                3 => this.introduction(goal, depth.max(2)),
                _ => {
                    let statement = this.recursive_statement(depth);
                    let rest = if this.choose.chance(30) { this.body(goal, depth) } else { this.introduction(goal, 1) };
                    rest.after(vec![statement])
                }
            };
            (format!("{name}{{{}}}", binders.join(", ")), arm)
        });
        Code::cases(scrutinee, arms, move |value| {
            Some(open(value)).filter(|arm| arm.0 < named).unwrap_or((named, vec![]))
        })
    }

    /// Builds the constructor that was matched, mostly of its own fields, which start at slot `first`.
    fn rebuild(&mut self, goal: &Type, index: usize, first: usize, depth: usize) -> Code {
        let mut fields = Vec::new();
        for (slot, ty) in (first..).zip(&goal.constructors()[index].1) {
            let is_there = self.scope.available(|_| true).contains(&slot);
            let field = &self.scope.variables[slot];
            let (keeps, recurs) = (is_there && field.ty == *ty, is_there && field.is_smaller && self.can_recur(ty));
            fields.push(match self.choose.weighted(&[3 * usize::from(keeps), 3, 12 * usize::from(recurs)]) {
                0 => self.scope.take(slot),
                1 => self.expression(ty, depth.min(2)),
                _ => self.recursive_call(Some(slot), depth.min(1)),
            });
        }
        construct(goal, index, fields)
    }
}
