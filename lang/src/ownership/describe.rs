//! Regions and doubts in words, with the program's own names.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::region::{Misfit, Region, Way};
use super::solution::Solution;
use super::solve::ContextId;
use super::trace::{Doubt, Event, Operand, Origin, Trace};
use crate::typed::{Body, DefId, Program, Site, Var};

/// How many steps of a region's history one phrase tells.
const STEPS: u32 = 3;

/// Speaks of one context.
pub(super) struct Words<'a> {
    solution: &'a Solution<'a>,
    id: ContextId,
    def: DefId,
    body: Rc<Body>,
    pub trace: &'a Trace,
}

pub(super) fn is_written(name: &str) -> bool {
    name != "_"
}

/// An instance goes by the name of its template.
pub(super) fn def_name(program: &dyn Program, def: DefId) -> String {
    program.signature(def).declared_name().to_owned()
}

/// `a`, `a and b`, `a, b and c`.
pub(super) fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

impl<'a> Words<'a> {
    pub fn new(solution: &'a Solution<'a>, id: ContextId) -> Self {
        let context = &solution.contexts[id.0];
        let def = context.key.routine.def;
        Words { solution, id, def, body: solution.program.body(def), trace: &context.trace }
    }

    pub fn variable(&self, variable: Var) -> String {
        format!("`{}`", self.body.variables[variable.0 as usize].name)
    }

    fn written(&self, variable: Option<Var>) -> Option<String> {
        variable
            .filter(|variable| is_written(&self.body.variables[variable.0 as usize].name))
            .map(|variable| self.variable(variable))
    }

    fn name(&self, region: Region) -> Option<String> {
        self.written(self.trace.names.get(&region).copied())
    }

    fn origin(&self, region: Region) -> Origin {
        self.trace.origins.get(&region).copied().unwrap_or(Origin::Unknown)
    }

    /// What the variables that are bound at this place own.
    pub fn owned_by(&self, binder: Site) -> impl Iterator<Item = String> {
        let is_wanted =
            move |view: &&Operand| view.variable.is_some_and(|own| self.body.variables[own.0 as usize].site == binder);
        self.trace.views.iter().filter(is_wanted).map(|view| match self.origin(view.region) {
            Origin::Given(own) if Some(own) == view.variable => "Owns the view that the caller gives it.".to_owned(),
            _ => format!("Owns {}.", self.region(view.region)),
        })
    }

    /// Where a region comes from.
    pub fn region(&self, region: Region) -> String {
        self.history(region, STEPS)
    }

    fn history(&self, region: Region, steps: u32) -> String {
        let told = |region| if steps == 0 { "another view".to_owned() } else { self.history(region, steps - 1) };
        let named = |region| self.name(region).unwrap_or_else(|| told(region));
        match self.origin(region) {
            Origin::Given(holder) => {
                let held = || self.written(Some(holder)).map(|holder| format!("a view in {holder}"));
                self.name(region).or_else(held).unwrap_or_else(|| "an argument".to_owned())
            }
            Origin::Part(whole, way, side) => {
                let parts = match way {
                    Way::Halves => ["lower half", "upper half"],
                    Way::Along | Way::Axis(_) => ["first part", "second part"],
                    Way::Rows => ["top rows", "bottom rows"],
                    Way::Columns => ["left columns", "right columns"],
                };
                let axis = if let Way::Axis(axis) = way { format!(" on axis {axis}") } else { String::new() };
                format!("the {}{axis} of {}", parts[side], named(whole))
            }
            Origin::Within(whole) => format!("a part of {}", named(whole)),
            Origin::Joined(first, second) => format!("{} rejoined with {}", named(first), named(second)),
            Origin::Either(..) => {
                let mut phrases: Vec<_> = self.alternatives(region).into_iter().map(told).collect();
                let mut seen = FxHashSet::default();
                phrases.retain(|phrase| seen.insert(phrase.clone()));
                format!("{}{}", if phrases.len() > 1 { "either " } else { "" }, phrases.join(" or "))
            }
            Origin::Result(def) if def == self.def => "a view from the recursive call".to_owned(),
            Origin::Result(def) => format!("a view from `{}`", def_name(self.solution.program, def)),
            Origin::New => "a new block".to_owned(),
            Origin::Cloned => "a clone".to_owned(),
            Origin::Thawed => "a thawed view".to_owned(),
            Origin::Reshaped => "a reshaped part of a tensor".to_owned(),
            Origin::Unproved(site) => format!("a possible copy made at {}", self.place(site)),
            Origin::Unsafe => "a view that `@unsafe` code may share".to_owned(),
            Origin::Unknown => "a view of unknown origin".to_owned(),
        }
    }

