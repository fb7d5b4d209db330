# What the programs here share. `model.rs` has the same functions.
import Base

def noise(i: U32) -> U32:
  +a = (i * 2654435761 + 12345 : U32)
  +b = U32.xor(a, U32.shrn(a, 15n)) * 2246822519
  U32.xor(b, U32.shrn(b, 13n))

# Neither commutative nor associative, so it gives any change of order or bracketing away.
def stir(a: U32, b: U32) -> U32:
  noise(a) + b * 3

# Of many magnitudes, so that almost every sum rounds.
def float(i: U32) -> F32:
  +bits = noise(i)
  (U32.to_f32(U32.shrn(bits, 12n)) - 500000.0) / U32.to_f32(U32.and(bits, 255) + 1)

def digest_from(~T: Data, ~hash: T -> U32, left: Nat, +i: U32, +cells: FrozenSlice<T>, so_far: U32) -> U32:
  match left:
    case 0n: so_far
    case 1n+p: digest_from(~T, ~hash, p, i + 1, cells, stir(so_far, hash(FrozenSlice.get(T, cells, i))))

def digest(~T: Data, ~hash: T -> U32, s: Slice<T>) -> U32:
  +cells = Slice.freeze(T, s)
  digest_from(~T, ~hash, U32.to_nat(FrozenSlice.size(T, cells)), 0, cells, 0)

def number(text: String) -> U32:
  match U32.read(text):
    case Some{n}: n
    case None{}: 0

def each_pair(~case_of: U32 -> U32 -> List<U32>, words: List<String>) -> List<U32>:
  match words:
    case first <> second <> rest: List.append(&1, U32, case_of(number(first), number(second)), each_pair(~case_of, rest))
    case _: []

def lines(numbers: List<U32>) -> String:
  match numbers:
    case []: ""
    case n <> rest: U32.show(n) ++ "\n" ++ lines(rest)

def after_first(words: List<String>) -> List<String>:
  match words:
    case []: []
    case _ <> rest: rest

# Prints the numbers that each two arguments give.
def run(~case_of: U32 -> U32 -> List<U32>) -> IO(Unit):
  do IO<Unit>:
    words: List<String> <- IO.args()
    IO.write(lines(each_pair(~case_of, after_first(words))))
