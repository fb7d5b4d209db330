# Each law of slices and tiles, used by a program's own proof.
import Base

def Cells() -> Type:
  Slice<F32>

def Grid() -> Type:
  Tile<F32>

def loan_returns(s: Cells) -> {s == Slice.thaw(F32, Slice.freeze(F32, s)) : Cells}:
  Slice.thaw_freeze(F32, s)

def refrozen(-f: FrozenSlice<F32>) -> {f == Slice.freeze(F32, Slice.thaw(F32, f)) : FrozenSlice<F32>}:
  Slice.freeze_thaw(F32, f)

def padded(s: Cells) -> Cells:
  Slice.join(F32, Slice.new(F32, 3, 0.0), s)

def padded_length(s: Cells) -> {3n+Slice.length(F32, s) == Slice.length(F32, padded(s)) : Nat}:
  Slice.length_join(F32, Slice.new(F32, 3, 0.0), s)

def padded_size(s: Cells) -> {U32.add(3, Slice.size_of(F32, s)) == Slice.size_of(F32, padded(s)) : U32}:
  Slice.size_join(F32, Slice.new(F32, 3, 0.0), s)

def padded_list(s: Cells)
  -> {0.0 <> 0.0 <> 0.0 <> Slice.to_list(F32, s) == Slice.to_list(F32, padded(s)) : List<&2, F32>}:
  Slice.to_list_join(F32, Slice.new(F32, 3, 0.0), s)

def unpadded(s: Cells, some: {Nat.is_lt(0n, Slice.length(F32, s)) == True{} : Bool})
  -> {s == Pair.snd(Cells, Cells, Slice.split_at(F32, padded(s), 3)) : Cells}:
  %Slice.split_join(F32, Slice.new(F32, 3, 0.0), s, 3, {==}, {==}, some) : {s == Pair.snd(Cells, Cells, _) : Cells};
  {==}

def cut_anywhere(s: Cells, at: U32, inside: {U32.is_inside(at, Slice.length(F32, s)) == True{} : Bool})
  -> {Slice.to_list(F32, s) == Slice.to_list(F32, Slice.rejoin(F32, Slice.split_at(F32, s, at))) : List<&2, F32>}:
  %Slice.join_split(F32, s, at, inside) : {Slice.to_list(F32, s) == Slice.to_list(F32, _) : List<&2, F32>};
  {==}

def new_is_uniform(-v: F32, i: U32) -> {v == Slice.at(F32, Slice.new(F32, 50257, v), i) : F32}:
  %Slice.get_new(F32, 50257, v, i, {==}) : {v == Pair.snd(Cells, F32, _) : F32};
  {==}

def new_length(n: U32, allowed: {Slice.is_length(n) == True{} : Bool})
  -> {U32.to_nat(n) == Slice.length(F32, Slice.new(F32, n, 0.0)) : Nat}:
  Slice.length_new(F32, n, 0.0, allowed)

def read_changes_nothing(s: Cells, -i: U32) -> {s == Pair.fst(Cells, F32, Slice.get(F32, s, i)) : Cells}:
  %Slice.get_at(F32, s, i) : {s == Pair.fst(Cells, F32, _) : Cells};
  {==}

def two_writes(s: Cells, i: U32, j: U32) -> Cells:
  Slice.set(F32, Slice.set(F32, s, i, 1.0), j, 2.0)

def Differ(length: Nat, i: U32, j: U32) -> Data:
  {Nat.is_ne(Slice.wrap(length, i), Slice.wrap(length, j)) == True{} : Bool}

# Three laws about one slice, so it is frozen first.
def first_write_stays(s: Cells, +i: U32, +j: U32)
  -> Differ(Slice.length(F32, s), j, i) -> {1.0 == Slice.at(F32, two_writes(s, i, j), i) : F32}:
  -Claim : Cells -> Type = s =>
    Differ(Slice.length(F32, s), j, i) -> {1.0 == Slice.at(F32, two_writes(s, i, j), i) : F32}
  Slice.as_thawed(F32, Claim, s, +f => differ =>
    %Slice.get_set_other(F32, Slice.set(F32, Slice.thaw(F32, f), i, 1.0), j, i, 2.0,
      (%Slice.length_set(F32, Slice.thaw(F32, f), i, 1.0) : Differ(_, j, i); differ)) :
      {1.0 == Pair.snd(Cells, F32, _) : F32};
    %Slice.get_set(F32, Slice.thaw(F32, f), i, 1.0) : {1.0 == Pair.snd(Cells, F32, _) : F32};
    {==})

def at_one_length() -> {1.0 == Slice.at(F32, two_writes(Slice.new(F32, 576, 0.0), 580, 5), 580) : F32}:
  first_write_stays(Slice.new(F32, 576, 0.0), 580, 5)({==})

def tile_write(t: Grid, i: U32, j: U32)
  -> {1.0 == Pair.snd(Grid, F32, Tile.get(F32, Tile.set(F32, t, i, j, 1.0), i, j)) : F32}:
  %Tile.get_set(F32, t, i, j, 1.0) : {1.0 == Pair.snd(Grid, F32, _) : F32};
  {==}

def tensor_write(-n: Nat, v: Tensor<F32, n>, +at: List<&2, U32>)
  -> {1.0 == Tensor.at(F32, n, Tensor.set(F32, n, v, at, 1.0), at) : F32}:
  %Tensor.get_set(F32, n, v, at, 1.0) : {1.0 == Pair.snd(Tensor<F32, n>, F32, _) : F32};
  {==}

def border() -> Grid:
  Tile.from_slice(F32, Slice.new(F32, 6, 0.0), 2, 3)

def below_border(t: Grid, fit: {3n == Tile.width(F32, t) : Nat}, some: {Nat.is_lt(0n, Tile.height(F32, t)) == True{} : Bool})
  -> {t == Pair.snd(Grid, Grid, Tile.split_rows(F32, Tile.join_rows(F32, border(), t), 2)) : Grid}:
  %Tile.split_join_rows(F32, border(), t, 2, fit, {==}, {==}, some) : {t == Pair.snd(Grid, Grid, _) : Grid};
  {==}

def beside_border(t: Grid, fit: {2n == Tile.height(F32, t) : Nat}, some: {Nat.is_lt(0n, Tile.width(F32, t)) == True{} : Bool})
  -> {t == Pair.snd(Grid, Grid, Tile.split_cols(F32, Tile.join_cols(F32, border(), t), 3)) : Grid}:
  %Tile.split_join_cols(F32, border(), t, 3, fit, {==}, {==}, some) : {t == Pair.snd(Grid, Grid, _) : Grid};
  {==}

def cut_across(t: Grid, tall: {100n == Tile.height(F32, t) : Nat})
  -> {t == Tile.rejoin_rows(F32, Tile.split_rows(F32, t, 99)) : Grid}:
  Tile.join_split_rows(F32, t, 99, %tall : {U32.is_inside(99, _) == True{} : Bool}; {==})

def cut_down(t: Grid, wide: {128n == Tile.width(F32, t) : Nat})
  -> {t == Tile.rejoin_cols(F32, Tile.split_cols(F32, t, 1)) : Grid}:
  Tile.join_split_cols(F32, t, 1, %wide : {U32.is_inside(1, _) == True{} : Bool}; {==})
