# The first value of a dependent pair looks like a flat pair of the program, but the next has another shape.
import Base

def Payload(wide: Bool) -> Data:
  if wide:
    F64
  else:
    U32

def Tagged() -> Data:
  Sigma<&2, &2, Bool, wide => Payload(wide)>

def Plain() -> Data:
  Sigma<&2, &2, Bool, _ => U32>

def show(tagged: Tagged()) -> String:
  (wide, payload) = tagged
  match wide:
    case True{}: F64.show(payload)
    case False{}: U32.show(payload)

def main() -> Slice<Plain()> & String & String:
  +tagged = Slice.freeze(Tagged(), Slice.set(Tagged(), Slice.new(Tagged(), 2, (False{}, 7)), 1, (True{}, 0.5f64)))
  (Slice.set(Plain(), Slice.new(Plain(), 2, (False{}, 7)), 1, (True{}, 8)), show(FrozenSlice.get(Tagged(), tagged, 0)),
    show(FrozenSlice.get(Tagged(), tagged, 1)))

#|([(False{}, 7), (True{}, 8)], "7", "0.5")
