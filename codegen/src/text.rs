//! How types, numbers and blocks are spelled in C.

use std::fmt::{Display, Write};

use bend_net::{Book, Origin, Scalar, Type, ViewOp};

/// Indented text.
#[derive(Default)]
pub struct Lines {
    text: String,
    depth: usize,
    /// Whether [`Lines::attribute`] writes anything.
    is_profiled: bool,
}

impl Lines {
    pub fn of(book: &Book) -> Lines {
        Lines { is_profiled: book.is_profiled, ..Lines::default() }
    }

    /// For a profile, tells the C compiler's line table where the lines that follow came from. The code stays the same.
    pub fn attribute(&mut self, origin: Origin) {
        if self.is_profiled {
            self.line(format_args!("#line 1 \"{}{}\"", Origin::FILE_PREFIX, origin.0));
        }
    }

    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 * self.depth.min(30));
    }

    pub fn open(&mut self, head: impl Display) {
        if self.depth == 0 {
            self.text.push('\n');
        }
        self.line(format_args!("{head} {{"));
        self.depth += 1;
    }

    /// Closes a block and opens its sequel, such as an `else`.
    pub fn reopen(&mut self, head: &str) {
        self.depth -= 1;
        self.line(format_args!("}} {head} {{"));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// Closes the definition of a type.
    pub fn close_type(&mut self) {
        self.depth -= 1;
        self.line("};");
    }

    pub fn finish(self) -> String {
        self.text
    }
}

pub fn c_type(ty: Type) -> String {
    match ty {
        Type::Any => "Term".into(),
        Type::Array | Type::Frozen => "View".into(),
        Type::Scalar(Scalar::Enum | Scalar::Char) => "u32".into(),
        Type::NAT => "u64".into(),
        Type::Scalar(_) => ty.to_string(),
    }
}

/// One result has its own type, and several share a record.
pub fn results_type(types: &[Type]) -> String {
    match types {
        [] => "void".into(),
        [only] => c_type(*only),
        _ => types.iter().fold("Results".to_owned(), |name, ty| format!("{name}_{ty}")),
    }
}

pub fn results_declaration(types: &[Type]) -> Option<String> {
    let fields: String = types.iter().enumerate().map(|(index, &ty)| format!("{} r{index}; ", c_type(ty))).collect();
    (types.len() > 1).then(|| format!("typedef struct {{ {fields}}} {};", results_type(types)))
}

pub fn pack_results(types: &[Type], values: &[String]) -> String {
    match values {
        [] => String::new(),
        [only] => only.clone(),
        _ => format!("STRUCT({}, {})", results_type(types), values.join(", ")),
    }
}

/// The parts of a variable that holds `count` results.
pub fn unpack_results(variable: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| if count == 1 { variable.to_owned() } else { format!("{variable}.r{index}") }).collect()
}

pub fn literal(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::F32 => format!("f32_from_bits({bits:#x}u)"),
        Scalar::F64 => format!("f64_from_bits({bits:#x}ull)"),
        Scalar::I32 => format!("(i32){bits}u"),
        Scalar::I64 => format!("(i64){bits}ull"),
        Scalar::Nat | Scalar::U64 => format!("{bits}ull"),
        Scalar::Enum | Scalar::Char | Scalar::U8 | Scalar::U32 => format!("{bits}u"),
    }
}

/// A number's bits, as an unsigned integer.
pub fn bits_of(ty: Type, value: &str) -> String {
    match ty {
        Type::Scalar(Scalar::F32 | Scalar::F64) => format!("{ty}_to_bits({value})"),
        Type::Scalar(Scalar::I32) => format!("(u32){value}"),
        Type::Scalar(Scalar::I64) => format!("(u64){value}"),
        _ => value.to_owned(),
    }
}

/// Consumes a value of one type, for the same value as another.
pub fn convert(value: &str, from: Type, to: Type) -> String {
    match (from, to) {
        _ if from == to => value.to_owned(),
        (Type::Any, _) => format!("unbox_{to}(m, {value})"),
        (_, Type::Any) => format!("box_{from}(m, {value})"),
        _ => convert(&convert(value, from, Type::Any), Type::Any, to),
    }
}

/// The dimension of a view that a measuring agent gives.
pub fn measure(op: ViewOp, view: &str) -> String {
    let field = match op {
        ViewOp::Rows => "rows",
        ViewOp::Stride => "stride",
        _ => "length",
    };
    format!("{view}.{field}")
}

pub fn number_list(numbers: &[u32]) -> String {
    numbers.iter().map(|number| format!("{number}u")).collect::<Vec<_>>().join(", ")
}

/// Each item after a comma, to follow the machine in a list of parameters or arguments.
pub fn after_machine(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!(", {item}")).collect()
}
