//! Translates `src/machine` to C, and derives the table of primitives from the signatures in `src/machine/number`.
//!
//! | In `OUT_DIR` | Holds |
//! |---|---|
//! | `machine.h` | the whole machine and `evaluate`, to follow `c/prelude.h` |
//! | `number.h` | the same with only the numbers, which need no platform |
//! | `primitives.rs` | `PRIMITIVES` and `evaluate` |

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use bend_translate::{Export, Role, Translation};

/// Portable code may call `evaluate`, which this script writes, so the translator is given its declaration as a file.
const GENERATED: (&str, &str) =
    ("generated.rs", "unsafe extern { safe fn evaluate(primitive: u32, a: u64, b: u64) -> u64; }");

fn main() -> ExitCode {
    generate().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn generate() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/machine");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = sources("src/machine/number", Role::Portable)?;
    let numbers = translate(&files)?;
    // A conversion to a type's own self comes with the file that it shares with the others.
    let exports = numbers.exports.iter().filter(|it| it.name != format!("to_{}", it.module.to_lowercase()));
    let primitives = exports.map(Primitive::new).collect::<Result<Vec<_>, _>>()?;
    let header = |translation: &Translation| format!("{}{}", translation.header, evaluate_in_c(&primitives));

    files.push((GENERATED.0.into(), Role::Portable));
    files.extend(sources("src/machine", Role::Portable)?);
    files.extend(sources("src/machine/platform", Role::Platform)?);
    let mut rust = table(&primitives) + &evaluate_in_rust(&primitives);
    let machine = translate(&files).map(|machine| header(&machine)).unwrap_or_else(|errors| {
        // Failing here would hide rustc's own, better, account of code that is not even Rust.
        rust += &format!("const _: () = panic!(\"{{}}\", {:?});\n", format!("\n{errors}"));
        String::new()
    });
    fs::write(out.join("machine.h"), machine)?;
    fs::write(out.join("number.h"), header(&numbers))?;
    Ok(fs::write(out.join("primitives.rs"), rust)?)
}

/// The Rust files directly in `folder`. Its `tests.rs`, and a portable folder's `mod.rs`, are for the host alone.
fn sources(folder: &str, role: Role) -> io::Result<Vec<(PathBuf, Role)>> {
    if !Path::new(folder).exists() {
        return Ok(Vec::new());
    }
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let is_for_host = |path: &Path| path.ends_with("tests.rs") || (role == Role::Portable && path.ends_with("mod.rs"));
    paths.retain(|path| path.extension().is_some_and(|it| it == "rs") && !is_for_host(path));
    paths.sort();
    Ok(paths.into_iter().map(|path| (path, role)).collect())
}

fn translate(files: &[(PathBuf, Role)]) -> Result<Translation, String> {
    let read = |path: &Path| if path == GENERATED.0 { Ok(GENERATED.1.to_owned()) } else { fs::read_to_string(path) };
    bend_translate::translate(files, &read)
        .map_err(|errors| errors.iter().map(|error| format!("runtime/{error}\n")).collect())
}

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

struct Primitive<'a> {
    module: &'a str,
    name: &'a str,
    inputs: Vec<&'static Operand>,
    output: &'static Operand,
}

impl<'a> Primitive<'a> {
    fn new(Export { module, name, inputs, output }: &'a Export) -> Result<Self, String> {
        if !(1..=2).contains(&inputs.len()) {
            return Err(format!("the primitive {module}.{name} must have one or two operands"));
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

    /// The bits of `function` applied to the bits `a` and `b`.
    fn apply(&self, function: &str, language: fn(&Template) -> &str) -> String {
        let inputs = self.inputs.iter().zip(["a", "b"]);
        let arguments: Vec<_> = inputs.map(|(input, bits)| language(&input.from_bits).replace('#', bits)).collect();
        language(&self.output.to_bits).replace('#', &format!("{function}({})", arguments.join(", ")))
    }
}

fn lines(primitives: &[Primitive], line: impl Fn(usize, &Primitive) -> String) -> String {
    primitives.iter().enumerate().fold(String::new(), |mut text, (index, primitive)| {
        writeln!(text, "{}", line(index, primitive)).expect("a string takes any text");
        text
    })
}

fn table(primitives: &[Primitive]) -> String {
    let rows = lines(primitives, |_, Primitive { module, name, inputs, output }| {
        let inputs: Vec<_> = inputs.iter().map(|input| format!("Scalar::{}", input.scalar)).collect();
        let (inputs, checked, output) = (inputs.join(", "), output.name == "Unchecked", output.scalar);
        format!(
            "    Primitive {{ name: \"{module}.{name}\", c_name: \"{module}_{name}\", \
             inputs: &[{inputs}], output: Scalar::{output}, checked: {checked} }},"
        )
    });
    format!("/// Every number primitive.\npub static PRIMITIVES: &[Primitive] = &[\n{rows}];\n")
}

const EVALUATE_DOCS: &str =
    "Applies a primitive to bits, above which may be a term's tag. The result has only zeros there.";

fn evaluate_in_rust(primitives: &[Primitive]) -> String {
    let arms = lines(primitives, |index, it| {
        format!("        {index} => {},", it.apply(&format!("primitives::{}::r#{}", it.module, it.name), |t| t.rust))
    });
    format!(
        "/// {EVALUATE_DOCS}\n#[inline(always)]\npub fn evaluate(primitive: u32, a: u64, b: u64) -> u64 {{\n    match primitive {{\n\
         {arms}        _ => unreachable!(\"there is no primitive {{primitive}}\"),\n    }}\n}}\n"
    )
}

fn evaluate_in_c(primitives: &[Primitive]) -> String {
    let cases = lines(primitives, |index, it| {
        let result = it.apply(&format!("{}_{}", it.module, it.name), |t| t.c);
        format!("  case {index}: if (USES_PRIMITIVE({index})) {{ return {result}; }} break;")
    });
    format!(
        "// {EVALUATE_DOCS}\nFN u64 evaluate(u32 primitive, u64 a, u64 b) {{\n  switch (primitive) {{\n\
         {cases}  }}\n  UNREACHABLE();\n}}\n"
    )
}
