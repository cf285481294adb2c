//! The search for a point that is strictly inside every curved set.

use super::numeric::{Numeric, solve};
use super::{Kind, Model, Set};
use crate::check::exact::{Affine, Hull, Rational, Row, float, near};
use crate::linalg::{Dense, factor, vector};
use crate::solve::Options;

/// How coarsely a point is rounded, plainest first.
const DISTANCES: [f64; 8] = [0.5, 0.1, 0.02, 3e-3, 1e-4, 1e-6, 1e-9, 0.0];
/// The least room that rounding cannot explain, beside the sizes of the two sides.
const ROOM: f64 = 1e-11;
/// Margins, beside the size of the point, that a solver's error is not likely to explain, and that it cannot.
const MARGINS: (f64, f64) = (1e-6, 1e-3);

pub enum Search {
    Inside(Vec<f64>),
    Empty,
    /// The point with the most room, which has too little. It may fall short by more than a solver's likely error.
    Near {
        point: Vec<f64>,
        is_short: bool,
    },
    Failed,
}

impl Set {
    /// Whether there is room under the height, given the value of each form.
    fn has_room(&self, value: &dyn Fn(&Affine) -> f64) -> bool {
        let z: Vec<f64> = self.z.iter().map(value).collect();
        if let Kind::Semidefinite(order) = self.kind {
            let spectrum = factor::eigen(&Dense::from_vec(order, order, z));
            return spectrum.is_some_and(|(values, _)| values[0] > ROOM * vector::norm_inf(&values));
        }
        let (function, mut z) = (self.function(), self.stretched(z));
        z.extend(function.form.is_perspective().then(|| value(&self.scale)));
        let (least, height) = (function.group(0).height(&z), value(&self.height));
        height - least > ROOM * (height.abs() + least.abs())
    }

    /// The set less a layer of thickness `margin`.
    fn shrunk(&self, margin: &Affine) -> Set {
        let mut set = Set { height: self.height.clone() - margin, ..self.clone() };
        if let Kind::Semidefinite(order) = self.kind {
            set.z.iter_mut().step_by(order + 1).for_each(|entry| entry.add_scaled(&Rational::NEG_ONE, margin));
        }
        set
    }

    /// What must be positive inside the function's domain.
    fn domain_slacks(&self) -> Vec<Affine> {
        let is_unknown = matches!(self.kind, Kind::Whole(_)) && self.scale != Affine::number(1);
        self.domain_cuts().into_iter().map(|cut| cut.slack).chain(is_unknown.then(|| self.scale.clone())).collect()
    }
}

impl Model {
    fn has_room(&self, value: &dyn Fn(&Affine) -> f64) -> bool {
        let is_inside = |set: &Set| {
            set.domain_slacks().iter().all(|slack| value(slack) > 0.0) && (set.is_term || set.has_room(value))
        };
        self.sets.iter().all(is_inside)
    }

    /// Whether `point` satisfies the rows exactly, and is inside every set.
    pub(super) fn is_inside(&self, point: &[Rational]) -> bool {
        self.rows.iter().all(|row| row.holds_at(point)) && self.has_room(&|form| float(&form.at(point)))
    }

    /// Maximises the room inside the sets, and inside the inequalities that `needs_room` picks.
    fn widest(&self, needs_room: impl Fn(&Row) -> bool, options: &Options) -> Result<(Vec<f64>, f64), Search> {
        let mut model = Model { unknowns: self.unknowns, ..Model::default() };
        let margin = model.fresh();
        let tightened = |row: &Row| if needs_room(row) { Row::order(&row.form, &-&margin) } else { row.clone() };
        model.rows.extend(self.rows.iter().map(tightened).chain([Row::order(&margin, &Affine::number(1))]));
        model.rows.extend(self.sets.iter().flat_map(Set::domain_slacks).map(|slack| Row::order(&margin, &slack)));
        model.sets.extend(self.sets.iter().filter(|set| !set.is_term).map(|set| set.shrunk(&margin)));
        model.cost = -&margin;
        match solve(&model.program(), options) {
            Numeric::Point { mut x, is_accurate, .. } => {
                let margin = x.pop().unwrap_or(0.0) / (1.0 + vector::norm_inf(&x));
                match is_accurate {
                    true if margin < -MARGINS.1 => Err(Search::Empty),
                    _ => Ok((x, if is_accurate { margin } else { 0.0 })),
                }
            }
            Numeric::Infeasible => Err(Search::Empty),
            Numeric::Unbounded | Numeric::Failed => Err(Search::Failed),
        }
    }

    /// Rounds the widest point to one of `hull` that can be checked exactly.
    pub(super) fn search_exactly(&self, hull: &Hull, options: &Options) -> Search {
        let (point, margin) = match self.widest(|row| !row.is_equation && !hull.reduced(&row.form).is_zero(), options) {
            Ok(widest) => widest,
            Err(search) => return search,
        };
        let rounded = |distance: &f64| {
            let free: Option<Vec<Rational>> = point.iter().map(|entry| near(*entry, *distance)).collect();
            Some(hull.completed(free?)).filter(|point| self.is_inside(point))
        };
        match DISTANCES.iter().find_map(rounded) {
            Some(inside) => Search::Inside(inside.iter().map(float).collect()),
            None => Search::Near { point, is_short: margin < -MARGINS.0 },
        }
    }

    /// In floating point alone, so the room must be far more than the rows' error.
    pub(super) fn search_roughly(&self, options: &Options) -> Search {
        match self.widest(|_| false, options) {
            Ok((point, margin)) if margin > MARGINS.0 && self.has_room(&|form| form.near(&point)) => {
                Search::Inside(point)
            }
            Ok((point, margin)) => Search::Near { point, is_short: margin < -MARGINS.0 },
            Err(search) => search,
        }
    }
}
