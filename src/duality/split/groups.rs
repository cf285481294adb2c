//! Perspectives and functions of rows: one member is lifted, and the blocks that it gives are then generalised.

use super::lift::{Cause, Failure, Lifted, Lifter};
use super::{Block, Origin, Usage};
use crate::atoms::{ENTR, LOG};
use crate::calculus::structure::homogeneity;
use crate::expr::affine::{constant_part, linear_part};
use crate::expr::rows::{self, Sweep};
use crate::expr::{
    Applied, Constraint, Expr, Lambda, Monotone, Over, Relation, Role, Shape, Substitution, Symbol, build, entrywise,
};

impl Lifter<'_> {
    /// Above `sign*scale*function(arg/scale)`.
    pub(super) fn perspective(&mut self, applied: &Applied, sign: i64) -> Lifted {
        let Applied { function, arg, scale } = applied;
        let whole = build::apply(function.clone(), arg.clone(), scale.clone()) * sign;
        let scale = scale.clone().unwrap_or_else(|| 1.into());
        if scale.is_constant() && self.facts.is_positive(&scale) {
            return self.above(&(function.at(&(arg / &scale)) * scale * sign));
        }
        let is_entropy = function.body == -ENTR.of([&function.formal]);
        let is_log = function.body == -LOG.of([&function.formal]);
        match (arg.is_constant(), scale.is_constant()) {
            (true, _) if is_entropy && self.facts.is_nonnegative(arg) => {
                return self.above(&((-ENTR.of([arg]) - arg * LOG.of([&scale])) * sign));
            }
            (_, true) if is_log && self.facts.is_nonnegative(&scale) => {
                return self.above(&((-ENTR.of([&scale]) - &scale * LOG.of([arg])) * sign));
            }
            _ => {}
        }
        // A perspective falls as its scale grows if its function is at most 0 at 0.
        let at_zero = function.at(&Expr::zeros(function.formal.shape())) * sign;
        let falls = if self.facts.knows(&at_zero, Relation::LessEq) { Monotone::Decreasing } else { Monotone::Neither };
        let scale = self.argument(&scale, falls, &whole)?;
        let is_square = function.body == build::total(&function.formal.pow(2));
        let arg = self.argument(arg, if is_square { Monotone::Absolute } else { Monotone::Neither }, &whole)?;
        let shape = if function.over == Over::Entries { Shape::of_all([&arg, &scale]) } else { arg.shape().clone() };
        let unit = Expr::variable_like("z", &arg.broadcast(&shape));
        let before = self.blocks.len();
        let lifted = self
            .nested(|lifter| lifter.above(&(function.at(&unit) * sign)))
            .map_err(|_| Failure::new(&whole, Cause::Curvature))?;
        let homogenised = |affine: &Expr| {
            (linear_part(affine).replace(&unit, &arg.broadcast(&shape)) + constant_part(affine) * &scale)
                .broadcast(affine.shape())
        };
        let mut has_scale = false;
        for block in &mut self.blocks[before..] {
            let needs_none = block.origin != Origin::Function || homogeneity(&block.function.body) == Some(1);
            let own_scale = block.scale.as_ref().map(homogenised).or((!needs_none).then(|| scale.clone()));
            has_scale |= block.scale.is_none() && !needs_none;
            *block = Block::new(
                block.function.clone(),
                homogenised(&block.arg),
                own_scale,
                block.usage.clone(),
                block.origin,
            );
        }
        if !has_scale {
            self.constraint(&Constraint::new(&scale, Relation::GreaterEq, 0), Origin::Set)?;
        }
        Ok(homogenised(&lifted))
    }

    /// Above `sign*function` of each row.
    pub(super) fn by_rows(&mut self, applied: &Applied, sign: i64) -> Lifted {
        let Applied { function, arg, scale } = applied;
        let refusal = || {
            Failure::new(
                &(build::total(&build::apply(function.clone(), arg.clone(), scale.clone())) * sign),
                Cause::Curvature,
            )
        };
        let (index, count) = (Expr::from(Symbol::new("i", Role::Size, Shape::SCALAR)), &arg.shape().rows);
        let one_row = Lambda { over: Over::Whole, ..function.clone() };
        let member =
            build::apply(one_row, rows::row_of(arg, &index), scale.as_ref().map(|scale| rows::row_of(scale, &index)));
        let (variables, blocks) = (self.variables.len(), self.blocks.len());
        let lifted =
            self.nested(|lifter| lifter.above(&(entrywise::inlined(&member) * sign))).map_err(|_| refusal())?;
        let (mut in_row, mut stacked) = (Substitution::default(), Substitution::default());
        for variable in &mut self.variables[variables..] {
            let all = Expr::variable(variable.name(), Shape::new(count.clone(), variable.shape().rows.clone()));
            in_row.insert(variable.clone(), rows::row_of(&all, &index));
            stacked.insert(std::mem::replace(variable, all.clone()), all);
        }
        let sweep = Sweep { index: &index, first: &1.into(), count };
        let all = |expr: &Expr| rows::stack_over(&in_row.apply(expr), &sweep).ok_or_else(refusal);
        for block in &mut self.blocks[blocks..] {
            let arg = all(&block.arg)?;
            let over = if block.function.over == Over::Whole { Over::Rows } else { block.function.over };
            if block.function.over == Over::Rows
                || !block.function.body.is_scalar()
                || block.function.body.contains(&index)
            {
                return Err(refusal());
            }
            let scale = block
                .scale
                .as_ref()
                .map(all)
                .transpose()?
                .map(|scale| if over == Over::Entries { rows::spread(&scale, arg.shape()) } else { scale });
            let usage = match &block.usage {
                Usage::Epigraph(height) => Usage::Epigraph(stacked.apply(height)),
                weighted => weighted.clone(),
            };
            *block = Block::new(Lambda { over, ..block.function.clone() }, arg, scale, usage, block.origin);
        }
        all(&lifted)
    }
}
