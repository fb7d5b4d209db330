//! The machine's header, made quick for a device's compiler.
//!
//! The header is tuned for the CPU, where it inlines freely. Each program compiles the reducer anew, and NVRTC's time
//! grows faster than its input. So here a function with several callers is compiled once, no loop of the machine is
//! unrolled, and the parts that the program cannot reach are left empty.

use bend_machine::HEADER;
use bend_net::{Book, Op, Program, ViewOp};

/// Long functions with several callers, which ask to be inlined or are called from outside the header.
const OUTLINED: &[&str] = &[
    "Machine_walk",
    "Machine_allocate",
    "Machine_deallocate",
    "Machine_release",
    "Machine_let_go",
    "Machine_dissolve",
    "Machine_follow",
    "Machine_push_redex",
    "Machine_con",
    "Machine_open_node",
    "Machine_new_frame",
    "Machine_input",
    "Machine_number_input",
    "Machine_box_view",
    "Machine_locate",
];

/// Functions, and the only agents that lead to them.
type Part = (&'static [&'static str], fn(&Op) -> bool);

const OPTIONAL: &[Part] = &[
    (&["Machine_fire_on_view", "Machine_block_demand"], |op| matches!(op, Op::View(_))),
    (&["Machine_watch", "Machine_end_watch"], |op| *op == Op::Watch),
    (&["Machine_update_cell"], |op| matches!(op, Op::View(ViewOp::Update(_)))),
    (&["Machine_part_output"], |op| matches!(op, Op::View(ViewOp::Select(_) | ViewOp::Take { .. }))),
    (&["Machine_put_back", "Machine_put_back_demand"], |op| matches!(op, Op::View(ViewOp::PutBack { .. }))),
    (&["Machine_reshape_output", "Machine_reshape_demand"], |op| matches!(op, Op::View(ViewOp::Reshape(_)))),
    (&["Machine_assign"], |op| *op == Op::View(ViewOp::Assign)),
    (&["Machine_join_by_copy", "Machine_join_demand"], |op| {
        matches!(op, Op::View(ViewOp::Join(_) | ViewOp::Rejoin(_)))
    }),
];

pub fn header(program: &Program) -> String {
    let defs = || program.book().into_iter().flat_map(|book| &book.defs);
    let unused = OPTIONAL.iter().filter(|(_, leads_there)| !defs().any(|def| def.net.any(|it, _| leads_there(&it.op))));
    let unreachable: Vec<&str> = unused.flat_map(|(names, _)| names.iter().copied()).collect();
    let header = bend_machine::header(program.book().map_or(1, Book::most_rank));
    header.lines().map(|line| adapt(line, &unreachable) + "\n").collect()
}

fn adapt(line: &str, unreachable: &[&str]) -> String {
    // A view stays in registers only if the loops over its axes are written out.
    let is_loop =
        line.starts_with(' ') && ["for (", "while ("].iter().any(|start| line.trim_start().starts_with(start));
    if is_loop && !line.contains("MOST_RANK") {
        return format!("#pragma unroll 1\n{line}");
    }
    let Some((linkage, rest, name)) = declaration(line) else { return line.to_owned() };
    if unreachable.contains(&name) {
        return format!("HOT {rest}{}", if line.ends_with('{') { " UNREACHABLE();" } else { "" });
    }
    // A name appears in its prototype, its definition and its calls.
    let is_shared = linkage == "FN" && HEADER.matches(&format!("{name}(")).count() > 3;
    if is_shared || OUTLINED.contains(&name) { format!("COLD {rest}") } else { line.to_owned() }
}

/// The linkage, the rest of the line and the name, if it starts a function of the machine or of a view.
fn declaration(line: &str) -> Option<(&str, &str, &str)> {
    let (linkage, rest) = line.split_once(' ').filter(|(word, _)| ["FN", "HOT", "COLD"].contains(word))?;
    let name = rest.split_once('(')?.0.rsplit(' ').next()?;
    (name.starts_with("Machine_") || name.starts_with("View_")).then_some((linkage, rest, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_function_exists() {
        let declared: Vec<_> = HEADER.lines().filter_map(declaration).map(|(_, _, name)| name).collect();
        for name in OUTLINED.iter().chain(OPTIONAL.iter().flat_map(|(names, _)| *names)) {
            assert!(declared.contains(name), "{name}");
        }
    }
}
