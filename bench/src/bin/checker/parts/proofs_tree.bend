type T$I is Data:
  Tip$I{value: Nat}
  Fork$I{left: T$I, right: T$I}

law flip$I:
  for t: T$I
  T$I

def flip$I(t):
  match t:
    case Tip$I{x}: Tip$I{x}
    case Fork$I{l, r}: Fork$I{flip$I(r), flip$I(l)}

law bump$I:
  for t: T$I
  T$I

def bump$I(t):
  match t:
    case Tip$I{x}: Tip$I{1n+x}
    case Fork$I{l, r}: Fork$I{bump$I(l), bump$I(r)}

law flip_twice$I:
  for t: T$I
  {flip$I(flip$I(t)) == t : T$I}

def flip_twice$I(t):
  match t:
    case Tip$I{x}: {==}
    case Fork$I{l, r}:
      %flip_twice$I(l) : {Fork$I{flip$I(flip$I(l)), flip$I(flip$I(r))} == Fork$I{_, r} : T$I}
      %flip_twice$I(r) : {Fork$I{flip$I(flip$I(l)), flip$I(flip$I(r))} == Fork$I{flip$I(flip$I(l)), _} : T$I}
      {==}

law flip_bump$I:
  for t: T$I
  {flip$I(bump$I(t)) == bump$I(flip$I(t)) : T$I}

def flip_bump$I(t):
  match t:
    case Tip$I{x}: {==}
    case Fork$I{l, r}:
      %flip_bump$I(l) : {Fork$I{flip$I(bump$I(r)), flip$I(bump$I(l))} == Fork$I{bump$I(flip$I(r)), _} : T$I}
      %flip_bump$I(r) : {Fork$I{flip$I(bump$I(r)), flip$I(bump$I(l))} == Fork$I{_, flip$I(bump$I(l))} : T$I}
      {==}

law flip_around$I:
  for +t: T$I
  {flip$I(bump$I(flip$I(t))) == bump$I(t) : T$I}

def flip_around$I(t):
  %flip_twice$I(t) : {flip$I(bump$I(flip$I(t))) == bump$I(_) : T$I}
  %flip_bump$I(flip$I(t)) : {flip$I(bump$I(flip$I(t))) == _ : T$I}
  {==}
