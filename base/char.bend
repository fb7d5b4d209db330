# Code points. A Char holds any U32; its classes and cases are those of ASCII.

def Char.to_u32(c: Char) -> U32:
  Chr{x} = c
  x

def Char.from_u32(x: U32) -> Char:
  Chr{x}

def Char.is_eq(a: Char, b: Char) -> Bool:
  match a b:
    case Chr{x} Chr{y}: U32.is_eq(x, y)

# Both characters back, and their order.
def Char.cmp(a: Char, b: Char) -> (Char & Char) & Cmp:
  match a b:
    case Chr{+x} Chr{+y}: ((Chr{x}, Chr{y}), U32.cmp(x, y))

def $Char.within(+code: U32, first: U32, last: U32) -> Bool:
  U32.is_ge(code, first) && U32.is_le(code, last)

def Char.is_digit(c: Char) -> Bool:
  Chr{x} = c
  $Char.within(x, 48, 57)

def Char.is_upper(c: Char) -> Bool:
  Chr{x} = c
  $Char.within(x, 65, 90)

def Char.is_lower(c: Char) -> Bool:
  Chr{x} = c
  $Char.within(x, 97, 122)

def Char.is_alpha(+c: Char) -> Bool:
  Char.is_upper(c) || Char.is_lower(c)

# The space, and the codes from tab to carriage return.
def Char.is_space(c: Char) -> Bool:
  Chr{+x} = c
  U32.is_eq(x, 32) || $Char.within(x, 9, 13)

def Char.to_upper(c: Char) -> Char:
  Chr{+x} = c
  Chr{U32.sub(x, U32.mul(Bool.to_u32(Char.is_lower(Chr{x})), 32))}

def Char.to_lower(c: Char) -> Char:
  Chr{+x} = c
  Chr{U32.add(x, U32.mul(Bool.to_u32(Char.is_upper(Chr{x})), 32))}

# The string of that one character, without quotes.
def Char.show(c: Char) -> String:
  SCon{c, ""}
