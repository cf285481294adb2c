//! The blocks of a split as the terms that are conjugated, each with its dual variable.

use super::{Block, Origin, Split, Usage};
use crate::atoms::{PINV, QUAD_FORM};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::build::{self, matmul, total};
use crate::expr::{Constraint, Evaluator, Expr, Lambda, Node, Over, Relation, Shape, Structure, Value, entrywise};
use crate::linalg::Matrix;
use std::collections::{HashMap, HashSet};

/// Above this size, a sparse matrix keeps its variable in the dual, because its inverse is dense.
const LARGEST_INVERTED: usize = 200;

const MOST_WRITTEN_OUT: usize = 8;

/// What a dual variable is, which decides whether it is eliminated and what it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The multiplier of an epigraph.
    Height,
    /// The subgradient for a perspective's scale.
    Scale,
    Subgradient,
    /// The multiplier of a constraint.
    Multiplier(Option<usize>, bool),
    /// The argument of a quadratic that is not inverted.
    Kept,
}

/// A variable of the dual, before any is eliminated.
#[derive(Clone, Debug)]
pub(super) struct Unknown {
    pub variable: Expr,
    pub kind: Kind,
    /// In the blocks' duals and the split's variables.
    pub value: Expr,
}

/// One or more blocks that are conjugated as one function. It adds `dot(weight, of)` to the Lagrangian for each
/// pair in `pairings`, and subtracts `conjugate`.
pub(super) struct Conjugated {
    pub blocks: Vec<usize>,
    /// Weighted, and the sum over its groups; for an epigraph, neither.
    pub function: Lambda,
    pub arg: Expr,
    pub unknowns: Vec<Unknown>,
    /// The first pair is the subgradient with `arg`.
    pub pairings: Vec<(Expr, Expr)>,
    pub conjugate: Conjugate,
    /// For quadratics that are minimised together, their matrix, which holds multipliers.
    pub joint: Option<Expr>,
    /// The dual variable and the conjugate as they were, if that variable has been written out.
    pub written: Option<(Expr, Conjugate)>,
}

/// The terms of `split` in order, or the place of a block that is not convex and has no conjugate.
pub(super) fn conjugated(split: &Split, calculus: &Calculus<'_>) -> Result<Vec<Conjugated>, usize> {
    let mut terms = super::quadratics::joint(split, calculus);
    let taken: HashSet<usize> = terms.iter().flat_map(|term| term.blocks.clone()).collect();
    for (base, mut members) in alike(split, calculus) {
        members.retain(|place| !taken.contains(place));
        let merged =
            (members.len() > 1).then(|| calculus.attempt(|| merged(split, &base, &members, calculus))).flatten();
        let nonconvex = members.iter().find(|place| !split.blocks[**place].is_convex);
        match (merged, nonconvex) {
            (Some(term), _) => terms.push(term),
            (None, Some(place)) if members.len() > 1 => return Err(*place),
            _ => members.iter().try_for_each(|&place| {
                single(&split.blocks[place], place, calculus).map(|term| terms.push(term)).ok_or(place)
            })?,
        }
    }
    terms.sort_by_key(|term| term.blocks[0]);
    terms.iter_mut().for_each(Conjugated::write_out);
    Ok(terms)
}

impl Conjugated {
    /// Gives each of a few written-out variables in the argument its own dual variable, which can then be eliminated.
    fn write_out(&mut self) {
        let is_bare = |block: &Expr| block.partition(Expr::is_constant).1.split_constant().1.is_variable();
        let Unknown { variable, kind, value } = self.unknowns[0].clone();
        let cells = build::cells(&self.arg)
            .filter(|cells| cells.len() <= MOST_WRITTEN_OUT && cells.iter().any(|cell| is_bare(&cell.block)));
        let Some(cells) = cells.filter(|_| kind == Kind::Subgradient && self.arg.shape().is_column()) else { return };
        let part = |cell: &build::Cell| Unknown {
            variable: Expr::variable("y", cell.block.shape().clone()),
            kind,
            value: build::slice(&value, &(cell.row as i64).into(), &0.into(), cell.block.shape()),
        };
        let parts: Vec<Unknown> = cells.iter().map(part).collect();
        let whole = build::column(parts.iter().map(|part| part.variable.clone()));
        self.unknowns.splice(..1, parts);
        self.pairings[0].0 = whole.clone();
        self.written = Some((variable.clone(), self.conjugate.clone()));
        self.conjugate = self.conjugate.map(|part| part.replace(&variable, &whole));
    }

    /// The dual variable as one symbol, and the conjugate in it.
    pub fn in_one_variable(&self) -> (&Expr, &Conjugate) {
        self.written
            .as_ref()
            .map_or((&self.unknowns[0].variable, &self.conjugate), |(variable, conjugate)| (variable, conjugate))
    }
}

