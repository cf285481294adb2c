//! For methods whose steps are noisy: a loss taken one row at a time, diminishing steps, and averages.

use super::composite::Composite;
use super::{blend, distance, ratio_or_one, scaled, symbols};
use crate::linalg::Sparse;
use crate::linalg::vector::{dot, norm2};
use crate::model::Problem;
use crate::prox::Form;
use crate::solve::methods::study::{Smoothness, Study, Term, bends, slope};
use crate::solve::methods::{Lesson, Obstacle};
use crate::solve::{Block, Point};

/// The term of `f` that is a sum over the most rows of data.
pub struct Samples<'a> {
    pub loss: &'a Term,
    /// The other terms of `f`.
    pub rest: Vec<&'a Term>,
    /// The loss's place among the program's blocks.
    pub place: usize,
    block: &'a Block,
    matrix: Sparse,
    random: fastrand::Rng,
}

impl<'a> Samples<'a> {
    pub fn find(study: &'a Study<'a>) -> Result<&'a Term, Obstacle> {
        let rows = |term: &Term| match term.blocks[..] {
            [place] if study.program.blocks[place].function.form == Form::Plain && !term.is_set => {
                study.program.blocks[place].function.groups
            }
            _ => 0,
        };
        let sums = study.terms.iter().filter(|term| rows(term) > 1 && !term.is_direct && term.is_explicit);
        sums.max_by_key(|term| rows(term)).ok_or_else(|| {
            Obstacle(format!("no term of `{}` is a sum over the rows of a matrix", study.problem.objective))
        })
    }

    pub fn new(composite: &Composite<'a>, loss: &'a Term) -> Self {
        let (study, place) = (composite.study, loss.blocks[0]);
        let rest = composite.f.iter().copied().filter(|term| !std::ptr::eq(*term, loss)).collect();
        let block = &study.program.blocks[place];
        let (matrix, random) =
            (block.map.to_sparse(study.program.cost.len()), fastrand::Rng::with_seed(study.settings.seed));
        Samples { loss, rest, place, block, matrix, random }
    }

    pub fn count(&self) -> usize {
        self.block.function.groups
    }

    /// One sample, uniformly at random.
    pub fn draw(&mut self) -> usize {
        self.random.u64(..self.count() as u64) as usize
    }

    /// Every sample once, in a random order.
    pub fn shuffled(&mut self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.count()).collect();
        self.random.shuffle(&mut order);
        order
    }

    /// Puts the slopes of one sample's loss at the columns `x` into `y`, and adds `factor` times the change in the
    /// sample's gradient to `sum`.
    pub fn refresh(&self, sample: usize, x: &[f64], y: &mut [f64], factor: f64, sum: &mut [f64]) {
        let (function, rows) = (&self.block.function, self.matrix.by_row());
        let z: Vec<f64> = function.places(sample).map(|row| rows.view(row).dot(x) + self.block.offset[row]).collect();
        for (row, slope) in function.places(sample).zip(scaled(&slope(&function.base, &z), function.weights.at(sample)))
        {
            rows.view(row).add_to(sum, factor * (slope - std::mem::replace(&mut y[row], slope)));
        }
    }

    /// The largest Lipschitz constant of one sample's estimate of the gradient of `f`.
    pub fn lipschitz(&self, study: &Study<'_>) -> Option<f64> {
        let (function, rows) = (&self.block.function, self.matrix.by_row());
        let size = |row: usize| dot(rows.lane(row).1, rows.lane(row).1);
        let one = |sample: usize| function.weights.at(sample) * function.places(sample).map(size).sum::<f64>();
        let largest = self.count() as f64 * bends(self.block).1 * (0..self.count()).map(one).fold(0.0, f64::max);
        Some(largest + study.curvature(&self.rest).most?).filter(|lipschitz| lipschitz.is_normal())
    }

    /// About how many passes over the data one pass of steps costs.
    pub fn passes(&self, composite: &Composite<'_>) -> usize {
        let steps = self.count() * (2000 + 20 * composite.study.start.len()) * composite.g.passes();
        1 + steps / composite.study.work()
    }

    /// A lesson that says what `f_i` and `r` are.
    pub fn lesson(&self, composite: &Composite<'_>) -> Lesson {
        let mut lesson = composite.lesson();
        lesson.setting += &format!(
            " The term {} is a sum of one `f_i` for each of {} rows, and `r` is the rest of `f`. An iteration is a \
             pass of that many steps:",
            self.loss,
            self.count()
        );
        lesson
    }

    /// The update of the variables, given the `estimate` of the loss's gradient.
    pub fn describe(&self, composite: &Composite<'_>, lesson: &mut Lesson, estimate: &str) {
        let problem = composite.study.problem;
        let (x, a) = (symbols::stacked(&problem.variables), symbols::free_name(problem, "a"));
        let forward = format!("{x} - {a}*({estimate} + gradient(r))");
        lesson.update(x, if composite.g.terms.is_empty() { forward } else { format!("prox({a}*g, {forward})") });
    }
}

