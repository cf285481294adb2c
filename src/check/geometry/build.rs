//! From a split problem to a model. Its arguments are evaluated exactly, and its functions are those of the engines.

use super::class::is_finite_everywhere;
use super::{Kind, Model, Set};
use crate::check::exact::{Affine, Exact, Rational, Row, float, simple};
use crate::duality::{self, Split, Usage};
use crate::expr::{Expr, Lambda};
use crate::prox::cones::{self, Cone, Cones};
use crate::prox::vector::{LogSumExp, Max, Norm2, NormInf, Spectral};
use crate::prox::{Base, Curve};
use crate::solve::{Block, Lowered};

/// The most coefficients in a model.
const MOST_COEFFICIENTS: usize = 300_000;
/// The largest quadratic form whose squares are completed.
const LARGEST_FORM: usize = 30;

/// A finite number as the fraction that it stands for, or else as it is.
pub fn rational(value: f64) -> Rational {
    simple(value).or_else(|| value.try_into().ok()).unwrap_or_default()
}

/// One group of a block: `weight*scale*f(z/scale)`, in the objective or under a `limit`.
#[derive(Clone)]
struct Group {
    z: Vec<Affine>,
    scale: Affine,
    weight: Rational,
    limit: Option<Affine>,
    block: usize,
}

impl Group {
    fn set(&self, kind: Kind, z: Vec<Affine>, height: &Affine) -> Set {
        let (scale, is_term) = (self.scale.clone(), self.limit.is_none());
        Set { kind, z, scale, height: height.clone(), is_term, block: self.block }
    }
}

impl Model {
    /// The model of a split's convex blocks.
    ///
    /// `None` if it is too large, or holds a function whose domain is not understood.
    pub fn of(split: &Split, lowered: &Lowered) -> Option<Model> {
        let program = &lowered.program;
        (program.blocks.iter().map(|block| block.map.entries()).sum::<usize>() <= MOST_COEFFICIENTS).then_some(())?;
        let exact = Exact::with(&split.variables, Affine::unknown).unwrap_or_default();
        let mut model = Model { unknowns: program.cost.len(), ..Model::default() };
        model.cost = match exact.value(&split.cost).and_then(|cost| cost.forms()?.pop()) {
            Some(cost) => cost,
            None => model.rounded(program.cost.iter().copied().enumerate(), program.constant)?,
        };
        for (place, block) in split.blocks.iter().enumerate().filter(|(_, block)| block.is_convex) {
            let parts = &program.blocks[lowered.places[place].clone()];
            let forms = |expr: &Expr| exact.value(expr)?.forms();
            let (weight, height) = match &block.usage {
                Usage::Weighted(weight) => (forms(weight), None),
                Usage::Epigraph(height) => (Some(vec![Affine::number(1)]), Some(height)),
            };
            let operands: Option<Vec<_>> =
                [&block.arg].into_iter().chain(&block.scale).chain(height).map(forms).collect();
            for (entry, part) in parts.iter().enumerate() {
                let function = &part.function;
                let rounded = if operands.is_none() { model.arguments(part, program.cost.len()) } else { Vec::new() };
                for index in 0..function.groups {
                    let own = entry + index;
                    let mut z: Vec<Affine> = match &operands {
                        Some(operands) => {
                            let z = operands[0].iter().skip(own).step_by(function.groups * parts.len());
                            z.chain(operands[1..].iter().map(|extra| &extra[own % extra.len()])).cloned().collect()
                        }
                        None => match function.places(index).map(|row| rounded[row].clone()).collect() {
                            Some(z) => z,
                            // Only a bound that holds back nothing has a finite value at an infinite argument.
                            None if function.group(index).value(&[part.offset[index]]) == 0.0 => continue,
                            None => return None,
                        },
                    };

                    let limit = function.form.is_epigraph().then(|| z.pop()).flatten();
                    let scale = function.form.is_perspective().then(|| z.pop()).flatten().unwrap_or(Affine::number(1));
                    let stated = weight.as_ref().map(|all| all[own % all.len()].constant.clone());
                    let group = Group { z, scale, weight: Rational::ONE, limit, block: place };
                    model.group(block, &function.base, group, stated, function.weights.at(index))?;
                }
            }
        }
        Some(model)
    }

    fn number(&mut self, value: f64) -> Rational {
        self.is_rounded |= simple(value).is_none();
        rational(value)
    }

    fn rounded(&mut self, terms: impl Iterator<Item = (usize, f64)>, constant: f64) -> Option<Affine> {
        // These numbers were computed, so a zero among them may have been missed.
        self.is_rounded |= !constant.is_infinite();
        let terms = terms.filter(|(_, weight)| *weight != 0.0);
        let terms = terms.map(|(index, weight)| Some((index, weight.try_into().ok()?))).collect::<Option<_>>()?;
        Some(Affine { terms, constant: constant.try_into().ok()? })
    }

