//! Blocks of C.

use std::fmt::{Display, Write};

use bend_net::Origin;

/// Indented text.
#[derive(Default)]
pub struct Lines {
    text: String,
    depth: usize,
    /// Whether [`Lines::attribute`] writes anything.
    is_profiled: bool,
}

impl Lines {
    pub fn new(is_profiled: bool) -> Lines {
        Lines { is_profiled, ..Lines::default() }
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

    /// Closes the definition of a type, or of a lambda.
    pub fn close_type(&mut self) {
        self.depth -= 1;
        self.line("};");
    }

    pub fn finish(self) -> String {
        self.text
    }
}
