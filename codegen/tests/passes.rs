//! Each pass, on IR that is written by hand, by the structure of what it leaves.

use bend_codegen::Target;
use bend_codegen::ir::{Exit, For, Inst, Level, Linkage, Module, Op, Operand, Region, Routine, Type};
use bend_codegen::passes::{Optimiser, Pass, Pass::*};

fn after(passes: &[Pass], text: &str) -> Module {
    let mut module: Module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    Optimiser::new(&Target::AVX2).run(&mut module, passes);
    assert_eq!(module.to_string().parse::<Module>().unwrap().to_string(), module.to_string());
    module
}

/// The body of the first function.
fn body_after(passes: &[Pass], text: &str) -> Region {
    after(passes, text).functions.remove(0).body
}

fn all(region: &Region, test: impl Fn(&Inst) -> bool) -> Vec<&Inst> {
    let mut found = Vec::new();
    region.visit(&mut |inst| found.extend(test(inst).then_some(inst)));
    found
}

fn count(region: &Region, verb: &str) -> usize {
    all(region, |inst| inst.verb() == verb).len()
}

fn loops(region: &Region, level: Level) -> Vec<&Inst> {
    all(region, |inst| matches!(inst.op, Op::For(attributes) if attributes.level == level))
}

fn touches_cell(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load(_) | Op::Store(_))
}

/// A loop over `%k`, whose low bits are `%i`, with the numbers `%1` and `%2`, the array `%3` and the frozen `%4`.
fn over(body: &str) -> String {
    let body = body.replace("%k", "%5").replace("%i", "%6");
    format!(
        "fn f(%0: i64, %1: u32, %2: u32, %3: unique, %4: frozen) -> () auto named {{
           for<serial>(%0) (%5: i64) {{ %6: u32 = cast(%5) {body} yield() }} return() }}"
    )
}

#[test]
fn the_validator_refuses_what_is_ill_formed() {
    for (body, fault) in [
        ("%1: u32 = U32.add(%0, %2) %2: u32 = U32.add(%0, %0) return(%2)", "%2 is not in scope"),
        ("switch<0>(%0) { %1: u32 = U32.add(%0, %0) yield() } { yield() } return(%1)", "%1 is not in scope"),
        ("%1: u32 = U32.add(%0, %0) %1: u32 = U32.add(%0, %0) return(%1)", "%1 is defined twice"),
        ("%1: u32 = U32.add(%0, 1:i64) return(%1)", "does not take"),
        ("return(1.5:f32)", "`return` of"),
        ("for<serial>(4:i64) (%1: i64) { return(%0) } return(%0)", "`return` of"),
        ("loop(%0) (%1: u32) { continue() } unreachable()", "`continue` of"),
        ("%1: u32 = call<f>() return(%1)", "does not take"),
        ("%1: u32 = frobnicate(%0) return(%1)", "`frobnicate` is no operation"),
        ("%1: u32 = U32.add(%0\n %0) return(%1)", "line 2 is not IR"),
    ] {
        let error = format!("fn f(%0: u32) -> (u32) auto {{ {body} }}").parse::<Module>().unwrap_err().to_string();
        assert!(error.contains(fault), "{body}: {error}");
    }
    let store = "fn f(%0: frozen) -> () auto { store<4, 0>(%0, 0:i64, 1:u32) return() }";
    assert!(store.parse::<Module>().is_err());
}

#[test]
fn constants_keep_their_bits_in_the_text() {
    let text = "fn f() -> (f32, f32, f64, i32, u64) auto {
                  return(-0.0:f32, 0x7fc00001:f32, 1e-310:f64, -1:i32, 18446744073709551615:u64) }";
    let bits = |module: Module| -> Vec<_> {
        let bits = |arg: &Operand| if let Operand::Const(_, bits) = *arg { bits } else { 0 };
        module.functions[0].body.args.iter().map(bits).collect()
    };
    let expected = [1 << 31, 0x7fc0_0001, 1e-310f64.to_bits(), u32::MAX.into(), u64::MAX];
    assert_eq!(bits(after(&[], text).to_string().parse().unwrap()), expected);
}

