//! The scalar engine, against a search over a grid that knows nothing of pieces or derivatives.

mod formulas;
mod laws;
mod numeric;

use fenchel::calculus::{Calculus, scalar};
use fenchel::expr::{
    Assumption, Constraint, Evaluator, Expr, Facts, Lambda, Over, Relation, Role, Shape, Symbol, Value,
};
use fenchel::model::{Formula, Inputs, Point};

/// A function of the scalar `x`.
struct Function {
    formula: Formula,
    lambda: Lambda,
}

/// A result in one variable, with what it rests on.
struct Derived {
    variable: Expr,
    body: Expr,
    assumptions: Vec<Assumption>,
}

impl Function {
    fn read(text: &str) -> Self {
        let formula = Formula::read(text, "x", Point::read("1").ok().as_ref(), &Inputs::default());
        let formula = formula.unwrap_or_else(|errors| panic!("{text}: {}", errors[0].message));
        Self { lambda: Lambda::new(&formula.variable, formula.body.clone(), Over::Entries), formula }
    }

    fn facts(&self) -> Facts {
        self.formula.facts.clone()
    }

    fn conjugate(&self) -> Option<Derived> {
        conjugate(&self.lambda, &Expr::variable("y", Shape::SCALAR), &self.facts())
    }

    fn prox(&self, step: &Expr) -> Option<Derived> {
        let mut facts = self.facts();
        facts.assume(&Constraint::new(step, Relation::Greater, 0));
        let body = scalar::prox(&self.lambda, step, &Calculus::new(&facts))?;
        Some(Derived { variable: self.lambda.formal.clone(), body, assumptions: facts.assumptions() })
    }

    /// The value, with `inf` for whatever is outside the domain.
    fn value(&self, x: f64, parameters: &Evaluator<'_>) -> f64 {
        Some(value(&self.lambda.body, &self.lambda.formal, x, parameters))
            .filter(|value| value.is_finite())
            .unwrap_or(f64::INFINITY)
    }
}

impl Derived {
    fn value(&self, at: f64, parameters: &Evaluator<'_>) -> f64 {
        value(&self.body, &self.variable, at, parameters)
    }

    fn conjugate(&self, variable: &Expr, facts: &Facts) -> Option<Derived> {
        conjugate(&Lambda::new(&self.variable, self.body.clone(), Over::Entries), variable, facts)
    }

    fn applies(&self, parameters: &Evaluator<'_>) -> bool {
        let holds = |one: &Assumption| matches!(one, Assumption::Holds(claim) if parameters.admits(claim).unwrap());
        self.assumptions.iter().all(holds)
    }
}

fn conjugate(f: &Lambda, variable: &Expr, facts: &Facts) -> Option<Derived> {
    let body = scalar::conjugate(f, variable, &Calculus::new(facts))?.whole();
    Some(Derived { variable: variable.clone(), body, assumptions: facts.assumptions() })
}

fn value(body: &Expr, variable: &Expr, at: f64, parameters: &Evaluator<'_>) -> f64 {
    let mut evaluator = parameters.with_same_parameters();
    evaluator.bind(variable, Value::Scalar(at));
    evaluator.scalar(body).unwrap()
}

fn symbolic_step() -> Expr {
    Symbol::new("t", Role::Parameter, Shape::SCALAR).into()
}

/// The least value of `f` from `-reach` to `reach`: each dip of a grid, narrowed down by finer grids.
fn least_on_grid(f: &dyn Fn(f64) -> f64, reach: f64) -> f64 {
    let spacing = 1.0 / 16.0;
    let count = (2.0 * reach / spacing) as usize;
    let place = |index: usize| index as f64 * spacing - reach;
    let values: Vec<f64> = (0..=count).map(|index| f(place(index))).collect();
    let is_dip = |&index: &usize| {
        let (before, after) = (values[index.saturating_sub(1)], values[(index + 1).min(count)]);
        values[index].is_finite() && (index == 0 || values[index] < before) && values[index] <= after
    };
    let narrowed = |index: usize| {
        let zoom = |(least, centre): (f64, f64), level: i32| {
            let points = [-1.0, -0.5, 0.5, 1.0].map(|offset| centre + offset * spacing * 0.5f64.powi(level));
            points
                .into_iter()
                .map(|x| (f(x), x))
                .fold((least, centre), |best, next| if next.0 < best.0 { next } else { best })
        };
        (0..32).fold((values[index], place(index)), zoom).0
    };
    // Next to a jump, the least value need not be at a dip of the grid.
    let is_by_jump = |&index: &usize| {
        (1..count).contains(&index) && {
            let bend = values[index - 1] - 2.0 * values[index] + values[index + 1];
            values[index].is_finite() && bend.abs() > 0.1
        }
    };
    (0..=count).filter(|index| is_dip(index) || is_by_jump(index)).map(narrowed).fold(f64::INFINITY, f64::min)
}

fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-7 * (1.0 + a.abs().min(b.abs()))
}
