//! Indexed sums, families of constraints, and inner problems.

use super::scope::{Read, Scope};
use crate::atoms::{self, MAXIMUM, MINIMUM};
use crate::expr::rows::{Sweep, stack_over};
use crate::expr::{Constraint, Dim, Evaluator, Expr, Extremum, Goal, Role, Sense, Shape, Symbol, build};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{self, Comparison, Declaration, Name, Range};

/// What is read for each value of an index.
enum Swept {
    /// For each thing read, an array with a row for each value, and the shape of one of its members.
    Stacked(Vec<(Expr, Shape)>, Dim),
    /// The things read at each value in turn.
    Unrolled(Vec<Vec<Expr>>),
}

impl Scope {
    /// Reads once with a symbolic index if the results can be written as whole arrays, and otherwise at each value.
    fn sweep(
        &mut self,
        range: &Range,
        may_stack: bool,
        read: &mut dyn FnMut(&mut Self) -> Read<Vec<Expr>>,
    ) -> Read<Swept> {
        let (first, last) = (self.expression(&range.from)?, self.expression(&range.to)?);
        let span = range.from.span.to(range.to.span);
        [&first + 1, last.clone()]
            .iter()
            .try_for_each(|end| Dim::checked(end).map(drop))
            .map_err(|message| Diagnostic::new(message).at(span))?;
        let count = Dim::of(&last - &first + 1);
        let known = Evaluator::new()
            .scalar(&first)
            .ok()
            .zip(count.value())
            .map(|(first, count)| (first.round() as i64, count as i64));
        let mut at = |scope: &mut Self, value: Expr| {
            scope.with_locals(vec![(range.index.text.clone(), value)], |scope| read(scope))
        };
        let index = Expr::from(Symbol::new(&range.index.text, Role::Size, Shape::SCALAR));
        let sweep = Sweep { index: &index, first: &first, count: &count };
        let has_moving_size =
            |expr: &Expr| expr.any(&mut |part| !part.is_scalar() && part.shape().count().contains(&index));
        let stacked = |member: Expr| {
            let rows = match () {
                _ if has_moving_size(&member) => None,
                _ if member.is_scalar() && !member.contains(&index) => Some(member.clone()),
                _ => stack_over(&member, &sweep),
            };
            Some((rows?, member.shape().clone()))
        };
        let symbolic = (may_stack && count.value().is_none_or(|count| count > 1)).then(|| at(self, index.clone()));
        match (
            symbolic.map(|members| members.map(|members| members.into_iter().map(stacked).collect::<Option<Vec<_>>>())),
            known,
        ) {
            (Some(Ok(Some(rows))), known) => {
                // Reading it at both ends checks that every index is in range.
                known
                    .iter()
                    .flat_map(|(first, count)| [*first, first + count - 1])
                    .try_for_each(|end| at(self, end.into()).map(drop))?;
                Ok(Swept::Stacked(rows, count))
            }
            (_, Some((first, count))) => {
                (first..first + count).map(|value| at(self, value.into())).collect::<Read<_>>().map(Swept::Unrolled)
            }
            (Some(Err(error)), None) => Err(error),
            _ => Err(Diagnostic::new(format!(
                "this needs a number for `{count}`, since its terms do not form one array"
            ))
            .help("give the size a value, or index only whole rows, whole columns and single entries")
            .at(span)),
        }
    }

    pub(super) fn indexed(&mut self, name: &Name, body: &ast::Expr, ranges: &[Range]) -> Read<Expr> {
        let Some((range, inner)) = ranges.split_first() else { return self.expression(body) };
        let is_sum = matches!(name.text.as_str(), "sum" | "mean");
        let Some(atom) = atoms::find(&name.text).filter(|_| is_sum || matches!(name.text.as_str(), "max" | "min"))
        else {
            return Err(Diagnostic::new("only `sum`, `mean`, `max` and `min` take an index").at(name.span));
        };
        let mut read = |scope: &mut Self| scope.indexed(name, body, inner).map(|member| vec![member]);
        let mut swept = self.sweep(range, true, &mut read)?;
        if matches!(&swept, Swept::Stacked(rows, _) if !is_sum && !rows[0].1.is_scalar()) {
            swept = self.sweep(range, false, &mut read)?;
        }
        let (sum, count) = match swept {
            Swept::Stacked(mut rows, count) => {
                let (rows, shape) = rows.swap_remove(0);
                let ones = Expr::ones(&Shape::vector(count.clone()));
                match shape.is_scalar() {
                    true => return self.builtin(atom, vec![rows.broadcast(ones.shape())]),
                    false => (build::reshape(&build::matmul([build::transpose(&rows), ones]), &shape), count.expr()),
                }
            }
            Swept::Unrolled(members) => {
                let members: Vec<Expr> = members.into_iter().flatten().collect();
                members
                    .iter()
                    .try_for_each(|member| super::expression::joined("combine", &members[0], member).map(drop))?;
                match members.len() {
                    0 if name.text != "sum" => {
                        return Err(Diagnostic::new(format!("the `{}` of no terms has no value", name.text)));
                    }
                    2.. if !is_sum => {
                        return self.builtin(if name.text == "max" { &MAXIMUM } else { &MINIMUM }, members);
                    }
                    count => (build::add(members), Expr::from(count as i64)),
                }
            }
        };
        Ok(if name.text == "mean" { sum / count } else { sum })
    }