#[test]
fn simplify_gives_one_spelling_and_drops_what_is_dead() {
    let body = body_after(
        &[Simplify],
        "fn f(%0: u32, %1: f32) -> (u32, u32, f32, f32) auto named {
           %2: u32 = U32.shl(%0)  %3: u32 = U32.inc(%2)
           %4: u32 = U32.mul(2:u32, %0)  %5: u32 = U32.sub(%4, 4294967295:u32)
           %6: u32 = U32.pow(%0, 9:nat)
           %7: f32 = F32.add(%1, 0.0:f32)  %8: f32 = F32.mul(%1, 0.0:f32)
           return(%3, %5, %7, %8) }",
    );
    assert_eq!(body.args[0], body.args[1]);
    // Adding zero changes -0, and a product with it may be NaN.
    assert_eq!(body.insts.iter().map(Inst::verb).collect::<Vec<_>>(), ["mul", "add", "add", "mul"]);
}

#[test]
fn simplify_drops_only_the_masks_and_tests_that_bounds_make_needless() {
    let kept = |count: i64| {
        let text = over("%7: u32 = U32.and(%i, 255:u32) %8: u32 = check(%7, 200:u32, 1:u32) store<4, 0>(%3, %k, %8)");
        let body = body_after(&[Simplify], &text.replace("for<serial>(%0)", &format!("for<serial>({count}:i64)")));
        (self::count(&body, "and"), all(&body, |inst| inst.op == Op::Check).len())
    };
    assert_eq!([200, 201, 256, 257].map(kept), [(0, 0), (0, 1), (0, 1), (1, 1)]);
}

#[test]
fn simplify_carries_only_what_changes_and_is_used() {
    let body = body_after(
        &[Simplify],
        "fn f(%0: i64, %1: u32) -> (u32) auto named {
           %2: u32, %3: u32, %4: u32 = for<serial>(%0, %1, %1, %1) (%5: i64, %6: u32, %7: u32, %8: u32) {
             %9: u32 = U32.mul(%6, %7)  %10: u32 = U32.add(%8, 1:u32)  yield(%9, %7, %10) }
           return(%2) }",
    );
    assert_eq!((body.insts[0].results.len(), body.size()), (1, 2));
}

#[test]
fn inline_expands_calls_in_loops_and_no_recursion() {
    let module = after(
        &[Inline, Prune],
        "fn f(%0: u32) -> (u32) auto named {
           %1: u32 = call<once>(%0)
           loop(%1) (%2: u32) { %3: u32 = call<outer>(%2)  %4: u32 = call<again>(%3)  continue(%4) } unreachable() }
         fn once(%0: u32) -> (u32) auto { %1: u32 = U32.mul(%0, %0) return(%1) }
         fn outer(%0: u32) -> (u32) auto { %1: u32 = call<inner>(%0) return(%1) }
         fn inner(%0: u32) -> (u32) auto {
           loop(%0) (%1: u32) { switch<1>(%1) { return(%0) } { %2: u32 = U32.shr(%1) continue(%2) } unreachable() }
           unreachable() }
         fn again(%0: u32) -> (u32) auto { %1: u32 = call<again>(%0) %2: u32 = U32.inc(%1) return(%2) }",
    );
    assert_eq!(module.functions.iter().map(|it| &it.name[..]).collect::<Vec<_>>(), ["f", "once", "again"]);
    assert_eq!(all(&module.functions[0].body, |inst| inst.op == Op::Loop).len(), 2);
}

#[test]
fn a_cell_behind_a_changing_test_goes_to_a_register_once_its_own_test_is_made_ahead() {
    let text = over(
        "for<serial>(%0) (%7: i64) { %8: u32 = cast(%7) %9: u32 = check(%8, %1, 0:u32) %10: i64 = cast(%9)
           %11: u32 = load<4, 0>(%4, %10) %12: u32 = check(2:u32, %2, 1:u32) %13: i64 = cast(%12)
           %14: u32 = load<4, 0>(%3, %13) %15: u32 = U32.add(%14, %11) store<4, 0>(%3, %13, %15) yield() }",
    );
    let cells_in_inner = |passes: &[Pass]| {
        let body = body_after(passes, &text);
        all(&loops(&body, Level::Serial)[1].regions[0], touches_cell).len()
    };
    let passes = [Pretest, Simplify, Hoist, Promote, Simplify];
    assert_eq!([&passes[1..], &passes].map(cells_in_inner), [3, 1]);
}

