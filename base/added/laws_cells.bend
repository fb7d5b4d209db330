# Proved laws of reading and writing an array's cells. The simpler side of each is on the left, ready for `%`.
#
# A proof may use an array only once, so the work is done on frozen trees: `count`, `read` and `write` below are
# `size`, `get` and `set` without the handing back.

def $Tree.count(-T: Data, f: Frozen<T>) -> U32:
  match f:
    case FLeaf{_}: 1
    case FNode{xs, _}: U32.shl($Tree.count(T, xs))

# Cell i of n, where `is_low` says that it lies in the lower half.
def $Tree.read(-T: Data, f: Frozen<T>, n: U32, +i: U32, is_low: Bool) -> T:
  match f is_low:
    case FLeaf{x} _: x
    case FNode{xs, _} True{}:
      +half = U32.shr(n)
      $Tree.read(T, xs, half, i, $Array.is_low(i, half))
    case FNode{_, ys} False{}:
      +half = U32.shr(n)
      +k = U32.sub(i, half)
      $Tree.read(T, ys, half, k, $Array.is_low(k, half))

def $Tree.write(-T: Data, f: Frozen<T>, n: U32, +i: U32, v: T, is_low: Bool) -> Frozen<T>:
  match f is_low:
    case FLeaf{_} _: FLeaf{v}
    case FNode{xs, ys} True{}:
      +half = U32.shr(n)
      FNode{$Tree.write(T, xs, half, i, v, $Array.is_low(i, half)), ys}
    case FNode{xs, ys} False{}:
      +half = U32.shr(n)
      +k = U32.sub(i, half)
      FNode{xs, $Tree.write(T, ys, half, k, v, $Array.is_low(k, half))}

# Whether the descents to i and to j part ways.
def $Tree.is_apart(-T: Data, f: Frozen<T>, n: U32, +i: U32, +j: U32, i_is_low: Bool, j_is_low: Bool) -> Bool:
  match f i_is_low j_is_low:
    case FLeaf{_} _ _: False{}
    case FNode{xs, _} True{} True{}:
      +half = U32.shr(n)
      $Tree.is_apart(T, xs, half, i, j, $Array.is_low(i, half), $Array.is_low(j, half))
    case FNode{_, ys} False{} False{}:
      +half = U32.shr(n)
      +k +l = U32.sub(i, half) U32.sub(j, half)
      $Tree.is_apart(T, ys, half, k, l, $Array.is_low(k, half), $Array.is_low(l, half))
    case FNode{_, _} _ _: True{}

def $Tree.wrap(n: U32, i: U32) -> U32:
  U32.and(i, U32.sub(n, 1))

def $Tree.get_of(-T: Data, f: Frozen<T>, +n: U32, i: U32) -> T:
  +k = $Tree.wrap(n, i)
  $Tree.read(T, f, n, k, $Array.is_low(k, n))

def $Tree.set_of(-T: Data, f: Frozen<T>, +n: U32, i: U32, v: T) -> Frozen<T>:
  +k = $Tree.wrap(n, i)
  $Tree.write(T, f, n, k, v, $Array.is_low(k, n))

# The array's operations are those on its frozen tree.

def $Tree.size_thaw(-T: Data, f: Frozen<T>)
  -> {(Array.thaw(T, f), $Tree.count(T, f)) == Array.size(T, Array.thaw(T, f)) : Array<T> & U32}:
  match f:
    case FLeaf{x}: {==}
    case FNode{xs, ys}:
      %$Tree.size_thaw(T, xs) :
        {(Array.thaw(T, f), $Tree.count(T, f)) == Array.size.node(T, Array.thaw(T, ys), _) : Array<T> & U32};
      {==}

def $Tree.read_thaw(-T: Data, f: Frozen<T>, n: U32, +i: U32, is_low: Bool)
  -> {(Array.thaw(T, f), $Tree.read(T, f, n, i, is_low))
    == Array.get.go(T, Array.thaw(T, f), n, i, is_low) : Array<T> & T}:
  -answer : Array<T> & T = (Array.thaw(T, f), $Tree.read(T, f, n, i, is_low))
  +half = U32.shr(n)
  +k = U32.sub(i, half)
  match f is_low:
    case FLeaf{x} _: {==}
    case FNode{xs, ys} True{}:
      %$Tree.read_thaw(T, xs, half, i, $Array.is_low(i, half)) :
        {answer == Array.swap.lo(T, Array.thaw(T, ys), _) : Array<T> & T};
      {==}
    case FNode{xs, ys} False{}:
      %$Tree.read_thaw(T, ys, half, k, $Array.is_low(k, half)) :
        {answer == Array.swap.hi(T, Array.thaw(T, xs), _) : Array<T> & T};
      {==}

