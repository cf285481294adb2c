//! Functions of a whole vector or matrix, and inner problems.

use super::lift::{Cause, Failure, Lifted, Lifter};
use super::{Block, Origin, Usage};
use crate::atoms::QUAD_FORM;
use crate::calculus::scalar::{self, Convexity};
use crate::calculus::spectral::Spectral;
use crate::calculus::structure;
use crate::calculus::{Calculus, Conjugate, Conjugation};
use crate::duality::Dual;
use crate::expr::build::{self, total};
use crate::expr::{
    Curvature, Expr, Extremum, Goal, Interval, Lambda, Monotone, Node, Over, Role, Semantics, Sense, Structure, Symbol,
};
use crate::model::{Labelled, Problem, Scope};

impl Lifter<'_> {
    /// Above `sign*core`, where `core` is the total of `inner`.
    pub(super) fn total(&mut self, core: &Expr, inner: &Expr, sign: i64) -> Lifted {
        if let Some(lifted) = self.spectral(core, sign) {
            return lifted;
        }
        let before = self.blocks.len();
        let each = self.above(&(inner * sign))?;
        // Inside a function or a constraint, one bound on the total does the work of one on each entry.
        if let [Block { function, arg, scale: None, usage: Usage::Epigraph(height), .. }] = &self.blocks[before..]
            && (!self.is_outermost
                && *height == each
                && function.over == Over::Entries
                && function.body.is_scalar()
                && function.body.terms().iter().all(|term| term.as_set().is_none()))
        {
            let (whole, arg) = (Lambda::on(arg, Over::Whole, |z| total(&function.at(z))), arg.clone());
            self.blocks.pop();
            self.variables.pop();
            return Ok(self.epigraph(whole, arg, None));
        }
        Ok(total(&each.broadcast(inner.shape())))
    }

    /// Above `sign*core`, if it is directly a function of eigenvalues or singular values.
    fn spectral(&mut self, core: &Expr, sign: i64) -> Option<Lifted> {
        let operand = match core.node() {
            Node::Linear(_, inner) => inner,
            Node::Call(_, args) => &args[0],
            _ => return None,
        };
        let is_spectrum = |part: &Expr| matches!(part.node(), Node::Call(atom, _) if matches!(atom.name, "eigenvalues" | "singular_values"));
        (!operand.is_constant() && crate::expr::entrywise::arguments(operand).iter().all(is_spectrum)).then_some(())?;
        let refusal = Failure::new(&(core * sign), Cause::Curvature);
        let Some(mut spectral) = Spectral::of(&(core * sign)) else { return Some(Err(refusal)) };
        let (weight, call) = spectral.function.split_constant();
        let is_convex = match call.node() {
            Node::Call(atom, args) if matches!(atom.semantics, Semantics::Numeric(_)) => {
                // The order of eigenvalues makes no difference, so a scaling or a shift of them is one of the matrix.
                let related = crate::expr::entrywise::relate(&args[0], &spectral.values).filter(|(slope, offset)| {
                    (slope.is_one() && offset.is_zero()) || spectral.spectrum.name == "eigenvalues"
                });
                related.is_some_and(|(slope, offset)| {
                    spectral.matrix =
                        slope * &spectral.matrix + offset * build::identity(&spectral.matrix.shape().rows);
                    spectral.function =
                        build::call(atom, [std::slice::from_ref(&spectral.values), &args[1..]].concat())
                            * atom.orientation();
                    atom.curvature != Curvature::Neither && self.facts.is_nonnegative(&(&weight * atom.orientation()))
                })
            }
            _ => structure::separable(&spectral.function, &spectral.values).is_some_and(|each| {
                structure::is_plainly_convex(&each.body, self.facts)
                    || scalar::profile(&each, Interval::ALL, self.facts).convexity == Convexity::Convex
            }),
        };
        let weight = if let Node::Call(atom, _) = call.node() { weight * atom.orientation() } else { 1.into() };
        let function =
            Lambda::on(&spectral.matrix, Over::Whole, |z| spectral.at(&spectral.function, &spectral.values, z));
        Some(if is_convex { Ok(self.epigraph(function, spectral.matrix, None) * weight) } else { Err(refusal) })
    }

    /// Above `sign*core`, for a call that is not entrywise.
    pub(super) fn whole(&mut self, core: &Expr, sign: i64) -> Lifted {
        let whole = core * sign;
        let (atom, args) = match core.node() {
            Node::Unspecified(function, arg) if sign > 0 => {
                let arg = self.argument(arg, Monotone::Neither, &whole)?;
                return Ok(self.epigraph(
                    Lambda::on(&arg, Over::Whole, |z| build::unspecified(function.clone(), z.clone())),
                    arg,
                    None,
                ));
            }
            Node::Call(atom, args) => (*atom, args),
            _ => return Err(Failure::new(&whole, Cause::Curvature)),
        };
        if let Some(lifted) = self.spectral(core, sign) {
            return lifted;
        }
        let mut others = args[1..].to_vec();
        let mut orientation = atom.orientation();
        if atom.name == QUAD_FORM.name && others[0].is_constant() {
            others[0] = others[0].symmetric_part() * sign;
            orientation = 1;
            if self.facts.definiteness(&others[0]) == Structure::Symmetric {
                return Err(Failure::new(&whole, Cause::Indefinite(others.swap_remove(0))));
            }
        } else if atom.curvature == Curvature::Neither || orientation != sign {
            return Err(Failure::new(&whole, Cause::Curvature));
        }
        match atom.semantics {
            Semantics::Numeric(_) if others.iter().all(Expr::is_constant) => {
                let arg = self.argument(&args[0], atom.monotone.signed(sign), &whole)?.broadcast(args[0].shape());
                let call = |z: &Expr| build::call(atom, [std::slice::from_ref(z), &others].concat()) * orientation;
                let function = Lambda::on(&arg, Over::Whole, call);
                // The call may simplify, as one with a diagonal matrix does, or give up a weight.
                let (weight, body) = function.body.split_constant();
                match body.node() {
                    Node::Call(own, _) if own.name == atom.name => {
                        Ok(self.epigraph(Lambda { body: body * orientation, ..function }, arg, None)
                            * weight
                            * orientation)
                    }
                    _ => self.above(&function.at(&arg)),
                }
            }
            Semantics::Computed { .. } if !atom.definition.is_empty() => {
                let first = self.argument(&args[0], atom.monotone.signed(sign), &whole)?;
                let definition = atom
                    .defined_at(&[vec![first], others].concat())
                    .map_err(|_| Failure::new(&whole, Cause::Curvature))?;
                self.nested(|lifter| lifter.above(&(definition * sign)))
            }
            _ => Err(Failure::new(&whole, Cause::Product)),
        }
    }

    /// Above `sign*core`. The variables of an infimum join the problem's own; a supremum must be a conjugate.
    pub(super) fn inner_problem(&mut self, core: &Expr, inner: &Extremum, sign: i64) -> Lifted {
        if inner.goal == if sign > 0 { Goal::Infimum } else { Goal::Supremum } {
            let new: Vec<Expr> =
                inner.variables.iter().filter(|variable| !self.variables.contains(variable)).cloned().collect();
            self.variables.extend(new);
            inner.constraints.iter().try_for_each(|one| self.constraint(one, Origin::Set))?;
            return self.above(&(&inner.body * sign));
        }
        let refusal = || Failure::new(&(core * sign), Cause::NoConjugate);
        let supremum = build::extremum(Extremum { goal: Goal::Supremum, body: &inner.body * sign, ..inner.clone() });
        let solved = (inner.goal != Goal::Argmin)
            .then(|| self.supremum_in_closed_form(&supremum).or_else(|| self.supremum_as_infimum(&supremum)));
        self.above(&solved.flatten().ok_or_else(refusal)?)
    }

    fn supremum_in_closed_form(&self, supremum: &Expr) -> Option<Expr> {
        let Conjugation { arg, variable, function, offset } = Conjugation::of(supremum)?;
        let formal = Expr::variable_like("y", &variable);
        let conjugate = Calculus::new(self.facts).conjugate(&function, &variable, &formal).whole();
        let is_unsolved =
            conjugate.any(&mut |part| matches!(part.node(), Node::Extremum(Extremum { goal: Goal::Supremum, .. })));
        (!is_unsolved).then(|| conjugate.replace(&formal, &arg) + offset)
    }

    /// The dual of a supremum over a polyhedron, which has the same value.
    fn supremum_as_infimum(&self, supremum: &Expr) -> Option<Expr> {
        let Conjugation { arg, variable, function, offset } = Conjugation::of(supremum)?;
        let Conjugate { finite, domain } = Conjugate::of(&function);
        (structure::is_finite_everywhere(&finite)
            && domain.iter().all(|one| one.is_affine() && !one.is_semidefinite()))
        .then_some(())?;
        let slope = Expr::from(Symbol::new("slope", Role::Parameter, variable.shape().clone()));
        let mut scope = Scope::default();
        scope.facts = self.facts.clone();
        let inner = Problem::new(
            Sense::Maximize,
            &(build::dot(&slope, &variable) - finite),
            vec![variable],
            Labelled::numbered(domain),
            scope,
        );
        let dual = Dual::of(&inner).ok().filter(|dual| dual.split.blocks.iter().all(|block| block.is_convex))?.problem;
        let at_arg = |part: &Expr| part.replace(&slope, &arg);
        let constraints = dual.constraints.iter().map(|one| one.constraint.map(at_arg)).collect();
        Some(
            build::extremum(Extremum {
                goal: Goal::Infimum,
                body: at_arg(&dual.objective),
                variables: dual.variables,
                constraints,
            }) + offset,
        )
    }
}
