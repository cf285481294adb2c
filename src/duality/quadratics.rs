//! Quadratic terms and constraints in the same variables, minimised together as in the Lagrange dual of a QCQP.

use super::terms::{Conjugated, Kind, Unknown};
use super::{Block, Split, Usage};
use crate::atoms::{MATRIX_FRAC, QUAD_FORM};
use crate::calculus::quadratic::{self, Quadratic};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::build::{self, matmul, total};
use crate::expr::{Constraint, Evaluator, Expr, Lambda, Node, Over, Relation, Structure, entrywise};
use std::collections::HashMap;

/// Above this size, the matrix that the multipliers weigh makes the dual much harder than the primal.
const LARGEST_MATRIX: usize = 20;
/// A centre farther out than this loses its digits when its square is multiplied out.
const FARTHEST_CENTRE: f64 = 100.0;

/// The variable of a block that is a quadratic in one shifted variable.
fn variable_of(block: &Block) -> Option<Expr> {
    let (function, arg) = (&block.function, &block.arg);
    let is_square =
        || total(&block.value()).terms().iter().all(|term| term.is_affine() || quadratic::is_quadratic(term));
    let is_one_group = match &block.usage {
        Usage::Weighted(weight) => weight.is_scalar() && function.over != Over::Rows,
        Usage::Epigraph(height) => height.is_scalar(),
    };
    (is_one_group && block.scale.is_none() && arg.shape().is_column() && block.is_convex && is_square())
        .then_some(())?;
    let variable = arg.partition(Expr::is_constant).1.split_constant().1;
    let (slope, offset) = entrywise::relate(arg, &variable)
        .filter(|(slope, _)| variable.is_variable() && slope.is_scalar() && variable.shape() == arg.shape())?;
    let centre = Evaluator::new().value(&(offset / slope)).and_then(|centre| centre.largest());
    centre.map_or(true, |centre| centre <= FARTHEST_CENTRE).then_some(variable)
}

/// One term for each variable that has several quadratics, of which some are in constraints.
pub(super) fn joint(split: &Split, calculus: &Calculus<'_>) -> Vec<Conjugated> {
    if split.blocks.iter().all(|block| block.height_dual.is_none()) {
        return Vec::new();
    }
    let mut members: HashMap<Expr, Vec<usize>> = HashMap::new();
    for (place, block) in split.blocks.iter().enumerate() {
        variable_of(block).into_iter().for_each(|variable| members.entry(variable).or_default().push(place));
    }
    let term = |variable: &Expr| {
        let places = members.get(variable).filter(|places| places.len() > 1)?;
        places.iter().any(|place| split.blocks[*place].height_dual.is_some()).then_some(())?;
        calculus.attempt(|| together(split, variable, places, calculus))
    };
    split.variables.iter().filter_map(term).collect()
}

fn together(split: &Split, x: &Expr, places: &[usize], calculus: &Calculus<'_>) -> Option<Conjugated> {
    let y = Expr::variable_like("y", x);
    let (mut unknowns, mut pairings, mut domain) = (Vec::new(), vec![(y.clone(), x.clone())], Vec::new());
    let (mut matrices, mut slopes, mut is_definite) = (Vec::new(), Vec::new(), false);
    for block in places.iter().map(|place| &split.blocks[*place]) {
        let Quadratic { matrix, rest, .. } = Quadratic::in_variables(&total(&block.value()), std::slice::from_ref(x))?;
        let (weight, value) = match (&block.usage, &block.height_dual) {
            (Usage::Epigraph(height), Some(dual)) => {
                let multiplier = Expr::variable("s", height.shape().clone());
                unknowns.push(Unknown { variable: multiplier.clone(), kind: Kind::Height, value: -dual });
                pairings.push((-&multiplier, height.clone()));
                domain.push(Constraint::new(&multiplier, Relation::GreaterEq, 0));
                (multiplier, -dual)
            }
            (Usage::Weighted(weight) | Usage::Epigraph(weight), _) => {
                is_definite |= calculus.facts.definiteness(&(weight * &matrix)) == Structure::Pd;
                (weight.clone(), weight.clone())
            }
        };
        slopes.push(matmul([value * &matrix * 2, x.clone()]));
        matrices.push(&weight * matrix);
        pairings.push((weight, rest));
    }
    let matrix = build::add(matrices);
    let is_round = |term: &Expr| term.is_scalar() || matches!(term.split_scalar().1.node(), Node::Identity);
    let finite = if matrix.terms().iter().all(is_round) {
        let scale = build::add(matrix.terms().iter().map(|term| term.split_scalar().0));
        build::apply(Lambda::on(&y, Over::Whole, |z| total(&z.pow(2))), y.clone(), Some(scale)) / 4
    } else {
        (is_definite && x.shape().len().is_none_or(|size| size <= LARGEST_MATRIX)).then_some(())?;
        let (content, plain) = matrix.split_content();
        MATRIX_FRAC.of([&y, &plain]).scaled(content.recip()) / 4
    };
    let function = Lambda::new(x, QUAD_FORM.of([x, &matrix]), Over::Whole);
    let reason = "The quadratics in one variable add up, with their multipliers, to `x'*P*x` and affine terms. Its conjugate is `y'*inv(P)*y/4`.";
    calculus.step("quadratic", reason, []);
    unknowns.insert(0, Unknown { variable: y, kind: Kind::Subgradient, value: build::add(slopes) });
    let conjugate = Conjugate { finite, domain };
    Some(Conjugated {
        blocks: places.to_vec(),
        function,
        arg: x.clone(),
        unknowns,
        pairings,
        conjugate,
        joint: Some(matrix),
        written: None,
    })
}
