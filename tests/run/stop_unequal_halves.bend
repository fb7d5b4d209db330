# A fail-stop in one leaf of a fork tree ends the whole run.
import Base

def build(+depth: Nat, +i: U32) -> Array<U32>:
  match depth:
    case 0n:
      if U32.is_eq(i, 200): [i : U32 ^ 1n]
      else: ALeaf{i}
    case 1n+p:
      l r = build(p, i * 2) build(p, i * 2 + 1)
      Array.node(U32, l, r)

def main() -> Array<U32>:
  build(8n, 0)

#!bend: runtime fail-stop: the halves of a node have 2 cells and 1 cell
