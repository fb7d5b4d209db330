// Counts the 32-byte sectors of memory that each load or store of a warp touches, which is what a GPU fetches.

class SectorCounter {
public:
  // A lane's log is settled with the others' when it is this long. An access of lanes that are out of step by then
  // may count twice.
  static constexpr size_t LONGEST_LOG = 1024;

  void begin(unsigned threads) { logs.resize((threads + Warp::LANES - 1) / Warp::LANES * Warp::LANES); }

  // Says whether the log is full. No access straddles two sectors, since each is aligned to its size.
  bool record(unsigned thread, const void *instruction, const void *address) {
    logs[thread].push_back({instruction, Word(address) / SECTOR_BYTES});
    return logs[thread].size() >= LONGEST_LOG;
  }

  // Empties the logs, and gives their sectors.
  Word settle() {
    Word total = 0;
    for (size_t first = 0; first < logs.size(); first += Warp::LANES) total += settle_warp(&logs[first]);
    return total;
  }

private:
  static constexpr Word SECTOR_BYTES = 32;

  struct Access {
    const void *instruction;
    Word sector;
  };
  typedef std::vector<Access> Log;

  // Lanes run one after another here, so this replays them in step, backwards. The lane with most left to do says which
  // instruction is next, and those that are at another one sit it out, as after a branch.
  static Word settle_warp(Log *lanes) {
    const auto is_shorter = [](const Log &a, const Log &b) { return a.size() < b.size(); };
    for (Word total = 0;;) {
      const Log &longest = *std::max_element(lanes, lanes + Warp::LANES, is_shorter);
      if (longest.empty()) return total;
      const void *instruction = longest.back().instruction;
      Word sectors[Warp::LANES], *end = sectors;
      for (Log *log = lanes; log < lanes + Warp::LANES; log++) {
        if (log->empty() || log->back().instruction != instruction) continue;
        if (std::find(sectors, end, log->back().sector) == end) *end++ = log->back().sector;
        log->pop_back();
      }
      total += end - sectors;
    }
  }

  std::vector<Log> logs;
};
