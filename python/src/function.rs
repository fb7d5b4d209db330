//! A def, as something that Python calls.

use std::sync::Arc;

use bend_driver::Module;
use bend_driver::interface::{Passing, Signature};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arguments::Converter;
use crate::dtypes::Dtypes;
use crate::results::Builder;
use crate::{exception, warn};

/// What the functions of one program have in common.
pub struct Shared {
    pub module: Module,
    /// Of the constructors, by name.
    pub classes: Py<PyDict>,
    pub dtypes: Dtypes,
    pub ndarray: Py<PyAny>,
    pub helpers: Py<PyModule>,
}

/// A def of a Bend program. It is compiled when it is first called.
#[pyclass(frozen, module = "bend")]
pub struct Function {
    pub shared: Arc<Shared>,
    pub def: usize,
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*positional, **named))]
    fn __call__<'py>(
        &self,
        positional: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, signature) = (positional.py(), self.signature());
        self.expect_no_other(positional.len(), named)?;
        let mut converter = Converter::new(signature, &self.shared.dtypes);
        for (index, param) in signature.params.iter().enumerate() {
            let object = match named {
                _ if index < positional.len() => Some(positional.get_item(index)?),
                Some(named) => named.get_item(&param.name)?,
                None => None,
            };
            converter
                .add(param, &object.ok_or_else(|| self.misuse(&format!("needs the argument `{}`", param.name)))?)?;
        }
        converter.arguments.nodes = std::mem::take(&mut converter.walk.nodes);
        if signature.is_action {
            self.shared.helpers.call_method0(py, "flush_streams")?;
        }
        let (arguments, mut raised, mut warnings) = (&converter.arguments, None, Vec::new());
        let outcome = py.detach(|| {
            let mut should_stop = || {
                raised = is_main_thread().then(|| Python::attach(|py| py.check_signals().err())).flatten();
                raised.is_some()
            };
            let mut warn = |warning: &str| warnings.push(warning.to_owned());
            self.shared.module.call(self.def, arguments, Some(&mut should_stop), &mut warn)
        });
        // Ctrl-C at a terminal also ends a C compiler, whose failure is then not the news.
        let answer =
            outcome.map_err(|error| raised.or_else(|| py.check_signals().err()).unwrap_or_else(|| exception(error)))?;
        warn(py, warnings, 1)?;
        Builder { py, shared: &self.shared, given: &converter.arrays, nodes: Vec::new() }.answer(signature, answer)
    }

    #[getter]
    fn __name__(&self) -> &str {
        &self.signature().name
    }

    fn __repr__(&self) -> String {
        let signature = self.signature();
        let written = signature
            .params
            .iter()
            .filter(|param| signature.tensors(&param.ty).iter().any(|it| it.passing == Passing::InPlace));
        let names = written.map(|param| param.name.as_str()).collect::<Vec<_>>().join(" and ");
        if names.is_empty() {
            format!("<Bend def {signature}>")
        } else {
            format!("<Bend def {signature}, which writes {names} in place>")
        }
    }
}

impl Function {
    fn signature(&self) -> &Signature {
        &self.shared.module.signatures()[self.def]
    }

    fn misuse(&self, clause: &str) -> PyErr {
        PyTypeError::new_err(format!("{}() {clause}; it is {}", self.signature().name, self.signature()))
    }

    fn expect_no_other(&self, positional: usize, named: Option<&Bound<PyDict>>) -> PyResult<()> {
        let params = &self.signature().params;
        if positional > params.len() {
            return Err(self.misuse(&format!("was given {positional} arguments, which is too many")));
        }
        for name in named.into_iter().flatten().map(|(name, _)| name.to_string()) {
            match params.iter().position(|param| param.name == name) {
                None => return Err(self.misuse(&format!("has no parameter `{name}`"))),
                Some(index) if index < positional => return Err(self.misuse(&format!("was given `{name}` twice"))),
                Some(_) => {}
            }
        }
        Ok(())
    }
}

/// Python handles signals on no other, so no other need wait for the interpreter.
fn is_main_thread() -> bool {
    // SAFETY: neither call touches memory.
    unsafe { libc::syscall(libc::SYS_gettid) == i64::from(libc::getpid()) }
}
