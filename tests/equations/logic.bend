# Pairs, equations, Bool, Maybe and Result compute as documented on open terms.
import Base

def pair_fst_1(A: Type, B: Type, x: A, y: B) -> {Pair.fst(A, B, (x, y)) == x : A}:
  {==}

def pair_snd_1(A: Type, B: Type, x: A, y: B) -> {Pair.snd(B, A, (y, x)) == x : A}:
  {==}

def bool_pick_1(A: Type, x: A, d: A) -> {Bool.pick(A, False{}, x, d) == d : A}:
  {==}

def bool_pick_2(A: Type, x: A, d: A) -> {Bool.pick(A, True{}, x, d) == x : A}:
  {==}

def maybe_default_1(A: Type, d: A) -> {Maybe.default(&1, A, None{}, d) == d : A}:
  {==}

def maybe_default_2(A: Type, x: A, d: A) -> {Maybe.default(&1, A, Some{x}, d) == x : A}:
  {==}

def result_default_1(A: Type, E: Type, d: A, e: E) -> {Result.default(&1, &1, E, A, Fail{e}, d) == d : A}:
  {==}

def result_default_2(A: Type, E: Type, x: A, d: A) -> {Result.default(&1, &1, E, A, Done{x}, d) == x : A}:
  {==}

def equal_cong_1(A: Type, B: Type, x: A, f: A -> B) -> {Equal.cong(A, B, f, x, x, {==}) == {==} : {f(x) == f(x) : B}}:
  {==}

def equal_sym_1(A: Type, x: A) -> {Equal.sym(A, x, x, {==}) == {==} : {x == x : A}}:
  {==}

def equal_trans_1(A: Type, x: A, d: A, same: {x == d : A})
  -> {Equal.trans(A, x, d, d, same, {==}) == same : {x == d : A}}:
  {==}

def bool_and_1(b: Bool) -> {Bool.and(False{}, b) == False{} : Bool}:
  {==}

def bool_and_2(b: Bool) -> {Bool.and(True{}, b) == b : Bool}:
  {==}

def bool_or_1(b: Bool) -> {Bool.or(False{}, b) == b : Bool}:
  {==}

def bool_or_2(b: Bool) -> {Bool.or(True{}, b) == True{} : Bool}:
  {==}

def bool_xor_1(b: Bool) -> {Bool.xor(False{}, b) == b : Bool}:
  {==}

def bool_xor_2(b: Bool) -> {Bool.xor(True{}, b) == Bool.not(b) : Bool}:
  {==}

def maybe_is_some_1(A: Type) -> {Maybe.is_some(&1, A, None{}) == False{} : Bool}:
  {==}

def maybe_is_some_2(A: Type, x: A) -> {Maybe.is_some(&1, A, Some{x}) == True{} : Bool}:
  {==}

def maybe_is_none_1(A: Type, m: Maybe<A>) -> {Maybe.is_none(&1, A, m) == Bool.not(Maybe.is_some(&1, A, m)) : Bool}:
  {==}

def result_is_done_1(A: Type, E: Type, e: E) -> {Result.is_done(&1, &1, E, A, Fail{e}) == False{} : Bool}:
  {==}

def result_is_done_2(A: Type, E: Type, x: A) -> {Result.is_done(&1, &1, E, A, Done{x}) == True{} : Bool}:
  {==}

def result_is_fail_1(A: Type, E: Type, r: Result<E, A>)
  -> {Result.is_fail(&1, &1, E, A, r) == Bool.not(Result.is_done(&1, &1, E, A, r)) : Bool}:
  {==}

def cmp_is_lt_1() -> {[Cmp.is_lt(LT{}), Cmp.is_lt(EQ{}), Cmp.is_lt(GT{})] == [True{}, False{}, False{}] : List<Bool>}:
  {==}

def cmp_is_eq_1() -> {[Cmp.is_eq(LT{}), Cmp.is_eq(EQ{}), Cmp.is_eq(GT{})] == [False{}, True{}, False{}] : List<Bool>}:
  {==}

def cmp_is_gt_1() -> {[Cmp.is_gt(LT{}), Cmp.is_gt(EQ{}), Cmp.is_gt(GT{})] == [False{}, False{}, True{}] : List<Bool>}:
  {==}

def cmp_is_le_1() -> {[Cmp.is_le(LT{}), Cmp.is_le(EQ{}), Cmp.is_le(GT{})] == [True{}, True{}, False{}] : List<Bool>}:
  {==}

def cmp_is_ge_1() -> {[Cmp.is_ge(LT{}), Cmp.is_ge(EQ{}), Cmp.is_ge(GT{})] == [False{}, True{}, True{}] : List<Bool>}:
  {==}

def maybe_pure_1(A: Type, x: A) -> {Maybe.pure(&1, A, x) == Some{x} : Maybe<A>}:
  {==}

def maybe_or_1(A: Type, m: Maybe<A>) -> {Maybe.or(&1, A, None{}, m) == m : Maybe<A>}:
  {==}

def maybe_or_2(A: Type, x: A, m: Maybe<A>) -> {Maybe.or(&1, A, Some{x}, m) == Some{x} : Maybe<A>}:
  {==}

def maybe_bind_1(A: Type, B: Type, g: A -> Maybe<B>) -> {Maybe.bind(&1, A, B, None{}, g) == None{} : Maybe<B>}:
  {==}

def maybe_bind_2(A: Type, B: Type, x: A, g: A -> Maybe<B>) -> {Maybe.bind(&1, A, B, Some{x}, g) == g(x) : Maybe<B>}:
  {==}

def maybe_map_1(A: Type, B: Type, f: A -> B) -> {Maybe.map(&1, A, B, f, None{}) == None{} : Maybe<B>}:
  {==}

def maybe_map_2(A: Type, B: Type, x: A, f: A -> B) -> {Maybe.map(&1, A, B, f, Some{x}) == Some{f(x)} : Maybe<B>}:
  {==}

def maybe_show_1(A: Type, text: A -> String) -> {Maybe.show(~&1, ~A, ~text, None{}) == "None" : String}:
  {==}

def maybe_show_2(A: Type, x: A, text: A -> String)
  -> {Maybe.show(~&1, ~A, ~text, Some{x}) == "Some(" ++ (text(x) ++ ")") : String}:
  {==}

def result_pure_1(B: Type, E: Type, y: B) -> {Result.pure(&1, &1, E, B, y) == Done{y} : Result<E, B>}:
  {==}

def result_bind_1(A: Type, B: Type, E: Type, e: E, h: A -> Result<E, B>)
  -> {Result.bind(&1, &1, E, A, B, Fail{e}, h) == Fail{e} : Result<E, B>}:
  {==}

def result_bind_2(A: Type, B: Type, E: Type, x: A, h: A -> Result<E, B>)
  -> {Result.bind(&1, &1, E, A, B, Done{x}, h) == h(x) : Result<E, B>}:
  {==}

def result_map_1(A: Type, B: Type, E: Type, e: E, f: A -> B)
  -> {Result.map(&1, &1, E, A, B, f, Fail{e}) == Fail{e} : Result<E, B>}:
  {==}

def result_map_2(A: Type, B: Type, E: Type, x: A, f: A -> B)
  -> {Result.map(&1, &1, E, A, B, f, Done{x}) == Done{f(x)} : Result<E, B>}:
  {==}