    /// The rows of a block of the program. One with an infinite offset has no form.
    pub fn arguments(&mut self, block: &Block, columns: usize) -> Vec<Option<Affine>> {
        let matrix = block.map.to_sparse(columns);
        let row = |(row, offset): (usize, &f64)| {
            let (indices, values) = matrix.by_row().lane(row);
            self.rounded(indices.iter().map(|index| *index as usize).zip(values.iter().copied()), *offset)
        };
        block.offset.iter().enumerate().map(row).collect()
    }

    /// The engines' `weight` is the `stated` one times any factor in the function's body.
    fn group(
        &mut self,
        of: &duality::Block,
        base: &Base,
        group: Group,
        stated: Option<Rational>,
        weight: f64,
    ) -> Option<()> {
        if group.scale.as_number().is_none_or(|scale| *scale < Rational::ZERO) {
            self.rows.push(Row::nonnegative(&group.scale));
        }
        if weight == 0.0 {
            return self.domain(base, &group);
        }
        let squares = matches!(base, Base::Quadratic(_)).then(|| completed(&of.function, &group.z)).flatten();
        let (value, weight) = match (squares, stated) {
            (Some(squares), Some(stated)) => (self.squares(squares, &group), stated),
            (_, stated) => {
                let weight = stated.map(|stated| self.number(weight / float(&stated)) * stated).unwrap_or_else(|| {
                    self.is_rounded = true;
                    rational(weight)
                });
                (self.function(base, &group)?, weight)
            }
        };
        self.charge(&value, &Group { weight, ..group });
        Some(())
    }

    fn charge(&mut self, value: &Affine, group: &Group) {
        match &group.limit {
            Some(limit) => self.rows.push(Row::order(&(value * &group.weight), limit)),
            None => self.cost.add_scaled(&group.weight, value),
        }
    }

    /// A term with no weight leaves the closure of its domain.
    fn domain(&mut self, base: &Base, group: &Group) -> Option<()> {
        let value = match base {
            _ if is_finite_everywhere(base) => Affine::default(),
            Base::Curve(curve) => {
                self.function(&Base::Curve(Curve::interval(curve.domain().0, curve.domain().1)), group)?
            }
            _ => return None,
        };
        self.charge(&value, group);
        Some(())
    }

    /// Requires `curve(z) <= limit`.
    pub fn bound(&mut self, curve: &Curve, z: &Affine, limit: &Affine) -> Option<()> {
        let (scale, limit) = (Affine::number(1), Some(limit.clone()));
        let group = Group { z: vec![z.clone()], scale, weight: Rational::ONE, limit, block: 0 };
        let value = self.function(&Base::Curve(curve.clone()), &group)?;
        self.charge(&value, &group);
        Some(())
    }

    fn squares(&mut self, squares: Vec<(Rational, Affine)>, group: &Group) -> Affine {
        if squares.is_empty() {
            return Affine::default();
        }
        let ((weights, roots), height) = (squares.into_iter().unzip(), self.fresh());
        self.add(group.set(Kind::Squares(weights), roots, &height));
        height
    }

    fn above(&mut self, kind: Kind, z: Vec<Affine>, group: &Group) -> Affine {
        let height = self.fresh();
        self.add(group.set(kind, z, &height));
        height
    }

    /// A form that is at least the function, and can be made equal to it.
    fn function(&mut self, base: &Base, group: &Group) -> Option<Affine> {
        match base {
            Base::Curve(curve) if !matches!(curve, Curve::Quadratic(_)) => {
                let each = group.z.iter().map(|z| self.above(Kind::Curve(curve.clone()), vec![z.clone()], group));
                Some(each.fold(Affine::default(), |sum, height| sum + &height))
            }
            Base::Vector(function) if function.as_spectral().is_some() => {
                self.spectral(base, function.as_spectral()?, group)
            }
            _ => self.in_cones(base, group).or_else(|| {
                is_finite_everywhere(base).then(|| self.above(Kind::Whole(base.clone()), group.z.clone(), group))
            }),
        }
    }

