use crate::atoms::parts::is_plainly_nonnegative;
use crate::atoms::{ABS, EXP, NORM_P, SQRT};
use crate::expr::{Atom, Expr, Interval, Node, Number, Param, Semantics, build};

/// `power`
pub static POWER: Atom = Atom {
    name: "power",
    summary: "x^p. A power that is not a whole number has domain x >= 0.",
    params: &[("x", Param::Any), ("p", Param::Like)],
    semantics: Semantics::Entrywise(|a| match (a[0], a[1]) {
        (..0.0, p) if 0.0 < p && p < 1.0 => f64::NEG_INFINITY,
        (..0.0, _) => f64::INFINITY,
        (x, p) => (x + 0.0).powf(p),
    }),
    domain: Interval::NONNEGATIVE,
    range: Interval::NONNEGATIVE,
    derivative: "p*power(x, p - 1)",
    simplify,
    raise: |args, power| {
        let exponent = &args[1] * i64::from(power);
        let is_whole = exponent.as_number().is_some_and(|number| number.as_integer().is_some());
        (!is_whole || args[0].is_constant() || is_plainly_nonnegative(&args[0]))
            .then(|| POWER.of([&args[0], &exponent]))
    },
    ..Atom::BLANK
};

fn simplify(args: &[Expr]) -> Option<Expr> {
    let [base, exponent] = args else { return None };
    let number = exponent.as_number();
    if let Some(whole) = number.and_then(Number::as_integer).and_then(|whole| i32::try_from(whole).ok()) {
        return Some(base.pow(whole));
    }
    let exact = number.and_then(Number::exact).and_then(|ratio| {
        Some(base.as_number()?.root((*ratio.denom()).try_into().ok()?)?.pow((*ratio.numer()).try_into().ok()?))
    });
    match (base.node(), &base.factors().1[..]) {
        _ if exact.is_some() => exact.map(Expr::from),
        _ if base.is_one() => Some(1.into()),
        _ if number == Some(Number::fraction(1, 2)) => Some(SQRT.of([base])),
        (Node::Call(_, inner), _) if base.args_of(&NORM_P).is_some() && inner[1] == *exponent => {
            Some(build::total(&POWER.of([&ABS.of([&inner[0]]), exponent])))
        }
        (Node::Call(_, inner), _) if base.args_of(&POWER).is_some() && is_plainly_nonnegative(&inner[0]) => {
            Some(POWER.of([&inner[0], &(&inner[1] * exponent)]))
        }
        (Node::Call(_, inner), _) if base.args_of(&EXP).is_some() => Some(EXP.of([&(&inner[0] * exponent)])),
        (Node::Product(Number::Exact { .. }, _), [(inner, even)])
            if even % 2 == 0 && base.split_coefficient().0 == Number::ONE =>
        {
            Some(POWER.of([&ABS.of([inner]), &(exponent * i64::from(*even))]))
        }
        _ => None,
    }
}
