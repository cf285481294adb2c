//! The shapes of function that rules look for.

use crate::atoms::{ABS, INV, NORM_INF, NORM_P, NORM2, QUAD_FORM, SORTED_L1, SORTED_L1_DUAL, SQRT};
use crate::expr::build::{self, total};
use crate::expr::{
    Atom, Constraint, Curvature, Expr, Facts, Interval, Lambda, Linear, Node, Over, Relation, Shape, Structure,
    Unspecified, affine, entrywise,
};

/// With each function that is defined by others written out, unless `keep` wants it whole.
pub fn unfolded(f: &Expr, keep: &dyn Fn(&Atom) -> bool) -> Expr {
    let is_folded =
        |part: &Expr| matches!(part.node(), Node::Call(atom, _) if part.definition().is_some() && !keep(atom));
    if !f.any(&mut |part| is_folded(part)) {
        return f.clone();
    }
    match f.definition().filter(|_| is_folded(f)) {
        Some(definition) => unfolded(definition, keep),
        None => f.map_children(&mut |child| unfolded(child, keep)),
    }
}

/// With each perspective whose scale is a positive constant written out.
pub fn without_constant_scales(f: &Expr, facts: &Facts) -> Expr {
    let written_out = |part: &Expr| {
        let Node::Apply(applied) = part.node() else { return None };
        let scale = applied
            .scale
            .as_ref()
            .filter(|scale| applied.function.over != Over::Rows && scale.is_constant() && facts.is_positive(scale))?;
        Some(applied.function.at(&(&applied.arg / scale)) * scale)
    };
    if f.any(&mut |part| written_out(part).is_some()) { f.rewrite(&mut |part| written_out(part)) } else { f.clone() }
}

/// `f` as `rest + dot(slope, x) + constant`, where no term of `rest` is affine.
pub struct Tilted {
    pub rest: Expr,
    pub slope: Expr,
    pub constant: Expr,
}

pub fn tilted(f: &Expr, x: &Expr) -> Tilted {
    let spread = |term: Expr| match term.split_constant() {
        (weight, sum) if matches!(sum.node(), Node::Add(_)) => {
            sum.terms().iter().map(|inner| &weight * inner).collect()
        }
        _ => vec![term],
    };
    let (line, rest) = build::add(f.terms().into_iter().flat_map(spread))
        .partition(|term| term.is_affine() && term.as_set().is_none());
    Tilted { rest, slope: affine::coefficient(&line, &1.into(), x), constant: affine::constant_part(&line) }
}

/// The atom and its arguments, if `f` is an atom at `x`, with the sign that its formulas are for.
pub fn plain_atom<'a>(f: &Expr, core: &'a Expr, x: &Expr) -> Option<(&'static Atom, &'a [Expr])> {
    let Node::Call(atom, args) = core.node() else { return None };
    let args = &args[..atom.params.len()];
    (args[0] == *x && args[1..].iter().all(Expr::is_constant) && *f == core * atom.orientation())
        .then_some((*atom, args))
}

/// `f` as a nonnegative constant weight times a function, which takes the sign.
pub fn weighted(f: &Expr, facts: &Facts) -> Option<(Expr, Expr)> {
    let (weight, core) = f.split_constant();
    let signs = if weight.leads_with_minus() { [-1, 1] } else { [1, -1] };
    let sign = signs.into_iter().find(|sign| facts.is_nonnegative(&(&weight * *sign)))?;
    Some((weight * sign, core * sign))
}

/// The entrywise expression whose total is the scalar `term`; a term that is no total is its own.
pub fn summand(term: &Expr) -> Expr {
    let (weight, core) = term.split_constant();
    core.operand_of(&Linear::Total).map_or_else(|| term.clone(), |inner| weight * inner)
}

/// `||v||_inf <= r` as the bound on each entry that it is.
pub fn by_entry(constraint: &Constraint) -> Constraint {
    let ascending = constraint.ascending();
    match ascending.lhs.args_of(&NORM_INF) {
        Some([inner]) if ascending.rhs.is_constant() && ascending.relation == Relation::LessEq => {
            Constraint { lhs: ABS.of([inner]), ..ascending }
        }
        _ => constraint.clone(),
    }
}

