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
    return complete(arrival);
  }

  // Likewise, when a lane has exited.
  unsigned exit(unsigned lane) {
    unsigned freed = 0;
    exited |= 1u << lane;
    for (unsigned other = 0; other < LANES; other++) freed |= waiting >> other & 1 ? complete(arrivals[other]) : 0;
    return freed;
  }

  Word answers[LANES];
  unsigned waiting = 0;

private:
  unsigned complete(const Arrival &arrival) {
    const unsigned mask = arrival.mask & ~exited;
    // A lane with another mask may be at an earlier collective, with other lanes.
    const auto is_elsewhere = [&](Arrival &other) { return other.mask != arrival.mask; };
    if ((waiting & mask) != mask || lanes_where(mask, is_elsewhere)) return 0;
    if (lanes_where(mask, [&](Arrival &other) { return other.kind != arrival.kind; }))
      fault(LAUNCH_FAILED, "the lanes of mask %#x wait at different collectives", mask);
    for (unsigned rest = mask; rest; rest &= rest - 1) answers[__builtin_ctz(rest)] = answer(__builtin_ctz(rest));
    waiting &= ~mask;
    return mask;
  }

  Word answer(unsigned lane) {
    const Arrival &own = arrivals[lane];
    switch (own.kind) {
    case emulator::SHUFFLE:
      return exited >> own.source & 1 ? 0xA5A5A5A5A5A5A5A5 : arrivals[own.source].value;
    case emulator::BALLOT:
      return lanes_where(own.mask & ~exited, [](Arrival &other) { return other.value != 0; });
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
  unsigned exited = 0;
};
