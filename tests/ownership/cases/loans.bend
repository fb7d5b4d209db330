# Readers are followed through records, closures and cells. Each `kept_` def copies its 2 cells, and no other does.
import Base

type Reading is Data:
  Reading{source: Frozen<String>, at: U32}

def read(reading: Reading) -> String:
  Reading{source, at} = reading
  Frozen.get(String, source, at)

def words() -> Array<String>:
  Array.new(String, 1n, "w")

def through_record(a: Array<String>) -> Array<String> & String:
  Array.lend(String, String, a, v => read(Reading{v, 1}))

def by_two_branches(a: Array<String>) -> Array<String> & String:
  Array.lend(String, String, a, +v =>
    x y = Frozen.get(String, v, 0) Frozen.get(String, v, 1)
    x ++ y)

# The inner loan's result reads only the outer one.
def nested(a: Array<String>, b: Array<String>) -> Array<String> & String:
  Array.lend(String, String, a, outer =>
    (b, reading) = Array.lend(String, Reading, b, inner => Reading{outer, Frozen.size(String, inner)})
    read(reading))

def kept_in_record(a: Array<String>) -> String:
  (a, reading) = Array.lend(String, Reading, a, v => Reading{v, 0})
  read(reading)

def kept_in_closure(a: Array<String>) -> String:
  (a, later) = Array.lend(String, U32 -> String, a, v => i => Frozen.get(String, v, i))
  later(0)

def kept_in_cell(a: Array<String>) -> String:
  (a, cells) = Array.lend(String, Array<Reading>, a, v => Array.new(Reading, 0n, Reading{v, 0}))
  (cells, reading) = Array.get(Reading, cells, 0)
  read(reading)

def readings(n: Nat, +v: Frozen<String>, all: List<&2, Reading>) -> List<&2, Reading>:
  match n:
    case 0n: all
    case 1n+p: readings(p, v, Reading{v, 0} <> all)

def kept_in_list(a: Array<String>) -> String:
  (a, all) = Array.lend(String, List<&2, Reading>, a, v => readings(100n, v, []))
  match all:
    case []: ""
    case first <> _: read(first)

def main() -> String:
  (a, x) = through_record(words())
  (a, y) = by_two_branches(a)
  (a, z) = nested(a, words())
  x ++ y ++ z ++ kept_in_record(a) ++ kept_in_closure(words()) ++ kept_in_cell(words()) ++ kept_in_list(words())

#= cells_copied: 8
#|"wwwwwwww"
