//! A def's parameters and result, as its declaration writes them.

use super::{Book, Form, Quantity};
use crate::source::Span;
use crate::typed::DefId;

impl Book {
    /// Each parameter that the type of a def or a law names, and then its result, in the text that declares them.
    pub fn parameters(&self, def: DefId) -> Option<(Vec<(Span, String)>, &str)> {
        let function = self.def(def).function()?;
        let (mut ty, mut params) = (&function.ty, Vec::new());
        while let Form::Pi(binder, domain, result) = ty.form()
            && !binder.name.is_empty()
        {
            let mark = match binder.quantity {
                _ if params.len() < function.templates() => "~",
                Quantity::Erased => "-",
                Quantity::Once => "",
                Quantity::Many => "+",
            };
            let name = self.name(*binder);
            let is_bare = domain.span() == binder.name;
            let text =
                if is_bare { name.to_owned() } else { format!("{mark}{name}: {}", self.sources.text(domain.span())) };
            params.push((binder.name, text));
            ty = result;
        }
        Some((params, self.sources.text(ty.span())))
    }

    /// `name(x: A, y: B) -> R`, on one line.
    pub fn signature(&self, def: DefId) -> Option<String> {
        let (params, result) = self.parameters(def)?;
        let params: Vec<_> = params.into_iter().map(|(_, text)| text).collect();
        let text = format!("{}({}) -> {result}", self.sources.text(self.def(def).span), params.join(", "));
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
