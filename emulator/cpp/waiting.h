// Blocks that have nothing to do but spin. They sleep until a word that they polled changes, so a grid barrier costs
// a wake-up and not a time slice, however few processors there are.

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

using emulator::Word;
using namespace std::chrono_literals;

// The words that a block's atomics read, and left as they were, in its latest round.
class Polls {
public:
  void clear() { count = 0, overflowed = false; }

  void add(const volatile void *address, unsigned size, Word seen) {
    if (overflowed || include(address)) return;
    overflowed = count == CAPACITY || size < 4;
    if (!overflowed) polls[count++] = {address, size, seen};
  }

  bool include(const volatile void *address) const {
    return std::any_of(polls, polls + count, [&](const Poll &poll) { return poll.address == address; });
  }

  bool outdated() const {
    return std::any_of(polls, polls + count, [](const Poll &poll) { return poll.read() != poll.seen; });
  }

  // Whether a change to one of these words is likely to be the only thing that ends the spin.
  bool complete() const { return count > 0 && !overflowed; }

  // A set of addresses, hashed to one bit each.
  Word filter() const {
    Word bits = 0;
    for (unsigned i = 0; i < count; i++) bits |= filter_of(polls[i].address);
    return bits;
  }

  static Word filter_of(const volatile void *address) { return 1ull << (Word(address) * 0x9E3779B97F4A7C15 >> 58); }

private:
  struct Poll {
    const volatile void *address;
    unsigned size;
    Word seen;

    Word read() const {
      if (size == 4) return __atomic_load_n(static_cast<const volatile unsigned *>(address), __ATOMIC_SEQ_CST);
      return __atomic_load_n(static_cast<const volatile Word *>(address), __ATOMIC_SEQ_CST);
    }
  };

  static constexpr unsigned CAPACITY = 8;
  Poll polls[CAPACITY];
  unsigned count = 0;
  bool overflowed = false;
};

struct Waiter {
  Polls polls;
  // Whether an atomic of this block has changed memory since it last waited.
  bool wrote = false;
  // How long it has slept during `epoch`.
  std::chrono::microseconds stalled{};
  Word epoch = 0;
  std::condition_variable woken;
};

// A waiter sets its bits in `watched` and then reads its words again; a writer changes a word and then reads
// `watched`. All four are sequentially consistent, so one of the two sees the other. Plain stores wake nobody, and so
// every sleep also has a time limit.
class WaitingRoom {
public:
  void open(unsigned blocks) {
    std::lock_guard lock(mutex);
    running = blocks;
    epoch++;
  }

  // Says whether the block that has finished was the last.
  bool leave() {
    std::lock_guard lock(mutex);
    epoch++;
    return --running == 0;
  }

  void wait(Waiter &waiter) {
    std::unique_lock lock(mutex);
    if (waiter.wrote) epoch++, waiter.wrote = false;
    if (waiter.epoch != epoch) waiter.epoch = epoch, waiter.stalled = {};
    asleep.push_back(&waiter);
    watched |= waiter.polls.filter();
    if (!waiter.polls.outdated()) {
      if (deadlocked()) fault(LAUNCH_TIMEOUT, "deadlock: every thread waits, and none changes memory");
      std::chrono::microseconds limit = waiter.polls.complete() ? 5ms : 100us;
      if (waiter.woken.wait_for(lock, limit) == std::cv_status::timeout) waiter.stalled += limit;
    }
    remove([&](Waiter *other) { return other == &waiter; });
  }

  void announce_change(const volatile void *address) {
    if (!(watched & Polls::filter_of(address))) return;
    static thread_local std::vector<Waiter *> roused;
    {
      std::lock_guard lock(mutex);
      remove([&](Waiter *waiter) { return waiter->polls.include(address) && (roused.push_back(waiter), true); });
    }
    for (Waiter *waiter : roused) waiter->woken.notify_one();
    roused.clear();
  }

private:
  // Only time asleep counts, so neither a long computation nor a busy machine looks like a deadlock.
  static constexpr std::chrono::microseconds DEADLOCK_TIMEOUT = 500ms;

  bool deadlocked() const {
    auto stuck = [&](Waiter *waiter) { return waiter->epoch == epoch && waiter->stalled >= DEADLOCK_TIMEOUT; };
    return asleep.size() == running && std::all_of(asleep.begin(), asleep.end(), stuck);
  }

  template <class Predicate> void remove(Predicate leaves) {
    asleep.erase(std::remove_if(asleep.begin(), asleep.end(), leaves), asleep.end());
    Word bits = 0;
    for (Waiter *waiter : asleep) bits |= waiter->polls.filter();
    watched = bits;
  }

  std::mutex mutex;
  std::vector<Waiter *> asleep;
  unsigned running = 0;
  // Advances whenever a block is known to have made progress.
  Word epoch = 0;
  alignas(64) std::atomic<Word> watched{0};
};

static WaitingRoom waiting_room;
