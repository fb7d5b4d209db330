//! Spread tensors in `.npy` files. Every rank gets the same `Result`.

use std::path::{Path, PathBuf};

use bend_ranks::{Channel, Ranks};
use rustix::io::Errno;

use super::message::{Message, plain_label};
use super::slabs::Slabs;
use super::{Handled, stop};
use crate::data::{self, Dtype, Failure, npy, sink};
use crate::value::Sample;
use crate::{Continuation, EventLoop};
use bend_machine::geometry::View;
use bend_machine::term::Term;
use bend_runtime::Error;

/// The most of another's slab that rank 0 holds as it writes.
const CHUNK: usize = 2 << 20;

/// The messages of one operation.
struct Talk<'a> {
    ranks: &'a Ranks,
    operation: &'static str,
}

impl Talk<'_> {
    fn send(&self, to: u32, bytes: &[u8]) -> Result<(), Error> {
        self.ranks.send(to, Channel::Collective, &[bytes, &plain_label(self.operation)]).map_err(stop)
    }

    fn receive(&self, from: u32) -> Result<Vec<u8>, Error> {
        Message::open_plain(self.ranks.receive(from, Channel::Collective).map_err(stop)?, from, self.operation)
    }

    /// The failure of the lowest rank that has one.
    fn agree(&self, own: Option<&Failure>) -> Result<data::Result<()>, Error> {
        let (rank, size) = (self.ranks.rank(), self.ranks.size());
        let pack = |Failure { errno, text }: &Failure| [&errno.raw_os_error().to_le_bytes(), text.as_bytes()].concat();
        let mut first = own.map(pack).unwrap_or_default();
        for child in (0..rank.trailing_zeros()).map(|level| rank + (1 << level)).take_while(|&child| child < size) {
            let theirs = self.receive(child)?;
            first = if first.is_empty() { theirs } else { first };
        }
        if rank != 0 {
            self.send(rank & (rank - 1), &first)?;
        }
        first.extend(plain_label(self.operation));
        let first = Message::open_plain(self.ranks.broadcast(0, first).map_err(stop)?, 0, self.operation)?;
        Ok(first.split_first_chunk().map_or(Ok(()), |(&errno, text)| {
            let text = String::from_utf8_lossy(text).into_owned();
            Err(Failure { errno: Errno::from_raw_os_error(i32::from_le_bytes(errno)), text })
        }))
    }
}

/// Each rank reads its own rows. It answers the shape of the whole, and the cells of the slab.
pub fn read(io: &mut EventLoop, (Sample { dtype, rank }, path): (Sample, PathBuf), then: Continuation) -> Handled {
    let ranks = &io.world.ranks;
    let found = npy::open_by_offsets(&path).and_then(|source| {
        let source = source.with_rank(rank)?;
        let rows = Slabs { rows: source.shape[0], ranks: ranks.size() }.of(ranks.rank());
        Ok((source.cells_in_rows(rows.len() as u32)?, rows, source))
    });
    let slab = match found {
        Ok((cells, rows, source)) => {
            let fill = |block: &mut [u8]| source.read_rows_into(rows.clone(), block, dtype, io.world.threads);
            io.heap.new_tensor(View::line(cells, dtype.cell()), fill)?.map(|cells| (source.shape, cells))
        }
        Err(failure) => Err(failure),
    };
    let agreed = Talk { ranks, operation: "Spread.read" }.agree(slab.as_ref().err())?;
    if let (Err(_), Ok((_, cells))) = (&agreed, &slab) {
        io.heap.erase(*cells);
    }
    io.resume(then, &agreed.and(slab).map_err(|failure| failure.in_file(&path)))
}

/// Rank 0 writes the file as any other is written, and asks each rank in turn for its cells, a chunk at a time.
pub fn write(
    io: &mut EventLoop,
    (dtype, path, frozen, shape): (Dtype, PathBuf, Term, Vec<u32>),
    then: Continuation,
) -> Handled {
    io.world.console.flush()?;
    let (talk, view) =
        (Talk { ranks: &io.world.ranks, operation: "Spread.write" }, io.heap.tensor(frozen, dtype.cell())?);
    let cells = io.heap.cell_bytes(view)?;
    let outcome = if talk.ranks.rank() == 0 {
        write_all(&talk, &path, npy::header(dtype, &shape), &cells)?
    } else {
        let mut chunks = cells.chunks(CHUNK);
        while talk.receive(0)? == MORE {
            talk.send(0, chunks.next().unwrap_or_default())?;
        }
        Ok(())
    };
    let agreed = talk.agree(outcome.as_ref().err())?;
    io.heap.erase_now(frozen)?;
    io.resume(then, &agreed.map_err(|failure| failure.in_file(&path)))
}

/// What rank 0 sends for the next chunk. An empty one is the last.
const MORE: &[u8] = b"more";

fn write_all(talk: &Talk, path: &Path, header: data::Result<Vec<u8>>, own: &[u8]) -> Result<data::Result<()>, Error> {
    let mut fault = None;
    let mut next_chunk = |rank| {
        let chunk = talk.send(rank, MORE).and_then(|()| talk.receive(rank));
        chunk.map_err(|error| fault = Some(error)).map_err(|()| std::io::Error::from(Errno::IO))
    };
    let outcome = sink::replace_with(path, |file| {
        file.write_all(&header?).and_then(|()| file.write_all(own))?;
        for rank in 1..talk.ranks.size() {
            while let chunk @ [_, ..] = &next_chunk(rank)?[..] {
                file.write_all(chunk)?;
            }
        }
        Ok(())
    });
    fault.map_or(Ok(()), Err)?;
    (1..talk.ranks.size()).try_for_each(|rank| talk.send(rank, &[])).map(|()| outcome)
}