def $Tree.write_thaw(-T: Data, f: Frozen<T>, n: U32, +i: U32, -v: T, is_low: Bool)
  -> {(Array.thaw(T, $Tree.write(T, f, n, i, v, is_low)), $Tree.read(T, f, n, i, is_low))
    == Array.swap.go(T, Array.thaw(T, f), n, i, v, is_low) : Array<T> & T}:
  -answer : Array<T> & T = (Array.thaw(T, $Tree.write(T, f, n, i, v, is_low)), $Tree.read(T, f, n, i, is_low))
  +half = U32.shr(n)
  +k = U32.sub(i, half)
  match f is_low:
    case FLeaf{x} _: {==}
    case FNode{xs, ys} True{}:
      %$Tree.write_thaw(T, xs, half, i, v, $Array.is_low(i, half)) :
        {answer == Array.swap.lo(T, Array.thaw(T, ys), _) : Array<T> & T};
      {==}
    case FNode{xs, ys} False{}:
      %$Tree.write_thaw(T, ys, half, k, v, $Array.is_low(k, half)) :
        {answer == Array.swap.hi(T, Array.thaw(T, xs), _) : Array<T> & T};
      {==}

def $Tree.get_thaw(-T: Data, +f: Frozen<T>, +n: U32, i: U32, count: {$Tree.count(T, f) == n : U32})
  -> {(Array.thaw(T, f), $Tree.get_of(T, f, n, i)) == Array.get(T, Array.thaw(T, f), i) : Array<T> & T}:
  -a = Array.thaw(T, f)
  +k = $Tree.wrap($Tree.count(T, f), i)
  %count : {(a, $Tree.get_of(T, f, _, i)) == Array.get(T, a, i) : Array<T> & T};
  %$Tree.size_thaw(T, f) : {(a, $Tree.get_of(T, f, $Tree.count(T, f), i)) == Array.get.at(T, i, _) : Array<T> & T};
  $Tree.read_thaw(T, f, $Tree.count(T, f), k, $Array.is_low(k, $Tree.count(T, f)))

def $Tree.set_thaw(-T: Data, +f: Frozen<T>, i: U32, -v: T)
  -> {Array.thaw(T, $Tree.set_of(T, f, $Tree.count(T, f), i, v)) == Array.set(T, Array.thaw(T, f), i, v) : Array<T>}:
  +n = $Tree.count(T, f)
  +k = $Tree.wrap(n, i)
  -written = Array.thaw(T, $Tree.set_of(T, f, n, i, v))
  %$Tree.size_thaw(T, f) : {written == Array.set.fin(T, Array.swap.at(T, i, v, _)) : Array<T>};
  %$Tree.write_thaw(T, f, n, k, v, $Array.is_low(k, n)) : {written == Array.set.fin(T, _) : Array<T>};
  {==}

# What a write leaves alone.

def $Tree.count_write(-T: Data, f: Frozen<T>, n: U32, +i: U32, -v: T, is_low: Bool)
  -> {$Tree.count(T, $Tree.write(T, f, n, i, v, is_low)) == $Tree.count(T, f) : U32}:
  +half = U32.shr(n)
  match f is_low:
    case FLeaf{x} _: {==}
    case FNode{xs, ys} False{}: {==}
    case FNode{xs, ys} True{}:
      %$Tree.count_write(T, xs, half, i, v, $Array.is_low(i, half)) :
        {$Tree.count(T, $Tree.write(T, f, n, i, v, is_low)) == U32.shl(_) : U32};
      {==}

def $Tree.is_full(-T: Data, d: Nat, f: Frozen<T>) -> Bool:
  Array.is_full(T, d, Array.thaw(T, f))

def $Tree.full_write(-T: Data, d: Nat, f: Frozen<T>, n: U32, +i: U32, -v: T, is_low: Bool)
  -> {$Tree.is_full(T, d, f) == $Tree.is_full(T, d, $Tree.write(T, f, n, i, v, is_low)) : Bool}:
  +half = U32.shr(n)
  +k = U32.sub(i, half)
  match d f is_low:
    case 0n FLeaf{x} _: {==}
    case 1n+p FLeaf{x} _: {==}
    case 0n FNode{xs, ys} True{}: {==}
    case 0n FNode{xs, ys} False{}: {==}
    case 1n+p FNode{xs, ys} True{}:
      %$Tree.full_write(T, p, xs, half, i, v, $Array.is_low(i, half)) :
        {$Tree.is_full(T, d, f) == _ && $Tree.is_full(T, p, ys) : Bool};
      {==}
    case 1n+p FNode{xs, ys} False{}:
      %$Tree.full_write(T, p, ys, half, k, v, $Array.is_low(k, half)) :
        {$Tree.is_full(T, d, f) == $Tree.is_full(T, p, xs) && _ : Bool};
      {==}

