# One-sided chains of a million forks. Each forks a few multiplications, and the rest of the chain.
import Base

# The number of chains.
def size() -> Nat:
  30n

def churn(steps: Nat, +x: U32) -> U32:
  match steps:
    case 0n: x
    case 1n+p: churn(p, (x .^. (x >> 15n)) * 2246822519)

def chain(links: Nat, +i: U32) -> U32:
  match links:
    case 0n: 0
    case 1n+p:
      link rest = churn(8n, i) chain(p, i + 1)
      link + rest * 3

def chains(left: Nat, seed: U32) -> U32:
  match left:
    case 0n: seed
    case 1n+p: chains(p, chain(1000000n, seed))

def main() -> U32:
  chains(size(), 1)

#: tiny 1
#: threads
#|600385873
