//! Base's bulk operations, as `base/added/bulk_models.bend` shows them to the compiler.

use crate::typed::{Call, Code, DefId, Expr, Program};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BulkKind {
    Tabulate,
    Update,
    Reduce,
    ReduceRange,
    ReduceSegments,
    Scan,
    ScanInPlace,
    Histogram,
    Scatter,
}

pub(crate) struct BulkCall<'a> {
    pub kind: BulkKind,
    /// Its arguments are the operands, and then the environment.
    pub model: &'a Call,
    /// Takes the environment, an index and a cell.
    pub element: DefId,
    pub combine: Option<DefId>,
}

impl<'a> BulkCall<'a> {
    pub fn of(program: &dyn Program, call: &'a Call) -> Option<BulkCall<'a>> {
        if !matches!(&*program.signature(call.def).name, "$Bulk.mapping" | "$Bulk.combining") {
            return None;
        }
        let [functions @ .., Expr::Call(model)] = &call.args[..] else { return None };
        let functions: Vec<_> = functions.iter().map(partly_applied).collect::<Option<_>>()?;
        let kind = match program.signature(model.def).declared_name().strip_prefix("$Bulk.")? {
            "tabulate" => BulkKind::Tabulate,
            "update" => BulkKind::Update,
            "reduce" => BulkKind::Reduce,
            "reduce_range" => BulkKind::ReduceRange,
            "reduce_segments" => BulkKind::ReduceSegments,
            "scan" => BulkKind::Scan,
            "scan_in_place" => BulkKind::ScanInPlace,
            "histogram" => BulkKind::Histogram,
            "scatter" => BulkKind::Scatter,
            _ => return None,
        };
        Some(BulkCall { kind, model, element: functions[0], combine: functions.get(1).copied() })
    }
}

/// The def that a closure waits to call. There is none if its result carries no data.
fn partly_applied(closure: &Expr) -> Option<DefId> {
    match closure {
        Expr::Lambda(_, body) => partly_applied(body),
        Expr::Call(call) => Some(call.def),
        _ => None,
    }
}

/// The functions of one instance of `Range.fork`, each of which `base/added/fork.bend` applies in a def of its own.
pub(crate) struct RangeParts {
    pub split: DefId,
    pub join: DefId,
    pub body: DefId,
    pub combine: DefId,
}

impl RangeParts {
    /// Nothing, unless the def is an instance of `$Range.all`.
    pub fn of(program: &dyn Program, def: DefId) -> Option<RangeParts> {
        (program.signature(def).declared_name() == "$Range.all").then_some(())?;
        let tree = callee_named(program, def, "$Range.tree")?;
        let [split, join, body, combine] = ["$Range.split", "$Range.join", "$Range.body", "$Bulk.combine"]
            .map(|name| callee_named(program, tree, name));
        Some(RangeParts { split: split?, join: join?, body: body?, combine: combine? })
    }
}

fn callee_named(program: &dyn Program, caller: DefId, name: &str) -> Option<DefId> {
    let body = program.body(caller);
    let Code::Expr(expr) = &body.code else { return None };
    let mut parts = vec![expr];
    while let Some(expr) = parts.pop() {
        match expr {
            Expr::Call(call) if program.signature(call.def).declared_name() == name => return Some(call.def),
            _ => expr.each_part(&mut |part, _| parts.push(part)),
        }
    }
    None
}
