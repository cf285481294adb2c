//! A normal form that cancels what can be cancelled: one fraction, with roots and logarithms taken apart.

use super::algebra::{is_infinite, shortest};
use super::monomial::{Monomial, collected, euler, whole};
use super::{Reasoner, Span};
use crate::atoms::{ABS, ASINH, ENTR, EXP, INV_POS, LAMBERT_W, LOG, POWER, SQRT};
use crate::calculus::scalar::unfold::{instantiate, is_smooth};
use crate::expr::{Expr, Node, Number, build};
use std::collections::HashMap;

pub(super) const MOST_TERMS: usize = 120;
const MOST_DEPTH: usize = 40;
/// A higher power of a sum is not multiplied out.
const HIGHEST_POWER: i32 = 8;

impl Reasoner<'_> {
    fn normalising<T>(&self, span: &Span, work: impl Fn(&mut Normaliser<'_>) -> Option<T>) -> Option<T> {
        let mut normaliser = Normaliser {
            reasoner: self,
            span,
            bases: Vec::new(),
            has_turned: false,
            expansions: HashMap::new(),
            depth: 0,
        };
        self.attempt(|| {
            let result = work(&mut normaliser)?;
            if !normaliser.has_turned {
                return Some(result);
            }
            normaliser.expansions.clear();
            work(&mut normaliser)
        })
    }

    /// As a product, with no factor that would cancel.
    pub fn factored(&self, expr: &Expr, span: &Span) -> Expr {
        let is_plain = matches!(expr.node(), Node::Number(_) | Node::Symbol(_));
        let factored = (!is_plain).then(|| self.normalising(span, |normaliser| normaliser.factor(expr))).flatten();
        factored.map_or_else(|| expr.clone(), |monomial| monomial.expr())
    }

    /// The distinct parts that vary, each with its weight. The constant term is the weight of 1.
    pub fn weighted_parts(&self, expr: &Expr, span: &Span) -> Option<Vec<(Expr, Expr)>> {
        let mut parts: Vec<(Expr, Expr)> = Vec::new();
        for term in self.normalising(span, |normaliser| normaliser.sum(expr))? {
            let (weight, part) = term.split_constant();
            let (number, part) = part.split_coefficient();
            match parts.iter_mut().find(|(known, _)| *known == part) {
                Some((_, total)) => *total = &*total + weight.scaled(number),
                None => parts.push((part, weight.scaled(number))),
            }
        }
        Some(parts)
    }

    /// In the shortest of its usual forms.
    pub fn tidy(&self, expr: &Expr, span: &Span) -> Expr {
        shortest(self.forms(expr, span)).unwrap_or_else(|| expr.clone())
    }

    /// As `tidy`, for a constant or for a formula on the whole line.
    pub fn neat(&self, expr: &Expr) -> Expr {
        self.tidy(expr, &Span::line())
    }

    /// As it is, factored, and multiplied out.
    pub fn forms(&self, expr: &Expr, span: &Span) -> Vec<Expr> {
        if matches!(expr.node(), Node::Number(_) | Node::Symbol(_)) {
            return vec![expr.clone()];
        }
        let collected = self.weighted_parts(expr, span).map(|mut parts| {
            parts.sort_by_key(|(part, _)| (part.is_constant(), part.is_affine()));
            let neat = |weight: Expr| shortest([self.factored(&weight, span), weight.clone()]).unwrap_or(weight);
            build::add(parts.into_iter().map(|(part, weight)| neat(weight) * part))
        });
        [expr.clone(), self.factored(expr, span)].into_iter().chain(collected).collect()
    }
}

pub(super) struct Normaliser<'a> {
    pub reasoner: &'a Reasoner<'a>,
    span: &'a Span,
    /// The sums and negated names met as bases. Of a base and its negative, only one is used.
    pub bases: Vec<Expr>,
    /// Whether a base had to change its sign, so that earlier work holds the wrong one.
    has_turned: bool,
    /// The terms of the sums among the bases.
    pub expansions: HashMap<Expr, Vec<Monomial>>,
    depth: usize,
}

