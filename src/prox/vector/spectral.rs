//! What functions of eigenvalues and of singular values share: the work is done on the values, in a fixed frame.

use crate::linalg::vector::norm_inf;
use crate::linalg::{Dense, factor, product, view};
use crate::prox::{Base, Contact, Form, Group, Stiffness};

/// A function of a matrix through its eigenvalues (if `symmetric`) or its singular values.
#[derive(Clone, Copy, Debug)]
pub struct Spectral<'a> {
    pub rows: usize,
    pub cols: usize,
    pub symmetric: bool,
    pub inner: &'a Base,
}

/// `left * diag(values) * right'`
struct Frame {
    left: Dense,
    values: Vec<f64>,
    right: Dense,
}

fn times_diagonal(mut matrix: Dense, diagonal: &[f64]) -> Dense {
    matrix.column_iter_mut().zip(diagonal).for_each(|(mut column, entry)| column *= *entry);
    matrix
}

fn symmetric_part(matrix: &Dense) -> Dense {
    (matrix + matrix.transpose()) / 2.0
}

impl Spectral<'_> {
    fn frame(&self, z: &[f64]) -> Option<Frame> {
        let matrix = Dense::from_column_slice(self.rows, self.cols, z);
        if self.symmetric {
            let (values, vectors) = factor::eigen(&symmetric_part(&matrix))?;
            Some(Frame { left: vectors.clone(), values, right: vectors })
        } else {
            factor::svd(&matrix).map(|(left, values, right)| Frame { left, values, right })
        }
    }

    fn compose(&self, frame: &Frame, values: &[f64]) -> Dense {
        let matrix = product(view(&times_diagonal(frame.left.clone(), values)), view(&frame.right).transpose());
        if self.symmetric { symmetric_part(&matrix) } else { matrix }
    }

    /// The eigenvalues or singular values. `None` if the matrix is not finite.
    pub fn values(&self, z: &[f64]) -> Option<Vec<f64>> {
        self.frame(z).map(|frame| frame.values)
    }

    pub(super) fn value(&self, z: &[f64]) -> f64 {
        let Some(mut values) = self.values(z) else { return f64::NAN };
        let value = self.inner.value_near(&values);
        if value < f64::INFINITY {
            return value;
        }
        // The skew part is left out of the values, but its rounding is not.
        let noise = 16.0 * f64::EPSILON * norm_inf(z);
        values.iter_mut().filter(|value| value.abs() <= noise).for_each(|value| *value = 0.0);
        self.inner.value_near(&values)
    }

    pub(super) fn prox(&self, z: &mut [f64], step: f64) {
        let inner = Group { base: self.inner, form: Form::Plain, weight: 1.0, unit: 1.0 };
        z.copy_from_slice(&self.contact(inner, z, step, false).point);
    }

    /// The contact of any form of the function, given the same form of the inner one.
    pub(in crate::prox) fn contact(&self, inner: Group, z: &[f64], step: f64, with_stiffness: bool) -> Contact {
        let (entries, extras) = z.split_at(self.rows * self.cols);
        let Some(frame) = self.frame(entries) else {
            let stiffness = Stiffness::of_diagonal(vec![0.0; z.len()]);
            return Contact { point: z.to_vec(), shift: vec![f64::NAN; z.len()], stiffness, ..Contact::default() };
        };
        let count = frame.values.len();
        let within = inner.contact(&[&frame.values, extras].concat(), step, with_stiffness);
        let mut point = self.compose(&frame, &within.point[..count]);
        if self.symmetric {
            let matrix = Dense::from_column_slice(self.rows, self.cols, entries);
            point += (&matrix - matrix.transpose()) / 2.0;
        }
        let point = [point.as_slice(), &within.point[count..]].concat();
        let shift = [self.compose(&frame, &within.shift[..count]).as_slice(), &within.shift[count..]].concat();
        let mut stiffness = Stiffness::default();
        if with_stiffness {
            stiffness.diagonal = vec![0.0; z.len()];
            let derivative = Derivative::new(frame, &within.shift, within.stiffness, self.symmetric);
            stiffness.dense = Some(Box::new(move |change| derivative.times(change)));
        }
        Contact { point, shift, stiffness, ..within }
    }
}

/// In the frame, the diagonal responds as the inner function does, and each other entry by a divided difference.
struct Derivative {
    frame: Frame,
    inner: Stiffness,
    /// The response to the symmetric part of a change.
    even: Dense,
    /// For singular values, the response to the skew part, and to the part outside the frame.
    odd: Option<(Dense, Vec<f64>)>,
}

impl Derivative {
    fn new(frame: Frame, shift: &[f64], inner: Stiffness, symmetric: bool) -> Self {
        let (values, count) = (&frame.values, frame.values.len());
        let column = |j: usize| inner.times(&(0..shift.len()).map(|i| f64::from(i == j)).collect::<Vec<_>>());
        let columns: Vec<Vec<f64>> = (0..count).map(column).collect();
        let noise = 1e-15 * norm_inf(values);
        let divided = |i: usize, j: usize, sign: f64| {
            let apart = values[i] + sign * values[j];
            let tied = apart.abs() <= noise + 1e-9 * values[i].abs();
            let limit = columns[i][i] + if i == j { 0.0 } else { sign * columns[i][j] };
            if tied { limit } else { (shift[i] + sign * shift[j]) / apart }.clamp(0.0, 1.0)
        };
        let even = Dense::from_fn(count, count, |i, j| divided(i.min(j), i.max(j), -1.0));
        let odd = (!symmetric).then(|| Dense::from_fn(count, count, |i, j| divided(i.min(j), i.max(j), 1.0)));
        let odd = odd.map(|odd| (odd, (0..count).map(|i| divided(i, i, 1.0)).collect()));
        Derivative { frame, inner, even, odd }
    }

    fn times(&self, change: &[f64]) -> Vec<f64> {
        let Frame { left, right, values } = &self.frame;
        let (entries, extras) = change.split_at(left.nrows() * right.nrows());
        let matrix = faer::MatRef::from_column_major_slice(entries, left.nrows(), right.nrows());
        let across = product(matrix, view(right));
        let inside = product(view(left).transpose(), view(&across));
        let diagonal = self.inner.times(&[inside.diagonal().as_slice(), extras].concat());
        let mut response = symmetric_part(&inside).component_mul(&self.even);
        if let Some((odd, _)) = &self.odd {
            response += ((&inside - inside.transpose()) / 2.0).component_mul(odd);
        }
        (0..values.len()).for_each(|i| response[(i, i)] = diagonal[i]);
        let mut out = product(view(&product(view(left), view(&response))), view(right).transpose());
        if let Some((_, outside)) = &self.odd {
            if left.nrows() > values.len() {
                let beyond = times_diagonal(across - product(view(left), view(&inside)), outside);
                out += product(view(&beyond), view(right).transpose());
            } else if right.nrows() > values.len() {
                let beyond = product(matrix.transpose(), view(left)) - product(view(right), view(&inside).transpose());
                out += product(view(left), view(&times_diagonal(beyond, outside)).transpose());
            }
        }
        [out.as_slice(), &diagonal[values.len()..]].concat()
    }
}
