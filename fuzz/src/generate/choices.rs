//! The generator's only source of variety. A program is a function of its choices, so to shrink one is to simplify
//! its choices, and whatever comes of that is well typed too. Zero is always the simplest choice.

use fastrand::Rng;

/// The choices for one part of a program. Each part within it has its own, so that changing one leaves the others be.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub picks: Vec<usize>,
    pub parts: Vec<Choices>,
}

pub(super) struct Chooser {
    /// Absent in a replay, where a choice that was not recorded is zero.
    random: Option<Rng>,
    /// For each open part, what is to be replayed and what has been chosen.
    open: Vec<(Choices, Choices)>,
}

impl Chooser {
    pub fn random(seed: u64) -> Chooser {
        Chooser { random: Some(Rng::with_seed(seed)), open: vec![Default::default()] }
    }

    pub fn replaying(choices: Choices) -> Chooser {
        Chooser { random: None, open: vec![(choices, Choices::default())] }
    }

    fn innermost(&mut self) -> &mut (Choices, Choices) {
        self.open.last_mut().expect("the whole program is a part")
    }

    fn choose(&mut self, fresh: impl FnOnce(&mut Rng) -> usize, mend: impl FnOnce(usize) -> usize) -> usize {
        let fresh = self.random.as_mut().map(fresh);
        let (recorded, chosen) = self.innermost();
        let pick = fresh.unwrap_or_else(|| mend(recorded.picks.get(chosen.picks.len()).copied().unwrap_or(0)));
        chosen.picks.push(pick);
        pick
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.choose(|random| random.usize(..bound), |pick| pick % bound)
    }

    /// An index whose weight is not zero.
    pub fn weighted(&mut self, weights: &[usize]) -> usize {
        let fresh = |random: &mut Rng| {
            let mut left = random.usize(..weights.iter().sum::<usize>());
            weights.iter().take_while(|&&weight| left.checked_sub(weight).map(|rest| left = rest).is_some()).count()
        };
        let allowed = |pick: &usize| weights.get(*pick).is_some_and(|&weight| weight > 0);
        self.choose(fresh, |pick| [pick].into_iter().chain(0..weights.len()).find(allowed).expect("one has weight"))
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.weighted(&[100 - percent, percent]) == 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn open(&mut self) {
        let (recorded, chosen) = self.innermost();
        let part = recorded.parts.get_mut(chosen.parts.len()).map(std::mem::take).unwrap_or_default();
        self.open.push((part, Choices::default()));
    }

    pub fn close(&mut self) {
        let (_, part) = self.open.pop().expect("a part is open");
        self.innermost().1.parts.push(part);
    }

    pub fn finish(mut self) -> Choices {
        std::mem::take(&mut self.innermost().1)
    }
}
