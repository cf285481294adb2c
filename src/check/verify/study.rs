//! One convex problem on its own: where its feasible set lies, its optimum, and whether that is attained.

use super::{Attainment, Optimum, sign_of};
use crate::check::exact::{Affine, Exact, Hull, Outcome, Rational, float, near, to_number};
use crate::check::geometry::{Class, Face, Located, Model, Numeric, Recession, nearest_point, solve};
use crate::duality::{Origin, Split};
use crate::expr::{Constraint, EvalError, Expr, Relation, Shape, Value, build};
use crate::model::Problem;
use crate::solve::{Lowered, Options, Program, evaluator};

/// A polyhedral quadratic program with more coefficients than this is not solved exactly, and so needs no model.
const MOST_MODELLED: usize = 5000;
/// The most coefficients with which further feasible points are sought.
const MOST_SAMPLED: usize = 20_000;
const SAMPLES: usize = 3;
/// A solver's value is off by about its residuals times its point's size, so one with smaller entries stands.
const MODEST: f64 = 50.0;
/// How far a solver's value may be from an optimum that is only approached.
const ERRORS: [f64; 3] = [2e-3, 5e-5, 1e-6];

pub enum Footing {
    /// There is no curved constraint or domain.
    Polyhedral,
    Face(Box<Face>),
    Empty,
    Unknown,
}

pub struct Study<'a> {
    pub problem: &'a Problem,
    split: &'a Split,
    pub lowered: Lowered,
    pub class: Class,
    pub model: Option<Model>,
    pub footing: Footing,
    options: &'a Options,
}

/// The least cost of a model, exactly if that can be had.
pub fn least(model: &Model, options: &Options) -> (Numeric, Option<(Rational, Vec<Rational>)>) {
    match model.solve_exactly() {
        Some((Outcome::Optimal { point, .. }, objective)) => {
            let (x, cost) = (point.iter().map(float).collect(), objective.at(&point));
            (Numeric::Point { x, value: float(&cost), is_accurate: true }, Some((cost, point)))
        }
        Some((Outcome::Infeasible, _)) => (Numeric::Infeasible, None),
        Some((Outcome::Unbounded, _)) => (Numeric::Unbounded, None),
        None => (solve(&model.program(), options), None),
    }
}

impl Optimum {
    /// Takes the point of `exact` as the optimum, whose value there is `value`.
    pub fn prove(&mut self, problem: &Problem, exact: &Exact, value: Rational) {
        let arrays: Vec<_> = problem.variables.iter().filter_map(|one| Some((one, exact.value(one)?))).collect();
        self.point = Some(arrays.iter().map(|(variable, array)| ((*variable).clone(), array.value())).collect());
        self.fractions = arrays.iter().map(|(variable, array)| ((*variable).clone(), array.text())).collect();
        (self.value, self.is_settled, self.exact) = (float(&value), true, Some(value));
        self.attainment = Attainment::Exhibited;
    }
}

impl<'a> Study<'a> {
    pub fn new(problem: &'a Problem, split: &'a Split, options: &'a Options) -> Result<Self, EvalError> {
        let lowered = Lowered::new(split, &evaluator())?;
        let class = Class::of(&lowered.program);
        let mut study = Study { problem, split, lowered, class, model: None, footing: Footing::Unknown, options };
        if !class.is_polyhedral || !class.is_quadratic || study.size() <= MOST_MODELLED {
            study.model = Model::of(split, &study.lowered);
        }
        Ok(study)
    }

    pub fn size(&self) -> usize {
        self.lowered.program.blocks.iter().map(|block| block.map.entries()).sum()
    }

    pub fn locate(&mut self) {
        self.footing = match self.model.as_ref().filter(|_| !self.class.is_polyhedral).map(|m| m.locate(self.options)) {
            _ if self.class.is_polyhedral => Footing::Polyhedral,
            Some(Located::Face(face)) => Footing::Face(face),
            Some(Located::Empty(_)) => Footing::Empty,
            Some(Located::Unsettled) | None => Footing::Unknown,
        }
    }

    /// The face, if it is not the whole of every set.
    pub fn proper_face(&self) -> Option<&Face> {
        if let Footing::Face(face) = &self.footing {
            Some(&**face).filter(|face| !face.blocks.is_empty())
        } else {
            None
        }
    }