#[test]
fn no_load_moves_back_past_the_test_of_a_literal() {
    let text = over(
        "%7: u32 = check(%i, %1, 0:u32) %8: u32 = check(2:u32, %2, 1:u32) %9: u32 = load<4, 0>(%4, 2:i64)
         %10: u32 = load<4, 0>(%3, 2:i64) %11: u32 = U32.add(%9, %10) store<4, 0>(%3, 2:i64, %11)",
    );
    let body = body_after(&[Hoist, Promote], &text);
    assert_eq!(all(&loops(&body, Level::Serial)[0].regions[0], touches_cell).len(), 3);
}

#[test]
fn hoist_moves_a_load_only_under_a_test_of_the_count_and_past_no_store() {
    let hoisted = |view: &str| {
        let text = over(&format!(
            "%7: u32 = U32.mul(%1, %2) %8: u32 = load<4, 0>({view}, 3:i64) %9: u32 = U32.add(%7, %8) store<4, 0>(%3, %k, %9)"
        ));
        let body = body_after(&[Hoist], &text);
        let inner = &loops(&body, Level::Serial)[0].regions[0];
        assert_eq!((count(inner, "mul"), body.insts.iter().any(touches_cell)), (0, false));
        all(inner, touches_cell).len() == 1
    };
    assert_eq!(["%4", "%3"].map(hoisted), [true, false]);
}

/// A loop that stores at `%4` while the test `%5` holds, and then goes on with `%6`.
fn counted(test_and_step: &str) -> Region {
    let text = format!(
        "fn f(%0: u32, %1: u32, %2: unique) -> (u32) auto named {{
           loop(%0) (%4: u32) {{ {test_and_step}
             switch<0>(%5) {{ return(%4) }} {{ %7: i64 = cast(%4) store<4, 0>(%2, %7, %1) continue(%6) }} unreachable() }}
           unreachable() }}"
    );
    body_after(&[Simplify, Count, Simplify], &text)
}

#[test]
fn count_finds_the_iterations_however_a_loop_ends() {
    let shape = |text| {
        let body = counted(text);
        let carried: Vec<_> = loops(&body, Level::Serial).iter().map(|inst| inst.results.len()).collect();
        (carried, all(&body, |inst| inst.op == Op::Loop).len())
    };
    for exact in [
        "%5: enum = U32.is_lt(%4, %1) %6: u32 = U32.inc(%4)",
        "%5: enum = U32.is_gt(%4, %1) %6: u32 = U32.sub(%4, 1:u32)",
        "%5: enum = U32.is_ne(%1, %4) %6: u32 = U32.add(1:u32, %4)",
    ] {
        assert_eq!(shape(exact), (vec![0], 0), "{exact}");
    }
    // These may wrap round, and then go on.
    for inexact in
        ["%5: enum = U32.is_le(%4, %1) %6: u32 = U32.inc(%4)", "%5: enum = U32.is_lt(%4, %1) %6: u32 = U32.add(%4, %0)"]
    {
        assert_eq!(shape(inexact), (vec![0], 1), "{inexact}");
    }
    assert_eq!(shape("%5: enum = U32.is_lt(%4, %1) %6: u32 = U32.mul(%4, 3:u32)"), (vec![], 1));
}

#[test]
fn split_leaves_a_loop_with_no_wrap_test_or_edge() {
    for index in [
        "%7: u32 = U32.add(%i, %1) %8: u32 = U32.and(%7, %2)",
        "%7: u32 = U32.sub(%1, %i) %8: u32 = U32.mod(%7, %2)",
        "%7: u32 = U32.mul(%i, %1) %8: u32 = check(%7, %2, 1:u32)",
        "%7: u32 = U32.add(%i, 1:u32) %8: u32 = U32.min(%7, %2)",
        "%7: enum = U32.is_eq(%i, 0:u32) %8: u32 = switch<1>(%7) { yield(%2) } { %20: u32 = U32.sub(%i, 1:u32) yield(%20) }",
    ] {
        let text = over(&format!("{index} %9: i64 = cast(%8) %10: u32 = load<4, 0>(%4, %9) store<4, 0>(%3, %k, %10)"));
        let body = body_after(&[Simplify, Split, Simplify, Hoist, Simplify], &text);
        let is_plain = |inst: &Inst| touches_cell(inst) || matches!(inst.verb(), "add" | "mul");
        // After a test that fails, there is no other range.
        assert_eq!(loops(&body, Level::Serial).len(), if index.contains("check") { 1 } else { 2 }, "{index}");
        assert!(loops(&body, Level::Serial).iter().all(|inst| inst.regions[0].insts.iter().all(is_plain)), "{index}");
        assert!(!loops(&body, Level::Remainder).is_empty(), "{index}");
    }
}

