// The lanes of a warp that wait for each other at a shuffle, a vote or a `__syncwarp`.

class Warp {
public:
  static constexpr unsigned LANES = 32;

  struct Arrival {
    emulator::Collective kind;
    unsigned mask, source;
    Word value;
  };

  // Gives the lanes that may now go on: those of the mask if this was the last of them, and otherwise none.
  unsigned arrive(unsigned lane, Arrival arrival) {
    unsigned mask = arrival.mask;
    if (!(mask >> lane & 1)) fault(ILLEGAL_INSTRUCTION, "lane %u is not in its own mask %#x", lane, mask);
    if (arrival.kind == emulator::SHUFFLE && !(mask >> arrival.source & 1))
      fault(LAUNCH_FAILED, "a shuffle reads lane %u, which is outside its mask %#x", arrival.source, mask);
    arrivals[lane] = arrival;
    waiting |= 1u << lane;
    // A lane with another mask may be at an earlier collective, with other lanes.
    if ((waiting & mask) != mask || lanes_where(mask, [&](Arrival &other) { return other.mask != mask; })) return 0;
    if (lanes_where(mask, [&](Arrival &other) { return other.kind != arrival.kind; }))
      fault(LAUNCH_FAILED, "the lanes of mask %#x wait at different collectives", mask);
    for (unsigned rest = mask; rest; rest &= rest - 1) answers[__builtin_ctz(rest)] = answer(__builtin_ctz(rest));
    waiting &= ~mask;
    return mask;
  }

  Word answers[LANES];
  unsigned waiting = 0;

private:
  Word answer(unsigned lane) {
    const Arrival &own = arrivals[lane];
    switch (own.kind) {
    case emulator::SHUFFLE:
      return arrivals[own.source].value;
    case emulator::BALLOT:
      return lanes_where(own.mask, [](Arrival &other) { return other.value != 0; });
    default:
      return 0;
    }
  }

  template <class Test> unsigned lanes_where(unsigned mask, Test test) {
    unsigned found = 0;
    for (unsigned lane = 0; lane < LANES; lane++) found |= unsigned(mask >> lane & 1 && test(arrivals[lane])) << lane;
    return found;
  }

  Arrival arrivals[LANES];
};