    fn reduced(&self) -> Option<&Model> {
        self.proper_face().map(|face| &face.model).or(self.model.as_ref())
    }

    fn program(&self) -> Program {
        self.proper_face().map_or_else(|| self.lowered.program.clone(), |face| face.model.program())
    }

    /// The problem's own variables at a point of the program or of the model.
    pub fn values(&self, x: &[f64]) -> Vec<(Expr, Value)> {
        self.lowered.values(&self.problem.variables, x).unwrap_or_default()
    }

    /// The optimum, if the problem has no feasible point or can be solved in rational arithmetic.
    pub fn exact_optimum(&self) -> Option<Optimum> {
        if matches!(self.footing, Footing::Empty) {
            return Some(self.optimum_of(Numeric::Infeasible));
        }
        let (point, cost) = match self.reduced()?.solve_exactly()? {
            (Outcome::Optimal { point, .. }, objective) => (point.clone(), objective.at(&point)),
            (Outcome::Infeasible, _) => return Some(self.optimum_of(Numeric::Infeasible)),
            (Outcome::Unbounded, _) => return Some(self.optimum_of(Numeric::Unbounded)),
        };
        let x = point.iter().map(float).collect();
        let mut optimum = self.optimum_of(Numeric::Point { x, value: float(&cost), is_accurate: true });
        // The model's curves came through floating point, so the problem as it was written has the last word.
        let value = if sign_of(self.problem) > 0.0 { cost } else { -cost };
        if let Some(exact) = Exact::at(&self.problem.variables, &point)
            && exact.objective(self.problem).as_ref() == Some(&value)
        {
            optimum.prove(self.problem, &exact, value);
        }
        Some(optimum)
    }

    pub fn optimum(&self) -> Optimum {
        self.exact_optimum().unwrap_or_else(|| {
            let mut optimum = self.optimum_of(solve(&self.program(), self.options));
            // With no interior, points that are all but feasible can be far better than those that are.
            optimum.is_settled &=
                sign_of(self.problem) * optimum.value == f64::INFINITY || !matches!(self.footing, Footing::Unknown);
            optimum
        })
    }

    /// The optimum, from all that the problem shows on its own.
    pub fn settled_optimum(&mut self) -> Optimum {
        self.locate();
        let mut optimum = self.optimum();
        self.settle(&mut optimum, false);
        optimum
    }

    fn optimum_of(&self, numeric: Numeric) -> Optimum {
        let (cost, is_settled, point) = match numeric {
            Numeric::Point { x, value, is_accurate } => (value, is_accurate, Some(self.values(&x))),
            Numeric::Infeasible => (f64::INFINITY, !matches!(self.footing, Footing::Face(_)), None),
            Numeric::Unbounded => (f64::NEG_INFINITY, true, None),
            Numeric::Failed => (f64::NAN, false, None),
        };
        let (cramped, face) =
            self.proper_face().map(|face| (self.names(face), self.equations(&face.hull))).unwrap_or_default();
        Optimum { value: sign_of(self.problem) * cost + 0.0, is_settled, point, cramped, face, ..Optimum::default() }
    }