#[test]
fn a_sine_is_in_lanes_once_no_angle_is_distant() {
    let body = |rest: &str| {
        let sine = format!("%7: f64 = load<8, 0>(%3, %k) %8: f64 = F64.sin(%7) store<8, 0>(%3, %k, %8) {rest}");
        body_after(&[Angles, Simplify, Vectorise], &over(&sine))
    };
    let in_place = body("");
    let [search, straight] = loops(&in_place, Level::Lanes)[..] else { panic!("{in_place:?}") };
    assert!(!search.regions[0].any(|inst| matches!(inst.op, Op::Store(_) | Op::Routine(Routine::NearSin))));
    assert!(straight.regions[0].any(|inst| inst.op == Op::Routine(Routine::NearSin)));
    assert_eq!(count(&loops(&in_place, Level::Remainder)[0].regions[0], "sin"), 1);
    // This angle is not known until the store has been made.
    let later = body("%9: f64 = load<8, 0>(%3, %k) %10: f64 = F64.cos(%9) store<8, 0>(%3, %k, %10)");
    assert!(loops(&later, Level::Lanes).is_empty());
}

#[test]
fn a_branch_on_data_leaves_the_lanes_unless_it_may_guard_an_index() {
    let converted = |test: &str, index: &str| {
        let text = over(&format!(
            "%7: u32 = load<4, 0>(%4, %k) %8: enum = {test} switch<1>(%8) {{
               %9: i64 = cast({index}) %10: f32 = load<4, 0>(%4, %9) store<4, 0>(%3, %k, %10) yield() }} {{ yield() }}"
        ));
        let body = body_after(&[Vectorise, Branches], &text);
        assert_eq!(all(&body, |inst| matches!(inst.op, Op::Store(_))).len(), 1);
        !body.any(|inst| matches!(inst.op, Op::Switch(_)))
    };
    assert!(converted("U32.is_lt(%7, 4:u32)", "%i"));
    assert!(!converted("U32.is_lt(%7, 4:u32)", "%7"));
    assert!(!converted("U32.is_lt(%i, %7)", "%i") && !converted("U32.is_lt(%1, 4:u32)", "%1"));
}

#[test]
fn slack_code_makes_a_part_in_one_step_and_so_does_what_only_it_calls() {
    let module = after(
        &[Economise],
        &format!(
            "fn f(%0: frozen, %1: term) -> (frozen) auto named {{
               %2: unique = machine.blank_slice(9:u32, 0:u32, 0:enum) %3: frozen = call<g>(%0, %1) return(%3) }}
             fn g(%0: frozen, %1: term) -> (frozen) auto {{ {}
               %2: frozen = subview<0>(%0, 3:u32, 1:u32) %3: frozen = without<0>(%2)
               %4: frozen = subview<1>(%3, 2:u32, 5:u32) return(%4) }}",
            "machine.release(%1) ".repeat(50)
        ),
    );
    let called = &module.functions[1];
    let [part] = all(&called.body, |inst| inst.results.iter().any(|it| it.ty(&called.types).is_view()))[..] else {
        panic!("{module}")
    };
    assert!(called.linkage == Linkage::Light && part.op == Op::Routine(Routine::Part));
    assert_eq!([part.args[3], part.args[6]], [1, 5].map(Operand::u32));
}

#[test]
fn split_leaves_a_hash_alone() {
    let text = over(
        "%7: u32 = U32.mul(%i, 2654435761:u32) %8: u32 = U32.and(%7, %2) %9: i64 = cast(%8) store<4, 0>(%3, %9, %i)",
    );
    assert_eq!(body_after(&[Split], &text), body_after(&[], &text));
}

