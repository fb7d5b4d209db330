# A parallel loop whose iterations each own a share of some state.

# Each of the caller's functions is applied in one place, and to variables that it may use freely.
def $Range.split(~S: Type, ~E: Data, ~split: E -> U32 -> S -> S & S, env: E, count: U32, state: S) -> S & S:
  +e = env
  +k = count
  split(e, k, state)

# It takes `body` so that no two loops share an instance, and with it the proof of its joins.
def $Range.join(~S: Type, ~A: Data, ~E: Data, ~join: S -> S -> S, ~body: E -> U32 -> S -> S & A, left: S, right: S)
  -> S:
  join(left, right)

def $Range.body(~S: Type, ~A: Data, ~E: Data, ~body: E -> U32 -> S -> S & A, env: E, index: U32, share: S) -> S & A:
  +e = env
  +i = index
  body(e, i, share)

# Runs `count` iterations, at least one, from `first` on. `depth` is as in the bulk operations' models.
def $Range.tree(~S: Type, ~A: Data, ~E: Data, ~split: E -> U32 -> S -> S & S, ~join: S -> S -> S, ~op: A -> A -> A,
  ~body: E -> U32 -> S -> S & A, +depth: Nat, +env: E, +first: U32, +count: U32, share: S) -> S & A:
  match depth:
    case 0n: $Range.body(~S, ~A, ~E, ~body, env, first, share)
    case 1n+p:
      +half = U32.shln(1, p)
      if U32.is_le(count, half):
        $Range.tree(~S, ~A, ~E, ~split, ~join, ~op, ~body, p, env, first, count, share)
      else:
        +middle = U32.add(first, half)
        +rest = U32.sub(count, half)
        (lo, hi) = $Range.split(~S, ~E, ~split, env, half, share)
        l r = $Range.tree(~S, ~A, ~E, ~split, ~join, ~op, ~body, p, env, first, half, lo)
          $Range.tree(~S, ~A, ~E, ~split, ~join, ~op, ~body, p, env, middle, rest, hi)
        (left, a) = l
        (right, b) = r
        ($Range.join(~S, ~A, ~E, ~join, ~body, left, right), $Bulk.combine(~A, ~op, a, b))

# The count is at least one. The compiler knows this def and those that it calls by their names, and puts a `par` agent
# in its place if the state is tensors that are cut and joined.
def $Range.all(~S: Type, ~A: Data, ~E: Data, ~split: E -> U32 -> S -> S & S, ~join: S -> S -> S, ~op: A -> A -> A,
  ~body: E -> U32 -> S -> S & A, +env: E, +count: U32, state: S) -> S & A:
  (share, rest) = $Range.split(~S, ~E, ~split, env, count, state)
  (done, value) = $Range.tree(~S, ~A, ~E, ~split, ~join, ~op, ~body, $Bulk.depth(count), env, 0, count, share)
  ($Range.join(~S, ~A, ~E, ~join, ~body, done, rest), value)

# Gives body(env, i, share) for each i below `count`, in parallel. split(env, k, s) gives the share of the first k
# iterations and the rest, and `join` undoes that. The second results are combined by `op`, in the bulk operations'
# bracketing; `none` stands for those of no iterations.
def Range.fork(~S: Type, ~A: Data, ~E: Data, ~split: E -> U32 -> S -> S & S, ~join: S -> S -> S, ~op: A -> A -> A,
  ~body: E -> U32 -> S -> S & A, env: E, +count: U32, state: S, none: A) -> S & A:
  if U32.is_zero(count):
    (state, none)
  else:
    $Range.all(~S, ~A, ~E, ~split, ~join, ~op, ~body, env, count, state)

# The same, unless `is_whole`. Then one iteration gets all of the state.
def Range.fork_unless(~S: Type, ~A: Data, ~E: Data, ~split: E -> U32 -> S -> S & S, ~join: S -> S -> S, ~op: A -> A -> A,
  ~body: E -> U32 -> S -> S & A, env: E, count: U32, state: S, none: A, is_whole: Bool) -> S & A:
  if is_whole:
    $Range.body(~S, ~A, ~E, ~body, env, 0, state)
  else:
    Range.fork(~S, ~A, ~E, ~split, ~join, ~op, ~body, env, count, state, none)
