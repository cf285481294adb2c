//! A problem read as `f + g`: a step along the gradient of `f`, and then the prox of `g`.

use super::resolvent::{Formulas, Resolvent};
use super::{moved, ratio_or_one, symbols};
use crate::expr::{Expr, build};
use crate::linalg::vector::norm2;
use crate::model::Problem;
use crate::solve::Point;
use crate::solve::methods::study::{Curvature, Smoothness, Study, Tangent, Term};
use crate::solve::methods::{Lesson, Obstacle, Trouble};
use crate::solve::structured::on_variables;

pub struct Composite<'a> {
    pub study: &'a Study<'a>,
    /// The terms of `f`, which also holds the affine part of the objective.
    pub f: Vec<&'a Term>,
    pub g: Resolvent<'a>,
    pub curvature: Curvature,
}

/// Refuses a term that has no gradient.
pub fn require_smooth(term: &Term) -> Result<(), Obstacle> {
    match term.smoothness {
        Smoothness::Kinked if term.is_set => Err(Obstacle(format!("a gradient step would not keep to {term}"))),
        Smoothness::Kinked if term.inner.is_empty() => Err(Obstacle(format!("{term} is not differentiable"))),
        Smoothness::Kinked => Err(Obstacle(format!("{term} has a part that is not differentiable"))),
        _ => Ok(()),
    }
}

/// Whether a proximal method takes the prox of a term, and not its gradient.
pub fn needs_prox(term: &Term) -> bool {
    term.smoothness == Smoothness::Kinked || term.smoothness == Smoothness::InsideDomain && term.is_direct
}

impl<'a> Composite<'a> {
    /// With the terms that pass `is_in_g` in `g`.
    pub fn new(study: &'a Study<'a>, is_in_g: impl Fn(&Term) -> bool) -> Result<Self, Obstacle> {
        study.require_entries()?;
        let (g, f): (Vec<&Term>, Vec<&Term>) = study.terms.iter().partition(|term| is_in_g(term));
        if let Some(term) = f.iter().find(|term| !term.is_explicit) {
            return Err(Obstacle(format!("{term} has no formula to differentiate")));
        }
        Ok(Composite { study, g: Resolvent::new(study, g)?, curvature: study.curvature(&f), f })
    }

    pub fn tangent(&self, x: &[f64]) -> Tangent {
        self.study.tangent(&self.f, x)
    }

    /// The first iterate. Where none was given and `f` has no gradient at zero, some plain points are tried.
    pub fn start(&self) -> Result<Vec<f64>, Obstacle> {
        let (study, given) = (self.study, &self.study.start);
        let ones = vec![1.0; given.len()];
        let is_inside = |x: &Vec<f64>| self.tangent(x).is_finite();
        let others = [given, &ones].into_iter().filter(|_| study.settings.start.is_empty());
        let others = others.filter_map(|x| self.g.prox(x, 1.0).ok());
        [given.clone()].into_iter().chain(others).find(is_inside).ok_or_else(|| {
            let term = self.f.iter().find(|term| !study.tangent(&[term], given).is_finite());
            let name = term.map_or_else(|| "the objective".into(), ToString::to_string);
            Obstacle(format!("{name} has no gradient at the start; give a point inside its domain with `--start`"))
        })
    }

    /// Completes a point whose dual has the subgradients of `f` with those of `g` that best balance them.
    pub fn balanced(&self, mut point: Point) -> Point {
        let (study, imbalance) = (self.study, self.study.imbalance(&point.y));
        match self.g.terms[..] {
            [] => {}
            [only] if only.is_direct => {
                for &place in &only.blocks {
                    let Some(part) = on_variables(&study.program.blocks[place]) else { continue };
                    let dual = |row: usize| -imbalance[part.column + row] / part.scale.at(row);
                    point.y[place] = (0..point.y[place].len()).map(dual).collect();
                }
            }
            _ => {
                let (x, gradient) = (study.entries(&point.x), study.spread(&imbalance));
                let step = self.safe_step().unwrap_or_else(|| ratio_or_one(norm2(&x), norm2(&gradient)).min(1e6));
                // If this fails the dual stays incomplete, and the certificate will not accept it.
                let _: Result<_, Trouble> = self.g.solve(&moved(&x, -step, &gradient), step, &mut point.y);
            }
        }
        point
    }

