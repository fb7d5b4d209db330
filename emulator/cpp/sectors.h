// Counts the 32-byte sectors of memory that each load or store of a warp touches, which is what a GPU fetches; and in
// shared memory its conflicts: the turns that its busiest bank takes, beyond those that so many words need anyway.

class SectorCounter {
public:
  // A lane's log is settled with the others' when it is this long. An access of lanes that are out of step by then
  // may count twice.
  static constexpr size_t LONGEST_LOG = 1024;

  void begin(unsigned threads) { logs.resize((threads + Warp::LANES - 1) / Warp::LANES * Warp::LANES); }

  struct Totals {
    Word sectors = 0, conflicts = 0;
  };

  // Says whether the log is full. No access straddles two sectors, since each is aligned to its size.
  bool record(unsigned thread, const void *instruction, const void *address, unsigned shared_bytes) {
    logs[thread].push_back({instruction, Word(address), shared_bytes});
    return logs[thread].size() >= LONGEST_LOG;
  }

  // Empties the logs.
  Totals settle() {
    Totals totals;
    for (size_t first = 0; first < logs.size(); first += Warp::LANES) settle_warp(&logs[first], totals);
    return totals;
  }

private:
  static constexpr Word SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4;

  struct Access {
    const void *instruction;
    Word address;
    unsigned shared_bytes;
  };
  typedef std::vector<Access> Log;

  // Lanes run one after another here, so this replays them in step, backwards. The lane with most left to do says which
  // instruction is next, and those that are at another one sit it out, as after a branch.
  static void settle_warp(Log *lanes, Totals &totals) {
    const auto is_shorter = [](const Log &a, const Log &b) { return a.size() < b.size(); };
    for (;;) {
      const Log &longest = *std::max_element(lanes, lanes + Warp::LANES, is_shorter);
      if (longest.empty()) return;
      const Access next = longest.back();
      Word places[Warp::LANES], *end = places;
      for (Log *log = lanes; log < lanes + Warp::LANES; log++) {
        if (log->empty() || log->back().instruction != next.instruction) continue;
        const Word place = log->back().address / (next.shared_bytes ? BANK_BYTES : SECTOR_BYTES);
        if (std::find(places, end, place) == end) *end++ = place;
        log->pop_back();
      }
      if (next.shared_bytes)
        totals.conflicts += conflicts(places, end, (next.shared_bytes - 1) / BANK_BYTES + 1);
      else
        totals.sectors += end - places;
    }
  }

  // Of accesses of so many words each.
  static Word conflicts(const Word *firsts, const Word *end, Word words) {
    Word turns[BANKS] = {};
    for (const Word *first = firsts; first < end; first++)
      for (Word word = *first; word < *first + words; word++) turns[word % BANKS]++;
    return *std::max_element(turns, turns + BANKS) - ((end - firsts) * words + BANKS - 1) / BANKS;
  }

  std::vector<Log> logs;
};
