//! Plots and the report.

use crate::command::{folder_with, project, run, run_in};
use std::fs;

/// The file that a command writes, given the flag that names it last.
fn written(files: &[(&str, &str)], args: &[&str]) -> String {
    let folder = folder_with(files);
    run_in(folder.path(), &[args, &["out"]].concat()).answer();
    fs::read_to_string(folder.path().join("out")).unwrap()
}

/// The points of the first line of this colour.
fn line(svg: &str, colour: &str) -> Vec<(f64, f64)> {
    let element = svg.lines().find(|element| element.starts_with("<polyline") && element.contains(colour)).unwrap();
    let pairs = element.split("points=\"").nth(1).unwrap().split(' ').filter_map(|pair| pair.split_once(','));
    pairs.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).collect()
}

#[test]
fn the_picture_in_the_readme_is_what_its_command_draws() {
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let command =
        readme.lines().find_map(|line| line.strip_suffix(" docs/methods.svg")?.strip_prefix("fenchel ")).unwrap();
    let (drawn, kept) = (
        written(&[], &command.split(' ').collect::<Vec<_>>()),
        fs::read_to_string(project("docs/methods.svg")).unwrap(),
    );
    let words = |svg: &str| svg.lines().filter(|line| !line.starts_with('<')).map(String::from).collect::<Vec<_>>();
    assert_eq!(words(&drawn), words(&kept), "run `fenchel {command} docs/methods.svg`");
    // Rounding differs between machines, so lines need only be close.
    for colour in ["#0072B2", "#D55E00", "#009E73"] {
        let (drawn, kept) = (line(&drawn, colour), line(&kept, colour));
        assert!(drawn.iter().all(|a| kept.iter().any(|b| (a.0 - b.0).hypot(a.1 - b.1) < 16.0)), "{colour}");
    }
}

#[test]
fn a_supporting_line_touches_its_function_from_below() {
    let svg = written(&[], &["conj", "x^2/2", "--at", "1.5", "--plot"]);
    let (curve, support) = (line(&svg, "#0072B2"), line(&svg, "#D55E00"));
    let (from, to) = (support[0], support[support.len() - 1]);
    // On a page, down is positive.
    let clearance = |point: &(f64, f64)| from.1 + (to.1 - from.1) * (point.0 - from.0) / (to.0 - from.0) - point.1;
    assert!(curve.iter().map(clearance).fold(f64::INFINITY, f64::min).abs() < 3.0);
    assert!(svg.contains("f*(1.5) = 1.125") && !svg.contains("f**"));
    assert!(written(&[], &["conj", "norm0(x) + indicator(-1 <= x <= 1)", "--plot"]).contains("f**(x)"));
}

#[test]
fn a_prox_map_is_broken_only_where_it_jumps() {
    let stretches = |function| written(&[], &["prox", function, "--plot"]).matches("#0072B2").count() - 1;
    assert_eq!((stretches("|x|"), stretches("norm0(x)")), (1, 3));
}

const TABLE: &str = "<b>age</b>,a & b,y\n1,0,1\n0,1,2\n1,1,4\n";
const FIT: &str = "# <script>alert(1)</script>\nparam A[m, n], b[m] = load(\"<i>.csv\", target=\"y\")\nparam lambda = 1\n\
                   var x[n]\nminimize ||A*x - b||^2 + lambda*||x||_1\nsubject to\nmy_cap: sum(x) <= 2";

#[test]
fn a_path_names_its_coefficients_as_text() {
    let svg = written(&[("<i>.csv", TABLE), ("fit.fen", FIT)], &["path", "fit.fen", "--from", "20", "--plot"]);
    assert!(svg.contains("&lt;b&gt;age") && svg.contains("a &amp; b") && svg.contains("Nonzeros, of 2"));
}

#[test]
fn a_report_holds_everything_and_users_text_stays_text() {
    let page = written(&[("<i>.csv", TABLE), ("fit.fen", FIT)], &["report", "fit.fen", "-o"]);
    for part in ["<math", "Step 1", "Status: optimal", "Strong duality holds", "KKT", "feasible set", "&lt;script&gt;"]
    {
        assert!(page.contains(part), "{part}");
    }
    for part in ["<script", "<i>", "<b>", "src=", "href=", "url("] {
        assert!(!page.contains(part), "{part}");
    }
}

#[test]
fn every_example_has_a_report_that_is_all_typeset() {
    for example in run(&["examples", "--json"]).json()["examples"].as_array().unwrap() {
        let page = run(&["report", &format!("example:{}", example["name"].as_str().unwrap())]).answer();
        let body = &page[..page.find("<pre>").unwrap()];
        assert!(
            !body.contains('\\') && !body.contains("<merror") && !body.contains("<code class=\"plain\""),
            "{example}"
        );
    }
}
