//! Entrywise products and whole powers.

use super::{add, stack};
use crate::expr::{Expr, Node, Number, Role, Shape};

/// `coefficient` times each base to its power.
pub fn product(coefficient: Number, factors: impl IntoIterator<Item = (Expr, i32)>) -> Expr {
    let mut gathered = Gathered { coefficient, factors: Vec::new(), shape: Shape::SCALAR };
    factors.into_iter().for_each(|(base, power)| gathered.push(&base, power));
    while let Some((place, simpler)) = gathered.factors.iter().enumerate().find_map(|(place, (base, power))| {
        let Node::Call(atom, args) = base.node() else { return None };
        (*power != 1).then(|| (atom.raise)(args, *power))?.map(|simpler| (place, simpler))
    }) {
        gathered.factors.remove(place);
        gathered.push(&simpler, 1);
    }
    let Gathered { coefficient, mut factors, shape } = gathered;
    factors.retain(|(_, power)| *power != 0);
    if coefficient.is_zero() {
        // A zero weight leaves a set as it is.
        let set = factors.iter().find(|(base, _)| matches!(base.node(), Node::Indicator(_)));
        return set.map_or_else(|| Expr::zeros(&shape), |(set, _)| set.broadcast(&shape));
    }
    if factors.iter().any(|(base, _)| matches!(base.node(), Node::Indicator(_))) {
        factors.retain(|(base, _)| base.as_symbol().is_none_or(|symbol| symbol.role != Role::Size));
    }
    match factors.as_slice() {
        [] => Expr::filled(coefficient, &shape),
        [(only, 1)] if *only.shape() == shape => only.scaled(coefficient),
        _ => Expr::new(Node::Product(coefficient, factors), shape),
    }
}

struct Gathered {
    coefficient: Number,
    factors: Vec<(Expr, i32)>,
    shape: Shape,
}

impl Gathered {
    fn push(&mut self, base: &Expr, power: i32) {
        if let Some(shape) = self.shape.joined(base.shape()) {
            self.shape = shape;
        }
        let (number, mut base) = match base.node() {
            Node::Number(number) => return self.coefficient = self.coefficient * number.pow(power),
            Node::Product(number, factors) => {
                self.coefficient = self.coefficient * number.pow(power);
                return factors.iter().for_each(|(base, inner)| self.push(base, inner.saturating_mul(power)));
            }
            _ => base.split_content(),
        };
        self.coefficient = self.coefficient * number.pow(power);
        if matches!(base.node(), Node::Add(_)) {
            let has_sums = self.factors.iter().any(|(known, _)| matches!(known.node(), Node::Add(_)));
            let opposite_known = has_sums && self.place(&-&base).is_some();
            if opposite_known || (power % 2 == 0 && base.leads_with_minus() && self.place(&base).is_none()) {
                base = -base;
                self.coefficient = self.coefficient * (-Number::ONE).pow(power % 2);
            }
        }
        match self.place(&base) {
            Some(place) => self.factors[place].1 = self.factors[place].1.saturating_add(power),
            None => self.factors.push((base, power)),
        }
    }

    fn place(&self, base: &Expr) -> Option<usize> {
        self.factors.iter().position(|(known, _)| known == base)
    }
}

impl Expr {
    /// Times a number, which goes into each term of a sum and each block of a stack.
    pub fn scaled(&self, by: Number) -> Expr {
        let product = |number, factors| Expr::new(Node::Product(number, factors), self.shape().clone());
        match self.node() {
            _ if by == Number::ONE => self.clone(),
            Node::Indicator(_) if by.is_negative() => product(-Number::ONE, vec![(self.clone(), 1)]),
            Node::Indicator(_) => self.clone(),
            _ if by.is_zero() => Expr::zeros(self.shape()),
            Node::Number(number) => Expr::filled(*number * by, self.shape()),
            Node::Add(terms) => add(terms.iter().map(|term| term.scaled(by))),
            Node::Stack(rows) => {
                stack(rows.iter().map(|row| row.iter().map(|block| block.scaled(by)).collect()).collect())
            }
            Node::Product(number, factors) => match factors.as_slice() {
                [(only, 1)] if only.shape() == self.shape() => only.scaled(*number * by),
                _ => product(*number * by, factors.clone()),
            },
            _ => product(by, vec![(self.clone(), 1)]),
        }
    }

    /// As a number times whole powers of other things.
    pub fn factors(&self) -> (Number, Vec<(Expr, i32)>) {
        match self.node() {
            Node::Number(number) => (*number, Vec::new()),
            Node::Product(number, factors) => (*number, factors.clone()),
            _ => (Number::ONE, vec![(self.clone(), 1)]),
        }
    }

    /// The literal coefficient, and the rest.
    pub fn split_coefficient(&self) -> (Number, Expr) {
        let shape = self.shape();
        match self.node() {
            Node::Number(number) => (*number, Expr::ones(shape)),
            Node::Product(number, factors) if *number != Number::ONE => match factors.as_slice() {
                [(only, 1)] if only.shape() == shape => (*number, only.clone()),
                _ => (*number, Expr::new(Node::Product(Number::ONE, factors.clone()), shape.clone())),
            },
            _ => (Number::ONE, self.clone()),
        }
    }

    /// The product of the coefficient and the factors that pass `test`, and the product of the rest.
    pub fn split_factors(&self, mut test: impl FnMut(&Expr) -> bool) -> (Expr, Expr) {
        let (number, factors) = self.factors();
        let (passed, rest): (Vec<_>, Vec<_>) = factors.into_iter().partition(|(base, _)| test(base));
        (product(number, passed), product(Number::ONE, rest))
    }

    /// The constant factors, and the rest.
    pub fn split_constant(&self) -> (Expr, Expr) {
        self.split_factors(Expr::is_constant)
    }

    /// The scalar factors, and the rest, which has the shape of the whole.
    pub fn split_scalar(&self) -> (Expr, Expr) {
        let (scalar, rest) = self.split_factors(Expr::is_scalar);
        (scalar, rest.broadcast(self.shape()))
    }

    /// A scalar in every entry of `shape`. Anything else stays as it is.
    pub fn broadcast(&self, shape: &Shape) -> Expr {
        if shape.is_scalar() || !self.is_scalar() { self.clone() } else { self * Expr::ones(shape) }
    }

    /// The scalar that is in every entry, if that is plain from how it is written.
    pub fn uniform(&self) -> Option<Expr> {
        match self.node() {
            _ if self.is_scalar() => Some(self.clone()),
            Node::Number(number) => Some((*number).into()),
            Node::Product(number, factors) if factors.iter().all(|(base, _)| base.is_scalar()) => {
                Some(product(*number, factors.iter().cloned()))
            }
            _ => None,
        }
    }

    /// The scalar in every entry if there is one, and otherwise itself.
    pub fn narrowed(&self) -> Expr {
        self.uniform().unwrap_or_else(|| self.clone())
    }
}