/// The blocks, with those together that act entry by entry on one argument.
fn alike(split: &Split, calculus: &Calculus<'_>) -> Vec<(Expr, Vec<usize>)> {
    let may_join = |block: &Block| {
        let is_equation = block.function.body.as_set().is_some_and(|set| set[0].relation == Relation::Equal);
        let has_weight =
            matches!(&block.usage, Usage::Weighted(weight) if !calculus.facts.knows(weight, Relation::Equal));
        block.function.over == Over::Entries
            && block.scale.is_none()
            && has_weight
            && !is_equation
            && !matches!(block.origin, Origin::Constraint(_))
            && !block.arg.is_constant()
    };
    let bare = |block: &Block| {
        let varying = block.arg.partition(Expr::is_constant).1.split_content().1;
        if varying.leads_with_minus() { -varying } else { varying }.broadcast(block.arg.shape())
    };
    let nonconvex: Vec<Expr> =
        split.blocks.iter().filter(|block| !block.is_convex && may_join(block)).map(bare).collect();
    let mut groups: Vec<(Expr, Vec<usize>)> = Vec::new();
    let mut places = HashMap::new();
    for (place, block) in split.blocks.iter().enumerate() {
        if !may_join(block) {
            groups.push((block.arg.clone(), vec![place]));
            continue;
        }
        let base = if block.origin == Origin::Set || nonconvex.contains(&bare(block)) {
            bare(block)
        } else {
            block.arg.clone()
        };
        let group = *places.entry(base.clone()).or_insert(groups.len());
        groups.resize(groups.len().max(group + 1), (base, Vec::new()));
        groups[group].1.push(place);
    }
    groups
}

fn is_usable(conjugate: &Conjugate) -> bool {
    let whole = conjugate.whole();
    whole.is_closed_form()
        && !conjugate.finite.terms().contains(&Expr::infinity())
        && !conjugate.domain.iter().any(|one| one.is_constant() && Evaluator::new().admits(one) == Ok(false))
}

fn merged(split: &Split, base: &Expr, members: &[usize], calculus: &Calculus<'_>) -> Option<Conjugated> {
    let formal = Expr::variable_like("z", base);
    let (mut terms, mut duals) = (Vec::new(), Vec::new());
    for block in members.iter().map(|place| &split.blocks[*place]) {
        let (slope, offset) = entrywise::relate(&block.arg, base)?;
        let inner = block.function.at(&(&slope * &formal + offset));
        let Usage::Weighted(weight) = &block.usage else { return None };
        let Conjugate { finite, domain } = Conjugate::of(&inner.narrowed());
        terms.extend([
            total(&(weight * finite).broadcast(base.shape())),
            build::indicator(domain.iter().map(Constraint::balanced).collect()),
        ]);
        duals.push(slope * &block.dual);
    }
    let function = Lambda::new(&formal, build::add(terms), Over::Whole);
    let is_symmetric = members.iter().all(|place| split.blocks[*place].dual.is_symmetric());
    let variable =
        if is_symmetric { Expr::variable_like("y", base) } else { Expr::variable("y", base.shape().clone()) };
    let is_convex = members.iter().all(|place| split.blocks[*place].is_convex);
    // Terms that are convex apart stay apart, unless their sum has a conjugate of its own.
    let conjugate = match is_convex {
        true => calculus.of_entries(&function.body, &formal, &variable),
        false => calculus.by_rules(&function.body, &formal, &variable),
    };
    let conjugate = conjugate.filter(is_usable)?;
    let unknowns = vec![Unknown { variable: variable.clone(), kind: Kind::Subgradient, value: build::add(duals) }];
    Some(Conjugated {
        blocks: members.to_vec(),
        function,
        arg: base.clone(),
        unknowns,
        pairings: vec![(variable, base.clone())],
        conjugate,
        joint: None,
        written: None,
    })
}

fn single(block: &Block, place: usize, calculus: &Calculus<'_>) -> Option<Conjugated> {
    let Block { function, arg, dual, .. } = block;
    let variable = Expr::variable_like("y", dual);
    let mut term = Conjugated {
        blocks: vec![place],
        function: function.clone(),
        arg: arg.clone(),
        unknowns: vec![Unknown { variable: variable.clone(), kind: Kind::Subgradient, value: dual.clone() }],
        pairings: vec![(variable.clone(), arg.clone())],
        conjugate: Conjugate::of(&0.into()),
        joint: None,
        written: None,
    };
    if let (Node::Indicator(set), false) = (function.body.node(), block.origin == Origin::Function) {
        let label = if let Origin::Constraint(place) = block.origin { Some(place) } else { None };
        term.unknowns[0].kind = Kind::Multiplier(label, set[0].relation != Relation::Equal);
        let sign = Constraint::new(0, set[0].relation, &variable).mirrored();
        term.conjugate.domain.extend((sign.relation != Relation::Equal).then_some(sign));
        return Some(term);
    }
    let weight = match (&block.usage, &block.height_dual) {
        (Usage::Epigraph(height), Some(dual)) => {
            let multiplier = Expr::variable_like("s", height);
            term.unknowns.push(Unknown { variable: multiplier.clone(), kind: Kind::Height, value: -dual });
            term.pairings.push((-&multiplier, height.clone()));
            multiplier
        }
        (Usage::Weighted(weight) | Usage::Epigraph(weight), _) => weight.clone(),
    };
    let groups = block.value().shape().clone();
    let mut conjugate = match kept_matrix(function, calculus) {
        Some(matrix) => keep_quadratic(block, &mut term, &matrix, &weight, calculus),
        None => weighted_conjugate(block, &variable, &weight, calculus)?,
    };
    conjugate.domain.extend((!weight.is_constant()).then(|| Constraint::new(&weight, Relation::GreaterEq, 0)));
    conjugate.finite = conjugate.finite.broadcast(&groups);
    if let (Some(scale), Some(dual)) = (&block.scale, &block.scale_dual) {
        let level = Expr::variable_like("r", dual);
        term.unknowns.push(Unknown { variable: level.clone(), kind: Kind::Scale, value: dual.clone() });
        term.pairings.push((level.clone(), scale.broadcast(level.shape())));
        conjugate.domain.push(Constraint::new(
            std::mem::replace(&mut conjugate.finite, 0.into()) + level,
            Relation::LessEq,
            0,
        ));
    } else if weight.is_constant() {
        term.function = Lambda::on(arg, Over::Whole, |z| total(&(&weight * function.at(z)).broadcast(&groups)));
    }
    term.conjugate = Conjugate { finite: total(&conjugate.finite), ..conjugate };
    Some(term)
}

