//! The negative of a smooth dual, with its gradient: what `lbfgs` minimises.

use super::constraints::is_equality;
use super::{curve_of, moved};
use crate::expr::{Expr, build};
use crate::linalg::vector::{dot, norm_inf};
use crate::prox::{Base, Curve, Jet};
use crate::solve::methods::study::{Smoothness, Study, Term, bends};
use crate::solve::methods::{Obstacle, Trouble};
use crate::solve::{Block, Point};
use argmin::core::{CostFunction, Error, Gradient};
use std::cell::{Cell, RefCell};

/// The most points that one line search may try.
const MOST_TRIALS: usize = 60;

pub struct SmoothDual<'a> {
    pub study: &'a Study<'a>,
    /// The terms that the Lagrangian is minimised over.
    g: Vec<&'a Term>,
    /// The places of the blocks that have dual variables.
    dualised: Vec<usize>,
}

/// The negated dual at one point.
#[derive(Clone)]
struct Sample {
    unknowns: Vec<f64>,
    cost: f64,
    gradient: Vec<f64>,
    point: Point,
}

/// Whether the slope tells the point, on the whole line.
fn is_strictly_convex(block: &Block) -> bool {
    let is_bent = matches!(curve_of(block), Some(Curve::Logistic | Curve::Exp | Curve::AbsPower(_)));
    curve_of(block).is_some() && Smoothness::of(block) == Smoothness::Everywhere && (is_bent || bends(block).0 > 0.0)
}

impl<'a> SmoothDual<'a> {
    pub fn new(study: &'a Study<'a>) -> Result<Self, Obstacle> {
        study.require_entries()?;
        let blocks = |term: &'a Term| term.blocks.iter().map(|&place| &study.program.blocks[place]);
        let is_in_g = |term: &&'a Term| {
            let is_bowl = blocks(term).all(|block| matches!(block.function.base, Base::Quadratic(_)));
            let is_whole_matrix =
                blocks(term).all(|block| block.map.entries() == block.offset.len() && block.offset.len() > 1);
            term.inner.is_empty() && !blocks(term).all(is_equality) && (term.is_direct || is_bowl || is_whole_matrix)
        };
        let (g, rest): (Vec<&Term>, Vec<&Term>) = study.terms.iter().partition(is_in_g);
        let is_smooth = |term: &'a Term| {
            term.inner.is_empty() && blocks(term).all(|one| is_equality(one) || is_strictly_convex(one))
        };
        if let Some(term) = rest.iter().find(|term| !is_smooth(term)) {
            return Err(Obstacle(format!("{term} puts a bound or a kink in the dual")));
        }
        let is_entropy = |term: &&'a Term| {
            let covers = |block: &Block| {
                matches!(curve_of(block), Some(Curve::Entropy)) && block.offset.len() == study.start.len()
            };
            term.is_direct && blocks(term).all(covers)
        };
        if study.curvature(&g).least == 0.0 && !g.iter().any(is_entropy) {
            let is_bent = |term: &&&'a Term| blocks(term).any(|block| bends(block).0 > 0.0);
            let is_held = |variable: &&Expr| g.iter().filter(is_bent).any(|term| term.formula.contains(variable));
            let cause = match study.problem.variables.iter().find(|variable| !is_held(variable)) {
                Some(loose) if !g.iter().any(|term| term.formula.contains(loose)) => {
                    format!("no strongly convex term holds `{loose}`")
                }
                _ => format!("`{}` is not strongly convex", build::add(g.iter().map(|term| term.formula.clone()))),
            };
            return Err(Obstacle(format!("{cause}, so the dual is not smooth")));
        }
        Ok(SmoothDual { study, g, dualised: rest.iter().flat_map(|term| term.blocks.iter().copied()).collect() })
    }

    pub fn size(&self) -> usize {
        self.dualised.iter().map(|&place| self.study.program.blocks[place].offset.len()).sum()
    }

    pub fn sum_g(&self) -> Expr {
        build::add(self.g.iter().map(|term| term.formula.clone()))
    }

    fn sample(&self, unknowns: &[f64]) -> Result<Sample, Trouble> {
        let (study, mut rest, mut jets) = (self.study, unknowns.iter(), Vec::new());
        let mut y = study.point(&[]).y;
        for &place in &self.dualised {
            let block = &study.program.blocks[place];
            for (row, &u) in (0..block.offset.len()).zip(&mut rest) {
                let weight = block.function.weights.at(row % block.function.groups);
                let (touch, jet) = match curve_of(block).filter(|_| !is_equality(block)) {
                    Some(curve) => (u, curve.jet(curve.piece_at(u).ok_or(Trouble::Stalled)?, u)),
                    None => (0.0, Jet { value: 0.0, slope: u, curvature: 1.0 }),
                };
                y[place][row] = weight * jet.slope;
                jets.push((touch, weight, jet));
            }
        }
        let pull = study.imbalance(&y);
        let x = study.columns(&study.minimise_terms(&self.g, pull, None, &mut y)?);
        let z: Vec<f64> = self.dualised.iter().flat_map(|&place| study.program.blocks[place].argument(&x)).collect();
        let (mut lagrangian, mut gradient) = (study.tangent(&self.g_functions(), &study.entries(&x)).value, Vec::new());
        for ((touch, weight, jet), z) in jets.into_iter().zip(z) {
            lagrangian += weight * (jet.value + jet.slope * (z - touch));
            gradient.push(weight * jet.curvature * (touch - z));
        }
        Ok(Sample { unknowns: unknowns.to_vec(), cost: -lagrangian, gradient, point: Point { x, y } })
    }

    fn g_functions(&self) -> Vec<&Term> {
        self.g.iter().copied().filter(|term| !term.is_set).collect()
    }

    /// The dual point, with the primal point that minimises the Lagrangian.
    pub fn point(&self, unknowns: &[f64]) -> Result<Point, Trouble> {
        Ok(self.sample(unknowns)?.point)
    }

    /// The cost for one line search, less its value at `centre`.
    pub fn around(&self, centre: &[f64]) -> Result<Near<'_>, Trouble> {
        let centre = self.sample(centre)?;
        Ok(Near { dual: self, last: centre.clone().into(), centre, trials: Cell::new(0) })
    }
}

