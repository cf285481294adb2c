//! Functions of a norm on the nonnegative orthant, or of the positive part.

use super::structure::{self, Radial};
use super::{Calculus, Conjugate, scalar};
use crate::atoms::{MAX, NORM_INF, POS, SQRT};
use crate::expr::{Expr, Interval, Monotone, Node, Relation, build};

/// How a function that grows with the size of each entry meets the orthant.
pub(super) enum OneSided {
    /// `function(x) + indicator(x >= 0)`
    Restricted(Expr),
    /// `function(pos(x))`
    OfPositivePart(Expr),
}

impl Calculus<'_> {
    pub(super) fn one_sided(&self, f: &Expr, x: &Expr) -> Option<OneSided> {
        let Conjugate { finite, mut domain } = Conjugate::of(f);
        let sign = domain
            .iter()
            .position(|one| one.excess() == -x && !one.is_semidefinite() && one.relation != Relation::Equal);
        let (function, wrap): (Expr, fn(Expr) -> OneSided) = match sign {
            Some(place) => {
                domain.remove(place);
                (finite + build::indicator(domain), OneSided::Restricted)
            }
            None => {
                let part = Expr::variable_like("p", x);
                (
                    Some(f.replace(&POS.of([x]), &part)).filter(|function| !function.contains(x))?.replace(&part, x),
                    OneSided::OfPositivePart,
                )
            }
        };
        // With no negative entry, the largest entry is a norm.
        let function = function.replace(&MAX.of([x]), &NORM_INF.of([x]));
        let Radial { function: outer, norm } = structure::radial(&function, x, self.facts)?;
        let is_absolute = norm.args_of(&SQRT).is_none() && !matches!(norm.node(), Node::Unspecified(..));
        let profile = scalar::profile(&outer, Interval::NONNEGATIVE, self.facts);
        (is_absolute && profile.monotone == Monotone::Increasing).then(|| wrap(function))
    }
}

/// Less each bound `e >= 0` that is already the domain of another term.
pub(super) fn without_implied_bounds(f: &Expr) -> Expr {
    let Conjugate { finite, mut domain } = Conjugate::of(f);
    let own_domain = |term: Expr| match structure::summand(&term).split_constant().1.node() {
        Node::Apply(applied) => applied.scale.clone(),
        Node::Call(atom, args) if atom.domain == Interval::NONNEGATIVE && !atom.is_entrywise() => Some(args[0].clone()),
        _ => None,
    };
    let (implied, count): (Vec<Expr>, _) = (finite.terms().into_iter().filter_map(own_domain).collect(), domain.len());
    domain.retain(|one| one.ascending().relation != Relation::LessEq || !implied.contains(&-one.excess()));
    if domain.len() == count { f.clone() } else { finite + build::indicator(domain) }
}