fn reduction(count: &str, ty: &str) -> Module {
    let prim = ty.to_uppercase();
    let text = format!(
        "fn f(%0: i64, %1: frozen) -> ({ty}) auto named {{
           %2: {ty} = par<reduce>({count}) (%3: i64) {{ %4: {ty} = load<4, 0>(%1, %3) yield(%4) }}
             (%5: {ty}, %6: {ty}) {{ %7: {ty} = {prim}.add(%6, %5) yield(%7) }}
           return(%2) }}"
    );
    after(&[Workers, Simplify], &text)
}

#[test]
fn workers_fork_a_long_loop_and_keep_a_tree_only_for_floats() {
    let shape = |(count, ty)| {
        let module = reduction(count, ty);
        let has = |test: fn(&Op) -> bool| module.functions.iter().any(|it| it.body.any(|inst| test(&inst.op)));
        assert!(!has(|op| matches!(op, Op::Par(_))));
        (has(|op| matches!(op, Op::Fork(..))), has(|op| matches!(op, Op::Buffer(_))))
    };
    let cases = [("%0", "u32"), ("%0", "f32"), ("1000:i64", "u32"), ("1000:i64", "f32")];
    assert_eq!(cases.map(shape), [(true, false), (true, true), (false, false), (false, true)]);
}

#[test]
fn workers_bracket_a_short_reduction_at_the_largest_power_of_two() {
    fn bracket(body: &Region, value: Operand) -> String {
        let inst = body.insts.iter().find(|inst| value == inst.results[0].into()).unwrap();
        match inst.op {
            Op::Load(_) => inst.args[1].constant().unwrap().to_string(),
            // The operator of `reduction` takes its right side first.
            _ => format!("({}{})", bracket(body, inst.args[1]), bracket(body, inst.args[0])),
        }
    }
    let body = reduction("7:i64", "f32").functions.remove(0).body;
    assert_eq!(bracket(&body, body.args[0]), "(((01)(23))((45)6))");
}

#[test]
fn unroll_makes_the_outer_loop_innermost() {
    let inner_loops = |count: u32| {
        let text = over(&format!("for<serial>({count}:i64) (%7: i64) {{ store<4, 0>(%3, %7, %i) yield() }}"));
        loops(&body_after(&[Unroll], &text), Level::Serial).len() - 1
    };
    assert_eq!([3, 100].map(inner_loops), [0, 1]);
}

#[test]
fn promote_carries_a_cell_unless_another_access_may_meet_it() {
    let stays_in_memory = |other: &str| {
        let text = over(&format!(
            "%7: u32 = load<4, 0>(%3, 5:i64) %8: u32 = load<4, 0>({other}, %k) %9: u32 = U32.add(%7, %8) store<4, 0>(%3, 5:i64, %9)"
        ));
        let body = body_after(&[Promote, Simplify], &text);
        loops(&body, Level::Serial)[0].regions[0].any(|inst| matches!(inst.op, Op::Store(_)))
    };
    assert_eq!(["%4", "%3"].map(stays_in_memory), [false, true]);
}

#[test]
fn superword_packs_sums_in_any_order_of_sums_and_of_operands() {
    for (order, is_commuted) in [([0, 1, 2, 3, 4, 5, 6, 7], 0), ([5, 2, 7, 0, 3, 6, 1, 4], 0b1001_0110)] {
        let list =
            |first: usize, ty: &str| (first..first + 8).map(|it| format!("%{it}{ty}")).collect::<Vec<_>>().join(", ");
        let sum = |(sum, cell): (usize, usize)| {
            let (old, load, product) = (20 + sum, 40 + sum, 50 + sum);
            let pair = |a: usize, b: usize| {
                if is_commuted >> sum & 1 == 1 { format!("%{b}, %{a}") } else { format!("%{a}, %{b}") }
            };
            format!(
                "%{0}: i64 = I64.add(%4, {cell}:i64) %{load}: f32 = load<4, 0>(%1, %{0}) %{product}: f32 = F32.mul({1}) %{2}: f32 = F32.add({3})\n",
                30 + sum,
                pair(2, load),
                60 + sum,
                pair(old, product)
            )
        };
        let text = format!(
            "fn f(%0: i64, %1: frozen, %2: f32) -> ({}) auto named {{
               {} = for<serial>(%0, {}) (%3: i64, {}) {{ %4: i64 = I64.mul(%3, 8:i64) {} yield({}) }} return({}) }}",
            ["f32"; 8].join(", "),
            list(10, ": f32"),
            ["%2"; 8].join(", "),
            list(20, ": f32"),
            order.into_iter().enumerate().map(sum).collect::<String>(),
            list(60, ""),
            list(10, "")
        );
        let function = after(&[Superword, Simplify], &text).functions.remove(0);
        let body = &loops(&function.body, Level::Superword)[0].regions[0];
        let is_vector = |inst: &Inst| matches!(inst.results[0].ty(&function.types), Type::Vector(_, 8));
        assert_eq!((body.args.len(), all(body, touches_cell).len(), all(body, is_vector).len()), (1, 1, 3));
    }
}

