# Lists of 1,024 wide numbers of each type, and a string of 6,144 characters that is split in pieces of 599.
import Base

def counted(~T: Data, ~make: U32 -> T, left: Nat, rest: List<&2, T>) -> List<&2, T>:
  match left:
    case 0n: rest
    case 1n+ +p: counted(~T, ~make, p, make(U32.from_nat(p)) <> rest)

def text(left: Nat, rest: String) -> String:
  match left:
    case 0n: rest
    case 1n+ +p: text(p, SCon{Bool.pick(Char, U32.is_eq(U32.from_nat(p) % 600, 599), ',', 'é'), rest})

@kernel
def main() -> F64 & I64 & U64 & List<&2, U32>:
  floats, signed, unsigned = F64(0), I64(0), U64(0)
  for x in counted(F64, i => (F64(i) - 512) / 8, 1024n, []):
    floats += x
  for x in counted(I64, i => I64(i) * -1000000000, 1024n, []):
    signed += x
  for x in counted(U64, i => U64(i) * 1000000000, 1024n, []):
    unsigned += x
  pieces = [U32.from_nat(String.length(piece)) for piece in String.split(text(6144n, ""), ',')]
  return (floats, signed, unsigned, [len(pieces), pieces[0], pieces[10]])

#|(-64.0f64, -523776000000000i64, 523776000000000u64, [11, 599, 144])
