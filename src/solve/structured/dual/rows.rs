//! The loss, one row at a time, as dual coordinate ascent asks about it.

use crate::prox::Curve;
use crate::solve::structured::model::{Loss, Table, clamp};

pub enum Rows<'a> {
    Piecewise {
        curves: Table,
        conjugates: Table,
    },
    /// Each row's curve, its `[weight, scale, offset]`, and the conjugate at its present dual.
    Curved(Vec<(&'a Curve, [f64; 3], f64)>),
}

/// One row's part in the estimate.
pub struct Account {
    pub value: f64,
    pub gap: f64,
    /// The distance from the loss's domain.
    pub outside: f64,
}

impl<'a> Rows<'a> {
    pub fn new(loss: &'a Loss<'a>) -> Self {
        if let Some(curves) = loss.table() {
            return Rows::Piecewise { conjugates: curves.conjugate(), curves };
        }
        let curves = loss.stretches.iter().filter_map(|stretch| Some((stretch, stretch.curve()?)));
        let rows = curves
            .flat_map(|(stretch, curve)| stretch.rows.clone().map(move |row| (curve, loss.change(stretch, row), 0.0)));
        Rows::Curved(rows.collect())
    }

    /// Moves a dual into the conjugate's domain, where that is cheap.
    pub fn admit(&self, row: usize, dual: f64) -> f64 {
        match self {
            Rows::Piecewise { conjugates, .. } => clamp(dual, conjugates.at(row).domain()),
            Rows::Curved(_) => dual,
        }
    }

    /// The best dual, if `t` falls by `give` for each unit that it rises from `dual`.
    #[inline]
    pub fn best(&mut self, row: usize, t: f64, dual: f64, give: f64) -> f64 {
        match self {
            Rows::Piecewise { conjugates, .. } => conjugates.at(row).minimize(give, t + give * dual),
            Rows::Curved(rows) => {
                let (curve, [weight, scale, offset], conjugate) = &mut rows[row];
                let contact = curve.contact(*scale * (t + give * dual) + *offset, give * *weight * *scale * *scale);
                let best = contact.shift / (give * *scale);
                *conjugate = best * (contact.point - *offset) / *scale - *weight * curve.value(contact.point);
                best
            }
        }
    }

    /// How far `t` can move before the dual leaves the kink that it rests on. It is not positive if there is none.
    #[inline]
    pub fn margin(&self, row: usize, t: f64, dual: f64) -> f64 {
        let Rows::Piecewise { conjugates, .. } = self else { return 0.0 };
        let (lower, upper) = conjugates.at(row).slopes(dual);
        (t - lower).min(upper - t)
    }

    /// How far the dual can move either way without meeting a kink.
    pub fn room(&self, row: usize, dual: f64) -> f64 {
        let (lower, upper) = match self {
            Rows::Piecewise { conjugates, .. } => {
                conjugates.at(row).around(dual).map_or((dual, dual), |span| (span.from, span.to))
            }
            Rows::Curved(rows) => {
                let (curve, [weight, scale, _], _) = rows[row];
                let (one, other) = curve.conjugate_domain();
                let (one, other) = (weight * scale * one, weight * scale * other);
                (one.min(other), one.max(other))
            }
        };
        (dual - lower).min(upper - dual).max(0.0)
    }

    #[inline]
    pub fn account(&self, row: usize, t: f64, dual: f64) -> Account {
        let (inside, value, conjugate) = match self {
            Rows::Piecewise { curves, conjugates } => {
                let inside = clamp(t, curves.at(row).domain());
                (inside, curves.at(row).value(inside), conjugates.at(row).value(dual))
            }
            Rows::Curved(rows) => {
                let (curve, [weight, scale, offset], conjugate) = rows[row];
                (t, weight * curve.value(scale * t + offset), conjugate)
            }
        };
        let outside = (t - inside).abs();
        Account { value, gap: value + conjugate - dual * inside + dual.abs() * outside, outside }
    }
}
