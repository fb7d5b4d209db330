# A call that inspects an unknown argument stays as it is, even where every case would give the same answer.
# Proofs that rewrite such a call depend on that. The checker prints this result, since it is a function.
import Base

type Calls is Type:
  Calls{
    nats: List<&1, Nat>,
    bools: List<&1, Bool>,
    orders: List<&1, Cmp>,
    words: List<&1, U32>,
    floats: List<&1, F32>,
    strings: List<&1, String>,
    sums: List<&1, Bool & Bool>,
    divisions: List<&1, Nat & Nat>,
    lists: List<&1, +List<Nat>>,
    bits: List<&1, Word(1n)>
  }

def main() -> Nat -> Bool -> U32 -> F32 -> String -> +List<Nat> -> Calls:
  +n => +b => +u => +f => +s => xs => Calls{
    [
      Nat.sub(0n, n), Nat.sub(n, 0n), Nat.add(n, 0n), Nat.mul(n, 0n), Nat.pow(1n, n), Nat.min(n, 0n), Nat.max(1n, n),
      Word.to_nat(1n, WCon{b, WNil{}}), U32.to_nat(u)
    ],
    [Bool.and(b, False{}), Bool.or(b, True{}), String.starts_with("", s), String.contains(s, "")],
    [Nat.cmp(0n, n), Bool.cmp(True{}, b), U32.cmp(0, u)],
    [U32.add(0, u), U32.div(u, 0), U32.mod(0, u), U32.min(0, u), U32.shln(0, n), F32.bits(1.0)],
    [F32.add(1.0, 1.0), F32.square(f), F32.hypot(1.0, f), F32.lerp(f, 1.0, 1.0), F32.min(1.0, f), U32.to_f32(1)],
    [String.take(s, 0n), String.drop(s, 0n), String.append(s, ""), String.repeat("", n), F32.show(1.0)],
    [Bool.full_add(True{}, True{}, b)],
    [Nat.divmod(0n, n)],
    [List.take(&2, Nat, xs, 0n), List.drop(&2, Nat, [1n], n)],
    [Word.inc(1n, WCon{b, WNil{}})]
  }

#|n => b => u => f => s => xs => Calls{[Nat.sub(0n, n), Nat.sub(n, 0n), Nat.add(n, 0n), Nat.mul(n, 0n), Nat.pow(1n, n), Nat.min(n, 0n), Nat.max(1n, n), Word.to_nat(1n, WCon{b, WNil{}}), U32.to_nat(u)], [Bool.and(b, False{}), Bool.or(b, True{}), String.starts_with("", s), String.contains(s, "")], [Nat.cmp(0n, n), Bool.cmp(True{}, b), U32.cmp(0, u)], [U32.add(0, u), U32.div(u, 0), U32.mod(0, u), U32.min(0, u), U32.shln(0, n), F32.bits(1.0)], [F32.add(1.0, 1.0), F32.square(f), F32.hypot(1.0, f), F32.lerp(f, 1.0, 1.0), F32.min(1.0, f), U32.to_f32(1)], [String.take(s, 0n), String.drop(s, 0n), String.append(s, ""), String.repeat("", n), F32.show(1.0)], [Bool.full_add(True{}, True{}, b)], [Nat.divmod(0n, n)], [List.take(&2, Nat, xs, 0n), List.drop(&2, Nat, [1n], n)], [Word.inc(1n, WCon{b, WNil{}})]}
