# Cells of two bytes: filled, in records, copied from an odd place, and merged into bins that share a word.
import Base

type Sample is Data:
  Sample{tag: U8, level: I16, count: U16}

def level(i: U32) -> I16:
  U32.to_i16(i * 7919) + -30000i16

def bins(~op: I16 -> I16 -> I16) -> List<&2, I16>:
  Slice.to_list(I16,
    Slice.histogram(~I16, ~Unit, ~(_ => +i => (i % 5, level(i))), ~op, Unit{}, 301, Slice.new(I16, 5, 0i16)))

def least() -> I16:
  Range.reduce(~I16, ~Unit, ~(_ => i => level(i)), ~I16.min, Unit{}, 0, 301, 0i16)

def swapped() -> List<&2, U16>:
  (left, right) = Slice.split_at(U16, Slice.set(U16, Slice.new(U16, 5, 65535u16), 1, 258u16), 1)
  Slice.to_list(U16, Slice.join(U16, right, left))

def samples() -> List<&2, Sample>:
  Slice.to_list(Sample,
    Slice.tabulate(~Sample, ~Unit, ~(_ => +i => Sample{U32.to_u8(i), level(i), U32.to_u16(i) - 1u16}), Unit{}, 2))

def main() -> List<&2, I16> & List<&2, I16> & I16 & List<&2, U16> & List<&2, Sample>:
  (bins(~I16.add), bins(~I16.min), least(), swapped(), samples())

#|([-18958i16, 11026i16, 27414i16, -21734i16, -5346i16], [-32718i16, -31634i16, -31901i16, -32184i16, -32451i16], -32718i16, [258u16, 65535u16, 65535u16, 65535u16, 65535u16], [Sample{0u8, -30000i16, 65535u16}, Sample{1u8, -22081i16, 0u16}])
