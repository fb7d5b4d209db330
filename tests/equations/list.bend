# List computes as documented on open terms.
import Base

def list_length_1(A: Data) -> {List.length(&2, A, []) == 0n : Nat}:
  {==}

def list_length_2(A: Data, h: A, t: List<&2, A>) -> {List.length(&2, A, h <> t) == 1n+List.length(&2, A, t) : Nat}:
  {==}

def list_append_1(A: Data, u: List<&2, A>) -> {List.append(&2, A, [], u) == u : +List<A>}:
  {==}

def list_append_2(A: Data, h: A, t: List<&2, A>, u: List<&2, A>)
  -> {List.append(&2, A, h <> t, u) == h <> List.append(&2, A, t, u) : +List<A>}:
  {==}

def list_concat_1(A: Data) -> {List.concat(&2, A, []) == [] : +List<A>}:
  {==}

def list_concat_2(A: Data, t: List<&2, A>, ts: List<&2, List<&2, A>>)
  -> {List.concat(&2, A, t <> ts) == List.append(&2, A, t, List.concat(&2, A, ts)) : +List<A>}:
  {==}

def list_tail_1(A: Data) -> {List.tail(&2, A, []) == [] : +List<A>}:
  {==}

def list_tail_2(A: Data, h: A, t: List<&2, A>) -> {List.tail(&2, A, h <> t) == t : +List<A>}:
  {==}

def list_reverse_1(A: Data, t: List<&2, A>) -> {List.reverse(&2, A, t) == List.reverse.go(&2, A, t, []) : +List<A>}:
  {==}

def list_reverse_go_1(A: Data, u: List<&2, A>) -> {List.reverse.go(&2, A, [], u) == u : +List<A>}:
  {==}

def list_reverse_go_2(A: Data, h: A, t: List<&2, A>, u: List<&2, A>)
  -> {List.reverse.go(&2, A, h <> t, u) == List.reverse.go(&2, A, t, h <> u) : +List<A>}:
  {==}

def list_replicate_1(A: Data, h: A) -> {List.replicate(A, 0n, h) == [] : +List<A>}:
  {==}

def list_replicate_2(A: Data, h: A, n: Nat) -> {List.replicate(A, 1n+n, h) == h <> List.replicate(A, n, h) : +List<A>}:
  {==}

def list_set_1(A: Data, k: A, n: Nat) -> {List.set(&2, A, [], n, k) == [] : +List<A>}:
  {==}

def list_set_2(A: Data, h: A, k: A, t: List<&2, A>) -> {List.set(&2, A, h <> t, 0n, k) == k <> t : +List<A>}:
  {==}

def list_set_3(A: Data, h: A, k: A, t: List<&2, A>, n: Nat)
  -> {List.set(&2, A, h <> t, 1n+n, k) == h <> List.set(&2, A, t, n, k) : +List<A>}:
  {==}

def list_take_1(A: Data, n: Nat) -> {List.take(&2, A, [], n) == [] : +List<A>}:
  {==}

def list_take_2(A: Data, h: A, t: List<&2, A>) -> {List.take(&2, A, h <> t, 0n) == [] : +List<A>}:
  {==}

def list_take_3(A: Data, h: A, t: List<&2, A>, n: Nat)
  -> {List.take(&2, A, h <> t, 1n+n) == h <> List.take(&2, A, t, n) : +List<A>}:
  {==}

def list_drop_1(A: Data, n: Nat) -> {List.drop(&2, A, [], n) == [] : +List<A>}:
  {==}

def list_drop_2(A: Data, h: A, t: List<&2, A>) -> {List.drop(&2, A, h <> t, 0n) == h <> t : +List<A>}:
  {==}

def list_drop_3(A: Data, h: A, t: List<&2, A>, n: Nat)
  -> {List.drop(&2, A, h <> t, 1n+n) == List.drop(&2, A, t, n) : +List<A>}:
  {==}

def list_filter_1(A: Data, ok: A -> Bool) -> {List.filter(~A, ~ok, []) == [] : +List<A>}:
  {==}

