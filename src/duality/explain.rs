//! What goes with a dual: the terms as they were taken, the way back to the primal, and the optimality conditions.

use super::eliminate::Reduced;
use super::terms::{Conjugated, Kind};
use super::{Condition, Dual, Term, Usage};
use crate::calculus::{Conjugate, spectral, tidy, tidy_constraints};
use crate::expr::build::{self, dot, total};
use crate::expr::{Constraint, Expr, Facts, Node, Over, Relation, Substitution, affine};
use crate::model::Problem;

pub(super) struct Explainer<'a> {
    pub primal: &'a Problem,
    pub facts: &'a Facts,
    pub terms: &'a [Conjugated],
    pub reduced: &'a Reduced,
    /// From the unknowns to the variables of the printed dual.
    pub printed: &'a dyn Fn(&Expr) -> Expr,
}

impl Explainer<'_> {
    pub fn explain(&self, dual: &mut Dual) {
        // An epigraph's variable stands for its function, inner ones first.
        let mut written = Substitution::default();
        for block in &dual.split.blocks {
            if let Usage::Epigraph(height) = &block.usage {
                written.insert(height.clone(), spectral::named(&written.apply(&block.value())));
            }
        }
        let is_listed = |term: &&Conjugated| !matches!(term.unknowns[0].kind, Kind::Multiplier(Some(_), _));
        let listed: Vec<&Conjugated> = self.terms.iter().filter(is_listed).collect();
        dual.terms = listed
            .iter()
            .zip(self.names(&listed, dual))
            .map(|(term, name)| self.term(term, name, &written, dual))
            .collect();
        for (term, own) in dual.terms.clone().iter().zip(&listed) {
            self.optimality(term, own, dual);
        }
        dual.terms.sort_by_key(|term| term.name.chars().next());
        self.constraints(dual);
    }

    /// `g` for a term whose subgradient was eliminated, `h` for one inside another, and otherwise `f`.
    fn names(&self, terms: &[&Conjugated], dual: &Dual) -> Vec<String> {
        let stem = |term: &&Conjugated| match &dual.split.blocks[term.blocks[0]].usage {
            Usage::Epigraph(_) if term.joint.is_none() => "h",
            _ if self.reduced.solved.get(&term.unknowns[0].variable).is_some() => "g",
            _ => "f",
        };
        let stems: Vec<&str> = terms.iter().map(stem).collect();
        let totals = ["f", "g", "h"].map(|stem| stems.iter().filter(|other| **other == stem).count());
        let mut counts = [0; 3];
        let name = |(stem, term): (&&str, &&Conjugated)| {
            let kind = usize::from(stem.as_bytes()[0] - b'f');
            counts[kind] += 1;
            match term.function.body.node() {
                Node::Unspecified(function, _) if !function.dual => function.name.clone(),
                _ if totals[kind] == 1 && !self.primal.scope.is_taken(stem) => (*stem).to_owned(),
                _ => (0..)
                    .map(|primes| format!("{stem}{}{}", "_".repeat(primes), counts[kind]))
                    .find(|name| !self.primal.scope.is_taken(name))
                    .unwrap_or_default(),
            }
        };
        stems.iter().zip(terms).map(name).collect()
    }

    fn term(&self, term: &Conjugated, name: String, written: &Substitution, dual: &Dual) -> Term {
        let block = &dual.split.blocks[term.blocks[0]];
        let free = |names: [&str; 4]| {
            names
                .into_iter()
                .find(|name| !self.primal.scope.get(name).is_some_and(Expr::is_constant))
                .unwrap_or("z_")
                .to_owned()
        };
        let arg = written.apply(&term.arg);
        let formal = Expr::variable_like(
            if arg.is_variable() { arg.name().to_owned() } else { free(["z", "r", "q", "w"]) },
            &term.arg,
        );
        let value =
            build::apply(term.function.clone(), formal.clone(), block.scale.as_ref().map(|scale| written.apply(scale)));
        // A function inside another is conjugated with its multiplier, which is known to be nonnegative.
        let multipliers: Vec<&Expr> =
            term.unknowns.iter().filter(|one| one.kind == Kind::Height).map(|one| &one.variable).collect();
        let value = match (&block.usage, &multipliers[..]) {
            _ if term.joint.is_some() => value,
            (_, [multiplier]) => total(&(value * *multiplier)),
            (Usage::Weighted(weight), _) if block.scale.is_some() => total(&(value * weight)),
            _ => value,
        };
        let subgradient = tidy(&(self.printed)(&term.pairings[0].0), self.facts);
        let (own, conjugate) = term.in_one_variable();
        // A quadratic that is not inverted has its conjugate only at the points that its matrix gives.
        let is_kept = term.unknowns[0].kind == Kind::Kept;
        let conjugate_variable =
            if is_kept { subgradient.clone() } else { Expr::variable_like(free(["y", "v", "u", "p"]), own) };
        let mut shown =
            conjugate.map(|part| if is_kept { part.clone() } else { part.replace(own, &conjugate_variable) });
        shown.domain.retain(|one| !multipliers.contains(&&one.lhs));
        let shown = shown.map(self.printed);
        let conjugate =
            Conjugate { finite: tidy(&shown.finite, self.facts), domain: tidy_constraints(&shown.domain, self.facts) }
                .whole();
        let matrix = match &term.arg.variables()[..] {
            [only] if arg.is_affine() => {
                affine::matrix_of(&arg, only).filter(|matrix| matrix.shape().is_matrix() && matrix.size() <= 20)
            }
            _ => None,
        };
        let function =
            spectral::named(&(self.printed)(&if value.as_set().is_some() { value.narrowed() } else { value }));
        Term {
            name,
            formal,
            function,
            arg,
            matrix,
            conjugate,
            conjugate_variable,
            dual: subgradient,
            blocks: term.blocks.clone(),
            slack: written.apply(&(self.printed)(&slack(term, dual))),
        }
    }

    fn optimality(&self, term: &Term, own: &Conjugated, dual: &mut Dual) {
        let block = &dual.split.blocks[own.blocks[0]];
        let unknown = &own.unknowns[0];
        let at_argument = |constraint| Condition { kind: "stationarity", constraint };
        if unknown.kind == Kind::Kept && own.unknowns.len() == 1 {
            let matrix =
                &block.function.body.args_of(&crate::atoms::QUAD_FORM).map_or(1.into(), |args| args[1].clone());
            let image = |of: &Expr| build::matmul([matrix.clone(), of.clone()]);
            return dual.conditions.push(at_argument(Constraint::new(
                image(&term.arg),
                Relation::Equal,
                image(&(self.printed)(&unknown.variable)),
            )));
        }
        if let Some(matrix) = &own.joint {
            let slope = build::matmul([(self.printed)(matrix) * 2, term.arg.clone()]);
            dual.recovery.push((
                term.arg.clone(),
                tidy(
                    &build::matmul([crate::atoms::INV.of([&((self.printed)(matrix) * 2)]), term.dual.clone()]),
                    self.facts,
                ),
            ));
            return dual.conditions.push(at_argument(Constraint::new(slope, Relation::Equal, &term.dual)));
        }
        if let Kind::Multiplier(_, is_inequality) = unknown.kind {
            let relation = block.function.body.as_set().map_or(Relation::LessEq, |set| set[0].relation);
            dual.conditions.push(Condition {
                kind: "primal feasibility",
                constraint: Constraint::new(&term.arg, relation, 0).balanced(),
            });
            return dual
                .conditions
                .extend(is_inequality.then(|| slackness(&term.dual, &term.arg, block.function.over == Over::Whole)));
        }
        if block.scale.is_some() {
            return;
        }
        if let Some(slope) = super::recovery::argument(own, &dual.split, self.facts)
            .map(|slope| tidy(&(self.printed)(&slope), self.facts))
        {
            dual.recovery.push(super::recovery::solved(&term.arg, &slope, self.facts));
            return dual.conditions.push(at_argument(Constraint::new(&term.arg, Relation::Equal, slope)));
        }
        let value = Conjugate::of(&term.function.replace(&term.formal, &term.arg));
        let sum = total(&value.finite) + tidy(&(self.printed)(&own.conjugate.finite), self.facts);
        dual.conditions
            .extend(value.domain.into_iter().map(|constraint| Condition { kind: "primal feasibility", constraint }));
        dual.conditions.push(Condition {
            kind: "Fenchel-Young",
            constraint: Constraint::new(sum, Relation::Equal, dot(&term.dual, &term.arg)),
        });
    }

    fn constraints(&self, dual: &mut Dual) {
        for (labelled, multiplier) in self.primal.constraints.iter().zip(&dual.multipliers) {
            let constraint = &labelled.constraint;
            dual.conditions.push(Condition { kind: "primal feasibility", constraint: constraint.clone() });
            if constraint.relation != Relation::Equal {
                dual.conditions.push(slackness(multiplier, &constraint.excess(), constraint.is_semidefinite()));
            }
        }
        let feasible = dual
            .problem
            .constraints
            .iter()
            .map(|labelled| Condition { kind: "dual feasibility", constraint: labelled.constraint.clone() });
        dual.conditions.extend(feasible);
        let order =
            ["stationarity", "Fenchel-Young", "primal feasibility", "dual feasibility", "complementary slackness"];
        dual.conditions.sort_by_key(|condition| order.iter().position(|kind| *kind == condition.kind));
    }
}

/// The term's value, less what it adds to the Lagrangian.
fn slack(term: &Conjugated, dual: &Dual) -> Expr {
    let values = term.blocks.iter().map(|place| &dual.split.blocks[*place]).filter_map(|block| match &block.usage {
        Usage::Weighted(weight) if block.function.body.as_set().is_none() => Some(total(&(weight * block.value()))),
        _ => None,
    });
    let pairings = term.pairings.iter().map(|(weight, of)| -dot(weight, of));
    build::add(values.chain(pairings)) + total(&term.conjugate.finite)
}

/// Complementary slackness, for a constraint whose smaller side less its larger is `excess`.
pub fn slackness(multiplier: &Expr, excess: &Expr, is_semidefinite: bool) -> Condition {
    let plain = |factor: &Expr| if factor.leads_with_minus() { -factor } else { factor.clone() };
    let product = if is_semidefinite {
        build::matmul([plain(multiplier), plain(excess)])
    } else {
        plain(multiplier) * plain(excess)
    };
    Condition {
        kind: "complementary slackness",
        constraint: Constraint::new(product.split_coefficient().1, Relation::Equal, 0),
    }
}
