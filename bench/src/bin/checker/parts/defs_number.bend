law step$I:
  for n: Nat
  Nat

def step$I(n):
  match n:
    case 0n: step$FAR(1n)
    case 1n+p: step$NEAR(p)
