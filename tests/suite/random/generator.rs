//! Seeded random convex problems over the whole language, each in plain and in wild units.

use fastrand::Rng;
use std::fmt::Write;

/// In these forms `R` and `Q` are affine vectors of one length, `T` is an affine number and `V` a positive vector.
/// All are positive at the problem's centre. `K` is a positive number, `P` a power above 1, and `G` semidefinite.
const NONNEGATIVE_ENTRYWISE: &[&str] = &[
    "abs(R - V)",
    "square(R - V)",
    "pos(R - V)",
    "neg(R - V)",
    "hinge(R)",
    "huber(R - V, K)",
    "exp(R - V)",
    "logistic(V - R)",
    "cosh(R - V)",
    "inv_pos(R)",
    "abs(R - V)^P",
    "pos(V - R)^2",
    "kl_div(V, R)",
    "kl_div(R, V)",
];
const OTHER_ENTRYWISE: &[&str] = &[
    "-log(R)",
    "-entr(R)",
    "-sqrt(R)",
    "-log1p(R)",
    "maximum(R, Q)",
    "-minimum(R, V)",
    "rel_entr(R, Q)",
    "rel_entr(R, V)",
];
const PAPER_ENTRYWISE: &[&str] =
    &["bowl(R - V)", "ramp(R)", "sqrt(1 + (R - V)^2)", "R .* log(R)", "log(1 + exp(R - V))"];
const NORMS: &[&str] =
    &["norm1(R - V)", "norm2(R - V)", "norm_inf(R - V)", "norm(R - V, P)", "sum_squares(R - V)", "sorted_l1(R - V, D)"];
const CONCAVE: &[&str] = &["min(R)", "geo_mean(R)", "sum(sqrt(R))", "sum_smallest(R, 2)"];
const OTHER_VECTOR: &[&str] =
    &["max(R)", "log_sum_exp(R)", "quad_over_lin(R - V, T)", "sum_largest(R, 2)", "tv(R)", "quad_form(R - V, G)"];
/// `M` is a symmetric matrix that is positive definite at the centre.
const SYMMETRIC: &[&str] = &[
    "lambda_max(M - G)",
    "-lambda_min(M)",
    "lambda_sum_largest(M - G, 2)",
    "-log_det(M)",
    "tr_inv(M)",
    "matrix_frac(V, M)",
    "-von_neumann_entr(M)",
    "norm_nuc(M - G)",
    "trace(G*M)",
];
const RECTANGULAR: &[&str] = &["norm_nuc(M - B)", "sigma_max(M - B)", "norm_fro(M - B)", "mixed_norm(M - B, 2, 1)"];
const DEFINITIONS: &str = "def bowl(t) = piecewise(t <= 0: -t, t <= 1: t^2/2, else: t - 1/2)
def ramp(t) = piecewise(t <= 1: exp(1 - t), else: 2 - t + (t - 1)^2)\n";

/// A problem's text, and the number that its objective was multiplied by.
pub struct Problem {
    pub text: String,
    pub objective_unit: f64,
}

/// In expressions, `@` follows each variable's name: it becomes nothing, or `0` for the variable at the centre.
struct Generator {
    rng: Rng,
    /// Draws the units, and nothing else. `None` for plain units.
    wild: Option<Rng>,
    /// Whole numbers give ties, zeros and repeated rows.
    whole: bool,
    centre: Vec<f64>,
    column_units: Vec<f64>,
    /// The rows of the matrix variable, if there is one, and whether it is symmetric.
    matrix: Option<(usize, bool)>,
    head: String,
    params: usize,
}

fn literal(rows: &[Vec<f64>]) -> String {
    let row = |row: &Vec<f64>| row.iter().map(|entry| format!("{entry:?}")).collect::<Vec<_>>().join(", ");
    format!("[{}]", rows.iter().map(row).collect::<Vec<_>>().join("; "))
}

impl Generator {
    fn chance(&mut self, probability: f64) -> bool {
        self.rng.f64() < probability
    }

