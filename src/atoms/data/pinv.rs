use crate::atoms::spectrum;
use crate::expr::{Atom, Param, Semantics};
use crate::linalg;

/// `pinv`
pub static PINV: Atom = Atom {
    name: "pinv",
    summary: "The pseudo-inverse.",
    params: &[("A", Param::Any)],
    symmetric: true,
    semantics: Semantics::Computed {
        shape: |args| args[0].shape().transposed(),
        value: |args| {
            let (left, values, mut right) = spectrum::svd(&args[0])?;
            right
                .column_iter_mut()
                .zip(values)
                .for_each(|(mut column, value)| column *= if value > 0.0 { 1.0 / value } else { 0.0 });
            Ok(linalg::product(linalg::view(&right), linalg::view(&left).transpose()).into())
        },
    },
    homogeneous: Some(-1),
    ..Atom::BLANK
};
