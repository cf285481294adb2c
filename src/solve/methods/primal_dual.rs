//! Chambolle and Pock's method for `g(x) + f(K*x + b)`: a prox step down in `x`, then one up in the dual `y`.

use super::shared::splitting::{Balance, gram, pieces, prox};
use super::shared::symbols::{self, scalar, stacked};
use super::shared::{moved, scaled};
use super::study::largest_eigenvalue;
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::expr::{Expr, affine, build};
use crate::linalg::Weights;
use crate::solve::Point;
use crate::solve::structured::on_variables;

pub static METHOD: Method = Method {
    name: "primal-dual",
    summary: "Chambolle-Pock: prox steps on the primal and the dual in turn",
    step: Some("the primal step, from which the dual step follows"),
    takes_start: true,
    begin,
};

struct PrimalDual<'a> {
    study: &'a Study<'a>,
    /// The blocks of `g`, each with its first column and the number that multiplies its variables.
    g: Vec<(usize, usize, f64)>,
    f: Vec<usize>,
    /// `||K||`
    norm: f64,
    balance: Balance,
    point: Point,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let (blocks, size) = (&study.program.blocks, study.program.cost.len());
    let (mut is_taken, mut g, mut f) = (vec![false; size], Vec::new(), Vec::new());
    for (place, block) in blocks.iter().enumerate() {
        match on_variables(block).map(|part| (part.column..part.column + block.offset.len(), &part.scale)) {
            Some((columns, &Weights::Same(scale))) if !is_taken[columns.clone()].contains(&true) => {
                g.push((place, columns.start, scale));
                is_taken[columns].fill(true);
            }
            _ => f.push(place),
        }
    }
    let square = largest_eigenvalue(size, &|x| gram(study, &f, 1.0, x));
    let norm = if square > 0.0 { square.sqrt() } else { 1.0 };
    let balance = Balance::new(study.settings.step.map(|step| 1.0 / (step * norm)));
    stepwise(PrimalDual { study, g, f, norm, balance, point: study.point(&study.start) })
}

impl PrimalDual<'_> {
    /// The primal step and the dual step, whose product must be below `1/||K||^2`.
    fn steps(&self) -> (f64, f64) {
        (1.0 / (self.balance.weight * self.norm), 0.99 * self.balance.weight / self.norm)
    }
}

impl Iteration for PrimalDual<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        let ((tau, sigma), blocks, Point { x, y }) = (self.steps(), &self.study.program.blocks, &mut self.point);
        self.g.iter().for_each(|&(place, ..)| y[place].fill(0.0));
        let mut next = moved(x, -tau, &self.study.imbalance(y));
        for &(place, column, scale) in &self.g {
            let (z, step) = (blocks[place].argument(&next), tau * scale * scale);
            let touch = prox(&blocks[place], z.clone(), step);
            y[place] = scaled(&moved(&z, -1.0, &touch), 1.0 / step);
            let own = scaled(&moved(&touch, -1.0, &blocks[place].offset), 1.0 / scale);
            next[column..][..own.len()].copy_from_slice(&own);
        }
        let ahead = moved(&scaled(&next, 2.0), -1.0, x);
        for &place in &self.f {
            // Moreau's identity gives the prox of the conjugate.
            let z = moved(&blocks[place].argument(&ahead), 1.0 / sigma, &y[place]);
            y[place] = scaled(&moved(&z, -1.0, &prox(&blocks[place], z.clone(), 1.0 / sigma)), sigma);
        }
        *x = next;
        self.balance.review(|| (x.clone(), self.f.iter().flat_map(|&place| y[place].clone()).collect()));
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.study.entries(&self.point.x)
    }

    fn point(&self) -> Point {
        self.point.clone()
    }

    fn step(&self) -> Option<f64> {
        Some(self.steps().0)
    }

    fn lesson(&self) -> Lesson {
        let problem = self.study.problem;
        let (tau, sigma) = (scalar(problem, "tau"), scalar(problem, "sigma"));
        let mut lesson =
            Lesson::new("It reads the objective as `g(x) + f(K*x + b)`, with a dual variable for each term of `f`.");
        if let Some((f, g)) = pieces(self.study, &self.f) {
            let duals: Vec<Expr> = f.iter().map(|piece| piece.named(problem, "y")).collect();
            for x in &problem.variables {
                let own = g.iter().filter(|piece| piece.arg.contains(x));
                let own = build::add(own.map(|piece| piece.function.replace(&piece.copy, &piece.arg)));
                let pulls = f.iter().zip(&duals).map(|(piece, y)| affine::coefficient(&piece.arg, y, x));
                let forward = x - &tau * (affine::coefficient(&self.study.affine, &1.into(), x) + build::add(pulls));
                lesson.update(x, symbols::prox(problem, &own, x, &tau).replace(x, &forward));
            }
            for (piece, y) in f.iter().zip(&duals) {
                let ahead = problem.variables.iter().fold(piece.arg.clone(), |arg, x| {
                    arg.replace(x, &(x * 2 - Expr::variable_like(format!("{x}_old"), x)))
                });
                let touch = symbols::prox(problem, &piece.function, &piece.copy, &sigma.pow(-1));
                lesson.update(&piece.copy, ahead + y / &sigma).update(y, &sigma * (&piece.copy - touch));
            }
        } else {
            let x = stacked(&problem.variables);
            lesson.update(&x, format!("prox({tau}*g, {x} - {tau}*K'*y)"));
            lesson.update("z", format!("K*(2*{x} - old({x})) + b + y/{sigma}"));
            lesson.update("y", format!("{sigma}*(z - prox(f/{sigma}, z))"));
        }
        lesson.constant("sigma_max(K)", self.norm, "the norm of the matrix");
        lesson.constant(&tau, self.steps().0, "the primal step").constant(&sigma, self.steps().1, "the dual step");
        lesson.remark(format!(
            "Since `{tau}*{sigma}*sigma_max(K)^2 < 1`, the gap of the averaged iterates falls as `1/k`."
        ));
        if self.study.settings.step.is_none() {
            lesson.remark(
                "Now and then one step is lengthened and the other shortened, to suit how far each side moves.",
            );
        }
        lesson
    }
}
