# Conversions between the number types. `U32.to_f32`, `F32.to_u32` and each `to_nat` are with their types.

# Integer to integer: extend by the sign of the source, then keep the low bits.

def U8.to_u16(a: U8) -> U16:
  U8{x} = a
  U16{$Word.resize(16n, 8n, x, False{})}

def U8.to_i16(a: U8) -> I16:
  U8{x} = a
  I16{$Word.resize(16n, 8n, x, False{})}

def U8.to_u32(a: U8) -> U32:
  U8{x} = a
  U32{$Word.resize(32n, 8n, x, False{})}

def U8.to_i32(a: U8) -> I32:
  U8{x} = a
  I32{$Word.resize(32n, 8n, x, False{})}

def U8.to_u64(a: U8) -> U64:
  U8{x} = a
  U64{$Word.resize(64n, 8n, x, False{})}

def U8.to_i64(a: U8) -> I64:
  U8{x} = a
  I64{$Word.resize(64n, 8n, x, False{})}

def U16.to_u8(a: U16) -> U8:
  U16{x} = a
  U8{$Word.resize(8n, 16n, x, False{})}

def U16.to_i16(a: U16) -> I16:
  U16{x} = a
  I16{x}

def U16.to_u32(a: U16) -> U32:
  U16{x} = a
  U32{$Word.resize(32n, 16n, x, False{})}

def U16.to_i32(a: U16) -> I32:
  U16{x} = a
  I32{$Word.resize(32n, 16n, x, False{})}

def U16.to_u64(a: U16) -> U64:
  U16{x} = a
  U64{$Word.resize(64n, 16n, x, False{})}

def U16.to_i64(a: U16) -> I64:
  U16{x} = a
  I64{$Word.resize(64n, 16n, x, False{})}

def I16.to_u8(a: I16) -> U8:
  I16{x} = a
  U8{$Word.resize(8n, 16n, x, False{})}

def I16.to_u16(a: I16) -> U16:
  I16{x} = a
  U16{x}

def I16.to_u32(a: I16) -> U32:
  I16{x} = a
  U32{$Word.signed.resize(32n, 16n, x)}

def I16.to_i32(a: I16) -> I32:
  I16{x} = a
  I32{$Word.signed.resize(32n, 16n, x)}

def I16.to_u64(a: I16) -> U64:
  I16{x} = a
  U64{$Word.signed.resize(64n, 16n, x)}

def I16.to_i64(a: I16) -> I64:
  I16{x} = a
  I64{$Word.signed.resize(64n, 16n, x)}

def U32.to_u8(a: U32) -> U8:
  U32{x} = a
  U8{$Word.resize(8n, 32n, x, False{})}

def U32.to_u16(a: U32) -> U16:
  U32{x} = a
  U16{$Word.resize(16n, 32n, x, False{})}

def U32.to_i16(a: U32) -> I16:
  U32{x} = a
  I16{$Word.resize(16n, 32n, x, False{})}

def U32.to_i32(a: U32) -> I32:
  U32{x} = a
  I32{x}

def U32.to_u64(a: U32) -> U64:
  U32{x} = a
  U64{$Word.resize(64n, 32n, x, False{})}

def U32.to_i64(a: U32) -> I64:
  U32{x} = a
  I64{$Word.resize(64n, 32n, x, False{})}

def I32.to_u8(a: I32) -> U8:
  I32{x} = a
  U8{$Word.resize(8n, 32n, x, False{})}

def I32.to_u16(a: I32) -> U16:
  I32{x} = a
  U16{$Word.resize(16n, 32n, x, False{})}

def I32.to_i16(a: I32) -> I16:
  I32{x} = a
  I16{$Word.resize(16n, 32n, x, False{})}

def I32.to_u32(a: I32) -> U32:
  I32{x} = a
  U32{x}

def I32.to_u64(a: I32) -> U64:
  I32{x} = a
  U64{$Word.signed.resize(64n, 32n, x)}

def I32.to_i64(a: I32) -> I64:
  I32{x} = a
  I64{$Word.signed.resize(64n, 32n, x)}

def U64.to_u8(a: U64) -> U8:
  U64{x} = a
  U8{$Word.resize(8n, 64n, x, False{})}

