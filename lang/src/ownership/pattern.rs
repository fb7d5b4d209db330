//! Values as they cross a call, with cuts and loans numbered in a standard order.
//!
//! Calls whose arguments lie alike have equal patterns, and so share a summary. A cut that the callee made becomes a
//! new one for the caller at each call, so that a split which runs twice gives different regions.

use rustc_hash::FxHashMap;

use super::loans::Loans;
use super::region::{Cut, Cuts, Region};
use super::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub values: Vec<Value>,
    pub cuts: Cuts,
}

/// What a pattern's cuts and loans are to a caller.
pub(super) struct Binding {
    cuts: Vec<Cut>,
    loans: Loans,
}

impl Pattern {
    /// If it `hides_edges` it does not say which parts lie at the end of an axis. A nest that splits each of several axes
    /// would have a pattern for every face, edge and corner.
    pub fn of_arguments(values: &[Value], cuts: &Cuts, hides_edges: bool) -> (Pattern, Binding) {
        let loans = Loans::of(values);
        let (pattern, cuts) = Pattern::extending(Cuts::new(), values, cuts, hides_edges, |held| held.ranked_in(loans));
        (pattern, Binding { cuts, loans })
    }

    /// A result of the context that has these arguments. Their cuts keep their numbers.
    pub fn of_result(&self, result: &Value, cuts: &Cuts) -> Pattern {
        Pattern::extending(self.cuts.clone(), std::slice::from_ref(result), cuts, false, |held| held).0
    }

    /// Also gives, for each of the pattern's cuts, the one of `from` that it stands for.
    fn extending(
        mut cuts: Cuts,
        values: &[Value],
        from: &Cuts,
        hides_edges: bool,
        loans: impl Fn(Loans) -> Loans,
    ) -> (Pattern, Vec<Cut>) {
        let mut originals: Vec<_> = cuts.all().collect();
        let mut numbers: FxHashMap<_, _> = cuts.all().map(|cut| ((cut, false), cut)).collect();
        let mut number = |cut, is_edge| {
            *numbers.entry((cut, is_edge && hides_edges)).or_insert_with(|| {
                originals.push(cut);
                cuts.fresh()
            })
        };
        let mut renumber = |region: Region| region.map_with_edges(&mut number);
        let values = values.iter().map(|value| value.rename(&mut renumber, &loans)).collect();
        for (cut, &original) in cuts.all().zip(&originals) {
            let own = |cut| numbers.get(&(cut, false)).copied();
            let range = from.halved_by(original).and_then(|[start, end]| Some([own(start)?, own(end)?]));
            cuts.set_halved_by(cut, range);
        }
        (Pattern { values, cuts }, originals)
    }
}

impl Binding {
    /// For a context's own summary, inside that context.
    pub fn identity(arguments: &Pattern) -> Binding {
        Binding { cuts: arguments.cuts.all().collect(), loans: Loans::of(&arguments.values) }
    }

    pub fn loans(&self, loans: Loans) -> Loans {
        loans.chosen_from(self.loans)
    }

    /// A result in the caller's terms.
    pub fn import(&self, result: &Pattern, cuts: &mut Cuts) -> Value {
        let made = || result.cuts.all().skip(self.cuts.len());
        let meanings: Vec<_> = self.cuts.iter().copied().chain(made().map(|_| cuts.fresh())).collect();
        let meaning = |cut: Cut| meanings[cut.0 as usize];
        for cut in made() {
            cuts.set_halved_by(meaning(cut), result.cuts.halved_by(cut).map(|range| range.map(meaning)));
        }
        result.values[0].rename(&mut |region| region.map(meaning), &|held| self.loans(held))
    }
}
