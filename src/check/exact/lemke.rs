//! Lemke's method for linear complementarity, with the lexicographic rule, which cannot cycle.

use super::Rational;
use std::cmp::Ordering;

/// The most arithmetic that one problem may take, in products of machine words.
const MOST_WORK: usize = 6_000_000;

pub(super) enum Complementary {
    /// `z` and `w`.
    Solved(Vec<Rational>, Vec<Rational>),
    Unsolvable,
}

/// Its columns are `w`, `z`, the artificial unknown, and the right side.
struct Tableau {
    rows: Vec<Vec<Rational>>,
    basis: Vec<usize>,
    work: usize,
}

impl Tableau {
    /// Of the `candidates`, the row that is least once divided by its entry in `column` times `sign`.
    fn least(&self, candidates: impl Iterator<Item = usize>, column: usize, sign: &Rational) -> Option<usize> {
        let size = self.rows.len();
        candidates.min_by(|a, b| {
            let (a, b) = (&self.rows[*a], &self.rows[*b]);
            let order = |place: usize| (&a[place] * &b[column] * sign).cmp(&(&b[place] * &a[column] * sign));
            [2 * size + 1].into_iter().chain(0..size).map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        })
    }

    /// Brings `column` into the basis at `place`, and gives the column that leaves.
    fn pivot(&mut self, place: usize, column: usize) -> usize {
        let mut own = std::mem::take(&mut self.rows[place]);
        let pivot = own[column].clone();
        let used: Vec<usize> = (0..own.len()).filter(|other| !own[*other].is_zero()).collect();
        used.iter().for_each(|other| own[*other] /= &pivot);
        let cost: usize = used.iter().map(|other| own[*other].denominator().as_words().len().pow(2)).sum();
        for row in self.rows.iter_mut().filter(|row| row.get(column).is_some_and(|entry| !entry.is_zero())) {
            let factor = row[column].clone();
            used.iter().for_each(|other| row[*other] -= &factor * &own[*other]);
            self.work += cost;
        }
        self.rows[place] = own;
        std::mem::replace(&mut self.basis[place], column)
    }
}

/// Finds nonnegative `z` and `w = matrix*z + offset` with `w'*z == 0`, for a positive semidefinite `matrix`.
///
/// `None` if that is too much work.
pub(super) fn solve(matrix: Vec<Vec<Rational>>, offset: Vec<Rational>) -> Option<Complementary> {
    let size = offset.len();
    let (artificial, right) = (2 * size, 2 * size + 1);
    let row = |(place, (entries, offset)): (usize, (Vec<Rational>, Rational))| {
        let unit = (0..size).map(|other| Rational::from(u8::from(other == place)));
        unit.chain(entries.into_iter().map(|entry| -entry)).chain([Rational::NEG_ONE, offset]).collect()
    };
    let rows = matrix.into_iter().zip(offset).enumerate().map(row).collect();
    let mut tableau = Tableau { rows, basis: (0..size).collect(), work: 0 };
    let negative = (0..size).filter(|place| tableau.rows[*place][right] < Rational::ZERO);
    if let Some(first) = tableau.least(negative, artificial, &Rational::NEG_ONE) {
        let mut left = tableau.pivot(first, artificial);
        while left != artificial {
            let entering = (left + size) % (2 * size);
            let blocking = (0..size).filter(|place| tableau.rows[*place][entering] > Rational::ZERO);
            let Some(place) = tableau.least(blocking, entering, &Rational::ONE) else {
                return Some(Complementary::Unsolvable);
            };
            left = tableau.pivot(place, entering);
            if tableau.rows[first][right].is_zero() {
                break;
            }
            (tableau.work <= MOST_WORK).then_some(())?;
        }
    }
    let mut w = vec![Rational::ZERO; 2 * size + 1];
    tableau.basis.iter().zip(&tableau.rows).for_each(|(column, row)| w[*column] = row[right].clone());
    let z = w.drain(size..).take(size).collect();
    Some(Complementary::Solved(z, w))
}
