# U32 and F32 compute as documented on open terms.
import Base

def bits_above_one(+n: U32, +steps: Nat) -> Nat:
  match steps:
    case 0n: 0n
    case 1n+k: Nat.add(bits_above_one(n, k), U32.to_nat(Bool.to_u32(U32.is_lt(1, U32.shrn(n, k)))))

def with_bits(bits: U32) -> F32:
  U32{word} = bits
  F32{word}

def u32_inc_1(x: Word(32n)) -> {U32.inc(U32{x}) == U32{Word.inc(32n, x)} : U32}:
  {==}

def u32_not_1(x: Word(32n)) -> {U32.not(U32{x}) == U32{Word.not(32n, x)} : U32}:
  {==}

def u32_shl_1(x: Word(32n)) -> {U32.shl(U32{x}) == U32{Word.shl(32n, x)} : U32}:
  {==}

def u32_shr_1(x: Word(32n)) -> {U32.shr(U32{x}) == U32{Word.shr(32n, x)} : U32}:
  {==}

def u32_add_1(x: Word(32n), y: Word(32n)) -> {U32.add(U32{x}, U32{y}) == U32{Word.add(32n, x, y)} : U32}:
  {==}

def u32_sub_1(x: Word(32n), y: Word(32n)) -> {U32.sub(U32{x}, U32{y}) == U32{Word.sub(32n, x, y)} : U32}:
  {==}

def u32_mul_1(x: Word(32n), y: Word(32n)) -> {U32.mul(U32{x}, U32{y}) == U32{Word.mul(32n, x, y)} : U32}:
  {==}

def u32_and_1(x: Word(32n), y: Word(32n)) -> {U32.and(U32{x}, U32{y}) == U32{Word.and(32n, x, y)} : U32}:
  {==}

def u32_or_1(x: Word(32n), y: Word(32n)) -> {U32.or(U32{x}, U32{y}) == U32{Word.or(32n, x, y)} : U32}:
  {==}

def u32_xor_1(x: Word(32n), y: Word(32n)) -> {U32.xor(U32{x}, U32{y}) == U32{Word.xor(32n, x, y)} : U32}:
  {==}

def u32_shln_1(a: U32) -> {U32.shln(a, 0n) == a : U32}:
  {==}

def u32_shln_2(p: Nat, a: U32) -> {U32.shln(a, 1n+p) == U32.shl(U32.shln(a, p)) : U32}:
  {==}

def u32_shrn_1(a: U32) -> {U32.shrn(a, 0n) == a : U32}:
  {==}

def u32_shrn_2(p: Nat, a: U32) -> {U32.shrn(a, 1n+p) == U32.shr(U32.shrn(a, p)) : U32}:
  {==}

def u32_pow_1(a: U32) -> {U32.pow(a, 0n) == 1 : U32}:
  {==}

def u32_pow_2(p: Nat, a: U32) -> {U32.pow(a, 1n+p) == U32.mul(a, U32.pow(a, p)) : U32}:
  {==}

def u32_from_nat_1() -> {U32.from_nat(0n) == 0 : U32}:
  {==}

def u32_from_nat_2(p: Nat) -> {U32.from_nat(1n+p) == U32.inc(U32.from_nat(p)) : U32}:
  {==}

def u32_min_1(x: Word(32n), y: Word(32n))
  -> {U32.min(U32{x}, U32{y}) == Bool.pick(U32, U32.is_lt(U32{x}, U32{y}), U32{x}, U32{y}) : U32}:
  {==}

def u32_max_1(x: Word(32n), y: Word(32n))
  -> {U32.max(U32{x}, U32{y}) == Bool.pick(U32, U32.is_lt(U32{x}, U32{y}), U32{y}, U32{x}) : U32}:
  {==}

def u32_clamp_1(a: U32, b: U32, s: U32) -> {U32.clamp(s, a, b) == U32.min(U32.max(s, a), b) : U32}:
  {==}

def u32_div_1(x: Word(32n), y: Word(32n))
  -> {U32.div(U32{x}, U32{y}) == U32.div.if(x, U32{y}, U32.is_zero(U32{y})) : U32}:
  {==}

def u32_div_if_1(b: U32, x: Word(32n)) -> {U32.div.if(x, b, False{}) == U32.div.fin(U32.divmod.go(32n, x, b)) : U32}:
  {==}

def u32_mod_1(x: Word(32n), y: Word(32n))
  -> {U32.mod(U32{x}, U32{y}) == U32.mod.if(x, U32{y}, U32.is_zero(U32{y})) : U32}:
  {==}

def u32_mod_if_1(b: U32, x: Word(32n)) -> {U32.mod.if(x, b, False{}) == U32.mod.fin(U32.divmod.go(32n, x, b)) : U32}:
  {==}

def u32_div_if_2(b: U32, x: Word(32n)) -> {U32.div.if(x, b, True{}) == 0 : U32}:
  {==}

def u32_mod_if_2(b: U32, x: Word(32n)) -> {U32.mod.if(x, b, True{}) == U32{x} : U32}:
  {==}

def u32_div_fin_1(a: U32, x: Word(32n)) -> {U32.div.fin((x, a)) == U32{x} : U32}:
  {==}

def u32_mod_fin_1(a: U32, x: Word(32n)) -> {U32.mod.fin((x, a)) == a : U32}:
  {==}

