//! Finds a direction along which the objective falls without limit.
//!
//! Far away each function is its recession function. If their sum is negative in some direction, the objective falls
//! at a steady rate. If it is zero, the objective still falls without limit when some term does, as `-log` does; and a
//! constraint whose slack grows without limit stops mattering, so the search goes on without it.

use super::Budget;
use super::infeasible::{EXACTNESS, is_feasible, nearest, rows_at, violation};
use super::model::{Model, Term, assemble, entries, transposed_times};
use super::proximal::Proximal;
use super::tidy::{drop_noise, tidy};
use crate::linalg::vector::{add_scaled, dot, norm_inf};
use crate::prox::{Base, Curve, Form};

/// The most times that constraints are dropped.
const MOST_LEVELS: usize = 8;

/// The model plus `||x||^2/2`, which has an optimum if it is feasible. The new rows come last.
fn with_ridge(model: &Model) -> Model {
    let (old, columns) = (model.rows(), model.columns());
    let rows = old + columns;
    let matrix = assemble(rows, columns, entries(&model.matrix, 0, 0).chain((0..columns).map(|j| (old + j, j, 1.0))));
    let curvature = assemble(rows, rows, entries(&model.curvature, 0, 0).chain((old..rows).map(|i| (i, i, 1.0))));
    Model { matrix, curvature, offset: [model.offset.clone(), vec![0.0; columns]].concat(), ..model.clone() }
}

/// The directions in which one can go for ever without leaving the domain. Where they are not known, some of them.
fn domain_recession(base: &Base) -> Base {
    let Base::Curve(curve) = base else { return base.recession() };
    let (lower, upper) = curve.domain();
    let far = |end: f64| if end.is_finite() { 0.0 } else { end };
    Base::Curve(Curve::interval(far(lower), far(upper)))
}

/// The model of the objective's last slope in each direction. Its first terms match the model's.
fn recession(model: &Model) -> Model {
    let (old, rows) = (model.rows(), 2 * model.rows());
    let bent = model.curvature.times(&model.matrix);
    // What cancels in that product is zero, and must not be read as a constraint.
    let sizes = model.curvature.map(|_, _, entry| entry.abs()).times(&model.matrix.map(|_, _, entry| entry.abs()));
    let kept = entries(&bent, old, 0).zip(sizes.triplets()).filter(|(entry, size)| entry.2.abs() > 1e-14 * size.2);
    let row_size = |row: usize| norm_inf(bent.by_row().lane(row - old).1);
    let row_sizes: Vec<f64> = (old..rows).map(row_size).collect();
    let flat = kept.map(|((i, j, entry), _)| (i, j, entry / row_sizes[i - old]));
    let mut far = Model {
        matrix: assemble(rows, model.columns(), entries(&model.matrix, 0, 0).chain(flat)),
        offset: vec![0.0; rows],
        curvature: assemble(rows, rows, []),
        ..model.clone()
    };
    let bases = model.bases.len();
    far.bases.extend(model.bases.iter().map(Base::recession).chain(model.bases.iter().map(domain_recession)));
    for term in far.terms.iter_mut().filter(|term| !term.form.is_perspective()) {
        term.base += if term.weight > 0.0 { bases } else { 2 * bases };
    }
    let zero = far.adopt(Base::Curve(Curve::interval(0.0, 0.0)));
    let pin = |row: usize| Term { base: zero, form: Form::Plain, weight: 1.0, unit: 1.0, rows: row..row + 1 };
    far.terms.extend((old..rows).filter(|row| row_sizes[row - old] > 0.0).map(pin));
    far
}

/// A direction that stays in every domain, to rounding.
struct Direction {
    x: Vec<f64>,
    /// Its rows, moved into the domains.
    z: Vec<f64>,
    /// The size of the numbers that each row adds up.
    sizes: Vec<f64>,
    /// The objective's last slope, with the size of the numbers that it adds up.
    slope: (f64, f64),
    /// How much slope it may owe to leaving the domains by rounding.
    doubt: f64,
}

