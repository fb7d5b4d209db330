# The facts about rows on which the laws of tensors rest.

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

def $Nat.wrap_fits(extent: Nat, i: Nat) -> {Nat.is_le($Nat.wrap(extent, i), $Nat.before(extent)) == True{} : Bool}:
  $Nat.remainder_le(i, $Nat.before(extent), 0n, 0n)

def $Line.extent_append(-T: Data, left: $Line<T>, right: $Line<T>)
  -> {Nat.add($Line.extent(T, left), $Line.extent(T, right)) == $Line.extent(T, $Line.append(T, left, right)) : Nat}:
  match left right:
    case $Line{0n, _} _: {==}
    case $Line{1n+a, _} $Line{0n, _}: %Nat.add_zero(a) : {1n+_ == 1n+a : Nat}; {==}
    case $Line{1n+a, _} $Line{1n+b, _}: %Nat.add_succ(a, b) : {1n+_ == 2n+Nat.add(a, b) : Nat}; {==}

def $List.append_nil(-T: Data, xs: List<&2, T>) -> {xs == List.append(&2, T, xs, []) : List<&2, T>}:
  match xs:
    case []: {==}
    case x <> rest: %$List.append_nil(T, rest) : {xs == x <> _ : List<&2, T>}; {==}

def $Line.list_append(-T: Data, left: $Line<T>, right: $Line<T>)
  -> {List.append(&2, T, $Line.to_list(T, left), $Line.to_list(T, right))
    == $Line.to_list(T, $Line.append(T, left, right)) : List<&2, T>}:
  match left right:
    case $Line{0n, _} _: {==}
    case $Line{1n+a, xs} $Line{0n, _}:
      %$List.append_nil(T, $Row.to_list(T, a, xs)) : {_ == $Row.to_list(T, a, xs) : List<&2, T>}; {==}
    case $Line{1n+a, xs} $Line{1n+b, ys}: $Row.list_append(T, a, b, xs, ys)

def $Line.HasCells(-T: Data, line: $Line<T>) -> Data:
  {Nat.is_lt(0n, $Line.extent(T, line)) == True{} : Bool}

def $Line.split_append(-T: Data, left: $Line<T>, right: $Line<T>, -at: Nat, e: {$Line.extent(T, left) == at : Nat},
  left_has_cells: $Line.HasCells(T, left), right_has_cells: $Line.HasCells(T, right))
  -> {(left, right) == $Line.split(T, $Line.append(T, left, right), at) : $Line<T> & $Line<T>}:
  -Parts = $Line<T> & $Line<T>
  match left right:
    case $Line{0n, _} _:
      Bool.absurd({(left, right) == $Line.split(T, $Line.append(T, left, right), at) : Parts}, left_has_cells)
    case $Line{1n+_, _} $Line{0n, _}:
      Bool.absurd({(left, right) == $Line.split(T, $Line.append(T, left, right), at) : Parts}, right_has_cells)
    case $Line{1n+a, xs} $Line{1n+b, ys}:
      -whole last row = $Line.append(T, left, right) {1n+Nat.add(a, b) : Nat} $Row.append(T, a, b, xs, ys)
      %e : {(left, right) == $Line.split(T, whole, _) : Parts};
      %$Nat.sub_add(a, b) :
        {(left, right)
          == $Line.parts(T, whole, a, _, $Nat.cast(n => $Row(T, n), last, 1n+Nat.add(a, _), row)) : Parts};
      %$Nat.cast_same(n => $Row(T, n), 1n+Nat.add(a, b), row) :
        {(left, right) == $Line.parts(T, whole, a, b, _) : Parts};
      %$Row.front_append(T, a, b, xs, ys) :
        {(left, right) == ($Line{1n+a, _}, $Line{1n+b, $Row.back(T, a, b, row)}) : Parts};
      %$Row.back_append(T, a, b, xs, ys) : {(left, right) == (left, $Line{1n+b, _}) : Parts};
      {==}

# That `whole` is the join of `parts`.
def $Line.Rejoins(-T: Data, -whole: $Line<T>, parts: $Line<T> & $Line<T>) -> Data:
  (left, right) = parts
  {whole == $Line.append(T, left, right) : $Line<T>}

def $Line.append_parts(-T: Data, +a: Nat, +b: Nat, -last: Nat, e: {1n+Nat.add(a, b) == last : Nat})
  -> @row: $Row(T, last) -> $Line.Rejoins(T, $Line{1n+last, row},
    $Line.parts(T, $Line{1n+last, row}, a, b, $Nat.cast(n => $Row(T, n), last, 1n+Nat.add(a, b), row))):
  %e : @row: $Row(T, _) -> $Line.Rejoins(T, $Line{1n+_, row},
    $Line.parts(T, $Line{1n+_, row}, a, b, $Nat.cast(n => $Row(T, n), _, 1n+Nat.add(a, b), row)));
  row =>
    -whole : $Line<T> = $Line{2n+Nat.add(a, b), row}
    %$Nat.cast_same(n => $Row(T, n), 1n+Nat.add(a, b), row) : $Line.Rejoins(T, whole, $Line.parts(T, whole, a, b, _));
    %$Row.append_parts(T, a, b, row) : {whole == $Line{2n+Nat.add(a, b), _} : $Line<T>};
    {==}

def $Line.append_split(-T: Data, line: $Line<T>, +at: Nat,
  inside: {$Nat.is_inside(at, $Line.extent(T, line)) == True{} : Bool})
  -> $Line.Rejoins(T, line, $Line.split(T, line, at)):
  match line at:
    case $Line{_, _} 0n: Bool.absurd($Line.Rejoins(T, line, $Line.split(T, line, at)), inside)
    case $Line{0n, _} 1n+_: Bool.absurd($Line.Rejoins(T, line, $Line.split(T, line, at)), inside)
    case $Line{1n+last, row} 1n+a: $Line.append_parts(T, a, Nat.sub(last, at), last, $Nat.add_sub(a, last, inside))(row)
