// The sweeps that a serial loop has put off, and an order of their iterations that stays in the cache.
//
// Each sweep has a *lag*: it keeps that many iterations behind the first, so all that an iteration depends on has been
// done. The iterations form a ring, which is cut into bands. In the first phase each band runs all the sweeps as a
// wave, but for their lags at either end. In the second, what was left round each seam is run.

// `passes/skew/` keeps to the first three, and makes room for the whole.
enum { MOST_SWEEP_WORDS = 40, MOST_FORMS = 400, MOST_FOOTPRINTS = 16, MOST_SWEEPS = 32, MOST_SPARES = 4 };

// A wave moves on by about this much at a time, and may span about a core's share of the caches.
#define WAVE_BYTES 65536.0
#define WIDEST_WAVE_BYTES 6e6

// The first word says which of the loop's sweeps it is. The next two are for a range, and the rest are its arguments.
typedef struct {
  u64 words[MOST_SWEEP_WORDS];
  Footprint footprints[MOST_FOOTPRINTS];
  u32 footprint_count;
  i64 count, lag;
} Sweep;

typedef struct {
  // The sweep that is being described. The rule writes its words.
  Sweep next;
  Form forms[MOST_FORMS];
  u32 form_count;
  Sweep pending[MOST_SWEEPS];
  u32 pending_count;
  // Tensors that the loop has dropped, but that a pending sweep may still touch.
  View spares[MOST_SPARES];
  u32 spare_count;
  bool wraps;
  i64 ring, lag, bands, wave;
  // That an iteration of every sweep adds to a wave.
  f64 bytes;
  // The size of a core's own cache. Sweeps that fit those gain nothing.
  f64 cache_bytes;
} Queue;

_Static_assert(sizeof(Queue) <= 64 << 10, "`passes/skew/` gives a queue this much of the frame");

HOT Queue *queue_at(Addr address) { return (Queue *)heap_at(address); }

COLD void open_queue(Addr address, i64 cache_bytes) {
  Queue *queue = queue_at(address);
  queue->pending_count = queue->spare_count = 0;
  queue->cache_bytes = (f64)cache_bytes;
}

HOT bool has_pending(Addr address) { return queue_at(address)->pending_count != 0; }

COLD void begin_sweep(Addr address, i64 count) {
  Queue *queue = queue_at(address);
  queue->form_count = queue->next.footprint_count = 0;
  queue->next.count = count;
}

// The arguments are the places of earlier forms, but that of a number is itself.
COLD void add_form(Addr address, u32 operation, u32 type, i64 a, i64 b) {
  Queue *queue = queue_at(address);
  const f64 count = (f64)queue->next.count;
  const Form form = operation == FORM_NUMBER    ? flat_form((f64)a, (f64)a, true)
                    : operation == FORM_COUNTER ? (Form){1, 0, 0, 0, count - 1, true, false}
                                                : form_of(operation, type, queue->forms[a], queue->forms[b], count);
  queue->forms[queue->form_count++] = form_in_type(form, type);
}

COLD void add_footprint(Addr address, View view, i64 form, u32 cell_size, bool writes) {
  Queue *queue = queue_at(address);
  queue->next.footprints[queue->next.footprint_count++] = footprint_of(view, queue->forms[form], cell_size, writes);
}

// Puts the next sweep after those that are pending, if that keeps a wave in the cache. An empty queue takes any.
COLD bool enqueue(Machine *m, Addr address) {
  Queue *queue = queue_at(address);
  Sweep *next = &queue->next;
  if (queue->pending_count == 0) queue->wraps = false, queue->ring = queue->lag = 0, queue->bytes = 0;
  const i64 ring = queue->ring > next->count ? queue->ring : next->count;
  f64 lag = 0, bytes = queue->bytes;
  bool wraps = false;
  for (const Footprint *own = next->footprints; own < next->footprints + next->footprint_count; own++) {
    bool is_new = true;
    for (const Footprint *other = next->footprints; other < own; other++) is_new &= !footprints_meet(own, other);
    for (const Sweep *sweep = queue->pending; sweep < queue->pending + queue->pending_count; sweep++) {
      for (const Footprint *other = sweep->footprints; other < sweep->footprints + sweep->footprint_count; other++) {
        if (!footprints_meet(own, other)) continue;
        is_new = false;
        if (own->writes || other->writes)
          lag = greater(lag, (f64)sweep->lag + footprint_distance(own, other, (f64)ring));
      }
    }
    bytes += is_new ? own->bytes.slope : 0, wraps |= own->bytes.wraps;
  }
  if (queue->pending_count != 0) {
    const f64 workers = (f64)worker_count(m), span = (lag + 2) * bytes;
    const bool is_one_ring = !(wraps && next->count != ring) && !(queue->wraps && queue->ring != ring);
    const bool is_large = (f64)ring * bytes > workers * queue->cache_bytes;
    const bool has_room = queue->pending_count < MOST_SWEEPS && 2 * lag * workers <= (f64)ring;
    if (!(is_one_ring && span <= WIDEST_WAVE_BYTES && is_large && has_room)) return false;
  }
  next->lag = (i64)lag;
  queue->wraps |= wraps, queue->ring = ring, queue->bytes = bytes;
  queue->lag = queue->lag > next->lag ? queue->lag : next->lag;
  __builtin_memcpy(&queue->pending[queue->pending_count++], next, sizeof *next);
  return true;
}

// The words of a sweep that copies one view to another. Its number is that of no other.
typedef struct {
  i64 number, first, count;
  View to, from;
} Copy;

_Static_assert(sizeof(Copy) <= sizeof(u64) * MOST_SWEEP_WORDS, "a sweep has room for two views");

