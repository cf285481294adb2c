//! Sums, whose terms may be convex only together.

use super::lift::{Cause, Failure, Lifted, Lifter};
use crate::calculus::quadratic::{self, Quadratic};
use crate::calculus::spectral::Spectral;
use crate::calculus::structure::{summand, unfolded};
use crate::expr::{Expr, Lambda, Linear, Node, Over, build, entrywise};

impl Lifter<'_> {
    /// Above a sum. With `may_be_nonconvex`, an entrywise term that is not convex becomes a block that says so.
    pub(super) fn sum(&mut self, sum: &Expr, may_be_nonconvex: bool) -> Lifted {
        let mut failed = Vec::new();
        let each = self.attempt(|lifter| {
            let lifted: Vec<Expr> = sum
                .terms()
                .iter()
                .filter_map(|term| lifter.above(term).map_err(|failure| failed.push((term.clone(), failure))).ok())
                .collect();
            failed
                .first()
                .map_or_else(|| Ok(build::add(lifted).broadcast(sum.shape())), |(_, failure)| Err(failure.clone()))
        });
        if each.is_ok() {
            return each;
        }
        let (mut rest, mut lifted) = (sum.clone(), Vec::new());
        for (term, failure) in failed {
            if !rest.terms().contains(&term) {
                continue;
            }
            let (together, others) =
                self.together(&rest, &term, may_be_nonconvex).map_err(|better| better.unwrap_or(failure))?;
            lifted.push(together);
            rest = others;
        }
        Ok(build::add([self.above(&rest)?].into_iter().chain(lifted)).broadcast(sum.shape()))
    }

    /// Above a product of two affine things that is convex by itself, such as `(x + y)*(2*x + 2*y - 1)`.
    pub(super) fn lone_quadratic(&mut self, term: &Expr) -> Option<Expr> {
        let is_product = quadratic::is_quadratic(term) && summand(term).split_constant().1.factors().1.len() == 2;
        let form = is_product.then(|| Quadratic::of(term, &term.variables()))??;
        Some(self.above(&form.form()).ok()? + form.rest)
    }

    /// Above the indicator of a set that is not convex, such as `x^2 == x`, if it bounds each entry alike.
    fn scattered_set(&mut self, set: &Expr, may_be_nonconvex: bool) -> Option<Expr> {
        let is_usable = |(_, base): &(Lambda, Expr)| may_be_nonconvex && base.is_affine() && !set.leads_with_minus();
        let (function, base) = entrywise::as_function(set).filter(is_usable)?;
        let height = self.epigraph(function, base, None);
        self.blocks.last_mut()?.is_convex = false;
        Some(build::total(&height))
    }

    /// Above `term` and the terms that it goes with, and the terms that are left. An error may have a better cause than the term's own.
    fn together(&mut self, sum: &Expr, term: &Expr, may_be_nonconvex: bool) -> Result<(Expr, Expr), Option<Failure>> {
        let (weight, core) = term.split_constant();
        if matches!(core.node(), Node::Add(_)) && may_be_nonconvex {
            let opened = build::add(core.terms().iter().map(|inner| &weight * inner)) + (sum - term);
            return Ok((self.sum(&opened, true).map_err(Some)?, 0.into()));
        }
        if term.as_set().is_some() {
            return self
                .scattered_set(term, may_be_nonconvex)
                .map(|lifted| (lifted, sum.partition(|other| other == term).1))
                .ok_or(None);
        }
        let is_total = |term: &Expr| term.split_constant().1.operand_of(&Linear::Total).is_some();
        let alike = entrywise::as_function(&summand(term)).and_then(|(_, base)| {
            let joins = |other: &Expr| {
                !other.is_affine()
                    && other.as_set().is_none()
                    && is_total(other) == is_total(term)
                    && entrywise::function_of(&summand(other), &base).is_some()
            };
            let (group, others) = sum.partition(joins);
            let function = entrywise::function_of(&build::add(group.terms().iter().map(summand)), &base)?;
            Some((function, base, others))
        });
        let summed =
            |lifted: Expr| if is_total(term) { build::total(&lifted.broadcast(summand(term).shape())) } else { lifted };
        if let Some((function, base, others)) = &alike
            && let Ok(lifted) = self.attempt(|lifter| lifter.curve(function, base, term))
        {
            return Ok((summed(lifted), others.clone()));
        }
        let mut better = None;
        if sum.is_scalar() && quadratic::is_quadratic(term) {
            let (squares, others) = quadratic::around(sum, term);
            if let Some(form) = Quadratic::of(&squares, &squares.variables()).filter(|form| form.form() != *term) {
                match self.above(&form.form()) {
                    Ok(lifted) => return Ok((lifted + form.rest, others)),
                    Err(_) => better = Some(Failure::new(&squares, Cause::Indefinite(form.matrix))),
                }
            }
        }
        let spectral = || {
            let spectral = Spectral::of(&unfolded(term, &|_| false))?;
            let function =
                Lambda::on(&spectral.matrix, Over::Whole, |z| spectral.at(&spectral.function, &spectral.values, z));
            Some((function, spectral.matrix, sum - term))
        };
        let (function, arg, others) = alike
            .filter(|(_, base, _)| base.is_affine())
            .or_else(spectral)
            .filter(|_| may_be_nonconvex)
            .ok_or(better)?;
        let is_entrywise = function.over == Over::Entries;
        let height = self.epigraph(function, arg, None);
        self.blocks.last_mut().into_iter().for_each(|block| block.is_convex = false);
        Ok((if is_entrywise { summed(height) } else { height }, others))
    }
}
