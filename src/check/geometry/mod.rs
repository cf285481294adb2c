//! The shape of a convex problem: its interior, the face that holds its feasible set, and its directions of recession.
//!
//! A [`Model`] has a linear cost, linear rows and curved sets, all with rational data. Floating point proposes points
//! and supporting hyperplanes, and rational arithmetic decides what follows from them.

mod build;
mod class;
mod cuts;
mod face;
mod interior;
mod numeric;
mod recession;

pub(super) use build::rational;
pub(super) use class::Class;
pub(super) use face::{Face, Located};
pub(super) use numeric::{Numeric, nearest_point, solve};
pub(super) use recession::Recession;

use super::exact::{Affine, Outcome, Quadratic, Rational, Row, minimise};
use crate::prox::{Base, Curve};

/// The most rows and the most coefficients with which a program is solved exactly.
const MOST_EXACT: (usize, usize) = (250, 2000);

/// The function of a [`Set`].
#[derive(Clone, Debug)]
pub enum Kind {
    /// With a positive weight for each entry.
    Squares(Vec<Rational>),
    Norm,
    /// Not piecewise quadratic.
    Curve(Curve),
    /// The set of positive semidefinite matrices of this order, which has no scale and no height.
    Semidefinite(usize),
    /// Any other function. If it has a domain, that is a set of its own.
    Whole(Base),
}

/// The closure of the set on which `scale*f(z/scale) <= height`.
#[derive(Clone, Debug)]
pub struct Set {
    pub kind: Kind,
    pub z: Vec<Affine>,
    pub scale: Affine,
    pub height: Affine,
    /// Whether nothing but the cost holds the height down, as for a term of the objective.
    pub is_term: bool,
    /// The place, in the split, of the block that it came from.
    pub block: usize,
}

/// Its first unknowns are the columns of the problem's program.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub unknowns: usize,
    pub cost: Affine,
    pub rows: Vec<Row>,
    pub sets: Vec<Set>,
    /// Whether some number in it is only near the problem's own.
    pub is_rounded: bool,
}

impl Set {
    /// The constraint `f(z) <= height`.
    pub fn new(kind: Kind, z: Vec<Affine>, height: Affine) -> Self {
        Set { kind, z, scale: Affine::number(1), height, is_term: false, block: 0 }
    }

    /// The matrix `z`, by columns, is positive semidefinite.
    fn semidefinite(z: Vec<Affine>, block: usize) -> Self {
        Set { block, ..Set::new(Kind::Semidefinite(z.len().isqrt()), z, Affine::default()) }
    }
}

impl Model {
    /// A new unknown.
    pub fn fresh(&mut self) -> Affine {
        self.unknowns += 1;
        Affine::unknown(self.unknowns - 1)
    }

    pub fn add(&mut self, set: Set) {
        match set.kind {
            Kind::Semidefinite(1) => self.rows.push(Row::nonnegative(&set.z[0])),
            _ => self.sets.push(set),
        }
    }

    /// The points whose cost is at most `level`, with no cost.
    pub fn below(&self, level: &Rational) -> Model {
        let mut model = Model { cost: Affine::default(), ..self.clone() };
        model.rows.push(Row::order(&self.cost, &Affine::number(level.clone())));
        model.sets.iter_mut().for_each(|set| set.is_term = false);
        model
    }

    fn is_within(&self, (rows, coefficients): (usize, usize)) -> bool {
        let forms = self.rows.iter().map(|row| &row.form).chain(self.sets.iter().flat_map(|set| &set.z));
        self.rows.len().max(self.unknowns) <= rows && forms.map(|form| form.terms.len()).sum::<usize>() <= coefficients
    }

    /// Whether the only curved things in it are squares in the objective.
    pub fn is_quadratic_program(&self) -> bool {
        self.sets
            .iter()
            .all(|set| set.is_term && matches!(set.kind, Kind::Squares(_)) && set.scale.as_number().is_some())
    }

    /// The outcome and the objective, if this is a linear or quadratic program that is small enough.
    pub fn solve_exactly(&self) -> Option<(Outcome, Quadratic)> {
        (!self.is_rounded && self.is_within(MOST_EXACT)).then_some(())?;
        let mut objective = Quadratic::from(self.cost.clone());
        for set in &self.sets {
            let (Kind::Squares(weights), true) = (&set.kind, set.is_term) else { return None };
            let scale = set.scale.as_number().filter(|scale| **scale > Rational::ZERO)?;
            let price = objective.line.terms.remove(set.height.terms.keys().next()?)? / scale;
            set.z.iter().zip(weights).for_each(|(z, weight)| objective.add_scaled(&(&price * weight), &z.times(z)));
        }
        Some((minimise(&objective, &self.rows, self.unknowns)?, objective))
    }
}