impl Normaliser<'_> {
    pub fn exponent(&self, exponent: Expr) -> Expr {
        let has_fraction = exponent.any(&mut |part| part.factors().1.iter().any(|(_, power)| *power < 0));
        match exponent.is_constant() && has_fraction {
            true => self.reasoner.factored(&exponent, self.span),
            false => build::expand(&exponent),
        }
    }

    pub fn times(&self, mut product: Monomial, other: &Monomial) -> Monomial {
        for (base, exponent) in &other.powers {
            match product.powers.iter_mut().find(|(known, _)| known == base) {
                Some((_, known)) => {
                    let numbers = known.as_number().zip(exponent.as_number());
                    *known = numbers.map_or_else(|| self.exponent(&*known + exponent), |(a, b)| (a + b).into());
                }
                None => product.powers.push((base.clone(), exponent.clone())),
            }
        }
        product.powers.retain(|(_, exponent)| !exponent.is_zero());
        product.scaled(other.number)
    }

    /// `exponent` is whole, or `base` came from `positive`.
    pub fn raised(&self, base: &Monomial, exponent: &Expr) -> Option<Monomial> {
        let number = whole(exponent).map_or(base.number, |power| base.number.pow(power));
        let powers = base.powers.iter().map(|(base, own)| (base.clone(), self.exponent(own * exponent))).collect();
        number.value().is_finite().then_some(Monomial { number, powers })
    }

    pub fn multiplied(&mut self, a: &[Monomial], b: &[Monomial]) -> Option<Vec<Monomial>> {
        self.reasoner.spend(a.len() * b.len())?;
        let mut terms = Vec::new();
        for (a, b) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            terms.extend(self.spread(self.times(a.clone(), b))?);
        }
        Some(collected(terms)).filter(|terms| terms.len() <= MOST_TERMS)
    }

    /// With the whole powers of numbers and of sums multiplied out.
    pub fn spread(&mut self, mut monomial: Monomial) -> Option<Vec<Monomial>> {
        let mut sums = Vec::new();
        for (base, exponent) in &mut monomial.powers {
            let Some(floor) = exponent.as_number().map(|number| number.value().floor() as i32) else { continue };
            let is_compound = matches!(base.node(), Node::Add(_)) || base.factors().1.len() > 1;
            match base.as_number() {
                Some(number) if floor != 0 => monomial.number = monomial.number * number.pow(floor),
                None if is_compound && (1..=HIGHEST_POWER).contains(&floor) => {
                    sums.extend(vec![base.clone(); floor as usize])
                }
                _ => continue,
            }
            *exponent = &*exponent - i64::from(floor);
        }
        monomial.powers.retain(|(_, exponent)| !exponent.is_zero());
        sums.iter().try_fold(vec![monomial], |product, sum| {
            let terms = self.sum(sum)?;
            self.multiplied(&product, &terms)
        })
    }

    pub fn base(&self, base: &Expr) -> Monomial {
        let negated = (!self.bases.is_empty()).then(|| -base).filter(|negated| self.bases.contains(negated));
        negated.map_or_else(|| Monomial::power(base, 1), |negated| Monomial::power(&negated, 1).scaled(-Number::ONE))
    }

    fn sum(&mut self, expr: &Expr) -> Option<Vec<Monomial>> {
        if let Some(known) = self.expansions.get(expr) {
            return Some(known.clone());
        }
        self.depth += 1;
        let terms = (self.depth <= MOST_DEPTH).then(|| self.terms(expr)).flatten();
        self.depth -= 1;
        terms
    }

    fn terms(&mut self, expr: &Expr) -> Option<Vec<Monomial>> {
        match expr.node() {
            _ if is_infinite(expr) => None,
            Node::Number(number) => Some(collected([(*number).into()])),
            Node::Add(terms) => Some(collected(
                terms.iter().map(|term| self.sum(term)).collect::<Option<Vec<_>>>()?.into_iter().flatten(),
            )),
            Node::Product(..) => {
                let product = self.factor(expr)?;
                Some(collected(self.spread(product)?))
            }
            Node::Call(atom, args) if atom.is_entrywise() => {
                let rewritten = match atom.name {
                    name if name == SQRT.name || name == POWER.name || name == EXP.name => {
                        let power = self.factor(expr)?;
                        return Some(collected(self.spread(power)?));
                    }
                    name if name == LOG.name => return self.logarithm(&args[0]),
                    name if name == ASINH.name => {
                        let arg = self.reasoner.factored(&args[0], self.span);
                        arg.terms().iter().all(Expr::leads_with_minus).then(|| -ASINH.of([&-arg]))
                    }
                    name if name == INV_POS.name => Some(args[0].pow(-1)),
                    name if name == ABS.name => {
                        self.reasoner.weak_sign(&args[0], self.span).map(|sign| &args[0] * sign)
                    }
                    name if name == ENTR.name && self.factor(&args[0])?.number.is_zero() => Some(0.into()),
                    name if name == ENTR.name
                        && expr.is_constant()
                        && self.reasoner.nonzero_sign(&args[0]).is_none() =>
                    {
                        None
                    }
                    _ if is_smooth(atom) && !atom.definition.is_empty() => instantiate(atom, atom.definition, args),
                    _ => None,
                };
                let kept = || expr.map_children(&mut |arg| self.reasoner.factored(arg, self.span));
                match rewritten.or_else(|| Some(kept()).filter(|kept| !matches!(kept.node(), Node::Call(..)))) {
                    Some(rewritten) => self.sum(&rewritten),
                    None => Some(vec![self.base(&kept())]),
                }
            }
            _ => Some(vec![self.base(expr)]),
        }
    }

    fn factor(&mut self, expr: &Expr) -> Option<Monomial> {
        match (expr.node(), expr.args_of(&POWER), expr.args_of(&SQRT), expr.args_of(&EXP)) {
            (Node::Product(number, factors), ..) => {
                factors.iter().try_fold((*number).into(), |product, (base, power)| {
                    let base = self.factor(base)?;
                    Some(self.times(product, &self.raised(&base, &i64::from(*power).into())?))
                })
            }
            (_, Some([base, exponent]), ..) if exponent.is_constant() => self.power(base, exponent),
            (_, Some(_), ..) => None,
            (_, _, Some([base]), _) => self.power(base, &Number::fraction(1, 2).into()),
            (.., Some([exponent])) => self.exponential(exponent),
            _ => {
                let terms = self.sum(expr)?;
                self.combined(terms)
            }
        }
    }

    fn power(&mut self, base: &Expr, exponent: &Expr) -> Option<Monomial> {
        match self.positive(base)? {
            zero if zero.number.is_zero() => (self.reasoner.nonzero_sign(exponent)? > 0).then_some(zero),
            base => self.raised(&base, exponent),
        }
    }

    /// A nonnegative formula as powers of nonnegative bases, with the number 1 or 0.
    fn positive(&mut self, expr: &Expr) -> Option<Monomial> {
        let Monomial { mut number, powers } = self.factor(expr)?;
        if number.is_zero() {
            return Some(number.into());
        }
        let (mut known, mut open) = (Monomial::from(Number::ONE), Vec::new());
        for (base, exponent) in powers {
            let power = whole(&exponent).filter(|_| base != euler());
            match power.map(|power| (power, self.reasoner.weak_sign(&base, self.span))) {
                None | Some((_, Some(1))) => known.powers.push((base, exponent)),
                Some((power, Some(_))) => {
                    number = number * (-Number::ONE).pow(power % 2);
                    known.powers.push((self.turned(&base), exponent));
                }
                Some((power, None)) if power % 2 == 0 && base.is_constant() => {
                    known.powers.push((ABS.of([&base]), exponent))
                }
                Some((power, None)) => open.push((base, power)),
            }
        }
        let sign = if number.is_negative() { -Number::ONE } else { Number::ONE };
        let rest = match &open[..] {
            [] if number.is_negative() => return None,
            [] => Number::ONE.into(),
            [(base, power)] if power % 2 != 0 => {
                Monomial::power(&if number.is_negative() { self.turned(base) } else { base.clone() }, i64::from(*power))
            }
            _ => Monomial::power(&build::product(sign, open), 1),
        };
        Some(self.times(self.times(Monomial::of_primes(number.abs()), &known), &rest))
    }

    /// The negative of a base, which is used from now on.
    fn turned(&mut self, base: &Expr) -> Expr {
        let negated = -base;
        self.bases.retain(|known| known != base && *known != negated);
        self.bases.push(negated.clone());
        self.has_turned = true;
        negated
    }

    fn logarithm(&mut self, arg: &Expr) -> Option<Vec<Monomial>> {
        let mut terms = Vec::new();
        for (base, exponent) in Some(self.positive(arg)?).filter(|arg| !arg.number.is_zero())?.powers {
            let logarithm = match base.args_of(&LAMBERT_W) {
                _ if base == euler() => vec![Number::ONE.into()],
                Some([inner]) => self.sum(&(LOG.of([inner]) - &base))?,
                _ => vec![self.base(&LOG.of([&base]))],
            };
            let exponent = self.sum(&exponent)?;
            terms.extend(self.multiplied(&exponent, &logarithm)?);
        }
        Some(collected(terms))
    }

    fn exponential(&mut self, exponent: &Expr) -> Option<Monomial> {
        self.sum(exponent)?.into_iter().try_fold(Number::ONE.into(), |product, term| {
            let inverse = term.powers.iter().filter(|(_, power)| power.is_one()).find_map(|(base, _)| {
                let ratio = base.args_of(&LAMBERT_W).map(|args| &args[0] / base);
                let weight = Some(term.expr() / base).filter(Expr::is_constant)?;
                Some((base.args_of(&LOG).map(|args| args[0].clone()).or(ratio)?, weight))
            });
            let factor = match inverse {
                Some((base, weight)) if whole(&weight).is_some() => self.factor(&POWER.of([&base, &weight]))?,
                Some((base, weight)) => self.power(&base, &weight)?,
                None => Monomial::power(&euler(), term.expr()),
            };
            Some(self.times(product, &factor))
        })
    }
}
