//! Damaged input gives a result or a message: never a panic, a hang or an overflow of the stack.
//!
//! The cases are seeded. `PROPTEST_CASES` raises their number, and `PROPTEST_RNG_SEED` picks others.

use crate::data::{load_bytes, npy::npy};
use fenchel::data::Options;
use fenchel::linalg::Matrix;
use fenchel::syntax::{decode, parse, parse_problem};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const PROBLEMS: &[&str] = &[
    "param A[m, n], b[m] = load('a.csv', drop=[\"id\"])\nparam λ > 0 = 2; var x[n] in [0, 1], X[2, 2] psd\n\
     min ½‖A·x − b‖₂² + λ||x||^2_1\n + 2|x|'*<c, x>\ns.t. a: <c,x>>=1, 0 <= x[i] <= 1 for i in 1:n\n X >> 0",
    "def f(t) = piecewise(t < 0: 0, else: t^{2}); assume p != 1; let M = [[1, 2], [3, 4]]^T @ [1 -2\n 3 4; 5 6]\n\
     infimum(conj(f)(u) over u[n] where |||u|||_inf <= 1) + sum(||X[i, :]||_* for i in 1:m) - indicator(x = 1./y)",
];

const TABLES: &[&str] = &[
    "Title,,\n\n,u,y\n0,1.5,-2\n1,,3e2\n2,\"4\",5\n,,\n",
    "\u{feff}id;u;y\r\n\"a;b\";0,5;M\r\nc;1;B\r\n",
    "# u y\n 1.25  2\n-3\t4\n",
    "id,u,y\n1,-0.125,1\n2,1234.56789,-1\n3,.5,1\n",
    "1\n2\ninf\n",
];

const LIBSVM: &[&str] = &["# note\n+1 qid:1 1:.5 3:2 # end\n-1\n\n1 2:-4 1:0\n", "1 0:1e3\r\n2 7:1 4:2"];

const MATRIX_MARKET: &[&str] = &[
    "%%MatrixMarket matrix coordinate real general\n% note\n3 2 3\n1 1 1.5\n3 2 -2\n1 1 4\n",
    "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n",
    "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
    "%%MatrixMarket matrix array integer symmetric\n2 2\n1\n2\n3\n",
];

const SPLINTERS: &[&str] = &[
    "\n",
    "\r",
    " ",
    "\t",
    ",",
    ";",
    "\"",
    "'",
    "#",
    "# ",
    "(",
    ")",
    "[",
    "]",
    "|",
    "||",
    "<",
    ">",
    "=",
    ":",
    "-",
    ".",
    "^",
    "_",
    "0",
    "1",
    "e",
    "y",
    "nan",
    "²",
    "\u{a0}",
    "\u{feff}",
    "4294967296",
    "18446744073709551616",
    " for ",
    "s.t.",
];

#[derive(Clone, Debug)]
enum Edit {
    Set(u8),
    Insert(&'static str),
    Delete(usize),
    Repeat { length: usize, times: usize },
    CopyFrom(Index, usize),
    Cut,
}

impl Edit {
    fn apply(self, bytes: &mut Vec<u8>, place: Index) {
        let at = place.index(bytes.len() + 1);
        let piece = |from: usize, length: usize| from..bytes.len().min(from + length);
        let (gone, new) = match self {
            Edit::Set(byte) => (piece(at, 1), vec![byte]),
            Edit::Insert(text) => (at..at, text.into()),
            Edit::Delete(length) => (piece(at, length), Vec::new()),
            Edit::Repeat { length, times } => (at..at, bytes[piece(at, length)].repeat(times)),
            Edit::CopyFrom(from, length) => (at..at, bytes[piece(from.index(bytes.len() + 1), length)].to_vec()),
            Edit::Cut => (at..bytes.len(), Vec::new()),
        };
        bytes.splice(gone, new);
    }
}

fn mutated(originals: &[impl AsRef<[u8]>]) -> impl Strategy<Value = Vec<u8>> + 'static {
    let edit = prop_oneof![
        2 => any::<u8>().prop_map(Edit::Set),
        8 => select(SPLINTERS).prop_map(Edit::Insert),
        4 => (1..8usize).prop_map(Edit::Delete),
        2 => (1..12usize, select(&[1, 30, 3000])).prop_map(|(length, times)| Edit::Repeat { length, times }),
        3 => (any::<Index>(), 1..20usize).prop_map(|(from, length)| Edit::CopyFrom(from, length)),
        1 => Just(Edit::Cut),
    ];
    let originals: Vec<Vec<u8>> = originals.iter().map(|original| original.as_ref().to_vec()).collect();
    (select(originals), prop::collection::vec((edit, any::<Index>()), 1..6)).prop_map(|(mut bytes, edits)| {
        edits.into_iter().for_each(|(edit, place)| edit.apply(&mut bytes, place));
        bytes
    })
}

