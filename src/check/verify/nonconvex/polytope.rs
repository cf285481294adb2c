//! The least value of any quadratic on a polytope. It is at the one stationary point of some face.

use crate::check::exact::{Affine, Hull, Outcome, Quadratic, Rational, Row, minimise};

const MOST_FACES: usize = 20_000;

struct Faces<'a> {
    cost: &'a Quadratic,
    rows: &'a [Row],
    unknowns: usize,
    visited: usize,
    best: Option<(Rational, Vec<Rational>)>,
}

impl Faces<'_> {
    /// Tries the face with these equations, and those that the rows from `next` on cut out of it.
    fn visit(&mut self, hull: &Hull, next: usize) -> Option<()> {
        self.visited += 1;
        (self.visited <= MOST_FACES).then_some(())?;
        let (cost, mut stationary) = (hull.reduced_quadratic(self.cost), hull.clone());
        if (0..self.unknowns).all(|index| stationary.require(&cost.slope(index)))
            && stationary.solved.len() == self.unknowns
        {
            let point = stationary.completed(vec![Rational::ZERO; self.unknowns]);
            let value = self.cost.at(&point);
            if self.rows.iter().all(|row| row.holds_at(&point))
                && self.best.as_ref().is_none_or(|(least, _)| value < *least)
            {
                self.best = Some((value, point));
            }
        }
        for (place, row) in self.rows.iter().enumerate().skip(next) {
            let mut smaller = hull.clone();
            if smaller.require(&row.form) && smaller.solved.len() > hull.solved.len() {
                self.visit(&smaller, place + 1)?;
            }
        }
        Some(())
    }
}

/// A global minimiser. `None` if the rows leave nothing, leave something unbounded, or have too many faces.
pub fn minimiser(cost: &Quadratic, rows: &[Row], unknowns: usize) -> Option<Vec<Rational>> {
    let is_bounded = |along: Affine| matches!(minimise(&along.into(), rows, unknowns), Some(Outcome::Optimal { .. }));
    (0..unknowns)
        .all(|index| is_bounded(Affine::unknown(index)) && is_bounded(-&Affine::unknown(index)))
        .then_some(())?;
    let mut hull = Hull::default();
    rows.iter().filter(|row| row.is_equation).all(|row| hull.require(&row.form)).then_some(())?;
    let mut faces = Faces { cost, rows, unknowns, visited: 0, best: None };
    faces.visit(&hull, 0)?;
    faces.best.map(|(_, point)| point)
}
