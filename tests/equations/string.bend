# Char and String compute as documented on open terms.
import Base

def char_to_u32_1(x: U32) -> {Char.to_u32(Chr{x}) == x : U32}:
  {==}

def char_from_u32_1(x: U32) -> {Char.from_u32(x) == Chr{x} : Char}:
  {==}

def char_to_upper_1(x: U32)
  -> {Char.to_upper(Chr{x}) == Chr{U32.sub(x, U32.mul(Bool.to_u32(Char.is_lower(Chr{x})), 32))} : Char}:
  {==}

def char_to_lower_1(x: U32)
  -> {Char.to_lower(Chr{x}) == Chr{U32.add(x, U32.mul(Bool.to_u32(Char.is_upper(Chr{x})), 32))} : Char}:
  {==}

def char_cmp_1(x: U32, y: U32) -> {Char.cmp(Chr{x}, Chr{y}) == ((Chr{x}, Chr{y}), U32.cmp(x, y)) : (Char & Char) & Cmp}:
  {==}

def char_is_eq_1(x: U32, y: U32) -> {Char.is_eq(Chr{x}, Chr{y}) == U32.is_eq(x, y) : Bool}:
  {==}

def char_is_digit_1(x: U32) -> {Char.is_digit(Chr{x}) == U32.is_ge(x, 48) && U32.is_le(x, 57) : Bool}:
  {==}

def char_is_upper_1(x: U32) -> {Char.is_upper(Chr{x}) == U32.is_ge(x, 65) && U32.is_le(x, 90) : Bool}:
  {==}

def char_is_lower_1(x: U32) -> {Char.is_lower(Chr{x}) == U32.is_ge(x, 97) && U32.is_le(x, 122) : Bool}:
  {==}

def char_is_alpha_1(c: Char) -> {Char.is_alpha(c) == Char.is_upper(c) || Char.is_lower(c) : Bool}:
  {==}

def char_is_space_1(x: U32)
  -> {Char.is_space(Chr{x}) == U32.is_eq(x, 32) || (U32.is_ge(x, 9) && U32.is_le(x, 13)) : Bool}:
  {==}

def string_is_empty_1() -> {String.is_empty("") == True{} : Bool}:
  {==}

def string_is_empty_2(c: Char, s: String) -> {String.is_empty(SCon{c, s}) == False{} : Bool}:
  {==}

def string_starts_with_1() -> {String.starts_with("", "") == True{} : Bool}:
  {==}

def string_starts_with_2(d: Char, t: String) -> {String.starts_with("", SCon{d, t}) == False{} : Bool}:
  {==}

def string_starts_with_3(c: Char, s: String) -> {String.starts_with(SCon{c, s}, "") == True{} : Bool}:
  {==}

def string_starts_with_4(c: Char, d: Char, s: String, t: String)
  -> {String.starts_with(SCon{c, s}, SCon{d, t}) == String.starts_with.if(s, t, Char.is_eq(c, d)) : Bool}:
  {==}

def string_starts_with_if_1(s: String, t: String) -> {String.starts_with.if(s, t, False{}) == False{} : Bool}:
  {==}

def string_starts_with_if_2(s: String, t: String)
  -> {String.starts_with.if(s, t, True{}) == String.starts_with(s, t) : Bool}:
  {==}

def string_ends_with_1(s: String, t: String)
  -> {String.ends_with(s, t) == String.starts_with(String.reverse(s), String.reverse(t)) : Bool}:
  {==}

def string_contains_1(t: String) -> {String.contains("", t) == String.is_empty(t) : Bool}:
  {==}

def string_contains_2(c: Char, s: String, t: String)
  -> {String.contains(SCon{c, s}, t) == String.contains.if(s, t, String.starts_with(SCon{c, s}, t)) : Bool}:
  {==}

def string_contains_if_1(s: String, t: String) -> {String.contains.if(s, t, True{}) == True{} : Bool}:
  {==}

def string_contains_if_2(s: String, t: String) -> {String.contains.if(s, t, False{}) == String.contains(s, t) : Bool}:
  {==}

def string_eq_1(s: String, t: String) -> {String.eq(s, t) == String.eq.fin(String.cmp(s, t)) : Bool}:
  {==}

def string_eq_fin_1(s: String, t: String, o: Cmp) -> {String.eq.fin(((s, t), o)) == Cmp.is_eq(o) : Bool}:
  {==}

def string_is_lt_1(s: String, t: String) -> {String.is_lt(s, t) == Cmp.is_lt(String.order(s, t)) : Bool}:
  {==}