    fn names(&self, face: &Face) -> Vec<String> {
        let mut names = Vec::new();
        for &place in &face.blocks {
            // A function inside a constraint goes by that constraint, whose block comes next.
            let (block, later) = (&self.split.blocks[place], &self.split.blocks[place..]);
            let owner = later.iter().find(|next| next.height_dual.is_none()).map(|next| next.origin);
            let name = match owner {
                Some(Origin::Constraint(index)) => self.problem.constraints[index].constraint.to_string(),
                _ => crate::calculus::spectral::named(&block.value()).to_string(),
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Those of the hull's equations that are in the problem's own variables.
    fn equations(&self, hull: &Hull) -> Vec<Constraint> {
        let mut entries = Vec::new();
        for variable in &self.problem.variables {
            let (rows, cols) = variable.shape().sizes().unwrap_or_default();
            let places =
                (0..cols).flat_map(|j| (0..if variable.is_symmetric() { j + 1 } else { rows }).map(move |i| (i, j)));
            entries.extend(
                places.map(|(i, j)| build::slice(variable, &(i as i64).into(), &(j as i64).into(), &Shape::SCALAR)),
            );
        }
        let written = |form: &Affine| {
            let terms = form.terms.iter().map(|(index, weight)| entries[*index].scaled(to_number(weight)));
            build::add(terms) + Expr::from(to_number(&form.constant))
        };
        let own = hull.solved.range(..entries.len());
        own.map(|(index, value)| Constraint::new(&entries[*index], Relation::Equal, written(value))).collect()
    }

    /// Finds out whether the optimum is attained. If it may not be, a solver's value is in doubt unless it `is_sure`.
    pub fn settle(&self, optimum: &mut Optimum, is_sure: bool) {
        optimum.attainment = match self.reduced() {
            _ if optimum.value.is_infinite() && optimum.is_settled => Attainment::Infinite,
            _ if !optimum.value.is_finite() => Attainment::Unknown,
            _ if optimum.exact.is_some() => Attainment::Exhibited,
            _ if self.class.is_quadratic && optimum.is_settled => Attainment::Quadratic,
            Some(model) => match model.recession(self.options) {
                Recession::Harmless if optimum.is_settled => Attainment::NoRecession,
                Recession::Harmless => Attainment::Unknown,
                recession => {
                    let reached = self.reaches(model, sign_of(self.problem) * optimum.value, &recession, is_sure);
                    let is_modest =
                        optimum.point.iter().flatten().all(|(_, x)| x.largest().is_ok_and(|size| size < MODEST));
                    optimum.is_settled = is_sure || reached.is_some() || (optimum.is_settled && is_modest);
                    if let Some((cost, _)) = &reached {
                        optimum.value = sign_of(self.problem) * cost + 0.0;
                    }
                    match recession {
                        Recession::Improving(direction) => Attainment::Improving(self.values(&direction)),
                        _ => reached.map(|(_, attainment)| attainment).unwrap_or_default(),
                    }
                }
            },
            None => Attainment::Unknown,
        }
    }

    /// Looks for the face of the points with the least cost, if that is a simple fraction near `cost`.
    fn reaches(&self, model: &Model, cost: f64, recession: &Recession, is_sure: bool) -> Option<(f64, Attainment)> {
        let varying = cost - float(&model.cost.constant);
        let guess = |error: &f64| Some(near(varying, error * varying.abs().max(1.0))? + &model.cost.constant);
        let mut levels: Vec<Rational> = ERRORS[if is_sure { 2 } else { 0 }..].iter().filter_map(guess).collect();
        levels.dedup();
        levels.iter().find_map(|level| {
            // The guess counts only if the cuts prove that no point costs less.
            let is_least = |hull: &Hull| hull.reduced(&model.cost).as_number() == Some(level);
            let attainment = match (model.below(level).locate(self.options), recession) {
                (Located::Face(face), _) if is_least(&face.hull) => Attainment::Exhibited,
                (Located::Empty(hull), Recession::Open | Recession::Improving(_)) if is_least(&hull) => {
                    Attainment::OutOfReach
                }
                _ => return None,
            };
            Some((float(level), attainment))
        })
    }

    /// Feasible points at several distances from `centre`.
    pub fn samples(&self, centre: &Optimum) -> Vec<Vec<(Expr, Value)>> {
        let Some(point) =
            centre.point.as_ref().filter(|point| centre.is_settled && !point.is_empty() && self.size() <= MOST_SAMPLED)
        else {
            return Vec::new();
        };
        let (program, mut random) = (self.program(), fastrand::Rng::with_seed(self.size() as u64));
        let mut x = self.lowered.columns.stack(point).unwrap_or_default();
        x.truncate(point.last().and_then(|(last, _)| self.lowered.columns.range(last).ok()).map_or(0, |own| own.end));
        let sample = |reach: usize| {
            let moved = |entry: &f64| entry.clamp(-10.0, 10.0) + (2.0 * random.f64() - 1.0) * (2 << reach) as f64;
            Some(self.values(&nearest_point(&program, &x.iter().map(moved).collect::<Vec<_>>(), self.options)?))
        };
        (0..SAMPLES).filter_map(sample).collect()
    }
}
