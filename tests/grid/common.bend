# What the programs of this folder share.
import Base

def mix(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

# It neither commutes nor associates.
def tangle(+a: U32, b: U32) -> U32:
  a * 31 + (b .^. (a >> 7n))

def mixed(count: U32) -> FrozenSlice<U32>:
  Slice.freeze(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => mix(i)), Unit{}, count))

def digest(xs: FrozenSlice<U32>) -> U32:
  FrozenSlice.reduce(~U32, ~U32, ~Unit, ~(_ => i => x => x * (2 * i + 1)), ~U32.add, Unit{}, xs)

def digest_array(xs: Array<U32>) -> U32:
  Frozen.reduce(~U32, ~U32, ~Unit, ~(_ => i => x => x * (2 * i + 1)), ~U32.add, Unit{}, Array.freeze(U32, xs))

def shown(numbers: List<U32>) -> String:
  match numbers:
    case []: ""
    case number <> rest: U32.show(number) ++ " " ++ shown(rest)

def answers(~work: U32 -> List<U32>, words: List<String>) -> String:
  match words:
    case []: ""
    case word <> rest:
      match U32.read(word):
        case Some{number}: shown(work(number)) ++ answers(~work, rest)
        case None{}: answers(~work, rest)

# Prints what `work` makes of each argument that is a number.
def run(~work: U32 -> List<U32>) -> IO(Unit):
  do IO<Unit>:
    words: List<String> <- IO.args()
    IO.print(answers(~work, words))
