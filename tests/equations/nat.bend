# Nat computes as documented on open terms.
import Base

def nat_double_1() -> {Nat.double(0n) == 0n : Nat}:
  {==}

def nat_double_2(p: Nat) -> {Nat.double(1n+p) == 2n+Nat.double(p) : Nat}:
  {==}

def nat_add_1(b: Nat) -> {Nat.add(0n, b) == b : Nat}:
  {==}

def nat_add_2(b: Nat, p: Nat) -> {Nat.add(1n+p, b) == 1n+Nat.add(p, b) : Nat}:
  {==}

def nat_mul_1(b: Nat) -> {Nat.mul(0n, b) == 0n : Nat}:
  {==}

def nat_mul_2(b: Nat, p: Nat) -> {Nat.mul(1n+p, b) == Nat.add(b, Nat.mul(p, b)) : Nat}:
  {==}

def nat_pow_1(a: Nat) -> {Nat.pow(a, 0n) == 1n : Nat}:
  {==}

def nat_pow_2(a: Nat, p: Nat) -> {Nat.pow(a, 1n+p) == Nat.mul(a, Nat.pow(a, p)) : Nat}:
  {==}

def nat_sub_1(q: Nat) -> {Nat.sub(0n, 1n+q) == 0n : Nat}:
  {==}

def nat_sub_2(p: Nat) -> {Nat.sub(1n+p, 0n) == 1n+p : Nat}:
  {==}

def nat_sub_3(p: Nat, q: Nat) -> {Nat.sub(1n+p, 1n+q) == Nat.sub(p, q) : Nat}:
  {==}

def nat_min_1(b: Nat) -> {Nat.min(0n, b) == 0n : Nat}:
  {==}

def nat_min_2(p: Nat) -> {Nat.min(1n+p, 0n) == 0n : Nat}:
  {==}

def nat_min_3(p: Nat, q: Nat) -> {Nat.min(1n+p, 1n+q) == 1n+Nat.min(p, q) : Nat}:
  {==}

def nat_max_1(b: Nat) -> {Nat.max(0n, b) == b : Nat}:
  {==}

def nat_max_2(p: Nat) -> {Nat.max(1n+p, 0n) == 1n+p : Nat}:
  {==}

def nat_max_3(p: Nat, q: Nat) -> {Nat.max(1n+p, 1n+q) == 1n+Nat.max(p, q) : Nat}:
  {==}

def nat_div_1(a: Nat, b: Nat) -> {Nat.div(a, b) == Nat.div.fin(Nat.divmod(a, b)) : Nat}:
  {==}

def nat_mod_1(a: Nat, b: Nat) -> {Nat.mod(a, b) == Nat.mod.fin(Nat.divmod(a, b)) : Nat}:
  {==}

def nat_div_fin_1(q: Nat, r: Nat) -> {Nat.div.fin((q, r)) == q : Nat}:
  {==}

def nat_mod_fin_1(q: Nat, r: Nat) -> {Nat.mod.fin((q, r)) == r : Nat}:
  {==}

def nat_cmp_1(q: Nat) -> {Nat.cmp(0n, 1n+q) == LT{} : Cmp}:
  {==}

def nat_cmp_2(p: Nat) -> {Nat.cmp(1n+p, 0n) == GT{} : Cmp}:
  {==}

def nat_cmp_3(p: Nat, q: Nat) -> {Nat.cmp(1n+p, 1n+q) == Nat.cmp(p, q) : Cmp}:
  {==}

def nat_is_eq_1(a: Nat, b: Nat) -> {Nat.is_eq(a, b) == Cmp.is_eq(Nat.cmp(a, b)) : Bool}:
  {==}

def nat_is_lt_1(a: Nat, b: Nat) -> {Nat.is_lt(a, b) == Cmp.is_lt(Nat.cmp(a, b)) : Bool}:
  {==}

def nat_is_le_1(a: Nat, b: Nat) -> {Nat.is_le(a, b) == Cmp.is_le(Nat.cmp(a, b)) : Bool}:
  {==}

def nat_is_gt_1(a: Nat, b: Nat) -> {Nat.is_gt(a, b) == Cmp.is_gt(Nat.cmp(a, b)) : Bool}:
  {==}

def nat_is_ge_1(a: Nat, b: Nat) -> {Nat.is_ge(a, b) == Cmp.is_ge(Nat.cmp(a, b)) : Bool}:
  {==}

def nat_is_ne_1(a: Nat, b: Nat) -> {Nat.is_ne(a, b) == Bool.not(Cmp.is_eq(Nat.cmp(a, b))) : Bool}:
  {==}

def nat_divmod_1(a: Nat) -> {Nat.divmod(a, 0n) == (0n, a) : Nat & Nat}:
  {==}

def nat_divmod_2(a: Nat, q: Nat) -> {Nat.divmod(a, 1n+q) == Nat.divmod.go(a, q, 0n, 0n) : Nat & Nat}:
  {==}

def nat_divmod_go_1(b: Nat, d: Nat, r: Nat) -> {Nat.divmod.go(0n, b, d, r) == (d, r) : Nat & Nat}:
  {==}

def nat_divmod_go_2(p: Nat, d: Nat, r: Nat)
  -> {Nat.divmod.go(1n+p, 0n, d, r) == Nat.divmod.go(p, r, 1n+d, 0n) : Nat & Nat}:
  {==}

def nat_divmod_go_3(p: Nat, q: Nat, d: Nat, r: Nat)
  -> {Nat.divmod.go(1n+p, 1n+q, d, r) == Nat.divmod.go(p, q, d, 1n+r) : Nat & Nat}:
  {==}