def $Tree.read_write(-T: Data, f: Frozen<T>, n: U32, +i: U32, -v: T, is_low: Bool)
  -> {v == $Tree.read(T, $Tree.write(T, f, n, i, v, is_low), n, i, is_low) : T}:
  +half = U32.shr(n)
  +k = U32.sub(i, half)
  match f is_low:
    case FLeaf{x} _: {==}
    case FNode{xs, ys} True{}: $Tree.read_write(T, xs, half, i, v, $Array.is_low(i, half))
    case FNode{xs, ys} False{}: $Tree.read_write(T, ys, half, k, v, $Array.is_low(k, half))

def $Tree.read_write_apart(-T: Data, f: Frozen<T>, n: U32, +i: U32, +j: U32, -v: T, i_is_low: Bool, j_is_low: Bool,
  apart: {$Tree.is_apart(T, f, n, i, j, i_is_low, j_is_low) == True{} : Bool})
  -> {$Tree.read(T, f, n, j, j_is_low) == $Tree.read(T, $Tree.write(T, f, n, i, v, i_is_low), n, j, j_is_low) : T}:
  +half = U32.shr(n)
  +k +l = U32.sub(i, half) U32.sub(j, half)
  match f i_is_low j_is_low:
    case FLeaf{x} _ _: Bool.absurd({x == v : T}, apart)
    case FNode{xs, ys} True{} False{}: {==}
    case FNode{xs, ys} False{} True{}: {==}
    case FNode{xs, ys} True{} True{}:
      $Tree.read_write_apart(T, xs, half, i, j, v, $Array.is_low(i, half), $Array.is_low(j, half), apart)
    case FNode{xs, ys} False{} False{}:
      $Tree.read_write_apart(T, ys, half, k, l, v, $Array.is_low(k, half), $Array.is_low(l, half), apart)

# In a full tree, indices that differ in their low bits part ways.

def $Tree.count_full(-T: Data, +d: Nat, +f: Frozen<T>, full: {$Tree.is_full(T, d, f) == True{} : Bool})
  -> {$U32.power(d) == $Tree.count(T, f) : U32}:
  match d f:
    case 0n FLeaf{x}: {==}
    case 0n FNode{xs, ys}: Bool.absurd({1 == $Tree.count(T, f) : U32}, full)
    case 1n+p FLeaf{x}: Bool.absurd({$U32.power(d) == 1 : U32}, full)
    case 1n+p FNode{xs, ys}:
      xs_full = Bool.and_left($Tree.is_full(T, p, xs), $Tree.is_full(T, p, ys), full)
      %$Tree.count_full(T, p, xs, xs_full) : {$U32.power(d) == U32.shl(_) : U32};
      $U32.shl_power(p)

def $Nat.lt_weaken(a: Nat, b: Nat, below: {Nat.is_lt(a, b) == True{} : Bool}) -> {Nat.is_lt(a, 1n+b) == True{} : Bool}:
  match a b:
    case 0n _: {==}
    case 1n+p 0n: Bool.absurd({Nat.is_lt(p, 0n) == True{} : Bool}, below)
    case 1n+p 1n+q: $Nat.lt_weaken(p, q, below)

def $Word.differs(d: Nat, x: Word(32n), y: Word(32n)) -> Bool:
  Bool.not(Cmp.is_eq($Word.cmp_low(d, 32n, x, y)))

def $Word.differs_below(+d: Nat, x: Word(32n), y: Word(32n), -is_low: Bool,
  x_turn: {$Word.is_clear(d, 32n, x) == is_low : Bool}, y_turn: {$Word.is_clear(d, 32n, y) == is_low : Bool},
  differ: {$Word.differs(1n+d, x, y) == True{} : Bool}) -> {$Word.differs(d, x, y) == True{} : Bool}:
  -x_clear y_clear = $Word.is_clear(d, 32n, x) $Word.is_clear(d, 32n, y)
  agree = Equal.trans(Bool, x_clear, is_low, y_clear, x_turn, Equal.sym(Bool, y_clear, is_low, y_turn))
  %$Word.cmp_past_bit(d, 32n, x, y, agree) : {Bool.not(Cmp.is_eq(_)) == True{} : Bool};
  differ

