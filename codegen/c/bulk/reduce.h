HOT BulkValue bulk_run(Machine *m, const BulkCall *call, u32 first, u32 count) {
  BulkValue total;
  BulkShare all = {{bulk_reduce}, call, first, count, &total};
  bulk_reduce(m, &all.note);
  return total;
}
