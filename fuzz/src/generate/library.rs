//! Calls of Base's generic defs and templates.

use super::Generator;
use super::code::Code;
use super::number::Number;
use super::types::{NAT, Type, U32};
use super::value::Value;

impl Generator {
    pub(super) fn library_call(&mut self, goal: &Type, depth: usize) -> Code {
        if *goal == Type::string() {
            return self.string_call(depth);
        }
        if let Some(item) = goal.item_of("List").filter(|_| !self.choose.chance(20)) {
            return self.list_call(goal, &item, depth);
        }
        let list = self.some_variable(|ty| ty.item_of("List").is_some()).map(|slot| self.scope.type_of(slot));
        let folds = goal.is_closed() && list.as_ref().is_some_and(Type::is_closed);
        match self.choose.weighted(&[1, 1, 1, 6 * usize::from(folds)]) {
            0 => {
                let arguments = [self.condition(depth), self.expression(goal, depth), self.expression(goal, depth)];
                Code::call(format!("Bool.pick({goal}, "), arguments, |a| a[if a[0].is_true() { 1 } else { 2 }].clone())
            }
            1 => {
                let other = self.some_type(false);
                let pair = self.expression(&Type::pair(&other, goal, false), depth);
                Code::call(format!("Pair.snd({other}, {goal}, "), [pair], |a| a[0].opened().1[1].clone())
            }
            2 => {
                let (quantity, list) = (goal.quantity(), self.expression(&Type::list(goal, goal.is_data()), depth));
                let found = Code::call(format!("List.get({quantity}, {goal}, "), [list, self.leaf(&NAT)], |a| {
                    a[0].items().get(a[1].index()).map_or(Value::data(0, []), |item| Value::data(1, [item.clone()]))
                });
                Code::call(format!("Maybe.default({quantity}, {goal}, "), [found, self.leaf(goal)], |a| {
                    a[0].opened().1.first().unwrap_or(&a[1]).clone()
                })
            }
            _ => self.fold(&list.expect("a list is in scope"), goal, depth),
        }
    }

    fn fold(&mut self, list: &Type, goal: &Type, depth: usize) -> Code {
        let (item, from_right) = (list.item_of("List").expect("it is a list"), self.choose.chance(50));
        let from = if from_right { [item.clone(), goal.clone()] } else { [goal.clone(), item.clone()] };
        let arguments = [self.closed_function(&from, goal), self.leaf(list), self.expression(goal, depth)];
        let name = if from_right { "foldr" } else { "foldl" };
        Code::call(format!("List.{name}(~{}, ~{item}, ~{goal}, ", list.quantity()), arguments, move |a| {
            let items = a[1].items().into_iter();
            match from_right {
                true => items.rfold(a[2].clone(), |rest, item| a[0].apply(item).apply(rest)),
                false => items.fold(a[2].clone(), |rest, item| a[0].apply(rest).apply(item)),
            }
        })
    }

    fn list_call(&mut self, goal: &Type, item: &Type, depth: usize) -> Code {
        let opening = |name| format!("List.{name}({}, {item}, ", goal.quantity());
        let (is_closed, is_data) = (usize::from(goal.is_closed()), usize::from(goal.is_data()));
        let pick = self.choose.weighted(&[2, 2, 1, 1, 1, 3 * is_closed * is_data, 3 * is_closed * (1 - is_data)]);
        let list = self.expression(goal, depth);
        match pick {
            0 => Code::call(opening("reverse"), [list], |a| Value::list(a[0].items().into_iter().rev())),
            1 => Code::call(opening("append"), [list, self.expression(goal, depth)], append),
            2 => Code::call(opening("take"), [list, self.leaf(&NAT)], |a| {
                Value::list(a[0].items().into_iter().take(a[1].index()))
            }),
            3 => Code::call(opening("drop"), [list, self.leaf(&NAT)], |a| {
                Value::list(a[0].items().into_iter().skip(a[1].index()))
            }),
            4 => Code::call(opening("set"), [list, self.leaf(&NAT), self.expression(item, depth)], |a| {
                let replace = |(index, item)| if index == a[1].index() { a[2].clone() } else { item };
                Value::list(a[0].items().into_iter().enumerate().map(replace))
            }),
            5 => {
                let keep = self.closed_function(std::slice::from_ref(item), &Type::boolean());
                Code::call(format!("List.filter(~{item}, "), [keep, list], |a| {
                    Value::list(a[1].items().into_iter().filter(|item| a[0].apply(item.clone()).is_true()))
                })
            }
            _ => {
                let function = self.closed_function(std::slice::from_ref(item), item);
                Code::call(format!("List.map(~{item}, ~{item}, "), [function, list], |a| {
                    Value::list(a[1].items().into_iter().map(|item| a[0].apply(item)))
                })
            }
        }
    }

    fn string_call(&mut self, depth: usize) -> Code {
        let string = |text: &str| Value::list(text.chars().map(|c| Value::data(0, [Value::count(c as usize)])));
        let ty = Type::string();
        match self.choose.below(4) {
            0 => {
                // What would end a string, a comment or a line in C.
                let text = self.choose.pick(&["a", "abcdeÿ", "héllo, 世界", "*/ \"); ??/\\\n%s\0"]);
                Code::new(format!("{text:?}"), move |_| string(text))
            }
            1 => Code::call("String.append(", [self.expression(&ty, depth), self.expression(&ty, depth)], append),
            2 => Code::call("String.reverse(", [self.expression(&ty, depth)], |a| {
                Value::list(a[0].items().into_iter().rev())
            }),
            _ => {
                let word = Number::U32.verb("mod", [self.expression(&U32, depth), Code::count(100_000)]);
                Code::call("U32.show(", [word], move |a| string(&a[0].integer().to_string()))
            }
        }
    }
}

fn append(lists: &[Value]) -> Value {
    Value::list(lists.iter().flat_map(Value::items))
}