def $Tree.apart(-T: Data, +d: Nat, +f: Frozen<T>, +x: Word(32n), +y: Word(32n), +n: U32, +i: U32, +j: U32,
  +i_is_low: Bool, +j_is_low: Bool,
  i_side: {$Array.is_low(i, n) == i_is_low : Bool}, j_side: {$Array.is_low(j, n) == j_is_low : Bool},
  +at_i: $Descent<d, x, n, i>, +at_j: $Descent<d, y, n, j>, +fits: {Nat.is_lt(d, 32n) == True{} : Bool},
  full: {$Tree.is_full(T, d, f) == True{} : Bool}, differ: {$Word.differs(d, x, y) == True{} : Bool})
  -> {$Tree.is_apart(T, f, n, i, j, i_is_low, j_is_low) == True{} : Bool}:
  match d f:
    case 0n _: Bool.absurd({$Tree.is_apart(T, f, n, i, j, i_is_low, j_is_low) == True{} : Bool}, differ)
    case 1n+p FLeaf{_}: full
    case 1n+p FNode{xs, ys}:
      -x_clear y_clear = $Word.is_clear(p, 32n, x) $Word.is_clear(p, 32n, y)
      +x_turn = Equal.trans(Bool, x_clear, $Array.is_low(i, n), i_is_low, $Descent.turn(p, x, n, i, fits, at_i), i_side)
      +y_turn = Equal.trans(Bool, y_clear, $Array.is_low(j, n), j_is_low, $Descent.turn(p, y, n, j, fits, at_j), j_side)
      below_i = $Descent.down(p, x, n, i, fits, at_i, i_is_low, x_turn)
      below_j = $Descent.down(p, y, n, j, fits, at_j, j_is_low, y_turn)
      +half = U32.shr(n)
      match i_is_low j_is_low:
        case True{} False{}: {==}
        case False{} True{}: {==}
        case True{} True{}:
          $Tree.apart(T, p, xs, x, y, half, i, j, $Array.is_low(i, half), $Array.is_low(j, half), {==}, {==},
            below_i, below_j, $Nat.lt_weaken(p, 31n, fits),
            Bool.and_left($Tree.is_full(T, p, xs), $Tree.is_full(T, p, ys), full),
            $Word.differs_below(p, x, y, True{}, x_turn, y_turn, differ))
        case False{} False{}:
          +k +l = U32.sub(i, half) U32.sub(j, half)
          $Tree.apart(T, p, ys, x, y, half, k, l, $Array.is_low(k, half), $Array.is_low(l, half), {==}, {==},
            below_i, below_j, $Nat.lt_weaken(p, 31n, fits),
            Bool.and_right($Tree.is_full(T, p, xs), $Tree.is_full(T, p, ys), full),
            $Word.differs_below(p, x, y, False{}, x_turn, y_turn, differ))

# The cell that i names in an array of depth d.
def Array.wrap(d: Nat, i: U32) -> U32:
  U32.and(i, U32.sub(U32.shln(1, d), 1))

def $Array.wrap_low(+d: Nat, w: Word(32n)) -> {Array.wrap(d, U32{w}) == $U32.low(d, w) : U32}:
  $Descent{_, index} = $Descent.start(d, w, U32.shln(1, d), $U32.shln_one(d))
  Equal.sym(U32, $U32.low(d, w), Array.wrap(d, U32{w}), index)

def $Tree.get_set_apart(-T: Data, +d: Nat, +f: Frozen<T>, +i: U32, +j: U32, -v: T,
  fits: {Nat.is_lt(d, 32n) == True{} : Bool}, +full: {$Tree.is_full(T, d, f) == True{} : Bool},
  differ: {U32.is_ne(Array.wrap(d, i), Array.wrap(d, j)) == True{} : Bool})
  -> {$Tree.get_of(T, f, $Tree.count(T, f), j)
    == $Tree.get_of(T, $Tree.set_of(T, f, $Tree.count(T, f), i, v), $Tree.count(T, f), j) : T}:
  match i j:
    case U32{x} U32{y}:
      +n +length = $Tree.count(T, f) $Tree.count_full(T, d, f, full)
      +k +l = $Tree.wrap(n, i) $Tree.wrap(n, j)
      +k_is_low +l_is_low = $Array.is_low(k, n) $Array.is_low(l, n)
      $Tree.read_write_apart(T, f, n, k, l, v, k_is_low, l_is_low,
        $Tree.apart(T, d, f, x, y, n, k, l, k_is_low, l_is_low, {==}, {==},
          $Descent.start(d, x, n, length), $Descent.start(d, y, n, length), fits, full,
          %$Array.wrap_low(d, x) : {U32.is_ne(_, $U32.low(d, y)) == True{} : Bool};
          %$Array.wrap_low(d, y) : {U32.is_ne(Array.wrap(d, i), _) == True{} : Bool};
          differ))