    /// The regions, each from one path, that a merged one stands for.
    fn alternatives(&self, region: Region) -> Vec<Region> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![region]);
        while let Some(region) = pending.pop() {
            match self.origin(region) {
                _ if !seen.insert(region) => {}
                Origin::Either(first, second) => pending.extend([second, first]),
                _ => found.push(region),
            }
        }
        found
    }

    /// By its name alone, if it has one.
    fn short(&self, operand: Operand) -> String {
        self.written(operand.variable).unwrap_or_else(|| self.region(operand.region))
    }

    /// The views that one variable holds: by its name, and by their origins if those say more.
    pub fn operands(&self, operands: &[Operand]) -> String {
        let mut origins: Vec<_> = operands.iter().map(|operand| self.region(operand.region)).collect();
        origins.dedup();
        match [self.written(operands[0].variable).unwrap_or_else(|| list(&origins)), list(&origins)] {
            [short, long] if short == long => short,
            [short, long] => format!("{short} ({long})"),
        }
    }

    /// The file is left out if it is this def's.
    fn place(&self, site: Site) -> String {
        let sources = self.solution.sources;
        let home = sources.file(self.solution.program.signature(self.def).site.0).map(|file| file.start);
        match sources.position(site.0) {
            Some((file, line, _)) if Some(file.start) == home => format!("line {line}"),
            Some((file, line, _)) => format!("{}:{line}", file.name),
            None => "a place that the program did not write".to_owned(),
        }
    }

    /// Why a join or a loan copies nothing, or why it may. For `Array.fork`, which handles alias.
    pub fn reason(&self, event: &Event) -> String {
        match *event {
            Event::Join([first, second], Ok(whole)) => {
                let sides = format!("{} and {}", self.short(first), self.short(second));
                match self.origin(whole) {
                    Origin::Joined(..) if self.is_given(first) && self.is_given(second) => {
                        format!("in every call, {sides} lie side by side")
                    }
                    Origin::Joined(..) => format!("{sides} lie side by side"),
                    _ => format!("{sides} are the parts of {}", self.name(whole).unwrap_or_else(|| self.region(whole))),
                }
            }
            Event::Join(sides, Err(Doubt::Misfit(misfit))) => {
                let [first, second] = sides.map(|side| self.operands(&[side]));
                let why = match misfit {
                    Misfit::Swapped => format!("the sides are swapped: {first} lies after {second}"),
                    Misfit::Apart => format!("{first} is not known to end where {second} starts"),
                    Misfit::Unequal => format!("{first} and {second} touch, but are not the halves of one array"),
                };
                if sides.into_iter().any(|side| self.is_given(side)) { why + &self.circumstance() } else { why }
            }
            Event::Join(_, Err(Doubt::FrozenSides)) => {
                "`FNode` thaws its sides, which others may still read".to_owned()
            }
            Event::Join(_, Err(Doubt::ComputedAxis)) => "its axis is not a literal".to_owned(),
            Event::PutBack(whole, None) => {
                format!("the call gives back the part of {} that it gets", self.short(whole))
            }
            Event::PutBack(whole, Some(Doubt::OtherPart)) => {
                format!("the call is not known to give back the part of {} that it gets", self.short(whole))
            }
            Event::SharedThaw => "another reader of the frozen cells may be alive, and keeps them".to_owned(),
            Event::Loan(lent, None) => format!("no reader of {} outlives the loan", self.short(lent)),
            Event::Loan(lent, Some(Doubt::ReaderInResult)) => {
                format!("the borrower's result may hold a reader of {}", self.short(lent))
            }
            Event::Loan(lent, Some(Doubt::ReaderInSharedCell)) => {
                format!("a reader of {} may be left in an array that `@unsafe` code shares", self.short(lent))
            }
            Event::Alias(shared, handles) => {
                let names = handles.map(|handle| self.name(handle).unwrap_or_else(|| "a handle".to_owned()));
                format!("{} are the same cells as {}", list(&names), self.short(shared))
            }
            _ => "nothing is proved in an `@unsafe` def".to_owned(),
        }
    }

    /// Whether another handle may have the same cells. A split makes its parts exclusive, so they never do.
    pub fn may_be_shared(&self, operand: Operand) -> bool {
        let is_exclusive = matches!(self.origin(operand.region), Origin::Part(..) | Origin::New | Origin::Cloned);
        self.solution.program.signature(self.def).is_unsafe || (self.solution.has_unsafe && !is_exclusive)
    }

    fn is_given(&self, operand: Operand) -> bool {
        matches!(self.origin(operand.region), Origin::Given(_))
    }

    /// The call that gave this context its arguments.
    fn circumstance(&self) -> String {
        let def_of = |id: ContextId| self.solution.contexts[id.0].key.routine.def;
        let mut calls = self.solution.reach.path_to(self.id).filter_map(|(caller, site)| Some((def_of(caller), site?)));
        match calls.next() {
            _ if self.solution.contexts[self.id.0].key.routine.lambda.is_some() => String::new(),
            Some((def, site)) => {
                format!(", in the call from `{}` at {}", def_name(self.solution.program, def), self.place(site))
            }
            None => format!(", and no call of `{}` shows it", def_name(self.solution.program, self.def)),
        }
    }
}
