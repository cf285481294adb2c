//! The laws of conjugates and prox maps, over every atom in the registry and over random compositions.

mod compositions;
mod registry;

use fenchel::analysis::{self, Derived, Prox};
use fenchel::expr::{Expr, Value};
use fenchel::linalg::Dense;
use fenchel::model::{Formula, Inputs};

const ENTRIES: [f64; 11] = [0.0, 0.0, 0.25, -0.25, 0.7, -0.6, 1.0, -1.0, 1.9, -2.3, 4.0];
const STEPS: [f64; 4] = [0.3, 1.0, 2.0, 5.0];
const TOLERANCE: f64 = 2e-6;

type Checked<T = ()> = Result<T, String>;

fn read(text: &str, variable: &str) -> Checked<Formula> {
    Formula::read(text, variable, None, &Inputs::default()).map_err(|errors| format!("`{text}`: {}", errors[0]))
}

fn random_point(like: &Expr, random: &mut fastrand::Rng) -> Dense {
    let (rows, cols) = like.shape().sizes().unwrap();
    let point = Dense::from_fn(rows, cols, |_, _| ENTRIES[random.usize(..ENTRIES.len())]);
    if like.is_symmetric() { (&point + point.transpose()) / 2.0 } else { point }
}

/// The value at a point that may be just outside the domain, since it came from a numerical prox.
fn near(function: &Expr, variable: &Expr, point: &Dense) -> Checked<f64> {
    let mut evaluator = fenchel::solve::evaluator().tolerant(1.0);
    evaluator.bind(variable, point.clone().into());
    let value =
        evaluator.scalar(function).map_err(|error| format!("`{function}` at {:?}: {error}", point.as_slice()))?;
    Ok(if evaluator.worst().absolute > TOLERANCE { f64::INFINITY } else { value })
}

fn prox(formula: &Formula, step: f64, point: &Dense) -> Checked<Dense> {
    let map = Prox::of(formula, Some(&step.to_string()), true).map_err(|error| error.to_string())?;
    let value: Value =
        map.map.at(&point.clone().into()).map_err(|error| format!("prox `{}`: {error}", map.map.formula))?;
    Ok((*value.dense().unwrap()).clone())
}

fn require_equal(law: &str, left: f64, right: f64) -> Checked {
    let are_equal = left == right || (left - right).abs() <= TOLERANCE * left.abs().min(right.abs()).max(1.0);
    if are_equal { Ok(()) } else { Err(format!("{law}: {left} is not {right}")) }
}

/// A function with its conjugate, both as derived and as read back from print.
struct Pair {
    function: Formula,
    conjugate: Derived,
    printed: Formula,
}

impl Pair {
    fn of(text: &str) -> Checked<Self> {
        let function = read(text, "x")?;
        let conjugate = analysis::conjugate(&function).map_err(|error| error.to_string())?;
        let printed = read(&conjugate.text(&function), "y")?;
        Ok(Self { function, conjugate, printed })
    }

    fn at(&self, x: &Dense) -> Checked<f64> {
        near(&self.function.body, &self.function.variable, x)
    }

    fn conjugate_at(&self, y: &Dense) -> Checked<f64> {
        let value = near(&self.conjugate.formula, &self.conjugate.variable, y)?;
        require_equal("print then parse", near(&self.printed.body, &self.printed.variable, y)?, value).map(|()| value)
    }

    /// Fenchel-Young, with equality at the prox; Moreau's identity; and `f** = f`.
    fn check(&self, is_convex: bool, random: &mut fastrand::Rng) -> Checked {
        let (x, step) = (random_point(&self.function.variable, random), STEPS[random.usize(..STEPS.len())]);
        let place = |error: String| format!("{error}\n  at {:?} with step {step}", x.as_slice());
        let moved = prox(&self.function, step, &x).map_err(place)?;
        let (slope, value) = ((&x - &moved) / step, self.at(&moved).map_err(place)?);
        let cost = |u: &Dense| Ok::<_, String>(step * self.at(u)? + (u - &x).norm_squared() / 2.0);
        for _ in 0..4 {
            let other = random_point(&self.function.variable, random);
            let (near, least) = (&moved + (&other - &moved) * 0.01, cost(&moved)?);
            if !value.is_finite() || cost(&other)?.min(cost(&near)?) < least - TOLERANCE * least.abs().max(1.0) {
                return Err(place(format!("the prox {:?} is not the minimiser", moved.as_slice())));
            }
            if self.conjugate_at(&other).map_err(place)? + value < moved.dot(&other) - TOLERANCE * value.abs().max(1.0)
            {
                return Err(place(format!("Fenchel-Young fails at y = {:?}", other.as_slice())));
            }
        }
        // The slope may be on the edge of the conjugate's domain, where an inner problem has no interior.
        if !is_convex || !self.conjugate.formula.is_closed_form() {
            return Ok(());
        }
        require_equal(
            "Fenchel-Young at the prox",
            value + self.conjugate_at(&slope).map_err(place)?,
            moved.dot(&slope),
        )
        .map_err(place)?;
        // A conjugate that is written through a prox map or a spectrum is convex, but not in a way that the rules can see.
        match prox(&self.printed, 1.0 / step, &(&x / step)) {
            Err(_)
                if self
                    .conjugate
                    .steps
                    .iter()
                    .any(|step| matches!(step.rule, "added quadratic" | "function of a spectrum")) => {}
            dual => require_equal("Moreau's identity", (dual.map_err(place)? - slope).amax(), 0.0).map_err(place)?,
        }
        let twice = analysis::envelope(&self.function).map_err(|error| error.to_string())?;
        if twice.formula.is_closed_form() {
            require_equal("f** = f", near(&twice.formula, &twice.variable, &moved)?, value).map_err(place)?;
            require_equal("f** = f", near(&twice.formula, &twice.variable, &x)?, self.at(&x)?).map_err(place)?;
        }
        Ok(())
    }
}

/// Checks every law for the function in `text`, which declares `x`, at `count` random points.
fn check(text: &str, is_convex: bool, seed: u64, count: usize) -> Checked {
    let pair = Pair::of(text)?;
    let mut random = fastrand::Rng::with_seed(seed);
    let checked = (0..count).try_for_each(|_| pair.check(is_convex, &mut random));
    checked.map_err(|error| format!("`{text}`\n  conjugate: {}\n  {error}", pair.conjugate.formula))
}
