//! Convex quadratic programs, solved through their optimality conditions.

use super::lemke::{self, Complementary};
use super::{Affine, Hull, Quadratic, Rational};
use std::collections::BTreeSet;

/// `form <= 0`, or `form == 0`.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub form: Affine,
    pub is_equation: bool,
}

impl Row {
    pub fn zero(form: Affine) -> Self {
        Row { form, is_equation: true }
    }

    /// `lower <= upper`
    pub fn order(lower: &Affine, upper: &Affine) -> Self {
        Row { form: lower.clone() - upper, is_equation: false }
    }

    pub fn nonnegative(form: &Affine) -> Self {
        Row { form: -form, is_equation: false }
    }

    pub fn holds_at(&self, point: &[Rational]) -> bool {
        let excess = self.form.at(point);
        excess.is_zero() || (!self.is_equation && excess < Rational::ZERO)
    }
}

pub enum Outcome {
    /// With the multiplier of each row that is an inequality, and zero for the others.
    Optimal {
        point: Vec<Rational>,
        weights: Vec<Rational>,
    },
    Infeasible,
    Unbounded,
}

/// Minimises a convex `objective` in so many unknowns. `None` if that is too much work.
pub fn minimise(objective: &Quadratic, rows: &[Row], unknowns: usize) -> Option<Outcome> {
    let mut hull = Hull::default();
    if !rows.iter().filter(|row| row.is_equation).all(|row| hull.require(&row.form)) {
        return Some(Outcome::Infeasible);
    }
    // An inequality's slack takes the place of a free unknown, for as long as it holds one.
    let (mut slacks, mut others) = (Vec::new(), Vec::new());
    for (place, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_equation) {
        let form = hull.reduced(&row.form);
        match form.terms.range(..unknowns).next_back().map(|(index, _)| *index) {
            Some(free) => {
                hull.solve_for(free, form + &Affine::unknown(unknowns + place));
                slacks.push(place);
            }
            None => others.push((place, form)),
        }
    }
    let reduced = hull.reduced_quadratic(objective);
    let used = reduced.products.keys().flat_map(|(i, j)| [*i, *j]).chain(reduced.line.terms.keys().copied());
    let free: BTreeSet<usize> = used.filter(|index| *index < unknowns).collect();
    // A free unknown is the difference of two nonnegative ones.
    let halves = free.iter().flat_map(|index| [(*index, Rational::ONE), (*index, Rational::NEG_ONE)]);
    let columns: Vec<_> = slacks.iter().map(|place| (unknowns + place, Rational::ONE)).chain(halves).collect();
    let Complementary::Solved(z, w) = complementary(&reduced, &columns, &others)? else {
        return Some(match complementary(&Quadratic::default(), &columns[..slacks.len()], &others)? {
            Complementary::Solved(..) => Outcome::Unbounded,
            Complementary::Unsolvable => Outcome::Infeasible,
        });
    };
    let mut point = vec![Rational::ZERO; unknowns + rows.len()];
    columns.iter().zip(&z).for_each(|((index, sign), value)| point[*index] += sign * value);
    let mut point = hull.completed(point);
    point.truncate(unknowns);
    let mut weights = vec![Rational::ZERO; rows.len()];
    slacks.iter().zip(w).for_each(|(place, weight)| weights[*place] = weight);
    others.iter().zip(&z[columns.len()..]).for_each(|((place, _), weight)| weights[*place] = weight.clone());
    Some(Outcome::Optimal { point, weights })
}

/// The optimality conditions over nonnegative `columns`, each an unknown with a sign.
fn complementary(
    objective: &Quadratic,
    columns: &[(usize, Rational)],
    rows: &[(usize, Affine)],
) -> Option<Complementary> {
    let entry = |form: &Affine, (index, sign): &(usize, Rational)| {
        form.terms.get(index).map_or(Rational::ZERO, |weight| weight * sign)
    };
    let (mut matrix, mut offset) = (Vec::<Vec<Rational>>::new(), Vec::new());
    for column in columns {
        let slope = &objective.slope(column.0) * &column.1;
        let curvature = columns.iter().map(|other| entry(&slope, other));
        matrix.push(curvature.chain(rows.iter().map(|(_, form)| entry(form, column))).collect());
        offset.push(slope.constant);
    }
    for (_, form) in rows {
        let slack = columns.iter().map(|column| -entry(form, column));
        matrix.push(slack.chain(rows.iter().map(|_| Rational::ZERO)).collect());
        offset.push(-&form.constant);
    }
    lemke::solve(matrix, offset)
}