#[test]
fn vectorise_gives_lanes_only_to_independent_iterations() {
    let has_lanes = |body: &str| !loops(&body_after(&[Vectorise], &over(body)), Level::Lanes).is_empty();
    let copy = |from: &str, by: i64, stride: i64| {
        format!(
            "%7: i64 = I64.mul(%k, {stride}:i64) %8: i64 = I64.add(%7, {by}:i64) %9: u32 = load<4, 0>({from}, %8) store<4, 0>(%3, %7, %9)"
        )
    };
    assert!(has_lanes(&copy("%4", -1, 1)) && has_lanes(&copy("%3", 0, 1)) && has_lanes(&copy("%3", 1, 2)));
    assert!(!has_lanes(&copy("%3", -1, 1)) && !has_lanes(&copy("%3", 2, 2)) && !has_lanes(&copy("%4", 0, 0)));

    // Told that a loop is independent, clang also feels free to reorder the floats that it adds up.
    let sums = |ty: &str, more: &str| {
        let text = format!(
            "fn f(%0: i64, %1: frozen, %2: {ty}, %8: unique) -> ({ty}) auto named {{
               %3: {ty} = for<serial>(%0, %2) (%4: i64, %5: {ty}) {{
                 %6: {ty} = load<4, 0>(%1, %4) %7: {ty} = {}.add(%5, %6) {more} yield(%7) }} return(%3) }}",
            ty.to_uppercase()
        );
        loops(&body_after(&[Vectorise], &text), Level::Lanes).len()
    };
    assert_eq!([sums("u32", ""), sums("f32", ""), sums("u32", "store<4, 0>(%8, %4, %7)")], [1, 0, 0]);
}

#[test]
fn induction_steps_a_product_of_the_counter_by_adding() {
    let text = over("%7: u32 = U32.sub(%1, %i) %8: u32 = U32.mul(%7, %2) store<4, 0>(%3, %k, %8)");
    let body = body_after(&[Vectorise, Induction, Simplify], &text);
    let inner = &loops(&body, Level::Lanes)[0].regions[0];
    assert_eq!((inner.args.len(), count(inner, "add"), inner.size(), inner.exit), (1, 1, 2, Exit::Yield));
}

#[test]
fn a_test_that_may_fail_is_never_dropped() {
    let body = body_after(
        &[Simplify, Hoist, Simplify],
        &over("%7: nat = cast(%1) %8: nat = Nat.pow(%7, %7) %9: nat = machine.check_nat(%8)"),
    );
    let inner = &all(&body, |inst| matches!(inst.op, Op::For(For { .. })))[0].regions[0];
    assert!(inner.any(|inst| inst.op == Op::Routine(Routine::CheckNat)));
}

#[test]
fn a_switch_that_only_stops_is_a_test_which_leaves_the_loop() {
    let asserting = |truth: &str| {
        let text = over(&format!(
            "%7: u32 = load<4, 0>(%4, %k) %8: enum = U32.is_lt({truth})
             switch<0>(%8) {{ machine.stop(1:u32, %i, 0:u32, 0:u32, 2:u32) yield() }} {{ yield() }}
             store<4, 0>(%3, %k, %7)"
        ));
        let body = body_after(&[Simplify, Split, Simplify, Vectorise], &text);
        assert!(!body.any(|inst| inst.op == Op::Routine(Routine::Stop)));
        assert!(body.any(|inst| inst.op == Op::Routine(Routine::Expect)));
        loops(&body, Level::Lanes).len()
    };
    assert!(asserting("%i, %1") > 0 && asserting("%2, %1") > 0);
    assert_eq!(asserting("%7, %1"), 0);
}

