# Every bulk operation, on cells that are flat records.
import Base

type Span is Data:
  Span{+low: U8, +sum: U64, +is_even: Bool}

def at(+i: U32) -> Span:
  Span{U32.to_u8(i), U32.to_u64(i * i), U32.is_even(i)}

def merged(a: Span, b: Span) -> Span:
  Span{low, x, p} = a
  Span{_, y, q} = b
  Span{low, x + y, Bool.xor(p, q)}

def spans(count: U32) -> Slice<Span>:
  Slice.tabulate(~Span, ~Unit, ~(_ => i => at(i)), Unit{}, count)

def main() -> Slice<Span> & Span & Slice<Span> & Slice<Span> & Slice<Span> & Slice<Span> & Slice<Span>:
  (_, total) = Slice.total(~Span, ~merged, spans(1000))
  +five = Slice.freeze(Span, spans(5))
  (Slice.update(~Span, ~Span, ~(other => _ => span => merged(span, other)), at(3), spans(3)), total,
    FrozenSlice.reduce_segments(~Span, ~Span, ~Unit, ~(_ => _ => span => span), ~merged, Unit{}, five, 2),
    FrozenSlice.scan(~Span, ~Span, ~Unit, ~(_ => _ => span => span), ~merged, Unit{}, five),
    Slice.prefixes(~Span, ~merged, spans(3)),
    Slice.histogram(~Span, ~Unit, ~(_ => i => (i % 2, at(i))), ~merged, Unit{}, 7, spans(2)),
    Slice.scatter(~Span, ~Unit, ~(_ => i => (i / 3, at(i))), Unit{}, 5, spans(3)))

#|([Span{0u8, 9u64, True{}}, Span{1u8, 10u64, False{}}, Span{2u8, 13u64, True{}}], Span{0u8, 332833500u64, False{}}, [Span{0u8, 1u64, True{}}, Span{2u8, 13u64, True{}}, Span{4u8, 16u64, True{}}], [Span{0u8, 0u64, True{}}, Span{0u8, 1u64, True{}}, Span{0u8, 5u64, False{}}, Span{0u8, 14u64, False{}}, Span{0u8, 30u64, True{}}], [Span{0u8, 0u64, True{}}, Span{0u8, 1u64, True{}}, Span{0u8, 5u64, False{}}], [Span{0u8, 56u64, True{}}, Span{1u8, 36u64, False{}}], [Span{2u8, 4u64, True{}}, Span{4u8, 16u64, True{}}, Span{2u8, 4u64, True{}}])