/// The function of one entry, if `f` is the sum of it over the entries of `x`.
pub fn separable(f: &Expr, x: &Expr) -> Option<Lambda> {
    let entry = |term: &Expr| match term.as_set() {
        Some(set) => Some(build::indicator(set.iter().map(by_entry).collect())),
        None => Some(summand(term)).filter(|summand| summand.shape() == x.shape()),
    };
    let formal = Expr::variable("z", Shape::SCALAR);
    let body = |term: &Expr| {
        let function = entrywise::function_of(&entry(term)?, x)?;
        Some(function.body.replace(&function.formal, &formal))
    };
    Some(Lambda::new(&formal, build::add(f.terms().iter().map(body).collect::<Option<Vec<_>>>()?), Over::Entries))
}

/// The bounds of an interval, if every constraint is one on `x` itself and there is at most one on each side.
pub fn interval(constraints: &[Constraint], x: &Expr) -> Option<(Option<Expr>, Option<Expr>)> {
    let (mut lower, mut upper) = (None, None);
    let set = |side: &mut Option<Expr>, bound: Expr| side.replace(bound.narrowed()).is_none().then_some(());
    for constraint in constraints.iter().map(|one| by_entry(one).ascending()) {
        if constraint.lhs.args_of(&ABS).is_some_and(|args| args[0] == *x)
            && constraint.rhs.is_constant()
            && constraint.relation == Relation::LessEq
        {
            set(&mut lower, -&constraint.rhs)?;
            set(&mut upper, constraint.rhs)?;
            continue;
        }
        let (slope, offset) = entrywise::relate(&constraint.excess(), x)?;
        let (is_lower, bound) = (slope.as_number()?.is_negative(), -offset / slope);
        if is_lower || constraint.relation == Relation::Equal {
            set(&mut lower, bound.clone())?;
        }
        if !is_lower || constraint.relation == Relation::Equal {
            set(&mut upper, bound)?;
        }
    }
    constraints.iter().all(|one| !one.is_semidefinite()).then_some((lower, upper))
}

/// `f` as `function(||x||)` for one norm. The function is even.
pub struct Radial {
    pub function: Lambda,
    pub norm: Expr,
}

pub fn radial(f: &Expr, x: &Expr, facts: &Facts) -> Option<Radial> {
    let mut norms: Vec<Expr> = Vec::new();
    let formal = Expr::variable("r", Shape::SCALAR);
    fn walk(part: &Expr, x: &Expr, formal: &Expr, norms: &mut Vec<Expr>) -> Expr {
        let (norm, body) = match (part.node(), part.args_of(&NORM2)) {
            _ if part.is_constant() => return part.clone(),
            _ if *part == total(&x.pow(2)) => (NORM2.of([x]), formal.pow(2)),
            (Node::Call(atom, args), _) if atom.name == QUAD_FORM.name && args[0] == *x => {
                (SQRT.of([part]), formal.pow(2))
            }
            _ if dual_norm(part, x, x).is_some() => (part.clone(), ABS.of([formal])),
            (_, Some([stack])) if matches!(stack.node(), Node::Stack(_)) => {
                return SQRT.of([&walk(&total(&stack.pow(2)), x, formal, norms)]);
            }
            _ => return part.map_children(&mut |child| walk(child, x, formal, norms)),
        };
        norms.push(norm);
        body
    }
    let body = walk(f, x, &formal, &mut norms);
    let norm = norms.first().filter(|first| !body.contains(x) && norms.iter().all(|norm| norm == *first))?.clone();
    let matrix = norm.args_of(&SQRT).and_then(|inner| inner[0].args_of(&QUAD_FORM)).map(|args| &args[1]);
    let is_norm = matrix.is_none_or(|matrix| matrix.is_symmetric() && facts.definiteness(matrix) == Structure::Pd);
    is_norm.then(|| Radial { function: Lambda::new(&formal, body, Over::Entries), norm })
}

/// The dual norm of `y`, if `norm` is a norm of `x`.
pub fn dual_norm(norm: &Expr, x: &Expr, y: &Expr) -> Option<Expr> {
    match norm.node() {
        Node::Linear(Linear::Total, inner) => (*inner == ABS.of([x])).then(|| NORM_INF.of([y])),
        Node::Unspecified(function, arg) if function.is_norm && arg == x => {
            Some(build::unspecified(Unspecified { dual: !function.dual, ..function.clone() }, y.clone()))
        }
        Node::Call(atom, args) if atom.name == SQRT.name => match args[0].args_of(&QUAD_FORM)? {
            [arg, matrix] if arg == x => Some(SQRT.of([&QUAD_FORM.of([y, &INV.of([matrix])])])),
            _ => None,
        },
        Node::Call(atom, args) if args[0] == *x => {
            [&NORM2, &NORM_INF, &NORM_P, &SORTED_L1, &SORTED_L1_DUAL].iter().find(|known| known.name == atom.name)?;
            let ball = atom.formula(atom.conjugate, args, &[("y", y)]).ok()?;
            Some(ball.as_set()?[0].lhs.clone())
        }
        _ => None,
    }
}

