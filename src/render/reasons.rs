//! The reasons behind a verdict, in words.

use super::document::and_list;
use crate::check::{Attainment, Optimum, Strength, Theorem, Verdict};
use crate::expr::Sense;

pub(super) fn strength(strength: Strength) -> &'static str {
    match strength {
        Strength::Holds => "holds",
        Strength::Fails => "fails",
        Strength::Unknown => "unknown",
    }
}

/// The theorem's name, and what it says of this problem.
pub(super) fn theorem(verdict: &Verdict) -> (&'static str, &'static str) {
    match verdict.theorem {
        Theorem::Polyhedral => (
            "polyhedrality",
            "The problem is convex and feasible, and its constraints and domains are polyhedra, so it needs no \
             strictly feasible point.",
        ),
        Theorem::FiniteEverywhere => (
            "Fenchel's duality theorem",
            "Every term is convex and finite everywhere, so any point is inside all the domains.",
        ),
        Theorem::Slater => (
            "Slater's condition",
            "The problem is convex, and a feasible point inside the functions' domains satisfies every curved \
             constraint strictly.",
        ),
        Theorem::RelativeInterior => (
            "Fenchel's duality theorem",
            "The problem is convex, its constraints are polyhedral, and a feasible point is in the relative \
             interior of each other domain.",
        ),
        Theorem::Compactness => (
            "compactness",
            "The problem is convex, and the feasible points that beat any given value form a compact set, apart \
             from directions that change no curved function.",
        ),
        Theorem::ConvexQuadratic => (
            "convex quadratics",
            "A feasible problem whose objective and constraints are convex quadratics has no gap.",
        ),
        Theorem::Unbounded => (
            "weak duality",
            "One of the two problems is unbounded, so the other is infeasible and has the same infinite value.",
        ),
        Theorem::MatchingPair => (
            "a matching pair",
            "A feasible point of each problem has the same value, so by weak duality both are optimal.",
        ),
        Theorem::SLemma => (
            "the S-lemma",
            "A quadratic problem with at most one inequality, which is strict at some point, has no gap even when \
             it is not convex.",
        ),
        Theorem::EqualOnFaces => (
            "facial reduction",
            "No constraint qualification holds, but each problem was solved on the face that holds its feasible \
             set, and the optima agree.",
        ),
        Theorem::GapOnFaces if verdict.primal.value.is_infinite() && verdict.dual.value.is_infinite() => {
            ("infeasibility", "Neither problem has a feasible point.")
        }
        Theorem::GapOnFaces => (
            "facial reduction",
            "No constraint qualification holds. Each problem was solved on the face that holds its feasible set, \
             and the optima differ.",
        ),
        Theorem::EqualBySearch => (
            "a global search",
            "The problem is not convex, but a search found a feasible point that reaches the dual optimum.",
        ),
        Theorem::GapBySearch => (
            "a global search",
            "The problem is not convex, and a search of all its cases shows that no feasible point reaches the dual \
             optimum.",
        ),
        Theorem::Disagreement => (
            "none",
            "The computed values contradict the theory, so neither is trusted. The problem may be too badly scaled \
             to solve.",
        ),
        Theorem::Unsettled => (
            "none",
            "No strictly feasible point was found, compactness could not be shown, and facial reduction did not \
             settle both optima.",
        ),
        Theorem::SearchUnfinished => (
            "none",
            "The problem is not convex. No point was found that matches the dual optimum, and the search of its \
             cases did not finish.",
        ),
    }
}

/// Where the feasible set of the "primal" or the "dual" lies, if that is a proper face or nowhere.
fn face(side: &str, optimum: &Optimum, worst: f64) -> Option<String> {
    if optimum.is_settled && optimum.value == worst {
        return Some(format!("The {side} is infeasible."));
    }
    let quoted = |items: Vec<String>| and_list(items.into_iter().map(|item| format!("`{item}`")));
    let equations = match &optimum.face[..] {
        [] => String::new(),
        all => format!(": every feasible point has {}", quoted(all.iter().map(ToString::to_string).collect())),
    };
    let cramped = quoted(optimum.cramped.clone());
    (!cramped.is_empty()).then(|| format!("The {side} has no feasible point strictly inside {cramped}{equations}."))
}

/// The whole reason, as sentences.
pub(super) fn reason(verdict: &Verdict) -> String {
    let worst = if verdict.dual_problem.sense == Sense::Maximize { f64::INFINITY } else { f64::NEG_INFINITY };
    let needs_dual = matches!(verdict.theorem, Theorem::EqualOnFaces | Theorem::GapOnFaces | Theorem::Unsettled);
    let faces = [face("primal", &verdict.primal, worst), face("dual", &verdict.dual, -worst).filter(|_| needs_dual)];
    let is_said = theorem(verdict).0 == "infeasibility";
    let sentences = [theorem(verdict).1.to_owned()].into_iter().chain(faces.into_iter().flatten().filter(|_| !is_said));
    sentences.collect::<Vec<_>>().join(" ")
}

pub(super) fn attainment(attainment: &Attainment) -> &'static str {
    match attainment {
        Attainment::Exhibited => "attained",
        Attainment::Quadratic => "attained, as in any bounded problem of convex quadratics",
        Attainment::Qualified => "attained, by the same theorem",
        Attainment::NoRecession => "attained: good points cannot run off to infinity",
        Attainment::Linearised => "attained: the constraints' tangent planes have multipliers",
        Attainment::Infinite => "not attained: it is infinite",
        Attainment::Improving(_) => "not attained: every feasible point can be improved",
        Attainment::OutOfReach => "not attained: it is approached, and no feasible point has it",
        Attainment::NoMultipliers => "not attained: no multipliers satisfy the KKT conditions",
        Attainment::Unknown => "whether it is attained is unknown",
    }
}
