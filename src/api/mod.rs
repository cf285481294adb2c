//! The short way in: from text and matrices to an answer.

mod answer;
mod arrays;

pub use answer::Answer;

use crate::analysis::{self, Derived, Prox};
use crate::duality::Dual;
use crate::expr::Value;
use crate::model::{Formula, Given, Inputs, Problem};
use crate::render::solution::Seconds;
use crate::render::{self, Error, Source};
use crate::solve::{self, Options};
use crate::syntax::{self, Diagnostic};
use std::path::PathBuf;
use std::time::Instant;

/// Trees are walked by recursion, and the deepest that the limits allow needs more than a thread usually has.
const STACK_BYTES: usize = 64 << 20;

/// A problem's text, with values for its parameters.
#[derive(Clone, Debug)]
pub struct Model {
    source: Source,
    folder: PathBuf,
    values: Vec<(String, Given)>,
    options: Options,
}

impl Model {
    /// The text is read, and its mistakes are found, when it is solved or its dual is asked for.
    pub fn new(text: &str) -> Self {
        let source = Source::new("problem", text);
        Model { source, folder: PathBuf::new(), values: Vec::new(), options: Options::default() }
    }

    /// Gives a parameter a value, or replaces the one that it has.
    ///
    /// A value is an `f64`, a `Vec<f64>`, a nalgebra `DVector` or `DMatrix`, or a reference to a nalgebra-sparse
    /// matrix in any of its three formats. Sparse data stays sparse.
    ///
    /// ```
    /// use fenchel::nalgebra_sparse::CooMatrix;
    ///
    /// let a = CooMatrix::try_from_triplets(2, 3, vec![0, 0, 1], vec![0, 1, 2], vec![1.0, 2.0, 4.0])?;
    /// let answer = fenchel::Model::new("param A[m, n], b[m]; var x[n]; minimize ||x||_1 subject to fit: A*x == b")
    ///     .set("A", &a)
    ///     .set("b", vec![2.0, 2.0])
    ///     .solve()?;
    /// assert!((answer.primal_value - 1.5).abs() < 1e-7);
    /// assert!((answer.multipliers["fit"][0] + 0.5).abs() < 1e-5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.push((syntax::plain_name(name), Given::Value(value.into())));
        self
    }

    /// Where the paths in `load` start from, if not the current folder.
    #[must_use]
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Model { folder: folder.into(), ..self }
    }

    /// The tolerance and the limits of the solve.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Model { options, ..self }
    }

    /// The dual, as a problem file with its derivation in comments. Parameters need no values for this.
    ///
    /// ```
    /// let dual = fenchel::Model::new("param A[m, n], b[m]; var x[n]; minimize ||x||_1 subject to A*x == b").dual()?;
    /// assert!(dual.contains("||A'*nu||_inf <= 1"));
    /// # Ok::<(), fenchel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text or its data has mistakes, or the problem has no dual that can be derived.
    pub fn dual(&self) -> Result<String, Error> {
        on_large_stack(|| {
            let problem = self.read()?;
            let dual = Dual::of(&problem).map_err(|mistake| self.source.error(mistake))?;
            Ok(render::dual::with_primal(&problem, &dual, None, false).problem_file())
        })
    }

    /// Solves the problem and its dual. A problem that is infeasible or unbounded has an answer too.
    ///
    /// # Errors
    /// As for [`Model::dual`], and if a parameter has no value.
    pub fn solve(&self) -> Result<Answer, Error> {
        on_large_stack(|| {
            let started = Instant::now();
            let problem = self.read()?;
            let solution =
                solve::solve(&problem, &self.options, &mut drop).map_err(|error| self.source.error(error))?;
            Ok(Answer::of(&problem, &solution, Seconds::of(&problem, started)))
        })
    }

    fn read(&self) -> Result<Problem, Error> {
        let inputs = Inputs::new(&self.folder, self.values.clone());
        Problem::read(&self.source.text, &inputs).map_err(|mistakes| self.source.errors(mistakes))
    }
}

/// The conjugate of a function of `x`, as text in `y`.
///
/// ```
/// assert_eq!(fenchel::conjugate("lambda*||x||_1")?, "indicator(||y||_inf <= lambda)");
/// # Ok::<(), fenchel::Error>(())
/// ```
///
/// # Errors
/// If the text has mistakes, or its value is not a scalar.
pub fn conjugate(function: &str) -> Result<String, Error> {
    derive(function, analysis::conjugate)
}

/// The prox map of a function of `x`, with the step `t`, as text.
///
/// ```
/// assert_eq!(fenchel::prox("||x||_1")?, "soft_threshold(x, t)");
/// # Ok::<(), fenchel::Error>(())
/// ```
///
/// # Errors
/// As for [`conjugate`].
pub fn prox(function: &str) -> Result<String, Error> {
    derive(function, |formula| Ok(Prox::of(formula, None, false)?.map))
}

fn derive(function: &str, rule: fn(&Formula) -> Result<Derived, Diagnostic>) -> Result<String, Error> {
    let source = Source::new("function", function);
    on_large_stack(|| {
        let formula = Formula::read(function, "x", None, &Inputs::default()).map_err(|errors| source.errors(errors))?;
        Ok(rule(&formula).map_err(|mistake| source.error(mistake))?.text(&formula))
    })
}

/// Runs `work` with a stack that is deep enough for any input within the limits.
///
/// The functions at the top of the crate do so themselves. Use it around calls into the modules.
pub fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}
