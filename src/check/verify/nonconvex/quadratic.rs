//! Problems made of quadratics that need not be convex. Their Lagrange dual is a semidefinite program.

use super::search::{Bent, Search};
use super::{conclude, cost_at, dual_optimum, polytope};
use crate::calculus::scalar::Arc;
use crate::check::exact::{Affine, Exact, Outcome, Quadratic, Rational, Row, float, minimise, to_number};
use crate::check::geometry::{Kind, Model, Set};
use crate::check::verify::{Attainment, Findings, Optimum, Strength, Theorem, Values, sign_of};
use crate::expr::{Constraint, Expr, Number, Relation, Sense, Shape, Value, build};
use crate::linalg::{Dense, factor};
use crate::model::{Labelled, Problem};
use crate::prox::Piece;
use crate::solve::Options;

use nalgebra::DVector;

/// The most unknowns, and the most entries of constraints.
const LARGEST: (usize, usize) = (30, 100);
const LINE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

pub struct Quadratics<'a> {
    problem: &'a Problem,
    unknowns: usize,
    cost: Quadratic,
    /// Each entry of each constraint, as its smaller side less its larger, and whether it is an equation.
    excesses: Vec<(Quadratic, bool)>,
}

/// The real roots of `a*t^2 + b*t + c` with `a` not zero, in order.
fn roots(a: f64, b: f64, c: f64) -> Vec<f64> {
    let root = (b * b - 4.0 * a * c).sqrt() * a.signum();
    let mut roots: Vec<f64> =
        [-b - root, -b + root].into_iter().map(|top| top / (2.0 * a) + 0.0).filter(|t| t.is_finite()).collect();
    roots.dedup();
    roots
}

/// The entry of the symmetric `M` in `form = [x; 1]'*M*[x; 1]`, where the 1 has the place `last`.
fn entry(form: &Quadratic, i: usize, j: usize, last: usize) -> Rational {
    let weight = match (i.min(j), i.max(j)) {
        (i, _) if i == last => Some(&form.line.constant),
        (i, j) if j == last => form.line.terms.get(&i),
        pair => form.products.get(&pair),
    };
    weight.cloned().unwrap_or_default() / Rational::from(if i == j { 1 } else { 2 })
}

impl<'a> Quadratics<'a> {
    /// `None` unless the problem is small, and all of it is quadratic with rational data.
    pub fn of(problem: &'a Problem) -> Option<Self> {
        let is_plain = |variable: &Expr| {
            variable.shape().len().filter(|_| !variable.shape().is_matrix() || !variable.is_symmetric())
        };
        let unknowns =
            problem.variables.iter().map(is_plain).sum::<Option<usize>>().filter(|count| *count <= LARGEST.0)?;
        let exact = Exact::with(&problem.variables, Affine::unknown)?;
        let mut excesses = Vec::new();
        for Labelled { constraint, .. } in &problem.constraints {
            let entries = exact
                .value(&constraint.excess().broadcast(&constraint.shape()))
                .filter(|_| !constraint.is_semidefinite())?
                .entries;
            excesses.extend(entries.into_iter().map(|form| (form, constraint.relation == Relation::Equal)));
        }
        let cost = exact.value(&problem.cost())?.entries.pop()?;
        (excesses.len() <= LARGEST.1).then_some(Quadratics { problem, unknowns, cost, excesses })
    }

