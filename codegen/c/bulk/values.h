// The kernel's values, whose wires `EACH_WIRE` lists. A tile of them is one array for each wire, which is how a
// vectoriser wants a record.

#define X(T, wire) T wire;
typedef struct {
  EACH_WIRE
} BulkValue;
#undef X

#define X(T, wire) T *wire;
typedef struct {
  EACH_WIRE
} BulkPlanes;
#undef X

// A tile, and all the levels of its tree. The spare line keeps the planes from sharing their cache sets.
#define X(T, wire) T wire[2 * BULK_TILE + 64 / sizeof(T)] __attribute__((aligned(64)));
typedef struct {
  EACH_WIRE
} BulkBuffer;
#undef X

#define X(T, wire) buffer->wire,
HOT BulkPlanes bulk_planes(BulkBuffer *buffer) { return (BulkPlanes){EACH_WIRE}; }
#undef X

#define X(T, wire) planes.wire + by,
HOT BulkPlanes bulk_advance(BulkPlanes planes, u64 by) { return (BulkPlanes){EACH_WIRE}; }
#undef X

#define X(T, wire) planes.wire[at],
HOT BulkValue bulk_get(BulkPlanes planes, u64 at) { return (BulkValue){EACH_WIRE}; }
#undef X

#define X(T, wire) planes.wire[at] = value.wire;
HOT void bulk_put(BulkPlanes planes, u64 at, BulkValue value) { EACH_WIRE }
#undef X
