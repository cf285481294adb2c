//! Limits at the ends of an interval, from the leading term of a formula there.

use super::algebra::{infinity, is_infinite};
use super::{Reasoner, Span};
use crate::atoms::{ENTR, EXP, LAMBERT_W, LOG, POWER, SQRT};
use crate::calculus::scalar::unfold::instantiate;
use crate::expr::{Expr, Node, Number, build};

/// `weight*exp(rate*w)*w^power*log(w)^logs`, where `w` is the size of the variable at an infinite end,
/// and one over its distance from a finite one.
#[derive(Clone)]
struct Leading {
    weight: Expr,
    /// The rate, the power and the logs.
    order: [Expr; 3],
}

impl Leading {
    fn new(weight: Expr, order: [i64; 3]) -> Self {
        Self { weight, order: order.map(Expr::from) }
    }
}

impl Reasoner<'_> {
    /// The value of a formula at a point, unless it divides by zero there or takes its logarithm.
    pub fn value_at(&self, expr: &Expr, point: &Expr) -> Option<Expr> {
        if self.roots.borrow().iter().any(|(known, root)| known == expr && root == point) {
            return Some(0.into());
        }
        let nonzero = |value: Expr| self.nonzero_sign(&value).map(|_| value);
        match expr.node() {
            _ if expr.is_constant() => Some(expr.clone()),
            Node::Symbol(_) => Some(point.clone()),
            Node::Add(terms) => {
                Some(build::add(terms.iter().map(|term| self.value_at(term, point)).collect::<Option<Vec<_>>>()?))
            }
            Node::Product(number, factors) => {
                let factor = |(base, power): &(Expr, i32)| {
                    let value = self.value_at(base, point)?;
                    Some((if *power < 0 && !base.is_constant() { nonzero(value)? } else { value }, *power))
                };
                Some(build::product(*number, factors.iter().map(factor).collect::<Option<Vec<_>>>()?))
            }
            Node::Call(atom, args) => {
                let mut args = args.clone();
                args[0] = self.tidy(&self.value_at(&args[0], point)?, &Span::line());
                if atom.name == LOG.name || atom.name == POWER.name {
                    let is_tame = || args.get(1).is_some_and(|exponent| self.nonzero_sign(exponent) == Some(1));
                    match args[0].is_zero() {
                        true => return is_tame().then(|| 0.into()),
                        false => (self.nonzero_sign(&args[0]).is_some() || is_tame()).then_some(())?,
                    }
                }
                Some(build::call(atom, args))
            }
            _ => None,
        }
    }

    /// The limit at the lower end of the span for a negative `side`, and otherwise at the upper. It may be infinite.
    pub fn limit(&self, expr: &Expr, span: &Span, side: i64) -> Option<Expr> {
        let end = span.end(side);
        let direct = (expr.is_constant() || !is_infinite(end)).then(|| self.attempt(|| self.value_at(expr, end)));
        let termwise = || {
            let Node::Add(terms) = expr.node() else { return None };
            let finite = |term| self.limit(term, span, side).filter(|limit| !is_infinite(limit));
            Some(build::add(terms.iter().map(finite).collect::<Option<Vec<_>>>()?))
        };
        direct.flatten().or_else(|| (!expr.is_affine()).then(|| self.attempt(termwise))?).or_else(|| {
            self.attempt(|| {
                let approach = Approach { reasoner: self, span, side };
                let leading = approach.leading(expr)?;
                Some(match approach.growth(&leading.order)? {
                    0 => leading.weight,
                    ..0 => 0.into(),
                    _ => infinity(self.nonzero_sign(&leading.weight)?),
                })
            })
        })
    }
}

struct Approach<'a> {
    reasoner: &'a Reasoner<'a>,
    span: &'a Span,
    side: i64,
}

