//! Calls of built-in functions and of the user's own.

use super::expression::{described, joined, require_symmetric};
use super::scope::{Function, Read, Scope, nearest};
use crate::atoms::{self, MAX, MAXIMUM, MIN, MINIMUM, POWER, as_column};
use crate::expr::{
    Assumption, Atom, Expr, Lambda, Param, Role, Semantics, Shape, Substitution, Unspecified, build, entrywise,
};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{self, Name};

/// Other systems' names for built-in functions.
const SYNONYMS: &[(&str, &str)] = &[
    ("ln", "log"),
    ("logsumexp", "log_sum_exp"),
    ("logdet", "log_det"),
    ("normNuc", "norm_nuc"),
    ("pnorm", "norm"),
    ("tr", "trace"),
    ("softplus", "logistic"),
    ("relu", "pos"),
    ("vdot", "dot"),
    ("var", "variance"),
];

impl Scope {
    pub(super) fn call(&mut self, name: &Name, trees: &[ast::Expr], options: &[(Name, ast::Expr)]) -> Read<Expr> {
        if name.text == "load" && !self.functions.contains_key("load") {
            return self.load_one(trees, options);
        }
        let mut args: Vec<Expr> = trees.iter().map(|tree| self.expression(tree)).collect::<Read<_>>()?;
        let function = self.functions.get(&name.text).cloned();
        let synonym = SYNONYMS.iter().find(|(other, _)| *other == name.text).map_or(&*name.text, |(_, own)| own);
        let atom = atoms::find(synonym).filter(|_| function.is_none());
        for (option, value) in options {
            if atom.and_then(|atom| atom.params.get(args.len())).is_none_or(|(param, _)| *param != option.text) {
                return Err(
                    Diagnostic::new(format!("`{}` takes no option `{}` here", name.text, option.text)).at(option.span)
                );
            }
            args.push(self.expression(value)?);
        }
        match (function, atom) {
            (Some(Function::Defined(definition)), _) => self.apply(&name.text, &definition.0, &definition.1, &args),
            (Some(Function::Unspecified(function)), _) => unspecified(function, args),
            (None, Some(atom)) => self.builtin(atom, args),
            (None, None) => Err(self.unknown_function(name)),
        }
    }

    fn unknown_function(&self, name: &Name) -> Diagnostic {
        let text = &name.text;
        if self.broken.contains(text) {
            return Diagnostic::new("");
        }
        let known = atoms::all().map(|atom| atom.name).chain(self.functions.keys().map(String::as_str));
        let help = match nearest(text, known.chain(["indicator", "piecewise", "load"])) {
            _ if self.find(text).is_some() => {
                format!("write `{text}[...]` for an entry, or `{text}*(...)` for a product")
            }
            Some(closest) => format!("did you mean `{closest}`?"),
            None => "`fenchel atoms` lists the built-in functions, and `def` makes new ones".into(),
        };
        Diagnostic::new(format!("unknown function `{text}`")).help(help).at(name.span)
    }

    pub(super) fn conjugate(&mut self, name: &Name, arg: &ast::Expr) -> Read<Expr> {
        match self.functions.get(&name.text).cloned() {
            Some(Function::Unspecified(function)) => {
                unspecified(Unspecified { dual: true, ..function }, vec![self.expression(arg)?])
            }
            _ => Err(Diagnostic::new(format!("`conj({0})` needs `def {0}(z) convex` or `def {0}(z) norm`", name.text))
                .help("for the conjugate of a formula, write `support(...)` or run `fenchel conj`")),
        }
    }

    /// A `def` at its arguments. One of a scalar keeps its name, and applies entry by entry.
    fn apply(&mut self, name: &str, params: &[Name], body: &ast::Expr, args: &[Expr]) -> Read<Expr> {
        if params.len() != args.len() {
            return Err(Diagnostic::new(format!(
                "`{name}` takes {} arguments, and is given {}",
                params.len(),
                args.len()
            )));
        }
        if self.calling.iter().any(|outer| outer == name) || self.calling.len() > crate::syntax::MAX_NESTING {
            return Err(
                Diagnostic::new(format!("`{name}` is defined in terms of itself")).help("a `def` cannot be recursive")
            );
        }
        let read = |scope: &mut Self, formal: &dyn Fn(&Expr) -> Expr| {
            let formals: Vec<Expr> = args.iter().map(formal).collect();
            let locals = params.iter().map(|param| param.text.clone()).zip(formals.iter().cloned()).collect();
            let outer = std::mem::replace(&mut scope.locals, locals);
            scope.calling.push(name.into());
            let body = scope.expression(body);
            scope.calling.pop();
            scope.locals = outer;
            body.map(|body| (formals, body))
        };
        let whole =
            |arg: &Expr| if arg.is_constant() && arg != &args[0] { arg.clone() } else { Expr::variable_like("z", arg) };
        let entry = |arg: &Expr| if arg.is_scalar() { whole(arg) } else { Expr::variable("z", Shape::SCALAR) };
        let fit = args.iter().all(|arg| arg.shape().joined(&Shape::of_all(args)).is_some());
        let (formals, body) = match read(self, &whole) {
            // The first argument may be a size or an index, which must stay constant.
            Err(error) if args[0].is_constant() => {
                read(self, &Expr::clone).or_else(|_| read(self, &entry)).map_err(|_| error)?
            }
            Err(error) if fit && !args.iter().all(Expr::is_scalar) => read(self, &entry).map_err(|_| error)?,
            result => result?,
        };
        if let ([formal], [arg]) = (&formals[..], args)
            && !body.is_affine()
            && body.shape() == formal.shape()
            && let Some(function) = entrywise::function_of(&body, formal).filter(|function| function.body.is_scalar())
        {
            return Ok(build::apply(Lambda { name: Some(name.into()), ..function }, arg.clone(), None));
        }
        let stands_for_entries = |(formal, arg): (&Expr, &Expr)| {
            formal.shape() != arg.shape()
                && entrywise::arguments(&body)
                    .iter()
                    .any(|part| !part.is_scalar() || !part.is_affine() && part.contains(formal))
        };
        if formals.iter().zip(args).any(stands_for_entries) {
            return Err(Diagnostic::new(format!(
                "`{name}` is a function of scalars that cannot be applied entry by entry"
            ))
            .help(format!("write `sum({name}(x[i]) for i in 1:n)`")));
        }
        let actual = formals.into_iter().zip(args.iter().cloned()).filter(|(formal, arg)| formal != arg);
        Ok(actual.collect::<Substitution>().apply(&body))
    }