def string_is_le_1(s: String, t: String) -> {String.is_le(s, t) == Cmp.is_le(String.order(s, t)) : Bool}:
  {==}

def string_is_gt_1(s: String, t: String) -> {String.is_gt(s, t) == Cmp.is_gt(String.order(s, t)) : Bool}:
  {==}

def string_is_ge_1(s: String, t: String) -> {String.is_ge(s, t) == Cmp.is_ge(String.order(s, t)) : Bool}:
  {==}

def string_length_1() -> {String.length("") == 0n : Nat}:
  {==}

def string_length_2(c: Char, s: String) -> {String.length(SCon{c, s}) == 1n+String.length(s) : Nat}:
  {==}

def char_show_1(c: Char) -> {Char.show(c) == SCon{c, ""} : String}:
  {==}

def string_append_1(t: String) -> {String.append("", t) == t : String}:
  {==}

def string_append_2(c: Char, s: String, t: String) -> {String.append(SCon{c, s}, t) == SCon{c, s ++ t} : String}:
  {==}

def string_from_list_1() -> {String.from_list([]) == "" : String}:
  {==}

def string_from_list_2(c: Char, cs: List<&2, Char>)
  -> {String.from_list(c <> cs) == SCon{c, String.from_list(cs)} : String}:
  {==}

def string_to_upper_1() -> {String.to_upper("") == "" : String}:
  {==}

def string_to_upper_2(c: Char, s: String)
  -> {String.to_upper(SCon{c, s}) == SCon{Char.to_upper(c), String.to_upper(s)} : String}:
  {==}

def string_to_lower_1() -> {String.to_lower("") == "" : String}:
  {==}

def string_to_lower_2(c: Char, s: String)
  -> {String.to_lower(SCon{c, s}) == SCon{Char.to_lower(c), String.to_lower(s)} : String}:
  {==}

def string_concat_1() -> {String.concat([]) == "" : String}:
  {==}

def string_concat_2(s: String, ps: List<&2, String>) -> {String.concat(s <> ps) == s ++ String.concat(ps) : String}:
  {==}

def string_repeat_1(s: String) -> {String.repeat(s, 0n) == "" : String}:
  {==}

def string_repeat_2(s: String, n: Nat) -> {String.repeat(s, 1n+n) == s ++ String.repeat(s, n) : String}:
  {==}

def string_reverse_1(s: String) -> {String.reverse(s) == String.reverse.go(s, "") : String}:
  {==}

def string_reverse_go_1(r: String) -> {String.reverse.go("", r) == r : String}:
  {==}

def string_reverse_go_2(c: Char, s: String, r: String)
  -> {String.reverse.go(SCon{c, s}, r) == String.reverse.go(s, SCon{c, r}) : String}:
  {==}

def string_take_1(n: Nat) -> {String.take("", n) == "" : String}:
  {==}

def string_take_2(c: Char, s: String) -> {String.take(SCon{c, s}, 0n) == "" : String}:
  {==}

def string_take_3(c: Char, s: String, n: Nat) -> {String.take(SCon{c, s}, 1n+n) == SCon{c, String.take(s, n)} : String}:
  {==}

def string_drop_1(n: Nat) -> {String.drop("", n) == "" : String}:
  {==}

def string_drop_2(c: Char, s: String) -> {String.drop(SCon{c, s}, 0n) == SCon{c, s} : String}:
  {==}

def string_drop_3(c: Char, s: String, n: Nat) -> {String.drop(SCon{c, s}, 1n+n) == String.drop(s, n) : String}:
  {==}

def string_join_1(r: String) -> {String.join([], r) == "" : String}:
  {==}

def string_join_2(s: String, r: String, ps: List<&2, String>)
  -> {String.join(s <> ps, r) == String.join.go(ps, s, r) : String}:
  {==}

def string_join_go_1(s: String, r: String) -> {String.join.go([], s, r) == s : String}:
  {==}

def string_join_go_2(s: String, t: String, r: String, ps: List<&2, String>)
  -> {String.join.go(t <> ps, s, r) == s ++ (r ++ String.join.go(ps, t, r)) : String}:
  {==}

def string_trim_start_1() -> {String.trim_start("") == "" : String}:
  {==}

def string_trim_start_2(c: Char, s: String)
  -> {String.trim_start(SCon{c, s}) == String.trim_start.if(s, c, Char.is_space(c)) : String}:
  {==}

