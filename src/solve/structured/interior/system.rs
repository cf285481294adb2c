//! The Newton system `(A'*D*A + E)*dx = -(A'*e + f)`, reduced to whichever form is cheapest to factor.
//!
//! Vectors over sites hold the rows, then the variables: `stiffness` is the diagonal of `D`, then `E`.

use crate::linalg::factor::Cholesky;
use crate::linalg::{Dense, Lanes, Matrix, SparseCholesky, Weights, vector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One dense equation for each variable.
    Columns,
    /// One dense equation for each row, by Woodbury's identity.
    Rows,
    Sparse,
}

enum Factor<'a> {
    Columns(Lanes<'a>, Option<Cholesky>),
    Rows(Option<Cholesky>),
    /// Each term `(slot, site, product)` adds `product*stiffness[site]` to one of the entries.
    Sparse {
        terms: Vec<(u32, u32, f64)>,
        entries: Vec<f64>,
        factor: Box<SparseCholesky>,
    },
}

pub struct System<'a> {
    pub columns: &'a Matrix,
    pub rows: Lanes<'a>,
    factor: Factor<'a>,
    /// Whether the variables yield far more than the rows do, but for one.
    is_stiff: bool,
}

impl<'a> System<'a> {
    /// `couplings` are the pairs of rows with an entry off the diagonal of `D`, which only the sparse shape allows.
    /// Those entries follow the sites in `stiffness`.
    pub fn new(
        shape: Shape,
        columns: &'a Matrix,
        transposed: &'a Matrix,
        couplings: &[(usize, usize)],
    ) -> Option<Self> {
        let rows = Lanes::of(transposed);
        let factor = match shape {
            Shape::Columns => Factor::Columns(Lanes::of(columns), None),
            Shape::Rows => Factor::Rows(None),
            Shape::Sparse => analyse(&rows, couplings)?,
        };
        Some(Self { columns, rows, factor, is_stiff: false })
    }

    /// The least stiffness that a site needs, relative to a typical one. The shape by rows divides by it.
    pub fn least_stiffness(&self) -> f64 {
        if let Factor::Rows(_) = self.factor { 1e-9 } else { 0.0 }
    }

    /// `bowl` is a matrix to add to `E` from a variable on, which only the shape by columns allows.
    pub fn factor(&mut self, stiffness: &[f64], bowl: Option<&(usize, Dense)>) -> bool {
        let (of_rows, of_variables) = stiffness.split_at(self.columns.nrows());
        match &mut self.factor {
            Factor::Columns(columns, factor) => {
                let size = of_variables.len();
                let mut matrix = if of_rows.is_empty() {
                    Dense::zeros(size, size)
                } else {
                    columns.gram(&Weights::Each(of_rows.into()))
                };
                of_variables.iter().enumerate().for_each(|(index, own)| matrix[(index, index)] += own);
                if let Some((first, bowl)) = bowl {
                    let mut corner = matrix.view_mut((*first, *first), bowl.shape());
                    corner += bowl;
                }
                *factor = Cholesky::new(&matrix).or_else(|| Cholesky::nearly(&matrix));
                factor.is_some()
            }
            Factor::Rows(factor) => {
                let mut matrix = self.rows.gram(&Weights::Each(of_variables.iter().map(|own| 1.0 / own).collect()));
                self.is_stiff =
                    of_rows.iter().zip(matrix.diagonal().iter()).filter(|(own, sum)| *own * *sum > 1e6).count() > 1;
                of_rows.iter().enumerate().for_each(|(index, own)| matrix[(index, index)] += 1.0 / own);
                *factor = Cholesky::new(&matrix).or_else(|| Cholesky::nearly(&matrix));
                factor.is_some()
            }
            Factor::Sparse { terms, entries, factor } => {
                entries.fill(0.0);
                terms
                    .iter()
                    .for_each(|&(slot, site, product)| entries[slot as usize] += product * stiffness[site as usize]);
                factor.factor(entries)
            }
        }
    }

