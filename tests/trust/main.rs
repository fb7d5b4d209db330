//! What `docs/trust.md` promises.

mod generated;
