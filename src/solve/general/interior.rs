//! The interior-point engine: a model written in cones, for Clarabel.

use super::Budget;
use super::model::{Iterate, Model, assemble, entries, times, transposed_times};
use crate::linalg::Sparse;
use crate::linalg::vector::{add_scaled, dot, norm_inf};
use crate::prox::cones::{Affine, Cone, Cones};
use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};
use std::sync::mpsc;

/// What the method came to. None of it is checked.
pub enum Finding {
    Point(Iterate),
    /// It found signs that there is no optimum.
    NoOptimum,
    Nothing,
}

/// `minimize linear'*u + u'*square*u/2` with `rows*u + constants` in the cones.
///
/// The first unknowns `u` are the model's rows, so the slope of the Lagrangian in them is the model's dual point.
pub struct Conic {
    linear: Affine,
    square: Sparse,
    rows: Sparse,
    constants: Vec<f64>,
    cones: Vec<SupportedConeT<f64>>,
}

/// A matrix as Clarabel takes it.
pub fn compressed(matrix: &Sparse) -> CscMatrix {
    let columns = matrix.by_column();
    let rows = columns.indices.iter().map(|&row| row as usize).collect();
    CscMatrix::new(matrix.nrows(), matrix.ncols(), columns.starts.clone(), rows, columns.values.clone())
}

impl Conic {
    /// `None` if some function has no form in Clarabel's cones.
    pub fn new(model: &Model) -> Option<Self> {
        let mut cones = Cones { unknowns: model.rows(), constraints: Vec::new() };
        let (mut linear, mut square) = (Affine::default(), entries(&model.curvature, 0, 0).collect::<Vec<_>>());
        for term in &model.terms {
            let z: Vec<Affine> = term.argument().map(Affine::unknown).collect();
            let mut s = Affine::number(1.0);
            if term.form.is_perspective() {
                s = Affine::unknown(term.argument().end);
                cones.require(Cone::Nonnegative, vec![s.clone()]);
            }
            let mut bound = model.bases[term.base].in_cones(&mut cones, &z, &s, term.unit)?;
            if term.form.extras() == 0 {
                for (weight, root) in bound.squares.drain(..) {
                    let weight = 2.0 * weight * term.weight;
                    for &(i, left) in &root.terms {
                        square.extend(root.terms.iter().map(|&(j, right)| (i, j, weight * left * right)));
                    }
                    linear = linear + &(&root * (weight * root.constant));
                }
            }
            let height = &cones.flatten(bound, &s) * term.weight;
            if term.form.is_epigraph() {
                cones.order(&height, &Affine::unknown(term.rows.end - 1));
            } else {
                linear = linear + &height;
            }
        }
        cones.constraints.sort_by_key(|(cone, _)| [Cone::Zero, Cone::Nonnegative].iter().position(|kind| kind == cone));
        let all = || cones.constraints.iter().flat_map(|(_, rows)| rows);
        let triplets = all().enumerate().flat_map(|(i, row)| row.terms.iter().map(move |&(j, entry)| (i, j, entry)));
        let supported = |(cone, rows): &(Cone, Vec<Affine>)| match *cone {
            Cone::Zero => SupportedConeT::ZeroConeT(rows.len()),
            Cone::Nonnegative => SupportedConeT::NonnegativeConeT(rows.len()),
            Cone::SecondOrder => SupportedConeT::SecondOrderConeT(rows.len()),
            Cone::Exponential => SupportedConeT::ExponentialConeT(),
            Cone::Power(share) => SupportedConeT::PowerConeT(share),
        };
        Some(Conic {
            linear,
            square: assemble(cones.unknowns, cones.unknowns, square),
            rows: assemble(all().count(), cones.unknowns, triplets),
            constants: all().map(|row| row.constant).collect(),
            cones: cones.constraints.iter().map(supported).collect(),
        })
    }

    /// Writes the unknowns as `map*v + shift` in Clarabel's variables `v`, which start with `x`.
    ///
    /// A row that would spread its entries about gets a variable of its own, and is listed with it.
    fn substitution(&self, model: &Model) -> (Sparse, Vec<f64>, Vec<(usize, usize)>) {
        let (mut map, mut shift, mut links) = (Vec::new(), vec![0.0; self.rows.ncols()], Vec::new());
        let mut variables = model.columns();
        for (unknown, shift) in shift.iter_mut().enumerate() {
            if unknown < model.rows() {
                let row = model.matrix.by_row().view(unknown);
                let uses = |matrix: &Sparse| matrix.by_column().lane(unknown).0.len();
                let (length, squared) = (row.values().len(), uses(&self.square) > 0);
                if length <= 1 || !squared && (length <= 3 || uses(&self.rows) <= 1) {
                    row.for_each(|column, entry| map.push((unknown, column, entry)));
                    *shift = model.offset[unknown];
                    continue;
                }
                links.push((unknown, variables));
            }
            map.push((unknown, variables, 1.0));
            variables += 1;
        }
        (assemble(shift.len(), variables, map), shift, links)
    }

