# Records of scalars lie flat in cells. Code that knows their type and code that does not agree on how.
import Base

type Colour is Data:
  Red{}
  Green{}

# Every kind of leaf, with padding between them.
type Mixed is Data:
  Mixed{+byte: U8, +wide: F64, +flag: Bool, +count: Nat, +letter: Char, +colour: Colour, +last: U8}

# As a term, it has no object.
type Id is Data:
  Id{+number: I32}

type Two<-T: Data> is Data:
  Two{+left: T, +right: T}

def Both(-A: Data, -B: Data) -> Data:
  Sigma<&2, &2, A, _ => B>

# Only whoever packs it knows the type.
type Hidden<-R: Type> is Type:
  Hidden{-T: Data, +x: T, +y: T, reveal: Slice<T> -> R}

# Makes [x, y, x] without knowing the type, by way of a copy, a split and a join that moves the cells.
def blindly(-R: Type, hidden: Hidden<R>) -> R:
  Hidden{T, x, y, reveal} = hidden
  (s, old) = Slice.swap(T, Slice.new(T, 3, y), 0, x)
  (_, s) = Slice.clone(T, Slice.set(T, Slice.set(T, s, 1, x), 2, old))
  (front, back) = Slice.split_at(T, s, 1)
  (back, _) = Slice.get(T, back, 1)
  reveal(Slice.join(T, back, front))

# Knowing the type, it exchanges the first two cells.
def exchanged(-T: Data, s: Slice<T>) -> Slice<T>:
  (s, first) = Slice.get(T, s, 0)
  (s, second) = Slice.swap(T, s, 1, first)
  Slice.set(T, s, 0, second)

def both_ways(-T: Data, x: T, y: T) -> Slice<T>:
  blindly(Slice<T>, Hidden{T, x, y, s => exchanged(T, s)})

def mixed() -> Slice<Mixed>:
  both_ways(Mixed, Mixed{1u8, 0.5f64, True{}, 4000000000n, 'é', Red{}, 255u8}, Mixed{2u8, -1.0f64, False{}, 0n, 'a', Green{}, 0u8})

# `None{}` is no enum, so these are not flat, though `Two<Bool>` is.
def maybes() -> Slice<Two<Maybe<&2, U32>>>:
  both_ways(Two<Maybe<&2, U32>>, Two{Some{1}, None{}}, Two{None{}, None{}})

def flipped(-T: Data, a: Array<Two<T>>) -> Array<Two<T>>:
  match a:
    case ALeaf{Two{x, y}}: ALeaf{Two{y, x}}
    case ANode{l, r}: ANode{flipped(T, l), flipped(T, r)}

def widened(a: Array<Two<U8>>) -> Array<Two<U32>>:
  match a:
    case ALeaf{Two{x, y}}: ALeaf{Two{U8.to_u32(x), U8.to_u32(y)}}
    case ANode{l, r}: ANode{widened(l), widened(r)}

def bytes() -> Array<Two<U8>>:
  Array.set(Two<U8>, Array.new(Two<U8>, 1n, Two{1u8, 2u8}), 1, Two{3u8, 4u8})

def grid() -> Tile<Two<F32>>:
  (left, right) = Tile.split_cols(Two<F32>, Tile.from_slice(Two<F32>, Slice.new(Two<F32>, 4, Two{0.0, 1.0}), 2, 2), 1)
  left right = Tile.set(Two<F32>, left, 1, 0, Two{2.0, 3.0}) Tile.set(Two<F32>, right, 0, 0, Two{4.0, 5.0})
  Tile.join_cols(Two<F32>, right, left)

# A block that is long enough for the device's threads to share its filling.
def long() -> Two<Two<U32>>:
  +s = Slice.freeze(Two<U32>, Slice.new(Two<U32>, 20001, Two{7, 8}))
  Two{FrozenSlice.get(Two<U32>, s, 1), FrozenSlice.get(Two<U32>, s, 20000)}

def pairs() -> Array<(F32 & U32)>:
  Array.set(F32 & U32, ANode{ALeaf{(0.5, 1)}, ALeaf{(1.5, 2)}}, 1, (2.5, 3))

def main() -> Slice<Mixed> & Slice<Id> & Slice<Two<Id>> & Slice<Two<Two<U64>>> & Slice<Both(F32, Both(U8, I64))>
  & Slice<Two<Bool>> & Slice<Two<Maybe<&2, U32>>> & Array<Two<U8>> & Array<Two<U32>> & Tile<Two<F32>> & Two<Two<U32>>
  & Array<(F32 & U32)>:
  (mixed(), both_ways(Id, Id{-1i32}, Id{2i32}), both_ways(Two<Id>, Two{Id{1i32}, Id{2i32}}, Two{Id{3i32}, Id{-4i32}}),
    both_ways(Two<Two<U64>>, Two{Two{1u64, 2u64}, Two{3u64, 4u64}}, Two{Two{5u64, 6u64}, Two{7u64, 8u64}}),
    both_ways(Both(F32, Both(U8, I64)), (0.5, 1u8, -2i64), (1.5, 3u8, 4i64)),
    both_ways(Two<Bool>, Two{True{}, False{}}, Two{False{}, False{}}), maybes(), flipped(U8, bytes()), widened(bytes()),
    grid(), long(), pairs())

#|([Mixed{2u8, -1.0f64, False{}, 0n, 'a', Green{}, 0u8}, Mixed{1u8, 0.5f64, True{}, 4000000000n, 'é', Red{}, 255u8}, Mixed{1u8, 0.5f64, True{}, 4000000000n, 'é', Red{}, 255u8}], [Id{2i32}, Id{-1i32}, Id{-1i32}], [Two{Id{3i32}, Id{-4i32}}, Two{Id{1i32}, Id{2i32}}, Two{Id{1i32}, Id{2i32}}], [Two{Two{5u64, 6u64}, Two{7u64, 8u64}}, Two{Two{1u64, 2u64}, Two{3u64, 4u64}}, Two{Two{1u64, 2u64}, Two{3u64, 4u64}}], [(1.5, 3u8, 4i64), (0.5, 1u8, -2i64), (0.5, 1u8, -2i64)], [Two{False{}, False{}}, Two{True{}, False{}}, Two{True{}, False{}}], [Two{None{}, None{}}, Two{Some{1}, None{}}, Two{Some{1}, None{}}], [Two{2u8, 1u8}, Two{4u8, 3u8}], [Two{1, 2}, Two{3, 4}], [[Two{4.0, 5.0}, Two{0.0, 1.0}], [Two{0.0, 1.0}, Two{2.0, 3.0}]], Two{Two{7, 8}, Two{7, 8}}, [(0.5, 1), (2.5, 3)])
