//! A random program as Bend text. Def number 7 is `f7`, and the loop inside it, if it has one, is `f7.go`.

use super::program::{Code, Id, Kind, Program, Trial, Way};

const NUMBERS: &str = "
def Cell() -> Data:
  U32

def cell(n: U32) -> Cell():
  n

def weight(c: Cell()) -> U32:
  c
";

const BOXES: &str = "
type Boxed is Data:
  Boxed{number: U32, text: String}

def Cell() -> Data:
  Boxed

def cell(+n: U32) -> Cell():
  Boxed{n, U32.show(n)}

def weight(c: Boxed) -> U32:
  Boxed{number, text} = c
  number
";

pub fn source(program: &Program) -> String {
    let defs: String = (0..program.defs.len()).map(|id| def(program, id)).collect();
    let trial = |&Trial { def, length, k }| match program.defs[def].kind {
        Kind::Array => format!("    say(Slice.from_array(CELL, f{def}({k}, Slice.to_array(CELL, start({length})))))\n"),
        _ => format!("    say(f{def}({k}, start({length})))\n"),
    };
    let trials: String = program.trials.iter().map(trial).collect();
    let (cells, prelude) = (if program.is_boxed { BOXES } else { NUMBERS }, include_str!("prelude.bend"));
    format!("import Base\n{cells}\n{prelude}{defs}\ndef main() -> IO(Unit):\n  do IO<Unit>:\n{trials}")
        .replace("CELL", "Cell()")
}

fn split(way: Way, view: &str, at: &str) -> String {
    match way {
        Way::Halves => format!("Array.halves(CELL, {view})"),
        Way::Along => format!("Slice.split_at(CELL, {view}, {at})"),
        Way::Rows => format!("Tile.split_rows(CELL, {view}, {at})"),
        Way::Columns => format!("Tile.split_cols(CELL, {view}, {at})"),
    }
}

fn join(way: Way, first: &str, second: &str) -> String {
    let name = ["Array.node", "Slice.join", "Tile.join_rows", "Tile.join_cols"][way as usize];
    format!("{name}(CELL, {first}, {second})")
}

