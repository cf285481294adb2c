//! Turning a sum of monomials into a product.

use super::monomial::{Monomial, collected, content};
use super::normal::{MOST_TERMS, Normaliser};
use crate::expr::{Expr, Node, Number, Relation, build};

impl Normaliser<'_> {
    /// The powers that all the terms share, with their least exponents.
    fn common(&self, terms: &[Monomial]) -> Monomial {
        let mut common = Monomial::from(Number::ONE);
        let mut seen = Vec::new();
        for (base, first) in terms.iter().flat_map(|term| &term.powers) {
            if !seen.contains(&base) {
                seen.push(base);
                let offset = |term: &Monomial| {
                    let exponent = term.exponent_of(base);
                    Some((self.exponent(&exponent - first).as_number()?.value(), exponent))
                };
                let offsets: Option<Vec<_>> = terms.iter().map(offset).collect();
                let least = offsets.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
                common
                    .powers
                    .extend(least.filter(|(_, least)| !least.is_zero()).map(|(_, least)| (base.clone(), least)));
            }
        }
        common
    }

    /// A sum as one product.
    pub fn combined(&mut self, mut terms: Vec<Monomial>) -> Option<Monomial> {
        let mut product = Monomial::from(Number::ONE);
        for _ in 0..6 {
            let common = self.common(&terms);
            if terms.len() < 2 || common.powers.is_empty() {
                break;
            }
            terms = self.multiplied(&terms, &[self.raised(&common, &(-1).into())?])?;
            product = self.times(product, &common);
        }
        for divisor in self.bases.clone().iter().filter(|base| matches!(base.node(), Node::Add(_))) {
            while let Some(quotient) = (terms.len() > 1).then(|| self.quotient(&terms, divisor)).flatten() {
                (terms, product) = (quotient, self.times(product, &Monomial::power(divisor, 1)));
            }
        }
        let rest = match &terms[..] {
            [] => return Some(Number::ZERO.into()),
            [only] => only.clone(),
            _ => self.perfect_square(&terms).unwrap_or_else(|| self.primitive(&terms)),
        };
        Some(self.times(product, &rest))
    }

    /// A sum that has no factors, as a multiple of a base.
    fn primitive(&mut self, terms: &[Monomial]) -> Monomial {
        let unit = content(terms);
        let sum = build::add(terms.iter().map(|term| term.clone().scaled(unit.recip()).expr()));
        if !self.bases.contains(&sum) && !self.bases.contains(&-&sum) {
            let is_negative = terms.iter().all(|term| term.number.is_negative())
                || (sum.is_constant() && self.reasoner.facts.range(&sum).is(Relation::Less));
            self.bases.push(if is_negative { -&sum } else { sum.clone() });
        }
        for (sum, unit) in [(sum.clone(), unit), (-&sum, -unit)] {
            self.expansions.insert(sum, terms.iter().map(|term| term.clone().scaled(unit.recip())).collect());
        }
        self.base(&sum).scaled(unit)
    }

    fn perfect_square(&mut self, terms: &[Monomial]) -> Option<Monomial> {
        let [a, b, c] = terms else { return None };
        let (first, middle, _) = [(a, b, c), (a, c, b), (b, a, c)].into_iter().find(|(first, middle, last)| {
            let (outer, inner) = (self.times((*first).clone(), last), self.times((*middle).clone(), middle));
            outer.is_like(&inner) && outer.number * Number::integer(4) == inner.number
        })?;
        let half = self.combined(vec![first.clone(), middle.clone().scaled(Number::fraction(1, 2))])?;
        Some(self.times(self.raised(&half, &2.into())?, &self.raised(first, &(-1).into())?))
    }

    /// By long division in one of the divisor's bases, if it leaves no remainder.
    fn quotient(&mut self, terms: &[Monomial], divisor: &Expr) -> Option<Vec<Monomial>> {
        let divisor = self.expansions.get(divisor).filter(|divisor| divisor.len() <= terms.len() + 1)?.clone();
        let degrees = |terms: &[Monomial], base: &Expr| -> Option<Vec<f64>> {
            terms.iter().map(|term| Some(term.exponent_of(base).as_number()?.value())).collect()
        };
        let highest = |degrees: &[f64]| (0..degrees.len()).max_by(|a, b| degrees[*a].total_cmp(&degrees[*b]));
        let lowest = |degrees: &[f64]| degrees.iter().copied().fold(f64::INFINITY, f64::min);
        let is_simple = |base: &&Expr| base.as_number().is_none() && !matches!(base.node(), Node::Add(_));
        let mut bases = divisor.iter().flat_map(|term| &term.powers).map(|(base, _)| base).filter(is_simple);
        let (base, lead, width) = bases.find_map(|base| {
            let own = degrees(&divisor, base)?;
            let lead = highest(&own)?;
            (own.iter().filter(|degree| **degree == own[lead]).count() == 1)
                .then(|| (base, lead, own[lead] - lowest(&own)))
        })?;
        let (least, inverse) = (lowest(&degrees(terms, base)?) + width, self.raised(&divisor[lead], &(-1).into())?);
        let (mut rest, mut quotient) = (terms.to_vec(), Vec::new());
        while !rest.is_empty() {
            let own = degrees(&rest, base)?;
            let top = highest(&own).filter(|top| own[*top] >= least && quotient.len() < MOST_TERMS)?;
            let next = self.times(rest[top].clone(), &inverse);
            rest = collected(rest.into_iter().chain(self.multiplied(&[next.clone().scaled(-Number::ONE)], &divisor)?));
            quotient.extend(self.spread(next)?);
        }
        Some(collected(quotient))
    }
}
