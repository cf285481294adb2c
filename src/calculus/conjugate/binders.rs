//! Infimal convolutions, support functions, and maxima of functions.

use crate::atoms::{MAX, MAXIMUM, bound_variable};
use crate::calculus::{Calculus, Conjugate, structure};
use crate::expr::build;
use crate::expr::{
    Constraint, Dim, Expr, Extremum, Facts, Goal, Lambda, Node, Over, Relation, Role, Shape, Substitution, Symbol,
    affine,
};

/// The two functions, each of `x`, if `f` is the infimum of `first(u) + second(x - u)`.
pub(in crate::calculus) fn convolved(f: &Expr, x: &Expr) -> Option<(Expr, Expr)> {
    let Node::Extremum(inner @ Extremum { goal: Goal::Infimum, .. }) = f.node() else { return None };
    let [u] = &inner.variables[..] else { return None };
    let (linked, own): (Vec<Constraint>, Vec<Constraint>) =
        inner.constraints.iter().cloned().partition(|one| one.excess().contains(x));
    let (second, first) = inner.body.partition(|term| term.contains(x));
    let second = (u.shape() == x.shape()).then(|| (second + build::indicator(linked)).replace(x, &(u + x)))?;
    (!second.contains(u)).then(|| ((first + build::indicator(own)).replace(u, x), second))
}

pub(super) fn inner_problem(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    if let Some((first, second)) = convolved(f, x) {
        let sum = calculus.by_rules(&first, x, y)?.whole() + calculus.by_rules(&second, x, y)?.whole();
        let reason = "The conjugate of an infimal convolution is the sum of the conjugates.";
        return Some(calculus.found("infimal convolution", reason, f, x, y, Conjugate::of(&sum)));
    }
    let function = Conjugation::undone(f, x, y, calculus.facts)?;
    let reason = "This is the conjugate of a closed convex function, whose conjugate is that function again.";
    Some(calculus.found("Fenchel-Moreau", reason, f, x, y, Conjugate::of(&function)))
}

/// The supremum over `variable` of `dot(arg, variable) - function`, plus `offset`. The function has no other variable.
pub struct Conjugation {
    pub arg: Expr,
    pub variable: Expr,
    pub function: Expr,
    pub offset: Expr,
}

impl Conjugation {
    pub fn of(f: &Expr) -> Option<Self> {
        let Node::Extremum(inner @ Extremum { goal: Goal::Supremum, .. }) = f.node() else { return None };
        let [variable] = &inner.variables[..] else { return None };
        let is_own = |term: &Expr| term.variables().iter().all(|other| other == variable);
        let (own, coupling) = build::expand(&inner.body).partition(is_own);
        let function = -own + build::indicator(inner.constraints.clone());
        // With the outer variables frozen as parameters, the coupling must be affine.
        let frozen = |outer: &Expr| {
            Some((outer.clone(), Expr::from(Symbol { role: Role::Parameter, ..outer.as_symbol()?.renewed() })))
        };
        let pairs: Vec<(Expr, Expr)> = f.variables().iter().map(frozen).collect::<Option<_>>()?;
        let line = pairs.iter().cloned().collect::<Substitution>().apply(&coupling);
        let thawed: Substitution = pairs.into_iter().map(|(outer, parameter)| (parameter, outer)).collect();
        (line.is_affine() && is_own(&function)).then(|| Self {
            arg: thawed.apply(&affine::coefficient(&line, &1.into(), variable)),
            offset: thawed.apply(&affine::constant_part(&line)),
            variable: variable.clone(),
            function,
        })
    }

    /// The function in `y`, if `f` is its conjugate at `x` and it is closed and convex.
    pub(in crate::calculus) fn undone(f: &Expr, x: &Expr, y: &Expr, facts: &Facts) -> Option<Expr> {
        let found = Self::of(f).filter(|found| found.arg == *x && found.offset.is_zero())?;
        structure::is_plainly_convex(&found.function, facts).then(|| found.function.replace(&found.variable, y))
    }
}

/// The conjugate of a maximum is the convex hull of the conjugates.
pub(super) fn maximum(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let members: Vec<Expr> = match (f.args_of(&MAXIMUM), f.args_of(&MAX).map(|args| args[0].node())) {
        (Some(pair), _) => pair.to_vec(),
        (_, Some(Node::Stack(rows))) => rows.iter().flatten().cloned().collect(),
        _ => return None,
    };
    let is_regular = |member: &Expr| {
        member.is_scalar()
            && structure::is_finite_everywhere(member)
            && structure::is_plainly_convex(member, calculus.facts)
    };
    members.iter().all(is_regular).then_some(())?;
    let name = bound_variable(x, &[f, y]).name().to_owned();
    let shares = Expr::variable(format!("{name}0"), Shape::vector(Dim::Fixed(members.len())));
    let parts: Vec<Expr> = (1..=members.len()).map(|place| Expr::variable_like(format!("{name}{place}"), x)).collect();
    let mut constraints = vec![
        Constraint::new(build::add(parts.iter().cloned()), Relation::Equal, y),
        Constraint::new(&shares, Relation::GreaterEq, 0),
        Constraint::new(build::total(&shares), Relation::Equal, 1),
    ];
    let mut terms = Vec::new();
    for (place, (member, part)) in members.iter().zip(&parts).enumerate() {
        let unit = calculus.by_rules(member, x, y)?;
        let share = calculus.tidied(&calculus.scaled(
            &Lambda::new(x, member.clone(), Over::Whole),
            &unit,
            y,
            part,
            &build::entry(&shares, place),
        ));
        terms.push(share.finite);
        constraints.extend(share.domain);
    }
    let variables = [shares].into_iter().chain(parts).collect();
    let least = build::extremum(Extremum { goal: Goal::Infimum, body: build::add(terms), variables, constraints });
    let reason = "The conjugate of a maximum of finite convex functions is the convex hull of their conjugates.";
    Some(calculus.found("maximum of functions", reason, f, x, y, Conjugate::of(&least)))
}
