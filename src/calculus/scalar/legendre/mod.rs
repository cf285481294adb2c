//! Conjugates and prox maps in closed form.
//!
//! Both come from one transform: `sup_x x*y - g(x)` with its maximiser, as formulas between knots in `y`.
//! For the conjugate `g` is `f`. The prox is the maximiser for `g(u) = t*f(u) + u^2/2`.

mod arc;
mod check;
mod conjugate;
mod envelope;
mod explain;
mod family;
mod hull;
mod join;
mod prox;

pub use conjugate::conjugate;
pub use hull::envelope;
pub use prox::prox;

use super::symbolic::{Licence, Pieces, Reasoner, Span, is_infinite};
use crate::calculus::Calculus;
use crate::expr::{Assumption, Constraint, Expr, Interval, Relation};

/// The supremum from the previous branch's end up to `until`.
#[derive(Clone)]
struct Branch {
    until: Expr,
    value: Expr,
    /// Where the supremum is attained.
    point: Expr,
    /// The derivative that equals `y` at that point, unless the point is a knot.
    slope: Option<Expr>,
    /// The value as a function of the point, `x*f'(x) - f(x)`, where it has no customary form.
    in_point: Option<Expr>,
}

/// A supremum that is finite from `from` to the end of the last branch.
#[derive(Clone)]
struct Transform {
    from: Expr,
    branches: Vec<Branch>,
    /// Whether the function was not convex, so that the suprema over its pieces had to be compared.
    was_compared: bool,
}

impl Transform {
    fn knots(&self) -> Vec<Expr> {
        [&self.from].into_iter().chain(self.branches.iter().map(|branch| &branch.until)).cloned().collect()
    }

    fn spans(&self) -> Vec<Span> {
        self.knots().windows(2).map(|ends| Span::new(&ends[0], &ends[1])).collect()
    }
}

/// A function's pieces: all of them, or if it is even those from 0 on.
struct Study {
    pieces: Pieces,
    is_even: bool,
}

impl Reasoner<'_> {
    fn study(&self, body: &Expr) -> Option<Study> {
        let halved = || {
            let half = Span::new(&0.into(), &Expr::infinity());
            let mirrored = self.at(body, &-&self.z);
            self.may_be_even(body, &mirrored).then_some(())?;
            let pieces = self.pieces(body, &half)?;
            (mirrored == *body || self.is_same_function(&pieces, &self.pieces(&mirrored, &half)?)).then_some(pieces)
        };
        match self.attempt(halved) {
            Some(pieces) => Some(Study { pieces, is_even: true }),
            None => Some(Study { pieces: self.pieces(body, &Span::line())?, is_even: false }),
        }
    }

    /// A quick test, which spares most functions that are not even a second splitting.
    fn may_be_even(&self, body: &Expr, mirrored: &Expr) -> bool {
        let smooth = |whole: &Expr| whole.partition(|term| self.derivative(term).is_some()).0;
        let (own, other) = (smooth(body), smooth(mirrored));
        own == other || !own.is_affine() || !other.is_affine()
    }

    fn is_same_function(&self, a: &Pieces, b: &Pieces) -> bool {
        let agree = |a: &[Expr], b: &[Expr]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.is_same(a, b, &Span::line()))
        };
        agree(&a.knots, &b.knots)
            && agree(&a.values, &b.values)
            && a.iter().zip(&b.formulas).all(|((own, span), other)| self.is_same(own, other, &span))
    }

    /// Whether `a <= b`. If nothing decides it, it may be assumed.
    fn precedes(&self, a: &Expr, b: &Expr) -> Option<bool> {
        match () {
            _ if self.is_at_most(a, b) => Some(true),
            _ if self.is_at_most(b, a) => Some(false),
            _ => {
                (!is_infinite(a) && !is_infinite(b) && self.suppose(&(b - a), false, Licence::Scalars)).then_some(true)
            }
        }
    }
}

/// Derives from `body`, and failing that from what is left of it without the weights whose value is 0.
fn with_zero_weights<T>(calculus: &Calculus<'_>, body: &Expr, derive: impl Fn(&Expr) -> Option<T>) -> Option<T> {
    let without_zeros = || {
        let rest = body.rewrite(&mut |part| {
            let is_zero = part.as_symbol().is_some() && calculus.facts.range(part) == Interval::point(0.0);
            (is_zero && part.is_constant()).then(|| {
                calculus.facts.record(Assumption::Holds(Constraint::new(part, Relation::Equal, 0)));
                Expr::zeros(part.shape())
            })
        });
        (rest != *body).then(|| derive(&rest))?
    };
    calculus.attempt(|| derive(body)).or_else(|| calculus.attempt(without_zeros))
}
