//! The directions along which a feasible point can move for ever with no rise in its cost.
//!
//! If no curved set changes along any of them, the optimum is attained and there is no duality gap
//! (Rockafellar, Convex Analysis, theorems 27.3 and 30.4).

use super::build::rational;
use super::cuts::{far_slopes, has_no_straight_tail};
use super::{Kind, Located, Model, Set};
use crate::check::exact::{Affine, Rational, Row};
use crate::prox::{Base, Curve};
use crate::solve::Options;

pub enum Recession {
    /// Every such direction leaves the curved sets as they are.
    Harmless,
    /// Along this one, a term keeps falling from every point, so no point is the best.
    Improving(Vec<f64>),
    /// Some direction moves through a curved set, which may or may not matter.
    Open,
    Unsettled,
}

fn trace(z: &[Affine]) -> Affine {
    z.iter().step_by(z.len().isqrt() + 1).fold(Affine::default(), |sum, entry| sum + entry)
}

/// A slope strictly between those at the curve's two ends.
fn middle_slope(curve: &Curve) -> f64 {
    match curve.conjugate_domain() {
        (least, most) if least.is_finite() && most.is_finite() => least.midpoint(most),
        (least, most) => 0f64.clamp(least + 1.0, most - 1.0),
    }
}

impl Model {
    /// Adds the directions of recession of `set`. Gives a form that is positive on those that change it, and
    /// whether its function then falls all the way.
    fn recede(&mut self, set: &Set) -> Option<(Affine, bool)> {
        let z: Vec<Affine> = set.z.iter().map(Affine::linear_part).collect();
        let cone =
            Set { z, scale: set.scale.linear_part(), height: set.height.linear_part(), is_term: false, ..set.clone() };
        let is_plain = set.scale.as_number().is_some_and(|scale| *scale > Rational::ZERO);
        let (size, falls) = match &set.kind {
            Kind::Squares(_) => (cone.height.clone() + &cone.scale, false),
            Kind::Curve(curve) => {
                let slope = middle_slope(curve);
                let lift = rational(curve.conjugate(slope).ceil() + 1.0);
                let size = cone.height.clone() - &(&cone.z[0] * &rational(slope)) + &(&cone.scale * &lift);
                (size, is_plain && has_no_straight_tail(curve))
            }
            Kind::Norm => (cone.height.clone(), false),
            Kind::Semidefinite(_) => (trace(&cone.z), false),
            Kind::Whole(base) => return is_plain.then(|| self.recede_spectral(base, cone))?,
        };
        match cone.at_zero_scale() {
            Some(rows) if cone.scale.is_zero() => self.rows.extend(rows),
            Some(_) => self.add(cone),
            None => self.add(Set { scale: Affine::number(1), ..cone }),
        }
        Some((size, falls))
    }

    fn recede_spectral(&mut self, base: &Base, cone: Set) -> Option<(Affine, bool)> {
        let Base::Vector(function) = base else { return None };
        let spectral = function.as_spectral()?;
        let (height, order) = (cone.height.clone(), spectral.rows.min(spectral.cols));
        if spectral.inner.is_homogeneous() {
            // A function of eigenvalues is linear along the identity, or else is a norm.
            let [up, down] = [1.0, -1.0].map(|entry| spectral.inner.value(&vec![entry; order]));
            (up == down || up == -down || !spectral.symmetric).then_some(())?;
            let along = if spectral.symmetric { (up - down) / (2 * order) as f64 } else { 0.0 };
            let size = height - &(&trace(&cone.z) * &rational(along));
            self.add(Set { scale: Affine::number(1), ..cone });
            return Some((size, false));
        }
        let Base::Curve(curve) = spectral.inner else { return None };
        match far_slopes(curve).collect::<Vec<_>>()[..] {
            [] => {
                self.rows.extend(cone.z.into_iter().map(Row::zero).chain([Row::nonnegative(&height)]));
                Some((height, false))
            }
            [(slope, side)] if spectral.symmetric => {
                let room = height - &(&trace(&cone.z) * &rational(slope));
                let z: Vec<Affine> = cone.z.iter().map(|entry| entry * &rational(side)).collect();
                self.rows.push(Row::nonnegative(&room));
                let size = room + &trace(&z);
                self.add(Set::semidefinite(z, cone.block));
                Some((size, has_no_straight_tail(curve)))
            }
            _ => None,
        }
    }

    /// What the directions of recession show, for a problem whose optimum is finite.
    pub fn recession(&self, options: &Options) -> Recession {
        let mut cone = Model { unknowns: self.unknowns, is_rounded: self.is_rounded, ..Model::default() };
        cone.rows.extend(self.rows.iter().map(|row| Row { form: row.form.linear_part(), ..*row }));
        cone.rows.push(Row::order(&self.cost.linear_part(), &Affine::default()));
        let (mut any, mut falling) = (Affine::default(), Affine::default());
        for set in &self.sets {
            let Some((size, falls)) = cone.recede(set) else { return Recession::Unsettled };
            any = any + &size;
            if falls && set.is_term {
                falling = falling + &size;
            }
        }
        let find = |size: Affine| {
            let mut model = cone.clone();
            model.rows.push(Row::zero(size - &Affine::number(1)));
            model.locate(options)
        };
        let located = find(any);
        if matches!(located, Located::Empty(_)) {
            return Recession::Harmless;
        }
        match (!falling.is_zero()).then(|| find(falling)) {
            Some(Located::Face(face)) => Recession::Improving(face.point),
            _ if matches!(located, Located::Face(_)) => Recession::Open,
            _ => Recession::Unsettled,
        }
    }
}
