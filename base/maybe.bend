# Optional values and results. `pure` and `bind` make both usable in a `do` block.

def Maybe.pure(a, -A: Kind(a), x: A) -> Maybe<a, A>:
  Some{x}

def Maybe.bind(a, -A: Kind(a), -B: Kind(a), m: Maybe<a, A>, f: A -> Maybe<a, B>) -> Maybe<a, B>:
  match m:
    case None{}: None{}
    case Some{x}: f(x)

def Maybe.map(a, -A: Kind(a), -B: Kind(a), f: A -> B, m: Maybe<a, A>) -> Maybe<a, B>:
  match m:
    case None{}: None{}
    case Some{x}: Some{f(x)}

# The value, or `d` if there is none.
def Maybe.default(a, -A: Kind(a), m: Maybe<a, A>, d: A) -> A:
  match m:
    case None{}: d
    case Some{x}: x

# The first that has a value.
def Maybe.or(a, -A: Kind(a), m: Maybe<a, A>, n: Maybe<a, A>) -> Maybe<a, A>:
  match m:
    case None{}: n
    case Some{x}: Some{x}

def Maybe.is_some(a, -A: Kind(a), m: Maybe<a, A>) -> Bool:
  match m:
    case None{}: False{}
    case Some{_}: True{}

def Maybe.is_none(a, -A: Kind(a), m: Maybe<a, A>) -> Bool:
  Bool.not(Maybe.is_some(a, A, m))

# `None` or `Some(x)`.
def Maybe.show(~a: Quant, ~A: Kind(a), ~f: A -> String, m: Maybe<a, A>) -> String:
  match m:
    case None{}: "None"
    case Some{x}: "Some(" ++ f(x) ++ ")"

def Result.pure(a, b, -E: Kind(a), -A: Kind(b), x: A) -> Result<a, b, E, A>:
  Done{x}

def Result.bind(
  a, b, -E: Kind(a), -A: Kind(b), -B: Kind(b), r: Result<a, b, E, A>, f: A -> Result<a, b, E, B>
) -> Result<a, b, E, B>:
  match r:
    case Fail{e}: Fail{e}
    case Done{x}: f(x)

def Result.map(a, b, -E: Kind(a), -A: Kind(b), -B: Kind(b), f: A -> B, r: Result<a, b, E, A>) -> Result<a, b, E, B>:
  match r:
    case Fail{e}: Fail{e}
    case Done{x}: Done{f(x)}

# The value, or `d` after a failure.
def Result.default(a, b, -E: Kind(a), -A: Kind(b), r: Result<a, b, E, A>, d: A) -> A:
  match r:
    case Fail{_}: d
    case Done{x}: x

def Result.is_done(a, b, -E: Kind(a), -A: Kind(b), r: Result<a, b, E, A>) -> Bool:
  match r:
    case Fail{_}: False{}
    case Done{_}: True{}

def Result.is_fail(a, b, -E: Kind(a), -A: Kind(b), r: Result<a, b, E, A>) -> Bool:
  Bool.not(Result.is_done(a, b, E, A, r))
