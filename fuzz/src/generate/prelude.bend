def mix_U32(x: U32, h: U32) -> U32:
  +product = (x .^. h) * 2654435761 + 1
  product .^. (product >> 15n)

def mix_U8(x: U8, h: U32) -> U32:
  mix_U32(U8.to_u32(x), h)

def mix_U16(x: U16, h: U32) -> U32:
  mix_U32(U16.to_u32(x), h)

def mix_I16(x: I16, h: U32) -> U32:
  mix_U32(I16.to_u32(x), h)

def mix_I32(x: I32, h: U32) -> U32:
  mix_U32(I32.to_u32(x), h)

def mix_U64(+x: U64, h: U32) -> U32:
  mix_U32(U64.to_u32(x >> 32n), mix_U32(U64.to_u32(x), h))

def mix_I64(x: I64, h: U32) -> U32:
  mix_U64(I64.to_u64(x), h)

def mix_Nat(x: Nat, h: U32) -> U32:
  mix_U64(U64.from_nat(x), h)

def mix_F32(+x: F32, h: U32) -> U32:
  if F32.is_ne(x, x): h
  else: mix_U32(F32.bits(x), h)

def mix_F64(+x: F64, h: U32) -> U32:
  if F64.is_ne(x, x): h
  else: mix_U64(F64.bits(x), h)

def mix_cells(~T: Data, ~mix: T -> U32 -> U32, n: Nat, +i: U32, +s: FrozenSlice<T>, h: U32) -> U32:
  match n:
    case 0n: h
    case 1n+p: mix_cells(~T, ~mix, p, i + 1, s, mix(FrozenSlice.get(T, s, i), h))

def fill_from(~T: Data, ~f: U32 -> T, n: Nat, +i: U32, +seed: U32, s: Slice<T>) -> Slice<T>:
  match n:
    case 0n: s
    case 1n+p: fill_from(~T, ~f, p, i + 1, seed, Slice.set(T, s, i, f(seed + i)))

def filled(~T: Data, ~f: U32 -> T, +length: U32, +seed: U32) -> Slice<T>:
  fill_from(~T, ~f, U32.to_nat(length - 1), 1, seed, Slice.new(T, length, f(seed)))

def grown(~T: Type, ~f: U32 -> T, +depth: Nat, +seed: U32) -> Array<T>:
  match depth:
    case 0n: ALeaf{f(seed)}
    case 1n+p: ANode{grown(~T, ~f, p, seed), grown(~T, ~f, p, seed + U32.shln(1, p))}

def wrapping.FrozenSlice.get(-T: Data, +s: FrozenSlice<T>, i: U32) -> T:
  FrozenSlice.get(T, s, i % FrozenSlice.size(T, s))

def wrapping.Slice.get(-T: Data, s: Slice<T>, i: U32) -> Slice<T> & T:
  (s, length) = Slice.size(T, s)
  Slice.get(T, s, i % length)

def wrapping.Tile.get(-T: Data, t: Tile<T>, row: U32, column: U32) -> Tile<T> & T:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  Tile.get(T, t, row % rows, column % columns)

def wrapping.Slice.set(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T>:
  (s, length) = Slice.size(T, s)
  Slice.set(T, s, i % length, v)

def wrapping.Tile.set(-T: Data, t: Tile<T>, row: U32, column: U32, v: T) -> Tile<T>:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  Tile.set(T, t, row % rows, column % columns, v)

def wrapping.Slice.swap(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T> & T:
  (s, length) = Slice.size(T, s)
  Slice.swap(T, s, i % length, v)

def wrapping.Tile.swap(-T: Data, t: Tile<T>, row: U32, column: U32, v: T) -> Tile<T> & T:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  Tile.swap(T, t, row % rows, column % columns, v)

type Sized<-E: Data> is Data:
  Sized{env: E, length: U32}

def wrapped_entry(-T: Data, entry: U32 & T, length: U32) -> U32 & T:
  (place, cell) = entry
  (place % length, cell)

def wrapped_place(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, sized: Sized<E>, i: U32) -> U32 & T:
  Sized{env, length} = sized
  wrapped_entry(T, f(env, i), length)

def wrapping.Slice.histogram(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, ~op: T -> T -> T, env: E, count: U32,
  s: Slice<T>) -> Slice<T>:
  (s, length) = Slice.size(T, s)
  Slice.histogram(~T, ~Sized<E>, ~(e => i => wrapped_place(~T, ~E, ~f, e, i)), ~op, Sized{env, length}, count, s)

def wrapping.Slice.scatter(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, env: E, count: U32, s: Slice<T>) -> Slice<T>:
  (s, length) = Slice.size(T, s)
  Slice.scatter(~T, ~Sized<E>, ~(e => i => wrapped_place(~T, ~E, ~f, e, i)), Sized{env, length}, count, s)
