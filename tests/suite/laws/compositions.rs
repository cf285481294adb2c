//! Random convex functions, built by the operations that the rules are for.

use proptest::prelude::*;
use proptest::sample::select;

const PARAMETERS: &str = "param lambda = 0.75; param b = [1, -0.5, 0]; param w = [2, 0.5, 1]; param d = [1, -2, 0.5]; \
    param A = [1, 2, 0; 0, 1, -1; 1, 0, 1]; param S = [1, 2, 0; 2, 4, 0; 0, 0, 1]; param P = [2, 1, 0; 1, 3, 1; 0, 1, 1]";

/// Convex functions of `@`, entry by entry, that are finite everywhere.
const FINITE: &[&str] = &[
    "abs(@)",
    "(@).^2",
    "pos(@)",
    "neg(@)",
    "hinge(@)",
    "huber(@, lambda)",
    "exp(@)",
    "logistic(@)",
    "cosh(@)",
    "pos(@).^2",
    "abs(@).^1.5",
    "(@).^4",
    "pinball(@, 0.3)",
    "pos(abs(@) - lambda)",
    "sqrt(1 + (@).^2)",
    "maximum(@, 2*(@) - 1)",
];
/// Those with a domain, which holds the point where `@` is 0.25.
const RESTRICTED: &[&str] = &["-log(@)", "-entr(@)", "-sqrt(@)", "inv_pos(@)", "kl_div(@, 2)", "-log(1 - abs(@))"];
const WHOLE: &[&str] = &[
    "norm2(@)",
    "norm_inf(@)",
    "norm(@, 3)",
    "max(@)",
    "log_sum_exp(@)",
    "sum_largest(@, 2)",
    "quad_form(@, P)",
    "-min(@)",
    "sorted_l1(@, w)",
    "norm1(@)^2",
    "norm2(@)^3",
    "huber(norm2(@), 1)",
    "pos(norm_inf(@) - 1)",
    "ptp(@)",
    "std(@)",
    "tv(@)",
    "norm2(pos(@))",
    "max(pos(@))",
    "log(1 + sum(exp(@)))",
    "max((@)[1], 2*(@)[2])",
    "sum_largest(abs(@), 2)",
    "envelope(norm1(@), 2)",
    "sqrt(1 + sum_squares(@))",
];
const SETS: &[&str] = &[
    "indicator(@ >= 0)",
    "indicator(-1 <= @ <= w)",
    "indicator(norm2(@) <= 2)",
    "indicator(norm1(@) <= lambda)",
    "simplex(@, 2)",
    "indicator(norm_inf(@) <= 1)",
    "indicator(d'*(@) <= 1)",
    "capped_simplex(@, 2)",
    "second_order_cone(@)",
    "indicator(sum(@) == 1)",
    "indicator(@ >= 0, sum(@) <= 1)",
    "indicator(@ >= 0, norm2(@) <= 1)",
    "norm_inf(@) + indicator(@ >= 0)",
    "quad_over_lin((@)[1:2], (@)[3])",
    "indicator(quad_form(@, P) <= 2)",
    "-geo_mean(@)",
    "distance(indicator(@ >= 0))",
];
const ARGUMENTS: &[&str] = &["x", "x", "x", "-x", "x - b", "2*x + 1", "b - x/2", "d .* x", "A*x", "A*x - b"];
const WEIGHTS: &[&str] = &["", "", "2*", "lambda*", "1/3*"];
const TILTS: &[&str] = &["", "", " + b'*x", " - sum(x) + 2", " + sum_squares(x)", " + lambda/2*sum_squares(x - b)"];

fn applied(functions: &'static [&'static str], frames: &'static [&'static str]) -> impl Strategy<Value = String> {
    (select(functions), select(frames), select(ARGUMENTS)).prop_map(|(function, frame, argument)| {
        // An operation on functions takes the variable itself.
        let argument = if function.contains("envelope") || function.contains("distance") { "x" } else { argument };
        frame.replace('#', &function.replace('@', &format!("({argument})")))
    })
}

