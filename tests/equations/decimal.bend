# Integers turn into text and back in the checker, as documented.
import Base

def next(before: U32, code: U32) -> U32:
  U32.add(U32.mul(before, 10), U32.sub(code, 48))

def nat_show_put_1(n: Nat, q: Nat) -> {Nat.show.put((q, n)) == (Chr{U32.from_nat(Nat.add(48n, n))}, q) : Char & Nat}:
  {==}

def nat_read_fits_1(s: String)
  -> {Nat.read.fits(s)
    == Nat.is_lt(String.length(s), 15n) || (Nat.is_eq(String.length(s), 15n) && String.is_le(s, "281474976710655")) : Bool}:
  {==}

def nat_show_1(n: Nat) -> {Nat.show(n) == Nat.show.fin(n, "", Nat.show.put(Nat.divmod(n, 10n))) : String}:
  {==}

def nat_show_fin_1(g: Nat, c: Char, s: String) -> {Nat.show.fin(g, s, (c, 0n)) == SCon{c, s} : String}:
  {==}

def nat_show_fin_2(g: Nat, n: Nat, c: Char, s: String)
  -> {Nat.show.fin(g, s, (c, 1n+n)) == Nat.show.go(g, 1n+n, SCon{c, s}) : String}:
  {==}

def nat_show_go_1(n: Nat, s: String) -> {Nat.show.go(0n, n, s) == s : String}:
  {==}

def nat_show_go_2(g: Nat, n: Nat, s: String)
  -> {Nat.show.go(1n+g, n, s) == Nat.show.fin(g, s, Nat.show.put(Nat.divmod(n, 10n))) : String}:
  {==}

def nat_show_2() -> {Nat.show(1207n) == "1207" : String}:
  {==}

def nat_read_trim_1(s: String) -> {Nat.read.trim(SCon{'0', s}) == Nat.read.trim(s) : String}:
  {==}

def nat_read_trim_2(s: String) -> {Nat.read.trim(SCon{'7', s}) == SCon{'7', s} : String}:
  {==}

def u32_show_1(a: U32) -> {U32.show(a) == U32.show.if(a, U32.is_zero(a)) : String}:
  {==}

def u32_show_if_1(a: U32) -> {U32.show.if(a, True{}) == "0" : String}:
  {==}

def u32_show_if_2(a: U32) -> {U32.show.if(a, False{}) == U32.show.go(10n, a, "") : String}:
  {==}

def u32_show_go_1(a: U32, s: String) -> {U32.show.go(0n, a, s) == s : String}:
  {==}

def u32_show_go_2(g: Nat, a: U32, s: String)
  -> {U32.show.go(1n+g, a, s) == U32.show.fin(g, s, a, U32.is_zero(a)) : String}:
  {==}

def u32_show_fin_1(g: Nat, a: U32, s: String) -> {U32.show.fin(g, s, a, True{}) == s : String}:
  {==}

def u32_show_fin_2(g: Nat, a: U32, s: String)
  -> {U32.show.fin(g, s, a, False{})
    == U32.show.go(g, U32.div(a, 10), SCon{Chr{U32.add(48, U32.mod(a, 10))}, s}) : String}:
  {==}

def u32_show_2() -> {U32.show(4294967295) == "4294967295" : String}:
  {==}

def u8_show_1() -> {U8.show(255u8) == "255" : String}:
  {==}

def i32_show_1() -> {I32.show(-120i32) == "-120" : String}:
  {==}

def nat_read_1() -> {Nat.read("") == None{} : +Maybe<Nat>}:
  {==}

def nat_read_2(c: Char, s: String)
  -> {Nat.read(SCon{c, s})
    == Nat.read.gate(Nat.read.trim(SCon{c, s}), Nat.read.fits(Nat.read.trim(SCon{c, s}))) : +Maybe<Nat>}:
  {==}

def nat_read_gate_1(s: String) -> {Nat.read.gate(s, False{}) == None{} : +Maybe<Nat>}:
  {==}

def nat_read_gate_2(s: String) -> {Nat.read.gate(s, True{}) == Nat.read.go(s, 0n) : +Maybe<Nat>}:
  {==}

def nat_read_go_1(n: Nat) -> {Nat.read.go("", n) == Some{n} : +Maybe<Nat>}:
  {==}

def nat_read_go_2(n: Nat, x: U32, s: String)
  -> {Nat.read.go(SCon{Chr{x}, s}, n)
    == Nat.read.if(s, n, U32.sub(x, 48), U32.is_lt(U32.sub(x, 48), 10)) : +Maybe<Nat>}:
  {==}

def nat_read_if_1(n: Nat, x: U32, s: String) -> {Nat.read.if(s, n, x, False{}) == None{} : +Maybe<Nat>}:
  {==}

def nat_read_if_2(n: Nat, x: U32, s: String)
  -> {Nat.read.if(s, n, x, True{}) == Nat.read.go(s, Nat.add(Nat.mul(n, 10n), U32.to_nat(x))) : +Maybe<Nat>}:
  {==}

def nat_read_3() -> {Nat.read("00120") == Some{120n} : +Maybe<Nat>}:
  {==}

def nat_read_4() -> {Nat.read("281474976710656") == None{} : +Maybe<Nat>}:
  {==}

def u32_read_1() -> {U32.read("") == None{} : +Maybe<U32>}:
  {==}

def u32_read_2(c: Char, s: String) -> {U32.read(SCon{c, s}) == U32.read.go(SCon{c, s}, 0) : +Maybe<U32>}:
  {==}

def u32_read_go_1(a: U32) -> {U32.read.go("", a) == Some{a} : +Maybe<U32>}:
  {==}

def u32_read_go_2(a: U32, x: U32, s: String)
  -> {U32.read.go(SCon{Chr{x}, s}, a)
    == U32.read.if(s, next(a, x), U32.is_eq(U32.div(next(a, x), 10), a)) : +Maybe<U32>}:
  {==}

def u32_read_if_1(a: U32, s: String) -> {U32.read.if(s, a, False{}) == None{} : +Maybe<U32>}:
  {==}

def u32_read_if_2(a: U32, s: String) -> {U32.read.if(s, a, True{}) == U32.read.go(s, a) : +Maybe<U32>}:
  {==}

def u32_read_3() -> {U32.read("4294967296") == None{} : +Maybe<U32>}:
  {==}

def i32_read_1() -> {I32.read("-120") == Some{-120i32} : +Maybe<I32>}:
  {==}

def u8_read_1() -> {U8.read("256") == None{} : +Maybe<U8>}:
  {==}
