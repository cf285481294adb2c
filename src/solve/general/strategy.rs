//! The order in which the engines are tried, and in what units.

use super::infeasible::{self, FAR, Feasibility};
use super::interior::{Conic, Finding};
use super::model::{self, Iterate, Layout, Model};
use super::proximal::Proximal;
use super::tidy::{drop_noise, tidy};
use super::units::Units;
use super::{Budget, unbounded};
use crate::linalg::vector::norm_inf;
use crate::prox::Curve;
use crate::solve::{Ending, Point, Program, Run};
use std::cell::OnceCell;
use std::ops::ControlFlow::{self, Break, Continue};

const INTERIOR: &str = "interior point";
const PROXIMAL: &str = "proximal Newton augmented Lagrangian";

/// An iterate this large, in fitted units, may be running away.
const SUSPICIOUS: f64 = 1e6;

struct Search<'a> {
    model: Model,
    layout: Layout,
    constant: f64,
    budget: Budget<'a>,
    method: &'static str,
    /// The units that were fitted first.
    units: Units,
    /// Whether the model has been examined for infeasibility and unboundedness.
    examined: bool,
    /// Whether it is known to have an interior point.
    has_interior: bool,
    /// The same of its dual, once that has been asked.
    dual_has_interior: Option<bool>,
    /// The proximal engine's last iterate, in the model's own units.
    last: Option<Iterate>,
    /// A point of modest size, which is feasible if one has been found.
    fallback: Vec<f64>,
    /// Its last move.
    drift: Iterate,
    /// The entries of its `x`, or zero for those that seemed to be noise.
    guide: Option<Vec<f64>>,
}

/// The model in some units.
struct Scaled {
    model: Model,
    units: Units,
    /// Whether an interior point was found in these units, once one has been looked for.
    has_interior: OnceCell<bool>,
}