impl Approach<'_> {
    fn is_far(&self) -> bool {
        is_infinite(self.span.end(self.side))
    }

    /// 1 for what grows without bound, -1 for what vanishes, and 0 for a constant.
    fn growth(&self, order: &[Expr; 3]) -> Option<i64> {
        let mut signs = order.iter().map(|part| self.reasoner.strict_sign(part, self.span));
        signs.find(|sign| *sign != Some(0)).unwrap_or(Some(0))
    }

    fn raised(&self, base: &Expr, exponent: &Expr) -> Option<Leading> {
        let Leading { weight, order } = self.leading(base)?;
        (base.is_constant() || !weight.is_zero()).then_some(())?;
        if exponent.as_number().and_then(Number::as_integer).is_none_or(|power| power <= 0) && !base.is_constant() {
            self.reasoner.nonzero_sign(&weight)?;
        }
        Some(Leading { weight: POWER.of([&weight, exponent]), order: order.map(|part| part * exponent) })
    }

    fn leading(&self, expr: &Expr) -> Option<Leading> {
        let end = self.span.end(self.side);
        match expr.node() {
            _ if expr.is_constant() => Some(Leading::new(expr.clone(), [0; 3])),
            Node::Symbol(_) if self.is_far() => Some(Leading::new(self.side.into(), [0, 1, 0])),
            Node::Symbol(_) if end.is_zero() => Some(Leading::new((-self.side).into(), [0, -1, 0])),
            Node::Symbol(_) => Some(Leading::new(end.clone(), [0; 3])),
            Node::Product(number, factors) => {
                factors.iter().try_fold(Leading::new((*number).into(), [0; 3]), |product, (base, power)| {
                    let factor = self.raised(base, &i64::from(*power).into())?;
                    let order = [0, 1, 2].map(|part| &product.order[part] + &factor.order[part]);
                    Some(Leading { weight: product.weight * factor.weight, order })
                })
            }
            Node::Add(terms) => self.of_sum(expr, terms),
            Node::Call(atom, args) if atom.name == POWER.name => self.raised(&args[0], &args[1]),
            Node::Call(atom, args) if atom.name == SQRT.name => self.raised(&args[0], &Number::fraction(1, 2).into()),
            Node::Call(atom, args) => {
                let inner = self.leading(&args[0])?;
                let growth = self.growth(&inner.order)?;
                let is_logarithm = atom.name == LOG.name || (atom.name == LAMBERT_W.name && growth > 0);
                let value = build::call(atom, vec![if growth == 0 { inner.weight.clone() } else { 0.into() }]);
                if is_logarithm && growth != 0 {
                    self.reasoner.nonzero_sign(&inner.weight)?;
                    let [rate, power, _] = inner.order;
                    let ways = [Leading::new(rate, [0, 1, 0]), Leading::new(power, [0, 0, 1])];
                    ways.into_iter().find(|way| !way.weight.is_zero())
                } else if growth > 0 && atom.name == EXP.name {
                    let (slope, offset) = self.reasoner.line(&args[0]).filter(|_| self.is_far())?;
                    Some(Leading { weight: EXP.of([&offset]), order: [slope * self.side, 0.into(), 0.into()] })
                } else if growth > 0 || atom.name == ENTR.name {
                    self.leading(&instantiate(atom, atom.definition, args)?)
                } else if self.reasoner.is_same(&value, &0.into(), self.span) {
                    self.through_slope(expr, true)
                } else {
                    (!is_logarithm || self.reasoner.nonzero_sign(&inner.weight).is_some())
                        .then(|| Leading::new(value, [0; 3]))
                }
            }
            _ => None,
        }
    }

    fn of_sum(&self, sum: &Expr, terms: &[Expr]) -> Option<Leading> {
        let mut top = self.leading(&terms[0])?;
        for term in &terms[1..] {
            let next = self.leading(term)?;
            match self.growth(&[0, 1, 2].map(|part| &next.order[part] - &top.order[part]))? {
                0 => top.weight = top.weight + next.weight,
                1 => top = next,
                _ => {}
            }
        }
        if !self.reasoner.is_same(&top.weight, &0.into(), self.span) {
            return Some(top);
        }
        let vanishes = self.growth(&top.order)? <= 0;
        let refactored = || {
            let factored = self.reasoner.factored(sum, self.span);
            (factored != *sum && !vanishes).then(|| self.leading(&factored))?
        };
        self.reasoner
            .attempt(|| self.of_logarithms(terms).filter(|_| top.order == [0, 0, 1].map(Expr::from)))
            .or_else(|| self.reasoner.deeper(2, refactored))
            .or_else(|| self.through_slope(sum, vanishes))
    }

    /// What is left of a sum of logarithms whose growth cancels.
    fn of_logarithms(&self, terms: &[Expr]) -> Option<Leading> {
        let left = |term: &Expr| {
            let (weight, part) = term.split_constant();
            match part.args_of(&LOG) {
                Some([inner]) => {
                    Some(weight * LOG.of([&self.leading(inner).filter(|inner| inner.order[2].is_zero())?.weight]))
                }
                _ => self.reasoner.limit(term, self.span, self.side).filter(|limit| !is_infinite(limit)),
            }
        };
        let limit = build::add(terms.iter().map(left).collect::<Option<Vec<_>>>()?);
        // If nothing is left, this says only that the sum vanishes.
        Some(Leading::new(limit, [0; 3]))
    }

    /// By l'Hôpital's rule, for a formula that is known to vanish or whose slope shows that it grows.
    fn through_slope(&self, expr: &Expr, vanishes: bool) -> Option<Leading> {
        let slope = self.reasoner.factored(&self.reasoner.derivative(expr)?, self.span);
        let Leading { weight, order: [rate, power, logs] } = self.reasoner.deeper(3, || self.leading(&slope))?;
        let (weight, power) = (weight * self.side, if self.is_far() { power } else { power - 2 });
        let integral = match self.reasoner.strict_sign(&(&power + 1), self.span)? {
            _ if !rate.is_zero() => Leading { weight: weight / &rate, order: [rate, power, logs] },
            0 => logs.is_zero().then(|| Leading::new(weight, [0, 0, 1]))?,
            _ => Leading { weight: weight / (&power + 1), order: [rate, power + 1, logs] },
        };
        (vanishes || self.growth(&integral.order)? > 0).then_some(integral)
    }
}
