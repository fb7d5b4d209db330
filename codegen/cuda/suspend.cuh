// How a thread stops in the middle of a definition, to go on in a later phase or launch.

// The reducer asks this before each agent. A walk that stops here goes on from `held`.
HOT bool Machine_holds_back(Machine *self, Opcode opcode, Cursor at) {
  Thread *t = thread_of(self);
  if (!t->must_hold && (opcode >= Opcode_NEW || opcode == Opcode_TEXT)) {
    const u64 bytes = Machine_demand(self, opcode, at);
    if (bytes > MOST_SMALL * 8) make_reservation(self, bytes);
  }
  if (t->must_hold) t->held = at;
  return t->must_hold;
}

HOT bool Machine_wants_work(Machine *self) { return self->redexes < thread_of(self)->redex_limit; }

// A fused loop that has no fuel left yields. Its arguments are kept, then the live wires of each rule that it returns
// through, and together they are the arguments of a definition that does all that was left: see `emit/device`.

HOT bool is_out_of_fuel(Machine *m) {
  if (m->fuel == 0) return true;
  m->fuel--;
  return false;
}

HOT bool is_yielding(Machine *m) { return thread_of(m)->resumption != 0; }

COLD void begin_yield(Machine *m) {
  thread_of(m)->resumption = 1;
  thread_of(m)->arguments = Term_era();
  hold(m);
}

// The last argument is kept first.
COLD void keep(Machine *m, Term value) { thread_of(m)->arguments = Machine_con(m, value, thread_of(m)->arguments); }

// A rule's own number for the definition, until the entry from the reducer turns it into the Book's.
HOT u32 resumption_of(Machine *m) { return thread_of(m)->resumption - 1; }
HOT void set_resumption(Machine *m, u32 number) { thread_of(m)->resumption = 1 + number; }

// In place of a fused rule: the definition will run as a job, unless it needs no bytes.
HOT bool ask_for_job(Machine *m, u32 def, u64 bytes) {
  if (bytes == 0) return false;
  thread_of(m)->job.def = def;
  thread_of(m)->job_bytes = bytes;
  hold(m);
  return true;
}
