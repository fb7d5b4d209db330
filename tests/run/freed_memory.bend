# Each phase fills 2 MB with slices of a length of its own, and drops them. Together they would need 16 MB.
# heavy
import Base

def fill(left: Nat, +length: U32, slices: List<Slice<U32>>) -> List<Slice<U32>>:
  match left:
    case 0n: slices
    case 1n+p: fill(p, length, Slice.new(U32, length, 0) <> slices)

def phases(left: Nat, +length: U32, total: Nat) -> Nat:
  match left:
    case 0n: total
    case 1n+p:
      made = List.length(&1, Slice<U32>, fill(U32.to_nat(500000 / length), length, []))
      phases(p, 2 * length, Nat.add(total, made))

def main() -> Nat:
  phases(8n, 25, 0n)

#> --max-memory 10MB
#|39843n
