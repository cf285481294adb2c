//! Writing a function in terms of sums, products, smooth atoms and `piecewise`.

use crate::atoms::{EXP, LOG, LOG_SUM_EXP, MAX, MAXIMUM, MIN, MINIMUM, NORM2, POWER, SQRT};
use crate::expr::{Atom, Constraint, Curvature, Expr, Node, Over, Relation, Role, Shape, Substitution, Symbol, build};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// One of an atom's formulas, read once, with a scalar for each argument.
pub(super) struct Template {
    pub formals: Vec<Expr>,
    pub body: Expr,
}

pub(super) fn template(atom: &'static Atom, text: &'static str) -> Option<Rc<Template>> {
    type Known = HashMap<(&'static str, &'static str), Option<Rc<Template>>>;
    thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
    let read = || {
        let role = |place| if place == 0 { Role::Variable } else { Role::Parameter };
        let formal = |(place, (name, _)): (usize, &(&str, _))| Symbol::new(*name, role(place), Shape::SCALAR).into();
        let formals: Vec<Expr> = atom.params.iter().enumerate().map(formal).collect();
        Some(Rc::new(Template { body: atom.formula(text, &formals, &[]).ok()?, formals }))
    };
    KNOWN.with_borrow_mut(|known| known.entry((atom.name, text)).or_insert_with(read).clone())
}

/// One of an entrywise atom's formulas at `args`, which may be arrays.
pub(in crate::calculus) fn instantiate(atom: &'static Atom, text: &'static str, args: &[Expr]) -> Option<Expr> {
    let template = template(atom, text)?;
    Some(template.formals.iter().cloned().zip(args.iter().cloned()).collect::<Substitution>().apply(&template.body))
}

/// Whether the atom has one formula, with a derivative, on all of its domain.
pub(super) fn is_smooth(atom: &Atom) -> bool {
    atom.is_entrywise() && !atom.derivative.is_empty() && !atom.definition.starts_with("piecewise")
}

/// The sign of a smooth atom's infinite value outside its domain.
pub(super) fn sign_outside(atom: &Atom) -> i64 {
    if atom.curvature == Curvature::Convex || atom.name == POWER.name { 1 } else { -1 }
}

/// The same function one step nearer to the basic forms. `None` if it is one of them, or cannot be brought there.
pub(super) fn unfold(expr: &Expr) -> Option<Expr> {
    match expr.node() {
        Node::Indicator(all) if !all.iter().any(Constraint::is_semidefinite) => {
            Some(build::piecewise(vec![(all.clone(), 0.into())]))
        }
        Node::Apply(applied) if applied.function.over == Over::Entries || applied.arg.is_scalar() => {
            let at = |arg: &Expr| applied.function.body.replace(&applied.function.formal, arg);
            let Some(scale) = &applied.scale else { return Some(at(&applied.arg)) };
            let positive = vec![Constraint::new(scale, Relation::Greater, 0)];
            Some(build::piecewise(vec![(positive, scale * at(&(&applied.arg / scale)))]))
        }
        Node::Call(atom, args) if atom.name == POWER.name && !args[1].is_constant() => {
            Some(EXP.of([&(&args[1] * LOG.of([&args[0]]))]))
        }
        Node::Call(atom, args) if atom.is_entrywise() => {
            (!is_smooth(atom)).then(|| instantiate(atom, atom.definition, args))?
        }
        Node::Call(atom, args) => expr.definition().cloned().or_else(|| over_entries(atom, args)),
        _ => None,
    }
}

/// A function of a short list of scalars, such as `max([x, 2*x - 1])`.
fn over_entries(atom: &Atom, args: &[Expr]) -> Option<Expr> {
    let Node::Stack(rows) = args[0].node() else { return None };
    let entries = rows.iter().flatten().map(|entry| entry.is_scalar().then(|| entry.clone()));
    let entries = entries.collect::<Option<Vec<_>>>()?.into_iter();
    match atom.name {
        name if name == MAX.name => entries.reduce(|a, b| MAXIMUM.of([&a, &b])),
        name if name == MIN.name => entries.reduce(|a, b| MINIMUM.of([&a, &b])),
        name if name == NORM2.name => Some(SQRT.of([&build::add(entries.map(|entry| entry.pow(2)))])),
        name if name == LOG_SUM_EXP.name => Some(LOG.of([&build::add(entries.map(|entry| EXP.of([&entry])))])),
        _ => None,
    }
}