impl Direction {
    fn check(far: &Model, x: Vec<f64>, y: &[f64]) -> Option<Self> {
        let violation = violation(far, &x);
        (norm_inf(&x) > 0.0 && violation <= EXACTNESS).then_some(())?;
        let (mut z, sizes) = rows_at(far, &x);
        let mut slope = (dot(&far.cost, &x), far.cost.iter().zip(&x).map(|(cost, x)| (cost * x).abs()).sum::<f64>());
        for term in &far.terms {
            let inside = nearest(far, term, &z);
            let value = if term.form.is_epigraph() { 0.0 } else { far.group(term).value(&inside) };
            slope = (slope.0 + value, slope.1 + value.abs());
            z[term.rows.clone()].copy_from_slice(&inside);
        }
        let doubt = (violation + f64::EPSILON) * sizes.iter().zip(y).map(|(size, y)| size * y.abs()).sum::<f64>();
        slope.0.is_finite().then_some(Direction { x, z, sizes, slope, doubt })
    }

    fn falls_steadily(&self) -> bool {
        self.slope.0 < -(1e-9 * self.slope.1 + 1e3 * self.doubt)
    }

    /// Whether, from the rows `start`, a term falls without limit, or its slack grows without limit.
    fn frees(&self, model: &Model, far: &Model, index: usize, start: &[f64]) -> bool {
        let (term, rows) = (&model.terms[index], model.terms[index].rows.clone());
        // Beside a curved boundary, an error shows in a direction as its square root.
        let noise = 1e-4 * norm_inf(&self.sizes[rows.clone()]);
        let slack = || self.z[rows.end - 1] - far.group(&far.terms[index]).height(&self.z[rows.start..rows.end - 1]);
        let falls = || model.bases[term.base].falls_along(&start[term.argument()], &self.z[term.argument()], noise);
        noise > 1e-10 * norm_inf(&self.x)
            && self.slope.0 <= 1e-13 * self.slope.1
            && term.weight > 0.0
            && !term.form.is_perspective()
            && (falls() || term.form.is_epigraph() && slack() > noise)
    }
}

/// Minimises the last slope, less `reward'*d`, plus `||d||^2/2`, until a direction is `wanted`.
fn search(far: &Model, reward: &[f64], budget: &mut Budget, wanted: &dyn Fn(&Direction) -> bool) -> Option<Direction> {
    let mut ridged = with_ridge(far);
    add_scaled(&mut ridged.cost, -1.0, reward);
    let mut method = Proximal::cold(&ridged, ridged.origin());
    for _ in 0..30 {
        (!budget.is_spent() && method.advance(budget)).then_some(())?;
        let size = norm_inf(&method.iterate.x);
        for noise in [1e-6, 1e-11, 0.0] {
            let clean = tidy(&ridged, &method.iterate, &method.touch, noise * size).x;
            if let Some(direction) = Direction::check(far, clean, &method.iterate.y).filter(wanted) {
                return Some(direction);
            }
        }
        (size > 1e-14 && method.residual() > 1e-15 * size).then_some(())?;
    }
    None
}

/// A slope on the rows that points the way in which terms might fall, or constraints come free.
fn promise(model: &Model) -> Vec<f64> {
    let mut promise = vec![0.0; model.rows()];
    for term in model.terms.iter().filter(|term| term.weight > 0.0 && !term.form.is_perspective()) {
        let (base, rows) = (&model.bases[term.base], term.argument());
        let spectral = if let Base::Vector(function) = base { function.as_spectral() } else { None };
        let stride = spectral.map_or(1, |spectral| spectral.rows + 1);
        let centre: Vec<f64> = (0..rows.len()).map(|place| f64::from(place % stride == 0)).collect();
        for side in [1.0, -1.0] {
            let corner: Vec<f64> = (0..rows.len()).map(|place| if place == 0 { side } else { 0.0 }).collect();
            if base.falls_along(&centre, &corner, 0.0) {
                add_scaled(&mut promise[rows.clone()], side, &centre);
            }
        }
        if term.form.is_epigraph() && !base.is_homogeneous() && promise[rows].iter().all(|entry| *entry == 0.0) {
            promise[term.rows.end - 1] = 1.0;
        }
    }
    promise
}

