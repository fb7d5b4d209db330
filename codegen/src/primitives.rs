//! Which primitives the machine's `evaluate` keeps. The others would only take the compiler's time.

use std::collections::BTreeSet;

use bend_net::{Book, Op, ViewOp};

/// The line that goes before the machine's header. A fused rule calls its primitives by name, except in atomics.
pub fn used_primitives(book: Option<&Book>, is_fused: impl Fn(usize) -> bool) -> String {
    let mut used = BTreeSet::new();
    for (index, def) in book.iter().flat_map(|book| &book.defs).enumerate() {
        def.net.visit(&mut |agent, _| match agent.op {
            Op::Operate(prim) if !is_fused(index) => _ = used.insert(prim.0),
            Op::View(ViewOp::Update(prim)) => _ = used.insert(prim.0),
            _ => {}
        });
    }
    let tests: String = used.into_iter().map(|prim| format!(" || (index) == {prim}")).collect();
    format!("#define USES_PRIMITIVE(index) (0{tests})\n")
}
