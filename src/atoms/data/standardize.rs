use crate::atoms::parts::same_shape;
use crate::expr::{Atom, Param, Semantics};

/// `standardize`
pub static STANDARDIZE: Atom = Atom {
    name: "standardize",
    summary: "The columns, each with mean 0 and variance 1 (dividing by the row count). A constant column becomes 0.",
    params: &[("A", Param::Any)],
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| {
            let mut table = (*args[0].dense()?).clone();
            for mut column in table.column_iter_mut() {
                let is_constant = column.iter().all(|entry| *entry == column[0]);
                column.add_scalar_mut(-column.mean());
                column *= if is_constant { 0.0 } else { (column.len() as f64).sqrt() / column.norm() };
            }
            Ok(table.into())
        },
    },
    ..Atom::BLANK
};
