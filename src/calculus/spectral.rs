//! Functions of a matrix that are symmetric functions of its eigenvalues or singular values.

use crate::atoms::{
    self, ABS, EIGENVALUES, EIGENVECTORS, LEFT_VECTORS, NORM_INF, NORM2, RIGHT_VECTORS, SINGULAR_VALUES, SORTED_L1,
    SUM_LARGEST,
};
use crate::expr::build::{self, total};
use crate::expr::{Atom, Constraint, Dim, Expr, Linear, Monotone, Node, Relation, Semantics, Shape, entrywise};

/// `function` of the variable `values`, which stands for the spectrum of `matrix`.
pub struct Spectral {
    pub spectrum: &'static Atom,
    pub matrix: Expr,
    pub values: Expr,
    /// For singular values, it depends only on the entries' sizes.
    pub function: Expr,
}

fn spectrum_of(part: &Expr) -> Option<(&'static Atom, &Expr)> {
    [&EIGENVALUES, &SINGULAR_VALUES]
        .into_iter()
        .find_map(|atom| Some((atom, &part.args_of(atom).filter(|_| !part.is_constant())?[0])))
}

/// Whether no change in the order of the entries of its variable changes `f`.
fn is_symmetric(f: &Expr) -> bool {
    match f.node() {
        _ if f.is_constant() => f.uniform().is_some(),
        Node::Symbol(_) => true,
        Node::Call(atom, args) if !atom.is_entrywise() => atom.symmetric && f.is_scalar() && is_symmetric(&args[0]),
        Node::Linear(Linear::Total, inner) => is_symmetric(inner),
        node if entrywise::is_entrywise(f) || matches!(node, Node::Indicator(_)) => {
            let mut all = true;
            node.for_each_child(&mut |child| all &= is_symmetric(child));
            all
        }
        _ => false,
    }
}

impl Spectral {
    /// `f`, with its matrix functions written out, as a function of one spectrum.
    pub fn of(f: &Expr) -> Option<Self> {
        let mut found = None;
        f.any(&mut |part| {
            found = match part.node() {
                Node::Indicator(all) => all
                    .iter()
                    .find(|one| one.is_semidefinite())
                    .map(|one| (&EIGENVALUES, one.excess().partition(Expr::is_constant).1.split_constant().1)),
                _ => spectrum_of(part).map(|(atom, matrix)| (atom, matrix.clone())),
            };
            found.is_some()
        });
        let (spectrum, matrix) = found.filter(|(_, matrix)| matrix.is_affine())?;
        let values = Expr::variable("s", spectrum.of([&matrix]).shape().clone());
        let mut spectral = Self { spectrum, matrix, values, function: f.clone() };
        spectral.function = spectral.in_values(f);
        (spectral.function.variables() == [spectral.values.clone()] && is_symmetric(&spectral.function))
            .then_some(spectral)
    }

    fn is_singular(&self) -> bool {
        self.spectrum.name == SINGULAR_VALUES.name
    }

    /// The spectrum of `a*matrix + b*I`, up to its order.
    fn of_multiple(&self, of: &Expr) -> Option<Expr> {
        let (slope, offset) = entrywise::relate(of, &self.matrix).filter(|(slope, _)| slope.is_scalar())?;
        let (shift, unit) = offset.split_scalar();
        match self.is_singular() {
            true => offset.is_zero().then(|| ABS.of([&(slope * &self.values)])),
            false => (offset.is_zero() || matches!(unit.node(), Node::Identity)).then(|| slope * &self.values + shift),
        }
    }

    fn in_values(&self, part: &Expr) -> Expr {
        let simpler = match (part.node(), spectrum_of(part)) {
            _ if part.is_constant() => Some(part.clone()),
            (_, Some((atom, matrix))) if atom.name == self.spectrum.name => self.of_multiple(matrix),
            _ if *part == total(&self.matrix.pow(2)) => Some(total(&self.values.pow(2))),
            _ if *part == NORM2.of([&self.matrix]) => Some(NORM2.of([&self.values])),
            _ if !self.is_singular() && *part == total(&build::diagonal(&self.matrix)) => Some(total(&self.values)),
            (Node::Indicator(all), _) => {
                let in_values = |one: &Constraint| match one.is_semidefinite() && !self.is_singular() {
                    true => self
                        .of_multiple(&one.excess())
                        .map_or_else(|| one.clone(), |excess| Constraint::new(excess, Relation::LessEq, 0).balanced()),
                    false => one.map(|side| self.in_values(side)),
                };
                Some(build::indicator(all.iter().map(in_values).collect()))
            }
            _ => None,
        };
        let inner = simpler.unwrap_or_else(|| part.map_children(&mut |child| self.in_values(child)));
        match inner.node() {
            Node::Call(atom, args)
                if self.is_singular() && !atom.is_entrywise() && args[0] == ABS.of([&self.values]) =>
            {
                if atom.monotone == Monotone::Absolute {
                    return build::call(atom, [std::slice::from_ref(&self.values), &args[1..]].concat());
                }
                ky_fan(atom, args, &self.values).unwrap_or(inner)
            }
            _ => inner,
        }
    }

