//! Multipliers whose best value is plain, which a textbook leaves out of the dual.

use super::eliminate::Reduced;
use super::terms::Kind;
use super::{Origin, Split};
use crate::atoms::MAX;
use crate::calculus::scalar;
use crate::expr::{Constraint, Expr, Facts, Interval, Lambda, Linear, Monotone, Node, Over, Relation, affine, build};

/// Each one tried costs a pass over the whole dual.
const MOST_TRIED: usize = 50;

/// 1 if `expr` never falls as `variable` grows, -1 if it never rises, and 0 if it does not depend on it.
fn trend(expr: &Expr, variable: &Expr, facts: &Facts) -> Option<i64> {
    let common = |parts: &mut dyn Iterator<Item = &Expr>| {
        parts
            .map(|part| trend(part, variable, facts))
            .try_fold(0, |all, part| part.filter(|part| part * all >= 0).map(|part| (all + part).signum()))
    };
    match expr.node() {
        _ if !expr.contains(variable) => Some(0),
        Node::Symbol(_) => Some(1),
        Node::Add(terms) => common(&mut terms.iter()),
        Node::Stack(rows) => common(&mut rows.iter().flatten()),
        Node::Linear(Linear::Total | Linear::Slice { .. }, inner) => trend(inner, variable, facts),
        Node::Product(..) => {
            let (weight, core) = Some(expr.split_constant()).filter(|(_, core)| core != expr)?;
            Some(
                trend(&core, variable, facts)?
                    * [1, -1].into_iter().find(|sign| facts.is_nonnegative(&(&weight * *sign)))?,
            )
        }
        Node::Call(atom, args) if args[1..].iter().all(Expr::is_constant) && !matches!(atom.name, "pos" | "neg") => {
            match atom.monotone {
                Monotone::Increasing => trend(&args[0], variable, facts),
                Monotone::Decreasing => Some(-trend(&args[0], variable, facts)?),
                _ => None,
            }
        }
        _ => None,
    }
}

impl Reduced {
    pub(super) fn settle(&mut self, split: &Split, solved: &[Expr], facts: &Facts) {
        let is_plain_bound = |place: usize| {
            let block = split.blocks.iter().find(|block| block.origin == Origin::Constraint(place));
            block.is_some_and(|block| block.arg.partition(Expr::is_constant).1.split_coefficient().1.is_variable())
        };
        let mut solved = solved.to_vec();
        let candidates = self.unknowns.iter().filter(|one| {
            matches!(one.kind, Kind::Multiplier(None, _) | Kind::Multiplier(_, true) | Kind::Scale | Kind::Subgradient)
        });
        for one in candidates.take(MOST_TRIED).cloned().collect::<Vec<_>>() {
            let settled = facts.attempt(|| match one.kind {
                Kind::Multiplier(Some(place), _) => is_plain_bound(place).then(|| self.idle(&one.variable, facts))?,
                Kind::Subgradient if !one.variable.is_scalar() => None,
                _ => self.at_its_bound(&one.variable, facts),
            });
            if let Some((value, constraints)) = settled {
                let known = |expr: &Expr| expr.replace(&one.variable, &value);
                self.objective = known(&self.objective);
                self.constraints = constraints.iter().map(|constraint| constraint.map(known)).collect();
                self.unknowns.retain(|other| other.variable != one.variable);
                self.solved =
                    solved.iter().map(|unknown| (unknown.clone(), known(&self.solved.apply(unknown)))).collect();
                self.solved.insert(one.variable.clone(), value);
                solved.push(one.variable);
            }
        }
    }

    /// Zero, for the multiplier of a bound that a function's domain already holds: raising it gains nothing.
    fn idle(&self, multiplier: &Expr, facts: &Facts) -> Option<(Expr, Vec<Constraint>)> {
        let others: Vec<Constraint> =
            self.constraints.iter().filter(|one| one.excess() != -multiplier).cloned().collect();
        let tightens = |one: &Constraint| match trend(&one.excess(), multiplier, facts) {
            Some(0) => true,
            trend => trend == Some(1) && one.ascending().relation == Relation::LessEq,
        };
        let (line, curved) = self.objective.partition(Expr::is_affine);
        let is_in_function = |expr: &Expr| !expr.is_affine() && expr.contains(multiplier);
        let is_idle = (is_in_function(&curved) || others.iter().any(|one| is_in_function(&one.excess())))
            && trend(&(curved + build::expand(&line)), multiplier, facts)? <= 0
            && others.iter().all(tightens);
        is_idle.then(|| (Expr::zeros(multiplier.shape()), others))
    }

    /// The best value of a multiplier that the user did not ask for, and the other constraints, if one bound holds it.
    fn at_its_bound(&self, helper: &Expr, facts: &Facts) -> Option<(Expr, Vec<Constraint>)> {
        let cost = self.objective.partition(|term| term.contains(helper)).0;
        cost.variables().iter().all(|variable| variable == helper).then_some(())?;
        let sign = if cost.is_affine() {
            let slope = affine::coefficient(&cost, &1.into(), helper);
            [-1, 1].into_iter().find(|sign| facts.is_positive(&(&slope * *sign)))?
        } else {
            // The dual variable of a function of a norm is a length, and may cost more the longer it is.
            let is_length = helper.is_scalar() && self.constraints.iter().any(|one| one.excess() == -helper);
            let profile = is_length
                .then(|| scalar::profile(&Lambda::new(helper, -&cost, Over::Entries), Interval::NONNEGATIVE, facts))?;
            (profile.monotone == Monotone::Increasing).then_some(-1)?
        };
        let (own, others): (Vec<_>, Vec<_>) =
            self.constraints.iter().cloned().partition(|one| one.excess().contains(helper));
        // Each is `unit*helper + rest <= 0`, and must stop the helper on the side that it wants to go.
        let bound = |one: &Constraint| {
            let (own, rest) = one.excess().partition(|term| term.contains(helper));
            let (unit, alone) = own.narrowed().split_constant();
            let is_bound =
                alone == *helper && one.ascending().relation == Relation::LessEq && facts.is_positive(&(&unit * sign));
            is_bound.then(|| rest / unit * sign)
        };
        let mut bounds: Vec<Expr> = own.iter().map(bound).collect::<Option<_>>()?;
        bounds.dedup();
        let tightest = bounds.iter().find(|tight| {
            bounds.iter().all(|other| other == *tight || facts.knows(&(*tight - other), Relation::GreaterEq))
        })?;
        let value = if helper.is_scalar() && !tightest.is_scalar() {
            MAX.of([tightest])
        } else {
            tightest.broadcast(helper.shape())
        };
        Some((value * -sign, others))
    }
}