    fn pick(&mut self, forms: &[&'static str]) -> &'static str {
        forms[self.rng.usize(..forms.len())]
    }

    fn unit(&mut self) -> f64 {
        self.wild.as_mut().map_or(1.0, |rng| 10f64.powi(rng.i32(-10..=10)))
    }

    fn number(&mut self) -> f64 {
        if self.whole { f64::from(self.rng.i8(-2..=2)) } else { f64::from(self.rng.i16(-128..=128)) / 64.0 }
    }

    fn positive(&mut self) -> f64 {
        if self.whole { f64::from(self.rng.u8(1..=2)) } else { f64::from(self.rng.u8(16..=128)) / 64.0 }
    }

    fn table(&mut self, rows: usize, cols: usize, entry: fn(&mut Self) -> f64) -> Vec<Vec<f64>> {
        (0..rows).map(|_| (0..cols).map(|_| entry(self)).collect()).collect()
    }

    /// Declares a matrix, or if `is_vector` a vector given as one row.
    fn param(&mut self, rows: &[Vec<f64>], is_vector: bool) -> String {
        self.params += 1;
        let name = format!("{}{}", if is_vector { "b" } else { "A" }, self.params);
        let shape = if is_vector { rows[0].len().to_string() } else { format!("{}, {}", rows.len(), rows[0].len()) };
        writeln!(self.head, "param {name}[{shape}] = {}", literal(rows)).unwrap();
        name
    }

    fn vector(&mut self, length: usize, entry: fn(&mut Self) -> f64) -> String {
        let row = self.table(1, length, entry);
        self.param(&row, true)
    }

    /// `A*x + b`, which is positive at the centre.
    fn affine(&mut self, length: usize) -> String {
        if length == self.centre.len() && self.chance(0.4) {
            return "u@".into();
        }
        let mut rows = self.table(length, self.centre.len(), Self::number);
        if self.chance(0.1) {
            rows[0] = rows[length - 1].clone();
        }
        let at_centre = |row: &Vec<f64>| row.iter().zip(&self.centre).map(|(a, x)| a * x).sum::<f64>();
        let images: Vec<f64> = rows.iter().map(at_centre).collect();
        let offset = images.iter().map(|image| self.positive() - image).collect();
        rows.iter_mut().for_each(|row| row.iter_mut().zip(&self.column_units).for_each(|(a, unit)| *a *= unit));
        format!("({}*x@ + {})", self.param(&rows, false), self.param(&[offset], true))
    }

    fn semidefinite(&mut self, order: usize) -> String {
        let rank = self.rng.usize(1..=order + 1);
        let factor = self.table(order, rank, Self::number);
        let inner = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).sum();
        let rows: Vec<Vec<f64>> = factor.iter().map(|a| factor.iter().map(|b| inner(a, b)).collect()).collect();
        self.param(&rows, false)
    }

    /// A form with its capital letters filled in.
    fn fill(&mut self, form: &str, length: usize) -> String {
        let first = if form.contains('R') { self.affine(length) } else { String::new() };
        let piece = |letter: char| match letter {
            'R' => first.clone(),
            'Q' => self.affine(length),
            'T' => format!("sum({})", self.affine(2)),
            'V' => self.vector(length, Self::positive),
            'C' => self.vector(length, Self::number),
            'D' => self.param(&[(0..length).map(|rank| (length - rank).div_ceil(2) as f64).collect()], true),
            'K' => self.positive().to_string(),
            'P' => self.pick(&["1.5", "3", "4"]).into(),
            'G' => self.semidefinite(length),
            'B' => {
                let rows = self.table(length, 2, Self::number);
                self.param(&rows, false)
            }
            'M' => "M@".into(),
            other => other.into(),
        };
        form.chars().map(piece).collect()
    }

    fn length(&mut self) -> usize {
        if self.chance(0.4) { self.centre.len() } else { self.rng.usize(2..=7) }
    }

    fn one_of(&mut self, forms: &[&'static str], within: &str) -> String {
        let (form, length) = (within.replace('%', self.pick(forms)), self.length());
        self.fill(&form, length)
    }

    fn of_matrix(&mut self) -> Option<String> {
        let (order, symmetric) = self.matrix?;
        let form = self.pick(if symmetric { SYMMETRIC } else { RECTANGULAR });
        Some(self.fill(form, order))
    }

    /// A convex number, with functions inside functions up to `depth`.
    fn convex(&mut self, depth: usize) -> String {
        let reduction = self.pick(&["sum(%)", "sum(%)", "mean(%)", "dot(V, %)"]);
        match self.rng.usize(..if depth == 0 { 21 } else { 27 }) {
            0..=4 => self.one_of(NONNEGATIVE_ENTRYWISE, reduction),
            5..=7 => self.one_of(OTHER_ENTRYWISE, reduction),
            8 => self.one_of(PAPER_ENTRYWISE, reduction),
            9..=13 => self.one_of(NORMS, "%"),
            14..=16 => self.one_of(OTHER_VECTOR, "%"),
            17..=18 => self.one_of(CONCAVE, "-%"),
            19..=20 => self.of_matrix().unwrap_or_else(|| self.one_of(NORMS, "%")),
            21..=22 => {
                let outer = self.pick(&["norm2(%)", "max(%)", "log_sum_exp(%)", "sum_squares(%)", "sum_largest(%, 2)"]);
                self.one_of(NONNEGATIVE_ENTRYWISE, outer)
            }
            23 => {
                let outer = self.pick(&["-log(%)", "-sqrt(%)", "inv_pos(%)"]);
                self.one_of(CONCAVE, outer)
            }
            24 => format!("maximum({}, {})", self.convex(depth - 1), self.convex(0)),
            _ => self
                .pick(&["exp((%)/16)", "pos(% - 1)", "pos(%)^2", "logistic(%)"])
                .replace('%', &self.convex(depth - 1)),
        }
    }

    /// Most constraints hold at the centre, some only just, and a few do not.
    fn constraint(&mut self) -> String {
        let slack = if self.chance(0.08) { -2.0 * self.positive() } else { self.positive() };
        let (side, relation, slack) = match self.rng.usize(..10) {
            0..=2 => (self.one_of(&["R"], "%"), "<=", if self.chance(0.3) { 0.0 } else { slack }),
            3 => (self.affine(1), "==", slack.min(0.0)),
            4 => (self.one_of(&["R"], "%"), "==", if self.chance(0.2) { slack } else { 0.0 }),
            5 => ("u@".into(), ">=", -slack),
            6 => (self.one_of(NONNEGATIVE_ENTRYWISE, "%"), "<=", slack),
            _ => (self.convex(1), "<=", slack),
        };
        let (limit, unit) = (side.replace('@', "0"), self.unit());
        format!("{} {relation} {}", times(unit, &side), times(unit, &format!("{limit} + {slack:?}")))
    }

    fn matrix_constraints(&mut self) -> Vec<String> {
        let Some((order, true)) = self.matrix else { return Vec::new() };
        let mut constraints = vec![format!("{} >> 0", times(self.unit(), "M@"))];
        let form = self.pick(&["trace(M) == K", "diag(M) == V", "trace(G*M) + T <= 6*K", "G - M >> 0", "sum(M) >= K"]);
        constraints.push(self.fill(form, order));
        constraints.drain(usize::from(self.chance(0.3))..).collect()
    }

    fn declare_variables(&mut self) {
        let size = self.centre.len();
        let centre = self.centre.iter().zip(&self.column_units).map(|(x, unit)| x / unit).collect();
        let in_units = match self.column_units.iter().all(|unit| *unit == 1.0) {
            true => "x".into(),
            false => format!("{} .* x", literal(std::slice::from_ref(&self.column_units))),
        };
        let (centre, plain) = (literal(&[centre]), literal(std::slice::from_ref(&self.centre)));
        writeln!(self.head, "var x[{size}]\nlet u = {in_units}\nparam x0 = {centre}\nparam u0 = {plain}").unwrap();
        if let Some((order, symmetric)) = self.matrix {
            let (shape, centre) = match symmetric {
                true => (format!("[{order}, {order}] symmetric"), format!("eye({order})")),
                false => (format!("[{order}, 2]"), format!("ones({order}, 2)")),
            };
            let in_units = times(self.unit(), "X");
            writeln!(self.head, "var X{shape}\nlet M = {in_units}\nparam M0 = {centre}").unwrap();
        }
    }

    fn objective(&mut self) -> String {
        let mut terms: Vec<String> = (0..self.rng.usize(..4)).map(|_| self.convex(2)).collect();
        terms.extend(self.of_matrix());
        if self.chance(0.6) {
            terms.push(self.pick(&["sum_squares(u@)", "norm1(u@)", "norm2(u@)"]).into());
        }
        for term in &mut terms {
            let weight = if self.chance(0.02) { 0.0 } else { self.positive() };
            *term = times(weight * if self.chance(0.1) { 1e-3 } else { 1.0 }, term);
        }
        if terms.is_empty() || self.chance(0.5) {
            terms.push(self.fill("dot(C, u@)", self.centre.len()));
        }
        terms.join(" + ")
    }
}

fn times(factor: f64, expression: &str) -> String {
    if factor == 1.0 { format!("({expression})") } else { format!("{factor:?}*({expression})") }
}

/// The problem of a seed. If `wild`, its objective, constraints and columns are multiplied by 1e-10 to 1e10.
pub fn problem(seed: u64, wild: bool) -> Problem {
    let mut rng = Rng::with_seed(seed);
    let (size, whole, wild) = (rng.usize(2..=6), rng.f64() < 0.3, Some(rng.fork()).filter(|_| wild));
    let matrix = (rng.f64() < 0.2).then(|| (rng.usize(2..=4), rng.f64() < 0.7));
    let (centre, column_units, head) = (Vec::new(), Vec::new(), String::new());
    let mut generator = Generator { rng, wild, whole, centre, column_units, matrix, head, params: 0 };
    generator.centre = (0..size).map(|_| generator.positive()).collect();
    generator.column_units = (0..size).map(|_| generator.unit()).collect();
    generator.declare_variables();
    let (objective, objective_unit) = (generator.objective(), generator.unit());
    let mut constraints: Vec<String> = (0..generator.rng.usize(..4)).map(|_| generator.constraint()).collect();
    constraints.extend(generator.matrix_constraints());
    let mut body = match generator.chance(0.2) {
        true => format!("maximize {}\n", times(-objective_unit, &objective)),
        false => format!("minimize {}\n", times(objective_unit, &objective)),
    };
    if !constraints.is_empty() {
        writeln!(body, "subject to\n  {}", constraints.join("\n  ")).unwrap();
    }
    let definitions = if body.contains("bowl") || body.contains("ramp") { DEFINITIONS } else { "" };
    Problem { text: format!("{definitions}{}{}", generator.head, body.replace('@', "")), objective_unit }
}
