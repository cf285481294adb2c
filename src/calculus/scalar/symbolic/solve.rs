//! The one root that a monotone formula has on an interval.

use super::{Reasoner, Span, is_infinite};
use crate::atoms::{ASINH, EXP, LAMBERT_W, LOG, POWER, SINH, SQRT};
use crate::expr::{Expr, Node, Number, build};

impl Reasoner<'_> {
    /// The root of `expr`, which is strictly monotone on the span and has one there.
    pub fn solve(&self, expr: &Expr, span: &Span) -> Option<Expr> {
        if let Some((slope, offset)) = self.line(expr) {
            return self.nonzero_sign(&slope).map(|_| -offset / slope);
        }
        let peeled = || {
            let (constant, varying) = expr.partition(Expr::is_constant);
            let (weight, part) = varying.split_constant();
            self.nonzero_sign(&weight)?;
            self.undo(&part, &(-constant / weight), span)
        };
        self.deeper(1, peeled).or_else(|| self.deeper(1, || self.solve_numerator(expr, span)))
    }

    /// Where `part` is `value`, by undoing its outermost operation.
    fn undo(&self, part: &Expr, value: &Expr, span: &Span) -> Option<Expr> {
        let (inner, value) = match (part.node(), &part.factors().1[..]) {
            _ if part.is_affine() => (part.clone(), value.clone()),
            (_, [(base, -1)]) => (base.clone(), value.pow(-1)),
            (_, [(base, power)]) if *power != 1 => {
                let sign = self.weak_sign(base, span)?;
                let size = value * sign.pow(power.unsigned_abs() % 2);
                (base.clone(), POWER.of([&size, &Number::fraction(1, (*power).into()).into()]) * sign)
            }
            (Node::Call(atom, args), _) => (
                args[0].clone(),
                match atom.name {
                    "exp" => LOG.of([value]),
                    "log" => EXP.of([value]),
                    "sqrt" => value.pow(2),
                    "power" => POWER.of([value, &args[1].pow(-1)]),
                    "sinh" => ASINH.of([value]),
                    "asinh" => SINH.of([value]),
                    "sigmoid" => LOG.of([value]) - LOG.of([&(-value + 1)]),
                    "lambert_w" => value * EXP.of([value]),
                    _ => return None,
                },
            ),
            _ => return None,
        };
        self.solve(&(inner - value), span)
    }

    /// Clears fractions, and solves what is left if it is of a known kind.
    fn solve_numerator(&self, expr: &Expr, span: &Span) -> Option<Expr> {
        let factored = self.factored(expr, span);
        let may_vanish = |(base, power): &(Expr, i32)| {
            *power > 0 && !base.is_constant() && self.attempt(|| self.strict_sign(base, span)).is_none()
        };
        let mut vanishing = factored.factors().1;
        if vanishing.iter().filter(|(base, power)| *power > 0 && !base.is_constant()).count() > 1 {
            vanishing.retain(may_vanish);
        }
        vanishing.retain(|(base, power)| *power > 0 && !base.is_constant());
        let [(numerator, _)] = &vanishing[..] else { return None };
        // The numerator crosses zero upwards if this is 1.
        let crossing =
            || Some(self.weak_sign(&self.derivative(expr)?, span)? * self.weak_sign(&(&factored / numerator), span)?);
        // Between two barriers, the root is free of cancellation when it is measured from the middle.
        if let (Some([.., square]), false) =
            (self.quadratic(numerator), is_infinite(&span.lower) || is_infinite(&span.upper))
            && square.contains(&self.target)
        {
            let offset = &self.z - self.neat(&((&span.lower + &span.upper) / 2));
            if let Some(root) = self.attempt(|| self.in_terms_of(numerator, &offset, &crossing, span)) {
                return Some(root);
            }
        }
        let (constant, parts): (Vec<_>, Vec<_>) =
            self.weighted_parts(numerator, span)?.into_iter().partition(|(part, _)| part.is_constant());
        let constant = build::add(constant.into_iter().map(|(_, weight)| weight));
        match &parts[..] {
            [(part, weight)] => self.undo(part, &self.tidy(&(-&constant / weight), span), span),
            [first, second] if constant.is_zero() && first.0.args_of(&EXP).and(second.0.args_of(&EXP)).is_some() => {
                self.undo(&self.factored(&(&first.0 / &second.0), span), &(-&second.1 / &first.1), span)
            }
            [first, second] => [(first, second), (second, first)].into_iter().find_map(|(first, second)| {
                self.attempt(|| self.as_quadratic(first, second, &constant, &crossing, span))
                    .or_else(|| self.attempt(|| self.by_lambert(first, second, &constant)))
                    .or_else(|| self.attempt(|| self.as_cubic(first, second, &constant)))
            }),
            _ => None,
        }
        .or_else(|| {
            let mut poles = factored.factors().1.into_iter().filter(|(base, power)| *power < 0 && !base.is_constant());
            poles.find_map(|(pole, _)| self.attempt(|| self.in_terms_of(numerator, &pole, &crossing, span)))
        })
        .or_else(|| self.attempt(|| self.times_exponential(&parts, &constant, span)))
        .or_else(|| self.without_logarithms(&parts, &constant, span))
    }

    /// `a*z + b + c*z^3`, where both parts move the same way.
    fn as_cubic(&self, (line, a): &(Expr, Expr), (cube, c): &(Expr, Expr), b: &Expr) -> Option<Expr> {
        (*line == self.z && *cube == self.z.pow(3) && self.nonzero_sign(&(a / c))? > 0).then_some(())?;
        let scale = self.factored(&(SQRT.of([&(a / (c * 3))]) * 2), &Span::line());
        Some(&scale * SINH.of([&(ASINH.of([&self.neat(&(-b * 3 / (a * &scale)))]) / 3)]))
    }

    /// A sum of logarithms whose weights are in whole ratios, as the logarithm of a product.
    fn without_logarithms(&self, parts: &[(Expr, Expr)], constant: &Expr, span: &Span) -> Option<Expr> {
        let unit = &parts.first().filter(|_| parts.len() > 1)?.1;
        let factor = |(part, weight): &(Expr, Expr)| {
            let power = self.factored(&(weight / unit), span).as_number()?.as_integer()?;
            Some((part.args_of(&LOG)?[0].clone(), power.try_into().ok()?))
        };
        let product = build::product(Number::ONE, parts.iter().map(factor).collect::<Option<Vec<_>>>()?);
        self.nonzero_sign(unit)?;
        self.solve(&(product - EXP.of([&(-constant / unit)])), span)
    }

    /// Where the second part is a quadratic in the first, or its reciprocal.
    fn as_quadratic(
        &self,
        (part, weight): &(Expr, Expr),
        (other, other_weight): &(Expr, Expr),
        constant: &Expr,
        crossing: &dyn Fn() -> Option<i64>,
        span: &Span,
    ) -> Option<Expr> {
        let constant_of = |expr: Expr| Some(self.factored(&expr, span)).filter(Expr::is_constant);
        let slope = self.derivative(part)?;
        let (coefficients, sign) = match constant_of(self.derivative(other)? / (part * &slope * 2)) {
            Some(ratio) => {
                let shift = constant_of(other - &ratio * part.pow(2))?;
                ([constant + other_weight * shift, weight.clone(), other_weight * ratio], 1)
            }
            None => (
                [other_weight * constant_of(part * other)?, constant.clone(), weight.clone()],
                self.weak_sign(part, span)?,
            ),
        };
        self.through_quadratic(part, coefficients, sign * crossing()?, span)
    }

    /// Solves a quadratic numerator for `line`. In terms of a divisor, its constant term is free of the target.
    fn in_terms_of(
        &self,
        numerator: &Expr,
        line: &Expr,
        crossing: &dyn Fn() -> Option<i64>,
        span: &Span,
    ) -> Option<Expr> {
        let (slope, offset) = self.line(line)?;
        self.nonzero_sign(&slope)?;
        let coefficients = self.quadratic(&self.at(numerator, &((&self.z - offset) / slope)))?;
        self.through_quadratic(line, coefficients.map(|coefficient| self.neat(&coefficient)), crossing()?, span)
    }

    /// Where a quadratic in `part` is zero. It crosses zero upwards, as the variable grows, if `crossing` is 1.
    fn through_quadratic(&self, part: &Expr, coefficients: [Expr; 3], crossing: i64, span: &Span) -> Option<Expr> {
        if let ([c, b, a], Some(sign)) = (&coefficients, self.weak_sign(part, span))
            && b.is_zero()
        {
            return self.undo(part, &(SQRT.of([&self.tidy(&(-c / a), span)]) * sign), span);
        }
        let root = self.quadratic_root(coefficients, crossing * self.weak_sign(&self.derivative(part)?, span)?)?;
        self.undo(part, &root, span)
    }

    /// The root at which the slope of `a*u^2 + b*u + c` has the sign `rising`, in a form that never divides by zero.
    fn quadratic_root(&self, [c, b, a]: [Expr; 3], rising: i64) -> Option<Expr> {
        let signed_root = |radicand: Expr| {
            let radicand = self.neat(&radicand);
            let (unit, rest) = radicand.split_content();
            let outside = unit.root(2).map(|unit| SQRT.of([&rest]).scaled(unit));
            outside.unwrap_or_else(|| SQRT.of([&radicand])) * rising
        };

        let root = signed_root(b.pow(2) - &a * &c * 4);
        match self.nonzero_sign(&a) {
            Some(_) => Some((root - b) / (a * 2)),
            None if self.nonzero_sign(&b) == Some(rising) || self.nonzero_sign(&c).is_some() => {
                Some(-c * 2 / (b + root))
            }
            None => None,
        }
    }

    /// `a*z + b + c*exp(k*z)` and `a*z + b + c*log(k*z + m)`, where both parts move the same way.
    fn by_lambert(&self, (line, a): &(Expr, Expr), (call, c): &(Expr, Expr), b: &Expr) -> Option<Expr> {
        let Node::Call(atom, args) = call.node() else { return None };
        let (k, m) = self.line(&args[0]).filter(|_| *line == self.z)?;
        (self.nonzero_sign(&(&k * c / a))? > 0).then_some(())?;
        let omega =
            |weight: Expr, exponent: Expr| LAMBERT_W.of([&(self.neat(&weight) * EXP.of([&self.neat(&exponent)]))]);
        match atom.name {
            "exp" => Some(-b / a - omega(&k * c / a, m - &k * b / a) / k),
            "log" => Some(c / a * omega(a / (&k * c), (a * &m / &k - b) / c) - m / k),
            _ => None,
        }
    }

    /// `(a*z + b)*exp(k*z) + constant`, where the principal branch of Lambert's W covers the span.
    fn times_exponential(&self, parts: &[(Expr, Expr)], constant: &Expr, span: &Span) -> Option<Expr> {
        let (exponential, _) =
            parts.first()?.0.factors().1.into_iter().find(|(base, _)| base.args_of(&EXP).is_some())?;
        let (k, m) = self.line(&exponential.args_of(&EXP)?[0])?;
        let line = build::add(parts.iter().map(|(part, weight)| self.factored(&(part / &exponential), span) * weight));
        let (a, b) = self.line(&line)?;
        self.nonzero_sign(&(&a * &k))?;
        let shift = b / &a;
        let argument = -constant * &k / a * EXP.of([&(&k * &shift - m)]);
        self.is_nonnegative(&(&k * (&self.z + &shift) + 1), span).then(|| LAMBERT_W.of([&argument]) / k - shift)
    }
}
