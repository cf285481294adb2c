//! The rules for conjugates, and the order in which they are tried.

mod affine;
mod binders;
mod composite;
mod entrywise;
mod scaling;
mod sets;
mod sums;

pub use binders::Conjugation;
pub(super) use binders::convolved;
pub(super) use sets::Simplex;

use super::structure::{self, Tilted};
use super::{Calculus, Conjugate, tidy, tidy_constraints};
use crate::atoms::bound_variable;
use crate::expr::build::{self, dot};
use crate::expr::{Constraint, Expr, Extremum, Goal, Node, Relation, Unspecified};

type Rule = fn(&Calculus<'_>, &Expr, &Expr, &Expr) -> Option<Conjugate>;

/// The first rule that applies gives the result, so the plainer ones come first.
const RULES: &[Rule] = &[
    table,
    scaling::weight,
    affine::invertible,
    sums::complete_square,
    entrywise::separable,
    sums::quadratic,
    composite::by_rows,
    composite::spectral,
    composite::radial,
    sets::on_simplex,
    composite::one_sided,
    sums::independent_parts,
    composite::larger_of_two,
    sums::added_quadratic,
    sums::known_pairs,
    affine::any_matrix,
    binders::inner_problem,
];

impl Calculus<'_> {
    /// The conjugate of the scalar `f`, a function of the variable `x`, in the variable `y` of the same shape.
    ///
    /// Where no rule applies, it is the exact `supremum`.
    pub fn conjugate(&self, f: &Expr, x: &Expr, y: &Expr) -> Conjugate {
        let found = self.by_rules(f, x, y).or_else(|| self.attempt(|| binders::maximum(self, f, x, y)));
        found.map_or_else(|| self.by_definition(f, x, y), |found| self.tidied(&found))
    }

    /// The biconjugate, in `x`.
    pub fn biconjugate(&self, f: &Expr, x: &Expr, y: &Expr) -> Expr {
        let twice = self.attempt(|| {
            let once = self.tidied(&self.by_rules(f, x, y)?).whole();
            self.step("conjugate again", "The biconjugate is the conjugate of the conjugate.", [("f*(y)", &once)]);
            Some(self.tidied(&self.by_rules(&once, y, x)?).whole()).filter(Expr::is_closed_form)
        });
        twice.unwrap_or_else(|| {
            if self.attempt(|| structure::is_plainly_convex(f, self.facts).then_some(())).is_some() {
                self.step("Fenchel-Moreau", "A closed convex function is its own biconjugate.", [("f**(x)", f)]);
                return f.clone();
            }
            if let Some(entry) = structure::separable(f, x)
                && let Some(envelope) = super::scalar::envelope(&entry, self)
            {
                let whole = Conjugate::of(&envelope.replace(&entry.formal, x));
                return Conjugate { finite: build::total(&whole.finite.broadcast(x.shape())), ..whole }.whole();
            }
            let once = self.conjugate(f, x, y).whole();
            self.by_definition(&once, y, x).whole()
        })
    }

    pub(crate) fn tidied(&self, found: &Conjugate) -> Conjugate {
        Conjugate { finite: tidy(&found.finite, self.facts), domain: tidy_constraints(&found.domain, self.facts) }
    }

    pub(crate) fn by_definition(&self, f: &Expr, x: &Expr, y: &Expr) -> Conjugate {
        let inner = bound_variable(x, &[f, y]);
        let within = Conjugate::of(&f.replace(x, &inner));
        let body = dot(y, &inner) - within.finite;
        let constraints = super::with_signs_of_scales(&body, within.domain, self.facts);
        let finite = build::extremum(Extremum { goal: Goal::Supremum, body, variables: vec![inner], constraints });
        self.found(
            "definition",
            "No rule gives a closed form, so the conjugate is its defining supremum.",
            f,
            x,
            y,
            Conjugate::of(&finite),
        )
    }

    /// The conjugate by the first rule that applies, after the affine terms are set aside.
    pub(crate) fn by_rules(&self, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
        let f = &super::orthant::without_implied_bounds(&structure::without_constant_scales(f, self.facts));
        let Tilted { rest, slope, constant } =
            structure::tilted(&structure::unfolded(f, &|atom| !atom.conjugate.is_empty()), x);
        if rest.is_zero() {
            let point =
                Conjugate { finite: -constant, domain: vec![Constraint::new(y, Relation::Equal, slope.narrowed())] };
            return Some(self.found(
                "affine function",
                "The supremum of `y'*x - a'*x - c` is `-c` at `y == a`, and infinite elsewhere.",
                f,
                x,
                y,
                point,
            ));
        }
        let plain =
            self.attempt(|| RULES.iter().find_map(|rule| self.attempt(|| rule(self, &rest, x, y)))).or_else(|| {
                let unfolded = Some(structure::unfolded(&rest, &|_| false)).filter(|unfolded| *unfolded != rest)?;
                self.by_rules(&unfolded, x, y)
            })?;
        if slope.is_zero() && constant.is_zero() {
            return Some(plain);
        }
        let shifted = plain.map(|part| part.replace(y, &(y - slope.clone())));
        let result = Conjugate { finite: &shifted.finite - constant, ..shifted };
        Some(self.found("linear term", "The conjugate of `h(x) + a'*x + c` is `h*(y - a) - c`.", f, x, y, result))
    }

    /// Records that `result` is the conjugate of `f`, and returns it.
    fn found(
        &self,
        rule: &'static str,
        reason: impl Into<String>,
        f: &Expr,
        x: &Expr,
        y: &Expr,
        result: Conjugate,
    ) -> Conjugate {
        // The steps of a long sum would hold its terms again and again.
        if f.size() <= 400 {
            let shown = self.tidied(&result).whole();
            self.step(rule, reason, [(&format!("h({x})"), &super::spectral::named(f)), (&format!("h*({y})"), &shown)]);
        }
        result
    }
}

/// An atom of the whole of `x`, or a function known only by name.
fn table(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    if let Node::Unspecified(function, arg) = f.node() {
        let dual = build::unspecified(Unspecified { dual: !function.dual, ..function.clone() }, y.clone());
        let (reason, result) = match function.is_norm {
            _ if arg != x => return None,
            true => (
                "The conjugate of a norm is the indicator of the dual norm's unit ball.",
                build::indicator(vec![Constraint::new(dual, Relation::LessEq, 1)]),
            ),
            false => ("The conjugate of an unspecified function keeps its name.", dual),
        };
        return Some(calculus.found("table", reason, f, x, y, Conjugate::of(&result)));
    }
    let core = f.split_coefficient().1;
    let (atom, args) = structure::plain_atom(f, &core, x)
        .filter(|(atom, _)| !atom.conjugate.is_empty() && !atom.is_entrywise() && atom.name != "quad_form")?;
    let result = Conjugate::of(&atom.formula(atom.conjugate, args, &[("y", y)]).ok()?);
    Some(calculus.found("table", format!("The conjugate of `{}` is known.", atom.name), f, x, y, result))
}
