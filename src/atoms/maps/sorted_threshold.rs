use crate::atoms::parts::{descending, moved, same_shape};
use crate::expr::{Atom, Param, Semantics};
use crate::prox::vector::SortedL1;

/// `sorted_threshold`
pub static SORTED_THRESHOLD: Atom = Atom {
    name: "sorted_threshold",
    summary: "The prox of the sorted l1 norm with weights w.",
    params: &[("x", Param::Vector), ("w", Param::Like)],
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| moved(&args[0], &SortedL1(descending(&args[1], args[0].shape().0)), 1.0),
    },
    ..Atom::BLANK
};
