//! The function of one block: a base function over groups of entries, in one of four forms.

use super::{Base, Group};
use crate::linalg::Weights;

/// How the base function `f`, with weight `w`, acts on a group `z` and the numbers that follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `w*f(z)`
    Plain,
    /// The indicator of `w*f(z) <= t`.
    Epigraph,
    /// The closure of `w*s*f(z/s)` on `s >= 0`.
    Perspective,
    /// The indicator of `w*s*f(z/s) <= t`.
    PerspectiveEpigraph,
}

impl Form {
    /// Whether an `s` follows `z`.
    pub fn is_perspective(self) -> bool {
        matches!(self, Form::Perspective | Form::PerspectiveEpigraph)
    }

    /// Whether the last number is a `t`.
    pub fn is_epigraph(self) -> bool {
        matches!(self, Form::Epigraph | Form::PerspectiveEpigraph)
    }

    /// How many numbers follow `z`.
    pub fn extras(self) -> usize {
        usize::from(self.is_perspective()) + usize::from(self.is_epigraph())
    }
}

/// The sum, over `groups` groups, of a weighted base function in some form.
///
/// Its argument is a matrix stored by columns with one row for each group: `width` columns of `z`,
/// then a column of `s` for a perspective, then a column of `t` for an epigraph. An entrywise loss
/// has `width == 1`; a norm of a whole vector has `groups == 1`.
#[derive(Clone, Debug)]
pub struct Function {
    pub base: Base,
    pub form: Form,
    pub groups: usize,
    pub width: usize,
    /// One nonnegative weight for each group. A weight of zero leaves the indicator of the domain's closure.
    pub weights: Weights,
}

impl Function {
    /// The number of entries in the argument.
    pub fn size(&self) -> usize {
        self.groups * (self.width + self.form.extras())
    }

    /// The function of one group.
    pub fn group(&self, index: usize) -> Group<'_> {
        Group { base: &self.base, form: self.form, weight: self.weights.at(index), unit: 1.0 }
    }

    /// Where the numbers of one group are in the argument.
    pub fn places(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        (index..self.size()).step_by(self.groups.max(1))
    }

    fn gather(&self, index: usize, z: &[f64]) -> Vec<f64> {
        self.places(index).map(|place| z[place]).collect()
    }

    /// The value, which is `inf` outside the domain.
    pub fn value(&self, z: &[f64]) -> f64 {
        if let (Base::Curve(curve), Form::Plain) = (&self.base, self.form) {
            let entry = |(i, &z): (usize, &f64)| match self.weights.at(i % self.groups) {
                0.0 => curve.piece_at(z).map_or(f64::INFINITY, |_| 0.0),
                weight => weight * curve.value(z),
            };
            return z.iter().enumerate().map(entry).sum();
        }
        (0..self.groups).map(|index| self.group(index).value(&self.gather(index, z))).sum()
    }

    /// Replaces `z` by `argmin_u step*f(u) + ||u - z||^2/2`.
    pub fn prox(&self, z: &mut [f64], step: f64) {
        if let (Base::Curve(curve), Form::Plain) = (&self.base, self.form) {
            for (i, z) in z.iter_mut().enumerate() {
                *z = curve.prox(*z, step * self.weights.at(i % self.groups));
            }
            return;
        }
        for index in 0..self.groups {
            let contact = self.group(index).contact(&self.gather(index, z), step, false);
            self.places(index).zip(contact.point).for_each(|(place, entry)| z[place] = entry);
        }
    }
}