    /// The change of every site, for `pushes = [e, f]`.
    pub fn solve(&mut self, stiffness: &[f64], pushes: &[f64]) -> Vec<f64> {
        let (height, mut changes) = (self.columns.nrows(), self.solve_once(stiffness, pushes));
        // Woodbury's identity cancels badly where a variable has little stiffness. Refinement repairs that.
        if let Factor::Rows(_) = self.factor
            && self.is_stiff
        {
            let mut left: Vec<f64> =
                (0..pushes.len()).map(|site| pushes[site] + stiffness[site] * changes[site]).collect();
            let (slopes, imbalance) = left.split_at_mut(height);
            self.rows.add_product(slopes, imbalance);
            self.rows
                .iter()
                .enumerate()
                .for_each(|(row, lane)| slopes[row] = stiffness[row] * (lane.dot(&changes[height..]) - changes[row]));
            let misses: Vec<f64> = slopes.iter().zip(stiffness).map(|(slope, own)| slope / own).collect();
            let correction = self.solve_once(stiffness, &left);
            vector::add_scaled(&mut changes, 1.0, &correction);
            vector::add_scaled(&mut changes, 1.0, &misses);
        }
        changes
    }

    fn solve_once(&mut self, stiffness: &[f64], pushes: &[f64]) -> Vec<f64> {
        let (height, mut changes) = (self.columns.nrows(), vec![0.0; pushes.len()]);
        let ((on_rows, on_variables), (of_rows, of_variables)) =
            (pushes.split_at(height), changes.split_at_mut(height));
        of_variables.copy_from_slice(on_variables);
        if let Factor::Rows(Some(factor)) = &self.factor {
            // The unknown is the change of the rows' slopes, `D*A*dx + e`.
            let (rows, variables) = stiffness.split_at(height);
            let mut slopes: Vec<f64> = on_rows.iter().zip(rows).map(|(push, own)| push / own).collect();
            let yielded: Vec<f64> = on_variables.iter().zip(variables).map(|(push, own)| -push / own).collect();
            self.rows.add_transposed_product(&yielded, &mut slopes);
            factor.solve(&mut slopes);
            self.rows.add_product(&slopes, of_variables);
            of_variables.iter_mut().zip(variables).for_each(|(change, own)| *change /= -own);
            (0..height).for_each(|row| of_rows[row] = (slopes[row] - on_rows[row]) / rows[row]);
            return changes;
        }
        self.columns.add_transposed_product(on_rows, of_variables);
        of_variables.iter_mut().for_each(|change| *change = -*change);
        match &mut self.factor {
            Factor::Columns(_, Some(factor)) => factor.solve(of_variables),
            Factor::Sparse { factor, .. } => factor.solve(of_variables),
            _ => of_variables.fill(0.0),
        }
        self.columns.add_product(of_variables, of_rows);
        changes
    }
}

/// Finds the pattern of the upper triangle, and where each product of two entries of `A` falls in it.
fn analyse<'a>(rows: &Lanes<'_>, couplings: &[(usize, usize)]) -> Option<Factor<'a>> {
    let (height, width) = (rows.len(), rows.length());
    let mut by_column: Vec<(u32, u32, u32, f64)> = (0..width as u32).map(|j| (j, j, height as u32 + j, 1.0)).collect();
    let mut multiply = |a: usize, b: usize, site: usize| {
        rows[a].for_each(|i, left| {
            rows[b].for_each(|j, right| {
                by_column.extend((i <= j).then_some((j as u32, i as u32, site as u32, left * right)))
            });
        });
    };
    (0..height).for_each(|row| multiply(row, row, row));
    for (site, &(a, b)) in (height + width..).zip(couplings) {
        multiply(a, b, site);
        multiply(b, a, site);
    }
    by_column.sort_unstable_by_key(|&(column, row, ..)| (u64::from(column) << 32) | u64::from(row));
    let (mut starts, mut pattern, mut terms) = (vec![0; width + 1], Vec::new(), Vec::with_capacity(by_column.len()));
    for same in by_column.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        terms.extend(same.iter().map(|&(.., site, product)| (pattern.len() as u32, site, product)));
        pattern.push(same[0].1);
        starts[same[0].0 as usize + 1] = pattern.len() as u32;
    }
    let entries = vec![0.0; pattern.len()];
    Some(Factor::Sparse { terms, entries, factor: Box::new(SparseCholesky::analyse(starts, pattern, 200_000_000)?) })
}
