//! The rows whose curvature has changed enough for a Gram matrix to follow it.

use crate::linalg::Weights;

/// A weight below this share of the mean is as good as any other such.
const NEGLIGIBLE: f64 = 1e-4;

pub struct Amendment {
    /// What the Gram matrix will stand for, and how that differs from what it did.
    pub weights: Weights,
    pub changes: Weights,
    /// The share of the rows that change.
    pub share: f64,
}

impl Amendment {
    /// Leaves a row as it was if its change is within the relative `slack`. `None` if starting anew is as quick.
    pub fn of(old: &Weights, new: &Weights, slack: f64) -> Option<Self> {
        let Weights::Each(wanted) = new else {
            return (old == new).then(|| Self { weights: new.clone(), changes: Weights::Same(0.0), share: 0.0 });
        };
        let floor = NEGLIGIBLE * wanted.iter().sum::<f64>() / wanted.len() as f64;
        let followed = |(row, &new): (usize, &f64)| {
            let old = old.at(row);
            if (new - old).abs() > slack * (new.max(old) + floor) { new } else { old }
        };
        let weights: Vec<f64> = wanted.iter().enumerate().map(followed).collect();
        let changes: Vec<f64> = weights.iter().enumerate().map(|(row, new)| new - old.at(row)).collect();
        let count = |each: &[f64]| each.iter().filter(|own| **own != 0.0).count();
        let changed = count(&changes);
        (3 * changed <= 2 * count(wanted)).then(|| Self {
            share: changed as f64 / wanted.len() as f64,
            weights: Weights::Each(weights.into()),
            changes: Weights::Each(changes.into()),
        })
    }
}
