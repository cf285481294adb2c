//! ADMM: the quadratic terms stay with `x`, whose update is a linear solve. Each other term gets a copy `z` of its
//! argument, whose update is a prox, and a multiplier that draws the two together.

use super::shared::splitting::{Balance, gram, pieces, prox};
use super::shared::symbols::{self, argmin, scalar, square, stacked};
use super::shared::{moved, scaled};
use super::study::{add_bend, bends, block_slope, written_out};
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::expr::build;
use crate::linalg::factor::Cholesky;
use crate::solve::Point;
use crate::solve::general::conjugate_gradients;

pub static METHOD: Method = Method {
    name: "admm",
    summary: "the alternating direction method of multipliers",
    step: Some("the weight rho, which then stays fixed"),
    takes_start: true,
    begin,
};

/// The most variables for which the linear system is factored.
const MOST_FACTORED: usize = 2000;

struct Admm<'a> {
    study: &'a Study<'a>,
    quadratic: Vec<usize>,
    copied: Vec<usize>,
    copies: Vec<Vec<f64>>,
    balance: Balance,
    factor: Option<Cholesky>,
    point: Point,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let (blocks, point) = (&study.program.blocks, study.point(&study.start));
    let (quadratic, copied): (Vec<usize>, Vec<usize>) =
        (0..blocks.len()).partition(|&place| bends(&blocks[place]).0 == bends(&blocks[place]).1);
    let copies = copied.iter().map(|&place| blocks[place].argument(&point.x)).collect();
    stepwise(Admm { study, quadratic, copied, copies, balance: Balance::new(study.settings.step), factor: None, point })
}

impl Admm<'_> {
    /// The product with the Hessian, in `x`, of the augmented Lagrangian.
    fn hessian(&self, x: &[f64]) -> Vec<f64> {
        let mut image = gram(self.study, &self.copied, self.balance.weight, x);
        let blocks = self.quadratic.iter().map(|&place| &self.study.program.blocks[place]);
        blocks.for_each(|block| add_bend(block, bends(block).0, x, &mut image));
        image
    }

    fn update_quadratic_duals(&mut self) {
        for &place in &self.quadratic {
            let block = &self.study.program.blocks[place];
            self.point.y[place] = block_slope(block, &block.argument(&self.point.x), &[]);
        }
    }

    /// Minimises the augmented Lagrangian in `x`, which one Newton step does.
    fn update_x(&mut self) {
        let size = self.point.x.len();
        if self.factor.is_none() && size <= MOST_FACTORED {
            self.factor = Cholesky::nearly(&written_out(size, &|x| self.hessian(x)));
        }
        self.update_quadratic_duals();
        let mut slopes = self.point.y.clone();
        for (&place, copy) in self.copied.iter().zip(&self.copies) {
            let apart = moved(&self.study.program.blocks[place].argument(&self.point.x), -1.0, copy);
            slopes[place] = moved(&slopes[place], self.balance.weight, &apart);
        }
        let mut precondition = |x: &mut [f64]| self.factor.iter().for_each(|factor| factor.solve(x));
        let (gradient, stop) = (self.study.imbalance(&slopes), (1e-10, if self.factor.is_some() { 2 } else { 200 }));
        let change = conjugate_gradients(&gradient, &mut |x| self.hessian(x), &mut precondition, stop);
        self.point.x = moved(&self.point.x, -1.0, &change);
        self.update_quadratic_duals();
    }
}

impl Iteration for Admm<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        self.update_x();
        let (rho, Point { x, y }) = (self.balance.weight, &mut self.point);
        for (&place, copy) in self.copied.iter().zip(&mut self.copies) {
            let block = &self.study.program.blocks[place];
            let pulled = moved(&block.argument(x), 1.0 / rho, &y[place]);
            *copy = prox(block, pulled.clone(), 1.0 / rho);
            y[place] = scaled(&moved(&pulled, -1.0, copy), rho);
        }
        let multipliers = || self.copied.iter().flat_map(|&place| y[place].clone()).collect();
        if self.balance.review(|| (self.copies.concat(), multipliers())) {
            self.factor = None;
        }
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.study.entries(&self.point.x)
    }

    fn point(&self) -> Point {
        self.point.clone()
    }

    fn step(&self) -> Option<f64> {
        Some(self.balance.weight)
    }

    fn passes(&self) -> usize {
        if self.point.x.len() <= MOST_FACTORED { 5 } else { 200 }
    }

    fn lesson(&self) -> Lesson {
        let problem = self.study.problem;
        let (rho, x) = (scalar(problem, "rho"), stacked(&problem.variables));
        let mut lesson = Lesson::new(format!(
            "The quadratic terms stay with `{x}`, so that its update is a linear solve. Each other term gets a copy \
             of its argument, and a multiplier that is kept divided by `{rho}`."
        ));
        if let Some((copied, kept)) = pieces(self.study, &self.copied) {
            let kept = kept.iter().map(|piece| piece.function.replace(&piece.copy, &piece.arg));
            let pulls =
                copied.iter().map(|piece| &rho * square(&(&piece.arg - &piece.copy + piece.named(problem, "u"))) / 2);
            let objective = &self.study.affine + build::add(kept.chain(pulls));
            lesson.update(&x, argmin(problem, &objective.to_string(), &[]));
            for piece in copied {
                let (z, u) = (&piece.copy, piece.named(problem, "u"));
                lesson
                    .update(z, symbols::prox(problem, &piece.function, z, &rho.pow(-1)).replace(z, &(&piece.arg + &u)));
                lesson.update(&u, format!("{u} + {} - {z}", piece.arg).replace("+ -", "- "));
            }
        } else {
            lesson.setting +=
                " With `q` for the first kind, `f(K*x + b)` for the rest, and the inner functions' values in `x`:";
            lesson.update("x", format!("argmin(q(x) + {rho}/2*sum_squares(K*x + b - z + u) over x)"));
            lesson.update("z", format!("prox(f/{rho}, K*x + b + u)")).update("u", "u + K*x + b - z");
        }
        match self.study.settings.step {
            Some(weight) => lesson.constant(&rho, weight, "the weight, as given"),
            None => lesson.remark(format!(
                "`{rho}` is 1 at first, and is adjusted now and then to suit how far each side moves."
            )),
        };
        lesson.remark(format!("It converges for any `{rho} > 0`, with an error of order `1/k`."));
        lesson
    }
}
