//! An index outside a slice or a tile stops a run, and the model wraps it. So a call whose index the model finds outside
//! goes to a def of the prelude that wraps it first, and any other is written as it is.

use std::cell::RefCell;

use super::types::View;
use super::value::Value;

const MARK: char = '¤';

thread_local! {
    /// For each call of the program at hand, whether its index has been outside.
    static STRAYS: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
}

/// A call that takes indices into a view.
#[derive(Clone, Copy)]
pub(super) struct Indexing(Option<usize>);

impl Indexing {
    pub fn new(view: View) -> Indexing {
        let number = |strays: &mut Vec<bool>| {
            strays.push(false);
            strays.len() - 1
        };
        Indexing((!matches!(view, View::Array | View::Frozen)).then(|| STRAYS.with_borrow_mut(number)))
    }

    /// What stands before the def's name until [`resolve`].
    pub fn mark(self) -> String {
        self.0.map(|number| format!("{MARK}{number}{MARK}")).unwrap_or_default()
    }

    pub fn observe(self, view: &Value, indices: &[Value]) {
        let extents = if indices.len() == 2 { [view.rows(), view.columns()] } else { [view.cells().len(); 2] };
        let is_outside = indices.iter().zip(extents).any(|(index, extent)| index.index() >= extent);
        self.0.inspect(|&number| STRAYS.with_borrow_mut(|strays| strays[number] |= is_outside));
    }
}

pub(super) fn start_program() {
    STRAYS.take();
}

/// To follow the model's runs.
pub(super) fn resolve(text: &str) -> String {
    let strays = |number: &str| STRAYS.with_borrow(|strays| strays[number.parse::<usize>().expect("a call's number")]);
    let part = |(position, part)| match position % 2 {
        0 => part,
        _ if strays(part) => "wrapping.",
        _ => "",
    };
    text.split(MARK).enumerate().map(part).collect()
}
