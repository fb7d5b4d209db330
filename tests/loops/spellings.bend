# Loops as people write them. Each def named `loop.*` must have a version with nothing left that wraps, divides or tests
# an index.
import Base

type Quad is Data:
  Quad{a: F32, b: F32, c: F32, d: F32}

type Octet is Data:
  Octet{low: Quad, high: Quad}

def at(s: FrozenSlice<F32>, i: U32) -> F32:
  FrozenSlice.get(F32, s, i)

def loop.counted(n: Nat, +i: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p: loop.counted(p, i + 1, s, Slice.set(F32, out, i, at(s, i - 1) + at(s, i) + at(s, i + 1)))

def loop.up_to(fuel: Nat, +i: U32, +end: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match fuel:
    case 0n: out
    case 1n+p:
      if i >= end:
        out
      else:
        loop.up_to(p, i + 1, end, s, Slice.set(F32, out, i, 2.0 * at(s, i)))

def loop.flagged(fuel: Nat, goes_on: Bool, +i: U32, +end: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match fuel goes_on:
    case 1n+p True{}: loop.flagged(p, U32.is_lt(i + 1, end), i + 1, end, s, Slice.set(F32, out, i, at(s, i) / 3.0))
    case _ _: out

def loop.by_nat(n: Nat, +last: Nat, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n++p:
      +i = U32.from_nat(2n + (last - p))
      loop.by_nat(p, last, s, Slice.set(F32, out, i, at(s, i) + 1.0))

def loop.clamped(n: Nat, +i: I32, +last: I32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p:
      next = at(s, I32.to_u32(I32.clamp(i + 1i32, 0i32, last)))
      loop.clamped(p, i + 1i32, last, s, Slice.set(F32, out, I32.to_u32(i + 9i32), next))

def loop.with_edges(n: Nat, +i: U32, +width: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p:
      if U32.is_zero(i) || U32.is_eq(i, width - 1):
        loop.with_edges(p, i + 1, width, s, out)
      else:
        loop.with_edges(p, i + 1, width, s, Slice.set(F32, out, i, at(s, i - 1) - at(s, i + 1)))

def before(+i: U32, width: U32) -> U32:
  if U32.is_zero(i):
    width - 1
  else:
    i - 1

def loop.periodic(n: Nat, +i: U32, +width: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p:
      loop.periodic(p, i + 1, width, s, Slice.set(F32, out, i, at(s, before(i, width)) + at(s, (i + 1) % width)))

def loop.row_by_row(n: Nat, +x: U32, +y: U32, +width: U32, +s: FrozenSlice<F32>, out: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: out
    case 1n+p:
      out = Tile.set(F32, out, y, x, at(s, x) * at(s, y))
      if x + 1 < width:
        loop.row_by_row(p, x + 1, y, width, s, out)
      else:
        loop.row_by_row(p, 0, y + 1, width, s, out)

def loop.flat(n: Nat, +i: U32, +width: U32, +s: FrozenSlice<F32>, out: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: out
    case 1n+p:
      +x = i % width
      loop.flat(p, i + 1, width, s, Tile.set(F32, out, i / width, x, at(s, x) + U32.to_f32(x)))

def loop.looked_up(n: Nat, +j: U32, +row: U32, +rows: Frozen<U32>, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p:
      value = at(s, Frozen.get(U32, rows, row) * 100 + j)
      loop.looked_up(p, j + 1, row, rows, s, Slice.set(F32, out, j, value))

def search(n: Nat, +i: U32, +least: F32, +s: FrozenSlice<F32>) -> U32:
  match n:
    case 0n: i
    case 1n+p:
      if at(s, i) > least:
        i
      else:
        search(p, i + 1, least, s)

def loop.sieve(fuel: Nat, +i: U32, +step: U32, +end: U32, primes: Array<Bool>) -> Array<Bool>:
  match fuel:
    case 0n: primes
    case 1n+p:
      if i < end:
        loop.sieve(p, i + step, step, end, primes[i] <- False{})
      else:
        primes

def add_quad(sums: Quad, +s: FrozenSlice<F32>, +i: U32) -> Quad:
  Quad{a, b, c, d} = sums
  Quad{a + at(s, i), b + at(s, i + 1), c + at(s, i + 2), d + at(s, i + 3)}

def loop.in_lanes(n: Nat, +i: U32, +s: FrozenSlice<F32>, sums: Octet) -> Octet:
  match n:
    case 0n: sums
    case 1n+p:
      Octet{low, high} = sums
      loop.in_lanes(p, i + 8, s, Octet{add_quad(low, s, i), add_quad(high, s, i + 4)})

def add_cells(n: Nat, +row: U32, +j: U32, +by: F32, +s: FrozenSlice<F32>, +i: U32, sums: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: sums
    case 1n+p:
      (sums, sum) = Tile.get(F32, sums, row, j)
      add_cells(p, row, j + 1, by, s, i, Tile.set(F32, sums, row, j, sum + by * at(s, i + j)))

def add_rows(n: Nat, +row: U32, +s: FrozenSlice<F32>, +i: U32, sums: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: sums
    case 1n+p: add_rows(p, row + 1, s, i, add_cells(8n, row, 0, at(s, i + row), s, i, sums))

def loop.cells_in_lanes(n: Nat, +i: U32, +top: U32, +s: FrozenSlice<F32>, sums: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: sums
    case 1n+p: loop.cells_in_lanes(p, i + 8, top, s, add_rows(3n, top, s, i, sums))

def add_run(n: Nat, +j: U32, +s: FrozenSlice<F32>, +i: U32, sums: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: sums
    case 1n+p:
      (sums, sum) = Slice.get(F32, sums, j)
      add_run(p, j + 1, s, i + 1, Slice.set(F32, sums, j, sum * 0.5 + at(s, i)))

# The two runs overlap if they are less than four apart.
def loop.runs_in_lanes(n: Nat, +i: U32, +apart: U32, +s: FrozenSlice<F32>, sums: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: sums
    case 1n+p: loop.runs_in_lanes(p, i + 4, apart, s, add_run(4n, apart, s, i, add_run(4n, 0, s, i, sums)))

def ramp(n: Nat, +i: U32, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p: ramp(p, i + 1, Slice.set(F32, out, i, U32.to_f32(i * i) / 7.0))

def digest(s: Slice<F32>) -> U32:
  List.foldl(~&2, ~F32, ~U32, ~(hash => x => U32.add(U32.mul(hash, 31), F32.bits(x))), Slice.to_list(F32, s), 0)

def truths(a: Array<Bool>) -> U32:
  List.foldl(~&1, ~Bool, ~U32, ~(hash => x => U32.add(U32.mul(hash, 31), Bool.to_u32(x))), Array.to_list(~Bool, a), 0)

def blank() -> Slice<F32>:
  Slice.new(F32, 2500, 0.5)

def grid() -> Tile<F32>:
  Tile.from_slice(F32, blank(), 50, 50)

def all(+width: U32) -> List<U32> & Octet:
  +s = Slice.freeze(F32, ramp(4000n, 0, Slice.new(F32, 4000, 0.0)))
  +n = U32.to_nat(width * 11)
  +zeros: Quad = Quad{0.0, 0.0, 0.0, 0.0}
  ([
    digest(loop.counted(n, 1, s, blank())),
    digest(loop.up_to(n, 3, width * 9, s, blank())),
    digest(loop.by_nat(n, U32.to_nat(width * 9), s, blank())),
    digest(loop.clamped(n, -9i32, U32.to_i32(width * 9), s, blank())),
    digest(loop.with_edges(n, 0, width, s, blank())),
    digest(loop.periodic(n, 0, width, s, blank())),
    digest(Tile.to_slice(F32, loop.row_by_row(n, 0, 0, width, s, grid()))),
    digest(Tile.to_slice(F32, loop.flat(n, 0, width, s, grid()))),
    digest(loop.looked_up(n, 0, width, Array.freeze(U32, Array.new(U32, 2n, 3)), s, blank())),
    digest(Tile.to_slice(F32, loop.cells_in_lanes(n, 0, width + 1, s, grid()))),
    digest(loop.runs_in_lanes(n, 0, width, s, blank())),
    digest(loop.flagged(n, (width > 1), 3, width * 9, s, blank())),
    truths(loop.sieve(n, width, width, 300, Array.new(Bool, 8n, True{}))),
    search(n, 0, 9000.0, s)
  ], loop.in_lanes(n, 0, s, Octet{zeros, zeros}))

def main() -> List<(List<U32> & Octet)>:
  List.map(~U32, ~(List<U32> & Octet), ~(width => all(width)), [0, 1, 7, 30, 41])