    /// For each sign in the chain, the constraints of the family: one, where its members form an array.
    pub(super) fn family(&mut self, comparison: &Comparison, ranges: &[Range]) -> Read<Vec<Vec<Constraint>>> {
        let Some((range, inner)) = ranges.split_first() else {
            return Ok(self.chain(comparison)?.into_iter().map(|link| vec![link]).collect());
        };
        let mut layouts = Vec::new();
        let may_stack = comparison
            .rest
            .iter()
            .all(|(relation, _)| !matches!(relation, ast::Relation::SuccEq | ast::Relation::PrecEq));
        let swept = self.sweep(range, may_stack, &mut |scope| {
            let links = scope.family(comparison, inner)?;
            let flat = links.iter().flatten().flat_map(|one| [one.lhs.clone(), one.rhs.clone()]).collect();
            layouts.push(links);
            Ok(flat)
        })?;
        let mut family = vec![Vec::new(); comparison.rest.len()];
        match swept {
            Swept::Stacked(rows, _) => {
                let mut sides = rows.into_iter().map(|(rows, _)| rows);
                for (link, members) in layouts.swap_remove(0).into_iter().enumerate() {
                    for one in members {
                        let (Some(lhs), Some(rhs)) = (sides.next(), sides.next()) else { break };
                        let shape = if lhs.shape().is_matrix() { lhs.shape().clone() } else { rhs.shape().clone() };
                        family[link].push(
                            Constraint::new(lhs, one.relation, rhs).map(|side| crate::expr::rows::spread(side, &shape)),
                        );
                    }
                }
            }
            Swept::Unrolled(members) => {
                for links in layouts.split_off(layouts.len() - members.len()) {
                    family.iter_mut().zip(links).for_each(|(all, more)| all.extend(more));
                }
                family.iter_mut().for_each(|members| *members = as_one(std::mem::take(members)));
            }
        }
        Ok(family)
    }

    /// `infimum`, `supremum`, or with no sense `argmin`.
    pub(super) fn extremum(
        &mut self,
        sense: Option<Sense>,
        body: &ast::Expr,
        over: &[Declaration],
        conditions: &[Comparison],
    ) -> Read<Expr> {
        let (mut variables, mut constraints) = (Vec::new(), Vec::new());
        for declaration in over {
            let (variable, bounds) = self.new_variable(declaration)?;
            variables.push(variable);
            constraints.extend(bounds);
        }
        let locals = variables.iter().map(|variable| (variable.name().to_owned(), variable.clone())).collect();
        let (body, conditions) = self.with_locals(locals, |scope| {
            Ok::<_, Diagnostic>((scope.scalar(body, "an inner objective")?, scope.comparisons(conditions)?))
        })?;
        constraints.extend(conditions);
        let goal = match sense {
            Some(Sense::Minimize) => Goal::Infimum,
            Some(Sense::Maximize) => Goal::Supremum,
            None if variables.len() == 1 => Goal::Argmin,
            None => return Err(Diagnostic::new("`argmin` is over one variable")),
        };
        Ok(build::extremum(Extremum { goal, body, variables, constraints }))
    }

    pub(super) fn scalar(&mut self, tree: &ast::Expr, what: &str) -> Read<Expr> {
        let expr = self.expression(tree)?;
        match expr.is_scalar() {
            true => Ok(expr),
            false => Err(Diagnostic::new(format!("{what} must be a scalar, and this is {}", expr.shape()))
                .help("add up its entries with `sum(...)`")
                .at(tree.span)),
        }
    }
}

/// Members of one shape as a single constraint, with a row for each.
fn as_one(members: Vec<Constraint>) -> Vec<Constraint> {
    let Some(first) = members.first().filter(|first| members.len() > 1 && first.shape().is_column()) else {
        return members;
    };
    let rows = |side: fn(&Constraint) -> &Expr| {
        let is_even = members.iter().all(|one| one.shape() == first.shape());
        let row = |one: &Constraint| {
            if is_even {
                build::transpose(&side(one).broadcast(&one.shape()))
            } else {
                side(one).broadcast(&one.shape())
            }
        };
        build::column(members.iter().map(row))
    };
    match members.iter().all(|one| one.shape().is_column()) {
        true => vec![Constraint::new(rows(|one| &one.lhs), first.relation, rows(|one| &one.rhs))],
        false => members,
    }
}
