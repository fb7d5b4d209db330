# A loan gives back the array that was lent, whatever its shape.
import Base

def thaw_freeze(-T: Data, a: Array<T>) -> {a == Array.thaw(T, Array.freeze(T, a)) : Array<T>}:
  match a:
    case ALeaf{x}: {==}
    case ANode{l, r}:
      %thaw_freeze(T, l) : {ANode{l, r} == ANode{_, Array.thaw(T, Array.freeze(T, r))} : Array<T>}
      %thaw_freeze(T, r) : {ANode{l, r} == ANode{l, _} : Array<T>}
      {==}

def lend_returns(-T: Data, -R: Type, a: Array<T>, -k: Frozen<T> -> R)
  -> {Array.lend(T, R, a, k) == (a, k(Array.freeze(T, a))) : Array<T> & R}:
  %thaw_freeze(T, a) : {(_, k(Array.freeze(T, a))) == (a, k(Array.freeze(T, a))) : Array<T> & R}
  {==}