fn table_options() -> impl Strategy<Value = Options> {
    let maybe = |text: &'static str| prop::option::weighted(0.4, Just(text.to_string()));
    (maybe("y"), maybe("id"), maybe("M"), maybe("drop")).prop_map(|(target, drop, positive, missing)| Options {
        wants_target: target.is_some(),
        positive: positive.filter(|_| target.is_some()),
        drop: drop.into_iter().collect(),
        target,
        missing,
        ..Options::default()
    })
}

/// Whatever is read must be a sound matrix, and whatever is said must fit on a line.
fn assert_sound(name: &str, bytes: &[u8], options: &Options) {
    let loaded = match load_bytes(name, bytes, options) {
        Ok(loaded) => loaded,
        Err(error) => return assert!(error.message.len() < 4000 && !error.message.contains('\n'), "{error}"),
    };
    let (rows, cols) = loaded.matrix.shape();
    assert!(rows > 0 && cols > 0 && !loaded.summary.contains('\n'));
    assert_eq!(loaded.target.map(|target| target.len()), options.wants_target.then_some(rows));
    assert!(loaded.columns.is_empty() || loaded.columns.len() == cols);
    match &loaded.matrix {
        Matrix::Sparse(sparse) => {
            let (lanes, _) = sparse.stored();
            assert!((0..lanes.lanes()).all(|lane| lanes.lane(lane).0.is_sorted_by(|a, b| a < b)));
            assert!(
                sparse
                    .triplets()
                    .all(|(row, col, value)| (row as usize) < rows && (col as usize) < cols && value.is_finite())
            );
        }
        dense => assert!(dense.to_dense().iter().all(|value| value.is_finite() || cols == 1 && !value.is_nan())),
    }
}

pub fn seeded() -> ProptestConfig {
    let config = ProptestConfig::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..config }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn of_problems(bytes in mutated(PROBLEMS)) {
        let text = decode(&bytes);
        for result in [parse(&text), parse_problem(&text)] {
            let spans: Vec<_> = match result {
                Ok(statements) => statements.iter().map(|statement| statement.span).collect(),
                Err(mistakes) => mistakes.iter().map(|mistake| mistake.span.unwrap()).collect(),
            };
            prop_assert!(spans.iter().all(|span| text.get(span.start..span.end).is_some()));
        }
    }

    #[test]
    fn of_tables(bytes in mutated(TABLES), options in table_options()) {
        assert_sound("a.csv", &bytes, &options);
    }

    #[test]
    fn of_libsvm(bytes in mutated(LIBSVM), wants_target: bool) {
        assert_sound("a.svm", &bytes, &Options { wants_target, ..Options::default() });
    }

    #[test]
    fn of_matrix_market(bytes in mutated(MATRIX_MARKET)) {
        assert_sound("a.mtx", &bytes, &Options::default());
    }

    #[test]
    fn of_npy(bytes in mutated(&[npy("'<f8'", "False", "(2, 2)", &[63; 32]), npy("'>i2'", "True", "(3,)", &[1; 6])])) {
        assert_sound("a.npy", &bytes, &Options::default());
    }

    /// With its length kept right, so that the damage reaches the header's parser.
    #[test]
    fn of_npy_headers(kind in mutated(&["'<f8'", "'|u1'"]), shape in mutated(&["(2, 4)", "(1,)"]), keeps_kind: bool) {
        let kind = if keeps_kind { "'|u1'".into() } else { String::from_utf8_lossy(&kind) };
        assert_sound("a.npy", &npy(&kind, "False", &String::from_utf8_lossy(&shape), &[0; 8]), &Options::default());
    }
}
