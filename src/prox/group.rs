//! The four forms of a base function. Each is the one before it and one scalar root.

use super::base::ROUNDING;
use super::curve::times;
use super::{Base, Contact, Form, Stiffness, root};
use crate::linalg::vector::{dot, norm_inf};

/// The function `weight*base(unit*z)` in some form. Its argument is `z`, then `s`, then `t`.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    pub base: &'a Base,
    pub form: Form,
    pub weight: f64,
    pub unit: f64,
}

fn scaled(z: &[f64], by: f64) -> Vec<f64> {
    z.iter().map(|z| z * by).collect()
}

impl Group<'_> {
    /// The value, which is `inf` outside the domain.
    pub fn value(&self, z: &[f64]) -> f64 {
        if !self.form.is_epigraph() && self.weight > 0.0 {
            let value = self.height(z);
            if value < f64::INFINITY || self.form == Form::Plain {
                return value;
            }
        }
        if self.form.is_epigraph() && self.height(&z[..z.len() - 1]) <= z[z.len() - 1] {
            return 0.0;
        }
        let nearest = self.contact(z, 0.0, false);
        if norm_inf(&nearest.shift) > ROUNDING * norm_inf(z) {
            f64::INFINITY
        } else if self.form.is_epigraph() || self.weight == 0.0 {
            0.0
        } else {
            self.height(&nearest.point)
        }
    }

    /// `w*f(z)` or its perspective: what an epigraph compares with `t`.
    pub fn height(&self, z: &[f64]) -> f64 {
        let weighted = |weight: f64, value: f64| if value == f64::INFINITY { value } else { weight * value };
        if !self.form.is_perspective() {
            return weighted(self.weight, self.base.value(&scaled(z, self.unit)));
        }
        match z.split_last() {
            Some((&s, z)) if s > 0.0 => weighted(self.weight * s, self.base.value_near(&scaled(z, self.unit / s))),
            Some((0.0, z)) => weighted(self.weight, self.recession_value(&scaled(z, self.unit))),
            _ => f64::INFINITY,
        }
    }

    fn recession_value(&self, z: &[f64]) -> f64 {
        match self.base {
            Base::Quadratic(matrix) if self.base.value(z) <= ROUNDING * dot(z, z) * matrix.to_dense().amax() => 0.0,
            base => base.recession().value(z),
        }
    }

    /// The prox at `z`, its subgradient and, if asked for, its derivative.
    pub fn contact(&self, z: &[f64], step: f64, with_stiffness: bool) -> Contact {
        if let Base::Vector(function) = self.base
            && let Some(spectral) = function.as_spectral()
        {
            let inner = Group { base: spectral.inner, ..*self };
            return spectral.contact(inner, z, step, with_stiffness);
        }
        match z.split_last() {
            Some((&t, z)) if self.form.is_epigraph() => self.epigraph(z, t, with_stiffness),
            _ => self.beneath(z, step, with_stiffness),
        }
    }

    /// The contact of [`Group::height`].
    fn beneath(&self, z: &[f64], step: f64, with_stiffness: bool) -> Contact {
        match z.split_last() {
            Some((&s, z)) if self.form.is_perspective() => self.perspective(z, s, step, with_stiffness),
            _ => self.plain(z, 1.0, step, with_stiffness),
        }
    }

    /// The contact of `s*w*f(z/s)` in `z` alone. Its `conjugate` is how hard it pulls `s` up.
    fn plain(&self, z: &[f64], s: f64, step: f64, with_stiffness: bool) -> Contact {
        let ratio = self.unit / s;
        let mut contact = self.base.contact(&scaled(z, ratio), step * self.weight * self.unit * ratio, with_stiffness);
        contact.point.iter_mut().chain(&mut contact.shift).for_each(|entry| *entry /= ratio);
        contact.value = times(self.weight * s, contact.value);
        contact.conjugate /= self.unit * ratio;
        contact
    }

    fn perspective(&self, z: &[f64], s: f64, step: f64, with_stiffness: bool) -> Contact {
        let size = norm_inf(z).max(s.abs()).max(1e-100);
        let (floor, homogeneous) = (1e-30 * size, self.base.is_homogeneous());
        let mut excess = |new: f64| new - s - self.plain(z, new, step, false).conjugate;
        let new = if homogeneous { s.max(0.0) } else { root::above(floor, s.max(1e-3 * size), &mut excess) };
        let mut contact = self.plain(z, if homogeneous { 1.0 } else { new }, step, with_stiffness);
        let pinned = if homogeneous { s < 0.0 } else { new <= 1e-12 * size };
        if with_stiffness && !pinned && !homogeneous {
            let ratio = scaled(&contact.point, 1.0 / new);
            let mut pull = contact.stiffness.times(&ratio);
            let weight = -1.0 / (1.0 + dot(&pull, &ratio).max(0.0));
            pull.push(1.0);
            contact.stiffness.extend(1.0);
            contact.stiffness.add_outer(weight, &pull);
        } else if with_stiffness {
            contact.stiffness.extend(f64::from(pinned));
        }
        let settled = (new - s - contact.conjugate).abs() <= 16.0 * f64::EPSILON * new.max(s.abs());
        contact.shift.push(if settled { -contact.conjugate } else { s - new });
        if new == floor {
            contact.point.iter_mut().filter(|entry| entry.abs() < 1e-16 * size).for_each(|entry| *entry = 0.0);
            let limit = self.recession_value(&scaled(&contact.point, self.unit));
            if limit.is_finite() {
                contact.value = self.weight * limit;
            }
        }
        contact.point.push(if new == floor { 0.0 } else { new });
        contact
    }

    fn epigraph(&self, z: &[f64], t: f64, with_stiffness: bool) -> Contact {
        let height = self.height(z);
        if height <= t {
            let zeros = vec![0.0; z.len() + 1];
            let stiffness = Stiffness::of_diagonal(if with_stiffness { zeros.clone() } else { Vec::new() });
            return Contact { point: [z, &[t]].concat(), shift: zeros, stiffness, ..Contact::default() };
        }
        let size = norm_inf(z).max(t.abs()).max(1e-100);
        let floor = 1e-60 * size;
        let mut excess = |rise: f64| t + rise - self.beneath(z, rise, false).value;
        let rise = root::above(floor, (0.3 * (height - t)).min(size), &mut excess);
        let mut contact = self.beneath(z, rise, with_stiffness);
        if with_stiffness && rise > floor {
            let slope = scaled(&contact.shift, 1.0 / rise);
            let held = contact.stiffness.times(&slope);
            let mut normal: Vec<f64> = slope.iter().zip(held).map(|(slope, held)| slope - held).collect();
            let weight = 1.0 / (1.0 + dot(&normal, &slope).max(0.0));
            normal.push(-1.0);
            contact.stiffness.extend(0.0);
            contact.stiffness.add_outer(weight, &normal);
        } else if with_stiffness {
            contact.stiffness.extend(0.0);
        }
        let rise = if rise > floor { rise } else { 0.0 };
        if rise == 0.0 {
            contact.shift.iter_mut().filter(|entry| entry.abs() < 1e-20 * size).for_each(|entry| *entry = 0.0);
        }
        // The value is the same number as the sum, and keeps its digits where the sum cancels.
        let cancels = rise > 0.0 && (t + rise - contact.value).abs() <= 16.0 * f64::EPSILON * t.abs();
        contact.point.push(if cancels { contact.value } else { t + rise });
        contact.shift.push(-rise);
        contact.value = 0.0;
        contact
    }
}
