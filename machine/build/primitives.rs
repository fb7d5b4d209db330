//! Derives the table of primitives, and `evaluate` in Rust and in C, from their signatures.

use std::ops::RangeInclusive;

use bend_translate::Export;

const OPERAND_NAMES: [&str; 3] = ["a", "b", "c"];

/// A type that primitives take or give, and how it travels in a `u64`. In the templates, `#` is the value.
struct Operand {
    name: &'static str,
    scalar: &'static str,
    from_bits: Template,
    to_bits: Template,
}

struct Template {
    rust: &'static str,
    c: &'static str,
}

const fn operand(name: &'static str, scalar: &'static str, rust: [&'static str; 2], c: [&'static str; 2]) -> Operand {
    Operand {
        name,
        scalar,
        from_bits: Template { rust: rust[0], c: c[0] },
        to_bits: Template { rust: rust[1], c: c[1] },
    }
}

const OPERANDS: &[Operand] = &[
    operand("bool", "Enum", ["# as u32 != 0", "u64::from(#)"], ["(u32)# != 0", "#"]),
    operand("Cmp", "Enum", ["compile_error!(\"no primitive takes a Cmp\")", "# as u64"], ["(Cmp)#", "#"]),
    operand("Constructor", "Enum", ["# as u32", "u64::from(#)"], ["(u32)#", "#"]),
    operand("Nat", "Nat", ["# & NAT_MAX", "#"], ["# & NAT_MAX", "#"]),
    operand("Unchecked", "Nat", ["#", "#"], ["#", "#"]),
    operand("Char", "Char", ["# as u32", "u64::from(#)"], ["(u32)#", "#"]),
    operand("u8", "U8", ["# as u8", "u64::from(#)"], ["(u8)#", "#"]),
    operand("u16", "U16", ["# as u16", "u64::from(#)"], ["(u16)#", "#"]),
    operand("i16", "I16", ["# as i16", "u64::from(# as u16)"], ["(i16)#", "(u16)#"]),
    operand("u32", "U32", ["# as u32", "u64::from(#)"], ["(u32)#", "#"]),
    operand("i32", "I32", ["# as i32", "u64::from(# as u32)"], ["(i32)#", "(u32)#"]),
    operand(
        "f32",
        "F32",
        ["f32::from_bits(# as u32)", "u64::from(#.to_bits())"],
        ["f32_from_bits((u32)#)", "f32_to_bits(#)"],
    ),
    operand("u64", "U64", ["#", "#"], ["#", "#"]),
    operand("i64", "I64", ["# as i64", "# as u64"], ["(i64)#", "(u64)#"]),
    operand("f64", "F64", ["f64::from_bits(#)", "#.to_bits()"], ["f64_from_bits(#)", "f64_to_bits(#)"]),
];

pub struct Primitive<'a> {
    module: &'a str,
    name: &'a str,
    inputs: Vec<&'static Operand>,
    output: &'static Operand,
}

impl<'a> Primitive<'a> {
    pub fn new(Export { module, name, inputs, output }: &'a Export) -> Result<Self, String> {
        if !(1..=OPERAND_NAMES.len()).contains(&inputs.len()) {
            return Err(format!("the primitive {module}.{name} must have one, two or three operands"));
        }
        let operand = |ty: &String| {
            let found = OPERANDS.iter().find(|operand| operand.name == ty);
            found.ok_or_else(|| format!("the primitive {module}.{name} uses `{ty}`, which is not a scalar"))
        };
        Ok(Self {
            module,
            name,
            inputs: inputs.iter().map(operand).collect::<Result<_, _>>()?,
            output: operand(output)?,
        })
    }

    /// The bits of `function` applied to the bits of its operands.
    fn apply(&self, function: &str, language: fn(&Template) -> &str) -> String {
        let inputs = self.inputs.iter().zip(OPERAND_NAMES);
        let arguments: Vec<_> = inputs.map(|(input, bits)| language(&input.from_bits).replace('#', bits)).collect();
        language(&self.output.to_bits).replace('#', &format!("{function}({})", arguments.join(", ")))
    }
}

pub fn table(primitives: &[Primitive]) -> String {
    let rows = primitives.iter().map(|Primitive { module, name, inputs, output }| {
        let inputs: Vec<_> = inputs.iter().map(|input| format!("Scalar::{}", input.scalar)).collect();
        let (inputs, checked, output) = (inputs.join(", "), output.name == "Unchecked", output.scalar);
        format!(
            "    Primitive {{ name: \"{module}.{name}\", c_name: \"{module}_{name}\", \
             inputs: &[{inputs}], output: Scalar::{output}, checked: {checked} }},\n"
        )
    });
    format!("/// Every number primitive.\npub static PRIMITIVES: &[Primitive] = &[\n{}];\n", rows.collect::<String>())
}

/// A function that applies any of the primitives with so many operands.
struct Evaluator {
    name: &'static str,
    counts: RangeInclusive<usize>,
}

/// Few primitives have a third operand, so the others are spared its load.
const EVALUATORS: [Evaluator; 2] =
    [Evaluator { name: "evaluate", counts: 1..=2 }, Evaluator { name: "evaluate_three", counts: 3..=3 }];

const EVALUATE_DOCS: &str =
    "Applies a primitive to bits, above which may be a term's tag. The result has only zeros there.";

impl Evaluator {
    fn parameters(&self, declare: fn(&str) -> String) -> String {
        OPERAND_NAMES[..*self.counts.end()].iter().map(|name| declare(name)).collect()
    }

    fn cases(&self, primitives: &[Primitive], case: fn(usize, &Primitive) -> String) -> String {
        let own = primitives.iter().enumerate().filter(|(_, it)| self.counts.contains(&it.inputs.len()));
        own.map(|(index, it)| case(index, it)).collect()
    }

    fn in_rust(&self, primitives: &[Primitive]) -> String {
        let (name, parameters) = (self.name, self.parameters(|name| format!(", {name}: u64")));
        let arms = self.cases(primitives, |index, it| {
            let result = it.apply(&format!("primitives::{}::r#{}", it.module, it.name), |t| t.rust);
            format!("        {index} => {result},\n")
        });
        format!(
            "/// {EVALUATE_DOCS}\n#[inline(always)]\npub fn {name}(primitive: u32{parameters}) -> u64 {{\n    \
             match primitive {{\n{arms}        \
             _ => unreachable!(\"there is no primitive {{primitive}}\"),\n    }}\n}}\n"
        )
    }

    fn in_c(&self, primitives: &[Primitive]) -> String {
        let (name, parameters) = (self.name, self.parameters(|name| format!(", u64 {name}")));
        let cases = self.cases(primitives, |index, it| {
            let result = it.apply(&format!("{}_{}", it.module, it.name), |t| t.c);
            format!("  case {index}: if (USES_PRIMITIVE({index})) {{ return {result}; }} break;\n")
        });
        format!(
            "// {EVALUATE_DOCS}\nFN u64 {name}(u32 primitive{parameters}) {{\n  switch (primitive) {{\n\
             {cases}  }}\n  UNREACHABLE();\n}}\n"
        )
    }
}

pub fn evaluate_in_rust(primitives: &[Primitive]) -> String {
    EVALUATORS.iter().map(|evaluator| evaluator.in_rust(primitives)).collect()
}

pub fn evaluate_in_c(primitives: &[Primitive]) -> String {
    EVALUATORS.iter().map(|evaluator| evaluator.in_c(primitives)).collect()
}
