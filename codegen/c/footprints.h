// Which cells an iteration of a sweep may touch. `passes/skew/footprint.rs` writes the arithmetic of each index as
// calls that work on ranges, with the sizes that the run has.

// In iteration i, a number lies from `slope * i + low` to `slope * i + high`, and from `least` to `most`. Only its low
// 32 bits are promised, unless it is exact. If it wraps, i may be out by any multiple of the count of iterations.
typedef struct {
  f64 slope, low, high, least, most;
  bool is_exact, wraps;
} Form;

// These two are in the order of `footprint.rs`.
enum { FORM_NUMBER, FORM_COUNTER, FORM_ANY, FORM_BELOW, FORM_EITHER, FORM_CAST, FORM_CHECK, FORM_ADD, FORM_SUB };
enum { FORM_MUL = FORM_SUB + 1, FORM_DIV, FORM_MOD, FORM_AND, FORM_MIN, FORM_MAX };
enum { FORM_U32, FORM_I32, FORM_I64 };

#define TWO_TO_31 2147483648.0
// Below this, an f64 holds every integer with bits to spare.
#define LARGEST_FORM 1e15

HOT f64 lesser(f64 a, f64 b) { return a < b ? a : b; }
HOT f64 greater(f64 a, f64 b) { return a < b ? b : a; }
HOT f64 rounded(f64 number) { return (f64)(i64)(number + (number < 0 ? -0.5 : 0.5)); }

HOT Form flat_form(f64 least, f64 most, bool is_exact) { return (Form){0, least, most, least, most, is_exact, false}; }

HOT Form any_form(u32 type) {
  const f64 least = type == FORM_U32 ? 0 : type == FORM_I32 ? -TWO_TO_31 : -2 * TWO_TO_31 * TWO_TO_31;
  return flat_form(least, type == FORM_U32 ? 2 * TWO_TO_31 - 1 : -least - 1, true);
}

HOT bool is_point(Form form) { return form.slope == 0 && form.least == form.most; }
HOT bool is_natural(Form form) { return form.is_exact && form.least >= 0; }
// Then an index below 2^31 with its low bits is the very number.
HOT bool is_narrow(Form form) { return -TWO_TO_31 <= form.least && form.most < TWO_TO_31; }

// What is left of a form in a variable of the type.
COLD Form form_in_type(Form form, u32 type) {
  if (greater(form.most, -form.least) > LARGEST_FORM) return any_form(type);
  if (type == FORM_I64) return form;
  const Form all = any_form(type);
  if (form.least < all.least || form.most > all.most) {
    const f64 turns = rounded((form.least + form.most) / (4 * TWO_TO_31)) * 2 * TWO_TO_31;
    form.low -= turns, form.high -= turns, form.least -= turns, form.most -= turns;
  }
  form.is_exact = all.least <= form.least && form.most <= all.most;
  return form;
}

COLD Form form_of_either(Form a, Form b, f64 count) {
  Form form = flat_form(lesser(a.least, b.least), greater(a.most, b.most), a.is_exact && b.is_exact);
  if (a.slope != b.slope || a.slope == 0) return form;
  form.slope = a.slope, form.wraps = a.wraps || b.wraps;
  const f64 period = a.slope * count, turns = form.wraps ? rounded((b.low - a.low) / period) * period : 0;
  form.low = lesser(a.low, b.low - turns), form.high = greater(a.high, b.high - turns);
  return form;
}

COLD Form form_of_sum(Form a, Form b) {
  Form form = flat_form(a.least + b.least, a.most + b.most, a.is_exact && b.is_exact);
  form.wraps = a.wraps || b.wraps;
  if (form.wraps && a.slope != 0 && b.slope != 0) return flat_form(form.least, form.most, form.is_exact);
  form.slope = a.slope + b.slope, form.low = a.low + b.low, form.high = a.high + b.high;
  return form;
}

COLD Form form_of_product(Form a, Form b) {
  const f64 ends[] = {a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most};
  Form form = flat_form(lesser(lesser(ends[0], ends[1]), lesser(ends[2], ends[3])),
                        greater(greater(ends[0], ends[1]), greater(ends[2], ends[3])), a.is_exact && b.is_exact);
  const Form by = is_point(b) ? b : a, other = is_point(b) ? a : b;
  if (!is_point(by) || by.least <= 0) return form;
  form.slope = other.slope * by.least, form.low = other.low * by.least, form.high = other.high * by.least;
  form.wraps = other.wraps;
  return form;
}

// Of a less some multiple of the modulus, which is then from `least` up to that.
COLD Form form_of_remainder(Form a, f64 modulus, f64 least, f64 count) {
  if (a.least >= least && a.most < modulus) return a;
  if (a.slope * count != modulus) return flat_form(least, modulus - 1, true);
  return (Form){a.slope, a.low, a.high, least, modulus - 1, true, true};
}

COLD Form form_of_extreme(Form a, Form b, bool is_greater, f64 count) {
  if (is_greater ? a.least >= b.most : a.most <= b.least) return a;
  if (is_greater ? b.least >= a.most : b.most <= a.least) return b;
  const Form bound = b.slope == 0 ? b : a, other = b.slope == 0 ? a : b;
  Form form = form_of_either(a, b, count);
  if (bound.slope == 0 && other.slope != 0 && !other.wraps) {
    form.slope = other.slope;
    form.low = is_greater ? other.low : lesser(other.low, bound.least - other.slope * (count - 1));
    form.high = is_greater ? greater(other.high, bound.most) : other.high;
  }
  if (is_greater) form.least = greater(a.least, b.least);
  if (!is_greater) form.most = lesser(a.most, b.most);
  if (form.slope == 0) form.low = form.least, form.high = form.most;
  return form;
}