pub struct Near<'a> {
    dual: &'a SmoothDual<'a>,
    centre: Sample,
    last: RefCell<Sample>,
    trials: Cell<usize>,
}

impl Near<'_> {
    /// The change in the cost from the centre, and the gradient.
    fn at(&self, unknowns: &[f64]) -> Result<(f64, Vec<f64>), Error> {
        let (centre, mut last) = (&self.centre, self.last.borrow_mut());
        if self.trials.replace(self.trials.get() + 1) > 2 * MOST_TRIALS || !norm_inf(unknowns).is_finite() {
            return Err(Error::msg("the line search found no step"));
        }
        let change = moved(unknowns, -1.0, &centre.unknowns);
        if last.unknowns != unknowns {
            match self.dual.sample(unknowns) {
                Ok(sample) if sample.cost.is_finite() => *last = sample,
                // A point too far away to evaluate must look like one that is far uphill.
                _ => {
                    return Ok((dot(&change, &centre.gradient).abs(), moved(&centre.gradient, -4.0, &centre.gradient)));
                }
            }
        }
        // Where the costs cancel, the trapezoid rule has more digits than their difference.
        let (rise, trapezoid) =
            (last.cost - centre.cost, dot(&moved(&last.gradient, 1.0, &centre.gradient), &change) / 2.0);
        let cancels = rise.abs().max(trapezoid.abs()) < 1e-8 * centre.cost.abs();
        Ok((if cancels { trapezoid } else { rise }, last.gradient.clone()))
    }
}

impl CostFunction for Near<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, unknowns: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(unknowns)?.0)
    }
}

impl Gradient for Near<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, unknowns: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(unknowns)?.1)
    }
}
