//! The run time inside a library from `bend build --library`. Only `driver/c/library.h` calls it.
//!
//! Contract: each pointer is of the type that `library.h` and `bend.h` give it, and is good.

mod layout;
mod values;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{ptr, slice};

use bend_driver::call::Refusal;
use bend_driver::{Context, Error, Module, Options, Unit, load_units};

type Units = Vec<Arc<Unit>>;

#[repr(u32)]
enum Kind {
    BadArgument = 1,
    FailStop,
    Interrupted,
    SystemError,
}

/// A `bend_error`, which its message follows.
#[repr(C)]
struct Report {
    kind: Kind,
    message: *const u8,
}

struct Failure(Kind, String);

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let kind = match error {
            Error::FailStop(_) => Kind::FailStop,
            Error::Interrupted => Kind::Interrupted,
            Error::Limit(_) | Error::Platform(_) => Kind::SystemError,
        };
        Failure(kind, error.to_string())
    }
}

/// A `bend_options`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Settings {
    threads: usize,
    max_memory: u64,
    should_stop: Option<unsafe extern "C" fn(*mut c_void) -> bool>,
    context: *mut c_void,
}

struct Handle {
    module: Module,
    settings: Settings,
}

fn report(work: impl FnOnce() -> Result<(), Failure>) -> *mut Report {
    let panicked = |_| Err(Failure(Kind::SystemError, "internal error: the run time panicked".into()));
    let Err(Failure(kind, text)) = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked) else {
        return ptr::null_mut();
    };
    let report = values::allocate(size_of::<Report>() + text.len() + 1).cast::<Report>();
    // SAFETY: there is room for both, and for the zero that is already after them.
    unsafe {
        let message = report.add(1).cast::<u8>();
        message.copy_from(text.as_ptr(), text.len());
        report.write(Report { kind, message });
    }
    report
}

/// The units last as long as the process, as the library does.
#[unsafe(no_mangle)]
unsafe extern "C" fn bend_load(bundles: *const u8, bytes: usize, units: &mut Option<Box<Units>>) -> *mut Report {
    report(|| {
        // SAFETY: by the contract.
        *units = Some(load_units(unsafe { slice::from_raw_parts(bundles, bytes) })?.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn bend_open(units: &Units, settings: Option<&Settings>, handle: &mut Option<Box<Handle>>) -> *mut Report {
    let (settings, mut options) = (settings.copied().unwrap_or_default(), Options::default());
    options.threads = Some(settings.threads).filter(|&threads| threads > 0);
    options.max_memory = Some(settings.max_memory).filter(|&bytes| bytes > 0);
    *handle = Some(Box::new(Handle { module: Context::new(options, |_| {}).module_of_units(units), settings }));
    ptr::null_mut()
}

#[unsafe(no_mangle)]
extern "C" fn bend_close(handle: Box<Handle>) {
    drop(handle);
}

/// After an error, the result is as it was.
#[unsafe(no_mangle)]
unsafe extern "C" fn bend_call(
    handle: Option<&Handle>,
    def: usize,
    places: *const *const u8,
    result: *mut u8,
) -> *mut Report {
    report(|| {
        let Handle { module, settings } =
            handle.ok_or_else(|| Failure(Kind::BadArgument, "`module` is null".into()))?;
        let signature = &module.signatures()[def];
        let refused = |(name, Refusal::Type(clause) | Refusal::Value(clause))| {
            Failure(Kind::BadArgument, format!("{}(): `{name}` {clause}", signature.name))
        };
        // SAFETY: by the contract.
        let arguments = unsafe { values::read_arguments(signature, places) }.map_err(refused)?;
        // SAFETY: by the contract.
        let mut should_stop = settings.should_stop.map(|ask| move || unsafe { ask(settings.context) });
        let answer = module.call(def, &arguments, should_stop.as_mut().map(|ask| ask as _), &mut |_| {})?;
        if !result.is_null() {
            // SAFETY: by the contract.
            unsafe { values::write_answer(signature, &arguments, answer, result) }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bend_free_result(units: &Units, def: usize, result: *mut u8) {
    if !result.is_null() {
        // SAFETY: by the contract.
        unsafe { values::free_answer(&units[0].exports()[def].signature, result) }
    }
}
