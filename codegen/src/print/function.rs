//! One function. Each value is a variable, and those that a region takes or gives are assigned on the way in and out.

use bend_net::Axis;
use itertools::Itertools;

use super::spell::{after_machine, c_type, conversion, give, number_list, operand, results_type, unpack_results};
use super::{Lines, tasks};
use crate::ir::{
    Conversion, Exit, Field, For, Function, Inst, Level, Linkage, Measure, Module, Op, Operand, Ownership, Parameter,
    Region, Reindex, Schedule, Type, Value, operands,
};

pub fn signature(function: &Function) -> String {
    let linkage = match function.linkage {
        Linkage::Inline => "HOT",
        Linkage::Auto => "AUTO",
        Linkage::Single => "SINGLE",
        Linkage::Cold => "COLD",
        Linkage::Light => "LIGHT",
        Linkage::Unoptimised => "UNOPTIMISED",
    };
    let params = function.body.params.iter().map(|&param| declaration(function, param));
    format!("{linkage} {} {}(Machine *m{})", results_type(&function.results), function.name, after_machine(params))
}

fn declaration(function: &Function, value: Value) -> String {
    format!("{} {}", c_type(value.ty(&function.types)), operand(value.into()))
}

pub fn define(out: &mut Lines, module: &Module, function: &Function) {
    out.attribute(function.origin);
    out.open(signature(function));
    Printer { out, module, function, loops: 0 }.region(&function.body, Targets::default());
    out.close();
}

/// The variables that each exit assigns.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    yields: &'a [Value],
    continues: &'a [Value],
    breaks: &'a [Value],
    /// Numbers the label after the innermost `loop`.
    label: usize,
}

struct Printer<'a> {
    out: &'a mut Lines,
    module: &'a Module,
    function: &'a Function,
    loops: usize,
}

fn spell_all(args: &[Operand]) -> Vec<String> {
    args.iter().copied().map(operand).collect()
}

