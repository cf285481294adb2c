//! Random programs with a planted optimum, and small ones with none.

use crate::linalg::vector::{add_scaled, norm_inf};
use crate::linalg::{Dense, Map, Operator, Part, Weights};
use crate::prox::tests::{FORMS, base, bases, draw};
use crate::prox::vector::{Eigen, NegGeoMean, Norm2};
use crate::prox::{Base, Curve, Form, Function};
use crate::solve::{Block, Ending, Judge, Limits, Point, Program};
use fastrand::Rng;

const INF: f64 = f64::INFINITY;

fn block(base: Base, form: Form, matrix: Dense, offset: Vec<f64>) -> Block {
    let function = Function { base, form, groups: 1, width: offset.len() - form.extras(), weights: Weights::ONE };
    let part = Part { row: 0, column: 0, operator: Operator::of(matrix), scale: Weights::ONE };
    Block { function, map: Map { rows: offset.len(), parts: vec![part] }, offset }
}

fn solve(program: &Program, judge: &mut dyn Judge) -> crate::solve::Run {
    let limits = Limits { tolerance: 1e-9, max_iterations: None, deadline: None, interrupt: Default::default() };
    super::run(program, None, &limits, judge)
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

/// A program in wild units, and the judge that knows its plain ones.
fn planted(seed: u64, catalogue: &[(Base, usize)]) -> (Program, Conditions) {
    let mut rng = Rng::with_seed(seed);
    let (size, whole) = (rng.usize(1..12), rng.usize(..3) == 0);
    let wild = |rng: &mut Rng| 10f64.powf(20.0 * rng.f64() - 10.0);
    let (x, objective) = (draw(&mut rng, size, whole), wild(&mut rng));
    let columns: Vec<f64> = (0..size).map(|_| wild(&mut rng)).collect();
    let mut plain = Program { cost: vec![0.0; size], constant: 0.0, blocks: Vec::new() };
    let (mut blocks, mut duals) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(1..6) {
        let ((base, width), form) = (&catalogue[rng.usize(..catalogue.len())], FORMS[rng.usize(..6).saturating_sub(2)]);
        let rows = width + form.extras();
        let matrix = Dense::from_vec(rows, size, draw(&mut rng, rows * size, whole));
        let mut one = block(base.clone(), form, matrix.clone(), vec![0.0; rows]);
        let contact = one.function.group(0).contact(&draw(&mut rng, rows, whole), 1.0, false);
        one.offset = contact.point.iter().zip(one.argument(&x)).map(|(point, image)| point - image).collect();
        one.map.add_transposed_product(&contact.shift.iter().map(|y| -y).collect::<Vec<_>>(), &mut plain.cost);
        let unit = if base.is_homogeneous() || form.is_perspective() { wild(&mut rng) } else { 1.0 };
        let scaled = Dense::from_fn(rows, size, |i, j| matrix[(i, j)] * columns[j] * unit);
        let mut wild = block(base.clone(), form, scaled, one.offset.iter().map(|offset| offset * unit).collect());
        wild.function.weights = Weights::Same(if form.is_epigraph() { 1.0 } else { objective / unit });
        blocks.push(wild);
        duals.push(unit / objective);
        plain.blocks.push(one);
    }
    let cost = plain.cost.iter().zip(&columns).map(|(cost, unit)| cost * unit * objective).collect();
    (Program { cost, constant: 0.0, blocks }, Conditions { program: plain, columns, duals })
}

#[test]
fn planted_optima_are_found_in_any_units() {
    let catalogue = bases();
    let env = |name: &str, default: u64| std::env::var(name).map_or(default, |v| v.parse().unwrap());
    let (mut failures, mut total) = (0, 0);
    for seed in env("FROM", 0)..env("TO", 300) {
        let (program, mut judge) = planted(seed, &catalogue);
        let run = solve(&program, &mut judge);
        total += run.iterations;
        if !matches!(run.ending, Ending::Accepted) || run.iterations > 400 {
            failures += usize::from(!matches!(run.ending, Ending::Accepted));
            let names: Vec<_> = program
                .blocks
                .iter()
                .map(|b| format!("{:?} {:.30}", b.function.form, format!("{:?}", b.function.base)))
                .collect();
            println!(
                "{seed} {:.10} {} n={} {names:?}",
                format!("{:?}", run.ending),
                run.iterations,
                program.cost.len()
            );
        }
    }
    assert_eq!(failures, 0, "{total}");
}

struct Refuses;

impl Judge for Refuses {
    fn accepts(&mut self, _point: &Point) -> bool {
        false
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
    solve(&Program { cost: cost.to_vec(), constant: 0.0, blocks }, &mut Refuses).ending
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
