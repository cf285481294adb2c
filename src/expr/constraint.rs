//! One comparison between two expressions.

use super::{Expr, Relation, Shape};

#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub lhs: Expr,
    pub relation: Relation,
    pub rhs: Expr,
}

impl Constraint {
    pub fn new(lhs: impl Into<Expr>, relation: Relation, rhs: impl Into<Expr>) -> Self {
        Self { lhs: lhs.into(), relation, rhs: rhs.into() }
    }

    pub fn shape(&self) -> Shape {
        Shape::of_all([&self.lhs, &self.rhs])
    }

    /// The same comparison, read from the right.
    pub fn mirrored(&self) -> Self {
        let relation = match self.relation {
            Relation::Less => Relation::Greater,
            Relation::LessEq => Relation::GreaterEq,
            Relation::GreaterEq => Relation::LessEq,
            Relation::Greater => Relation::Less,
            Relation::SuccEq => Relation::PrecEq,
            Relation::PrecEq => Relation::SuccEq,
            same @ (Relation::Equal | Relation::NotEqual) => same,
        };
        Self::new(&self.rhs, relation, &self.lhs)
    }

    /// Whether the left side is the larger one.
    pub fn is_descending(&self) -> bool {
        matches!(self.relation, Relation::GreaterEq | Relation::Greater | Relation::SuccEq)
    }

    /// The same comparison with its smaller side first.
    pub fn ascending(&self) -> Self {
        if self.is_descending() { self.mirrored() } else { self.clone() }
    }

    /// The smaller side minus the larger, which is what a multiplier multiplies.
    pub fn excess(&self) -> Expr {
        if self.is_descending() { &self.rhs - &self.lhs } else { &self.lhs - &self.rhs }
    }

    pub fn is_semidefinite(&self) -> bool {
        matches!(self.relation, Relation::SuccEq | Relation::PrecEq)
    }

    pub fn is_constant(&self) -> bool {
        self.lhs.is_constant() && self.rhs.is_constant()
    }

    pub fn is_affine(&self) -> bool {
        self.lhs.is_affine() && self.rhs.is_affine()
    }

    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Self {
        Self::new(change(&self.lhs), self.relation, change(&self.rhs))
    }
}

impl Constraint {
    /// As a person would write it: no common factor, no leading minus sign, and the variables on the left.
    pub fn balanced(&self) -> Self {
        let difference = &self.lhs - &self.rhs;
        let (content, varying) = (difference.split_content().0.abs(), difference.partition(Expr::is_constant).1);
        let is_common = !content.is_zero() && (varying.is_zero() || varying.split_content().0.abs() == content);
        let difference = if is_common { difference.scaled(content.recip()) } else { difference };
        let is_main =
            |term: &Expr| if difference.is_constant() { term.as_number().is_none() } else { !term.is_constant() };
        let terms = difference.terms();
        let mains: Vec<&Expr> = terms.iter().filter(|term| is_main(term)).collect();
        // A function of the variables, or a lone variable, is what the constraint is about.
        let subject = mains.iter().find(|term| !term.is_affine()).or(mains.first());
        if subject.is_some_and(|term| term.leads_with_minus())
            && (mains.iter().all(|term| term.leads_with_minus()) || !difference.is_affine())
        {
            return Constraint::new(-difference, self.mirrored().relation, 0).balanced();
        }
        let is_entry = |part: &Expr| {
            matches!(part.node(), super::Node::Symbol(_) | super::Node::Linear(super::Linear::Slice { .. }, _))
        };
        let is_alone = matches!(mains[..], [only] if is_entry(&only.split_coefficient().1));
        let stays = |term: &Expr| match () {
            _ if !difference.is_affine() => !term.is_affine() && !term.leads_with_minus(),
            _ if is_alone => is_main(term),
            _ => !term.leads_with_minus(),
        };
        let (mut left, moved) = difference.partition(stays);
        if left.is_constant() && !difference.is_constant() {
            left = difference.partition(is_main).0;
            return Constraint::new(&left, self.relation, (&left - difference).narrowed());
        }
        let (first, last) = left.partition(is_main);
        let unit = if is_alone { first.split_coefficient().0.abs().recip() } else { super::Number::ONE };
        let (left, right) = ((first + last).scaled(unit), (-moved).scaled(unit).narrowed().positive_first());
        if left.is_scalar() && !right.is_scalar() && !right.is_constant() && difference.is_affine() {
            return Constraint::new(left, self.relation, right).mirrored();
        }
        Constraint::new(left.broadcast(&self.shape()), self.relation, right)
    }
}

impl Expr {
    /// The constraints, if this is an indicator or a multiple of one.
    pub fn as_set(&self) -> Option<&[Constraint]> {
        match self.node() {
            super::Node::Indicator(constraints) => Some(constraints),
            super::Node::Product(_, factors) => factors.iter().find_map(|(base, _)| base.as_set()),
            _ => None,
        }
    }
}
