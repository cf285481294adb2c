//! Random programs with a planted optimum, and small ones with none.

use crate::linalg::vector::{add_scaled, dot, norm_inf};
use crate::linalg::{Dense, Map, Operator, Part, Weights};
use crate::prox::tests::{FORMS, base, bases, draw};
use crate::prox::vector::{Eigen, NegGeoMean, Norm2};
use crate::prox::{Base, Curve, Form, Function};
use crate::solve::{Block, Ending, Judge, Limits, Point, Program};
use fastrand::Rng;
use nalgebra::DVector;

const INF: f64 = f64::INFINITY;

fn block(base: Base, form: Form, matrix: Dense, offset: Vec<f64>) -> Block {
    let function = Function { base, form, groups: 1, width: offset.len() - form.extras(), weights: Weights::ONE };
    let part = Part { row: 0, column: 0, operator: Operator::of(matrix), scale: Weights::ONE };
    Block { function, map: Map { rows: offset.len(), parts: vec![part] }, offset }
}

fn limits() -> Limits {
    Limits { tolerance: 1e-9, max_iterations: None, deadline: None, interrupt: Default::default() }
}

fn solve(program: &Program, judge: &mut dyn Judge) -> crate::solve::Run {
    super::run(program, None, &limits(), judge)
}

/// Accepts a point that meets the optimality conditions of `program`, once it is back in that program's units.
struct Conditions {
    program: Program,
    columns: Vec<f64>,
    duals: Vec<f64>,
}