#[test]
fn a_nest_is_turned_inside_out_only_if_it_then_reads_along_rows() {
    let in_lanes = |inner_count: &str, [across, along]: [i64; 2]| {
        let text = over(&format!(
            "%7: f32 = for<serial>({inner_count}, 0.0:f32) (%8: i64, %9: f32) {{
               %10: i64 = I64.mul(%k, {across}:i64) %11: i64 = I64.mul(%8, {along}:i64) %12: i64 = I64.add(%10, %11)
               %13: f32 = load<4, 0>(%4, %12) %14: f32 = F32.add(%9, %13) yield(%14) }}
             store<4, 0>(%3, %k, %7)"
        ));
        let text = text.replacen("for<serial>", "for<serial, independent>", 1);
        let body = body_after(&[Interchange, Simplify, Vectorise], &text);
        loops(&body, Level::Lanes)
            .iter()
            .any(|inst| inst.regions[0].any(|inst| matches!(inst.op, Op::Prim(prim) if prim.name() == "F32.add")))
    };
    assert!(in_lanes("100:i64", [1, 500]));
    assert!(!in_lanes("100:i64", [500, 1]));
    assert!(!in_lanes("%k", [1, 500]), "the iterations would not keep in step");
}

/// A function that clears so many cells, and then calls itself.
fn clearing(name: &str, linkage: &str, (first, second): (u32, u32), zero: u32) -> String {
    format!(
        "fn {name}(%{first}: i64, %{second}: unique) -> () {linkage} {{
           for<serial>(%{first}) (%2: i64) {{ store<4, 0>(%{second}, %2, {zero}:u32) yield() }}
           call<{name}>(%{first}, %{second}) return() }}\n"
    )
}

#[test]
fn functions_with_the_same_code_become_one() {
    let text = [
        "fn f(%0: i64, %1: unique) -> () auto named {
           call<a>(%0, %1) call<b>(%0, %1) call<c>(%0, %1) call<d>(%0, %1) call<e>(%0, %1) return() }\n"
            .to_owned(),
        clearing("a", "single", (0, 1), 0),
        clearing("b", "single", (1, 0), 0),
        clearing("c", "single", (0, 1), 7),
        clearing("d", "auto", (0, 1), 0),
        clearing("e", "auto", (0, 1), 0),
    ];
    let module = after(&[Merge, Prune], &text.concat());
    let callees: Vec<_> = module.functions[0].body.insts.iter().map(|call| &*module[call.callees()[0]].name).collect();
    assert!(callees[0] == callees[1] && callees[2..] == ["c", "d", "e"] && module.functions.len() == 5, "{callees:?}");
}

#[test]
fn code_that_always_makes_a_tensor_is_light_and_its_loops_are_not() {
    let is_release = |inst: &Inst| inst.op == Op::Routine(Routine::Release);
    let economised = |other_arm: &str| {
        let releases = "machine.release(%1) ".repeat(50);
        let text = format!(
            "fn f(%0: i64, %1: term, %2: u32, %3: unique) -> () auto named {{
               switch<0>(%2) {{ %4: unique = machine.blank_slice(%2, 0:u32, 0:enum) yield() }} {{ {other_arm} yield() }}
               {releases}
               for<serial>(%0) (%5: i64) {{ store<4, 0>(%3, %5, %2) machine.release(%1) yield() }} return() }}"
        );
        after(&[Economise], &text)
    };
    let always = economised("%6: unique = machine.blank_slice(%2, 1:u32, 0:enum)");
    let (outer, moved) = (&always.functions[0], always.functions.iter().find(|it| it.name == "loop0_f").unwrap());
    assert!(outer.linkage == Linkage::Light && !outer.body.any(|inst| inst.is_loop() || is_release(inst)));
    assert!(moved.linkage == Linkage::Single && moved.body.any(is_release));

    let sometimes = economised("").functions.remove(0);
    assert!(sometimes.linkage == Linkage::Auto && all(&sometimes.body, is_release).len() == 51);
}

