type L$I is Data:
  E$I{}
  C$I{head: Nat, tail: L$I}

law cat$I:
  for xs: L$I
  for ys: L$I
  L$I

def cat$I(xs, ys):
  match xs:
    case E$I{}: ys
    case C$I{h, t}: C$I{h, cat$I(t, ys)}

law rev$I:
  for xs: L$I
  L$I

def rev$I(xs):
  match xs:
    case E$I{}: E$I{}
    case C$I{h, t}: cat$I(rev$I(t), C$I{h, E$I{}})

law cat_end$I:
  for xs: L$I
  {xs == cat$I(xs, E$I{}) : L$I}

def cat_end$I(xs):
  match xs:
    case E$I{}: {==}
    case C$I{h, t}:
      %cat_end$I(t) : {C$I{h, t} == C$I{h, _} : L$I}
      {==}

law cat_assoc$I:
  for xs: L$I
  for -ys: L$I
  for -zs: L$I
  {cat$I(cat$I(xs, ys), zs) == cat$I(xs, cat$I(ys, zs)) : L$I}

def cat_assoc$I(xs, ys, zs):
  match xs:
    case E$I{}: {==}
    case C$I{h, t}:
      %cat_assoc$I(t, ys, zs) : {C$I{h, cat$I(cat$I(t, ys), zs)} == C$I{h, _} : L$I}
      {==}

law rev_cat$I:
  for xs: L$I
  for +ys: L$I
  {rev$I(cat$I(xs, ys)) == cat$I(rev$I(ys), rev$I(xs)) : L$I}

def rev_cat$I(xs, ys):
  match xs:
    case E$I{}: cat_end$I(rev$I(ys))
    case C$I{h, t}:
      %cat_assoc$I(rev$I(ys), rev$I(t), C$I{h, E$I{}}) : {cat$I(rev$I(cat$I(t, ys)), C$I{h, E$I{}}) == _ : L$I}
      %rev_cat$I(t, ys) : {cat$I(rev$I(cat$I(t, ys)), C$I{h, E$I{}}) == cat$I(_, C$I{h, E$I{}}) : L$I}
      {==}

law rev_twice$I:
  for +xs: L$I
  {xs == rev$I(rev$I(xs)) : L$I}

def rev_twice$I(xs):
  match xs:
    case E$I{}: {==}
    case C$I{h, t}:
      same = rev_cat$I(rev$I(t), C$I{h, E$I{}})
      back = {%same : {_ == rev$I(cat$I(rev$I(t), C$I{h, E$I{}})) : L$I}; {==} : {C$I{h, rev$I(rev$I(t))} == rev$I(rev$I(xs)) : L$I}}
      %back : {C$I{h, t} == _ : L$I}
      %rev_twice$I(t) : {C$I{h, t} == C$I{h, _} : L$I}
      {==}
