//! The rules for prox maps, and the order in which they are tried.

mod composite;
mod sets;
mod sums;

use super::structure::{self, Tilted};
use super::{Calculus, Conjugate, Conjugation, scalar, tidy};
use crate::atoms::{CLIP, MAXIMUM, MINIMUM, bound_variable};
use crate::expr::build::{self, total};
use crate::expr::{Expr, Extremum, Goal, Lambda, Node, Over};

type Rule = fn(&Calculus<'_>, &Expr, &Expr, &Expr) -> Option<Expr>;

/// The first rule that applies gives the result, so the plainer ones come first.
const RULES: &[Rule] = &[
    table,
    weight,
    composite::scaled_argument,
    sums::added_quadratic,
    separable,
    sums::quadratic,
    composite::spectral,
    sets::known,
    composite::radial,
    composite::one_sided,
    composite::by_rows,
    sums::known_pairs,
    sums::independent_parts,
    composite::tight_frame,
    composite::smoothed,
];

impl Calculus<'_> {
    /// `argmin_u step*f(u) + ||u - x||^2/2`, in `x`. Where no rule gives a closed form, it is that `argmin`.
    pub fn prox(&self, f: &Expr, x: &Expr, step: &Expr) -> Expr {
        let found = self.prox_by_rules(f, x, step).or_else(|| self.attempt(|| self.by_moreau(f, x, step)));
        found.map(|found| tidy(&found, self.facts).broadcast(x.shape())).unwrap_or_else(|| {
            let inner = bound_variable(x, &[f, step]);
            let Conjugate { finite, domain } = Conjugate::of(&f.replace(x, &inner));
            let domain = super::with_signs_of_scales(&finite, domain, self.facts);
            let body = step * finite + total(&(&inner - x).pow(2)) / 2;
            let least =
                build::extremum(Extremum { goal: Goal::Argmin, body, variables: vec![inner], constraints: domain });
            self.moved("definition", "No rule gives a closed form, so the prox is its defining minimiser.", f, x, least)
        })
    }

    /// The prox by the first rule that applies, after the affine terms are set aside.
    pub(crate) fn prox_by_rules(&self, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
        let f = &super::orthant::without_implied_bounds(&structure::without_constant_scales(f, self.facts));
        let Tilted { rest, slope, .. } = structure::tilted(&structure::unfolded(f, &|atom| !atom.prox.is_empty()), x);
        let plain = if rest.is_zero() {
            x.clone()
        } else {
            RULES.iter().find_map(|rule| self.attempt(|| rule(self, &rest, x, step)))?
        };
        if slope.is_zero() {
            return Some(plain);
        }
        let reason = "The prox of `h(x) + a'*x` with step `t` is that of `h` at `x - t*a`.";
        Some(self.moved("linear term", reason, f, x, plain.replace(x, &(x - step * slope))))
    }

    fn by_moreau(&self, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
        let y = Expr::variable_like("y", x);
        let conjugate = match Conjugation::undone(f, x, &y, self.facts) {
            Some(function) => function,
            None => structure::is_plainly_convex(f, self.facts).then(|| self.by_rules(f, x, &y))??.whole(),
        };
        let dual = self.prox_by_rules(&conjugate, &y, &step.pow(-1))?.replace(&y, &(x / step));
        let reason =
            "The prox of a convex `h` with step `t` is `x` less `t` times the prox of `h*` with step `1/t` at `x/t`.";
        Some(self.moved("Moreau's identity", reason, f, x, x - step * dual))
    }

    /// Records that `result` is the prox of `f`, and returns it.
    fn moved(&self, rule: &'static str, reason: impl Into<String>, f: &Expr, x: &Expr, result: Expr) -> Expr {
        if f.size() <= 400 {
            self.step(
                rule,
                reason,
                [(&format!("h({x})"), &super::spectral::named(f)), (&format!("prox({x})"), &tidy(&result, self.facts))],
            );
        }
        result
    }

    /// The prox of a function over entries, in its formal. The step may differ by entry.
    fn prox_of_entry(&self, function: &Lambda, step: &Expr) -> Option<Expr> {
        let (f, x) = (&function.body, &function.formal);
        let listed = || {
            let (weight, core) = structure::weighted(f, self.facts)?;
            let step = step * &weight;
            match core.node() {
                _ if core == x.pow(2) => Some(self.moved(
                    "table",
                    "The minimiser of `t*u^2 + (u - x)^2/2` is where its slope is 0.",
                    f,
                    x,
                    x / (step * 2 + 1),
                )),
                Node::Indicator(constraints) => {
                    let nearest = match structure::interval(constraints, x)? {
                        (Some(lower), Some(upper)) if lower == upper => lower,
                        (Some(lower), Some(upper)) => CLIP.of([x, &lower, &upper]),
                        (Some(lower), None) => MAXIMUM.of([x, &lower]),
                        (_, upper) => MINIMUM.of([x, &upper?]),
                    };
                    Some(self.moved(
                        "projection",
                        "The prox of an indicator is the nearest point of its set.",
                        f,
                        x,
                        nearest,
                    ))
                }
                // A formula with the step in a divisor or a logarithm needs it positive.
                _ => (super::structure::is_finite_everywhere(&core) || self.facts.is_positive(&weight))
                    .then(|| table(self, &core, x, &step))?,
            }
        };
        self.attempt(listed).or_else(|| self.attempt(|| scalar::prox(function, step, self)))
    }
}

fn table(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let core = f.split_coefficient().1;
    let (atom, args) =
        structure::plain_atom(f, &core, x).filter(|(atom, _)| !atom.prox.is_empty() && atom.name != "quad_form")?;
    let result = atom.formula_by_entry(atom.prox, args, &[("t", step)]).ok()?;
    Some(calculus.moved("table", format!("The prox of `{}` is known; the step is `{step}`.", atom.name), f, x, result))
}

fn weight(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (weight, core) = structure::weighted(f, calculus.facts)
        .filter(|(weight, _)| !weight.is_one() && calculus.facts.is_positive(weight))?;
    let plain = calculus.prox_by_rules(&core, x, &(step * weight))?;
    Some(calculus.moved("scaling", "The prox of `s*h` with step `t` is that of `h` with step `s*t`.", f, x, plain))
}

fn separable(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let function = structure::separable(f, x)?;
    if x.is_scalar() {
        return calculus.prox_of_entry(&Lambda::new(x, function.at(x), Over::Entries), step);
    }
    let each = calculus.prox_of_entry(&function, step)?.replace(&function.formal, x).broadcast(x.shape());
    Some(calculus.moved("separable sum", "The prox of a sum over entries acts on each entry alone.", f, x, each))
}