/// The given step, or else the farthest distance travelled over the root of the sum of squared subgradients.
///
/// That rule, "distance over gradients", needs no constants and falls as `1/sqrt(k)`. Strong convexity
/// caps it at `2/(mu*k)`.
pub struct Diminishing {
    given: Option<f64>,
    start: Vec<f64>,
    farthest: f64,
    squares: f64,
    /// The strong convexity constant, and the count of steps times it.
    bend: (f64, f64),
    pub last: f64,
}

impl Diminishing {
    pub fn new(composite: &Composite<'_>, start: &[f64]) -> Self {
        let tangent = composite.tangent(start);
        let farthest = 1e-2 * ratio_or_one(tangent.value.abs(), norm2(&tangent.gradient)).min(1.0 + norm2(start));
        Self {
            given: composite.study.settings.step,
            start: start.to_vec(),
            farthest,
            squares: 0.0,
            bend: (composite.curvature.least, 0.0),
            last: 0.0,
        }
    }

    pub fn next(&mut self, x: &[f64], subgradient: &[f64]) -> f64 {
        self.farthest = self.farthest.max(distance(x, &self.start));
        self.squares += dot(subgradient, subgradient);
        self.bend.1 += self.bend.0;
        self.last =
            self.given.unwrap_or_else(|| ratio_or_one(self.farthest, self.squares.sqrt()).min(2.0 / self.bend.1));
        self.last
    }

    pub fn describe(&self, lesson: &mut Lesson, problem: &Problem) {
        let a = symbols::free_name(problem, "a");
        match self.given {
            Some(step) => lesson.constant(&a, step, "the step, as given").remark(format!(
                "After `k` constant steps, the best value is within `R^2/(2*{a}*k) + {a}*G^2/2` of the least, where \
                 `R` is the distance from the start to a solution and `G` bounds the subgradients. So the error \
                 need not go to zero."
            )),
            None => lesson.remark(format!(
                "The step `{a}` diminishes: it is the farthest distance from the start so far, over the root of the \
                 sum of the squared subgradients, and at most `2/(mu*k)`. The \
                 answer is an average of the iterates, and its error falls \
                 about as `1/sqrt(k)`."
            )),
        };
    }
}

/// A running mean of iterates and of subgradients, which leans to the later ones.
pub struct Average {
    x: Vec<f64>,
    y: Vec<Vec<f64>>,
    count: f64,
}

impl Average {
    pub fn new(study: &Study<'_>, x: &[f64]) -> Self {
        Average { x: x.to_vec(), y: study.point(x).y, count: 0.0 }
    }

    pub fn add(&mut self, x: &[f64], y: &[Vec<f64>]) {
        self.count += 1.0;
        let share = 4.0 / (self.count + 3.0);
        blend(&mut self.x, share, x);
        self.y.iter_mut().zip(y).for_each(|(mean, y)| blend(mean, share, y));
    }

    /// The mean point, or with a given step the `last` iterate. Only a mean of subgradients at a kink can balance.
    pub fn point(&self, composite: &Composite<'_>, last: &[f64]) -> Point {
        let mut point = composite.tangent(if composite.study.settings.step.is_some() { last } else { &self.x }).point;
        for term in composite.f.iter().filter(|term| term.smoothness == Smoothness::Kinked) {
            term.blocks.iter().for_each(|&place| point.y[place].clone_from(&self.y[place]));
        }
        composite.balanced(point)
    }
}
