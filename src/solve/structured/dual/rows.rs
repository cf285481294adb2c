//! The loss, one row at a time, as dual coordinate ascent asks about it.

use super::tangent::Tangent;
use crate::solve::structured::model::{Kind, Loss, Table, clamp};

pub enum Rows<'a> {
    Piecewise { curves: Table, conjugates: Table },
    Curved(Vec<Tangent<'a>>),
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
        let rows = curves.flat_map(|(stretch, curve)| {
            stretch.rows.clone().map(move |row| Tangent::new(curve, loss.change(stretch, row)))
        });
        Rows::Curved(rows.collect())
    }

    /// Moves a dual into the conjugate's domain, where that is cheap.
    pub fn admit(&self, row: usize, dual: f64) -> f64 {
        match self {
            Rows::Piecewise { conjugates, .. } => clamp(dual, conjugates.at(row).domain()),
            Rows::Curved(_) => dual,
        }
    }

    /// Which conjugate the row has, if they are piecewise quadratic.
    pub fn kind(&self, row: usize) -> Kind {
        if let Rows::Piecewise { conjugates, .. } = self { conjugates.kind(row) } else { Kind::default() }
    }

    /// The best dual, or one near it, if `t` falls by `give` for each unit that it rises from `dual`.
    #[inline(always)]
    pub fn best(&mut self, row: usize, kind: Kind, t: f64, dual: f64, give: f64) -> f64 {
        match self {
            Rows::Piecewise { conjugates, .. } => conjugates.of(kind).minimize(give, t + give * dual),
            Rows::Curved(rows) => rows[row].slide(t, dual, give),
        }
    }

    /// How far `t` can move before the dual leaves the kink that it rests on. It is not positive if there is none.
    #[inline(always)]
    pub fn margin(&self, kind: Kind, t: f64, dual: f64) -> f64 {
        let Rows::Piecewise { conjugates, .. } = self else { return 0.0 };
        let (lower, upper) = conjugates.of(kind).slopes(dual);
        (t - lower).min(upper - t)
    }

    /// How far the dual can move either way without meeting a kink.
    pub fn room(&self, row: usize, dual: f64) -> f64 {
        let (lower, upper) = match self {
            Rows::Piecewise { conjugates, .. } => {
                conjugates.at(row).around(dual).map_or((dual, dual), |span| (span.from, span.to))
            }
            Rows::Curved(rows) => rows[row].all_slopes(),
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
            Rows::Curved(rows) => (t, rows[row].value(t), rows[row].conjugate(dual)),
        };
        let outside = (t - inside).abs();
        Account { value, gap: value + conjugate - dual * inside + dual.abs() * outside, outside }
    }
}