    /// The Lagrangian is at least `gamma` everywhere exactly when one matrix is semidefinite.
    ///
    /// Its variables are a multiplier for each constraint, and then `gamma`.
    pub fn dual(&self) -> Problem {
        let (primal, mut variables, mut entries) = (self.problem, Vec::<Expr>::new(), Vec::new());
        let named = |stem: &str, is_alone: bool, earlier: &[Expr]| {
            let mut names =
                is_alone.then(|| stem.to_owned()).into_iter().chain((1..).map(|count| format!("{stem}{count}")));
            let is_free = |name: &String| !primal.scope.is_taken(name) && earlier.iter().all(|one| one.name() != name);
            names.find(is_free).unwrap_or_default()
        };
        let is_equation = |one: &Labelled| one.constraint.relation == Relation::Equal;
        let mut constraints = Vec::new();
        for one in &primal.constraints {
            let is_alone =
                primal.constraints.iter().filter(|other| is_equation(other) == is_equation(one)).count() == 1;
            let name = named(if is_equation(one) { "nu" } else { "lambda" }, is_alone, &variables);
            let (multiplier, count) =
                (Expr::variable(name, one.constraint.shape()), one.constraint.shape().len().unwrap_or(0));
            let flat = build::reshape(&multiplier, &Shape::fixed(count, 1));
            entries.extend((0..count).map(|place| build::entry(&flat, place)));
            constraints.extend((!is_equation(one)).then(|| Constraint::new(&multiplier, Relation::GreaterEq, 0)));
            variables.push(multiplier);
        }
        let (bound, last) = (Expr::variable(named("gamma", true, &variables), Shape::SCALAR), self.unknowns);
        let cell = |i: usize, j: usize| {
            let number = |form: &Quadratic| to_number(&entry(form, i, j, last));
            let terms =
                entries.iter().zip(&self.excesses).map(|(multiplier, (form, _))| multiplier.scaled(number(form)));
            let level = bound.scaled(Number::from(if i.min(j) == last { -sign_of(primal) } else { 0.0 }));
            build::add(terms.chain([number(&self.cost).into(), level]))
        };
        let matrix = build::stack((0..=last).map(|i| (0..=last).map(|j| cell(i, j)).collect()).collect());
        constraints.insert(0, Constraint::new(matrix, Relation::SuccEq, 0));
        variables.push(bound.clone());
        let sense = if primal.sense == Sense::Minimize { Sense::Maximize } else { Sense::Minimize };
        Problem::new(sense, &bound, variables, Labelled::numbered(constraints), primal.scope.clone())
    }

    /// A form above `form`, given the sets and the concave squares that it adds.
    fn lift(form: &Quadratic, is_term: bool, search: &mut Search<'_>) -> Affine {
        let mut sum = form.line.clone();
        for (weight, z) in form.squares() {
            let height = search.model.fresh();
            sum.add_scaled(&(&weight * weight.signum()), &height);
            if weight > Rational::ZERO {
                search.model.add(Set { is_term, ..Set::new(Kind::Squares(vec![Rational::ONE]), vec![z], height) });
            } else {
                let arcs = vec![Arc::quadratic(Piece { square: -1.0, ..Piece::default() }, LINE.0, LINE.1)];
                search.bents.push(Bent { z, height, arcs });
            }
        }
        sum
    }

    /// Adds a constraint. One in a single unknown leaves it some intervals.
    fn constrain(form: &Quadratic, is_equation: bool, search: &mut Search<'_>) {
        if let Some(line) = form.as_affine() {
            return search.model.rows.push(Row { form: line.clone(), is_equation });
        }
        if let [(&(i, j), square)] = form.products.iter().collect::<Vec<_>>()[..]
            && form.line.terms.keys().chain([&j]).all(|index| *index == i)
        {
            let roots = roots(float(square), form.line.terms.get(&i).map_or(0.0, float), float(&form.line.constant));
            let intervals = match (&roots[..], *square > Rational::ZERO) {
                _ if is_equation => roots.iter().map(|root| (*root, *root)).collect(),
                (_, true) => roots.first().copied().zip(roots.last().copied()).into_iter().collect(),
                ([first, last], false) => vec![(LINE.0, *first), (*last, LINE.1)],
                (_, false) => vec![LINE],
            };
            let arcs =
                intervals.into_iter().map(|(lower, upper)| Arc::quadratic(Piece::default(), lower, upper)).collect();
            return search.bents.push(Bent { z: Affine::unknown(i), height: Affine::default(), arcs });
        }
        let mut negated = Quadratic::default();
        negated.add_scaled(&Rational::NEG_ONE, form);
        for side in [form].into_iter().chain(is_equation.then_some(&negated)) {
            let form = Self::lift(side, false, search);
            search.model.rows.push(Row { form, is_equation: false });
        }
    }

    /// The constraints as linear rows, if each is linear or leaves one unknown one interval.
    fn rows(&self, search: &Search<'_>) -> Option<Vec<Row>> {
        let is_linear = search.model.rows.iter().all(|row| row.form.terms.keys().all(|index| *index < self.unknowns));
        let mut model = Model { rows: search.model.rows.clone(), unknowns: self.unknowns, ..Model::default() };
        for bent in search.bents.iter().filter(|bent| bent.height.is_zero()) {
            let [only] = &bent.arcs[..] else { return None };
            model.bound(&only.curve, &bent.z, &bent.height)?;
        }
        is_linear.then_some(model.rows)
    }