def $Tree.get_set(-T: Data, +f: Frozen<T>, +i: U32, j: U32, +v: T, -answer: T,
  read: {answer == $Tree.get_of(T, $Tree.set_of(T, f, $Tree.count(T, f), i, v), $Tree.count(T, f), j) : T})
  -> {(Array.set(T, Array.thaw(T, f), i, v), answer)
    == Array.get(T, Array.set(T, Array.thaw(T, f), i, v), j) : Array<T> & T}:
  +n = $Tree.count(T, f)
  +k +written = $Tree.wrap(n, i) $Tree.set_of(T, f, n, i, v)
  -a = Array.thaw(T, written)
  %$Tree.set_thaw(T, f, i, v) : {(_, answer) == Array.get(T, _, j) : Array<T> & T};
  %$Tree.get_thaw(T, written, n, j, $Tree.count_write(T, f, n, k, v, $Array.is_low(k, n))) :
    {(a, answer) == _ : Array<T> & T};
  %read : {(a, answer) == (a, _) : Array<T> & T};
  {==}

# The laws.

# A read changes nothing.
def Array.get_at(-T: Data, a: Array<T>, i: U32) -> {(a, Array.at(T, a, i)) == Array.get(T, a, i) : Array<T> & T}:
  Array.as_thawed(T, a => {(a, Array.at(T, a, i)) == Array.get(T, a, i) : Array<T> & T}, a, +f =>
    %$Tree.get_thaw(T, f, $Tree.count(T, f), i, {==}) :
      {(Array.thaw(T, f), Pair.snd(Array<T>, T, _)) == _ : Array<T> & T};
    {==})

def Array.get_set(-T: Data, a: Array<T>, +i: U32, v: T)
  -> {(Array.set(T, a, i, v), v) == Array.get(T, Array.set(T, a, i, v), i) : Array<T> & T}:
  -Claim : Array<T> -> Type = a => {(Array.set(T, a, i, v), v) == Array.get(T, Array.set(T, a, i, v), i) : Array<T> & T}
  Array.as_thawed(T, Claim, a, +f =>
    +n = $Tree.count(T, f)
    +k = $Tree.wrap(n, i)
    $Tree.get_set(T, f, i, i, v, v, $Tree.read_write(T, f, n, k, v, $Array.is_low(k, n))))

# Past depth 31, which no run reaches, the length is 0 as a U32 and every index names the last cell.
def Array.get_set_other(-T: Data, +d: Nat, a: Array<T>, +i: U32, +j: U32, v: T,
  fits: {Nat.is_lt(d, 32n) == True{} : Bool}, full: {Array.is_full(T, d, a) == True{} : Bool},
  differ: {U32.is_ne(Array.wrap(d, i), Array.wrap(d, j)) == True{} : Bool})
  -> {(Array.set(T, a, i, v), Array.at(T, a, j)) == Array.get(T, Array.set(T, a, i, v), j) : Array<T> & T}:
  -Claim : Array<T> -> Type = a => {Array.is_full(T, d, a) == True{} : Bool}
    -> {(Array.set(T, a, i, v), Array.at(T, a, j)) == Array.get(T, Array.set(T, a, i, v), j) : Array<T> & T}
  Array.as_thawed(T, Claim, a, +f => full =>
    +n = $Tree.count(T, f)
    $Tree.get_set(T, f, i, j, v, Array.at(T, Array.thaw(T, f), j),
      %$Tree.get_thaw(T, f, n, j, {==}) :
        {Pair.snd(Array<T>, T, _) == $Tree.get_of(T, $Tree.set_of(T, f, n, i, v), n, j) : T};
      $Tree.get_set_apart(T, d, f, i, j, v, fits, full, differ)))(full)

def Array.full_set(-T: Data, d: Nat, a: Array<T>, +i: U32, -v: T)
  -> {Array.is_full(T, d, a) == Array.is_full(T, d, Array.set(T, a, i, v)) : Bool}:
  Array.as_thawed(T, a => {Array.is_full(T, d, a) == Array.is_full(T, d, Array.set(T, a, i, v)) : Bool}, a, +f =>
    +n = $Tree.count(T, f)
    +k = $Tree.wrap(n, i)
    %$Tree.set_thaw(T, f, i, v) : {$Tree.is_full(T, d, f) == Array.is_full(T, d, _) : Bool};
    $Tree.full_write(T, d, f, n, k, v, $Array.is_low(k, n)))
