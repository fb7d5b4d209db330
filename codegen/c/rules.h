// What fused rules use on every target. The target has defined `heap_at`, which turns an Addr into a pointer.

// A rule that the compiler may expand.
#define AUTO FN

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Freed memory is reused at other types, so the machine's own accesses may alias anything.
#define HEAP_ACCESS(load, store, T)                                                                                    \
  HOT T Machine_##load(Machine *self, Addr addr) { return *(const ANY_ALIAS(T) *)heap_at(addr); }                      \
  HOT void Machine_##store(Machine *self, Addr addr, T bits) { *(ANY_ALIAS(T) *)heap_at(addr) = bits; }
HEAP_ACCESS(load, store, u64)
HEAP_ACCESS(load32, store32, u32)
HEAP_ACCESS(load16, store16, u16)
HEAP_ACCESS(load8, store8, u8)

// The cells of a view whose layout is known.
#define CELLS(T, view) ((T *)heap_at((view).first))

// A function would be passed a copy of the whole view, which the compiler takes long to get rid of. `axis` is a
// literal.
#define OWNER(view) ((view).owner)
#define LAYOUT(view) ((view).cell)
#define EXTENT(view, axis) ((axis) < MOST_RANK ? (view).extents[(axis) % MOST_RANK] : 1u)
#define STRIDE(view, axis) ((axis) < MOST_RANK ? (i64)(view).strides[(axis) % MOST_RANK] : 0ll)

HOT View with_unit_stride(View view, u32 axis) { return View_with_axis(view, axis, View_extent(view, axis), 1); }

#define SET_AXIS(view, axis, extent, stride)                                                                           \
  if (axis < MOST_RANK) view.extents[axis % MOST_RANK] = extent, view.strides[axis % MOST_RANK] = stride

HOT View shape_of(u32 rank, u32 a, u32 b, u32 c, u32 d, u32 e, u32 f) {
  View shape = {0};
  shape.rank = rank;
  SET_AXIS(shape, 0, a, 1);
  SET_AXIS(shape, 1, b, 0);
  SET_AXIS(shape, 2, c, 0);
  SET_AXIS(shape, 3, d, 0);
  SET_AXIS(shape, 4, e, 0);
  SET_AXIS(shape, 5, f, 0);
  return shape;
}

HOT View part_of(View view, bool is_marked, i64 offset, u32 dropped_axes, u32 a, i64 by_a, u32 b, i64 by_b, u32 c,
                 i64 by_c, u32 d, i64 by_d, u32 e, i64 by_e, u32 f, i64 by_f) {
  if (is_marked) view.owner = part_owner(view.owner);
  view.first += (u64)offset * cell_size(view.cell);
  view.rank -= dropped_axes;
  SET_AXIS(view, 0, a, by_a);
  SET_AXIS(view, 1, b, by_b);
  SET_AXIS(view, 2, c, by_c);
  SET_AXIS(view, 3, d, by_d);
  SET_AXIS(view, 4, e, by_e);
  SET_AXIS(view, 5, f, by_f);
  return view;
}

// A slice whose cells the caller must write.
HOT View blank_slice(Machine *m, u32 length, u32 layout, bool zeroed) {
  return Machine_new_block(m, View_line(length, layout), zeroed);
}

// Likewise a tensor, for numbers like `sample`.
HOT View blank_tensor(Machine *m, View shape, Term sample, u32 site) {
  shape.cell = Machine_cell_for(m, sample);
  if (shape.cell == TERM_CELL || View_cells(shape) > MOST_CELLS) return Machine_new_tensor(m, shape, sample, site);
  Machine_release(m, sample);
  return Machine_new_block(m, shape, false);
}

#define RETAIN_READER(m, frozen) Machine_retain(m, OWNER(frozen), 1)
#define RELEASE_READER(m, frozen) Machine_release(m, OWNER(frozen))

// The cells of a view whose layout is not known.
HOT Term get_cell(Machine *m, View view, i64 index) {
  return Machine_get_cell(m, view.cell, View_cell_at(view, index));
}
HOT Term swap_cell(Machine *m, View view, i64 index, Term value) {
  return Machine_swap_cell(m, view.cell, View_cell_at(view, index), value);
}
HOT u32 compare_swap_cell(Machine *m, View view, i64 index, u32 expected, u32 value) {
  return Machine_compare_swap_cell(m, view.cell, View_cell_at(view, index), expected, value);
}
HOT u32 update_cell(Machine *m, View view, i64 index, u32 primitive, u32 value) {
  return Machine_update_cell(m, view.cell, View_cell_at(view, index), primitive, value);
}

