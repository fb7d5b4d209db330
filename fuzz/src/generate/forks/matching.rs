//! Fork trees that take an array apart by its patterns.

use crate::generate::Generator;
use crate::generate::code::{Code, Let};
use crate::generate::definition::Mark;
use crate::generate::types::{Type, View};
use crate::generate::value::Value;

impl Generator {
    /// A map, a reduction or both, by the patterns `ALeaf` and `ANode`.
    pub(super) fn tree_by_matching(&mut self) -> Let {
        let (number, key) = (self.some_number(), self.key());
        let (cell, spelling) = (Type::Number(number), self.spelling(key));
        let array = View::Array.of(&cell);
        let results =
            [vec![array.clone()], vec![cell.clone()], vec![array.clone(), cell.clone()]][self.choose.below(3)].clone();
        let def = self.define(
            vec![(Mark::Once, array.clone()), (Mark::Reusable, key.ty())],
            &Type::tuple(&results),
            |this, def| {
                let whole = this.scope.take(0);
                this.scope.is_plain = true;
                let leaf = this.scoped(|this| {
                    let pattern = format!("ALeaf{{{}}}", this.scope.declare(&cell, true));
                    let result = |ty: &Type| match this.blend(number, 0) {
                        value if *ty == cell => value,
                        value => Code::operation("ALeaf{", [value], "}", |a| Value::row(a.to_vec())),
                    };
                    (pattern, Code::tuple(results.iter().map(result).collect()))
                });
                let pattern =
                    format!("ANode{{{}, {}}}", this.scope.declare(&array, false), this.scope.declare(&array, false));
                let call = |branch: usize| {
                    let arguments = vec![
                        this.scope.take(2 + branch),
                        spelling.of_branch(Code::variable(1), branch, 2, &Code::count(1)),
                    ];
                    this.call_with(def, arguments)
                };
                let calls = [0, 1].map(call).into();
                let mut lets = vec![this.fork(&vec![def.result.clone(); 2], calls)];
                lets.extend([4, 5].map(|slot| this.bind(&results, Code::variable(slot))));
                let result =
                    |(index, ty): (usize, &Type)| match [6 + index, 6 + results.len() + index].map(Code::variable) {
                        sides if *ty == cell => number.verb(this.choose.pick(number.binary_verbs()), sides),
                        sides => {
                            Code::operation("ANode{", sides, "}", |a| Value::row([a[0].cells(), a[1].cells()].concat()))
                        }
                    };
                let node = Code::tuple(results.iter().enumerate().map(result).collect()).after(lets);
                Code::cases(whole, vec![leaf, (pattern, node)], |view| match view.cells() {
                    [cell] => (0, vec![cell.clone()]),
                    cells => (1, cells.chunks(cells.len() / 2).map(|half| Value::row(half.to_vec())).collect()),
                })
            },
        );
        let length = 1 << self.choose.below(7);
        let length = self.veiled(length, 40);
        let arguments = vec![
            crate::generate::views::reshape("Slice.to_array", &cell, self.slice_of(&cell, length)),
            self.first_key(key),
        ];
        let call = self.call_with(&def, arguments);
        self.bind(&results, call)
    }
}
