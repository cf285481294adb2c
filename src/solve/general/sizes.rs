//! The sizes that a program's numbers suggest for its solution. They follow any change of units.

use super::model::{self, Iterate};
use super::units::Units;
use crate::solve::{Point, Program};

/// Natural sizes.
pub struct Sizes {
    pub objective: f64,
    entries: Point,
}

/// The largest of the entries, each in its natural size, or 1 if that is less.
fn level<'a>(entries: impl Iterator<Item = &'a f64>, sizes: impl Iterator<Item = &'a f64>) -> f64 {
    entries.zip(sizes).map(|(entry, size)| (entry / size).abs()).fold(0.0, f64::max).min(1.0)
}

impl Sizes {
    pub fn of(program: &Program) -> Self {
        let (model, layout) = model::flatten(program);
        let units = Units::fit(&model, None);
        let ones = Iterate { x: vec![1.0; model.columns()], y: vec![1.0; model.rows()] };
        Sizes { objective: units.objective, entries: layout.point(units.restore(&ones)) }
    }

    /// A `share` of each entry's size, and less if all of `point` is smaller than its natural sizes.
    pub fn shares(&self, share: f64, point: &Point) -> Point {
        let Point { x, y } = &self.entries;
        let (primal, dual) = (level(point.x.iter(), x.iter()), level(point.y.iter().flatten(), y.iter().flatten()));
        let times = |sizes: &[f64], level: f64| sizes.iter().map(|size| share * level * size.abs()).collect();
        Point { x: times(x, primal), y: y.iter().map(|sizes| times(sizes, dual)).collect() }
    }
}
