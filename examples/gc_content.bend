# The share of G and C among the bases of a FASTA file, of up to 2 GiB. Names, and letters such as N, do not count.
#
#   bend examples/gc_content.bend FILE
#
# A byte's meaning depends on whether its line starts with `>`, which a thread that starts mid-file cannot know. So a
# stretch of the file is summed up in a way that leaves the question open, and neighbours' summaries are combined.
import Base

type Bases is Data:
  Bases{gc: U32, all: U32}

# This gives `Bases` the operator `+`.
@kernel
def Bases.add(a: Bases, b: Bases) -> Bases:
  return Bases{a.gc + b.gc, a.all + b.all}

# The last `>` or newline in a stretch.
type Mark is Data:
  Unmarked{}
  Name{}
  Newline{}

# `head` is what comes before the first mark, which counts only if the stretch starts outside a name.
type Stretch is Data:
  Stretch{head: Bases, rest: Bases, last: Mark}

@kernel
def of_byte(byte: U8) -> Stretch:
  letter, none = to_upper(Char.from_u32(U32(byte))), Bases{0, 0}
  if letter == '>': return Stretch{none, none, Name{}}
  if letter == '\n' || letter == '\r': return Stretch{none, none, Newline{}}
  is_gc = letter == 'G' || letter == 'C'
  return Stretch{Bases{U32(is_gc), U32(is_gc || letter == 'A' || letter == 'T')}, none, Unmarked{}}

@kernel
def combine(left: Stretch, right: Stretch) -> Stretch:
  match left.last:
    case Unmarked{}: left.head += right.head
    case Newline{}: left.rest += right.head
    case Name{}: pass
  match right.last:
    case Unmarked{}: return left
    case mark: return Stretch{left.head, left.rest + right.rest, mark}

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  match arguments:
    case [_, path]:
      text <- IO.try(Raw.load(U8.dtype(), path))
      whole = reduce(combine, of_byte(byte) for byte in text) if len(text) > 0 else of_byte(0)
      Bases{gc, all} = whole.head + whole.rest
      IO.print(f"{gc} of {all} bases are G or C: {F64(gc) / F64(max(all, 1)):.1%}")
    case _:
      IO.die(2, "usage: gc_content FILE")

#> data/sample.fasta
#|826 of 1382 bases are G or C: 59.8%
