//! Functions that act entry by entry.

use super::lift::{Cause, Failure, Lifted, Lifter};
use crate::atoms::{MAXIMUM, MINIMUM, POS};
use crate::calculus::scalar::{self, Convexity};
use crate::expr::{
    Constraint, Curvature, Expr, Interval, Lambda, Monotone, Node, Number, Over, Relation, build, entrywise,
};

impl Monotone {
    /// Of the function times `sign`.
    pub(super) fn signed(self, sign: i64) -> Self {
        match self {
            Monotone::Increasing if sign < 0 => Monotone::Decreasing,
            Monotone::Decreasing if sign < 0 => Monotone::Increasing,
            other => other,
        }
    }
}

/// The one operand that holds variables, and `sign*core` as a function of it.
fn outermost(core: &Expr, sign: i64) -> Option<(Lambda, Expr)> {
    let mut varying = Vec::new();
    match core.node() {
        Node::Apply(applied) => varying.push(applied.arg.clone()),
        node => node.for_each_child(&mut |child| varying.extend((!child.is_constant()).then(|| child.clone()))),
    }
    let [arg] = &varying[..] else { return None };
    let body = |z: &Expr| {
        entrywise::map_operands(core, &mut |child| if child == arg { z.clone() } else { child.narrowed() })
            .unwrap_or_else(|| z.clone())
            * sign
    };
    Some((Lambda::on(arg, Over::Entries, body), arg.clone()))
}

impl Lifter<'_> {
    /// Above `sign*core`.
    pub(super) fn entrywise(&mut self, core: &Expr, sign: i64) -> Lifted {
        let whole = core * sign;
        let outer = outermost(core, sign);
        let listed = match core.node() {
            Node::Call(atom, args)
                if atom.curve.is_some()
                    && atom.curvature != Curvature::Neither
                    && args[1..].iter().all(Expr::is_constant) =>
            {
                (atom.orientation() == sign).then(|| atom.monotone.signed(sign))
            }
            Node::Product(_, factors) if matches!(factors[..], [(_, 2)]) && sign > 0 => Some(Monotone::Absolute),
            _ => None,
        };
        if let (Some(_), Some((function, arg))) = (listed, outer.as_ref().filter(|(_, arg)| arg.is_affine())) {
            return Ok(self.epigraph(function.clone(), arg.clone(), None));
        }
        // A piecewise quadratic function of one argument is one term, however it is composed.
        let flat = entrywise::as_function(&whole);
        if let Some((function, base)) =
            flat.as_ref().filter(|(function, base)| base.is_affine() && function.body.is_scalar())
            && self
                .facts
                .attempt(|| {
                    Some(scalar::profile(function, Interval::ALL, self.facts))
                        .filter(|found| found.is_piecewise_quadratic && found.convexity == Convexity::Convex)
                })
                .is_some()
        {
            return Ok(self.epigraph(function.clone(), base.clone(), None));
        }
        let composed =
            self.attempt(|lifter| match (listed, &outer, core.args_of(if sign > 0 { &MAXIMUM } else { &MINIMUM })) {
                (_, _, Some([a, b])) => {
                    let (a, b) = (
                        lifter.argument(&(a * sign), Monotone::Increasing, &whole)?,
                        lifter.argument(&(b * sign), Monotone::Increasing, &whole)?,
                    );
                    let excess = (a - &b).broadcast(core.shape());
                    Ok(lifter.epigraph(Lambda::on(&excess, Over::Entries, |z| POS.of([z])), excess, None) + b)
                }
                (Some(monotone), Some((function, arg)), _) => {
                    let arg = lifter.argument(arg, monotone, &whole)?;
                    Ok(lifter.epigraph(function.clone(), arg, None))
                }
                (_, Some((function, arg)), _) => lifter.curve(function, arg, &whole),
                _ if matches!(core.node(), Node::Product(..)) => Err(Failure::new(&whole, Cause::Product)),
                _ => Err(Failure::new(&whole, Cause::Curvature)),
            });
        composed.or_else(|failure| {
            let (function, base) = flat
                .filter(|(_, base)| outer.as_ref().is_none_or(|(_, arg)| arg != base))
                .ok_or_else(|| failure.clone())?;
            self.attempt(|lifter| lifter.curve(&function, &base, &whole))
                .map_err(|other| if base.is_affine() { other } else { failure })
        })
    }

    /// Above any `function` of `arg` that the scalar engine finds convex where `arg` can be. `term` is what to blame.
    pub(super) fn curve(&mut self, function: &Lambda, arg: &Expr, term: &Expr) -> Lifted {
        let range = self.facts.range(arg);
        // A stand-in above or below the argument can leave its range on that side.
        let (rising, falling) =
            (Interval::closed(range.lower, f64::INFINITY), Interval::closed(f64::NEG_INFINITY, range.upper));
        // A sign is tried before a tighter bound, which then stays a constraint with a price of its own.
        let signs = [(Interval::NONNEGATIVE, Relation::GreaterEq), (Interval::NONNEGATIVE.negated(), Relation::LessEq)];
        let signs = signs.into_iter().filter(|(_, sign)| range.is(*sign)).map(|(half, _)| half);
        let both = arg.is_affine().then_some(Interval::closed(range.lower, range.upper));
        let intervals: Vec<Interval> =
            [Interval::ALL].into_iter().chain(signs).chain([rising, falling]).chain(both).collect();
        let mut failure = Failure::new(term, Cause::Curvature);
        for (_, on) in intervals.iter().enumerate().filter(|(place, on)| !intervals[..*place].contains(on)) {
            let lifted = self.attempt(|lifter| {
                let profile = scalar::profile(function, *on, lifter.facts);
                let open_side = if on.upper.is_infinite() { Monotone::Increasing } else { Monotone::Decreasing };
                let suits = arg.is_affine() || *on == Interval::ALL || profile.monotone == open_side;
                if profile.convexity != Convexity::Convex || !suits {
                    return Err(Failure::new(term, Cause::Curvature));
                }
                let arg = lifter.argument(arg, profile.monotone, term)?;
                // The bound that convexity rests on stays in the domain.
                let bound = |relation, end: f64| {
                    end.is_finite().then(|| {
                        Constraint::new(
                            &function.formal,
                            relation,
                            Number::parse(&end.abs().to_string())
                                .map_or(end.into(), |size| if end < 0.0 { -size } else { size }),
                        )
                    })
                };
                let bounds = bound(Relation::GreaterEq, on.lower).into_iter().chain(bound(Relation::LessEq, on.upper));
                let body = &function.body + build::indicator(bounds.collect());
                Ok(lifter.epigraph(Lambda::new(&function.formal, body, Over::Entries), arg, None))
            });
            match lifted {
                Ok(lifted) => return Ok(lifted),
                Err(found) if !matches!(found.cause, Cause::Curvature) || found.term != *term => failure = found,
                Err(_) => {}
            }
        }
        Err(failure)
    }
}