def u32_divmod_go_1(b: U32) -> {U32.divmod.go(0n, WNil{}, b) == (WNil{}, 0) : Word(0n) & U32}:
  {==}

def u32_divmod_go_2(p: Nat, b: U32, q: Word(p), c: Bool)
  -> {U32.divmod.go(1n+p, WCon{c, q}, b) == U32.divmod.go.rec(p, c, b, U32.divmod.go(p, q, b)) : Word(1n+p) & U32}:
  {==}

def u32_divmod_go_rec_1(p: Nat, b: U32, x: Word(32n), q: Word(p), c: Bool)
  -> {U32.divmod.go.rec(p, c, b, (q, U32{x}))
    == U32.divmod.go.shl(p, q, b, Word.shl.out(32n, c, x)) : Word(1n+p) & U32}:
  {==}

def u32_divmod_go_shl_1(p: Nat, b: U32, x: Word(32n), q: Word(p), c: Bool)
  -> {U32.divmod.go.shl(p, q, b, (c, x))
    == U32.divmod.go.fin(p, q, U32{x}, b, c || U32.is_ge(U32{x}, b)) : Word(1n+p) & U32}:
  {==}

def u32_divmod_go_fin_1(p: Nat, b: U32, s: U32, q: Word(p))
  -> {U32.divmod.go.fin(p, q, s, b, True{}) == (WCon{True{}, q}, U32.sub(s, b)) : Word(1n+p) & U32}:
  {==}

def u32_divmod_go_fin_2(p: Nat, b: U32, s: U32, q: Word(p))
  -> {U32.divmod.go.fin(p, q, s, b, False{}) == (WCon{False{}, q}, s) : Word(1n+p) & U32}:
  {==}

def u32_cmp_1(x: Word(32n), y: Word(32n)) -> {U32.cmp(U32{x}, U32{y}) == Word.cmp(32n, x, y) : Cmp}:
  {==}

def u32_to_nat_1(x: Word(32n)) -> {U32.to_nat(U32{x}) == Word.to_nat(32n, x) : Nat}:
  {==}

def u32_log2_1(a: U32) -> {U32.log2(a) == bits_above_one(a, 32n) : Nat}:
  {==}

def f32_to_nat_1(f: F32) -> {F32.to_nat(f) == U32.to_nat(F32.to_u32(f)) : Nat}:
  {==}

def u32_is_eq_1(a: U32, b: U32) -> {U32.is_eq(a, b) == Cmp.is_eq(U32.cmp(a, b)) : Bool}:
  {==}

def u32_is_lt_1(a: U32, b: U32) -> {U32.is_lt(a, b) == Cmp.is_lt(U32.cmp(a, b)) : Bool}:
  {==}

def u32_is_le_1(a: U32, b: U32) -> {U32.is_le(a, b) == Cmp.is_le(U32.cmp(a, b)) : Bool}:
  {==}

def u32_is_gt_1(a: U32, b: U32) -> {U32.is_gt(a, b) == Cmp.is_gt(U32.cmp(a, b)) : Bool}:
  {==}

def u32_is_ge_1(a: U32, b: U32) -> {U32.is_ge(a, b) == Cmp.is_ge(U32.cmp(a, b)) : Bool}:
  {==}

def u32_is_ne_1(a: U32, b: U32) -> {U32.is_ne(a, b) == Bool.not(Cmp.is_eq(U32.cmp(a, b))) : Bool}:
  {==}

def u32_is_zero_1(a: U32) -> {U32.is_zero(a) == U32.is_eq(a, 0) : Bool}:
  {==}

def u32_is_even_1(a: U32) -> {U32.is_even(a) == U32.is_zero(U32.and(a, 1)) : Bool}:
  {==}

def f32_min_1(x: Word(32n), y: Word(32n))
  -> {F32.min(F32{x}, F32{y}) == Bool.pick(F32, F32.is_lt(F32{x}, F32{y}), F32{x}, F32{y}) : F32}:
  {==}

def f32_max_1(x: Word(32n), y: Word(32n))
  -> {F32.max(F32{x}, F32{y}) == Bool.pick(F32, F32.is_lt(F32{x}, F32{y}), F32{y}, F32{x}) : F32}:
  {==}

def f32_clamp_1(f: F32, g: F32, t: F32) -> {F32.clamp(t, f, g) == F32.min(F32.max(t, f), g) : F32}:
  {==}

def f32_lerp_1(x: Word(32n), g: F32, t: F32)
  -> {F32.lerp(F32{x}, g, t) == F32.add(F32{x}, F32.mul(F32.sub(g, F32{x}), t)) : F32}:
  {==}

def f32_square_1(x: Word(32n)) -> {F32.square(F32{x}) == F32.mul(F32{x}, F32{x}) : F32}:
  {==}

def f32_hypot_1(x: Word(32n), y: Word(32n))
  -> {F32.hypot(F32{x}, F32{y}) == F32.sqrt(F32.add(F32.mul(F32{x}, F32{x}), F32.mul(F32{y}, F32{y}))) : F32}:
  {==}

def f32_round_1(f: F32) -> {F32.round(f) == F32.floor(F32.add(f, 0.5)) : F32}:
  {==}

def f32_pi_1() -> {F32.pi() == with_bits(1078530011) : F32}:
  {==}
