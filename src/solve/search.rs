//! What passes between an engine and the certificate: engines propose points, and it decides.

use super::Point;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// When an engine should offer a point, and when it must give up.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The relative gap that the certificate asks for.
    pub tolerance: f64,
    pub max_iterations: Option<usize>,
    pub deadline: Option<Instant>,
    /// Set from outside, as on Ctrl-C.
    pub interrupt: Arc<AtomicBool>,
}

impl Limits {
    /// Whether an engine that has done `iterations` iterations must stop.
    pub fn reached(&self, iterations: usize) -> bool {
        self.max_iterations.is_some_and(|most| iterations >= most)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.interrupt.load(Ordering::Relaxed)
    }
}

/// The certificate, as engines see it. It keeps the best point that it was offered.
pub trait Judge {
    /// Whether `point` is proved optimal. This costs a few products with the data.
    fn accepts(&mut self, point: &Point) -> bool;

    /// An engine's own estimate of both values, for showing progress. This is cheap.
    fn progress(&mut self, _iteration: usize, _primal: f64, _dual: f64) {}

    /// What the last point that was offered came to, if it could be evaluated.
    fn latest(&self) -> Option<Reading> {
        None
    }
}

/// The two values at a point, as those of a minimisation.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub primal: f64,
    pub dual: f64,
    /// The relative residuals of the primal and of the dual.
    pub residuals: (f64, f64),
}

/// Why an engine returned.
#[derive(Clone, Debug)]
pub enum Ending {
    /// The judge accepted a point.
    Accepted,
    /// Checked weights, one vector for each block, that combine the domains into a contradiction.
    Infeasible { weights: Vec<Vec<f64>> },
    /// A checked feasible point, and a direction from it along which the objective falls without limit.
    Unbounded { from: Vec<f64>, direction: Vec<f64> },
    /// A limit was reached. The best point has been offered.
    Stopped,
    /// The engine can do no better. The best point has been offered.
    Stalled,
}

/// What an engine did.
#[derive(Clone, Debug)]
pub struct Run {
    pub ending: Ending,
    /// In words, such as "dual coordinate ascent".
    pub method: &'static str,
    pub iterations: usize,
}