    /// Minimisers of the Lagrangian at the dual's solution, each moved until it meets a constraint's boundary.
    fn candidates(&self, dual: &Values) -> Option<Vec<Vec<f64>>> {
        let last = self.unknowns;
        let matrix = |form: &Quadratic| Dense::from_fn(last + 1, last + 1, |i, j| float(&entry(form, i, j, last)));
        let forms: Vec<Dense> = self.excesses.iter().map(|(form, _)| matrix(form)).collect();
        let multipliers = dual.iter().flat_map(|(_, value)| value.entries(1).unwrap_or_default());
        let whole = forms.iter().zip(multipliers).fold(matrix(&self.cost), |sum, (form, weight)| sum + form * weight);
        let (values, vectors) = factor::eigen(&whole.view((0, 0), (last, last)).into_owned())?;
        let (mut centre, mut directions) = (DVector::zeros(last).push(1.0), Vec::new());
        for (value, vector) in values.iter().zip(vectors.column_iter()) {
            let vector = vector.into_owned().push(0.0);
            match *value > 1e-5 * whole.amax() {
                true => centre -= &vector * (whole.column(last).dot(&vector) / value),
                false => directions.push(vector),
            }
        }
        directions.extend(forms.iter().map(|form| (form * &centre).remove_row(last).push(0.0)));
        let mut points = vec![centre.clone()];
        for (form, along) in forms.iter().flat_map(|form| directions.iter().map(move |along| (form, along))) {
            let steps =
                roots(along.dot(&(form * along)), 2.0 * along.dot(&(form * &centre)), centre.dot(&(form * &centre)));
            points.extend(steps.into_iter().map(|step| &centre + along * step));
        }
        Some(points.iter().map(|point| point.as_slice()[..last].to_vec()).collect())
    }

    /// Whether there is no constraint, or one inequality that is strict somewhere.
    fn suits_s_lemma(&self) -> bool {
        let [(form, false)] = &self.excesses[..] else { return self.excesses.is_empty() };
        form.squares().iter().any(|(weight, _)| *weight < Rational::ZERO)
            || match minimise(form, &[], self.unknowns) {
                Some(Outcome::Optimal { point, .. }) => form.at(&point) < Rational::ZERO,
                outcome => matches!(outcome, Some(Outcome::Unbounded)),
            }
    }

    pub(in crate::check::verify) fn examine(&self, dual: &Problem, options: &Options) -> Findings {
        let values = |x: &[f64]| {
            let mut rest = x.iter().copied();
            let value = |variable: &Expr| {
                let (rows, cols) = variable.shape().sizes().unwrap_or_default();
                (variable.clone(), Value::from_entries(rows, cols, rest.by_ref().take(rows * cols).collect()))
            };
            self.problem.variables.iter().map(value).collect()
        };
        let cost = |x: &[f64]| cost_at(self.problem, &values(x));
        let model = Model { unknowns: self.unknowns, ..Model::default() };
        let mut search = Search { model, bents: Vec::new(), cost: &cost, best: None, is_exhaustive: false };
        search.model.cost = Self::lift(&self.cost, true, &mut search);
        self.excesses.iter().for_each(|(form, is_equation)| Self::constrain(form, *is_equation, &mut search));
        let (dual, samples) = dual_optimum(dual, options);
        for x in dual.point.as_ref().and_then(|point| self.candidates(point)).unwrap_or_default() {
            search.offer(x, None);
        }
        if let Some(point) = self.rows(&search).and_then(|rows| polytope::minimiser(&self.cost, &rows, self.unknowns)) {
            search.best = Some((point.iter().map(float).collect(), float(&self.cost.at(&point))));
            search.is_exhaustive = true;
        }
        let has_no_gap = self.suits_s_lemma() && dual.is_settled;
        let unknowns = Some(self.unknowns).filter(|_| !has_no_gap || dual.value.is_finite());
        let mut found = conclude(self.problem, &values, search, unknowns, (dual, samples), options);
        if has_no_gap {
            found.theorem =
                if found.theorem.strength() == Strength::Fails { Theorem::Disagreement } else { Theorem::SLemma };
            if !found.primal.is_settled {
                let attainment = if found.dual.value.is_finite() { Attainment::Unknown } else { Attainment::Infinite };
                found.primal = Optimum { value: found.dual.value, is_settled: true, attainment, ..Optimum::default() };
            }
            if found.dual.value.is_finite() {
                found.dual.attainment = Attainment::Qualified;
            }
        }
        found
    }
}