    fn in_cones(&mut self, base: &Base, group: &Group) -> Option<Affine> {
        let width = group.z.len();
        let mut cones = Cones { unknowns: width + 1, constraints: Vec::new() };
        let z: Vec<_> = (0..width).map(cones::Affine::unknown).collect();
        let bound = base.in_cones(&mut cones, &z, &cones::Affine::unknown(width), 1.0)?;
        let mut meanings = [&group.z[..], std::slice::from_ref(&group.scale)].concat();
        meanings.resize_with(cones.unknowns, || self.fresh());
        let read = |model: &mut Model, form: &cones::Affine| {
            let mut sum = Affine::number(model.number(form.constant));
            form.terms.iter().for_each(|(index, weight)| sum.add_scaled(&model.number(*weight), &meanings[*index]));
            sum
        };
        // The cones of these two hold nothing up but the function's value.
        let is_direct = matches!(base, Base::Vector(f) if f.is::<Norm2>() || f.is::<LogSumExp>());
        let is_term = is_direct && group.limit.is_none() && group.scale.as_number().is_some_and(|scale| scale.is_one());
        for (cone, rows) in &cones.constraints {
            let rows: Vec<Affine> = rows.iter().map(|row| read(self, row)).collect();
            let set = |kind, z: &[Affine], scale: &Affine, height: &Affine| Set {
                is_term,
                scale: scale.clone(),
                ..group.set(kind, z.to_vec(), height)
            };
            match cone {
                Cone::Zero => self.rows.extend(rows.into_iter().map(Row::zero)),
                Cone::Nonnegative => self.rows.extend(rows.iter().map(Row::nonnegative)),
                Cone::SecondOrder => self.add(set(Kind::Norm, &rows[1..], &Affine::number(1), &rows[0])),
                Cone::Exponential => self.add(set(Kind::Curve(Curve::Exp), &rows[..1], &rows[1], &rows[2])),
                Cone::Power(share) => {
                    let height = self.fresh();
                    self.rows.extend([Row::order(&height, &rows[2]), Row::order(&height, &-&rows[2])]);
                    self.add(set(Kind::Curve(Curve::Power(*share)), &rows[..1], &rows[1], &height));
                }
            }
        }
        let squares = bound.squares.iter().map(|(weight, root)| (self.number(*weight), read(self, root))).collect();
        Some(self.squares(squares, group) + &read(self, &bound.linear))
    }

    fn spectral(&mut self, base: &Base, of: Spectral<'_>, group: &Group) -> Option<Affine> {
        let Spectral { rows, cols, symmetric, inner } = of;
        let require = |model: &mut Model, order: usize, entry: &dyn Fn(usize, usize) -> Affine, diagonal: &Affine| {
            let at = |(i, j)| if i == j { entry(i, j) + diagonal } else { entry(i, j) };
            let entries = (0..order * order).map(|place| at((place % order, place / order)));
            model.add(Set::semidefinite(entries.collect(), group.block));
        };
        let z = |i: usize, j: usize| group.z[i + j * rows].clone();
        match inner {
            Base::Vector(f) if symmetric && f.is::<Max>() => {
                let height = self.fresh();
                require(self, rows, &|i, j| -&z(i, j), &height);
                return Some(height);
            }
            Base::Vector(f) if !symmetric && f.is::<NormInf>() => {
                let (height, corner) = (self.fresh(), |i: usize, j: usize| i.min(j) < rows && i.max(j) >= rows);
                let entry =
                    |i: usize, j: usize| if corner(i, j) { z(i.min(j), i.max(j) - rows) } else { Affine::default() };
                require(self, rows + cols, &entry, &height);
                return Some(height);
            }
            Base::Curve(curve) if symmetric => {
                for (end, side) in [(curve.domain().0, Rational::ONE), (curve.domain().1, Rational::NEG_ONE)] {
                    if end.is_finite() {
                        let shift = &group.scale * &-(self.number(end) * &side);
                        require(self, rows, &|i, j| &z(i, j) * &side, &shift);
                    }
                }
                if curve.is_indicator() && curve.value(curve.prox(0.0, 0.0)) == 0.0 {
                    return Some(Affine::default());
                }
            }
            _ => is_finite_everywhere(inner).then_some(())?,
        }
        Some(self.above(Kind::Whole(base.clone()), group.z.clone(), group))
    }
}

/// A quadratic function of `z` as a sum of squares with positive weights.
fn completed(function: &Lambda, z: &[Affine]) -> Option<Vec<(Rational, Affine)>> {
    (z.len() <= LARGEST_FORM).then_some(())?;
    let form =
        Exact::with(std::slice::from_ref(&function.formal), Affine::unknown)?.value(&function.body)?.entries.pop()?;
    let in_z = |root: &Affine| Affine::combination(root.terms.iter().map(|(index, weight)| (weight, &z[*index])));
    let squares = form.squares().into_iter();
    squares
        .map(|(weight, root)| (weight > Rational::ZERO && form.line.is_zero()).then(|| (weight, in_z(&root))))
        .collect()
}
