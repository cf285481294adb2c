//! Facial reduction.
//!
//! The rows and some cuts make a polyhedron around the feasible set. If a cut is an equation all over it, the
//! feasible set lies in that cut's face, which takes the place of its set. This ends at a point inside every set.

use super::cuts::Cut;
use super::interior::Search;
use super::{MOST_EXACT, Model};
use crate::check::exact::{Affine, Hull, Outcome, Quadratic, Rational, Row, float, minimise};
use crate::solve::Options;

/// Up to so many rows and coefficients, exact arithmetic is quicker than a solver.
const SMALL: (usize, usize) = (40, 300);

/// A model on the least face that holds its feasible set.
#[derive(Clone, Debug)]
pub struct Face {
    pub model: Model,
    /// Feasible, and inside every set of `model`.
    pub point: Vec<f64>,
    /// Equations that every feasible point satisfies.
    pub hull: Hull,
    /// The blocks whose sets gave way to a face. With none, the point is a Slater point.
    pub blocks: Vec<usize>,
    /// The first rows, and the cuts in place of their faces.
    tangents: Vec<Row>,
    /// Whether each of those cuts is its set's only supporting hyperplane, at every feasible point.
    pub is_smooth: bool,
}

pub enum Located {
    Face(Box<Face>),
    /// With the equations that were found before the contradiction.
    Empty(Hull),
    Unsettled,
}

impl Face {
    fn whole(model: &Model) -> Self {
        let (point, hull, blocks) = Default::default();
        Face { model: model.clone(), point, hull, blocks, tangents: model.rows.clone(), is_smooth: true }
    }

    /// The model with supporting hyperplanes in place of the sets that have no room inside.
    pub fn linearised(&self) -> Model {
        Model { rows: self.tangents.clone(), ..self.model.clone() }
    }

    /// Adds to the hull the inequalities that hold with equality, and gives a point at which the rest are strict.
    ///
    /// The inner `None` says that there is no point, and the outer that there was too much work.
    fn tighten(&mut self, cuts: &[Vec<Cut>]) -> Option<Option<Vec<Rational>>> {
        let mut hull = self.hull.clone();
        if !self.model.rows.iter().filter(|row| row.is_equation).all(|row| hull.require(&row.form)) {
            return Some(None);
        }
        let own = self.model.rows.iter().filter(|row| !row.is_equation).map(|row| -&row.form);
        let mut slacks: Vec<Affine> = own.chain(cuts.iter().flatten().map(|cut| cut.slack.clone())).collect();
        let (last, margin) = (self.model.unknowns, Affine::unknown(self.model.unknowns));
        loop {
            slacks = slacks.iter().map(|slack| hull.reduced(slack)).filter(|slack| !slack.is_zero()).collect();
            let limits = slacks.iter().map(|slack| Row::order(&margin, slack));
            let rows: Vec<Row> = limits.chain([Row::order(&margin, &Affine::number(1))]).collect();
            let Outcome::Optimal { point, weights } = minimise(&Quadratic::from(-&margin), &rows, last + 1)? else {
                return None;
            };
            if point[last] < Rational::ZERO {
                return Some(None);
            } else if point[last] > Rational::ZERO {
                self.hull = hull;
                return Some(Some(self.hull.completed(point[..last].to_vec())));
            }
            // The multipliers add these slacks up to zero, so each is zero.
            slacks.iter().zip(&weights).filter(|(_, weight)| !weight.is_zero()).for_each(|(slack, _)| {
                hull.require(slack);
            });
        }
    }

    /// Puts faces in place of the sets that have a tight cut, and says whether there were any.
    fn shrink(&mut self, cuts: Vec<Vec<Cut>>) -> bool {
        let before = self.blocks.len();
        for (set, cuts) in std::mem::take(&mut self.model.sets).into_iter().zip(cuts) {
            let tight: Vec<Cut> = cuts.into_iter().filter(|cut| self.hull.reduced(&cut.slack).is_zero()).collect();
            self.model.rows.extend(tight.iter().map(|cut| Row::zero(cut.slack.clone())));
            self.tangents.extend(tight.iter().map(|cut| Row::nonnegative(&cut.slack)));
            let Some(cut) = tight.into_iter().next() else {
                self.model.sets.push(set);
                continue;
            };
            let is_positive = |form: Affine| self.hull.reduced(&form).as_number().is_some_and(|x| *x > Rational::ZERO);
            self.is_smooth &= cut.smooth_where.is_some_and(is_positive);
            self.blocks.push(set.block);
            self.model.rows.extend(cut.face);
            cut.rest.into_iter().for_each(|rest| self.model.add(rest));
        }
        self.blocks.len() > before
    }

    fn reduce(mut self, options: &Options) -> Option<Located> {
        let (mut hint, mut is_far): (Option<Vec<f64>>, bool) = (None, false);
        loop {
            let cuts: Vec<Vec<Cut>> = self.model.sets.iter().map(|set| set.cuts(hint.as_deref())).collect();
            (cuts.iter().map(Vec::len).sum::<usize>() <= MOST_EXACT.0).then_some(())?;
            let Some(point) = self.tighten(&cuts)? else {
                // Rounded data can part two sets that touch.
                return (!self.model.is_rounded).then_some(Located::Empty(self.hull));
            };
            if self.shrink(cuts) {
                (hint, is_far) = (None, false);
                continue;
            }
            let found = match hint {
                _ if self.model.is_inside(&point) => Search::Inside(point.iter().map(float).collect()),
                Some(_) => return is_far.then_some(Located::Empty(self.hull)),
                None => self.model.search_exactly(&self.hull, options),
            };
            match found {
                Search::Inside(point) => return Some(Located::Face(Box::new(Face { point, ..self }))),
                Search::Empty => return Some(Located::Empty(self.hull)),
                Search::Near { point, is_short } => (hint, is_far) = (Some(point), is_short),
                Search::Failed => return None,
            }
        }
    }
}

impl Model {
    /// Finds the face that holds the feasible set, or that there is no feasible point.
    pub fn locate(&self, options: &Options) -> Located {
        if self.is_rounded || !self.is_within(SMALL) {
            match self.search_roughly(options) {
                Search::Inside(point) => return Located::Face(Box::new(Face { point, ..Face::whole(self) })),
                Search::Empty => return Located::Empty(Hull::default()),
                Search::Near { .. } | Search::Failed => {}
            }
        }
        self.is_within(MOST_EXACT).then(|| Face::whole(self).reduce(options)).flatten().unwrap_or(Located::Unsettled)
    }
}
