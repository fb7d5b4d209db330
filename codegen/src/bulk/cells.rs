//! How a job's C names a cell and gets at its wires.

use bend_net::{Book, Cell, Type};

use super::wires::{c_type, convert, stored};

pub fn cell_type(book: &Book, cell: Cell) -> String {
    match cell {
        Cell::Wire(ty) => c_type(stored(ty)),
        Cell::Record(layout) => format!("Flat<{}>", book.layout(layout).size),
    }
}

/// The machine's name for the layout of such cells.
pub fn layout(book: &Book, cell: Cell) -> String {
    match cell {
        Cell::Wire(ty) if let Type::Scalar(scalar) = stored(ty) => format!("Scalar_{scalar:?}"),
        Cell::Wire(_) => "TERM_CELL".into(),
        Cell::Record(layout) => format!("{}u", book.layout(layout).cell),
    }
}

/// For each wire of the cell that `place` names: where it lies, the type that is stored there, and its own.
fn fields(book: &Book, cell: Cell, place: &str) -> Vec<(String, Type, Type)> {
    let leaf = |&(scalar, offset): &(_, u32)| {
        let ty = Type::Scalar(scalar);
        (format!("*({} *)(({place}).bytes + {offset})", c_type(ty)), ty, ty)
    };
    match cell {
        Cell::Wire(ty) => vec![(place.to_owned(), stored(ty), ty)],
        Cell::Record(layout) => book.layout(layout).leaves.iter().map(leaf).collect(),
    }
}

pub fn load(book: &Book, cell: Cell, place: &str) -> Vec<String> {
    fields(book, cell, place).into_iter().map(|(field, stored, ty)| convert(&field, stored, ty)).collect()
}

pub fn store(book: &Book, cell: Cell, place: &str, wires: &[String]) -> String {
    let fields = fields(book, cell, place).into_iter().zip(wires);
    fields.map(|((field, stored, ty), wire)| format!("{field} = {}; ", convert(wire, ty, stored))).collect()
}
