# Forks of every shape: three ways, one-sided, with pairs and shared data as results, and through closures.
import Base

type Tree is Data:
  Tip{value: U32}
  Split{left: Tree, right: Tree}

def three_ways(+depth: Nat) -> U32:
  match depth:
    case 0n: 1
    case 1n+p:
      a b c = three_ways(p) three_ways(p) three_ways(p)
      a + b + c

def spine(n: Nat, +i: U32) -> U32:
  match n:
    case 0n: 0
    case 1n+p:
      here rest = three_ways(1n) spine(p, i + 1)
      here * i + rest

def grow(+depth: Nat, +first: U32) -> Tree:
  match depth:
    case 0n: Tip{first}
    case 1n+p:
      l r = grow(p, first) grow(p, first + U32.shln(1, p))
      Split{l, r}

def sum_and_count(t: Tree) -> U32 & Nat:
  match t:
    case Tip{x}: (x, 1n)
    case Split{l, r}:
      a b = sum_and_count(l) sum_and_count(r)
      (x, m) = a
      (y, n) = b
      (x + y, m + n)

def largest(t: Tree) -> U32:
  match t:
    case Tip{x}: x
    case Split{l, r}:
      a b = largest(l) largest(r)
      U32.max(a, b)

def both(f: U32 -> U32, g: U32 -> U32) -> U32:
  a b = f(2) g(3)
  a * 1000 + b

def main() -> U32 & U32 & (U32 & Nat) & U32 & U32:
  +tree = grow(11n, 0)
  totals most = sum_and_count(tree) largest(tree)
  (three_ways(8n), spine(2000n, 1), totals, most,
   both(x => three_ways(U32.to_nat(x)), x => three_ways(U32.to_nat(x))))

# 3^8; 3 * (1 + .. + 2000); 0 + .. + 2047; 3^2 and 3^3.
#|(6561, 6003000, (2096128, 2048n), 2047, 9027)
