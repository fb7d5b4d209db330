//! The defs of `base/added/run.bend`, which do something in a run that their models leave out.

#[derive(Clone, Copy)]
pub(crate) enum RunOp {
    Stop,
    Trace,
    Index,
    Band,
    Same,
    Divisor,
    OnGrid,
}

impl RunOp {
    pub fn named(name: &str) -> Option<RunOp> {
        Some(match name.strip_prefix("Run.")? {
            "stop" => RunOp::Stop,
            "trace" => RunOp::Trace,
            "index" => RunOp::Index,
            "band" => RunOp::Band,
            "same" => RunOp::Same,
            "divisor" => RunOp::Divisor,
            "on_grid" => RunOp::OnGrid,
            _ => return None,
        })
    }
}