impl Printer<'_> {
    fn ty(&self, operand: impl Into<Operand>) -> Type {
        operand.into().ty(&self.function.types)
    }

    fn bind(&mut self, value: Value, text: impl std::fmt::Display) {
        self.out.line(format!("{} = {text};", declaration(self.function, value)));
    }

    fn declare(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.out.line(format!("{};", declaration(self.function, value))));
    }

    /// Sets them all at once.
    fn assign(&mut self, variables: &[Value], values: &[Operand]) {
        let changes = variables.iter().zip(values).filter(|&(&variable, &value)| value != variable.into());
        let mut statements = Vec::new();
        for (&variable, &value) in changes {
            let (name, mut text) = (operand(variable.into()), operand(value));
            if value.value().is_some_and(|value| variables.contains(&value)) {
                self.out.line(format!("{} next_{name} = {text};", c_type(self.ty(variable))));
                text = format!("next_{name}");
            }
            statements.push(format!("{name} = {text};"));
        }
        statements.into_iter().for_each(|statement| self.out.line(statement));
    }

    fn region(&mut self, region: &Region, targets: Targets) {
        // A C compiler makes no jump of a call whose record of results is taken apart.
        if let Some((call @ Inst { op: Op::Call(_), .. }, before)) = region.insts.split_last()
            && (region.exit, &region.args) == (Exit::Return, &operands(&call.results))
        {
            before.iter().for_each(|inst| self.inst(inst, targets));
            self.out.attribute(call.origin);
            return self.out.line(format!("return {};", self.call(call)));
        }
        region.insts.iter().for_each(|inst| self.inst(inst, targets));
        match region.exit {
            Exit::Yield => self.assign(targets.yields, &region.args),
            Exit::Continue => {
                self.assign(targets.continues, &region.args);
                self.out.line("continue;");
            }
            Exit::Break => {
                self.assign(targets.breaks, &region.args);
                self.out.line(format!("goto after{};", targets.label));
            }
            Exit::Return => self.out.line(give(&self.function.results, &spell_all(&region.args))),
            Exit::Unreachable => self.out.line("__builtin_unreachable();"),
        }
    }

    fn inst(&mut self, inst: &Inst, targets: Targets) {
        self.out.attribute(inst.origin);
        let args = spell_all(&inst.args);
        match &inst.op {
            Op::Switch(keys) => self.switch(inst, keys, targets),
            Op::Loop => {
                let body = &inst.regions[0];
                self.loops += 1;
                let label = self.loops;
                self.declare(&inst.results);
                body.params.iter().zip(args).for_each(|(&param, first)| self.bind(param, first));
                self.out.open("for (;;)");
                self.region(body, Targets { yields: &[], continues: &body.params, breaks: &inst.results, label });
                self.out.close();
                if body.has_exit(Exit::Break) {
                    self.out.line(format!("after{label}:;"));
                }
            }
            &Op::For(attributes) => self.counted(inst, attributes, &args),
            Op::Par(_) => unreachable!("a pass has given each `par` to workers or to a grid"),
            Op::Schedule(schedule, numbers) => self.schedule(inst, *schedule, numbers, args),
            &Op::Atomic(prim, field) => {
                let ty = self.ty(inst.args[2]);
                self.out.line(format!(
                    "atomic_{}(&{}, ({}){});",
                    prim.verb(),
                    cell(field, ty, &args),
                    c_type(ty),
                    args[2]
                ));
            }
            Op::Call(_) | Op::Fork(..) => self.bind_results(&inst.results, &self.call(inst)),
            Op::Routine(routine) => {
                let args = routine.takes_machine().then(|| "m".to_owned()).into_iter().chain(args).join(", ");
                self.bind_results(&inst.results, &format!("{}({args})", routine.c_name()));
            }
            &Op::Store(field) if let Type::Vector(scalar, _) = self.ty(inst.args[2]) => {
                self.out.line(format!("STORE(&{}, {});", cell(field, Type::Scalar(scalar), &args), args[2]));
            }
            &Op::Store(field) => self.out.line(format!("{} = {};", cell(field, self.ty(inst.args[2]), &args), args[2])),
            _ => self.value(inst, inst.results[0], &args),
        }
    }

    /// Each region is a lambda, which takes several values as one record.
    fn schedule(&mut self, inst: &Inst, schedule: Schedule, numbers: &[u32], mut args: Vec<String>) {
        let yielded = inst.regions.iter().map(|it| it.args.iter().map(|&arg| self.ty(arg)).collect_vec()).collect_vec();
        for ((region, parameters), results) in inst.regions.iter().zip(schedule.parameters()).zip(&yielded) {
            let types = parameters.iter().map(|parameter| match *parameter {
                Parameter::Index => &[Type::INDEX][..],
                Parameter::Like(other) => &yielded[other],
            });
            self.loops += 1;
            let name = format!("region{}", self.loops);
            let params =
                types.clone().enumerate().map(|(at, types)| format!("{} p{at}", results_type(types))).join(", ");
            self.out.open(format!("const auto {name} = [&]({params}) EXPANDED -> {}", results_type(results)));
            let parts = types.enumerate().flat_map(|(at, types)| unpack_results(&format!("p{at}"), types.len()));
            region.params.iter().zip(parts).for_each(|(&param, part)| self.bind(param, part));
            region.insts.iter().for_each(|inst| self.inst(inst, Targets::default()));
            self.out.line(give(results, &spell_all(&region.args)));
            self.out.close_type();
            args.push(name);
        }
        let numbers = if numbers.is_empty() { String::new() } else { format!("<{}>", numbers.iter().join(", ")) };
        self.bind_results(&inst.results, &format!("{schedule}{numbers}(m, {})", args.join(", ")));
    }

    fn call(&self, inst: &Inst) -> String {
        let args = after_machine(spell_all(&inst.args));
        match &inst.op {
            Op::Fork(callees, site) => {
                format!("{}(m, stack_pointer(){args})", tasks::fork_name(self.module, callees, *site))
            }
            _ => format!("{}(m{args})", self.module[inst.callees()[0]].name),
        }
    }

    fn bind_results(&mut self, results: &[Value], call: &str) {
        match results {
            [] => self.out.line(format!("{call};")),
            &[only] => self.bind(only, call),
            [first, ..] => {
                let (record, types) =
                    (format!("from_v{}", first.0), results.iter().map(|&it| self.ty(it)).collect_vec());
                self.out.line(format!("{} {record} = {call};", results_type(&types)));
                results
                    .iter()
                    .zip(unpack_results(&record, results.len()))
                    .for_each(|(&result, part)| self.bind(result, part));
            }
        }
    }

    fn switch(&mut self, inst: &Inst, keys: &[u64], targets: Targets) {
        /// More keys are left to the C compiler's tables.
        const MOST_TESTS: usize = 3;
        let (targets, number) = (Targets { yields: &inst.results, ..targets }, operand(inst.args[0]));
        let bits = match self.ty(inst.args[0]) {
            ty if ty.is_signed() && ty.bytes() < 8 => format!("(u{}){number}", 8 * ty.bytes()),
            _ => number,
        };
        self.declare(&inst.results);
        if (1..=MOST_TESTS).contains(&keys.len()) {
            for (index, arm) in inst.regions.iter().enumerate() {
                match (index, keys.get(index)) {
                    (0, Some(key)) => self.out.open(format!("if ({bits} == {key}ull)")),
                    (_, Some(key)) => self.out.reopen(&format!("else if ({bits} == {key}ull)")),
                    (_, None) => self.out.reopen("else"),
                }
                self.region(arm, targets);
            }
        } else {
            self.out.open(format!("switch ((u64){bits})"));
            let labels = keys.iter().map(|key| format!("case {key}ull:")).chain(["default:".into()]);
            for (label, arm) in labels.zip(&inst.regions) {
                self.out.open(label);
                self.region(arm, targets);
                self.out.line("break;");
                self.out.close();
            }
        }
        self.out.close();
    }

    fn counted(&mut self, inst: &Inst, attributes: For, args: &[String]) {
        let body = &inst.regions[0];
        let (counter, carried) = (operand(body.params[0].into()), &body.params[1..]);
        carried.iter().zip(&args[1..]).for_each(|(&param, first)| self.bind(param, first));
        if attributes.is_entered {
            self.out.line(format!("if ({} <= 0) __builtin_unreachable();", args[0]));
        }
        if attributes.level == Level::Lanes {
            self.out.line("INDEPENDENT");
        }
        if attributes.is_unrolled {
            self.out.line("UNROLLED");
        }
        self.out.open(format!("for (i64 {counter} = 0; {counter} < {}; {counter}++)", args[0]));
        if attributes.level == Level::Remainder {
            self.out.line("ONE_AT_A_TIME;");
        }
        self.region(body, Targets { yields: carried, ..Targets::default() });
        self.out.close();
        inst.results.iter().zip(carried).for_each(|(&result, &last)| self.bind(result, operand(last.into())));
    }

    /// An operation that has one result.
    fn value(&mut self, inst: &Inst, result: Value, args: &[String]) {
        let (ty, name) = (self.ty(result), operand(result.into()));
        let text = match &inst.op {
            Op::Prim(prim) if let (Type::Vector(_, lanes), "fma") = (ty, prim.verb()) => {
                format!("{}_x{lanes}({})", prim.entry().c_name, args.join(", "))
            }
            Op::Prim(prim) if matches!(ty, Type::Vector(..)) => args.join(vector_operator(prim.verb())),
            Op::Prim(prim) => format!("{}({})", prim.entry().c_name, args.join(", ")),
            Op::Cast => format!("({}){}", c_type(ty), args[0]),
            Op::Select => format!("{} ? {} : {}", args[0], args[1], args[2]),
            &Op::Convert(way @ (Conversion::Box | Conversion::ToField)) => {
                conversion(way, self.ty(inst.args[0]), &args[0])
            }
            &Op::Convert(way) => conversion(way, ty, &args[0]),
            Op::Undefined => "{0}".into(),
            Op::Table(entries) => {
                self.out.line(format!("static const u32 table_{name}[] = {{{}}};", number_list(entries)));
                format!("table_{name}[{}]", args[0])
            }
            Op::Text(text) => {
                // The last number only keeps the array from being empty.
                self.out
                    .line(format!("static const u32 text_{name}[] = {{{}}};", number_list(&[text, &[0][..]].concat())));
                format!(
                    "{}(m, text_{name}, {})",
                    if inst.args[0] == Operand::TRUE { "folded_text" } else { "text" },
                    text.len()
                )
            }
            Op::Pack => format!("{{{}}}", args.join(", ")),
            Op::Lane(lane) => format!("{}[{lane}]", args[0]),
            Op::Measure(_) | Op::Subview(_) | Op::Reindex(_) => geometry(&inst.op, ty, args),
            &Op::Load(field) if let Type::Vector(scalar, _) = ty => {
                self.declare(&[result]);
                return self.out.line(format!("LOAD({name}, &{});", cell(field, Type::Scalar(scalar), args)));
            }
            &Op::Load(field) => cell(field, ty, args),
            Op::Check => format!("Machine_checked_index(m, {})", args.join(", ")),
            Op::Buffer(bytes) => {
                self.out.line(format!("u8 buffer_{name}[{bytes}] __attribute__((aligned(64)));"));
                format!("{{0, (Addr)buffer_{name}}}")
            }
            Op::Slot => {
                self.out.line(format!("Term slot_{name};"));
                format!("(Addr)&slot_{name}")
            }
            op => unreachable!("{op:?} is no expression"),
        };
        self.bind(result, text);
    }
}

