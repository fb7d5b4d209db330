//! The extension module `bend._native`. The package around it, in `python/bend`, is what users see.

mod arguments;
mod borrowed;
mod dtypes;
mod function;
mod results;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use bend_driver::interface::{Signature, Type};
use bend_driver::{Backend, Context, DeviceChoice, LoadError, Options};
use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyRuntimeWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use self::dtypes::Dtypes;
use self::function::{Function, Shared};

pyo3::create_exception!(bend, Error, PyException, "A program could not be compiled or run.");
pyo3::create_exception!(bend, CheckError, Error, "The checker refused a program.");
pyo3::create_exception!(bend, FailStop, Error, "A call stopped itself, as it does at an index outside a tensor.");

fn exception(error: bend_driver::Error) -> PyErr {
    match error {
        bend_driver::Error::FailStop(message) => FailStop::new_err(message),
        bend_driver::Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        other => Error::new_err(other.to_string()),
    }
}

/// `level` counts the frames of Python up to the user's.
fn warn(py: Python, warnings: Vec<String>, level: u32) -> PyResult<()> {
    let warn =
        |warning| py.import("warnings")?.call_method1("warn", (warning, py.get_type::<PyRuntimeWarning>(), level));
    warnings.into_iter().try_for_each(|warning| warn(warning).map(drop))
}

/// A program's functions, the classes of its constructors, and the reasons why its other defs cannot be called.
type Contents<'py> = (Vec<Function>, Bound<'py, PyDict>, Vec<(String, String)>);

#[pyfunction]
fn load<'py>(
    py: Python<'py>,
    file: PathBuf,
    text: Option<String>,
    device: &str,
    threads: Option<usize>,
    max_memory: Option<u64>,
) -> PyResult<Contents<'py>> {
    let mut options = Options::default();
    (options.threads, options.max_memory) = (threads, max_memory);
    options.backend = match device {
        "cpu" => Backend::Fastest,
        "gpu" => Backend::Cuda(DeviceChoice::Gpu),
        "emulator" => Backend::Cuda(DeviceChoice::Emulator),
        _ => return Err(PyValueError::new_err(format!("device must be 'cpu', 'gpu' or 'emulator', not '{device}'"))),
    };
    let (module, warnings) = py.detach(|| {
        let warnings = Rc::<RefCell<Vec<String>>>::default();
        let heard = Rc::clone(&warnings);
        let context = Context::new(options, move |warning| heard.borrow_mut().push(warning.into()));
        (context.module(&file, text), warnings.take())
    });
    warn(py, warnings, 3)?;
    let module = module.map_err(|error| match error {
        LoadError::Refused(report) => CheckError::new_err(report.trim_end().to_owned()),
        LoadError::Platform(error) => exception(error),
    })?;
    let (helpers, classes, mut dtypes) = (py.import("bend._values")?, PyDict::new(py), Dtypes::default());
    module
        .signatures()
        .iter()
        .flat_map(Signature::types)
        .try_for_each(|ty| add_classes(&helpers, &classes, &mut dtypes, ty))?;
    let others = module.unexported().iter().map(|def| (def.name.clone(), def.reason.clone())).collect();
    let shared = Arc::new(Shared {
        module,
        classes: classes.clone().unbind(),
        dtypes,
        ndarray: py.import("numpy")?.getattr("ndarray")?.unbind(),
        helpers: helpers.unbind(),
    });
    let functions = (0..shared.module.signatures().len()).map(|def| Function { shared: Arc::clone(&shared), def });
    Ok((functions.collect(), classes, others))
}

fn add_classes(helpers: &Bound<PyModule>, classes: &Bound<PyDict>, dtypes: &mut Dtypes, ty: &Type) -> PyResult<()> {
    if let Type::Tensor(tensor) = ty
        && let (Type::Data(data), None) = (&*tensor.cell, dtypes.of(tensor))
    {
        add_classes(helpers, classes, dtypes, &tensor.cell)?;
        let dtype = dtypes.add(classes.py(), &tensor.cell)?;
        classes.as_any().get_item(&data.variants[0].name)?.setattr("dtype", dtype)?;
    }
    for variant in if let Type::Data(data) = ty { &data.variants[..] } else { &[] } {
        if !classes.contains(&variant.name)? {
            let fields: Vec<_> = variant.fields.iter().map(|(name, _)| name).collect();
            classes.set_item(&variant.name, helpers.call_method1("record_class", (&variant.name, fields))?)?;
        }
    }
    ty.parts().into_iter().try_for_each(|part| add_classes(helpers, classes, dtypes, part))
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{CheckError, Error, FailStop, Function, load};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
