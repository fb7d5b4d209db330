//! `show`, and formatted text.

use super::Typer;
use super::expr::Operand;
use super::function::Indexed;
use crate::diagnostic::{Problem, Result};
use crate::kernel::tree::{Form, Pattern, Statement, Value};
use crate::kernel::types::{Head, Ty};
use crate::number::Number;
use crate::syntax::kernel::ast::{Piece, Specifier};

/// A tensor with more cells shows only the ends of each axis.
const MOST_SHOWN: u64 = 1000;
/// Python's.
const PRECISION: u32 = 6;
/// A line that is wider is surely a mistake, and would take memory without end.
const WIDEST: u32 = 10_000;

impl<'s> Typer<'_, 's> {
    fn joined(&mut self, texts: Vec<Value<'s>>) -> Result<Value<'s>> {
        let mut texts = texts.into_iter().rev();
        let last = texts.next().unwrap_or_else(|| self.string(""));
        texts.try_fold(last, |rest, text| self.base("String.append", [text, rest]))
    }

    pub(super) fn show(&mut self, operand: Operand<'s>) -> Result<Value<'s>> {
        self.at(operand.span(), |this| this.show_within(operand, &[]))
    }

    /// `outer` has the datatypes that the value is a field of.
    fn show_within(&mut self, operand: Operand<'s>, outer: &[Ty]) -> Result<Value<'s>> {
        let ty = self.known(operand.ty());
        if self.view(&ty).is_some() {
            let view = self.frozen_tensor(operand).map(|view| self.fixed(view))?;
            let cells = self.shape(&Operand::Value(view.clone())).and_then(|shape| self.product(&shape))?;
            let is_abridged = self.verb("is_gt", [cells, self.number(Number::U64, MOST_SHOWN)])?;
            return self.show_tensor(view, &is_abridged, outer);
        }
        let value = self.owned(operand)?;
        match (self.base_name(&ty), self.method(&ty, "show", false)) {
            (Some("String"), _) => Ok(value),
            (Some("List" | "Maybe"), Some(def)) => {
                let each = self.template_function("show", &ty.args[1..], |this, item| {
                    this.show_within(Operand::Value(item[0].clone()), outer)
                })?;
                self.call(def, vec![each, value])
            }
            (_, Some(def)) if def != self.def => self.call(def, vec![value]),
            _ if ty.head == Head::Pair => {
                let (mut texts, mut rest) = (vec![self.string("(")], value);
                while self.known(&rest.ty).head == Head::Pair {
                    let [first, second] = self.unpair(rest)?;
                    texts.extend([self.show_within(Operand::Value(first), outer)?, self.string(", ")]);
                    rest = second;
                }
                texts.extend([self.show_within(Operand::Value(rest), outer)?, self.string(")")]);
                self.joined(texts)
            }
            _ if self.constructors(&ty).is_empty() || outer.iter().any(|outer| outer.head == ty.head) => {
                Err(self.wrong_kind("a value that can be shown", &ty).help("define `show` under its type's name"))
            }
            _ => self.show_constructors(value, &[outer, &[ty]].concat()),
        }
    }

    fn show_tensor(&mut self, view: Value<'s>, is_abridged: &Value<'s>, outer: &[Ty]) -> Result<Value<'s>> {
        let is_last = self.ranked(&view.ty)?.1 == 1;
        let each = |this: &mut Self, item| {
            if is_last {
                this.show_within(Operand::Value(item), outer)
            } else {
                this.show_tensor(item, is_abridged, outer)
            }
        };
        let (Indexed { function, env }, count) = self.along(view, each)?;
        self.base("Range.show", [function, env, count, is_abridged.clone()])
    }

    /// `Name{a, b}`
    fn show_constructors(&mut self, value: Value<'s>, outer: &[Ty]) -> Result<Value<'s>> {
        let (constructors, result) = (self.constructors(&value.ty), self.temporary(self.string_type()));
        let arms = self.branches(constructors.len(), |this, position| {
            let (constructor, mut patterns) = (constructors[position], Vec::new());
            let mut texts = vec![this.string(&format!("{}{{", this.text(this.book().constructor(constructor).span)))];
            for ty in this.field_types(constructor, &value.ty)? {
                let field = this.temporary(ty);
                texts.extend((!patterns.is_empty()).then(|| this.string(", ")));
                texts.push(this.show_within(Operand::Value(this.value_of(field)), outer)?);
                patterns.push(Pattern::Var(field));
            }
            texts.push(this.string("}"));
            this.joined(texts).map(|text| this.set(result, text))?;
            Ok(vec![Pattern::Construct(constructor, patterns)])
        })?;
        let arms = arms.into_iter().map(|(block, patterns)| (patterns, block)).collect();
        self.push(Statement::Match { span: self.at, scrutinees: vec![value], arms });
        Ok(self.value_of(result))
    }

    pub(super) fn format(&mut self, pieces: &[Piece<'s>]) -> Result<Value<'s>> {
        let text = |piece: &Piece<'s>| match *piece {
            Piece::Text(codes) => Ok(Value { form: Form::String(codes), ..self.string("") }),
            Piece::Value(expr, specifier) => {
                let operand = self.view_argument(expr, None)?;
                self.at(expr.span, |this| this.formatted(operand, specifier))
            }
        };
        pieces.iter().map(text).collect::<Result<_>>().and_then(|texts| self.joined(texts))
    }

    fn formatted(&mut self, operand: Operand<'s>, specifier: Specifier) -> Result<Value<'s>> {
        let Specifier { span, fill, align, has_plus, has_zeros, width, separator, precision, style } = specifier;
        if width.max(precision) > Some(WIDEST) {
            return Err(Problem::Malformed("a width or a precision is at most 10000").at(span));
        }
        let number = self.known(operand.ty()).number().filter(|&number| number != Number::Char);
        let mut text = self.digits(operand, number, specifier)?;
        if (has_plus || separator.is_some()) && number.is_none() {
            return Err(Problem::Malformed("`+`, `,` and `_` are for numbers").at(span));
        }
        if has_plus {
            text = self.base("Format.plus", [text])?;
        }
        let pads_digits = has_zeros && align.is_none() && number.is_some();
        let width = self.u32(width.unwrap_or(0));
        if let Some(separator) = separator {
            let base = self.u32(if matches!(style, Some('x' | 'X' | 'o' | 'b')) { 16 } else { 10 });
            let padded = if pads_digits { width.clone() } else { self.u32(0) };
            text =
                self.base("Format.group_zeros", [text, self.number(Number::Char, separator.into()), base, padded])?;
        }
        let fill = self.number(Number::Char, fill.unwrap_or(if has_zeros { '0' } else { ' ' }).into());
        match align.unwrap_or(if number.is_some() { '>' } else { '<' }) {
            _ if width.literal() == Some(0) => Ok(text),
            _ if pads_digits => self.base("Format.zeros", [text, width]),
            '<' => self.base("Format.left", [text, width, fill]),
            '>' => self.base("Format.right", [text, width, fill]),
            _ => self.base("Format.centre", [text, width, fill]),
        }
    }

    /// A value in its style and at its precision, before any padding.
    fn digits(&mut self, operand: Operand<'s>, number: Option<Number>, specifier: Specifier) -> Result<Value<'s>> {
        let Specifier { span, precision, style, .. } = specifier;
        let is_float = number.is_some_and(Number::is_float);
        let style = style.or(precision.filter(|_| is_float).map(|_| 'g')).unwrap_or('s');
        match (style, number) {
            ('s', Some(_)) | ('d' | 'x' | 'X' | 'o' | 'b', _) if precision.is_some() => {
                Err(Problem::Malformed("an integer has no precision")
                    .at(span)
                    .help("for a fraction, add the style `f`"))
            }
            ('s', _) => {
                let text = self.show(operand)?;
                precision.map_or(Ok(text.clone()), |length| {
                    self.base("String.take", [text, self.number(Number::Nat, length.into())])
                })
            }
            ('f' | 'e' | 'g' | '%', Some(_)) => {
                let mut wide = self.owned(operand).and_then(|value| self.convert(value, Number::F64))?;
                if style == '%' {
                    wide = self.verb("mul", [wide, self.number(Number::F64, 100f64.to_bits())])?;
                }
                let name = ["Format.exponent", "Format.general"]
                    .into_iter()
                    .zip(['e', 'g'])
                    .find(|&(_, own)| own == style)
                    .map_or("Format.fixed", |(name, _)| name);
                let text = self.base(name, [wide, self.u32(precision.unwrap_or(PRECISION))])?;
                self.joined([text].into_iter().chain((style == '%').then(|| self.string("%"))).collect())
            }
            ('f' | 'e' | 'g' | '%', None) => Err(self.wrong_kind("a number, for this format", operand.ty())),
            _ if is_float || (number.is_none() && *operand.ty() != self.bool_type()) => Err(self
                .wrong_kind("an integer, for this format", operand.ty())
                .help("the styles for a float are `f`, `e` and `g`")),
            _ => {
                let (name, wide) = if number.is_some_and(Number::is_signed) {
                    ("Format.signed_radix", Number::I64)
                } else {
                    ("Format.radix", Number::U64)
                };
                let wide = self.owned(operand).and_then(|value| self.convert(value, wide))?;
                let base = [('d', 10), ('o', 8), ('b', 2)]
                    .into_iter()
                    .find(|&(own, _)| own == style)
                    .map_or(16, |(_, base)| base);
                let text = self.base(name, [wide, self.u32(base)])?;
                if style == 'X' { self.base("String.to_upper", [text]) } else { Ok(text) }
            }
        }
    }
}
