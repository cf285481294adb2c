//! The usual mistakes, each as the small change that would undo it.

use crate::atoms::{INV, NORM_INF, NORM_P, NORM2, POS};
use crate::expr::{Expr, Linear, Node, Number, Role, build};

/// Larger answers have too many neighbours to try.
const LARGEST: usize = 150;

/// A kind of slip, the likeliest explanation first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Norm,
    Half,
    Sign,
    Parameter,
    Inverse,
    PositivePart,
}

/// An answer with one part changed.
pub struct Repair {
    pub kind: Kind,
    pub old: Expr,
    pub new: Expr,
    pub whole: Expr,
}

impl Repair {
    /// The slip that this undoes, in words.
    pub fn slip(&self) -> String {
        let name = match self.kind {
            Kind::Norm => "the wrong dual norm",
            Kind::Half if self.new == &self.old * 2 => "a factor of 2 is missing",
            Kind::Half => "a factor of 1/2 is missing",
            Kind::Sign => "a sign is wrong",
            Kind::Parameter => "a parameter is in the wrong place",
            Kind::Inverse => "an inverse or a transpose is wrong",
            Kind::PositivePart => "a positive part is missing",
        };
        format!("{name}: `{}` should be `{}`", self.old, self.new)
    }
}

/// The scalar parameters in `expr`.
pub fn weights(expr: &Expr) -> Vec<Expr> {
    let mut found = Vec::new();
    expr.any(&mut |part| {
        let is_weight = part.is_scalar() && part.as_symbol().is_some_and(|symbol| symbol.role == Role::Parameter);
        found.extend((is_weight && !found.contains(part)).then(|| part.clone()));
        false
    });
    found
}

/// The norms that could have been meant in place of `part`.
fn other_norms(part: &Expr) -> Vec<Expr> {
    let of_magnitudes = || part.operand_of(&Linear::Total)?.args_of(&crate::atoms::ABS);
    let Some(args) =
        [&NORM2, &NORM_INF, &NORM_P].into_iter().find_map(|norm| part.args_of(norm)).or_else(of_magnitudes)
    else {
        return Vec::new();
    };
    let z = &args[0];
    let dual = args.get(1).map(|order| NORM_P.of([z, &(order / (order - 1))]));
    [build::total(&crate::atoms::ABS.of([z])), NORM_INF.of([z]), NORM2.of([z])].into_iter().chain(dual).collect()
}

/// What could have been meant in place of `part`.
fn changes(part: &Expr, weights: &[Expr]) -> Vec<(Kind, Expr)> {
    let mut changes: Vec<_> = other_norms(part).into_iter().map(|norm| (Kind::Norm, norm)).collect();
    if part.as_set().is_some() {
        return changes;
    }
    changes.extend([(Kind::Half, part.scaled(Number::fraction(1, 2))), (Kind::Half, part * 2), (Kind::Sign, -part)]);
    for weight in weights {
        changes.extend([-1, 1, -2, 2].map(|power| (Kind::Parameter, part * weight.pow(power))));
        changes.extend(weights.contains(part).then(|| (Kind::Parameter, weight.clone())));
    }
    if part.is_constant() && part.shape().is_matrix() && part.shape().is_square() {
        let inverse = part.args_of(&INV).map_or_else(|| INV.of([part]), |args| args[0].clone());
        changes.extend([(Kind::Inverse, inverse), (Kind::Inverse, build::transpose(part))]);
    }
    if matches!(part.node(), Node::Add(_)) && !part.is_constant() {
        changes.push((Kind::PositivePart, POS.of([part])));
    }
    changes
}

/// Every change of one part, from the outside in.
fn at_each_part(expr: &Expr, weights: &[Expr]) -> Vec<Repair> {
    let own = |(kind, new): (Kind, Expr)| Repair { kind, old: expr.clone(), whole: new.clone(), new };
    let mut repairs: Vec<Repair> = changes(expr, weights).into_iter().map(own).collect();
    let mut children = Vec::new();
    match expr.node() {
        Node::Linear(_, operand) => children.push(operand),
        Node::Call(..) if expr.definition().is_some() => {}
        Node::Extremum(_) => {}
        node => node.for_each_child(&mut |child| children.push(child)),
    }
    for child in children {
        let within =
            |new: &Expr| expr.map_children(&mut |other| if other == child { new.clone() } else { other.clone() });
        repairs.extend(
            at_each_part(child, weights).into_iter().map(|inner| Repair { whole: within(&inner.whole), ..inner }),
        );
    }
    repairs
}

/// The expressions that one slip would turn into `expr`. `weights` are the question's scalar parameters.
pub fn repairs(expr: &Expr, weights: &[Expr]) -> Vec<Repair> {
    if expr.size() > LARGEST {
        return Vec::new();
    }
    let mut repairs = at_each_part(expr, weights);
    let mut everywhere =
        |kind, old: &Expr, new: Expr, whole| repairs.push(Repair { kind, old: old.clone(), new, whole });
    expr.variables()
        .iter()
        .for_each(|variable| everywhere(Kind::Sign, variable, -variable, expr.replace(variable, &-variable)));
    for (first, second) in weights.iter().flat_map(|first| weights.iter().map(move |second| (first, second))) {
        let (new, back) =
            if first == second { (first.pow(-1), first.pow(-1)) } else { (second.clone(), first.clone()) };
        let swap: crate::expr::Substitution =
            [(first.clone(), new.clone()), (second.clone(), back)].into_iter().collect();
        everywhere(Kind::Parameter, first, new, swap.apply(expr));
    }
    // Of two changes with one result, the smaller says it better.
    repairs.sort_by_key(|repair| {
        (
            repair.kind,
            repair.new.size() > repair.old.size() + 2,
            !repair.old.is_scalar(),
            repair.old.is_variable(),
            repair.old.size(),
        )
    });
    let mut seen = std::collections::HashSet::from([expr.clone()]);
    repairs.retain(|repair| seen.insert(repair.whole.clone()));
    repairs
}

/// The slip of an answer that is right once `shift` is added to it.
pub fn constant(shift: f64) -> String {
    let size = crate::expr::decimal(super::points::rounded(&[shift.abs()], 6)[0]);
    format!("a constant is wrong: the answer is too {} by {size}", if shift > 0.0 { "small" } else { "large" })
}
