//! The variables that a Newton step may move, and the quadratic model over them.

use super::curvature::Curvature;
use crate::linalg::{Digits, Lanes, Weights};
use crate::solve::structured::model::{Model, Survey, Unit};
use crate::solve::structured::quadratic::{Cluster, Subproblem};
use std::collections::{HashMap, HashSet};

/// Units in the order in which they came, so that a Gram matrix can grow with them.
#[derive(Default)]
pub struct Contents {
    units: Vec<Unit>,
    /// The columns of the design that the units touch, and the place of each among them.
    columns: Vec<usize>,
    places: HashMap<usize, usize>,
    pub curvature: Curvature,
}

pub struct WorkingSet<'a> {
    model: &'a Model<'a>,
    pub held: Contents,
    pub lanes: Lanes<'a>,
    pub is_growing: bool,
}

impl<'a> WorkingSet<'a> {
    pub fn new(model: &'a Model<'a>, held: Contents, all: &Lanes<'a>) -> Self {
        Self { model, lanes: all.select(&held.columns), held, is_growing: false }
    }

    pub fn is_explicit(&self) -> bool {
        self.held.curvature.is_explicit()
    }

    /// Takes in every moving unit and the worst violators.
    pub fn choose(&mut self, survey: &mut Survey, all: &Lanes<'a>) {
        // The part of the whole Gram matrix that may be wasted, counted in passes over the data.
        let share = (survey.violators.len() + survey.moving.len()) as f64 / all.len() as f64;
        let passes = all.gram_work() as f64 * (1.0 - share * share) / all.work() as f64;
        self.is_growing = false;
        let is_whole = self.is_explicit() && self.lanes.len() == all.len();
        if is_whole || passes <= 6.0 && all.gram_work() <= 50 * all.work() {
            // One Gram matrix of everything costs less than the passes that would find the right part of it.
            return self.take_all(all);
        }
        // After the worst few, sparse columns tend to be short and cheap.
        let (growth, least) = if all.is_dense() {
            (1, (2 * all.len().isqrt()).min(all.length() / 4).max(40))
        } else {
            (3, 40 + 4 * all.len().isqrt())
        };
        let room = least.max(growth * survey.moving.len());
        self.is_growing = survey.violators.len() > survey.moving.len() / 10;
        if survey.violators.len() > room {
            survey.violators.select_nth_unstable_by(room, |a, b| b.0.total_cmp(&a.0));
        }
        let mut wanted: Vec<Unit> = survey.violators.iter().take(room).map(|violator| violator.1).collect();
        wanted.extend(&survey.moving);
        wanted.sort_unstable();
        // Idle units stay only while their part of the Gram matrix is dear to compute again.
        let most = if all.length() > 2 * self.held.units.len() { 5 * wanted.len() } else { wanted.len() };
        if !self.is_explicit() || self.held.units.len() > most {
            self.keep(&wanted, all);
        }
        self.take(wanted, all);
    }

    /// Drops the units that are not among the sorted `wanted`.
    fn keep(&mut self, wanted: &[Unit], all: &Lanes<'a>) {
        let (mut units, places) = (std::mem::take(&mut self.held.units), std::mem::take(&mut self.held.places));
        units.retain(|unit| self.is_explicit() && wanted.binary_search(unit).is_ok());
        self.held.columns.clear();
        self.extend(units.into_iter(), all);
        let kept: Vec<usize> = self.held.columns.iter().map(|column| places[column]).collect();
        self.held.curvature.keep(&kept);
        self.lanes = all.select(&self.held.columns);
    }

    pub fn take_all(&mut self, all: &Lanes<'a>) {
        if self.held.units.len() < self.model.penalty.units().count() {
            self.take(self.model.penalty.units().collect(), all);
        }
    }

    fn take(&mut self, wanted: Vec<Unit>, all: &Lanes<'a>) {
        let held: HashSet<Unit> = self.held.units.iter().copied().collect();
        self.extend(wanted.into_iter().filter(|unit| !held.contains(unit)), all);
    }

    pub fn extend(&mut self, units: impl Iterator<Item = Unit>, all: &Lanes<'a>) {
        let Contents { units: held, columns, places, .. } = &mut self.held;
        let known = columns.len();
        for unit in units {
            let mut touch = |variable: usize| {
                let column = variable % all.len();
                places.entry(column).or_insert_with(|| (columns.len(), columns.push(column)).0);
            };
            match unit {
                Unit::Single(variable) => touch(variable),
                Unit::Group(group) => self.model.penalty.groups[group].members().for_each(touch),
            }
            held.push(unit);
        }
        if columns.len() > known {
            self.lanes = all.select(columns);
        }
    }

    /// Sets the Hessian to `A'*diag(weights)*A` for each task, or to nearly that if few `digits` will do.
    /// It is formed if that should save time, or if the caller `insists` and there is room. Returns the work.
    pub fn weigh(&mut self, weights: Vec<Weights>, digits: Digits, insists: bool) -> usize {
        // The sweeps that a matrix must save. A set that is still growing gets few, and a new curvature after them.
        let sweeps = match self.is_growing {
            true if !self.lanes.is_dense() => 6,
            true if !self.model.loss.is_quadratic() => 12,
            _ => 30,
        };
        let (sweeps, size) = (sweeps * self.model.design.tasks, self.lanes.len());
        let saved = (sweeps * 2 * self.lanes.work() + 200_000).saturating_sub(sweeps * size * size / 4);
        self.held.curvature.weigh(&self.lanes, weights, digits, if insists { usize::MAX } else { saved })
    }

    /// The variable of each coordinate of the subproblem.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        let design = &self.model.design;
        (0..design.tasks).flat_map(move |task| self.held.columns.iter().map(move |column| task * design.width + column))
    }

    pub fn subproblem(&self, x: &[f64], gradient: Vec<f64>) -> Subproblem<'_> {
        let hessian = self.held.curvature.hessian(&self.lanes);
        let (penalty, width) = (&self.model.penalty, self.model.design.width);
        let coordinate =
            |variable: usize| variable / width * self.held.columns.len() + self.held.places[&(variable % width)];
        let (mut singles, mut clusters) = (Vec::new(), Vec::new());
        for unit in &self.held.units {
            match *unit {
                Unit::Single(variable) => singles.push(coordinate(variable)),
                Unit::Group(group) => {
                    let group = &penalty.groups[group];
                    clusters.push(Cluster::new(group.members().map(coordinate).collect(), group.weight, hessian));
                }
            }
        }
        singles.sort_unstable();
        let (start, curves) = self.variables().map(|variable| (x[variable], penalty.curves.at(variable))).unzip();
        Subproblem::new(hessian, start, gradient, curves, singles.into_iter(), clusters)
    }
}
