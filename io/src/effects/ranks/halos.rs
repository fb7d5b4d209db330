//! The two halves of a halo exchange. Base steps the interior of the slab between them.

use std::ops::Range;

use bend_ranks::Channel;

use super::message::{Message, misfit};
use super::slabs::{Piece, Slabs, Stencil};
use super::{Handled, receive_cells, send_cells};
use crate::{Continuation, EventLoop};
use bend_machine::geometry::View;
use bend_machine::term::Term;
use bend_runtime::Error;
use bend_runtime::host::expect;

const OPERATION: &str = "Spread.step";

/// A slab's cells, the rows of the whole, the cells in a row, the halo, and whether the edges are periodic.
type Arguments = (Term, u32, u32, u32, bool);

struct Exchange {
    cells: View,
    width: u32,
    slabs: Slabs,
    stencil: Stencil,
}

impl Exchange {
    fn of(io: &mut EventLoop, (frozen, rows, width, halo, is_periodic): Arguments) -> Result<Exchange, Error> {
        let (cells, slabs) = (io.heap.any_tensor(frozen)?, Slabs { rows, ranks: io.world.ranks.size() });
        expect(cells.rank == 1 && cells.cells() == slabs.of(io.world.ranks.rank()).len() as u64 * u64::from(width))?;
        Ok(Exchange { cells, width, slabs, stencil: Stencil { halo, is_periodic } })
    }

    fn rows(&self, rows: Range<u32>) -> View {
        self.cells.part(0, rows.start * self.width, rows.len() as u32 * self.width)
    }

    /// Ranks whose tensors or stencils differ would otherwise take each other's rows in silence.
    fn operation(&self) -> String {
        let (Stencil { halo, is_periodic }, rows) = (self.stencil, self.slabs.rows);
        format!("{OPERATION}({rows} rows, {halo}, {})", if is_periodic { "Periodic{}" } else { "Fixed{}" })
    }

    fn fetch(&self, io: &mut EventLoop, Piece { owner, rows }: Piece, window: &mut Vec<u8>) -> Result<(), Error> {
        if owner == io.world.ranks.rank() {
            let (view, cells) = (self.rows(rows.clone()), io.heap.cell_bytes(self.rows(rows))?);
            super::message::label(OPERATION, view, &cells)?;
            window.extend_from_slice(&cells);
            return Ok(());
        }
        let message = receive_cells(io, owner, Channel::Collective, &self.operation(), self.cells)?;
        let expected = rows.len() as u64 * u64::from(self.width);
        if message.shape.cells() != expected {
            return Err(misfit(owner, format!("a halo of {expected} cells"), message.shape.cells()));
        }
        window.extend_from_slice(&message.cells);
        Ok(())
    }
}

pub fn send(io: &mut EventLoop, arguments: Arguments, then: Continuation) -> Handled {
    let exchange = Exchange::of(io, arguments)?;
    for (to, rows) in exchange.slabs.wanted_from(io.world.ranks.rank(), exchange.stencil) {
        send_cells(io, to, Channel::Collective, &exchange.operation(), exchange.rows(rows))?;
    }
    io.heap.erase_now(arguments.0)?;
    io.resume(then, &())
}

/// Answers, for each edge that has rows, the first of them, their number, and the cells of their windows.
pub fn edges(io: &mut EventLoop, arguments: Arguments, then: Continuation) -> Handled {
    let (exchange, mut answers) = (Exchange::of(io, arguments)?, Vec::new());
    for edge in exchange.slabs.edges(io.world.ranks.rank(), exchange.stencil).into_iter().filter(|it| !it.is_empty()) {
        let (count, halo) = ((edge.end - edge.start) as u32, exchange.stencil.halo);
        let length = (u64::from(count) + 2 * u64::from(halo)).saturating_mul(exchange.width.into());
        let length = length.try_into().map_err(|_| Error::stated("a halo and its rows have 2^32 cells or more"))?;
        let shape = View::line(length, exchange.cells.cell);
        let mut cells = Vec::with_capacity(shape.bytes_of(shape.cells()) as usize);
        exchange.slabs.around(&edge, halo).try_for_each(|piece| exchange.fetch(io, piece, &mut cells))?;
        answers.push((edge.start as u32, (count, Message { shape, cells })));
    }
    io.heap.erase_now(arguments.0)?;
    io.resume(then, &answers)
}