impl Search<'_> {
    fn scaled(&mut self, units: Units) -> Scaled {
        self.budget.objective = Some((units.objective, self.constant));
        Scaled { model: units.apply(&self.model), units, has_interior: OnceCell::new() }
    }

    fn check_limits(&self) -> ControlFlow<Ending> {
        if self.budget.is_spent() { Break(Ending::Stopped) } else { Continue(()) }
    }

    /// Looks, once, for a proof that there is no optimum.
    fn examine(&mut self) -> ControlFlow<Ending> {
        if std::mem::replace(&mut self.examined, true) {
            return Continue(());
        }
        let (model, objective) = (self.units.apply(&self.model), self.budget.objective.take());
        let drift = self.units.express(&self.drift).x;
        let restore = |x: Vec<f64>, y: Vec<f64>| self.units.restore(&Iterate { x, y });
        let candidate = match infeasible::examine(&model, &mut self.budget) {
            Feasibility::Conflict(y) => {
                return Break(Ending::Infeasible { weights: self.layout.by_block(&restore(Vec::new(), y).y) });
            }
            Feasibility::Point(x) => {
                if norm_inf(&x) < FAR {
                    self.fallback = restore(x.clone(), Vec::new()).x;
                }
                Some(x)
            }
            Feasibility::Unknown => None,
        };
        if let Some((from, direction)) = unbounded::examine(&model, candidate, &drift, &mut self.budget)
            && (norm_inf(&from) < FAR || infeasible::has_interior(&model, &mut self.budget))
        {
            let [from, direction] = [from, direction].map(|x| restore(x, Vec::new()).x);
            return Break(Ending::Unbounded { from, direction });
        }
        self.budget.objective = objective;
        Continue(())
    }

    /// Whether far points of the dual can be trusted not to hide a true gap. Those of a sum of curves can.
    fn dual_has_interior(&mut self) -> bool {
        *self.dual_has_interior.get_or_insert_with(|| {
            self.model.terms.iter().all(|term| self.model.scalar(term).is_some())
                || self.budget.aside(|budget| unbounded::rises_everywhere(&self.units.apply(&self.model), budget))
        })
    }

    fn offer(&mut self, scaled: &Scaled, iterate: &Iterate) -> ControlFlow<Ending> {
        // Beside huge numbers any residual looks small.
        if iterate.size() > SUSPICIOUS {
            self.examine()?;
        }
        let mut restored = scaled.units.restore(iterate);
        if !self.has_interior && norm_inf(&self.units.express(&restored).x) > FAR && !self.budget.is_spent() {
            let look = || self.budget.aside(|budget| infeasible::has_interior(&scaled.model, budget));
            self.has_interior = *scaled.has_interior.get_or_init(look);
            if !self.has_interior {
                // Such a point proves nothing, but the dual's still gives its bound.
                restored.x.clone_from(&self.fallback);
            }
        }
        if norm_inf(&self.units.express(&restored).y) > SUSPICIOUS && !self.dual_has_interior() {
            restored.y.fill(0.0);
        }
        let point = self.layout.point(restored);
        if self.budget.judge.accepts(&point) { Break(Ending::Accepted) } else { Continue(()) }
    }

    fn remember(&mut self, scaled: &Scaled, iterate: &Iterate) {
        self.last = Some(scaled.units.restore(iterate));
        let mut guide = iterate.clone();
        drop_noise(&mut guide.x, 1e-9 * norm_inf(&iterate.x));
        self.guide = Some(scaled.units.restore(&guide).x);
    }

    /// Runs the proximal engine for at most `rounds` rounds, or until it stops gaining.
    fn follow(&mut self, scaled: &Scaled, mut method: Proximal, rounds: usize) -> ControlFlow<Ending> {
        let (mut best, mut idle) = (f64::INFINITY, 0);
        for round in 1..=rounds {
            let (before, mut drift) = (method.residual(), method.iterate.clone());
            let moved = !self.budget.is_spent() && method.advance(&mut self.budget);
            let residual = method.residual();
            drift.x.iter_mut().zip(&method.iterate.x).for_each(|(old, new)| *old = new - *old);
            self.drift = scaled.units.restore(&drift);
            idle = if residual < 0.7 * best { 0 } else { idle + 1 };
            best = best.min(residual);
            let last = !moved || round == rounds || self.budget.is_spent() || idle >= if best < 1e-13 { 3 } else { 14 };
            // While rounds gain quickly, one more is cheap, and sharpens the point as well as the value.
            let tolerance = self.budget.limits.tolerance;
            if last || residual <= 1e-4 * tolerance || residual <= 1e2 * tolerance && residual > 0.2 * before {
                let noise = (1e-15 * method.iterate.size().min(1.0)).max(residual.min(1e-10));
                let clean = [10.0 * noise, 0.0].map(|noise| tidy(&scaled.model, &method.iterate, &method.touch, noise));
                self.offer(scaled, &clean[0])?;
                if clean[0].x != clean[1].x || clean[0].y != clean[1].y {
                    self.offer(scaled, &clean[1])?;
                }
            }
            if last {
                break;
            }
            if idle >= 5 && residual > 1e-7 || method.iterate.size() > SUSPICIOUS {
                self.examine()?;
            }
        }
        self.remember(scaled, &method.iterate);
        self.check_limits()
    }

    fn proximal(&mut self, scaled: &Scaled, start: Iterate) -> ControlFlow<Ending> {
        self.method = PROXIMAL;
        self.follow(scaled, Proximal::cold(&scaled.model, start), 150)
    }

    /// Rounds approach an optimum at infinity too slowly, so this leaps towards it. Constraints that only touch put
    /// the dual's optimum there.
    fn leap(&mut self, scaled: &Scaled) -> ControlFlow<Ending> {
        let Some(mut iterate) = self.last.as_ref().map(|last| scaled.units.express(last)) else { return Continue(()) };
        let (is_dual, mut size) = (norm_inf(&iterate.y) > norm_inf(&iterate.x), iterate.size());
        if is_dual && size >= 30.0 && !self.dual_has_interior() {
            return Continue(());
        }
        while (30.0..1e15).contains(&size) {
            if is_dual { &mut iterate.y } else { &mut iterate.x }.iter_mut().for_each(|entry| *entry *= 5.0);
            let mut method = Proximal::heavy(&scaled.model, iterate);
            for _ in 0..4 {
                if self.budget.is_spent() || !method.advance(&mut self.budget) {
                    return self.check_limits();
                }
            }
            let last = std::mem::replace(&mut size, method.iterate.size());
            if size < 2.0 * last {
                break;
            }
            // The other side's point is then right to about the reciprocal of this one's size.
            for noise in [1e2 / size, 0.0].into_iter().filter(|_| size > 1e6) {
                self.offer(scaled, &tidy(&scaled.model, &method.iterate, &method.touch, noise))?;
            }
            iterate = method.iterate;
        }
        Continue(())
    }

    /// Clarabel's answer, polished. False if the model has no form in cones.
    fn interior(&mut self, scaled: &Scaled) -> ControlFlow<Ending, bool> {
        let Some(conic) = Conic::new(&scaled.model) else { return Continue(false) };
        self.method = INTERIOR;
        match conic.solve(&scaled.model, &mut self.budget) {
            Finding::Point(iterate) => {
                if !self.budget.is_spent() {
                    self.follow(scaled, Proximal::warm(&scaled.model, iterate.clone()), 30)?;
                }
                self.offer(scaled, &iterate)?;
            }
            Finding::NoOptimum => self.examine()?,
            Finding::Nothing => {}
        }
        self.check_limits()?;
        Continue(true)
    }

    /// Whether Clarabel's factorisations, which are slow on dense data, would cost more than many Newton steps.
    fn is_large_and_dense(&self) -> bool {
        let work =
            |lanes: &crate::linalg::Compressed| lanes.views().map(|lane| lane.values().len().pow(2)).sum::<usize>();
        let (matrix, curvature) = (&self.model.matrix, &self.model.curvature);
        work(matrix.by_row()).min(work(matrix.by_column())) + work(curvature.by_row()) / 6 > 50_000_000
    }

    /// A bound such as `x >= inf` is a conflict by itself.
    fn check_bounds(&self) -> ControlFlow<Ending> {
        let rows = self.model.terms.iter().filter(|term| self.model.scalar(term).is_some_and(Curve::is_indicator));
        let Some(row) = rows.map(|term| term.rows.start).find(|&row| self.model.offset[row].is_infinite()) else {
            return Continue(());
        };
        let mut y = vec![0.0; self.model.rows()];
        y[row] = self.model.offset[row].signum();
        Break(Ending::Infeasible { weights: self.layout.by_block(&y) })
    }

    fn try_everything(&mut self, start: Option<&Point>) -> ControlFlow<Ending> {
        self.check_bounds()?;
        let scaled = self.scaled(self.units.clone());
        let start = start.filter(|start| start.x.len() == self.model.columns());
        let start = start.map(|start| scaled.units.express(&self.layout.iterate(start))).filter(Iterate::is_finite);
        if self.is_large_and_dense() {
            self.proximal(&scaled, start.unwrap_or_else(|| scaled.model.origin()))?;
            self.interior(&scaled)?;
        } else if !self.interior(&scaled)? {
            self.proximal(&scaled, start.unwrap_or_else(|| scaled.model.origin()))?;
        }
        self.examine()?;
        self.leap(&scaled)?;
        // Units that fit the last point suit the problem better, and follow a minimiser that is at infinity.
        for attempt in 0..3 {
            let scaled = self.scaled(Units::fit(&self.model, self.guide.as_deref()));
            let start = self.last.take().map(|last| scaled.units.express(&last));
            if attempt == 0 && start.is_some() {
                self.interior(&scaled)?;
            }
            self.proximal(&scaled, start.unwrap_or_else(|| scaled.model.origin()))?;
        }
        for units in [self.units.clone(), Units::plain(&self.model)] {
            let scaled = self.scaled(units);
            self.interior(&scaled)?;
            self.proximal(&scaled, scaled.model.origin())?;
        }
        Continue(())
    }
}

pub fn run(program: &Program, start: Option<&Point>, budget: Budget) -> Run {
    follow(program, budget, |search| search.try_everything(start))
}

pub fn interior_only(program: &Program, budget: Budget) -> Run {
    follow(program, budget, |search| {
        let scaled = search.scaled(search.units.clone());
        search.interior(&scaled)?;
        search.examine()
    })
}

fn follow(program: &Program, budget: Budget, plan: impl FnOnce(&mut Search) -> ControlFlow<Ending>) -> Run {
    let (model, layout) = model::flatten(program);
    let (units, constant) = (Units::fit(&model, None), program.constant);
    let (drift, fallback) = (model.origin(), model.origin().x);
    let mut search = Search {
        model,
        layout,
        constant,
        budget,
        method: PROXIMAL,
        units,
        examined: false,
        has_interior: false,
        dual_has_interior: None,
        last: None,
        drift,
        fallback,
        guide: None,
    };
    let ending = plan(&mut search).break_value().unwrap_or(Ending::Stalled);
    Run { ending, method: search.method, iterations: search.budget.iterations }
}
