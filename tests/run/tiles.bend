# Every operation on tiles. Under each case, `{==}` has the checker compute the line that the run must print.
import Base

def count(n: Nat, +i: U32, s: Slice<U32>) -> Slice<U32>:
  match n:
    case 0n: s
    case 1n+p: count(p, i + 1, Slice.set(U32, s, i, i))

def grid(+rows: U32, +columns: U32) -> Tile<U32>:
  Tile.from_slice(U32, count(U32.to_nat(rows * columns), 0, Slice.new(U32, rows * columns, 0)), rows, columns)

# Boxed cells: [["w", "a!", "w"], ["w", "w", "b!"]].
def words() -> Tile<String>:
  blank = Tile.from_slice(String, Slice.new(String, 6, "w"), 2, 3)
  Tile.set(String, Tile.set(String, blank, 0, 1, "a" ++ "!"), 1, 2, "b" ++ "!")

def numbers(row: List<&2, U32>) -> String:
  List.show(~&2, ~U32, ~U32.show, row)

def strings(row: List<&2, String>) -> String:
  List.show(~&2, ~String, ~(word => word), row)

def show(t: Tile<U32>) -> String:
  List.show(~&2, ~List<&2, U32>, ~numbers, Tile.to_list(U32, t))

def spell(t: Tile<String>) -> String:
  List.show(~&2, ~List<&2, String>, ~strings, Tile.to_list(String, t))

def indexed() -> String:
  (t, rows) = Tile.rows(U32, grid(2, 3))
  (t, columns) = Tile.columns(U32, t)
  (t, x) = Tile.get(U32, t, 1, 0)
  (t, old) = Tile.swap(U32, t, 0, 2, rows * 100 + columns * 10 + x)
  show(Tile.set(U32, t, 1, 1, old))

def indexed_model() -> {indexed() == "[[0, 1, 233], [3, 2, 5]]" : String}: {==}

# An index counts from the corner of its quarter. The quarters are cut by rows first, and joined by rows first.
def quarters() -> String:
  (top, bottom) = Tile.split_rows(U32, grid(3, 3), 1)
  (a, b) = Tile.split_cols(U32, top, 2)
  (c, d) = Tile.split_cols(U32, bottom, 2)
  a b = Tile.set(U32, a, 0, 0, 10) Tile.set(U32, b, 0, 0, 20)
  c d = Tile.set(U32, c, 1, 0, 30) Tile.set(U32, d, 0, 0, 40)
  show(Tile.join_cols(U32, Tile.join_rows(U32, a, c), Tile.join_rows(U32, b, d)))

def quarters_model() -> {quarters() == "[[10, 1, 20], [3, 4, 40], [30, 7, 8]]" : String}: {==}

# The part that is dropped lies between the rows of the part that is kept.
def dropped() -> String:
  (_, right) = Tile.split_cols(String, words(), 1)
  (right, old) = Tile.swap(String, right, 0, 0, "c")
  (right, read) = Tile.get(String, right, 1, 1)
  spell(right) ++ old ++ read

def dropped_model() -> {dropped() == "[[c, w], [w, b!]]a!b!" : String}: {==}

# Copies 6.
def rows_exchanged() -> String:
  (top, bottom) = Tile.split_rows(U32, grid(3, 2), 2)
  show(Tile.join_rows(U32, bottom, top))

def rows_exchanged_model() -> {rows_exchanged() == "[[4, 5], [0, 1], [2, 3]]" : String}: {==}

# Copies 6.
def columns_exchanged() -> String:
  (left, right) = Tile.split_cols(String, words(), 2)
  spell(Tile.join_cols(String, right, left))

def columns_exchanged_model() -> {columns_exchanged() == "[[w, w, a!], [b!, w, w]]" : String}: {==}

# Copies 8: the left part goes above the right.
def restacked() -> String:
  (left, right) = Tile.split_cols(U32, grid(2, 4), 2)
  show(Tile.join_rows(U32, left, right))

def restacked_model() -> {restacked() == "[[0, 1], [4, 5], [2, 3], [6, 7]]" : String}: {==}

# Copies 4, since there is a gap between the rows.
def strided() -> String:
  (_, right) = Tile.split_cols(String, words(), 1)
  strings(Slice.to_list(String, Tile.to_slice(String, right)))

def strided_model() -> {strided() == "[a!, w, w, b!]" : String}: {==}

# Whole rows have no gaps, and neither has a part of one row.
def reshaped() -> String:
  (top, bottom) = Tile.split_rows(U32, grid(3, 3), 1)
  (_, corner) = Tile.split_cols(U32, top, 1)
  tall = Tile.from_slice(U32, Tile.to_slice(U32, bottom), 3, 2)
  numbers(Slice.to_list(U32, Tile.to_slice(U32, corner))) ++ show(tall)

def reshaped_model() -> {reshaped() == "[1, 2][[3, 4], [5, 6], [7, 8]]" : String}: {==}

# The defs that laws are stated with also run.
def measured() -> String:
  tall = Tile.rejoin_rows(U32, Tile.split_rows(U32, grid(5, 2), 1))
  wide = Tile.rejoin_cols(U32, Tile.split_cols(U32, grid(2, 7), 6))
  Nat.show(Tile.height(U32, tall)) ++ " " ++ Nat.show(Tile.width(U32, wide))

def measured_model() -> {measured() == "5 7" : String}: {==}

def main() -> IO(Unit):
  List.for_each(~&1, ~String, ~IO.print, [indexed(), quarters(), dropped(), rows_exchanged(), columns_exchanged(),
    restacked(), strided(), reshaped(), measured()])

#= cells_copied: 24
#|[[0, 1, 233], [3, 2, 5]]
#|[[10, 1, 20], [3, 4, 40], [30, 7, 8]]
#|[[c, w], [w, b!]]a!b!
#|[[4, 5], [0, 1], [2, 3]]
#|[[w, w, a!], [b!, w, w]]
#|[[0, 1], [4, 5], [2, 3], [6, 7]]
#|[a!, w, w, b!]
#|[1, 2][[3, 4], [5, 6], [7, 8]]
#|5 7