def U64.to_u16(a: U64) -> U16:
  U64{x} = a
  U16{$Word.resize(16n, 64n, x, False{})}

def U64.to_i16(a: U64) -> I16:
  U64{x} = a
  I16{$Word.resize(16n, 64n, x, False{})}

def U64.to_u32(a: U64) -> U32:
  U64{x} = a
  U32{$Word.resize(32n, 64n, x, False{})}

def U64.to_i32(a: U64) -> I32:
  U64{x} = a
  I32{$Word.resize(32n, 64n, x, False{})}

def U64.to_i64(a: U64) -> I64:
  U64{x} = a
  I64{x}

def I64.to_u8(a: I64) -> U8:
  I64{x} = a
  U8{$Word.resize(8n, 64n, x, False{})}

def I64.to_u16(a: I64) -> U16:
  I64{x} = a
  U16{$Word.resize(16n, 64n, x, False{})}

def I64.to_i16(a: I64) -> I16:
  I64{x} = a
  I16{$Word.resize(16n, 64n, x, False{})}

def I64.to_u32(a: I64) -> U32:
  I64{x} = a
  U32{$Word.resize(32n, 64n, x, False{})}

def I64.to_i32(a: I64) -> I32:
  I64{x} = a
  I32{$Word.resize(32n, 64n, x, False{})}

def I64.to_u64(a: I64) -> U64:
  I64{x} = a
  U64{x}

# To a float: the nearest, ties to even.

law U8.to_f32:
  for a: U8
  F32

law U8.to_f64:
  for a: U8
  F64

law U16.to_f32:
  for a: U16
  F32

law U16.to_f64:
  for a: U16
  F64

law I16.to_f32:
  for a: I16
  F32

law I16.to_f64:
  for a: I16
  F64

law U32.to_f64:
  for a: U32
  F64

law I32.to_f32:
  for a: I32
  F32

law I32.to_f64:
  for a: I32
  F64

law U64.to_f32:
  for a: U64
  F32

law U64.to_f64:
  for a: U64
  F64

law I64.to_f32:
  for a: I64
  F32

law I64.to_f64:
  for a: I64
  F64

law F32.to_f64:
  for a: F32
  F64

law F64.to_f32:
  for a: F64
  F32

# Float to integer: round toward zero. A result out of range gives the nearest value in range, and NaN gives 0.

law F32.to_u8:
  for a: F32
  U8

law F32.to_u16:
  for a: F32
  U16

law F32.to_i16:
  for a: F32
  I16

law F32.to_i32:
  for a: F32
  I32

law F32.to_u64:
  for a: F32
  U64

law F32.to_i64:
  for a: F32
  I64

law F64.to_u8:
  for a: F64
  U8

law F64.to_u16:
  for a: F64
  U16

law F64.to_i16:
  for a: F64
  I16

law F64.to_u32:
  for a: F64
  U32

law F64.to_i32:
  for a: F64
  I32

law F64.to_u64:
  for a: F64
  U64

law F64.to_i64:
  for a: F64
  I64

# Unlike `F32.to_u32`, which gives 0 from 2^32 up.
def F32.saturate_u32(a: F32) -> U32:
  F64.to_u32(F32.to_f64(a))

# Unlike `F32.to_nat`, which gives 0n from 2^32 up.
def F32.saturate_nat(a: F32) -> Nat:
  F64.to_nat(F32.to_f64(a))

# From a Nat: each is its target's `from_nat`.

def Nat.to_u8(n: Nat) -> U8:
  U8.from_nat(n)

def Nat.to_u16(n: Nat) -> U16:
  U16.from_nat(n)

def Nat.to_i16(n: Nat) -> I16:
  I16.from_nat(n)

def Nat.to_u32(n: Nat) -> U32:
  U32.from_nat(n)

def Nat.to_i32(n: Nat) -> I32:
  I32.from_nat(n)

def Nat.to_u64(n: Nat) -> U64:
  U64.from_nat(n)

def Nat.to_i64(n: Nat) -> I64:
  I64.from_nat(n)

def Nat.to_f32(n: Nat) -> F32:
  F32.from_nat(n)

def Nat.to_f64(n: Nat) -> F64:
  F64.from_nat(n)
