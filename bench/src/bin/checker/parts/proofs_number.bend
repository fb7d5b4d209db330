type N$I is Data:
  Z$I{}
  S$I{pred: N$I}

law plus$I:
  for a: N$I
  for b: N$I
  N$I

def plus$I(a, b):
  match a:
    case Z$I{}: b
    case S$I{p}: S$I{plus$I(p, b)}

law plus_zero$I:
  for a: N$I
  {a == plus$I(a, Z$I{}) : N$I}

def plus_zero$I(a):
  match a:
    case Z$I{}: {==}
    case S$I{p}:
      %plus_zero$I(p) : {S$I{p} == S$I{_} : N$I}
      {==}

law plus_succ$I:
  for a: N$I
  for -b: N$I
  {S$I{plus$I(a, b)} == plus$I(a, S$I{b}) : N$I}

def plus_succ$I(a, b):
  match a:
    case Z$I{}: {==}
    case S$I{p}:
      %plus_succ$I(p, b) : {S$I{S$I{plus$I(p, b)}} == S$I{_} : N$I}
      {==}

law plus_comm$I:
  for a: N$I
  for +b: N$I
  {plus$I(a, b) == plus$I(b, a) : N$I}

def plus_comm$I(a, b):
  match a:
    case Z$I{}: plus_zero$I(b)
    case S$I{p}:
      %plus_succ$I(b, p) : {S$I{plus$I(p, b)} == _ : N$I}
      %plus_comm$I(p, b) : {S$I{plus$I(p, b)} == S$I{_} : N$I}
      {==}

law plus_assoc$I:
  for a: N$I
  for -b: N$I
  for -c: N$I
  {plus$I(plus$I(a, b), c) == plus$I(a, plus$I(b, c)) : N$I}

def plus_assoc$I(a, b, c):
  match a:
    case Z$I{}: {==}
    case S$I{p}:
      %plus_assoc$I(p, b, c) : {S$I{plus$I(plus$I(p, b), c)} == S$I{_} : N$I}
      {==}

law plus_one$I:
  for +a: N$I
  {S$I{a} == plus$I(a, S$I{Z$I{}}) : N$I}

def plus_one$I(a):
  %plus_succ$I(a, Z$I{}) : {S$I{a} == _ : N$I}
  %plus_zero$I(a) : {S$I{a} == S$I{_} : N$I}
  {==}

law plus_swap$I:
  for +a: N$I
  for +b: N$I
  for -c: N$I
  {plus$I(a, plus$I(b, c)) == plus$I(b, plus$I(a, c)) : N$I}

def plus_swap$I(a, b, c):
  %plus_assoc$I(a, b, c) : {_ == plus$I(b, plus$I(a, c)) : N$I}
  %plus_assoc$I(b, a, c) : {plus$I(plus$I(a, b), c) == _ : N$I}
  %plus_comm$I(a, b) : {plus$I(plus$I(a, b), c) == plus$I(_, c) : N$I}
  {==}
