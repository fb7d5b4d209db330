type Item$I is Data:
  Small$I{}
  Large$I{size: Nat}

law one$I:
  List<$TYPE>

def one$I():
  [$VALUE]

law first$I:
  Maybe<$TYPE>

def first$I():
  head($TYPE, append($TYPE, one$I(), one$I()))

law pair$I:
  for x: $TYPE
  Both<Nat, $TYPE>

def pair$I(x):
  swap($TYPE, Nat, Both{default($TYPE, first$I(), x), 2n})

law wrap$I:
  List<Maybe<$TYPE>>

def wrap$I():
  [first$I(), None{}]

law tagged$I:
  for xs: List<$TYPE>
  Both<Maybe<$TYPE>, Item$I>

def tagged$I(xs):
  Both{head($TYPE, xs), Large$I{1n}}
