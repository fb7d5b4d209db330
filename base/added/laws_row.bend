# The facts about rows on which the laws of slices and tiles rest.

def $Row.read_replicate(-T: Data, last: Nat, -v: T, i: Nat)
  -> {v == $Row.read(T, last, $Row.replicate(T, last, v), i) : T}:
  match last i:
    case 0n _: {==}
    case 1n+p 0n: {==}
    case 1n+p 1n+j: $Row.read_replicate(T, p, v, j)

def $Row.read_write(-T: Data, last: Nat, row: $Row(T, last), i: Nat, -v: T)
  -> {v == $Row.read(T, last, $Row.write(T, last, row, i, v), i) : T}:
  match last row i:
    case 0n $One{_} _: {==}
    case 1n+p $More{_, _} 0n: {==}
    case 1n+p $More{_, rest} 1n+j: $Row.read_write(T, p, rest, j, v)

def $Row.read_write_other(-T: Data, last: Nat, row: $Row(T, last), i: Nat, j: Nat, -v: T,
  i_fits: {Nat.is_le(i, last) == True{} : Bool}, j_fits: {Nat.is_le(j, last) == True{} : Bool},
  differ: {Nat.is_ne(i, j) == True{} : Bool})
  -> {$Row.read(T, last, row, j) == $Row.read(T, last, $Row.write(T, last, row, i, v), j) : T}:
  match last row i j:
    case 0n $One{x} 0n 0n: Bool.absurd({x == v : T}, differ)
    case 0n $One{x} 0n 1n+l: Bool.absurd({x == v : T}, j_fits)
    case 0n $One{x} 1n+k _: Bool.absurd({x == v : T}, i_fits)
    case 1n+p $More{x, _} 0n 0n: Bool.absurd({x == v : T}, differ)
    case 1n+p $More{_, _} 0n 1n+l: {==}
    case 1n+p $More{_, _} 1n+k 0n: {==}
    case 1n+p $More{_, rest} 1n+k 1n+l: $Row.read_write_other(T, p, rest, k, l, v, i_fits, j_fits, differ)

def $Row.front_append(-T: Data, a: Nat, -b: Nat, xs: $Row(T, a), -ys: $Row(T, b))
  -> {xs == $Row.front(T, a, b, $Row.append(T, a, b, xs, ys)) : $Row(T, a)}:
  match a xs:
    case 0n $One{_}: {==}
    case 1n+p $More{x, rest}: %$Row.front_append(T, p, b, rest, ys) : {xs == $More{x, _} : $Row(T, a)}; {==}

def $Row.back_append(-T: Data, a: Nat, -b: Nat, xs: $Row(T, a), -ys: $Row(T, b))
  -> {ys == $Row.back(T, a, b, $Row.append(T, a, b, xs, ys)) : $Row(T, b)}:
  match a xs:
    case 0n $One{_}: {==}
    case 1n+p $More{_, rest}: $Row.back_append(T, p, b, rest, ys)

def $Row.append_parts(-T: Data, a: Nat, -b: Nat, row: $Row(T, 1n+Nat.add(a, b)))
  -> {row == $Row.append(T, a, b, $Row.front(T, a, b, row), $Row.back(T, a, b, row)) : $Row(T, 1n+Nat.add(a, b))}:
  match a row:
    case 0n $More{_, _}: {==}
    case 1n+p $More{x, rest}: %$Row.append_parts(T, p, b, rest) : {row == $More{x, _} : $Row(T, 1n+Nat.add(a, b))}; {==}

def $Row.list_append(-T: Data, a: Nat, -b: Nat, xs: $Row(T, a), -ys: $Row(T, b))
  -> {List.append(&2, T, $Row.to_list(T, a, xs), $Row.to_list(T, b, ys))
    == $Row.to_list(T, 1n+Nat.add(a, b), $Row.append(T, a, b, xs, ys)) : List<&2, T>}:
  match a xs:
    case 0n $One{_}: {==}
    case 1n+p $More{x, rest}:
      %$Row.list_append(T, p, b, rest, ys) :
        {List.append(&2, T, $Row.to_list(T, a, xs), $Row.to_list(T, b, ys)) == x <> _ : List<&2, T>};
      {==}

def $Grid.transpose_one_column(-T: Data, r: Nat, column: $Row(T, r))
  -> {$One{column} == $Grid.transpose(T, r, 0n, $Grid.one_column(T, r, column)) : $Grid(T, 0n, r)}:
  match r column:
    case 0n $One{_}: {==}
    case 1n+p $More{x, xs}:
      %$Grid.transpose_one_column(T, p, xs) :
        {$One{column} == $Grid.add_column(T, 0n, p, $One{x}, _) : $Grid(T, 0n, r)};
      {==}