COLD NORETURN void fail_unreachable(Machine *m) { Machine_fail(m, Cause_Unreachable, 0, 0); }

// Between a typed wire and a term, or a field of that type. `unbox` consumes its term, and `peek` does not.
#define NUMBER_TYPE(name, T, scalar, to_bits, from_bits)                                                               \
  HOT Term box_##name(Machine *m, T value) { return Machine_box_number(m, scalar, to_bits(value)); }                   \
  HOT Term field_of_##name(T value) {                                                                                  \
    return is_wide(scalar) ? (u64)to_bits(value) : Term_pack(Tag_SCALAR, scalar, to_bits(value));                      \
  }                                                                                                                    \
  HOT T name##_of_field(Term word) { return from_bits(scalar == Scalar_Nat ? Term_payload(word) : word); }             \
  HOT T peek_##name(Machine *m, Term term) { return from_bits(Machine_peek_number(m, scalar, term)); }                 \
  HOT T unbox_##name(Machine *m, Term term) { return from_bits(Machine_unbox_number(m, scalar, term)); }
NUMBER_TYPE(enum, u32, Scalar_Enum, (u64), (u32))
NUMBER_TYPE(flag, u8, Scalar_Enum, (u64) !!, (u8))
NUMBER_TYPE(case, u32, Scalar_Enum, (u64), (u32))
NUMBER_TYPE(nat, u64, Scalar_Nat, (u64), (u64))
NUMBER_TYPE(char, u32, Scalar_Char, (u64), (u32))
NUMBER_TYPE(u8, u8, Scalar_U8, (u64), (u8))
NUMBER_TYPE(u16, u16, Scalar_U16, (u64), (u16))
NUMBER_TYPE(i16, i16, Scalar_I16, (u16), (i16))
NUMBER_TYPE(u32, u32, Scalar_U32, (u64), (u32))
NUMBER_TYPE(i32, i32, Scalar_I32, (u32), (i32))
NUMBER_TYPE(f32, f32, Scalar_F32, f32_to_bits, f32_from_bits)
NUMBER_TYPE(u64, u64, Scalar_U64, (u64), (u64))
NUMBER_TYPE(i64, i64, Scalar_I64, (u64), (i64))
NUMBER_TYPE(f64, f64, Scalar_F64, f64_to_bits, f64_from_bits)
#define box_view Machine_box_view
#define unbox_view Machine_unbox_view

HOT bool is_enum(Term term, u32 id) { return term == enum_term(id); }
HOT bool has_top(Term term, Tag tag, u32 label) { return term >> 48 == Term_pack(tag, label, 0) >> 48; }

HOT Term pack_number(u32 id, Term field) { return Term_pack(Tag_PACKED, id, Term_payload(field)); }
HOT Addr field_address(Term object, u32 index) { return Addr_word(Term_addr(object), index + 1); }

// These two make another constructor of a node. `bare` has a bit for each field that is no term.
HOT Term relabel(Term node, u32 id) { return object_term(Tag_CTOR, id, Term_addr(node)); }
HOT void write_header(Machine *m, Term object, u32 id, u32 bare, u32 fields) {
  Machine_store(m, Term_addr(object), bare ? bare_header(bare, fields) : header(id, fields));
}

// For a node that has one holder.
HOT void dissolve_unique(Machine *m, Term object, u32 fields) { Machine_deallocate(m, Term_addr(object), fields + 1); }

// For rules that run once.
COLD Term small_object(Machine *m, Tag tag, u32 id, u32 fields, Term a, Term b, Term c) {
  Term object = Machine_object(m, tag, id, fields);
  if (fields > 0) Machine_set_field(m, object, 0, a);
  if (fields > 1) Machine_set_field(m, object, 1, b);
  if (fields > 2) Machine_set_field(m, object, 2, c);
  return object;
}

COLD Term prepend(Machine *m, Term head, Term tail) { return Machine_prepend(m, head, tail); }

COLD void release(Machine *m, Term value) { Machine_release(m, value); }

COLD void dissolve(Machine *m, Term object, u32 fields) { Machine_dissolve(m, object, fields); }

HOT Term folded_text(Machine *m, const u32 *code_points, u32 length) {
  Term rest = enum_term(Known_SNil);
  while (length > 0) rest = Machine_prepend(m, char_term(code_points[--length]), rest);
  return rest;
}

COLD Term text(Machine *m, const u32 *code_points, u32 length) { return folded_text(m, code_points, length); }
