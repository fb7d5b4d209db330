# Keeps 1,024 changed copies of one list.
import Base

def bump(xs: List<&2, U32>) -> List<&2, U32>:
  match xs:
    case []: []
    case x <> rest: (x + 1) <> bump(rest)

def total(xss: List<&2, List<&2, U32>>, sum: U32) -> U32:
  match xss:
    case []: sum
    case xs <> rest: total(rest, List.foldl(~&2, ~U32, ~U32, ~(a => x => a + x), bump(xs), sum))

def main() -> U32:
  total(List.replicate(List<&2, U32>, 1024n, [0, 1, 2]), 0)

#|6144
