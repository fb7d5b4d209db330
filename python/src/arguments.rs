//! From Python's objects to a call's arguments.

use bend_driver::Scalar;
use bend_driver::call::{Arguments, Refusal, Value, Walk, wanted_dtype};
use bend_driver::interface::{Data, Param, Signature, Type, Variant};
use pyo3::exceptions::{PyException, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::borrowed::Borrowed;
use crate::dtypes::Dtypes;

pub struct Converter<'a, 'py> {
    signature: &'a Signature,
    dtypes: &'a Dtypes,
    pub arguments: Arguments<'a>,
    /// In the order in which `arguments` numbers them.
    pub arrays: Vec<Borrowed<'py>>,
    pub walk: Walk<Bound<'py, PyAny>>,
}

/// Why a part of an argument cannot be converted.
pub struct Mistake {
    /// From the parameter to the part, such as `[2].x`.
    path: String,
    cause: Cause,
}

enum Cause {
    Refused(Refusal),
    Overflow(String),
    /// The object's own code raised it.
    Raised(PyErr),
}

impl From<Refusal> for Mistake {
    fn from(refusal: Refusal) -> Mistake {
        Mistake { path: String::new(), cause: Cause::Refused(refusal) }
    }
}

impl From<PyErr> for Mistake {
    fn from(error: PyErr) -> Mistake {
        Mistake { path: String::new(), cause: Cause::Raised(error) }
    }
}

impl Mistake {
    fn within(self, step: &str) -> Mistake {
        Mistake { path: format!("{step}{}", self.path), ..self }
    }
}

fn must_be(wanted: &str, object: &Bound<PyAny>) -> Mistake {
    let found = object.get_type().name().map_or_else(|_| "another".into(), |name| name.to_string());
    Refusal::Type(format!("must be {wanted}, not {found}")).into()
}

impl<'a, 'py> Converter<'a, 'py> {
    pub fn new(signature: &'a Signature, dtypes: &'a Dtypes) -> Self {
        Converter { signature, dtypes, arguments: Arguments::new(signature), arrays: Vec::new(), walk: Walk::default() }
    }

    pub fn add(&mut self, param: &Param, object: &Bound<'py, PyAny>) -> PyResult<()> {
        let (py, def) = (object.py(), &self.signature.name);
        let value = self.whole(&param.ty, object).map_err(|Mistake { path, cause }| {
            let about = |clause: &str| format!("{def}(): `{}{path}` {clause}", param.name);
            match cause {
                Cause::Refused(Refusal::Type(clause)) => PyTypeError::new_err(about(&clause)),
                Cause::Refused(Refusal::Value(clause)) => PyValueError::new_err(about(&clause)),
                Cause::Overflow(clause) => PyOverflowError::new_err(about(&clause)),
                Cause::Raised(error) if !error.is_instance_of::<PyException>(py) => error,
                Cause::Raised(error) => {
                    let outer = PyTypeError::new_err(about(&format!("cannot be passed: {}", error.value(py))));
                    outer.set_cause(py, Some(error));
                    outer
                }
            }
        })?;
        self.arguments.values.push(value);
        Ok(())
    }

    fn whole(&mut self, ty: &Type, object: &Bound<'py, PyAny>) -> Result<Value, Mistake> {
        let (value, signature) = (self.value(ty, object)?, self.signature);
        while let Some((key, node)) = self.walk.resume() {
            if self.walk.is_in_a_circle(|a, b| a.is(b)) {
                return Err(Refusal::circle().into());
            }
            // A second dot stands for the way to it.
            let way = if matches!(ty, Type::Recursive(..)) && self.walk.depth() == 1 { "" } else { "." };
            let converted = self.value(&signature.recursive[&key], &node).map_err(|mistake| mistake.within(way))?;
            self.walk.finish(converted);
        }
        Ok(value)
    }

    fn value(&mut self, ty: &Type, object: &Bound<'py, PyAny>) -> Result<Value, Mistake> {
        Ok(match ty {
            Type::Unit | Type::Maybe(_) if object.is_none() => Value::Items(Vec::new()),
            Type::Unit => return Err(must_be("None", object)),
            Type::Maybe(ty) => Value::Items(vec![self.value(ty, object)?]),
            Type::Bool => Value::Bits(object.extract::<bool>().map_err(|_| must_be("a bool", object))?.into()),
            &Type::Number(scalar) => Value::Bits(bits(scalar, object)?),
            Type::String => {
                Value::String(object.cast::<PyString>().map_err(|_| must_be("a str", object))?.to_str()?.into())
            }
            Type::Tuple(types) => {
                let parts = parts(object, types.len()).ok_or_else(|| must_be("a tuple", object))??;
                Value::Items(self.items(types.iter().zip(parts.into_iter().map(Ok)))?)
            }
            Type::List(ty) => {
                let is_other = object.is_instance_of::<PyString>() || object.is_instance_of::<PyDict>();
                let elements = object.try_iter().ok().filter(|_| !is_other).ok_or_else(|| must_be("a list", object))?;
                Value::Items(self.items(elements.map(|element| (&**ty, element)))?)
            }
            Type::Data(data) => self.data(data, object)?,
            &Type::Recursive(key, _) => {
                // Here the field that holds it can still be named.
                if let Type::Data(data) = &self.signature.recursive[&key] {
                    variant_of(data, object)?;
                }
                self.walk.defer(key, object.clone())
            }
            Type::Tensor(tensor) => {
                let wanted = || must_be(&format!("an array of {}", wanted_dtype(tensor)), object);
                let borrowed = Borrowed::from(object)?.ok_or_else(wanted)?;
                let has = |wanted| object.getattr_opt("dtype")?.map_or(Ok(false), |dtype| dtype.eq(wanted));
                let description = borrowed.description(self.dtypes.of(tensor).map_or(Ok(false), has)?)?;
                // SAFETY: the converter keeps what it has borrowed until the call has returned.
                let value = unsafe { self.arguments.add_array(tensor, description) }?;
                self.arrays.push(borrowed);
                value
            }
        })
    }

    fn items<'t>(
        &mut self,
        items: impl Iterator<Item = (&'t Type, PyResult<Bound<'py, PyAny>>)>,
    ) -> Result<Vec<Value>, Mistake> {
        let item = |(index, (ty, item)): (usize, (&Type, PyResult<Bound<'py, PyAny>>))| {
            self.value(ty, &item?).map_err(|mistake| mistake.within(&format!("[{index}]")))
        };
        items.enumerate().map(item).collect()
    }

    fn data(&mut self, data: &Data, object: &Bound<'py, PyAny>) -> Result<Value, Mistake> {
        let index = variant_of(data, object)?;
        let variant = &data.variants[index];
        let field = |((name, ty), field): (&(String, Type), Bound<'py, PyAny>)| {
            self.value(ty, &field).map_err(|mistake| mistake.within(&format!(".{name}")))
        };
        let fields = variant.fields.iter().zip(fields(variant, object)?).map(field);
        Ok(Value::Variant(index, fields.collect::<Result<_, _>>()?))
    }
}

/// A class is known by its name, so that one module's results may be another's arguments.
fn variant_of(data: &Data, object: &Bound<PyAny>) -> Result<usize, Mistake> {
    let class = if object.is_none() { "None".into() } else { object.get_type().name()?.to_string() };
    let names = || data.variants.iter().map(|variant| variant.name.as_str()).collect::<Vec<_>>().join(" or ");
    let index = data.variants.iter().position(|variant| variant.name == class);
    index.or((data.variants.len() == 1).then_some(0)).ok_or_else(|| must_be(&names(), object))
}

/// Nothing, unless it is a tuple or a list.
fn parts<'py>(object: &Bound<'py, PyAny>, count: usize) -> Option<Result<Vec<Bound<'py, PyAny>>, Mistake>> {
    let of_tuple = object.cast::<PyTuple>().map(|tuple| tuple.iter().collect::<Vec<_>>());
    let parts = of_tuple.or_else(|_| object.cast::<PyList>().map(|list| list.iter().collect())).ok()?;
    let miscounted = Some(parts.len()).filter(|&found| found != count);
    Some(
        miscounted
            .map_or(Ok(parts), |found| Err(Refusal::Type(format!("must have {count} parts, not {found}")).into())),
    )
}

