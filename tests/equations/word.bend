# Word computes as documented on open terms.
import Base

def word_zero_1() -> {Word.zero(0n) == WNil{} : Word(0n)}:
  {==}

def word_not_1(e: Word(0n)) -> {Word.not(0n, e) == WNil{} : Word(0n)}:
  {==}

def word_shl_1(e: Word(0n)) -> {Word.shl(0n, e) == WNil{} : Word(0n)}:
  {==}

def word_shr_1(e: Word(0n)) -> {Word.shr(0n, e) == WNil{} : Word(0n)}:
  {==}

def word_inc_1(e: Word(0n)) -> {Word.inc(0n, e) == WNil{} : Word(0n)}:
  {==}

def word_and_1(e: Word(0n)) -> {Word.and(0n, e, e) == WNil{} : Word(0n)}:
  {==}

def word_or_1(e: Word(0n)) -> {Word.or(0n, e, e) == WNil{} : Word(0n)}:
  {==}

def word_xor_1(e: Word(0n)) -> {Word.xor(0n, e, e) == WNil{} : Word(0n)}:
  {==}

def word_shl_put_1(c: Bool, e: Word(0n)) -> {Word.shl.put(0n, c, e) == WNil{} : Word(0n)}:
  {==}

def word_adc_1(c: Bool, f: Bool, e: Word(0n)) -> {Word.adc(0n, e, e, f, c) == WNil{} : Word(0n)}:
  {==}

def word_shr_pad_1(e: Word(0n)) -> {Word.shr.pad(0n, e) == WCon{False{}, e} : Word(1n)}:
  {==}

def word_shr_pad_2(p: Nat, b: Bool, t: Word(p))
  -> {Word.shr.pad(1n+p, WCon{b, t}) == WCon{b, Word.shr.pad(p, t)} : Word(2n+p)}:
  {==}

def word_zero_2(p: Nat) -> {Word.zero(1n+p) == WCon{False{}, Word.zero(p)} : Word(1n+p)}:
  {==}

def word_not_2(p: Nat, b: Bool, t: Word(p))
  -> {Word.not(1n+p, WCon{b, t}) == WCon{Bool.not(b), Word.not(p, t)} : Word(1n+p)}:
  {==}

def word_and_2(p: Nat, a: Bool, b: Bool, s: Word(p), t: Word(p))
  -> {Word.and(1n+p, WCon{a, s}, WCon{b, t}) == WCon{Bool.and(a, b), Word.and(p, s, t)} : Word(1n+p)}:
  {==}

def word_or_2(p: Nat, a: Bool, b: Bool, s: Word(p), t: Word(p))
  -> {Word.or(1n+p, WCon{a, s}, WCon{b, t}) == WCon{Bool.or(a, b), Word.or(p, s, t)} : Word(1n+p)}:
  {==}

def word_xor_2(p: Nat, a: Bool, b: Bool, s: Word(p), t: Word(p))
  -> {Word.xor(1n+p, WCon{a, s}, WCon{b, t}) == WCon{Bool.xor(a, b), Word.xor(p, s, t)} : Word(1n+p)}:
  {==}

def word_shl_2(p: Nat, b: Bool, t: Word(p))
  -> {Word.shl(1n+p, WCon{b, t}) == WCon{False{}, Word.shl.put(p, b, t)} : Word(1n+p)}:
  {==}

def word_shl_put_2(p: Nat, b: Bool, c: Bool, t: Word(p))
  -> {Word.shl.put(1n+p, c, WCon{b, t}) == WCon{c, Word.shl.put(p, b, t)} : Word(1n+p)}:
  {==}

def word_shr_2(p: Nat, b: Bool, t: Word(p)) -> {Word.shr(1n+p, WCon{b, t}) == Word.shr.pad(p, t) : Word(1n+p)}:
  {==}

def word_inc_2(p: Nat, t: Word(p)) -> {Word.inc(1n+p, WCon{False{}, t}) == WCon{True{}, t} : Word(1n+p)}:
  {==}

def word_inc_3(p: Nat, t: Word(p)) -> {Word.inc(1n+p, WCon{True{}, t}) == WCon{False{}, Word.inc(p, t)} : Word(1n+p)}:
  {==}

def word_adc_2(p: Nat, a: Bool, b: Bool, c: Bool, s: Word(p), t: Word(p))
  -> {Word.adc(1n+p, WCon{a, s}, WCon{b, t}, False{}, c)
    == Word.adc.con(p, s, t, False{}, Bool.full_add(a, b, c)) : Word(1n+p)}:
  {==}

