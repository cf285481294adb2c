//! The one matrix `A` that feeds every loss, made of the user's matrices with as little copying as can be.

use crate::linalg::{Lane, Lanes, Map, Matrix, Operator, Part, Weights, product, view};
use crate::solve::Block;
use faer::MatRef;

/// Matrices of full height, side by side. With several `tasks` the design is `A` repeated along a diagonal.
#[derive(Clone, Debug)]
pub struct Design {
    /// Each matrix with its first column.
    pub panels: Vec<(usize, Matrix)>,
    /// The shape of one task's `A`.
    pub height: usize,
    pub width: usize,
    pub tasks: usize,
}

impl Design {
    /// The design of the stacked `blocks`, and the nonzero scale of each row that it leaves to the loss.
    pub fn read(blocks: &[&Block], variables: usize, allow_tasks: bool) -> Option<(Self, Weights)> {
        if let [block] = blocks
            && let Some(read) = Self::borrow(&block.map, variables, allow_tasks)
        {
            return Some(read);
        }
        let mut stack = Map::default();
        for block in blocks {
            stack.parts.extend(block.map.parts.iter().map(|part| Part { row: stack.rows + part.row, ..part.clone() }));
            stack.rows += block.map.rows;
        }
        let implicit = |part: &Part| matches!(part.operator, Operator::Matrix { matrix: Matrix::Kernel(_), .. });
        if stack.parts.iter().any(implicit) || stack.entries() > crate::linalg::MAX_ENTRIES {
            return None;
        }
        let panels = vec![(0, stack.to_matrix(variables, false))];
        Some((Self { panels, height: stack.rows, width: variables, tasks: 1 }, Weights::ONE))
    }

    /// Keeps the largest matrix uncopied, if the parts stand side by side.
    fn borrow(map: &Map, variables: usize, allow_tasks: bool) -> Option<(Self, Weights)> {
        let mut parts: Vec<&Part> = map.parts.iter().collect();
        parts.sort_by_key(|part| part.column);
        let main = *parts.iter().max_by_key(|part| part.operator.shape().1)?;
        let apart = parts.windows(2).all(|pair| pair[0].column + pair[0].operator.shape().1 <= pair[1].column);
        let full_height = parts.iter().all(|part| part.operator.shape().0 == map.rows);
        (apart && full_height && (0..map.rows).all(|row| main.scale.at(row).is_normal())).then_some(())?;
        let tasks = match main.operator {
            Operator::Matrix { repeats, .. } if allow_tasks && main.operator.shape().1 == variables => repeats,
            _ => 1,
        };
        let panel = |part: &Part| match &part.operator {
            Operator::Matrix { matrix: Matrix::Inverse(_), .. } => None,
            Operator::Matrix { matrix, transposed, repeats } if *repeats == tasks && part.scale == main.scale => {
                Some(if *transposed { matrix.transpose() } else { matrix.clone() })
            }
            Operator::Matrix { matrix: Matrix::Kernel(_), .. } => None,
            operator => {
                let scale = Weights::Each((0..map.rows).map(|row| part.scale.at(row) / main.scale.at(row)).collect());
                let parts = vec![Part { row: 0, column: 0, operator: operator.clone(), scale }];
                Some(Map { rows: map.rows, parts }.to_matrix(operator.shape().1, false))
            }
        };
        let panels = parts.iter().map(|part| Some((part.column, panel(part)?))).collect::<Option<_>>()?;
        Some((Self { panels, height: map.rows / tasks, width: variables / tasks, tasks }, main.scale.clone()))
    }

    pub fn has_kernel(&self) -> bool {
        self.panels.iter().any(|(_, matrix)| matches!(matrix, Matrix::Kernel(_)))
    }

    /// The stored entries of one task's `A`.
    pub fn entries(&self) -> usize {
        self.panels.iter().map(|(_, matrix)| matrix.entries()).sum()
    }

    /// One task's `A`, if it is stored as one matrix.
    pub fn whole(&self) -> Option<&Matrix> {
        self.panels.first().map(|panel| &panel.1).filter(|matrix| matrix.ncols() == self.width)
    }

    /// One column, found without changing any matrix's layout.
    pub fn column(&self, variable: usize) -> Vec<f64> {
        let mut unit = vec![0.0; self.width];
        unit[variable] = 1.0;
        self.times(&unit)
    }

    /// The columns of one task's `A`.
    pub fn columns(&self) -> Lanes<'_> {
        if let Some(matrix) = self.whole() {
            return Lanes::of(matrix);
        }
        let mut lanes = vec![Lane::Sparse(&[], &[]); self.width];
        for (first, matrix) in &self.panels {
            lanes[*first..].iter_mut().zip(Lanes::of(matrix).iter()).for_each(|(slot, lane)| *slot = *lane);
        }
        Lanes::new(self.height, lanes)
    }

    /// The transpose of one task's `A`.
    pub fn transposed(&self) -> Matrix {
        match self.whole() {
            Some(matrix) => matrix.transpose(),
            None => {
                let part = |(column, matrix): &(usize, Matrix)| Part {
                    row: 0,
                    column: *column,
                    operator: Operator::of(matrix.clone()),
                    scale: Weights::ONE,
                };
                Map { rows: self.height, parts: self.panels.iter().map(part).collect() }.to_matrix(self.width, true)
            }
        }
    }

    /// `A*x`
    pub fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; self.height * self.tasks];
        for (x, out) in x.chunks(self.width).zip(out.chunks_mut(self.height.max(1))) {
            for (first, matrix) in &self.panels {
                let x = &x[*first..][..matrix.ncols()];
                if x.iter().any(|x| *x != 0.0) {
                    matrix.add_product(x, out);
                }
            }
        }
        out
    }

    /// `-cost - A'*duals`: what the terms on the variables must balance.
    pub fn pull(&self, cost: &[f64], duals: &[f64]) -> Vec<f64> {
        let mut out = cost.to_vec();
        if duals.iter().all(|dual| *dual == 0.0) {
            return out.iter().map(|cost| -cost).collect();
        }
        if let (Some(Matrix::Dense(dense)), 2..) = (self.whole(), self.tasks) {
            let products =
                product(MatRef::from_column_major_slice(duals, self.height, self.tasks).transpose(), view(dense));
            return out.iter().zip(&products.transpose()).map(|(cost, product)| -cost - product).collect();
        }
        for (duals, out) in duals.chunks(self.height.max(1)).zip(out.chunks_mut(self.width)) {
            for (first, matrix) in &self.panels {
                matrix.add_transposed_product(duals, &mut out[*first..][..matrix.ncols()]);
            }
        }
        out.iter_mut().for_each(|out| *out = -*out);
        out
    }
}