/// From a plain tuple, a dict, or attributes.
fn fields<'py>(variant: &Variant, object: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>, Mistake> {
    // A named tuple may have them in another order.
    if (object.is_exact_instance_of::<PyTuple>() || object.is_instance_of::<PyList>())
        && let Some(parts) = parts(object, variant.fields.len())
    {
        return parts;
    }
    let field = |(name, _): &(String, Type)| {
        let found = object.cast::<PyDict>().map_or_else(|_| object.getattr_opt(name), |dict| dict.get_item(name))?;
        found.ok_or_else(|| Refusal::Type(format!("must be a {}, and has no field `{name}`", variant.name)).into())
    };
    variant.fields.iter().map(field).collect()
}

fn bits(scalar: Scalar, object: &Bound<PyAny>) -> Result<u64, Mistake> {
    let overflow = || Mistake { path: String::new(), cause: Cause::Overflow(format!("does not fit in {scalar:?}")) };
    let failed = |wanted, error: PyErr| match error.is_instance_of::<PyOverflowError>(object.py()) {
        true => overflow(),
        false => must_be(wanted, object),
    };
    let float = || object.extract::<f64>().map_err(|error| failed("a float", error));
    let (width, is_signed) = match scalar {
        Scalar::F32 => return Ok((float()? as f32).to_bits().into()),
        Scalar::F64 => return Ok(float()?.to_bits()),
        Scalar::Char => return object.extract::<char>().map(u64::from).map_err(|_| must_be("one character", object)),
        Scalar::U8 | Scalar::Flag => (8, false),
        Scalar::U16 | Scalar::I16 => (16, scalar == Scalar::I16),
        Scalar::U32 | Scalar::I32 | Scalar::Enum | Scalar::Case => (32, scalar == Scalar::I32),
        Scalar::Nat => (48, false),
        Scalar::U64 | Scalar::I64 => (64, scalar == Scalar::I64),
    };
    let number =
        if is_signed { object.extract::<i64>().map(i128::from) } else { object.extract::<u64>().map(i128::from) };
    let number = number.map_err(|error| failed("an int", error))?;
    let least = if is_signed { -1 << (width - 1) } else { 0 };
    if (least..least + (1 << width)).contains(&number) {
        Ok((number & ((1 << width) - 1)) as u64)
    } else {
        Err(overflow())
    }
}
