//! A library's header, and the C functions that it declares. `capi/src/layout.rs` lays the same types out.

use std::collections::BTreeMap;

use bend_lang::Unexported;
use bend_net::Scalar;
use bend_net::interface::{Data, Passing, Signature, Tensor, Type};
use rustc_hash::FxHashSet;

use super::HEADER_START;

/// The lower-case words of C and C++ and the macros of their libraries, and the names in a function's own text.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default delete \
    do double dynamic_cast else enum errno explicit export extern false float for friend goto if imaginary inline int linux \
    long mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast stderr stdin stdout struct \
    switch template this thread_local throw true try typedef typeid typename typeof union unix unsigned using virtual void \
    volatile while xor xor_eq EOF I NULL module result run_time open_module payload loading";

/// The names of one scope.
struct Names(FxHashSet<String>);

impl Names {
    fn new() -> Names {
        Names(RESERVED.split_whitespace().map(str::to_owned).collect())
    }

    /// Only letters and digits of the program's own name reach the C.
    fn fresh(&mut self, wanted: &str) -> String {
        let mut name: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert(0, 'x');
        }
        while name.ends_with("_t") || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub struct Header {
    pub declarations: String,
    pub definitions: String,
}

struct Writer {
    prefix: String,
    names: Names,
    /// Each type that has been declared, with its name.
    types: Vec<(Type, String)>,
    /// The datatypes whose tags have been declared. The instances of a generic one share them.
    tagged: FxHashSet<String>,
    recursive: BTreeMap<u32, Type>,
    text: String,
}

fn comment(text: &str) -> String {
    format!("// {}\n", text.replace(|c: char| c.is_control() || c == '\\' || c == '?', " "))
}

impl Header {
    pub fn new(name: &str, signatures: &[Signature], unexported: &[Unexported]) -> Header {
        let prefix = Names(FxHashSet::default()).fresh(name);
        let recursive = signatures.iter().flat_map(|signature| signature.recursive.clone()).collect();
        let (types, tagged, text) = Default::default();
        let mut writer = Writer { prefix, names: Names::new(), types, tagged, recursive, text };
        let [handle, open, close] = ["module", "open", "close"].map(|word| writer.global(word));
        let functions: Vec<_> = signatures.iter().map(|signature| writer.global(&signature.name)).collect();

        let open = format!("bend_error *{open}(const bend_options *options, {handle} **module)");
        let close = format!("void {close}({handle} *module)");
        let mut prototypes = format!(
            "// Threads may share a module, and call it at once. `options` may be NULL.\n\
             typedef struct {handle} {handle};\n{open};\n{close};\n"
        );
        let mut definitions = format!(
            "{open} {{ return open_module(options, (void **)module); }}\n{close} {{ if (module) run_time.close(module); }}\n"
        );
        for (def, (signature, function)) in signatures.iter().zip(functions).enumerate() {
            prototypes += &format!("\n{}", comment(&signature.to_string()));
            let (mut locals, mut params, mut addresses) =
                (Names::new(), vec![format!("{handle} *module")], String::new());
            for param in &signature.params {
                let (ty, local) = (writer.ty(&param.ty), locals.fresh(&param.name));
                if signature.tensors(&param.ty).iter().any(|tensor| tensor.passing == Passing::InPlace) {
                    prototypes += &format!("// It writes `{local}` in place.\n");
                }
                params.push(declare(&ty, &local));
                addresses += &format!("&{local}, ");
            }
            let result = (signature.result != Type::Unit).then(|| writer.ty(&signature.result));
            params.extend(result.as_ref().map(|ty| declare(ty, "*result")));
            let head = format!("bend_error *{function}({})", params.join(", "));
            let place = if result.is_some() { "result" } else { "NULL" };
            prototypes += &format!("{head};\n");
            definitions += &format!(
                "{head} {{ return run_time.call(module, {def}, (const void *[]){{{addresses}NULL}}, {place}); }}\n"
            );
            if let Some(ty) = result.filter(|_| holds_memory(&signature.result)) {
                let head =
                    format!("void {}({})", writer.names.fresh(&format!("{function}_free")), declare(&ty, "*result"));
                prototypes += &format!("{head};\n");
                definitions += &format!("{head} {{ run_time.free_result(run_time.units, {def}, result); }}\n");
            }
        }
        let left_out =
            |def: &Unexported| format!("\n{}", comment(&format!("`{}` is left out: {}.", def.name, def.reason)));
        let (guard, types) = (format!("BEND_{}_H_INCLUDED", writer.prefix), writer.text);
        let declarations = format!(
            "{HEADER_START}\n#ifndef {guard}\n#define {guard}\n\n{}\n\
             #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{types}{prototypes}{}\n#ifdef __cplusplus\n}}\n#endif\n#endif\n",
            include_str!("../../c/bend.h"),
            unexported.iter().map(left_out).collect::<String>()
        );
        Header { declarations, definitions }
    }
}

fn declare(ty: &str, name: &str) -> String {
    if ty.ends_with('*') { format!("{ty}{name}") } else { format!("{ty} {name}") }
}

fn holds_memory(ty: &Type) -> bool {
    matches!(ty, Type::String | Type::List(_) | Type::Tensor(_) | Type::Recursive(..))
        || ty.parts().into_iter().any(holds_memory)
}

fn number(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Flag => "bool",
        Scalar::U8 => "uint8_t",
        Scalar::U16 => "uint16_t",
        Scalar::I16 => "int16_t",
        Scalar::U32 | Scalar::Char | Scalar::Enum | Scalar::Case => "uint32_t",
        Scalar::I32 => "int32_t",
        Scalar::U64 | Scalar::Nat => "uint64_t",
        Scalar::I64 => "int64_t",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// A type's part in the name of another.
fn word(ty: &Type) -> String {
    let of_parts =
        |kind: &str| ty.parts().into_iter().fold(kind.to_owned(), |name, part| format!("{name}_{}", word(part)));
    match ty {
        Type::Tuple(_) => of_parts("tuple"),
        Type::List(_) => of_parts("list"),
        Type::Maybe(_) => of_parts("maybe"),
        Type::Tensor(tensor) => format!("{}_{}d", word(&tensor.cell), tensor.rank),
        Type::Data(Data { name, .. }) | Type::Recursive(_, name) => name.clone(),
        _ => ty.to_string().to_lowercase(),
    }
}

/// With no regard to how its tensors are passed, which C does not see.
fn as_in_c(ty: &Type) -> Type {
    fn forget(ty: &mut Type) {
        if let Type::Tensor(tensor) = ty {
            (tensor.passing, tensor.is_array) = (Passing::Owned, false);
        }
        ty.parts_mut().into_iter().for_each(forget);
    }
    let mut plain = ty.clone();
    forget(&mut plain);
    plain
}

impl Writer {
    fn global(&mut self, word: &str) -> String {
        self.names.fresh(&format!("{}_{word}", self.prefix))
    }

    /// Its name. It is declared, after its parts, if it has not been.
    fn ty(&mut self, ty: &Type) -> String {
        let ty = as_in_c(ty);
        if let Some((_, name)) = self.types.iter().find(|(other, _)| *other == ty) {
            return name.clone();
        }
        let members = match &ty {
            Type::Unit => return "char".into(),
            Type::Bool => return "bool".into(),
            &Type::Number(scalar) => return number(scalar).into(),
            Type::String => return "bend_string".into(),
            Type::Tensor(tensor) if tensor.scalar().is_some() => return self.shared_tensor(&ty, tensor),
            Type::Tensor(tensor) => self.tensor(tensor),
            &Type::Recursive(key, _) => return self.pointer(&ty, key),
            Type::Tuple(parts) => parts
                .iter()
                .enumerate()
                .map(|(at, part)| format!("  {}{at};\n", declare(&self.ty(part), "_")))
                .collect(),
            Type::List(element) => match self.ty(element) {
                pointer if pointer.ends_with('*') => format!("  {pointer}const *items;\n  size_t length;\n"),
                element => format!("  const {element} *items;\n  size_t length;\n"),
            },
            Type::Maybe(value) => format!("  bool is_some;\n  {};\n", declare(&self.ty(value), "value")),
            Type::Data(data) => self.members(data),
        };
        let name = self.global(&word(&ty));
        self.text += &format!("typedef struct {{\n{members}}} {name};\n\n");
        self.types.push((ty, name.clone()));
        name
    }

    /// A value of a recursive type is a pointer to its struct.
    fn pointer(&mut self, ty: &Type, key: u32) -> String {
        let name = self.global(&word(ty));
        let pointer = format!("const {name} *");
        self.text += &format!("typedef struct {name} {name};\n");
        self.types.push((ty.clone(), pointer.clone()));
        let Type::Data(data) = self.recursive[&key].clone() else { unreachable!("only a datatype holds itself") };
        let members = self.members(&data);
        self.text += &format!("struct {name} {{\n{members}}};\n\n");
        pointer
    }

    /// All libraries have one type for it.
    fn shared_tensor(&mut self, ty: &Type, tensor: &Tensor) -> String {
        let (name, members) = (format!("bend_{}", word(ty)), self.tensor(tensor));
        let guard = name.to_uppercase();
        self.text += &format!("#ifndef {guard}\n#define {guard}\ntypedef struct {{\n{members}}} {name};\n#endif\n\n");
        self.types.push((ty.clone(), name.clone()));
        name
    }

    fn tensor(&mut self, Tensor { cell, rank, .. }: &Tensor) -> String {
        format!("  {} *cells;\n  size_t shape[{rank}];\n  ptrdiff_t strides[{rank}];\n  void *owner;\n", self.ty(cell))
    }

    fn fields(&mut self, fields: &[(String, Type)], indent: &str) -> String {
        let mut names = Names::new();
        fields.iter().map(|(name, ty)| format!("{indent}{};\n", declare(&self.ty(ty), &names.fresh(name)))).collect()
    }

    fn members(&mut self, data: &Data) -> String {
        if let [only] = &data.variants[..]
            && !only.fields.is_empty()
        {
            return self.fields(&only.fields, "  ");
        }
        let (mut names, mut cases) = (Names::new(), String::new());
        for variant in data.variants.iter().filter(|variant| !variant.fields.is_empty()) {
            let fields = self.fields(&variant.fields, "      ");
            cases += &format!("    struct {{\n{fields}    }} {};\n", names.fresh(&variant.name));
        }
        if self.tagged.insert(data.name.clone()) {
            let tags: Vec<_> =
                data.variants.iter().map(|it| self.global(&format!("{}_{}", data.name, it.name))).collect();
            self.text += &format!("enum {{ {} }};\n", tags.join(", "));
        }
        let cases = if cases.is_empty() { cases } else { format!("  union {{\n{cases}  }} as;\n") };
        format!("  uint32_t tag;\n{cases}")
    }
}
