# Truth values and the outcomes of comparisons.

def Bool.not(b: Bool) -> Bool:
  match b:
    case False{}: True{}
    case True{}: False{}

# Written `a && b`. Both sides are evaluated.
def Bool.and(a: Bool, b: Bool) -> Bool:
  match a:
    case False{}: False{}
    case True{}: b

# Written `a || b`. Both sides are evaluated.
def Bool.or(a: Bool, b: Bool) -> Bool:
  match a:
    case False{}: b
    case True{}: True{}

def Bool.xor(a: Bool, b: Bool) -> Bool:
  match a:
    case False{}: b
    case True{}: Bool.not(b)

# False is below True.
def Bool.cmp(a: Bool, b: Bool) -> Cmp:
  match a b:
    case False{} False{}: EQ{}
    case False{} True{}: LT{}
    case True{} False{}: GT{}
    case True{} True{}: EQ{}

# The sum bit and the carry bit of three bits.
def Bool.full_add(a: Bool, b: Bool, c: Bool) -> Bool & Bool:
  match a b c:
    case False{} False{} False{}: (False{}, False{})
    case False{} False{} True{}: (True{}, False{})
    case False{} True{} False{}: (True{}, False{})
    case False{} True{} True{}: (False{}, True{})
    case True{} False{} False{}: (True{}, False{})
    case True{} False{} True{}: (False{}, True{})
    case True{} True{} False{}: (False{}, True{})
    case True{} True{} True{}: (True{}, True{})

# `a` if `c`, else `b`. Unlike an `if`, it evaluates both.
def Bool.pick(-A: Type, c: Bool, a: A, b: A) -> A:
  match c:
    case False{}: b
    case True{}: a

def Bool.to_u32(b: Bool) -> U32:
  match b:
    case False{}: 0
    case True{}: 1

def Bool.show(b: Bool) -> String:
  match b:
    case False{}: "False"
    case True{}: "True"

def Cmp.is_lt(c: Cmp) -> Bool:
  match c:
    case LT{}: True{}
    case _: False{}

def Cmp.is_eq(c: Cmp) -> Bool:
  match c:
    case EQ{}: True{}
    case _: False{}

def Cmp.is_gt(c: Cmp) -> Bool:
  match c:
    case GT{}: True{}
    case _: False{}

def Cmp.is_le(c: Cmp) -> Bool:
  match c:
    case GT{}: False{}
    case _: True{}

def Cmp.is_ge(c: Cmp) -> Bool:
  match c:
    case LT{}: False{}
    case _: True{}
