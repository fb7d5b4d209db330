
law total$I:
  for xs: List<Nat>
  Nat

def total$I(xs):
  match xs:
    case []: step$FAR(0n)
    case h <> t: add(step$I(h), total$I(t))