def list_filter_2(A: Data, h: A, t: List<&2, A>, ok: A -> Bool)
  -> {List.filter(~A, ~ok, h <> t) == List.filter.put(A, h, List.filter(~A, ~ok, t), ok(h)) : +List<A>}:
  {==}

def list_filter_put_1(A: Data, h: A, t: List<&2, A>) -> {List.filter.put(A, h, t, False{}) == t : +List<A>}:
  {==}

def list_filter_put_2(A: Data, h: A, t: List<&2, A>) -> {List.filter.put(A, h, t, True{}) == h <> t : +List<A>}:
  {==}

def list_range_1(n: Nat) -> {List.range(n) == List.range.go(n, []) : +List<Nat>}:
  {==}

def list_range_go_1(ns: List<&2, Nat>) -> {List.range.go(0n, ns) == ns : +List<Nat>}:
  {==}

def list_range_go_2(n: Nat, ns: List<&2, Nat>) -> {List.range.go(1n+n, ns) == List.range.go(n, n <> ns) : +List<Nat>}:
  {==}

def list_sort_1()
  -> {List.sort(~Nat, ~Nat.is_le, [3n, 1n, 4n, 1n, 5n, 0n, 2n]) == [0n, 1n, 1n, 2n, 3n, 4n, 5n] : +List<Nat>}:
  {==}

def list_head_1(A: Data) -> {List.head(&2, A, []) == None{} : +Maybe<A>}:
  {==}

def list_head_2(A: Data, h: A, t: List<&2, A>) -> {List.head(&2, A, h <> t) == Some{h} : +Maybe<A>}:
  {==}

def list_last_1(A: Data) -> {List.last(&2, A, []) == None{} : +Maybe<A>}:
  {==}

def list_last_2(A: Data, h: A, t: List<&2, A>)
  -> {List.last(&2, A, h <> t) == Some{List.last.go(&2, A, t, h)} : +Maybe<A>}:
  {==}

def list_get_1(A: Data, n: Nat) -> {List.get(&2, A, [], n) == None{} : +Maybe<A>}:
  {==}

def list_get_2(A: Data, h: A, t: List<&2, A>) -> {List.get(&2, A, h <> t, 0n) == Some{h} : +Maybe<A>}:
  {==}

def list_get_3(A: Data, h: A, t: List<&2, A>, n: Nat)
  -> {List.get(&2, A, h <> t, 1n+n) == List.get(&2, A, t, n) : +Maybe<A>}:
  {==}

def list_find_1(A: Data, ok: A -> Bool) -> {List.find(~A, ~ok, []) == None{} : +Maybe<A>}:
  {==}

def list_find_2(A: Data, h: A, t: List<&2, A>, ok: A -> Bool)
  -> {List.find(~A, ~ok, h <> t) == List.find.put(A, h, List.find(~A, ~ok, t), ok(h)) : +Maybe<A>}:
  {==}

def list_find_put_1(A: Data, h: A, m: Maybe<&2, A>) -> {List.find.put(A, h, m, False{}) == m : +Maybe<A>}:
  {==}

def list_find_put_2(A: Data, h: A, m: Maybe<&2, A>) -> {List.find.put(A, h, m, True{}) == Some{h} : +Maybe<A>}:
  {==}

def list_last_go_1(A: Data, z: A) -> {List.last.go(&2, A, [], z) == z : A}:
  {==}

def list_last_go_2(A: Data, h: A, z: A, t: List<&2, A>)
  -> {List.last.go(&2, A, h <> t, z) == List.last.go(&2, A, t, h) : A}:
  {==}

def list_foldl_1(A: Data, z: A, op: A -> A -> A) -> {List.foldl(~&2, ~A, ~A, ~op, [], z) == z : A}:
  {==}

def list_foldl_2(A: Data, h: A, z: A, t: List<&2, A>, op: A -> A -> A)
  -> {List.foldl(~&2, ~A, ~A, ~op, h <> t, z) == List.foldl(~&2, ~A, ~A, ~op, t, op(z, h)) : A}:
  {==}

def list_foldr_1(A: Data, z: A, op: A -> A -> A) -> {List.foldr(~&2, ~A, ~A, ~op, [], z) == z : A}:
  {==}

