# What the patterns and constructors `U32{w}`, `F32{w}` and so on do at run time, where a number is not a Word.
# Nothing here may use those patterns or constructors.

# The low n bits of x.
def $Word.unpack(n: Nat, +x: U64) -> Word(n):
  match n:
    case 0n: WNil{}
    case 1n+p: WCon{Bool.not(U64.is_even(x)), $Word.unpack(p, U64.shr(x))}

def $Word.pack(n: Nat, w: Word(n)) -> U64:
  match n w:
    case 0n _: 0u64
    case 1n+p WCon{low, high}: U64.or(U64.shl($Word.pack(p, high)), U32.to_u64(Bool.to_u32(low)))

def $U8.to_word(x: U8) -> Word(8n):
  $Word.unpack(8n, U8.to_u64(x))

def $U8.from_word(w: Word(8n)) -> U8:
  U64.to_u8($Word.pack(8n, w))

def $U16.to_word(x: U16) -> Word(16n):
  $Word.unpack(16n, U16.to_u64(x))

def $U16.from_word(w: Word(16n)) -> U16:
  U64.to_u16($Word.pack(16n, w))

def $I16.to_word(x: I16) -> Word(16n):
  $Word.unpack(16n, I16.to_u64(x))

def $I16.from_word(w: Word(16n)) -> I16:
  U64.to_i16($Word.pack(16n, w))

def $U32.to_word(x: U32) -> Word(32n):
  $Word.unpack(32n, U32.to_u64(x))

def $U32.from_word(w: Word(32n)) -> U32:
  U64.to_u32($Word.pack(32n, w))

def $I32.to_word(x: I32) -> Word(32n):
  $Word.unpack(32n, I32.to_u64(x))

def $I32.from_word(w: Word(32n)) -> I32:
  U64.to_i32($Word.pack(32n, w))

def $U64.to_word(x: U64) -> Word(64n):
  $Word.unpack(64n, x)

def $U64.from_word(w: Word(64n)) -> U64:
  $Word.pack(64n, w)

def $I64.to_word(x: I64) -> Word(64n):
  $Word.unpack(64n, I64.to_u64(x))

def $I64.from_word(w: Word(64n)) -> I64:
  U64.to_i64($Word.pack(64n, w))

def $F32.to_word(x: F32) -> Word(32n):
  $U32.to_word(F32.bits(x))

def $F32.from_word(w: Word(32n)) -> F32:
  $F32.from_bits($U32.from_word(w))

def $F64.to_word(x: F64) -> Word(64n):
  $U64.to_word(F64.bits(x))

def $F64.from_word(w: Word(64n)) -> F64:
  $F64.from_bits($U64.from_word(w))