/// The conjugate of `weight*function` at each group of `y`.
fn weighted_conjugate(block: &Block, y: &Expr, weight: &Expr, calculus: &Calculus<'_>) -> Option<Conjugate> {
    let function = &block.function;
    let formal = Expr::variable_like("y", &function.formal);
    let unit = match function.over {
        Over::Entries => calculus.of_entry(function, &formal),
        _ => calculus.by_rules(&function.body, &function.formal, &formal),
    };
    let unit = match unit.filter(|unit| block.is_convex || is_usable(unit)) {
        Some(unit) => unit,
        None if !block.is_convex => return None,
        None if function.over == Over::Entries && block.scale.is_none() => {
            let whole = Lambda::on(&block.arg, Over::Whole, |z| total(&(weight * function.at(z))));
            let unsolved = calculus.by_definition(&whole.body, &whole.formal, y);
            return Some(Conjugate { finite: unsolved.finite / block.arg.shape().count(), ..unsolved });
        }
        // An inner problem for each entry or row has no notation.
        None if function.over != Over::Whole && !block.arg.is_scalar() => return None,
        None => calculus.by_definition(&function.body, &function.formal, &formal),
    };
    let unit = if function.over == Over::Whole { calculus.tidied(&unit) } else { unit };
    let scaled = calculus.scaled(function, &unit, &formal, y, weight);
    if !weight.is_one() && weight.is_constant() && function.over != Over::Rows {
        let shown = calculus.scaled(function, &unit, &formal, &formal, weight).whole();
        calculus.scaling_step(&function.formal, &(weight * &function.body), &formal, &shown);
    }
    Some(scaled)
}

/// The matrix of a quadratic form that is singular, or too large to invert.
fn kept_matrix(function: &Lambda, calculus: &Calculus<'_>) -> Option<Expr> {
    let matrix = &function.body.args_of(&QUAD_FORM)?[1];
    let is_large = || {
        let is_spread =
            |sparse: &crate::linalg::Sparse| sparse.nrows() > LARGEST_INVERTED && sparse.nonzeros() > sparse.nrows();
        matrix.args_of(&crate::atoms::INV).is_none()
            && matches!(Evaluator::new().value(matrix), Ok(Value::Matrix(Matrix::Sparse(sparse))) if is_spread(&sparse))
    };
    (function.over == Over::Whole && (calculus.facts.definiteness(matrix) < Structure::Pd || is_large()))
        .then(|| matrix.clone())
}

/// Dorn's form: the subgradient is `2*P*u`, and the conjugate there is `u'*P*u`.
fn keep_quadratic(
    block: &Block,
    term: &mut Conjugated,
    matrix: &Expr,
    weight: &Expr,
    calculus: &Calculus<'_>,
) -> Conjugate {
    let point = Expr::variable("u", Shape::vector(block.arg.shape().rows.clone()));
    let (factor, multiplier) =
        if weight.is_constant() { (weight.clone(), Expr::from(1)) } else { (1.into(), weight.clone()) };
    let value = match (&block.scale, &block.height_dual) {
        (Some(_), _) => matmul([PINV.of([matrix]), block.dual.clone()]) / &factor / 2,
        (None, Some(dual)) => -dual * &block.arg,
        (None, None) => block.arg.clone(),
    };
    term.unknowns[0] = Unknown { variable: point.clone(), kind: Kind::Kept, value };
    term.pairings[0].0 = matmul([matrix.clone(), point.clone()]) * &factor * 2;
    let reason = "The conjugate of `z'*P*z` is finite only at points `2*P*u`, where it is `u'*P*u`. Keeping `u` avoids inverting `P`.";
    calculus.step("Dorn's form", reason, [("h(z)", &block.function.body)]);
    Conjugate::of(&(build::apply(block.function.clone(), point, Some(multiplier)) * factor))
}
