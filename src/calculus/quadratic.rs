//! Quadratic terms, gathered into one form.

use super::structure::summand;
use crate::atoms::QUAD_FORM;
use crate::expr::Expr;
use crate::expr::affine::{constant_part, linear_part, matrix_of};
use crate::expr::build::{self, dot, matmul, transpose};

/// `vector'*matrix*vector + rest`, with a symmetric constant matrix and an affine rest.
pub struct Quadratic {
    pub vector: Expr,
    pub matrix: Expr,
    pub rest: Expr,
}

/// A scalar term as `(a, W, b)` in `a'*W*b`, with affine columns `a` and `b`.
fn bilinear(term: &Expr) -> Option<(Expr, Expr, Expr)> {
    let (weight, core) = summand(term).split_constant();
    if let Some([vector, matrix]) = core.args_of(&QUAD_FORM) {
        return (vector.is_affine() && matrix.is_constant() && term.is_scalar())
            .then(|| (vector.clone(), weight * matrix, vector.clone()));
    }
    let (a, b) = match &core.factors().1[..] {
        [(a, 2)] => (a.clone(), a.clone()),
        [(a, 1), (b, 1)] => (a.clone(), b.clone()),
        _ => return None,
    };
    let shape = summand(term).shape().clone();
    (a.is_affine() && b.is_affine() && shape.is_column() && term.is_scalar())
        .then(|| (a.broadcast(&shape), build::diagonal_matrix(&weight.broadcast(&shape)), b.broadcast(&shape)))
}

/// Whether a scalar term is a product of two affine things.
pub fn is_quadratic(term: &Expr) -> bool {
    bilinear(term).is_some()
}

/// The quadratic terms of `f` that share a variable with `term`, directly or through others, and the other terms.
pub fn around(f: &Expr, term: &Expr) -> (Expr, Expr) {
    let quadratic = f.terms().into_iter().filter(is_quadratic);
    let found =
        super::parts::components(quadratic).into_iter().find(|component| component.function.terms().contains(term));
    let chosen = found.map_or_else(|| 0.into(), |component| component.function);
    (chosen.clone(), f - chosen)
}

impl Quadratic {
    /// The sum `f` of quadratic and affine terms, in one argument if they all have it, and otherwise in `variables`.
    pub fn of(f: &Expr, variables: &[Expr]) -> Option<Self> {
        let (line, curved) = f.partition(Expr::is_affine);
        let forms: Vec<_> = curved.terms().iter().map(bilinear).collect::<Option<_>>()?;
        match forms.first().filter(|(first, ..)| forms.iter().all(|(a, _, b)| a == first && b == first)) {
            Some((vector, ..)) => {
                let matrix = build::add(forms.iter().map(|(_, matrix, _)| matrix.clone())).symmetric_part();
                Some(Self { vector: vector.clone(), matrix, rest: line })
            }
            None => Self::in_variables(f, variables),
        }
    }

    /// The sum `f` of quadratic and affine terms, in the stack of `variables`, which are all that it has.
    pub fn in_variables(f: &Expr, variables: &[Expr]) -> Option<Self> {
        let (line, curved) = f.partition(Expr::is_affine);
        let mut rest = vec![line];
        let mut blocks = vec![vec![Vec::new(); variables.len()]; variables.len()];
        for term in curved.terms() {
            let (a, weight, b) = bilinear(&term)?;
            let used = |side: &Expr| {
                let places = variables.iter().enumerate().filter(|(_, variable)| side.contains(variable));
                places.map(|(place, variable)| Some((place, matrix_of(side, variable)?))).collect::<Option<Vec<_>>>()
            };
            let right = used(&b)?;
            for ((i, left), (j, right)) in
                used(&a)?.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
            {
                let half = matmul([transpose(left), weight.clone(), right.clone()]) / 2;
                blocks[*j][*i].push(transpose(&half));
                blocks[*i][*j].push(half);
            }
            let form = |a: &Expr, b: &Expr| dot(a, &matmul([weight.clone(), b.clone()]));
            rest.extend([form(&constant_part(&a), &linear_part(&b)), form(&linear_part(&a), &constant_part(&b))]);
            rest.push(form(&constant_part(&a), &constant_part(&b)));
        }
        variables.iter().all(|variable| variable.shape().is_column()).then_some(())?;
        let block = |i: usize, j: usize, terms: Vec<Expr>| {
            build::add(terms).broadcast(&crate::expr::Shape::new(
                variables[i].shape().rows.clone(),
                variables[j].shape().rows.clone(),
            ))
        };
        let rows = blocks
            .into_iter()
            .enumerate()
            .map(|(i, row)| row.into_iter().enumerate().map(|(j, terms)| block(i, j, terms)).collect());
        Some(Self {
            matrix: build::stack(rows.collect()),
            vector: build::column(variables.iter().cloned()),
            rest: build::add(rest),
        })
    }

    pub fn form(&self) -> Expr {
        QUAD_FORM.of([&self.vector, &self.matrix])
    }
}
