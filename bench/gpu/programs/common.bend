# What the timed programs share. Each takes a number of rounds, and prints a digest that its twin prints too.
import Base

# The bulk operations work on 2^size cells.
def size() -> Nat:
  28n

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def cells() -> Array<U32>:
  Array.tabulate(~U32, ~Unit, ~(_ => i => noise(i)), Unit{}, size())

def digest(xs: Array<U32>) -> U32:
  Frozen.reduce(~U32, ~U32, ~Unit, ~(_ => i => x => x * (2 * i + 1)), ~U32.add, Unit{}, Array.freeze(U32, xs))

def read_from(~read: U32 -> Frozen<U32> -> U32, left: Nat, +salt: U32, +xs: Frozen<U32>, so_far: U32) -> U32:
  match left:
    case 0n: so_far
    case 1n+p: read_from(~read, p, salt + 2, xs, so_far * 31 + read(salt, xs))

# Each round reads the same cells, with the next odd number for a salt.
def read_rounds(~read: U32 -> Frozen<U32> -> U32, rounds: Nat) -> U32:
  read_from(~read, rounds, 1, Array.freeze(U32, cells()), 0)

def print_digest(~work: Nat -> U32, rounds: Maybe<&2, U32>) -> IO(Unit):
  match rounds:
    case Some{n}: IO.print(U32.show(work(U32.to_nat(n))))
    case None{}: IO.die(Unit, 2, "the one argument is a number of rounds")

def rounds_of(words: List<String>) -> Maybe<&2, U32>:
  match words:
    case [_, word]: U32.read(word)
    case _: None{}

def run(~work: Nat -> U32) -> IO(Unit):
  do IO<Unit>:
    words: List<String> <- IO.args()
    print_digest(~work, rounds_of(words))