impl Judge for Conditions {
    fn accepts(&mut self, point: &Point) -> bool {
        let x: Vec<f64> = point.x.iter().zip(&self.columns).map(|(x, unit)| x * unit).collect();
        let (mut imbalance, mut errors) = (self.program.cost.clone(), Vec::new());
        for ((block, y), unit) in self.program.blocks.iter().zip(&point.y).zip(&self.duals) {
            let (y, z): (Vec<f64>, _) = (y.iter().map(|y| y * unit).collect(), block.argument(&x));
            block.map.add_transposed_product(&y, &mut imbalance);
            let mut moved = z.clone();
            add_scaled(&mut moved, 1.0, &y);
            block.function.prox(&mut moved, 1.0);
            errors.extend(moved.iter().zip(z).map(|(moved, z)| moved - z));
        }
        errors.iter().chain(&imbalance).all(|error| error.abs() < 1e-9)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Plant {
    Optimum,
    Conflict,
    Ray,
}

/// The function's last slopes, far away.
fn far(function: &Function) -> Function {
    let base = if function.form.is_perspective() { function.base.clone() } else { function.base.recession() };
    Function { base, ..function.clone() }
}

/// A random program that is known to have an optimum, a conflict or a ray, with the planted point.
fn planted(plant: Plant, rng: &mut Rng) -> (Program, Vec<f64>) {
    let (size, whole, catalogue) = (rng.usize(1..12), rng.usize(..3) == 0, bases());
    let (x, ray) = (draw(rng, size, whole), DVector::from_vec(draw(rng, size, false)));
    let mut program = Program { cost: vec![0.0; size], constant: 0.0, blocks: Vec::new() };
    let mut last_slope = 0.0;
    for _ in 0..rng.usize(1..6) {
        let ((base, width), form) = (&catalogue[rng.usize(..catalogue.len())], FORMS[rng.usize(..6).saturating_sub(2)]);
        let rows = width + form.extras();
        let mut matrix = Dense::from_vec(rows, size, draw(rng, rows * size, whole));
        if plant == Plant::Ray {
            let far = far(&block(base.clone(), form, matrix.clone(), vec![0.0; rows]).function);
            let image = far.group(0).contact(&draw(rng, rows, false), 0.1, false).point;
            last_slope += far.value(&image);
            matrix += (DVector::from_vec(image) - &matrix * &ray) * ray.transpose() / ray.norm_squared();
            matrix.apply(|entry| *entry = if entry.abs() < 1e-14 { 0.0 } else { *entry });
        }
        let mut one = block(base.clone(), form, matrix, vec![0.0; rows]);
        let contact =
            one.function.group(0).contact(&draw(rng, rows, whole), f64::from(plant != Plant::Conflict), false);
        one.offset = contact.point.iter().zip(one.argument(&x)).map(|(point, image)| point - image).collect();
        one.map.add_transposed_product(&contact.shift.iter().map(|y| -y).collect::<Vec<_>>(), &mut program.cost);
        program.blocks.push(one);
    }
    if plant == Plant::Conflict {
        // The domains have `cost'*x` at least what it is at the planted point.
        let (row, offset) = (Dense::from_row_slice(1, size, &program.cost), 0.1 - dot(&program.cost, &x));
        program.blocks.push(block(Base::Curve(Curve::interval(-INF, 0.0)), Form::Plain, row, vec![offset]));
        program.cost = draw(rng, size, whole);
    } else if plant == Plant::Ray {
        let excess = dot(&program.cost, ray.as_slice()) + last_slope + 0.1;
        add_scaled(&mut program.cost, -excess / ray.norm_squared(), ray.as_slice());
    }
    (program, x)
}

/// The same program in wild units, and the judge that knows its plain ones.
fn disguised(program: Program, rng: &mut Rng) -> (Program, Conditions) {
    let mut wild = || 10f64.powf(20.0 * rng.f64() - 10.0);
    let (objective, columns): (f64, Vec<f64>) = (wild(), program.cost.iter().map(|_| wild()).collect());
    let (mut blocks, mut duals) = (Vec::new(), Vec::new());
    for Block { function, map, offset } in &program.blocks {
        let unit = if function.base.is_homogeneous() || function.form.is_perspective() { wild() } else { 1.0 };
        let matrix = map.to_sparse(columns.len()).map(|_, j, entry| entry * columns[j] * unit).to_dense();
        let mut one = block(function.base.clone(), function.form, matrix, offset.iter().map(|b| b * unit).collect());
        one.function.weights = Weights::Same(if function.form.is_epigraph() { 1.0 } else { objective / unit });
        blocks.push(one);
        duals.push(unit / objective);
    }
    let cost = program.cost.iter().zip(&columns).map(|(cost, unit)| cost * unit * objective).collect();
    (Program { cost, constant: 0.0, blocks }, Conditions { program, columns, duals })
}

fn check_planted(plant: Plant, is_right: fn(&Ending) -> bool) {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (program, mut judge) = disguised(planted(plant, rng).0, rng);
        let ending = solve(&program, &mut judge).ending;
        assert!(is_right(&ending), "seed {seed} ends in {ending:?}");
    }
}

#[test]
fn planted_optima_are_found_in_any_units() {
    check_planted(Plant::Optimum, |ending| matches!(ending, Ending::Accepted));
}

#[test]
fn planted_conflicts_are_found_in_any_units() {
    check_planted(Plant::Conflict, |ending| matches!(ending, Ending::Infeasible { .. }));
}

#[test]
fn planted_rays_are_found_in_any_units() {
    check_planted(Plant::Ray, |ending| matches!(ending, Ending::Unbounded { .. }));
}

/// The polish would hide a wrong cone form, so this asks the interior-point engine alone.
#[test]
fn cone_forms_have_the_planted_value() {
    let mut compared = 0;
    for seed in 0..300 {
        let (program, x) = planted(Plant::Optimum, &mut Rng::with_seed(seed));
        let model = super::model::flatten(&program).0;
        let model =
            super::units::Units { rows: vec![2.0; model.rows()], ..super::units::Units::plain(&model) }.apply(&model);
        let mut last = LastValue(f64::NAN);
        let mut budget =
            super::Budget { limits: &limits(), iterations: 0, judge: &mut last, objective: Some((1.0, 0.0)) };
        let Some(conic) = super::interior::Conic::new(&model) else { continue };
        conic.solve(&model, &mut budget);
        let value = |block: &Block| {
            let mut z = block.argument(&x);
            block.function.prox(&mut z, 1e-13);
            if block.function.form.is_epigraph() { 0.0 } else { block.function.value(&z) }
        };
        let optimum = dot(&program.cost, &x) + program.blocks.iter().map(value).sum::<f64>();
        assert!((last.0 - optimum).abs() < 1e-4 * optimum.abs().max(1.0), "seed {seed}: {} for {optimum}", last.0);
        compared += 1;
    }
    assert!(compared > 100);
}

/// Keeps the last value that an engine reported.
struct LastValue(f64);

impl Judge for LastValue {
    fn accepts(&mut self, _point: &Point) -> bool {
        false
    }

