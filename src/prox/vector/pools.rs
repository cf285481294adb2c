//! The prox of a weighted sum of sorted entries: sort, subtract the weights, and pool what falls out of order.

use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};

/// What is sorted, and whether the result stops at zero.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sorting {
    Values,
    ValuesAboveZero,
    Magnitudes,
}

/// The entries of a vector from largest to smallest.
pub(super) struct Ranking {
    sorting: Sorting,
    /// The place and sign of each.
    members: Vec<(usize, f64)>,
    pub sorted: Vec<f64>,
}

/// A run of ranks that share one value.
struct Pool {
    ranks: std::ops::Range<usize>,
    total: f64,
}

impl Pool {
    fn mean(&self) -> f64 {
        self.total / self.ranks.len() as f64
    }
}

impl Ranking {
    pub fn new(z: &[f64], sorting: Sorting) -> Self {
        let sign = |z: f64| if sorting == Sorting::Magnitudes && z < 0.0 { -1.0 } else { 1.0 };
        let mut members: Vec<(usize, f64)> = z.iter().map(|&z| sign(z)).enumerate().collect();
        members.sort_unstable_by(|a, b| (b.1 * z[b.0]).total_cmp(&(a.1 * z[a.0])));
        Ranking { sorting, sorted: members.iter().map(|&(place, sign)| sign * z[place]).collect(), members }
    }

    /// The sum of the sorted entries times `weight(rank)`.
    pub fn weigh(&self, weight: impl Fn(usize) -> f64) -> f64 {
        self.sorted.iter().enumerate().map(|(rank, entry)| entry * weight(rank)).sum()
    }

    /// The sums of the 1, 2, ... largest entries.
    pub fn running_sums(&self) -> Vec<f64> {
        running_sums(&self.sorted)
    }

    fn pools(&self, cut: impl Fn(usize) -> f64) -> Vec<Pool> {
        let mut pools: Vec<Pool> = Vec::new();
        for (rank, entry) in self.sorted.iter().enumerate() {
            let mut pool = Pool { ranks: rank..rank + 1, total: entry - cut(rank) };
            while let Some(last) = pools.pop_if(|last| last.mean() < pool.mean()) {
                pool = Pool { ranks: last.ranks.start..pool.ranks.end, total: last.total + pool.total };
            }
            pools.push(pool);
        }
        pools
    }

    fn is_stopped(&self, pool: &Pool) -> bool {
        self.sorting != Sorting::Values && pool.total < 0.0
    }

    /// The descending sequence nearest to the sorted entries less `cut(rank)`.
    pub fn fit(&self, cut: impl Fn(usize) -> f64) -> Vec<f64> {
        let level = |pool: &Pool| if self.is_stopped(pool) { 0.0 } else { pool.mean() };
        self.pools(cut).iter().flat_map(|pool| std::iter::repeat_n(level(pool), pool.ranks.len())).collect()
    }

    /// Puts one number for each rank back in its place, with its sign.
    pub fn unsort(&self, ranked: &[f64], out: &mut [f64]) {
        self.members.iter().zip(ranked).for_each(|(&(place, sign), entry)| out[place] = sign * entry + 0.0);
    }

    /// The derivative of `z` less the unsorted fit.
    pub fn stiffness(&self, cut: impl Fn(usize) -> f64) -> Stiffness {
        let mut stiffness = Stiffness::of_diagonal(vec![0.0; self.members.len()]);
        for pool in self.pools(cut) {
            let members = &self.members[pool.ranks.clone()];
            if self.is_stopped(&pool) {
                members.iter().for_each(|&(place, _)| stiffness.diagonal[place] = 1.0);
            } else {
                stiffness.tie(members.to_vec());
            }
        }
        stiffness
    }

    /// The derivative of the unsorted fit, when the cuts move at `rates` so that `rates'*fit` stays the same.
    pub fn fit_derivative(&self, cut: impl Fn(usize) -> f64, rates: &[f64]) -> Stiffness {
        let mut derivative = self.stiffness(cut);
        derivative.diagonal.iter_mut().for_each(|entry| *entry = 1.0 - *entry);
        derivative.outers.iter_mut().for_each(|outer| outer.weight = -outer.weight);
        let mut placed = vec![0.0; rates.len()];
        self.unsort(rates, &mut placed);
        let pooled = derivative.times(&placed);
        derivative.add_outer(-1.0 / crate::linalg::vector::dot(&pooled, &placed), &pooled);
        derivative
    }
}

pub(super) fn running_sums(entries: &[f64]) -> Vec<f64> {
    let add = |sum: &mut f64, entry: &f64| {
        *sum += entry;
        Some(*sum)
    };
    entries.iter().scan(0.0, add).collect()
}

/// Replaces `z` by the prox of the sum of its sorted entries times `cut(rank)`, which must descend.
pub(super) fn shrink(z: &mut [f64], sorting: Sorting, cut: impl Fn(usize) -> f64) {
    let ranking = Ranking::new(z, sorting);
    ranking.unsort(&ranking.fit(cut), z);
}

/// Whether `sums` sums of largest entries, each of which takes a row for every entry, are worth writing in cones.
pub(super) fn fits_in_cones(sums: usize, entries: usize) -> bool {
    sums * entries <= 20_000
}

/// A bound on the sum of the `count` largest of `z`.
pub(super) fn largest_in_cones(cones: &mut Cones, z: &[Affine], count: f64) -> Affine {
    if count >= z.len() as f64 {
        return z.iter().cloned().sum();
    }
    let level = cones.fresh();
    z.iter().map(|z| cones.above([z.clone() - &level, Affine::default()])).sum::<Affine>() + &(&level * count)
}

/// A bound on the sum of the sorted `z` times the descending `weights`.
pub(super) fn weighted_in_cones(cones: &mut Cones, z: &[Affine], weights: &[f64]) -> Option<Affine> {
    let drop = |rank: usize| weights[rank] - weights.get(rank + 1).unwrap_or(&0.0);
    let ranks: Vec<usize> = (0..weights.len()).filter(|&rank| drop(rank) != 0.0).collect();
    fits_in_cones(ranks.len(), z.len())
        .then(|| ranks.iter().map(|&rank| &largest_in_cones(cones, z, rank as f64 + 1.0) * drop(rank)).sum())
}
