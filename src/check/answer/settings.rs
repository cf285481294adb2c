//! Values for the sizes and the parameters that a question leaves open.

use crate::expr::{Assumption, Constraint, Dim, Evaluator, Expr, Facts, Role, Shape, Structure, Value};
use crate::linalg::Dense;
use crate::model::{Given, Inputs};

/// None is 1 or 2, at which a misplaced parameter or a missing half can hide.
const SIZES: [f64; 12] = [3.0, 5.0, 0.25, 1.5, 4.0, 0.75, 0.1, 2.5, 0.4, 1.25, 12.0, 0.0];
/// The length of the variable in each setting.
const LENGTHS: [usize; 6] = [2, 3, 2, 1, 4, 3];
const TRIES: usize = 300;

/// One choice of all the open sizes and parameters.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    pub sizes: Vec<(Expr, Value)>,
    pub parameters: Vec<(Expr, Value)>,
}

/// The symbols with no value in `exprs`, in their shapes and in the definitions of their parameters.
pub fn open_symbols<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Expr> {
    fn collect(expr: &Expr, found: &mut Vec<Expr>) {
        expr.any(&mut |part| {
            let Some(symbol) = part.as_symbol().filter(|_| !found.contains(part)) else { return false };
            match &symbol.definition {
                Some(definition) if symbol.value.is_none() => collect(definition, found),
                None if symbol.value.is_none() && symbol.role != Role::Variable => found.push(part.clone()),
                _ => {}
            }
            let dims = [&symbol.shape.rows, &symbol.shape.cols].into_iter();
            dims.filter(|dim| dim.value().is_none()).for_each(|dim| collect(&dim.expr(), found));
            false
        });
    }
    let mut found = Vec::new();
    exprs.into_iter().for_each(|expr| collect(expr, &mut found));
    found
}

fn evaluator_with(values: &[(Expr, Value)]) -> Evaluator<'static> {
    let mut evaluator = Evaluator::new();
    values.iter().for_each(|(symbol, value)| evaluator.bind(symbol, value.clone()));
    evaluator
}

impl Setting {
    /// Several settings of `open` that satisfy what is known and assumed. The first size is the variable's.
    pub fn several(open: &[Expr], facts: &Facts, required: &[Constraint], assumptions: &[Assumption]) -> Vec<Setting> {
        let is_size = |one: &&Expr| one.as_symbol().is_some_and(|symbol| symbol.role == Role::Size);
        let (sizes, parameters): (Vec<&Expr>, Vec<&Expr>) = open.iter().partition(is_size);
        let assumed =
            assumptions.iter().filter_map(|one| if let Assumption::Holds(fact) = one { Some(fact) } else { None });
        let conditions: Vec<&Constraint> = required.iter().chain(assumed).collect();
        let is_wide =
            assumptions.iter().any(|one| matches!(one, Assumption::Property(_, what) if what.contains("row")));
        let mut random = fastrand::Rng::with_seed(7);
        let mut setting = |(round, length): (usize, usize)| {
            let size = |(place, size): (usize, &&Expr)| {
                let other = if is_wide { length.max(2) - 1 } else { length + 1 };
                ((*size).clone(), Value::Scalar(if place == 0 { length } else { other } as f64))
            };
            let mut setting = Setting { sizes: sizes.iter().enumerate().map(size).collect(), parameters: Vec::new() };
            (0..TRIES).find_map(|attempt| {
                // The first settings have the plainest numbers, for a counterexample that can be checked by hand.
                let choices = &SIZES[..(2 + 3 * round + attempt / 4).min(SIZES.len() - 1)];
                let draw =
                    |one: &&Expr| Some(((*one).clone(), setting.draw(one, facts, assumptions, choices, &mut random)?));
                setting.parameters = parameters.iter().map(draw).collect::<Option<_>>()?;
                let at = evaluator_with(&[&setting.sizes[..], &setting.parameters].concat());
                conditions.iter().all(|one| at.admits(one) != Ok(false)).then(|| setting.clone())
            })
        };
        let count = if open.is_empty() { 1 } else { LENGTHS.len() };
        LENGTHS.into_iter().enumerate().take(count).filter_map(&mut setting).collect()
    }

    /// The rows and columns of `shape`.
    pub fn sizes_of(&self, shape: &Shape) -> Option<(usize, usize)> {
        let at = evaluator_with(&self.sizes);
        let size =
            |dim: &Dim| dim.value().or_else(|| at.scalar(&dim.expr()).ok().filter(|n| *n >= 1.0).map(|n| n as usize));
        Some((size(&shape.rows)?, size(&shape.cols)?))
    }

    fn draw(
        &self,
        of: &Expr,
        facts: &Facts,
        assumptions: &[Assumption],
        choices: &[f64],
        random: &mut fastrand::Rng,
    ) -> Option<Value> {
        let ((rows, cols), range) = (self.sizes_of(of.shape())?, facts.range(of));
        let assumed = assumptions.iter().filter_map(|one| match one {
            Assumption::Structure(matrix, structure) if matrix == of => Some(*structure),
            _ => None,
        });
        if let Some(structure) = assumed.chain(of.as_symbol()?.structure).max() {
            let root = Dense::from_fn(rows, cols, |_, _| f64::from(random.i8(-1..=2)));
            let definite = || root.tr_mul(&root) + Dense::identity(rows, cols) * 2.0;
            return Some(if structure == Structure::Symmetric { &root + root.transpose() } else { definite() }.into());
        }
        let is_allowed = |value: &f64| range.lower < *value && *value < range.upper;
        let signed =
            |sizes: &[f64]| sizes.iter().flat_map(|size| [*size, -size]).filter(is_allowed).collect::<Vec<f64>>();
        let inside = [range.lower.midpoint(range.upper), range.lower + 1.0, range.upper - 1.0];
        let allowed = [signed(choices), signed(&SIZES), inside.into_iter().filter(|x| x.is_finite()).collect()];
        let allowed = allowed.into_iter().find(|values| !values.is_empty())?;
        Some(Dense::from_fn(rows, cols, |_, _| allowed[random.usize(..allowed.len())]).into())
    }

    /// `inputs` with the parameters' values, and with the sizes if they are `wanted`.
    pub fn inputs(&self, inputs: &Inputs, wants_sizes: bool) -> Inputs {
        let values = self.parameters.iter().chain(self.sizes.iter().filter(|_| wants_sizes));
        let mut inputs = inputs.clone();
        inputs.values.extend(values.map(|(symbol, value)| (symbol.name().to_owned(), Given::Value(value.clone()))));
        inputs
    }

    /// The parameters by name.
    pub fn named(&self) -> impl Iterator<Item = (String, Value)> {
        self.parameters.iter().map(|(symbol, value)| (symbol.name().to_owned(), value.clone()))
    }
}