fn vector_function() -> impl Strategy<Value = String> {
    let totals = &["sum(#)", "sum(#)", "w'*(#)", "mean(#)"];
    let finite = || prop_oneof![applied(FINITE, totals), applied(WHOLE, &["(#)"])];
    let first = prop_oneof![3 => finite(), 1 => applied(RESTRICTED, totals), 2 => applied(SETS, &["(#)"])];
    let second = prop_oneof![3 => Just(String::new()), 1 => finite().prop_map(|term| format!(" + {term}")), 1 => Just(" + sum_squares(S*x)".to_owned())];
    (select(WEIGHTS), first, second, select(TILTS))
        .prop_map(|(weight, first, second, tilt)| format!("{PARAMETERS}; var x[3]; {weight}{first}{second}{tilt}"))
}

fn scalar_function() -> impl Strategy<Value = String> {
    let term = |functions| {
        (select(WEIGHTS), select(functions), select(&["x", "x", "-x", "x - 1", "2*x + 1"][..])).prop_map(
            |(weight, function, argument): (_, &str, _)| {
                format!("{weight}({})", function.replace('@', &format!("({argument})")))
            },
        )
    };
    let first = prop_oneof![3 => term(FINITE), 1 => term(RESTRICTED), 1 => Just("indicator(-1 <= x <= 2)".to_owned())];
    let second = prop_oneof![Just("0".to_owned()), term(FINITE)];
    (first, second).prop_map(|(first, second)| format!("param lambda = 0.75; var x; {first} + {second}"))
}

fn matrix_function() -> impl Strategy<Value = String> {
    let general = &[
        "norm_nuc(@)",
        "sigma_max(@)",
        "norm_fro(@)",
        "mixed_norm(@, 2, 1)",
        "mixed_norm(@, 1, 2)",
        "norm_nuc(@)^2",
        "indicator(sigma_max(@) <= 1)",
        "sum(log_sum_exp((@)[i, :]) for i in 1:2)",
        "sum(huber(singular_values(@)))",
    ][..];
    let symmetric = &[
        "lambda_max(@)",
        "-log_det(@)",
        "tr_inv(@)",
        "-lambda_min(@)",
        "-von_neumann_entr(@)",
        "indicator(@ >> 0)",
        "indicator(0 << @ << eye(2))",
        "indicator(@ >> 0, trace(@) == 2)",
        "sum(exp(eigenvalues(@)))",
        "log_sum_exp(eigenvalues(@))",
        "norm_nuc(@)",
    ][..];
    let family =
        prop_oneof![(Just("var x[2, 2]"), select(general)), (Just("var x[2, 2] symmetric"), select(symmetric))];
    let tilts = &["", "", " + trace(B*x)", " + sum_squares(x)"][..];
    (family, select(WEIGHTS), select(&["x", "x", "-x", "x - B", "2*x + eye(2)"][..]), select(tilts)).prop_map(
        |((declaration, function), weight, argument, tilt)| {
            format!(
                "param lambda = 0.75; param B = [1, 2; 2, -1]; {declaration}; {weight}({}){tilt}",
                function.replace('@', &format!("({argument})"))
            )
        },
    )
}

fn obeys_the_laws(text: &str, seed: u64) -> Result<(), TestCaseError> {
    super::check(text, true, seed, 2).map_err(TestCaseError::fail)
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::mutations::seeded() })]

    #[test]
    fn functions_of_a_vector(text in vector_function(), seed: u64) {
        obeys_the_laws(&text, seed)?;
    }

    #[test]
    fn functions_of_a_scalar(text in scalar_function(), seed: u64) {
        obeys_the_laws(&text, seed)?;
    }

    #[test]
    fn functions_of_a_matrix(text in matrix_function(), seed: u64) {
        obeys_the_laws(&text, seed)?;
    }
}