    /// Divides each linear row by its largest number, so that an idle bound of any size does no harm.
    fn row_scales(cones: &[SupportedConeT<f64>], matrix: &Sparse, constants: &[f64]) -> Vec<f64> {
        let mut scales = Vec::with_capacity(constants.len());
        for cone in cones {
            let (count, share_of_constant) = match *cone {
                SupportedConeT::ZeroConeT(count) => (count, Some(0.0)),
                SupportedConeT::NonnegativeConeT(count) => (count, Some(0.1)),
                SupportedConeT::SecondOrderConeT(count) => (count, None),
                _ => (3, None),
            };
            for (row, constant) in constants.iter().enumerate().skip(scales.len()).take(count) {
                let size = |share: f64| norm_inf(matrix.by_row().lane(row).1).max(share * constant);
                scales.push(1.0 / share_of_constant.map(size).filter(|size| *size > 0.0).unwrap_or(1.0));
            }
        }
        scales
    }

    pub fn solve(&self, model: &Model, budget: &mut Budget) -> Finding {
        let (map, shift, links) = self.substitution(model);
        let (first_link, variables) = (self.rows.nrows(), map.ncols());
        let (rows, mut constants) = (self.rows.times(&map), times(&self.rows, &shift));
        add_scaled(&mut constants, 1.0, &self.constants);
        let (mut stacked, mut cones) = (entries(&rows, 0, 0).collect::<Vec<_>>(), self.cones.clone());
        for (link, &(row, variable)) in links.iter().enumerate() {
            model.matrix.by_row().view(row).for_each(|column, entry| stacked.push((first_link + link, column, entry)));
            stacked.push((first_link + link, variable, -1.0));
            constants.push(model.offset[row]);
        }
        cones.push(SupportedConeT::ZeroConeT(links.len()));
        let stacked = assemble(constants.len(), variables, stacked);
        let scales = Self::row_scales(&cones, &stacked, &constants);
        constants.iter_mut().zip(&scales).for_each(|(constant, scale)| *constant *= scale);

        let slope_at = |unknowns: &[f64]| {
            let mut slope = times(&self.square, unknowns);
            self.linear.terms.iter().for_each(|&(unknown, weight)| slope[unknown] += weight);
            slope
        };
        let mut cost = transposed_times(&map, &slope_at(&shift));
        add_scaled(&mut cost[..model.columns()], 1.0, &model.cost);
        let problem = Problem {
            square: compressed(&map.transpose().times(&self.square.times(&map))),
            cost,
            matrix: compressed(&stacked.map(|row, _, entry| -entry * scales[row])),
            constants,
            cones,
        };
        let constant =
            self.linear.constant + dot(&slope_at(&shift), &shift) - 0.5 * dot(&shift, &times(&self.square, &shift));
        let Some((status, v, duals)) = problem.solve(constant, budget) else { return Finding::Nothing };
        use SolverStatus::{AlmostDualInfeasible, AlmostPrimalInfeasible, DualInfeasible, PrimalInfeasible};
        if matches!(status, PrimalInfeasible | DualInfeasible | AlmostPrimalInfeasible | AlmostDualInfeasible) {
            return Finding::NoOptimum;
        }
        let duals: Vec<f64> = duals.iter().zip(&scales).map(|(dual, scale)| dual * scale).collect();
        let mut unknowns = times(&map, &v);
        add_scaled(&mut unknowns, 1.0, &shift);
        let mut y = slope_at(&unknowns);
        add_scaled(&mut y, -1.0, &transposed_times(&self.rows, &duals[..first_link]));
        y.truncate(model.rows());
        let iterate = Iterate { x: v[..model.columns()].to_vec(), y };
        if iterate.is_finite() { Finding::Point(iterate) } else { Finding::Nothing }
    }
}

/// The arguments of Clarabel's solver.
struct Problem {
    square: CscMatrix,
    cost: Vec<f64>,
    matrix: CscMatrix,
    constants: Vec<f64>,
    cones: Vec<SupportedConeT<f64>>,
}

impl Problem {
    /// The status with the primal and dual solutions. The objective is short of the model's by `constant`.
    fn solve(&self, constant: f64, budget: &mut Budget) -> Option<(SolverStatus, Vec<f64>, Vec<f64>)> {
        let finite = [&self.square.nzval, &self.cost, &self.matrix.nzval, &self.constants];
        (!self.cost.is_empty() && finite.into_iter().flatten().all(|entry| entry.is_finite())).then_some(())?;
        let settings = DefaultSettings {
            verbose: false,
            tol_gap_abs: 1e-10,
            tol_gap_rel: 1e-10,
            tol_feas: 1e-10,
            ..DefaultSettings::default()
        };
        let (limits, before) = (budget.limits.clone(), budget.iterations);
        let (sender, reports) = mpsc::channel();
        let work = move || {
            let Problem { square, cost, matrix, constants, cones } = self;
            let mut solver = DefaultSolver::new(square, cost, matrix, constants, cones, settings).ok()?;
            solver.set_termination_callback(move |info: &DefaultInfo<f64>| {
                let iterations = before + info.iterations as usize;
                sender.send((iterations, info.cost_primal, info.cost_dual)).is_err() || limits.reached(iterations)
            });
            solver.solve();
            Some((solver.solution.status, solver.solution.x, solver.solution.z))
        };
        // Clarabel's callback cannot borrow the judge, so it reports from a thread of its own.
        std::thread::scope(|scope| {
            let worker = scope.spawn(work);
            for (iterations, primal, dual) in reports {
                budget.iterations = iterations;
                budget.report(primal + constant, dual + constant);
            }
            worker.join().ok()?
        })
    }
}