/// An operation on the extents and strides of a view.
fn geometry(op: &Op, ty: Type, args: &[String]) -> String {
    let call = |name: &str, axis: &Axis| format!("View_{name}({}, {}{})", args[0], axis.0, after_machine(&args[1..]));
    let text = match op {
        Op::Measure(Measure::Extent(axis)) => return format!("EXTENT({}, {})", args[0], axis.0),
        Op::Measure(Measure::Stride(axis)) => return format!("STRIDE({}, {})", args[0], axis.0),
        Op::Measure(Measure::Rank) => return format!("{}.rank", args[0]),
        Op::Reindex(Reindex::Unit(axis)) => return format!("with_unit_stride({}, {})", args[0], axis.0),
        Op::Subview(axis) => call("far_part", axis),
        Op::Reindex(Reindex::Step(axis)) => call("stepped", axis),
        Op::Reindex(Reindex::Without(axis)) => call("without", axis),
        Op::Reindex(Reindex::Transpose) => format!("View_transposed({})", args[0]),
        _ => unreachable!("{op:?} has nothing to do with them"),
    };
    if ty == Type::View(Ownership::Frozen) { format!("View_as_part({text})") } else { text }
}

/// The arguments start with the view and the index.
fn cell(field: Field, ty: Type, args: &[String]) -> String {
    if field == Field::whole(ty) {
        return format!("CELLS({}, {})[{}]", c_type(ty), args[0], args[1]);
    }
    let (stride, offset) = (field.cell_size / ty.bytes(), field.offset / ty.bytes());
    format!("CELLS({}, {})[{} * {stride} + {offset}]", c_type(ty), args[0], args[1])
}

fn vector_operator(verb: &str) -> &'static str {
    match verb {
        "add" => " + ",
        "sub" => " - ",
        "mul" => " * ",
        "div" => " / ",
        "and" => " & ",
        "or" => " | ",
        "xor" => " ^ ",
        _ => unreachable!("no pass puts `{verb}` in lanes"),
    }
}
