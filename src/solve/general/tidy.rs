//! Turns an iterate into the cleanest point near it: on its bounds exactly, with true subgradients.

use super::model::{Iterate, Model};
use crate::linalg::vector::norm_inf;

/// Makes zeros of the entries up to `noise`.
pub fn drop_noise(entries: &mut [f64], noise: f64) {
    entries.iter_mut().filter(|entry| entry.abs() <= noise).for_each(|entry| *entry = 0.0);
}

/// Puts each variable that has a row to itself on the knot that holds the row, and inside the row's domain.
pub fn snap(model: &Model, x: &mut [f64], touch: &[f64]) {
    for term in &model.terms {
        let row = term.rows.start;
        if let (Some(curve), (&[column], &[entry])) = (model.scalar(term), model.matrix.by_row().lane(row))
            && entry != 0.0
        {
            let z = term.unit * (entry * x[column as usize] + model.offset[row]);
            let (lower, upper) = curve.domain();
            let held = term.unit * touch[row];
            let target = if curve.knots().contains(&held) { held } else { z.max(lower).min(upper) };
            if target != z && target.is_finite() {
                x[column as usize] = (target / term.unit - model.offset[row]) / entry + 0.0;
            }
        }
    }
}

/// Moves `y` to a subgradient of each term, at a point that `touch` is moved to.
pub fn settle(model: &Model, touch: &mut [f64], y: &mut [f64]) {
    for term in &model.terms {
        let (rows, first) = (term.rows.clone(), term.rows.start);
        if let Some(curve) = model.scalar(term) {
            let at = term.unit * touch[first];
            let bends = curve.piece_at(at).is_some_and(|piece| curve.jet(piece, at).curvature != 0.0);
            let (least, most) = if bends && term.weight > 0.0 { curve.conjugate_domain() } else { curve.slopes(at) };
            let scaled = |slope: f64| if slope.is_finite() { slope * term.weight * term.unit } else { slope };
            y[first] = y[first].max(scaled(least)).min(scaled(most));
            continue;
        }
        // With this step the point and the slope lose equally few digits.
        let step = Some(norm_inf(&touch[rows.clone()]) / norm_inf(&y[rows.clone()])).filter(|step| step.is_normal());
        let step = step.unwrap_or(1.0).clamp(1e-8, 1e8);
        let moved: Vec<f64> = rows.clone().map(|row| touch[row] + step * y[row]).collect();
        let contact = model.group(term).contact(&moved, step, false);
        touch[rows.clone()].copy_from_slice(&contact.point);
        y[rows].iter_mut().zip(contact.shift).for_each(|(y, shift)| *y = shift / step);
    }
}

/// The clean point of an iterate whose entries up to `noise` are zeros.
pub fn tidy(model: &Model, iterate: &Iterate, touch: &[f64], noise: f64) -> Iterate {
    let (mut clean, mut touch) = (iterate.clone(), touch.to_vec());
    drop_noise(&mut clean.x, noise);
    drop_noise(&mut clean.y, noise);
    snap(model, &mut clean.x, &touch);
    settle(model, &mut touch, &mut clean.y);
    clean
}
