//! The steps from the conjugates to the dual: the Lagrangian, and its infimum over the primal variables.

use super::Dual;
use super::explain::Explainer;
use super::names::Namer;
use super::terms::Kind;
use crate::calculus::{Calculus, tidy};
use crate::expr::build::{self, dot};
use crate::expr::{Expr, Substitution};

/// A Lagrangian with more terms than this is too long to be of use.
const MOST_SHOWN: usize = 12;

impl Explainer<'_> {
    pub(super) fn steps(&self, dual: &Dual, mut namer: Namer<'_>, calculus: &Calculus<'_>) {
        if self.terms.len() <= MOST_SHOWN {
            // The variables that are eliminated have names until then.
            let mut passing = Vec::new();
            for unknown in self.terms.iter().flat_map(|term| &term.unknowns) {
                if unknown.kind != Kind::Height && self.reduced.solved.get(&unknown.variable).is_some() {
                    let wanted = if unknown.kind == Kind::Subgradient {
                        ["v", "w", "p", "q"]
                    } else {
                        ["mu", "s", "sigma", "eta"]
                    };
                    passing
                        .push((unknown.variable.clone(), Expr::variable_like(namer.take(&wanted), &unknown.variable)));
                }
            }
            self.lagrangian(dual, &passing, calculus);
        }
        let reason = "What is left is the dual objective. Its constraints are the conjugates' domains, the multipliers' signs, \
            and the equations that were not solved.";
        calculus.step("collect", reason, [("dual objective", &dual.problem.objective)]);
    }

    fn lagrangian(&self, dual: &Dual, passing: &[(Expr, Expr)], calculus: &Calculus<'_>) {
        let named: Substitution = passing.iter().cloned().collect();
        // The variable of an epigraph has a coefficient of zero once its multiplier is known.
        let heights = dual.split.blocks.iter().filter_map(|block| match &block.usage {
            super::Usage::Epigraph(height) => Some((height.clone(), Expr::zeros(height.shape()))),
            super::Usage::Weighted(_) => None,
        });
        let heights: Substitution = heights.collect();
        let shown = |expr: &Expr| (self.printed)(&named.apply(&heights.apply(expr)));
        let terms = self.terms.iter().flat_map(|term| {
            let pairs = term.pairings.iter().map(|(weight, of)| dot(&shown(weight), &shown(of)));
            pairs.chain([-tidy(&shown(&term.conjugate.finite), self.facts)]).collect::<Vec<_>>()
        });
        let lagrangian = build::add([shown(&dual.split.cost)].into_iter().chain(terms));
        let reason = "By Fenchel-Young, each function `h(z)` is at least `y'*z - h*(y)`, for a dual variable `y` in the domain of `h*`. \
            Each constraint adds its multiplier times its smaller side less its larger.";
        calculus.step("Lagrangian", reason, [("L", &lagrangian)]);
        for (variable, coefficient) in self.reduced.stationarity.iter().take(self.primal.variables.len()) {
            let reason = format!(
                "`L` is affine in `{variable}`, so its infimum is finite only where the coefficient of `{variable}` is zero."
            );
            calculus.step("minimise", reason, [("0", &shown(coefficient))]);
        }
        for (unknown, name) in passing {
            let reason = format!("That, or the sign of its cost, fixes `{name}`, which is replaced everywhere.");
            calculus.step("eliminate", reason, [(name.name(), &tidy(&(self.printed)(unknown), self.facts))]);
        }
    }
}