    /// `1/L`
    pub fn safe_step(&self) -> Option<f64> {
        self.curvature.most.map(f64::recip).filter(|step| step.is_normal())
    }

    /// A lesson that names `f` and `g`, with the constants of `f`.
    pub fn lesson(&self) -> Lesson {
        let problem = self.study.problem;
        let mut lesson = named(&self.sum_f(), &build::add(self.g.terms.iter().map(|term| term.formula.clone())));
        if let Some(most) = self.curvature.most {
            lesson.constant(symbols::free_name(problem, "L"), most, "a Lipschitz constant of the gradient of `f`");
        }
        lesson.constant(symbols::free_name(problem, "mu"), self.curvature.least, "a strong convexity constant of `f`");
        lesson
    }

    pub fn sum_f(&self) -> Expr {
        &self.study.affine + build::add(self.f.iter().map(|term| term.formula.clone()))
    }

    /// Adds the updates of a step along the gradient of `f`, from the variables as `from` gives them.
    pub fn describe(&self, lesson: &mut Lesson, from: impl Fn(&Expr) -> Expr) {
        describe(lesson, self.study.problem, &self.sum_f(), self.g.formulas.as_ref(), from);
    }
}

/// A lesson that says what `f` and `g` are.
pub fn named(f: &Expr, g: &Expr) -> Lesson {
    Lesson::new(match g.is_zero() {
        true => format!("It minimises `h`, which is all `f = {f}`."),
        false => format!("It minimises `h = f + g`, with `f = {f}` and `g = {g}`."),
    })
}

/// Adds `x <- prox(x - a*gradient)` for each variable.
pub fn describe(lesson: &mut Lesson, problem: &Problem, f: &Expr, g: Option<&Formulas>, from: impl Fn(&Expr) -> Expr) {
    let step = g.map_or_else(|| symbols::scalar(problem, "a"), |g| g.step.clone());
    // The step is written by hand around the gradient, so that it prints as on a blackboard, not multiplied out.
    let forward = |variable: &Expr| {
        let at = |slope: Expr| problem.variables.iter().fold(slope, |slope, one| slope.replace(one, &from(one)));
        let slope = match symbols::slope(problem, f, variable).map(at) {
            None => format!("gradient_{variable}(f)"),
            Some(slope) if slope.is_zero() => return from(variable).to_string(),
            Some(slope) if slope.terms().len() > 1 => format!("({slope})"),
            Some(slope) if slope.leads_with_minus() => return format!("{} + {step}*{}", from(variable), -slope),
            Some(slope) => slope.to_string(),
        };
        format!("{} - {step}*{slope}", from(variable))
    };
    let Some(g) = g else {
        let forward = symbols::stacked(problem.variables.iter().map(forward));
        lesson.update(symbols::stacked(&problem.variables), format!("prox({step}*g, {forward})"));
        lesson
            .remark("This prox has no closed form, so each iteration solves for it. For a set, it is the projection.");
        return;
    };
    let between = symbols::free_name(problem, "v");
    for (variable, map) in &g.maps {
        let name = if g.maps.len() > 1 { format!("{between}_{variable}") } else { between.clone() };
        let text = map.replace(variable, &Expr::variable_like(&*name, variable)).to_string();
        match symbols::inlined(&text, &name, &forward(variable)) {
            Some(whole) => lesson.update(variable, whole),
            None => lesson.update(name, forward(variable)).update(variable, text),
        };
    }
    if g.maps.len() > 1 {
        lesson.remark("All the gradients are taken before any variable moves.");
    }
}
