//! A Book's fused rules for the CPU.

use bend_net::Book;
use itertools::Itertools;

use crate::build::{self, Conventions};
use crate::ir::Module;
use crate::passes::{FIND_LOOPS, FOR_COMPILER, FOR_CPU, Optimiser, Pass};
use crate::print::{self, Lines};
use crate::report::{Remarks, Report};
use crate::{SUPPORT, Target};

pub struct Rules<'a> {
    book: &'a Book,
    pub module: Module,
    remarks: Remarks,
    /// The definitions that a closure may hold, and that are left to the reducer.
    reduced: Vec<u32>,
    /// If they launch kernels: how many scalars they keep on the device.
    device_scalars: Option<u32>,
}

impl<'a> Rules<'a> {
    pub fn new(book: &'a Book, target: &Target) -> Rules<'a> {
        Rules::after(book, target, &[FIND_LOOPS, FOR_CPU, FOR_COMPILER].concat())
    }

    /// As they are after just these passes.
    pub fn after(book: &'a Book, target: &Target, passes: &[Pass]) -> Rules<'a> {
        let conventions = Conventions::for_cpu(book);
        let mut module = build::module(&conventions, &[]);
        let mut optimiser = Optimiser {
            usual_entries: Some(build::usual_entries(&conventions)),
            lasting_entries: build::lasting_entries(book),
            ..Optimiser::new(target)
        };
        optimiser.run(&mut module, passes);
        let reduced = conventions.closure_targets().into_iter().filter(|&id| !conventions.is_fused(id));
        Rules {
            book,
            module,
            remarks: optimiser.remarks,
            reduced: reduced.map(|id| id.0).collect(),
            device_scalars: None,
        }
    }

    pub(crate) fn launching(book: &'a Book, module: Module, device_scalars: u32) -> Rules<'a> {
        Rules { book, module, remarks: Remarks::default(), reduced: Vec::new(), device_scalars: Some(device_scalars) }
    }

    /// What `run-c` compiles: the machine, and the rules.
    pub fn c_source(&self) -> String {
        let mut out = Lines::new(self.book.is_profiled);
        print::functions(&mut out, &self.module);
        print::rule_tables(&mut out, &self.module, self.book.defs.len(), self.reduced.iter().copied());
        let used = crate::primitives::used_primitives(Some(self.book), |_| true);
        let scalars = self.device_scalars.map(|count| format!("#define DEVICE_SCALARS {}", count.max(1)));
        let (header, rules) = (bend_machine::header(self.book.most_rank()), out.finish());
        let parts = [
            Some(include_str!("../c/linkage.h")),
            Some(&used),
            Some(&header),
            scalars.as_deref(),
            Some(include_str!("../c/native_base.h")),
            Some(SUPPORT),
            Some(include_str!("../c/native.h")),
            Some(include_str!("../c/scratch.h")),
            Some(include_str!("../c/sums.h")),
            Some(include_str!("../c/footprints.h")),
            Some(include_str!("../c/sweeps.h")),
            scalars.is_some().then_some(include_str!("../c/launch.h")),
            Some(&rules),
        ];
        parts.into_iter().flatten().join("\n")
    }

    pub fn report(&self) -> Report {
        Report::new(self.book, &self.remarks)
    }
}
