# Each round fills 12 MB with slices of one length, checks them and drops them.
import Base

def fill(left: Nat, +length: U32, rows: List<Slice<U32>>) -> List<Slice<U32>>:
  match left:
    case 0n: rows
    case 1n+p: fill(p, length, Slice.new(U32, length, length) <> rows)

def intact(rows: List<Slice<U32>>, +length: U32, count: U32) -> U32:
  match rows:
    case []: count
    case row <> rest:
      (_, last) = Slice.get(U32, row, length - 1)
      intact(rest, length, count + last / length)

def rounds(left: Nat, +length: U32, count: U32) -> U32:
  match left:
    case 0n: count
    case 1n+p: rounds(p, length * 2, intact(fill(U32.to_nat(3000000 / length), length, []), length, count))

def main() -> U32:
  rounds(10n, 100, 0)
