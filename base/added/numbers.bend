# The added number types. Like U32 and F32, each is its bits to the checker and a machine number in a run.

type U8 is Data:
  U8{data: Word(8n)}

type U16 is Data:
  U16{data: Word(16n)}

type I16 is Data:
  I16{data: Word(16n)}

type I32 is Data:
  I32{data: Word(32n)}

type U64 is Data:
  U64{data: Word(64n)}

type I64 is Data:
  I64{data: Word(64n)}

# IEEE 754 binary64.
type F64 is Data:
  F64{data: Word(64n)}
