//! A program with one sparse matrix and a flat list of terms.

use crate::linalg::vector::{dot, norm_inf};
use crate::linalg::{Dense, Sparse, factor};
use crate::prox::vector::Spectral;
use crate::prox::{Base, Curve, Form, Function, Group};
use crate::solve::{Point, Program};
use std::ops::Range;

/// One group of a block, on consecutive rows.
#[derive(Clone, Debug)]
pub struct Term {
    /// A place in [`Model::bases`].
    pub base: usize,
    pub form: Form,
    pub weight: f64,
    pub unit: f64,
    pub rows: Range<usize>,
}

impl Term {
    /// The rows of `z`, without those of `s` and `t`.
    pub fn argument(&self) -> Range<usize> {
        self.rows.start..self.rows.end - self.form.extras()
    }
}

/// `minimize cost'*x + z'*curvature*z/2 + sum of the terms`, where `z = matrix*x + offset`.
///
/// No row has both a term and curvature, and no base is a quadratic form.
#[derive(Clone, Debug)]
pub struct Model {
    pub matrix: Sparse,
    pub offset: Vec<f64>,
    pub cost: Vec<f64>,
    pub curvature: Sparse,
    pub bases: Vec<Base>,
    pub terms: Vec<Term>,
}

/// A primal point, and a dual number for each row.
#[derive(Clone, Debug)]
pub struct Iterate {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
}

impl Iterate {
    pub fn is_finite(&self) -> bool {
        self.x.iter().chain(&self.y).all(|entry| entry.is_finite())
    }

    pub fn size(&self) -> f64 {
        norm_inf(&self.x).max(norm_inf(&self.y))
    }
}

/// `matrix * x`
pub fn times(matrix: &Sparse, x: &[f64]) -> Vec<f64> {
    matrix.by_row().views().map(|row| row.dot(x)).collect()
}

/// `matrix' * y`
pub fn transposed_times(matrix: &Sparse, y: &[f64]) -> Vec<f64> {
    matrix.by_column().views().map(|column| column.dot(y)).collect()
}

/// `|matrix| * |x| + |offset|`: the size of the numbers that each row adds up.
pub fn term_sizes(matrix: &Sparse, x: &[f64], offset: &[f64]) -> Vec<f64> {
    let size = |(row, offset): (usize, &f64)| {
        let (columns, entries) = matrix.by_row().lane(row);
        offset.abs() + columns.iter().zip(entries).map(|(&j, entry)| (entry * x[j as usize]).abs()).sum::<f64>()
    };
    offset.iter().enumerate().map(size).collect()
}

/// A sparse matrix from `(row, column, value)`.
pub fn assemble(rows: usize, cols: usize, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Sparse {
    let nonzero = entries.into_iter().filter(|entry| entry.2 != 0.0);
    Sparse::from_triplets(rows, cols, nonzero.map(|(i, j, value)| (i as u32, j as u32, value)).collect())
}

/// The entries of a matrix, moved down and to the right.
pub fn entries(matrix: &Sparse, down: usize, right: usize) -> impl Iterator<Item = (usize, usize, f64)> {
    matrix.triplets().map(move |(i, j, value)| (i as usize + down, j as usize + right, value))
}

impl Model {
    pub fn rows(&self) -> usize {
        self.offset.len()
    }

    pub fn columns(&self) -> usize {
        self.cost.len()
    }

    pub fn origin(&self) -> Iterate {
        Iterate { x: vec![0.0; self.columns()], y: vec![0.0; self.rows()] }
    }

    pub fn group(&self, term: &Term) -> Group<'_> {
        Group { base: &self.bases[term.base], form: term.form, weight: term.weight, unit: term.unit }
    }

    /// The curve of a term that is a plain function of one row.
    pub fn scalar(&self, term: &Term) -> Option<&Curve> {
        match &self.bases[term.base] {
            Base::Curve(curve) if term.form == Form::Plain && term.rows.len() == 1 => Some(curve),
            _ => None,
        }
    }

    /// The curve that a plain term applies to its one row, or to the eigenvalues of its matrix, with their number.
    pub fn plain_curve(&self, term: &Term) -> Option<(&Curve, usize)> {
        let Base::Vector(function) = &self.bases[term.base] else { return self.scalar(term).map(|curve| (curve, 1)) };
        match function.as_spectral()? {
            Spectral { inner: Base::Curve(curve), symmetric: true, rows, .. } if term.form == Form::Plain => {
                Some((curve, rows))
            }
            _ => None,
        }
    }

    /// The order of a term that is the indicator of the positive or the negative semidefinite matrices.
    pub fn semidefinite_order(&self, term: &Term) -> Option<usize> {
        let (curve, order) = self.plain_curve(term)?;
        (order > 1 && curve.is_indicator() && self.bases[term.base].is_homogeneous()).then_some(order)
    }

    /// `matrix*x + offset`
    pub fn argument(&self, x: &[f64]) -> Vec<f64> {
        self.matrix.by_row().views().zip(&self.offset).map(|(row, offset)| row.dot(x) + offset).collect()
    }

    /// `cost + matrix'*y`, which is zero at an optimum.
    pub fn imbalance(&self, y: &[f64]) -> Vec<f64> {
        self.matrix.by_column().views().zip(&self.cost).map(|(column, cost)| column.dot(y) + cost).collect()
    }

    /// The objective, with the terms taken at `z`, which must be in their domains.
    pub fn objective(&self, x: &[f64], z: &[f64]) -> f64 {
        let value = |term: &Term| match self.scalar(term) {
            Some(curve) if term.weight > 0.0 => term.weight * curve.value(term.unit * z[term.rows.start]),
            None if term.weight > 0.0 && !term.form.is_epigraph() => self.group(term).value(&z[term.rows.clone()]),
            _ => 0.0,
        };
        dot(&self.cost, x) + 0.5 * dot(z, &times(&self.curvature, z)) + self.terms.iter().map(value).sum::<f64>()
    }

    /// Removes the constraints, such as `x <= inf`, that every point meets.
    fn drop_infinite_bounds(&mut self) {
        let is_void = |term: &Term| {
            let offset = self.offset[term.rows.start];
            offset.is_infinite() && self.scalar(term).is_some_and(|curve| curve.value(offset) == 0.0)
        };
        let (void, terms): (Vec<Term>, Vec<Term>) = self.terms.iter().cloned().partition(is_void);
        void.iter().for_each(|term| self.offset[term.rows.start] = 0.0);
        self.terms = terms;
    }

    /// Adds a base, and gives its place.
    pub fn adopt(&mut self, base: Base) -> usize {
        self.bases.push(base);
        self.bases.len() - 1
    }
}