// Of an operation on two forms, in a sweep of so many iterations.
COLD Form form_of(u32 operation, u32 type, Form a, Form b, f64 count) {
  const bool is_divisor = is_point(b) && b.is_exact && b.least > 0 && b.least < LARGEST_FORM;
  switch (operation) {
  case FORM_BELOW:
    return a.is_exact ? flat_form(0, greater(a.most - 1, 0), true) : any_form(type);
  case FORM_EITHER:
    return form_of_either(a, b, count);
  case FORM_CAST:
    return a;
  case FORM_CHECK:
    if (!is_natural(b)) return a;
    if (!is_narrow(a) || b.most > TWO_TO_31 || a.slope == 0) {
      const bool is_within = is_natural(a) && a.most < b.most;
      return is_within ? a : flat_form(0, greater(b.most - 1, 0), true);
    }
    return (Form){a.slope, a.low, a.high, greater(a.least, 0), greater(a.most, 0), true, a.wraps};
  case FORM_ADD:
    return form_of_sum(a, b);
  case FORM_SUB:
    return form_of_sum(a, flat_form(-b.most, -b.least, b.is_exact));
  case FORM_MUL:
    return form_of_product(a, b);
  case FORM_DIV:
    if (!is_natural(a) || !is_divisor || a.most > LARGEST_FORM) return any_form(type);
    b.low = (f64)(i64)(a.least / b.least), b.high = (f64)(i64)(a.most / b.least);
    if (a.slope == 0) return flat_form(b.low, b.high, true);
    return (Form){a.slope / b.least, (a.low - b.least + 1) / b.least, a.high / b.least, b.low, b.high, true, a.wraps};
  case FORM_MOD:
    if (!is_divisor) return any_form(type);
    if (!a.is_exact) return flat_form(type == FORM_U32 ? 0 : 1 - b.least, b.least - 1, true);
    return form_of_remainder(a, b.least, a.least < 0 ? 1 - b.least : 0, count);
  case FORM_AND:
    if (!is_natural(b) || b.most >= 2 * TWO_TO_31) return any_form(type);
    if (!is_point(b) || ((u64)b.most & ((u64)b.most + 1)) != 0) return flat_form(0, b.most, true);
    a = form_of_remainder(a, b.most + 1, 0, count), a.is_exact = true;
    return a;
  case FORM_MIN:
  case FORM_MAX:
    return a.is_exact && b.is_exact ? form_of_extreme(a, b, operation == FORM_MAX, count) : any_form(type);
  default:
    return any_form(type);
  }
}

// The bytes of a view that a sweep reads, or writes. They are counted from `base`, as a form is from zero.
typedef struct {
  i64 base;
  Form bytes;
  bool writes;
} Footprint;

// How far the last cell is from the first, along the axes from this one on.
HOT f64 last_index(View view, u32 axis) {
  f64 last = 0;
  for (; axis < MOST_RANK; axis++) last += (View_extent(view, axis) - 1.0) * (f64)View_stride(view, axis);
  return last;
}

COLD Footprint footprint_of(View view, Form index, u32 cell_size, bool writes) {
  // A caller's array may have negative strides. Any iteration is then taken to touch all of it.
  for (u32 axis = 0; axis < MOST_RANK; axis++) {
    if (STRIDE(view, axis) >= 0) continue;
    view.first = View_part(view, axis, View_extent(view, axis) - 1, 0).first;
    view.strides[axis] = -view.strides[axis], index = flat_form(0, LARGEST_FORM, true);
  }
  const f64 last = last_index(view, 0);
  if (!index.is_exact && !(is_narrow(index) && last < TWO_TO_31)) index = flat_form(0, last, true);
  const f64 size = cell_size, least = greater(index.least, 0) * size, most = lesser(index.most, last) * size + size - 1;
  const Form bytes = {index.slope * size, index.low * size, index.high * size + size - 1, least, most, true,
                      index.wraps};
  return (Footprint){(i64)view.first, bytes, writes};
}

HOT bool footprints_meet(const Footprint *a, const Footprint *b) {
  const f64 apart = (f64)(a->base - b->base);
  return apart + a->bytes.least <= b->bytes.most && b->bytes.least <= apart + a->bytes.most;
}

// How far apart two iterations can be that touch one byte, round a ring of so many. It is huge if there is no telling.
COLD f64 footprint_distance(const Footprint *a, const Footprint *b, f64 ring) {
  const f64 slope = a->bytes.slope;
  if (slope <= 0 || slope != b->bytes.slope) return LARGEST_FORM;
  f64 apart = (f64)(a->base - b->base);
  if (a->bytes.wraps || b->bytes.wraps)
    apart -= rounded((apart + a->bytes.low - b->bytes.low) / (slope * ring)) * slope * ring;
  const f64 bytes = greater(apart + a->bytes.high - b->bytes.low, b->bytes.high - a->bytes.low - apart);
  // Half a byte outweighs any rounding, and reaches no further iteration.
  return (f64)(i64)lesser((greater(bytes, 0) + 0.5) / slope, LARGEST_FORM);
}