/// The `k` in `f(t*x) = t^k*f(x)` for all `t > 0`, with all variables scaled together.
pub fn homogeneity(f: &Expr) -> Option<i32> {
    let common = |parts: &mut dyn Iterator<Item = &Expr>| {
        let degrees: Vec<i32> = parts.filter(|part| !part.is_zero()).map(homogeneity).collect::<Option<_>>()?;
        degrees.first().copied().filter(|first| degrees.iter().all(|degree| degree == first))
    };
    match f.node() {
        _ if f.is_constant() => Some(0),
        Node::Symbol(_) => Some(1),
        Node::Add(terms) => common(&mut terms.iter()),
        Node::Stack(rows) => common(&mut rows.iter().flatten()),
        Node::Product(_, factors) => factors.iter().map(|(base, power)| homogeneity(base)?.checked_mul(*power)).sum(),
        Node::MatMul(chain) => chain.iter().map(homogeneity).sum(),
        Node::Linear(_, operand) => homogeneity(operand),
        Node::Unspecified(function, arg) if function.is_norm => homogeneity(arg),
        Node::Call(..) if f.definition().is_some() => homogeneity(f.definition()?),
        Node::Call(atom, args) if matches!(atom.name, "maximum" | "minimum") => common(&mut args.iter()),
        Node::Call(atom, args) if atom.name == SQRT.name => {
            homogeneity(&args[0]).filter(|degree| degree % 2 == 0).map(|degree| degree / 2)
        }
        Node::Call(atom, args) if args[1..].iter().all(Expr::is_constant) => {
            Some(atom.homogeneous? * homogeneity(&args[0])?)
        }
        Node::Apply(applied) if applied.scale.is_none() => {
            Some(homogeneity(&applied.function.body)? * homogeneity(&applied.arg)?)
        }
        Node::Apply(applied) => {
            common(&mut [&applied.arg].into_iter().chain(&applied.scale)).filter(|degree| *degree == 1)
        }
        _ => None,
    }
}

/// Whether `f` is plainly finite at every point.
pub fn is_finite_everywhere(f: &Expr) -> bool {
    !f.any(&mut |part| match part.node() {
        _ if part.is_constant() => false,
        Node::Indicator(_) | Node::Extremum(_) => true,
        Node::Piecewise(pieces) => {
            pieces.last().is_none_or(|(conditions, _)| !conditions.is_empty())
                || part.any(&mut |inner| *inner == Expr::infinity())
        }
        Node::Unspecified(function, _) => !function.is_norm,
        Node::Apply(applied) => applied.scale.is_some(),
        Node::Product(_, factors) => factors.iter().any(|(base, power)| *power < 0 && !base.is_constant()),
        Node::Call(atom, _) => atom.domain != Interval::ALL || atom.name == "matrix_frac",
        _ => false,
    })
}

/// Whether `f` is plainly convex: a sum of convex atoms at affine arguments, with nonnegative weights.
pub fn is_plainly_convex(f: &Expr, facts: &Facts) -> bool {
    unfolded(f, &|_| false).terms().iter().all(|term| {
        let (weight, core) = summand(term).split_constant();
        let has_sign = |sign: i64| facts.is_nonnegative(&(&weight * sign));
        match core.node() {
            _ if term.is_affine() => true,
            Node::Indicator(all) => {
                has_sign(1)
                    && all.iter().all(|one| {
                        one.is_affine() || (one.relation != Relation::Equal && is_plainly_convex(&one.excess(), facts))
                    })
            }
            Node::Product(_, factors) => matches!(&factors[..], [(base, 2)] if base.is_affine()) && has_sign(1),
            Node::Call(atom, args) if atom.name == QUAD_FORM.name => {
                args[0].is_affine()
                    && has_sign(1)
                    && facts.definiteness(&args[1].symmetric_part()) > Structure::Symmetric
            }
            Node::Call(atom, args) => {
                atom.curvature != Curvature::Neither && args.iter().all(Expr::is_affine) && has_sign(atom.orientation())
            }
            Node::Unspecified(_, arg) => arg.is_affine() && has_sign(1),
            _ => false,
        }
    })
}