def word_adc_3(p: Nat, a: Bool, b: Bool, c: Bool, s: Word(p), t: Word(p))
  -> {Word.adc(1n+p, WCon{a, s}, WCon{b, t}, True{}, c)
    == Word.adc.con(p, s, t, True{}, Bool.full_add(a, Bool.not(b), c)) : Word(1n+p)}:
  {==}

def word_adc_con_1(p: Nat, a: Bool, c: Bool, f: Bool, s: Word(p), t: Word(p))
  -> {Word.adc.con(p, s, t, f, (a, c)) == WCon{a, Word.adc(p, s, t, f, c)} : Word(1n+p)}:
  {==}

def word_shl_out_1(c: Bool, e: Word(0n)) -> {Word.shl.out(0n, c, e) == (c, WNil{}) : Bool & Word(0n)}:
  {==}

def word_shl_out_2(p: Nat, b: Bool, c: Bool, t: Word(p))
  -> {Word.shl.out(1n+p, c, WCon{b, t}) == Word.shl.out.con(p, c, Word.shl.out(p, b, t)) : Bool & Word(1n+p)}:
  {==}

def word_shl_out_con_1(p: Nat, a: Bool, c: Bool, t: Word(p))
  -> {Word.shl.out.con(p, c, (a, t)) == (a, WCon{c, t}) : Bool & Word(1n+p)}:
  {==}

def word_to_nat_1(e: Word(0n)) -> {Word.to_nat(0n, e) == 0n : Nat}:
  {==}

def word_to_nat_2(p: Nat, t: Word(p)) -> {Word.to_nat(1n+p, WCon{False{}, t}) == Nat.double(Word.to_nat(p, t)) : Nat}:
  {==}

def word_to_nat_3(p: Nat, t: Word(p)) -> {Word.to_nat(1n+p, WCon{True{}, t}) == 1n+Nat.double(Word.to_nat(p, t)) : Nat}:
  {==}

def word_cmp_1(e: Word(0n)) -> {Word.cmp(0n, e, e) == EQ{} : Cmp}:
  {==}

def word_cmp_2(p: Nat, a: Bool, b: Bool, s: Word(p), t: Word(p))
  -> {Word.cmp(1n+p, WCon{a, s}, WCon{b, t}) == Word.cmp.fin(a, b, Word.cmp(p, s, t)) : Cmp}:
  {==}

def word_cmp_fin_1(a: Bool, b: Bool) -> {Word.cmp.fin(a, b, LT{}) == LT{} : Cmp}:
  {==}

def word_cmp_fin_2(a: Bool, b: Bool) -> {Word.cmp.fin(a, b, EQ{}) == Bool.cmp(a, b) : Cmp}:
  {==}

def word_cmp_fin_3(a: Bool, b: Bool) -> {Word.cmp.fin(a, b, GT{}) == GT{} : Cmp}:
  {==}

def word_add_1(p: Nat, s: Word(p), t: Word(p)) -> {Word.add(p, s, t) == Word.adc(p, s, t, False{}, False{}) : Word(p)}:
  {==}

def word_sub_1(p: Nat, s: Word(p), t: Word(p)) -> {Word.sub(p, s, t) == Word.adc(p, s, t, True{}, True{}) : Word(p)}:
  {==}

def word_mul_1(p: Nat, s: Word(p), t: Word(p))
  -> {Word.mul(p, s, t) == Word.mul.go(p, p, s, t, Word.zero(p)) : Word(p)}:
  {==}

def word_mul_go_1(p: Nat, t: Word(p), r: Word(p), e: Word(0n)) -> {Word.mul.go(p, 0n, e, t, r) == r : Word(p)}:
  {==}

def word_mul_go_2(p: Nat, m: Nat, t: Word(p), r: Word(p), u: Word(m))
  -> {Word.mul.go(p, 1n+m, WCon{False{}, u}, t, r) == Word.mul.go(p, m, u, Word.shl(p, t), r) : Word(p)}:
  {==}

def word_mul_go_3(p: Nat, m: Nat, t: Word(p), r: Word(p), u: Word(m))
  -> {Word.mul.go(p, 1n+m, WCon{True{}, u}, t, r) == Word.mul.go(p, m, u, Word.shl(p, t), Word.add(p, r, t)) : Word(p)}:
  {==}
