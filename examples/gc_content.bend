# The share of G and C among the bases of a FASTA file, of up to 2 GiB. Names, and letters such as N, do not count.
#
#   bend examples/gc_content.bend FILE
#
# A byte's meaning depends on whether its line starts with `>`, which a thread that starts mid-file cannot know. So a
# stretch of the file is summed up in a way that leaves the question open, and neighbours' summaries are combined.
import Base

type Bases is Data:
  Bases{gc: U32, all: U32}

def Bases.add(a: Bases, b: Bases) -> Bases:
  match a b:
    case Bases{gc, all} Bases{more_gc, more}: Bases{gc + more_gc, all + more}

# The last `>` or newline in a stretch.
type Mark is Data:
  Unmarked{}
  Name{}
  Newline{}

# `head` is what comes before the first mark, which counts only if the stretch starts outside a name.
type Stretch is Data:
  Stretch{head: Bases, rest: Bases, last: Mark}

def of_byte(+byte: U8) -> Stretch:
  +none: Bases = Bases{0, 0}
  match Char.to_upper(Char.from_u32(U8.to_u32(byte))):
    case 'G': Stretch{Bases{1, 1}, none, Unmarked{}}
    case 'C': Stretch{Bases{1, 1}, none, Unmarked{}}
    case 'A': Stretch{Bases{0, 1}, none, Unmarked{}}
    case 'T': Stretch{Bases{0, 1}, none, Unmarked{}}
    case '>': Stretch{none, none, Name{}}
    case '\n': Stretch{none, none, Newline{}}
    case '\r': Stretch{none, none, Newline{}}
    case _: Stretch{none, none, Unmarked{}}

def later(first: Mark, second: Mark) -> Mark:
  match second:
    case Unmarked{}: first
    case other: other

def combine(left: Stretch, right: Stretch) -> Stretch:
  match left right:
    case Stretch{head, rest, last} Stretch{next_head, next_rest, next_last}:
      match last:
        case Unmarked{}: Stretch{head + next_head, next_rest, next_last}
        case Name{}: Stretch{head, rest + next_rest, later(Name{}, next_last)}
        case Newline{}: Stretch{head, rest + next_head + next_rest, later(Newline{}, next_last)}

def report(text: Slice<U8>) -> String:
  +bytes = Slice.freeze(U8, text)
  whole = Range.reduce(~Stretch, ~FrozenSlice<U8>, ~(cells => i => of_byte(cells[i])), ~combine, bytes, 0,
    FrozenSlice.size(U8, bytes), of_byte(0u8))
  Stretch{head, rest, _} = whole
  Bases{+gc, +all} = head + rest
  +tenths = U32.to_u64(gc) * 1000u64 / U32.to_u64(all)
  percent = U64.show(tenths / 10u64) ++ "." ++ U64.show(tenths % 10u64)
  U32.show(gc) ++ " of " ++ U32.show(all) ++ " bases are G or C: " ++ percent ++ "%"

def main() -> IO(Unit):
  do IO<Unit>:
    arguments: List<String> <- IO.args()
    match arguments:
      case [_, path]:
        text: Slice<U8> <- IO.try(Slice<U8>, Raw.load(U8, U8.dtype(), path))
        IO.print(report(text))
      case _: IO.die(Unit, 2, "usage: gc_content FILE")

#> data/sample.fasta
#|826 of 1382 bases are G or C: 59.7%