/// How a model's rows are made from those of the program's blocks.
pub struct Layout {
    mix: Sparse,
    sizes: Vec<usize>,
}

impl Layout {
    /// One dual vector for each block.
    pub fn by_block(&self, y: &[f64]) -> Vec<Vec<f64>> {
        let mut stacked = transposed_times(&self.mix, y).into_iter();
        self.sizes.iter().map(|&size| stacked.by_ref().take(size).collect()).collect()
    }

    pub fn point(&self, iterate: Iterate) -> Point {
        Point { y: self.by_block(&iterate.y), x: iterate.x }
    }

    /// The inverse of [`Self::point`]. Dual vectors of the wrong sizes give zeros.
    pub fn iterate(&self, point: &Point) -> Iterate {
        let fits = point.y.iter().map(Vec::len).eq(self.sizes.iter().copied());
        let stacked = if fits { point.y.concat() } else { vec![0.0; self.mix.ncols()] };
        // The rows of the mix are orthogonal.
        let y = self.mix.by_row().views().map(|row| row.dot(&stacked) / dot(row.values(), row.values()));
        Iterate { x: point.x.clone(), y: y.collect() }
    }
}

/// The terms and rows of a model, as they are collected.
#[derive(Default)]
struct Builder {
    rows: usize,
    mix: Vec<(usize, usize, f64)>,
    curvature: Vec<(usize, usize, f64)>,
    bases: Vec<Base>,
    terms: Vec<Term>,
}

/// Orthogonal vectors whose outer products add up to a positive semidefinite matrix.
fn square_roots(matrix: &Dense) -> Vec<Vec<f64>> {
    let Some((values, vectors)) = factor::eigen(matrix) else { return vec![vec![f64::NAN; matrix.nrows()]] };
    let noise = f64::EPSILON * values.len() as f64 * norm_inf(&values);
    let kept = values.iter().zip(vectors.column_iter()).filter(|(value, _)| **value > noise);
    kept.map(|(value, vector)| vector.iter().map(|entry| entry * value.sqrt()).collect()).collect()
}

impl Builder {
    fn add_row(&mut self, sources: impl IntoIterator<Item = (usize, f64)>) {
        self.mix.extend(sources.into_iter().map(|(place, weight)| (self.rows, place, weight)));
        self.rows += 1;
    }

    fn add_block(&mut self, function: &Function, first: usize) {
        let (base, form) = (self.bases.len(), function.form);
        let mut roots = None;
        match &function.base {
            Base::Quadratic(matrix) => {
                roots = (form != Form::Plain).then(|| square_roots(&matrix.to_dense()));
                self.bases.push(Base::Curve(Curve::square(1.0)));
            }
            base => self.bases.push(base.clone()),
        }
        for group in 0..function.groups {
            let (start, weight) = (self.rows, function.weights.at(group));
            let places: Vec<usize> = function.places(group).map(|place| first + place).collect();
            for root in roots.iter().flatten() {
                self.add_row(places.iter().copied().zip(root.iter().copied()));
            }
            for &place in &places[if roots.is_some() { function.width } else { 0 }..] {
                self.add_row([(place, 1.0)]);
            }
            let term = |rows| Term { base, form, weight, unit: 1.0, rows };
            match (&function.base, form) {
                (Base::Quadratic(matrix), Form::Plain) => {
                    let matrix = matrix.to_sparse();
                    self.curvature.extend(entries(&matrix, start, start).map(|(i, j, p)| (i, j, 2.0 * weight * p)));
                }
                (Base::Curve(_), Form::Plain) => self.terms.extend((start..self.rows).map(|row| term(row..row + 1))),
                _ if start == self.rows => {}
                _ => self.terms.push(term(start..self.rows)),
            }
        }
    }
}

/// The model of a program.
pub fn flatten(program: &Program) -> (Model, Layout) {
    let (mut builder, mut stacked, mut offset) = (Builder::default(), Vec::new(), Vec::new());
    for block in &program.blocks {
        builder.add_block(&block.function, offset.len());
        let known = stacked.len();
        block.map.parts.iter().for_each(|part| part.push_triplets(&mut stacked));
        stacked[known..].iter_mut().for_each(|entry| entry.0 += offset.len() as u32);
        offset.extend(&block.offset);
    }
    let mix = assemble(builder.rows, offset.len(), builder.mix);
    let mut model = Model {
        matrix: mix.times(&Sparse::from_triplets(offset.len(), program.cost.len(), stacked)),
        offset: times(&mix, &offset),
        cost: program.cost.clone(),
        curvature: assemble(builder.rows, builder.rows, builder.curvature),
        bases: builder.bases,
        terms: builder.terms,
    };
    model.drop_infinite_bounds();
    (model, Layout { mix, sizes: program.blocks.iter().map(|block| block.offset.len()).collect() })
}
