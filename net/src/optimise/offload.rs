//! Readies a Book for calls that run in another heap, to which their arguments are copied.

use crate::{Book, Op, ViewOp};

pub fn keep_aliases_together(book: &mut Book) {
    if book.aliases_arrays {
        // A copy would part two handles that must see each other's writes.
        book.apply_in_place_of_offloads();
    }
}

pub fn allow_for_copies(book: &mut Book) {
    if book.offloads() {
        // A part that has been copied no longer lies beside its sibling, whatever was proved.
        for def in &mut book.defs {
            def.net.visit_mut(&mut |agent| match &mut agent.op {
                &mut Op::View(ViewOp::Rejoin(axis)) => agent.op = Op::View(ViewOp::Join(axis)),
                Op::View(ViewOp::Take { is_proved, .. } | ViewOp::PutBack { is_proved }) => *is_proved = false,
                _ => {}
            });
        }
    }
}