COLD Footprint footprint_of_rows(View view, bool writes) {
  const Form index = {(f64)View_stride(view, 0), 0, last_index(view, 1), 0, last_index(view, 0), true, false};
  return footprint_of(view, index, (u32)View_bytes_of(view, 1), writes);
}

// A copy is only worth putting off behind other sweeps. One that is to fail, or to count references, is refused.
COLD bool enqueue_copy(Machine *m, Addr address, View to, View from) {
  Sweep *next = &queue_at(address)->next;
  if (!has_pending(address) || to.cell == TERM_CELL || to.cell != from.cell || View_cells(to) == 0 ||
      !View_is_like(View_dense(to), View_dense(from), MOST_RANK))
    return false;
  const Copy copy = {-1, 0, 0, to, from};
  __builtin_memcpy(next->words, &copy, sizeof copy);
  next->count = View_extent(to, 0), next->footprint_count = 2;
  next->footprints[0] = footprint_of_rows(to, true), next->footprints[1] = footprint_of_rows(from, false);
  return enqueue(m, address);
}

COLD void copy_range(Machine *m, View words) {
  Copy copy;
  __builtin_memcpy(&copy, heap_at(words.first), sizeof copy);
  const u32 first = (u32)copy.first, count = (u32)copy.count;
  Machine_copy_cells(m, View_part(copy.to, 0, first, count), View_part(copy.from, 0, first, count));
}

// How many parts of a phase may run at once.
COLD i64 plan_phase(Machine *m, Addr address, i64 phase) {
  Queue *queue = queue_at(address);
  if (phase == 1) return queue->lag == 0 ? 0 : queue->bands;
  // More bands even out the work, but each reads its seams again.
  const i64 workers = worker_count(m), each = queue->ring / (workers * 16 * (queue->lag + 1));
  const bool is_alone = queue->pending_count == 1;
  queue->bands = is_alone || workers == 1 ? 1 : workers * (each < 1 ? 1 : each < 4 ? each : 4);
  queue->wave = is_alone ? queue->ring : (i64)(WAVE_BYTES / greater(queue->bytes, 1)) + 1;
  return queue->bands;
}

// Writes to `words` the next range of a part, and gives the step to go on from; or else zero.
COLD i64 next_range(Addr address, i64 phase, i64 part, i64 step, View words) {
  const Queue *queue = queue_at(address);
  const i64 start = queue->ring * part / queue->bands, end = queue->ring * (part + 1) / queue->bands;
  for (;; step++) {
    const Sweep *sweep = &queue->pending[phase == 0 ? (u32)step % queue->pending_count : step / 2];
    i64 range[2];
    if (phase == 0) {
      const i64 front = start + (u32)step / queue->pending_count * queue->wave, earliest = start + sweep->lag;
      if (front >= end) return 0;
      range[0] = front - sweep->lag > earliest ? front - sweep->lag : earliest;
      range[1] = (front + queue->wave < end ? front + queue->wave : end) - sweep->lag;
    } else {
      if (step == 2 * (i64)queue->pending_count) return 0;
      range[0] = step % 2 == 1 ? start : (start == 0 ? queue->ring : start) - sweep->lag;
      range[1] = range[0] + sweep->lag;
    }
    range[1] = (range[1] < sweep->count ? range[1] : sweep->count) - range[0];
    if (range[1] <= 0) continue;
    u8 *out = (u8 *)heap_at(words.first);
    __builtin_memcpy(out, sweep->words, sizeof sweep->words);
    __builtin_memcpy(out + sizeof(u64), range, sizeof range);
    return step + 1;
  }
}

COLD void empty_queue(Machine *m, Addr address) {
  Queue *queue = queue_at(address);
  queue->pending_count = 0;
  while (queue->spare_count != 0) Machine_release_view(m, queue->spares[--queue->spare_count]);
}

// Whether it has its cells to itself, so that claiming or freezing it copies none.
HOT bool is_unboxed(View view) { return Term_tag(view.owner) == Tag_BLOCK; }

// Takes over a view that is being dropped, if it is the last of its cells and there is room.
COLD bool keep_spare(Machine *m, Addr address, View view) {
  Queue *queue = queue_at(address);
  if (queue->pending_count == 0 || queue->spare_count == MOST_SPARES || view.cell == TERM_CELL) return false;
  const bool is_boxed = !is_unboxed(view);
  if (is_boxed && !Machine_reads_alone(m, view.owner, View_cells(view))) return false;
  const Term owner = is_boxed ? Machine_field(m, view.owner, 0) : view.owner;
  if (Term_tag(owner) != Tag_BLOCK || Term_label(owner) != 0) return false;
  queue->spares[queue->spare_count++] = is_boxed ? Machine_thaw(m, view) : view;
  return true;
}

HOT View slice_shape(u32 length, u32 layout) { return View_line(length, layout); }

HOT View shape_for(Machine *m, View shape, Term sample) {
  shape.cell = Machine_cell_for(m, sample);
  return shape;
}

// The place of a spare that can stand for a new tensor, or else their number.
COLD u32 spare_place(const Queue *queue, View shape) {
  for (u32 place = 0; place < queue->spare_count; place++) {
    const View spare = queue->spares[place];
    if (spare.cell == shape.cell && spare.rank == shape.rank && View_is_like(spare, View_dense(shape), MOST_RANK))
      return place;
  }
  return queue->spare_count;
}

HOT bool has_spares(Addr address) { return queue_at(address)->spare_count != 0; }

HOT bool has_spare_like(Addr address, View shape) {
  return spare_place(queue_at(address), shape) < queue_at(address)->spare_count;
}

COLD View take_spare(Addr address, View shape) {
  Queue *queue = queue_at(address);
  View *place = &queue->spares[spare_place(queue, shape)];
  const View spare = *place;
  *place = queue->spares[--queue->spare_count];
  return spare;
}
