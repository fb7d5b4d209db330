law product$I:
  {mul($An, $Bn) == mul($Bn, $An) : Nat}

def product$I():
  {==}

law tuple$I:
  Tuple($DEPTHn)

def tuple$I():
  $TUPLE
