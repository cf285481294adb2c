//! Whether a symmetric matrix is positive definite, judged relative to its own scale.

use super::{Assumption, Evaluator, Expr, Facts, Linear, Node, Relation, Structure, Value, build};
use crate::linalg::factor::Cholesky;
use crate::linalg::{Dense, Matrix, Sparse, SparseCholesky};

/// With a unit diagonal, an eigenvalue above this is safe to invert...
const DEFINITE: f64 = 1e-7;
/// ...and one above minus this is rounding error.
const SEMIDEFINITE: f64 = 1e-11;
/// A diagonal entry this small beside the largest may be a rounded zero.
const NEGLIGIBLE: f64 = 1e-15;

impl Facts {
    /// The most that is known of a symmetric matrix, which is recorded.
    pub fn definiteness(&self, matrix: &Expr) -> Structure {
        let known = self.structures.borrow().get(matrix).copied();
        let structure = known.unwrap_or_else(|| self.structure(matrix));
        self.structures.borrow_mut().insert(matrix.clone(), structure);
        let has_parameters = matrix.any(&mut |part| part.as_symbol().is_some());
        if structure > Structure::Symmetric && has_parameters {
            let plain = matrix.scaled(matrix.split_content().0.abs().recip());
            let follows = matches!(plain.node(), Node::Call(..)) || self.as_written(&plain) == structure;
            if plain.as_symbol().is_some() || !follows {
                self.record(Assumption::Structure(plain, structure));
            }
        }
        structure
    }

    fn structure(&self, matrix: &Expr) -> Structure {
        let written = self.as_written(matrix);
        match (written < Structure::Pd).then(|| Evaluator::new().value(matrix)) {
            Some(Ok(value)) => of_value(&value).max(written),
            _ => written,
        }
    }

    fn as_written(&self, matrix: &Expr) -> Structure {
        let of_sign = |expr: &Expr| match () {
            _ if self.knows(expr, Relation::Greater) => Structure::Pd,
            _ if self.knows(expr, Relation::GreaterEq) => Structure::Psd,
            _ => Structure::Symmetric,
        };
        let (scalar, rest) = matrix.split_scalar();
        match matrix.node() {
            _ if matrix.is_scalar() => of_sign(matrix),
            Node::Identity => Structure::Pd,
            Node::Symbol(symbol) => {
                let defined = symbol.definition.as_ref().map(|definition| self.as_written(definition));
                symbol.structure.max(defined).unwrap_or(Structure::Symmetric)
            }
            Node::Linear(Linear::DiagonalMatrix, entries) => of_sign(entries),
            Node::Product(..) if !scalar.is_one() => of_sign(&scalar).min(self.as_written(&rest)),
            Node::Call(atom, args) if atom.symmetric => self.structure(&args[0]),
            Node::Add(terms) => {
                let parts: Vec<Structure> =
                    terms.iter().map(|term| self.as_written(&term.broadcast(matrix.shape()))).collect();
                parts
                    .iter()
                    .max()
                    .filter(|_| !parts.contains(&Structure::Symmetric))
                    .copied()
                    .unwrap_or(Structure::Symmetric)
            }
            Node::MatMul(chain) if build::transpose(&chain[0]) == chain[chain.len() - 1] => {
                let middle = build::matmul(chain[1..chain.len() - 1].iter().cloned());
                self.as_written(&middle).min(Structure::Psd)
            }
            _ => Structure::Symmetric,
        }
    }
}

/// Of the symmetric part of a square matrix.
pub fn of_value(value: &Value) -> Structure {
    let matrix = match value.matrix() {
        Ok(Matrix::Inverse(_)) => return Structure::Pd,
        Ok(Matrix::Kernel(_)) => return Structure::Psd,
        Ok(matrix) => matrix,
        Err(_) => return Structure::Symmetric,
    };
    let (size, sparse) = (matrix.nrows(), matrix.to_sparse());
    let mut diagonal = vec![0.0; size];
    sparse.triplets().filter(|(i, j, _)| i == j).for_each(|(i, _, entry)| diagonal[i as usize] = entry);
    let largest = sparse.stored().0.values.iter().fold(f64::MIN_POSITIVE, |most, entry| entry.abs().max(most));
    let unit = |entry: &f64| if *entry > 0.0 { *entry } else { largest * NEGLIGIBLE / SEMIDEFINITE };
    let scales: Vec<f64> = diagonal.iter().map(|entry| unit(entry).sqrt().recip()).collect();
    let factors_with = |shift: f64| {
        let halves = sparse.triplets().map(|(i, j, entry)| {
            (i.min(j), i.max(j), entry * scales[i as usize] * scales[j as usize] * if i == j { 1.0 } else { 0.5 })
        });
        let upper = Sparse::from_triplets(size, size, halves.chain((0..size as u32).map(|i| (i, i, shift))).collect());
        has_cholesky(&upper, matches!(matrix, Matrix::Dense(_)))
    };
    match () {
        _ if factors_with(-DEFINITE) => Structure::Pd,
        _ if factors_with(SEMIDEFINITE) => Structure::Psd,
        _ => Structure::Symmetric,
    }
}

fn has_cholesky(upper: &Sparse, is_dense: bool) -> bool {
    if is_dense {
        let dense: Dense = upper.transpose().to_dense();
        return Cholesky::in_place(dense).is_some();
    }
    let columns = upper.by_column();
    let starts = columns.starts.iter().map(|&start| start as u32).collect();
    SparseCholesky::analyse(starts, columns.indices.clone(), usize::MAX)
        .is_some_and(|mut factor| factor.factor(&columns.values))
}
