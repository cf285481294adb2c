use crate::atoms::parts::is_plainly_nonnegative;
use crate::atoms::{ABS, NORM2};
use crate::expr::{Atom, Curvature, Interval, Linear, Monotone, Number, Semantics};
use crate::prox::Curve;

/// `sqrt`
pub static SQRT: Atom = Atom {
    name: "sqrt",
    summary: "The square root.",
    semantics: Semantics::Entrywise(|x| if x[0] < 0.0 { f64::NEG_INFINITY } else { x[0].sqrt() }),
    domain: Interval::NONNEGATIVE,
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Concave,
    monotone: Monotone::Increasing,
    derivative: "1/(2*sqrt(x))",
    conjugate: "inv_pos(-y)/4 + indicator(y <= 0)",
    curve: Some(|_| Curve::Power(0.5)),
    simplify: |args| {
        let (number, rest) = args[0].split_content();
        match (&rest.factors().1[..], number.root(2)) {
            ([], Some(root)) => Some(root.into()),
            (_, Some(root)) if root != Number::ONE => Some(SQRT.of([&rest]).scaled(root)),
            ([(base, 2)], Some(_)) => Some(ABS.of([base])),
            (_, Some(_)) => match &rest.operand_of(&Linear::Total)?.factors().1[..] {
                [(base, 2)] => Some(NORM2.of([base])),
                _ => None,
            },
            _ => None,
        }
    },
    // Squaring would lose the domain, unless that is everything or is a matter of parameters alone.
    raise: |args, power| {
        let keeps_domain = args[0].is_constant() || is_plainly_nonnegative(&args[0]);
        (keeps_domain && power.abs() >= 2).then(|| args[0].pow(power / 2) * SQRT.of([&args[0]]).pow(power % 2))
    },
    ..Atom::BLANK
};
