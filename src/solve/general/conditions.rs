//! A judge for programs that have no printed dual: it measures the optimality conditions in fitted units.

use super::envelope::Envelope;
use super::model::{self, Layout, Model, term_sizes};
use super::units::Units;
use crate::solve::{Judge, Point, Program};

/// Keeps the offered point that is nearest to optimal.
pub struct Conditions {
    model: Model,
    layout: Layout,
    units: Units,
    constant: f64,
    tolerance: f64,
    /// The largest relative error in the conditions at the best point.
    pub error: f64,
    /// The best point, with its value.
    pub best: Option<(Point, f64)>,
}

impl Conditions {
    pub fn new(program: &Program, tolerance: f64) -> Self {
        let (model, layout) = model::flatten(program);
        let (units, constant) = (Units::fit(&model, None), program.constant);
        Conditions { model: units.apply(&model), layout, units, constant, tolerance, error: f64::INFINITY, best: None }
    }
}

impl Judge for Conditions {
    fn accepts(&mut self, point: &Point) -> bool {
        let (model, iterate) = (&self.model, self.units.express(&self.layout.iterate(point)));
        let z = model.argument(&iterate.x);
        let Envelope { touch, slope, .. } = Envelope::new(model, &z, &iterate.y, 1.0, false);
        let rows = term_sizes(&model.matrix, &iterate.x, &model.offset);
        let columns = term_sizes(&model.matrix.transpose(), &iterate.y, &model.cost);
        let unbalanced =
            model.imbalance(&iterate.y).into_iter().zip(columns).map(|(sum, size)| sum.abs() / size.max(1.0));
        let astray = (0..z.len()).map(|i| (slope[i] - iterate.y[i]).abs() / rows[i].max(slope[i].abs()).max(1.0));
        let error = unbalanced.chain(astray).fold(0.0, |most, error| if error <= most { most } else { error });
        if error <= self.error {
            let value = self.constant + self.units.objective * model.objective(&iterate.x, &touch);
            (self.error, self.best) = (error, Some((point.clone(), value)));
        }
        error <= self.tolerance
    }
}