    pub(super) fn builtin(&mut self, atom: &'static Atom, mut args: Vec<Expr>) -> Read<Expr> {
        let extremes = [(&MAX, &MAXIMUM), (&MIN, &MINIMUM)];
        if let Some((whole, pair)) =
            extremes.into_iter().find(|(whole, pair)| atom.name == whole.name || atom.name == pair.name)
            && args.len() > 1
        {
            // In a `def`, a scalar may stand for each entry of a vector.
            if args.len() > 2 && args.iter().all(Expr::is_scalar) && self.calling.is_empty() {
                return self.builtin(whole, vec![build::column(args)]);
            }
            return args[1..].iter().try_fold(args[0].clone(), |left, right| {
                joined("compare", &left, right).map(|_| pair.of([&left, right]))
            });
        }
        let missing =
            atom.params.len().checked_sub(args.len()).filter(|missing| *missing <= atom.defaults.len()).ok_or_else(
                || {
                    Diagnostic::new(format!("`{}` is given {} arguments", atom.name, args.len()))
                        .help(format!("it is called as `{}`", atom.signature()))
                },
            )?;
        args.extend(atom.defaults[atom.defaults.len() - missing..].iter().map(|value| Expr::from(*value)));
        for place in 0..args.len() {
            args[place] = fitted(atom, place, &args)?;
        }
        if !self.is_template {
            self.check_requirements(atom, &args)?;
        }
        match atom.semantics {
            _ if atom.name == POWER.name => self.power(&args[0], &args[1]),
            Semantics::Alias => atom.defined_at(&args),
            Semantics::Built(build) => build(&args).map_err(Diagnostic::new),
            Semantics::Defined => {
                args.push(atom.defined_at(&args)?);
                Ok(build::call(atom, args))
            }
            _ => Ok(build::call(atom, args)),
        }
    }

    /// Checks what an atom asks of its parameters where they have values, and otherwise assumes it.
    fn check_requirements(&mut self, atom: &Atom, args: &[Expr]) -> Read<()> {
        if atom.requires.is_empty() {
            return Ok(());
        }
        let unmet = || Diagnostic::new(format!("`{}` needs {}", atom.signature(), atom.requires));
        let statements = crate::syntax::parse(&format!("assume {}", atom.requires)).unwrap_or_default();
        let Some(ast::StatementKind::Assume(comparisons)) = statements.first().map(|statement| &statement.kind) else {
            return Err(unmet());
        };
        let locals = atom.params.iter().map(|(name, _)| (*name).to_owned()).zip(args.iter().cloned()).collect();
        let conditions =
            Scope { is_template: true, locals, ..Scope::default() }.comparisons(comparisons).map_err(|_| unmet())?;
        for condition in conditions {
            if !condition.is_constant() {
                return Err(Diagnostic::new(format!("only the first argument of `{}` may hold a variable", atom.name)));
            }
            self.assume(&condition).map_err(|_| unmet())?;
            if condition.excess().any(&mut |part| part.as_symbol().is_some_and(|symbol| symbol.role == Role::Parameter))
            {
                self.facts.record(Assumption::Holds(condition.balanced()));
            }
        }
        Ok(())
    }
}

impl Atom {
    /// `huber(x, M)`
    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.params.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "))
    }
}

fn unspecified(function: Unspecified, args: Vec<Expr>) -> Read<Expr> {
    match <[Expr; 1]>::try_from(args) {
        Ok([arg]) => Ok(build::unspecified(function, arg)),
        Err(_) => Err(Diagnostic::new(format!("`{}` takes one argument", function.name))),
    }
}

/// Argument `place`, if it has the shape that the atom asks for.
fn fitted(atom: &Atom, place: usize, args: &[Expr]) -> Read<Expr> {
    let ((name, param), arg) = (atom.params[place], &args[place]);
    let shape = arg.shape();
    let wanted = match param {
        Param::Vector if !shape.is_matrix() => return Ok(as_column(arg)),
        Param::Vector => "a vector".into(),
        Param::Scalar if !shape.is_scalar() => "a scalar".into(),
        Param::Square | Param::Symmetric if !shape.is_square() => "a square matrix".into(),
        Param::Symmetric => {
            return require_symmetric(arg)
                .map(|()| if arg.is_symmetric() { arg.clone() } else { arg.symmetric_part() });
        }
        Param::Like if shape.joined(&Shape::of_all(&args[..place])).is_none() => {
            format!("a scalar or {}", args[0].shape())
        }
        Param::SquareLike if !shape.is_square() || shape.rows != args[0].shape().rows => {
            Shape::new(args[0].shape().rows.clone(), args[0].shape().rows.clone()).to_string()
        }
        _ => return Ok(arg.clone()),
    };
    Err(Diagnostic::new(format!("in `{}`, `{name}` must be {wanted}, and it is {}", atom.signature(), described(arg))))
}