#[test]
fn a_counter_needs_no_test_against_its_own_count() {
    let checks = |before: &str, count: &str, extent: &str| {
        let text = format!(
            "fn f(%0: u32, %1: u32, %2: unique) -> () auto named {{ {before} %20: i64 = cast({count})
               for<serial>(%20) (%21: i64) {{
                 %22: u32 = cast(%21) %23: u32 = check(%22, {extent}, 1:u32) %24: i64 = cast(%23)
                 store<4, 0>(%2, %24, %22) yield() }} return() }}"
        );
        all(&body_after(&[Simplify], &text), |inst| inst.op == Op::Check).len()
    };
    assert_eq!([checks("", "%0", "%0"), checks("", "%0", "%1")], [0, 1]);
    assert_eq!(["min", "max"].map(|verb| checks(&format!("%3: u32 = U32.{verb}(%0, %1)"), "%3", "%1")), [0, 1]);

    let at_least_one = "%3: u32 = U32.max(%0, 1:u32)";
    let asserted = "%4: enum = U32.is_eq(%0, 0:u32) %5: enum = Bool.not(%4)
        machine.expect(%5, 1:u32, 0:u32, 0:u32, 0:u32, 1:u32)";
    assert_eq!([checks(&format!("{asserted} {at_least_one}"), "%3", "%0"), checks(at_least_one, "%3", "%0")], [0, 1]);

    // The slice has `%0` cells only if its empty arm is the one for a `%0` of zero.
    let generated = |tested: &str| {
        let slice = format!(
            "%3: unique = switch<0>({tested}) {{ %4: unique = machine.blank_slice(0:u32, 8:u32, 0:enum) yield(%4) }}
               {{ %5: unique = machine.blank_slice(%0, 8:u32, 0:enum) yield(%5) }}
             %6: u32 = extent<0>(%3)"
        );
        checks(&slice, "%0", "%6")
    };
    assert_eq!(["%0", "%1"].map(generated), [0, 1]);
}

#[test]
fn views_that_are_walked_together_have_one_limit() {
    let minimums = |views: u32| {
        let check = |n| format!("%{}: u32 = check(%6, {}:u32, 1:u32) ", 10 + n, 300 + n);
        let body = (0..views).map(check).collect::<String>() + "store<4, 0>(%3, %5, %10)";
        count(&body_after(&[Split, Simplify], &over(&body)), "min")
    };
    assert_eq!(minimums(2), minimums(20));
}

#[test]
fn the_greatest_float_is_found_in_lanes_unless_the_loop_looks_at_it() {
    let lanes = |more: &str| {
        let text = format!(
            "fn f(%0: i64, %1: f32, %2: frozen, %3: unique) -> (f32) auto named {{
               %8: f32 = for<serial>(%0, %1) (%4: i64, %5: f32) {{
                 %6: f32 = load<4, 0>(%2, %4) %7: f32 = F32.maximum(%6, %5) {more} yield(%7) }}
               return(%8) }}"
        );
        loops(&body_after(&[Extremes, Vectorise], &text), Level::Lanes).len()
    };
    assert_eq!(["", "store<4, 0>(%3, %4, %7)", "store<4, 0>(%3, %4, %5)"].map(lanes), [1, 0, 0]);
}

#[test]
fn a_tensor_lies_in_the_frame_unless_it_may_outlive_its_iteration() {
    let buffers = |rest: &str| {
        let text = format!(
            "fn f(%0: i64, %1: u32, %2: frozen) -> (frozen) auto named {{
               %20: frozen = for<serial>(%0, %2) (%3: i64, %4: frozen) {{
                 %5: unique = machine.blank_slice(%1, 8:u32, 0:enum)
                 %6: frozen = machine.freeze(%5)
                 %7: frozen = switch<0>(%1) {{ yield(%2) }} {{ yield(%6) }}
                 {rest} }}
               return(%20) }}"
        );
        all(&body_after(&[Scratch], &text), |inst| matches!(inst.op, Op::Buffer(_))).len()
    };
    assert_eq!(buffers("machine.release_reader(%7) yield(%4)"), 1);
    for rest in [
        "yield(%7)",
        "%8: term = box(%7) yield(%4)",
        "%8: unique = machine.thaw(%7) yield(%4)",
        "%10: frozen = for<serial>(%0, %4) (%8: i64, %9: frozen) { yield(%7) } yield(%10)",
        "%8: frozen = call<f>(%0, %1, %2) machine.release_reader(%7) yield(%4)",
    ] {
        assert_eq!(buffers(rest), 0, "{rest}");
    }
}