    /// `expr`, a function of `values`, at the spectrum of `matrix`.
    pub fn at(&self, expr: &Expr, values: &Expr, matrix: &Expr) -> Expr {
        expr.replace(values, &self.spectrum.of([matrix]))
    }

    /// The matrix with the vectors of `matrix` and the spectrum `values`.
    pub fn rebuilt(&self, matrix: &Expr, values: &Expr) -> Expr {
        let [left, right] = if self.is_singular() { [&LEFT_VECTORS, &RIGHT_VECTORS] } else { [&EIGENVECTORS; 2] };
        build::matmul([left.of([matrix]), build::diagonal_matrix(values), build::transpose(&right.of([matrix]))])
    }
}

/// The sum of the `k` largest sizes is a sorted l1 norm.
fn ky_fan(atom: &Atom, args: &[Expr], values: &Expr) -> Option<Expr> {
    let count = Dim::checked(args.get(1).filter(|_| atom.name == SUM_LARGEST.name)?).ok()?;
    let rest = Dim::of(values.shape().rows.expr() - count.expr());
    Some(SORTED_L1.of([values, &build::column([Expr::ones(&Shape::vector(count)), Expr::zeros(&Shape::vector(rest))])]))
}

/// With functions of a spectrum under their own names, such as `log_det`.
pub fn named(expr: &Expr) -> Expr {
    match expr.node() {
        _ if expr.definition().is_some() || !expr.any(&mut |part| spectrum_of(part).is_some()) => expr.clone(),
        Node::Indicator(all) => build::indicator(all.iter().map(named_constraint).collect()),
        Node::Linear(Linear::Total, _) | Node::Call(..) if expr.is_scalar() => {
            name_of(expr).unwrap_or_else(|| expr.map_children(&mut named))
        }
        _ => expr.map_children(&mut named),
    }
}

/// The matrix whose spectrum is `vector`, an affine function of a spectrum.
fn matrix_with(vector: &Expr) -> Option<(&'static Atom, Expr)> {
    let [inner] = &entrywise::arguments(vector)[..] else { return None };
    let (atom, matrix) = spectrum_of(inner)?;
    let (slope, offset) =
        entrywise::relate(vector, inner).filter(|(slope, offset)| slope.is_scalar() && offset.is_scalar())?;
    match atom.name == EIGENVALUES.name {
        true => Some((atom, slope * matrix + offset * build::identity(&matrix.shape().rows))),
        false => (offset.is_zero() && slope.is_one()).then(|| (atom, matrix.clone())),
    }
}

fn name_of(expr: &Expr) -> Option<Expr> {
    let summed = expr.operand_of(&Linear::Total);
    let (vector, others) = match summed.unwrap_or(expr).node() {
        _ if summed.is_some_and(|summed| spectrum_of(summed).is_some()) => (summed?, &[][..]),
        Node::Call(_, args) => (&args[0], &args[1..]),
        Node::Product(_, factors) => (&factors.first()?.0, &[][..]),
        _ => return None,
    };
    let (spectrum, matrix) = matrix_with(vector)?;
    let own = spectrum.of([&matrix]);
    let plain = expr.replace(vector, &own);
    let plain = if plain == atoms::MAX.of([&own]) && spectrum.name == SINGULAR_VALUES.name {
        NORM_INF.of([&own])
    } else {
        plain
    };
    let args = [std::slice::from_ref(&matrix), others].concat();
    let known = atoms::all().filter(|atom| {
        matches!(atom.semantics, Semantics::Defined) && atom.params[0].0 == "X" && atom.params.len() == args.len()
    });
    let mut defined = known.filter_map(|atom| Some((atom, atom.defined_at(&args).ok()?)));
    match defined.find(|(_, definition)| *definition == plain) {
        Some((atom, definition)) => Some(build::call(atom, [args, vec![definition]].concat())),
        None if plain == total(&own) && spectrum.name == EIGENVALUES.name => Some(total(&build::diagonal(&matrix))),
        None if plain == total(&own.pow(2)) => Some(total(&matrix.pow(2))),
        None => (plain == NORM2.of([&own])).then(|| NORM2.of([&matrix])),
    }
}

/// A bound on every eigenvalue is a semidefinite constraint, and one on every singular value bounds the largest.
pub fn named_constraint(constraint: &Constraint) -> Constraint {
    let whole = || {
        let (bound, vector) = constraint.excess().partition(Expr::is_scalar);
        let (spectrum, matrix) = matrix_with(&vector)?;
        if constraint.relation == Relation::Equal && bound.is_zero() {
            return Some(Constraint::new(matrix, Relation::Equal, 0));
        }
        if spectrum.name == SINGULAR_VALUES.name {
            return (constraint.relation != Relation::Equal)
                .then(|| Constraint::new(named(&NORM_INF.of([&vector])), Relation::LessEq, -bound));
        }
        let relation = if constraint.relation == Relation::Equal { Relation::Equal } else { Relation::PrecEq };
        Some(Constraint::new(&matrix + bound * build::identity(&matrix.shape().rows), relation, 0).balanced())
    };
    whole().unwrap_or_else(|| constraint.map(named))
}