/// Whether the objective is seen to rise in every direction, which is Slater's condition on the dual.
pub fn rises_everywhere(model: &Model, budget: &mut Budget) -> bool {
    const REWARD: f64 = 1e-5;
    let mut rng = fastrand::Rng::with_seed(0);
    let reward: Vec<f64> = (0..model.columns()).map(|_| REWARD * (0.5 + rng.f64())).collect();
    // A level direction earns this reward or its opposite.
    [1.0, -1.0].into_iter().all(|sign| {
        let mut ridged = with_ridge(&recession(model));
        add_scaled(&mut ridged.cost, sign, &reward);
        let mut method = Proximal::cold(&ridged, ridged.origin());
        (0..15).all(|_| method.advance(budget)) && norm_inf(&method.iterate.x) < 1e-3 * REWARD
    })
}

/// A point where the objective is finite.
fn feasible_point(model: &Model, budget: &mut Budget) -> Option<Vec<f64>> {
    let ridged = Model { cost: vec![0.0; model.columns()], ..with_ridge(model) };
    let mut method = Proximal::cold(&ridged, ridged.origin());
    for _ in 0..40 {
        (!budget.is_spent() && method.advance(budget)).then_some(())?;
        let points = [1e-13, 0.0].map(|noise| tidy(&ridged, &method.iterate, &method.touch, noise).x);
        if let Some(point) = points.into_iter().find(|x| is_feasible(model, x)) {
            return Some(point);
        }
    }
    None
}

/// A checked feasible point and direction of descent, for a model in units of about its own size.
///
/// `candidate` may be feasible, and `drift` is an engine's last move, which may be such a direction.
/// Where constraints come free first, the direction is the one that frees them.
pub fn examine(
    model: &Model,
    candidate: Option<Vec<f64>>,
    drift: &[f64],
    budget: &mut Budget,
) -> Option<(Vec<f64>, Vec<f64>)> {
    let mut from = candidate.filter(|x| is_feasible(model, x));
    let (mut relaxed, mut first) = (model.clone(), None);
    for _ in 0..MOST_LEVELS {
        let far = recession(&relaxed);
        if let Some(direction) = search(&far, &[], budget, &Direction::falls_steadily) {
            return Some((from.or_else(|| feasible_point(model, budget))?, first.unwrap_or(direction.x)));
        }
        let promise = transposed_times(&relaxed.matrix, &promise(&relaxed));
        (norm_inf(&promise) > 0.0).then_some(())?;
        let point = feasible_point(model, budget).or(from.take())?;
        let start = model.argument(from.insert(point));
        let freed = |direction: &Direction| -> Vec<usize> {
            (0..relaxed.terms.len()).filter(|&index| direction.frees(&relaxed, &far, index, &start)).collect()
        };
        let is_useful = |direction: &Direction| !freed(direction).is_empty();
        let from_drift = |noise: f64| {
            let mut x = drift.to_vec();
            drop_noise(&mut x, noise * norm_inf(drift));
            Direction::check(&far, x, &[]).filter(is_useful)
        };
        let from_reward = |share: f64| {
            let reward: Vec<f64> = promise.iter().map(|entry| share * entry / norm_inf(&promise)).collect();
            search(&far, &reward, budget, &is_useful)
        };
        let direction = [1e-6, 1e-10]
            .into_iter()
            .find_map(from_drift)
            .or_else(|| [1e-2, 1e-5].into_iter().find_map(from_reward))?;
        for index in freed(&direction) {
            let term = &mut relaxed.terms[index];
            if term.form == Form::Plain {
                return Some((from?, first.unwrap_or(direction.x)));
            }
            *term = Term { form: Form::Plain, weight: 0.0, rows: term.argument(), ..term.clone() };
        }
        first.get_or_insert(direction.x);
    }
    None
}