def list_foldr_2(A: Data, h: A, z: A, t: List<&2, A>, op: A -> A -> A)
  -> {List.foldr(~&2, ~A, ~A, ~op, h <> t, z) == op(h, List.foldr(~&2, ~A, ~A, ~op, t, z)) : A}:
  {==}

def list_zip_1(A: Data, u: List<&2, A>) -> {List.zip(&2, A, &2, A, [], u) == [] : List<&1, A & A>}:
  {==}

def list_zip_2(A: Data, h: A, t: List<&2, A>) -> {List.zip(&2, A, &2, A, h <> t, []) == [] : List<&1, A & A>}:
  {==}

def list_zip_3(A: Data, h: A, k: A, t: List<&2, A>, u: List<&2, A>)
  -> {List.zip(&2, A, &2, A, h <> t, k <> u) == (h, k) <> List.zip(&2, A, &2, A, t, u) : List<&1, A & A>}:
  {==}

def list_map_1(A: Data, f: A -> A) -> {List.map(~A, ~A, ~f, []) == [] : List<A>}:
  {==}

def list_map_2(A: Data, h: A, once: List<A>, f: A -> A)
  -> {List.map(~A, ~A, ~f, h <> once) == f(h) <> List.map(~A, ~A, ~f, once) : List<A>}:
  {==}

def list_is_empty_1(A: Data) -> {List.is_empty(&2, A, []) == True{} : Bool}:
  {==}

def list_is_empty_2(A: Data, h: A, t: List<&2, A>) -> {List.is_empty(&2, A, h <> t) == False{} : Bool}:
  {==}

def list_any_1(A: Data, ok: A -> Bool) -> {List.any(~&2, ~A, ~ok, []) == False{} : Bool}:
  {==}

def list_any_2(A: Data, h: A, t: List<&2, A>, ok: A -> Bool)
  -> {List.any(~&2, ~A, ~ok, h <> t) == ok(h) || List.any(~&2, ~A, ~ok, t) : Bool}:
  {==}

def list_all_1(A: Data, ok: A -> Bool) -> {List.all(~&2, ~A, ~ok, []) == True{} : Bool}:
  {==}

def list_all_2(A: Data, h: A, t: List<&2, A>, ok: A -> Bool)
  -> {List.all(~&2, ~A, ~ok, h <> t) == ok(h) && List.all(~&2, ~A, ~ok, t) : Bool}:
  {==}

def list_contains_1(A: Data, k: A, eq: A -> A -> Bool) -> {List.contains(~A, ~eq, [], k) == False{} : Bool}:
  {==}

def list_contains_2(A: Data, h: A, k: A, t: List<&2, A>, eq: A -> A -> Bool)
  -> {List.contains(~A, ~eq, h <> t, k) == eq(h, k) || List.contains(~A, ~eq, t, k) : Bool}:
  {==}

def list_show_1(A: Data, text: A -> String) -> {List.show(~&2, ~A, ~text, []) == "[]" : String}:
  {==}

def list_show_2(A: Data, h: A, t: List<&2, A>, text: A -> String)
  -> {List.show(~&2, ~A, ~text, h <> t) == "[" ++ (text(h) ++ List.show.go(~&2, ~A, ~text, t)) : String}:
  {==}

def list_show_go_1(A: Data, text: A -> String) -> {List.show.go(~&2, ~A, ~text, []) == "]" : String}:
  {==}

def list_show_go_2(A: Data, h: A, t: List<&2, A>, text: A -> String)
  -> {List.show.go(~&2, ~A, ~text, h <> t) == ", " ++ (text(h) ++ List.show.go(~&2, ~A, ~text, t)) : String}:
  {==}

def list_for_each_1(A: Data, act: A -> IO(Unit))
  -> {List.for_each(~&2, ~A, ~act, []) == IO.pure(Unit, Unit{}) : IO(Unit)}:
  {==}

def list_for_each_2(A: Data, h: A, t: List<&2, A>, act: A -> IO(Unit))
  -> {List.for_each(~&2, ~A, ~act, h <> t)
    == IO.bind(Unit, Unit, act(h), _ => List.for_each(~&2, ~A, ~act, t)) : IO(Unit)}:
  {==}
