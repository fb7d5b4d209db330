//! Makes a failing program small, by simplifying the choices that it was generated from.

use std::time::{Duration, Instant};

use crate::generate::{Choices, Program, source};

/// The shortest program found in the time that still `fails`.
pub fn shrink(mut program: Program, patience: Duration, mut fails: impl FnMut(&Program) -> bool) -> Program {
    let deadline = Instant::now() + patience;
    let text = |program: &Program| source(std::slice::from_ref(program));
    let mut tried = std::collections::HashSet::new();
    loop {
        let before = text(&program).len();
        // The outermost parts first, since they are the largest.
        let mut paths = std::collections::VecDeque::from([Vec::new()]);
        while let Some(path) = paths.pop_front() {
            let Some(part) = part_at(&mut program.choices, &path).cloned() else { continue };
            let length = text(&program).len();
            let candidates =
                simpler(&part).into_iter().take_while(|_| Instant::now() < deadline).filter_map(|simpler| {
                    let mut choices = program.choices.clone();
                    *part_at(&mut choices, &path)? = simpler;
                    program.with_choices(choices)
                });
            let is_new = |candidate: &Program| {
                Some(text(candidate)).is_some_and(|text| text.len() < length && tried.insert(text))
            };
            match candidates.filter(is_new).find(&mut fails) {
                Some(smaller) => {
                    program = smaller;
                    paths.push_front(path);
                }
                None => paths.extend((0..part.parts.len()).map(|index| [&path[..], &[index]].concat())),
            }
        }
        if text(&program).len() == before {
            return program;
        }
    }
}

fn part_at<'a>(choices: &'a mut Choices, path: &[usize]) -> Option<&'a mut Choices> {
    path.iter().try_fold(choices, |choices, &index| choices.parts.get_mut(index))
}

/// Nothing at all, a part in place of the whole, or one lower pick.
fn simpler(choices: &Choices) -> Vec<Choices> {
    let mut simpler = vec![Choices::default()];
    simpler.extend(choices.parts.iter().cloned());
    for (index, &pick) in choices.picks.iter().enumerate().filter(|(_, pick)| **pick > 0) {
        simpler.extend([0, pick / 2, pick - 1].map(|lower| {
            let mut changed = choices.clone();
            changed.picks[index] = lower;
            changed
        }));
    }
    simpler
}
