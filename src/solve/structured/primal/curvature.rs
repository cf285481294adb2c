//! The Hessian over a working set: Gram matrices that follow the set and the weights, where they pay.

use super::amendment::Amendment;
use crate::linalg::{Dense, Digits, Lane, Lanes, Weights};
use crate::solve::structured::quadratic::Hessian;

/// The most entries that the Gram matrices may hold.
const LARGEST_GRAMS: usize = 16_000_000;
/// The relative change of a weight that a rough Gram matrix ignores, if it is dear.
const SLACK: f64 = 0.25;

/// `A'*diag(weights)*A` for each task, or one for all.
#[derive(Default)]
pub struct Curvature {
    /// The weights that were last asked for, and those that the Gram matrices stand for.
    wanted: Vec<Weights>,
    held: Vec<Weights>,
    /// Empty while the Hessian is implicit. Each may cover only the first columns.
    grams: Vec<Dense>,
    digits: Digits,
}

impl Curvature {
    pub fn is_explicit(&self) -> bool {
        !self.grams.is_empty()
    }

    pub fn hessian<'a>(&'a self, lanes: &'a Lanes<'a>) -> Hessian<'a> {
        if self.is_explicit() { Hessian::Explicit(&self.grams) } else { Hessian::Implicit(lanes, &self.wanted) }
    }

    /// Drops every column but the `kept` ones.
    pub fn keep(&mut self, kept: &[usize]) {
        self.grams.iter_mut().for_each(|gram| *gram = Hessian::Explicit(std::slice::from_ref(gram)).among(kept));
    }

    /// Takes new `weights`, and returns the work. The matrices are formed if that takes no more than the `budget`.
    pub fn weigh(&mut self, lanes: &Lanes<'_>, weights: Vec<Weights>, digits: Digits, budget: usize) -> usize {
        self.wanted = weights;
        let is_exact = self.is_explicit() && self.digits == Digits::All && self.held == self.wanted;
        let digits = if is_exact { Digits::All } else { digits };
        let amendments = self.amendments(lanes, digits).unwrap_or_else(|| {
            (self.held, self.digits, self.grams) = (self.wanted.clone(), digits, Vec::new());
            Vec::new()
        });
        let (size, known) = (lanes.len(), self.grams.first().map_or(0, Dense::nrows));
        let fresh = (self.held.len() * (size * size - known * known)) as f64 / (size * size).max(1) as f64;
        let work = (lanes.gram_work() as f64 * (fresh + amendments.iter().map(|own| own.share).sum::<f64>())) as usize;
        if work > budget || size * size * self.held.len() > LARGEST_GRAMS {
            self.grams.clear();
            return 0;
        }
        if size > known {
            self.grams.resize(self.held.len(), Dense::zeros(0, 0));
            self.grams.iter_mut().zip(&self.held).for_each(|(gram, held)| *gram = lanes.grow_gram(held, gram, digits));
        }
        for ((gram, held), amendment) in self.grams.iter_mut().zip(&mut self.held).zip(amendments) {
            if amendment.share > 0.0 {
                lanes.amend_gram(&amendment.changes, gram, digits);
                *held = amendment.weights;
            }
        }
        work
    }

    /// What would bring each matrix up to date. `None` if they must start anew.
    fn amendments(&self, lanes: &Lanes<'_>, digits: Digits) -> Option<Vec<Amendment>> {
        (self.is_explicit() && digits == self.digits && self.wanted.len() == self.held.len()).then_some(())?;
        let slack = if digits == Digits::Few && lanes.gram_work() > 6 * lanes.work() { SLACK } else { 0.0 };
        self.held.iter().zip(&self.wanted).map(|(old, new)| Amendment::of(old, new, slack)).collect()
    }

    /// The true `d'*H*d` of a step that changes `A*x`, which has this `height` for each task, by `change`.
    pub fn energy(&self, change: &[f64], height: usize) -> f64 {
        let tasks = change.chunks(height).zip(self.wanted.iter().cycle());
        tasks.map(|(change, weights)| Lane::Dense(change).weighted_square(weights)).sum()
    }
}
