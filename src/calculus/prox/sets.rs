//! Projections.

use crate::atoms::{ABS, MINIMUM, NORM2, PINV, POS, PROJECT_CAPPED_SIMPLEX, PROJECT_L1_BALL, PROJECT_SIMPLEX};
use crate::calculus::conjugate::Simplex;
use crate::calculus::{Calculus, parts};
use crate::expr::affine::matrix_of;
use crate::expr::build::{self, matmul, total};
use crate::expr::{Assumption, Constraint, Evaluator, Expr, Node, Relation};

pub(super) fn known(calculus: &Calculus<'_>, f: &Expr, x: &Expr, _step: &Expr) -> Option<Expr> {
    let Node::Indicator(constraints) = f.node() else { return None };
    let nearest = match (calculus.attempt(|| calculus.simplex(f, x)), &constraints[..]) {
        (Some(Simplex { budget, is_exact: true, is_nonnegative: true, cap, .. }), _) => match cap {
            Some(cap) => PROJECT_CAPPED_SIMPLEX.of([&(x / &cap), &(budget / &cap)]) * cap,
            None => PROJECT_SIMPLEX.of([x, &budget]),
        },
        (Some(Simplex { budget, is_nonnegative: true, cap: None, .. }), _) => {
            PROJECT_L1_BALL.of([&POS.of([x]), &budget])
        }
        (_, [only]) => of_one(calculus, &only.ascending(), f, x)?,
        _ => return None,
    };
    Some(calculus.moved(
        "projection",
        "The prox of an indicator is the nearest point of its set, whatever the step.",
        f,
        x,
        nearest,
    ))
}

fn of_one(calculus: &Calculus<'_>, constraint: &Constraint, f: &Expr, x: &Expr) -> Option<Expr> {
    let Constraint { lhs, relation, rhs } = constraint;
    match relation {
        Relation::LessEq
            if *lhs == total(&ABS.of([x])) && rhs.is_constant() && calculus.is_or_assumed_positive(rhs) =>
        {
            Some(PROJECT_L1_BALL.of([x, rhs]))
        }
        Relation::Equal if constraint.is_affine() && !constraint.shape().is_scalar() => {
            let (excess, matrix) = (constraint.excess(), matrix_of(&constraint.excess(), x)?);
            let target = crate::expr::affine::constant_part(&excess).broadcast(excess.shape());
            let solvable =
                Constraint::new(matmul([matrix.clone(), PINV.of([&matrix]), target.clone()]), Relation::Equal, target);
            (Evaluator::new().admits(&solvable) != Ok(false))
                .then(|| calculus.facts.record(Assumption::Property(matrix.clone(), "makes the equations solvable")))?;
            Some(x - matmul([PINV.of([&matrix]), excess]))
        }
        Relation::LessEq => {
            // The second-order cone: the nearest point has the mean of the two heights, unless `x` is inside.
            let (pieces, _) = parts::split(f, x)?;
            let (body, height) = (lhs.args_of(&NORM2)?[0].clone(), rhs.clone());
            let (mean, length) = (POS.of([&(lhs + &height)]) / 2, lhs);
            let part = |piece: &parts::Piece| match piece.of(x) {
                own if own == body => Some(MINIMUM.of([&(&mean / length), &1.into()]) * own),
                own if own == height => Some(crate::atoms::MAXIMUM.of([&own, &mean])),
                own => piece.variable.is_none().then_some(own),
            };
            (pieces.iter().any(|piece| piece.of(x) == height)).then_some(())?;
            Some(build::column(pieces.iter().map(part).collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    }
}