def string_trim_start_if_1(c: Char, s: String) -> {String.trim_start.if(s, c, False{}) == SCon{c, s} : String}:
  {==}

def string_trim_start_if_2(c: Char, s: String) -> {String.trim_start.if(s, c, True{}) == String.trim_start(s) : String}:
  {==}

def string_trim_end_1(s: String)
  -> {String.trim_end(s) == String.reverse(String.trim_start(String.reverse(s))) : String}:
  {==}

def string_trim_1(s: String) -> {String.trim(s) == String.trim_end(String.trim_start(s)) : String}:
  {==}

def string_get_1(n: Nat) -> {String.get("", n) == None{} : +Maybe<Char>}:
  {==}

def string_get_2(c: Char, s: String) -> {String.get(SCon{c, s}, 0n) == Some{c} : +Maybe<Char>}:
  {==}

def string_get_3(c: Char, s: String, n: Nat) -> {String.get(SCon{c, s}, 1n+n) == String.get(s, n) : +Maybe<Char>}:
  {==}

def string_to_list_1() -> {String.to_list("") == [] : +List<Char>}:
  {==}

def string_to_list_2(c: Char, s: String) -> {String.to_list(SCon{c, s}) == c <> String.to_list(s) : +List<Char>}:
  {==}

def string_split_1(d: Char) -> {String.split("", d) == [""] : +List<String>}:
  {==}

def string_split_2(c: Char, d: Char, s: String)
  -> {String.split(SCon{c, s}, d) == String.split.fin(c, String.split(s, d), Char.is_eq(c, d)) : +List<String>}:
  {==}

def string_split_fin_1(c: Char, ps: List<&2, String>) -> {String.split.fin(c, ps, True{}) == "" <> ps : +List<String>}:
  {==}

def string_split_fin_2(c: Char, ps: List<&2, String>)
  -> {String.split.fin(c, ps, False{}) == String.split.push(c, ps) : +List<String>}:
  {==}

def string_split_push_1(c: Char) -> {String.split.push(c, []) == [SCon{c, ""}] : +List<String>}:
  {==}

def string_split_push_2(c: Char, s: String, ps: List<&2, String>)
  -> {String.split.push(c, s <> ps) == SCon{c, s} <> ps : +List<String>}:
  {==}

def string_lines_1(s: String) -> {String.lines(s) == String.split(s, '\n') : +List<String>}:
  {==}

def string_cmp_1() -> {String.cmp("", "") == (("", ""), EQ{}) : (String & String) & Cmp}:
  {==}

def string_cmp_2(d: Char, t: String)
  -> {String.cmp("", SCon{d, t}) == (("", SCon{d, t}), LT{}) : (String & String) & Cmp}:
  {==}

def string_cmp_3(c: Char, s: String)
  -> {String.cmp(SCon{c, s}, "") == ((SCon{c, s}, ""), GT{}) : (String & String) & Cmp}:
  {==}

def string_cmp_4(c: Char, d: Char, s: String, t: String)
  -> {String.cmp(SCon{c, s}, SCon{d, t}) == String.cmp.fin(s, t, Char.cmp(c, d)) : (String & String) & Cmp}:
  {==}

def string_cmp_fin_1(c: Char, d: Char, s: String, t: String)
  -> {String.cmp.fin(s, t, ((c, d), EQ{})) == String.cmp.rec(c, d, String.cmp(s, t)) : (String & String) & Cmp}:
  {==}

def string_cmp_fin_2(c: Char, d: Char, s: String, t: String)
  -> {String.cmp.fin(s, t, ((c, d), LT{})) == ((SCon{c, s}, SCon{d, t}), LT{}) : (String & String) & Cmp}:
  {==}

def string_cmp_fin_3(c: Char, d: Char, s: String, t: String)
  -> {String.cmp.fin(s, t, ((c, d), GT{})) == ((SCon{c, s}, SCon{d, t}), GT{}) : (String & String) & Cmp}:
  {==}

def string_cmp_rec_1(c: Char, d: Char, s: String, t: String, o: Cmp)
  -> {String.cmp.rec(c, d, ((s, t), o)) == ((SCon{c, s}, SCon{d, t}), o) : (String & String) & Cmp}:
  {==}

def string_order_1(s: String, t: String) -> {String.order(s, t) == String.order.fin(String.cmp(s, t)) : Cmp}:
  {==}

def string_order_fin_1(o: Cmp, both: String & String) -> {String.order.fin((both, o)) == o : Cmp}:
  {==}