/// Does `body` to `b`, which is `a` with its extent `n`, if there is room for that many parts.
fn if_room(way: Way, parts: u32, body: &str) -> String {
    let extent = ["Array.size", "Slice.size", "Tile.rows", "Tile.columns"][way as usize];
    format!("(b, +n) = {extent}(CELL, a)\nif n < {parts}: b\nelse:\n{}", indent(body))
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

fn def(program: &Program, id: Id) -> String {
    let kind = program.defs[id].kind;
    let (view, frozen) = (format!("{kind:?}<CELL>"), if kind == Kind::Array { "Frozen" } else { "FrozenSlice" });
    let define = |suffix: &str, params: &str, result: &str, body: &str| {
        format!("\ndef f{id}{suffix}({params}) -> {result}:\n{}", indent(body))
    };
    let (one, two, both) =
        (format!("+k: U32, a: {view}"), format!("+k: U32, x: {view}, y: {view}"), format!("{view} & {view}"));
    let single = |body: &str| define("", &one, &view, body);
    let pair = |body: &str| define("", &two, &both, body);
    let index = |k: &str| if kind == Kind::Tile { format!("{k}, {k} / 7") } else { k.to_owned() };
    let cut = "1 + k % (n - 1)";

    match program.defs[id].code {
        Code::Exchange => single(&format!(
            "(b, old) = swap_{kind:?}(CELL, a, {}, cell(k))\nset_{kind:?}(CELL, b, {}, old)",
            index("k"),
            index("next(k)")
        )),
        Code::Map => {
            let leaf = "if flag(k): ALeaf{cell(weight(x) + k)}\n    else: ALeaf{x}";
            let node = format!("ANode{{f{id}.go(lo, k), f{id}.go(hi, next(k))}}");
            let body = format!("match a:\n  case ALeaf{{x}}:\n    {leaf}\n  case ANode{{lo, hi}}: {node}");
            define(".go", &format!("a: {view}, +k: U32"), &view, &body) + &single(&format!("f{id}.go(a, k)"))
        }
        Code::Then(f, g) => single(&format!("f{g}(next(k), f{f}(k, a))")),
        Code::Choose(f, g) => single(&format!("if flag(k): f{f}(next(k), a)\nelse: f{g}(next(k), a)")),
        Code::Split(way, glue) => {
            single(&if_room(way, 2, &format!("(x, y) = {}\nf{glue}(next(k), x, y)", split(way, "b", cut))))
        }
        Code::Thirds { way, pairs: [f, g], left_first } => {
            let (first, rest) = (split(way, "b", "1 + k % (n - 2)"), split(way, "rest", "1"));
            let [inner, outer] = match left_first {
                true => [join(way, "p", "r"), join(way, "two", "s")],
                false => [join(way, "r", "s"), join(way, "p", "two")],
            };
            let work = format!("(p, q) = f{f}(k, x, y)\n(r, s) = f{g}(next(k), q, z)");
            single(&if_room(way, 3, &format!("(x, rest) = {first}\n(y, z) = {rest}\n{work}\ntwo = {inner}\n{outer}")))
        }
        Code::Tree { way, leaf, pair } => {
            let fork = format!("l r = f{id}.go(e, next(k), x) f{id}.go(e, next(k + 1), y)");
            let node = format!(
                "(x, y) = {}\n{fork}\n(p, q) = f{pair}(k, l, r)\n{}",
                split(way, "b", cut),
                join(way, "p", "q")
            );
            let body = format!(
                "match d:\n  case 0n: f{leaf}(k, a)\n  case 1n+e:\n{}",
                indent(&indent(&if_room(way, 2, &node)))
            );
            define(".go", &format!("+d: Nat, {one}"), &view, &body) + &single(&format!("f{id}.go(2n, k, a)"))
        }
        Code::Lend { carrier, keeps_reader } => {
            let read = |reader: &str| format!("get_{frozen}(CELL, {reader}, k)");
            let (ty, put) =
                if keeps_reader { (format!("{frozen}<CELL>"), "v".to_owned()) } else { ("CELL".to_owned(), read("v")) };
            let taken = format!("In{carrier:?}.take({ty}, held)");
            single(&format!(
                "(b, held) = {kind:?}.lend(CELL, In{carrier:?}({ty}), a, v => In{carrier:?}.put({ty}, k, {put}))\n\
                 c = set_{kind:?}(CELL, b, k, cell(k))\nset_{kind:?}(CELL, c, next(k), {})",
                if keeps_reader { read(&taken) } else { taken }
            ))
        }
        Code::Convert(f) => single(&match kind {
            Kind::Array => format!("Slice.to_array(CELL, f{f}(next(k), Slice.from_array(CELL, a)))"),
            Kind::Slice => format!(
                "(b, +n) = Slice.size(CELL, a)\nTile.to_slice(CELL, f{f}(next(k), Tile.from_slice(CELL, b, n / width(n), width(n))))"
            ),
            Kind::Tile => {
                format!("{TILE_SHAPE}Tile.from_slice(CELL, f{f}(next(k), Tile.to_slice(CELL, c)), rows, columns)")
            }
        }),
        Code::Renew => single(&match kind {
            Kind::Array => "(b, n) = Array.size(CELL, a)\nArray.new(CELL, U32.log2(n), cell(k))".to_owned(),
            Kind::Slice => "(b, n) = Slice.size(CELL, a)\nSlice.new(CELL, n, cell(k))".to_owned(),
            Kind::Tile => {
                format!("{TILE_SHAPE}Tile.from_slice(CELL, Slice.new(CELL, rows * columns, cell(k)), rows, columns)")
            }
        }),
        Code::Clone => single(&format!("(original, copy) = {kind:?}.clone(CELL, a)\nif flag(k): original\nelse: copy")),
        Code::Refreeze => single(&format!("{kind:?}.thaw(CELL, {kind:?}.freeze(CELL, a))")),
        Code::Fork(f, g) => pair(&format!("l r = f{f}(k, x) f{g}(next(k), y)\n(l, r)")),
        Code::Cross => pair("(y, x)"),
        Code::ThenPair(f, g) => pair(&format!("(p, q) = f{f}(k, x, y)\nf{g}(next(k), p, q)")),
        Code::ChoosePair(f, g) => pair(&format!("if flag(k): f{f}(next(k), x, y)\nelse: f{g}(next(k), x, y)")),
        Code::Repeat(f) => {
            let body = format!(
                "match d:\n  case 0n: (x, y)\n  case 1n+e:\n    (p, q) = f{f}(k, x, y)\n    f{id}.go(e, next(k), p, q)"
            );
            define(".go", &format!("d: Nat, {two}"), &both, &body)
                + &pair(&format!("f{id}.go(U32.to_nat(k % 4), k, x, y)"))
        }
        Code::Carry(carrier) => pair(&format!("In{carrier:?}.take({both}, In{carrier:?}.put({both}, k, (x, y)))")),
        Code::ReadFirst(f) => pair(&format!(
            "{kind:?}.lend(CELL, {view}, x, v => f{f}(next(k), set_{kind:?}(CELL, y, k, get_{frozen}(CELL, v, k))))"
        )),
        Code::Glue { way, pair, in_closure } => {
            let joined = if in_closure {
                format!("apply({view}, z => {}, q)", join(way, "p", "z"))
            } else {
                join(way, "p", "q")
            };
            define("", &two, &view, &format!("(p, q) = f{pair}(k, x, y)\n{joined}"))
        }
    }
}

const TILE_SHAPE: &str = "(b, +rows) = Tile.rows(CELL, a)\n(c, +columns) = Tile.columns(CELL, b)\n";
