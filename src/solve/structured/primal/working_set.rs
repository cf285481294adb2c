//! The variables that a Newton step may move, and the quadratic model over them.

use crate::linalg::{Dense, Digits, Lanes, Weights};
use crate::solve::structured::model::{Model, Survey, Unit};
use crate::solve::structured::quadratic::{Cluster, Hessian, Subproblem};
use std::collections::{HashMap, HashSet};

/// The most entries that the Gram matrices may hold.
const LARGEST_GRAMS: usize = 16_000_000;

/// Units in the order in which they came, so that a Gram matrix can grow with them.
pub struct WorkingSet<'a> {
    model: &'a Model<'a>,
    units: Vec<Unit>,
    /// The columns of the design that the units touch, and the place of each among them.
    columns: Vec<usize>,
    places: HashMap<usize, usize>,
    pub lanes: Lanes<'a>,
    weights: Vec<Weights>,
    /// Empty while the Hessian is implicit.
    grams: Vec<Dense>,
    digits: Digits,
    is_growing: bool,
}

impl<'a> WorkingSet<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let lanes = Lanes::new(model.design.height, Vec::new());
        Self {
            model,
            units: Vec::new(),
            columns: Vec::new(),
            places: HashMap::new(),
            lanes,
            weights: Vec::new(),
            grams: Vec::new(),
            digits: Digits::All,
            is_growing: false,
        }
    }

    pub fn is_explicit(&self) -> bool {
        !self.grams.is_empty()
    }

    /// Takes in every moving unit and the worst violators.
    pub fn choose(&mut self, survey: &mut Survey, all: &Lanes<'a>) {
        if all.is_dense() && all.gram_work() <= 50 * all.work() && 8 * survey.violators.len() > 7 * all.len() {
            // One Gram matrix of everything costs less than the passes that would find the right part of it.
            return self.take(self.model.penalty.units().collect(), all);
        }
        // After the worst few, sparse columns tend to be short and cheap.
        let (growth, least) = if all.is_dense() { (1, 40) } else { (3, 40 + 4 * all.len().isqrt()) };
        let room = least.max(growth * survey.moving.len());
        self.is_growing = survey.violators.len() > survey.moving.len() / 10;
        if survey.violators.len() > room {
            survey.violators.select_nth_unstable_by(room, |a, b| b.0.total_cmp(&a.0));
        }
        let mut wanted: Vec<Unit> = survey.violators.iter().take(room).map(|violator| violator.1).collect();
        wanted.extend(&survey.moving);
        wanted.sort_unstable();
        // Idle units stay only while their part of the Gram matrix is dear to compute again.
        let most = if all.length() > 2 * self.units.len() { 5 * wanted.len() } else { wanted.len() };
        if !self.is_explicit() || self.units.len() > most {
            self.keep(&wanted, all);
        }
        self.take(wanted, all);
    }

    /// Drops the units that are not among the sorted `wanted`.
    fn keep(&mut self, wanted: &[Unit], all: &Lanes<'a>) {
        let (mut units, places) = (std::mem::take(&mut self.units), std::mem::take(&mut self.places));
        units.retain(|unit| self.is_explicit() && wanted.binary_search(unit).is_ok());
        self.columns.clear();
        self.extend(units.into_iter(), all);
        let kept: Vec<usize> = self.columns.iter().map(|column| places[column]).collect();
        self.grams.iter_mut().for_each(|gram| *gram = Hessian::Explicit(std::slice::from_ref(gram)).among(&kept));
        self.lanes = all.select(&self.columns);
    }

    fn take(&mut self, wanted: Vec<Unit>, all: &Lanes<'a>) {
        let held: HashSet<Unit> = self.units.iter().copied().collect();
        self.extend(wanted.into_iter().filter(|unit| !held.contains(unit)), all);
    }

    pub fn extend(&mut self, units: impl Iterator<Item = Unit>, all: &Lanes<'a>) {
        let known = self.columns.len();
        for unit in units {
            let mut touch = |variable: usize| {
                let column = variable % all.len();
                self.places.entry(column).or_insert_with(|| (self.columns.len(), self.columns.push(column)).0);
            };
            match unit {
                Unit::Single(variable) => touch(variable),
                Unit::Group(group) => self.model.penalty.groups[group].members().for_each(touch),
            }
            self.units.push(unit);
        }
        if self.columns.len() > known {
            self.lanes = all.select(&self.columns);
        }
    }

    /// Sets the Hessian to `A'*diag(weights)*A` for each task, and returns the work that this took.
    /// It is formed if that should save time, or if the caller `insists` and there is room.
    pub fn weigh(&mut self, weights: Vec<Weights>, digits: Digits, insists: bool) -> usize {
        if weights != self.weights || digits != self.digits {
            (self.weights, self.digits, self.grams) = (weights, digits, Vec::new());
        }
        let (size, tasks) = (self.lanes.len(), self.model.design.tasks);
        let known = self.grams.first().map_or(0, Dense::nrows);
        let work = self.lanes.gram_work() * self.weights.len() * (size - known) / size.max(1);
        let sweeps = tasks * if self.is_growing && !self.lanes.is_dense() { 6 } else { 30 };
        let pays = work + sweeps * size * size / 4 <= sweeps * 2 * self.lanes.work() + 200_000;
        if !((pays || insists) && size * size * self.weights.len() <= LARGEST_GRAMS) {
            self.grams.clear();
            return 0;
        }
        if size > known {
            self.grams.resize(self.weights.len(), Dense::zeros(0, 0));
            self.grams
                .iter_mut()
                .zip(&self.weights)
                .for_each(|(gram, weights)| *gram = self.lanes.grow_gram(weights, gram, digits));
        }
        work
    }

    /// The variable of each coordinate of the subproblem.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        let design = &self.model.design;
        (0..design.tasks).flat_map(move |task| self.columns.iter().map(move |column| task * design.width + column))
    }

    pub fn subproblem(&self, x: &[f64], gradient: Vec<f64>) -> Subproblem<'_> {
        let hessian = if self.is_explicit() {
            Hessian::Explicit(&self.grams)
        } else {
            Hessian::Implicit(&self.lanes, &self.weights)
        };
        let (penalty, width) = (&self.model.penalty, self.model.design.width);
        let coordinate = |variable: usize| variable / width * self.columns.len() + self.places[&(variable % width)];
        let (mut singles, mut clusters) = (Vec::new(), Vec::new());
        for unit in &self.units {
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
