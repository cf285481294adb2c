//! Which expressions are plainly differentiable, whether or not they are convex.

use crate::expr::{Expr, Node};

/// Whether `f` is made only of parts that are differentiable inside their domains.
pub fn is_smooth(f: &Expr) -> bool {
    match f.node() {
        _ if f.is_constant() => true,
        Node::Call(atom, args) => match atom.name {
            "huber" | "inv_pos" | "log_det" | "log_sum_exp" | "quad_form" => is_smooth(&args[0]),
            _ if atom.derivative.is_empty() => f.definition().is_some_and(is_smooth),
            _ => !atom.definition.starts_with("piecewise") && args.iter().all(is_smooth),
        },
        Node::Product(_, factors) => factors.iter().all(|(base, power)| match base.node() {
            // Squaring flattens these kinks.
            Node::Call(atom, args) if *power > 1 && matches!(atom.name, "abs" | "pos" | "neg" | "hinge") => {
                is_smooth(&args[0])
            }
            _ => is_smooth(base),
        }),
        Node::Apply(applied) => is_smooth(&applied.function.body) && is_smooth(&applied.arg) && applied.scale.is_none(),
        Node::Piecewise(_) | Node::Indicator(_) | Node::Extremum(_) | Node::Unspecified(..) => false,
        node => {
            let mut all = true;
            node.for_each_child(&mut |child| all = all && is_smooth(child));
            all
        }
    }
}