    fn progress(&mut self, _iteration: usize, primal: f64, _dual: f64) {
        self.0 = primal;
    }
}

/// Each row is its coefficients and then its constant.
fn term(base: Base, form: Form, rows: &[[f64; 3]]) -> Block {
    block(base, form, Dense::from_fn(rows.len(), 2, |i, j| rows[i][j]), rows.iter().map(|row| row[2]).collect())
}

fn curve(curve: Curve, row: [f64; 3]) -> Block {
    term(Base::Curve(curve), Form::Plain, &[row])
}

fn nonnegative(row: [f64; 3]) -> Block {
    curve(Curve::interval(0.0, INF), row)
}

fn ending(cost: [f64; 2], blocks: Vec<Block>) -> Ending {
    solve(&Program { cost: cost.to_vec(), constant: 0.0, blocks }, &mut LastValue(0.0)).ending
}

const X: [f64; 3] = [1.0, 0.0, 0.0];
const Y: [f64; 3] = [0.0, 1.0, 0.0];
const ONE: [f64; 3] = [0.0, 0.0, 1.0];

#[test]
fn conflicts_are_proved() {
    let Ending::Infeasible { weights } =
        ending([0.0, -1.0], vec![nonnegative([1.0, 0.0, -2.0]), nonnegative([-3.0, 0.0, 5.0])])
    else {
        panic!("x >= 2 and 3*x <= 5 conflict");
    };
    assert!(weights[0][0] < 0.0 && (weights[0][0] / weights[1][0] - 3.0).abs() < 1e-10);
    let cone = || base(Eigen { order: 2, inner: Base::Curve(Curve::interval(0.0, INF)) });
    for blocks in [
        vec![curve(Curve::NegLog, X), nonnegative([-1.0, 0.0, 0.0])],
        vec![term(base(Norm2), Form::Epigraph, &[X, Y, ONE]), nonnegative([1.0, 1.0, -1.5])],
        vec![term(cone(), Form::Plain, &[ONE, X, X, ONE]), nonnegative([1.0, 0.0, -1.01])],
    ] {
        assert!(matches!(ending([1.0, 0.0], blocks.clone()), Ending::Infeasible { .. }), "{blocks:?}");
    }
}

#[test]
fn slow_falls_are_unbounded() {
    let log_det = base(Eigen { order: 2, inner: Base::Curve(Curve::NegLog) });
    for (cost, blocks) in [
        ([-1.0, 0.0], vec![nonnegative([-1.0, 1.0, 0.0])]),
        ([0.0, 0.0], vec![curve(Curve::NegLog, X)]),
        ([0.0, 1.0], vec![term(Base::Curve(Curve::NegLog), Form::Epigraph, &[X, Y])]),
        ([1.0, 0.0], vec![term(Base::Curve(Curve::square(1.0)), Form::Epigraph, &[X, Y])]),
        ([0.0, 0.0], vec![term(base(NegGeoMean), Form::Plain, &[X, Y]), nonnegative([0.0, -1.0, 1.0])]),
        ([0.0, 0.0], vec![term(log_det, Form::Plain, &[X, Y, Y, ONE])]),
    ] {
        let found = ending(cost, blocks.clone());
        assert!(matches!(&found, Ending::Unbounded { direction, .. } if norm_inf(direction) > 0.0), "{blocks:?}");
    }
}

#[test]
fn a_finite_infimum_is_never_called_unbounded_or_infeasible() {
    for (cost, blocks) in [
        ([0.0, 0.0], vec![curve(Curve::Exp, X)]),
        ([0.0, 0.0], vec![curve(Curve::Power(-0.001), X)]),
        ([1e-14, 0.0], vec![curve(Curve::NegLog, X)]),
        ([0.0, 1.0], vec![term(base(Norm2), Form::Epigraph, &[X, Y, X])]),
        ([0.0, 0.0], vec![term(base(NegGeoMean), Form::Plain, &[X, Y]), nonnegative([0.0, -1.0, 0.0])]),
        ([1.0, 0.0], vec![nonnegative([0.0, 1.0, -1.0]), nonnegative([1e-12, -1.0, 0.999])]),
    ] {
        assert!(matches!(ending(cost, blocks.clone()), Ending::Stalled), "{blocks:?}");
    }
}
