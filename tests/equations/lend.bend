# A loan computes as its model, which equals a def that needs no @unsafe.
import Base

def thaw_freeze(-T: Data, a: Array<T>) -> {a == Array.thaw(T, Array.freeze(T, a)) : Array<T>}:
  match a:
    case ALeaf{x}: {==}
    case ANode{l, r}:
      %thaw_freeze(T, l) : {ANode{l, r} == ANode{_, Array.thaw(T, Array.freeze(T, r))} : Array<T>}
      %thaw_freeze(T, r) : {ANode{l, r} == ANode{l, _} : Array<T>}
      {==}

def lend_computes(-T: Data, -R: Type, -a: Array<T>, -k: Frozen<T> -> R)
  -> {Array.lend(T, R, a, k) == (a, k(Array.freeze(T, a))) : Array<T> & R}:
  {==}

def safe_lend(-T: Data, -R: Type, a: Array<T>, k: Frozen<T> -> R) -> Array<T> & R:
  +frozen = Array.freeze(T, a)
  (Array.thaw(T, frozen), k(frozen))

def lend_is_safe(-T: Data, -R: Type, a: Array<T>, -k: Frozen<T> -> R)
  -> {safe_lend(T, R, a, k) == Array.lend(T, R, a, k) : Array<T> & R}:
  %thaw_freeze(T, a) : {(_, k(Array.freeze(T, a))) == (a, k(Array.freeze(T, a))) : Array<T> & R}
  {==}
