//! The variables that a Newton step may move, and the quadratic model over them.

use super::amendment::Amendment;
use crate::linalg::{Dense, Digits, Lane, Lanes, Weights};
use crate::solve::structured::model::{Model, Survey, Unit};
use crate::solve::structured::quadratic::{Cluster, Hessian, Subproblem};
use std::collections::{HashMap, HashSet};

/// The most entries that the Gram matrices may hold.
const LARGEST_GRAMS: usize = 16_000_000;

/// Units in the order in which they came, so that a Gram matrix can grow with them.
#[derive(Default)]
pub struct Contents {
    units: Vec<Unit>,
    /// The columns of the design that the units touch, and the place of each among them.
    columns: Vec<usize>,
    places: HashMap<usize, usize>,
    weights: Vec<Weights>,
    /// Empty while the Hessian is implicit.
    grams: Vec<Dense>,
    digits: Digits,
}

pub struct WorkingSet<'a> {
    model: &'a Model<'a>,
    pub held: Contents,
    pub lanes: Lanes<'a>,
    pub is_growing: bool,
    /// The weights that were last asked for.
    wanted: Vec<Weights>,
}

impl<'a> WorkingSet<'a> {
    pub fn new(model: &'a Model<'a>, held: Contents, all: &Lanes<'a>) -> Self {
        Self { model, lanes: all.select(&held.columns), held, is_growing: false, wanted: Vec::new() }
    }

    pub fn is_explicit(&self) -> bool {
        !self.held.grams.is_empty()
    }

    /// Takes in every moving unit and the worst violators.
    pub fn choose(&mut self, survey: &mut Survey, all: &Lanes<'a>) {
        let wanted = (survey.violators.len() + survey.moving.len()) as f64 / all.len() as f64;
        let passes = all.gram_work() as f64 * (1.0 - wanted * wanted) / all.work() as f64;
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
        self.held.grams.iter_mut().for_each(|gram| *gram = Hessian::Explicit(std::slice::from_ref(gram)).among(&kept));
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
        let known = self.held.columns.len();
        for unit in units {
            let mut touch = |variable: usize| {
                let column = variable % all.len();
                self.held
                    .places
                    .entry(column)
                    .or_insert_with(|| (self.held.columns.len(), self.held.columns.push(column)).0);
            };
            match unit {
                Unit::Single(variable) => touch(variable),
                Unit::Group(group) => self.model.penalty.groups[group].members().for_each(touch),
            }
            self.held.units.push(unit);
        }
        if self.held.columns.len() > known {
            self.lanes = all.select(&self.held.columns);
        }
    }

    /// Sets the Hessian to `A'*diag(weights)*A` for each task, or to nearly that if few `digits` will do.
    /// It is formed if that should save time, or if the caller `insists` and there is room. Returns the work.
    pub fn weigh(&mut self, weights: Vec<Weights>, digits: Digits, insists: bool) -> usize {
        let (size, tasks) = (self.lanes.len(), self.model.design.tasks);
        self.wanted.clone_from(&weights);
        let has_all = self.is_explicit() && self.held.digits == Digits::All && self.held.weights == weights;
        let digits = if has_all { Digits::All } else { digits };
        let is_dear = self.lanes.gram_work() > 6 * self.lanes.work();
        let slack = if digits == Digits::Few && is_dear { 0.25 } else { 0.0 };
        let amendments = (self.is_explicit() && digits == self.held.digits && weights.len() == self.held.weights.len())
            .then(|| self.held.weights.iter().zip(&weights).map(|(old, new)| Amendment::of(old, new, slack)).collect())
            .flatten();
        let amendments: Vec<Amendment> = amendments.unwrap_or_else(|| {
            (self.held.weights, self.held.digits, self.held.grams) = (weights.clone(), digits, Vec::new());
            Vec::new()
        });
        let known = self.held.grams.first().map_or(0, Dense::nrows);
        let fresh = (self.held.weights.len() * (size * size - known * known)) as f64 / (size * size).max(1) as f64;
        let work =
            (self.lanes.gram_work() as f64 * (fresh + amendments.iter().map(|own| own.share).sum::<f64>())) as usize;
        // The sweeps that a matrix must save. A set that is still growing gets few, and a new curvature after them.
        let sweeps = tasks
            * match self.is_growing {
                true if !self.lanes.is_dense() => 6,
                true if !self.model.loss.is_quadratic() => 12,
                _ => 30,
            };
        let pays = work + sweeps * size * size / 4 <= sweeps * 2 * self.lanes.work() + 200_000;
        if !((pays || insists) && size * size * self.held.weights.len() <= LARGEST_GRAMS) {
            (self.held.weights, self.held.grams) = (weights, Vec::new());
            return 0;
        }
        if size > known {
            self.held.grams.resize(self.held.weights.len(), Dense::zeros(0, 0));
            self.held
                .grams
                .iter_mut()
                .zip(&self.held.weights)
                .for_each(|(gram, weights)| *gram = self.lanes.grow_gram(weights, gram, digits));
        }
        for ((gram, weights), amendment) in self.held.grams.iter_mut().zip(&mut self.held.weights).zip(amendments) {
            if amendment.share > 0.0 {
                self.lanes.amend_gram(&amendment.changes, gram, digits);
                *weights = amendment.weights;
            }
        }
        work
    }

    /// The true `d'*H*d` of a step that changes `A*x` by `change`.
    pub fn energy(&self, change: &[f64]) -> f64 {
        let tasks = change.chunks(self.lanes.length()).zip(self.wanted.iter().cycle());
        tasks.map(|(change, weights)| Lane::Dense(change).weighted_square(weights)).sum()
    }

    /// The variable of each coordinate of the subproblem.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        let design = &self.model.design;
        (0..design.tasks).flat_map(move |task| self.held.columns.iter().map(move |column| task * design.width + column))
    }

    pub fn subproblem(&self, x: &[f64], gradient: Vec<f64>) -> Subproblem<'_> {
        let hessian = if self.is_explicit() {
            Hessian::Explicit(&self.held.grams)
        } else {
            Hessian::Implicit(&self.lanes, &self.held.weights)
        };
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