def $Grid.transpose_add_column(-T: Data, r: Nat, -c: Nat, column: $Row(T, r), grid: $Grid(T, r, c))
  -> {$More{column, $Grid.transpose(T, r, c, grid)}
    == $Grid.transpose(T, r, 1n+c, $Grid.add_column(T, r, c, column, grid)) : $Grid(T, 1n+c, r)}:
  match r column grid:
    case 0n $One{_} $One{_}: {==}
    case 1n+p $More{x, xs} $More{row, rest}:
      %$Grid.transpose_add_column(T, p, c, xs, rest) :
        {$More{column, $Grid.transpose(T, r, c, grid)}
          == $Grid.add_column(T, 1n+c, p, $More{x, row}, _) : $Grid(T, 1n+c, r)};
      {==}

def $Grid.transpose_twice(-T: Data, +r: Nat, +c: Nat, grid: $Grid(T, r, c))
  -> {grid == $Grid.transpose(T, c, r, $Grid.transpose(T, r, c, grid)) : $Grid(T, r, c)}:
  match r grid:
    case 0n $One{row}: $Grid.transpose_one_column(T, c, row)
    case 1n+p $More{row, rest}:
      %$Grid.transpose_add_column(T, c, p, row, $Grid.transpose(T, p, c, rest)) : {grid == _ : $Grid(T, r, c)};
      %$Grid.transpose_twice(T, p, c, rest) : {grid == $More{row, _} : $Grid(T, r, c)};
      {==}

def $Cells.wrap_fits(last: Nat, i: U32) -> {Nat.is_le($Cells.wrap(last, i), last) == True{} : Bool}:
  $Nat.remainder_le(U32.to_nat(i), last, 0n, 0n)

def $Cells.get_write(-T: Data, f: $Filled<T>, i: U32, -v: T)
  -> {v == $Cells.get(T, $Cells.write(T, f, i, v), i) : T}:
  $Cells{last, row} = f
  $Row.read_write(T, last, row, $Cells.wrap(last, i), v)

def $Cells.split_append(-T: Data, left: $Filled<T>, right: $Filled<T>, -at: Nat,
  e: {$Cells.length(T, left) == at : Nat})
  -> {(left, right) == $Cells.split(T, $Cells.append(T, left, right), at) : $Filled<T> & $Filled<T>}:
  match left right:
    case $Cells{a, xs} $Cells{b, ys}:
      -Parts = $Filled<T> & $Filled<T>
      -whole last row = $Cells.append(T, left, right) {1n+Nat.add(a, b) : Nat} $Row.append(T, a, b, xs, ys)
      %e : {(left, right) == $Cells.split(T, whole, _) : Parts};
      %$Nat.sub_add(a, b) :
        {(left, right)
          == $Cells.parts(T, whole, a, _, $Nat.cast(n => $Row(T, n), last, 1n+Nat.add(a, _), row)) : Parts};
      %$Nat.cast_same(n => $Row(T, n), 1n+Nat.add(a, b), row) :
        {(left, right) == $Cells.parts(T, whole, a, b, _) : Parts};
      %$Row.front_append(T, a, b, xs, ys) :
        {(left, right) == ($Cells{a, _}, $Cells{b, $Row.back(T, a, b, row)}) : Parts};
      %$Row.back_append(T, a, b, xs, ys) : {(left, right) == (left, $Cells{b, _}) : Parts};
      {==}

# That `whole` is the join of `parts`.
def $Cells.Rejoins(-T: Data, -whole: $Filled<T>, parts: $Filled<T> & $Filled<T>) -> Data:
  (left, right) = parts
  {whole == $Cells.append(T, left, right) : $Filled<T>}

def $Cells.append_parts(-T: Data, +a: Nat, +b: Nat, -last: Nat, e: {1n+Nat.add(a, b) == last : Nat})
  -> @row: $Row(T, last) -> $Cells.Rejoins(T, $Cells{last, row},
    $Cells.parts(T, $Cells{last, row}, a, b, $Nat.cast(n => $Row(T, n), last, 1n+Nat.add(a, b), row))):
  %e : @row: $Row(T, _) -> $Cells.Rejoins(T, $Cells{_, row},
    $Cells.parts(T, $Cells{_, row}, a, b, $Nat.cast(n => $Row(T, n), _, 1n+Nat.add(a, b), row)));
  row =>
    -whole : $Filled<T> = $Cells{1n+Nat.add(a, b), row}
    %$Nat.cast_same(n => $Row(T, n), 1n+Nat.add(a, b), row) : $Cells.Rejoins(T, whole, $Cells.parts(T, whole, a, b, _));
    %$Row.append_parts(T, a, b, row) : {whole == $Cells{1n+Nat.add(a, b), _} : $Filled<T>};
    {==}

def $Cells.append_split(-T: Data, f: $Filled<T>, +at: Nat,
  inside: {$Nat.is_inside(at, $Cells.length(T, f)) == True{} : Bool})
  -> $Cells.Rejoins(T, f, $Cells.split(T, f, at)):
  match f at:
    case $Cells{last, row} 0n: Bool.absurd($Cells.Rejoins(T, f, $Cells.split(T, f, at)), inside)
    case $Cells{last, row} 1n+a: $Cells.append_parts(T, a, Nat.sub(last, at), last, $Nat.add_sub(a, last, inside))(row)
